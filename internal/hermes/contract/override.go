package contract

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// A plugin may import and call Hermes's core, but not change it.

// write is a place that changes an object.
type write struct {
	at, object syntax.Node
	// contents is set if it changes what the object holds, which counts only for a private one.
	contents bool
}

// writes returns the places in a file that set or delete an attribute or item, or call a method that does.
func (u *unit) writes() (found []write) {
	file := u.File
	for _, kind := range []syntax.Kind{syntax.Attribute, syntax.Subscript} {
		for n := range file.Nodes(kind) {
			if n.Has(syntax.FlagStore | syntax.FlagDelete) {
				found = append(found, write{at: n, object: n.Object()})
			}
		}
	}
	for call := range file.Nodes(syntax.Call) {
		callee := call.Callee()
		switch name := callee.Name(); {
		case name == "setattr", name == "delattr", name == "object" && callee.Object().Name() == "patch":
			found = append(found, write{at: call, object: flow.Argument(call, 0, "target")})
		case callee.Kind() == syntax.Attribute && slices.Contains(strings.Fields("append extend insert remove pop clear update setdefault add discard popitem"), name):
			found = append(found, write{at: call, object: callee.Object(), contents: true})
		}
	}
	return found
}

// reach says how an expression leads into the core.
type reach struct {
	// path is the part of the core that it starts from; it is empty if there is none.
	path string
	// exact is set if the expression is that part itself, and not something below it.
	exact bool
	// called is set if a call lies on the way, so that the object may be the plugin's own.
	called, private bool
}

// reachOf follows attributes, items, calls and variables back to a value of the core.
func (p *plugin) reachOf(u *unit, n syntax.Node, depth int) reach {
	const deepest = 12
	if n.IsNil() || depth > deepest {
		return reach{}
	}
	if path := p.corePath(u.Of(n)); path != "" {
		isOther := func(v flow.Value) bool { return v.Kind == flow.Path && v.Text != path && dotted.Within(v.Text, path) }
		return reach{path: path, exact: !slices.ContainsFunc(u.Of(n), isOther), private: strings.Contains(path, "._")}
	}
	var r reach
	switch n.Kind() {
	case syntax.Attribute:
		r = p.reachOf(u, n.First(), depth+1)
		r.private = r.private || strings.HasPrefix(n.Name(), "_")
	case syntax.Subscript, syntax.Paren:
		if u.Is(n.First(), "sys.modules") {
			return p.namedByPrefix(n.Last())
		}
		r = p.reachOf(u, n.First(), depth+1)
	case syntax.Call:
		r = p.reachOfCall(u, n, depth)
	case syntax.Name:
		for _, b := range u.Reaching(n.Symbol(), n) {
			if assign := b.Parent(); r.path == "" && b.Kind() == syntax.Name && assign.Kind() == syntax.Assign {
				r = p.reachOf(u, assign.Value(), depth+1)
			}
		}
	}
	r.exact = r.exact && (n.Kind() == syntax.Name || n.Kind() == syntax.Paren)
	return r
}

// corePath returns the part of the core that holds all the values which are the core's, or "" if none is.
func (p *plugin) corePath(values flow.Values) (path string) {
	for _, v := range values {
		switch {
		case v.Kind != flow.Path || !p.Owns(dotted.Root(v.Text)):
		case path == "":
			path = v.Text
		default:
			for strings.Contains(path, ".") && !dotted.Within(v.Text, path) {
				path = dotted.Parent(path)
			}
		}
	}
	return path
}

func (p *plugin) reachOfCall(u *unit, call syntax.Node, depth int) reach {
	switch name := u.ImportCall(call); {
	case !name.IsNil():
		return p.namedByPrefix(name)
	case u.Is(call.Callee(), "sys.modules.get"):
		return p.namedByPrefix(flow.Argument(call, 0, ""))
	case flow.IsBuiltinCall(call, "getattr"), flow.IsBuiltinCall(call, "vars"):
		r := p.reachOf(u, flow.Argument(call, 0, ""), depth+1)
		attr, _ := flow.Argument(call, 1, "").StringValue()
		r.private = r.private || strings.HasPrefix(attr, "_") || call.Callee().Name() == "vars"
		return r
	}
	// What a private function returns, or a private table's method, is not itself private.
	return reach{path: p.reachOf(u, call.Callee(), depth+1).path, called: true}
}

// namedByPrefix judges a module name such as f"tools.{name}".
func (p *plugin) namedByPrefix(name syntax.Node) reach {
	prefix, _, _ := strings.Cut(strings.TrimLeft(name.Text(), `f"'`), "{")
	if root, _, hasDots := strings.Cut(prefix, "."); name.Has(syntax.FlagFormat) && hasDots && p.Owns(root) {
		return reach{path: root}
	}
	return reach{}
}

// changes reports whether a write to what r leads to changes the core.
func (r reach) changes(w write) bool {
	private := r.private || w.at.Kind() == syntax.Attribute && strings.HasPrefix(w.at.Name(), "_") && !r.called
	return r.path != "" && (private || !r.called && !w.contents)
}

// target returns the path of what a write changes or, where that is not known, how the code spells it.
func (r reach) target(w write) string {
	object := r.path
	if !r.exact {
		object = text(w.object)
	}
	name := w.at.Name()
	if w.at.Kind() == syntax.Call && !w.contents {
		name, _ = flow.Argument(w.at, 1, "name").StringValue()
	}
	if name == "" {
		return object
	}
	return object + "." + name
}

func (p *plugin) overrides() {
	// written holds the parameters that their function writes to.
	written := map[syntax.Node]write{}
	for _, u := range p.order {
		for _, w := range u.writes() {
			if r := p.reachOf(u, w.object, 0); r.changes(w) {
				f := p.override(u, w.at, r.target(w), text(w.at))
				if !r.exact {
					f.Advice = p.adviceFor(r.path, f.Advice)
				}
			} else if b := u.Reaching(w.object.Symbol(), w.object); len(b) == 1 && b[0].Kind() == syntax.Param {
				written[b[0]] = w
			}
		}
		for _, ref := range u.refs() {
			if u.isPatchTarget(ref) || ref.Form == refs.StubModule && ref.Node.Parent().Kind() != syntax.Subscript {
				p.override(u, ref.Node, ref.Symbol.String(), text(ref.Node))
			}
		}
		p.moduleTableWrites(u)
	}
	for _, u := range p.order {
		for call := range u.File.Nodes(syntax.Call) {
			p.handedOver(u, call, written)
		}
	}
}

// isPatchTarget reports whether ref is the last step of a patch's dotted path, and not a module on the way.
func (u *unit) isPatchTarget(ref refs.Ref) bool {
	if ref.Form != refs.DottedTarget {
		return false
	}
	paths, _ := u.Strings(ref.Node)
	return slices.Contains(paths, ref.Symbol.String())
}

func (p *plugin) moduleTableWrites(u *unit) {
	for n := range u.File.Nodes(syntax.Subscript) {
		if n.Has(syntax.FlagStore|syntax.FlagDelete) && u.Is(n.Object(), "sys.modules") {
			names, _ := u.Strings(n.Index())
			for _, name := range append(names, p.namedByPrefix(n.Index()).path) {
				if p.Owns(dotted.Root(name)) {
					p.override(u, n, name, text(n))
				}
			}
		}
	}
}

// handedOver reports a core value passed to a function in another file that writes to it.
// Within a file, the write itself is reported.
func (p *plugin) handedOver(u *unit, call syntax.Node, written map[syntax.Node]write) {
	if len(written) == 0 || call.Callee().Next().IsNil() {
		return
	}
	for _, callee := range p.functions(u, call.Callee()) {
		position := 0
		for param := range callee.def.AsDef().Params.Children() {
			if w, ok := written[param]; ok && callee.unit != u {
				arg := flow.Argument(call, position, param.Name())
				if r := p.reachOf(u, arg, 0); r.changes(w) {
					p.override(u, arg, r.path, callee.def.Name()+", through "+text(w.at)+",")
				}
			}
			position++
		}
	}
}

func (p *plugin) override(u *unit, at syntax.Node, path, what string) *finding.Finding {
	advice := p.adviceFor(path, "use a hook, middleware or another member of ctx")
	f := p.warn(u, at, coreOverride, path, what+" changes Hermes's core, which the catalog refuses and the next refactor breaks", advice)
	f.Severity = finding.Error
	return f
}
