package eval

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// callBuiltin follows the call of a function of Python's own, and reports whether it knows that function.
func (r *runner) callBuiltin(n syntax.Node, path string, args arguments) (value, bool) {
	first := args.at(0)
	attribute := func(raises string) value {
		return r.byName(access{node: n, raises: raises}, args.at(1), func(a access, name string) value { return r.attribute(a, first, name) })
	}
	switch path {
	case "builtins.hasattr":
		found := attribute("")
		return presence(found).value(found.why), true
	case "builtins.getattr":
		if len(args.plain) < 3 {
			return attribute("AttributeError"), true
		}
		return r.orDefault(attribute(""), args.at(2)), true
	case "builtins.setattr":
		if name := args.at(1).only(); name != nil && name.kind == str {
			r.setAttribute(n, first, name.text, args.at(2))
		} else {
			r.escape(args.at(2), n)
		}
		return none, true
	case "builtins.vars", "builtins.dir":
		if t := first.only(); t != nil && (t.kind == hosted || t.kind == module) {
			return of(&thing{kind: space, of: t}).because(first.why), true
		}
		return anything, true
	case "builtins.globals":
		return of(&thing{kind: space, of: &thing{kind: module, text: modulePath(r.frame.source), frame: r.frame.module()}}), true
	case "builtins.callable", "builtins.bool":
		return r.truth(first).value(first.why), true
	case "builtins.all", "builtins.any":
		return r.quantify(first, truthOf(path == "builtins.any")), true
	case "builtins.next":
		if items, known := r.sequence(first); known {
			return append(items, args.at(1))[0].because(first.why), true
		}
		return r.anyItem(first).or(args.at(1)), true
	case "builtins.list", "builtins.tuple", "builtins.set", "builtins.sorted":
		if len(args.plain) == 0 {
			return r.container(list, &thing{}), true
		}
		return r.joined(first, r.container(list, &thing{open: path == "builtins.sorted"})), first.is(list)
	case "builtins.map":
		items, known := r.sequence(args.at(1))
		results := &thing{}
		for i := 0; known && len(args.plain) == 2 && i < len(items) && len(items) <= mostThings; i++ {
			results.items = append(results.items, r.apply(n, first, arguments{plain: items[i : i+1]}))
		}
		return r.container(list, results), len(results.items) > 0
	case "builtins.dict":
		c := &thing{open: args.open}
		for i, name := range args.names {
			c.put(r.string(name, n), args.named[i])
		}
		return r.container(dict, c), len(args.plain) == 0
	case "types.SimpleNamespace":
		v := of(&thing{kind: instance, of: &thing{kind: class, node: n, items: []value{anything}}})
		for i, name := range args.names {
			r.setAttribute(n, v, name, args.named[i])
		}
		return v, true
	case "builtins.type":
		if bases, known := r.sequence(args.at(1)); known && len(args.plain) == 3 {
			r.noteBuilt(n, bases)
		}
	case "builtins.super":
		if f := r.frame; f.self != nil && f.outer.owner != nil && f.outer.owner.kind == class {
			return of(&thing{kind: super, of: f.outer.owner, self: f.self}), true
		}
		return anything, true
	case "builtins.exit", "sys.exit":
		r.raise(n, exception{class: lineage("SystemExit")})
		return value{}, true
	case "importlib.reload", "asyncio.run":
		return first, true
	case "operator.attrgetter", "operator.methodcaller":
		return of(&thing{kind: getter, text: path, items: args.plain}), first.is(str) && len(args.plain) == 1
	case "functools.partial":
		if t := first.only(); t == nil || t.text != "builtins.getattr" && t.text != "builtins.hasattr" || len(args.names) > 0 || args.open {
			break
		}
		r.escape(args.at(1), n)
		return of(&thing{kind: getter, text: first.only().text, items: args.plain[1:]}), true
	case "typing.cast":
		return args.at(1), true
	case "contextlib.suppress":
		return anything, true
	case "asyncio.to_thread":
		args.plain = args.plain[min(1, len(args.plain)):]
		return r.apply(n, first, args), true
	case "builtins.__import__", "importlib.import_module", "importlib.util.find_spec", "pytest.importorskip", "pkgutil.resolve_name":
		return r.byName(access{node: n, raises: "ModuleNotFoundError"}, args.get(0, "name").orUnknown(), func(a access, name string) value {
			return r.importByName(a, dotted.Last(path), name, args)
		}), true
	}
	return value{}, false
}

// callGetter follows the call of what attrgetter, methodcaller or a partial of getattr has made.
func (r *runner) callGetter(n syntax.Node, t *thing, args arguments) value {
	if strings.HasPrefix(t.text, "builtins.") {
		v, _ := r.callBuiltin(n, t.text, arguments{plain: slices.Concat(t.items, args.plain)})
		return v
	}
	v := r.byName(access{node: n, raises: "AttributeError"}, t.items[0], func(a access, path string) value {
		v := args.at(0)
		for name := range strings.SplitSeq(path, ".") {
			v = r.attribute(a, v, name)
		}
		return v
	})
	if t.text == "operator.methodcaller" {
		r.use(v, n)
		return anything
	}
	return v
}

func (r *runner) importByName(a access, function, path string, args arguments) value {
	if rest := strings.TrimLeft(path, "."); rest != path {
		switch from := args.get(1, "package").only(); {
		case from != nil && from.kind == str:
			path = dotted.Absolute(from.text, len(path)-len(rest), rest)
		case from == nil || from.kind != external:
			return anything
		}
	}
	path, name, _ := strings.Cut(path, ":")
	if !syntax.IsDottedName(strings.TrimLeft(path, ".")) {
		return anything
	}
	switch function {
	case "find_spec":
		a.raises = ""
		if !r.world.Owns(dotted.Root(path)) {
			return anything
		}
		found := r.importModule(a, path)
		return r.orDefault(found, none).because(found.why)
	case "__import__":
		names := args.get(3, "fromlist")
		if v := r.importModule(a, path); len(names.things) > 0 && r.truth(names) != falsy || !r.live {
			return v
		}
		path = dotted.Root(path)
	case "resolve_name":
		if name == "" {
			path, name = dotted.Parent(path), dotted.Last(path)
		}
		v := r.importModule(a, path)
		a.raises = "AttributeError"
		for step := range strings.SplitSeq(name, ".") {
			v = r.attribute(a, v, step)
		}
		return v
	}
	return r.importModule(a, path)
}

// quantify follows any or all, which stop at the first item with the given outcome.
func (r *runner) quantify(v value, stopsAt truth) value {
	items, known := r.sequence(v)
	why, outcome := v.why, stopsAt.not()
	for _, item := range items {
		why, outcome = why.with(item.why), outcome|r.truth(item)
	}
	switch {
	case !known:
		outcome = either
	case slices.ContainsFunc(items, func(item value) bool { return r.truth(item) == stopsAt }):
		outcome = stopsAt
	}
	return outcome.value(why)
}
