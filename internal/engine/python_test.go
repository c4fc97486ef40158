package engine

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/tools/txtar"

	"github.com/hermes-compat/hermes-compat/internal/finding"
)

var update = flag.Bool("update", false, "rewrite the golden files in testdata/python/cases")

// TestPython runs the archives in testdata/python/cases. In an archive, each
// top-level folder is a plugin written for the host in testdata/python/host.txtar.
//
// A line lists its findings from left to right, and any other finding fails:
//
//	# want SEVERITY RULE EFFECT [fixable] ["part of the wording"]
//
// The marks are cut off before the check. FILE.fixed is what fix makes of FILE;
// a file without one must stay as it is. A plugin that is rewritten, or has no
// finding, is also executed, and every plugin is tried in each way of saving it.
func TestPython(t *testing.T) {
	host := startHost(t)
	for _, path := range archivePaths(t) {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			archive, cases := readCases(t, path)
			for _, c := range cases {
				for _, m := range modes() {
					t.Run(c.name+"/"+m.name, func(t *testing.T) {
						if *update {
							c.updateGoldens(t, host, m)
						}
						for _, s := range savings() {
							if !t.Run(s.name, func(t *testing.T) { c.run(t, host, m, s) }) {
								break
							}
						}
					})
				}
			}
			if *update {
				archive.Files = nil
				for _, c := range cases {
					archive.Files = append(archive.Files, c.archived()...)
				}
				must(t, os.WriteFile(path, txtar.Format(archive), 0o644))
			}
		})
	}
}

// A saving is one way to store a text in a file. Findings and rewrites must not depend on it.
type saving struct {
	name   string
	change func(text string) string
}

func savings() []saving {
	return []saving{
		{"lf", func(s string) string { return s }},
		{"crlf", strings.NewReplacer("\n", "\r\n").Replace},
		{"cr", strings.NewReplacer("\n", "\r").Replace},
		{"tabs", strings.NewReplacer("    ", "\t").Replace},
		{"no-final-newline", func(s string) string { return strings.TrimSuffix(s, "\n") }},
		{"bom", func(s string) string {
			if strings.Contains(s, latin1) {
				return s // Python refuses a byte order mark before another coding
			}
			return "\ufeff" + s
		}},
	}
}

// latin1 is the declaration that makes a case's file be stored in that encoding.
const latin1 = "coding: latin-1"

func (s saving) save(t failer, files plugin) plugin {
	t.Helper()
	saved := plugin{}
	for name, text := range files {
		text = s.change(text)
		if strings.Contains(text, latin1) {
			var err error
			text, err = charmap.ISO8859_1.NewEncoder().String(text)
			must(t, err)
		}
		saved[name] = text
	}
	return saved
}

// pythonCase is one plugin of an archive.
type pythonCase struct {
	name string
	// marked holds its files as the archive has them, and sources the same without the marks.
	marked, sources plugin
	wants           map[place][]string
	goldens         plugin
}

type place struct {
	file string
	line int
}

func archivePaths(t testing.TB) []string {
	t.Helper()
	paths, err := filepath.Glob("testdata/python/cases/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases found: %v", err)
	}
	return paths
}

func readCases(t testing.TB, path string) (archive *txtar.Archive, cases []*pythonCase) {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	must(t, err)
	for _, f := range archive.Files {
		name, file, _ := strings.Cut(f.Name, "/")
		if len(cases) == 0 || cases[len(cases)-1].name != name {
			cases = append(cases, &pythonCase{name: name, marked: plugin{}, sources: plugin{}, wants: map[place][]string{}, goldens: plugin{}})
		}
		c := cases[len(cases)-1]
		if slices.ContainsFunc(modes(), func(m mode) bool { return strings.HasSuffix(file, m.golden) }) {
			c.goldens[file] = string(f.Data)
			continue
		}
		lines := strings.Split(string(f.Data), "\n")
		for i, line := range lines {
			if parts := strings.Split(line, "  # want "); len(parts) > 1 {
				lines[i], c.wants[place{file, i + 1}] = parts[0], parts[1:]
			}
		}
		c.marked[file], c.sources[file] = string(f.Data), strings.Join(lines, "\n")
	}
	return archive, cases
}

func (c *pythonCase) run(t *testing.T, host *testHost, m mode, s saving) {
	dir := host.install(t, s.save(t, c.sources))
	result := host.check(t, dir, m)
	c.compareFindings(t, result.findings)

	goldens := s.save(t, c.goldens)
	for name := range c.sources {
		if got, want := result.rewritten[name], goldens[name+m.golden]; got != want {
			t.Errorf("%s is rewritten to:\n%s\nwant (go test -update stores the above):\n%s", name, got, want)
		}
	}
	if len(result.findings) > 0 && len(result.rewritten) == 0 {
		return
	}

	promised := host.promises(t, dir, m)
	breaks := slices.ContainsFunc(result.findings, func(f finding.Finding) bool { return f.Fixable && f.Effect != finding.Types })
	if breaks && host.run(t, dir, newTree) == promised[newTree] {
		t.Error("the original works on the new tree too, so running the rewrite would show nothing")
	}
	host.apply(t, dir, m, result.rewritten)
	host.verify(t, dir, promised)
}

func (c *pythonCase) compareFindings(t *testing.T, findings []finding.Finding) {
	t.Helper()
	left := maps.Clone(c.wants)
	for _, f := range findings {
		got := fmt.Sprintf("%s %s %s", f.Severity, f.Rule, f.Effect)
		if f.Fixable {
			got += " fixable"
		} else if f.Rule == finding.Moved && f.Reason == "" {
			t.Errorf("%s:%d: declined without a reason", f.File, f.Line)
		}
		at := place{f.File, f.Line}
		if len(left[at]) == 0 {
			t.Errorf("%s:%d: unexpected %s: %s", f.File, f.Line, got, wording(f))
			continue
		}
		want, part, _ := strings.Cut(left[at][0], ` "`)
		if got != want || !strings.Contains(wording(f), strings.TrimSuffix(part, `"`)) {
			t.Errorf("%s:%d: got %s: %s\nwant %s", f.File, f.Line, got, wording(f), left[at][0])
		}
		left[at] = left[at][1:]
	}
	for at, wants := range left {
		for _, want := range wants {
			t.Errorf("%s:%d: missing %s", at.file, at.line, want)
		}
	}
}

func (c *pythonCase) updateGoldens(t *testing.T, host *testHost, m mode) {
	maps.DeleteFunc(c.goldens, func(name, _ string) bool { return strings.HasSuffix(name, m.golden) })
	for name, text := range host.check(t, host.install(t, savings()[0].save(t, c.sources)), m).rewritten {
		if strings.Contains(text, latin1) {
			var err error
			text, err = charmap.ISO8859_1.NewDecoder().String(text)
			must(t, err)
		}
		c.goldens[name+m.golden] = text
	}
}

// archived returns the case's files, each followed by its golden files.
func (c *pythonCase) archived() (files []txtar.File) {
	all := maps.Clone(c.marked)
	maps.Copy(all, c.goldens)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		files = append(files, txtar.File{Name: c.name + "/" + name, Data: []byte(all[name])})
	}
	return files
}

// TestPythonUnreadable covers bytes that an archive cannot hold. Whatever they hide, they are never clean.
func TestPythonUnreadable(t *testing.T) {
	host := startHost(t)
	for name, content := range map[string]string{
		"nul":            "x = 1\x00\n",
		"not-utf-8":      "x = '\xf6'\n",
		"unknown-coding": "# coding: klingon\nx = 1\n",
		"utf-16":         "\xff\xfex\x00=\x001\x00",
	} {
		t.Run(name, func(t *testing.T) {
			got := host.check(t, host.install(t, plugin{"a.py": content}), modes()[0]).findings
			if len(got) != 1 || got[0].Rule != finding.Unparsed || got[0].Severity != finding.Error {
				t.Errorf("got %+v, want one unparsed error", got)
			}
		})
	}
}

func TestPythonLinks(t *testing.T) {
	const broken = "from acme.db import connect\n"
	host := startHost(t)
	outside := host.install(t, plugin{"shared.py": broken})
	dir := host.install(t, plugin{"own.py": broken})
	for link, target := range map[string]string{"leaves.py": filepath.Join(outside, "shared.py"), "again.py": "own.py"} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Skipf("cannot make links: %v", err)
		}
	}
	result := host.check(t, dir, modes()[0])
	c := pythonCase{wants: map[place][]string{
		{"leaves.py", 1}: {`error moved load "a link leads to this file from outside"`},
		{"own.py", 1}:    {"error moved load fixable"},
	}}
	c.compareFindings(t, result.findings)
	if want := (plugin{"own.py": "from acme.storage import connect\n"}); !maps.Equal(result.rewritten, want) {
		t.Errorf("rewritten: %q, want %q", result.rewritten, want)
	}
}
