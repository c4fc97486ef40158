package syntax

import (
	"iter"
	"sort"
	"strings"
)

// ScopeKind says what opens a scope.
type ScopeKind uint8

// The kinds of scope.
const (
	ModuleScope ScopeKind = iota
	ClassScope
	FunctionScope
	LambdaScope
	ComprehensionScope
	// AnnotationScope holds the type parameters of a definition or type alias. The
	// annotations, bases or value that can see them are evaluated in it.
	AnnotationScope
)

// A Scope is a region of code with its own variables. Its pointer identifies it.
// The methods of a nil Scope find nothing.
type Scope struct {
	Kind   ScopeKind
	Node   Node // the Module, definition, Lambda, comprehension or TypeAlias
	Parent *Scope

	id int32
}

// Module returns the file's global scope.
func (f *File) Module() *Scope { return f.Root().Inner() }

// Inner returns the scope of the body of a Module, FunctionDef, ClassDef, Lambda
// or comprehension, and nil for other nodes.
func (n Node) Inner() *Scope {
	switch n.Kind() {
	case Module:
		return n.opened(ModuleScope, n)
	case ClassDef:
		return n.opened(ClassScope, n)
	case FunctionDef:
		return n.opened(FunctionScope, n)
	case Lambda:
		return n.opened(LambdaScope, n)
	case ListComp, SetComp, DictComp, GeneratorExp:
		return n.opened(ComprehensionScope, n)
	default:
		return nil
	}
}

// opened returns a scope of n, making it if need be. Its id is kept in holder,
// which for an annotation scope is the TypeParams child.
func (n Node) opened(kind ScopeKind, holder Node) *Scope {
	if id := holder.data().aux; id != 0 {
		return n.file.scopes.at(id)
	}
	var parent *Scope
	if kind == ClassScope || kind == FunctionScope {
		parent = n.typeScope()
	}
	if parent == nil {
		parent = n.Parent().scopeOf(n)
	}
	s, id := n.file.scopes.add()
	*s = Scope{kind, n, parent, id}
	holder.data().aux = id
	return s
}

// typeScope returns the annotation scope of a definition, if it has type parameters.
func (n Node) typeScope() *Scope {
	if params := n.Child(2); !params.First().IsNil() {
		return n.opened(AnnotationScope, params)
	}
	return nil
}

// Scope returns the scope in which n is evaluated. Decorators, defaults,
// annotations, bases and a comprehension's first iterable are outside the scope
// that their owner opens, as is the owner itself; a Param is inside.
func (n Node) Scope() *Scope {
	if n.Kind() == Module {
		return n.Inner()
	}
	return n.Parent().scopeOf(n)
}

// scopeOf returns the scope of inner, which lies below n with no scope between them.
func (n Node) scopeOf(inner Node) *Scope {
	for ; !n.IsNil(); n = n.Parent() {
		switch n.Kind() {
		case Module:
			return n.Inner()
		case FunctionDef, ClassDef:
			if s := n.definitionScopeOf(inner); s != nil {
				return s
			}
		case Lambda:
			if n.Last().Contains(inner) || inner.Parent() == n.First() {
				return n.Inner()
			}
		case ListComp, SetComp, DictComp, GeneratorExp:
			if !n.Child(1).Child(1).Contains(inner) {
				return n.Inner()
			}
		case TypeAlias:
			if inner != n.First() {
				return n.opened(AnnotationScope, n.Child(1))
			}
		}
	}
	return nil
}

// definitionScopeOf returns nil if inner is evaluated outside the definition n.
func (n Node) definitionScopeOf(inner Node) *Scope {
	if n.Last().Contains(inner) {
		return n.Inner()
	}
	if inner.index <= n.Child(1).index {
		return nil
	}
	if params := n.Child(3); params.Kind() == Params && params.Contains(inner) && inner != params {
		if inner.Parent() == params {
			return n.Inner()
		}
		param := inner
		for param.Parent() != params {
			param = param.Parent()
		}
		if param.Last().Contains(inner) {
			return nil
		}
	}
	return n.typeScope()
}

// Lookup returns the variable that name means in s, or nil for a builtin or a name
// that nothing binds; a star import binds nothing. As in Python's compiler, the
// order of statements plays no part: a name that a class body binds is the class's
// throughout that body, though at run time a read before the binding finds a global.
// A type parameter always hides a class member of the same name, though CPython
// prefers the member where it evaluates lazily.
func (s *Scope) Lookup(name string) *Symbol {
	if s == nil {
		return nil
	}
	name = s.mangle(name)
	return s.find(name, s.Node.file.known(name).id)
}

// Local is like Lookup, but returns only a variable that belongs to s itself.
func (s *Scope) Local(name string) *Symbol {
	if sym := s.Lookup(name); sym.Scope() == s {
		return sym
	}
	return nil
}

// find is Lookup for a mangled name whose bindings have been entered.
func (s *Scope) find(name string, id nameID) *Symbol {
	f := s.Node.file
	// Only a class body and the annotation scopes directly in it see the class's names.
	for seesClass := true; s != nil; s = s.Parent {
		if s.Kind != ClassScope || seesClass {
			switch known := f.variables[variable{s.id, id}]; {
			case known > 0:
				return f.symbols.at(known)
			case known == declaredGlobal:
				return f.Module().find(name, id)
			}
		} else if name == "__class__" {
			return nil // the implicit cell, which no statement binds
		}
		seesClass = seesClass && s.Kind == AnnotationScope
	}
	return nil
}

// Symbols yields the variables that belong to s, in the order of their first bindings.
func (s *Scope) Symbols() iter.Seq[*Symbol] {
	return func(yield func(*Symbol) bool) {
		if s == nil {
			return
		}
		f, span := s.Node.file, s.Node.data()
		declarations := f.firstOfKind(Global) != 0 || f.firstOfKind(Nonlocal) != 0
		first := sort.Search(len(f.idents), func(i int) bool { return f.idents[i].start >= span.start })
		for i := narrow(first); int(i) < len(f.idents) && f.idents[i].start < span.end; i++ {
			n, role := f.role(i)
			if role != binds || !declarations && bindingScope(n) != s {
				continue
			}
			if sym := n.Symbol(); sym.Scope() == s && sym.bindings[0] == n && !yield(sym) {
				return
			}
		}
	}
}

// mangle returns the name that a private name such as __x stands for in s.
func (s *Scope) mangle(name string) string {
	if !strings.HasPrefix(name, "__") || strings.HasSuffix(name, "__") {
		return name
	}
	for ; s != nil; s = s.Parent {
		if s.Node.Kind() != ClassDef {
			continue
		}
		// In a generic class's header, only its type parameters are private.
		private := s.Kind == ClassScope
		for param := range s.Node.Child(2).Children() {
			private = private || param.Name() == name
		}
		if class := strings.TrimLeft(s.Node.Name(), "_"); private && class != "" {
			return "_" + class + name
		}
		break
	}
	return name
}
