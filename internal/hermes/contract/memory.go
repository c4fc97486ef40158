package contract

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// memory checks the four rules for memory providers.
func (p *plugin) memory(u *unit) {
	for class := range u.File.Nodes(syntax.ClassDef) {
		if !isProvider(class) {
			continue
		}
		for method := range class.Body().Children() {
			switch method.Name() {
			case "sync_turn":
				p.blocking(definition{u, method}, map[syntax.Node]bool{})
			case "initialize":
				p.givenHome(u, method)
			}
		}
		p.bareThreads(u, class)
	}
	for _, call := range u.callsOf("register_memory_provider") {
		if provider := flow.Argument(call, 0, "provider"); p.isShared(u, provider, 0) {
			p.warn(u, provider, memoryInstance, text(provider), "every registration gets this same provider, so profiles share its state and Hermes refuses the second",
				"build a new provider in register()")
		}
	}
}

func isProvider(class syntax.Node) bool {
	return slices.ContainsFunc(slices.Collect(class.AsDef().Bases.Children()), func(base syntax.Node) bool {
		return strings.Contains(base.Name(), "MemoryProvider")
	})
}

// eachCall visits the calls that a function makes itself, and not those in functions that it only defines.
func eachCall(def syntax.Node, visit func(call syntax.Node)) {
	def.Body().Walk(func(n syntax.Node) bool {
		if n.Kind() == syntax.Call {
			visit(n)
		}
		return n.Kind() != syntax.FunctionDef && n.Kind() != syntax.Lambda
	})
}

// blocking reports the calls that make sync_turn wait, in it or in the plugin's functions that it calls.
func (p *plugin) blocking(f definition, seen map[syntax.Node]bool) {
	const mostFollowed = 64
	if seen[f.def] || len(seen) > mostFollowed || f.def.Has(syntax.FlagAsync) {
		return
	}
	seen[f.def] = true
	eachCall(f.def, func(call syntax.Node) {
		if f.waits(call) {
			p.warn(f.unit, call.Callee(), memoryBlocks, text(call.Callee()), "sync_turn waits here, which holds up the turns that follow",
				"hand the work to a thread from agent.memory_provider.spawn_context_thread")
		}
		for _, callee := range p.functions(f.unit, call.Callee()) {
			p.blocking(callee, seen)
		}
	})
}

// waits reports whether a call sleeps, or waits for the network, a process, or a thread with no time limit.
func (u *unit) waits(call syntax.Node) bool {
	callee := call.Callee()
	for _, path := range u.Spellings(callee) {
		switch last := dotted.Last(path); dotted.Root(path) {
		case "requests", "httpx", "urllib3":
			if slices.Contains(strings.Fields("get post put patch delete request send"), last) && !strings.Contains(path, "Async") && strings.Count(path, "()") < 2 &&
				!strings.Contains(path, "json") && !strings.Contains(path, "headers") {
				return true
			}
		case "threading":
			if last == "join" && call.Last() == callee {
				return true
			}
		}
		if slices.Contains(strings.Fields(`time.sleep urllib.request.urlopen socket.create_connection asyncio.run os.system
			subprocess.run subprocess.call subprocess.check_call subprocess.check_output`), path) {
			return true
		}
	}
	return callee.Name() == "run_until_complete" || callee.Name() == "result" && callee.Object().Callee().Name() == "submit"
}

// bareThreads reports the threads of a provider that start without the caller's context variables.
func (p *plugin) bareThreads(u *unit, class syntax.Node) {
	for _, name := range []string{"Thread", "Timer"} {
		for _, call := range u.callsOf(name) {
			body := refs.Function(call).Text()
			carried := strings.Contains(body, "copy_context") || strings.Contains(body, "spawn_context_thread")
			if class.Contains(call) && u.Is(call.Callee(), "threading."+name) && !carried {
				p.warn(u, call.Callee(), memoryThread, "threading."+name, "a bare thread has no profile context, so what it does goes to the default profile",
					"use agent.memory_provider.spawn_context_thread")
			}
		}
	}
}

// givenHome reports a home that initialize works out for itself, unless that only stands in for the given one.
func (p *plugin) givenHome(u *unit, initialize syntax.Node) {
	var own []syntax.Node
	usesGiven := false
	initialize.Body().Walk(func(n syntax.Node) bool {
		value, _ := n.StringValue()
		isParam := n.Kind() == syntax.Name && n.Name() == "hermes_home" && slices.ContainsFunc(n.Symbol().Bindings(), initialize.AsDef().Params.Contains)
		usesGiven = usesGiven || isParam || value == "hermes_home"
		if n.Kind() != syntax.ExprStmt && findsHome(n) {
			own = append(own, n)
		}
		if n.Kind() == syntax.Name && n.Symbol().Scope() == u.File.Module() && isHomeConstant(n.Symbol()) {
			own = append(own, n)
		}
		return !syntax.IsDocstring(n)
	})
	if !usesGiven && len(own) > 0 {
		p.warn(u, own[0], memoryPath, text(own[0]), "initialize ignores the hermes_home that it is given, so profiles may share this provider's files",
			`build paths from kwargs["hermes_home"]`)
	}
}

// findsHome reports whether an expression names Hermes's home: by its default path, its variable or its getter.
func findsHome(n syntax.Node) bool {
	value, _ := n.StringValue()
	return value == ".hermes" || value == "HERMES_HOME" || strings.HasPrefix(value, "~/.hermes") || strings.HasPrefix(value, ".hermes/") ||
		n.Callee().Name() == "get_hermes_home"
}

func isHomeConstant(sym *syntax.Symbol) (found bool) {
	for _, b := range sym.Bindings() {
		if b.Kind() == syntax.Name {
			b.Parent().Last().Walk(func(n syntax.Node) bool {
				found = found || findsHome(n)
				return !found
			})
		}
	}
	return found
}

// isShared reports whether an expression gives an object that outlives the registration: a global, or what a caching function returns.
func (p *plugin) isShared(u *unit, n syntax.Node, depth int) bool {
	const deepest = 4
	switch sym := n.Symbol(); {
	case depth > deepest:
	case n.Kind() == syntax.Name && sym.Scope() == u.File.Module():
		// A global that the function has just set anew holds a new object.
		return !slices.ContainsFunc(sym.Bindings(), func(b syntax.Node) bool {
			return b.Kind() == syntax.ClassDef || b.Scope() == n.Scope() && b.End() < n.Start() && flow.Dominates(b, n)
		})
	case n.Kind() == syntax.Name:
		return slices.ContainsFunc(u.Reaching(sym, n), func(b syntax.Node) bool {
			return b.Parent().Kind() == syntax.Assign && p.isShared(u, b.Parent().Value(), depth+1)
		})
	case n.Kind() == syntax.Call:
		return slices.ContainsFunc(p.functions(u, n.Callee()), func(f definition) bool {
			last := f.def.Body().Last()
			return strings.Contains(f.def.AsDef().Decorators.Text(), "cache") || last.Kind() == syntax.Return && p.isShared(f.unit, last.Value(), depth+1)
		})
	}
	return false
}
