package edit

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// value writes what stands for a removed constant: a number or another name of its module, with or without a minus.
func (p *planner) value(s *Site) {
	operand := strings.TrimPrefix(s.Move.Value, "-")
	sign, isName := strings.TrimSuffix(s.Move.Value, operand), syntax.IsDottedName(operand)
	switch {
	case s.KeepOld:
		s.decline(finding.Spelling.Because("nothing shows that older versions have its replacement"), "")
	case !p.writable(operand):
		s.decline(finding.Spelling.Because("the new name is not ASCII, and the file is not in UTF-8"), "")
	case s.Form == refs.FromImport && len(s.Node.Symbol().BindingsIn(s.Node.Parent())) == 1 && s.Node.Scope().Kind != syntax.ClassScope && p.replaceable(s.Node.Parent()):
		p.importedValue(s, sign, operand, isName)
	case s.Form != refs.Attribute || needsName(s.Node) || echoed(s.Node) || !p.uncommented(s.Node.Span()) || !isName && chainRoot(s.Base).Kind() != syntax.Name:
		s.decline(finding.Spelling.Because("its replacement is an expression, which cannot stand here"), "")
	case s.Values.Came(flow.MayBeReplaced) || !s.Values.Only(s.Symbol.Module) || s.Values.Has(flow.None):
		s.decline(finding.Ambiguous.Because("%s may be something other than %s here", p.baseText(s), s.Symbol.Module), "")
	default:
		if isName {
			operand = string(p.file.Src[s.Node.Start():s.Start]) + operand
		}
		if user := s.Node.Parent(); user.First() == s.Node && bindsTighter(user) {
			sign, operand = "("+sign, operand+")"
		}
		p.replaceExpression(s.Node.Span(), sign+operand)
	}
}

// needsName reports whether only a name can stand where n does: in a pattern, or where its identity is tested.
func needsName(n syntax.Node) bool {
	for n.Parent().Kind() == syntax.Paren {
		n = n.Parent()
	}
	if test := n.Parent(); test.Kind() == syntax.Compare {
		return slices.Contains(strings.Fields(test.Text()), "is")
	}
	for n.Parent().Kind() == syntax.Attribute {
		n = n.Parent()
	}
	return isValuePattern(n)
}

// bindsTighter reports whether an expression would take its first operand before a minus in front of that does.
func bindsTighter(n syntax.Node) bool {
	switch n.Kind() {
	case syntax.Attribute, syntax.Call, syntax.Subscript, syntax.Await:
		return true
	}
	return n.Kind() == syntax.Binary && syntax.Operator(n) == "**"
}

// importedValue sets the variable right after its import. Another name is first imported under it, so that the file gains no variable.
func (p *planner) importedValue(s *Site, sign, operand string, isName bool) {
	stmt, local := p.statement(s.Node.Parent()), localName(s.Node)
	if stmt.aliases[s.Node] = nil; isName {
		stmt.aliases[s.Node], operand = &binding{module: s.Symbol.Module, name: operand, local: local}, local
	}
	if sign+operand != local {
		stmt.twins = append(stmt.twins, local+" = "+sign+operand)
	}
}
