package moveset

import (
	"strings"
	"testing"

	"github.com/hermes-compat/hermes-compat/manifest"
)

func TestMarkdownKeepsTextAsText(t *testing.T) {
	m := &manifest.Manifest{Name: "m", Language: manifest.Python, Description: "1. <script>", Moves: []manifest.Move{
		{From: manifest.Symbol{Module: "a", Name: "f"}, Note: "x | y\n# [link](z) `_*\x1b"},
	}}
	for _, want := range []string{
		"\n1\\. \\<script\\>\n",
		"\n| `f` | removed | x \\| y \\# \\[link\\](z) \\`\\_\\*\\x1b |\n",
	} {
		if page := string(Markdown(m)); !strings.Contains(page, want) {
			t.Errorf("no %q in\n%s", want, page)
		}
	}
}

func TestMarkdownIsNotLoaded(t *testing.T) {
	_, err := manifest.Parse("m", Markdown(builtin("hermes")))
	if want := "m:1: this page was written for people"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}
