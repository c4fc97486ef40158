package chat

import (
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/hermes-compat/hermes-compat/internal/base/secret"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
)

// Console prints what models and plugins say, so that a terminal obeys none of it.
// It is safe for concurrent use.
type Console struct {
	Stdout, Stderr io.Writer
	// Interactive says that a person is typing, who gets a prompt and progress.
	Interactive bool
	// Secrets, unless nil, are hidden. It is set before anything is printed concurrently.
	Secrets *secret.Masker

	mu sync.Mutex
}

// Print writes a result to Stdout, unless it is empty.
func (c *Console) Print(text string) error { return c.write(c.Stdout, c.plain(text)) }

// Note writes a remark to Stderr, unless it is empty.
func (c *Console) Note(format string, args ...any) {
	_ = c.write(c.Stderr, c.plain(fmt.Sprintf(format, args...))) // nowhere is left to report this failure
}

// Progress tells a person what is happening.
func (c *Console) Progress(text string) {
	if c.Interactive {
		c.Note("(%s)", text)
	}
}

// cue writes our own text for a person, as it is.
func (c *Console) cue(text string) {
	if c.Interactive {
		_ = c.write(c.Stderr, text) // as in Note
	}
}

func (c *Console) write(w io.Writer, text string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, err := io.WriteString(w, text)
	return err
}

// plain hides the secrets, escapes all but line ends and tabs, and ends the last line.
func (c *Console) plain(text string) string {
	if c.Secrets != nil {
		text = c.Secrets.Mask(text)
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		cells := strings.Split(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"), "\t")
		for i, cell := range cells {
			cells[i] = report.Escape(cell)
		}
		out.WriteString(strings.Join(cells, "\t") + "\n")
	}
	return out.String()
}
