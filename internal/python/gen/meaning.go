package gen

import (
	"hash/fnv"
	"io"
	"maps"
	"slices"
	"strings"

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

func (d *definition) defaultChange(next *definition) string {
	for _, name := range slices.Sorted(maps.Keys(d.defaults)) {
		if now, ok := next.defaults[name]; ok && now != d.defaults[name] {
			return "the default value of " + name + " changed"
		}
	}
	return ""
}

// contractChange says what a user of d gets otherwise from next, whatever their bodies do, or returns "".
func (d *definition) contractChange(next *definition) string {
	if why := d.defaultChange(next); why != "" {
		return why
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

// ends returns the definitions that a move leads from and to. A wrapper that did not move along stands for what it called.
func (g *generator) ends(move manifest.Move) (from, to symbol) {
	from, to = g.before.object(move.From), g.after.origin(move.To)
	if fw := g.after.module(to.Module).forwarders[to.Name]; fw.kind != wrapperKind || from.Name != to.Name {
		from = g.before.origin(from)
	}
	return from, to
}

// checkMeaning makes a move manual if its target may do something else than the old definition did.
// An edited definition is the same only if the library says so, by a path that led to the old one and leads to the new.
func (g *generator) checkMeaning(move manifest.Move) manifest.Move {
	from, to := g.ends(move)
	before, after := g.before.definition(from), g.after.definition(to)
	told := move.Evidence == byMessageEvidence && (before == nil || before.kind == syntax.Assign || from.Name == to.Name)
	if move.Manual || move.Removed() || move.To == move.From || from == to || told || g.continues(from, to) {
		return move
	}
	forwards := g.after.origin(from) == to || g.after.origin(move.From) == to
	switch {
	case forwards && (before == nil || after == nil || g.after.object(move.From) == to), before == nil && (after == nil || from.Name == to.Name):
		return move
	case before == nil || after == nil:
		return doubt(move, "the two cannot be compared; check that it is the same thing")
	}
	if why := before.contractChange(after); why != "" {
		return doubt(move, why)
	} else if forwards {
		return move
	} else if before.code != after.code {
		return doubt(move, "its body changed; check that it is the same thing")
	} else if name := g.otherRead(before, after); name != "" {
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
	was, is = g.before.object(g.before.canonical(was)), g.after.object(g.after.canonical(is))
	if home, _ := g.implied(was.Module, was); g.after.object(was) == is || was.Name == "" && home == is || g.continues(was, is) {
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
