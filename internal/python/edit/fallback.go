package edit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/rewrite"
)

// markerStart opens the comment on the handler of each fallback that is written here.
// The rest is the library's name, which never comes from a manifest.
const markerStart = "# older "

// origin is where a binding comes from when its import fails. The zero origin means that it has no fallback.
type origin struct {
	module string
	// name is empty if the variable gets the module itself.
	name string
	// source is the manifest of the move. Names from different ones may have moved in different releases.
	source string
	// needs lists, between spaces, the names that the new module must have. An older host may have it without them.
	needs string
	// marker is the comment of the handler.
	marker string
}

// origin returns the old home of a site's symbol, if the site is to fall back on it.
func (s *Site) origin() origin {
	if !s.KeepOld {
		return origin{}
	}
	return origin{module: s.Move.From.Module, name: s.Move.From.Name, source: s.Move.Source, marker: s.marker()}
}

func (s *Site) marker() string { return markerStart + cmp.Or(s.Library, "versions") }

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

// hiddenBuiltin returns a builtin that a fallback needs and that means something else at n, or "".
func hiddenBuiltin(n syntax.Node) string {
	for _, name := range [...]string{"ImportError", "__import__", "getattr", "hasattr", "all"} {
		if n.Scope().Lookup(name) != nil {
			return name
		}
	}
	return ""
}

// guarded puts the text of a statement, which binds the names of one group, into a try with their fallback.
func (l layout) guarded(text string, names []binding) string {
	old := names[0].old
	if old.module == "" {
		return text
	}
	var checks, handler []string
	needs := strings.Fields(old.needs)
	atOnce := max(len(needs), 1)
	if l.node.Scope().Kind == syntax.ClassScope {
		atOnce = 1 // a generator cannot see a class's variable
	}
	for some := range slices.Chunk(needs, atOnce) {
		checks = append(checks, "if not "+hasAll(some, func(string) string { return names[0].variable() })+":", l.unit()+"raise ImportError")
	}
	load := func(name string) string { return `__import__("` + old.module + `", fromlist=[` + name + "])" }
	var wanted []string
	for _, b := range names {
		switch name := `"` + b.old.name + `"`; {
		case b.name == "*":
			handler = append(handler, "from "+old.module+" import *")
		case b.old.name == "":
			handler = append(handler, b.variable()+" = "+load(`"__name__"`))
		default:
			wanted = append(wanted, b.old.name)
			handler = append(handler, b.variable()+" = getattr("+load(name)+", "+name+")")
		}
	}
	if len(wanted) > 0 {
		handler = append([]string{"if not " + hasAll(slices.Compact(wanted), load) + ":", l.unit() + "raise"}, handler...)
	}
	return l.try(text, checks, old.marker, handler)
}

// try writes a try statement from the text of its first statement, further lines of its body, and its handler's comment and lines.
func (l layout) try(text string, more []string, marker string, handler []string) string {
	inner := l.newline + l.indent + l.unit()
	body := append([]string{"try:", reindent(text, l.indent, l.indent+l.unit())}, more...)
	return strings.Join(body, inner) + l.newline + l.indent + "except ImportError:  " + marker + inner + strings.Join(handler, inner)
}

// hasAll writes the test that a module has the names. The module's text may depend on the expression for a name.
func hasAll(names []string, module func(name string) string) string {
	list := `"` + strings.Join(names, `", "`) + `"`
	if len(names) == 1 {
		return "hasattr(" + module(list) + ", " + list + ")"
	}
	each := "n"
	if module(each) == each {
		each = "name"
	}
	return "all(hasattr(" + module(each) + ", " + each + ") for " + each + " in (" + list + "))"
}

// guardInPlace folds the edits from number first on, which all lie in l's statement, into one that also guards it.
func (p *planner) guardInPlace(l layout, first int, names []binding) {
	span := syntax.Span{Start: l.startWithDirective(), End: p.file.LineEnd(l.node.End())}
	edits := slices.Clone(p.edits[first:])
	for i := range edits {
		edits[i].Start -= span.Start
		edits[i].End -= span.Start
	}
	text, err := rewrite.Apply([]byte(l.text(span)), edits)
	if err != nil {
		return // the same edits fail again when the file is rewritten, and that is reported
	}
	p.edits = p.edits[:first]
	p.replace(span, l.guarded(string(text), names))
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
}
