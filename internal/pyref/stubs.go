package pyref

import (
	"github.com/hermes-compat/hermes-compat/internal/manifest"
	"github.com/hermes-compat/hermes-compat/internal/pyflow"
	"github.com/hermes-compat/hermes-compat/internal/python"
)

// moduleTable lists the uses of sys.modules: reads of a module, and stubs put in its place.
func (c *collector) moduleTable() {
	var tables []python.Node
	for n := range c.file.Named("modules") {
		if c.flow.Is(n, "sys.modules") {
			tables = append(tables, n)
		}
	}
	for n := range c.file.Named("dict") {
		if text, _ := n.Next().StringValue(); n.Kind() == python.Attribute && text == "sys.modules" {
			tables = append(tables, n.Next())
		}
	}
	for _, table := range tables {
		c.tableUse(table)
	}
}

func (c *collector) tableUse(table python.Node) {
	switch n := table.Parent(); n.Kind() {
	case python.Subscript:
		if n.Has(python.FlagStore) {
			c.stub(n.Last(), n.Parent().Last())
		} else if !n.Has(python.FlagDelete) {
			c.namedModule(Ref{Form: NamedModule, Node: n}, n.Last())
		}
	case python.Compare:
		c.namedModule(Ref{Form: NamedModule, Node: n, Soft: true}, n.First())
	case python.Attribute:
		switch call := n.Parent(); {
		case call.Kind() != python.Call:
		case n.Name() == "get":
			c.namedModule(Ref{Form: NamedModule, Node: call, Soft: true}, pyflow.Argument(call, 0, ""))
		case n.Name() == "setdefault":
			c.stub(pyflow.Argument(call, 0, ""), pyflow.Argument(call, 1, ""))
		case n.Name() == "update":
			c.stubs(pyflow.Argument(call, 0, ""))
		}
	case python.Call:
		switch n.First().Name() {
		case "setitem":
			c.stub(pyflow.Argument(n, 1, "name"), pyflow.Argument(n, 2, "value"))
		case "dict":
			c.stubs(pyflow.Argument(n, 1, "values"))
		}
	}
}

// stubs lists the entries of a dictionary, written out or in a variable, that goes into sys.modules.
func (c *collector) stubs(dict python.Node) {
	if dict.Kind() == python.Name {
		for _, b := range c.flow.Reaching(dict.Symbol(), dict) {
			if value := b.Parent().Last(); b.Kind() == python.Name && value.Kind() == python.Dict {
				c.stubs(value)
			}
		}
	}
	for entry := range dict.Children() {
		if entry.Kind() == python.KeyValue {
			c.stub(entry.First(), entry.Last())
		}
	}
}

// stub lists an object that takes the place of the module named by key, and the names that it is made with.
func (c *collector) stub(key, object python.Node) {
	values := c.flow.Of(object)
	names, _ := c.flow.Strings(key)
	if len(names) == 1 && values.Index(names[0]) >= 0 || len(values) == 1 && values[0].Kind == pyflow.None {
		return // it puts the real module back, or blocks it
	}
	c.namedModule(Ref{Form: StubModule, Node: key}, key)
	if len(names) != 1 || !c.owned(names[0]) {
		return
	}
	ref := Ref{Form: StubName, Node: object, Values: pyflow.Values{{Kind: pyflow.Stub, Text: names[0]}}, Patch: true}
	made := []python.Node{object}
	if object.Kind() == python.Name {
		c.flow.MarkStub(object, names[0])
		for _, b := range c.flow.Reaching(object.Symbol(), object) {
			made = append(made, b.Parent().Last())
		}
	}
	for _, call := range made {
		if call.Kind() == python.Call {
			c.keywords(call, ref)
		}
	}
	for _, v := range values {
		if v.Kind != pyflow.Instance {
			continue
		}
		for def := range v.Node.Last().Children() {
			if def.Kind() == python.FunctionDef {
				ref.Span = def.Child(1).Span()
				c.member(ref, def.Name())
			}
		}
	}
}

// stubFactory lists the keywords of a helper such as fake_module("m", n=...).
func (c *collector) stubFactory(call python.Node) {
	first := call.First().Next()
	if first.Kind() != python.String || call.Last().Kind() != python.Keyword || !c.file.HasName("ModuleType") {
		return
	}
	module, _ := first.StringValue()
	if !c.owned(module) || !c.flow.Of(call.First()).Has(pyflow.Func) {
		return
	}
	for arg := range call.Children() {
		if arg.Kind() == python.Keyword {
			c.refs = append(c.refs, Ref{
				Symbol: manifest.Symbol{Module: module, Name: arg.Name()}, Form: StubName, Node: call,
				Span: keywordSpan(arg),
			})
		}
	}
}
