package edit

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// statement is the one plan for a statement, so that its edits cannot overlap.
type statement struct {
	node syntax.Node
	// module replaces the module of an ImportFrom, for the names that stay in it.
	module string
	// aliases holds what each imported name becomes; nil drops it.
	aliases map[syntax.Node]*binding
	// before and after are further imports, and nones further names to set to None.
	before, after []binding
	nones         []string
	// twins are further statements to follow it, and unused says that it goes, as nothing reads what it assigns.
	twins  []string
	unused bool
	// named is the site of an assignment that imports a module by name, and is to get a fallback.
	named *Site
}

// addition identifies an import that follows a statement.
type addition struct {
	stmt syntax.Node
	binding
}

func (p *planner) statement(n syntax.Node) *statement {
	stmt := p.statements[n]
	if stmt == nil {
		stmt = &statement{node: n, aliases: map[syntax.Node]*binding{}}
		p.statements[n] = stmt
		p.order = append(p.order, stmt)
	}
	return stmt
}

func (p *planner) addAfter(n syntax.Node, b binding) {
	if key := (addition{n, b}); !p.added[key] {
		p.added[key] = true
		stmt := p.statement(n)
		stmt.after = append(stmt.after, b)
	}
}

// entry is one name of a new import statement, with the comments that travel with it.
type entry struct {
	binding
	above  []string
	beside string
}

func (p *planner) emit(stmt *statement) {
	l := newLayout(p.file, stmt.node)
	for _, b := range stmt.before {
		if b.old.needs != "" {
			p.needsHelperAt(l.node)
		}
		p.insert(l.startWithDirective(), p.guarded(l, b.String(), []binding{b})+l.separatorBefore())
	}
	if stmt.named != nil {
		p.emitNamed(l, stmt.named)
	}

	first := len(p.edits)
	leaving, taken, staying := p.editAliases(stmt, l)
	for _, b := range stmt.after {
		leaving = append(leaving, entry{binding: b})
	}
	groups := gather(leaving)
	if len(staying)+len(groups) == 0 {
		p.replaceStatement(l, stmt.twins[0], taken)
		staying, stmt.twins = []binding{{}}, stmt.twins[1:]
	} else if len(staying) == 0 {
		p.replaceStatement(l, l.render(groups[0]), taken)
		staying, groups = bindingsOf(groups[0]), groups[1:]
	}
	gone := staying[0].old.module != "" && p.guardInPlace(l, first, staying)
	var added []string
	annotated := func(text string) string {
		if l.alone {
			return l.withPragma(text)
		}
		return text
	}
	for _, group := range groups {
		if text := p.guarded(l, annotated(l.render(group)), bindingsOf(group)); !p.putsOff(l, text, bindingsOf(group)) {
			added = append(added, text)
		}
	}
	for _, name := range stmt.nones {
		added = append(added, annotated(name+" = None"))
	}
	added = append(added, stmt.twins...)
	switch {
	case gone && len(added) > 0:
		p.insert(p.file.LineEnd(l.node.End())+len(l.newline), strings.Join(added, l.newline)+l.newline)
		return
	case stmt.unused && len(added) > 0:
		p.replace(stmt.node.Span(), added[0])
		added = added[1:]
	}
	// One edit holds them all, as two that are equal would count once.
	var text strings.Builder
	at := stmt.node.End()
	for _, statement := range added {
		if l.alone {
			at = p.file.LineEnd(at)
			text.WriteString(l.newline + l.indent + statement)
		} else {
			text.WriteString("; " + statement)
		}
	}
	p.insert(at, text.String())
}

// editAliases edits an import statement in place. It returns the names that leave it for
// new statements, the lines whose comments go with them, and those that stay, zero if unchanged.
func (p *planner) editAliases(stmt *statement, l layout) (leaving []entry, taken []syntax.Span, staying []binding) {
	if len(stmt.aliases) == 0 && stmt.module == "" {
		return nil, nil, []binding{{}}
	}
	var aliases []syntax.Node
	for n := range stmt.node.Children() {
		if n.Kind() == syntax.Alias {
			aliases = append(aliases, n)
		}
	}
	home, kept := stmt.home(aliases)
	if home.name != "" && home.module != syntax.ImportedModule(stmt.node) {
		p.replace(stmt.node.First().Span(), home.module)
	}
	gone := make([]bool, len(aliases))
	for i, alias := range aliases {
		b, changes := stmt.aliases[alias]
		switch {
		case !changes:
			staying = append(staying, binding{})
		case b != nil && kept && b.group() == home.group():
			staying = append(staying, *b)
			p.renameAlias(alias, *b)
		default:
			gone[i] = true
		}
	}
	for i, alias := range aliases {
		if !gone[i] {
			continue
		}
		var e entry
		if l.ownsLine(alias) {
			taken = append(taken, l.takeLines(alias, &e))
		}
		if b := stmt.aliases[alias]; b != nil {
			e.binding = *b
			leaving = append(leaving, e)
		}
	}
	if kept {
		for _, lines := range taken {
			p.replace(lines, "")
		}
		p.removeAliases(l, aliases, gone)
	}
	return leaving, taken, staying
}

// home returns a binding whose head the statement will have, and whether any name stays in it.
// Names that have not moved keep the statement; failing those, the first that fits its form takes it.
func (stmt *statement) home(aliases []syntax.Node) (binding, bool) {
	isFrom := stmt.node.Kind() == syntax.ImportFrom
	for _, alias := range aliases {
		if _, changes := stmt.aliases[alias]; changes {
			continue
		}
		if !isFrom {
			return binding{}, true
		}
		if stmt.module != "" {
			return binding{module: stmt.module, name: "*"}, true
		}
		return binding{module: syntax.ImportedModule(stmt.node), name: "*"}, true
	}
	for _, alias := range aliases {
		if b := stmt.aliases[alias]; b != nil && (b.name != "") == isFrom {
			return *b, true
		}
	}
	return binding{}, false
}

// renameAlias changes what an alias imports and keeps the name that it binds.
func (p *planner) renameAlias(alias syntax.Node, b binding) {
	if alias.Last().Exists() {
		b.local = ""
	}
	p.replace(alias.First().Span(), b.item())
}

// removeAliases deletes the aliases marked gone that share a line with something else.
func (p *planner) removeAliases(l layout, aliases []syntax.Node, gone []bool) {
	goes := func(i int) bool { return i < len(aliases) && gone[i] && !l.ownsLine(aliases[i]) }
	stays := func(i int) bool { return 0 <= i && i < len(aliases) && !gone[i] }
	for first := 0; first < len(aliases); first++ {
		if !goes(first) {
			continue
		}
		last := first
		for goes(last + 1) {
			last++
		}
		run := aliases[first : last+1]
		switch {
		case stays(last+1) && l.plain(run[0].Start(), aliases[last+1].Start()):
			p.replace(syntax.Span{Start: run[0].Start(), End: aliases[last+1].Start()}, "")
		case stays(first-1) && l.plain(aliases[first-1].End(), aliases[last].End()):
			p.replace(syntax.Span{Start: aliases[first-1].End(), End: aliases[last].End()}, "")
		default:
			for _, alias := range run {
				p.removeAmongComments(alias)
			}
		}
		first = last
	}
}

// removeAmongComments deletes just the tokens of an alias and its comma.
func (p *planner) removeAmongComments(alias syntax.Node) {
	src := p.file.Src
	for _, span := range withoutComments(p.file, alias.Span()) {
		p.replace(span, "")
	}
	next := alias.End()
	for strings.IndexByte(",)", src[next]) < 0 {
		if src[next] == '#' {
			next = p.file.LineEnd(next)
		}
		next++
	}
	if src[next] != ',' {
		return
	}
	end := skipBlank(src, next+1)
	if src[end] == '#' {
		end = next + 1 // the comment keeps its distance
	}
	p.replace(syntax.Span{Start: next, End: end}, "")
}

// replaceStatement puts text in the place of a statement that no name stays in. Its comments outside
// the taken lines go above it, but for a pragma, which works only on the statement's line.
func (p *planner) replaceStatement(l layout, text string, taken []syntax.Span) {
	lineEnd := p.file.LineEnd(l.node.End())
	movesPragma := l.alone && l.pragma != "" && len(p.file.Comments(l.node.End(), lineEnd)) == 0
	var above strings.Builder
	pragmaAhead := movesPragma
	for _, comment := range p.file.Comments(l.node.Start(), l.node.End()) {
		travels := slices.ContainsFunc(taken, func(lines syntax.Span) bool { return lines.Start <= comment.Start && comment.Start < lines.End })
		switch {
		case travels:
		case pragmaAhead && l.text(comment) == l.pragma:
			pragmaAhead = false
		default:
			above.WriteString(l.text(comment) + l.newline + l.indent)
		}
	}
	if movesPragma && strings.Contains(text, "#") {
		// A pragma counts only as the first comment of its line.
		text, movesPragma = l.withPragma(text), false
	}
	p.replace(l.node.Span(), above.String()+text)
	if movesPragma {
		p.insert(lineEnd, "  "+l.pragma)
	}
}

func bindingsOf(entries []entry) (bindings []binding) {
	for _, e := range entries {
		bindings = append(bindings, e.binding)
	}
	return bindings
}

// gather groups the entries that can share a statement: those from one module, with one fallback.
func gather(entries []entry) (groups [][]entry) {
	at := map[group]int{}
	for _, e := range entries {
		i, ok := at[e.group()]
		if !ok || e.name == "" {
			i = len(groups)
			at[e.group()] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], e)
	}
	return groups
}
