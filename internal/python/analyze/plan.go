package analyze

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/python/edit"
	"github.com/hermes-compat/hermes-compat/internal/python/eval"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
	"github.com/hermes-compat/hermes-compat/rewrite"
)

// plan gives each file the edits for every error that can be rewritten, and each other error its reason.
func (r *round) plan() {
	byKey := map[eval.Key]*item{}
	for _, p := range r.passes {
		for _, c := range p.items {
			c.pass, byKey[c.key()] = p, c
			if c.open() && c.ofMember() {
				c.refuse(r.fileObstacle(p))
			} else if c.open() {
				p.prepare(c, r.mode)
				c.refuse(r.obstacle(p, c))
			}
		}
	}
	for again := true; again; {
		r.declineTogether(byKey)
		again = false
		for _, p := range r.passes {
			var complete bool
			p.edits, complete = p.planEdits()
			again = again || !complete
		}
	}
	for _, p := range r.passes {
		// These take a round of their own, as other edits may lie in or beside them.
		edits := append(r.dropFallbacks(p), p.unwrapLiterals()...)
		if p.unwraps = len(edits) > 0 && r.frozen[p.place.Path] == nil && !p.outside; p.unwraps {
			p.edits = edits
		}
	}
}

// prepare says in what form a case is to be rewritten.
func (p *pass) prepare(c *item, mode engine.Mode) {
	c.KeepOld = mode == engine.KeepOld && p.needsOld(c)
	if c.KeepOld {
		c.Library = p.libraryName(c.Site.Move)
		c.Hidden = c.Library != "" || p.resolver.RefusesLiterals()
		c.Whole = p.resolver.SplitFrom(c.Site.Move.To.Module, c.Site.Move.From.Module)
	}
	host, module := p.resolver.Host(), c.Site.Move.To.Module
	for host != nil && module != c.Symbol.Module && dotted.Within(module, c.Symbol.Module) && host.Tree.IsAttached(module) {
		module = dotted.Parent(module)
	}
	c.Attached = module == c.Symbol.Module && mode != engine.KeepOld // the host does not speak for older versions
}

func (p *pass) libraryName(move manifest.Move) string {
	if p.library.Name == nil {
		return ""
	}
	return p.library.Name(p.resolver, move)
}

// planEdits returns the edits for the open cases, and whether the planner has taken them all.
func (p *pass) planEdits() ([]rewrite.Edit, bool) {
	var sites []*edit.Site
	var direct []rewrite.Edit
	for _, c := range p.items {
		if c.open() && c.ofMember() {
			direct = append(direct, c.edits...)
		} else if c.open() {
			c.Advice = ""
			sites = append(sites, &c.Site)
		}
	}
	if p.project.Self != "" { // the planner does not write relative imports
		return nil, true
	} else if len(sites) == 0 {
		return direct, true
	}
	// The members follow in the next round, as their edits may lie inside these.
	edits := edit.Plan(p.flow, sites, p.ties.has(tie{takesAll, p.place.Path, ""}))
	return edits, !slices.ContainsFunc(sites, func(s *edit.Site) bool { return !s.Reason.IsZero() })
}

// obstacle returns what rules out a rewrite, however the reference is written, and what to do about it.
func (r *round) obstacle(p *pass, c *item) (finding.Decline, string) {
	switch module := filepath.FromSlash("/" + strings.ReplaceAll(c.To.Module, ".", "/")); {
	case c.rule == finding.Patch && !c.withReader:
		return p.patchObstacle(c)
	case !c.Hold.IsZero() && !c.Backwards:
		return c.Hold, ""
	case c.Value != "" && p.isTypeStub():
		return finding.Spelling.Because("its replacement is an expression, which a stub cannot hold"), ""
	case c.rule == finding.Removed && c.Value == "":
		return finding.NoTarget.Because("it has no new home"), ""
	case c.Site.Move.Removed() && c.Value == "":
		return finding.NoTarget.Because("nothing shows for certain where it went"), ""
	case r.hasTemplate(c.From):
		row, _ := r.change(c.From)
		return finding.Manual.Because("its calls change too"), "import it from " + c.To.Module + ", and write each call as " + row.Call
	case c.Manual:
		return finding.Manual.Because("the move needs a person's judgement"), ""
	case c.Positional != "" && r.calledByKeyword(p, c) != "":
		return finding.Manual.Because("%s may call it with a keyword, which %s may spell otherwise", r.calledByKeyword(p, c), c.To), "pass the arguments by position, and run fix again"
	case p.project.Self == "" && (strings.HasSuffix(p.place.Path, module+".py") || strings.HasSuffix(p.place.Path, filepath.Join(module, "__init__.py"))) && p.isOwn(c.To.Module):
		return finding.Unreachable.Because("this file is its new home, and would import itself"), "drop the import"
	}
	if why, advice := r.fileObstacle(p); !why.IsZero() {
		return why, advice
	}
	if why, advice := p.secondCopyObstacle(c); !why.IsZero() {
		return why, advice
	}
	if place := p.ties[tie{patches, "", c.From.String()}]; place != "" && c.rule != finding.Stub && !r.isTest {
		return finding.Together.Because("%s patches it at the old path, which the rewritten code would bypass", p.nearby(place)), "change them together"
	}
	if _, place := p.swapped(c, p.ties); place != "" {
		return finding.Patched.Because("%s patches the module on its way here, which the rewritten code would bypass", p.nearby(place)), "change them together"
	}
	if (c.OnlyKeepOld || c.Backwards || c.Literal) && r.mode != engine.KeepOld {
		return r.keepOldAdvice(p, c)
	}
	return finding.Decline{}, ""
}

// calledByKeyword returns the first place at which the function of c may get an argument by one of its old names, or "".
// Unless it is called on the spot, that is any call with such a keyword.
func (r *round) calledByKeyword(p *pass, c *item) string {
	uses, names := []syntax.Node{c.Node}, strings.Fields(c.Positional)
	if c.Node.Kind() == syntax.Alias {
		uses = slices.Collect(c.Node.Symbol().Uses())
	}
	handedOn := c.Node.Kind() == syntax.Alias && len(r.roots) > 1
	for _, use := range uses {
		handedOn = handedOn || use.Parent().Callee() != use
		for arg := range use.Parent().Arguments() {
			if use.Parent().Callee() == use && (arg.Kind() == syntax.Keyword || arg.Kind() == syntax.DoubleStarred) {
				return r.where(p, p.place.Path, arg.Start())
			}
		}
	}
	for _, source := range r.roots {
		for n := range source.File.Nodes(syntax.Keyword) {
			if handedOn && slices.Contains(names, n.Name()) {
				return r.where(p, source.Path, n.Start())
			}
		}
	}
	return ""
}

// fileObstacle returns what rules out any rewrite of a file.
func (r *round) fileObstacle(p *pass) (finding.Decline, string) {
	switch veto, vetoed := errors.AsType[laterVeto](r.frozen[p.place.Path]); {
	case vetoed:
		return veto.Code.Because("%s (lines are those of the file half rewritten)", veto.Decline), "change it by hand"
	case len(p.file.Errors) > 0:
		return finding.NotRead.Because("the file does not parse"), ""
	case p.outside:
		return finding.NotOurs.Because("a link leads to this file from outside the paths given"), "name " + p.place.Path + " itself"
	case r.frozen[p.place.Path] != nil:
		return finding.FailedCheck.Because("the rewritten file failed its check: %v", r.frozen[p.place.Path]), "change it by hand"
	}
	return finding.Decline{}, ""
}

// isOwn reports whether the checked folder has a module of that path.
func (p *pass) isOwn(module string) bool {
	file, _ := p.project.Locate(module, p.place)
	return file == p.place.Path
}

// keepOldAdvice declines a case that only --keep-old can serve. It names the flag only if that would rewrite it.
func (r *round) keepOldAdvice(p *pass, c *item) (finding.Decline, string) {
	if why := r.withKeepOld(c); !why.IsZero() {
		return why, ""
	}
	switch {
	case c.Literal:
		return finding.NeedsKeepOld.Because("the fallback is there to serve older versions"), "run fix --keep-old, which converts it to a form that this version accepts"
	case c.Backwards:
		return finding.NeedsKeepOld.Because("%s is older than the code: it has this at %s", p.resolver.Host().Name, c.Site.Move.From), "run fix --keep-old, which serves both"
	}
	return finding.NeedsKeepOld.Because("%s does not have the new path yet", p.resolver.Host().Name), "run fix --keep-old, which serves both"
}

// withKeepOld returns why --keep-old would not rewrite a case, if it would not.
func (r *round) withKeepOld(c *item) finding.Decline {
	if r.kept == nil {
		other := *r.group
		other.mode, other.frozen, r.kept = engine.KeepOld, map[string]error{}, map[eval.Key]finding.Decline{}
		var trial *round
		if r.tellsVersionsApart() {
			trial, _ = other.solve(maps.Clone(r.sources), r)
		} else {
			trial = other.newRound(maps.Clone(r.sources), r)
			trial.plan()
		}
		for _, p := range trial.passes {
			for _, c := range p.items {
				r.kept[c.key()] = c.Reason
			}
		}
	}
	return r.kept[c.key()]
}

// tellsVersionsApart reports whether the code asks for a name, patches one or uses a new path, or more is known of the versions than the moves.
// Any other code goes the same way with fallbacks as with a plain rewrite, and need not be followed for both.
func (r *round) tellsVersionsApart() bool {
	return r.resolver.Host() != nil || slices.ContainsFunc(r.moves.Bad.Sites, func(s *eval.Site) bool { return s.Raises == "" || s.Presence != eval.Absent }) ||
		slices.ContainsFunc(r.passes, func(p *pass) bool {
			return slices.ContainsFunc(p.items, func(c *item) bool { return c.Patch || c.Both })
		})
}

// declineTogether spreads each refusal to what must change with it or not at all:
//   - a test of the version, and what runs only if it succeeds;
//   - a patch, and the reads of the same name in its file, which may save or wrap it;
//   - a module that moved whole, and those of its names that did not go with it.
func (r *round) declineTogether(byKey map[eval.Key]*item) {
	for spread := true; spread; {
		spread = false
		for _, p := range r.passes {
			patch, whole, names := map[manifest.Symbol]*item{}, map[string]*item{}, map[string]*item{}
			for _, c := range p.items {
				switch {
				case c.severity != finding.Error || c.Reason.IsZero() || c.rule == finding.Stub || c.ofMember():
				case c.Patch:
					patch[c.From] = cmp.Or(patch[c.From], c)
				case c.From.Name == "":
					whole[c.From.Module] = cmp.Or(whole[c.From.Module], c)
				default:
					names[c.From.Module] = cmp.Or(names[c.From.Module], c)
				}
			}
			for _, c := range p.items {
				if !c.open() || c.rule == finding.Stub {
					continue
				}
				other := cmp.Or(patch[c.From], whole[c.From.Module])
				if c.ofMember() {
					other = nil
				} else if c.From.Name == "" {
					other = cmp.Or(other, names[c.From.Module])
				}
				for _, site := range c.outcome.Behind {
					if test := byKey[site.Key]; test != nil && !test.Reason.IsZero() && (test.Soft || test.Reason.Code == finding.MakesWorse) {
						other = test
					}
				}
				if other != nil {
					c.refuse(finding.Together.Because("it belongs with %s on %s, which is not rewritten", other.noun(), r.where(p, other.pass.place.Path, other.Start)), "change them together")
					spread = true
				}
			}
		}
	}
}

func (c *item) noun() string {
	switch {
	case c.Patch:
		return "the patch on " + c.Symbol.String()
	case c.Soft:
		return "the test for " + c.Symbol.String()
	}
	return "the use of " + c.Symbol.String()
}
