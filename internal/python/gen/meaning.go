package gen

import (
	"maps"
	"slices"
	"strings"
	"unique"

	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// A meaning is what tells a definition from one that only looks like it. Its numbers come from [codeOf].
type meaning struct {
	code, decorators uint64
	bases            []string
	// mutable marks a variable that is more than a number or a string.
	mutable bool
	// warning marks a class that derives from one warning, and has nothing in its body.
	warning bool
	// defaults holds the default values of parameters, and for a class those of its methods and annotated fields.
	defaults map[string]uint64
	// reads is sorted by spelling.
	reads []read
}

func meaningOf(name string, stmt syntax.Node) meaning {
	m := meaning{code: codeOf(name, stmt)}
	addDefault := func(key string, value syntax.Node) {
		if m.defaults == nil {
			m.defaults = map[string]uint64{}
		}
		m.defaults[strings.Clone(key)] = codeOf(name, value)
	}
	addDefaults := func(prefix string, def syntax.Node) {
		for p := range def.AsDef().Params.Children() {
			if p.AsParam().Default.Exists() {
				addDefault(prefix+p.Name(), p.AsParam().Default)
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
		m.warning = len(m.bases) == 1 && strings.HasSuffix(m.bases[0], "Warning")
		for member := range stmt.Body().Children() {
			m.warning = m.warning && (member.Kind() == syntax.Pass || syntax.IsDocstring(member))
			if member.Kind() == syntax.FunctionDef {
				addDefaults(member.Name()+".", member)
			} else if member.Kind() == syntax.AnnAssign && member.Value().Exists() {
				addDefault(member.Target().Name(), member.Value())
			}
		}
	default:
		m.code, m.mutable = codeOf(name, stmt.Value()), stmt.Value().Kind() != syntax.Number && stmt.Value().Kind() != syntax.String
	}
	return m
}

// runs reports whether a node takes part in running its parent: it is no annotation, docstring or import.
func runs(part syntax.Node) bool {
	return part.Exists() && part.Kind() != syntax.Ident && !syntax.IsDocstring(part) && !syntax.IsImport(part) && !part.IsAnnotation()
}

// codeOf hashes what a node does, in order, without its layout and the name self.
func codeOf(self string, root syntax.Node) uint64 {
	c := coder{self: self, root: root, sum: 14695981039346656037}
	c.node(root)
	return c.sum
}

// spelling returns what stands for a name in the hash of the definition of self. A global that is the one argument
// of the first decorator is often renamed with the definition, so it counts by what it is, as a [read].
func spelling(name syntax.Node, self string) string {
	call := name.Parent()
	switch {
	case name.Name() == self:
		return ""
	case call.Kind() == syntax.Call && call.Parent().Kind() == syntax.Decorators && call.Parent().First() == call &&
		call.Child(1) == name && call.Last() == name && name.Symbol() != nil && call.Parent().Parent().Parent().Kind() == syntax.Module:
		return decoratorArgument
	}
	return name.Name()
}

const (
	decoratorArgument = "its decorator's argument"
	otherDecorators   = "its decorators changed"
)

// A coder hashes with FNV-1a.
type coder struct {
	self string
	root syntax.Node
	sum  uint64
}

func (c *coder) add(b byte) { c.sum = (c.sum ^ uint64(b)) * 1099511628211 }

// text adds a piece of source, with one kind of quote, and with its blanks only if they count.
func (c *coder) text(text string, blanks bool) {
	for i := range len(text) {
		if b := text[i]; b == '\'' {
			c.add('"')
		} else if blanks || b > ' ' {
			c.add(b)
		}
	}
}

func (c *coder) node(n syntax.Node) {
	n = syntax.Unparen(n)
	kind := n.Kind()
	if kind == syntax.AnnAssign {
		kind = syntax.Assign
	}
	c.add(byte(kind))
	switch kind {
	case syntax.String, syntax.Number, syntax.Constant:
		c.text(n.Text(), true)
	case syntax.Slice, syntax.Raise: // an absent part counts by its place
		c.text(n.Text(), false)
	case syntax.Binary, syntax.Compare, syntax.AugAssign, syntax.Unary:
		at := n.Start()
		for operand := range n.Children() {
			c.text(n.Text()[at-n.Start():operand.Start()-n.Start()], false)
			c.add(',')
			at = operand.End()
		}
	default:
		if name := n.Name(); kind == syntax.Name && c.root.Kind() != syntax.Decorators {
			c.text(spelling(n, c.self), true)
		} else if name != c.self || kind != syntax.Name && n != c.root {
			c.text(name, true)
		}
	}
	for part := n.First(); !part.IsNil(); part = part.Next() {
		if runs(part) {
			c.node(part)
		}
	}
	c.add(0)
}

// reads returns what the definition of self takes from outside itself.
func (r referrer) reads(self string, stmt syntax.Node) (reads []read) {
	seen := map[string]bool{"": true}
	stmt.Walk(func(n syntax.Node) bool {
		if n.Kind() != syntax.Name || seen[spelling(n, self)] || n.IsAnnotation() {
			return !n.IsAnnotation()
		}
		sym := r.resolve(n)
		if sym.IsZero() && n.Symbol().Scope().Kind == syntax.ModuleScope {
			sym = symbol{Module: r.module, Name: n.Name()}
		}
		if !sym.IsZero() {
			seen[spelling(n, self)] = true
			reads = append(reads, read{unique.Make(spelling(n, self)), unique.Make(sym)})
		}
		return true
	})
	slices.SortFunc(reads, compareReads)
	return slices.Clone(reads)
}

// A read is a global or an import that a definition uses. Its strings are shared, and no views of the source.
type read struct {
	spelling unique.Handle[string]
	of       unique.Handle[symbol]
}

func compareReads(a, b read) int { return strings.Compare(a.spelling.Value(), b.spelling.Value()) }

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
		return otherDecorators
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
	if move.Manual || move.Removed() || move.To == move.From || from == to || told || move.Positional != "" || g.continues(from, to) {
		return move
	}
	forwards := g.after.origin(from) == to || g.after.origin(move.From) == to
	switch {
	case forwards && (before == nil || after == nil || g.after.object(move.From) == to), before == nil && (after == nil || from.Name == to.Name):
		return move
	case before == nil || after == nil:
		return doubt(move, "the two cannot be compared; check that it is the same thing")
	}
	// A warning has no code of its own, and is known by who issues it.
	if before.warning && after.warning && g.usedAlike(from, to) {
		return move
	}
	// With the same code, decorators differ only in the name of their argument, which is compared below.
	if why := before.contractChange(after); why != "" && (why != otherDecorators || forwards || before.code != after.code) {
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
	for _, was := range before.reads {
		if i, ok := slices.BinarySearchFunc(after.reads, was, compareReads); ok && !g.sameThing(was.of.Value(), after.reads[i].of.Value()) {
			return was.spelling.Value()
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
	if was.Name == "" && is.Name == "" {
		return g.forwardsAll(was, is)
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

// forwardsAll reports whether an old module now forwards to another all those of its names that the other has.
func (g *generator) forwardsAll(was, is symbol) bool {
	pair := [2]symbol{was, is}
	if _, known := g.compared[pair]; !known && g.before.has(was.Module) {
		names, _ := g.before.names(was.Module)
		names = slices.DeleteFunc(names, func(name string) bool {
			return g.after.Lookup(symbol{Module: is.Module, Name: name}).Presence == resolve.Absent
		})
		g.compared[pair] = len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool {
			return g.after.object(symbol{Module: was.Module, Name: name}) != g.after.object(symbol{Module: is.Module, Name: name})
		})
	}
	return g.compared[pair]
}
