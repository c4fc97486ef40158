package pygen

import (
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/dotted"
	"github.com/hermes-compat/hermes-compat/internal/pyflow"
	"github.com/hermes-compat/hermes-compat/internal/python"
)

// A forwarder is a name that only stands for another.
type forwarder struct {
	to   symbol
	kind string // in the words of a row's evidence
}

const (
	aliasKind   = "alias"
	wrapperKind = "wrapper"
)

// A referrer resolves the expressions of one module, which lies in the package pkg.
type referrer struct{ module, pkg string }

// forwarder recognises "old = new", and a function that hands its arguments to another.
func (r referrer) forwarder(stmt python.Node) (forwarder, bool) {
	target, kind := stmt.Last(), aliasKind
	switch {
	case stmt.Kind() == python.FunctionDef:
		target, kind = wrapped(stmt), wrapperKind
	case stmt.First().Kind() != python.Name:
		return forwarder{}, false
	}
	to := r.resolve(target)
	return forwarder{symbol{Module: strings.Clone(to.Module), Name: strings.Clone(to.Name)}, kind}, !to.IsZero()
}

// wrapped returns the function to which def passes each of its parameters, doing nothing else but import and warn.
func wrapped(def python.Node) (none python.Node) {
	for decorator := range def.First().Children() {
		if !strings.Contains(decorator.Text(), "deprecated") {
			return none
		}
	}
	last := def.Last().Last()
	for stmt := range def.Last().Children() {
		warns := stmt.Kind() == python.ExprStmt && stmt.First().First().Name() == "warn"
		if stmt != last && !warns && !pyflow.IsDocstring(stmt) && !pyflow.IsImport(stmt) {
			return none
		}
	}
	call := last.First()
	if awaits := call.Kind() == python.Await; awaits != def.Has(python.FlagAsync) {
		return none
	} else if awaits {
		call = call.First()
	}
	if last.Kind() != python.Return || call.Kind() != python.Call {
		return none
	}
	arg := call.Child(1)
	for p := range def.Child(3).Children() {
		value := arg
		if arg.Kind() == python.Keyword && arg.Name() == p.Name() || arg.Kind() == python.Starred && p.Has(python.FlagStar) ||
			arg.Kind() == python.DoubleStarred && p.Has(python.FlagDoubleStar) {
			value = arg.First()
		}
		if value.Kind() != python.Name || value.Name() != p.Name() || value == arg && p.Has(python.FlagStar|python.FlagDoubleStar) {
			return none
		}
		arg = arg.Next()
	}
	if !arg.IsNil() {
		return none
	}
	return call.First()
}

// resolve returns the symbol that a name or a dotted name spells, or zero.
func (r referrer) resolve(n python.Node) symbol {
	if n.Kind() == python.Attribute {
		if base := r.resolve(n.First()); !base.IsZero() {
			return symbol{Module: base.String(), Name: n.Name()}
		}
	}
	if n.Kind() != python.Name || n.Symbol() == nil {
		return symbol{}
	}
	binding := n.Symbol().Bindings()[0]
	if binding.Kind() != python.Alias {
		if n.Symbol().Scope().Kind != python.ModuleScope || binding.Kind() == python.Name {
			return symbol{} // a parameter, or a variable whose value is only copied
		}
		return symbol{Module: r.module, Name: n.Name()}
	}
	path, _ := binding.First().Path()
	switch stmt := binding.Parent(); {
	case stmt.Kind() == python.ImportFrom:
		module, dots := stmt.First().Path()
		return symbol{Module: dotted.Absolute(r.pkg, dots, module), Name: path}
	case binding.Last().Exists():
		return symbol{Module: path}
	}
	return symbol{Module: binding.Name()}
}
