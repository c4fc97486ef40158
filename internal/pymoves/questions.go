package pymoves

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/finding"
	"github.com/hermes-compat/hermes-compat/internal/manifest"
	"github.com/hermes-compat/hermes-compat/internal/pyref"
)

// This file protects the tests of the host's layout that cannot be traced to their fallback.

// tellModules says which of the host's modules the file uses. A host's own files have only one layout to serve.
func (p *pass) tellModules(refs []pyref.Ref) {
	if p.inHost || len(refs) == 0 {
		return
	}
	project := p.project.Top(p.place.Root)
	for _, ref := range refs {
		if !p.tied.has(finding.Knows, project, ref.Symbol.Module) {
			p.tied.add(finding.Tie{Kind: finding.Knows, Path: project, Name: strings.Clone(ref.Symbol.Module)})
		}
	}
}

// keepQuestions keeps an old path from being rewritten if its failure may be what leads the project to code
// for new hosts. An answer can travel by too many ways to follow, so it is enough that there is such code.
func (p *pass) keepQuestions() {
	var questions []*verdictAt
	used := map[bond]bool{}
	for _, c := range p.cases {
		if c.severity != finding.Error || c.Literal || c.Patch || c.Removed() {
			continue
		}
		if c.Reason == "" && p.context.Answers(c.Ref) {
			questions = append(questions, c)
		}
	}
	if len(questions) == 0 {
		return
	}
	idle := map[*verdictAt]bool{}
	for _, c := range p.cases {
		if idle[c] = p.context.Idle(c.Ref); !idle[c] {
			used[bond{pyref.Function(c.Node), c.From}] = true
		}
	}
	project := p.project.Top(p.place.Root)
	knows := func(c *verdictAt, module string) bool {
		p.tie(finding.Asks, project, module, c.Start)
		return p.heeded.has(finding.Knows, project, module)
	}
	for _, c := range questions {
		evidence := ""
		if idle[c] && !used[bond{pyref.Function(c.Node), c.From}] {
			for _, home := range p.newHomes(c.Verdict.Move) {
				if knows(c, home) && evidence == "" {
					evidence = "the project uses " + home + " too"
				}
			}
		}
		if knows(c, "") {
			evidence = "the fallback at " + p.heeded.placeOf(finding.Knows, project, "") + " may rest on it"
		}
		if evidence != "" {
			c.Reason = "this may be how the code tells old hosts from new ones: " + evidence
			c.Advice = "if so, test for the new path instead; if not, change it by hand"
		}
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
