package analyze

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/edit"
	"github.com/hermes-compat/hermes-compat/internal/python/eval"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// describe words a finding: what happened, what it costs, and what to do.
func (p *pass) describe(c *item) finding.Finding {
	f := p.at(c.Span)
	f.Rule, f.Severity, f.Effect, f.Basis = c.rule, c.severity, p.effect(c), c.Basis
	if c.Deprecated && f.Severity == finding.Error {
		f.Severity = finding.Warning
	}
	f.Old, f.New = ownString(c.Symbol), ownString(c.To)
	if name := strings.TrimPrefix(c.Value, "-"); syntax.IsDottedName(name) {
		f.Value = strings.Replace(c.Value, name, c.From.Module+"."+name, 1)
	} else {
		f.Value = c.Value
	}
	if f.Fixable = c.open(); !c.Reason.IsZero() {
		f.Refuse(c.Reason, "")
	}
	f.DropsOld = f.Fixable && p.opts.Mode == engine.Plain && p.needsOld(c)
	f.NoFallback = f.DropsOld && !c.keepsOld
	f.Upcoming = c.Upcoming && !c.Literal && (c.Status == resolve.Moved || c.Status == resolve.Removed)
	f.Message = cmp.Or(c.message, p.message(c, f))

	step := c.Advice
	if step == "" && !f.Fixable {
		step = p.nextStep(c)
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

// ownString returns the path of a symbol in memory that is no file's.
func ownString(sym manifest.Symbol) string {
	if sym.Name == "" {
		return strings.Clone(sym.Module)
	}
	return sym.String()
}

// isLazy reports whether a reference is in a lazy import, which fails only once its name is used.
func isLazy(c *item) bool { return c.Node.Statement().Has(syntax.FlagLazy) }

// isTypeStub reports whether the file is one that only type checkers read.
func (p *pass) isTypeStub() bool { return strings.HasSuffix(p.name, ".pyi") }

// effect says how the break shows: by the run where there was one, and else by the code around it.
func (p *pass) effect(c *item) finding.Effect {
	switch effect := p.context.Effect(c.Ref); {
	case p.isTypeStub():
		return finding.Types
	case c.effect != "":
		return c.effect
	case c.Literal:
		return finding.Load
	case effect == finding.Types:
		return effect
	case isLazy(c):
		return finding.Call
	case c.outcome.Outcome == eval.Silent:
		return finding.Silent
	case c.outcome.Outcome == eval.Raises:
		return refs.When(c.Ref)
	default:
		return effect
	}
}

func (p *pass) message(c *item, f finding.Finding) string {
	switch host := p.resolver.Host(); {
	case c.message != "":
		return ""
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
	case c.Value != "" && !c.Upcoming:
		return f.Old + " was replaced by " + f.Value + "; " + p.cost(c, f.Effect)
	case c.Deprecated:
		return finding.Happened(f.Old, f.New) + "; the old name still works, but is deprecated"
	case c.Upcoming && p.resolver.RefusesLiterals():
		return finding.Happened(f.Old, f.New) + "; it works today through the compatibility layer, which is going away; then " + p.cost(c, f.Effect)
	case c.Upcoming:
		return finding.Happened(f.Old, f.New) + "; it works today, breaks on upgrade: " + p.cost(c, f.Effect)
	}
	return finding.Happened(f.Old, f.New) + "; " + p.cost(c, f.Effect)
}

func (p *pass) cost(c *item, effect finding.Effect) string {
	switch {
	case c.rule == finding.Stub && c.reader != "":
		return "once " + c.reader + " is fixed, it no longer sees this stub"
	case c.rule == finding.Stub:
		return "this stub keeps the test passing while real code fails, and fixed code will not see it"
	case c.rule == finding.InString && c.Status == resolve.Missing:
		return "the code in this string needs it"
	case c.rule == finding.InString:
		return "this string still has the old path"
	case c.rule == finding.SourcePath:
		return "code that reads or edits this file may not find what it looks for"
	case effect == finding.Types:
		return "type checkers no longer find it"
	case isLazy(c):
		return "the first use of the name raises " + c.Raises()
	case c.fails != "":
		return c.fails + " then raises " + c.outcome.Failure
	case c.behind != "" && effect != finding.Silent:
		return c.behind + " now keeps this from running, and it would raise " + c.Raises()
	case effect == finding.Load:
		return "the file fails to load with " + c.Raises()
	case effect == finding.Call:
		return "this raises " + c.Raises() + " when it runs"
	case c.Defaulted:
		return "the star no longer brings it, so the value from before silently stays"
	case c.Soft && c.Patch:
		return "the patch sets a name that nothing reads there any more"
	case c.Soft:
		return answer(c.Node) + p.consequence(c)
	}
	guard := p.context.Swallower(c.Ref)
	line, _ := p.file.Position(guard.Start())
	hides := "the except on "
	if c.outcome.At.Node.Kind() == syntax.With || guard.Kind() == syntax.With {
		hides = "the with statement on "
	}
	return hides + cmp.Or(c.at, fmt.Sprintf("line %d", line)) + " hides the " + c.Raises() + p.consequence(c) + p.alsoLost(c, guard)
}

// answer says what an expression that only asks for a name now gives.
func answer(n syntax.Node) string {
	switch name := n.Callee().Name(); name {
	case "hasattr":
		return "hasattr is now False"
	case "getattr", "get":
		return name + " now gives its default"
	case "find_spec":
		return "find_spec is now None"
	}
	return "the name is no longer found"
}

// consequence names the lines that a silent failure keeps from doing their work.
func (p *pass) consequence(c *item) string {
	branch := c.Node.Statement().AsIf()
	if test, negated := syntax.Condition(branch.Test); test == c.Node && !negated {
		first, _ := p.file.Position(branch.Then.Start())
		if last, _ := p.file.Position(branch.Then.End()); last > first {
			return fmt.Sprintf(", so lines %d-%d never run", first, last)
		}
		return fmt.Sprintf(", so line %d never runs", first)
	}
	switch {
	case c.lost != "" && c.outcome.Object != "":
		return ", so " + c.lost + " silently stops using " + dotted.Last(c.outcome.Object)
	case c.lost != "":
		return ", so " + c.lost + " silently stops running"
	}
	return ", so the feature silently stops"
}

// alsoLost names the sound imports that the same guard gives up on.
func (p *pass) alsoLost(c *item, guard syntax.Node) string {
	const mostNamed, mostRead = 5, 50
	if c.Node.Kind() != syntax.Alias || guard.IsNil() {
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
	i, ok := slices.BinarySearchFunc(p.items, alias.Start(), func(c *item, offset int) int { return c.Start - offset })
	return ok && p.items[i].severity != finding.Note
}

func (p *pass) nextStep(c *item) string {
	switch {
	case c.rule == finding.Unchecked, c.rule == finding.SourcePath, c.ofMember():
		return ""
	case c.Hold.Code == finding.Unconfirmed:
		return "run fix with --host and the folder of the version that you upgrade to; if that has it, write: " + edit.Import(c.Site.Move)
	case !c.Older.IsZero():
		return "update " + p.resolver.Host().Name + ", or fall back to the older path"
	case len(c.Candidates()) > 0:
		return p.resolver.Host().Name + " has that name at " + candidateList(c.Candidates()) + "; see whether it is the same thing"
	case !c.Hold.IsZero() && !c.Deprecated || c.Status == resolve.Missing && c.Removed():
		return "nothing in " + p.resolver.Host().Name + " has that name: it was removed or renamed, or needs a newer version"
	case c.Value != "":
		return "write the value instead"
	case c.Status == resolve.Removed && c.Note != "":
		return ""
	case c.Status == resolve.Removed:
		return "drop the use, or keep a copy of the old code in your project"
	case c.rule == finding.Stub:
		return fmt.Sprintf("also put the stub into sys.modules as %q", c.To.Module)
	case c.withReader:
		return fmt.Sprintf("patch %q instead", c.To)
	case c.rule == finding.Patch:
		return "see which module the code that uses it now takes the name from, and patch it there (it is defined in " + c.To.Module + ")"
	case c.Form == refs.InString, c.Form == refs.NamedModule:
		return "write " + c.To.String() + " instead"
	}
	return "by hand: " + edit.Import(c.Site.Move)
}

func candidateList(candidates []manifest.Symbol) string {
	const mostNamed = 5
	var names []string
	for _, c := range candidates[:min(len(candidates), mostNamed)] {
		names = append(names, c.String())
	}
	if len(candidates) > mostNamed {
		names = append(names, "and more")
	}
	return strings.Join(names, ", ")
}
