package analyze

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// A template may end in slices.Grow(x, 1), which keeps an empty result from being nil. This file leaves that out where nobody could tell.

func withoutGrow(form string) (string, bool) {
	form, opens := strings.CutPrefix(form, "{slices}.Grow(")
	form, closes := strings.CutSuffix(form, ", 1)")
	return form, opens && closes
}

// blindToNil reports whether a slice is only looped over, measured, indexed, sorted or joined, at once or through a new local variable.
func (p *pass) blindToNil(slice ast.Expr) bool {
	define, ok := p.parent(slice).(*ast.AssignStmt)
	if !ok || define.Tok != token.DEFINE || len(define.Lhs) != 1 {
		return p.onlyReads(slice)
	}
	name, blind := types.ExprString(define.Lhs[0]), true
	ast.Inspect(p.parent(define), func(n ast.Node) bool {
		if id, ok := n.(*ast.Ident); ok && id.Name == name && id.Pos() > define.End() {
			blind = blind && p.onlyReads(id)
		}
		return blind
	})
	return blind
}

func (p *pass) onlyReads(slice ast.Expr) bool {
	switch user := p.parent(slice).(type) {
	case *ast.RangeStmt:
		return user.X == slice
	case *ast.IndexExpr:
		return user.X == slice
	case *ast.CallExpr:
		return slices.Contains([]string{
			"len", "strings.Join", "sort.Strings", "sort.Ints", "sort.Slice", "slices.Sort", "slices.SortFunc", "slices.Contains", "fmt.Println",
		}, types.ExprString(user.Fun))
	}
	return false
}
