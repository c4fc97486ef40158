package syntax

import (
	"slices"
	"strings"
	"testing"
)

// TestResolution checks which scope owns the variable that "$" marks.
func TestResolution(t *testing.T) {
	for _, c := range [][2]string{
		{"$x", "none"},
		{"from a import *\n$x", "none"},
		{"import a.x\n$x", "none"},
		{"import x.a\n$x", "Module"},
		{"x = 1\ndef f():\n $x\n del x", "FunctionDef f"},
		{"x = 1\ndef f():\n (x): int\n $x", "Module"},
		{"x = 1\ndef f(x=$x): pass", "Module"},
		{"x = 1\nlambda x=$x: x", "Module"},
		{"x = 1\nlambda x: $x", "Lambda"},
		{"x = 1\nclass C:\n x = 2\n def f(): $x", "Module"},
		{"class C:\n x = 2\n @$x\n def f(x): pass", "ClassDef C"},
		{"class C:\n x = 2\n [x for x in $x]", "ClassDef C"},
		{"class C:\n x = 2\n [a for a in b for c in $x]", "none"},
		{"def f():\n [[x := 1 for a in b] for c in d]\n $x", "FunctionDef f"},
		{"def f():\n global x\n x = 1\n$x", "Module"},
		{"def f(x):\n def g():\n  global x\n  lambda: $x", "none"},
		{"def f(x):\n class C:\n  global x\n  lambda: $x", "FunctionDef f"},
		{"def f():\n def g():\n  nonlocal x\n  $x = 1\n x = 2", "FunctionDef f"},
		{"def f():\n try: pass\n except E as x: pass\n $x", "FunctionDef f"},
		{"match a:\n case {**x}: $x", "Module"},
		{"def f[x](a: $x): pass", "type parameters of FunctionDef f"},
		{"def f[x](a=$x): pass", "none"},
		{"class C[x]:\n def f(): $x", "type parameters of ClassDef C"},
		{"class C:\n x = 1\n def f[T]() -> $x: pass", "ClassDef C"},
		{"class C:\n x = 1\n type A = lambda: $x", "none"},
		{"__x = 1\nclass C:\n def f(): $__x", "none"},
		{"_C__x = 1\nclass _C:\n def f(): $__x", "Module"},
		{"__class__ = 1\nclass C:\n def f(): $__class__", "none"},
	} {
		f := Parse([]byte(strings.Replace(c[0], "$", "", 1)))
		checkInvariants(t, f)
		got := "no name at the mark"
		for n := range f.Nodes(Name) {
			if n.Start() == strings.Index(c[0], "$") {
				got = describeScope(n.Symbol().Scope())
			}
		}
		if got != c[1] || len(f.Errors) > 0 {
			t.Errorf("%q: got %s %v, want %s", c[0], got, f.Errors, c[1])
		}
	}
}

func describeScope(s *Scope) string {
	if s == nil {
		return "none"
	}
	text := strings.TrimSpace(kindName(s.Node.Kind()) + " " + s.Node.Name())
	if s.Kind == AnnotationScope {
		return "type parameters of " + text
	}
	return text
}

func TestSymbol(t *testing.T) {
	f := Parse([]byte(`
def f(p):
    global x, g
    import a as x
    g = x.first
    local = [y := 1 for z in p]
x: int
x += x.second
class x: pass
lambda x: x.shadowed
`))
	module, function := f.Module(), f.Root().First().Inner()
	x := function.Lookup("x")
	if x != module.Local("x") || function.Local("x") != nil || function.Parent != module {
		t.Error("x is not the module's")
	}
	var readers []Node
	for use := range x.Uses() {
		readers = append(readers, use.Parent())
	}
	names := func(s *Scope) (all string) {
		for sym := range s.Symbols() {
			all += sym.Name() + " "
		}
		return all
	}
	for _, c := range [][2]string{
		{texts(slices.Values(x.Bindings())), "a as x|x|x|class x: pass"},
		{texts(slices.Values(readers)), "x.first|x.second"},
		{names(module), "f x g "},
		{names(function), "p local y "},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
