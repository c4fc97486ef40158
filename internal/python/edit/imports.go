package edit

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// binding is one imported thing: "from module import name as local", or without a name "import module as local".
type binding struct {
	module, name, local string
	// explicit keeps an "as" that repeats the name, which tells type checkers that it is exported.
	explicit bool
	old      origin
}

// item returns the part after "import".
func (b binding) item() string {
	thing := b.name
	if thing == "" {
		thing = b.module
	}
	if b.local == "" || b.local == thing && !b.explicit {
		return thing
	}
	return thing + " as " + b.local
}

// head returns the part up to and including "import ".
func (b binding) head() string {
	if b.name == "" {
		return "import "
	}
	return "from " + b.module + " import "
}

// variable returns the name that b binds.
func (b binding) variable() string {
	switch {
	case b.local != "":
		return b.local
	case b.name != "":
		return b.name
	}
	return dotted.Root(b.module)
}

func (b binding) String() string { return b.head() + b.item() }

// moduleBinding binds local to a module, in the form "from package import module" where there is a package.
func moduleBinding(module, local string) binding {
	if dot := strings.LastIndexByte(module, '.'); dot >= 0 {
		return binding{module: module[:dot], name: module[dot+1:], local: local}
	}
	return binding{module: module, local: local}
}

// targetBinding binds local to the target of a move. That fails for a package
// that needs a submodule imported, as only "import a.b" does so and it binds "a".
func targetBinding(move manifest.Move, local string) (binding, bool) {
	switch {
	case move.Import != "":
		return binding{module: move.Import}, local == move.To.Module
	case move.To.Name == "":
		return moduleBinding(move.To.Module, local), true
	}
	return binding{module: move.To.Module, name: move.To.Name, local: local}, true
}

// Import returns the statement that gets the target of a move under its old name.
func Import(move manifest.Move) string {
	b, _ := targetBinding(move, move.From.Name)
	return b.String()
}

// localName returns the name that an alias binds as the file spells it, in the file's encoding.
func localName(alias syntax.Node) string {
	if as := alias.Last(); as.Exists() {
		return as.Text()
	}
	return alias.First().First().Text()
}

// target returns the binding of the site's new home to local, or declines the site.
func (s *Site) target(local string) (binding, bool) {
	b, ok := targetBinding(s.Move, local)
	b.old = s.origin()
	if !ok {
		s.decline(finding.Spelling.Because("\"%s\" cannot bind the name %s", b.String(), local), "")
	}
	return b, ok
}

func (p *planner) fromImport(s *Site) {
	alias, stmt := s.Node, s.Node.Parent()
	b, ok := s.target(localName(alias))
	b.explicit = alias.Last().Name() == s.Symbol.Name
	switch {
	case !ok:
	case b.name == "" && !s.KeepOld && !p.replaceable(stmt):
		s.decline(finding.Spelling.Because("the statement shares its line with another and holds comments, which would have no place"), "")
	case boundTwice(alias):
		s.decline(twiceReason(alias), "")
	default:
		p.statement(stmt).aliases[alias] = &b
	}
}

// boundTwice reports whether the statement of an alias imports something else under the same name.
func boundTwice(alias syntax.Node) bool {
	return slices.ContainsFunc(alias.Symbol().BindingsIn(alias.Parent()), func(b syntax.Node) bool {
		return syntax.ImportedModule(b) != syntax.ImportedModule(alias)
	})
}

func twiceReason(alias syntax.Node) finding.Decline {
	return finding.Spelling.Because("the statement binds %s to two things, and splitting it could change which one wins", alias.Name())
}

// replaceable reports whether the comments inside a statement could move to lines above it.
func (p *planner) replaceable(stmt syntax.Node) bool {
	l := newLayout(p.file, stmt)
	return l.first || l.plain(stmt.Start(), stmt.End())
}

// starName imports by name, right after the star, what the star no longer brings.
func (p *planner) starName(s *Site) {
	stars := p.flow.Stars()
	if len(stars) > 1 {
		s.decline(finding.Ambiguous.Because("another star import may provide this name"), "")
		return
	}
	local := s.Node.Text()
	if s.Node.Kind() == syntax.String {
		local = s.Symbol.Name
	}
	if b, ok := s.target(local); ok {
		p.addAfter(stars[0], b)
	}
}

// importedModule repoints an import statement whose module moved whole.
func (p *planner) importedModule(s *Site) {
	to := s.Move.To.Module
	switch alias := s.Node; {
	case alias.Kind() == syntax.ImportFrom && s.KeepOld:
		p.keptNames(s)
	case alias.Kind() == syntax.ImportFrom:
		p.statement(alias).module = to
	case s.KeepOld && !refs.ImportsSubmodule(alias) && boundTwice(alias):
		s.decline(twiceReason(alias), "")
	case alias.Last().Exists():
		p.statement(alias.Parent()).aliases[alias] = &binding{module: to, local: localName(alias), old: s.origin()}
	case !strings.Contains(s.Symbol.Module, "."):
		if len(alias.Symbol().Bindings()) > 1 && slices.ContainsFunc(alias.Symbol().Bindings(), refs.ImportsSubmodule) {
			s.decline(finding.Spelling.Because("the same name is bound by an import of one of its submodules"), "")
			return
		}
		p.statement(alias.Parent()).aliases[alias] = &binding{module: to, local: localName(alias), old: s.origin()}
	default:
		p.dottedImport(s)
	}
}

// keptNames gives each name that is imported from a module that moved whole a fallback.
// One that has a site of its own comes later, and overrides this.
func (p *planner) keptNames(s *Site) {
	for alias := s.Node.First().Next(); !alias.IsNil(); alias = alias.Next() {
		b := binding{module: s.Move.To.Module, name: alias.First().Text(), old: s.origin()}
		if b.old.name = syntax.ImportedModule(alias); !p.writable(b.old.name) {
			b.old.name = b.name
		}
		if alias.Last().Exists() {
			b.local = localName(alias)
		}
		p.statement(s.Node).aliases[alias] = &b
	}
}

// quotes reports whether a quoted type at or below n holds text.
func (p *planner) quotes(n syntax.Node, text string) (found bool) {
	n.Walk(func(n syntax.Node) bool {
		found = found || n.Kind() == syntax.String && strings.Contains(n.Text(), text) && refs.IsQuotedType(n)
		return !found
	})
	return found
}
