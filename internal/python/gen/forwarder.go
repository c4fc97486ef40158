package gen

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python/surface"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// A forwarder is a name that only stands for another.
type forwarder struct {
	to   symbol
	kind string // in the words of a row's evidence
	// decorators names those of a wrapper, which do no harm if its target has them too.
	decorators []string
}

const (
	aliasKind   = "alias"
	wrapperKind = "wrapper"
)

// A referrer resolves the expressions of one module, which lies in the package pkg.
type referrer struct{ module, pkg string }

// forwarder recognises "old = new", "new = old = value", and a function that hands its arguments to another.
func (r referrer) forwarder(name string, stmt syntax.Node) (forwarder, bool) {
	fw, target := forwarder{kind: aliasKind}, stmt.Last()
	switch first := stmt.First(); {
	case stmt.Kind() == syntax.FunctionDef:
		fw.kind, target = wrapperKind, wrapped(stmt)
		fw.decorators = slices.DeleteFunc(decoratorNames(stmt), func(name string) bool { return strings.Contains(name, "deprecat") })
	case first.Kind() != syntax.Name:
		return forwarder{}, false
	case first.Name() != name:
		if !slices.ContainsFunc(slices.Collect(stmt.Children()), func(n syntax.Node) bool { return n.Kind() == syntax.Name && n.Name() == name }) {
			return forwarder{}, false // it is unpacked from the value
		}
		target = first
	}
	to := r.resolve(target)
	fw.to = symbol{Module: strings.Clone(to.Module), Name: strings.Clone(to.Name)}
	return fw, !to.IsZero()
}

func decoratorNames(def syntax.Node) (names []string) {
	for decorator := range def.AsDef().Decorators.Children() {
		if decorator.Kind() == syntax.Call {
			decorator = decorator.Callee()
		}
		names = append(names, strings.Clone(decorator.Name()))
	}
	return names
}

// wrapped returns the function to which def passes each of its parameters, doing nothing else but import and warn.
func wrapped(def syntax.Node) (none syntax.Node) {
	last := def.Body().Last()
	for stmt := range def.Body().Children() {
		if stmt != last && !surface.IsWarning(stmt) && !syntax.IsDocstring(stmt) && !syntax.IsImport(stmt) {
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
	if n.Kind() != syntax.Name {
		return symbol{}
	} else if n.Symbol() == nil {
		return symbol{Module: r.module, Name: n.Name()} // a star import may bring it
	}
	binding := n.Symbol().Bindings()[0]
	if binding.Kind() != syntax.Alias {
		if n.Symbol().Scope().Kind != syntax.ModuleScope || binding.Kind() == syntax.Name && !holdsObject(n.Symbol()) {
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

// holdsObject reports whether a variable is set once, to what a name or a call gives. A literal may equal another by chance.
func holdsObject(variable *syntax.Symbol) bool {
	kind := variable.Bindings()[0].Parent().Value().Kind()
	return len(variable.Bindings()) == 1 && (kind == syntax.Name || kind == syntax.Attribute || kind == syntax.Call)
}
