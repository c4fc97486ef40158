package syntax

import (
	"strings"
)

// This file tells idioms by their syntax alone.

// IsDocstring reports whether a statement is nothing but a string.
func IsDocstring(stmt Node) bool {
	return stmt.Kind() == ExprStmt && stmt.Value().Kind() == String
}

// IsTypeCheckingArm reports whether n is the arm of an If that only a type checker takes.
func IsTypeCheckingArm(n Node) bool {
	branch := n.Parent()
	if branch.Kind() != If || n == branch.AsIf().Test {
		return false
	}
	test, negated := Condition(branch.AsIf().Test)
	return test.Name() == "TYPE_CHECKING" && (n == branch.AsIf().Then) != negated
}

// IsMainArm reports whether n is the Block of an If that runs only if the file is run as a script.
func IsMainArm(n Node) bool {
	branch := n.Parent()
	test := Unparen(branch.AsIf().Test)
	if branch.Kind() != If || n != branch.AsIf().Then || test.Kind() != Compare {
		return false
	}
	value, _ := test.Last().StringValue()
	return test.First().Name() == "__name__" && value == "__main__" && Operator(test) == "=="
}

// Condition strips brackets and "not" from a test, and reports whether that flipped its sense.
func Condition(test Node) (_ Node, negated bool) {
	for test = Unparen(test); test.Kind() == Not; test = Unparen(test.First()) {
		negated = !negated
	}
	return test, negated
}

// Operator returns what stands between the first and last operands of a Compare, such as "is not".
func Operator(compare Node) string {
	between := compare.File().Src[compare.First().End():compare.Last().Start()]
	return strings.Join(strings.Fields(string(between)), " ")
}

// Unparen returns n without the brackets that only group it.
func Unparen(n Node) Node {
	for n.Kind() == Paren {
		n = n.Value()
	}
	return n
}

// Leaves reports whether control never runs off the end of a Block.
func Leaves(block Node) bool {
	switch last := block.Last(); last.Kind() {
	case Return, Raise, Continue, Break:
		return true
	case With:
		return Leaves(last.Body())
	case If:
		return leavesIf(last)
	case Try:
		for handler := range last.AsTry().Handlers() {
			if !Leaves(handler.Body()) {
				return false
			}
		}
		return Leaves(last.AsTry().Body) || Leaves(TryElse(last))
	}
	return false
}

func leavesIf(n Node) bool {
	for n.Kind() == If {
		if !Leaves(n.AsIf().Then) {
			return false
		}
		n = n.AsIf().Else
	}
	return Leaves(n)
}

// TryElse returns the else Block of a Try, which may be Empty.
func TryElse(try Node) Node {
	n := try.First().Next()
	for n.Kind() == Handler {
		n = n.Next()
	}
	return n
}

// IsImport reports whether n is an import statement of either kind.
func IsImport(n Node) bool { return n.Kind() == Import || n.Kind() == ImportFrom }

// LoneImport returns the Alias of a block that does nothing but import one thing, or nil.
func LoneImport(block Node) Node {
	stmt := block.First()
	alias := stmt.First()
	if stmt.Kind() == ImportFrom {
		alias = alias.Next()
	}
	if !IsImport(stmt) || stmt != block.Last() || alias != stmt.Last() {
		return Node{}
	}
	return alias
}

// ExportStrings returns the strings in the statements that name __all__.
func ExportStrings(file *File) (texts []string) {
	for all := range file.Occurrences("__all__") {
		all.Statement().Walk(func(n Node) bool {
			if text, _ := n.StringValue(); text != "" {
				texts = append(texts, text)
			}
			return true
		})
	}
	return texts
}

// ImportedModule returns the module of an ImportFrom, or the path of an Alias,
// with the leading dots of a relative import.
func ImportedModule(n Node) string {
	path, level := n.First().Path()
	if level == 0 {
		return path
	}
	return strings.Repeat(".", level) + path
}

// ChainText returns "a.b.c" for that expression, whatever its brackets and blanks.
func ChainText(n Node) string {
	switch n = Unparen(n); n.Kind() {
	case Attribute:
		return ChainText(n.Object()) + "." + n.Name()
	case Name:
		return n.Name()
	}
	return ""
}
