package analyze

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/eval"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// A host may run one of its modules under another name. Importing that by its plain path
// runs the file again, which serves only code that does not care which copy it has.

func (p *pass) liveCopy(path string) (live, advice string) {
	if p.library.LiveCopy == nil {
		return "", ""
	}
	return p.library.LiveCopy(p.resolver, path)
}

// listSecondCopies reports code that needs the running class and has the other copy, and notes code that a rewrite would send there.
func (p *pass) listSecondCopies() {
	if p.inHost {
		return
	}
	for _, n := range p.identityUses() {
		values := p.flow.Of(n)
		for _, v := range values {
			if v.Kind != flow.Path || !p.Owns(dotted.Root(v.Text)) {
				continue
			}
			if live, advice := p.liveCopy(v.Text); live != "" && values.Only(v.Text) && strings.HasSuffix(live, "Adapter") && !isTest(walk.File{Path: p.place.Path, Root: p.place.Root}) {
				ref := refs.Ref{Symbol: manifest.Symbol{Module: dotted.Parent(v.Text), Name: dotted.Last(v.Text)}, Form: refs.Attribute, Node: n, Span: n.Span()}
				c := p.add(ref, resolve.Verdict{}, finding.Patch, finding.Error)
				c.message = v.Text + " is a second copy of the class that really runs, so a patch on it has no effect and isinstance is False"
				c.outcome.Outcome = eval.Silent
				c.refuse(finding.Patched.Because("the running class can be reached only once the host has loaded it"), advice)
			} else if to := p.destination(manifest.Symbol{Module: v.Text}).To; live == "" {
				if live, _ = p.liveCopy(to.Module); live != "" {
					p.tell(needsLive, "", adapterOf(live), n.Start())
				}
			}
		}
	}
}

// secondCopyObstacle keeps code that needs the running adapter from being sent to the other copy.
func (p *pass) secondCopyObstacle(c *item) (finding.Decline, string) {
	live, advice := p.liveCopy(c.To.String())
	if from, _ := p.liveCopy(c.From.Module); live == "" || from != "" || p.inHost || c.rule == finding.Stub {
		return finding.Decline{}, ""
	}
	if p.liveAt == nil {
		p.liveAt = map[manifest.Symbol]string{}
	}
	place, known := p.liveAt[c.From]
	if !known {
		place = p.needsLive(c.From, adapterOf(live))
		p.liveAt[c.From] = place
	}
	if c.Form == refs.DottedTarget {
		place = "this patch"
	} else if place == "" {
		return finding.Decline{}, ""
	}
	return finding.Patched.Because("%s needs the adapter that really runs, and the new path gives a second copy of it", place), advice
}

func adapterOf(live string) string { return dotted.Root(live[strings.IndexByte(live, '.')+1:]) }

// identityUses returns the expressions that are patched, or whose identity is tested.
func (p *pass) identityUses() (uses []syntax.Node) {
	for n := range p.file.Nodes(syntax.Attribute) {
		if n.Has(syntax.FlagStore|syntax.FlagDelete) && n.First().Name() != "self" {
			uses = append(uses, n.First())
		}
	}
	for call := range p.file.Nodes(syntax.Call) {
		switch call.First().Name() {
		case "setattr", "delattr", "object":
			uses = append(uses, flow.Argument(call, 0, "target"))
		case "isinstance", "issubclass":
			if classes := flow.Argument(call, 1, ""); classes.Kind() == syntax.Tuple {
				uses = slices.AppendSeq(uses, classes.Children())
			} else {
				uses = append(uses, classes)
			}
		}
	}
	return uses
}

// needsLive returns a place that does more with an adapter than call it, subclass it or read its constants, or "".
func (p *pass) needsLive(old manifest.Symbol, adapter string) string {
	if t := (tie{needsLive, "", adapter}); p.told.has(t) || p.ties.has(t) {
		return cmp.Or(p.told[t], p.ties[t])
	}
	for _, kind := range []syntax.Kind{syntax.Name, syntax.Attribute, syntax.Call} {
		for n := range p.file.Nodes(kind) {
			if n.Has(syntax.FlagStore) || n.Parent().Kind() == syntax.Attribute {
				continue
			}
			for _, v := range p.flow.Of(n) {
				if v.Kind == flow.Path && dotted.Within(v.Text, old.String()) && !anyCopyServes(n, strings.TrimPrefix(v.Text, old.Module)) {
					return p.fileLine(n.Start())
				}
			}
		}
	}
	return ""
}

// anyCopyServes reports whether n, which reaches steps (as in ".Class.method") into a module, is used in a way that either copy serves.
func anyCopyServes(n syntax.Node, steps string) bool {
	for up := n; !up.IsStatement(); up = up.Parent() {
		if up.IsAnnotation() {
			return true
		}
	}
	plain := strings.Count(steps, ".") == 1
	switch user := n.Parent(); user.Kind() {
	case syntax.Bases, syntax.If, syntax.Not, syntax.ExprStmt:
		return true
	case syntax.Assign:
		return user.First().Kind() == syntax.Name // the variable's uses are judged in their turn
	case syntax.Subscript:
		return plain && !user.Has(syntax.FlagStore|syntax.FlagDelete)
	case syntax.Compare:
		if user.Last().Text() == "None" {
			return true
		}
	case syntax.Call:
		if user.First() == n {
			return plain
		}
	}
	return steps != "" && dotted.Last(steps) == strings.ToUpper(dotted.Last(steps))
}
