package validate

import (
	"os"
	"regexp"
	"testing"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
)

// This package imports every analyzer that declares a rule.
func TestEveryDocumentedRuleHasHelp(t *testing.T) {
	page, err := os.ReadFile("../../../docs/rules.md")
	if err != nil {
		t.Fatal(err)
	}
	page = regexp.MustCompile("(?s)\\| `decline` \\|.*?\n#").ReplaceAll(page, nil) // those codes are no rules
	rows := regexp.MustCompile("(?m)^\\| `([a-z-]+)` \\|").FindAllSubmatch(page, -1)
	if len(rows) == 0 {
		t.Fatal("the page lists no rule")
	}
	for _, row := range rows {
		if help := finding.Rule(row[1]).Help(); help.Summary == "" || help.Remedy == "" {
			t.Errorf("%s has no help", row[1])
		}
	}
}
