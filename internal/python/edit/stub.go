package edit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// A test that puts a stand-in into sys.modules under an old name gets a twin of that line for the new name:
//
//	monkeypatch.setitem(sys.modules, "tools.approval", fake)
//	monkeypatch.setitem(sys.modules, "tools.approval_context", fake)
//
// The old line stays, as other names may still be read from there.

// twin identifies the copy of the code at a node for a new module.
type twin struct {
	node   syntax.Node
	module string
}

func (p *planner) stub(s *Site) {
	old, to := s.Move.From.Module, s.Move.To.Module
	if s.Move.From.Name != s.Move.To.Name {
		s.decline(finding.Spelling.Because("the name has changed too"), fmt.Sprintf("stub %s as well", s.Move.To))
		return
	}
	done := len(s.Keys) > 0
	for _, key := range s.Keys {
		if _, computed := refs.LiteralSpan(key); computed {
			done = p.twinMentions(old, to) && done
		} else {
			done = p.twinKey(key, old, to, s.InPackage) && done
		}
	}
	if !done && (len(s.Keys) > 0 || !p.twinMentions(old, to)) {
		s.decline(finding.Spelling.Because("the line that installs the stub cannot simply be repeated"), "")
	}
}

// twinKey repeats the code that installs a stand-in under the literal key.
func (p *planner) twinKey(key syntax.Node, old, to string, inPackage bool) bool {
	user, stmt := key.Parent(), key.Statement()
	var table string
	var object syntax.Node
	switch {
	case user.Kind() == syntax.KeyValue:
		if object = user.Last(); strings.ContainsAny(object.Text(), "\r\n") && object.Kind() != syntax.Call {
			return false
		}
		p.twinItem(user, to, respell(key, to)+": "+object.Text())
	case user.Kind() == syntax.Subscript && stmt.Kind() == syntax.Assign && stmt.First() == user:
		table, object = user.First().Text(), stmt.Last()
		p.twinStatement(stmt, to, table+"["+respell(key, to)+"] = "+sameObject(object, table, key))
		p.twinMentions(old, to)
	case user.Kind() == syntax.Call && stmt.Kind() == syntax.ExprStmt && stmt.First() == user && key.Next().Exists() && key.Next().Kind() != syntax.Keyword:
		object = key.Next()
		head := user.Callee().Text() + "("
		if user.Callee().Name() == "setdefault" {
			table = user.Callee().First().Text()
			p.twinMentions(old, to)
		} else {
			table = user.Callee().Next().Text()
			head += table + ", "
		}
		p.twinStatement(stmt, to, head+respell(key, to)+", "+sameObject(object, table, key)+")")
	default:
		return false
	}
	// A stand-in for the package gets the module as an attribute too.
	for n := range object.Symbol().Uses() {
		target := n.Parent().First()
		if inPackage && dotted.Parent(old) == dotted.Parent(to) && n.Parent().Kind() == syntax.Assign && target.Kind() == syntax.Attribute && target.Name() == dotted.Last(old) {
			p.twinStatement(n.Parent(), to, target.First().Text()+"."+dotted.Last(to)+" = "+n.Text())
		}
	}
	return true
}

// twinMentions repeats the lines that remove a module from sys.modules, and its name in the lists
// and helper calls by which a loop or a function stubs or removes several. It reports whether there was any of the latter.
func (p *planner) twinMentions(old, to string) (found bool) {
	key := twin{module: old + " " + to}
	if known, ok := p.twinned[key]; ok {
		return known
	}
	for n := range p.file.Nodes(syntax.String) {
		if text, _ := n.StringValue(); len(n.Text()) != len(old)+2 || text != old {
			continue
		}
		user, stmt := n.Parent(), n.Statement()
		isTable := func(table syntax.Node) bool { return p.flow.Is(table, "sys.modules") }
		switch kind := user.Kind(); {
		case (kind == syntax.List || kind == syntax.Tuple || kind == syntax.Set) && allStrings(user):
			p.twinItem(n, to, respell(n, to))
			found = true
		case kind == syntax.Subscript && isTable(user.First()) && (user.Has(syntax.FlagDelete) || user.Has(syntax.FlagStore) && p.flow.Of(stmt.Last()).Index(old) >= 0):
			p.twinStatement(stmt, to, user.First().Text()+".pop("+respell(n, to)+", None)")
		case kind != syntax.Call || stmt.First() != user || stmt.Kind() != syntax.ExprStmt:
		case user.Callee().Name() == "pop" && isTable(user.Callee().First()):
			p.twinStatement(stmt, to, user.Callee().Text()+"("+respell(n, to)+", None)")
		case user.Callee().Kind() == syntax.Name && p.flow.Of(user.Callee()).Has(flow.Func):
			text := stmt.Text()
			p.twinStatement(stmt, to, text[:n.Start()-stmt.Start()]+respell(n, to)+text[n.End()-stmt.Start():])
			found = true
		}
	}
	p.twinned[key] = found
	return found
}

func allStrings(list syntax.Node) bool {
	return !slices.ContainsFunc(slices.Collect(list.Children()), func(n syntax.Node) bool {
		text, _ := n.StringValue()
		return !syntax.IsDottedName(text)
	})
}

// respell returns a literal in the same quotes with another module in it.
func respell(literal syntax.Node, module string) string {
	span, _ := refs.LiteralSpan(literal)
	text := literal.Text()
	return text[:span.Start-literal.Start()] + module + text[span.End-literal.Start():]
}

// sameObject returns an expression for what was just stored under a key, without making it again.
func sameObject(object syntax.Node, table string, key syntax.Node) string {
	if object.Kind() == syntax.Name {
		return object.Text()
	}
	return table + "[" + key.Text() + "]"
}

func (p *planner) firstTwin(n syntax.Node, module string) bool {
	_, done := p.twinned[twin{n, module}]
	p.twinned[twin{n, module}] = true
	return !done
}

func (p *planner) twinStatement(stmt syntax.Node, module, text string) {
	if p.firstTwin(stmt, module) {
		plan := p.statement(stmt)
		plan.twins = append(plan.twins, text)
	}
}

// twinItem adds an item after one of a list or dict, on a line of its own if that has one or the line would be too long.
func (p *planner) twinItem(item syntax.Node, module, text string) {
	if !p.firstTwin(item, module) {
		return
	}
	start := p.file.LineStart(item.Start())
	p.grown[start] += len(text) + 2
	separator, list := " ", item.Parent()
	bracketed := list.Kind() != syntax.Tuple || list.Has(syntax.FlagParens)
	if indent := indentAt(p.file, item.Start()); start+len(indent) == item.Start() && bracketed {
		separator = p.file.Newline(start) + indent
	} else if p.file.LineEnd(start)-start+p.grown[start] > widest && bracketed {
		separator = p.file.Newline(start) + indent + strings.Repeat(newLayout(p.file, item.Statement()).unit(), 2)
	}
	p.insert(item.End(), ","+separator+text)
}
