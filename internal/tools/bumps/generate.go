// Package bumps generates two versions of a Go library and a program that uses the first, to test the command upgrade.
package bumps

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A Bump is a library in two versions, with a manifest and a program.
type Bump struct {
	// Old and New are the one file of example.com/lib and of example.com/lib/v2.
	Old, New, Manifest string
	// Cases holds files of a package main, by name. Each works without the others, and prints when the program starts.
	Cases map[string]string
}

// Main is the file that every set of cases needs.
const Main = `package main

var count int

func next() int       { count++; return count }
func two() (int, int) { return next(), next() }
func main()           {}
`

// A change is what happens to a function or method "Old(a, b int) int".
//
// In all texts # is the number of the case. @ is the receiver in a declaration, ~ that in a call, and ^ that in a row.
type change struct {
	// old is what the old version has besides, and now what the new one has.
	old, now, row string
	// call is how the new version calls it on an interface, and method what that interface lists.
	call, method string
}

const (
	body    = ` int { return trace(#, a, b) }` + "\n"
	plain   = `func @Old#(a, b int)` + body
	renamed = `func @New#(a, b int)` + body
	swapped = `func @New#(b, a int)` + body
	gone    = "// Deprecated: use New#.\nfunc @Old#(a, b int) int "
	inline  = "//go:fix inline\nfunc @Old#(a, b int) int "
	toNew   = `to: "example.com/lib:^New#"`
	context = `call: "$f({context}.TODO(), $*)"`
)

var changes = []change{
	{old: plain, now: plain, call: "Old#(1, 2)", method: "Old#(a, b int) int"},
	{old: plain, now: renamed, row: toNew, call: "New#(1, 2)", method: "New#(a, b int) int"},
	{old: plain, now: `func @Old#(_ context.Context, a, b int)` + body, row: context,
		call: "Old#(context.TODO(), 1, 2)", method: "Old#(c context.Context, a, b int) int"},
	{old: plain, now: `func @New#(_ context.Context, a, b int)` + body, row: toNew + ", " + context,
		call: "New#(context.TODO(), 1, 2)", method: "New#(c context.Context, a, b int) int"},
	{old: plain, now: `func @Old#(b, a int)` + body, row: `call: "$f($2, $1)"`, call: "Old#(2, 1)", method: "Old#(b, a int) int"},
	{old: plain, now: `func @Old#(a, b int, _ any)` + body, row: `call: "$f($*, nil)"`, call: "Old#(1, 2, nil)", method: "Old#(a, b int, c any) int"},
	{old: plain, now: "func @Old#(a, b int) Box { return Box{trace(#, a, b)} }\n", row: `call: "$f($*).Get()"`},
	{old: plain, now: "func @Old#(a, b int) int { return trace(#, a, b) - 1 }\n", row: `call: "$f($1, $2) + 1"`},
	{old: "func @Old#(a, _ int) int { return trace(#, a, 0) }\n", now: "func @Old#(a int) int { return trace(#, a, 0) }\n", row: `call: "$f($1)"`},
	{old: "func @Old#(a, _ int) int { return trace(#, a, 0) }\n", now: "func @Old#(a int) int { return trace(#, a, 0) }\n"},
	{old: renamed + gone + "{ return ~New#(a, b) }\n", now: renamed},
	{old: swapped + gone + "{ return ~New#(b, a) }\n", now: swapped},
	{old: renamed + gone + "{ return ~New#(a, b+1) }\n", now: renamed},
	{old: plain, now: renamed + inline + "{ return ~New#(a, b) }\n"},
	{old: plain, now: swapped + inline + "{ return ~New#(b, a) }\n"},
	{old: plain, now: `func @New#(_ context.Context, a, b int)` + body + gone + "{ return ~New#(context.Background(), a, b) }\n"},
	{old: plain, now: "func @New#(a, b int) int { return -1 }\n"}, // alike by name alone
}

// A use is the statements of a case, and what it declares. F is the function or method, A and B are arguments, and L. is the library.
type use struct{ statements, declarations string }

var uses = []use{
	{statements: "show(F(A, B))"},
	{statements: "show(2 * F(F(A, B), B))"},
	{statements: "show(F(\nA, // first\nB, // second\n))"},
	{statements: "show(F(A /* first */, /* second */ B))"},
	{statements: "if n := F(A, B); n > 0 {\nshow(n)\n}"},
	{statements: "F(A, B)"},
	{statements: "defer F(A, B)\nshow(next())"},
	{statements: "f := F\nshow(f(A, B))"},
	{statements: "show(F(two()))"},
	{statements: "context, nil := 1, 2\nshow(F(context, nil))"},
	{statements: "New# := func(a, b int) int { return 0 }\nshow(F(A, B), New#(1, 2))"},
	{statements: "show(F(func() int { x++; return x }(), B))"},
	{statements: "t = L.Type#{Field#: A}\nt.Field#++\nshow(t.Field#, []*L.Type#{{Field#: B}}[0].Field#)"},
	{statements: "w := own#{Type#: t}\nshow(w.Type#.Field#, w.Field#)", declarations: "type own# struct{ L.Type# }"},
	{statements: "show(own#{t, 9}.Field#)", declarations: "type own# struct {\nL.Type#\nValue# int\n}"},
	{statements: "show(outer#{}.Kind#)", declarations: "type deep# struct{ Kind# int }\ntype mid# struct{ deep# }\ntype outer# struct {\nmid#\nL.Type#\n}"},
	{statements: "show(outer#{Type#: t}.Value#)", declarations: "type deep# struct{ Value# int }\ntype mid# struct{ deep# }\ntype outer# struct {\nmid#\nL.Type#\n}"},
	{statements: "show(L.Call#(func(a, b int) int { return F(a, b) }))"},
	{statements: "show(L.Call#(back#), back#(A, B))", declarations: "func back#(a, b int) int { return a - b }"},
	{statements: "var h L.Hook# = func(int, int) int { return 4 }\nshow(h(A, B), L.Call#(h))"},
}

var methodUses = []use{
	{statements: "show(L.Type#.Old#(t, A, B))"},
	{statements: "show(own#{t}.Old#(A, B))", declarations: "type own# struct{ L.Type# }"},
	{statements: "show(own#{t}.Old#(A, B))", declarations: "type own# struct{ L.Type# }\nfunc (own#) New#(a, b int) int { return 0 }"},
	{statements: "show(func() L.Type# { next(); return t }().Old#(A, B))"},
}

const override = "\nfunc (own#) Old#(a int, b int) int { return 100*a + b }"

var interfaceUses = []use{
	{statements: "show(L.Use#(own#{}), own#{}.Old#(A, B))", declarations: "type own# struct{}" + override},
	{statements: "show(L.Use#(own#{}))", declarations: "type own# struct{ L.Type# }" + override},
	{statements: "show(L.Use#(own#{}))", declarations: "type own# struct{}" + override + "\nfunc (own#) New#(a, b int) int { return 0 }"},
	{statements: "show(L.Use#(own#{}), interface{ Old#(a, b int) int }(own#{}).Old#(A, B))", declarations: "type own# struct{ L.Type# }" + override},
	{statements: "_, ok := any(own#{}).(L.Doer#)\nshow(ok)", declarations: "type own# struct{}" + override},
	{statements: "var i L.Doer# = t\nshow(i.Old#(A, B))"},
}

const header = `package lib

import (
	"context"
	"fmt"
)

var _ context.Context

type Box struct{ n int }

func (b Box) Get() int { return b.n }

func trace(id, a, b int) int { fmt.Println("lib", id, a, b); return 10*a + b }
`

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

// Generate returns a bump with n cases. The same seed gives the same bump.
func Generate(seed uint64, n int) Bump {
	r := rand.New(rand.NewPCG(seed, 0))
	b := Bump{Old: header, New: header, Manifest: "version: 2\nlanguage: go\nmoves:\n", Cases: map[string]string{}}
	b.Manifest += `  - {from: "example.com/lib", to: "example.com/lib/v2"}` + "\n"
	for i := range n {
		b.add(r, fmt.Sprintf("%03d", i+100))
	}
	return b
}

func (b *Bump) add(r *rand.Rand, id string) {
	c, isMethod := pick(r, changes...), r.IntN(2) == 0
	old, now, rows := "type Type# struct{ Field# int }\n"+c.old, c.now, ""
	row := func(from, rest string) { rows += fmt.Sprintf("  - {from: \"example.com/lib:%s\", %s}\n", from, rest) }
	if c.row != "" {
		row("^Old#", c.row)
	}
	kind, field := pick(r, "Type#", "Kind#"), pick(r, "Field#", "Value#")
	now += "type " + kind + " struct{ " + field + " int }\n"
	if field != "Field#" {
		row("Type#.Field#", `to: "example.com/lib:Type#.Value#"`)
	}
	if kind != "Type#" && r.IntN(2) == 0 {
		row("Type#", `to: "example.com/lib/v2:Kind#"`)
	} else if kind != "Type#" {
		now += "// Deprecated: use Kind#.\ntype Type# = Kind#\n"
	}
	old += "type Hook# func(a, b int) int\nfunc Call#(h Hook#) int { return h(1, 2) }\n"
	if r.IntN(3) == 0 {
		now += "type Hook# func(b, a int) int\nfunc Call#(h Hook#) int { return h(2, 1) }\n"
		row("Hook#", `call: "$f($2, $1)"`)
	} else {
		now += "type Hook# func(c context.Context, a, b int) int\nfunc Call#(h Hook#) int { return h(context.TODO(), 1, 2) }\n"
		row("Hook#", context)
	}
	u, callee := pick(r, uses...), "L.Old#"
	inOld, inNew := []string{"#", id, "@", "", "~", "", "^", ""}, []string{"#", id, "@", "", "~", ""}
	if isMethod {
		callee, u = "t.Old#", pick(r, u, u, pick(r, methodUses...))
		inOld = []string{"#", id, "@", "(t Type" + id + ") ", "~", "t.", "^", "Type" + id + "."}
		inNew = []string{"#", id, "@", "(t " + kind[:4] + id + ") ", "~", "t."}
	}
	if isMethod && c.method != "" && r.IntN(2) == 0 {
		u = pick(r, interfaceUses...)
		old += "type Doer# interface{ Old#(a, b int) int }\nfunc Use#(d Doer#) int { return d.Old#(1, 2) }\n"
		now += "type Doer# interface{ " + c.method + " }\nfunc Use#(d Doer#) int { return d." + c.call + " }\n"
		if c.row != "" {
			row("Doer#.Old#", strings.ReplaceAll(c.row, "^", "Doer#."))
		}
	}
	b.Old += strings.NewReplacer(inOld...).Replace(old)
	b.New += strings.NewReplacer(inNew...).Replace(now)
	b.Manifest += strings.NewReplacer(inOld...).Replace(rows)
	b.Cases["case"+id+".go"] = strings.ReplaceAll(program(r, u, callee), "#", id)
}

func program(r *rand.Rand, u use, callee string) string {
	argument := func() string {
		return pick(r, "3", "x", "next()", "next()", "next()", "next()", "count + 1", "-x", "t.Field#")
	}
	text := "func init() {\ncount = 0\nx, t := 5, L.Type#{Field#: 7}\nshow := func(v ...any) { fmt.Println(#, v, x, t.Field#, count) }\n" +
		"defer show()\n" + u.statements + "\n}\n\n" + u.declarations + "\n"
	text = strings.NewReplacer("F(", callee+"(", "F\n", callee+"\n", "A", argument(), "B", argument()).Replace(text)
	style := pick(r, [2]string{"", "lib."}, [2]string{"", "lib."}, [2]string{"other ", "other."}, [2]string{". ", ""})
	imports := pick(r, "import (\n\t\"fmt\"\n\n\t%s\"example.com/lib\"\n)", "import \"fmt\"\nimport %s\"example.com/lib\" // the library")
	text = "package main\n\n" + fmt.Sprintf(imports, style[0]) + "\n\n" + strings.ReplaceAll(text, "L.", style[1])
	return strings.ReplaceAll(text, "\n", pick(r, "\n", "\n", "\r\n"))
}
