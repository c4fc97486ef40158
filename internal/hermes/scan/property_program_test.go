package scan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"pgregory.net/rapid"
)

// oldModule is a module of the old tree, with some of its names: moved, renamed and unmoved.
type oldModule struct {
	path  string
	names []string
	whole bool // it moved as a whole
}

func oldModules() []oldModule {
	return []oldModule{
		{path: "acme.db", names: []string{"connect", "tasks", "closing", "fetch", "upload", "nap", "json", "paths", "users"}},
		{path: "acme.db", names: []string{"connect", "tasks", "upload", "extlib"}},
		{path: "acme.util", names: []string{"dial", "slug", "ping"}},
		{path: "acme.watch", names: []string{"arm", "disarm", "status"}, whole: true},
		{path: "acme.jobs", names: []string{"submit"}, whole: true},
		{path: "acme.jobs.queue", names: []string{"push"}, whole: true},
		{path: "acme.net.retry", names: []string{"again"}, whole: true},
		{path: "runner", names: []string{"run"}, whole: true},
	}
}

// spareNames are the variables of generated programs. Most are names that a rewrite would like to use.
func spareNames() []string {
	return []string{"m", "_m", "db", "storage", "storage_module", "_storage", "client", "json", "path", "acme_time", "acme_jobs", "connect"}
}

// exercise returns the suffix that makes a host's name show which object it is.
func exercise(name string) string {
	switch name {
	case "json":
		return ".dumps(1)"
	case "paths":
		return `.basename("a/b")`
	case "extlib":
		return ".pool.spawn()"
	}
	return "()"
}

// variable is what a generated program knows about a name: it leads to a module, or is a value to print.
type variable struct {
	module *oldModule
	suffix string // what follows the name to reach the module, or to make the value printable
}

// scope is the state of a generated scope. All its statements run, once and in order.
type scope struct {
	indent  string
	visible map[string]variable
	// reserved holds the names that it reads from an outer scope, and so must not bind.
	reserved map[string]bool
	// around holds the variables that a function defined here sees, if this is a class.
	around map[string]variable
	depth  int
}

// generator writes a program that loads on the old tree and prints what it finds there.
type generator struct {
	t     *rapid.T
	lines []string
	// editable holds the numbers of the lines that import or spell a module, which may change without a finding.
	editable map[int]bool
	comments []string
	// fallbacks holds the numbers of the lines that only --drop-old may change.
	fallbacks []int
	unit      string
	// optional makes the program guard each import, so that it loads without a host too.
	optional bool
}

func generate(t *rapid.T) *generator {
	g := &generator{t: t, editable: map[int]bool{}}
	g.unit, g.optional = pick(g, "    ", "\t", " "), g.oneIn(4)
	g.emit("import contextlib, importlib", false)
	g.statements(scope{visible: map[string]variable{}}, 8)
	g.emit(`print("end")`, false)
	return g
}

func pick[T any](g *generator, choices ...T) T {
	return choices[rapid.IntRange(0, len(choices)-1).Draw(g.t, "pick")]
}

func (g *generator) oneIn(n int) bool { return rapid.IntRange(1, n).Draw(g.t, "chance") == n }

func (g *generator) emit(text string, editable bool) {
	for line := range strings.SplitSeq(text, "\n") {
		g.lines = append(g.lines, line)
		g.editable[len(g.lines)] = editable
	}
}

// comment returns a comment with the blanks before it, or nothing.
func (g *generator) comment() string {
	if !g.oneIn(3) {
		return ""
	}
	text := pick(g, fmt.Sprintf("# note %d.", len(g.comments)), "# same", "# noqa: F401", "# type: ignore", `# a, (b); \`, "# é")
	g.comments = append(g.comments, text)
	return "  " + text
}

// simple writes a simple statement in one of the places where one can stand.
func (g *generator) simple(s scope, text string, editable bool) {
	before := pick(g, "", "", "", "", "pass; ", "if 1: ", "if 1: \\\n"+s.indent+g.unit)
	after := pick(g, "", "", "", "; pass", ";")
	g.emit(s.indent+before+text+after+g.comment(), editable)
}

func (g *generator) statements(s scope, most int) {
	for range rapid.IntRange(1, most).Draw(g.t, "statements") {
		kinds := []func(scope){g.importModule, g.fromImport, g.importModule, g.getModule, g.assign, g.fallback}
		if s.depth < 3 {
			kinds = append(kinds, g.function, g.function, g.class, g.block)
		}
		pick(g, kinds...)(s)
		for range pick(g, 1, 2, 0, 3) {
			g.use(s)
		}
	}
}

// name returns the wanted name, or a spare one, that s may bind. It prefers one that is not in use.
func (g *generator) name(s scope, wanted string) string {
	name := wanted
	if name == "" || g.oneIn(3) {
		name = pick(g, spareNames()...)
	}
	if _, used := s.visible[name]; s.reserved[name] || used && !g.oneIn(4) {
		name = fmt.Sprintf("v%d_%d", len(g.lines), len(s.visible))
	}
	return name
}

// imports writes a statement that needs the host and binds the names.
func (g *generator) imports(s scope, text string, names ...string) {
	if !g.optional && !g.oneIn(5) {
		g.simple(s, text, true)
		return
	}
	inner := s
	inner.indent += g.unit
	g.emit(s.indent+"try:", false)
	g.simple(inner, text, true)
	g.emit(s.indent+pick(g, "except ImportError:", "except Exception:"), false)
	g.simple(inner, strings.Join(names, " = ")+" = None", true)
}

func as(thing, local string) string {
	if thing == local {
		return thing
	}
	return thing + " as " + local
}

func (g *generator) importModule(s scope) {
	m := pick(g, oldModules()...)
	dot := strings.LastIndexByte(m.path, '.')
	leaf := m.path[dot+1:]
	switch style := pick(g, "from", "as", "dotted"); {
	case style == "dotted" && dot > 0 && !s.reserved["acme"]:
		g.imports(s, "import "+m.path, "acme")
		s.visible["acme"] = variable{&m, strings.TrimPrefix(m.path, "acme")}
	case style == "from" && dot > 0:
		name := g.name(s, leaf)
		g.imports(s, "from "+m.path[:dot]+" import "+g.list(s, []string{as(leaf, name)}), name)
		s.visible[name] = variable{module: &m}
	default:
		name := g.name(s, leaf)
		g.imports(s, "import "+pick(g, "", "os, ")+as(m.path, name)+pick(g, "", ", sys"), name)
		s.visible[name] = variable{module: &m}
	}
}

func (g *generator) fromImport(s scope) {
	m := pick(g, oldModules()...)
	var items, locals []string
	for range pick(g, 1, 2, 3, 5) {
		thing := pick(g, m.names...)
		if g.optional && exercise(thing) != "()" {
			thing = m.names[0] // a library imports without a host too, so the guard would rightly stop failing
		}
		name := g.name(s, thing)
		items, locals = append(items, as(thing, name)), append(locals, name)
		s.visible[name] = variable{suffix: exercise(thing)}
	}
	g.imports(s, "from "+m.path+" import "+g.list(s, items), locals...)
}

// list lays out the names of a from-import.
func (g *generator) list(s scope, items []string) string {
	lineBreak := func() string {
		text := g.comment() + "\n"
		if g.oneIn(4) {
			text += s.indent + g.comment() + "\n"
		}
		return text + s.indent + g.unit
	}
	var gap func() string
	switch pick(g, "flat", "tall", "ragged", "backslash") {
	case "flat":
		return strings.Join(items, pick(g, ", ", ",", " , "))
	case "backslash":
		return strings.Join(items, ", \\\n"+s.indent+g.unit)
	case "tall":
		gap = lineBreak
	default:
		gap = func() string { return pick(g, func() string { return " " }, lineBreak)() }
	}
	text := "("
	for i, item := range items {
		text += gap() + item
		if g.oneIn(8) {
			text += gap()
		}
		if i < len(items)-1 || g.oneIn(2) {
			text += ","
		}
	}
	return text + gap() + ")"
}

// getModule gets a module by its name, or from a getter.
func (g *generator) getModule(s scope) {
	m := pick(g, oldModules()...)
	call := fmt.Sprintf("importlib.import_module(%q)", m.path)
	if g.oneIn(2) {
		call = fmt.Sprintf("get%d()", len(g.lines))
		g.emit(s.indent+"def "+call+":", false)
		g.emit(s.indent+g.unit+"import "+m.path+" as found", true)
		g.emit(s.indent+g.unit+"return found", false)
	}
	if thing := pick(g, m.names...); !g.optional && g.oneIn(3) {
		g.simple(s, "print("+call+"."+thing+exercise(thing)+")", false)
		return
	}
	name := g.name(s, "")
	g.imports(s, name+" = "+call, name)
	s.visible[name] = variable{module: &m}
}

// assign binds a name that has nothing to do with the host.
func (g *generator) assign(s scope) {
	name := g.name(s, "")
	if name == "json" {
		g.simple(s, "import json", true)
		s.visible[name] = variable{suffix: exercise(name)}
		return
	}
	g.simple(s, fmt.Sprintf("%s = %d", name, len(g.lines)), false)
	s.visible[name] = variable{}
}

// fallback writes an import that works on both trees, and must be left alone.
func (g *generator) fallback(s scope) {
	if g.optional {
		g.assign(s)
		return
	}
	name, homes := g.name(s, "closing"), pick(g, [2]string{"db", "storage"}, [2]string{"storage", "db"})
	for i, header := range []string{"try:", "except ImportError:"} {
		g.emit(s.indent+header+"\n"+s.indent+g.unit+"from acme."+homes[i]+" import "+as("closing", name)+g.comment(), false)
		g.fallbacks = append(g.fallbacks, len(g.lines)-1, len(g.lines))
	}
	s.visible[name] = variable{suffix: "()"}
}

func (g *generator) use(s scope) {
	if len(s.visible) == 0 {
		return
	}
	name := pick(g, slices.Sorted(maps.Keys(s.visible))...)
	v := s.visible[name]
	text := name + v.suffix
	if v.module != nil {
		thing := pick(g, v.module.names...)
		text = fmt.Sprintf(pick(g, "%s.%s", "%s.%s", "%s.%s", "(%s).%s", "%s . %s", "getattr(%s, '%s')"), text, thing) + exercise(thing)
	}
	text = fmt.Sprintf(pick(g, "%s", "%s", "%s", `f"{%s}"`, "0 or(%s)", "[%s]"), strings.ReplaceAll(text, `"`, "'"))
	if s.around == nil {
		text = fmt.Sprintf(pick(g, "%s", "%s", "(lambda: %s)()", "[%s for _ in 'a']"), text)
	}
	spellsModule := v.module != nil && v.module.whole && v.suffix != ""
	if g.optional {
		g.emit(s.indent+"if "+name+":", false)
		s.indent += g.unit
	}
	g.simple(s, "print("+text+")", spellsModule)
}

// inner returns a scope within s, which reads some of the outer variables and may hide the others.
func (g *generator) inner(s scope) scope {
	outer := s.visible
	if s.around != nil {
		outer = s.around
	}
	in := scope{indent: s.indent + g.unit, visible: map[string]variable{}, reserved: map[string]bool{}, depth: s.depth + 1}
	for _, name := range slices.Sorted(maps.Keys(outer)) {
		if !g.oneIn(3) {
			in.visible[name], in.reserved[name] = outer[name], true
		}
	}
	return in
}

func (g *generator) function(s scope) {
	in, name := g.inner(s), fmt.Sprintf("f%d", len(g.lines))
	param := g.name(in, "")
	in.visible[param] = variable{}
	g.emit(fmt.Sprintf("%sdef %s(%s=%d):%s", s.indent, name, param, len(g.lines), g.comment()), false)
	g.use(in)
	g.statements(in, 4)
	g.emit(s.indent+name+"()", false)
}

func (g *generator) class(s scope) {
	in := g.inner(s)
	in.around = maps.Clone(in.visible)
	g.emit(fmt.Sprintf("%sclass C%d:%s", s.indent, len(g.lines), g.comment()), false)
	g.statements(in, 3)
}

func (g *generator) block(s scope) {
	g.emit(s.indent+pick(g, "if 1:", "for _ in 'a':", "with contextlib.suppress(KeyError):")+g.comment(), false)
	s.indent, s.depth = s.indent+g.unit, s.depth+1
	g.statements(s, 3)
}
