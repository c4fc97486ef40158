package pyflow

import (
	"github.com/hermes-compat/hermes-compat/internal/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python"
)

// returned returns what calling a FunctionDef or Lambda gives.
func (f *Flow) returned(def python.Node) Values {
	body := def.Last()
	if def.Kind() == python.Lambda {
		return f.eval(body).with(Busy)
	}
	return f.memo(body, func() Values {
		var out Values
		var via Via
		walkStatements(body, func(stmt python.Node) {
			if stmt.Kind() == python.Return {
				out = out.union(f.returnValue(stmt))
			}
			if !f.onlyImports(stmt) {
				via = Busy
			}
		})
		if !Leaves(body) {
			out = out.union(Values{{Kind: None}})
		}
		for decorator := range def.First().Children() {
			if !transparent(decorator) {
				via |= Loose
			}
		}
		return out.with(via)
	})
}

func (f *Flow) returnValue(stmt python.Node) Values {
	if !stmt.First().Exists() {
		return Values{{Kind: None}}
	}
	return f.eval(stmt.First()).with(standby(stmt))
}

// walkStatements visits the statements below n, but not those of nested definitions.
func walkStatements(n python.Node, visit func(python.Node)) {
	for child := range n.Children() {
		if child.IsStatement() {
			visit(child)
		}
		switch child.Kind() {
		case python.Block, python.If, python.While, python.For, python.With, python.Try, python.Handler, python.Match, python.Case:
			walkStatements(child, visit)
		}
	}
}

// onlyImports reports whether a statement of a getter does nothing but hand back a name, or import
// one from the host. Any other import may be there for its effect, such as putting the host on sys.path.
func (f *Flow) onlyImports(stmt python.Node) bool {
	switch stmt.Kind() {
	case python.Import, python.ImportFrom:
		for alias := range stmt.Children() {
			if alias.Kind() == python.Alias && (!f.project.host(dotted.Root(f.imported(alias)[0].Text)) || !isRead(alias.Symbol())) {
				return false
			}
		}
		return true
	case python.ExprStmt:
		return IsDocstring(stmt)
	case python.Return:
		n := stmt.First()
		for n.Kind() == python.Attribute {
			n = n.First()
		}
		return n.Kind() == python.Name
	}
	return false
}

func isRead(sym *python.Symbol) bool {
	for range sym.Uses() {
		return true
	}
	return false
}

func decoratorName(decorator python.Node) string {
	if decorator.Kind() == python.Call {
		decorator = decorator.First()
	}
	return decorator.Name()
}

// transparent reports whether a decorator is known to hand on the function's own result.
func transparent(decorator python.Node) bool {
	switch decoratorName(decorator) {
	case "cache", "lru_cache", "staticmethod", "classmethod", "property", "cached_property":
		return true
	}
	return false
}

func decorated(def python.Node, name string) bool {
	for decorator := range def.First().Children() {
		if decoratorName(decorator) == name {
			return true
		}
	}
	return false
}

// classOf returns the class whose object or type a function gets as its first argument.
func classOf(def python.Node) python.Node {
	if def.Kind() != python.FunctionDef || def.Scope().Kind != python.ClassScope || decorated(def, "staticmethod") {
		return python.Node{}
	}
	return def.Scope().Node
}

// argument returns what the file's own calls, a default or a pytest fixture pass for a Param.
func (f *Flow) argument(param python.Node) Values {
	def := param.Parent().Parent()
	if def.Kind() != python.FunctionDef || param.Has(python.FlagStar) || param.Has(python.FlagDoubleStar) {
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
	if param.Has(python.FlagKeywordOnly) {
		position = -1
	}

	var out Values
	if fallback := param.Last(); fallback.Exists() {
		out = f.eval(fallback)
	}
	for _, call := range f.callsOf(def, class) {
		if arg := Argument(call, position, param.Name()); !arg.IsNil() {
			out = out.union(f.eval(arg))
		}
	}
	return out.union(f.fixture(param.Name())).with(Loose).union(unknown())
}

// callsOf returns the calls of a function by its name, and of a method through self.
func (f *Flow) callsOf(def, class python.Node) (calls []python.Node) {
	add := func(callee python.Node) {
		if call := callee.Parent(); call.Kind() == python.Call && call.First() == callee {
			calls = append(calls, call)
		}
	}
	named := def
	if def.Name() == "__init__" {
		named = class
	} else if !class.IsNil() {
		for _, use := range f.membersOf(class)[def.Name()] {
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
			if def.Kind() == python.FunctionDef && decorated(def, "fixture") {
				out = out.union(f.returned(def))
			}
		}
	}
	return out
}

// membersOf returns the Attribute nodes on self and cls within a class, by name.
func (f *Flow) membersOf(class python.Node) map[string][]python.Node {
	if f.members == nil {
		f.members = map[python.Node]map[string][]python.Node{}
		for _, receiver := range [...]string{"self", "cls"} {
			for n := range f.File.Occurrences(receiver) {
				// Only stores and calls are ever asked for.
				if attr := n.Parent(); attr.Kind() == python.Attribute && (attr.Has(python.FlagStore) || attr.Parent().Kind() == python.Call) {
					f.addMember(attr)
				}
			}
		}
	}
	return f.members[class]
}

func (f *Flow) addMember(attr python.Node) {
	class := attr
	for !class.IsNil() && class.Kind() != python.ClassDef {
		class = class.Parent()
	}
	if f.members[class] == nil {
		f.members[class] = map[string][]python.Node{}
	}
	f.members[class][attr.Name()] = append(f.members[class][attr.Name()], attr)
}

// member returns what an attribute of a class or its objects may be.
// It is Loose, since a subclass or any caller may set another.
func (f *Flow) member(class python.Node, name string) Values {
	var out Values
	if sym := class.Inner().Local(name); sym != nil {
		for _, b := range sym.Bindings() {
			if b.Kind() == python.FunctionDef && (decorated(b, "property") || decorated(b, "cached_property")) {
				out = out.union(f.returned(b))
			} else {
				out = out.union(f.binding(b))
			}
		}
	}
	for _, attr := range f.membersOf(class)[name] {
		if attr.Has(python.FlagStore) {
			out = out.union(f.memo(attr, func() Values { return f.assigned(attr) }))
		}
	}
	if len(out) == 0 {
		out = f.inherited(class, name)
	}
	return out.with(Loose)
}

func (f *Flow) inherited(class python.Node, name string) Values {
	for base := range class.Child(3).Children() {
		for _, v := range f.eval(base) {
			// A base is written before its subclass, which also ends the search.
			if v.Kind == Instance && v.Node.End() <= class.Start() {
				return f.member(v.Node, name)
			}
		}
	}
	return unknown()
}
