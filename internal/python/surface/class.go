package surface

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/signature"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// A class is what a class statement says, without what it inherits.
type class struct {
	name    manifest.Symbol
	bases   []reference
	meta    reference
	members map[string]*Declaration
	// gaps names the ways in which it may get members that it does not spell out.
	gaps []string
	// wrapped says that a decorator may replace it, and fills that as a metaclass it may add names to a class.
	wrapped, fills bool
	// fields are its annotated names, as a dataclass takes them; dataclass says that its constructor is made from them.
	fields    []field
	dataclass bool
}

type field struct {
	signature.Param
	skipped bool // by init=False
}

// Forwards is the gap of a class that has a __getattr__, and UnreadBase the start of that of one with a base outside the tree.
const (
	Forwards   = "__getattr__"
	UnreadBase = "base "
)

func (r declarer) class(def syntax.Node) *class {
	c := &class{name: manifest.Symbol{Module: r.whole.Path, Name: strings.Clone(def.Name())}, members: r.scope(def.Inner())}
	for base := range def.AsDef().Bases.Arguments() {
		switch {
		case base.Kind() == syntax.Subscript:
			c.bases = append(c.bases, r.refer(base.Object()))
		case base.Kind() != syntax.Keyword:
			c.bases = append(c.bases, r.refer(base))
		case base.Name() == "metaclass":
			if c.meta = r.refer(base.Value()); c.meta.IsZero() {
				c.gaps, c.wrapped = append(c.gaps, "metaclass"), true
			}
		}
	}
	keywordOnly := false
	for decorator := range def.AsDef().Decorators.Children() {
		switch name := decoratorName(decorator); {
		case name == "dataclass" && r.fromDataclasses(decorator):
			c.dataclass, keywordOnly = option(decorator, "init").Text() != "False", option(decorator, "kw_only").Text() == "True"
		case !slices.Contains([]string{"final", "total_ordering", "runtime_checkable", "unique"}, name):
			c.gaps, c.wrapped = append(c.gaps, "@"+name), true
		}
	}
	if c.members["__getattr__"] != nil || c.members["__getattribute__"] != nil {
		c.gaps = append(c.gaps, Forwards)
	}
	c.readFields(def, keywordOnly)
	r.readStores(c, def)
	return c
}

// fromDataclasses tells the standard decorator from others of its name.
func (r declarer) fromDataclasses(decorator syntax.Node) bool {
	if decorator.Kind() == syntax.Call {
		decorator = decorator.Callee()
	}
	if decorator.Kind() == syntax.Attribute {
		decorator = decorator.Object()
	}
	return r.whole.Names[decorator.Name()].From.Module == "dataclasses" || r.whole.hadDataclasses[decorator.Name()]
}

// option returns the value of a call's keyword argument.
func option(call syntax.Node, name string) (value syntax.Node) {
	for arg := range call.Children() {
		if arg.Kind() == syntax.Keyword && arg.Name() == name {
			value = arg.Value()
		}
	}
	return value
}

func (c *class) readFields(def syntax.Node, keywordOnly bool) {
	for stmt := range def.Body().Children() {
		if stmt.Target().Name() == "__slots__" {
			c.readSlots(stmt.Value())
		}
		if stmt.Kind() != syntax.AnnAssign || strings.Contains(stmt.Child(1).Text(), "ClassVar") {
			continue
		}
		if stmt.Child(1).Name() == "KW_ONLY" {
			keywordOnly = true
			continue
		}
		value := stmt.Value()
		f := field{Param: signature.Param{Name: strings.Clone(stmt.Target().Name()), ByPosition: !keywordOnly, ByName: true, Default: defaultOf(value)}}
		if value.Callee().Name() == "field" {
			if !option(value, "default").Exists() && !option(value, "default_factory").Exists() {
				f.Default = ""
			}
			if only := option(value, "kw_only"); only.Exists() {
				f.ByPosition = only.Text() != "True"
			}
			f.skipped = option(value, "init").Text() == "False"
		}
		c.fields = append(c.fields, f)
	}
}

func (c *class) readSlots(value syntax.Node) {
	value.Walk(func(n syntax.Node) bool {
		if name, ok := n.StringValue(); ok && c.members[name] == nil {
			c.members[strings.Clone(name)] = &Declaration{}
		} else if n.Kind() == syntax.Name {
			c.gaps = append(c.gaps, "__slots__")
		}
		return true
	})
}

// isReceiver reports whether n is the first parameter of a method.
func isReceiver(n syntax.Node) bool {
	if n.Kind() != syntax.Name {
		return false
	}
	if n.Name() == "self" || n.Name() == "cls" {
		return true
	}
	b := n.Symbol().Bindings()
	return len(b) > 0 && b[0].Kind() == syntax.Param && b[0] == b[0].Parent().First() && b[0].Parent().Parent().Scope().Kind == syntax.ClassScope
}

// readStores adds what the methods set on self.
func (r declarer) readStores(c *class, def syntax.Node) {
	store := func(name string, gives reference) {
		switch d := c.members[name]; {
		case d == nil:
			c.members[strings.Clone(name)] = &Declaration{Stored: true, gives: gives}
		case d.Written != nil:
			*d = Declaration{} // a method that an object may replace
		case d.Stored && d.gives != gives:
			d.gives = reference{}
		}
	}
	computed := false
	def.Body().Walk(func(n syntax.Node) bool {
		switch kind, name := n.Kind(), n.Name(); {
		case kind == syntax.Attribute && n.Has(syntax.FlagStore) && isReceiver(n.Object()):
			store(name, r.held(n))
			computed = computed || name == "__dict__" || name == "__class__"
		case kind == syntax.Attribute && name == "__dict__" && isReceiver(n.Object()), kind == syntax.Call && n.Callee().Name() == "vars":
			use := n.Parent()
			computed = computed || use.Has(syntax.FlagStore) || use.Kind() == syntax.Assign || use.Name() == "update" || use.Name() == "setdefault"
		case kind == syntax.Subscript && n.Has(syntax.FlagStore), kind == syntax.Attribute && (name == "update" || name == "setdefault"):
			c.fills = true
		case kind == syntax.Call && slices.Contains([]string{"setattr", "__setattr__", "update_wrapper", "locals"}, n.Callee().Name()):
			c.fills = true
			if name, ok := n.Child(2).StringValue(); ok {
				store(name, reference{})
			} else if n.Callee().Name() != "setattr" || strings.Contains(n.Child(1).Text(), "self") || isReceiver(n.Child(1)) {
				computed = computed || n.Callee().Name() != "locals" || n.Scope().Kind == syntax.ClassScope
			}
		}
		return true
	})
	if computed {
		c.gaps = append(c.gaps, "setattr")
	}
}

// filled returns the names on which a file calls setattr.
func filled(f *syntax.File) (names []string) {
	for use := range f.Occurrences("setattr") {
		names = append(names, use.Parent().Child(1).Name())
	}
	return names
}
