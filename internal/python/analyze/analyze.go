// Package analyze finds the uses of moved symbols in Python files and plans their repair.
//
// It reads and never runs what it checks. A rewrite is planned only where it
// is certain; every other error carries the reason why not.
package analyze

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/ignore"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/edit"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// Analyzer checks files one after another. Each goroutine needs its own; they may share a Project.
type Analyzer struct {
	*frontEnd
	parser syntax.Parser
	refs   []refs.Ref
	heeded tieSet
}

// pass is the work on one file.
type pass struct {
	*Analyzer
	name    string
	file    *syntax.File
	place   flow.Place
	flow    *flow.Flow
	context *refs.Context
	// inHost is set for a file of the host itself, to which the host's private names are no secret.
	inHost bool
	// hostsItself is set if the checked folder holds the host in use, so that its modules leave no doubt.
	hostsItself bool

	ignores ignore.Set
	cases   []*verdictAt
	seams   []seam
	tied    tieSet
	// oldArms holds the arms of working fallbacks, which serve old hosts and must stay as they are.
	oldArms map[syntax.Node]bool
	// spared holds the fallback of each use of a module whose import fails first, and has that fallback.
	spared map[syntax.Node]refs.Fallback
	// keptProbes holds the probes that working fallbacks rely on, and stubbedIn what each function stubs.
	keptProbes, stubbedIn map[bond]bool
	// chosen holds, for an old and a new module, the statements that choose between them by a test of the host, and their functions.
	chosen map[[2]string]map[syntax.Node]bool
	// layoutTests holds the code by which fallbacks tell hosts apart, and whether one that works does so.
	layoutTests map[syntax.Node]bool
	// splits holds, for an old module, those that were cut out of it.
	splits map[string][]string
	// stubbed holds what the file has stand-ins for, and created the names that it sets on host modules.
	stubbed, created map[manifest.Symbol]bool
}

// verdictAt is a reference that will be reported.
type verdictAt struct {
	edit.Site
	resolve.Verdict
	rule     finding.Rule
	severity finding.Severity
	// secondCopy marks a use of a copy of a class that the host does not run.
	secondCopy bool
}

// Analyze checks src as the content of file. The report shares no memory with src.
func (a *Analyzer) Analyze(file walk.File, src []byte) finding.Report {
	p := &pass{Analyzer: a, name: file.Name, file: a.parser.Parse(src), place: flow.Place{Path: file.Path, Root: file.Root}}
	p.flow = a.project.Flow(p.file, p.place)
	p.context = refs.NewContext(p.flow)
	p.context.Gone = p.gone
	p.oldArms, p.keptProbes, p.stubbedIn = map[syntax.Node]bool{}, map[bond]bool{}, map[bond]bool{}
	p.spared, p.chosen, p.layoutTests = map[syntax.Node]refs.Fallback{}, map[[2]string]map[syntax.Node]bool{}, map[syntax.Node]bool{}
	p.tied, p.splits = tieSet{}, map[string][]string{}
	p.inHost = a.project.InHost(p.place)
	if host := a.resolver.Host(); host != nil {
		p.hostsItself = walk.Within(file.Root, host.Dir) && walk.Within(host.Dir, file.Path)
	}
	if a.project.Self != "" {
		p.inHost, p.hostsItself = true, true
	}
	if p.inHost && !p.hostsItself && p.hasMovedNames() {
		p.flow.Remember()
	}

	a.refs = refs.Collect(p.flow, p, a.refs)
	p.judge(a.refs)
	p.readIgnores()
	p.tieOthers()
	slices.SortStableFunc(p.seams, func(a, b seam) int { return a.Line - b.Line })
	report := finding.Report{Facts: facts{p.seams, p.tied.list()}}
	if a.project.Self == "" { // the planner does not write relative imports
		report.Edits = p.plan()
	}
	report.Findings = slices.Grow(report.Findings, len(p.cases))
	for _, c := range p.cases {
		report.Findings = append(report.Findings, p.describe(c))
	}
	// These take a round of their own, as other edits may lie in or beside them.
	notes, unwrapped := p.dropFallbacks()
	report.Findings = append(report.Findings, notes...)
	if unwrapped = append(unwrapped, p.unwrapLiterals()...); len(unwrapped) > 0 {
		report.Edits = unwrapped
	}
	if len(p.file.Errors) > 0 {
		report.Findings = append(report.Findings, p.unparsed())
	}
	if !p.flow.Stopped.IsNil() {
		f := p.at(p.flow.Stopped.Span())
		f.Rule, f.Severity, f.Effect = finding.Unparsed, finding.Error, finding.Call
		f.Message, f.Advice = "the file was checked only in part: this value is handed on thousands of times", "leave the file out with --exclude"
		report.Findings = append(report.Findings, f)
	}
	p.ignores.Apply(&report)
	return report
}

// readIgnores finds the ignore comments, and keeps what they cover from being rewritten.
func (p *pass) readIgnores() {
	src := p.file.Src
	comments := p.file.Comments(0, len(src))
	if !slices.ContainsFunc(comments, func(c syntax.Span) bool { return ignore.MayHold(src[c.Start:c.End]) }) {
		return
	}
	for _, comment := range comments {
		p.ignores.Add(src, comment.Start, comment.End, func(start, end int) finding.Finding { return p.at(syntax.Span{Start: start, End: end}) })
	}
	for stmt := range p.file.Nodes(syntax.ImportFrom) {
		first, _ := p.file.Position(stmt.Start())
		last, _ := p.file.Position(stmt.End())
		p.ignores.Extend(first, last)
	}
	for _, c := range p.cases {
		if line, _ := p.file.Position(c.Start); p.ignores.Covers(line, c.rule) {
			c.Reason = ignore.Reason()
		}
	}
}

// hasMovedNames reports whether the file's path is that of a module which names have left.
func (p *pass) hasMovedNames() bool {
	path := strings.TrimSuffix(strings.TrimPrefix(p.place.Path, p.place.Root), ".py")
	module := strings.Trim(strings.ReplaceAll(filepath.ToSlash(path), "/", "."), ".")
	return len(p.resolver.Names(strings.TrimSuffix(module, ".__init__"))) > 0
}

// Owns implements [refs.Watch].
func (p *pass) Owns(root string) bool { return p.resolver.Owns(root) }

// gone reports whether a dotted path is that of a name or module that has moved or was removed.
func (p *pass) gone(path string) bool {
	if !p.Owns(dotted.Root(path)) {
		return false
	}
	sym := manifest.Symbol{Module: path}
	if parent := dotted.Parent(path); parent != "" {
		sym = manifest.Symbol{Module: parent, Name: dotted.Last(path)}
	}
	status := p.resolver.Resolve(sym).Status
	return status == resolve.Moved || status == resolve.Removed
}

// Watches implements [refs.Watch].
func (p *pass) Watches(name string) bool {
	return p.resolver.Host() != nil || p.resolver.Lists(name) || !p.inHost && resolve.IsPrivate(name)
}

func (p *pass) at(span syntax.Span) finding.Finding { return At(p.name, p.file, span) }

// At returns a finding that covers a span of the file with that name.
func At(name string, file *syntax.File, span syntax.Span) finding.Finding {
	line, column := file.Position(span.Start)
	end := max(span.Start, min(span.End, file.LineEnd(span.Start)))
	f := finding.Finding{File: name, Line: line, Column: column, Offset: span.Start, Covered: strings.Clone(file.Decode(file.Src[span.Start:end]))}
	if file.LineEnd(span.Start)-file.LineStart(span.Start) <= finding.LongestSource {
		f.Source = strings.Clone(file.LineText(span.Start))
	}
	return f
}

// unparsed reports the file's first syntax error. It is an error if the file could hide one.
func (p *pass) unparsed() finding.Finding {
	first := p.file.Errors[0]
	f := p.at(syntax.Span{Start: first.Offset, End: first.Offset})
	f.Rule, f.Severity, f.Effect = finding.Unparsed, finding.Error, finding.Load
	if p.file.Unreadable {
		f.Message, f.Source = "the file was not checked: "+first.Message, ""
		return f
	}
	f.Message = "syntax error: " + first.Message + "; the file was checked only in part"
	f.Advice = "correct the syntax, or leave the file out with --exclude"
	if len(p.cases) == 0 && !p.namesHost() {
		f.Severity = finding.Warning
	}
	return f
}

// namesHost reports whether the raw text imports a host module or quotes a path into one.
func (p *pass) namesHost() bool {
	text := string(p.file.Src)
	if refs.ImportsHost(text, p) {
		return true
	}
	previous := ""
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" \t\r\n\\()[],\"'", r) }) {
		root := dotted.Root(word)
		if p.resolver.Owns(root) && (previous == "from" || previous == "import" || previous == "import_module" || root != word && syntax.IsDottedName(word)) {
			return true
		}
		previous = word
	}
	return false
}
