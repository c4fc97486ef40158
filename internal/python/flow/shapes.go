package flow

import (
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// This file tells idioms by their syntax alone.

// IsDocstring reports whether a statement is nothing but a string.
func IsDocstring(stmt syntax.Node) bool {
	return stmt.Kind() == syntax.ExprStmt && stmt.First().Kind() == syntax.String
}

// IsTypeCheckingArm reports whether n is the arm of an If that only a type checker takes.
func IsTypeCheckingArm(n syntax.Node) bool {
	branch := n.Parent()
	if branch.Kind() != syntax.If || n == branch.First() {
		return false
	}
	test, negated := Condition(branch.First())
	return test.Name() == "TYPE_CHECKING" && (n == branch.Child(1)) != negated
}

// IsMainArm reports whether n is the Block of an If that runs only if the file is run as a script.
func IsMainArm(n syntax.Node) bool {
	branch := n.Parent()
	test := Unparen(branch.First())
	if branch.Kind() != syntax.If || n != branch.Child(1) || test.Kind() != syntax.Compare {
		return false
	}
	value, _ := test.Last().StringValue()
	return test.First().Name() == "__name__" && value == "__main__" && Operator(test) == "=="
}

// Condition strips brackets and "not" from a test, and reports whether that flipped its sense.
func Condition(test syntax.Node) (_ syntax.Node, negated bool) {
	for test = Unparen(test); test.Kind() == syntax.Not; test = Unparen(test.First()) {
		negated = !negated
	}
	return test, negated
}

// Operator returns what stands between the first and last operands of a Compare, such as "is not".
func Operator(compare syntax.Node) string {
	between := compare.File().Src[compare.First().End():compare.Last().Start()]
	return strings.Join(strings.Fields(string(between)), " ")
}

// Unparen returns n without the brackets that only group it.
func Unparen(n syntax.Node) syntax.Node {
	for n.Kind() == syntax.Paren {
		n = n.First()
	}
	return n
}

// Leaves reports whether control never runs off the end of a Block.
func Leaves(block syntax.Node) bool {
	switch last := block.Last(); last.Kind() {
	case syntax.Return, syntax.Raise, syntax.Continue, syntax.Break:
		return true
	case syntax.With:
		return Leaves(last.Last())
	case syntax.If:
		return leavesIf(last)
	case syntax.Try:
		for handler := range last.Children() {
			if handler.Kind() == syntax.Handler && !Leaves(handler.Last()) {
				return false
			}
		}
		return Leaves(last.First()) || Leaves(TryElse(last))
	}
	return false
}

func leavesIf(n syntax.Node) bool {
	for n.Kind() == syntax.If {
		if !Leaves(n.Child(1)) {
			return false
		}
		n = n.Last()
	}
	return Leaves(n)
}

// TryElse returns the else Block of a Try, which may be Empty.
func TryElse(try syntax.Node) syntax.Node {
	n := try.First().Next()
	for n.Kind() == syntax.Handler {
		n = n.Next()
	}
	return n
}

// IsImport reports whether n is an import statement of either kind.
func IsImport(n syntax.Node) bool { return n.Kind() == syntax.Import || n.Kind() == syntax.ImportFrom }

// LoneImport returns the Alias of a block that does nothing but import one thing, or nil.
func LoneImport(block syntax.Node) syntax.Node {
	stmt := block.First()
	alias := stmt.First()
	if stmt.Kind() == syntax.ImportFrom {
		alias = alias.Next()
	}
	if !IsImport(stmt) || stmt != block.Last() || alias != stmt.Last() {
		return syntax.Node{}
	}
	return alias
}

// ExportStrings returns the strings in the statements that name __all__.
func ExportStrings(file *syntax.File) (texts []string) {
	for all := range file.Occurrences("__all__") {
		all.Statement().Walk(func(n syntax.Node) bool {
			if text, _ := n.StringValue(); text != "" {
				texts = append(texts, text)
			}
			return true
		})
	}
	return texts
}
