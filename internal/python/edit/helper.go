package edit

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/rewrite"
)

// Some releases refuse a plugin that spells an old import anywhere, even in a fallback. So a fallback
// gets the old path from a helper, of which a file has one. The long form can also choose between two modules.
const (
	shortHelper = `def _moved(name, home):  MARKER
	try:
		return getattr(__import__(home, fromlist=[name]), name)
	except AttributeError as error:
		raise ImportError(error) from None`
	longHelper = `def _moved(name, *homes, module=False):  MARKER
	for home in homes:
		try:
			found = __import__(home, fromlist=[name])
		except ImportError:
			continue
		if hasattr(found, name) or module and home == homes[-1]:
			return found if module else getattr(found, name)
	raise ImportError(f"cannot import name {name!r} from {home!r}")`
)

// withPath makes the long form able to give the path of a module, which a test's stub need not have as its __name__.
func withPath(helper string) string {
	return strings.NewReplacer("module=False", "module=False, path=False", "or module and", "or (module or path) and",
		"return found", "return home if path else found").Replace(helper)
}

// What a call of the helper can ask for in place of the name's value.
const (
	askModule = "module=True"
	askPath   = "path=True"
)

// widest is the length of the longest line that a fallback gets.
const widest = 100

// helper is the plan for a file's helper.
type helper struct {
	// first is the earliest statement that calls it, and long and path say which form the calls need.
	first      syntax.Node
	long, path bool
	marker     string
	// importlib says that it is to use the file's import of that, which nothing else will.
	importlib bool
	// after is the last of the file's leading imports that stays one. A definition above it would
	// leave it "not at the top of the file", so the fallbacks above it are put off, into late.
	after syntax.Node
	late  []string
}

// helperCall writes a call of the helper at the end of a line that starts with lead, wrapped if need be.
func (p *planner) helperCall(l layout, lead, indent, marker, ask string, args ...string) string {
	h := &p.helper
	if h.first.IsNil() || l.node.Start() < h.first.Start() {
		h.first, h.marker = l.node, marker
	}
	list := `"` + strings.Join(args, `", "`) + `"`
	if ask != "" {
		list, h.long, h.path = list+", "+ask, true, h.path || ask == askPath
	}
	switch inner := indent + l.unit(); {
	case width(indent+lead+refs.Helper+list)+2 <= widest:
	case width(inner+list) <= widest:
		list = l.newline + inner + list + l.newline + indent
	default:
		list = l.newline + inner + strings.ReplaceAll(list, ", ", ","+l.newline+inner) + "," + l.newline + indent
	}
	return refs.Helper + "(" + list + ")"
}

func width(line string) int { return utf8.RuneCountInString(line) + 3*strings.Count(line, "\t") }

// findHelperPlace finds the import that the helper goes after.
func (p *planner) findHelperPlace() {
	if !refs.HelperDef(p.file).IsNil() {
		return
	}
	for n := range p.file.Root().Children() {
		switch kind := n.Kind(); {
		case kind == syntax.FunctionDef, kind == syntax.ClassDef, kind == syntax.Assign && !syntax.IsDunder(n.First().Name()):
			return
		case syntax.IsImport(n) && newLayout(p.file, n).alone && p.staysImport(n):
			p.helper.after = n
		}
	}
}

func (p *planner) staysImport(n syntax.Node) bool {
	stmt := p.statements[n]
	for alias := range n.Aliases() {
		if stmt == nil {
			return true
		} else if b, changes := stmt.aliases[alias]; !changes || b != nil && b.old.module == "" {
			return true
		}
	}
	return false
}

// needsHelperAt notes that the helper must be defined before a statement.
func (p *planner) needsHelperAt(stmt syntax.Node) {
	if p.early.IsNil() || stmt.Start() < p.early.Start() {
		p.early = stmt
	}
}

// putsOff reports whether a fallback for some variables, which belongs at a statement, goes below the helper instead.
func (p *planner) putsOff(l layout, text string, names []binding) bool {
	switch {
	case !strings.Contains(text, refs.Helper+"("):
		return false
	case p.canWait(l, names):
		p.helper.late = append(p.helper.late, text)
		return true
	}
	p.needsHelperAt(l.node)
	return false
}

func (p *planner) canWait(l layout, names []binding) bool {
	last := p.helper.after
	if last.IsNil() || l.node.Parent() != last.Parent() || l.node.Start() > last.Start() || !l.alone {
		return false
	}
	// The file does not yet spell a new module's name where the plan will.
	between := func(n syntax.Node) bool { return n.Start() > l.node.End() && n.Start() < last.End() }
	for _, uses := range p.uses {
		if slices.ContainsFunc(uses, func(u use) bool { return between(u.at) }) {
			return false
		}
	}
	for root := range p.chains {
		if between(root) {
			return false
		}
	}
	for _, b := range names {
		for n := range p.file.Named(b.variable()) {
			if between(n) && (n.Kind() == syntax.Name || n.Parent().Kind() == syntax.Alias || n.Parent().Parent().Kind() == syntax.Alias) {
				return false
			}
		}
	}
	// An import of the project's own files may come back for the name.
	for n := l.node.Next(); n.Start() <= last.Start() && !n.IsNil(); n = n.Next() {
		if p.importsBack(n) {
			return false
		}
	}
	return true
}

// importsBack reports whether a statement imports a file of the project that may import this one.
func (p *planner) importsBack(n syntax.Node) bool {
	for alias := range n.Aliases() {
		path := syntax.ImportedModule(alias)
		if n.Kind() == syntax.ImportFrom {
			path = strings.TrimSuffix(syntax.ImportedModule(n), ".") + "." + path
		}
		if p.flow.ImportsBack(path) {
			return true
		}
	}
	return false
}

// emitHelper defines the helper, if any fallback calls it.
func (p *planner) emitHelper() {
	h, early := p.helper, p.early
	if h.first.IsNil() {
		return
	}
	l := newLayout(p.file, h.first)
	text := shortHelper
	if h.long {
		text = longHelper
	}
	if h.path {
		text = withPath(text)
	}
	if h.importlib {
		text = strings.Replace(text, "__import__(home, fromlist=[name])", "importlib.import_module(home)", 1)
	}
	write := func(indent string) string {
		return strings.ReplaceAll(strings.ReplaceAll(strings.ReplaceAll(text, "\t", l.unit()), "\n", l.newline+indent), "MARKER", h.marker)
	}
	gap := strings.Repeat(l.newline, 3)
	if early.Start() > h.after.Start() && !h.after.IsNil() {
		early = syntax.Node{}
	}
	top := topStatement(cmp.Or(early, h.first))
	switch def := refs.HelperDef(p.file); {
	case !def.IsNil() && top.Start() < topStatement(def).Start() && def.Parent().Kind() == syntax.Module && len(removeDef(def)) > 0:
		// An earlier run has put it below what now calls it.
		if !h.long || strings.Contains(def.Text(), "path=") {
			text = def.Text()
		} else {
			text = write("")
		}
		p.edits = append(p.edits, removeDef(def)...)
		p.insertFirst(p.file.LineStart(newLayout(p.file, top).startWithDirective()), text+gap)
		p.excuseImports(top, def)
	case !def.IsNil():
		if h.long && !strings.Contains(def.Text(), "*homes") || h.path && !strings.Contains(def.Text(), "path=") {
			p.replace(def.Span(), write(indentAt(p.file, def.Start())))
		}
	case !h.after.IsNil() && early.IsNil():
		at, tail := p.file.LineEnd(h.after.End()), ""
		if len(h.late) > 0 {
			tail = gap + strings.Join(h.late, l.newline)
		}
		if next := at + len(p.file.Newline(at)); next < len(p.file.Src) && p.file.LineEnd(next) > next && len(h.late) == 0 {
			tail = l.newline + l.newline
		}
		p.insert(at, gap+write("")+tail)
	default:
		if body := top.AsTry().Body; !h.after.IsNil() && body.Exists() && !body.Has(syntax.FlagInline) {
			// Linters let a try statement stand among the imports, whatever it holds.
			inner := newLayout(p.file, body.First())
			p.insertFirst(inner.startWithDirective(), write(inner.indent)+l.newline+l.newline+inner.indent)
		} else {
			p.insertFirst(p.file.LineStart(newLayout(p.file, top).startWithDirective()), write("")+gap)
			p.excuseImports(top, h.after)
		}
		if len(h.late) > 0 {
			p.insert(p.file.LineEnd(h.after.End()), l.newline+strings.Join(h.late, l.newline))
		}
	}
}

// excuseImports tells linters to accept that the imports from one statement to another, if any, now follow the helper.
func (p *planner) excuseImports(first, last syntax.Node) {
	for n := first; !last.IsNil() && !n.IsNil() && n.Start() <= last.Start(); n = n.Next() {
		if syntax.IsImport(n) {
			p.excuse(n, "E402")
		}
	}
}

// insertFirst inserts text ahead of all that other edits put at the same offset.
func (p *planner) insertFirst(offset int, text string) {
	p.edits = slices.Insert(p.edits, 0, rewrite.Edit{Start: offset, End: offset, Text: text})
}

func topStatement(n syntax.Node) syntax.Node {
	for n.Parent().Kind() != syntax.Module {
		n = n.Parent()
	}
	return n
}

// Settle returns the edit that gives a choice between two modules the new one.
func Settle(c refs.Choice) (rewrite.Edit, bool) {
	user := c.Call.Parent()
	if user.Kind() == syntax.Assign && user.First().Kind() == syntax.Name && user.First().Next() == c.Call {
		return rewrite.Edit{Start: user.Start(), End: user.End(), Text: moduleBinding(c.New, user.First().Text()).String()}, true
	}
	rest, ok := c.Call.Next().StringValue()
	return rewrite.Edit{Start: user.Start(), End: user.End(), Text: `"` + c.New + rest + `"`},
		ok && user.Kind() == syntax.Binary && syntax.IsDottedName(c.New+rest)
}

// DropHelper returns the edit that removes a helper which nothing calls any more.
func DropHelper(file *syntax.File) []rewrite.Edit {
	def := refs.HelperDef(file)
	if def.IsNil() || len(slices.Collect(def.Symbol().Uses())) > 0 || def.Next().IsNil() && def.Parent().First() == def {
		return nil
	}
	return removeDef(def)
}

func removeDef(def syntax.Node) []rewrite.Edit {
	file := def.File()
	if len(file.Comments(def.Start(), file.LineEnd(def.End()))) > 1 {
		return nil // someone has added to it
	}
	// It takes the blank lines with it: those after it if an import follows or nothing precedes, and else those before it.
	start, end := def.Start(), file.LineEnd(def.End())
	before := len(bytes.TrimRight(file.Src[:start], " \t\r\n"))
	after := len(file.Src) - len(bytes.TrimLeft(file.Src[end:], " \t\r\n"))
	switch {
	case def.Parent().First() == def:
		end = after
	case syntax.IsImport(def.Next()):
		start, end = before, file.LineStart(after)-len(file.Newline(before))
	default:
		start = before
	}
	return []rewrite.Edit{{Start: start, End: end}}
}
