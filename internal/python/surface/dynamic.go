package surface

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// readDynamic accounts for the names that a module binds other than by statements.
// Most such modules serve a fixed table of names, and any other name is still missing there.
func (r *moduleReader) readDynamic() {
	// Each layer of a module has a table of its own.
	for _, table := range r.lazyTables() {
		for entry := range tableOf(r.file, table).Children() {
			name, ok := entry.Key().StringValue()
			module, _ := entry.Value().First().StringValue()
			target, _ := entry.Value().Child(1).StringValue()
			if ok {
				r.set(name, Name{resolve.Leaving, manifest.Symbol{Module: module, Name: target}})
			}
		}
	}
	var getters []syntax.Node
	for _, def := range r.file.Module().Local("__getattr__").Bindings() {
		getters = append(getters, def)
		switch {
		case r.presenceAt(def) == resolve.Leaving:
		case def.Kind() == syntax.FunctionDef && r.servesTable(def):
			r.quotedNames()
		default:
			r.dynamic = true
		}
	}
	for _, name := range [...]string{"globals", "exec", "vars", "locals"} {
		for n := range r.file.Occurrences(name) {
			call := n.Parent()
			inGetter := slices.ContainsFunc(getters, func(def syntax.Node) bool { return def.Contains(n) })
			ownNames := name == "globals" || n.Scope().Kind == syntax.ModuleScope && (name == "exec" || call.Last() == n)
			if call.Callee() == n && ownNames && !inGetter && r.presenceAt(n) == resolve.Present {
				r.namespaceUse(call)
			}
		}
	}
	for n := range r.file.Occurrences("__name__") {
		// sys.modules[__name__], replaced or written to.
		if self := n.Parent(); self.Kind() == syntax.Subscript && self.Object().Name() == "modules" && r.presenceAt(n) == resolve.Present {
			user := self.Parent()
			r.dynamic = r.dynamic || self.Has(syntax.FlagStore) || user.Has(syntax.FlagStore) || user.First().Name() == "setattr" ||
				user.Kind() == syntax.Assign && r.file.HasName("setattr")
		}
	}
}

func (r *moduleReader) lazyTables() (tables []string) {
	for name := range r.Names {
		if strings.HasPrefix(name, LazyTable) {
			tables = append(tables, name)
		}
	}
	slices.Sort(tables)
	return tables
}

// namespaceUse judges what is done with the module's own dictionary.
func (r *moduleReader) namespaceUse(call syntax.Node) {
	literal := func(key syntax.Node) {
		name, ok := key.StringValue()
		if r.dynamic = r.dynamic || !ok; ok {
			r.set(name, Name{Presence: resolve.Present})
		}
	}
	switch user := call.Parent(); {
	case call.Callee().Name() == "exec":
		r.dynamic = true
	case user.Kind() == syntax.Subscript && user.Has(syntax.FlagStore):
		literal(user.Index())
	case user.Kind() == syntax.Subscript, user.Kind() == syntax.Compare, user.Kind() == syntax.For, user.Kind() == syntax.CompFor,
		slices.Contains([]string{"get", "items", "keys", "values", "copy"}, user.Name()):
	case user.Name() == "update" && user.Next().Kind() == syntax.Dict && user.Next().Next().IsNil():
		for entry := range user.Next().Children() {
			literal(entry.First())
		}
	case loadsOnDemand(call):
		r.quotedNames()
	default:
		r.dynamic = true
	}
}

// loadsOnDemand reports whether n is in a function that takes no names from
// its callers and does not run on import: one that loads an optional library.
func loadsOnDemand(n syntax.Node) bool {
	def := n.Scope().Node
	if def.Kind() != syntax.FunctionDef || !def.AsDef().Params.First().IsNil() || !def.AsDef().Decorators.First().IsNil() {
		return false
	}
	for use := range def.Symbol().Uses() {
		if use.Scope().Kind != syntax.FunctionScope {
			return false
		}
	}
	return true
}

// quotedNames marks each identifier that the module quotes, or uses as a keyword, as one that it may bind at run time.
func (r *moduleReader) quotedNames() {
	for n := range r.file.Nodes(syntax.Keyword) {
		if callee := n.Parent().First().Name(); callee == "update" || callee == "dict" {
			r.set(n.Name(), Name{Presence: resolve.Unknown})
		}
	}
	for n := range r.file.Nodes(syntax.String) {
		if text, ok := n.StringValue(); ok && text != "" && !strings.ContainsAny(text, " \n.-/") && r.presenceAt(n) == resolve.Present {
			r.set(text, Name{Presence: resolve.Unknown})
		}
	}
}

// servesTable reports whether a __getattr__ refuses every name that the module does not spell out:
// up to a statement that raises, it only ever looks its argument up among literals.
func (r *moduleReader) servesTable(def syntax.Node) bool {
	param := def.AsDef().Params.First().Symbol()
	looked := false
	for stmt := range def.Body().Children() {
		decides := stmt
		switch stmt.Kind() {
		case syntax.Raise:
			return true
		case syntax.If:
			decides = stmt.AsIf().Test
		}
		for use := range param.Uses() {
			inElse := stmt.Kind() == syntax.If && stmt.AsIf().Else.Contains(use) && use.Statement().Kind() != syntax.Raise
			if decides.Contains(use) || inElse && use.Statement().First().Contains(use) {
				if !r.looksUp(use) {
					return false
				}
				looked = true
			}
		}
		if stmt.Kind() == syntax.If && looked && stmt.AsIf().Then.Last().Kind() == syntax.Raise && isMiss(stmt.AsIf().Test) {
			return true
		}
	}
	return false
}

// isMiss reports whether a test is true when a look-up has found nothing.
func isMiss(test syntax.Node) bool {
	text := test.Text()
	return test.Kind() == syntax.Not || strings.HasSuffix(text, " is None") || strings.Contains(text, " not in ") || strings.Contains(text, " != ")
}

// looksUp reports whether a use of the argument compares it with literals, or finds it in a table of the module's own.
func (r *moduleReader) looksUp(use syntax.Node) bool {
	var table syntax.Node
	switch user := use.Parent(); {
	case user.Kind() == syntax.Compare && user.First() == use:
		table = user.Last()
	case user.Kind() == syntax.Subscript:
		table = user.Object()
	case user.Callee().Name() == "get":
		table = user.Callee().Object()
	}
	return r.isLiteral(table, 0)
}

// isLiteral reports whether every key of a table is written as a literal in the module.
func (r *moduleReader) isLiteral(n syntax.Node, depth int) bool {
	const deepest = 6
	every := func(part func(syntax.Node) syntax.Node) bool {
		for item := range n.Children() {
			if !r.isLiteral(part(item), depth+1) {
				return false
			}
		}
		return true
	}
	switch kind := n.Kind(); {
	case depth > deepest:
		return false
	case kind == syntax.String:
		_, ok := n.StringValue()
		return ok
	case kind == syntax.Name:
		return !r.filledLater(n.Name()) && r.isLiteral(tableOf(r.file, n.Name()), depth+1)
	case kind == syntax.Dict:
		return every(syntax.Node.First)
	case kind == syntax.Tuple, kind == syntax.List, kind == syntax.Set, kind == syntax.Paren:
		return every(func(item syntax.Node) syntax.Node { return item })
	case kind == syntax.Call && n.Callee().Kind() == syntax.Attribute: // TABLE.items()
		return n.Callee() == n.Last() && r.isLiteral(n.Callee().Object(), depth+1)
	case kind == syntax.Call: // frozenset({...})
		return n.Callee().Symbol() == nil && n.Callee().Name() != "dir" && n.Callee().Name() != "vars" && r.isLiteral(n.Last(), depth+1)
	case kind == syntax.DictComp:
		return n.First().Key().Kind() == syntax.Name && r.isLiteral(n.Child(1).AsFor().Iterable, depth+1)
	}
	return false
}

// filledLater reports whether a table gets entries after it is made.
func (r *moduleReader) filledLater(table string) bool {
	for use := range r.file.Module().Local(table).Uses() {
		switch user := use.Parent(); user.Name() {
		case "update", "add", "append", "extend", "setdefault":
			return true
		default:
			if user.Has(syntax.FlagStore) {
				return true
			}
		}
	}
	return false
}
