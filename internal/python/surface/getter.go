package surface

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// A getter is what a module's __getattr__ serves.
type getter struct {
	// served holds the keys that it looks a name up among: the name, or its path as "module:name" or "module.name".
	served map[string]*serving
	// forwards holds the modules in which it looks for any name.
	forwards []serving
	// factory is the function that made it, or made the one that it leaves the other names to.
	factory reference
	// refusals are the tables of names for which it raises an error with a message.
	refusals []reference
	// open is set if it may serve any other name.
	open bool
}

// A serving is how a getter serves one name.
type serving struct {
	// deprecated says that it warns, and returned that a branch for this name alone returns something.
	deprecated, returned bool
	// target is what is returned. Where that is computed, texts has the strings in the name's entry of a table.
	target reference
	texts  []string
}

// A getterReader reads one function that is given a name.
type getterReader struct {
	declarer
	*getter
	def syntax.Node
	// lookups holds the uses of the name that seek it among keys.
	lookups []syntax.Node
	// deciding holds each "if" on a look-up of the name, or on the result of one.
	deciding map[syntax.Node]bool
	// alwaysWarns says that it warns whatever the name.
	alwaysWarns bool
}

func (r declarer) readGetter(g *getter, def syntax.Node) {
	x := getterReader{declarer: r, getter: g, def: def, deciding: map[syntax.Node]bool{}}
	uses := asked(def)
	for _, use := range uses {
		if soughtIn(use).IsNil() {
			continue
		}
		x.lookups = append(x.lookups, use)
		for _, n := range slices.AppendSeq([]syntax.Node{use}, use.Statement().Target().Symbol().Uses()) {
			if stmt := n.Statement(); stmt.Kind() == syntax.If {
				x.deciding[stmt] = true
			}
		}
	}
	x.alwaysWarns = x.warns(def.Body())
	for _, use := range uses {
		call := use.Parent()
		fetches := call.Child(2) == use && (call.Callee().Name() == "getattr" || call.Callee().Name() == "hasattr")
		switch {
		case !soughtIn(use).IsNil():
			x.lookup(use)
		case x.guarded(use), onlySays(use):
		case fetches && !r.refer(call.Child(1)).IsZero():
			g.forwards = append(g.forwards, serving{deprecated: x.alwaysWarns, target: r.refer(call.Child(1))})
		case call.Child(1) == use && !r.factoryOf(call.Callee()).IsZero():
			g.factory = r.factoryOf(call.Callee())
		default:
			g.open = true
		}
	}
	for _, stmt := range within(def, syntax.Return) {
		if !x.guarded(stmt) && len(g.forwards) == 0 && !slices.ContainsFunc(uses, stmt.Contains) {
			g.open = true
		}
	}
	g.open = g.open || !syntax.Leaves(def.Body())
}

// asked returns the uses of a getter's argument, and of the variables that hold a string made from it.
func asked(def syntax.Node) []syntax.Node {
	uses := slices.Collect(def.AsDef().Params.First().Symbol().Uses())
	for _, use := range slices.Clone(uses) {
		if stmt := use.Statement(); stmt.Kind() == syntax.Assign && stmt.Value() == use.Parent() && stmt.Value().Kind() == syntax.String {
			uses = slices.AppendSeq(uses, stmt.Target().Symbol().Uses())
		}
	}
	return uses
}

// onlySays reports whether a use of the name ends up in a message, or in a variable that [asked] follows.
func onlySays(use syntax.Node) bool {
	stmt := use.Statement()
	return stmt.Kind() == syntax.Raise || IsWarning(stmt) ||
		stmt.Kind() == syntax.Assign && stmt.Value() == use.Parent() && stmt.Value().Kind() == syntax.String && stmt.Target().Kind() == syntax.Name
}

// IsWarning reports whether a statement only issues a warning.
func IsWarning(stmt syntax.Node) bool {
	name := stmt.Value().Callee().Name()
	return stmt.Kind() == syntax.ExprStmt && name != "warning" && !strings.HasSuffix(name, "warnings") &&
		(strings.Contains(name, "warn") || strings.Contains(name, "deprecat"))
}

// factoryOf returns f for a variable that is set once, to the result of calling f.
func (r declarer) factoryOf(variable syntax.Node) reference {
	if b := variable.Symbol().Bindings(); len(b) == 1 && b[0].Parent().Kind() == syntax.Assign {
		return r.refer(b[0].Parent().Value().Callee())
	}
	return reference{}
}

// soughtIn returns the literal or table that a use of the name is compared with or looked up in, or nil.
func soughtIn(use syntax.Node) (table syntax.Node) {
	switch user := use.Parent(); {
	case user.Kind() == syntax.Compare && user.First() == use:
		return user.Last()
	case user.Index() == use && !user.Has(syntax.FlagStore):
		return user.Object()
	case user.Callee().Name() == "get" && user.Child(1) == use && (user.Child(2).IsNil() || user.Child(2).Text() == "None"):
		return user.Callee().Object()
	}
	return table
}

// isMiss reports whether a test is true when a look-up has found nothing.
func isMiss(test syntax.Node) bool {
	text := test.Text()
	return test.Kind() == syntax.Not || strings.Contains(text, " is None") || strings.Contains(text, " not in ") || strings.Contains(text, " != ")
}

// branch returns the block around n that runs only for the names which a look-up found, or nil.
func (x getterReader) branch(n syntax.Node) syntax.Node {
	for ; n != x.def; n = n.Parent() {
		if stmt := n.Parent(); x.deciding[stmt] && n != stmt.AsIf().Test && (n == stmt.AsIf().Then) != isMiss(stmt.AsIf().Test) && n.Kind() == syntax.Block {
			return n
		}
	}
	return syntax.Node{}
}

// guarded reports whether n runs only once a look-up has found the name.
func (x getterReader) guarded(n syntax.Node) bool {
	if !x.branch(n).IsNil() {
		return true
	}
	for stmt := range x.def.Body().Children() {
		indexes := func(use syntax.Node) bool {
			return stmt.Contains(use) && use.Parent().Kind() == syntax.Subscript && use.End() < n.Start()
		}
		if x.deciding[stmt] && isMiss(stmt.AsIf().Test) && syntax.Leaves(stmt.AsIf().Then) && stmt.End() <= n.Start() ||
			stmt.Kind() == syntax.Assign && slices.ContainsFunc(x.lookups, indexes) {
			return true
		}
		if stmt.Kind() == syntax.Try && slices.ContainsFunc(x.lookups, indexes) && !slices.ContainsFunc(slices.Collect(stmt.AsTry().Handlers()),
			func(h syntax.Node) bool { return h.Body().Last().Kind() != syntax.Raise }) {
			return true
		}
	}
	return false
}

// warns reports whether a block warns, other than in a branch of its own for some names.
func (x getterReader) warns(block syntax.Node) (found bool) {
	block.Walk(func(n syntax.Node) bool {
		found = found || IsWarning(n) && (x.branch(n).IsNil() || x.branch(n) == block)
		return !found
	})
	return found
}

// lookup records the keys among which a use seeks the name.
func (x getterReader) lookup(use syntax.Node) {
	table, block := soughtIn(use), x.def.Body()
	if stmt := use.Statement(); stmt.AsIf().Test.Contains(use) && !isMiss(stmt.AsIf().Test) {
		block = stmt.AsIf().Then
	} else if own := x.branch(use); !own.IsNil() {
		block = own
	}
	returns := slices.DeleteFunc(within(x.def, syntax.Return), func(n syntax.Node) bool { return !block.Contains(n) })
	if len(returns) == 0 && syntax.Leaves(block) {
		x.refusals = append(x.refusals, x.refer(table))
		return
	}
	entries, ok := entriesOf(table, 0)
	if !ok && !x.guarded(use) && !isOwnNamespace(table) {
		x.open = true
	}
	warns := x.alwaysWarns || block != x.def.Body() && x.warns(block)
	for _, e := range entries {
		s := x.served[e.key]
		if s == nil {
			s = &serving{}
			x.served[e.key] = s
		}
		if s.deprecated = s.deprecated || warns; len(s.texts) == 0 {
			s.texts = e.texts
		}
		if len(returns) == 1 && block != x.def.Body() && table.Kind() == syntax.String {
			s.returned, s.target = true, x.refer(returns[0].Value())
		} else if e.value.Exists() && s.target.IsZero() {
			s.target = x.refer(e.value)
		}
	}
}

// isOwnNamespace reports whether a table is the dictionary of the module that is asked, which has nothing new to give.
func isOwnNamespace(table syntax.Node) bool {
	if b := table.Symbol().Bindings(); len(b) == 1 {
		table = b[0].Parent().Value()
	}
	return table.Text() == "globals()" || table.Name() == "__dict__" && table.Object().Object().Name() == "modules"
}

// An entry is one key of a table, with its value and the strings in that.
type entry struct {
	key   string
	value syntax.Node
	texts []string
}

// entriesOf returns the keys of a table that are written out in its module, and whether those are all.
func entriesOf(n syntax.Node, depth int) (entries []entry, complete bool) {
	const deepest = 6
	switch kind := n.Kind(); {
	case depth > deepest:
	case kind == syntax.String:
		if key, ok := n.StringValue(); ok {
			return []entry{{key: strings.Clone(key)}}, true
		}
	case kind == syntax.Name:
		b := n.Symbol().Bindings()
		if len(b) > 0 {
			entries, complete = entriesOf(b[len(b)-1].Parent().Value(), depth+1)
		}
		return entries, complete && len(b) == 1 && !filledLater(n.Symbol())
	case kind == syntax.KeyValue:
		entries, complete = entriesOf(n.Key(), depth+1)
		for i := range entries {
			entries[i].value, entries[i].texts = n.Value(), stringsIn(n.Value())
		}
	case kind == syntax.Dict, kind == syntax.Tuple, kind == syntax.List, kind == syntax.Set, kind == syntax.Paren, kind == syntax.Starred, kind == syntax.DoubleStarred:
		complete = true
		for item := range n.Children() {
			more, ok := entriesOf(item, depth+1)
			entries, complete = append(entries, more...), complete && ok
		}
	case kind == syntax.Call && n.Callee() == n.Last() && (n.Callee().Name() == "keys" || n.Callee().Name() == "items"):
		return entriesOf(n.Callee().Object(), depth+1)
	case kind == syntax.Call && n.Child(1) == n.Last() && slices.Contains([]string{"frozenset", "set", "tuple", "list", "sorted", "dict"}, n.Callee().Name()):
		return entriesOf(n.Last(), depth+1)
	case kind == syntax.DictComp:
		return comprehended(n, depth)
	}
	return entries, complete
}

// comprehended returns the entries of {key: value for variable in table}, where the key is the variable or an f-string of it.
func comprehended(n syntax.Node, depth int) (entries []entry, complete bool) {
	loop, key := n.Child(1).AsFor(), n.First().Key()
	items, complete := entriesOf(loop.Iterable, depth+1)
	if key.Kind() == syntax.Name && key.Name() != loop.Target.Name() && key.Name() != loop.Target.First().Name() {
		// The table is turned inside out: its values are the keys.
		for _, item := range items {
			names, ok := entriesOf(item.value, depth+1)
			for _, name := range names {
				entries = append(entries, entry{key: name.key, texts: []string{item.key}})
			}
			complete = complete && ok
		}
		return entries, complete
	}
	fill := func(text syntax.Node, item string) (string, bool) {
		if text.Kind() == syntax.Name {
			return item, true
		}
		filled := strings.ReplaceAll(strings.Trim(strings.TrimPrefix(text.Text(), "f"), `"'`), "{"+loop.Target.Name()+"}", item)
		return strings.Clone(filled), text.Kind() == syntax.String && !strings.ContainsAny(filled, `{"'`)
	}
	for _, item := range items {
		filled, ok := fill(key, item.key)
		if !ok {
			return nil, false
		}
		e := entry{key: filled}
		if text, ok := fill(n.First().Value(), item.key); ok {
			e.texts = []string{text}
		}
		entries = append(entries, e)
	}
	return entries, complete && n.Child(1) == n.Last()
}

func stringsIn(n syntax.Node) (texts []string) {
	n.Walk(func(part syntax.Node) bool {
		if text, ok := part.StringValue(); ok {
			texts = append(texts, strings.Clone(text))
		}
		return true
	})
	return texts
}

// filledLater reports whether a table gets entries after it is made.
func filledLater(table *syntax.Symbol) bool {
	for use := range table.Uses() {
		if user := use.Parent(); user.Has(syntax.FlagStore) || slices.Contains([]string{"update", "add", "append", "extend", "setdefault"}, user.Name()) {
			return true
		}
	}
	return false
}
