package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/suggest"
)

// maxShown is how many problems one error spells out.
const maxShown = 20

// Problem is a fault in a manifest, or a doubt about one.
type Problem struct {
	File string
	// Line counts from 1; it is 0 where the problem concerns the whole file.
	Line    int
	Message string
}

// Position returns "file:line", or the file alone.
func (p Problem) Position() string {
	file := p.File
	if strings.ContainsFunc(file, func(r rune) bool { return !strconv.IsPrint(r) }) {
		file = strconv.Quote(file)
	}
	if p.Line == 0 {
		return file
	}
	return file + ":" + strconv.Itoa(p.Line)
}

// String returns "file:line: message".
func (p Problem) String() string { return p.Position() + ": " + p.Message }

// Problems is the error that [Load] and [Chain] return: all that is wrong, in order.
type Problems []Problem

// Error returns one line for each problem.
func (ps Problems) Error() string {
	var lines []string
	for _, p := range ps[:min(len(ps), maxShown)] {
		lines = append(lines, p.String())
	}
	if len(ps) > maxShown {
		lines = append(lines, fmt.Sprintf("and %d more", len(ps)-maxShown))
	}
	return strings.Join(lines, "\n")
}

// tidy sorts problems by position and drops repeats.
func (ps Problems) tidy() Problems {
	slices.SortStableFunc(ps, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return slices.Compact(ps)
}

// reader is what the readers of all formats share: the manifest so far, and
// the faults met on the way, so that one run reports them all.
type reader struct {
	manifest *Manifest
	faults   Problems
	// version is the format that a YAML file states, or 0.
	version int
}

func (r *reader) failf(line int, format string, args ...any) {
	r.faults = append(r.faults, Problem{r.manifest.File, line, fmt.Sprintf(format, args...)})
}

func (r *reader) warnf(line int, format string, args ...any) {
	r.manifest.Warnings = append(r.manifest.Warnings, Problem{r.manifest.File, line, fmt.Sprintf(format, args...)})
}

// quote shows a user's text in a message: escaped, and cut if it is long.
func quote(text string) string {
	const limit = 120
	if len(text) > limit {
		return strconv.Quote(strings.ToValidUTF8(text[:limit], "")) + "..."
	}
	return strconv.Quote(text)
}

// choose ends a message about a word that is none of the choices.
func choose(word string, choices []string) string {
	if near, ok := suggest.Nearest(word, choices); ok {
		return fmt.Sprintf("(did you mean %q?)", near)
	}
	return "(expected one of: " + strings.Join(choices, ", ") + ")"
}

// lineAt returns the number of the line that holds the byte at offset.
func lineAt(text string, offset int) int {
	return 1 + strings.Count(text[:min(offset, len(text))], "\n")
}
