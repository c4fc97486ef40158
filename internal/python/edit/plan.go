// Package edit plans the byte edits that point Python references at their new homes.
//
// A statement is edited where it stands; nothing is hoisted, sorted, merged or
// reformatted. Local names and comments are kept. A site that cannot be
// rewritten with certainty gets a Reason and no edit.
package edit

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
	"github.com/hermes-compat/hermes-compat/rewrite"
)

// Site is one reference to rewrite.
type Site struct {
	refs.Ref
	Move manifest.Move
	// KeepOld asks for a fallback to the old home, and Library is the name for its comment, if there is one.
	KeepOld bool
	Library string
	// Hidden says that the fallback must not spell the old path, and Whole that an older version lacks the new module altogether.
	Hidden, Whole bool
	// Attached says that the new module lies below the old one, which has it as an attribute without a further import.
	Attached bool
	// Literal marks a site that has a working fallback, and is only to stop spelling its old path.
	Literal bool
	// Backwards marks an import of the new path, which is only to gain a fallback. For a module, Needs is a name that it must have.
	Backwards bool
	Needs     string
	// Keys are where the stand-in of a stub goes into sys.modules. InPackage says that its package must have it as an attribute.
	Keys      []syntax.Node
	InPackage bool
	// Reason is set by Plan when it declines the site.
	Reason finding.Decline
	// Advice is what to do about a declined site, or after a rewritten one.
	Advice string
}

func (s *Site) decline(reason finding.Decline, advice string) { s.Reason, s.Advice = reason, advice }

// Plan returns the edits for the sites. They are valid only if it declined none;
// otherwise the caller drops those, and what belongs with them, and plans again.
//
// A fallback needs lines of its own. Where one would share a line, the edits
// only break such lines up, and the caller plans again on the result.
//
// starred says that another file imports this one with a star, and would get any public name that is added.
func Plan(flow *flow.Flow, sites []*Site, starred bool) []rewrite.Edit {
	p := &planner{
		flow: flow, file: flow.File, leaks: starred && !listsExports(flow.File),
		twinned: map[twin]bool{},
		excuses: map[int][]string{}, grown: map[int]int{},
		statements:  map[syntax.Node]*statement{},
		uses:        map[binder][]use{},
		replaced:    map[syntax.Node]bool{},
		pathEnds:    map[int]int{},
		chains:      map[syntax.Node]respelling{},
		dottedPlans: map[dottedKey]dottedPlan{},
		claims:      map[scopedName][]claim{},
		claimsBelow: map[scopedName][]claim{},
		reused:      map[*syntax.Symbol]bool{},
		added:       map[addition]bool{},
	}
	for _, s := range sites {
		p.cover(s)
	}
	for _, s := range sites {
		if !p.covered(s) {
			p.site(s)
		}
	}
	p.respellChains()
	for _, key := range p.binders {
		p.bind(key, p.uses[key])
	}
	p.dropUnused()
	p.excuseImporters()
	if crowded := slices.DeleteFunc(slices.Clone(p.order), func(stmt *statement) bool { return !p.needsOwnLine(stmt) }); len(crowded) > 0 {
		p.edits = nil
		for _, stmt := range crowded {
			p.unfold(stmt.node)
		}
		return p.edits
	}
	p.findHelperPlace()
	slices.SortStableFunc(p.order, func(a, b *statement) int { return a.node.Start() - b.node.Start() })
	for _, stmt := range p.order {
		p.emit(stmt)
	}
	p.keepLazy()
	p.emitHelper()
	p.emitExcuses()
	return p.edits
}

// listsExports reports whether a file has an __all__ that is not worked out from its globals.
func listsExports(file *syntax.File) bool {
	for _, name := range [...]string{"dir", "globals", "vars", "locals", "__dict__"} {
		for n := range file.Named(name) {
			if n.Scope().Kind != syntax.FunctionScope {
				return false
			}
		}
	}
	return file.Module().Local("__all__") != nil
}

type planner struct {
	flow  *flow.Flow
	file  *syntax.File
	edits []rewrite.Edit
	// leaks says that a new public global would end up in other files too.
	leaks  bool
	helper helper
	// early is the first statement that calls the helper where it stands.
	early syntax.Node
	// twinned holds the stubs that have their twin, and grown how much longer each line gets, by its start.
	twinned map[twin]bool
	grown   map[int]int
	// excuses holds the rules for a "noqa" comment, by the end of its line.
	excuses map[int][]string

	// statements holds what is to happen in and around each statement, and order lists them as first met.
	statements map[syntax.Node]*statement
	order      []*statement
	// uses holds the module expressions that need a name for a new module, and binders lists its keys as first met.
	uses    map[binder][]use
	binders []binder
	// replaced holds the nodes of the module expressions that give way to another.
	replaced map[syntax.Node]bool
	// pathEnds maps the start of a dotted path in a string to the end of its last step that is a site.
	pathEnds map[int]int
	// chains holds the new spelling of each "a.b" that an "import a.b" brought in, by its "a".
	chains      map[syntax.Node]respelling
	dottedPlans map[dottedKey]dottedPlan
	// claims holds the names that this plan introduces in a scope, and claimsBelow those in the scopes within it.
	claims, claimsBelow map[scopedName][]claim
	// reused holds the file's own imports that the plan relies on.
	reused map[*syntax.Symbol]bool
	added  map[addition]bool
}

func (p *planner) replace(span syntax.Span, text string) {
	if string(p.file.Src[span.Start:span.End]) != text {
		p.edits = append(p.edits, rewrite.Edit{Start: span.Start, End: span.End, Text: text})
	}
}

func (p *planner) insert(offset int, text string) {
	p.replace(syntax.Span{Start: offset, End: offset}, text)
}

// replaceExpression is replace for an expression whose brackets may be all that parts it from a keyword.
func (p *planner) replaceExpression(span syntax.Span, text string) {
	if src := p.file.Src; span.Start > 0 && src[span.Start] == '(' && 'a' <= src[span.Start-1] && src[span.Start-1] <= 'z' {
		text = " " + text
	}
	p.replace(span, text)
}

// uncommented reports whether no comment starts within span.
func (p *planner) uncommented(span syntax.Span) bool {
	return len(p.file.Comments(span.Start, span.End)) == 0
}

// cover notes the module expression that rewriting s does away with.
func (p *planner) cover(s *Site) {
	if s.Literal || s.Form == refs.StubName || s.Form == refs.StubModule || s.keepsBase() {
		return
	}
	if inString(s) {
		p.pathEnds[s.BaseSpan.Start] = max(p.pathEnds[s.BaseSpan.Start], s.End)
	}
	s.Base.Walk(func(n syntax.Node) bool {
		seen := p.replaced[n]
		p.replaced[n] = true
		return !seen
	})
}

// covered reports whether s lies in the module expression of another site, and so needs no edit of its own.
func (p *planner) covered(s *Site) bool {
	return p.replaced[s.Node] || inString(s) && s.End < p.pathEnds[s.BaseSpan.Start]
}

func inString(s *Site) bool { return s.Form == refs.Annotation || s.Form == refs.DottedTarget }

func (p *planner) site(s *Site) {
	to := s.Move.To
	switch {
	case s.Form == refs.StubName, s.Form == refs.StubModule:
		p.stub(s)
	case s.Move.Value != "":
		p.value(s)
	case s.Computed:
		s.decline(finding.Ambiguous.Because("the name is not written here as a plain string"), "change it where the string is made")
	case (s.KeepOld || s.Literal) && hiddenBuiltin(s.Node) != "":
		s.decline(finding.Spelling.Because("a fallback needs the builtin %s, and the name means something else here", hiddenBuiltin(s.Node)), "rename that, and run fix again")
	case s.KeepOld && !p.writable(s.Move.From.String()):
		s.decline(finding.Spelling.Because("the old path is not ASCII, and the file is not in UTF-8"), "")
	case (s.KeepOld || s.Backwards) && lazy(s):
		s.decline(finding.Spelling.Because("a fallback needs a try, where Python allows no lazy import"), `remove "lazy", and run fix again`)
	case (s.KeepOld || s.Backwards) && listedAsLazy(s):
		s.decline(finding.Spelling.Because("a fallback would run the import at once, and __lazy_modules__ puts it off"), "take the module out of that list, and run fix again")
	case !p.writable(to.String() + s.Move.Import):
		s.decline(finding.Spelling.Because("the new path is not ASCII, and the file is not in UTF-8"), "")
	case s.Backwards:
		p.addFallback(s)
	case s.Form == refs.FromImport:
		p.fromImport(s)
	case s.Form == refs.ImportModule:
		p.importedModule(s)
	case s.Form == refs.StarName:
		p.starName(s)
	case echoed(s.Node):
		s.decline(echoReason(), "")
	case s.Form == refs.NamedModule && s.Node.Kind() == syntax.Call && !flow.ReturnsLeaf(s.Node):
		s.decline(finding.Spelling.Because("__import__ without a fromlist returns the top package, which may change"), "use importlib.import_module")
	case s.Literal:
		p.spellApart(s)
	case s.Form == refs.NamedModule && s.KeepOld:
		p.keptModule(s)
	case s.Form == refs.DottedTarget:
		p.dottedTarget(s)
	case s.Form == refs.NamedModule:
		p.replace(s.Span, to.Module)
	default:
		p.member(s)
	}
}

// dottedTarget repoints the string of a patch.
func (p *planner) dottedTarget(s *Site) {
	span, to := syntax.Span{Start: s.BaseSpan.Start, End: s.End}, s.Move.To
	if !s.KeepOld {
		p.replace(span, to.String()+s.Rest)
		return
	}
	whole, _ := refs.LiteralSpan(s.Node)
	rest := strings.TrimPrefix(to.String()+s.Rest+string(p.file.Src[span.End:whole.End]), to.Module)
	if to.Name != s.Move.From.Name || rest == "" {
		s.decline(finding.Spelling.Because("one string cannot name both homes"), "import the module, and patch the object")
		return
	}
	l := newLayout(p.file, s.Node.Statement())
	line := p.file.LineStart(s.Node.Start())
	indent, tail := indentAt(p.file, line), ` + "`+rest+`"`
	around := string(p.file.Src[line+len(indent):s.Node.Start()]) + tail + string(p.file.Src[s.Node.End():p.file.LineEnd(line)])
	p.needsHelperAt(l.node)
	p.replace(s.Node.Span(), p.helperCall(l, around, indent, s.marker(), askPath, dotted.Root(rest[1:]), to.Module, s.Move.From.Module)+tail)
}

// writable reports whether text means the same in the file's encoding.
func (p *planner) writable(text string) bool { return p.file.Decode([]byte(text)) == text }

func echoReason() finding.Decline {
	return finding.Spelling.Because(`an f-string prints the expression's own text ("=")`)
}

func commentReason() finding.Decline {
	return finding.Spelling.Because("a comment inside the module's path would have no place")
}

// echoed reports whether n is inside an f-string field that ends in "=".
func echoed(n syntax.Node) bool {
	for ; !n.IsNil() && !n.IsStatement(); n = n.Parent() {
		if n.Parent().Kind() == syntax.String {
			if rest := bytes.TrimLeft(n.File().Src[n.End():], " \t\f\r\n"); bytes.HasPrefix(rest, []byte("=")) {
				return true
			}
		}
	}
	return false
}
