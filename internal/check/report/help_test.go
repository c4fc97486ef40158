package report

import (
	"strings"
	"testing"
)

func TestFitHelp(t *testing.T) {
	const help = `Report references to names that moved,
in files and folders.

Examples:
  tool check --exclude examples my-plugin

Flags:
  -q, --quiet   print one line per error or warning, and nothing else
`
	for width, want := range map[int]string{
		0:  help,
		80: help,
		50: strings.Replace(help, "or warning", "or\n                warning", 1),
		30: `Report references to names
that moved, in files and
folders.

Examples:
  tool check --exclude examples my-plugin

Flags:
  -q, --quiet
        print one line per
        error or warning, and
        nothing else
`,
	} {
		if got := FitHelp(help, Terminal{Width: width}); got != want {
			t.Errorf("at %d columns:\n%s\nwant:\n%s", width, got, want)
		}
	}
}
