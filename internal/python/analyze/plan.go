package analyze

import (
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/python/edit"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
	"github.com/hermes-compat/hermes-compat/rewrite"
)

// plan returns the edits for every error that can be rewritten, and gives each other one its Reason.
func (p *pass) plan() []rewrite.Edit {
	var errors []*verdictAt
	for _, c := range p.cases {
		if c.severity == finding.Error {
			errors = append(errors, c)
			c.KeepOld = p.mode == engine.KeepOld && p.needsOld(c)
			if c.KeepOld && p.library.Name != nil {
				c.Library = p.library.Name(p.resolver, c.Site.Move)
			}
			if c.Reason.IsZero() {
				c.Reason = p.obstacle(c)
			}
		}
	}
	for {
		p.declineTogether(errors)
		var sites []*edit.Site
		for _, c := range errors {
			if c.Reason.IsZero() {
				c.Advice = ""
				sites = append(sites, &c.Site)
			}
		}
		if len(sites) == 0 {
			return nil
		}
		edits, complete := edit.Plan(p.flow, sites, p.heeded.has(takesAllTie, p.place.Path, "")), true
		for _, s := range sites {
			complete = complete && s.Reason.IsZero()
		}
		if complete {
			return edits
		}
	}
}

// obstacle returns what rules out a rewrite, however the reference is written.
func (p *pass) obstacle(c *verdictAt) finding.Decline {
	switch {
	case c.rule == finding.Patch:
		return finding.Patched.Because("a patch must hit the binding that its reader uses, and a move does not say which that is")
	case c.rule == finding.Removed:
		return finding.NoTarget.Because("it has no new home")
	case c.Manual:
		return finding.Manual.Because("the move needs a person's judgement")
	case len(p.file.Errors) > 0:
		return finding.NotRead.Because("the file does not parse")
	case c.Literal:
		return finding.Decline{} // converting it leaves the fallback around it as it is
	case p.keptProbes[bond{Symbol: c.From}], p.keptProbes[bond{refs.Function(c.Node), c.From}]:
		return finding.MakesWorse.Because("a probe of the old path chooses between old and new hosts here")
	}
	if place := p.swappedAt(c); place != "" {
		c.Advice = "change them together"
		return finding.Patched.Because("%s patches the module on its way here, which the rewritten code would bypass", place)
	}
	if c.KeepOld && c.Form == refs.ByName {
		if _, arm, ok := p.context.PairAround(c.Node); ok && arm == 1 {
			c.Advice = "get it from its new home in the other arm"
			return finding.MakesWorse.Because("it is in the arm of a fallback that serves older hosts")
		}
	}
	for n := c.Node; len(p.oldArms) > 0 && !n.IsNil(); n = n.Parent() {
		if p.oldArms[n] {
			c.Advice = "get it from its new home in the other arm too"
			return finding.MakesWorse.Because("it is in the arm of a fallback that serves older hosts")
		}
	}
	return finding.Decline{}
}

// bond is something that makes references belong together.
type bond struct {
	function syntax.Node // with a module: its references in one function
	manifest.Symbol
}

// bondOfProbe ties a probe to the uses of its name in its function, or in the whole file if its answer gets out.
func bondOfProbe(probe refs.Ref, sym manifest.Symbol) bond {
	function, stmt := refs.Function(probe.Node), probe.Node.Statement()
	local := stmt.Kind() != syntax.Assign || stmt.First().Symbol().Scope() == stmt.Scope()
	if function.Kind() == syntax.Module || stmt.Kind() == syntax.Return || !local {
		return bond{Symbol: sym}
	}
	return bond{function, sym}
}

// declineTogether spreads each refusal to what must change with it or not at all:
//   - a patch, and the reads of the same name that save or wrap it;
//   - a probe, the uses that its answer can guard, and the module's uses in the same function;
//   - a module that moved whole, and those of its names that did not go with it.
func (p *pass) declineTogether(errors []*verdictAt) {
	bonds := map[bond]bool{}
	for _, c := range errors {
		switch {
		case c.Patch, c.From.Name == "":
			bonds[bond{Symbol: c.From}] = true
		case c.Soft:
			bonds[bondOfProbe(c.Ref, c.From)] = true
			bonds[bond{refs.Function(c.Node), manifest.Symbol{Module: c.From.Module}}] = true
		}
	}
	for spread := len(bonds) > 0; spread; {
		spread = false
		refused := map[bond]*verdictAt{}
		for _, c := range errors {
			for _, b := range c.bonds() {
				if !c.Reason.IsZero() && bonds[b] && refused[b] == nil {
					refused[b] = c
				}
			}
		}
		for _, c := range errors {
			for _, b := range c.bonds() {
				if other := refused[b]; other != nil && c.Reason.IsZero() {
					line, _ := p.file.Position(other.Start)
					c.Reason = finding.Together.Because("it belongs with %s on line %d, which is not rewritten", other.noun(), line)
					c.Advice, spread = "change them together", true
				}
			}
		}
	}
}

func (c *verdictAt) bonds() [3]bond {
	module := manifest.Symbol{Module: c.From.Module}
	return [...]bond{{Symbol: c.From}, {Symbol: module}, {refs.Function(c.Node), module}}
}

func (c *verdictAt) noun() string {
	switch {
	case c.Patch:
		return "the patch on " + c.From.String()
	case c.Soft:
		return "the probe for " + c.From.String()
	}
	return "the use of " + c.From.String()
}
