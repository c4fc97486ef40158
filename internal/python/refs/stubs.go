package refs

import (
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// moduleTable lists the uses of sys.modules: reads of a module, and stubs put in its place.
func (c *collector) moduleTable() {
	var tables []syntax.Node
	for n := range c.file.Named("modules") {
		if c.flow.Is(n, "sys.modules") {
			tables = append(tables, n)
		} else if n.Kind() == syntax.Ident && !isPlainImport(n) {
			c.anyMember = true // the table may go by another name
		}
	}
	for n := range c.file.Named("dict") {
		if n.Kind() != syntax.Attribute {
			continue
		} else if text, _ := n.Next().StringValue(); text == "sys.modules" {
			tables = append(tables, n.Next())
		}
	}
	for _, table := range tables {
		c.tableUse(table)
	}
	for i := range c.refs {
		c.imported = append(c.imported, Import{Module: c.refs[i].Symbol.Module, Quoted: true})
	}
}

func (c *collector) tableUse(table syntax.Node) {
	switch n := table.Parent(); n.Kind() {
	case syntax.Subscript:
		if n.Has(syntax.FlagStore) {
			c.stub(n.Last(), n.Parent().Last())
		} else if !n.Has(syntax.FlagDelete) {
			c.fetched(Ref{Form: NamedModule, Node: n}, n.Last())
		}
	case syntax.Compare:
		c.namedModule(Ref{Form: NamedModule, Node: n, Soft: true}, n.First())
	case syntax.Attribute:
		switch call := n.Parent(); {
		case call.Callee() != n:
			c.anyMember = true
		case n.Name() == "get":
			c.fetched(Ref{Form: NamedModule, Node: call, Soft: true}, flow.Argument(call, 0, ""))
		case n.Name() == "setdefault":
			c.stub(flow.Argument(call, 0, ""), flow.Argument(call, 1, ""))
		case n.Name() == "update":
			c.stubs(flow.Argument(call, 0, ""))
		}
	case syntax.Call:
		switch n.First().Name() {
		case "setitem":
			c.stub(flow.Argument(n, 1, "name"), flow.Argument(n, 2, "value"))
		case "dict":
			c.stubs(flow.Argument(n, 1, "values"))
		case "delitem":
		default:
			c.anyMember = c.anyMember || !flow.IsBuiltinCall(n, "list")
		}
	default:
		c.anyMember = true // the table goes where it is not followed from here
	}
}

// fetched lists a module that is read from the table. One of the project's may lead to any of the host's.
func (c *collector) fetched(ref Ref, key syntax.Node) {
	c.namedModule(ref, key)
	module, plain := key.StringValue()
	_, steps := c.flow.Locate(module)
	c.anyMember = c.anyMember || !plain || steps != nil
}

// stubs lists the entries of a dictionary, written out or in a variable, that goes into sys.modules.
func (c *collector) stubs(dict syntax.Node) {
	if dict.Kind() == syntax.Name {
		for _, b := range c.flow.Reaching(dict.Symbol(), dict) {
			if value := b.Parent().Last(); b.Kind() == syntax.Name && value.Kind() == syntax.Dict {
				c.stubs(value)
			}
		}
	}
	for entry := range dict.Children() {
		if entry.Kind() == syntax.KeyValue {
			c.stub(entry.First(), entry.Last())
		}
	}
}

// stub lists an object that takes the place of the module named by key, and the names that it is made with.
func (c *collector) stub(key, object syntax.Node) {
	names, _ := c.flow.Strings(key)
	if !slices.ContainsFunc(names, c.owned) {
		return
	}
	values := c.flow.Of(object)
	if len(names) == 1 && values.Index(names[0]) >= 0 {
		return // it puts the real module back
	} else if len(values) == 1 && values[0].Kind == flow.None {
		c.namedModule(Ref{Form: StubModule, Node: key, Blocks: true}, key)
		return
	}
	c.namedModule(Ref{Form: StubModule, Node: key, Plain: len(values) == 1 && values[0].Kind == flow.Stub && isFresh(c.flow, object)}, key)
	if len(names) != 1 || !c.owned(names[0]) {
		return
	}
	ref := Ref{Form: StubName, Node: object, Values: flow.Values{{Kind: flow.Stub, Text: names[0]}}, Patch: true}
	made := []syntax.Node{object}
	if object.Kind() == syntax.Name {
		c.flow.MarkStub(object, names[0])
		for _, b := range c.flow.Reaching(object.Symbol(), object) {
			made = append(made, b.Parent().Last())
		}
	}
	for _, call := range made {
		if call.Kind() == syntax.Call {
			c.keywords(call, ref)
		}
	}
	for _, v := range values {
		if v.Kind != flow.Instance {
			continue
		}
		for def := range v.Node.Last().Children() {
			if def.Kind() == syntax.FunctionDef {
				ref.Span = def.Child(1).Span()
				c.member(ref, def.Name())
			}
		}
	}
}

// stubFactory lists the keywords of a helper such as fake_module("m", n=...).
func (c *collector) stubFactory(call syntax.Node) {
	if !mayMakeStub(call) || !c.file.HasName("ModuleType") {
		return
	}
	module, _ := call.Callee().Next().StringValue()
	if !c.owned(module) || !c.flow.Of(call.First()).Has(flow.Func) {
		return
	}
	for arg := range call.Children() {
		if arg.Kind() == syntax.Keyword {
			c.refs = append(c.refs, Ref{
				Symbol: manifest.Symbol{Module: module, Name: arg.Name()}, Form: StubName, Node: call,
				Span: keywordSpan(arg),
			})
		}
	}
}

func mayMakeStub(call syntax.Node) bool {
	return call.Last().Kind() == syntax.Keyword && call.Callee().Next().Kind() == syntax.String
}

// isFresh reports whether an expression is a module that its own function makes with ModuleType.
func isFresh(f *flow.Flow, object syntax.Node) bool {
	for _, b := range f.Reaching(object.Symbol(), object) {
		object = b.Parent().Last()
	}
	return object.Callee().Name() == "ModuleType"
}
