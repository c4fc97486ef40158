package gen

import (
	"slices"
	"strings"
	"testing"

	"github.com/hermes-compat/hermes-compat/manifest"
)

func TestChanges(t *testing.T) {
	const body = ":\n        return [part.strip() for part in text.split(',') if part and not part.startswith('#')]\n"
	for name, c := range map[string]struct {
		before, after string
		want          []string
	}{
		"unchanged":      {"class A:\n    def f(self, x): pass\n", "class A:\n    def f(self, x, y=1): pass\n", nil},
		"inherited":      {"class A:\n    def f(self): pass\nclass B(A): pass\n", "class A: pass\nclass B(A): pass\n", []string{"A.f gone", "B.f gone"}},
		"moved up":       {"class B:\n    def f(self): pass\n", "class A:\n    def f(self): pass\nclass B(A): pass\n", nil},
		"unread base":    {"import x\nclass A(x.Y):\n    def f(self): pass\n", "import x\nclass A(x.Y): pass\n", nil},
		"left to dict":   {"class A(dict):\n    def get(self): pass\n    def f(self): pass\n", "class A(dict): pass\n", []string{"A.f gone"}},
		"getattr":        {"class A:\n    x = 1\n", "class A:\n    def __getattr__(self, n): pass\n", nil},
		"set later":      {"class A:\n    def f(self): pass\n", "class A: pass\nA.f = print\n", nil},
		"same body":      {"class A:\n    def f(self, text)" + body, "class A:\n    def g(self, text)" + body, []string{"A.f gone g"}},
		"trivial body":   {"class A:\n    def f(self): return 1\n", "class A:\n    def g(self): return 1\n", []string{"A.f gone"}},
		"forwarder":      {"class A:\n    def g(self, x): pass\n    def f(self, x):\n        warn('old')\n        return self.g(x)\n", "class A:\n    def g(self, x): pass\n", []string{"A.f gone g"}},
		"keyword":        {"def f(text)" + body, "def f(line)" + strings.Replace(body, "text", "line", 1), []string{"f (line) line"}},
		"other keyword":  {"def f(text): pass\n", "def f(line): pass\n", []string{"f (line)"}},
		"constructor":    {"class A:\n    def __init__(self, a, b): pass\n", "class A:\n    def __init__(self, b, a): pass\n", []string{"A (b, a)"}},
		"passed":         {"class A:\n    def f(self): pass\n", "class A:\n    def f(self, k=0): pass\ndef run(a: A): a.f(k=1)\n", []string{"A.f (k=0) (k=_)"}},
		"newly abstract": {"from abc import *\nimport abc\nclass A(abc.ABC): pass\n", "import abc\nclass A(abc.ABC):\n    @abc.abstractmethod\n    def f(self): pass\n", []string{"A.f abstract"}},
		"result":         {"class A:\n    x = 1\ndef make(): return A()\n", "class A: pass\ndef make(): return A()\n", []string{"A.x gone", "make A"}},
	} {
		t.Run(name, func(t *testing.T) {
			m, _, err := Compare(write(t, files{"a.py": c.before}), write(t, files{"a.py": c.after}), Options{})
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, r := range m.Changes {
				parts := slices.Concat([]string{r.Of.Name, map[bool]string{true: "gone"}[r.Removed], map[bool]string{true: "abstract"}[r.Abstract], r.To, r.Params, r.Keywords["text"], r.Returns.Name}, r.Passes)
				got = append(got, strings.Join(strings.Fields(strings.Join(parts, " ")), " "))
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
			m.Name = "a"
			if _, err := manifest.Parse("generated", m.YAML()); err != nil || strings.HasPrefix(string(m.YAML()), "version: 1") != (c.want == nil) {
				t.Errorf("got %v for\n%s", err, m.YAML())
			}
		})
	}
}

func TestChangesHaveAliases(t *testing.T) {
	const init = "from .core import A\n"
	m, _, err := Compare(write(t, files{"p/__init__.py": init, "p/core.py": "class A:\n    x = 1\n"}), write(t, files{"p/__init__.py": init, "p/core.py": "class A: pass\n"}), Options{})
	if err != nil || len(m.Aliases) != 1 || m.Aliases[symbol{Module: "p", Name: "A"}].Module != "p.core" {
		t.Errorf("got %+v, %v", m, err)
	}
}
