package notebook

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// ofSources returns a notebook with a code cell for each source, given as JSON.
func ofSources(sources ...string) []byte {
	return []byte(`{"cells": [{"cell_type": "code", "source": ` + strings.Join(sources, `}, {"cell_type": "code", "source": `) + `}], "nbformat": 4}`)
}

func ofCode(cells ...string) []byte {
	var sources []string
	for _, code := range cells {
		source, _ := json.Marshal(strings.SplitAfter(code, "\n"))
		sources = append(sources, string(source))
	}
	return ofSources(sources...)
}

func open(t *testing.T, raw []byte) *Notebook {
	t.Helper()
	n, err := Open(raw)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func replace(n *Notebook, from, to string) (engine.Document, error) {
	return n.With(bytes.ReplaceAll(n.Text(), []byte(from), []byte(to)))
}

var cellTests = []struct{ source, shown string }{
	{"%matplotlib inline\nx", "@()\nx"},
	{"if a:\n    !echo it's \\\r\n (\n    x", "if a:\n    @()\n    x"},
	{"a, b = !ls\nc=%env X", "a, b = @()\nc=@()"},
	{"a.b?\n??c\nd.*e*?? \n# why?", "@()\n@()\n@() \n# why?"},
	{"a = (1\n% 2\n!= 3)\nb = '''\n%time ?\n'''\nc = 1 \\\n% 2", "a = (1\n% 2\n!= 3)\nb = '''\n%time ?\n'''\nc = 1 \\\n% 2"},
	{"%time a = f(1,\n 2)", "@(); a = f(1,\n 2)"},
	{"%timeit -n 10 -r3 -qo f()\n%timeit -1 + a", "@(); f()\n@(); -1 + a"},
	{"t = %timeit -o f()", "t = @() or f()"},
	{"if a:\n  %time for b in c: f()", "if a:\n  if @():\n   for b in c: f()"},
	{"%time !ls\n%time %run a.py\n%timeit?\n%time", "@()\n@()\n@()\n@()"},
	{"\n%%timeit -n 1 a = f()\ng()", "\n@(); a = f()\ng()"},
	{"%%time\n%%capture out\nawait f()", "@()\n@()\nawait f()"},
	{"%%time\n%%bash\nf(", "@()\n@()"},
	{"%%writefile a.txt\nf()", "@()"},
	{"%%writefile a.py\nf()", "@()\nf()"},
	{"pip install a", "@()"},
	{"  a\n  b", "if not not '@':\n  a\n  b"},
	{"%pylab inline", string(pylab)},
	{"import a\nprint 'b'\n%time c\nd(", "import a\n@(0)\n@(); c\n@(0)"},
	{"import a\nb = '''\nprose", "import a\n@(0)"},
	{"if a:", "@(0)"},
	{"a \\", "@(0)"},
	{"a\x00", "@(0)"},
}

func TestCellsAreShownAsPython(t *testing.T) {
	name := regexp.MustCompile(stem + `\d+`)
	for _, tt := range cellTests {
		n := open(t, ofCode(tt.source, "next"))
		if got := name.ReplaceAllString(n.cells[0].text, "@"); got != tt.shown {
			t.Errorf("%q is shown as %q, want %q", tt.source, got, tt.shown)
		}
		if want := strings.Contains(tt.shown, string(broken)); n.Partial() != want {
			t.Errorf("%q: Partial is not %v", tt.source, want)
		}
	}
}

func TestOnlyTheChangedLinesAreWritten(t *testing.T) {
	for _, tt := range []struct{ name, source, from, to, want string }{
		{"escapes", `["old('é\u00E9\/\ud83d\ude00\ud800') \u003c old"]`, "old", "new", `["new('é\u00E9\/\ud83d\ude00\ud800') \u003c new"]`},
		{"one string", `"old\nb"`, "old", "new\nc(\"é\")", `"new\nc(\"é\")\nb"`},
		{"ascii", `["old # \u00e4"]`, "old", "é", `["\u00e9 # \u00e4"]`},
		{"after the last line", "[\r\n\t\"old\"\r\n]", "old", "old\nb", "[\r\n\t\"old\\n\",\r\n\t\"b\"\r\n]"},
		{"after the last line break", `["old\n"]`, "old\n", "old\nb\n", `["old\n", "b\n"]`},
		{"before the first line", `["old\n","b"]`, "old", "a\nold", `["a\n","old\n","b"]`},
		{"first line gone", `["old\n", "b"]`, "old\n", "", `["b"]`},
		{"last line gone", `["b\n", "old\n"]`, "old\n", "", `["b\n"]`},
		{"crlf in the source", `["b\r\n", "old"]`, "old", "old\r\nz", `["b\r\n", "old\r\n", "z"]`},
		{"strings that are not lines", `["a\nb\n", "o", "ld\n", "", "z"]`, "old", "new", `["a\nb\n", "new\n", "", "z"]`},
		{"magics", `["!old\n", "%time old"]`, "old", "new", `["!old\n", "%time new"]`},
	} {
		next, err := replace(open(t, ofSources(`[]`, tt.source)), tt.from, tt.to)
		if want := ofSources(`[]`, tt.want); err != nil {
			t.Errorf("%s: %v", tt.name, err)
		} else if !bytes.Equal(next.Raw(), want) {
			t.Errorf("%s:\n got %s\nwant %s", tt.name, next.Raw(), want)
		}
	}
}

func TestUncertainRewritesAreRefused(t *testing.T) {
	for _, tt := range []struct {
		cells          []string
		from, to, want string
	}{
		{[]string{"a", "b"}, mark(1), "", "cross the end of a cell"},
		{[]string{"%time a"}, "; a", "\na", "does not fit"},
		{[]string{"%%time\na"}, mark(0), mark(0) + "import b\n%%", "does not fit"},
		{[]string{"%time f(x)"}, "x", "\nx", "does not fit"},
		{[]string{"%%bash\na"}, "()\n", "()\nimport b\n", "does not fit"},
		{[]string{"%%time\na"}, mark(0), mark(0) + "import b\n", "does not fit"},
		{[]string{"import old", "print old.x"}, "old", "new", "cell 2 would use the name old"},
		{[]string{"import old", "!echo {old.x}"}, "old", "new", "cell 2 would use the name old"},
		{[]string{"%%timeit\nimport new", "old.x"}, "old", "new", "cell 2 would use the name new"},
		{[]string{"import new", "%%python\nold.x"}, "old", "new", "cell 2 would use the name new"},
	} {
		if _, err := replace(open(t, ofCode(tt.cells...)), tt.from, tt.to); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%q with %q for %q: got %v, want %q", tt.cells, tt.to, tt.from, err, tt.want)
		}
	}
}

func TestFindingsPointIntoTheFile(t *testing.T) {
	n := open(t, []byte("\ufeff"+`{"cells": [{"cell_type": "raw", "source": "é"}, {"cell_type": "code", "source": "!a \\\nb\n%time \"\u00e9\", caf\u00e9"}]}`))
	at := bytes.Index(n.Text(), []byte("café"))
	f := n.Place("a.ipynb", []finding.Finding{{Offset: at, Covered: "café", Message: "see line 3"}})[0]
	covered := string([]rune(string(n.raw))[f.Column:][:f.Width()]) // the mark takes the place of column 0
	if f.Line != 1 || covered != `caf\u00e9` || f.InCell() != "cell 2, line 3: " || f.Source != `%time "é", café` || f.CellColumn != 12 || f.Message != "see line 3 of cell 2" {
		t.Errorf("got %+v, which covers %q", f, covered)
	}
}

var badFiles = map[string]string{
	" \n":                                  "an empty file",
	"print(1)":                             "not valid JSON",
	`{"cells": [`:                          "not valid JSON",
	`{"cells": []} {}`:                     "not valid JSON",
	"{\n<<<<<<< HEAD\n":                    "merge conflict marks",
	"version https://git-lfs":              "Git LFS",
	"\xff\xfe{\x00":                        "not in UTF-8",
	`{"nbformat": 3, "worksheets": []}`:    "nbformat 3",
	`[]`:                                   "no JSON object",
	`{}`:                                   `no "cells"`,
	`{"cells": 1}`:                         "no list",
	`{"cells": [null]}`:                    "cell 1 is no JSON object",
	`{"cells": [{"source": ""}]}`:          `"cell_type"`,
	`{"cells": [{"cell_type": "code"}]}`:   `no "source"`,
	string(ofSources(`[["a"]]`)):           "not text",
	string(ofCode("a = '" + stem + "0()")): "reserved name",
}

func TestBadFilesNameTheirCause(t *testing.T) {
	for raw, want := range badFiles {
		_, err := Open([]byte(raw))
		if bad, ok := errors.AsType[*engine.Malformed](err); !ok || !strings.Contains(bad.Cause, want) || bad.Advice == "" || bad.Line < 1 {
			t.Errorf("%q: got %v, want %q", raw, err, want)
		}
	}
}

// check holds a notebook to what is true of all: its text parses, each place in it is one in the file, and it can be written back.
func check(t *testing.T, n *Notebook) {
	if faults := syntax.Parse(n.Text()).Errors; len(faults) > 0 {
		t.Fatalf("%q does not parse: %v", n.Text(), faults)
	}
	var findings []finding.Finding
	for offset := range string(n.Text()) {
		findings = append(findings, finding.Finding{Offset: offset})
	}
	n.Place("a.ipynb", findings)
	if next, err := replace(n, "z", "zz"); err != nil && !bytes.ContainsAny(n.Text(), "z") {
		t.Fatalf("the same text is refused: %v", err)
	} else if err == nil && bytes.Count(n.Raw(), []byte(`\u007`)) == 0 && !bytes.Equal(withoutZ(next.Raw()), withoutZ(n.Raw())) && allLines(n) {
		t.Fatalf("%q became %q", n.Raw(), next.Raw())
	}
	if next, err := replace(n, "a", "b\nc"); err == nil && !json.Valid(bytes.TrimPrefix(next.Raw(), []byte("\ufeff"))) {
		t.Fatalf("%q is not JSON", next.Raw())
	}
}

func withoutZ(raw []byte) []byte { return bytes.ReplaceAll(raw, []byte("z"), nil) }

// allLines reports whether no list of strings is cut elsewhere than Jupyter cuts it, or spaced unevenly.
func allLines(n *Notebook) bool {
	for _, c := range n.cells {
		for i, s := range c.strings {
			line, last := n.raw[s.Start:s.End], i == len(c.strings)-1
			var text string
			_ = json.Unmarshal([]byte(`"`+string(line)+`"`), &text)
			if c.list > 0 && (strings.Contains(strings.TrimSuffix(text, "\n"), "\n") ||
				!last && (!strings.HasSuffix(text, "\n") || string(n.raw[s.End:c.strings[i+1].Start]) != n.glue(c, style{}))) {
				return false
			}
		}
	}
	return true
}

// FuzzOpen takes its input as a file, and as the code of two cells.
func FuzzOpen(f *testing.F) {
	f.Add(`{"cells": []}`)
	f.Add("z = 'é<'\nz(z)\r\n%time z")
	for raw := range badFiles {
		f.Add(raw)
	}
	for _, tt := range cellTests {
		f.Add(tt.source)
		f.Add(string(ofCode(tt.source)))
	}
	f.Fuzz(func(t *testing.T, input string) {
		for _, raw := range [][]byte{[]byte(input), ofCode(input, input)} {
			if n, err := Open(raw); err == nil {
				check(t, n)
			}
		}
	})
}
