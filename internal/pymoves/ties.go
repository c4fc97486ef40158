package pymoves

import (
	"fmt"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/dotted"
	"github.com/hermes-compat/hermes-compat/internal/finding"
	"github.com/hermes-compat/hermes-compat/internal/manifest"
	"github.com/hermes-compat/hermes-compat/internal/pyflow"
	"github.com/hermes-compat/hermes-compat/internal/pyref"
	"github.com/hermes-compat/hermes-compat/internal/python"
)

// This file tells other files what this one needs of their rewrites, and heeds what they have told it.

// tieSet holds the first place at which each tie is made. Its keys have no Place.
type tieSet map[finding.Tie]string

// placeOf returns the place of a tie, or "".
func (s tieSet) placeOf(kind finding.TieKind, path, name string) string {
	return s[finding.Tie{Kind: kind, Path: path, Name: name}]
}

// add reports whether the tie is new.
func (s tieSet) add(tie finding.Tie) bool {
	isNew := s.placeOf(tie.Kind, tie.Path, tie.Name) == ""
	if isNew {
		s[finding.Tie{Kind: tie.Kind, Path: tie.Path, Name: tie.Name}] = tie.Place
	}
	return isNew
}

// Heed sets the ties for the files that are analyzed from now on.
func (a *Analyzer) Heed(ties []finding.Tie) {
	a.heeded = tieSet{}
	for _, tie := range ties {
		a.heeded.add(tie)
	}
}

func (p *pass) tie(kind finding.TieKind, path, name string, offset int) {
	line, _ := p.file.Position(offset)
	tie := finding.Tie{Kind: kind, Path: strings.Clone(path), Name: strings.Clone(name), Place: fmt.Sprintf("%s:%d", p.name, line)}
	if p.tied.add(tie) {
		p.ties = append(p.ties, tie)
	}
}

// Swapped implements [pyref.SwapWatch].
func (p *pass) Swapped(n python.Node, path, variable string) {
	p.tie(finding.Swaps, path, variable, n.Start())
}

// StubbedGetter implements [pyref.SwapWatch]. It is a stand-in for the module like any other, which a rewrite names.
func (p *pass) StubbedGetter(n python.Node, module string) {
	p.seam(pyref.Ref{Symbol: manifest.Symbol{Module: module}, Span: n.Span()})
}

// tieOthers records the ties that the file's star imports and errors make.
func (p *pass) tieOthers() {
	for _, star := range p.flow.Stars() {
		if path, steps := p.flow.Locate(p.flow.Imported(star)); path != "" && len(steps) == 0 {
			p.tie(finding.TakesAll, path, "", star.Start())
		}
	}
	for _, c := range p.cases {
		for _, g := range p.globalsBehind(c) {
			if g.path != p.place.Path {
				p.tie(finding.GoesThrough, g.path, "", c.Start)
			}
		}
		if p.mode == DropOld {
			for _, name := range choicesOf(c) {
				p.tie(finding.RestsOn, "", name, c.Start)
			}
		}
	}
}

// choicesOf names each pair of the module that a finding is about and another that the code may get in its place.
// Without the fallback from the one to the other the code is as broken, and nothing shows it any more.
func choicesOf(c *verdictAt) (choices []string) {
	for _, v := range c.Values {
		if c.severity != finding.Note && c.Form != pyref.NamedModule && v.Kind == pyflow.Path && v.Text != c.Symbol.Module {
			choices = append(choices, choice(c.Symbol.Module, v.Text))
		}
	}
	return choices
}

func choice(old, fresh string) string { return old + " " + fresh }

// holdsUp reports whether a finding, here or in another file, rests on the arm of a pair that is not the one at index.
func (p *pass) holdsUp(pair pyref.Pair, index int) bool {
	for _, fresh := range pair.Arms[index].Fetches {
		for _, old := range pair.Arms[1-index].Fetches {
			name := choice(old.Symbol.String(), fresh.Symbol.String())
			if p.heeded.placeOf(finding.RestsOn, "", name) != "" || p.tied.placeOf(finding.RestsOn, "", name) != "" {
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
	if c.severity != finding.Error {
		return nil
	}
	addOwn := func(at python.Node, chain string) {
		if sym := at.Scope().Lookup(dotted.Root(chain)); sym != nil && sym.Scope().Kind == python.ModuleScope {
			for ; chain != ""; chain = dotted.Parent(chain) {
				globals = append(globals, global{p.place.Path, chain})
			}
		}
	}
	if c.KeepOld && pyref.ImportsSubmodule(c.Node) { // the fallback binds another variable
		addOwn(c.Node, c.Symbol.Module)
	}
	if c.Base.IsNil() {
		return globals
	}
	for _, source := range p.flow.Sources(c.Base) {
		addOwn(source, chainText(source))
		if source.Kind() != python.Attribute {
			continue
		}
		for _, spelling := range p.flow.Spellings(source) {
			if path, steps := p.flow.Locate(spelling); path != "" && len(steps) > 0 {
				globals = append(globals, global{path, strings.Join(steps, ".")})
			}
		}
	}
	return globals
}

// swappedAt returns the place that patches one of the globals behind c, or "".
func (p *pass) swappedAt(c *verdictAt) string {
	if len(p.heeded) > 0 {
		for _, g := range p.globalsBehind(c) {
			if place := p.heeded.placeOf(finding.Swaps, g.path, g.name); place != "" {
				return place
			}
		}
	}
	return ""
}
