package mend

import (
	"cmp"
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/refactor/satisfy"
)

// This file finds the program's own declarations that must change with the library: methods that implement its
// interfaces, functions that it calls back, and fields that embed its types.

// change returns the one mend for a declaration and all its uses. declares is its new name, if it gets one.
func (p *planner) change(at place, r *rule, declares string) *mend {
	if m := p.own[at]; m != nil {
		if m.declares != declares || m.rule.call.String() != r.call.String() {
			m.fail("the library needs it in two different forms")
		}
		return m
	}
	m := p.newMend(r, at.file, &ast.Ident{NamePos: at.file.tok.Pos(at.offset)})
	m.declares, p.own[at] = declares, m
	p.declaring[declares] = append(p.declaring[declares], m)
	return m
}

// findImplementations looks at each type that the program uses as an interface.
func (p *planner) findImplementations(before []*packages.Package) {
	if p.moves == nil {
		return // only a row changes the method of an interface
	}
	for _, pkg := range before {
		if pkg.IllTyped || pkg.TypesInfo == nil {
			continue
		}
		var finder satisfy.Finder
		finder.Find(pkg.TypesInfo, pkg.Syntax)
		byText := func(a, b satisfy.Constraint) int { return cmp.Compare(a.LHS.String(), b.LHS.String()) }
		for _, c := range slices.SortedFunc(maps.Keys(finder.Result), byText) {
			for method := range c.LHS.Underlying().(*types.Interface).Methods() {
				own, _, _ := types.LookupFieldOrMethod(c.RHS, true, method.Pkg(), method.Name())
				if own == nil || own == method {
					continue
				}
				at, r := p.declaration(pkg.Fset, own), p.memberRule(c.LHS, []int{0}, method.Name())
				if at.file == nil {
					continue
				}
				if r == nil {
					p.needed[at] = true
					continue
				}
				m := p.change(at, r, r.name)
				if types.IsInterface(own.(*types.Func).Signature().Recv().Type()) {
					m.fail("it is the method of an interface of your own")
				}
				// A method that a type gets from the library is there to be overridden, and one of its own is not.
				if other, _, _ := types.LookupFieldOrMethod(c.RHS, true, pkg.Types, r.name); other != nil && other != own && p.declaration(pkg.Fset, other).file != nil {
					m.fail("the type has a member " + r.name + " already")
				}
			}
		}
	}
	for _, pkg := range before {
		p.doubtImplementations(pkg)
	}
}

// findCallbacks looks at each place where a file gives a value for a type or name of the library, or embeds a type.
func (p *planner) findCallbacks(f *file) {
	ast.PreorderStack(f.tree, nil, func(n ast.Node, stack []ast.Node) bool {
		switch n := n.(type) {
		case *ast.Ident:
			if field, ok := f.info.Defs[n].(*types.Var); ok && field.Embedded() {
				p.findEmbedded(f, n, stack)
			}
		case *ast.CompositeLit:
			p.findInLiteral(f, n)
		case *ast.AssignStmt:
			for i, target := range n.Lhs {
				if len(n.Lhs) == len(n.Rhs) {
					p.give(f, p.ruleFor(f, use{id: nameOf(target), expr: target}), f.info.TypeOf(target), n.Rhs[i])
				}
			}
		case *ast.ValueSpec:
			for _, value := range n.Values {
				p.give(f, nil, f.info.TypeOf(n.Type), value)
			}
		case *ast.CallExpr:
			for i, arg := range n.Args {
				p.give(f, nil, parameterType(f.info.Types[n.Fun], i), arg)
			}
		case *ast.ReturnStmt:
			if results := enclosingResults(f.info, stack); results.Len() == len(n.Results) {
				for i, value := range n.Results {
					p.give(f, nil, results.At(i).Type(), value)
				}
			}
		}
		return true
	})
}

// findEmbedded renames a field along with the type that it embeds.
func (p *planner) findEmbedded(f *file, id *ast.Ident, stack []ast.Node) {
	r := p.topRule(f.info.Uses[id])
	if r == nil || r.optional {
		return
	}
	m := p.change(f.place(id.Pos()), &rule{of: r.of, path: r.path, name: r.name, typeArgs: r.typeArgs, manual: r.manual, note: r.note}, r.name)
	if _, isStruct := f.info.Uses[id].Type().Underlying().(*types.Struct); !isStruct && r.name != id.Name && !types.IsInterface(f.info.Uses[id].Type()) {
		m.fail("the field would be renamed too, and with it its key in JSON")
	}
	for i, n := range slices.Backward(stack) {
		if n, ok := n.(*ast.StructType); ok {
			owner := f.info.TypeOf(n)
			if spec, ok := stack[i-1].(*ast.TypeSpec); ok {
				owner = f.info.TypeOf(spec.Name)
			}
			if owner != nil && r.name != id.Name {
				if _, index, _ := types.LookupFieldOrMethod(owner, true, f.pkg.Types, r.name); len(index) == 1 {
					m.fail("the type has a member " + r.name + " already")
				}
			}
			return
		}
	}
}

func (p *planner) findInLiteral(f *file, literal *ast.CompositeLit) {
	t := f.info.TypeOf(literal)
	if t == nil {
		return
	}
	list, isList := t.Underlying().(interface{ Elem() types.Type })
	for _, e := range literal.Elts {
		if entry, ok := e.(*ast.KeyValueExpr); ok {
			if field, ok := f.info.Uses[nameOf(entry.Key)].(*types.Var); ok && field.IsField() && entry.Key == nameOf(entry.Key) {
				p.give(f, p.ruleFor(f, use{id: nameOf(entry.Key), literal: literal}), field.Type(), entry.Value)
				continue
			}
			e = entry.Value
		}
		if isList {
			p.give(f, nil, list.Elem(), e)
		}
	}
}

// parameterType returns the type that argument i of a call or conversion is given to, or nil.
func parameterType(fun types.TypeAndValue, i int) types.Type {
	if fun.Type == nil || fun.IsType() {
		return fun.Type
	}
	sig, ok := fun.Type.Underlying().(*types.Signature)
	if !ok || sig.Params().Len() == 0 {
		return nil
	}
	last := sig.Params().Len() - 1
	t := sig.Params().At(min(i, last)).Type()
	if list, ok := t.(*types.Slice); ok && sig.Variadic() && i >= last {
		return list.Elem()
	}
	return t
}

func enclosingResults(info *types.Info, stack []ast.Node) *types.Tuple {
	for _, n := range slices.Backward(stack) {
		var t types.Type
		switch n := n.(type) {
		case *ast.FuncLit:
			t = info.TypeOf(n)
		case *ast.FuncDecl:
			t = info.TypeOf(n.Name)
		}
		if sig, ok := t.(*types.Signature); ok {
			return sig.Results()
		}
	}
	return nil
}

// give mends a function that is given for a name with the rule r, which may be nil, and the type t.
func (p *planner) give(f *file, r *rule, t types.Type, value ast.Expr) {
	if r == nil || r.call == nil {
		r = p.callRule(t)
	}
	if r == nil || f.info.Types[value].IsNil() || p.callRule(f.info.TypeOf(value)) != nil {
		return
	}
	var m *mend
	id := nameOf(value)
	if fn, ok := f.info.Uses[id].(*types.Func); ok && p.declaration(f.pkg.Fset, fn).file != nil {
		m, p.slots[id] = p.change(p.declaration(f.pkg.Fset, fn), r, ""), true
		if recv := fn.Signature().Recv(); recv != nil && types.IsInterface(recv.Type()) {
			m.fail("it is the method of an interface of your own")
		}
	} else if literal, ok := ast.Unparen(value).(*ast.FuncLit); ok {
		m = p.newMend(r, f, literal.Type)
		p.addParameters(f, m, literal.Type)
	} else {
		return
	}
	f.anchor(m, value.Pos())
}

// addParameters gives a function a blank parameter for each argument that the rule's call adds.
func (p *planner) addParameters(f *file, m *mend, fn *ast.FuncType) {
	if p.needed[m.at] {
		m.fail("another interface needs the method as it is")
	}
	if m.rule.call == nil {
		return
	}
	var now *types.Signature
	if m.rule.now != nil {
		now, _ = m.rule.now.Type().Underlying().(*types.Signature)
	}
	count := fn.Params.NumFields()
	added, ok := addedArguments(m.rule.call, count)
	if !ok || now == nil || now.Params().Len() != count+len(added) || now.Variadic() && slices.Contains(added, now.Params().Len()-1) {
		m.fail("the library calls it in another way now")
		return
	}
	starts, blank := map[int]int{}, "" // where each parameter starts that has a type of its own before it
	n := 0
	for _, field := range fn.Params.List {
		if starts[n], n = f.offset(field.Pos()), n+max(len(field.Names), 1); len(field.Names) > 0 {
			blank = "_ "
		}
	}
	for done, i := range added {
		text := blank + types.TypeString(now.Params().At(i).Type(), func(pkg *types.Package) string {
			return strings.TrimPrefix(p.qualifier(f, m, pkg.Path(), fn.Params.Opening), ".")
		})
		at, ok := starts[i-done]
		switch {
		case ok:
			text += ", "
		case i-done < count:
			m.fail("the new parameter would stand between two that share a type")
			return
		case count > 0:
			at, text = f.offset(fn.Params.List[len(fn.Params.List)-1].End()), ", "+text
		default:
			if at = f.offset(fn.Params.Closing); done > 0 {
				text = ", " + text
			}
		}
		f.replace(m, span{at, at}, part{text: text})
	}
}
