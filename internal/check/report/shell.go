package report

import (
	"fmt"
	"strings"
)

// shellJoin writes a command so that a POSIX shell reads back exactly these words.
func shellJoin(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = shellQuote(word)
	}
	return strings.Join(quoted, " ")
}

func shellQuote(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:@"
	switch {
	case word != "" && strings.Trim(word, plain) == "":
		return word
	case Escape(word) == word:
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	// printf spells a control character without containing it. The shell would drop line ends that it prints last.
	head := strings.TrimRight(word, "\n")
	var b strings.Builder
	for i, c := range []byte(head) {
		if strings.IndexByte(plain, c) >= 0 && (i > 0 || c != '-') {
			b.WriteByte(c)
		} else {
			fmt.Fprintf(&b, `\%03o`, c)
		}
	}
	quoted := `"$(printf '` + b.String() + `')"`
	if head != word {
		quoted += "'" + word[len(head):] + "'"
	}
	return quoted
}

// String returns the step as one line.
func (s Step) String() string { return s.Lead + " " + shellJoin(s.Command) }
