package gen

import (
	"slices"
	"strings"
	"testing"
)

func TestLibraries(t *testing.T) {
	const lazy = "__all__ = ['parse']\n_LAZY = {'parse': '.fresh'}\ndef __getattr__(name):\n    return getattr(import_module(_LAZY[name], __name__), name)\n"
	for name, c := range map[string]struct {
		before, after files
		want          []string
	}{
		"lasting re-export": {
			files{"lib/__init__.py": defParse},
			files{"lib/__init__.py": "from ._impl import parse\n__all__ = ['parse']\n", "lib/_impl.py": defParse}, nil,
		},
		"old code kept beside the new": {
			files{"lib/__init__.py": "from .core import parse\n", "lib/core.py": defParse + defRetry},
			files{"lib/__init__.py": lazy, "lib/legacy.py": defParse + defRetry, "lib/fresh.py": "def parse(text, sep=','): return 1\n"},
			[]string{"lib.core lib.legacy manual", "lib.core:parse lib.legacy:parse manual"},
		},
		"shortest public path": {
			files{"lib/__init__.py": "", "lib/base.py": defParse + defRetry},
			files{"lib/__init__.py": "from ._impl import parse\n", "lib/_impl.py": defParse + defRetry},
			[]string{"lib.base lib._impl manual", "lib.base:parse lib:parse"},
		},
		"name that did not go with its module": {
			files{"lib/__init__.py": "", "lib/a.py": "from .c import *\n" + defParse + defRetry, "lib/c.py": "NaN = float('nan')\n"},
			files{"lib/__init__.py": "", "lib/b.py": defParse + defRetry, "lib/c.py": ""},
			[]string{"lib.a lib.b", "lib.a:NaN", "lib.c:NaN"},
		},
		"one write to globals": {
			files{"lib.py": "NaN = nan = float('nan')\n"},
			files{"lib.py": "nan = float('nan')\nfor n in ('float96',): globals()[n] = float\n"}, []string{"lib:NaN lib:nan"},
		},
		"alias":          {files{"lib.py": "text = utext = str.strip\n"}, files{"lib.py": "text = str.strip\n"}, []string{"lib:utext lib:text"}},
		"equal literals": {files{"lib.py": "LOW = FIRST = 0\n"}, files{"lib.py": "LOW = 0\n"}, []string{"lib:FIRST"}},
		"alias that moved on": {
			files{"lib.py": "class In4(Warning): pass\nNext = In4\n"}, files{"lib.py": "class In6(Warning): pass\nNext = In6\n"}, []string{"lib:In4"},
		},
		"wrapper with a default of its own": {
			files{"lib.py": "def new(x, n=1): pass\ndef old(x, n=2): return new(x, n)\n"}, files{"lib.py": "def new(x, n=1): pass\n"},
			[]string{"lib:old lib:new manual"},
		},
		"renamed with its decorator's helper": {
			files{"lib.py": "def _parse_args(x): return x\n@dispatch(_parse_args)\n" + defParse},
			files{"lib.py": "def _split_args(x): return x\n@dispatch(_split_args)\n" + strings.Replace(defParse, "parse", "split", 1)},
			[]string{"lib:_parse_args", "lib:parse lib:split"},
		},
		"renamed, and its decorator's helper changed": {
			files{"lib.py": "def _parse_args(x): return x\n@dispatch(_parse_args)\n" + defParse},
			files{"lib.py": "def _split_args(x): return 0\n@dispatch(_split_args)\n" + strings.Replace(defParse, "parse", "split", 1)},
			[]string{"lib:_parse_args", "lib:parse lib:split manual"},
		},
		"private look-alike under another name": {
			files{"lib.py": defParse}, files{"lib.py": strings.Replace(strings.Replace(defParse, "parse", "_split", 1), "):", ", *, more):", 1)}, []string{"lib:parse"},
		},
		"uses a module that became a forwarder": {
			files{"a.py": "def wrap(f): return f\n", "lib.py": "import a as m\n@m.wrap\n" + defParse},
			files{"a.py": "from b import wrap\n", "b.py": "def wrap(f): return f\n", "lib.py": "import b as m\n@m.wrap\n" + strings.Replace(defParse, "parse", "split", 1)},
			[]string{"lib:parse lib:split"},
		},
		"deprecated in __getattr__": {
			files{"lib.py": "class Old: pass\n"},
			files{"lib.py": "class New: pass\ndef __getattr__(name):\n    if name == 'Old':\n        warn('old')\n        return New\n    raise AttributeError(name)\n"},
			[]string{"lib:Old lib:New"},
		},
		"messages": {
			files{"lib.py": "a = make(1)\nb = make(2)\nc = make(3)\nnew = make(4)\n"},
			files{"lib.py": "new = make(4)\nGONE = {'a': 'Use `lb.new` instead.', 'b': 'Use `lb.new` with care.', 'c': 'Use `lb.none` instead.'}\n" +
				"def __getattr__(name):\n    if name in GONE:\n        raise AttributeError(GONE[name])\n    raise AttributeError(name)\n"},
			[]string{"lib:a lib:new", "lib:b", "lib:c"},
		},
		"an exception with another base": {
			files{"lib/__init__.py": "", "lib/a.py": "class Bad(ValueError): pass\ndef fit(): raise Bad\n" + defParse + defRetry},
			files{"lib/__init__.py": "", "lib/b.py": "class Bad(KeyError): pass\ndef fit(): raise Bad\n" + defParse + defRetry},
			[]string{"lib.a lib.b", "lib.a:Bad lib.b:Bad manual", "lib.a:fit lib.b:fit manual"},
		},
		"public package named test": {
			files{"lib/__init__.py": "", "lib/test/__init__.py": defParse}, files{"lib/__init__.py": "", "lib/test/__init__.py": ""}, []string{"lib.test:parse"},
		},
		"compiled, with a stub": {
			files{"lib/__init__.py": "", "lib/c.so": "", "lib/c.pyi": "a: int\nb: int\n"},
			files{"lib/__init__.py": "", "lib/c.so": "", "lib/c.pyi": "a: int\n"}, []string{"lib.c:b"},
		},
	} {
		t.Run(name, func(t *testing.T) { checkMoves(t, write(t, c.before), write(t, c.after), c.want...) })
	}
}

func TestRootsAndGaps(t *testing.T) {
	before := files{
		"lib/__init__.py": "from safe import Markup\n", "lib/a.py": defParse, "lib/c.so": "", "lib/d.py": "X = 1\n",
		"safe/__init__.py": "class Markup: pass\n", "other/__init__.py": "Y = 1\n", "lib/e.py": defRetry,
	}
	after := files{
		"lib/__init__.py": "", "lib/c.so": "", "lib/d.py": "globals().update(load())\n", "lib/e.py": "",
		"safe/__init__.py": "class Markup: pass\n", "other/__init__.py": defRetry, "lib_classic/__init__.py": "", "lib_classic/a.py": defParse,
	}
	m, gaps, err := Compare(write(t, before), write(t, after), Options{Roots: []string{"lib"}})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, move := range m.Moves {
		got = append(got, move.String())
	}
	if want := []string{"lib.Markup -> safe.Markup", "lib.a -> lib_classic.a", "lib.e.retry (removed)"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if len(gaps) != 2 || gaps[0] != (Gap{"lib.c", "in the old version it is compiled"}) || gaps[1].Module != "lib.d" || !strings.HasSuffix(gaps[1].Reason, "has X") {
		t.Errorf("the gaps are %v", gaps)
	}
}

func TestSameBodyTellsDecoratorArgumentsApart(t *testing.T) {
	one, other := []byte("@register(A)\n"+defParse), []byte("@register(B)\n"+defParse)
	if !SameBody(one, one, "parse") || SameBody(one, other, "parse") {
		t.Error("only the definition with the same decorator is the same")
	}
}
