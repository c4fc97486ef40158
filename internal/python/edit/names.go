package edit

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// bind gives the uses a name for their new module, imports it, and rewrites them.
func (p *planner) bind(key binder, uses []use) {
	b, qualifier := p.choose(key, uses)
	if key.old != "" {
		b.old = origin{module: key.old, needs: uses[0].site.Move.To.Name, marker: uses[0].site.marker()}
	}
	for _, u := range uses {
		s := u.site
		if qualifier == "" {
			s.decline(finding.Spelling.Because("the name %s is taken", key.module), "")
			continue
		}
		if key.old == "" && p.inScope(b, qualifier, u.at) {
			p.reused[u.at.Scope().Lookup(dotted.Root(qualifier))] = true
		} else {
			p.importFor(u, b, qualifier)
		}
		p.replaceExpression(s.moduleSpan(), qualifier)
		if s.Move.To.Name != "" {
			p.replace(s.Span, s.Move.To.Name)
		}
	}
}

// choose returns an import of the new module in the style of the old one, and
// what to write for it at each use. That is empty if no name will do.
func (p *planner) choose(key binder, uses []use) (binding, string) {
	nullable := slices.ContainsFunc(uses, func(u use) bool {
		return slices.ContainsFunc(u.anchors, func(b syntax.Node) bool { return p.flow.Bound(b).Has(flow.None) })
	})
	claimOn := func(name string) claim {
		return claim{name: name, module: key.module, old: key.old, scope: key.scope, uses: uses, nullable: nullable}
	}
	isThere := func(b binding, name string) bool {
		// An import that the file has already may give an older host's module of that name.
		return key.old == "" && !slices.ContainsFunc(uses, func(u use) bool { return !p.inScope(b, name, u.at) })
	}
	usable := func(b binding, name string) bool { return isThere(b, name) || p.take(claimOn(name)) }
	if key.path != "" {
		b := binding{module: key.path}
		if usable(b, key.module) || p.takeAgain(claimOn(key.module), syntax.Node{}) {
			return b, key.module
		}
		return b, ""
	}

	for alias := range p.file.Nodes(syntax.Alias) {
		if b := (binding{module: key.module, local: alias.Name()}); alias.Rename().Exists() && !nullable && isThere(b, b.local) {
			return b, b.local
		}
	}

	var style syntax.Node
	if anchors := uses[0].anchors; len(anchors) > 0 {
		style = anchors[max(slices.IndexFunc(anchors, func(b syntax.Node) bool { return b.Kind() == syntax.Alias }), 0)]
	}
	if key.old == "" && refs.ImportsSubmodule(style) && style.Name() == dotted.Root(key.module) {
		return binding{module: key.module}, key.module
	}
	stem := dotted.Last(key.module)
	if strings.HasPrefix(style.Name(), "_") && !strings.HasPrefix(stem, "_") && stem != key.module {
		stem = "_" + stem // the author keeps such names private
	}
	if key.old != "" && slices.ContainsFunc(uses, func(u use) bool { return p.overflows(u.site, stem) }) {
		stem = dotted.Last(p.baseText(uses[0].site)) + "2"
		if !syntax.IsDottedName(stem) {
			stem = "m2"
		}
	}
	for attempt := 0; ; attempt++ {
		name := p.numbered(key.scope, stem, attempt)
		b := moduleBinding(key.module, name)
		if style.Parent().Kind() == syntax.Import {
			b = binding{module: key.module, local: name}
		}
		if usable(b, name) {
			return b, name
		}
	}
}

// overflows reports whether a name for a site's module would make its line too long.
func (p *planner) overflows(s *Site, name string) bool {
	span := s.moduleSpan()
	if p.file.LineEnd(span.Start)-p.file.LineStart(span.Start) > widest*utf8.UTFMax {
		return false // it is too long already, and may have thousands of sites
	}
	line, text := p.file.LineText(span.Start), string(p.file.Src[span.Start:span.End])
	return width(line) <= widest && width(line)+strings.Count(line, text)*(len(name)-len(text)) > widest
}

// numbered returns the name to try for a module, after that many have been found taken.
func (p *planner) numbered(scope *syntax.Scope, stem string, attempt int) string {
	if p.leaks && scope.Kind == syntax.ModuleScope && attempt > 0 {
		stem, attempt = "_"+strings.TrimPrefix(stem, "_"), attempt-1
	}
	switch attempt {
	case 0:
		return stem
	case 1:
		return stem + "_module"
	}
	return stem + "_module" + strconv.Itoa(attempt)
}

// inScope reports whether the file already has an import like b, which has surely run when at does.
func (p *planner) inScope(b binding, qualifier string, at syntax.Node) bool {
	sym := at.Scope().Lookup(dotted.Root(qualifier))
	if sym == nil {
		return false
	}
	want := b.module
	if b.name != "" {
		want += "." + b.name
	}
	found := false
	for _, alias := range sym.Bindings() {
		if alias.Kind() != syntax.Alias {
			return false
		}
		got := syntax.ImportedModule(alias)
		if alias.Parent().Kind() == syntax.ImportFrom {
			got = syntax.ImportedModule(alias.Parent()) + "." + got
		}
		if hasDots := refs.ImportsSubmodule(alias); hasDots != (b.local == "") || !hasDots && got != want {
			return false
		}
		found = found || got == want && precedes(alias, at)
	}
	return found
}

func (p *planner) importFor(u use, b binding, qualifier string) {
	if len(u.anchors) == 0 {
		stmt := p.statement(u.at.Statement())
		if !slices.Contains(stmt.before, b) {
			stmt.before = append(stmt.before, b)
		}
	}
	for _, anchor := range u.anchors {
		switch values := p.flow.Bound(anchor); {
		case len(values) == 0: // a bare annotation
		case values.Has(flow.None):
			// "a.new" needs no twin where "a" itself is set to None.
			if stmt := p.statement(anchor.Statement()); dotted.Root(qualifier) != u.root.Name() && !slices.Contains(stmt.nones, qualifier) {
				stmt.nones = append(stmt.nones, qualifier)
			}
		default:
			p.addAfter(anchor.Statement(), b)
		}
	}
}
