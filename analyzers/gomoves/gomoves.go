// Package gomoves provides an analyzer that reports uses of Go symbols and
// packages that a manifest lists as moved or removed, and suggests the rewrite.
//
// It resolves names by import and scope and needs no types, so it works when
// the old symbol or package is gone and the code no longer compiles. It also
// checks files that build constraints exclude, and the originals of cgo files.
//
// A file has one fix, which rewrites all that can be rewritten in it, imports
// included: whether an import may go depends on every use. Each fixable
// diagnostic carries that same fix. Drivers merge equal edits, so applying any
// one of the fixes, or all of them, gives the same file.
//
// Do not run the analyzer under unitchecker: the go command caches its results
// without regard to the manifest. The hermes-compat binary is a vet tool that
// has no such cache. See docs/go.md.
package gomoves

import (
	"go/token"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/golang/vet/unit"
)

// Analyzer takes its manifests from its repeatable "manifest" flag, or else
// from the path list in HERMES_COMPAT_MANIFEST, or else from the project's settings,
// or else uses go-std.
var Analyzer = New()

// New returns an analyzer like [Analyzer] whose flag already holds the given
// manifests. Each is a built-in name or a path from the working directory.
func New(manifests ...string) *analysis.Analyzer {
	names := unit.Manifests(slices.Clone(manifests))
	a := &analysis.Analyzer{
		Name: unit.Name,
		Doc: `report and rewrite uses of moved Go symbols and packages

The moves come from a hermes-compat manifest. A use that cannot be rewritten
safely is reported with the reason.`,
		RunDespiteErrors: true,
		Run:              func(pass *analysis.Pass) (any, error) { return nil, run(pass, names) },
	}
	a.Flags.Var(&names, "manifest", unit.ManifestUsage)
	return a
}

// run keeps nothing from one package to the next: an editor's process outlives
// changes to the manifest, to go.mod and to sibling files.
func run(pass *analysis.Pass, names unit.Manifests) error {
	dir := "."
	if len(pass.Files) > 0 {
		// With its //line directives applied, the output of cgo names its original.
		dir = filepath.Dir(pass.Fset.Position(pass.Files[0].Package).Filename)
	}
	checker, err := unit.NewChecker(dir, names, moveset.Load)
	if err != nil {
		return err
	}
	p := pkg{pass: pass, checker: checker}
	for _, syntax := range pass.Files {
		file := pass.Fset.File(syntax.FileStart)
		if err := p.check(file.Name(), file); err != nil {
			return err
		}
	}
	for _, path := range pass.IgnoredFiles {
		if filepath.Ext(path) != ".go" {
			continue
		}
		if err := p.check(path, nil); err != nil {
			return err
		}
	}
	return nil
}

// pkg is the state of one pass.
type pkg struct {
	pass    *analysis.Pass
	checker *unit.Checker
}

// check reports the findings of one file. file is nil if the driver did not parse it.
func (p pkg) check(path string, file *token.File) error {
	src, err := p.pass.ReadFile(path)
	if err != nil {
		return err
	}
	original, cgo := unit.CgoOriginal(src)
	if cgo {
		if original == "" {
			return nil
		}
		// The pass does not list the original, and so will not read it.
		if src, err = os.ReadFile(original); err != nil {
			return err
		}
		path, file = original, nil
	}
	abs, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	findings, after := p.checker.Check(abs, src)
	if len(findings) == 0 {
		return nil
	}
	if !describes(file, src) {
		file = p.pass.Fset.AddFile(path, -1, len(src))
		file.SetLinesForContent(src)
	}
	var edits []analysis.TextEdit
	if after != nil {
		for _, e := range unit.Edits(src, after) {
			edits = append(edits, analysis.TextEdit{Pos: file.Pos(e.Start), End: file.Pos(e.End), NewText: []byte(e.Text)})
		}
	}
	for _, f := range findings {
		start, end := unit.Span(&f, src)
		d := analysis.Diagnostic{Pos: file.Pos(start), End: file.Pos(end), Category: string(f.Rule), Message: unit.Message(&f)}
		switch {
		case f.Fixable && cgo:
			// The stock checkers fail on a fix to a file that the pass does not list.
			d.Message += "; this driver cannot edit cgo files: run hermes-compat fix"
		case f.Fixable:
			d.SuggestedFixes = []analysis.SuggestedFix{{Message: unit.FixMessage, TextEdits: edits}}
		}
		p.pass.Report(d)
	}
	return nil
}

// describes reports whether file gives true positions in src. Under a //line
// directive it does not, and golangci-lint would edit the file named there.
func describes(file *token.File, src []byte) bool {
	if file == nil || file.Size() != len(src) {
		return false
	}
	for _, offset := range file.Lines() {
		if file.Position(file.Pos(offset)).Filename != file.Name() {
			return false
		}
	}
	return true
}
