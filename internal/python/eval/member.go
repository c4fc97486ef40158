package eval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// This file follows the members of the library's classes, on the classes, their objects and the program's subclasses.

// A Subclass is one of the program's classes that has one of the library's among its bases.
type Subclass struct {
	Place
	Bases []manifest.Symbol
	// Complete says that all its other bases are the program's, and Made that it gets an object or is handed on.
	Complete, Made bool
	// Extended says that the program has a subclass of it.
	Extended bool
	// Methods are the functions that take the place of the library's, its own and those that it inherits.
	Methods []Method
	// Defined holds what it and those other bases define.
	Defined map[string]bool

	// handsUp holds the methods that pass whatever keywords they get on to the next base.
	handsUp map[string]bool
}

// A Method is the function that a class has under a name.
type Method struct {
	Place
	Name        string
	HasReceiver bool
}

// A Replacement is a function that the program puts in the place of a method.
type Replacement struct {
	Place
	Of manifest.Symbol
	// Bound says that it is set on an object, and so gets no receiver.
	Bound bool
}

// A receiver is what a member is read from.
type receiver struct {
	classes []manifest.Symbol
	// object is nil for a class itself. exact says that it is of no subclass that the library has.
	object *thing
	exact  bool
	// own says that the program's classes are involved, any of which may supply the member.
	own bool
}

type objectKey struct {
	class manifest.Symbol
	exact bool
}

func memberOf(class manifest.Symbol, name string) manifest.Symbol {
	return manifest.Symbol{Module: class.Module, Name: class.Name + "." + name}
}

// hostObject returns an object of one of the library's classes, which is unknown if nothing is known of those.
func (r *runner) hostObject(named manifest.Symbol, exact bool) value {
	if named.IsZero() || !r.world.Describes(named) {
		return anything
	}
	key := objectKey{named, exact}
	if r.objects[key] == nil {
		base := &thing{kind: hosted, text: named.String(), sym: named}
		r.objects[key] = &thing{kind: instance, of: &thing{kind: class, sym: named, open: !exact, items: []value{of(base)}}}
	}
	return of(r.objects[key])
}

// hostBases returns the library's classes among the bases of a class, and whether all others are the program's.
func (r *runner) hostBases(c *thing, depth int) (bases []manifest.Symbol, complete bool) {
	complete = depth < mostThings && (c.node.IsNil() || !strings.Contains(c.node.AsDef().Bases.Text(), "metaclass"))
	for _, base := range c.items {
		for _, t := range base.things {
			switch {
			case t.kind == class && depth < mostThings:
				more, ok := r.hostBases(t, depth+1)
				bases, complete = append(bases, more...), complete && ok
			case t.kind == hosted && t.sym.Name != "" && t.of == nil && r.world.Describes(t.sym):
				bases = append(bases, t.sym)
			default:
				complete = complete && (t.text == "builtins.object" || t.text == "abc.ABC")
			}
		}
	}
	return slices.Compact(bases), complete
}

// inheritedFromHost follows a member that the program's part of a class lacks.
func (r *runner) inheritedFromHost(a access, t, owner *thing, name string) (value, bool) {
	bases, complete := r.hostBases(owner, 0)
	// Among several bases, super() may lead to a class beside this one.
	if !complete || len(bases) == 0 || t.kind == super && t.self.of != nil && t.self.of != owner && len(t.self.of.items) > 1 {
		return value{}, false
	}
	from := receiver{classes: bases, object: t, exact: !owner.open, own: t.kind != super && (owner.open || !owner.node.IsNil())}
	if t.kind == class {
		from.object = nil
	}
	return r.hostMember(a, from, name)
}

// memberOfName follows a member of a class or object that one of the library's modules has.
func (r *runner) memberOfName(a access, t *thing, name string) (value, bool) {
	if !r.world.Describes(t.sym) {
		return value{}, false
	}
	switch d := r.world.Describe(t.sym); {
	case d.IsClass:
		return r.hostMember(a, receiver{classes: []manifest.Symbol{t.sym}, exact: true}, name)
	case d.holdsObject():
		return r.hostMember(a, receiver{classes: []manifest.Symbol{d.Returns}, object: t}, name)
	}
	return value{}, false
}

// hostMember follows a member of the library's classes, and reports whether it knows of it.
func (r *runner) hostMember(a access, from receiver, name string) (value, bool) {
	if from.object != nil && (a.amongOthers || isTested(a.node)) || r.supplies(name, from.own) {
		return anything, true
	}
	var sym manifest.Symbol
	var d Description
	for _, class := range from.classes {
		if one := r.world.Describe(memberOf(class, name)); sym.IsZero() || !one.Gone || one.Listed && !d.Listed {
			if sym, d = memberOf(class, name), one; !one.Gone {
				break
			}
		}
	}
	t := &thing{kind: hosted, text: sym.String(), sym: sym, answer: d.Answer, of: anything.only(), self: from.object, ghost: d.Presence == Absent}
	switch {
	case d.Gone && !from.exact && !d.Listed && a.raises != "" && r.detour.skips() == 0 && d.InSubclass != nil && d.InSubclass():
		return anything, true
	case d.Differs:
		r.asMember[a.node]++
		return r.attempt(a, sym, t), true
	case d.holdsObject() && a.raises != "":
		return r.hostObject(d.Returns, false), true
	case d.Now == nil && d.Returns.IsZero():
		return value{}, false
	}
	r.expects(a)
	return of(t), true
}

// isTested reports whether the function around an attribute asks which class its object is of.
func isTested(n syntax.Node) bool {
	return n.Kind() == syntax.Attribute && n.File().HasName("isinstance") &&
		strings.Contains(cmp.Or(n.Enclosing(syntax.FunctionDef), n.File().Root()).Text(), "isinstance("+n.Object().Text()+",")
}

// supplies reports whether the program sets an attribute of that name on anything, or if asked defines it in a class.
func (r *runner) supplies(name string, orDefines bool) bool {
	if r.supplied[name] == 0 {
		r.supplied[name] = unsupplied
		for _, source := range r.sources() {
			for n := range source.File.Named(name) {
				inClass := n.Statement().Parent().Parent().Kind() == syntax.ClassDef
				switch stored := n.Has(syntax.FlagStore) && n.Parent().Kind() != syntax.AugAssign; {
				case n.Kind() == syntax.Attribute && stored && n.First().Name() != "self" && !isPatch(n):
					r.supplied[name] = fromOutside
				case n.Kind() == syntax.Attribute && stored && n.First().Name() == "self", inClass && (stored || n.Kind() == syntax.Ident):
					r.supplied[name] = max(r.supplied[name], inAClass)
				}
			}
			if source.File.HasName("setattr") && strings.Contains(source.File.Root().Text(), `, "`+name+`",`) {
				r.supplied[name] = max(r.supplied[name], inAClass)
			}
		}
	}
	return r.supplied[name] == fromOutside || orDefines && r.supplied[name] == inAClass
}

// isPatch reports whether an attribute that is set is that of something which the file imports.
func isPatch(n syntax.Node) bool {
	bindings := n.First().Symbol().Bindings()
	return len(bindings) > 0 && bindings[0].Kind() == syntax.Alias
}

// How the program supplies a name.
const (
	unsupplied = iota + 1
	inAClass
	fromOutside
)

// sources returns the roots and the other files that have been loaded.
func (r *runner) sources() []*Source {
	sources := slices.Clone(r.program.Roots())
	for _, m := range r.modules {
		if f := m.thing.frame; f != nil && !r.program.IsRoot(f.source) {
			sources = append(sources, f.source)
		}
	}
	return sources
}

// annotated returns what a parameter is known to be by its annotation: an object of one of the library's classes, or anything.
func (r *runner) annotated(n syntax.Node) value {
	switch text, quoted := n.StringValue(); {
	case n.Kind() == syntax.Subscript && n.Object().Name() == "Optional":
		return r.annotated(n.Index())
	case n.Kind() == syntax.Binary && n.Last().Text() == "None":
		return r.annotated(n.First())
	case quoted:
		return r.objectOf(r.load(r.frame.module().vars[strings.TrimSuffix(text, " | None")]))
	case n.Kind() == syntax.Name && n.Symbol() != nil:
		return r.objectOf(r.load(r.variable(n)))
	case n.Kind() == syntax.Attribute && n.Object().Kind() == syntax.Name && n.Object().Symbol() != nil:
		if t := r.load(r.variable(n.Object())).only(); t != nil && t.kind == hosted && t.of == nil {
			return r.hostObject(manifest.Symbol{Module: t.text, Name: n.Name()}, false)
		}
	}
	return anything
}

func (r *runner) objectOf(class value) value {
	if t := withoutUnbound(class).only(); t != nil && t.kind == hosted && t.of == nil && t.sym.Name != "" && r.world.Describe(t.sym).IsClass {
		return r.hostObject(t.sym, false)
	}
	return anything
}

// noteSubclass records a class that has just been defined, if it builds on the library's.
func (r *runner) noteSubclass(c *thing) {
	bases, complete := r.hostBases(c, 0)
	if len(bases) == 0 || r.detour.skips() > 0 || r.detour.isFallback() || r.subclasses[c.node] != nil {
		return
	}
	sub := &Subclass{Place: r.place(c.node), Bases: bases, Complete: complete, Defined: map[string]bool{}, handsUp: map[string]bool{}}
	r.noteMethods(sub, c, true, 0)
	r.subclasses[c.node], r.Subclasses = sub, append(r.Subclasses, sub)
}

// noteBuilt is noteSubclass for type(name, bases, namespace). It has the functions
// that the namespace names, and the methods of a class whose __dict__ that is made from.
func (r *runner) noteBuilt(call syntax.Node, bases []value) {
	c, namespace := &thing{kind: class, node: call, frame: r.frame, attrs: map[string]*cell{}}, call.Last()
	if b := namespace.Symbol().Bindings(); len(b) == 1 && b[0].Parent().Value().Exists() {
		namespace = b[0].Parent().Value()
	}
	held := func(n syntax.Node) value {
		if n.Kind() != syntax.Name || n.Symbol() == nil {
			return anything
		}
		return withoutUnbound(r.load(r.variable(n)))
	}
	namespace.Walk(func(n syntax.Node) bool {
		switch name, isKey := n.Key().StringValue(); {
		case n.Kind() == syntax.Attribute && n.Name() == "__dict__":
			c.items = append(c.items, held(n.Object()))
		case n.Kind() == syntax.Call && n.Callee().Name() == "vars":
			c.items = append(c.items, held(n.Last()))
		case isKey && n.Parent() == namespace:
			r.setAttribute(call, of(c), name, held(n.Value()))
		}
		return true
	})
	c.items = append(c.items, bases...)
	r.noteSubclass(c)
}

// noteMethods records what a class and its bases define. Those that come before the library's class override its methods.
func (r *runner) noteMethods(sub *Subclass, c *thing, overrides bool, depth int) bool {
	for name, held := range sorted(c.attrs) {
		if f := r.load(held).only(); overrides && (!sub.Defined[name] || sub.handsUp[name]) && f != nil && f.kind == function {
			if f = cmp.Or(f.of, f); !f.open && f.text != "property" {
				sub.handsUp[name] = strings.Contains(f.node.Text(), "super()."+name+"(") && f.node.AsDef().Params.Last().Has(syntax.FlagDoubleStar)
				sub.Methods = append(sub.Methods, Method{Place{f.frame.source, f.node}, name, f.text != "staticmethod"})
			}
		}
		sub.Defined[name] = true
	}
	for _, t := range union(c.items).things {
		if t.kind == class && depth < mostThings {
			if above := r.subclasses[t.node]; above != nil {
				above.Extended = true
			}
			overrides = r.noteMethods(sub, t, overrides, depth+1)
		}
		overrides = overrides && t.kind != hosted
	}
	return overrides
}

// handsOn reports whether a wrapper takes any arguments, and passes them on as they are.
func handsOn(def syntax.Node) bool {
	var names []string
	for param := range def.AsDef().Params.Children() {
		names = append(names, param.Text())
	}
	return def.AsDef().Params.Last().Has(syntax.FlagDoubleStar) && strings.Contains(def.Body().Text(), "("+strings.Join(names, ", ")+")")
}

// noteMade records that a class may get an object.
func (r *runner) noteMade(c *thing) {
	if sub := r.subclasses[c.node]; sub != nil && r.detour.skips() == 0 {
		sub.Made = true
	}
}

// replaceMember follows the assignment of v to a member of one of the library's classes or objects.
func (r *runner) replaceMember(n syntax.Node, t *thing, name string, v value) {
	class := t.sym
	if t.kind == instance {
		class = t.of.sym
	}
	if class.Name == "" || t.kind == hosted && t.of != nil || !r.world.Describes(class) {
		return
	}
	sym := memberOf(class, name)
	if d := r.world.Describe(sym); d.Gone && d.Listed && (n.Kind() != syntax.Attribute || !isRead(n)) {
		r.asMember[n]++
		r.reach(Key{n, sym}, d.Answer, "", nil, Place{})
	} else if f := v.only(); f != nil && f.kind == function && f.self == nil && f.text == "" && r.detour.skips() == 0 {
		one := Replacement{Place{f.frame.source, f.node}, sym, t.kind == instance}
		if !slices.Contains(r.Replacements, one) {
			r.Replacements = append(r.Replacements, one)
		}
	}
}

// isRead reports whether the file that sets an attribute also reads it or asks for it, and so keeps it for itself.
func isRead(set syntax.Node) bool {
	for n := range set.File().Named(set.Name()) {
		if n.Kind() == syntax.Attribute && !n.Has(syntax.FlagStore) && n.Start() > set.End() {
			return true
		}
	}
	return strings.Contains(set.Enclosing(syntax.If).AsIf().Test.Text(), set.Name())
}

// followPatch follows what mock's and pytest's patches ask of a name: that it is there.
func (r *runner) followPatch(n syntax.Node, args arguments) {
	callee, target := n.Callee(), args.at(0).only()
	if target == nil || callee.Name() != "patch" && (callee.Kind() != syntax.Attribute || callee.Name() != "object" && callee.Name() != "setattr") ||
		slices.Contains(args.names, "create") || slices.Contains(args.names, "raising") {
		return
	}
	a, name := access{node: n, raises: "AttributeError"}, args.at(1).only()
	if class, member, ok := SplitMember(target.text); target.kind == str && ok && r.world.Describes(class) {
		r.hostMember(a, receiver{classes: []manifest.Symbol{class}, exact: true}, member)
	} else if name != nil && name.kind == str && (target.kind == instance && target.of.node.IsNil() || target.kind == hosted && r.isHostClass(target)) {
		r.attributeOf(a, target, name.text)
		r.replaceMember(n, target, name.text, args.at(2))
	} else if target.kind == str && syntax.IsDottedName(target.text) {
		r.patchName(n.Callee().Next(), r.hostThing(manifest.Symbol{Module: dotted.Parent(target.text)}), dotted.Last(target.text))
	} else if name != nil && name.kind == str && target.kind == hosted {
		r.patchName(n, target, name.text)
	}
}

// patchName notes that a patch needs a name in a module. The run goes on, as the patch may be entered only later.
func (r *runner) patchName(n syntax.Node, module *thing, name string) {
	if sym := (manifest.Symbol{Module: module.text, Name: name}); module.answer.Split && r.hostThing(sym).answer.Differs {
		r.reach(Key{n, sym}, r.hostThing(sym).answer, "AttributeError", nil, Place{})
	}
}

func (r *runner) isHostClass(t *thing) bool {
	return t.of == nil && t.sym.Name != "" && !t.answer.Module && r.world.Describes(t.sym) && r.world.Describe(t.sym).IsClass
}

// SplitMember reads "a.b.Class.member".
func SplitMember(path string) (class manifest.Symbol, member string, ok bool) {
	parts := strings.Split(path, ".")
	last := len(parts) - 1
	if last < 2 || !syntax.IsDottedName(path) || strings.ToLower(parts[last-1]) == parts[last-1] {
		return manifest.Symbol{}, "", false
	}
	return manifest.Symbol{Module: strings.Join(parts[:last-1], "."), Name: parts[last-1]}, parts[last], true
}

// Certain reports whether a node reads its member from the library's class whenever it is followed.
func (run *Run) Certain(n syntax.Node) bool {
	return run.asMember[n] > 0 && run.asMember[n] >= run.read[n]
}
