package surface

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/manifest"
)

func treeOf(t *testing.T, sources map[string]string) *Python {
	t.Helper()
	dir := t.TempDir()
	for name, text := range sources {
		if err := os.WriteFile(filepath.Join(dir, name+".py"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return OpenPython(dir)
}

func TestDescribe(t *testing.T) {
	tree := treeOf(t, map[string]string{"lib": "from core import *\nOther = Child\n", "core": `
import other
from dataclasses import dataclass, field
class Base:
    __slots__ = ("slot",)
    def __init__(self, a, *, b=None): self.stored = a
    async def run(self, x): pass
    @other.wrap
    def wrapped(self): pass
class Child(Base):
    def only(self) -> "Base | None": pass
class Foreign(other.Base): pass
class Lazy:
    def __getattr__(self, name): pass
class Filled:
    def load(self, d):
        for k in d: setattr(self, k, 1)
class Loop(Loop): pass
@dataclass
class Row:
    a: int
    b: list = field(default_factory=list)
    c: int = field(init=False)
shared = Child(1)
def mark(x): x.marked = True
`})
	presences := map[resolve.Presence]string{resolve.Absent: "absent", resolve.Unknown: "unknown", resolve.Present: "present"}
	for name, want := range map[string]string{
		"Other": "present (a, *, b=None)", "Other.run": "present async (x)", "Child.stored": "present", "Child.slot": "present",
		"Child.wrapped": "present", "Child.only": "present () Base", "shared": "present Child", "Row": "present (a, b=...)",
		"Child.nothing": "absent", "Base.only": "absent below", "Child.marked": "unknown",
		"Foreign": "present", "Foreign.x": "unknown", "Lazy.x": "unknown", "Filled.x": "unknown", "Loop.x": "unknown",
	} {
		m := tree.Describe(manifest.Symbol{Module: "lib", Name: name})
		got := presences[m.Presence]
		if m.Signature != nil {
			got += " " + m.Signature.String()
		}
		if m.InSubclass != nil && m.InSubclass() {
			got += " below"
		}
		if got = strings.TrimSpace(got + " " + m.Returns.Name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestPasses(t *testing.T) {
	for body, want := range map[string][]string{
		"adapter.send(1, k=2)":                                                 {"(_, k=_)"},
		"typed.send(1)":                                                        {"(_)"},
		"thing.send(1)":                                                        nil,
		"adapter.send(1, 2, 3)":                                                nil,
		"f = getattr(adapter, 'send', None)\n f(1)":                            {"(_)"},
		"f = getattr(adapter, 'send')\n g = cast(T, f)\n g(1)":                 {"(_)"},
		"adapter.relay(1, k=2, own=3)":                                         {"(_, k=_)"},
		"adapter.filter(1, k=2)":                                               nil,
		"kw = {'k': 1}\n adapter.send(1, **kw)":                                {"(_, k=_, **_)"},
		"if adapter.supports_k: adapter.send(1, k=2)":                          nil,
		"if 'k' in _signature(f): adapter.send(1, k=2)":                        nil,
		"if 'k' in getattr(f, 'co_varnames'): adapter.send(1, k=2)":            nil,
		"if isinstance(adapter, X): adapter.send(1, k=2)":                      nil,
		"try: adapter.send(1, k=2)\n except TypeError: adapter.send(1)":        {"(_)"},
		"if 'k' in signature(f): adapter.send(1, k=2)\n else: adapter.send(1)": {"(_)"},
	} {
		tree := treeOf(t, map[string]string{
			"base": "class ChatAdapter:\n def send(self, x, k=0): pass\n" +
				" def relay(self, x, own=0, **kw): self.send(x, **kw)\n def filter(self, x, **kw):\n  kw.pop('k')\n  self.send(x, **kw)\n",
			"run": "from base import ChatAdapter\ndef run(adapter, thing, typed: 'ChatAdapter'):\n " + body + "\n",
		})
		var got []string
		for _, call := range tree.Passes(manifest.Symbol{Module: "base", Name: "ChatAdapter"}, "send", nil) {
			if !strings.HasPrefix(call.Where, "base.py") {
				got = append(got, call.String())
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q for\n%s", got, want, body)
		}
	}
}

// A keyword that the base class only lets pass counts unless one of the library's own subclasses refuses it.
func TestSubclassesDecideOnAKeyword(t *testing.T) {
	for heir, counts := range map[string]bool{
		"class A(ChatAdapter): pass":                                                  true,
		"class A(ChatAdapter):\n async def send(self, k): pass":                       true,
		"class A(ChatAdapter): pass\nclass Client:\n def send(self): pass":            true,
		"class ChatAdapter: pass\nclass A(ChatAdapter):\n def send(self): pass":       true,
		"class A(ChatAdapter):\n async def send(self): pass":                          false,
		"class A(ChatAdapter):\r\n\tasync def send(\r\n\t\tself,\r\n\t):\r\n\t\tpass": false,
		"class A(ChatAdapter):\n def send(self, k): pass":                             false,
		"class A(ChatAdapter):\n async def send (self): pass":                         false,
		"class A(ChatAdapter):\n send: F | None = None":                               false,
		"class A(ChatAdapter):\n from other import send":                              false,
		"class A(ChatAdapter):\n def f(self): setattr(self, 'send', g)":               false,
		"class A(ChatAdapter):\n @staticmethod\n async def send(a, k): pass":          false,
		"class A(ChatAdapter):\n send = other":                                        false,
		"from base import Mixin\nclass A(Mixin, ChatAdapter): pass":                   false,
	} {
		tree := treeOf(t, map[string]string{
			"base": "class ChatAdapter:\n async def send(self, **kw): pass\nclass Mixin:\n async def send(self): pass\n",
			"run":  "async def run(adapter: 'base.ChatAdapter'): await adapter.send(k=1)\nimport base\n",
			"heir": strings.Repeat("from base import ChatAdapter\n", 1-strings.Count(heir, "class ChatAdapter")) + heir,
		})
		if got := tree.Passes(manifest.Symbol{Module: "base", Name: "ChatAdapter"}, "send", nil); len(got) == 1 != counts {
			t.Errorf("got %v for\n%s", got, heir)
		}
	}
}
