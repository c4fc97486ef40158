package pluginreport

import (
	"errors"
	"io"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
)

func TestCompatJSONKeepsUsersTextAsText(t *testing.T) {
	const hostile = "a\x1b]0;title\a\r\n\x7f\u009b\u202e\u2066\U000e0001 é"
	findings := []finding.Finding{{File: hostile, Old: hostile, New: hostile}, {File: hostile, Message: hostile}}
	compat := &Compat{Plugins: map[string][]finding.Finding{hostile: findings}}
	var b strings.Builder
	if err := CompatJSON(&b, compat); err != nil {
		t.Fatal(err)
	}
	got := b.String()
	if !utf8.ValidString(got) || strings.ContainsFunc(got, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }) {
		t.Errorf("a control character gets through: %q", got)
	}
	if !strings.Contains(got, "é") {
		t.Errorf("a harmless letter is lost: %q", got)
	}
	reader, writer := io.Pipe()
	_ = reader.Close()
	if err := CompatJSON(writer, compat); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("a failed write gives %v", err)
	}
}
