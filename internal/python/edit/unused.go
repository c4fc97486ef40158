package edit

import (
	"maps"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/rewrite"
)

// dropUnused removes a variable that the plan leaves without a use, where that is provable: inside a function.
// A module-level name may be imported from elsewhere, so it stays.
func (p *planner) dropUnused() {
	left := map[*syntax.Symbol]int{}
	var roots []use
	for _, key := range p.binders {
		for _, u := range p.uses[key] {
			if u.root == nil || u.site.Form == refs.Annotation {
				continue
			}
			if _, seen := left[u.root]; !seen {
				left[u.root] = len(slices.Collect(u.root.Uses()))
				roots = append(roots, u)
			}
			left[u.root]--
		}
	}
	readsLocals, nonlocal := p.readsLocals(), p.nonlocals()
	for _, u := range roots {
		sym, first := u.root, u.root.Bindings()[0]
		if left[sym] > 0 || p.reused[sym] || !u.site.Reason.IsZero() || refs.ImportsSubmodule(first) && !u.site.KeepOld {
			continue
		}
		owner := first.Parent()
		provable := sym.Scope().Kind == syntax.FunctionScope && len(sym.Bindings()) == 1 && !refs.ImportsSubmodule(first) &&
			!readsLocals && !nonlocal[sym] && !p.quotes(sym.Scope().Node, sym.Name()+".") && p.uncommented(owner.Span())
		// The statement must get something in the name's place, or its block could end up empty.
		stmt := p.statements[owner]
		replaced := stmt != nil && len(stmt.after) > 0
		switch {
		case provable && first.Kind() == syntax.Alias && replaced && !NeedsImplicitImport(p.flow, u.site.Symbol.Module):
			stmt.aliases[first] = nil
		case provable && owner.Kind() == syntax.Assign && first.Next() == owner.Last() && owner.Last().Kind() == syntax.Call:
			if l := newLayout(p.file, owner); replaced && l.alone && !u.site.Values.Came(flow.HasSideEffects) && l.plain(owner.End(), p.file.LineEnd(owner.End())) {
				stmt.unused = true
			} else {
				p.replace(syntax.Span{Start: first.Start(), End: owner.Last().Start()}, "")
			}
		default:
			u.site.Advice = sym.Name() + " is no longer used in this file; remove it if nothing else needs it"
			if u.site.KeepOld {
				p.excuseUnused(sym)
			}
		}
	}
}

// excuseUnused tells linters that the imports of a variable are left for other files.
func (p *planner) excuseUnused(sym *syntax.Symbol) {
	for _, b := range sym.Bindings() {
		if b.Kind() == syntax.Alias {
			p.excuse(b, "F401")
		} else if b.Kind() == syntax.Name && sym.Scope().Kind == syntax.FunctionScope {
			p.excuse(b, "F841")
		}
	}
}

// excuseImporters does the same for importlib, once each call of it has given way to the helper. If it can, the helper uses it instead.
func (p *planner) excuseImporters() {
	gone := map[*syntax.Symbol]int{}
	for _, key := range p.binders {
		for _, u := range p.uses[key] {
			if call := chainRoot(u.site.Base); key.old != "" && call.Kind() == syntax.Call && u.site.Reason.IsZero() {
				sym := chainRoot(call.Callee()).Symbol()
				if gone[sym]++; sym != nil && gone[sym] == len(slices.Collect(sym.Uses())) {
					if first := sym.Bindings()[0]; first.Statement() == p.firstImport() && first.Text() == "importlib" && refs.HelperDef(p.file).IsNil() {
						p.helper.importlib = true
					} else {
						p.excuseUnused(sym)
					}
				}
			}
		}
	}
}

// firstImport returns the "import importlib" of the file, if only other imports and a docstring come before it.
func (p *planner) firstImport() syntax.Node {
	for n := range p.file.Root().Children() {
		if n.Kind() == syntax.Import && n.Text() == "import importlib" {
			return n
		} else if p.statements[n] != nil || !syntax.IsImport(n) && !syntax.IsDocstring(n) {
			break
		}
	}
	return syntax.Node{}
}

// excuse notes that linters are to pass over a rule on the line where n starts, if that stays and can take a comment.
func (p *planner) excuse(n syntax.Node, rule string) {
	end, l := p.file.LineEnd(n.Start()), newLayout(p.file, n.Statement())
	stmt := p.statements[n.Statement()]
	if !l.alone || !l.plain(n.Start(), end) || p.file.Src[end-1] == '\\' || stmt != nil && len(stmt.aliases) > 0 {
		return
	}
	if text := l.text(syntax.Span{Start: n.Start(), End: end}); strings.Contains(text, `"""`) || strings.Contains(text, "'''") {
		return // the line may end inside a string
	}
	if !slices.Contains(p.excuses[end], rule) {
		p.excuses[end] = append(p.excuses[end], rule)
	}
}

func (p *planner) emitExcuses() {
	for _, end := range slices.Sorted(maps.Keys(p.excuses)) {
		if !slices.ContainsFunc(p.edits, func(e rewrite.Edit) bool { return e.Start < end && end < e.End }) {
			p.insertFirst(end, "  # noqa: "+strings.Join(p.excuses[end], ", "))
		}
	}
}

// NeedsImplicitImport reports whether a file reaches a module as "a.b" with no more than "import a".
// That works only as long as some other import loads it.
func NeedsImplicitImport(f *flow.Flow, module string) bool {
	loads := func(b syntax.Node) bool {
		return b.Kind() != syntax.Alias || refs.ImportsSubmodule(b) && dotted.Within(syntax.ImportedModule(b), module)
	}
	for n := range f.File.Named(dotted.Last(module)) {
		root := chainRoot(n)
		if n.Kind() == syntax.Attribute && root.Kind() == syntax.Name && f.Of(n).Only(module) &&
			slices.Contains(f.Spellings(n), module) && !slices.ContainsFunc(root.Symbol().Bindings(), loads) {
			return true
		}
	}
	return false
}

func (p *planner) readsLocals() bool {
	for _, name := range [...]string{"locals", "vars", "eval", "exec"} {
		for range p.file.Occurrences(name) {
			return true
		}
	}
	return false
}

// nonlocals returns the variables that a nonlocal statement names, and would not compile without.
func (p *planner) nonlocals() map[*syntax.Symbol]bool {
	declared := map[*syntax.Symbol]bool{}
	for stmt := range p.file.Nodes(syntax.Nonlocal) {
		for name := range stmt.Children() {
			declared[name.Symbol()] = true
		}
	}
	return declared
}
