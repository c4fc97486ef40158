package manifest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func mustIndex(tb testing.TB, manifests ...*Manifest) *index {
	tb.Helper()
	set, err := Chain(manifests...)
	if err != nil {
		tb.Fatal(err)
	}
	return set.index(manifests[0].Language)
}

func symbolOf(spec string) Symbol {
	module, name, _ := strings.Cut(spec, ":")
	return Symbol{module, name}
}

// checkLookups compares look-ups with "TARGET [import X] [manual]", "removed", or "" for a miss.
func checkLookups(t *testing.T, x *index, want map[string]string) {
	t.Helper()
	for spec, want := range want {
		move, ok := x.Lookup(symbolOf(spec))
		got := move.To.Spec()
		if ok && move.Removed() {
			got = "removed"
		}
		if move.Import != "" {
			got += " import " + move.Import
		}
		if move.Manual {
			got += " manual"
		}
		if got != want || ok && move.From != symbolOf(spec) {
			t.Errorf("Lookup(%s) = %q from %s, want %q", spec, got, move.From.Spec(), want)
		}
	}
}

func TestLookupPython(t *testing.T) {
	first := mustParse(t, "first", withRows(Python,
		`from: "a:f", to: "b:g", manual: true, note: one, evidence: seen`,
		`from: "a:doomed", to: "b:doomed"`,
		`from: "a:pkg", to: pkg, import: pkg.sub`,
		`from: old, to: new`,
		`from: old.deep, to: elsewhere`,
		`from: "old:special", to: "other:special"`,
		`from: gone`,
		`from: flat, to: flat.core`,
	))
	second := mustParse(t, "second", withRows(Python,
		`from: "b:g", to: "c:h", note: two`,
		`from: "b:doomed"`,
		`from: pkg, to: lib.pkg`,
		`from: "new:again", to: "newer:again"`,
		`from: old, to: new`,
	))
	for _, x := range []*index{mustIndex(t, first, second), mustIndex(t, second, first)} {
		checkLookups(t, x, map[string]string{
			"a:f":          "c:h manual",
			"a:doomed":     "removed",
			"a:pkg":        "lib.pkg import lib.pkg.sub",
			"a":            "",
			"a:other":      "",
			"old":          "new",
			"old:x":        "new:x",
			"old.sub:x":    "new.sub:x",
			"old.deep.er":  "elsewhere.er",
			"old:special":  "other:special",
			"old:again":    "newer:again",
			"older:x":      "",
			"gone.sub:x":   "removed",
			"flat:x":       "flat.core:x",
			"flat.core:x":  "",
			"flat.corer:x": "flat.core.corer:x",
			"":             "",
		})
		move, _ := x.Lookup(Symbol{"a", "f"})
		if move.Note != "one; two" || move.Evidence != "seen" || move.Source != "first" || move.Line != 4 {
			t.Errorf("the hops were joined as %#v", move)
		}
		if got := fmt.Sprint(x.Hops(Symbol{"old", "again"})); got != "[old.again -> new.again new.again -> newer.again]" {
			t.Errorf("Hops = %s", got)
		}
	}
}

func TestLookupGo(t *testing.T) {
	checkLookups(t, mustIndex(t, mustParse(t, "m", withRows(Go,
		"from: x.io/m, to: x.io/m/v2",
		"from: x.io/m/v2, to: x.io/m/v3",
		"from: gopkg.in/yaml, to: y.io/yaml",
	))), map[string]string{
		"x.io/m/sub:F":     "x.io/m/v3/sub:F",
		"x.io/m/v1":        "x.io/m/v3/v1",
		"x.io/m/video":     "x.io/m/v3/video",
		"x.io/m/v3/sub":    "",
		"x.io/m/v10":       "",
		"gopkg.in/yaml.v3": "",
	})
}

func TestQuestions(t *testing.T) {
	sample := mustLoad(t, "../testdata/formats/manifest/v1-python.yaml")
	x := mustIndex(t, sample, mustParse(t, "m", withRows(Python, `from: "other.mod:f"`)))
	moved := mustIndex(t, sample, mustParse(t, "m", withRows(Python, "from: acme.store, to: acme2")))
	use, _ := x.Supported("acme.store.registry.add")
	_, partial := x.Supported("acme.store.registry2")
	for claim, holds := range map[string]bool{
		"a name's row is listed":                x.Listed(Symbol{"acme.store", "json"}),
		"a module's row is listed":              x.Listed(Symbol{Module: "acme.old"}),
		"a name in a moved module is not":       !x.Listed(Symbol{"acme.old", "f"}),
		"a root is owned and private":           x.Owns("acme_cli") && x.Private("acme_cli"),
		"a root with rows stays private":        x.Private("acme"),
		"an old module is owned only":           x.Owns("other") && !x.Private("other"),
		"a target is not owned":                 !x.Owns("rich"),
		"Names has the rows for names":          len(x.Names("acme.store")) == 6 && len(x.Names("acme.old")) == 0,
		"Lists knows old names and module ends": x.Lists("open_db") && x.Lists("old") && !x.Lists("connect") && !x.Lists(""),
		"a kept name is kept":                   x.Kept(Symbol{"acme.store", "_lock"}) && !x.Kept(Symbol{"acme.store", "_other"}),
		"a later move overrules kept":           !moved.Kept(Symbol{"acme.store", "_lock"}),
		"Supported matches whole path parts":    use == "ctx.register" && !partial,
		"an index with rows is not empty":       !x.Empty(),
		"chaining leaves a manifest's order":    sample.Moves[0].From.Name == "open_db",
		"the rows of both manifests are there":  len(x.Rows()) == 8,
	} {
		if !holds {
			t.Errorf("not true: %s", claim)
		}
	}
}

func TestLanguageWithoutManifests(t *testing.T) {
	set, err := Chain(mustLoad(t, "../testdata/formats/manifest/v1-go.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	x := set.index(Python)
	if _, ok := x.Lookup(Symbol{"io/ioutil", "ReadAll"}); ok || !x.Empty() || x.Lists("ReadAll") || x.Owns("io") {
		t.Error("Go rows answered a question about Python")
	}
}

func TestChainFaultsNameBothFiles(t *testing.T) {
	one := mustParse(t, "one.yaml", withRows(Python, `from: "a:f", to: "b:f"`))
	_, err := Chain(one, mustParse(t, "two.yaml", withRows(Python, "from: z", `from: "a:f", to: "c:f"`)))
	wantError(t, err, "two.yaml:5: a:f has two targets: c:f here, and b:f at one.yaml:4")
	_, err = Chain(one, mustParse(t, "two.yaml", withRows(Python, `from: "b:f", to: "a:f"`)))
	wantError(t, err, "two.yaml:4: this row closes a cycle: a:f -> b:f -> a:f")
}

func TestTheMoreCarefulOfTwoEqualRowsCounts(t *testing.T) {
	x := mustIndex(t, mustParse(t, "one", withRows(Python, "from: a, to: b")),
		mustParse(t, "two", withRows(Python, "from: a, to: b, manual: true, note: careful")))
	if move, _ := x.Lookup(Symbol{"a", "f"}); !move.Manual || move.Note != "careful" {
		t.Errorf("got %#v", move)
	}
}

func TestAMissAllocatesNothing(t *testing.T) {
	x := mustIndex(t, builtin("hermes"))
	misses := []Symbol{{"tools.approval", "is_approved"}, {"os.path.deep", "join"}, {Module: "gateway.run"}}
	allocations := testing.AllocsPerRun(10, func() {
		for _, sym := range misses {
			if _, ok := x.Lookup(sym); ok || x.Listed(sym) || x.Kept(sym) || x.Lists(sym.Name) {
				t.Errorf("%s is no miss", sym)
			}
		}
	})
	if allocations != 0 {
		t.Errorf("got %v allocations", allocations)
	}
}

func BenchmarkStartUp(b *testing.B) {
	for b.Loop() {
		set, _ := Chain(sharedBuiltins()...)
		set.index(Python).Lookup(Symbol{"tools.approval", "set_current_session_key"})
	}
}

func BenchmarkMiss(b *testing.B) {
	x := mustIndex(b, builtin("hermes"))
	for b.Loop() {
		x.Lookup(Symbol{"tools.approval", "is_approved"})
	}
}

func BenchmarkLoadAndChain(b *testing.B) {
	for _, size := range []int{2000, 20000} {
		rows := make([]string, size)
		for i := range rows {
			rows[i] = fmt.Sprintf(`from: "old.m%d:f%d", to: "new.m%d:f%d"`, i/10, i, i/7, i)
		}
		slices.Reverse(rows)
		text := withRows(Python, rows...)
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				mustIndex(b, mustParse(b, "m", text))
			}
		})
	}
}
