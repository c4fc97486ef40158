package verify

import (
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hermes-compat/hermes-compat/internal/base/backup"
)

const goMod = "module example.com/m\n\ngo 1.21\n"

// verdict writes a tree, in which "«old»‹new›" marks a change, and returns one line for each complaint.
func verdict(t *testing.T, tree map[string]string) []string {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	var changes []backup.Change
	for name, text := range tree {
		path := filepath.Join(root, name)
		before, after := side(text, "«»", "‹", "›"), side(text, "‹›", "«", "»")
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, before, 0o644); err != nil {
			t.Fatal(err)
		}
		if string(before) != text {
			changes = append(changes, backup.Change{Path: path, Before: before, After: after})
		}
	}
	result := Verify(changes)
	name := func(path string) string { return filepath.ToSlash(strings.TrimPrefix(path, root))[1:] }
	var lines []string
	for _, e := range result.New {
		lines = append(lines, fmt.Sprintf("%s:%d: %s", name(e.Path), e.Line, e.Message))
	}
	for path, why := range result.Unchecked {
		lines = append(lines, "unchecked "+name(path)+": "+why)
	}
	if result.Old > 0 {
		lines = append(lines, fmt.Sprint("old ", result.Old))
	}
	return lines
}

// side keeps the text between the marks in keep, and drops that between open and end.
func side(text, keep, open, end string) []byte {
	for {
		head, rest, found := strings.Cut(text, open)
		if !found {
			return []byte(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(keep, r) }), ""))
		}
		_, tail, _ := strings.Cut(rest, end)
		text = head + tail
	}
}

func TestVerify(t *testing.T) {
	t.Setenv("GOPROXY", "off")
	const lib = "package lib\nfunc New() int { return 0 }\nfunc Text() string { return \"\" }\n"
	const imports = "package a\nimport \"example.com/m/lib\"\n"
	const breaks = "func f() { _ = «1»‹nothing› }\n"
	type tree = map[string]string
	for name, c := range map[string]struct {
		tree tree
		want []string // the start of each line; nil passes
	}{
		"mends what did not compile": {tree{"a.go": imports + "var _ = lib.«Old»‹New›()\n"}, nil},
		"wrong target":               {tree{"a.go": imports + "var _ = lib.«Old»‹Newer›()\n"}, []string{"a.go:3: undefined: lib.Newer"}},
		"old error on a shifted line": {
			tree{"a.go": imports + "‹\n›var _ = nothing\nvar _ = lib.«Old»‹New›\n"}, []string{"old 1"}},
		"old error that quotes the change": {
			tree{"a.go": imports + "‹\n›var _ bool = lib.«New»‹Same›()\n", "lib/same.go": "package lib\nfunc Same() int { return 0 }\n"}, []string{"old 1"}},
		"a second error of the same words": {
			tree{"a.go": "package a\nvar _ = nothing\n" + breaks}, []string{"a.go:3: undefined: nothing", "old 1"}},
		"unused import in broken code": {
			tree{"a.go": imports + "var _ = nothing\nvar _ = «lib.New»‹1›\n"}, []string{`a.go:2: "example.com/m/lib" imported and not used`, "old 1"}},
		"test of an indirect importer": {tree{
			"a.go": imports + "var V = lib.«New»‹Text›()\n", "b/b.go": "package b\nimport a \"example.com/m\"\nvar V = a.V\n",
			"c/c_test.go": "package c_test\nimport \"example.com/m/b\"\nfunc f() int { return b.V }\n",
		}, []string{"c/c_test.go:3: cannot use b.V"}},
		"import cycle": {
			tree{"a.go": imports + "var V = lib.New\n", "lib/b.go": "package lib\n‹import _ \"example.com/m\"›\n"}, []string{"*import cycle"}},
		"internal target": {
			tree{"a.go": "package a\n‹import _ \"example.com/m/lib/internal\"›\n", "lib/internal/i.go": "package internal\n"}, []string{"*use of internal package"}},
		"target in no required module": {
			tree{"a.go": "package a\n‹import _ \"example.com/other\"›\n"}, []string{"*go get example.com/other"}},
		"missing dependency": {
			tree{"a.go": "package a\nimport \"example.com/other\"\nvar _ = other.«A»‹B›\n"}, []string{"unchecked a.go: its dependency example.com/other does not compile", "old"}},
		"abandoned package": {
			tree{"a.go": imports + "import \"example.com/m/gone\"\nvar _, _ = gone.F, lib.«Old»‹New›\n"}, []string{"unchecked a.go: its dependency example.com/m/gone", "old"}},
		"error in the body of an indirect dependency": {tree{
			"n/go.mod": "module n\nrequire d v0.0.0\nreplace d => ../d\n", "n/a.go": "package a\nimport \"d\"\nvar _ = d.«Old»‹New›\n",
			"d/go.mod": "module d\n", "d/d.go": "package d\nimport \"d/e\"\nvar New = e.F\n", "d/e/e.go": "package e\nfunc F() int { return missing }\n",
		}, []string{"unchecked n/a.go: its dependency d/e does not compile: undefined: missing"}},
		"the standard library compiles": {tree{"a.go": "package a\nimport \"slices\"\nvar _ = slices.«Old»‹Max›([]int{1})\n"}, nil},
		"syntax error beside it": {
			tree{"a.go": imports + "var _ = lib.«Old»‹New›\n", "b.go": "package a\nfunc f() {\n"}, []string{"unchecked a.go: its package was not type-checked", "old"}},
		"other system":  {tree{"a_plan9.go": "package a\n" + breaks}, []string{"a_plan9.go:2: undefined"}},
		"custom tags":   {tree{"a.go": "//go:build e2e && !short\n\npackage a\n" + breaks}, []string{"a.go:4: undefined"}},
		"ignored file":  {tree{"lib/gen.go": "//go:build ignore\n\npackage main\nfunc main() {}\n" + breaks}, []string{"lib/gen.go:5: undefined"}},
		"never built":   {tree{"a.go": "//go:build !go1.1\n\npackage a\n" + breaks}, []string{"unchecked a.go: no platform"}},
		"hidden folder": {tree{"_x/a.go": "package a\n" + breaks}, []string{"_x/a.go:2: undefined"}},
		"nested module outside the workspace": {
			tree{"go.work": "go 1.21\nuse .\n", "n/go.mod": "module n\n", "n/a.go": "package a\n" + breaks}, []string{"n/a.go:2: undefined"}},
		"bad go.mod": {tree{"n/go.mod": "modul n\n", "n/a.go": "package a\n" + breaks}, []string{"unchecked n/a.go: its module does not load: go: errors parsing"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.tree["go.mod"], c.tree["lib/lib.go"] = goMod, lib
			got := verdict(t, c.tree)
			// A want that starts with a star is looked for anywhere, as the go command's complaints vary.
			if len(c.want) == 1 && c.want[0][0] == '*' {
				if !strings.Contains(strings.Join(got, "\n"), c.want[0][1:]) || strings.HasPrefix(got[0], "unchecked") {
					t.Errorf("got %q, want a new error with %q", got, c.want[0][1:])
				}
			} else if !slices.EqualFunc(got, c.want, strings.HasPrefix) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestCgoIsCheckedOrSaidNotToBe(t *testing.T) {
	const body = "import \"C\"\nfunc f() { _ = «1»‹nothing› }\n"
	tree := map[string]string{"go.mod": goMod, "a.go": "package a\n" + body}
	if got := verdict(t, tree); len(got) == 0 || !strings.Contains(got[0], "a.go") {
		t.Errorf("a new error in a cgo file gives %q", got)
	}
	tree["a.go"] = "package a\n// #include \"absent.h\"\n" + body
	if got := verdict(t, tree); build.Default.CgoEnabled && !strings.Contains(strings.Join(got, "\n"), "a.go:") {
		t.Errorf("a file that cgo cannot translate gives %q", got)
	}
}

func TestFileOutsideAnyModule(t *testing.T) {
	if got := verdict(t, map[string]string{"a.go": "package «a»‹b›\n"}); !slices.Equal(got, []string{"unchecked a.go: it is in no Go module"}) {
		t.Errorf("got %q", got)
	}
}
