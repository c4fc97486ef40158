package refs

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// OnPurpose reports whether a test spells an old path in order to show that it is gone, warns or forwards:
//
//	with pytest.raises(ImportError): from old import f
//	assert not hasattr(old, "f")
//	assert old.f is new.f
func OnPurpose(r Ref) bool {
	if r.Form == InString || r.Patch {
		return false
	}
	for child, parent := r.Node, r.Node.Parent(); !parent.IsNil() && parent.Kind() != syntax.FunctionDef; child, parent = parent, parent.Parent() {
		for item := parent.First(); parent.Kind() == syntax.With && item != child; item = item.Next() {
			if expectsOldPath(item.First(), r) && child == parent.Last() {
				return true
			}
		}
		if parent.Kind() == syntax.Call && child.Kind() == syntax.Lambda && expectsOldPath(parent, r) {
			return true
		}
	}
	stmt := r.Node.Statement()
	claim, negated := syntax.Condition(stmt.First())
	var operands []syntax.Node
	op := ""
	switch name := claim.Callee().Name(); {
	case stmt.Kind() == syntax.Assert && claim.Kind() == syntax.Compare:
		operands, op = slices.Collect(claim.Children()), syntax.Operator(claim)
		if op == "not in" {
			return claim == r.Node
		}
	case stmt.Kind() == syntax.Assert:
		return negated && claim == r.Node && r.Soft
	case stmt.Kind() != syntax.ExprStmt:
	case name == "assertFalse", name == "assertIsNone":
		return r.Soft && claim.Callee().Next() == r.Node
	case name == "assertIs":
		operands, op = slices.Collect(claim.Arguments()), "is"
	}
	if op != "is" || len(operands) < 2 || negated {
		return false
	}
	a, b := operands[0], operands[1]
	return r.Soft && a == r.Node && b.Text() == "None" || (a == r.Node || b == r.Node) && a.Name() != "" && a.Name() == b.Name()
}

// expectsOldPath reports whether a call expects the exception or the warning that an old path gives.
func expectsOldPath(call syntax.Node, r Ref) (expects bool) {
	name := call.Callee().Name()
	raises, warns := name == "raises" || strings.HasPrefix(name, "assertRaises"), name == "warns" || strings.HasPrefix(name, "assertWarns")
	if !raises && !warns {
		return name == "deprecated_call"
	}
	call.Callee().Next().Walk(func(n syntax.Node) bool {
		switch class := n.Name(); {
		case raises:
			expects = expects || !r.Soft && (class == r.Raises() || class == "ImportError" && r.Raises() == "ModuleNotFoundError")
		default:
			expects = expects || strings.Contains(class, "Deprecat") || strings.Contains(class, "Compat") || class == "FutureWarning"
		}
		return !expects
	})
	return expects
}
