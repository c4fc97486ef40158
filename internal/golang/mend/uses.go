package mend

import (
	"go/ast"
	"go/token"
	"go/types"
	"sort"

	"github.com/hermes-compat/hermes-compat/internal/golang/edit"
)

// A use is a name where it stands.
type use struct {
	id *ast.Ident
	// expr is the name with its qualifier or receiver, and call the call of that, if any.
	expr ast.Expr
	call *ast.CallExpr
	// entry and literal are set for a key in a struct literal.
	entry   *ast.KeyValueExpr
	literal *ast.CompositeLit
	// later says that the call is that of a go or defer statement.
	later bool
}

func newUse(f *file, id *ast.Ident, stack []ast.Node) use {
	u, i := use{id: id, expr: id}, len(stack)-1
	if sel, ok := stack[i].(*ast.SelectorExpr); ok && sel.Sel == id {
		u.expr, i = sel, i-1
	}
	if entry, ok := stack[i].(*ast.KeyValueExpr); ok && entry.Key == id {
		if v, ok := f.info.Uses[id].(*types.Var); ok && v.IsField() {
			u.entry, u.literal = entry, stack[i-1].(*ast.CompositeLit)
		}
	}
	for inner := u.expr; ; i-- {
		switch outer := stack[i].(type) {
		case *ast.ParenExpr:
			inner = outer
			continue
		case *ast.IndexExpr, *ast.IndexListExpr:
			if _, generic := f.info.Instances[id]; generic && outer.Pos() == inner.Pos() {
				inner = outer.(ast.Expr)
				continue
			}
		case *ast.CallExpr:
			if outer.Fun == inner && !f.info.Types[inner].IsType() {
				u.call, u.later = outer, runsLater(stack[i-1])
			}
		}
		return u
	}
}

func runsLater(parent ast.Node) bool {
	_, isGo := parent.(*ast.GoStmt)
	_, isDefer := parent.(*ast.DeferStmt)
	return isGo || isDefer
}

// ruleFor returns the library's rule for a use, or nil.
func (p *planner) ruleFor(f *file, u use) *rule {
	obj := f.info.Uses[u.id]
	if obj == nil || obj.Pkg() == nil || p.successor(obj.Pkg().Path()) == nil {
		return nil
	}
	if u.literal != nil {
		return p.memberRule(f.info.TypeOf(u.literal), []int{0}, obj.Name())
	}
	if sel, ok := u.expr.(*ast.SelectorExpr); ok && f.info.Selections[sel] != nil {
		return p.memberRule(f.info.Selections[sel].Recv(), f.info.Selections[sel].Index(), obj.Name())
	}
	return p.topRule(obj)
}

// propose makes the mends of one file.
func (p *planner) propose(f *file) {
	templated := map[*ast.CallExpr]bool{}
	ast.PreorderStack(f.tree, nil, func(n ast.Node, stack []ast.Node) bool {
		if id, ok := n.(*ast.Ident); ok {
			u := newUse(f, id, stack)
			if r := p.proposeName(f, u, stack[len(stack)-1]); r != nil && r.call != nil {
				templated[u.call] = true
			}
		}
		return true
	})
	// What is left are the calls of values whose type has a row.
	ast.PreorderStack(f.tree, nil, func(n ast.Node, stack []ast.Node) bool {
		if call, ok := n.(*ast.CallExpr); ok && !templated[call] && !f.info.Types[call.Fun].IsType() {
			if r := p.callRule(f.info.TypeOf(call.Fun)); r != nil {
				p.rewriteCall(f, p.newMend(r, f, call), use{call: call, later: runsLater(stack[len(stack)-1])})
			}
		}
		return true
	})
}

// proposeName mends one identifier, and returns the rule that it followed.
func (p *planner) proposeName(f *file, u use, parent ast.Node) *rule {
	if own := p.own[f.place(u.id.Pos())]; own != nil {
		p.rename(f, own, u)
		if decl, ok := parent.(*ast.FuncDecl); ok {
			p.addParameters(f, own, decl.Type)
		}
		return nil
	}
	obj := f.info.Uses[u.id]
	if obj == nil {
		return nil
	}
	declared := p.declaration(f.pkg.Fset, obj)
	if obj.Parent() == nil {
		p.meant[f.place(u.id.Pos())] = declared
	}
	if sel, ok := u.expr.(*ast.SelectorExpr); ok && declared.file != nil && f.info.Selections[sel] != nil {
		f.touched = f.touched || len(f.info.Selections[sel].Index()) > 2
	}
	var m *mend
	if own := p.own[declared]; own != nil {
		m = own
	} else if r := p.ruleFor(f, u); r == nil {
		return nil
	} else if field, ok := f.info.Defs[u.id].(*types.Var); ok && field.Embedded() {
		return nil // its old name still works, and is the name of the field
	} else if u.call != nil {
		m = p.newMend(r, f, u.call)
	} else {
		m = p.newMend(r, f, u.expr)
	}
	r := m.rule
	p.rename(f, m, u)
	_, isFunc := obj.(*types.Func)
	if _, isType := obj.(*types.TypeName); !isType {
		f.anchor(m, u.expr.Pos())
	}
	switch {
	case r.value != nil:
		p.rewriteValue(f, m, u)
	case u.call != nil && r.call != nil:
		p.rewriteCall(f, m, u)
	case u.call != nil:
		f.anchorCall(m, u.call)
	case isFunc && r.call != nil && !p.slots[u.id]:
		m.fail("it is used as a value, and only a call can be rewritten")
	}
	return r
}

// anchorCall makes a mend answer for the errors about a call's arguments and result.
func (f *file) anchorCall(m *mend, call *ast.CallExpr) {
	f.anchor(m, call.Pos(), call.Rparen)
	for _, arg := range call.Args {
		f.anchor(m, arg.Pos())
	}
}

// rename gives a use its new name, and its new package if it has one.
func (p *planner) rename(f *file, m *mend, u use) {
	r, pos := m.rule, u.id.Pos()
	if m.declares == "" && p.own[m.at] != nil {
		return // a callback keeps its name
	}
	text := r.name
	if _, isField := f.info.Uses[u.id].(*types.Var); !isField || m.declares == "" {
		if r.path != "" {
			f.replace(m, span{f.offset(u.expr.Pos()), f.offset(pos)}, part{text: p.qualified(f, m, r.path, "", pos)})
			f.keepComments(m, span{f.offset(u.expr.Pos()), f.offset(pos)}, nil)
		}
		if r.typeArgs != "" {
			text += "[" + edit.ReplaceQualified(r.typeArgs, func(path, name string) string { return p.qualified(f, m, path, name, pos) }) + "]"
		}
	}
	if text != u.id.Name || r.path != "" {
		patch := f.replace(m, f.span(u.id), part{text: text})
		patch.renames, patch.was = true, usedType(f.info, u.id)
	}
}

// usedType returns the type of a name, as it is instantiated there.
func usedType(info *types.Info, id *ast.Ident) types.Type {
	if instance, ok := info.Instances[id]; ok {
		return instance.Type
	}
	return info.TypeOf(id)
}

// keepComments fails a mend that would lose a comment of s, of which only parts remain.
func (f *file) keepComments(m *mend, s span, parts []part) {
	for _, group := range f.commentsFrom(f.tok.Pos(s.start)) {
		at := f.offset(group.Pos())
		if at >= s.end {
			return
		}
		kept := false
		for _, part := range parts {
			kept = kept || part.start <= at && at < part.end
		}
		if !kept {
			m.fail("a comment would be lost")
		}
	}
}

func (f *file) commentsFrom(pos token.Pos) []*ast.CommentGroup {
	return f.tree.Comments[sort.Search(len(f.tree.Comments), func(i int) bool { return f.tree.Comments[i].Pos() >= pos }):]
}
