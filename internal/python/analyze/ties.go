package analyze

import (
	"fmt"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// This file tells other files what this one needs of their rewrites, and heeds what they have told it.

// tieSet holds the first place at which each tie is made. Its keys have no Place.
type tieSet map[tie]string

// placeOf returns the place of a tie, or "".
func (s tieSet) placeOf(kind tieKind, path, name string) string {
	return s[tie{Kind: kind, Path: path, Name: name}]
}

func (s tieSet) has(kind tieKind, path, name string) bool {
	_, ok := s[tie{Kind: kind, Path: path, Name: name}]
	return ok
}

func (s tieSet) add(t tie) {
	if !s.has(t.Kind, t.Path, t.Name) {
		s[tie{Kind: t.Kind, Path: t.Path, Name: t.Name}] = t.Place
	}
}

func (s tieSet) list() (ties []tie) {
	for t, place := range s {
		t.Place = place
		ties = append(ties, t)
	}
	return ties
}

// Heed sets the ties for the files that are analyzed from now on.
func (a *Analyzer) Heed(ties []tie) {
	a.heeded = tieSet{}
	for _, t := range ties {
		a.heeded.add(t)
	}
}

func (p *pass) tell(kind tieKind, path, name string, offset int) {
	if p.tied.has(kind, path, name) {
		return
	}
	line, _ := p.file.Position(offset)
	p.tied.add(tie{Kind: kind, Path: strings.Clone(path), Name: strings.Clone(name), Place: fmt.Sprintf("%s:%d", p.name, line)})
}

// Swapped implements [refs.SwapWatch].
func (p *pass) Swapped(n syntax.Node, path, variable string) {
	p.tell(swapsTie, path, variable, n.Start())
}

// StubbedGetter implements [refs.SwapWatch]. It is a stand-in for the module like any other, which a rewrite names.
func (p *pass) StubbedGetter(n syntax.Node, module string) {
	p.seam(refs.Ref{Symbol: manifest.Symbol{Module: module}, Span: n.Span()})
}

// tieOthers records the ties that the file's star imports and errors make.
func (p *pass) tieOthers() {
	for _, star := range p.flow.Stars() {
		if path, steps := p.flow.Locate(p.flow.Imported(star)); path != "" && len(steps) == 0 {
			p.tell(takesAllTie, path, "", star.Start())
		}
	}
	for _, c := range p.cases {
		for _, source := range p.sourcesOf(c) {
			for _, g := range p.importedGlobals(source) {
				if g.path != p.place.Path {
					p.tell(goesThroughTie, g.path, "", c.Start)
				}
			}
		}
		if p.mode == engine.DropOld {
			for _, name := range choicesOf(c) {
				p.tell(restsOnTie, "", name, c.Start)
			}
		}
	}
}

// choicesOf names each pair of the module that a finding is about and another that the code may get in its place.
// Without the fallback from the one to the other the code is as broken, and nothing shows it any more.
func choicesOf(c *verdictAt) (choices []string) {
	for _, v := range c.Values {
		if c.severity != finding.Note && c.Form != refs.NamedModule && v.Kind == flow.Path && v.Text != c.Symbol.Module {
			choices = append(choices, choice(c.Symbol.Module, v.Text))
		}
	}
	return choices
}

func choice(old, fresh string) string { return old + " " + fresh }

// holdsUp reports whether a finding, here or in another file, rests on the arm of a pair that is not the one at index.
func (p *pass) holdsUp(pair refs.Pair, index int) bool {
	for _, fresh := range pair.Arms[index].Fetches {
		for _, old := range pair.Arms[1-index].Fetches {
			name := choice(old.Symbol.String(), fresh.Symbol.String())
			if p.heeded.has(restsOnTie, "", name) || p.tied.has(restsOnTie, "", name) {
				return true
			}
		}
	}
	return false
}

// A global is a variable of the file at path, or a dotted path that starts at one.
type global struct{ path, name string }

// globalsBehind returns the globals, of this file or another, which a rewrite of c would stop using.
func (p *pass) globalsBehind(c *verdictAt) (globals []global) {
	addOwn := func(at syntax.Node, chain string) {
		if sym := at.Scope().Lookup(dotted.Root(chain)); sym != nil && sym.Scope().Kind == syntax.ModuleScope {
			for ; chain != ""; chain = dotted.Parent(chain) {
				globals = append(globals, global{p.place.Path, chain})
			}
		}
	}
	if c.KeepOld && refs.ImportsSubmodule(c.Node) { // the fallback binds another variable
		addOwn(c.Node, c.Symbol.Module)
	}
	for _, source := range p.sourcesOf(c) {
		addOwn(source, syntax.ChainText(source))
		globals = append(globals, p.importedGlobals(source)...)
	}
	return globals
}

// sourcesOf returns the expressions by which an error gets its module.
func (p *pass) sourcesOf(c *verdictAt) []syntax.Node {
	if c.severity != finding.Error || c.Base.IsNil() {
		return nil
	}
	return p.flow.Sources(c.Base)
}

// importedGlobals returns the globals that n reads as an attribute of one of the project's modules.
func (p *pass) importedGlobals(n syntax.Node) (globals []global) {
	if n.Kind() != syntax.Attribute {
		return nil
	}
	for _, spelling := range p.flow.Spellings(n) {
		if path, steps := p.flow.Locate(spelling); path != "" && len(steps) > 0 {
			globals = append(globals, global{path, strings.Join(steps, ".")})
		}
	}
	return globals
}

// swappedAt returns the place that patches one of the globals behind c, or "".
func (p *pass) swappedAt(c *verdictAt) string {
	if len(p.heeded) > 0 {
		for _, g := range p.globalsBehind(c) {
			if place := p.heeded.placeOf(swapsTie, g.path, g.name); place != "" {
				return place
			}
		}
	}
	return ""
}
