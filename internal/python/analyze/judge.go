package analyze

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/edit"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	pyref "github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// judge decides which references are findings, and of what rule and severity.
func (p *pass) judge(refs []pyref.Ref) {
	p.stubbed, p.created = map[manifest.Symbol]bool{}, map[manifest.Symbol]bool{}
	for _, ref := range refs {
		if ref.Patch && ref.Soft {
			p.created[ref.Symbol] = true
		}
		if ref.Form == pyref.StubName || ref.Form == pyref.StubModule {
			p.stubbed[ref.Symbol] = true
			p.stubbedIn[bond{pyref.Function(ref.Node), ref.Symbol}] = true
		}
	}
	for i, ref := range refs {
		if i > 0 && refs[i-1].Span == ref.Span && refs[i-1].Symbol == ref.Symbol {
			continue
		}
		verdict := p.resolver.Resolve(ref.Symbol)
		if ref.Form == pyref.StubModule && len(p.resolver.Names(ref.Symbol.Module)) > 0 {
			p.seam(ref)
		}
		switch {
		case ref.Form == pyref.SourcePath:
			p.sourcePath(ref, verdict)
		case ref.Defaulted && verdict.Status != resolve.Moved:
			// Nothing says that the star ever brought this name, or the default is all that is left.
		case verdict.Status == resolve.Unchecked:
			p.unchecked(ref, verdict)
		case (verdict.Status == resolve.Missing || verdict.Status == resolve.Removed) && p.servedByName(refs, i, verdict):
			// It has a working fallback, though not for the module itself.
		case verdict.Status == resolve.Missing:
			p.missing(refs, i, verdict)
		case verdict.Status != resolve.Moved && verdict.Status != resolve.Removed:
			// It is fine, or is reported where its module is named.
		case ref.Form == pyref.StubName || ref.Form == pyref.StubModule:
			if !p.stubbed[verdict.To] { // else the test has stand-ins for both homes
				p.seam(ref)
				p.add(ref, verdict, finding.Stub, finding.Warning)
			}
		default:
			p.broken(ref, verdict)
		}
	}
	p.keepFromSecondCopies()
	p.keepLayoutTests()
	p.keepQuestions(refs)
	p.tellModules(refs)
}

func (p *pass) add(ref pyref.Ref, verdict resolve.Verdict, rule finding.Rule, severity finding.Severity) *verdictAt {
	c := &verdictAt{Site: edit.Site{Ref: ref, Move: verdict.Move}, Verdict: verdict, rule: rule, severity: severity}
	p.cases = append(p.cases, c)
	return c
}

func (p *pass) seam(ref pyref.Ref) {
	line, _ := p.file.Position(ref.Start)
	p.seams = append(p.seams, seam{Old: strings.Clone(ref.Symbol.String()), File: p.name, Line: line})
}

func (p *pass) sourcePath(ref pyref.Ref, verdict resolve.Verdict) {
	split := slices.ContainsFunc(p.resolver.Names(ref.Symbol.Module), func(m manifest.Move) bool {
		return p.resolver.Owns(dotted.Root(m.To.Module))
	})
	if _, own := p.project.Own(p.place, ref.Symbol.Module, ""); !own && (split || verdict.Status == resolve.Moved || verdict.Status == resolve.Removed) {
		p.add(ref, verdict, finding.SourcePath, finding.Warning)
	}
}

func (p *pass) unchecked(ref pyref.Ref, verdict resolve.Verdict) {
	if ref.Form == pyref.StubName || ref.Form == pyref.StubModule || ref.Form == pyref.InString || p.inHost {
		return
	}
	if _, own := p.project.Own(p.place, ref.Symbol.Module, ref.Symbol.Name); !own {
		p.add(ref, verdict, finding.Unchecked, finding.Note)
	}
}

// broken records a reference to a moved or removed symbol, unless it has a working fallback.
func (p *pass) broken(ref pyref.Ref, verdict resolve.Verdict) {
	whole := verdict.From.Name == ""
	if whole && (p.namedByImport(ref, verdict.From.Module) || p.standsIn(ref)) {
		return
	}
	if whole && ref.Form == pyref.DottedTarget {
		ref.Patch = false // the patch moves with its module
	}
	var fallback pyref.Fallback
	if !verdict.Removed() {
		if fallback = p.spared[ref.Node]; fallback.Cover != pyref.Covered {
			fallback = p.context.Fallback(ref, verdict.Move)
		}
		if fallback = p.afterChoices(ref, verdict, fallback); fallback.Cover == pyref.Covered {
			p.covered(ref, verdict, fallback)
			return
		}
	}

	c := p.add(ref, verdict, finding.Moved, finding.Error)
	switch {
	case ref.Form == pyref.InString:
		c.rule, c.severity = finding.InString, finding.Warning
	case ref.Patch:
		c.rule = finding.Patch
		p.seam(ref)
	case verdict.Status == resolve.Removed:
		c.rule = finding.Removed
	case verdict.Status == resolve.Missing:
		c.rule = finding.Missing
	}
	switch file, own := p.own(verdict.From); {
	case own:
		name, _ := filepath.Rel(p.place.Root, file) // file is inside Root
		c.severity = finding.Warning
		c.Reason = finding.Ambiguous.Because("this project has %s itself, in %s, so the import may mean that", verdict.From.String(), filepath.ToSlash(name))
		c.Advice = "if it means the project's own, make the import relative"
	case fallback.Cover == pyref.Gated:
		c.severity = finding.Warning
		c.Reason = finding.Ambiguous.Because("the other branch uses the new path, but is chosen by a test that does not ask the host")
		c.Advice = "a version number does not tell the layout; try the new import and fall back on ImportError"
	case fallback.Steers:
		c.Reason = finding.MakesWorse.Because("the code turns to the new module when this probe finds nothing, and would no longer do so")
		c.Advice = "get the name from its new home in that arm too"
	case fallback.Cover == pyref.Miswired:
		c.Reason = finding.MakesWorse.Because("another arm gets the new path, but does not take over when this one fails")
		c.Advice = "try the new path first, fall back on ImportError, and bind the same names in both arms"
	case ref.Form == pyref.StarName && slices.ContainsFunc(ref.Values, func(v flow.Value) bool { return !p.resolver.Owns(dotted.Root(v.Text)) }):
		c.severity, c.Reason = finding.Warning, finding.Ambiguous.Because("another star import may provide this name")
	case ref.Form == pyref.FromImport && syntax.ImportedModule(ref.Node.Parent()) != ref.Symbol.Module,
		ref.Form == pyref.StarName && ref.Values.Came(flow.Starred):
		c.Reason = finding.Ambiguous.Because("it comes through a star import in another file")
	case p.stubbedIn[bond{pyref.Function(ref.Node), manifest.Symbol{Module: ref.Symbol.Module}}] && ref.Form != pyref.InString:
		c.Reason, c.Advice = finding.Patched.Because("the same code puts a stand-in in the module's place"), "change the stand-in and this together"
	case c.severity != finding.Error:
	case !verdict.Hold.IsZero():
		c.Reason = verdict.Hold
	case verdict.Status == resolve.Missing && verdict.Removed():
		c.Reason = finding.NoTarget.Because("the host does not show for certain where it went")
	case verdict.OnlyKeepOld && p.mode != engine.KeepOld && !ref.Patch && !verdict.Manual:
		c.Reason, c.Advice = finding.NeedsKeepOld.Because("this host is from before the move"), "run fix --keep-old, which serves both layouts"
	}
}

// covered records a reference that has a working fallback.
func (p *pass) covered(ref pyref.Ref, verdict resolve.Verdict, fallback pyref.Fallback) {
	p.oldArms[fallback.Arm] = true
	if ref.Soft && fallback.Arm.Kind() != syntax.Handler {
		p.keptProbes[bondOfProbe(ref, verdict.From)] = true
	}
	p.literal(ref, verdict)
}

// own returns the file in which the project has a symbol itself, if that puts an import of it in doubt.
func (p *pass) own(sym manifest.Symbol) (string, bool) {
	if p.hostsItself {
		return "", false
	}
	return p.project.Own(p.place, sym.Module, sym.Name)
}

// namedByImport reports whether ref is the "a.b" that an "import a.b" brought in, which is reported there.
func (p *pass) namedByImport(ref pyref.Ref, module string) bool {
	if ref.Form != pyref.Attribute && ref.Form != pyref.Annotation {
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
