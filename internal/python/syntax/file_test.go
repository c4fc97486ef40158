package syntax

import (
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/hermes-compat/hermes-compat/internal/base/textfile"
)

func texts(nodes iter.Seq[Node]) string {
	var all []string
	for n := range nodes {
		all = append(all, n.Text())
	}
	return strings.Join(all, "|")
}

func TestCodings(t *testing.T) {
	for _, c := range []struct{ head, character, want string }{
		{textfile.Mark, "é", "é"},
		{textfile.Mark + "# coding: UTF_8\n", "é", "é"},
		{"#!/usr/bin/python\r# -*- coding: latin-1-unix -*-\r", "\xe9", "é"},
		{"\n# vim: set fileencoding=Windows-1251 :\n", "\xe6", "ж"},
		{"pass\n# coding: latin-1\n", "é", "é"},
		{"# coding: shift_jis\n", "\x95\\", "表"},
		{"# coding: gbk\n", "\x81\\", "乗"},
		{"# coding: big5\n", "\xb3\\", "許"},
		{"# coding: gb18030\n", "\x95\x32\x82\x36", "𠀀"},
		{"# coding: euc-kr\n", "\xc7\xd1", "한"},
	} {
		f := Parse([]byte(c.head + c.character + " = '" + c.character + "', end"))
		checkInvariants(t, f)
		s := f.Root().Last()
		value, _ := s.Last().First().StringValue()
		_, column := f.Position(s.Last().Last().Start())
		if len(f.Errors) > 0 || s.First().Name() != c.want || !f.HasName(c.want) || value != c.want || column != 10 ||
			s.First().Text() != c.character || f.LineText(s.End()) != c.want+" = '"+c.want+"', end" {
			t.Errorf("%q: errors %v, name %q, value %q, column %d", f.Src, f.Errors, s.First().Name(), value, column)
		}
	}
}

func TestUnreadable(t *testing.T) {
	for _, c := range [][2]string{
		{"a\nb\x00", "2:2: the file has a NUL"},
		{"\xff\xfea\x00", "1:4: the file has a NUL byte, so it is UTF-16"},
		{"a\n# \xe9", "2:3: byte 0xe9 is not valid UTF-8"},
		{"# coding: ascii\n'é'", "2:2: byte 0xc3 is not valid in the declared coding"},
		{"# coding: cp1252\n'\x81'", "2:2: byte 0x81"},
		{"# coding: sjis\n'\x95'", "2:2: byte 0x95"},
		{"# coding: gbk\n#\x81", "2:2: byte 0x81"},
		{"# coding: utf-7\n", `1:11: the coding "utf-7" is unknown or not supported`},
		{"# coding: iso-2022-jp\r\n", `1:11: the coding "iso-2022-jp" is unknown`},
		{textfile.Mark + "# coding: latin-1\n", "1:11: the file starts with a UTF-8 byte order mark"},
	} {
		f := Parse([]byte(c[0]))
		checkInvariants(t, f)
		if !f.Unreadable || !strings.HasPrefix(firstError(f), c[1]) {
			t.Errorf("%q: got %q, want %q", c[0], firstError(f), c[1])
		}
	}
}

func TestLines(t *testing.T) {
	long := "'" + strings.Repeat("é", 1000) + "'"
	src := textfile.Mark + "a\r\n'é'; b\rc\n" + long + "; d"
	f := Parse([]byte(src))
	for _, c := range []struct {
		at            string
		line, column  int
		text, newline string
	}{
		{textfile.Mark, 1, 1, "a", "\r\n"},
		{"a", 1, 1, "a", "\r\n"},
		{"b", 2, 6, "'é'; b", "\r"},
		{"c", 3, 1, "c", "\n"},
		{"d", 4, 1005, long + "; d", "\r\n"},
	} {
		i := strings.Index(src, c.at)
		line, column := f.Position(i)
		if line != c.line || column != c.column || f.LineText(i) != c.text || src[f.LineStart(i):f.LineEnd(i)] != c.text || f.Newline(i) != c.newline {
			t.Errorf("%q: got %d:%d %.20q %q", c.at, line, column, f.LineText(i), f.Newline(i))
		}
	}
	if got := Parse(nil).Newline(5); got != "\n" {
		t.Errorf("newline of an empty file: %q", got)
	}
}

func TestComments(t *testing.T) {
	src := "#a\r\nwith (x, #b\n y) as z: '#no' #c\nf'''#no{x #d\n}'''\nbad ( #e\n#f\nx #g"
	f := Parse([]byte(src))
	var got []string
	for _, c := range f.Comments(1, len(src)-2) {
		got = append(got, src[c.Start:c.End])
	}
	if want := []string{"#b", "#c", "#d", "#e", "#f"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNames(t *testing.T) {
	f := Parse([]byte("import m.part\nx = f(key=x).attr # comment\ndef g(x): ｘ, 'string'\nbroken broken\nmatch(x)"))
	for name, want := range map[string]bool{
		"part": true, "key": true, "attr": true, "g": true, "broken": true,
		"comment": false, "string": false, "import": false, "att": false, "": false,
	} {
		if f.HasName(name) != want {
			t.Errorf("HasName(%q) = %v", name, !want)
		}
	}
	for _, c := range [][2]string{
		{texts(f.Occurrences("x")), "x|x|ｘ|x"},
		{texts(f.Occurrences("key")), ""},
		{texts(f.Named("key")), "key=x"},
		{texts(f.Named("attr")), "f(key=x).attr"},
		{texts(f.Named("broken")), ""},
		{texts(f.Nodes(Call)), "f(key=x)|match(x)"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestSpans(t *testing.T) {
	f := Parse([]byte("@d\ndef f(*a: A, b = 1):  # c\n  from .. x . y import (z as w)  # c\n\n# c\n"))
	for kind, want := range map[Kind]string{
		FunctionDef: "@d\ndef f(*a: A, b = 1):  # c\n  from .. x . y import (z as w)",
		Block:       "from .. x . y import (z as w)",
		Params:      "(*a: A, b = 1)",
		Param:       "*a: A|b = 1",
		Dotted:      ".. x . y|z",
		Alias:       "z as w",
	} {
		if got := texts(f.Nodes(kind)); got != want {
			t.Errorf("%s: got %q, want %q", kindName(kind), got, want)
		}
	}
	statement := f.Root().First().Last().First()
	if path, level := statement.First().Path(); path != "x.y" || level != 2 || statement.Last().Statement() != statement {
		t.Errorf("got path %q at level %d in %q", path, level, statement.Last().Statement().Text())
	}
	var visited []Node
	f.Root().First().Child(3).Walk(func(n Node) bool {
		visited = append(visited, n)
		return n.Kind() != Param
	})
	if got := texts(slices.Values(visited)); got != "(*a: A, b = 1)|*a: A|b = 1" {
		t.Errorf("a pruned walk visits %q", got)
	}
}

func TestStringValue(t *testing.T) {
	const none = "no value"
	for src, want := range map[string]string{
		`""`:                       "",
		`r"a\n\""`:                 `a\n\"`,
		"('a.' # 'no'\n u\"b\")":   "a.b",
		`"\x41\101\0\u00e9\q\\\n"`: "AA\x00é\\q\\\n",
		"'''a\r\nb\\\r\nc\rd'''":   "a\nbc\nd",
		`f"{{a}}" "{{"`:            "{a}{{",
		`f"{a}"`:                   none,
		`t"a"`:                     none,
		`b"a"`:                     none,
		`"\N{EM DASH}"`:            none,
		`a`:                        none,
	} {
		n := Parse([]byte(src)).Root().First().First()
		if n.Kind() == Paren {
			n = n.First()
		}
		got, ok := n.StringValue()
		if !ok {
			got = none
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", src, got, want)
		}
	}
}

func TestNilIsSafe(t *testing.T) {
	var n Node
	n.Walk(func(Node) bool { t.Error("visited the nil node"); return true })
	for _, other := range []Node{n.Parent(), n.First(), n.Next(), n.Last(), n.Child(2), n.Statement(), Parse([]byte("a")).Root().Next()} {
		if !other.IsNil() || other.Exists() || other.Kind() != Invalid {
			t.Errorf("got %v, want the nil node", other)
		}
	}
	path, _ := n.Path()
	value, _ := n.StringValue()
	if path+value+n.Text()+n.Name()+n.Symbol().Name()+texts(n.Children())+texts(n.Symbol().Uses()) != "" ||
		n.Has(FlagStore) || n.Contains(n) || n.Start()+n.End() != 0 || n.File() != nil || n.Inner() != nil ||
		n.Scope().Lookup("a") != nil || n.Scope().Local("a").Bindings() != nil || slices.Collect(n.Scope().Symbols()) != nil {
		t.Error("the nil node has content")
	}
}

func TestReadingDoesNotAllocate(t *testing.T) {
	f := Parse([]byte("import a.b\na('c')"))
	dotted, call := f.Root().First().First().First(), f.Root().Last().First()
	if got := testing.AllocsPerRun(10, func() {
		path, _ := dotted.Path()
		value, _ := call.Last().StringValue()
		if path != "a.b" || value != "c" || !f.HasName("b") || call.First().Symbol() != f.Module().Lookup(call.First().Name()) {
			t.Error("wrong answer")
		}
	}); got != 0 {
		t.Errorf("%v allocations", got)
	}
}

// A source with NULs in its spare capacity is read in place, and must not be written to.
func TestSourceIsNotChanged(t *testing.T) {
	for _, text := range []string{"a = 'b'\n", "a = 1\rb = 2\r", "# coding: latin-1\na = '\xe9'\n"} {
		src := append(make([]byte, 0, len(text)+padding), text...)
		var p Parser
		if f := p.Parse(src); len(f.Errors) > 0 {
			t.Errorf("%q: %v", text, f.Errors)
		}
		if p.Parse([]byte("c\r")); string(src) != text {
			t.Errorf("%q became %q", text, src)
		}
	}
}
