package analyze

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// This file moves a test's patches and stubs with the code that reads them.

// A reader is run-time code that the fix changes.
type reader struct {
	place string
	move  manifest.Move
	// byModule says that it takes the name from a module object.
	byModule bool
}

// readers is what a fix does to the run-time code.
type readers struct {
	// rewritten holds the readers of each old module, and bypassed those that no longer go through a global.
	rewritten map[string][]reader
	bypassed  map[tie][]reader
	// left holds the first place at which each old name is still read.
	left map[manifest.Symbol]string
}

func newReaders() readers {
	return readers{rewritten: map[string][]reader{}, bypassed: map[tie][]reader{}, left: map[manifest.Symbol]string{}}
}

func (r readers) add(one reader) {
	known := r.rewritten[one.move.From.Module]
	if i := slices.IndexFunc(known, func(other reader) bool { return other.move.From == one.move.From }); i >= 0 {
		known[i].byModule = known[i].byModule || one.byModule
	} else {
		r.rewritten[one.move.From.Module] = append(known, one)
	}
}

func (r readers) note(p *pass) {
	for _, c := range p.items {
		switch {
		case c.severity != finding.Error || c.ofMember() || c.Backwards || p.onEveryVersion(c.Site.Move):
		case !c.open():
			r.left[c.From] = cmp.Or(r.left[c.From], p.fileLine(c.Start))
		default:
			one := reader{p.fileLine(c.Start), c.Site.Move, c.Form != refs.FromImport && c.Node.Kind() != syntax.ImportFrom}
			r.add(one)
			for _, t := range p.bypasses(c) {
				if !slices.ContainsFunc(r.bypassed[t], func(other reader) bool { return other.move.From == c.From }) {
					r.bypassed[t] = append(r.bypassed[t], one)
				}
			}
		}
	}
}

// tellReaders adds what the group has changed to what the tests are told.
func (g *group) tellReaders() {
	for _, module := range slices.Sorted(maps.Keys(g.told.rewritten)) {
		for _, one := range g.told.rewritten[module] {
			g.readers.add(one)
		}
	}
	maps.Copy(g.readers.bypassed, g.told.bypassed)
	maps.Copy(g.readers.left, g.told.left)
}

func (r readers) of(sym manifest.Symbol) reader {
	for _, one := range r.rewritten[sym.Module] {
		if one.move.From == sym || one.move.From.Name == "" {
			return one
		}
	}
	return reader{}
}

// listForTests decides which of a test's patches and stubs move, and reports the mocks that cannot.
func (r *round) listForTests(p *pass) {
	if !r.isTest {
		return
	}
	named := map[syntax.Node]bool{} // the stubs whose names are listed
	for _, ref := range p.refs {
		if ref.Form == refs.StubName {
			for _, key := range p.keysOf(ref) {
				named[key] = true
			}
		}
	}
	for _, c := range p.items {
		switch one := r.readers.of(c.From); {
		case c.Removed() || c.doubtful || c.ofMember():
		case c.rule == finding.Patch && r.readers.left[c.From] != "":
			c.refuse(finding.Together.Because("it belongs with %s, which is not rewritten", r.readers.left[c.From]), "change them together")
		case c.rule == finding.Patch:
			c.withReader = one.place != "" || r.ties.has(tie{reads, "", c.To.String()})
		case c.rule == finding.Stub && one.place != "":
			c.severity, c.reader, c.Keys, c.InPackage = finding.Error, one.place, p.keysOf(c.Ref), one.byModule
		}
	}
	for _, stub := range p.stubs {
		homes := map[string]bool{}
		for _, one := range r.readers.rewritten[stub.Symbol.Module] {
			to := one.move.To.Module
			// A mock has every name, and so may an object that is made elsewhere.
			if one.move.From.Name != "" && !named[stub.Node] && !stub.Plain && !homes[to] && !p.standsInAt(stub, to) {
				homes[to] = true
				ref := stub
				ref.Symbol = one.move.From
				c := p.add(ref, resolve.Verdict{Status: resolve.Moved, Move: one.move, Basis: r.resolver.Resolve(ref.Symbol).Basis}, finding.Stub, finding.Error)
				c.reader, c.Keys, c.InPackage = one.place, []syntax.Node{stub.Node}, one.byModule
			}
		}
	}
	for _, m := range p.mocks {
		if one, when := r.bypasser(p, m); one.place != "" && !slices.ContainsFunc(p.items, func(c *item) bool { return c.Node == m.node }) {
			ref := refs.Ref{Symbol: one.move.From, Form: refs.ByName, Node: m.node, Span: m.node.Span()}
			c := p.add(ref, resolve.Verdict{Status: resolve.Moved, Move: one.move}, finding.Patch, finding.Error)
			c.message = fmt.Sprintf("%s; %s gets it from there%s, and no longer through the %s that this mock replaces",
				finding.Happened(one.move.From.String(), one.move.To.String()), one.place, when, strings.TrimSuffix(m.name, "."))
			c.refuse(finding.Patched.Because("the mock stands for more than this name"), fmt.Sprintf("patch %q too", one.move.To))
		}
	}
	// A test that imports what it has itself stubbed must go on finding the stub.
	for _, c := range p.items {
		if c.rule == finding.Moved && c.open() && r.readers.of(c.From).place == "" && len(p.keysIn(refs.Function(c.Node), c.Symbol.Module)) > 0 && !p.standsInAt(c.Ref, c.To.Module) {
			c.refuse(finding.Patched.Because("the same code puts a stand-in in the module's place"), "change the stand-in and this together")
		}
	}
}

// bypasser returns run-time code that gets a name past a mock, and says from when on. With none, the reader is zero.
func (r *round) bypasser(p *pass, m mock) (one reader, when string) {
	for _, one := range r.readers.bypassed[m.tie] {
		if p.mayServe(m.node, one.move.From.Name) {
			return one, " once it is fixed"
		}
	}
	for _, move := range p.mockedMoves(m) {
		if place := r.ties[tie{reads, "", move.To.String()}]; place != "" {
			return reader{place: place, move: move}, ""
		}
	}
	return reader{}, ""
}

// mockedMoves returns the moves of the names that a mock of an old module may be made with, and that the file does not patch at their new home.
func (p *pass) mockedMoves(m mock) (moves []manifest.Move) {
	if strings.HasSuffix(m.name, ".") || p.inHost {
		return nil
	}
	for _, move := range p.resolver.Names(m.held) {
		atHome := func(path string) bool { return path == move.To.Module || path == move.To.String() }
		if !move.Removed() && p.spellsMember(move.From.Name) && p.mayServe(m.node, move.From.Name) &&
			!slices.ContainsFunc(p.refs, func(ref refs.Ref) bool { return atHome(ref.Symbol.String()) }) &&
			!slices.ContainsFunc(p.mocks, func(other mock) bool { return atHome(other.held) }) {
			moves = append(moves, move)
		}
	}
	return moves
}

// spellsMember reports whether the file gives some object a member of that name, or sets up such a member of a mock.
func (p *pass) spellsMember(name string) bool {
	for n := range p.file.Named(name) {
		user := n.Parent()
		if n.Kind() == syntax.Keyword || n.Kind() == syntax.Attribute && (n.Has(syntax.FlagStore) || user.Kind() == syntax.Attribute) ||
			user.Kind() == syntax.FunctionDef && user.Scope().Kind == syntax.ClassScope {
			return true
		}
	}
	return false
}

// mayServe reports whether what a patch puts in a module's place, or in that of a function that returns it, may have a name.
// It has not if it only raises, or is an object of a class here that lacks the name.
func (p *pass) mayServe(patch syntax.Node, name string) bool {
	if patch.Kind() != syntax.Call {
		patch = patch.Parent()
	}
	value := patch.Last()
	if value.Kind() == syntax.Keyword && value.Name() != "side_effect" {
		value = value.First()
	}
	if value.Kind() == syntax.Lambda {
		value = value.AsDef().Body
	}
	raises := value.Callee().Name() == "throw" || value.Kind() == syntax.Keyword && strings.HasSuffix(value.First().Name()+value.First().Callee().Name(), "Error")
	return name == "" || !raises && slices.ContainsFunc(p.flow.Of(value), func(v flow.Value) bool {
		return v.Kind != flow.Instance || p.file.HasName(name) || p.file.HasName("__getattr__") || v.Node.AsDef().Bases.First().Exists()
	})
}

// keysIn returns where a function puts a stand-in for a module into sys.modules. With no function, it looks in the whole file.
func (p *pass) keysIn(function syntax.Node, module string) []syntax.Node {
	if p.keys == nil {
		p.keys = map[stubKey][]syntax.Node{}
		for _, stub := range p.stubs {
			for _, key := range [...]stubKey{{refs.Function(stub.Node), stub.Symbol.Module}, {module: stub.Symbol.Module}} {
				p.keys[key] = append(p.keys[key], stub.Node)
			}
		}
	}
	return p.keys[stubKey{function, module}]
}

type stubKey struct {
	function syntax.Node
	module   string
}

// keysOf returns where the stand-in that a reference is about is installed: in its function, or else anywhere in the file.
func (p *pass) keysOf(ref refs.Ref) []syntax.Node {
	if ref.Form == refs.StubModule {
		return []syntax.Node{ref.Node}
	}
	if keys := p.keysIn(refs.Function(ref.Node), ref.Symbol.Module); len(keys) > 0 {
		return keys
	}
	return p.keysIn(syntax.Node{}, ref.Symbol.Module)
}

// standsInAt reports whether the code that installs the stand-in of a reference also installs one for another module.
func (p *pass) standsInAt(ref refs.Ref, module string) bool {
	keys := p.keysOf(ref)
	if len(keys) == 0 {
		return slices.ContainsFunc(p.refs, func(other refs.Ref) bool { return other.Form == refs.StubName && other.Symbol.Module == module })
	}
	return !slices.ContainsFunc(keys, func(key syntax.Node) bool { return len(p.keysIn(refs.Function(key), module)) == 0 })
}

// patchObstacle says why a patch stays as it is: nothing in the project reads the name, so it is aimed at the host's own code.
func (p *pass) patchObstacle(c *item) (finding.Decline, string) {
	owner := cmp.Or(p.libraryName(c.Site.Move), "the library")
	if c.Removed() {
		return finding.NoTarget.Because("this replaces %s for %s's own code, which no longer has it", dotted.Last(c.Symbol.String()), owner), ""
	}
	return finding.Patched.Because("this replaces %s for %s's own code, which may now take it from %s or hold its own copy", c.Symbol.Name, owner, c.To.Module), ""
}
