package syntax

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/hermes-compat/hermes-compat/internal/base/textfile"
)

func FuzzParse(f *testing.F) {
	for _, sample := range samples(f) {
		f.Add([]byte(sample))
		f.Add([]byte(sample[:len(sample)/2]))
		f.Add([]byte(strings.ReplaceAll(sample[len(sample)/3:], "\n", "\r\n")))
	}
	f.Add([]byte("# coding: sjis\n\x95\x5c = '\x95\x5c'\n"))
	f.Add([]byte("# coding: gb18030\nx = '\x81\x30\x81\x30'\n"))
	f.Add([]byte(textfile.Mark + "x = (\ndef f(:\n\t'''\n"))
	var p Parser
	f.Fuzz(func(t *testing.T, src []byte) { checkInvariants(t, p.Parse(src)) })
}

// childCounts has the kinds whose number of children is fixed.
var childCounts = map[Kind]int{
	Empty: 0, Bad: 0, Name: 0, Ident: 0, Number: 0, Constant: 0,
	ExprStmt: 1, Return: 1, Keyword: 1, Attribute: 1, Paren: 1, Starred: 1, DoubleStarred: 1, Not: 1, Unary: 1, Await: 1, Yield: 1,
	AugAssign: 2, Raise: 2, Assert: 2, Alias: 2, WithItem: 2, Param: 2, TypeParam: 2, KeyValue: 2, Subscript: 2,
	Lambda: 2, NamedExpr: 2, Binary: 2,
	AnnAssign: 3, TypeAlias: 3, If: 3, While: 3, Handler: 3, Case: 3, IfExp: 3, Slice: 3,
	For: 4, ClassDef: 5, FunctionDef: 6,
}

// checkInvariants checks what must hold for the tree of any input at all.
func checkInvariants(t *testing.T, f *File) {
	t.Helper()
	var n Node
	require := func(ok bool, what string) {
		if !ok {
			t.Fatalf("%q: %s at %d-%d: want %s", f.Src, kindName(n.Kind()), n.Start(), n.End(), what)
		}
	}
	for _, e := range f.Errors {
		line, column := f.Position(e.Offset)
		require(e.Message != "" && e.Offset >= 0 && e.Offset <= len(f.Src) && line > 0 && column > 0, "a located error")
		require(utf8.ValidString(f.LineText(e.Offset)), "a decoded line")
	}
	require(!f.Unreadable || len(f.Errors) == 1 && f.Root().First().IsNil(), "one error and no tree")
	end := 0
	for _, c := range f.Comments(0, len(f.Src)) {
		require(c.Start >= end && f.Src[c.Start] == '#' && c.End == f.LineEnd(c.Start), "comments in order, each to the end of its line")
		end = c.End
	}
	reached := 0
	f.Root().Walk(func(visited Node) bool {
		n = visited
		reached++
		count, end := 0, n.Start()
		for c := range n.Children() {
			require(c.Parent() == n && n.Contains(c) && !c.Contains(n) && c.Start() >= end, "children in order")
			require(c.IsStatement() || n.Kind() != Block && n.Kind() != Module, "only statements")
			count, end = count+1, c.End()
		}
		require(end <= n.End() && n.End() <= len(f.Src), "a span around the children")
		want, fixed := childCounts[n.Kind()]
		require(!fixed || count == want, "the children of its kind")
		require(n.Kind() != Bad || len(f.Errors) > 0, "an error for a Bad node")
		require(n.Scope() != nil, "a scope")
		value, _ := n.StringValue()
		require(utf8.ValidString(value) && utf8.ValidString(n.Name()), "UTF-8")
		sym := n.Symbol()
		require(sym == nil || len(sym.Bindings()) > 0 && slices.Contains(slices.Collect(sym.Scope().Symbols()), sym), "a listed symbol")
		if n.Kind() == Name {
			require(slices.Contains(slices.Collect(f.Occurrences(n.Name())), n), "an occurrence")
			if !n.Has(FlagStore | FlagDelete) {
				require(sym == n.Scope().Lookup(n.Name()), "the symbol that Lookup finds")
				require(sym == nil || slices.Contains(slices.Collect(sym.Uses()), n), "a use")
			}
		}
		return true
	})
	for kind := range Pattern + 1 {
		for range f.Nodes(kind) {
			reached--
		}
	}
	require(reached == 0, "no node outside the tree")
}
