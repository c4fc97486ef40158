// Package lint finds where a project itself uses the paths that a manifest retires.
//
// Uses inside marked blocks are the layer itself, and do not count. Nor do those
// in a compatibility test: a test file with "compat" in its name.
package lint

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	golang "github.com/hermes-compat/hermes-compat/internal/golang/analyze"
	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
	"github.com/hermes-compat/hermes-compat/internal/python/analyze"
	"github.com/hermes-compat/hermes-compat/internal/python/surface"
	python "github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/internal/shim"
	"github.com/hermes-compat/hermes-compat/internal/shim/goshim"
	"github.com/hermes-compat/hermes-compat/internal/shim/pyshim"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// Result is what a project holds of a manifest's old paths.
type Result struct {
	// Result has the findings that count against the project.
	*engine.Result
	// InTests holds the uses in any test file, and Allowed those in compatibility tests.
	InTests, Allowed []finding.Finding
	// Blocks are the marked blocks that serve the manifest.
	Blocks []Block
}

// Block is the text of a marked block, with the name of its file.
type Block struct{ File, Text string }

// source is what one file adds to the engine's findings.
type source struct {
	bare   []finding.Finding
	blocks []Block
	// marked holds the first and last line of each block, whichever manifest it serves.
	marked [][2]int
}

type linter struct {
	manifest *manifest.Manifest
	moves    moveset.Index
	tree     *surface.Python
	project  syntax.Project
	// syntax and maxFileSize are those of the manifest's language.
	syntax      shim.Syntax
	maxFileSize int64
}

// Run checks the project in dir, which is absolute and has its links resolved.
func Run(dir, aliasFile string, m *manifest.Manifest, exclude []string) (*Result, error) {
	set, err := manifest.Chain(m)
	if err != nil {
		return nil, err
	}
	l := &linter{manifest: m, moves: moveset.For(set, m.Language), tree: surface.OpenLibrary(dir, moveset.For(set, manifest.Python), aliasFile)}
	isSource := analyze.IsSource
	l.syntax, l.maxFileSize = pyshim.Syntax, python.MaxFileSize
	if m.Language == manifest.Go {
		isSource, l.syntax, l.maxFileSize = syntax.IsSource, goshim.Syntax, syntax.MaxFileSize
	}
	checked, err := engine.Check(engine.Options{Languages: engine.Languages{analyze.Language(analyze.Library{}), golang.Language()}, Paths: []string{dir}, Exclude: exclude, Moves: set, Self: l.tree.Dir})
	if err != nil {
		return nil, err
	}
	tree, err := walk.Find([]string{dir}, walk.Options{Exclude: exclude, Want: isSource})
	if err != nil {
		return nil, err
	}
	sources := make([]source, len(tree.Files))
	walk.Each(len(sources), func() *python.Parser { return new(python.Parser) }, func(parser *python.Parser, i int) {
		sources[i] = l.read(parser, tree.Files[i])
	})

	result, index := &Result{Result: checked}, map[string]int{}
	var all []finding.Finding
	for i, s := range sources {
		index[tree.Files[i].Name] = i
		all, result.Blocks = append(all, s.bare...), append(result.Blocks, s.blocks...)
	}
	for _, f := range checked.Findings {
		// A syntax error that both have met is reported once.
		same := func(own finding.Finding) bool { return own.Message == f.Message }
		if i, known := index[f.File]; f.Rule != finding.Unparsed || !known || !slices.ContainsFunc(sources[i].bare, same) {
			all = append(all, f)
		}
	}
	finding.Sort(all)
	result.Findings = nil
	for _, f := range all {
		i, known := index[f.File]
		switch {
		case f.Rule == finding.Unchecked, f.Rule == finding.SourcePath: // neither goes through a layer
		case f.Rule == finding.Unparsed || !known:
			result.Findings = append(result.Findings, f)
		case !slices.ContainsFunc(sources[i].marked, func(lines [2]int) bool { return lines[0] <= f.Line && f.Line <= lines[1] }):
			result.add(f, isTest(strings.TrimPrefix(tree.Files[i].Path, dir)))
		}
	}
	return result, nil
}

func (r *Result) add(f finding.Finding, inTest bool) {
	// What check says of costs and rewrites holds for other projects, once the layer is gone.
	f.Message = finding.Happened(f.Old, f.New) + "; the old path is kept for other projects only"
	f.Fixable, f.Decline, f.Reason, f.Advice = false, "", "", ""
	if inTest {
		r.InTests = append(r.InTests, f)
		f.Advice = `if this tests the old path on purpose, put it in a test file with "compat" in its name`
	}
	if inTest && strings.Contains(strings.ToLower(path.Base(f.File)), "compat") {
		r.Allowed = append(r.Allowed, f)
	} else {
		r.Findings = append(r.Findings, f)
	}
}

func isTest(file string) bool {
	parts := strings.Split(filepath.ToSlash(file), "/")
	if syntax.IsSource(file) {
		return strings.HasSuffix(file, "_test.go")
	}
	return analyze.IsTestFile(parts[len(parts)-1]) || slices.ContainsFunc(parts, analyze.IsTestFolder)
}

func (l *linter) read(parser *python.Parser, file walk.File) (s source) {
	src, err := walk.Read(file.Path, nil, l.maxFileSize)
	if err != nil {
		return s // the engine has reported it
	}
	blocks, err := l.syntax.Blocks(src)
	if err != nil {
		s.bare = []finding.Finding{{
			File: file.Name, Line: 1, Column: 1, Rule: finding.Unparsed, Severity: finding.Error, Effect: finding.Load, Message: err.Error(),
		}}
		return s
	}
	for _, block := range blocks {
		text := string(src[block.Start:block.End])
		first := 1 + strings.Count(string(src[:block.Start]), "\n")
		s.marked = append(s.marked, [2]int{first, first + strings.Count(strings.TrimSuffix(text, "\n"), "\n")})
		if block.Manifest == l.manifest.Name {
			s.blocks = append(s.blocks, Block{File: file.Name, Text: text})
		}
	}
	if l.manifest.Language == manifest.Go {
		s.bare = l.bareGo(file, src)
	} else {
		s.bare = l.barePython(parser, file, src, blocks)
	}
	return s
}

// use completes the finding for an unqualified use of a moved name.
func (l *linter) use(f finding.Finding, move manifest.Move) finding.Finding {
	f.Rule, f.Severity, f.Basis = finding.Moved, finding.Error, "manifest "+l.manifest.Name
	if f.Old, f.New = move.From.String(), move.Target(); move.Removed() {
		f.Rule = finding.Removed
	}
	return f
}
