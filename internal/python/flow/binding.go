package flow

import (
	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// Bound returns what a binding, one of Symbol.Bindings, gives its variable.
func (f *Flow) Bound(b syntax.Node) Values { return f.settle(f.binding(b)) }

func (f *Flow) binding(b syntax.Node) Values {
	return f.memo(b, func() Values {
		switch b.Kind() {
		case syntax.Alias:
			return f.imported(b)
		case syntax.Name:
			return f.assigned(b)
		case syntax.Param:
			return f.argument(b)
		case syntax.FunctionDef:
			return Values{{Kind: Func, Node: b}}
		case syntax.ClassDef:
			return Values{{Kind: Instance, Node: b}}
		}
		return unknown()
	})
}

// memo computes the values for a node once. A cycle sees Unknown, which errs on the safe side.
func (f *Flow) memo(key syntax.Node, compute func() Values) Values {
	if vs, ok := f.bound[key]; ok {
		return vs
	}
	if f.bound == nil {
		f.bound = map[syntax.Node]Values{}
	}
	f.bound[key] = unknown()
	vs := compute()
	f.bound[key] = vs
	return vs
}

func (f *Flow) imported(alias syntax.Node) Values {
	path, stmt := syntax.ImportedModule(alias), alias.Parent()
	switch {
	case stmt.Kind() == syntax.ImportFrom:
		path = join(f.Imported(stmt), path)
	case !alias.Rename().Exists():
		path = dotted.Root(path)
	}
	return pathValue(path, 0)
}

// assigned returns what is stored in a target: a Name, an Attribute, or a tuple of targets.
func (f *Flow) assigned(target syntax.Node) Values {
	if target.Has(syntax.FlagDelete) {
		return nil
	}
	switch parent := target.Parent(); parent.Kind() {
	case syntax.Assign, syntax.NamedExpr, syntax.AnnAssign:
		if !parent.Value().Exists() {
			return nil // "x: int" declares and stores nothing
		}
		return f.eval(parent.Value())
	case syntax.For, syntax.CompFor:
		return f.element(f.eval(parent.AsFor().Iterable), -1)
	case syntax.Paren:
		return f.assigned(parent)
	case syntax.Tuple, syntax.List:
		i := 0
		for item := parent.First(); item != target; item = item.Next() {
			if item.Kind() == syntax.Starred {
				return unknown()
			}
			i++
		}
		return f.element(f.assigned(parent), i)
	}
	return unknown()
}
