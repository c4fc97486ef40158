package moveset

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/manifesthook"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// Sorted returns a manifest's moves as people read them: by old module and name.
func Sorted(m *manifest.Manifest) []manifest.Move {
	return slices.SortedStableFunc(slices.Values(m.Moves), func(a, b manifest.Move) int {
		return cmp.Or(cmp.Compare(a.From.Module, b.From.Module), cmp.Compare(a.From.Name, b.From.Name))
	})
}

// Deadline says when the old paths go, in words that follow "will be removed".
func Deadline(m *manifest.Manifest) string {
	switch {
	case m.RemovedIn != "" && m.Removal != "":
		return "in release " + string(m.RemovedIn) + " at the earliest, not before " + m.Removal
	case m.RemovedIn != "":
		return "in release " + string(m.RemovedIn) + " at the earliest"
	case m.Removal != "":
		return "on " + m.Removal
	}
	return "in a later release"
}

// Requirement returns the versions that a move's target needs, in words, or "".
func Requirement(m manifest.Move) string {
	switch {
	case m.MinGo == "":
		return m.Needs
	case m.Needs == "":
		return "Go " + m.MinGo
	}
	return "Go " + m.MinGo + " and " + m.Needs
}

// Markdown returns the manifest as a page for release notes: a table for each
// old module. It leaves out the evidence, and cannot be loaded again.
func Markdown(m *manifest.Manifest) []byte {
	var b bytes.Buffer
	fmt.Fprintf(&b, "%s\n\n# Moved names: %s\n", manifesthook.MarkdownMark, MarkdownText(m.Name))
	if m.Description != "" {
		fmt.Fprintf(&b, "\n%s\n", MarkdownText(m.Description))
	}
	if m.Removal != "" {
		fmt.Fprintf(&b, "\nRemoval date of the old paths: %s.\n", m.Removal)
	}
	if m.RemovedIn != "" {
		fmt.Fprintf(&b, "\nEarliest release without them: %s.\n", m.RemovedIn)
	}
	module := ""
	for _, move := range Sorted(m) {
		if move.From.Module != module {
			module = move.From.Module
			fmt.Fprintf(&b, "\n## `%s`\n\n| Name | Now | Note |\n|---|---|---|\n", module)
		}
		name, now := "`"+move.From.Name+"`", "`"+move.Target()+"`"
		if move.From.Name == "" {
			name = "the whole module"
		}
		switch {
		case move.Removed():
			now = "removed"
		case move.Import != "":
			now += " (import `" + move.Import + "`)"
		}
		if needs := Requirement(move); needs != "" {
			now += ", needs " + MarkdownText(needs)
		}
		if move.Manual && !move.Removed() {
			now += ", to be changed by hand"
		}
		fmt.Fprintf(&b, "| %s | %s | %s |\n", name, now, MarkdownText(move.Note))
	}
	changes := slices.DeleteFunc(SortedChanges(m), func(c manifest.Change) bool { return !Breaks(c) && c.Note == "" })
	if len(changes) > 0 {
		b.WriteString("\n## Members and calls\n\n| Name | Change | Note |\n|---|---|---|\n")
	}
	for _, c := range changes {
		fmt.Fprintf(&b, "| `%s` | %s | %s |\n", Subject(c), MarkdownText(strings.Join(Facts(c), "; ")), MarkdownText(c.Note))
	}
	if m.Credit != "" {
		fmt.Fprintf(&b, "\nSource: %s\n", MarkdownText(m.Credit))
	}
	return b.Bytes()
}

// MarkdownText puts text on one line, with nothing left that Markdown or HTML
// would interpret.
func MarkdownText(text string) string {
	var b strings.Builder
	text = strings.Join(strings.Fields(text), " ")
	// A leading "-", "+" or "1." would start a list.
	marker := len(text) - len(strings.TrimLeft(text, "0123456789"))
	for i, r := range text {
		switch {
		case !strconv.IsPrint(r):
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
			continue
		case strings.ContainsRune("\\`*_[]<>|&#~$", r), i == marker && strings.ContainsRune("-+.)", r):
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}
