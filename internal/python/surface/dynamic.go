package surface

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

const bindsAtRunTime = "it binds names at run time"

// readDynamic accounts for the names that a module binds other than by statements.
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
		if getters = append(getters, def); r.presenceAt(def) == resolve.Leaving {
			continue
		}
		if r.getter == nil {
			r.getter = &getter{served: map[string]*serving{}}
		}
		if def.Kind() == syntax.FunctionDef {
			r.declarer.readGetter(r.getter, def)
		} else if r.getter.factory = r.declarer.factoryOf(def); r.getter.factory.IsZero() {
			r.getter.open = true
		}
		for name := range r.getter.served {
			r.set(name, Name{Presence: resolve.Unknown})
		}
	}
	for _, name := range [...]string{"globals", "exec", "vars", "locals"} {
		for n := range r.file.Occurrences(name) {
			call := n.Parent()
			inGetter := slices.ContainsFunc(getters, func(def syntax.Node) bool { return def.Contains(n) })
			ownNames := name == "globals" || n.Scope().Kind == syntax.ModuleScope && (name == "exec" || call.Last() == n)
			if call.Callee() == n && ownNames && !inGetter && r.presenceAt(n) == resolve.Present {
				r.namespaceUse(call, 0)
			}
		}
	}
	for n := range r.file.Occurrences("__name__") {
		// sys.modules[__name__], replaced or written to.
		if self := n.Parent(); self.Kind() == syntax.Subscript && self.Object().Name() == "modules" && r.presenceAt(n) == resolve.Present {
			user := self.Parent()
			if self.Has(syntax.FlagStore) || user.Has(syntax.FlagStore) || user.First().Name() == "setattr" ||
				user.Kind() == syntax.Assign && r.file.HasName("setattr") {
				r.unknown = cmp.Or(r.unknown, bindsAtRunTime)
			}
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

// namespaceUse judges what is done with the module's own dictionary, through the variables and local functions that get it.
func (r *moduleReader) namespaceUse(n syntax.Node, depth int) {
	const deepest = 3
	user := n.Parent()
	holder := holderOf(n)
	switch {
	case n.Callee().Name() == "exec":
	case user.Kind() == syntax.Subscript && user.Has(syntax.FlagStore):
		if r.bindKeys(user.Index()) {
			return
		}
	case slices.Contains([]syntax.Kind{syntax.Subscript, syntax.Compare, syntax.For, syntax.CompFor, syntax.DoubleStarred, syntax.Binary}, user.Kind()),
		slices.Contains([]string{"get", "items", "keys", "values", "copy"}, user.Name()),
		slices.Contains([]string{"__import__", "eval", "list", "set", "sorted", "dict", "len", "get_type_hints", "format_map"}, user.Callee().Name()):
		return
	case user.Name() == "update" && user.Next().Kind() == syntax.Dict && user.Next().Next().IsNil():
		if r.bindKeys(user.Next()) {
			return
		}
	case holder != nil && depth < deepest:
		for use := range holder.Uses() {
			r.namespaceUse(use, depth+1)
		}
		return
	}
	if n.Callee().Name() != "exec" && loadsOnDemand(n) {
		r.quotedNames()
	} else {
		r.unknown = cmp.Or(r.unknown, bindsAtRunTime)
	}
}

// holderOf returns the variable that a value is assigned to, or the parameter of a function of the same file that it is passed as.
func holderOf(value syntax.Node) *syntax.Symbol {
	user := value.Parent()
	if user.Kind() == syntax.Assign && user.Child(1) == value && user.Value() == value && user.Target().Kind() == syntax.Name {
		return user.Target().Symbol()
	}
	if b := user.Callee().Symbol().Bindings(); len(b) == 1 && user.Child(1) == value {
		if param := b[0].AsDef().Params.First(); !param.Has(syntax.FlagStar) {
			return param.Symbol()
		}
	}
	return nil
}

// bindKeys binds the names that a key may be, and reports whether it could tell: a literal, or the variable of a loop over literals.
func (r *moduleReader) bindKeys(key syntax.Node) bool {
	presence := resolve.Present
	if key.Kind() == syntax.Name {
		loop := key.Enclosing(syntax.For)
		if target := loop.AsFor().Target; target.Kind() != syntax.Name || target.Name() != key.Name() || len(key.Symbol().BindingsIn(loop)) != 1 {
			return false
		}
		if key.Statement().Parent() != loop.AsFor().Body {
			presence = resolve.Unknown
		}
		key = loop.AsFor().Iterable
	}
	entries, complete := entriesOf(key, 0)
	for _, e := range entries {
		r.set(e.key, Name{Presence: presence})
	}
	return complete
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
