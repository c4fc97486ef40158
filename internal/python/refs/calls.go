package refs

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// call lists the references that a call makes by name: probes, patches and dynamic imports.
// Each name that it knows must be among the callees.
func (c *collector) call(n syntax.Node) {
	callee := n.First()
	switch callee.Next().Kind() {
	case syntax.Invalid, syntax.Number, syntax.Dict, syntax.List, syntax.Lambda, syntax.Constant:
		return // its first argument can be neither a module nor the name of one
	}
	if name := c.flow.ImportCall(n); !name.IsNil() {
		c.namedModule(Ref{Form: NamedModule, Node: n}, name)
		return
	}
	switch name := callee.Name(); name {
	case "getattr", "hasattr":
		if asked, literal := callee.Next().Next().StringValue(); (!literal || c.watchesMember(asked)) && flow.IsBuiltinCall(n, name) {
			soft := name == "hasattr" || !flow.Argument(n, 2, "").IsNil()
			c.byName(Ref{Node: n, Soft: soft}, flow.Argument(n, 0, ""), flow.Argument(n, 1, ""))
		}
	case "vars", "dir":
		c.namespace(n, flow.Argument(n, 0, ""))
	case "find_spec":
		c.namedModule(Ref{Form: NamedModule, Node: n, Soft: true}, flow.Argument(n, 0, "name"))
	case "setattr", "delattr":
		// The builtin creates a missing name; pytest's monkeypatch refuses to.
		c.patch(n, "name", name == "setattr" && callee.Kind() == syntax.Name || hasKeyword(n, "raising", "False"))
	case "spy":
		c.patch(n, "name", false)
	case "object", "dict", "multiple":
		if c.isPatch(callee.First()) {
			c.patchVariant(n, name)
		}
	default:
		switch {
		case c.isPatch(callee):
			c.dottedTarget(flow.Argument(n, 0, "target"), hasKeyword(n, "create", "True"))
		case slices.Contains(packageReaders, name) && c.mayReadPackages() && slices.ContainsFunc(c.flow.Spellings(callee), readsPackage):
			c.namedModule(Ref{Form: NamedModule, Node: n}, flow.Argument(n, 0, ""))
		default:
			c.stubFactory(n)
		}
	}
}

func readsPackage(function string) bool {
	return strings.HasPrefix(function, "importlib.resources.") || strings.HasPrefix(function, "importlib_resources.") ||
		function == "pkgutil.get_data" || function == "runpy.run_module"
}

func hasKeyword(call syntax.Node, keyword, value string) bool {
	return flow.Argument(call, -1, keyword).Text() == value
}

// isPatch reports whether n is mock's patch, under its own name or another.
func (c *collector) isPatch(n syntax.Node) bool {
	if n.Name() == "patch" {
		return true
	}
	return n.Kind() == syntax.Name && strings.Contains(n.Name(), "patch") &&
		(c.flow.Is(n, "unittest.mock.patch") || c.flow.Is(n, "mock.patch"))
}

func (c *collector) patchVariant(call syntax.Node, variant string) {
	soft := hasKeyword(call, "create", "True")
	switch variant {
	case "object":
		c.patch(call, "attribute", soft)
	case "dict":
		c.dottedTarget(flow.Argument(call, 0, "in_dict"), false)
		c.swappedEntries(call)
	case "multiple":
		target := flow.Argument(call, 0, "target")
		values := c.flow.Of(target)
		if module, ok := target.StringValue(); ok {
			values = flow.Values{{Kind: flow.Path, Text: module}}
			c.namedModule(Ref{Form: NamedModule, Node: call}, target)
		}
		c.keywords(call, Ref{Form: ByName, Node: call, Values: values, Patch: true, Soft: soft})
		c.swappedKeywords(call, target)
	}
}

// keywords lists each keyword of a call as a member of ref.Values.
func (c *collector) keywords(call syntax.Node, ref Ref) {
	for arg := range call.Children() {
		if arg.Kind() == syntax.Keyword {
			ref.Span = keywordSpan(arg)
			c.member(ref, arg.Name())
		}
	}
}

// patch lists a call that takes an object and a name, or a dotted path for both.
func (c *collector) patch(call syntax.Node, keyword string, soft bool) {
	target := flow.Argument(call, 0, "target")
	name := flow.Argument(call, 1, keyword)
	// Only the second argument of a setattr that has two can be a value; any other string there is the name.
	named := name.Kind() == syntax.String && (call.Callee().Name() != "setattr" || name.Next().Exists() && name.Next().Kind() != syntax.Keyword)
	builtin := call.Callee().Kind() == syntax.Name && name.Next().Exists()
	if (named || builtin) && (target.Kind() == syntax.Name || target.Kind() == syntax.Attribute) || !c.dottedTarget(target, soft) {
		c.byName(Ref{Node: call, Patch: true, Soft: soft}, target, name)
	}
}

// namespace lists a subscript of a module's dictionary: m.__dict__["n"] or vars(m)["n"].
func (c *collector) namespace(dict, base syntax.Node) {
	switch n := dict.Parent(); {
	case n.Kind() == syntax.Subscript && n.First() == dict:
		stored := n.Has(syntax.FlagStore)
		c.byName(Ref{Node: n, Patch: stored || n.Has(syntax.FlagDelete), Soft: stored}, base, n.Last())
	case n.Kind() == syntax.Attribute && n.Name() == "get" && n.Parent().Kind() == syntax.Call:
		c.byName(Ref{Node: n.Parent(), Soft: true}, base, flow.Argument(n.Parent(), 0, ""))
	case n.Kind() == syntax.Compare && n.Last() == dict:
		c.byName(Ref{Node: n, Soft: true}, base, n.First())
	}
}

func (c *collector) byName(ref Ref, base, nameExpr syntax.Node) {
	if !c.hasMembers() {
		return
	}
	names, _ := c.flow.Strings(nameExpr)
	for _, name := range names {
		if ref.Patch && c.anyMember {
			c.swappedMember(ref.Node, base, name)
		}
		if !c.watchesMember(name) || !syntax.IsDottedName(name) {
			continue
		}
		ref.Form, ref.Base, ref.BaseSpan, ref.Values = ByName, base, base.Span(), c.flow.Of(base)
		ref.Span, ref.Computed = LiteralSpan(nameExpr)
		c.member(ref, name)
	}
}

// namedModule lists each host module that the string expression may name.
func (c *collector) namedModule(ref Ref, nameExpr syntax.Node) {
	names, _ := c.flow.Strings(nameExpr)
	for _, name := range names {
		ref.Values = append(ref.Values, flow.Value{Kind: flow.Path, Text: name})
	}
	for _, name := range names {
		module := c.flow.CallImported(ref.Node, name)
		ref.Span, ref.Computed = LiteralSpan(nameExpr)
		if strings.HasPrefix(module, ".") && ref.Node.Kind() == syntax.Call {
			module, ref.Computed = c.inPackage(ref.Node, module), true
		}
		if c.owned(module) && syntax.IsDottedName(module) {
			c.spoken = append(c.spoken, nameExpr)
			ref.Symbol = manifest.Symbol{Module: module}
			c.refs = append(c.refs, ref)
		}
	}
}

// inPackage returns the module that import_module(".m", "package") names, or "" if the package is not one known string.
func (c *collector) inPackage(call syntax.Node, relative string) string {
	packages, _ := c.flow.Strings(flow.Argument(call, 1, "package"))
	if len(packages) != 1 {
		return ""
	}
	path := strings.TrimLeft(relative, ".")
	return dotted.Absolute(packages[0], len(relative)-len(path), path)
}

// dottedTarget lists the patch target "a.b.c", and reports whether n is a string at all.
func (c *collector) dottedTarget(n syntax.Node, soft bool) bool {
	ref := Ref{Form: DottedTarget, Node: n, Patch: true, Soft: soft}
	paths, _ := c.flow.Strings(n)
	if len(paths) == 0 {
		c.throughItself(ref)
	}
	for _, path := range paths {
		switch {
		case !syntax.IsDottedName(path):
		case c.owned(path):
			c.spoken = append(c.spoken, n)
			c.dotted(ref, path)
		default:
			c.throughProject(ref, path)
		}
	}
	return len(paths) > 0
}

// dotted lists every step of a path in the string ref.Node: any of them may be the one that moved.
func (c *collector) dotted(ref Ref, path string) {
	whole, computed := LiteralSpan(ref.Node)
	ref.Computed = computed
	for start := 0; start < len(path); {
		name := dotted.Root(path[start:])
		ref.Symbol = manifest.Symbol{Module: name}
		if start > 0 {
			ref.Symbol = manifest.Symbol{Module: path[:start-1], Name: name}
		}
		ref.Span, ref.BaseSpan = whole, whole
		if !computed {
			ref.Span = syntax.Span{Start: whole.Start + start, End: whole.Start + start + len(name)}
		}
		if (start == 0 || c.watch.Watches(name) || ref.Form == InString) && (ref.Soft || !c.ignores(ref.Symbol)) {
			c.refs = append(c.refs, ref)
		}
		start += len(name) + 1
	}
}
