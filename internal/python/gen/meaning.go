package gen

import (
	"hash/fnv"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// A meaning is what tells a definition from one that only looks like it. Its numbers come from [codeOf].
type meaning struct {
	code, decorators uint64
	bases            []string
	// mutable marks a variable that is more than a number or a string.
	mutable bool
	// defaults holds the default values of parameters, and for a class those of its methods and annotated fields.
	defaults map[string]uint64
	// reads holds the globals and imports that it uses, by their spelling.
	reads map[string]symbol
}

func meaningOf(name string, stmt syntax.Node) meaning {
	m := meaning{code: codeOf(name, stmt), defaults: map[string]uint64{}}
	addDefaults := func(prefix string, def syntax.Node) {
		for p := range def.AsDef().Params.Children() {
			if p.AsParam().Default.Exists() {
				m.defaults[strings.Clone(prefix+p.Name())] = codeOf(name, p.AsParam().Default)
			}
		}
	}
	switch stmt.Kind() {
	case syntax.FunctionDef:
		m.decorators = codeOf(name, stmt.AsDef().Decorators)
		addDefaults("", stmt)
	case syntax.ClassDef:
		m.decorators = codeOf(name, stmt.AsDef().Decorators)
		for base := range stmt.AsDef().Bases.Children() {
			if base.Kind() == syntax.Subscript {
				base = base.Object()
			}
			if base.Name() != "object" {
				m.bases = append(m.bases, strings.Clone(base.Name()))
			}
		}
		for member := range stmt.Body().Children() {
			if member.Kind() == syntax.FunctionDef {
				addDefaults(member.Name()+".", member)
			} else if member.Kind() == syntax.AnnAssign && member.Value().Exists() {
				m.defaults[strings.Clone(member.Target().Name())] = codeOf(name, member.Value())
			}
		}
	default:
		m.code, m.mutable = codeOf(name, stmt.Value()), stmt.Value().Kind() != syntax.Number && stmt.Value().Kind() != syntax.String
	}
	return m
}

// running returns the children of a node that take part in running it: no annotations, docstrings or imports.
func running(n syntax.Node) (parts []syntax.Node) {
	for part := range n.Children() {
		if !part.IsAnnotation() && part.Exists() && !syntax.IsDocstring(part) && !syntax.IsImport(part) && part.Kind() != syntax.Ident {
			parts = append(parts, part)
		}
	}
	return parts
}

// codeOf hashes what a node does, in order, without its layout and the name self.
func codeOf(self string, root syntax.Node) uint64 {
	h := fnv.New64a()
	var write func(n syntax.Node)
	write = func(n syntax.Node) {
		kind, text := n.Kind(), n.Name()
		switch kind {
		case syntax.Paren:
			write(n.Value())
			return
		case syntax.AnnAssign:
			kind = syntax.Assign
		case syntax.String:
			text = strings.ReplaceAll(n.Text(), "'", `"`)
		case syntax.Number, syntax.Constant:
			text = n.Text()
		case syntax.Slice, syntax.Raise: // an absent part counts by its place
			text = strings.Join(strings.Fields(n.Text()), "")
		case syntax.Binary, syntax.Compare, syntax.AugAssign, syntax.Unary:
			at := n.Start()
			for operand := range n.Children() {
				text += strings.Join(strings.Fields(n.Text()[at-n.Start():operand.Start()-n.Start()]), "") + ","
				at = operand.End()
			}
		}
		if text == self && (kind == syntax.Name || n == root) {
			text = ""
		}
		_, _ = h.Write([]byte{byte(kind)})
		_, _ = io.WriteString(h, text)
		for _, part := range running(n) {
			write(part)
		}
		_, _ = h.Write([]byte{0})
	}
	write(root)
	return h.Sum64()
}

// reads returns what the definition of self takes from outside itself.
func (r referrer) reads(self string, stmt syntax.Node) map[string]symbol {
	reads := map[string]symbol{}
	stmt.Walk(func(n syntax.Node) bool {
		if n.Kind() != syntax.Name || n.Name() == self || n.IsAnnotation() {
			return !n.IsAnnotation()
		}
		sym := r.resolve(n)
		if sym.IsZero() && (n.Symbol() == nil || n.Symbol().Scope().Kind == syntax.ModuleScope) {
			sym = symbol{Module: r.module, Name: n.Name()}
		}
		if _, known := reads[n.Name()]; !known && !sym.IsZero() {
			reads[strings.Clone(n.Name())] = symbol{Module: strings.Clone(sym.Module), Name: strings.Clone(sym.Name)}
		}
		return true
	})
	return reads
}

// contractChange says what a user of d gets otherwise from next, whatever their bodies do, or returns "".
func (d *definition) contractChange(next *definition) string {
	for _, name := range slices.Sorted(maps.Keys(d.defaults)) {
		if now, ok := next.defaults[name]; ok && now != d.defaults[name] {
			return "the default value of " + name + " changed"
		}
	}
	for _, base := range d.bases {
		if !slices.Contains(next.bases, base) {
			return "it no longer derives directly from " + base
		}
	}
	switch {
	case d.kind != next.kind:
		return "it is another kind of thing"
	case d.decorators != next.decorators:
		return "its decorators changed"
	case d.kind == syntax.Assign && d.code != next.code:
		return "its value changed"
	}
	return ""
}

// vouch finds the pairs of old and new module between which a changed definition may count as moved.
// That needs other evidence: a definition that is too large to match by chance moved between them unchanged,
// or the whole module moved and kept its name, as chat does in plugins.chat.adapter.
func (g *generator) vouch() {
	g.vouched, g.compared = map[route]bool{}, map[[2]symbol]bool{}
	words := func(path string) []string {
		return strings.FieldsFunc(path, func(r rune) bool { return r == '.' || r == '_' })
	}
	for path, move := range g.modules {
		lost := func(word string) bool { return !slices.Contains(words(move.To.Module), word) }
		g.vouched[route{path, move.To.Module}] = !slices.ContainsFunc(words(dotted.Last(path)), lost)
	}
	for _, from := range slices.SortedFunc(maps.Keys(g.matches), func(a, b symbol) int { return strings.Compare(a.Spec(), b.Spec()) }) {
		move, def := g.matches[from], g.before.definition(from)
		if !move.Manual && def != nil && !def.trivial() && from.Module != move.To.Module && g.sameThing(from, move.To) {
			g.vouched[route{from.Module, move.To.Module}] = true
		}
	}
}

// checkMeaning makes a move manual if its target may do something else than the old definition did.
func (g *generator) checkMeaning(move manifest.Move) manifest.Move {
	from, to := g.before.origin(move.From), g.after.origin(move.To)
	before, after := g.before.definition(from), g.after.definition(to)
	if move.Manual || before == nil || after == nil || from == to {
		return move
	}
	fw, forwards := g.after.forward(from)
	if forwards = forwards && g.after.origin(from) == to; forwards && fw.kind != wrapperKind {
		return move // the old path leads to that very object
	}
	if why := before.contractChange(after); why != "" {
		return doubt(move, why)
	}
	edited := from.Name == to.Name && g.vouched[route{from.Module, to.Module}]
	if home, _ := g.implied(from.Module, from); forwards || edited && home == to {
		return move
	}
	if before.code != after.code && !edited {
		return doubt(move, "its body changed; check that it is the same thing")
	}
	if name := g.otherRead(before, after); name != "" {
		return doubt(move, "it uses "+name+", which is not the same there")
	}
	return move
}

// otherRead returns a name that both definitions use for different things, or "".
func (g *generator) otherRead(before, after *definition) string {
	for _, name := range slices.Sorted(maps.Keys(before.reads)) {
		if now, ok := after.reads[name]; ok && !g.sameThing(before.reads[name], now) {
			return name
		}
	}
	return ""
}

// sameThing reports whether a symbol of the new tree is one of the old, or does exactly what that did.
func (g *generator) sameThing(was, is symbol) bool {
	was, is = g.before.origin(g.before.canonical(was)), g.after.origin(g.after.canonical(is))
	if home, _ := g.implied(was.Module, was); g.after.origin(was) == is || was.Name == "" && home == is {
		return true
	}
	before, after := g.before.definition(was), g.after.definition(is)
	if before == nil || after == nil {
		// What neither module binds is a builtin.
		return before == after && was.Name == is.Name && was.Name != "" && g.before.owns(was.Module) && g.after.owns(is.Module)
	}
	pair := [2]symbol{was, is}
	if _, known := g.compared[pair]; !known {
		// Definitions may use each other, so the pair is taken for the same until it proves not to be.
		start := len(g.assumed)
		g.compared[pair], g.assumed = true, append(g.assumed, pair)
		// A variable that is still in its old place has a state of its own there.
		copied := before.mutable && !before.perModule && g.after.definition(was) != nil
		if copied || before.code != after.code || g.otherRead(before, after) != "" {
			for _, dependent := range g.assumed[start:] {
				delete(g.compared, dependent)
			}
			g.compared[pair], g.assumed = false, g.assumed[:start]
		}
	}
	return g.compared[pair]
}
