// Package refs lists the places where a Python file reaches into a host, and
// describes what guards them.
//
// It knows Python's forms and nothing about what has moved; package analyze
// judges the references, and package edit rewrites them.
package refs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// Form is the way in which a reference is written.
type Form uint8

// The forms, each with the kind of its Ref.Node.
const (
	FromImport   Form = iota // Alias: n in "from m import n"
	ImportModule             // Alias or ImportFrom: m in "import m" or "from m import n"
	NamedModule              // Call, Subscript or Compare: import_module("m"), sys.modules["m"]
	Attribute                // Attribute: m.n
	ByName                   // Call or Subscript: getattr(m, "n"), patch.object(m, "n"), vars(m)["n"]
	DottedTarget             // String: patch("m.n")
	StarName                 // Name, or String in __all__: n after "from m import *"
	Annotation               // String: x: "m.n"
	StubName                 // any: a name given to a stand-in for m
	StubModule               // any: a stand-in for m itself
	InString                 // String: code or a dotted path in any other string
	SourcePath               // String: "m/sub.py"
)

// Ref is one reference to a host's module, or to a name in one.
type Ref struct {
	Symbol manifest.Symbol
	Form   Form
	Node   syntax.Node
	// Span covers the name, or for a module its path. For a name given by an
	// expression other than a plain literal, it covers that and Computed is set.
	syntax.Span
	Computed bool
	// Base is the expression for the module, and Values all that it may be.
	// In a string there is no such node, and BaseSpan alone says where it is written.
	Base     syntax.Node
	BaseSpan syntax.Span
	Values   flow.Values
	// Indirect marks a DottedTarget that gets to the module through a variable of the project. Rest is what follows the name there.
	Indirect bool
	Rest     string
	// Patch marks a write to the name.
	Patch bool
	// Soft marks a form that does not raise when the name is absent.
	Soft bool
	// Defaulted marks a StarName that has a value from before the star, and keeps that when the name is absent.
	Defaulted bool
	// NoModule may be set by whoever finds that the name's module is gone too, which changes the exception.
	NoModule bool

	// Plain marks a StubModule that is a bare module, and so has only the names that it is given. Blocks marks one that is None.
	Plain, Blocks bool

	quoted *Ref
}

// Watch says which references are worth listing.
type Watch interface {
	// Owns reports whether a top-level module is the host's.
	Owns(root string) bool
	// Watches reports whether an attribute with this name could be a finding.
	Watches(name string) bool
}

type collector struct {
	flow  *flow.Flow
	file  *syntax.File
	watch Watch
	// narrower is the watch, if it is one.
	narrower NarrowWatch
	refs     []Ref
	// spoken holds the strings that a call has given a meaning, which are then not prose.
	spoken []syntax.Node
	// imported is what the file's import statements bind of the host. The others are what narrow makes of that.
	imported  []Import
	members   []string
	anyMember bool
	// called holds the calls that may make a reference, and runsCode says that one may be of eval or exec.
	called   []syntax.Node
	runsCode bool
}

// A Lister lists the references of one file after another in the same memory. The zero value is ready to use.
type Lister struct{ last collector }

// Collect returns the file's references in source order.
func Collect(flow *flow.Flow, watch Watch) []Ref { return new(Lister).Collect(flow, watch) }

// Collect is like the function [Collect], but the result is valid only until the next call.
func (l *Lister) Collect(flow *flow.Flow, watch Watch) []Ref {
	c := &l.last
	*c = collector{flow: flow, file: flow.File, watch: watch, refs: c.refs[:0], spoken: c.spoken[:0], imported: c.imported[:0], called: c.called[:0], members: c.members[:0]}
	c.narrower, _ = watch.(NarrowWatch)
	c.runsCode = c.givesString("eval") || c.givesString("exec")
	c.moduleTable() // first, as it marks the stubs that change what later names mean
	c.imports()
	c.starNames()
	c.members, c.anyMember = c.narrow()
	for n := range c.attributes {
		c.attribute(n)
	}
	c.called = c.calls(c.called)
	for _, n := range c.called {
		c.call(n)
	}
	slices.SortFunc(c.spoken, syntax.Node.Compare)
	if c.runsCode {
		for n := range c.file.Nodes(syntax.String) {
			c.text(n)
		}
	} else {
		for n := range c.file.Texts() {
			c.text(n)
		}
	}
	sortByStart(c.refs)
	return c.refs
}

// givesString reports whether a string follows some use of a name, as its first argument does.
func (c *collector) givesString(function string) bool {
	for n := range c.file.Occurrences(function) {
		if n.Next().Kind() == syntax.String {
			return true
		}
	}
	return false
}

// sortByStart is a stable sort that moves each Ref, which is large, only once.
func sortByStart(refs []Ref) {
	type place struct{ start, index int }
	order, sorted := make([]place, 0, 256), true
	for i := range refs {
		order, sorted = append(order, place{refs[i].Start, i}), sorted && (i == 0 || refs[i-1].Start <= refs[i].Start)
	}
	if sorted {
		return
	}
	slices.SortFunc(order, func(a, b place) int { return cmp.Or(a.start-b.start, a.index-b.index) })
	for i := range order {
		if order[i].index == i {
			continue
		}
		first, to := refs[i], i
		for from := order[to].index; from != i; to, from = from, order[from].index {
			refs[to], order[to].index = refs[from], to
		}
		refs[to], order[to].index = first, to
	}
}

func (c *collector) owned(path string) bool { return c.watch.Owns(dotted.Root(path)) }

// AttributeSpan covers the name of an Attribute as it is written, which may be longer than its normal form.
func AttributeSpan(n syntax.Node) syntax.Span {
	return syntax.Span{Start: n.Start() + strings.LastIndexAny(n.Text(), ". \t\f\r\n") + 1, End: n.End()}
}

// keywordSpan does the same for a Keyword.
func keywordSpan(n syntax.Node) syntax.Span {
	return syntax.Span{Start: n.Start(), End: n.Start() + strings.IndexAny(n.Text(), "=#\\ \t\f\r\n")}
}

// member lists ref, which lacks its Symbol, once for each host module that ref.Values holds.
func (c *collector) member(ref Ref, name string) {
	var seen []string
	for _, v := range ref.Values {
		stub := v.Kind == flow.Stub && ref.Patch
		if v.Kind != flow.Path && !stub || !c.owned(v.Text) || slices.Contains(seen, v.Text) {
			continue
		}
		seen = append(seen, v.Text)
		one := ref
		one.Symbol = manifest.Symbol{Module: v.Text, Name: name}
		if stub {
			one.Form, one.Patch = StubName, false
		}
		c.refs = append(c.refs, one)
	}
}

func (c *collector) attribute(n syntax.Node) {
	name, base := n.Name(), n.First()
	if name == "__dict__" {
		c.namespace(n, base)
	}
	stored := n.Has(syntax.FlagStore)
	if stored {
		c.swappedMember(n, base, name)
	}
	if !c.watchesMember(name) || base.Kind() == syntax.Name && base.Name() == "self" {
		return
	}
	values := c.flow.Of(base)
	if !values.Has(flow.Path) && !values.Has(flow.Stub) {
		return
	}
	c.member(Ref{
		Form: Attribute, Node: n, Span: AttributeSpan(n),
		Base: base, BaseSpan: base.Span(), Values: values,
		Patch: stored || n.Has(syntax.FlagDelete),
		Soft:  stored && n.Parent().Kind() != syntax.AugAssign,
	}, name)
}
