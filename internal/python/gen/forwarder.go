package gen

import (
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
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
func (r referrer) forwarder(stmt syntax.Node) (forwarder, bool) {
	target, kind := stmt.Last(), aliasKind
	switch {
	case stmt.Kind() == syntax.FunctionDef:
		target, kind = wrapped(stmt), wrapperKind
	case stmt.First().Kind() != syntax.Name:
		return forwarder{}, false
	}
	to := r.resolve(target)
	return forwarder{symbol{Module: strings.Clone(to.Module), Name: strings.Clone(to.Name)}, kind}, !to.IsZero()
}

// wrapped returns the function to which def passes each of its parameters, doing nothing else but import and warn.
func wrapped(def syntax.Node) (none syntax.Node) {
	for decorator := range def.AsDef().Decorators.Children() {
		if !strings.Contains(decorator.Text(), "deprecated") {
			return none
		}
	}
	last := def.Body().Last()
	for stmt := range def.Body().Children() {
		warns := stmt.Kind() == syntax.ExprStmt && stmt.Value().Callee().Name() == "warn"
		if stmt != last && !warns && !syntax.IsDocstring(stmt) && !syntax.IsImport(stmt) {
			return none
		}
	}
	call := last.First()
	if awaits := call.Kind() == syntax.Await; awaits != def.Has(syntax.FlagAsync) {
		return none
	} else if awaits {
		call = call.Value()
	}
	if last.Kind() != syntax.Return || call.Kind() != syntax.Call {
		return none
	}
	arg := call.Child(1)
	for p := range def.AsDef().Params.Children() {
		value := arg
		if arg.Kind() == syntax.Keyword && arg.Name() == p.Name() || arg.Kind() == syntax.Starred && p.Has(syntax.FlagStar) ||
			arg.Kind() == syntax.DoubleStarred && p.Has(syntax.FlagDoubleStar) {
			value = arg.Value()
		}
		if value.Kind() != syntax.Name || value.Name() != p.Name() || value == arg && p.Has(syntax.FlagStar|syntax.FlagDoubleStar) {
			return none
		}
		arg = arg.Next()
	}
	if !arg.IsNil() {
		return none
	}
	return call.Callee()
}

// resolve returns the symbol that a name or a dotted name spells, or zero.
func (r referrer) resolve(n syntax.Node) symbol {
	if n.Kind() == syntax.Attribute {
		if base := r.resolve(n.Object()); !base.IsZero() {
			return symbol{Module: base.String(), Name: n.Name()}
		}
	}
	if n.Kind() != syntax.Name || n.Symbol() == nil {
		return symbol{}
	}
	binding := n.Symbol().Bindings()[0]
	if binding.Kind() != syntax.Alias {
		if n.Symbol().Scope().Kind != syntax.ModuleScope || binding.Kind() == syntax.Name {
			return symbol{} // a parameter, or a variable whose value is only copied
		}
		return symbol{Module: r.module, Name: n.Name()}
	}
	path, _ := binding.Imported().Path()
	switch stmt := binding.Parent(); {
	case stmt.Kind() == syntax.ImportFrom:
		module, dots := stmt.Imported().Path()
		return symbol{Module: dotted.Absolute(r.pkg, dots, module), Name: path}
	case binding.Rename().Exists():
		return symbol{Module: path}
	}
	return symbol{Module: binding.Name()}
}
