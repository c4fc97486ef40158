package flow

import (
	"slices"
	"sort"

	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// bindings are those of one symbol: in its own scope, and elsewhere through global or nonlocal.
type bindings struct{ own, remote []syntax.Node }

// maxReaching is the number of bindings at which Reaching gives up; the value is then partly Unknown.
const maxReaching = 64

// Reaching returns the bindings of sym whose value a read at n may see, in source order.
// It may name one too many, never one too few, up to maxReaching.
func (f *Flow) Reaching(sym *syntax.Symbol, n syntax.Node) []syntax.Node {
	if sym == nil {
		return nil
	}
	if all := sym.Bindings(); len(all) <= 1 {
		return all
	}
	b := f.bindingsOf(sym)

	// A read in a nested function happens at some time after its definition.
	at, later := n, false
	for s := n.Scope(); s != sym.Scope() && s != nil; s = s.Parent {
		at = s.Node
		later = later || s.Kind == syntax.FunctionScope || s.Kind == syntax.LambdaScope || at.Kind() == syntax.GeneratorExp
	}
	if sym.Scope().Kind == syntax.ComprehensionScope {
		return sym.Bindings() // its element is written before the targets that it reads
	}

	reaching := slices.Clone(atMost(b.remote))
	next := firstFrom(b.own, at.Start())
	var sure syntax.Node
	for i := next - 1; i >= 0 && sure.IsNil() && len(reaching) < maxReaching; i-- {
		switch candidate := b.own[i]; {
		case later && candidate.Statement().Contains(at):
			reaching = append(reaching, candidate)
		case pending(candidate, at) || exclusive(candidate, at):
		default:
			reaching = append(reaching, candidate)
			if Dominates(candidate, at) {
				sure = candidate
			}
		}
	}
	if later {
		reaching = append(reaching, atMost(b.own[next:])...)
	}
	if loop := outerLoop(at, sure); !loop.IsNil() {
		reaching = append(reaching, atMost(b.own[firstFrom(b.own, loop.Start()):firstFrom(b.own, loop.End())])...)
	}
	slices.SortFunc(reaching, func(a, b syntax.Node) int { return a.Start() - b.Start() })
	return slices.Compact(reaching)
}

func (f *Flow) bindingsOf(sym *syntax.Symbol) bindings {
	b, ok := f.split[sym]
	if ok {
		return b
	}
	for _, n := range sym.Bindings() {
		if n.Kind() == syntax.Param || n.Scope() == sym.Scope() {
			b.own = append(b.own, n)
		} else {
			b.remote = append(b.remote, n)
		}
	}
	if f.split == nil {
		f.split = map[*syntax.Symbol]bindings{}
	}
	f.split[sym] = b
	return b
}

func atMost(nodes []syntax.Node) []syntax.Node { return nodes[:min(len(nodes), maxReaching)] }

func firstFrom(nodes []syntax.Node, offset int) int {
	return sort.Search(len(nodes), func(i int) bool { return nodes[i].Start() >= offset })
}

// pending reports whether at is evaluated before binding b takes effect, as in "x = x.y".
func pending(b, at syntax.Node) bool {
	if b.Parent().Kind() == syntax.NamedExpr {
		return b.Parent().Contains(at)
	}
	switch stmt := b.Statement(); stmt.Kind() {
	case syntax.Assign, syntax.AnnAssign, syntax.AugAssign:
		return stmt.Contains(at)
	case syntax.For:
		return stmt.AsFor().Iterable.Contains(at)
	}
	return false
}

// exclusive reports whether b and at lie in different branches of one statement.
func exclusive(b, at syntax.Node) bool {
	branch := b
	for !branch.Parent().IsNil() && !branch.Parent().Contains(at) {
		branch = branch.Parent()
	}
	switch fork := branch.Parent(); fork.Kind() {
	case syntax.If:
		return branch.Kind() == syntax.Block
	case syntax.Try:
		return branch.Kind() == syntax.Handler && !fork.AsTry().Finally.Contains(at)
	}
	return false
}

// Dominates reports whether the binding b, which is written before at, has surely run when at runs.
func Dominates(b, at syntax.Node) bool {
	if b.Kind() == syntax.Param {
		return true
	}
	if b.Parent().Kind() == syntax.Handler {
		return b.Parent().Contains(at)
	}
	stmt := b.Statement()
	if b.Parent().Kind() == syntax.NamedExpr {
		return false
	}
	switch stmt.Kind() {
	case syntax.For:
		return stmt.AsFor().Body.Contains(at)
	case syntax.Match:
		return false
	case syntax.AnnAssign:
		if !stmt.Value().Exists() {
			return false
		}
	}
	block := stmt.Parent()
	if try := block.Parent(); try.Kind() == syntax.Try && block == try.AsTry().Body && syntax.TryElse(try).Contains(at) {
		return true
	}
	return block.Contains(at)
}

// outerLoop returns the outermost loop around at that can carry a value to it
// without passing the binding sure.
func outerLoop(at, sure syntax.Node) (loop syntax.Node) {
	for n := at.Parent(); !n.IsNil() && n.Kind() != syntax.FunctionDef; n = n.Parent() {
		if !sure.IsNil() && n.Contains(sure) {
			break
		}
		if n.Kind() == syntax.For || n.Kind() == syntax.While {
			loop = n
		}
	}
	return loop
}
