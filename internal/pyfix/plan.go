// Package pyfix plans the byte edits that point Python references at their new homes.
//
// A statement is edited where it stands; nothing is hoisted, sorted, merged or
// reformatted. Local names and comments are kept. A site that cannot be
// rewritten with certainty gets a Reason and no edit.
package pyfix

import (
	"github.com/hermes-compat/hermes-compat/internal/manifest"
	"github.com/hermes-compat/hermes-compat/internal/pyflow"
	"github.com/hermes-compat/hermes-compat/internal/pyref"
	"github.com/hermes-compat/hermes-compat/internal/python"
	"github.com/hermes-compat/hermes-compat/internal/rewrite"
)

// Site is one reference to rewrite.
type Site struct {
	pyref.Ref
	Move manifest.Move
	// Reason is set by Plan when it declines the site.
	Reason string
	// Advice is what to do about a declined site, or after a rewritten one.
	Advice string
}

func (s *Site) decline(reason, advice string) { s.Reason, s.Advice = reason, advice }

// Plan returns the edits for the sites. They are valid only if it declined none;
// otherwise the caller drops those, and what belongs with them, and plans again.
func Plan(flow *pyflow.Flow, sites []*Site) []rewrite.Edit {
	p := &planner{
		flow: flow, file: flow.File,
		statements: map[python.Node]*statement{},
		uses:       map[binder][]use{},
		replaced:   map[python.Node]bool{},
		taken:      map[string]string{},
		added:      map[addition]bool{},
	}
	for _, s := range sites {
		if s.Form == pyref.Attribute {
			p.replaced[s.Base] = true
		}
	}
	for _, s := range sites {
		p.site(s)
	}
	for _, key := range p.binders {
		p.bind(key, p.uses[key])
	}
	p.dropUnused()
	for _, stmt := range p.order {
		p.emit(stmt)
	}
	return p.edits
}

type planner struct {
	flow  *pyflow.Flow
	file  *python.File
	edits []rewrite.Edit

	// statements holds what is to happen in and around each statement, and order lists them as first met.
	statements map[python.Node]*statement
	order      []*statement
	// uses holds the module expressions that need a name for a new module, and binders lists its keys as first met.
	uses    map[binder][]use
	binders []binder
	// replaced holds the module expressions that give way to another.
	replaced map[python.Node]bool
	// taken maps each name that this plan introduces to its module.
	taken map[string]string
	added map[addition]bool
}

func (p *planner) replace(span python.Span, text string) {
	if string(p.file.Src[span.Start:span.End]) != text {
		p.edits = append(p.edits, rewrite.Edit{Start: span.Start, End: span.End, Text: text})
	}
}

func (p *planner) insert(offset int, text string) {
	p.replace(python.Span{Start: offset, End: offset}, text)
}

func spanOf(n python.Node) python.Span { return python.Span{Start: n.Start(), End: n.End()} }

func (p *planner) site(s *Site) {
	to := s.Move.To
	switch {
	case s.Computed:
		s.decline("the name is not written here as a plain string", "change it where the string is made")
	case echoed(s.Node):
		s.decline(`the f-string prints this expression's own text ("=")`, "")
	case s.Form == pyref.FromImport:
		p.fromImport(s)
	case s.Form == pyref.ImportModule:
		p.importedModule(s)
	case s.Form == pyref.StarName:
		p.starName(s)
	case s.Form == pyref.NamedModule && s.Node.Kind() == python.Call && !pyflow.ReturnsLeaf(s.Node):
		s.decline("__import__ without a fromlist returns the top package, which may change", "use importlib.import_module")
	case s.Form == pyref.NamedModule:
		p.replace(s.Span, to.Module)
	case s.Form == pyref.DottedTarget:
		p.replace(python.Span{Start: s.BaseSpan.Start, End: s.End}, to.Module)
	default:
		p.member(s)
	}
}

// echoed reports whether n is inside an f-string field that ends in "=".
func echoed(n python.Node) bool {
	for ; !n.IsNil() && !n.IsStatement(); n = n.Parent() {
		if n.Parent().Kind() == python.String {
			if src := n.File().Src; src[skipBlank(src, n.End())] == '=' {
				return true
			}
		}
	}
	return false
}
