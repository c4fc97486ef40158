package syntax

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// outline writes a tree as Kind.flags(children), with a name bare and Empty as "_".
func outline(n Node) string {
	text := kindName(n.Kind())
	switch n.Kind() {
	case Empty:
		return "_"
	case Name, Ident:
		text = n.Name()
	case Bad:
		return "Bad<" + n.Text() + ">"
	}
	if flags := flagLetters(n); flags != "" {
		text += "." + flags
	}
	var children []string
	for c := range n.Children() {
		children = append(children, outline(c))
	}
	if n.Kind() == Module {
		return strings.Join(children, " ")
	}
	if children != nil {
		text += "(" + strings.Join(children, " ") + ")"
	}
	return text
}

func firstError(f *File) string {
	if len(f.Errors) == 0 {
		return ""
	}
	line, column := f.Position(f.Errors[0].Offset)
	return fmt.Sprintf("%d:%d: %s", line, column, f.Errors[0].Message)
}

// TestShapes covers above all what CPython's ast cannot confirm.
func TestShapes(t *testing.T) {
	for _, c := range [][2]string{
		{"", ""},
		{"# only a comment", ""},
		{"(a) = (b,) = c", "Assign(Paren(a.s) Tuple.sp(b.s) c)"},
		{"del (a), [b.c]", "Delete(Paren(a.d) List.d(Attribute.d(b)))"},
		{"if a: b\nelif c:\n d\nelse: e", "If(a Block.i(ExprStmt(b)) If.e(c Block(ExprStmt(d)) Block.i(ExprStmt(e))))"},
		{"from . import (a as b)", "ImportFrom.p(Dotted Alias(Dotted(a) b))"},
		{"from a import *", "ImportFrom(Dotted(a) Alias(Dotted _))"},
		{"class A: pass", "ClassDef(Decorators A TypeParams Bases Block.i(Pass))"},
		{"def f(a, /, *b, c, **d): pass", "FunctionDef(Decorators f TypeParams Params(Param./(_ _) Param.*(_ _) Param.k(_ _) Param.2(_ _)) _ Block.i(Pass))"},
		{"try: pass\nexcept A, B: pass", "Try(Block.i(Pass) Handler(Tuple(A B) _ Block.i(Pass)) _ _)"},
		{"with (a, b): pass", "With(WithItem(a _) WithItem(b _) Block.i(Pass))"},
		{"with (a, b) as c: pass", "With(WithItem(Tuple.p(a b) c.s) Block.i(Pass))"},
		{`t"{a:{b}}" t"{f"{c}"}"`, "ExprStmt(String.f(a b String.f(c)))"},
		{"type(x).a = 1", "Assign(Attribute.s(Call(type x)) Number)"},
		{"type A[T = B] = T", "TypeAlias(A.s TypeParams(TypeParam(_ B)) T)"},
		{"match(a)[b]: c", "AnnAssign(Subscript.s(Call(match a) b) c _)"},
		{"match (a):\n case B(c=d): pass", "Match(Paren(a) Case(Pattern(B Keyword(Pattern(d.s))) _ Block.i(Pass)))"},
		{"[*m.old(1)]", "ExprStmt(List(Starred(Call(Attribute(m) Number))))"},
		{"\fif a:\n \f  b\n  \\\n c", "If(a Block(ExprStmt(b) ExprStmt(c)) _)"},
	} {
		f := Parse([]byte(c[0]))
		checkInvariants(t, f)
		if got := outline(f.Root()); got != c[1] || len(f.Errors) > 0 {
			t.Errorf("%q:\n got %s %v\nwant %s", c[0], got, f.Errors, c[1])
		}
	}
}

func TestRecovery(t *testing.T) {
	for _, c := range []struct{ src, err, tree string }{
		{"a\nb c # d\ne", "2:3: invalid syntax", "ExprStmt(a) Bad<b c> ExprStmt(e)"},
		{"a\n$\nb", "2:1: invalid character", "ExprStmt(a) Bad<$> ExprStmt(b)"},
		{"print 'a'\nb", "1:7: print needs brackets", "Bad<print 'a'> ExprStmt(b)"},
		{"f(a b,\nc,\n)\nd", "1:5: expected ',' or ')'", "Bad<f(a b,\nc,\n)> ExprStmt(d)"},
		{"x = f(1,\n  2\ny\nimport z", "1:6: this bracket is never closed", "Bad<x = f(1,\n  2> ExprStmt(y) Import(Alias(Dotted(z) _))"},
		{"x = [a,\nb,\nc,", "1:5: this bracket is never closed", "Bad<x = [a,> ExprStmt(Tuple(b)) ExprStmt(Tuple(c))"},
		{"a)\nb", "1:2: invalid syntax", "Bad<a)> ExprStmt(b)"},
		{"f('a)\r\nb", "1:3: this string is never closed", "Bad<f('a)> ExprStmt(b)"},
		{"'''a\nb", "1:1: this string is never closed", "Bad<'''a> ExprStmt(b)"},
		{"f'{a'\nb", "1:5: this string is never closed", "Bad<f'{a'> ExprStmt(b)"},
		{"  a\n  b\nc", "1:3: unexpected indentation", "ExprStmt(a) ExprStmt(b) ExprStmt(c)"},
		{"if a:\n    b\n  c\nd", "3:3: unexpected indentation", "If(a Block(ExprStmt(b)) _) ExprStmt(c) ExprStmt(d)"},
		{"if a:\n\tb\n        c", "3:9: tabs and spaces", "If(a Block(ExprStmt(b) ExprStmt(c)) _)"},
		{"if a:\nb", "1:5: expected an indented block", "If(a Block _) ExprStmt(b)"},
		{"while a:\n  1 = b\n  c", "2:3: this expression cannot be assigned", "While(a Block(Bad<1 = b> ExprStmt(c)) _)"},
		{"def f(a:\n  b\n  c", "1:6: this bracket is never closed", "Bad<def f(a:> ExprStmt(b) ExprStmt(c)"},
		{"if a: b\nelif c\n  d", "2:7: expected ':'", "If(a Block.i(ExprStmt(b)) _) Bad<elif c> ExprStmt(d)"},
		{"try: a\nb", "2:1: expected 'except' or 'finally'", "Try(Block.i(ExprStmt(a)) _ _) ExprStmt(b)"},
		{"match a:\n  case 1: b\n  case +: c\nd", "3:8: expected a pattern", "Match(a Case(Pattern(Number) _ Block.i(ExprStmt(b)))) Bad<case +: c> ExprStmt(d)"},
	} {
		f := Parse([]byte(c.src))
		checkInvariants(t, f)
		if got := outline(f.Root()); got != c.tree || !strings.HasPrefix(firstError(f), c.err) || len(f.Errors) != 1 || f.Unreadable {
			t.Errorf("%q:\n got %s %s %v\nwant %s %s", c.src, got, firstError(f), f.Errors, c.tree, c.err)
		}
	}
}

func TestRejects(t *testing.T) {
	for _, src := range []string{
		"012", "1_", "0x", "0b2", "1e", "a <> b", "a \\ b", "a \\\n", "a\u00a0= 1", "€", "a²",
		`"\x4"`, `"\U00110000"`, `"\N"`, `b"é"`, `b"" ""`, `t"" f""`, `ur""`, `bb""`,
		`f"{}"`, `f"}"`, `f"{a!x}"`, `f"{a! r}"`, `f"{lambda: 1}"`, `f"{a:{b:{c:{d}}}}"`,
		"f(a=1, b)", "f(**a, *b)", "f(a for a in b, c)", "class A(a for a in b): pass", "f(a.b=1)",
		"(*a)", "[**a for a in b]", "{a := 1: 2}", "a := 1", "(a.b := 1)", "a + not b", "await await a",
		"a, b += 1", "[a]: int", "del *a", "f() = 1", "for f() in a: pass", "None = 1",
		"def f(a=1, b): pass", "def f(*): pass", "def f(/): pass", "def f(**a, b): pass", "def f[](): pass",
		"from a import b,", "from import a", "import a.b as c.d", "@a\nb", "async a", "if a: if b: c",
		"try: a\nexcept B, C as d: e", "try: a\nexcept* B: c\nexcept D: e", "try: a\nelse: b",
		"match a:\n case *b: c", "match a:\n case 1+1: c", "match a:\n case {b: c}: d", "match a:\n case b as _: c",
	} {
		if f := Parse([]byte(src)); len(f.Errors) == 0 || f.Unreadable {
			t.Errorf("%q: errors %v, unreadable %v; want a syntax error", src, f.Errors, f.Unreadable)
		}
	}
}

func TestLimits(t *testing.T) {
	indented := func(n int) (src string) {
		for i := range n {
			src += strings.Repeat(" ", i) + "if a:\n"
		}
		return src + strings.Repeat(" ", n) + "b"
	}
	around := func(before, middle, after string) func(int) string {
		return func(n int) string { return strings.Repeat(before, n) + middle + strings.Repeat(after, n) }
	}
	const deep, tooDeep = MaxNesting - 10, 50 * MaxNesting
	for name, c := range map[string]struct {
		source       func(int) string
		within, past int
	}{
		"brackets":    {around("(", "a", ")"), 200, 201},
		"f-strings":   {around("f'{", "a", "}'"), 100, tooDeep},
		"indentation": {indented, 99, 100},
		"sums":        {around("", "a", "+a"), deep, MaxNesting},
		"attributes":  {around("", "a", ".a"), deep, tooDeep},
		"signs":       {around("-", "a", ""), deep, tooDeep},
		"powers":      {around("a**", "a", ""), deep, tooDeep},
		"conditions":  {around("a if a else ", "a", ""), deep, tooDeep},
		"lambdas":     {around("lambda a=", "a", ":a"), deep / 3, tooDeep},
		"elif":        {around("", "if a: b\n", "elif a: b\n"), deep, tooDeep},
		"size":        {around("#", "", ""), MaxFileSize, MaxFileSize + 1},
	} {
		if f := Parse([]byte(c.source(c.within))); len(f.Errors) > 0 {
			t.Errorf("%s: %d is refused: %s", name, c.within, firstError(f))
		}
		if f := Parse([]byte(c.source(c.past))); !f.Unreadable || !strings.Contains(firstError(f), "split") || f.Root().First().Exists() {
			t.Errorf("%s: %d gives %q, want a refusal", name, c.past, firstError(f))
		}
	}
}

func TestRecoveryDoesNotRereadWithoutEnd(t *testing.T) {
	for _, line := range []string{"x = (1\n", "x = 'a\\\n", "@a\n"} {
		const lines = 50_000
		f := Parse([]byte(strings.Repeat(line, lines)))
		if bad := len(slices.Collect(f.Nodes(Bad))); len(f.Errors) == 0 || bad > lines/10 {
			t.Errorf("%q: %d errors, %d attempts to resume", line, len(f.Errors), bad)
		}
	}
	f := Parse([]byte(strings.Repeat("print 1\n", 1000) + "import a\n"))
	if len(f.Errors) != maxErrors || f.Root().Last().Kind() != Import {
		t.Errorf("got %d errors, then %s; want %d, then the import", len(f.Errors), outline(f.Root().Last()), maxErrors)
	}
}

func TestParserReuse(t *testing.T) {
	var p Parser
	for _, sample := range append(samples(t), "\x00", "a = (", "a") {
		f := p.Parse([]byte(sample))
		checkInvariants(t, f)
		if got, want := outline(f.Root()), outline(Parse([]byte(sample)).Root()); got != want {
			t.Errorf("%q:\n got %s\nwant %s", sample, got, want)
		}
	}
}
