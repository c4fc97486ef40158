package flow

import (
	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// returned returns what calling a FunctionDef or Lambda gives.
func (f *Flow) returned(def syntax.Node) Values {
	body := def.Body()
	if def.Kind() == syntax.Lambda {
		return f.eval(body).with(HasSideEffects)
	}
	return f.memo(body, func() Values {
		var out Values
		var via Via
		walkStatements(body, func(stmt syntax.Node) {
			if stmt.Kind() == syntax.Return {
				out = out.union(f.returnValue(stmt))
			}
			if !f.onlyImports(stmt) {
				via = HasSideEffects
			}
		})
		if !syntax.Leaves(body) {
			out = out.union(Values{{Kind: None}})
		}
		for decorator := range def.AsDef().Decorators.Children() {
			if !transparent(decorator) {
				via |= MayBeReplaced
			}
		}
		return out.with(via)
	})
}

func (f *Flow) returnValue(stmt syntax.Node) Values {
	if !stmt.Value().Exists() {
		return Values{{Kind: None}}
	}
	return f.eval(stmt.Value())
}

// walkStatements visits the statements below n, but not those of nested definitions.
func walkStatements(n syntax.Node, visit func(syntax.Node)) {
	for child := range n.Children() {
		if child.IsStatement() {
			visit(child)
		}
		switch child.Kind() {
		case syntax.Block, syntax.If, syntax.While, syntax.For, syntax.With, syntax.Try, syntax.Handler, syntax.Match, syntax.Case:
			walkStatements(child, visit)
		}
	}
}

// onlyImports reports whether a statement of a getter does nothing but hand back a name, or import
// one from the host. Any other import may be there for its effect, such as putting the host on sys.path.
func (f *Flow) onlyImports(stmt syntax.Node) bool {
	switch stmt.Kind() {
	case syntax.Import, syntax.ImportFrom:
		for alias := range stmt.Children() {
			if alias.Kind() == syntax.Alias && (!f.project.host(dotted.Root(f.imported(alias)[0].Text)) || !isRead(alias.Symbol())) {
				return false
			}
		}
		return true
	case syntax.ExprStmt:
		return syntax.IsDocstring(stmt)
	case syntax.Return:
		n := stmt.Value()
		for n.Kind() == syntax.Attribute {
			n = n.Object()
		}
		return n.Kind() == syntax.Name
	}
	return false
}

func isRead(sym *syntax.Symbol) bool {
	for range sym.Uses() {
		return true
	}
	return false
}

func decoratorName(decorator syntax.Node) string {
	if decorator.Kind() == syntax.Call {
		decorator = decorator.Callee()
	}
	return decorator.Name()
}

// transparent reports whether a decorator is known to hand on the function's own result.
func transparent(decorator syntax.Node) bool {
	switch decoratorName(decorator) {
	case "cache", "lru_cache", "staticmethod", "classmethod", "property", "cached_property":
		return true
	}
	return false
}

func decorated(def syntax.Node, name string) bool {
	for decorator := range def.AsDef().Decorators.Children() {
		if decoratorName(decorator) == name {
			return true
		}
	}
	return false
}

// classOf returns the class whose object or type a function gets as its first argument.
func classOf(def syntax.Node) syntax.Node {
	if def.Kind() != syntax.FunctionDef || def.Scope().Kind != syntax.ClassScope || decorated(def, "staticmethod") {
		return syntax.Node{}
	}
	return def.Scope().Node
}

// argument returns what the file's own calls, a default or a pytest fixture pass for a Param.
func (f *Flow) argument(param syntax.Node) Values {
	def := param.Parent().Parent()
	if def.Kind() != syntax.FunctionDef || param.Has(syntax.FlagStar) || param.Has(syntax.FlagDoubleStar) {
		return unknown()
	}
	position := 0
	for p := param.Parent().First(); p != param; p = p.Next() {
		position++
	}
	class := classOf(def)
	if !class.IsNil() {
		if position == 0 {
			return Values{{Kind: Instance, Node: class}}
		}
		position--
	}
	if param.Has(syntax.FlagKeywordOnly) {
		position = -1
	}

	var out Values
	if fallback := param.AsParam().Default; fallback.Exists() {
		out = f.eval(fallback)
	}
	for _, call := range f.callsOf(def, class) {
		if arg := Argument(call, position, param.Name()); !arg.IsNil() {
			out = out.union(f.eval(arg))
		}
	}
	return out.union(f.fixture(param.Name())).with(MayBeReplaced).union(unknown())
}

// callsOf returns the calls of a function by its name, and of a method through self.
func (f *Flow) callsOf(def, class syntax.Node) (calls []syntax.Node) {
	add := func(callee syntax.Node) {
		if call := callee.Parent(); call.Callee() == callee {
			calls = append(calls, call)
		}
	}
	named := def
	if def.Name() == "__init__" {
		named = class
	} else if !class.IsNil() {
		for _, use := range f.membersOf(class, def.Name()) {
			add(use)
		}
		return calls
	}
	if sym := named.Symbol(); sym != nil {
		for use := range sym.Uses() {
			add(use)
		}
	}
	return calls
}

func (f *Flow) fixture(name string) Values {
	if !f.File.HasName("fixture") {
		return nil
	}
	var out Values
	if sym := f.File.Module().Local(name); sym != nil {
		for _, def := range sym.Bindings() {
			if def.Kind() == syntax.FunctionDef && decorated(def, "fixture") {
				out = out.union(f.returned(def))
			}
		}
	}
	return out
}

// membersOf returns the stores and calls of an attribute on self and cls within a class.
func (f *Flow) membersOf(class syntax.Node, name string) []syntax.Node {
	byClass, ok := f.members[name]
	if !ok {
		for attr := range f.File.Named(name) {
			on := attr.Object()
			if attr.Kind() == syntax.Attribute && on.Kind() == syntax.Name && (on.Name() == "self" || on.Name() == "cls") &&
				(attr.Has(syntax.FlagStore) || attr.Parent().Kind() == syntax.Call) {
				if byClass == nil {
					byClass = map[syntax.Node][]syntax.Node{}
				}
				owner := attr.Enclosing(syntax.ClassDef)
				byClass[owner] = append(byClass[owner], attr)
			}
		}
		if f.members == nil {
			f.members = map[string]map[syntax.Node][]syntax.Node{}
		}
		f.members[name] = byClass
	}
	return byClass[class]
}

// member returns what an attribute of a class or its objects may be.
// It is marked MayBeReplaced, since a subclass or any caller may set another.
func (f *Flow) member(class syntax.Node, name string) Values {
	var out Values
	if sym := class.Inner().Local(name); sym != nil {
		for _, b := range sym.Bindings() {
			if b.Kind() == syntax.FunctionDef && (decorated(b, "property") || decorated(b, "cached_property")) {
				out = out.union(f.returned(b))
			} else {
				out = out.union(f.binding(b))
			}
		}
	}
	if attrs := f.membersOf(class, name); len(attrs) > 0 {
		out = out.union(f.memo(attrs[0].First(), func() (stored Values) {
			for _, attr := range attrs {
				if attr.Has(syntax.FlagStore) {
					stored = stored.union(f.memo(attr, func() Values { return f.assigned(attr) }))
				}
			}
			return stored
		}))
	}
	if len(out) == 0 {
		out = f.inherited(class, name)
	}
	return out.with(MayBeReplaced)
}

func (f *Flow) inherited(class syntax.Node, name string) Values {
	for base := range class.AsDef().Bases.Children() {
		for _, v := range f.eval(base) {
			// A base is written before its subclass, which also ends the search.
			if v.Kind == Instance && v.Node.End() <= class.Start() {
				return f.member(v.Node, name)
			}
		}
	}
	return unknown()
}
