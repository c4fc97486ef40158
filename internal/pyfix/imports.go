package pyfix

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/manifest"
	"github.com/hermes-compat/hermes-compat/internal/pyflow"
	"github.com/hermes-compat/hermes-compat/internal/pyref"
	"github.com/hermes-compat/hermes-compat/internal/python"
)

// binding is one imported thing: "from module import name as local", or without a name "import module as local".
type binding struct{ module, name, local string }

// item returns the part after "import".
func (b binding) item() string {
	thing := b.name
	if thing == "" {
		thing = b.module
	}
	if b.local == "" || b.local == thing {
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

func (b binding) String() string { return b.head() + b.item() }

// moduleBinding binds local to a module, in the form "from package import module" where there is a package.
func moduleBinding(module, local string) binding {
	if dot := strings.LastIndexByte(module, '.'); dot >= 0 {
		return binding{module[:dot], module[dot+1:], local}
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
	return binding{move.To.Module, move.To.Name, local}, true
}

// Import returns the statement that gets the target of a move under its old name.
func Import(move manifest.Move) string {
	b, _ := targetBinding(move, move.From.Name)
	return b.String()
}

func (p *planner) fromImport(s *Site) {
	b, ok := targetBinding(s.Move, s.Node.Name())
	if !ok {
		s.decline("\""+b.String()+"\" cannot bind the name "+s.Node.Name(), "")
		return
	}
	stmt := s.Node.Parent()
	if b.name == "" && !p.replaceable(stmt) {
		s.decline("the statement shares its line with another and holds comments, which would have no place", "")
		return
	}
	p.statement(stmt).aliases[s.Node] = &b
}

// replaceable reports whether the comments inside a statement could move to lines above it.
func (p *planner) replaceable(stmt python.Node) bool {
	l := newLayout(p.file, stmt)
	return l.first || l.plain(stmt.Start(), stmt.End())
}

// starName imports by name, right after the star, what the star no longer brings.
func (p *planner) starName(s *Site) {
	stars := p.flow.Stars()
	if len(stars) > 1 {
		s.decline("another star import may provide this name", "")
		return
	}
	b, _ := targetBinding(s.Move, s.Symbol.Name)
	p.addAfter(stars[0], b)
}

// importedModule repoints an import statement whose module moved whole.
func (p *planner) importedModule(s *Site) {
	to := s.Move.To.Module
	switch alias := s.Node; {
	case alias.Kind() == python.ImportFrom:
		p.statement(alias).module = to
	case alias.Last().Exists():
		p.statement(alias.Parent()).aliases[alias] = &binding{module: to, local: alias.Name()}
	case !strings.Contains(s.Symbol.Module, "."):
		if len(alias.Symbol().Bindings()) > 1 && slices.ContainsFunc(alias.Symbol().Bindings(), importsSubmodule) {
			s.decline("the same name is bound by an import of one of its submodules", "")
			return
		}
		p.statement(alias.Parent()).aliases[alias] = &binding{module: to, local: alias.Name()}
	default:
		p.dottedImport(s)
	}
}

func importsSubmodule(b python.Node) bool {
	return b.Kind() == python.Alias && b.Parent().Kind() == python.Import && !b.Last().Exists() &&
		strings.Contains(pyflow.ImportedModule(b), ".")
}

// dottedImport repoints "import a.b", and with it each "a.b" that the file spells.
func (p *planner) dottedImport(s *Site) {
	alias, sym := s.Node, s.Node.Symbol()
	old, to := s.Symbol.Module, s.Move.To.Module
	var chains []use
	othersNeedRoot := false
	for root := range sym.Uses() {
		chain := root
		for chain.Parent().Kind() == python.Attribute && len(chainText(chain)) < len(old) {
			chain = chain.Parent()
		}
		if chainText(chain) != old {
			othersNeedRoot = true
		} else if !p.replaced[chain] {
			chains = append(chains, use{site: s, at: chain})
		}
	}
	sameRoot := pyflow.Root(to) == sym.Name()
	switch {
	case slices.ContainsFunc(sym.Bindings(), func(b python.Node) bool { return b.Kind() != python.Alias }):
		s.decline(sym.Name()+" is bound in another way too", "")
	case p.quotes(sym.Scope().Node, old+"."):
		s.decline("a quoted annotation spells the old module's path", "")
	case !sameRoot && !p.free(pyflow.Root(to), pyflow.Root(to), sym.Scope(), chains) && !p.rootImported(pyflow.Root(to), alias, chains):
		s.decline("the name "+pyflow.Root(to)+" is taken", "")
	default:
		p.statement(alias.Parent()).aliases[alias] = &binding{module: to}
		if othersNeedRoot && !sameRoot {
			p.addAfter(alias.Parent(), binding{module: sym.Name()})
		}
		for _, chain := range chains {
			p.replace(spanOf(chain.at), to)
		}
	}
}

// rootImported reports whether root already means the top-level module of that name, at the import and at every use.
func (p *planner) rootImported(root string, alias python.Node, uses []use) bool {
	means := func(u use) bool { return p.flow.OfChain(u.at, root, nil).Only(root) }
	return means(use{at: alias}) && !slices.ContainsFunc(uses, func(u use) bool { return !means(u) })
}

// chainText returns "a.b.c" for such an expression, however it is spaced.
func chainText(n python.Node) string {
	if n.Kind() == python.Attribute {
		return chainText(n.First()) + "." + n.Name()
	}
	return n.Name()
}

// quotes reports whether a quoted type at or below n holds text.
func (p *planner) quotes(n python.Node, text string) (found bool) {
	n.Walk(func(n python.Node) bool {
		found = found || n.Kind() == python.String && strings.Contains(n.Text(), text) && pyref.IsQuotedType(n)
		return !found
	})
	return found
}
