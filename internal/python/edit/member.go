package edit

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// A reference through a module object, such as kb.connect, needs a name for the
// new module. Its import goes beside whatever bound the old one, so that both
// run under the same guard and at the same time. Where that cannot be done it
// goes right before the statement that uses it.

// use is a module expression that gives way to the new module.
type use struct {
	site *Site
	at   syntax.Node
	// root is the variable that the expression starts from, if it has one.
	root *syntax.Symbol
	// anchors are the bindings of root that the import goes beside. With none, it goes before the use.
	anchors []syntax.Node
}

// binder identifies the uses that share one new name.
type binder struct {
	scope  *syntax.Scope
	root   *syntax.Symbol
	module string // what the name is bound to
	path   string // what is imported to bind it, if that is a submodule
	old    string // the module that the name falls back on, if any
	name   string // the one name that it serves, where an older version may have the module with only some
}

func (p *planner) member(s *Site) {
	switch {
	case s.Values.Came(flow.MayBeReplaced):
		s.decline(finding.Ambiguous.Because("the module arrives as an argument or attribute, so a caller may supply another object"), "")
		return
	case !s.Values.Only(s.Symbol.Module):
		s.decline(finding.Ambiguous.Because("%s may be something other than %s here", p.baseText(s), s.Symbol.Module), "")
		return
	case s.Move.To.Name == "" && isValuePattern(s.Node):
		s.decline(finding.Spelling.Because("the name is now a module of its own, and in a pattern a bare name matches anything"), "")
		return
	case s.Move.To.Name == "" && s.Form == refs.ByName:
		s.decline(finding.Spelling.Because("the name is now a module of its own, which cannot be looked up this way"), "")
		return
	case s.Form == refs.ByName && s.Base.IsNil():
		s.decline(finding.Spelling.Because("the name is a keyword of the call"), "")
		return
	case s.Form == refs.ByName && s.Base.Parent() != s.Node && s.Base.Parent().Kind() != syntax.Keyword:
		s.decline(finding.Spelling.Because("the name is looked up in the module's dictionary"), "")
		return
	case s.KeepOld && s.Move.To.Name != s.Move.From.Name:
		s.decline(finding.Spelling.Because("it is spelt differently in its new home, so one expression cannot serve both"), "import it by name, and run fix again")
		return
	case s.keepsBase():
		p.replace(s.Span, s.Move.To.String()[len(s.Symbol.Module)+1:])
		return
	case !s.KeepOld && p.inlineImport(s):
		return
	case !p.uncommented(s.moduleSpan()):
		s.decline(commentReason(), "")
		return
	}

	u := use{site: s, at: s.Node}
	key := binder{scope: s.Node.Scope(), module: s.Move.To.Module, path: s.Move.Import}
	if s.KeepOld {
		if key.old = s.Move.From.Module; !s.Whole {
			key.name = s.Move.To.Name
		}
	}
	if root := p.rootName(s); root != "" {
		u.root = s.Node.Scope().Lookup(root)
		u.anchors = p.anchors(s, u.root)
	}
	why, advice := p.beforeObstacle(s)
	switch {
	case len(u.anchors) > 0 && (!why.IsZero() || !p.guardedApart(s, u.anchors)):
		key.scope, key.root = u.root.Scope(), u.root
	case why.IsZero():
		u.anchors = nil
	default:
		s.decline(why, advice)
		return
	}
	if p.uses[key] == nil {
		p.binders = append(p.binders, key)
	}
	p.uses[key] = append(p.uses[key], u)
}

// keepsBase reports whether the expression for the old module leads to the new name too, as np does in np.nan.
func (s *Site) keepsBase() bool {
	return !s.KeepOld && !s.Base.IsNil() && s.Move.To.Name != "" && s.Move.Import == "" &&
		(s.Move.To.Module == s.Symbol.Module || s.Attached && s.Node.Kind() == syntax.Attribute)
}

// isValuePattern reports whether n is what a case compares with.
func isValuePattern(n syntax.Node) bool {
	return n.Parent().Kind() == syntax.Pattern || n.Parent().Kind() == syntax.Case && n.Parent().First() == n
}

// moduleSpan returns the text that gives way to the name of the new module.
func (s *Site) moduleSpan() syntax.Span {
	switch {
	case s.Move.To.Name == "":
		return syntax.Span{Start: s.BaseSpan.Start, End: s.End}
	case s.Base.IsNil():
		return s.BaseSpan
	}
	return syntax.Unparen(s.Base).Span()
}

func (p *planner) baseText(s *Site) string {
	if text := p.file.Decode(p.file.Src[s.BaseSpan.Start:s.BaseSpan.End]); syntax.IsDottedName(text) {
		return text
	}
	return "the object"
}

// rootName returns "a" if the module expression is "a" or "a.b.c".
func (p *planner) rootName(s *Site) string {
	if s.Form == refs.Annotation {
		return dotted.Root(p.baseText(s))
	}
	n := chainRoot(s.Base)
	if n.Kind() != syntax.Name {
		return ""
	}
	return n.Name()
}

// inlineImport handles import_module("m").name, by changing the string.
func (p *planner) inlineImport(s *Site) bool {
	call := syntax.Unparen(s.Base)
	if call.Kind() != syntax.Call || s.Move.To.Name == "" {
		return false
	}
	name := p.flow.ImportCall(call)
	span, computed := refs.LiteralSpan(name)
	if text, _ := name.StringValue(); computed || text != s.Symbol.Module {
		return false
	}
	if !flow.ReturnsLeaf(call) && strings.Contains(s.Move.To.Module, ".") {
		return false
	}
	p.replace(span, s.Move.To.Module)
	p.replace(s.Span, s.Move.To.Name)
	return true
}

// anchors returns the bindings of root to put the new import beside, or none if one of them will not do.
// Each must surely give the module, or surely None: that one gets a twin which sets the new name to None.
func (p *planner) anchors(s *Site, root *syntax.Symbol) []syntax.Node {
	reaching := p.flow.Reaching(root, s.Node)
	if len(reaching) > 0 && refs.ImportsSubmodule(reaching[len(reaching)-1]) && s.Values.Only(s.Symbol.Module) {
		// Of "import a.b" and "import a.c", take the one that names the module.
		for _, b := range root.Bindings() {
			if refs.ImportsSubmodule(b) && syntax.ImportedModule(b) == s.Symbol.Module && b.Scope() == root.Scope() && precedes(b, s.Node) {
				return []syntax.Node{b}
			}
		}
	}
	explained := !s.Values.Has(flow.None)
	for _, b := range reaching {
		kind, values := b.Statement().Kind(), p.flow.Bound(b)
		simple := kind == syntax.Import || kind == syntax.ImportFrom || kind == syntax.Assign || kind == syntax.AnnAssign
		if !simple || b.Parent().Kind() == syntax.NamedExpr || b.Scope() != root.Scope() || values.Has(flow.None) && len(values) > 1 {
			return nil
		}
		// Through another file, as in "shim.kb", the module is imported under a guard and at a time of that file's.
		if slices.ContainsFunc(values, func(v flow.Value) bool { return v.Kind != flow.None && !dotted.Within(s.Symbol.Module, v.Text) }) {
			return nil
		}
		explained = explained || values.Has(flow.None)
	}
	if !explained {
		return nil // the None comes from further along the chain
	}
	return reaching
}

// guardedApart reports whether a use stands in a try that would catch a failed import, and its module was got outside.
func (p *planner) guardedApart(s *Site, anchors []syntax.Node) bool {
	guard := refs.NewContext(p.flow).Catcher(s.Node, "ImportError")
	if guard.Kind() == syntax.Handler {
		guard = guard.Parent()
	}
	return !guard.IsNil() && !s.Values.Has(flow.None) && !slices.ContainsFunc(anchors, guard.Contains)
}

// beforeObstacle returns why an import right before the site's statement
// is not as good as evaluating the module expression, and what to do about it.
func (p *planner) beforeObstacle(s *Site) (finding.Decline, string) {
	const assignFirst = "assign the module to a variable on a line of its own, and run fix again"
	getter := chainRoot(s.Base)
	switch {
	case s.Form == refs.Annotation:
		return finding.Spelling.Because("the annotation's module has no import to put the new one beside"), ""
	case getter.Kind() != syntax.Name && !p.onlyImports(s, getter):
		return finding.MakesWorse.Because("the expression that yields the module may do more than import it"), assignFirst
	case conditional(s.Node):
		return finding.MakesWorse.Because("the module is not always needed when this statement runs, so it cannot be imported before it"), ""
	case slices.ContainsFunc(p.flow.Reaching(getter.Symbol(), getter), func(b syntax.Node) bool {
		return b.Parent().Kind() == syntax.NamedExpr && b.Statement() == s.Node.Statement()
	}):
		return finding.Spelling.Because("the same statement gets the module, so its new home cannot be imported before it"), assignFirst
	case s.Node.Scope().Kind == syntax.ClassScope:
		return finding.Spelling.Because("an import here would add an attribute to the class"), "import the module outside the class, and run fix again"
	case s.Values.Has(flow.None) && s.Soft:
		return finding.MakesWorse.Because("the module may be None here, and importing its new home would then fail"), ""
	case s.Values.Has(flow.None) && p.expectsNone(s):
		return finding.MakesWorse.Because("the module may be None here, and the guard around it would not catch a failed import"), ""
	}
	return finding.Decline{}, ""
}

// onlyImports reports whether n is a call of a getter that can be left out once its module is imported directly.
func (p *planner) onlyImports(s *Site, n syntax.Node) bool {
	if n.Kind() != syntax.Call || s.Values.Came(flow.HasSideEffects) || s.Values.Has(flow.None) {
		return false
	}
	if module, _ := p.flow.ImportCall(n).StringValue(); n.First() != n.Last() && (!s.KeepOld || module != s.Symbol.Module || n.First().Name() == "importorskip") {
		return false
	}
	callee := n.First()
	for callee.Kind() == syntax.Attribute {
		callee = callee.First()
	}
	earlierCall := false
	s.Node.Statement().Walk(func(m syntax.Node) bool {
		earlierCall = earlierCall || m.Kind() == syntax.Call && m.End() <= n.Start()
		return m.Start() < n.Start()
	})
	return callee.Kind() == syntax.Name && !earlierCall
}

func (p *planner) expectsNone(s *Site) bool {
	context := refs.NewContext(p.flow)
	catcher := context.Catcher(s.Node, "AttributeError")
	return !catcher.IsNil() && catcher != context.Catcher(s.Node, "ModuleNotFoundError")
}

// conditional reports whether n's statement can start without n being evaluated at once.
func conditional(n syntax.Node) bool {
	for ; !n.IsStatement(); n = n.Parent() {
		switch parent := n.Parent(); parent.Kind() {
		case syntax.And, syntax.Or, syntax.Compare, syntax.Assert:
			if parent.First() != n {
				return true
			}
		case syntax.IfExp:
			if parent.Child(1) != n {
				return true
			}
		case syntax.Param, syntax.AnnAssign, syntax.FunctionDef:
			if n.IsAnnotation() {
				return true
			}
		case syntax.Lambda, syntax.Handler, syntax.Case, syntax.CompFor, syntax.TypeAlias, syntax.TypeParams,
			syntax.ListComp, syntax.SetComp, syntax.DictComp, syntax.GeneratorExp:
			return true
		}
	}
	return n.Has(syntax.FlagElif)
}
