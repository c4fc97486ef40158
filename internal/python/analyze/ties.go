package analyze

import (
	"strconv"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// A tie is something that one file does which bears on the rewrite of another.
type tie struct {
	kind tieKind
	// path is the other file, or "" if that may be any.
	path, name string
}

type tieKind uint8

const (
	swaps     tieKind = iota // it replaces the other file's global name, or with a final dot reaches through it
	takesAll                 // it imports the other file with a star
	needsLive                // it needs the copy of the module name that the host runs
	patches                  // it patches name, an old path
	reads                    // it reads name, a new path
)

// tieSet holds the first "file:line" at which each tie is made.
type tieSet map[tie]string

func (s tieSet) has(t tie) bool { return s[t] != "" }

func (s tieSet) add(t tie, place string) {
	if !s.has(t) {
		s[t] = place
	}
}

func (p *pass) tell(kind tieKind, path, name string, offset int) {
	if p.told.has(tie{kind, path, name}) {
		return
	}
	if p.told == nil {
		p.told = tieSet{}
	}
	p.told[tie{kind, strings.Clone(path), strings.Clone(name)}] = p.fileLine(offset)
}

func (p *pass) fileLine(offset int) string {
	line, _ := p.file.Position(offset)
	return p.name + ":" + strconv.Itoa(line)
}

// nearby shortens a "file:line" to "line N" if it is in this file.
func (p *pass) nearby(place string) string {
	if line, ok := strings.CutPrefix(place, p.name+":"); ok {
		return "line " + line
	}
	return place
}

// A mock is a place where a file replaces a global of another.
type mock struct {
	node syntax.Node
	tie
	// held is what the global holds of the library.
	held string
}

// Swapped implements [refs.SwapWatch].
func (p *pass) Swapped(n syntax.Node, path, variable, held string) {
	p.mocks = append(p.mocks, mock{n, tie{swaps, path, variable}, held})
	p.tell(swaps, path, variable, n.Start())
}

// facts returns what the other files need to know of this one.
func (p *pass) facts() facts {
	told := facts{stubs: len(p.stubs)+len(p.mocks) > 0, fakes: len(p.stubs) > 0, assumed: p.assumed}
	for _, m := range p.mocks {
		for _, move := range p.mockedMoves(m) {
			told.bypassedBy = append(told.bypassedBy, tie{reads, "", move.To.String()})
		}
	}
	for _, star := range p.flow.Stars() {
		if path, steps := p.flow.Locate(p.flow.Imported(star)); path != "" && len(steps) == 0 {
			p.tell(takesAll, path, "", star.Start())
		}
	}
	for _, c := range p.items {
		told.follow = told.follow || c.severity == finding.Error || c.rule == finding.InString && !c.doubtful
		if c.rule == finding.Patch && (!c.doubtful || len(p.assumed) > 0) {
			p.tell(patches, "", c.From.String(), c.Start)
		}
	}
	ordinary := !p.inHost || p.hostsItself
	for i := range p.refs {
		ref := &p.refs[i]
		if ordinary && ref.Symbol.Name != "" && ref.Form <= refs.ByName && !ref.Patch && p.resolver.Lists(ref.Symbol.Name) && !p.resolver.Listed(ref.Symbol) {
			p.tell(reads, "", ref.Symbol.String(), ref.Start)
		}
		if ordinary && ref.Form == refs.InString { // as in a fallback, which names the new home in one string and the name in another
			for row := range p.arrivals(ref.Symbol.String(), false) {
				if row.To.Name != "" && strings.Contains(ref.Node.Parent().Text(), `"`+row.To.Name+`"`) {
					p.tell(reads, "", row.To.String(), ref.Start)
				}
			}
		}
		told.follow = told.follow || !p.inHost && (ref.Form == refs.NamedModule || ref.Form == refs.InString) && len(p.resolver.Names(ref.Symbol.String())) > 0
	}
	for _, one := range p.flow.Imports() {
		p.noteImport(one, &told)
	}
	told.ties, told.follow = p.told, told.follow || !p.inHost && len(p.pathTemplates(p.file)) > 0 || p.usesMembers()
	return told
}

// noteImport notes the project's files that an import may lead to, and whether it gets a module that the file may hand on.
func (p *pass) noteImport(one flow.Import, told *facts) {
	root := dotted.Root(one.Module)
	switch {
	case p.opts.Mode != engine.Plain && (one.OfHost || root != "" && p.isNewModule(root)):
		told.follow = true // it may be a fallback to drop, or a new path that needs one
		return
	case one.OfHost && p.inHost, !one.OfHost && syntax.IsStandard(root):
		return
	}
	note := func(path string) {
		if one.OfHost {
			told.follow = told.follow || len(p.resolver.Names(path)) > 0
		} else {
			told.imports = append(told.imports, strings.Clone(path))
		}
	}
	if one.Node.Kind() == syntax.Alias {
		note(one.Module)
		return
	}
	for alias := range one.Node.Aliases() {
		note(strings.TrimSuffix(one.Module, ".") + "." + syntax.ImportedModule(alias))
	}
}

// swapped returns the first of some ties that replaces a global which a rewrite of c would stop using, and its place.
func (p *pass) swapped(c *item, ties tieSet) (tie, string) {
	for _, t := range p.bypasses(c) {
		if ties.has(t) {
			return t, ties[t]
		}
	}
	return tie{}, ""
}

// bypasses returns the replacements of globals, in this file or another, that would no longer reach c once it is rewritten.
func (p *pass) bypasses(c *item) (ties []tie) {
	addOwn := func(at syntax.Node, chain string) {
		if sym := at.Scope().Lookup(dotted.Root(chain)); sym != nil && sym.Scope().Kind == syntax.ModuleScope {
			for ; chain != ""; chain = dotted.Parent(chain) {
				ties = append(ties, tie{swaps, p.place.Path, chain})
			}
		}
	}
	if root := c.Node.Name(); refs.ImportsSubmodule(c.Node) && (c.KeepOld || root != dotted.Root(c.To.Module)) { // another variable is bound
		addOwn(c.Node, c.Symbol.Module)
		ties = append(ties, tie{swaps, p.place.Path, root + "."})
	}
	if c.Base.IsNil() {
		return ties
	}
	for _, source := range p.flow.Sources(c.Base) {
		addOwn(source, syntax.ChainText(source))
		if source.Kind() != syntax.Attribute {
			continue
		}
		for _, spelling := range p.flow.Spellings(source) {
			if path, steps := p.flow.Locate(spelling); path != "" && len(steps) > 0 {
				ties = append(ties, tie{swaps, path, strings.Join(steps, ".")})
			}
		}
	}
	return ties
}
