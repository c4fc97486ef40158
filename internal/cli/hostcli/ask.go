package hostcli

import (
	"bufio"
	"context"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// atTerminal reports whether a person types the input.
func (app *app) atTerminal() bool {
	file, ok := app.stdin.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// ask prints a question on w, and reports whether the answer is yes. The end of input and an interrupt are a no.
func (app *app) ask(ctx context.Context, w io.Writer, question string) bool {
	_, _ = io.WriteString(w, question+" [y/N] ") // only a yes has an effect
	answered := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(app.stdin).ReadString('\n')
		answered <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answered:
		return answer == "y" || answer == "yes"
	case <-ctx.Done():
		return false
	}
}
