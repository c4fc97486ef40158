package finding

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestTheManualListsExactlyTheDeclineCodes(t *testing.T) {
	source, err := os.ReadFile("decline.go")
	if err != nil {
		t.Fatal(err)
	}
	page, err := os.ReadFile("../../../docs/rules.md")
	if err != nil {
		t.Fatal(err)
	}
	all := func(pattern, text string) (codes []string) {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
			codes = append(codes, match[1])
		}
		slices.Sort(codes)
		return codes
	}
	_, table, _ := strings.Cut(string(page), "| `decline` |")
	table, _, _ = strings.Cut(table, "\n#")
	declared, listed := all(`Code = "(.+?)"`, string(source)), all("(?m)^\\| `(.+?)` \\|", table)
	if len(declared) == 0 || !slices.Equal(declared, listed) {
		t.Errorf("the codes are %v, and docs/rules.md lists %v", declared, listed)
	}
}
