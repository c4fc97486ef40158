package mend

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hermes-compat/hermes-compat/internal/base/template"
)

// A template is expanded with a marker for each operand: 0 is the callee, 1 the receiver, and the arguments follow.
// The markers then give way to the operands' own text, in which other mends may apply.

const firstArgument = 2

var (
	markers = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`ǂ(\d+)`) })
	// plainCall matches an expansion that is one call of the callee, or of a method of the receiver, up to its arguments.
	plainCall = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(ǂ0|ǂ1\.\w+)$`) })
)

func marker(i int) string { return "ǂ" + strconv.Itoa(i) }

// An operandList is a call, or the value of a field, taken apart.
type operandList struct {
	whole    ast.Node
	operands []ast.Expr
	// open and end are the brackets around the arguments, if there are any.
	open, end token.Pos
	spread    bool
}

func (p *planner) rewriteCall(f *file, m *mend, u use) {
	call := u.call
	list := operandList{call, append([]ast.Expr{call.Fun, nil}, call.Args...), call.Lparen, call.Rparen, call.Ellipsis.IsValid()}
	if sel, ok := u.expr.(*ast.SelectorExpr); ok && f.info.Selections[sel] != nil {
		if list.operands[1] = sel.X; f.info.Selections[sel].Kind() == types.MethodExpr {
			m.fail("its receiver is given as an argument")
		}
	}
	if len(call.Args) == 1 {
		if _, several := f.info.TypeOf(call.Args[0]).(*types.Tuple); several {
			m.fail("its arguments are the results of another call")
		}
	}
	f.anchorCall(m, call)
	text := p.expand(f, m, m.rule.call, list)
	if outer, ok := parseCall(text); u.later && (!ok || !plainCall().MatchString(types.ExprString(outer.Fun))) {
		m.fail("after go or defer, the new form would make the call at once")
	}
}

// rewriteValue mends the value of a field in a struct literal. $* stands for the elements of a slice.
func (p *planner) rewriteValue(f *file, m *mend, u use) {
	if u.entry == nil {
		m.fail("the field has another type now, and only a struct literal can be rewritten")
		return
	}
	value := u.entry.Value
	list := operandList{whole: value, operands: []ast.Expr{nil, nil, value}, spread: m.rule.value.UsesRest()}
	if literal, ok := value.(*ast.CompositeLit); ok && list.spread && !slices.ContainsFunc(literal.Elts, needsItsLiteral) {
		list = operandList{value, append([]ast.Expr{nil, nil}, literal.Elts...), literal.Lbrace, literal.Rbrace, false}
	}
	for _, operand := range list.operands[firstArgument:] {
		f.anchor(m, operand.Pos())
	}
	p.expand(f, m, m.rule.value, list)
}

// needsItsLiteral reports whether an element has an index, or leaves its type out.
func needsItsLiteral(e ast.Expr) bool {
	_, indexed := e.(*ast.KeyValueExpr)
	literal, ok := e.(*ast.CompositeLit)
	return indexed || ok && literal.Type == nil
}

// expand patches a list by a template, and returns the expansion with its markers.
func (p *planner) expand(f *file, m *mend, t *template.Template, list operandList) string {
	call := template.Call{Callee: marker(0), Package: func(path string) string { return p.qualifier(f, m, path, list.whole.Pos()) }}
	if list.operands[1] != nil {
		call.Receiver = marker(1)
	}
	last := len(list.operands) - 1
	for i := firstArgument; i <= last; i++ {
		call.Args = append(call.Args, template.Arg{Text: marker(i), Spread: list.spread && i == last})
	}
	result, err := t.Expand(call)
	if err != nil {
		m.fail(err.Error())
		return ""
	}
	if !result.InOrder && !f.orderIsFree(list, result.Text) {
		m.fail("its arguments would no longer all be evaluated, or not in the same order")
	}
	var parts []part
	texts := markers().Split(result.Text, -1)
	for n, found := range markers().FindAllStringSubmatch(result.Text, -1) {
		i, _ := strconv.Atoi(found[1]) // the pattern took only digits
		if list.operands[i] == nil {
			m.fail("the new form needs a callee")
			return ""
		}
		parts = append(parts, f.operand(list, i, texts[n], &texts[n+1])...)
	}
	parts = append(parts, part{text: texts[len(texts)-1]})
	f.keepComments(m, f.span(list.whole), parts)
	f.replace(m, f.span(list.whole), parts...)
	// A variable that only a dropped argument used is now an error at its declaration.
	for i, operand := range list.operands {
		if id, ok := operand.(*ast.Ident); ok && i >= firstArgument && !hasMarker(result.Text, i) && f.info.Uses[id] != nil {
			if at := p.declaration(f.pkg.Fset, f.info.Uses[id]); at.file == f {
				f.anchors[at.offset] = append(f.anchors[at.offset], m)
			}
		}
	}
	return result.Text
}

func hasMarker(text string, i int) bool {
	return slices.Contains(markers().FindAllString(text, -1), marker(i))
}

// operand returns the parts for the text before an operand and for the operand. An argument takes along the line
// breaks and comments beside it, for which it may take a comma off the text after it.
func (f *file) operand(list operandList, i int, before string, after *string) []part {
	e, last := list.operands[i], i == len(list.operands)-1
	own := part{span: f.span(e)}
	opens := strings.HasSuffix(before, "(") || strings.HasSuffix(before, ", ") || before == ""
	closes := strings.HasPrefix(*after, ")") || strings.HasPrefix(*after, ",")
	switch e.(type) {
	case *ast.BinaryExpr, *ast.UnaryExpr, *ast.StarExpr:
		if !opens || !closes {
			return []part{{text: before + "("}, own, {text: ")"}}
		}
	}
	parts := []part{{text: before}, own}
	if !list.open.IsValid() && list.spread {
		return append(parts, part{text: "..."})
	} else if i < firstArgument || !list.open.IsValid() {
		return parts
	}
	if lead := f.offset(list.open) + 1; i == firstArgument && opens && lead < own.start {
		if parts[1].start = lead; f.line(lead) < f.line(own.start) {
			parts[0].text = strings.TrimSuffix(before, " ")
		}
	}
	next := f.offset(list.end)
	if !last {
		next = f.offset(list.operands[i+1].Pos())
	}
	if rest, ok := strings.CutPrefix(*after, ", "); ok && (!last || f.line(own.end) < f.line(next)) {
		parts[1].end, *after = next, rest
	} else if last && (strings.HasPrefix(*after, ")") || ok && !f.hasComma(span{own.end, next})) {
		parts[1].end = next
	} else if last && list.spread {
		parts = append(parts, part{text: "..."})
	}
	return parts
}

// orderIsFree reports whether the operands may be evaluated as in text: all only read, or all but one that stays are constant.
func (f *file) orderIsFree(list operandList, text string) bool {
	variable, effects := 0, 0
	for i, e := range list.operands {
		if e == nil || i == 0 && (list.operands[1] != nil || isDeclaredFunc(f.info, e)) || f.info.Types[e].Value != nil || f.info.Types[e].IsNil() {
			continue
		}
		if variable++; onlyReads(e) {
			continue
		}
		if effects++; !hasMarker(text, i) && (i != 1 || !hasMarker(text, 0)) {
			return false
		}
	}
	return effects == 0 || variable == 1
}

func isDeclaredFunc(info *types.Info, e ast.Expr) bool {
	_, ok := info.Uses[nameOf(e)].(*types.Func)
	return ok
}

// nameOf returns the last identifier of a name or a selector, or nil.
func nameOf(e ast.Expr) *ast.Ident {
	if sel, ok := ast.Unparen(e).(*ast.SelectorExpr); ok {
		return sel.Sel
	}
	id, _ := ast.Unparen(e).(*ast.Ident)
	return id
}

func onlyReads(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident, *ast.FuncLit:
		return true
	case *ast.SelectorExpr:
		return onlyReads(e.X)
	case *ast.UnaryExpr:
		return e.Op != token.ARROW && onlyReads(e.X)
	}
	return false
}

func parseCall(text string) (*ast.CallExpr, bool) {
	e, err := parser.ParseExpr(text)
	call, ok := e.(*ast.CallExpr)
	return call, ok && err == nil
}

// addedArguments returns the positions of the arguments that a template adds to a call with n. It reports whether
// that is all that the template does.
func addedArguments(t *template.Template, n int) ([]int, bool) {
	old := template.Call{Callee: marker(0), Package: func(string) string { return "p" }}
	for i := range n {
		old.Args = append(old.Args, template.Arg{Text: marker(firstArgument + i)})
	}
	result, err := t.Expand(old)
	call, ok := parseCall(result.Text)
	if err != nil || !ok || !result.InOrder || types.ExprString(call.Fun) != marker(0) {
		return nil, false
	}
	var added []int
	for i, arg := range call.Args {
		if !markers().MatchString(types.ExprString(arg)) {
			added = append(added, i)
		} else if _, plain := arg.(*ast.Ident); !plain {
			return nil, false
		}
	}
	return added, len(call.Args) == n+len(added)
}

func (f *file) hasComma(s span) bool { return slices.Contains(f.src[s.start:s.end], ',') }
