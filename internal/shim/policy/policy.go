// Package policy checks the four conditions of a deprecation, by reading a
// manifest and its project. It runs no test and fetches nothing.
package policy

import (
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/shim"
	"github.com/hermes-compat/hermes-compat/internal/shim/lint"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// Condition is the verdict on one of the four. The JSON names are a public contract.
type Condition struct {
	ID     string `json:"id"`
	Title  string `json:"title"`
	Passed bool   `json:"passed"`
	// Reason says why it passed, or sums up Problems.
	Reason   string    `json:"reason"`
	Problems []Problem `json:"problems"`
}

// Problem is one way in which a condition fails.
type Problem struct {
	Reason string `json:"reason"`
	// Paths are the symbols or files that it holds for, if it is not about the whole manifest.
	Paths []string `json:"paths,omitempty"`
	Next  string   `json:"next"`
}

type checker struct {
	dir       string
	aliasFile string
	manifest  *manifest.Manifest
	// moves has each row, followed to the end of its chain.
	moves []manifest.Move
	// changes names the members and calls that change, whose warnings and tests cannot be seen.
	changes  []string
	uses     *lint.Result
	layer    layer
	problems []Problem
}

// Check judges the project in dir, which is absolute and has its links resolved.
func Check(dir, aliasFile string, m *manifest.Manifest) ([]Condition, error) {
	set, err := manifest.Chain(m)
	if err != nil {
		return nil, err
	}
	c := &checker{dir: dir, aliasFile: aliasFile, manifest: m}
	for _, row := range moveset.For(set, m.Language).Rows() {
		move, _ := moveset.For(set, m.Language).Lookup(row.From)
		c.moves = append(c.moves, move)
	}
	for _, change := range moveset.SortedChanges(m) {
		if shim.Obstacle(change) != "" {
			c.changes = append(c.changes, moveset.Subject(change).String())
		}
	}
	if c.uses, err = lint.Run(dir, aliasFile, m, nil); err != nil {
		return nil, err
	}
	if c.layer, err = openLayer(dir, aliasFile, m, moveset.For(set, m.Language)); err != nil {
		return nil, err
	}
	newUses, err := c.newUses()
	if err != nil {
		return nil, err
	}
	replacement := c.conclude("replacement", "a replacement and a guide", c.replacement())
	if len(c.changes) > 0 {
		c.fail("no layer warns of a changed member or call", "check their warnings and tests by hand, and keep these rows in a manifest of their own", c.changes...)
	}
	return []Condition{
		replacement,
		c.conclude("warning", "a warning that names the removal release", c.warning()),
		c.conclude("support", "two more minor releases of support", c.support()),
		c.conclude("tests", "tests of both paths", c.tests(newUses)),
	}, nil
}

// conclude gives the verdict on the problems found since the last one. passed is the reason if there are none.
func (c *checker) conclude(id, title, passed string) Condition {
	condition := Condition{ID: id, Title: title, Passed: len(c.problems) == 0, Reason: passed, Problems: append([]Problem{}, c.problems...)}
	if !condition.Passed {
		var reasons []string
		for _, p := range c.problems {
			reasons = append(reasons, p.Reason)
		}
		condition.Reason = strings.Join(reasons, "; ")
	}
	c.problems = nil
	return condition
}

func (c *checker) fail(reason, next string, paths ...string) {
	c.problems = append(c.problems, Problem{Reason: reason, Paths: paths, Next: next})
}

// failEach fails with the old paths of the moves that are bad, if there are any.
func (c *checker) failEach(reason, next string, bad func(manifest.Move) bool) {
	var paths []string
	for _, move := range c.moves {
		if bad(move) {
			paths = append(paths, move.From.String())
		}
	}
	if len(paths) > 0 {
		c.fail(reason, next, paths...)
	}
}

func (c *checker) replacement() string {
	c.failEach("removed with no note", `give the row a "to", or a "note" that says what to do instead`,
		func(m manifest.Move) bool { return m.Removed() && strings.TrimSpace(m.Note) == "" })
	c.failEach("the replacement is not in the project", `add it, or correct the row's "to"`,
		func(m manifest.Move) bool { return !m.Removed() && c.layer.owns(m.To) && !c.layer.has(m.To) })
	const passed = "each row has a replacement or a note"
	const write = "write one with: hermes-compat manifest convert MANIFEST -o MIGRATING.md"
	guide := c.manifest.Guide
	if address, err := url.Parse(guide); err == nil && address.Host != "" && (address.Scheme == "https" || address.Scheme == "http") {
		return passed + "; the guide is at " + guide + ", which was not read"
	}
	if guide == "" {
		c.fail("the manifest names no guide", `set "guide" to a web address or a file; `+write)
		return ""
	}
	const largestGuide = 16 << 20
	text, err := walk.Read(filepath.Join(c.dir, filepath.FromSlash(guide)), nil, largestGuide)
	if err != nil {
		c.fail(fmt.Sprintf("the guide %s cannot be read: %v", guide, err), `correct "guide", or `+write)
		return ""
	}
	mentioned := map[string]bool{}
	for _, word := range words(string(text)) {
		mentioned[word] = true
	}
	c.failEach("not mentioned in "+guide, "add them, or "+write, func(m manifest.Move) bool {
		if m.From.Name == "" {
			return !strings.Contains(string(text), m.From.Module)
		}
		return !mentioned[m.From.Name]
	})
	return passed + ", and " + guide + " mentions each"
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func (c *checker) warning() string {
	const again = "run hermes-compat shim add again"
	release := string(c.manifest.RemovedIn)
	if release == "" {
		c.fail("the manifest names no earliest removal release", `set "removed_in", then `+again)
	}
	if len(c.uses.Blocks) == 0 {
		c.fail("the project has no compatibility layer for this manifest", "run hermes-compat shim add")
		return ""
	}
	c.failEach("the old path gives no warning", again+"; it lists what it cannot serve, and --from restores deleted definitions",
		func(m manifest.Move) bool { return !c.layer.warns(m.From) })
	notices := c.layer.notices(c.uses.Blocks)
	if len(notices) == 0 {
		c.fail("the layer has no code that warns once about each name", again)
	}
	var stale []string
	for _, notice := range notices {
		if release != "" && !strings.Contains(notice.Text, " "+release+" ") {
			stale = append(stale, notice.File)
		}
	}
	if len(stale) > 0 {
		c.fail("the warning does not name release "+release, again, slices.Compact(stale)...)
	}
	if c.manifest.Language == manifest.Go {
		return `each old path has a "Deprecated:" notice, Go's form of a warning, that names release ` + release
	}
	return "each old path warns once per process, and names release " + release
}

func (c *checker) support() string {
	m := c.manifest
	major, minor, deprecated := m.DeprecatedIn.Series()
	endMajor, endMinor, removed := m.RemovedIn.Series()
	if !deprecated || !removed {
		c.fail("the manifest does not say when the window opens and closes", `set "deprecated_in" and "removed_in"`)
		return ""
	}
	needed := fmt.Sprintf("%d.%d", major, minor+2)
	lastMajor, lastMinor, promised := m.SupportedThrough.Series()
	last := []int{lastMajor, lastMinor}
	switch end := []int{endMajor, endMinor}; {
	case slices.Compare(end, []int{major, minor + 2}) <= 0:
		c.fail(fmt.Sprintf("deprecated in %s, so it must work through %s, but is removed in %s", m.DeprecatedIn, needed, m.RemovedIn),
			fmt.Sprintf(`set "removed_in" to %d.%d or later`, major, minor+3))
	case promised && (slices.Compare(last, []int{major, minor + 2}) < 0 || slices.Compare(last, end) >= 0):
		c.fail(fmt.Sprintf("support ends with %s, which is not from %s to before %s", m.SupportedThrough, needed, m.RemovedIn), `correct "supported_through"`)
	case !promised && endMajor > major && endMinor < 2:
		c.fail(fmt.Sprintf("the numbers do not tell whether two minor releases come between %s and %s", m.DeprecatedIn, m.RemovedIn),
			fmt.Sprintf(`promise them: set "supported_through" to %s or later`, needed))
	}
	return fmt.Sprintf("deprecated in %s, and not removed before %s", m.DeprecatedIn, m.RemovedIn)
}

// newUses returns the tests' uses of the replacements, found as if those were old paths.
func (c *checker) newUses() ([]finding.Finding, error) {
	targets, seen := &manifest.Manifest{Name: c.manifest.Name, Language: c.manifest.Language, Packages: c.manifest.Packages}, map[manifest.Symbol]bool{}
	for _, move := range c.moves {
		if !move.Removed() && !strings.Contains(move.To.Name, ".") && c.layer.owns(move.To) && !seen[move.To] {
			seen[move.To], targets.Moves = true, append(targets.Moves, manifest.Move{From: move.To})
		}
	}
	if len(targets.Moves) == 0 {
		return nil, nil
	}
	result, err := lint.Run(c.dir, c.aliasFile, targets, nil)
	if err != nil {
		return nil, err
	}
	return result.InTests, nil
}

func (c *checker) tests(newUses []finding.Finding) string {
	oldUsed, newUsed := used(c.uses.Allowed), used(newUses)
	c.failEach("no test uses the old path", `use it in a test file with "compat" in its name`,
		func(m manifest.Move) bool { return !oldUsed(m.From) })
	c.failEach("no test uses the replacement", "use the new path in any test file",
		func(m manifest.Move) bool { return !m.Removed() && c.layer.owns(m.To) && !newUsed(m.To) })
	return "tests use each old path, and each replacement that is in the project; they were not run"
}

// used returns a test for whether one of the uses is of a symbol, or of something in it. A string or a stub exercises nothing.
func used(uses []finding.Finding) func(manifest.Symbol) bool {
	paths := map[string]bool{}
	for _, f := range uses {
		for path := f.Old; path != "" && f.Severity == finding.Error; path = path[:max(strings.LastIndexAny(path, "./"), 0)] {
			paths[path] = true
		}
	}
	return func(sym manifest.Symbol) bool { return paths[sym.String()] }
}
