// Package analyze finds the uses of moved symbols in Python files and plans their repair.
//
// It never runs what it checks. A first look at each file lists its references. The files that have
// any to judge are then followed against the old version and the new, with the files that import
// them, and so is each rewrite: one that loses anything is declined, with the line that is the reason.
package analyze

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/ignore"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/edit"
	"github.com/hermes-compat/hermes-compat/internal/python/eval"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
	"github.com/hermes-compat/hermes-compat/rewrite"
)

// Analyzer takes the first look at files, one after another. Each goroutine needs its own.
type Analyzer struct {
	*frontEnd
	parser syntax.Parser
	lister refs.Lister
	pass   pass
	flow   flow.Flow
	// mayAssume is set for the first look, whose assumptions [frontEnd.Project] confirms.
	mayAssume bool
}

// pass is the work on one file.
type pass struct {
	*frontEnd
	name    string
	file    *syntax.File
	place   flow.Place
	flow    *flow.Flow
	context *refs.Context
	// inHost is set for a file of the host itself, to which the host's private names are no secret.
	inHost bool
	// hostsItself is set if the checked folder holds the host in use, so that its modules leave no doubt.
	hostsItself bool
	// outside is set for a file that a link leads to, and that is not to be written.
	outside bool
	// mayAssume is that of the Analyzer, and assumed what came of it.
	mayAssume bool
	assumed   []assumption
	// elsewhere, if the file may run with any folder on sys.path, has the project's files by the last name of their modules.
	elsewhere map[string][]string

	refs  []refs.Ref
	items []*item
	// stubs are the stand-ins that the file puts into sys.modules, which stubbed and keys index.
	stubs []refs.Ref
	keys  map[stubKey][]syntax.Node
	// created holds the names that it sets on the host's modules.
	stubbed, created map[manifest.Symbol]bool
	mocks            []mock
	// told holds the ties that it makes, and ties those of all run-time code.
	told, ties tieSet

	// The rest is set only if the file is followed.
	source  *eval.Source
	ignores ignore.Set
	notes   []finding.Finding
	edits   []rewrite.Edit
	// unwraps says that the edits only take fallbacks apart.
	unwraps bool
	// liveAt remembers, for each old path, where the file needs the copy that the host runs.
	liveAt map[manifest.Symbol]string
}

// An item is a reference that may be reported.
type item struct {
	edit.Site
	resolve.Verdict
	pass     *pass
	rule     finding.Rule
	severity finding.Severity
	// doubtful says that the reference may mean something else altogether.
	doubtful bool
	// message, if set, says what is wrong in place of the usual words.
	message string

	// site is where the evaluator has it, if that is not at its own node.
	site    eval.Key
	outcome eval.Verdict
	// at, lost, fails and behind name the places of the outcome, and reader the fixed code that a stub must follow.
	at, lost, fails, behind, reader string
	// withReader marks a test's patch of a name that the project's own code reads.
	withReader bool
	// edits mend a member, a call or an override, and serveBoth says that the result works on older versions too.
	edits     []rewrite.Edit
	serveBoth bool
	// effect, if set, says how the break shows.
	effect finding.Effect
	// keepsOld says that --keep-old would rewrite it too.
	keepsOld bool
}

func (c *item) key() eval.Key { return cmp.Or(c.site, eval.Key{Node: c.Node, Symbol: c.Symbol}) }

// open reports whether it is to be rewritten, as far as is known yet.
func (c *item) open() bool { return (c.severity == finding.Error || c.Backwards) && c.Reason.IsZero() }

// ofMember reports whether it is about a member, a call or an override, and not a top-level name.
func (c *item) ofMember() bool {
	return c.rule == finding.Member || c.rule == finding.Signature || c.rule == finding.Override
}

// judged reports whether it is for the evaluator to say if the reference does harm.
func (c *item) judged() bool { return c.severity == finding.Error && !c.Patch && c.message == "" }

func (c *item) refuse(why finding.Decline, advice string) {
	if !why.IsZero() {
		c.Reason, c.Advice = why, advice
	}
}

// look lists the references of a parsed file. The result is valid until the next call. See [pass.elsewhere].
func (a *Analyzer) look(file walk.File, parsed *syntax.File, elsewhere map[string][]string) *pass {
	e := a.frontEnd
	p := &a.pass
	*p = pass{items: p.items[:0], frontEnd: e, mayAssume: a.mayAssume, elsewhere: elsewhere, name: file.Name, file: parsed, place: flow.Place{Path: file.Path, Root: file.Root}, outside: file.Outside}
	p.flow = a.flow.Reset(e.project, p.file, p.place)
	p.context = refs.NewContext(p.flow)
	p.inHost = p.flow.InHost()
	if host := e.resolver.Host(); host != nil {
		p.hostsItself = walk.Within(file.Root, host.Dir) && walk.Within(host.Dir, file.Path)
	}
	if e.project.Self != "" {
		p.inHost, p.hostsItself = true, true
	}
	if p.inHost && !p.hostsItself {
		p.remember()
	}
	p.refs = a.lister.Collect(p.flow, p)
	p.list()
	return p
}

// Analyze lists the references in src. If any needs judging, its findings are left to [frontEnd.Project].
func (a *Analyzer) Analyze(file walk.File, src []byte) finding.Report {
	p := a.look(file, a.parser.Parse(src), nil)
	told := p.facts()
	if told.follow {
		return finding.Report{Facts: told}
	}
	p.readIgnores()
	report := p.report()
	report.Facts = told
	return report
}

// report words the file's findings. It shares no memory with the source.
func (p *pass) report() (report finding.Report) {
	report.Findings = slices.Grow(slices.Clone(p.notes), len(p.items))
	for _, c := range p.items {
		report.Findings = append(report.Findings, p.describe(c))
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

// errors counts the file's errors, or only those that are declined.
func (p *pass) errors(declined bool) (n int) {
	for _, c := range p.items {
		if c.severity == finding.Error && (!declined || !c.open()) {
			n++
		}
	}
	return n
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
	for _, c := range p.items {
		if line, _ := p.file.Position(c.Start); p.ignores.Covers(line, c.rule) {
			c.Reason = ignore.Reason()
		}
	}
}

// Owns implements [refs.Watch].
func (p *pass) Owns(root string) bool { return p.resolver.Owns(root) }

// Watches implements [refs.Watch].
func (p *pass) Watches(name string) bool {
	return p.resolver.Host() != nil || p.resolver.Lists(name) || !p.inHost && resolve.IsPrivate(name)
}

func (p *pass) at(span syntax.Span) finding.Finding { return At(p.name, p.file, span) }

// At returns a finding that covers a span of the file with that name.
func At(name string, file *syntax.File, span syntax.Span) finding.Finding {
	line, column := file.Position(span.Start)
	lineStart, lineEnd := file.LineStart(span.Start), file.LineEnd(span.Start)
	end := max(span.Start, min(span.End, lineEnd))
	f := finding.Finding{File: name, Line: line, Column: column, Offset: span.Start, Covered: file.Decode(file.Src[span.Start:end])}
	if lineEnd-lineStart <= finding.LongestSource {
		f.Source = file.Decode(file.Src[lineStart:lineEnd])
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
	if len(p.items) == 0 && !p.namesHost() {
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
