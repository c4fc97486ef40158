package analyze

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	pyref "github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// This file protects the tests of the host's layout that cannot be traced to their fallback.

// circles returns the paths under which the file tells what it knows of the host, and those under which it asks.
// The plugins of one project are strangers to each other, but each may share code with the files that are in none.
func (p *pass) circles() (tells, asks []string) {
	whole := p.project.Top(p.place.Root)
	shared := whole + string(filepath.Separator) + "." // no plugin's folder is spelt so
	if plugin := p.project.Plugin(p.place); plugin != "" {
		return []string{whole, plugin}, []string{plugin, shared}
	}
	return []string{whole, shared}, []string{whole}
}

// tellModules says which of the host's modules the file uses. A host's own files have only one layout to serve.
func (p *pass) tellModules(refs []pyref.Ref) {
	if p.inHost || len(refs) == 0 {
		return
	}
	tells, _ := p.circles()
	for _, circle := range tells {
		for _, ref := range refs {
			if !p.tied.has(knowsTie, circle, ref.Symbol.Module) {
				p.tied.add(tie{Kind: knowsTie, Path: circle, Name: strings.Clone(ref.Symbol.Module)})
			}
		}
	}
}

// tellOpaque says that the fallback at an offset may rest on any code of the project.
func (p *pass) tellOpaque(offset int) {
	tells, _ := p.circles()
	if p.tied.has(knowsTie, tells[0], "") {
		return
	}
	for alias := range p.file.Nodes(syntax.Alias) { // a plugin that it imports is no stranger
		if path := p.context.OwnFile(alias); path != "" {
			tells = append(tells, cmp.Or(p.project.Plugin(flow.Place{Path: path, Root: p.place.Root}), tells[0]))
		}
	}
	for _, circle := range tells {
		p.tell(knowsTie, circle, "", offset)
	}
}

// keepQuestions keeps an old path from being rewritten if its failure may be what leads the project to code
// for new hosts. An answer can travel by too many ways to follow, so it is enough that there is such code.
func (p *pass) keepQuestions(refs []pyref.Ref) {
	questions := slices.DeleteFunc(slices.Clone(p.cases), func(c *verdictAt) bool { return !c.open() || !p.context.Answers(c.Ref) })
	if len(questions) == 0 {
		return
	}
	guardsUse := p.guardsOfUses(refs)
	_, asks := p.circles()
	knows := func(c *verdictAt, module string) (place string, known bool) {
		for _, circle := range asks {
			p.tell(asksTie, circle, module, c.Start)
			if !known {
				place, known = p.heeded.placeOf(knowsTie, circle, module), p.heeded.has(knowsTie, circle, module)
			}
		}
		return place, known
	}
	for _, c := range questions {
		evidence := ""
		if p.context.Idle(c.Ref) && !guardsUse(c) {
			for _, home := range p.newHomes(c.Verdict.Move) {
				if _, known := knows(c, home); known && evidence == "" {
					evidence = "the project uses " + home + " too"
				}
			}
		}
		if place, known := knows(c, ""); known {
			evidence = "the fallback at " + place + " may rest on it"
		}
		if evidence != "" {
			c.Reason = finding.MakesWorse.Because("this may be how the code tells old hosts from new ones: %s", evidence)
			c.Advice = "if so, test for the new path instead; if not, change it by hand"
		}
	}
}

// open reports whether c is an error that nothing has yet kept from being rewritten.
func (c *verdictAt) open() bool {
	return c.severity == finding.Error && c.Reason.IsZero() && !c.Literal && !c.Patch && !c.Removed()
}

// guardsOfUses returns a test of whether a reference stands before a use that is rewritten, and so must change with it.
// That is a use in the same attempt, or of the same name: in its function, or anywhere in a file that lacks
// the new path and will have no old one left.
func (p *pass) guardsOfUses(refs []pyref.Ref) func(*verdictAt) bool {
	named, used := map[manifest.Symbol]bool{}, map[bond]bool{}
	for _, ref := range refs {
		named[ref.Symbol] = true
	}
	whole := !slices.ContainsFunc(p.cases, func(c *verdictAt) bool { return c.severity == finding.Error && (!c.open() || c.Manual) })
	for _, c := range p.cases {
		if p.context.Idle(c.Ref) {
			continue
		}
		used[bond{pyref.Function(c.Node), c.From}] = true
		if c.open() {
			attempt := bond{function: p.context.Attempt(c.Ref)}
			if _, seen := used[attempt]; !seen {
				used[attempt] = !p.context.ImportsOwn(attempt.function) // else it may choose that file
			}
			used[bond{Symbol: c.From}] = whole && !named[c.To]
		}
	}
	return func(c *verdictAt) bool {
		return used[bond{pyref.Function(c.Node), c.From}] || used[bond{Symbol: c.From}] || !c.Soft && used[bond{function: p.context.Attempt(c.Ref)}]
	}
}

// newHomes returns the module that a move leads to, and the others that were split from the same old one.
func (p *pass) newHomes(move manifest.Move) []string {
	split, ok := p.splits[move.From.Module]
	if !ok {
		for _, other := range p.resolver.Names(move.From.Module) {
			split = append(split, other.To.Module)
		}
		slices.Sort(split)
		split = slices.DeleteFunc(slices.Compact(split), func(home string) bool { return home == "" || !p.resolver.SplitFrom(home, move.From.Module) })
		p.splits[move.From.Module] = split
	}
	if move.To.Module == move.From.Module { // a new name in the same module
		return split
	}
	return append([]string{move.To.Module}, split...)
}
