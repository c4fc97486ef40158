package manifest

import (
	"strings"
	"testing"
)

func TestParseSymbolRefusesAnUnknownLanguage(t *testing.T) {
	for _, lang := range []Language{"", "rust", "Go"} {
		if sym, err := ParseSymbol(lang, "a:b"); err == nil || !strings.Contains(err.Error(), "unknown language") {
			t.Errorf("%q: got %v, %v", lang, sym, err)
		}
	}
}

func TestAProblemHasAPlaceWithoutAPath(t *testing.T) {
	if _, err := Parse("", nil); err == nil || !strings.HasPrefix(err.Error(), "manifest: is empty") {
		t.Errorf("got %v", err)
	}
}
