// Package analyze finds the uses of moved symbols in Go files and plans their repair.
//
// It resolves by import and scope, one file at a time and without types, so it
// sees every build tag and works when the old symbol is already gone. Methods
// and fields are beyond it. A rewrite is planned only where it is certain.
package analyze

import (
	"bytes"
	"go/ast"
	"slices"
	"strings"
	"sync"

	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/ignore"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/golang/edit"
	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// Analyzer checks Go files. It is safe for concurrent use.
type Analyzer struct {
	resolver *resolve.Resolver
	project  syntax.Project
	// targets and changes hold rows by package.
	targets func() map[string][]manifest.Move
	changes func() map[string][]manifest.Change
	// packages holds a standing for each consumer and import path, and built the folders that are not skipped.
	packages, built sync.Map
}

// New returns an Analyzer.
func New(resolver *resolve.Resolver) *Analyzer {
	a := &Analyzer{resolver: resolver}
	a.targets = sync.OnceValue(a.indexTargets)
	a.changes = sync.OnceValue(func() map[string][]manifest.Change { return typedChanges(resolver.AllChanges()) })
	return a
}

// pass is the work on one file.
type pass struct {
	*Analyzer
	name    string
	file    *syntax.File
	module  *syntax.Module
	imports []*edit.Import
	cases   []*staleRef
	others  []finding.Finding
	// folder is the import path of the file's folder, and self the same if ownsFolder.
	self, folder string
	// unnamed is an old package whose uses cannot be found.
	unnamed string
	// keyed holds the dot imports that the key of a literal may refer to.
	keyed map[*edit.Import]bool
	// assigned holds the expressions that are set or have their address taken; it is filled on demand.
	assigned map[ast.Expr]bool
	// importObstacles remembers what was found out about each new package.
	importObstacles map[string]finding.Decline
	// parents is filled on demand.
	parents map[ast.Node]ast.Node
	holds   map[migration]hold

	ignores ignore.Set
}

// staleRef is a reference to a moved or removed name, with its verdict.
type staleRef struct {
	edit.Site
	resolve.Verdict
	// id is the qualifier, or under a dot import the name; expr is the whole reference. An import or a link has neither.
	id   *ast.Ident
	expr ast.Expr
	// reason is zero if the reference is rewritten.
	reason finding.Decline
	advice string
	// mayBeField marks a key that may be a field, and no reference at all.
	mayBeField bool
	// module is the old path of the package's module, if that has a new one.
	module string
	// keepsName says that the name is the same in the new module, so it goes with its package whatever else changed.
	keepsName bool
	// calls are the templates of its rows.
	calls []string
}

// Analyze checks src as the content of file. The report shares no memory with src.
func (a *Analyzer) Analyze(file walk.File, src []byte) finding.Report {
	return a.analyze(file, src, nil)
}

func (a *Analyzer) analyze(file walk.File, src []byte, holds map[migration]hold) finding.Report {
	p := &pass{Analyzer: a, name: file.Name, holds: holds}
	var err error
	// Only an import can lead to an old name, so most files end here.
	p.file, err = syntax.ParseHeader(file.Path, src)
	importsOld := slices.ContainsFunc(p.file.Imports, func(spec *ast.ImportSpec) bool { return a.isOld(syntax.ImportPath(spec)) })
	// An import that go.mod cannot serve is reported from the header.
	if err != nil || importsOld || slices.ContainsFunc(p.file.Imports, p.needsUses) || a.mentionsOld(src) || ignore.MayHold(src) {
		return p.analyzeAll(importsOld)
	}
	for _, spec := range p.file.Imports {
		p.checkBuild(&edit.Import{Spec: spec, Path: syntax.ImportPath(spec)})
	}
	return finding.Report{Findings: p.others}
}

func (p *pass) analyzeAll(importsOld bool) finding.Report {
	var err error
	p.file, err = syntax.Parse(p.file.Path, p.file.Src)
	p.module = p.project.Module(p.file.Path)
	p.folder = p.module.ImportPath(p.file.Path)
	p.keyed, p.importObstacles = map[*edit.Import]bool{}, map[string]finding.Decline{}
	p.readImports()
	for _, imp := range p.imports {
		if p.isOld(imp.Path) && !p.standing(imp.Path).ownModule {
			p.references(imp)
		}
		p.checkBuild(imp)
		p.checkArrived(imp)
		p.checkChanges(imp)
	}
	p.comments()
	p.readIgnores()
	if p.ownsFolder() {
		p.self = p.folder
	}

	report := finding.Report{Edits: p.plan(err == nil), Findings: p.others}
	report.Facts = p.facts()
	slices.SortStableFunc(p.cases, func(a, b *staleRef) int { return a.Name.Start - b.Name.Start })
	for _, c := range p.cases {
		report.Findings = append(report.Findings, p.describe(c))
	}
	if err != nil {
		report.Findings = append(report.Findings, p.unparsed(err, importsOld))
	}
	p.ignores.Apply(&report)
	return report
}

// needsUses reports whether what there is to say about the import of a new package depends on the names that the file uses.
func (p *pass) needsUses(spec *ast.ImportSpec) bool {
	importPath := syntax.ImportPath(spec)
	s := p.standing(importPath)
	return len(p.changes()[importPath]) > 0 || s.lackForAll != s.lack || len(s.origins) > 0
}

// standing is what the manifests and a consumer's go.mod say of one package.
type standing struct {
	// module is the result of movedModule, and origins that of [Analyzer.origins].
	module    string
	ownModule bool
	origins   []string
	// lack is what is missing to import it, and lackForAll what is missing to use all of its names.
	lack, lackForAll string
}

func (p *pass) standing(importPath string) standing {
	if syntax.IsStandard(importPath) || len(p.targets()) == 0 && !p.isOld(importPath) {
		return standing{}
	}
	type key struct {
		consumer   *syntax.Module
		importPath string
	}
	if p.module == nil {
		p.module = p.project.Module(p.file.Path)
	}
	known, ok := p.packages.Load(key{p.module, importPath})
	if !ok {
		known = standing{
			module: p.movedModule(p.module, importPath), ownModule: p.ownModule(p.module, importPath), origins: p.origins(p.file.Path, importPath),
			lack:       p.lack(p.file, importPath, func(string) bool { return false }),
			lackForAll: p.lack(p.file, importPath, func(string) bool { return true }),
		}
		p.packages.Store(key{p.module, importPath}, known)
	}
	return known.(standing)
}

// ownsFolder reports whether the folder's import path means the file's own package, as far as the moves found ask for it.
func (p *pass) ownsFolder() bool {
	if p.file.Name.Name != "main" {
		return !strings.HasSuffix(p.file.Name.Name, "_test")
	}
	// A main beside a library is a generator, which has to import that library.
	return slices.ContainsFunc(p.cases, func(c *staleRef) bool { return c.To.Module == p.folder }) && p.project.IsCommand(p.file, p.folder)
}

func (p *pass) readIgnores() {
	if !ignore.MayHold(p.file.Src) {
		return
	}
	for _, group := range p.file.Comments {
		for _, comment := range group.List {
			if span := p.file.SpanOf(comment); strings.HasPrefix(comment.Text, "//") && !strings.HasPrefix(comment.Text, "//\t") {
				p.ignores.Add(p.file.Src, span.Start, span.End, func(start, end int) finding.Finding { return p.at(syntax.Span{Start: start, End: end}) })
			}
		}
	}
}

// ignored reports whether an ignore comment covers a reference.
func (p *pass) ignored(c *staleRef) bool {
	rule := finding.Moved
	if c.Removed() {
		rule = finding.Removed
	}
	return !p.ignores.Empty() && p.ignores.Covers(p.at(c.Name).Line, rule)
}

// Tidy keeps a gofmt-clean file clean.
func (*Analyzer) Tidy(before, after []byte) ([]byte, error) { return edit.Tidy(before, after) }

// Reveals implements [engine.Revealer]: a module to get and a member that is gone show only under the new import.
func (*Analyzer) Reveals(rule finding.Rule) bool {
	return rule == finding.Build || rule == finding.Member
}

// isOld reports whether the manifests say anything about a package.
func (a *Analyzer) isOld(importPath string) bool {
	return len(a.resolver.Names(importPath)) > 0 || a.resolver.Resolve(manifest.Symbol{Module: importPath}).Status != resolve.Fine
}

// unparsed reports the first syntax error. It is an error if the file could hide a reference.
func (p *pass) unparsed(err error, importsOld bool) finding.Finding {
	f := SyntaxError(p.name, p.file, err)
	quoted := strings.FieldsFunc(string(p.file.Src), func(r rune) bool { return r == '"' || r == '`' })
	if importsOld || bytes.IndexByte(p.file.Src, 0) >= 0 || slices.ContainsFunc(quoted, p.isOld) {
		f.Severity = finding.Error
	}
	return f
}
