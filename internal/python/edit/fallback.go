package edit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/rewrite"
)

// MarkerStart opens the comment on the handler of each fallback that is written here.
// The rest is the library's name, which never comes from a manifest.
const MarkerStart = "# older "

// origin is where a binding comes from when its import fails. The zero origin means that it has no fallback.
type origin struct {
	module string
	// name is empty if the variable gets the module itself.
	name string
	// source is the manifest of the move. Names from different ones may have moved in different releases.
	source string
	// needs is a name that the new module must have. An older version may have the module without it.
	needs string
	// marker is the comment of the handler.
	marker string
	// hidden says that the old path must not be spelt as an import.
	hidden bool
}

// origin returns the old home of a site's symbol, if the site is to fall back on it.
func (s *Site) origin() origin {
	if !s.KeepOld {
		return origin{}
	}
	return origin{module: s.Move.From.Module, name: s.Move.From.Name, source: s.Move.Source, marker: s.marker(), hidden: s.Hidden, needs: s.Needs}
}

func (s *Site) marker() string { return MarkerStart + cmp.Or(s.Library, "versions") }

// group is what bindings must have in common to share a statement, and with it a try.
type group struct {
	head   string
	old    origin
	byName bool
}

func (b binding) group() group {
	g := group{b.head(), b.old, b.old.name != ""}
	g.old.name = ""
	return g
}

// hiddenBuiltin returns a name that a fallback needs and that means something else at n, or "".
func hiddenBuiltin(n syntax.Node) string {
	for _, name := range [...]string{"ImportError", "__import__", "getattr", "hasattr"} {
		if n.Scope().Lookup(name) != nil {
			return name
		}
	}
	if sym := n.Scope().Lookup(refs.Helper); sym != nil && sym != refs.HelperDef(n.File()).Symbol() {
		return refs.Helper
	}
	return ""
}

// guarded puts the text of a statement, which binds the names of one group, into a try with their fallback.
func (p *planner) guarded(l layout, text string, names []binding) string {
	old := names[0].old
	switch {
	case old.module == "":
		return text
	case old.needs != "":
		lead, module := names[0].variable()+" = ", strings.TrimSuffix(names[0].module+"."+names[0].name, ".")
		return lead + p.helperCall(l, lead, l.indent, old.marker, askModule, old.needs, module, old.module)
	}
	inner := l.indent + l.unit()
	var handler, items []string
	for _, b := range names {
		was := binding{module: old.module, name: b.old.name, local: b.variable(), explicit: b.explicit}
		switch lead := b.variable() + " = "; {
		case b.name == "*":
			handler = append(handler, "from "+old.module+" import *")
		case was.name == "" && old.hidden:
			handler = append(handler, lead+`__import__("`+old.module+`", fromlist=["__name__"])`)
		case was.name == "":
			handler = append(handler, was.String())
		case old.hidden:
			handler = append(handler, lead+p.helperCall(l, lead, inner, old.marker, "", was.name, old.module))
		default:
			items = append(items, was.item())
		}
	}
	if len(items) > 0 {
		handler = append(handler, l.fit("from "+old.module+" import "+strings.Join(items, ", "), inner))
	}
	next := l.newline + inner
	return "try:" + next + l.fit(reindent(text, l.indent, inner), inner) +
		l.newline + l.indent + "except ImportError:  " + old.marker + next + strings.Join(handler, next)
}

// fit brackets the names of a one-line "from" import that is too long at an indentation.
func (l layout) fit(text, indent string) string {
	code, comment, commented := strings.Cut(text, "#")
	head, names, ok := strings.Cut(code, " import ")
	if !ok || !strings.HasPrefix(code, "from ") || width(indent+text) <= widest || strings.ContainsAny(text, "\r\n") || strings.ContainsAny(code, "(*") {
		return text
	}
	if commented {
		comment = "  #" + comment
	}
	inner := l.newline + indent + l.unit()
	if names = strings.TrimSpace(names); width(inner+names) > widest {
		names = strings.ReplaceAll(names, ", ", ","+inner)
	}
	return head + " import (" + comment + inner + names + "," + l.newline + indent + ")"
}

// guardInPlace folds the edits from number first on, which all lie in l's statement, into one that also guards it.
// It reports whether the result was put off, so that the statement's lines are gone.
func (p *planner) guardInPlace(l layout, first int, names []binding) bool {
	span := syntax.Span{Start: l.startWithDirective(), End: p.file.LineEnd(l.node.End())}
	edits := slices.Clone(p.edits[first:])
	for i := range edits {
		edits[i].Start -= span.Start
		edits[i].End -= span.Start
	}
	text, err := rewrite.Apply([]byte(l.text(span)), edits)
	if err != nil {
		return false // the same edits fail again when the file is rewritten, and that is reported
	}
	p.edits = p.edits[:first]
	guarded := p.guarded(l, string(text), names)
	if p.putsOff(l, guarded, names) {
		p.replace(syntax.Span{Start: span.Start, End: span.End + len(l.newline)}, "")
		return true
	}
	p.replace(span, guarded)
	return false
}

// addFallback gives an import of a new path a fallback to the old one.
func (p *planner) addFallback(s *Site) {
	alias, stmt := s.Node, s.Node.Parent()
	b := binding{module: s.Move.To.Module, name: s.Move.To.Name, local: localName(alias), old: s.origin()}
	if stmt.Kind() == syntax.ImportFrom && b.name == "" {
		b = moduleBinding(b.module, b.local)
		b.old = s.origin()
	}
	if s.Needs != "" && !p.uncommented(syntax.Span{Start: newLayout(p.file, stmt).startWithDirective(), End: p.file.LineEnd(stmt.End())}) {
		s.decline(finding.Spelling.Because("the comment on the import would have no place"), "")
		return
	}
	p.statement(stmt).aliases[alias] = &b
}

// keptModule handles `x = import_module("m")` for a module that moved whole, by trying the same with the new path.
func (p *planner) keptModule(s *Site) {
	stmt := s.Node.Parent()
	if s.Soft || s.Node.Kind() != syntax.Call || s.Node.First().Name() == "importorskip" || stmt.Kind() != syntax.Assign ||
		stmt.First().Kind() != syntax.Name || stmt.First().Next() != s.Node || strings.Contains(stmt.Text(), `"""`) || strings.Contains(stmt.Text(), "'''") {
		s.decline(finding.Spelling.Because("a fallback does not fit inside this expression"), "import the module in a statement of its own, and run fix again")
		return
	}
	p.statement(stmt).named = s
}

// emitNamed writes the statement that keptModule accepted.
func (p *planner) emitNamed(l layout, s *Site) {
	first := len(p.edits)
	p.replace(s.Span, s.Move.To.Module)
	p.guardInPlace(l, first, []binding{{local: l.node.First().Text(), old: s.origin()}})
}

// spellApart turns "m.n" into `getattr(m, "n")`, which does the same.
func (p *planner) spellApart(s *Site) {
	for n := s.Node; !n.IsStatement(); n = n.Parent() {
		if kind := n.Kind(); kind == syntax.String || kind == syntax.Pattern || kind == syntax.Decorators {
			s.decline(finding.Spelling.Because("a call of getattr does not fit here"), "")
			return
		}
	}
	dot := syntax.Span{Start: s.Base.End(), End: s.End}
	if !p.uncommented(dot) {
		s.decline(commentReason(), "")
		return
	}
	p.replaceExpression(syntax.Span{Start: s.Node.Start(), End: s.Node.Start()}, "getattr(")
	p.replace(dot, `, "`+s.Symbol.Name+`")`)
	p.excuse(s.Node, "B009")
}
