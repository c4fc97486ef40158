package analyze

import (
	"fmt"
	"path/filepath"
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

// A host may run one of its modules under another name. Importing that by its plain path
// runs the file again, which serves only code that does not care which copy it has.

func (p *pass) liveCopy(path string) (live, advice string) {
	if p.library.LiveCopy == nil {
		return "", ""
	}
	return p.library.LiveCopy(p.resolver, path)
}

// keepFromSecondCopies keeps code that needs the running adapter from being sent to the other copy, and reports code that is there.
func (p *pass) keepFromSecondCopies() {
	if p.inHost {
		return
	}
	for _, n := range p.identityUses() {
		values := p.flow.Of(n)
		for _, v := range values {
			if v.Kind != flow.Path || !p.Owns(dotted.Root(v.Text)) {
				continue
			}
			if live, advice := p.liveCopy(v.Text); live != "" && values.Only(v.Text) && strings.HasSuffix(live, "Adapter") && !p.isTest() {
				ref := refs.Ref{Symbol: manifest.Symbol{Module: dotted.Parent(v.Text), Name: dotted.Last(v.Text)}, Form: refs.Attribute, Node: n, Span: n.Span()}
				c := p.add(ref, resolve.Verdict{}, finding.Patch, finding.Error)
				c.secondCopy, c.Reason, c.Advice = true, finding.Patched.Because("the running class can be reached only once the host has loaded it"), advice
			} else if to := p.destination(manifest.Symbol{Module: v.Text}).To; live == "" {
				if live, _ = p.liveCopy(to.Module); live != "" {
					p.tell(needsLiveTie, "", adapterOf(live), n.Start())
				}
			}
		}
	}
	slices.SortStableFunc(p.cases, func(a, b *verdictAt) int { return a.Start - b.Start })
	places := map[string]string{}
	for _, c := range p.cases {
		live, advice := p.liveCopy(c.To.String())
		if from, _ := p.liveCopy(c.From.Module); live == "" || from != "" || c.severity != finding.Error {
			continue
		}
		place, known := places[c.From.String()]
		if !known {
			place = p.needsLive(c.From, adapterOf(live))
			places[c.From.String()] = place
		}
		if c.Form == refs.DottedTarget {
			place = "this patch"
		}
		if place != "" {
			c.Reason, c.Advice = finding.Patched.Because("%s needs the adapter that really runs, and the new path gives a second copy of it", place), advice
		}
	}
}

func adapterOf(live string) string { return dotted.Root(live[strings.IndexByte(live, '.')+1:]) }

// isTest reports whether the file is a test, beside which no gateway runs.
func (p *pass) isTest() bool {
	folders := strings.Split(filepath.ToSlash(strings.TrimPrefix(p.place.Path, p.place.Root)), "/")
	return IsTestFile(filepath.Base(p.name)) || slices.ContainsFunc(folders, IsTestFolder)
}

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
	for _, ties := range []tieSet{p.tied, p.heeded} {
		if place := ties.placeOf(needsLiveTie, "", adapter); place != "" {
			return place
		}
	}
	for _, kind := range []syntax.Kind{syntax.Name, syntax.Attribute, syntax.Call} {
		for n := range p.file.Nodes(kind) {
			if n.Has(syntax.FlagStore) || n.Parent().Kind() == syntax.Attribute {
				continue
			}
			for _, v := range p.flow.Of(n) {
				if v.Kind == flow.Path && dotted.Within(v.Text, old.String()) && !anyCopyServes(n, strings.TrimPrefix(v.Text, old.Module)) {
					line, _ := p.file.Position(n.Start())
					return fmt.Sprintf("%s:%d", p.name, line)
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
