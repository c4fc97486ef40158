package contract

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/dotted"
	"github.com/hermes-compat/hermes-compat/internal/pyflow"
	"github.com/hermes-compat/hermes-compat/internal/pyref"
	"github.com/hermes-compat/hermes-compat/internal/python"
)

// memory checks the four rules for memory providers.
func (p *plugin) memory(u *unit) {
	for class := range u.File.Nodes(python.ClassDef) {
		if !isProvider(class) {
			continue
		}
		for method := range class.Last().Children() {
			switch method.Name() {
			case "sync_turn":
				p.blocking(definition{u, method}, map[python.Node]bool{})
			case "initialize":
				p.givenHome(u, method)
			}
		}
		p.bareThreads(u, class)
	}
	for _, call := range u.callsOf("register_memory_provider") {
		if provider := pyflow.Argument(call, 0, "provider"); p.isShared(u, provider, 0) {
			p.warn(u, provider, memoryInstance, text(provider), "every registration gets this same provider, so profiles share its state and Hermes refuses the second",
				"build a new provider in register()")
		}
	}
}

func isProvider(class python.Node) bool {
	return slices.ContainsFunc(slices.Collect(class.Child(3).Children()), func(base python.Node) bool {
		return strings.Contains(base.Name(), "MemoryProvider")
	})
}

// eachCall visits the calls that a function makes itself, and not those in functions that it only defines.
func eachCall(def python.Node, visit func(call python.Node)) {
	def.Last().Walk(func(n python.Node) bool {
		if n.Kind() == python.Call {
			visit(n)
		}
		return n.Kind() != python.FunctionDef && n.Kind() != python.Lambda
	})
}

// blocking reports the calls that make sync_turn wait, in it or in the plugin's functions that it calls.
func (p *plugin) blocking(f definition, seen map[python.Node]bool) {
	const mostFollowed = 64
	if seen[f.def] || len(seen) > mostFollowed || f.def.Has(python.FlagAsync) {
		return
	}
	seen[f.def] = true
	eachCall(f.def, func(call python.Node) {
		if f.waits(call) {
			p.warn(f.unit, call.First(), memoryBlocks, text(call.First()), "sync_turn waits here, which holds up the turns that follow",
				"hand the work to a thread from agent.memory_provider.spawn_context_thread")
		}
		for _, callee := range p.functions(f.unit, call.First()) {
			p.blocking(callee, seen)
		}
	})
}

// waits reports whether a call sleeps, or waits for the network, a process, or a thread with no time limit.
func (u *unit) waits(call python.Node) bool {
	callee := call.First()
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
	return callee.Name() == "run_until_complete" || callee.Name() == "result" && callee.First().First().Name() == "submit"
}

// bareThreads reports the threads of a provider that start without the caller's context variables.
func (p *plugin) bareThreads(u *unit, class python.Node) {
	for _, name := range []string{"Thread", "Timer"} {
		for _, call := range u.callsOf(name) {
			body := pyref.Function(call).Text()
			carried := strings.Contains(body, "copy_context") || strings.Contains(body, "spawn_context_thread")
			if class.Contains(call) && u.Is(call.First(), "threading."+name) && !carried {
				p.warn(u, call.First(), memoryThread, "threading."+name, "a bare thread has no profile context, so what it does goes to the default profile",
					"use agent.memory_provider.spawn_context_thread")
			}
		}
	}
}

// givenHome reports a home that initialize works out for itself, unless that only stands in for the given one.
func (p *plugin) givenHome(u *unit, initialize python.Node) {
	var own []python.Node
	usesGiven := false
	initialize.Last().Walk(func(n python.Node) bool {
		value, _ := n.StringValue()
		isParam := n.Kind() == python.Name && n.Name() == "hermes_home" && slices.ContainsFunc(n.Symbol().Bindings(), initialize.Child(3).Contains)
		usesGiven = usesGiven || isParam || value == "hermes_home"
		if n.Kind() != python.ExprStmt && findsHome(n) {
			own = append(own, n)
		}
		if n.Kind() == python.Name && n.Symbol().Scope() == u.File.Module() && isHomeConstant(n.Symbol()) {
			own = append(own, n)
		}
		return !pyflow.IsDocstring(n)
	})
	if !usesGiven && len(own) > 0 {
		p.warn(u, own[0], memoryPath, text(own[0]), "initialize ignores the hermes_home that it is given, so profiles may share this provider's files",
			`build paths from kwargs["hermes_home"]`)
	}
}

// findsHome reports whether an expression names Hermes's home: by its default path, its variable or its getter.
func findsHome(n python.Node) bool {
	value, _ := n.StringValue()
	return value == ".hermes" || value == "HERMES_HOME" || strings.HasPrefix(value, "~/.hermes") || strings.HasPrefix(value, ".hermes/") ||
		n.Kind() == python.Call && n.First().Name() == "get_hermes_home"
}

func isHomeConstant(sym *python.Symbol) (found bool) {
	for _, b := range sym.Bindings() {
		if b.Kind() == python.Name {
			b.Parent().Last().Walk(func(n python.Node) bool {
				found = found || findsHome(n)
				return !found
			})
		}
	}
	return found
}

// isShared reports whether an expression gives an object that outlives the registration: a global, or what a caching function returns.
func (p *plugin) isShared(u *unit, n python.Node, depth int) bool {
	const deepest = 4
	switch sym := n.Symbol(); {
	case depth > deepest:
	case n.Kind() == python.Name && sym.Scope() == u.File.Module():
		// A global that the function has just set anew holds a new object.
		return !slices.ContainsFunc(sym.Bindings(), func(b python.Node) bool {
			return b.Kind() == python.ClassDef || b.Scope() == n.Scope() && b.End() < n.Start() && pyflow.Dominates(b, n)
		})
	case n.Kind() == python.Name:
		return slices.ContainsFunc(u.Reaching(sym, n), func(b python.Node) bool {
			return b.Parent().Kind() == python.Assign && p.isShared(u, b.Parent().Last(), depth+1)
		})
	case n.Kind() == python.Call:
		return slices.ContainsFunc(p.functions(u, n.First()), func(f definition) bool {
			last := f.def.Last().Last()
			return strings.Contains(f.def.First().Text(), "cache") || last.Kind() == python.Return && p.isShared(f.unit, last.First(), depth+1)
		})
	}
	return false
}
