package shim

import (
	"fmt"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// Markdown is how a page of release notes holds a block.
var Markdown = Syntax{Comment: "<!--", Close: " -->", Gap: 1}

// Notes returns the Markdown for the release notes: the manifest, and what the layer cannot keep working.
func (p *Plan) Notes(m *manifest.Manifest) string {
	var out strings.Builder
	out.Write(moveset.Markdown(m))
	if len(p.Unserved) > 0 {
		out.WriteString("\n## Not kept working\n\nThese old paths fail already.\n\n| Old path | Why |\n|---|---|\n")
	}
	for _, u := range p.Unserved {
		fmt.Fprintf(&out, "| `%s` | %s |\n", u.Move.From, moveset.MarkdownText(u.Reason))
	}
	return out.String() + "\n"
}
