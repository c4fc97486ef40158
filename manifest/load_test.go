package manifest

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
)

func mustLoad(tb testing.TB, nameOrPath string) *Manifest {
	tb.Helper()
	m, err := Load(nameOrPath)
	if err != nil {
		tb.Fatal(err)
	}
	return m
}

func mustParse(tb testing.TB, path, text string) *Manifest {
	tb.Helper()
	m, err := Parse(path, []byte(text))
	if err != nil {
		tb.Fatal(err)
	}
	return m
}

func readSample(tb testing.TB, path string) string {
	tb.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func samples() []string {
	return []string{"../testdata/formats/manifest/v1-python.yaml", "../testdata/formats/manifest/v1-go.yaml", "../testdata/formats/manifest/v1-go-versions.yaml",
		"../testdata/formats/manifest/v2-python.yaml", "../testdata/formats/manifest/v2-go.yaml", "../testdata/formats/manifest/v2-go-value.yaml",
		"../testdata/formats/manifest/v2-python-value.yaml",
		"testdata/upstream.json", "testdata/upstream.md"}
}

// withRows returns a manifest's text whose first row is on line 4.
func withRows(lang Language, rows ...string) string {
	return fmt.Sprintf("version: 1\nlanguage: %s\nmoves:\n  - {%s}\n", lang, strings.Join(rows, "}\n  - {"))
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.HasPrefix(err.Error(), want) || strings.Count(err.Error(), "\n") != strings.Count(want, "\n") {
		t.Errorf("got the error\n\t%v\nwant one that starts\n\t%s", err, want)
	}
}

func TestVersion1StillLoads(t *testing.T) {
	const store, name = "acme.store", "acme-v2"
	want := &Manifest{
		Name: name, Language: Python, Removal: "2027-03-01", File: "../testdata/formats/manifest/v1-python.yaml",
		Description: "Acme split its store.", Credit: "The release notes of Acme 2.",
		Roots:     []string{"acme", "acme_cli"},
		Supported: []Replacement{{"acme.store.registry", "ctx.register"}},
		Kept:      []Symbol{{store, "_lock"}},
		Moves: []Move{
			{From: Symbol{store, "open_db"}, To: Symbol{"acme.db", "connect"}, Evidence: "same body", Source: name, Line: 15},
			{From: Symbol{"acme.old", ""}, To: Symbol{"acme.new", ""}, Source: name, Line: 16},
			{From: Symbol{store, "Row"}, To: Symbol{"acme.db", "Row"}, Manual: true, Note: "its fields are read-only now", Source: name, Line: 17},
			{From: Symbol{store, "legacy"}, Note: "use acme.db.connect", Corrects: "acme.other", Source: name, Line: 21},
			{From: Symbol{store, "json"}, To: Symbol{"json", ""}, Source: name, Line: 22},
			{From: Symbol{store, "rich_box"}, To: Symbol{"rich.box", ""}, Source: name, Line: 23},
			{From: Symbol{store, "urllib"}, To: Symbol{"urllib", ""}, Import: "urllib.parse", Source: name, Line: 24},
		},
	}
	if got := mustLoad(t, want.File); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
	got := fmt.Sprint(mustLoad(t, "../testdata/formats/manifest/v1-go.yaml").Moves)
	if want := "[io/ioutil.ReadAll -> io.ReadAll example.com/acme/old -> example.com/acme/new " +
		"io/ioutil.ReadDir -> os.ReadDir (manual) example.com/acme.Legacy (removed)]"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestOurFormatInJSONSyntax(t *testing.T) {
	m := mustParse(t, "m.json", `{"version": 1, "language": "python", "moves": [{"from": "a:b", "note": "schema"}]}`)
	if got := fmt.Sprint(m.Name, m.Moves); got != "m[a.b (removed)]" {
		t.Errorf("got %s", got)
	}
}

func TestWaysOfSaving(t *testing.T) {
	wide := func(order binary.AppendByteOrder) func(string) string {
		return func(text string) string {
			var data []byte
			for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
				data = order.AppendUint16(data, unit)
			}
			return string(data)
		}
	}
	for way, save := range map[string]func(string) string{
		"BOM":              func(text string) string { return "\ufeff" + text },
		"CRLF":             func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"CR":               func(text string) string { return strings.ReplaceAll(text, "\n", "\r") },
		"trailing space":   func(text string) string { return strings.ReplaceAll(text, "\n", "  \n") },
		"no final newline": strings.TrimSpace,
		"UTF-16LE":         wide(binary.LittleEndian),
		"UTF-16BE":         wide(binary.BigEndian),
	} {
		for _, path := range samples() {
			if got := mustParse(t, path, save(readSample(t, path))); !reflect.DeepEqual(got, mustLoad(t, path)) {
				t.Errorf("%s with %s reads differently: %#v", path, way, got)
			}
		}
	}
}

func TestFaults(t *testing.T) {
	const head = "version: 1\nlanguage: python\n"
	const table = "### `a`\n\n| name | kind | new location |\n|---|---|---|\n"
	entry := func(fields string) string { return "{\"schema\": 1,\n\"entries\": [\n{" + fields + "}]}" }
	for _, c := range [][2]string{
		{" \n", `m: is empty`},
		{"# only a comment\n", `m: is empty`},
		{"hello", `m:1: this is not a manifest`},
		{"v\x00e\x00", `m: holds NUL bytes`},
		{"\xff\xfev\x00e", `m: ends in the middle of a character`},
		{head + "name: gr\xf6\xdfe\n", `m:3: byte 0xF6 is not UTF-8`},
		{head + "moves:\n\t- {from: a}\n", `m:4: not valid YAML: YAML is indented with spaces`},
		{"```yaml\n" + head + "```\n", `m:1: not valid YAML: remove this Markdown code fence`},
		{"version: 1\nname:\u00a0a\nmoves: []\n", `m:2: not valid YAML: replace this no-break space`},
		{head + "moves: []\n---\n" + head, `m:4: a second YAML document`},
		{"version: 3\nshiny: true\n", `m:1: format version 3 is newer`},
		{"version: one\n", `m:1: version: "one" is not a version`},
		{"language: go\nmoves: []\n", `m:1: the key "version" is missing`},
		{head + "move: []\n", `m:3: unknown key "move" (did you mean "moves"?)`},
		{head + "moves: []\nmoves: []\n", `m:4: the key "moves" is given twice`},
		{head + "moves: {from: a}\n", `m:3: "moves" must be a list`},
		{head + "moves: [a]\n", `m:3: each entry of "moves"`},
		{head + "removal: 01/03/2027\nmoves: []\n", `m:3: removal: "01/03/2027" is not a date`},
		{head + "name: \"a\\e[2J\"\nmoves: []\n", `m:3: name: "a\x1b[2J" must be one line`},
		{head + "roots: [a.b]\nmoves: []\n", `m:3: roots: "a.b" is not a top-level name`},
		{head + "supported: [{for: a.b}]\nmoves: []\n", `m:3: the key "use" is missing`},
		{head + "kept: [a:b]\nmoves:\n- {from: a:b}\n", `m:3: a:b is kept here but has a row on line 5`},
		{withRows("pyhton", "from: a"), `m:2: unknown language "pyhton" (did you mean "python"?)`},
		{withRows(Python, "form: a, to: b", "to: c"), "m:4: unknown key \"form\" (did you mean \"from\"?)\nm:5: the key \"from\" is missing"},
		{withRows(Python, "from: a, target: b"), `m:4: unknown key "target" (expected one of: from, to,`},
		{withRows(Python, "from: a, to: b, manual: maybe"), `m:4: "manual" must be true or false`},
		{withRows(Python, "from: a, note: [x]"), `m:4: "note" must be text`},
		{withRows(Python, `from: a, to: ""`), `m:4: to: "" is not an absolute`},
		{withRows(Python, `from: "a:b", to: "os; evil():b"`), `m:4: to: "os; evil()" is not an absolute`},
		{withRows(Python, `from: "a:b", to: "c:class"`), `m:4: to: "class" is not the name`},
		{withRows(Python, `from: a, to: "b:c"`), `m:4: the module a cannot move to the name b:c`},
		{withRows(Python, `from: "a:f", to: b`), `m:4: "to" lacks a name (did you mean "b:f"?)`},
		{withRows(Python, `from: "a:f", to: b.f`), `m:4: "to" lacks a name (did you mean "b:f"?)`},
		{withRows(Python, `from: "a:f", to: "b:f", module: true`), `m:4: "module: true" is only for`},
		{withRows(Python, `from: "a:http", to: http, import: urllib.parse`), `m:4: import: "urllib.parse" must be a submodule`},
		{withRows(Go, `from: "io/ioutil:ReadAll", to: io.ReadAll`), `m:4: "to" lacks a name (did you mean "io:ReadAll"?)`},
		{withRows(Go, `from: "a b"`), `m:4: from: "a b" is not a Go import path`},
		{withRows(Python, "from: a, to: a"), `m:4: a moves to itself`},
		{withRows(Python, "from: a, to: b", "from: a"), `m:5: a has two targets: none (removed) here, and b at m:4`},
		{withRows(Python, "from: a, to: b", "from: b, to: c", "from: c, to: b"), `m:6: this row closes a cycle: b -> c -> b`},
		{withRows(Python, "from: a, to: b", `from: "b:f", to: "a:f"`), `m:4: this row closes a cycle: b:f -> a:f -> b:f`},
		{withRows(Python, "from: a, to: b.x", "from: b, to: a.y"), `m:4: this row starts a cycle, or a chain of more than 100`},
		{"{\"schema\": 1,\n\"entries\": [\n", `m:2: not valid JSON: unexpected end`},
		{"{\n\"schema\": 2}", `m:2: schema is "2"`},
		{`{"schema": 1}`, `m:1: compat_manifest.json needs a list called "entries"`},
		{"{\"entries\": [\n1,\n1]}", "m:2: each entry must be an object with \"facade\", \"name\", \"kind\" and \"target\"\nm:3: each entry"},
		{entry(`"facde": "a", "name": "b", "kind": "moved", "target": "c"`), `m:3: this entry has no "facade" (is "facde" meant to be it?)`},
		{entry(`"facade": "a", "name": 1, "kind": "moved", "target": "c"`), `m:3: "name" must be a string`},
		{entry(`"facade": "a", "name": "b", "kind": "moved", "target": null`), `m:3: "" is not an absolute`},
		{table + "| `b` | moved_lazy | `c` |\n", `m:5: unknown kind "moved_lazy" (did you mean "moved-lazy"?)`},
		{table + "| `b` | moved-la", `m:5: this row needs three cells`},
		{table + "| `b` | moved | `tools.appro", `m:5: this row has an unclosed backtick`},
		{table + "| `b c` | moved | `c` |\n", `m:5: "b c" is not a Python name`},
		{table + "| `b` | module-stub | `c` |\n", `m:5: a module-stub row has the name "*"`},
		{table + "| `b` | moved | `c` |\n| `b` | moved | `d` |\n", `m:6: a:b has two targets`},
		{table + "## b\n| `b` | moved | `c` |\n", `m:6: this row has no "### module" heading`},
		{"| a | b |\n|---|---|\n", `m: no moves found`},
	} {
		_, err := Parse("m", []byte(c[0]))
		wantError(t, err, c[1])
	}
}

func TestManyFaultsAreCutShort(t *testing.T) {
	_, err := Parse("m", []byte(withRows(Python, slices.Repeat([]string{"form: a"}, 25)...)))
	if err == nil || !strings.HasSuffix(err.Error(), "m:23: unknown key \"form\" (did you mean \"from\"?)\nand 5 more") {
		t.Errorf("got %v", err)
	}
}

func TestWarnings(t *testing.T) {
	for _, c := range [][2]string{
		{"version: 1\nlanguage: go\nmoves: []", "m: has no moves"},
		{withRows(Python, "from: a, to: b", "from: a, to: b"), "m:5: a repeats line 4"},
		{withRows(Python, "from: a, to: b, manual: true"), `m:4: a is manual but has no "note"`},
		{withRows(Go, "from: io/ioutil.ReadAll, to: io.ReadAll"), `m:4: io/ioutil.ReadAll is read as a whole module (did you mean "io/ioutil:ReadAll"?)`},
		{"| moved | 2 | - |\n|---|---|---|\n### a\n| b | moved | c |\n", "m: announces 2 rows but has 1"},
	} {
		wantError(t, Problems(mustParse(t, "m", c[0]).Warnings), c[1])
	}
}

func TestFilesThatCannotBeRead(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("moves.yaml", make([]byte, maxSize+1), 0o644); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"moves.yaml": "moves.yaml: larger than the limit of 16 MiB",
		"moves.yml":  `moves.yml: no such file (did you mean "moves.yaml"?)`,
		"hermse":     `hermse: no such file or built-in manifest; did you mean "hermes"?`,
		".":          ".: is a folder",
		"":           `"": a manifest's name cannot be empty`,
	} {
		_, err := Load(path)
		wantError(t, err, want)
	}
}

// FuzzParse holds that no input panics, and that what loads survives being written.
func FuzzParse(f *testing.F) {
	for _, path := range samples() {
		f.Add([]byte(readSample(f, path)))
	}
	f.Add([]byte("version: 1\nlanguage: go\nmoves:\n- &a {from: a, to: a/v2, note: &n x}\n- *a\n- {from: b, note: *n}\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := Parse(filepath.Join("dir", "m"), data)
		if err != nil {
			if strings.ContainsFunc(err.Error(), func(r rune) bool { return r < ' ' && r != '\n' }) {
				t.Errorf("a control character reached the error %q", err)
			}
			return
		}
		if again := mustParse(t, "again", string(m.YAML())); !reflect.DeepEqual(facts(again), facts(m)) {
			t.Errorf("writing and reading changed\n%s\ninto\n%s", m.YAML(), again.YAML())
		}
	})
}

// facts returns m in a standard order, without what says where it was read from.
func facts(m *Manifest) Manifest {
	moves := slices.Clone(sorted(m.Moves))
	for i := range moves {
		moves[i].Source, moves[i].Line = "", 0
	}
	var packages []Package
	for _, pkg := range m.Packages {
		packages = append(packages, Package{Path: pkg.Path, Name: pkg.Name})
	}
	slices.SortFunc(packages, func(a, b Package) int { return strings.Compare(a.Path, b.Path) })
	changes := slices.Clone(m.Changes)
	for i := range changes {
		changes[i].Source, changes[i].Line = "", 0
	}
	return Manifest{
		Packages: packages, Changes: changes, Aliases: m.Aliases,
		Name: m.Name, Language: m.Language, Removal: m.Removal, Description: m.Description, Credit: m.Credit, Moves: moves,
		Roots:     slices.Sorted(slices.Values(m.Roots)),
		Kept:      slices.SortedFunc(slices.Values(m.Kept), compareSymbols),
		Supported: slices.SortedStableFunc(slices.Values(m.Supported), func(a, b Replacement) int { return strings.Compare(a.For, b.For) }),
	}
}
