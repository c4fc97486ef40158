package refs

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// text lists what a string says about the host: code, a dotted path or a file. Of a docstring only the examples count.
func (c *collector) text(n syntax.Node) {
	const shortest = len(`"a.b"`)
	raw := n.Text()
	if raw == `"-m"` || raw == "'-m'" { // as in [python, "-m", "package"]
		if module, _ := n.Next().StringValue(); !strings.Contains(module, ".") && c.owned(module) {
			c.dotted(Ref{Form: InString, Node: n.Next()}, module)
		}
	}
	switch {
	case len(raw) < shortest:
		return
	case n.Next().IsNil() && n.Parent().Kind() == syntax.ExprStmt:
		if strings.Contains(raw, prompt) {
			u := examples(unquote(n))
			c.quotedAttributes(InString, n, u, c.program(n, u), c.file.Root().Last()) // they run once the module has loaded
		}
		return
	case c.runsCode && RunsInPlace(n):
		u := unquote(n)
		c.quotedAttributes(InString, n, u, c.program(n, u), n)
		return
	}
	switch hasDots := strings.IndexByte(raw, '.') >= 0; {
	case hasDots && IsQuotedType(n):
		c.quotedType(n)
		return
	case !hasDots, strings.IndexByte(raw, ' ') >= 0:
		if len(raw) >= len(`"import a"`) && ImportsHost(raw, c.watch) {
			c.code(n)
		}
		return
	}
	value, _ := n.StringValue()
	if file, ok := strings.CutSuffix(value, ".py"); ok {
		c.sourcePath(n, file)
	} else if root, _, _ := strings.Cut(dotted.Root(value), ":"); !c.watch.Owns(root) {
		return
	} else if path := strings.Replace(value, ":", ".", 1); !c.isSpoken(n) && !namesLogger(n) && syntax.IsDottedName(path) {
		c.dotted(Ref{Form: InString, Node: n}, path)
		c.pair(path, n.Next())
	}
}

func (c *collector) isSpoken(n syntax.Node) bool {
	_, found := slices.BinarySearchFunc(c.spoken, n, syntax.Node.Compare)
	return found
}

// namesLogger reports whether a string is the name of a logger, which only looks like a module's.
func namesLogger(n syntax.Node) bool {
	user := n.Parent()
	return user.Kind() == syntax.Call && (user.First().Name() == "getLogger" || user.First().Name() == "assertLogs") ||
		user.Kind() == syntax.Keyword && user.Name() == "logger"
}

// pair lists a name that follows its module in a call or a table, as in ("a.b", "name").
func (c *collector) pair(module string, next syntax.Node) {
	kind := next.Parent().Kind()
	if name, ok := next.StringValue(); ok && (kind == syntax.Call || kind == syntax.Tuple) && c.watch.Watches(name) {
		span, _ := LiteralSpan(next)
		c.refs = append(c.refs, Ref{Symbol: manifest.Symbol{Module: module, Name: name}, Form: InString, Node: next, Span: span})
	}
}

// ImportsHost reports whether text, which need not parse, has an import statement for a host module.
func ImportsHost(text string, watch Watch) bool {
	for {
		before, after, found := strings.Cut(text, "port ") // which is sooner found: few words have a p
		if !found {
			return false
		}
		if before, found = strings.CutSuffix(before, "im"); !found {
			text = after
			continue
		}
		before = strings.TrimRight(before, " \t")
		if i := strings.LastIndexByte(before, ' '); i >= 0 && strings.HasSuffix(strings.TrimRight(before[:i], " "), "from") {
			if watch.Owns(dotted.Root(before[i+1:])) {
				return true
			}
		} else if slices.ContainsFunc(importedRoots(after), watch.Owns) {
			return true
		}
		text = after
	}
}

// importedRoots returns the top-level modules in the list that text starts with.
func importedRoots(text string) (roots []string) {
	if end := strings.IndexAny(text, "\r\n;#\\\"'"); end >= 0 {
		text = text[:end]
	}
	const longestList = 400
	for item := range strings.SplitSeq(text[:min(len(text), longestList)], ",") {
		path, _, _ := strings.Cut(strings.TrimSpace(item), " ")
		roots = append(roots, dotted.Root(path))
	}
	return roots
}

// code lists the references of the program in a string, such as one for "python -c" or a template.
func (c *collector) code(n syntax.Node) {
	u := unquote(n)
	// In a shell command the program starts after a quote; cut it out of the command.
	if start := bytes.Index(u.text, []byte("-c ")); start >= 0 && start+3 < len(u.text) && strings.IndexByte(`"'`, u.text[start+3]) >= 0 {
		program, _, _ := bytes.Cut(u.text[start+4:], u.text[start+3:start+4])
		u.text, u.offsets = program, u.offsets[start+4:]
	}
	c.program(n, u)
}

// RunsInPlace reports whether a string is all that eval or exec is given, so that it is code of the file like any other.
func RunsInPlace(n syntax.Node) bool {
	call := n.Parent()
	return call.Callee().Next() == n && call.Last() == n && (flow.IsBuiltinCall(call, "eval") || flow.IsBuiltinCall(call, "exec"))
}

const prompt = ">>>"

// examples returns the code of the doctests in a text.
func examples(u *unquoted) *unquoted {
	code, start, running := &unquoted{}, 0, false
	for line := range bytes.Lines(u.text) {
		text, end := bytes.TrimLeft(line, " \t"), start+len(line)
		// After the output of an example, three dots stand for more output.
		if running = prompted(text, prompt) || running && prompted(text, "..."); running {
			start = end - len(text) + len(prompt) + 1
			code.text, code.offsets = append(code.text, u.text[start:end]...), append(code.offsets, u.offsets[start:end]...)
		}
		start = end
	}
	return code
}

func prompted(line []byte, with string) bool {
	rest, ok := bytes.CutPrefix(line, []byte(with))
	return ok && len(rest) > 0 && (rest[0] == ' ' || rest[0] == '\t')
}

// program lists the references that the code in a string makes by its own imports, and returns it parsed.
func (c *collector) program(n syntax.Node, u *unquoted) *syntax.File {
	inner := flow.NewProject(c.watch.Owns).Flow(syntax.Parse(u.text), flow.Place{})
	refs := Collect(inner, struct{ Watch }{c.watch}) // what else it can do is about the outer file
	for _, ref := range refs {
		if ref.Form != SourcePath && ref.Form != StubModule && ref.End > ref.Start {
			c.refs = append(c.refs, Ref{
				Symbol: ref.Symbol, Form: InString, Node: n, Span: u.span(ref.Span), Computed: true,
				quoted: &ref,
			})
		}
	}
	return inner.File
}

// Quoted returns the reference as it stands in the program inside a string, if it is in one.
func (r Ref) Quoted() (Ref, bool) {
	if r.quoted == nil {
		return Ref{}, false
	}
	return *r.quoted, true
}

// sourcePath lists a path to one of the host's files, whole or built up with "/" or join.
func (c *collector) sourcePath(n syntax.Node, file string) {
	whole, parts := n, strings.Split(file, "/")
	prepend := func(part syntax.Node) bool {
		text, ok := part.StringValue()
		if ok {
			parts = append(strings.Split(text, "/"), parts...)
		}
		return ok
	}
	switch parent := n.Parent(); {
	case parent.Kind() == syntax.Binary && parent.Last() == n:
		whole = parent
		for left := parent.First(); left.Kind() == syntax.Binary && prepend(left.Last()); {
			left = left.First()
		}
	case parent.Kind() == syntax.Call && strings.HasPrefix(parent.First().Name(), "join"):
		whole = parent
		args := slices.Collect(parent.Children())
		for i := slices.Index(args, n) - 1; i > 0 && prepend(args[i]); {
			i--
		}
	}
	if i := slices.Index(parts, c.flow.HostFolder()); i >= 0 && parts[i] != "" {
		parts = parts[i+1:]
	}
	// A lone file name is too often the project's own, and a file that is only found or run still serves.
	module := strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ".")
	if strings.Contains(module, ".") && c.owned(module) && syntax.IsDottedName(module) && mayBeRead(whole, true) {
		c.refs = append(c.refs, Ref{Symbol: manifest.Symbol{Module: module}, Form: SourcePath, Node: n, Span: n.Span()})
	}
}

// mayBeRead reports whether the content of the file at a path may be read, here or through a local variable.
func mayBeRead(path syntax.Node, followVariable bool) bool {
	user := path.Parent()
	for user.Kind() == syntax.Paren {
		user = user.Parent()
	}
	switch user.Kind() {
	case syntax.Compare:
		return false
	case syntax.Call:
		user = user.First()
	case syntax.Assign:
		if sym := user.First().Symbol(); followVariable && sym != nil && sym.Scope().Kind == syntax.FunctionScope {
			return slices.ContainsFunc(slices.Collect(sym.Uses()), func(use syntax.Node) bool { return mayBeRead(use, false) })
		}
	}
	switch user.Name() {
	case "exists", "is_file", "isfile", "parent", "touch", "write_text", "str":
		return false
	}
	return true
}
