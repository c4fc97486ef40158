package analyze

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/edit"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// This file lists a file's references to what is gone. Which of them do harm is for the evaluator to say.

// list makes a case of each reference that may be a finding.
func (p *pass) list() {
	for i := range p.refs {
		switch ref := &p.refs[i]; {
		case ref.Patch && ref.Soft:
			p.mark(&p.created, ref.Symbol)
		case ref.Form == refs.StubModule:
			p.stubs = append(p.stubs, *ref)
			if !ref.Blocks {
				p.mark(&p.stubbed, ref.Symbol)
			}
		}
	}
	for i := range p.refs {
		ref := &p.refs[i]
		if i > 0 && p.refs[i-1].Span == ref.Span && p.refs[i-1].Symbol == ref.Symbol && (ref.Form != refs.StubName || p.refs[i-1].Node == ref.Node) {
			continue
		}
		if ref.Form != refs.SourcePath && p.resolver.IsFine(ref.Symbol) {
			continue
		}
		switch ref, verdict := *ref, p.resolver.Resolve(ref.Symbol); {
		case ref.Form == refs.SourcePath:
			p.sourcePath(ref, verdict)
		case ref.Defaulted && verdict.Status != resolve.Moved:
			// Nothing says that the star ever brought this name, or the default is all that is left.
		case verdict.Status != resolve.Fine && p.onNamesake(ref) != resolve.Absent:
			if p.onNamesake(ref) == resolve.Unknown {
				p.unchecked(ref, resolve.Verdict{Status: resolve.Unchecked})
			}
		case verdict.Status == resolve.Unchecked:
			p.unchecked(ref, verdict)
		case verdict.Status == resolve.Missing:
			p.missing(ref, verdict)
		case verdict.Status != resolve.Moved && verdict.Status != resolve.Removed:
			// It is fine, or is reported where its module is named.
		case ref.Form == refs.StubName || ref.Form == refs.StubModule:
			if !p.standsInAt(ref, verdict.To.Module) {
				p.add(ref, verdict, finding.Stub, finding.Warning)
			}
		case ref.Node.Kind() == syntax.ImportFrom && (verdict.Removed() || verdict.Manual) && p.allMoved(ref):
			// Each of its names is reported, and their rewrite leaves nothing of the statement.
		default:
			p.broken(ref, verdict)
		}
	}
	p.listSecondCopies()
}

// allMoved reports whether every name that a statement imports from a module has a move of its own.
func (p *pass) allMoved(from refs.Ref) bool {
	for alias := range from.Node.Aliases() {
		name := alias.First().First().Name()
		if name == "" || p.resolver.Resolve(manifest.Symbol{Module: from.Symbol.Module, Name: name}).Status != resolve.Moved {
			return false
		}
	}
	return true
}

func (*pass) mark(set *map[manifest.Symbol]bool, sym manifest.Symbol) {
	if *set == nil {
		*set = map[manifest.Symbol]bool{}
	}
	(*set)[sym] = true
}

func (p *pass) add(ref refs.Ref, verdict resolve.Verdict, rule finding.Rule, severity finding.Severity) *item {
	var c *item
	if n := len(p.items); n < cap(p.items) && p.mayAssume {
		c = p.items[:n+1][n] // an earlier file's, if any
	}
	if c == nil {
		c = new(item)
	}
	*c = item{Site: edit.Site{Ref: ref, Move: verdict.Move}, Verdict: verdict, rule: rule, severity: severity}
	p.items = append(p.items, c)
	return c
}

func (p *pass) sourcePath(ref refs.Ref, verdict resolve.Verdict) {
	split := slices.ContainsFunc(p.resolver.Names(ref.Symbol.Module), func(m manifest.Move) bool {
		return p.resolver.Owns(dotted.Root(m.To.Module))
	})
	if _, own := p.project.Own(p.place, ref.Symbol.Module, ""); !own && (split || verdict.Status == resolve.Moved || verdict.Status == resolve.Removed) {
		p.add(ref, verdict, finding.SourcePath, finding.Warning)
	}
}

func (p *pass) unchecked(ref refs.Ref, verdict resolve.Verdict) {
	if ref.Form == refs.StubName || ref.Form == refs.StubModule || ref.Form == refs.InString || p.inHost {
		return
	}
	if _, own := p.project.Own(p.place, ref.Symbol.Module, ref.Symbol.Name); !own {
		p.add(ref, verdict, finding.Unchecked, finding.Note)
	}
}

// missing lists a reference to what the host lacks and no manifest knows.
func (p *pass) missing(ref refs.Ref, verdict resolve.Verdict) {
	ref.NoModule = verdict.NoModule
	written := ref
	if inner, ok := ref.Quoted(); ok {
		written = inner
	}
	switch {
	case ref.Form == refs.StubName, ref.Form == refs.StubModule, ref.Form == refs.InString && !refs.RunsInPlace(ref.Node):
	case verdict.NoModule && ref.Symbol.Name != "" && written.Form != refs.FromImport:
		// The module is reported where it is named.
	case written.Node.Kind() == syntax.ImportFrom && written.Node.Last().Name() != "*":
		// Each of its names is reported, as they may have gone different ways.
	case p.namedByImport(ref, ref.Symbol.String()):
	case verdict.To.IsZero() && p.created[ref.Symbol] && (p.providedHere(ref.Symbol) || len(verdict.Candidates()) == 0):
		// It is the plugin's own mark on a module, or on its stand-in for one.
	case !verdict.Older.IsZero() && p.context.Effect(ref) == finding.Types:
		// It never runs, and names the newer home of what this host has.
	case p.providedHere(ref.Symbol):
		p.add(ref, resolve.Verdict{Status: resolve.Unchecked}, finding.Unchecked, finding.Note).Advice =
			"the host lacks it, but this project has a module or a stand-in of that name"
	default:
		p.broken(ref, verdict)
	}
}

// onNamesake says whether an attribute is one of the object that hides its module, as after "from .tool import tool" in a package.
// A call such as import_module, or a look into sys.modules, still gives the module.
func (p *pass) onNamesake(ref refs.Ref) resolve.Presence {
	host, object := p.resolver.Host(), manifest.Symbol{Module: dotted.Parent(ref.Symbol.Module), Name: dotted.Last(ref.Symbol.Module)}
	if host == nil || ref.Base.IsNil() || object.Module == "" {
		return resolve.Absent
	}
	fetches := func(n syntax.Node) bool { return n.Kind() == syntax.Call || n.Kind() == syntax.Subscript }
	if from := host.Tree.Lookup(object).From; from.Module != ref.Symbol.Module || from.Name == "" || slices.ContainsFunc(p.flow.Sources(ref.Base), fetches) {
		return resolve.Absent
	}
	object.Name += "." + ref.Symbol.Name
	return host.API.Describe(object).Presence
}

// providedHere reports whether the project itself may be what supplies a symbol that the host lacks.
func (p *pass) providedHere(sym manifest.Symbol) bool {
	if p.stubbed[manifest.Symbol{Module: sym.Module}] || p.stubbed[manifest.Symbol{Module: sym.String()}] {
		return true
	}
	_, own := p.own(sym)
	_, submodule := p.own(manifest.Symbol{Module: sym.String()})
	return own || submodule || p.ownElsewhere(sym)
}

// broken lists a reference to what has moved or is gone. It returns nil if that is no finding.
func (p *pass) broken(ref refs.Ref, verdict resolve.Verdict) *item {
	whole := verdict.From.Name == ""
	if whole && p.namedByImport(ref, verdict.From.Module) || refs.OnPurpose(ref) {
		return nil
	}
	if ref.Form == refs.DottedTarget && (whole || !ref.Computed && !ref.Indirect && p.file.Src[ref.End] == '.') {
		ref.Patch = false // the patch moves with what it is made on
	}
	c := p.add(ref, verdict, finding.Moved, finding.Error)
	switch {
	case ref.Form == refs.InString:
		c.rule = finding.InString
		if !refs.RunsInPlace(ref.Node) || !p.context.Swallower(ref).IsNil() {
			c.severity = finding.Warning
		}
	case ref.Patch:
		c.rule = finding.Patch
	case verdict.Status == resolve.Removed:
		c.rule = finding.Removed
	case verdict.Status == resolve.Missing:
		c.rule = finding.Missing
	}
	switch file, own := p.own(verdict.From); {
	case own:
		name := strings.TrimLeft(filepath.ToSlash(strings.TrimPrefix(file, p.place.Root)), "/")
		c.severity, c.doubtful = finding.Warning, true
		c.refuse(finding.Ambiguous.Because("this project has %s itself, in %s, so the import may mean that", verdict.From, name),
			"if it means the project's own, make the import relative")
	case ref.Form == refs.StarName && slices.ContainsFunc(ref.Values, func(v flow.Value) bool { return !p.resolver.Owns(dotted.Root(v.Text)) }):
		c.severity, c.doubtful = finding.Warning, true
		c.refuse(finding.Ambiguous.Because("another star import may provide this name"), "")
	case ref.Form == refs.FromImport && p.flow.Imported(ref.Node.Parent()) != ref.Symbol.Module,
		ref.Form == refs.StarName && ref.Values.Came(flow.Starred):
		c.refuse(finding.Ambiguous.Because("it comes through a star import in another file"), "")
	}
	return c
}

// namedByImport reports whether ref is the "a.b" that an "import a.b" brought in, which is reported there.
func (p *pass) namedByImport(ref refs.Ref, module string) bool {
	if ref.Form != refs.Attribute && ref.Form != refs.Annotation {
		return false
	}
	base := syntax.ChainText(ref.Base)
	if ref.Base.IsNil() {
		base = string(p.file.Src[ref.BaseSpan.Start:ref.BaseSpan.End])
	}
	root := ref.Node.Scope().Lookup(dotted.Root(base))
	return root != nil && slices.ContainsFunc(root.Bindings(), func(b syntax.Node) bool {
		return b.Parent().Kind() == syntax.Import && dotted.Within(syntax.ImportedModule(b), module)
	})
}
