package manifest

import (
	"reflect"
	"strings"
	"testing"
)

func format2(lang Language, rows ...string) string {
	return strings.Replace(withRows(lang, rows...), "version: 1", "version: 2", 1)
}

func TestVersion2StillLoads(t *testing.T) {
	m := mustLoad(t, "../testdata/formats/manifest/v2-python.yaml")
	of := func(member string) Symbol { return Symbol{"acme.base", "Adapter." + member} }
	want := []Change{
		{Of: of("close"), Removed: true, To: "disconnect", Evidence: "same body"},
		{Of: of("connect"), Was: "async ()", Params: "async (*, is_reconnect=False)", Passes: []string{"await (is_reconnect=_)"}},
		{Of: of("flush"), Removed: true, Note: "writes are not buffered"},
		{Of: of("health"), Params: "()", Abstract: true},
		{Of: of("on_idle"), Removed: true, Passes: []string{"(_)"}},
		{Of: of("send"), Was: "(chat, text)", Params: "(chat_id, text)", Keywords: map[string]string{"chat": "chat_id"}},
		{Of: of("timeout"), Manual: true, Note: "now in seconds"},
		{Of: Symbol{"acme.base", "current"}, Returns: Symbol{"acme.base", "Adapter"}},
		{Of: Symbol{"acme.lists", "order"}, From: Symbol{"acme.util", "order"}, Params: "(items, *, key)", Call: "$f($2, key=$1)"},
	}
	for i := range want {
		want[i].Source, want[i].Line = "acme", 8+i
	}
	if !reflect.DeepEqual(m.Changes, want) {
		t.Errorf("got %+v", m.Changes)
	}
	x := mustIndex(t, m)
	checkLookups(t, x, map[string]string{"acme.util:order": "acme.lists:order", "acme.util:utc": "datetime:timezone.utc manual", "acme.base:current": ""})
	if c, _ := x.Change(Symbol{"acme", "Adapter.close"}); c.To != "disconnect" {
		t.Errorf("through the alias: %+v", c)
	}
}

func TestPythonValuesStillLoad(t *testing.T) {
	m, err := Load("../testdata/formats/manifest/v2-python-value.yaml")
	if err != nil {
		t.Fatal(err)
	}
	want := []Move{
		{From: Symbol{"acme", "LOWEST"}, Value: "-inf", Both: true, Source: m.Name, Line: 6},
		{From: Symbol{"acme", "NaN"}, To: Symbol{"acme", "nan"}, Both: true, Source: m.Name, Line: 7},
		{From: Symbol{"acme", "evaluate"}, To: Symbol{"ast", "literal_eval"}, Positional: "source", Source: m.Name, Line: 8},
	}
	if !reflect.DeepEqual(m.Moves, want) || len(m.Changes) > 0 {
		t.Errorf("got %+v and %+v", m.Moves, m.Changes)
	}
}

func TestFaultyChanges(t *testing.T) {
	for text, want := range map[string]string{
		withRows(Python, `from: "a:B.c"`):                                                 `m:4: from: the member B.c needs format 2; write "version: 2"`,
		format2("go.", `from: "a:B", to: "c:B", go: "1.23", call: "$f()"`):                `m:2: unknown language`,
		withRows(Python, `from: "a:b", params: "()"`):                                     `m:4: the key "params" needs format 2`,
		format2(Python, `from: "a:B.c", to: "a:D.c"`):                                     `m:4: to: a member keeps its class`,
		format2(Python, `from: "a:B.c", to: "a:B.c"`):                                     `m:4: a:B.c is renamed to itself`,
		format2(Python, `from: "a:B.c", unsure: true`):                                    `m:4: "unsure" is only for`,
		format2(Python, `from: "a", params: "()"`):                                        `m:4: "a" is a module`,
		format2(Python, `from: "a:b", removed: true`):                                     `m:4: "removed" and "abstract" are only for a member`,
		format2(Python, `from: "a:b", params: "(a: int)"`):                                `m:4: params: "(a: int)" is not a list`,
		format2(Python, `from: "a:b", keywords: {a: "b=1, c"}`):                           `m:4: keywords: "a": "b=1, c" must`,
		format2(Python, `from: "a:b", call: "$0.b()"`):                                    `m:4: call: $0 is the receiver`,
		format2(Go, `from: "a:B", value: "$1"`):                                           `m:4: value: it is only for a removed Python name, or for a field of a Go struct`,
		withRows(Python, `from: "a:b", to: "a:c", both: true`):                            `m:4: each of "both", "positional" and "value" needs format 2`,
		format2(Python, `from: "a:b", value: "exit()"`):                                   `m:4: value: "exit()" is neither a number nor a name`,
		format2(Python, `from: "a:b", value: "-None"`):                                    `m:4: value: "-None" is neither a number nor a name`,
		format2(Python, `from: "a:b", to: "a:c", value: "1"`):                             `m:4: "value" stands in place of "to"`,
		format2(Python, `from: "a:b", both: true`):                                        `m:4: "both" and "positional" are only for`,
		format2(Go, `from: "a:B.C", value: "$f($1)"`):                                     `m:4: value: a value has no $0 or $f`,
		format2(Go, `from: "a:B.C", value: "$1"`, `from: "a:B.C", value: "-$1"`):          `m:5: a:B.C has two values`,
		format2(Go, `from: "a:B", params: "()"`):                                          `m:4: "was", "params"`,
		format2(Go, `from: "a:B.C", to: "a:B.D"`, `from: "a:B.C"`):                        `m:5: a:B.C has two targets: none (removed) here, and D at m:4`,
		format2(Go, `from: "a:B", call: "$f(1)"`, `from: "a:B", call: "$f(2)"`):           `m:5: a:B has two calls`,
		format2(Python, `from: "a:b", keywords: {x: y}`, `from: "a:b", keywords: {x: z}`): `m:5: a:b has two new names for x`,
		format2(Go, `from: "a:B.C", to: "a:B.D"`, `from: "a:B.D", to: "a:B.C"`):           "m:4: the renames of a:B.C form a cycle; remove one of their rows\nm:5:",
	} {
		_, err := Parse("m", []byte(text))
		wantError(t, err, want)
	}
}

func TestChangesChain(t *testing.T) {
	first := mustParse(t, "first", format2(Python, `from: "a:B.x", to: "a:B.y"`, `from: "a:B.f", keywords: {p: q}`, `from: "a:one", to: "a:new", call: "$f(1)"`))
	second := mustParse(t, "second", format2(Python, `from: "a:B", to: "c:D"`, `from: "c:D.y", to: "c:D.z"`, `from: "c:D.f", keywords: {q: r}`, `from: "a:two", to: "a:new", call: "$f(2)"`))
	for _, x := range []*index{mustIndex(t, first, second), mustIndex(t, second, first)} {
		if c, _ := x.Change(Symbol{"a", "B.x"}); c.To != "z" || c.Of != (Symbol{"c", "D.x"}) {
			t.Errorf("the member: %+v", c)
		}
		if c, _ := x.Change(Symbol{"c", "D.f"}); !reflect.DeepEqual(c.Keywords, map[string]string{"p": "r", "q": "r"}) {
			t.Errorf("the keywords: %+v", c)
		}
		if c, _ := x.Change(Symbol{"a", "two"}); c.Call != "$f(2)" {
			t.Errorf("the call: %+v", c)
		}
	}
}

func TestChangesAloneAreAManifest(t *testing.T) {
	m := mustParse(t, "m", format2(Python, `from: "a:B.c"`))
	if len(m.Warnings) > 0 || mustIndex(t, m).Empty() {
		t.Errorf("it counts as empty: %v", m.Warnings)
	}
	if m.Changes = nil; !strings.HasPrefix(string(m.YAML()), "version: 1\n") {
		t.Error("format 1 says it all, and was not written")
	}
}

func TestTheExampleLoadsCleanly(t *testing.T) {
	m := mustLoad(t, "../examples/manifests/urfave-cli-v3.yaml")
	c, _ := mustIndex(t, m).Change(Symbol{"github.com/urfave/cli/v2", "StringFlag.EnvVars"})
	if len(m.Warnings) > 0 || c.To != "Sources" || c.Value != "{github.com/urfave/cli/v3}.EnvVars($*)" {
		t.Errorf("got %+v, with the warnings %v", c, m.Warnings)
	}
}
