package analyze

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/edit"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// describe words a finding: what happened, what it costs, and what to do.
func (p *pass) describe(c *verdictAt) finding.Finding {
	f := p.at(c.Span)
	f.Rule, f.Severity, f.Effect = c.rule, c.severity, p.context.Effect(c.Ref)
	f.Old, f.New = strings.Clone(c.Symbol.String()), strings.Clone(c.To.String())
	f.Fixable = c.severity == finding.Error && c.Reason.IsZero()
	f.Basis = c.Basis
	if !c.Reason.IsZero() {
		f.Refuse(c.Reason, "")
	}
	f.DropsOld = f.Fixable && p.mode == engine.Plain && p.needsOld(c)
	f.Upcoming = c.Upcoming && !c.Literal && (c.Status == resolve.Moved || c.Status == resolve.Removed)
	if c.Literal {
		f.Effect = finding.Load
	} else if c.secondCopy {
		f.Effect = finding.Silent
	}

	f.Message = p.message(c, f)

	step := c.Advice
	if step == "" && !f.Fixable {
		step = nextStep(c)
	}
	f.Advice = finding.Join(c.Note, step)
	if c.Status == resolve.Missing && c.Evidence != "" {
		f.Advice = finding.Join(c.Evidence, f.Advice)
	}
	if use, ok := p.resolver.Supported(f.Old); ok && c.rule != finding.Stub && c.rule != finding.SourcePath {
		f.Advice = finding.Join(f.Advice, "the supported way is "+use)
	}
	return f
}

func (p *pass) message(c *verdictAt, f finding.Finding) string {
	switch host := p.resolver.Host(); {
	case c.secondCopy:
		return f.Old + " is a second copy of the class that really runs, so a patch on it has no effect and isinstance is False"
	case c.rule == finding.Unchecked && host != nil:
		return "reading " + host.Name + " does not tell whether " + f.Old + " is there"
	case c.rule == finding.Unchecked:
		return f.Old + " is private, and no manifest says whether it is still there"
	case c.Literal:
		return finding.Happened(f.Old, f.New) + "; the fallback works, but " + host.Name + " refuses to load a plugin that spells the old path"
	case c.Status == resolve.Missing:
		return f.Old + " is not in " + host.Name + "; " + p.cost(c, f.Effect)
	case c.Status != resolve.Moved && c.Status != resolve.Removed:
		return f.Old + " was split up; " + p.cost(c, f.Effect)
	case c.Upcoming && p.resolver.RefusesLiterals():
		return finding.Happened(f.Old, f.New) + "; it works today through the compatibility layer, which is going away; then " + p.cost(c, f.Effect)
	case c.Upcoming:
		return finding.Happened(f.Old, f.New) + "; it works today, breaks on upgrade: " + p.cost(c, f.Effect)
	}
	return finding.Happened(f.Old, f.New) + "; " + p.cost(c, f.Effect)
}

func (p *pass) cost(c *verdictAt, effect finding.Effect) string {
	switch {
	case c.rule == finding.Stub:
		return "this stand-in keeps the test passing while real code fails, and fixed code will not see it"
	case c.rule == finding.InString:
		return "this string still has the old path"
	case c.rule == finding.SourcePath:
		return "code that reads or edits this file may not find what it looks for"
	case effect == finding.Types:
		return "type checkers no longer find it"
	case effect == finding.Load:
		return "the file fails to load with " + c.Raises()
	case effect == finding.Call:
		return "this raises " + c.Raises() + " when it runs"
	case c.Defaulted:
		return "the star no longer brings it, so the value from before silently stays"
	case c.Soft && c.Patch:
		return "the patch sets a name that the host no longer reads"
	case c.Soft:
		return "the probe finds nothing, so the feature is silently taken for absent"
	}
	guard := p.context.Swallower(c.Ref)
	line, _ := p.file.Position(guard.Start())
	return fmt.Sprintf("the guard on line %d hides the %s, so the feature silently stops%s", line, c.Raises(), p.alsoLost(c, guard))
}

// alsoLost names the sound imports that the same guard gives up on.
func (p *pass) alsoLost(c *verdictAt, guard syntax.Node) string {
	const mostNamed, mostRead = 5, 50
	if c.Node.Kind() != syntax.Alias {
		return ""
	}
	var names []string
	for i, stmt := 0, c.Node.Parent(); i < mostRead && !stmt.IsNil() && guard.Parent().Contains(stmt); i, stmt = i+1, stmt.Next() {
		for alias := range stmt.Children() {
			if alias.Kind() == syntax.Alias && len(names) <= mostNamed && !p.reported(alias) {
				names = append(names, alias.Name())
			}
		}
	}
	switch {
	case len(names) == 0:
		return ""
	case len(names) > mostNamed:
		names[mostNamed] = "more"
	}
	return "; lost with it: " + strings.Join(names, ", ")
}

// reported reports whether an import's alias is an error of its own.
func (p *pass) reported(alias syntax.Node) bool {
	i, ok := slices.BinarySearchFunc(p.cases, alias.Start(), func(c *verdictAt, offset int) int { return c.Start - offset })
	return ok && p.cases[i].severity != finding.Note
}

func nextStep(c *verdictAt) string {
	switch {
	case c.rule == finding.Unchecked, c.rule == finding.SourcePath:
		return ""
	case c.Hold.Code == finding.Unconfirmed:
		return "run fix with --host and the folder of the version that you upgrade to; if that has it, write: " + edit.Import(c.Site.Move)
	case len(c.Candidates) > 0 && c.Status == resolve.Missing && !c.Hold.IsZero():
		return "update the host, or fall back to the older path"
	case len(c.Candidates) > 0:
		return candidateList(c.Candidates)
	case !c.Hold.IsZero() || c.Status == resolve.Missing && c.Removed():
		return "nothing in the host has that name: it was removed or renamed, or needs a newer host"
	case c.Status == resolve.Removed && c.Note != "":
		return ""
	case c.Status == resolve.Removed:
		return "drop the use, or keep a copy of the old code in your project"
	case c.rule == finding.Stub:
		return "stub " + c.To.String() + " instead"
	case c.rule == finding.Patch:
		return "see which module the reader now takes the name from, and patch it there (it is defined in " + c.To.Module + ")"
	case c.Form == refs.InString, c.Form == refs.NamedModule:
		return "write " + c.To.String() + " instead"
	}
	return "by hand: " + edit.Import(c.Site.Move)
}
