package flow

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// Argument returns the argument of a Call at the given position or with the
// given keyword. It is nil if there is none, or if a * hides the position.
func Argument(call syntax.Node, position int, keyword string) syntax.Node {
	i := 0
	for arg := range call.Arguments() {
		switch arg.Kind() {
		case syntax.Keyword:
			if arg.Name() == keyword {
				return arg.Value()
			}
		case syntax.Starred, syntax.DoubleStarred:
			position = -1
		default:
			if i == position {
				return arg
			}
			i++
		}
	}
	return syntax.Node{}
}

// IsBuiltinCall reports whether call calls the builtin with that name.
func IsBuiltinCall(call syntax.Node, name string) bool {
	callee := call.Callee()
	return call.Kind() == syntax.Call && callee.Kind() == syntax.Name && callee.Name() == name && callee.Symbol() == nil
}

// ImportCall returns the argument that names the module, if call imports one by name.
func (f *Flow) ImportCall(call syntax.Node) syntax.Node {
	callee := call.Callee()
	switch name := callee.Name(); {
	case name == "__import__":
		if level := Argument(call, 4, "level"); !level.IsNil() && level.Text() != "0" {
			return syntax.Node{}
		}
	case name == "importorskip":
		return Argument(call, 0, "modname")
	case name != "import_module" && !slices.Contains(f.importerAliases(), name), !f.Is(callee, "importlib.import_module"):
		return syntax.Node{}
	}
	return Argument(call, 0, "name")
}

// importerAliases returns the other names that the file gives import_module, so that few calls need resolving.
func (f *Flow) importerAliases() []string {
	if f.importers == nil {
		f.importers = []string{}
		if !f.File.HasName("import_module") {
			return nil
		}
		for alias := range f.File.Nodes(syntax.Alias) {
			if alias.Rename().Exists() && alias.Imported().Text() == "import_module" {
				f.importers = append(f.importers, alias.Name())
			}
		}
		for assign := range f.File.Nodes(syntax.Assign) {
			if assign.Value().Name() == "import_module" {
				f.importers = append(f.importers, assign.Target().Name())
			}
		}
	}
	return f.importers
}

func (f *Flow) call(n syntax.Node) Values {
	callee := n.Callee()
	if name := f.ImportCall(n); !name.IsNil() {
		return f.importCall(n, name)
	}
	if IsBuiltinCall(n, "getattr") {
		return f.getattr(n)
	}
	return f.eval(callee).flatMap(func(v Value) Values {
		switch v.Kind {
		case Func:
			if f.importsArgument(v.Node) {
				return f.throughImporter(n)
			}
			return f.returned(v.Node)
		case Instance:
			return Values{v}
		case Path:
			return f.callPath(n, v.Text)
		}
		return unknown()
	})
}

func (f *Flow) importCall(call, name syntax.Node) Values {
	modules := f.modulesNamed(name)
	if call.Callee().Name() != "__import__" {
		pkg, _ := Argument(call, 1, "package").StringValue()
		return modules.flatMap(func(v Value) Values {
			if v.Kind == Path {
				v.Text = f.CallImported(call, v.Text)
			}
			if path := strings.TrimLeft(v.Text, "."); v.Kind == Path && pkg != "" {
				v.Text = dotted.Absolute(pkg, len(v.Text)-len(path), path)
			}
			return Values{v}
		})
	}
	if ReturnsLeaf(call) {
		return modules
	}
	return modules.flatMap(func(v Value) Values {
		v.Text = dotted.Root(v.Text)
		return Values{v}
	})
}

// ReturnsLeaf reports whether an ImportCall returns the module that it names.
// Without a fromlist, __import__ returns the top package instead.
func ReturnsLeaf(call syntax.Node) bool {
	if call.Callee().Name() != "__import__" {
		return true
	}
	list := Argument(call, 3, "fromlist")
	empty := (list.Kind() == syntax.List || list.Kind() == syntax.Tuple) && list.First().IsNil()
	return !list.IsNil() && !empty && list.Text() != "None"
}

func (f *Flow) getattr(call syntax.Node) Values {
	base := f.eval(Argument(call, 0, ""))
	out := f.eval(Argument(call, 1, "")).flatMap(func(name Value) Values {
		if name.Kind != Str {
			return unknown()
		}
		return f.attribute(base, name.Text)
	})
	if fallback := Argument(call, 2, ""); !fallback.IsNil() {
		out = out.union(f.eval(fallback))
	}
	return out
}

// callPath returns the result of calling something imported.
func (f *Flow) callPath(call syntax.Node, path string) Values {
	switch path {
	case "importlib.reload":
		return f.eval(Argument(call, 0, "module")).with(HasSideEffects)
	case "typing.cast":
		return f.eval(Argument(call, 1, "val"))
	case "sys.modules.get":
		otherwise := Values{{Kind: None}}
		if fallback := Argument(call, 1, ""); !fallback.IsNil() {
			otherwise = f.eval(fallback)
		}
		return f.modulesNamed(Argument(call, 0, "")).union(otherwise)
	case "types.ModuleType":
		if names, _ := f.Strings(Argument(call, 0, "name")); len(names) == 1 {
			return Values{{Kind: Stub, Text: names[0]}}
		}
		return unknown()
	}
	if f.project.host(dotted.Root(path)) {
		return unknown()
	}
	if name, _ := Argument(call, 0, "").StringValue(); f.project.host(dotted.Root(name)) && f.settle(pathValue(path, 0)).Has(importer) {
		return f.throughImporter(call)
	}
	return pathValue(join(path, callStep), 0) // it may be a getter in another file
}

// importsArgument reports whether def is a helper that returns the module named by its first argument.
// Each call of one is evaluated by itself; merging them would mix up the callers' modules.
func (f *Flow) importsArgument(def syntax.Node) bool {
	if def.Kind() != syntax.FunctionDef || !f.File.HasName("import_module") && !f.File.HasName("__import__") {
		return false
	}
	param := def.AsDef().Params.First()
	if !classOf(def).IsNil() {
		param = param.Next()
	}
	for use := range param.Symbol().Uses() {
		call := use.Parent()
		if call.Kind() != syntax.Call || f.ImportCall(call) != use || !ReturnsLeaf(call) {
			continue
		}
		if call.Parent().Kind() == syntax.Return {
			return true
		}
		if call.Parent().Kind() == syntax.Assign {
			for held := range call.Parent().Target().Symbol().Uses() {
				if held.Parent().Kind() == syntax.Return {
					return true
				}
			}
		}
	}
	return false
}

// throughImporter returns the result of such a helper. Most give None when the import fails.
func (f *Flow) throughImporter(call syntax.Node) Values {
	return f.modulesNamed(Argument(call, 0, "")).with(HasSideEffects).union(Values{{Kind: None}})
}
