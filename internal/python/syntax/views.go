package syntax

import "iter"

// This file names the parts of the nodes that have several. A view of a node of
// another kind is empty, and a part that is absent is a node that does not [Node.Exists].

// IfParts are those of an If, a While or an IfExp.
type IfParts struct{ Test, Then, Else Node }

// AsIf returns the parts of an If, a While or an IfExp.
func (n Node) AsIf() IfParts {
	switch n.Kind() {
	case If, While:
		return IfParts{n.First(), n.Child(1), n.Last()}
	case IfExp:
		return IfParts{n.Child(1), n.First(), n.Last()}
	}
	return IfParts{}
}

// ForParts are those of a For. A CompFor has the first two.
type ForParts struct{ Target, Iterable, Body, Else Node }

// AsFor returns the parts of a For or a CompFor.
func (n Node) AsFor() ForParts {
	switch n.Kind() {
	case For:
		return ForParts{n.First(), n.Child(1), n.Child(2), n.Last()}
	case CompFor:
		return ForParts{Target: n.First(), Iterable: n.Child(1)}
	}
	return ForParts{}
}

// TryParts are those of a Try.
type TryParts struct{ Body, Else, Finally Node }

// AsTry returns the parts of a Try.
func (n Node) AsTry() TryParts {
	if n.Kind() != Try {
		return TryParts{}
	}
	after := n.First().Next()
	for after.Kind() == Handler {
		after = after.Next()
	}
	return TryParts{n.First(), after, n.Last()}
}

// Handlers yields the except clauses.
func (t TryParts) Handlers() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for h := t.Body.Next(); h.Kind() == Handler && yield(h); {
			h = h.Next()
		}
	}
}

// HandlerParts are those of "except Types as Name: Body".
type HandlerParts struct{ Types, Name, Body Node }

// AsHandler returns the parts of a Handler.
func (n Node) AsHandler() HandlerParts {
	if n.Kind() != Handler {
		return HandlerParts{}
	}
	return HandlerParts{n.First(), n.Child(1), n.Last()}
}

// DefParts are those of a definition. A class has Bases, a function Params and Returns, a lambda only Params and Body.
type DefParts struct{ Decorators, Name, Bases, Params, Returns, Body Node }

// AsDef returns the parts of a FunctionDef, a ClassDef or a Lambda.
func (n Node) AsDef() DefParts {
	switch n.Kind() {
	case FunctionDef:
		params := n.Child(3)
		return DefParts{Decorators: n.First(), Name: n.Child(1), Params: params, Returns: params.Next(), Body: n.Last()}
	case ClassDef:
		return DefParts{Decorators: n.First(), Name: n.Child(1), Bases: n.Child(3), Body: n.Last()}
	case Lambda:
		return DefParts{Params: n.First(), Body: n.Last()}
	}
	return DefParts{}
}

// ParamParts are those of "name: Annotation = Default".
type ParamParts struct{ Annotation, Default Node }

// AsParam returns the parts of a Param.
func (n Node) AsParam() ParamParts {
	if n.Kind() != Param {
		return ParamParts{}
	}
	return ParamParts{n.First(), n.Last()}
}

// Callee returns what a Call calls.
func (n Node) Callee() Node {
	if n.Kind() != Call {
		return Node{}
	}
	return n.First()
}

// Arguments yields those of a Call or of a class's Bases, with their Keyword and star nodes.
func (n Node) Arguments() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		arg := n.First()
		if n.Kind() == Call {
			arg = arg.Next()
		} else if n.Kind() != Bases {
			return
		}
		for !arg.IsNil() && yield(arg) {
			arg = arg.Next()
		}
	}
}

// Aliases yields what an Import or an ImportFrom imports.
func (n Node) Aliases() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for child := range n.Children() {
			if child.Kind() == Alias && !yield(child) {
				return
			}
		}
	}
}

// Enclosing returns the nearest node above n that is of the given kind.
func (n Node) Enclosing(kind Kind) Node {
	for n = n.Parent(); !n.IsNil() && n.Kind() != kind; {
		n = n.Parent()
	}
	return n
}

// Object returns the x of "x.name" or "x[i]".
func (n Node) Object() Node {
	switch n.Kind() {
	case Attribute, Subscript:
		return n.First()
	}
	return Node{}
}

// Index returns the i of "x[i]".
func (n Node) Index() Node {
	switch n.Kind() {
	case Subscript:
		return n.Last()
	}
	return Node{}
}

// Target returns the x of an assignment such as "x = 1" or "x := 1", the first if it has several.
func (n Node) Target() Node {
	switch n.Kind() {
	case Assign, AnnAssign, AugAssign, NamedExpr, TypeAlias:
		return n.First()
	}
	return Node{}
}

// Key returns the k of "k: v" in a dictionary.
func (n Node) Key() Node {
	switch n.Kind() {
	case KeyValue:
		return n.First()
	}
	return Node{}
}

// Value returns the v of a node that holds one value, as in "x = v", "k: v", "f(k=v)", "return v" or "(v)".
func (n Node) Value() Node {
	switch n.Kind() {
	case Assign, AnnAssign, AugAssign, NamedExpr, TypeAlias, KeyValue, Keyword, Return, ExprStmt, Paren, Await, Starred, DoubleStarred:
		return n.Last()
	}
	return Node{}
}

// Body returns what follows the colon of a definition, a lambda, a "with" or an "except".
func (n Node) Body() Node {
	switch n.Kind() {
	case FunctionDef, ClassDef, Lambda, With, Handler:
		return n.Last()
	}
	return Node{}
}

// Rename returns the b of the Alias "a as b".
func (n Node) Rename() Node {
	switch n.Kind() {
	case Alias:
		return n.Last()
	}
	return Node{}
}

// Imported returns the Dotted path of an Alias, or the module of an ImportFrom.
func (n Node) Imported() Node {
	switch n.Kind() {
	case Alias, ImportFrom:
		return n.First()
	}
	return Node{}
}
