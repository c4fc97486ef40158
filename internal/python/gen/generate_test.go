package gen

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hermes-compat/hermes-compat/manifest"
)

// Bodies that are large enough to be evidence, and unlike each other.
const (
	parse = `(text, sep=","):
    fields = [part.strip() for part in text.split(sep)]
    if not fields or fields[0] == "":
        raise ValueError("empty record")
    return dict(zip(fields[::2], fields[1::2]))
`
	retry = `(action, times):
    for attempt in range(times):
        try:
            return action()
        except OSError as error:
            print("attempt", attempt, "failed:", error)
    raise TimeoutError(times)
`
	warns    = "import warnings\nwarnings.warn('moved', DeprecationWarning)\n"
	defParse = "def parse" + parse
	defRetry = "def retry" + retry
)

type files map[string]string

func write(t *testing.T, tree files) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range tree {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func generateMoves(oldDir, newDir string) ([]manifest.Move, error) {
	m, _, err := Compare(oldDir, newDir, Options{})
	if err != nil {
		return nil, err
	}
	return m.Moves, nil
}

// checkMoves also requires of every result that it is stable, has evidence and loads as a manifest.
func checkMoves(t *testing.T, oldDir, newDir string, want ...string) {
	t.Helper()
	moves, err := generateMoves(oldDir, newDir)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, move := range moves {
		row := strings.TrimSpace(move.From.Spec() + " " + move.To.Spec())
		if move.Manual {
			row += " manual"
		}
		if got = append(got, row); move.Evidence == "" || (move.Manual || move.Removed()) && move.Note == "" {
			t.Errorf("%s lacks its evidence or a note", row)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	if again, _ := generateMoves(oldDir, newDir); !reflect.DeepEqual(moves, again) {
		t.Errorf("a second run gave %v", again)
	}
	loaded, err := manifest.Parse("m.yaml", (&manifest.Manifest{Name: "m", Language: manifest.Python, Moves: moves}).YAML())
	if err == nil {
		_, err = manifest.Chain(loaded)
	}
	if err != nil && len(moves) > 0 {
		t.Error(err)
	}
}

func TestGenerate(t *testing.T) {
	const compat = "# ---- BEGIN PLUGIN-COMPAT\n_PLUGIN_COMPAT_LAZY = {'f': ('b', 'g')}\ndef unused(): pass\n# ---- END PLUGIN-COMPAT\n"
	for name, c := range map[string]struct {
		before, after files
		want          []string
	}{
		"no change": {files{"a.py": defParse}, files{"a.py": defParse}, nil},
		"moved": {
			files{"a.py": defParse + defRetry}, files{"a.py": defRetry, "b.py": defParse},
			[]string{"a:parse b:parse"},
		},
		"renamed": {files{"a.py": "def _split" + parse}, files{"a.py": defParse}, []string{"a:_split a:parse"}},
		"same name, other body": {
			files{"a.py": defParse}, files{"a.py": "", "b.py": "def parse" + retry}, []string{"a:parse"},
		},
		"trivial body": {
			files{"a.py": "def f(): return None\nN = 1\n"}, files{"a.py": "", "b.py": "def f(): return None\nN = 1\n"},
			[]string{"a:N", "a:f"},
		},
		"constant in company": {
			files{"a.py": "N = 1\nM = 2\nlog = get(__name__)\n" + defParse + defRetry},
			files{"a.py": defRetry, "b.py": "N = 1\nM = 3\nlog = get(__name__)\n" + defParse},
			[]string{"a:M b:M manual", "a:N b:N", "a:log", "a:parse b:parse"},
		},
		"two copies": {
			files{"a.py": defParse}, files{"a.py": "", "b.py": defParse, "c.py": defParse}, []string{"a:parse b:parse manual"},
		},
		"look-alike that was there": {
			files{"a.py": defParse, "b.py": defParse}, files{"a.py": "", "b.py": defParse}, []string{"a:parse b:parse manual"},
		},
		"signature": {
			files{"a.py": defParse}, files{"a.py": "", "b.py": strings.Replace(defParse, `sep=","`, "sep", 1)},
			[]string{"a:parse b:parse manual"},
		},
		"module with exceptions": {
			files{"a.py": "import os\nA = 1\nB = 2\nC = 3\nGONE = 4\n" + defParse + defRetry},
			files{"b.py": "A = 1\nB = 2\nC = 3\n" + defParse, "c.py": defRetry},
			[]string{"a b", "a:GONE", "a:retry c:retry"},
		},
		"module removed": {files{"a.py": defParse, "b.py": ""}, files{"b.py": ""}, []string{"a"}},
		"module left as a stub": {
			files{"a.py": defParse + defRetry}, files{"a.py": warns + "from b import *\n", "b.py": defParse + defRetry}, []string{"a b"},
		},
		"module left as a plain re-export": {
			files{"a.py": defParse + defRetry}, files{"a.py": "from b import *\n", "b.py": defParse + defRetry}, nil,
		},
		"stub that keeps an import": {
			files{"a.py": "from c import X\n" + defParse, "c.py": "X = 1\n"},
			files{"a.py": warns + "from c import X\nfrom b import parse\n", "b.py": defParse, "c.py": "X = 1\n"},
			[]string{"a b", "a:X c:X"},
		},
		"a copy in a sibling that moved": {
			files{"a.py": "def again" + retry + defRetry + defParse, "b.py": "def other" + parse},
			files{"x.py": "def again" + retry + defRetry, "y.py": "def other" + parse + defParse},
			[]string{"a x", "a:parse y:parse manual", "b y"},
		},
		"stub deleted": {files{"a.py": "from b import *\n", "b.py": defParse}, files{"b.py": defParse}, []string{"a b"}},
		"module became a package": {
			files{"a.py": defParse}, files{"a/__init__.py": "from .impl import parse\n", "a/impl.py": defParse},
			nil,
		},
		"package": {
			files{"p/__init__.py": "", "p/a.py": defParse, "p/b.py": defRetry, "p/c.py": "X = 1\n"},
			files{"q/__init__.py": "", "q/a.py": defParse, "q/b.py": defRetry},
			[]string{"p q", "p.c"},
		},
		"forwarders in the new version": {
			files{"a.py": "def f(): pass\ndef g(): pass\ndef h(x): pass\ndef k(x): pass\n"},
			files{
				"a.py": "import b\nfrom b import f\ng = b.g2\ndef h(x):\n    from b import h2\n    warn('old')\n    return h2(x)\ndef k(x): return b.h2(x + 1)\n",
				"b.py": "def f(): pass\ndef g2(): pass\ndef h2(x): pass\n",
			},
			[]string{"a:h b:h2"},
		},
		"forwarders in the old version": {
			files{"a.py": "import json\nfrom os import path\nfrom b import f, parse\nold = f\n", "b.py": "def f(): pass\n" + defParse},
			files{"a.py": "", "b.py": "def f(): pass\n", "c.py": defParse},
			[]string{"a:f b:f", "a:old b:f", "a:parse c:parse", "b:parse c:parse"},
		},
		"compatibility block": {
			files{"a.py": "def f(): pass\ndef unused(): pass\nX = 1\n"}, files{"a.py": "X = 1\n" + compat, "b.py": "def g(): pass\n"},
			[]string{"a:f b:g", "a:unused"},
		},
		"dynamic module": {
			files{"a.py": defParse}, files{"a.py": "def __getattr__(name): return load(name)\n"}, nil,
		},
		"cycle of re-exports": {
			files{"a.py": "from b import f\n", "b.py": "from a import f\n"}, files{"a.py": "", "b.py": ""}, []string{"a:f", "b:f"},
		},
		"into a src layout": {
			files{"p/__init__.py": "", "p/a.py": defParse},
			files{"noxfile.py": "", "src/p/__init__.py": "", "src/p/b.py": defParse, "tests/test_a.py": defParse},
			[]string{"p.a p.b"},
		},
		"namespace package": {files{"src/ns/a.py": defParse}, files{"src/ns/b.py": defParse}, []string{"ns.a ns.b"}},
	} {
		t.Run(name, func(t *testing.T) { checkMoves(t, write(t, c.before), write(t, c.after), c.want...) })
	}
}

func TestPackageFolders(t *testing.T) {
	before, after := write(t, files{"p/__init__.py": "", "p/a.py": defParse}), write(t, files{"p/__init__.py": "", "p/b.py": defParse})
	checkMoves(t, filepath.Join(before, "p"), filepath.Join(after, "p"), "p.a p.b")
}

func TestMissingFolder(t *testing.T) {
	if _, _, err := Compare(filepath.Join(t.TempDir(), "absent"), t.TempDir(), Options{}); err == nil || !strings.Contains(err.Error(), "absent") {
		t.Errorf("got %v, want an error that names the folder", err)
	}
}

func TestSameBody(t *testing.T) {
	header := func(text string) string { return strings.Replace(defParse, `def parse(text, sep=","):`, text, 1) }
	for after, want := range map[string]bool{
		defParse:                            true,
		header(`def parse(text, sep=";"):`): false,
		header("def parse(text: str, sep=',', *, strict=False) -> dict:\n    'Doc.'  # note"): true,
		header(`def parse(text, sep=",", *, strict):`):                                        false,
		header(`def parse(sep=",", text=""):`):                                                false,
		header(`def parse(line, sep=","):`):                                                   false,
		"async " + defParse:                                                                   false,
		"def parse" + retry:                                                                   false,
		"from b import parse\n":                                                               false,
	} {
		if got := SameBody([]byte(defParse), []byte(after), "parse"); got != want {
			t.Errorf("got %v for\n%s", got, after)
		}
	}
	if trivial := []byte("def f(): return 1\n"); SameBody(trivial, trivial, "f") {
		t.Error("a trivial body was taken for evidence")
	}
}

// Each case moves f from a, which stays, to b.
func TestLookAlikesAreManual(t *testing.T) {
	const (
		body  = ":\n    for part in sorted(path.split('/')):\n        if part in USERS and check(part):\n            print('found', part, len(path))\n    return path.strip().lower()\n"
		users = "USERS = {'ann'}\n"
		check = "def check(x): return x > 1\n"
		f     = "def f(path, dry_run=True)" + body
		class = "class f(Base):\n  limit: int = 1\n  def run(path)" + body
	)
	for name, c := range map[string]struct{ before, old, changed, note string }{
		"unchanged":     {f, "", "", ""},
		"annotated":     {f, "path, dry_run=True)", "path: str, dry_run: bool = True) -> str", ""},
		"default":       {f, "True", "False", "default value of dry_run"},
		"global":        {f, "'ann'", "'bob'", "uses USERS"},
		"helper":        {f, "x > 1", "x < 1", "uses check"},
		"import":        {"from json import sorted\n" + f, "json", "pickle", "uses sorted"},
		"decorator":     {f, "def f", "@cache\ndef f", "decorators"},
		"operator":      {f, "part in USERS", "part not in USERS", "body changed"},
		"base":          {class, "Base", "Other", "from Base"},
		"field default": {class, "= 1", "= 2", "default value of limit"},
		"value":         {"f = dict(a=1, b=2, c=3, d=4, e=5, g=6, h=7, i=8)\n", "i=8", "i=9", "value changed"},
	} {
		t.Run(name, func(t *testing.T) {
			src := users + check + c.before
			moves, err := generateMoves(write(t, files{"a.py": defRetry + src}), write(t, files{"a.py": defRetry, "b.py": strings.Replace(src, c.old, c.changed, 1)}))
			i := slices.IndexFunc(moves, func(m manifest.Move) bool { return m.To.Spec() == "b:f" })
			if err != nil || i < 0 || moves[i].Manual != (c.note != "") || !strings.Contains(moves[i].Note, c.note) {
				t.Errorf("got %#v, %v; want a row to b:f with the note %q", moves, err, c.note)
			}
		})
	}
	t.Run("equal body with its own state", func(t *testing.T) {
		const state = "USERS = set()\n"
		checkMoves(t, write(t, files{"a.py": state + "def is_allowed(path)" + body}),
			write(t, files{"a.py": state, "b.py": state + "def is_banned(path)" + body}), "a:is_allowed b:is_banned manual")
	})
	t.Run("default in a module that moved", func(t *testing.T) {
		checkMoves(t, write(t, files{"a.py": defRetry + f}), write(t, files{"b.py": defRetry + strings.Replace(f, "True", "False", 1)}), "a b", "a:f b:f manual")
	})
}

func TestEditedWhileMovingIsManual(t *testing.T) {
	before, edited := write(t, files{"sms.py": defParse}), strings.Replace(defParse, "not fields", "fields", 1)
	checkMoves(t, before, write(t, files{"mail.py": edited}), "sms mail", "sms:parse mail:parse manual")
	checkMoves(t, before, write(t, files{"sms_adapter.py": edited}), "sms sms_adapter", "sms:parse sms_adapter:parse manual")
	// The package's own path to it says that it is the same thing.
	checkMoves(t, write(t, files{"p/__init__.py": "from .a import parse\n", "p/a.py": defParse + defRetry}),
		write(t, files{"p/__init__.py": "from .b import parse\n", "p/a.py": defRetry, "p/b.py": edited}), "p.a:parse p:parse")
}

func TestCommonNameIsFollowedByItsBody(t *testing.T) {
	before, after := files{}, files{}
	for i := range 2 * maxPostings {
		n := strconv.Itoa(i)
		def := "def run(x):\n" + strings.ReplaceAll("    aN = bN(x, cN) + dN.eN(fN)\n    return gN(aN, hN, iN, jN)\n", "N", n)
		before["a"+n+".py"], after["a"+n+".py"], after["b"+n+".py"] = def+"X = 1\n", "X = 1\n", def
	}
	moves, err := generateMoves(write(t, before), write(t, after))
	wrong := func(m manifest.Move) bool { return m.Manual || m.To.Spec() != "b"+m.From.Spec()[1:] }
	if err != nil || len(moves) != len(before) || slices.ContainsFunc(moves, wrong) {
		t.Errorf("got %v, %v", moves, err)
	}
}
