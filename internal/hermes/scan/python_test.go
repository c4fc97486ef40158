package scan

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/tools/txtar"

	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
)

var update = flag.Bool("update", false, "rewrite the marks and golden files in testdata/python/cases")

// TestPython runs the archives in testdata/python/cases. In an archive, each
// top-level folder is a plugin written for the host in testdata/python/host.txtar.
//
// A line lists its findings from left to right, and any other finding fails:
//
//	# want SEVERITY RULE EFFECT [fixable] ["part of the wording"]
//
// The marks are cut off before the check. FILE.fixed is what fix makes of FILE;
// a file without one must stay as it is. Every plugin is tried in each way of saving it.
//
// Every plugin is also executed on both trees. With an error it must do something else on the new one,
// with neither an error nor a warning the same, and its rewrite may lose nothing.
//
// The archives keep-old, drop-old, new-host and window hold the marks and golden files of those modes.
// The plugins of the others are fixed in the other modes too, and judged by executing them.
func TestPython(t *testing.T) {
	t.Parallel()
	for _, path := range archivePaths(t) {
		name := strings.TrimSuffix(filepath.Base(path), ".txtar")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			host := startHost(t)
			archive, cases := readCases(t, path)
			own := modeOf(name)
			for _, c := range cases {
				t.Run(c.name, func(t *testing.T) {
					if *update {
						c.updateGoldens(t, host, own)
					}
					for _, s := range savings() {
						if !t.Run(s.name, func(t *testing.T) { c.run(t, host, own, s) }) {
							break
						}
					}
					for _, m := range append(modes(), modeOf("window")) {
						if own.name == "fix" && m.fix != engine.Plain {
							t.Run(m.name, func(t *testing.T) { c.runOther(t, host, m) })
						}
					}
				})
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

// cautious starts the name of a case that works on both trees and is reported all the same, by design.
const cautious = "cautious-"

// golden is the suffix of a golden file.
const golden = ".fixed"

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
	paths, err := filepath.Glob("../../../testdata/python/cases/*.txtar")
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
		if strings.HasSuffix(file, golden) {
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
	saved := s.save(t, c.sources)
	if s.name == "tabs" && maps.Equal(saved, c.sources) {
		return // with no indentation to go by, a new block gets spaces
	}
	dir := host.install(t, saved)
	result := host.check(t, dir, m)
	c.compareFindings(t, result.findings)

	goldens := s.save(t, c.goldens)
	for name := range c.sources {
		if got, want := result.rewritten[name], goldens[name+golden]; got != want {
			t.Errorf("%s is rewritten to:\n%s\nwant (go test -update stores the above):\n%s", name, got, want)
		}
	}
	for _, f := range result.findings {
		if f.Rule == finding.Unparsed && host.run(t, host.install(t, plugin{"__init__.py": saved[f.File]}), oldTree).Raised == "" {
			t.Errorf("Python reads %s, and we do not", f.File)
		}
		if f.Rule == finding.Unparsed && f.File == "__init__.py" {
			return
		}
	}

	promised := host.promises(t, dir, m)
	old, now := promised[bothTree], host.run(t, dir, newTree)
	// A test that the old path is gone fails on the old tree by design.
	for line := range strings.Lines(old.Printed) {
		if test, failed := strings.CutSuffix(line, " FAILED\n"); failed {
			old.Printed = strings.Replace(old.Printed, line, test+" passed\n", 1)
		}
	}
	switch errors := slices.ContainsFunc(result.findings, breaks); {
	case errors && now == old && !m.window && !strings.HasPrefix(c.name, cautious):
		t.Errorf("an error is reported, but both trees give %+v", old)
	case !errors && now != old && !slices.ContainsFunc(result.findings, doubts):
		t.Errorf("no error is reported, but the old tree gives\n%+v\nand the new\n%+v", old, now)
	}
	c.tryRewrite(t, host, dir, m, result)
}

// breaks reports whether a finding says that the plugin runs worse on the new tree.
func breaks(f finding.Finding) bool { return f.Severity == finding.Error && f.Effect != finding.Types }

// doubts reports whether a finding says that it may.
func doubts(f finding.Finding) bool {
	return f.Severity == finding.Warning && f.Effect != finding.Types
}

// runOther executes what another mode makes of a plugin.
func (c *pythonCase) runOther(t *testing.T, host *testHost, m mode) {
	dir := host.install(t, savings()[0].save(t, c.sources))
	c.tryRewrite(t, host, dir, m, host.check(t, dir, m))
}

// tryRewrite writes a result and tests that it keeps the promises. Where work is left for a person,
// it takes back the one for the new tree: there the plugin must only lose nothing that worked.
func (c *pythonCase) tryRewrite(t *testing.T, host *testHost, dir string, m mode, result checked) {
	t.Helper()
	if len(result.rewritten) == 0 {
		return
	}
	host.skipped = c.testsToMend(result.findings)
	defer func() { host.skipped = nil }()
	promised := host.promises(t, dir, m)
	old, before := promised[bothTree], host.run(t, dir, newTree)
	left := host.apply(t, dir, m, result.rewritten)
	if slices.ContainsFunc(result.findings, func(f finding.Finding) bool { return breaks(f) && !f.Fixable && f.Rule != finding.Stub }) && !slices.ContainsFunc(left, breaks) {
		t.Error("fix leaves an error, and the next check is silent")
	}
	if slices.ContainsFunc(result.findings, func(f finding.Finding) bool { return !f.Fixable && (breaks(f) || doubts(f)) }) {
		delete(promised, newTree)
		after := host.run(t, dir, newTree)
		lost := before.Raised == "" && after.Raised != ""
		for line := range strings.Lines(before.Printed) {
			lost = lost || strings.Contains("\n"+old.Printed, "\n"+line) && !strings.Contains("\n"+after.Printed, "\n"+line)
		}
		if lost {
			t.Errorf("on the new tree the plugin did\n%+v\nand once fixed\n%+v", before, after)
		}
	}
	if slices.ContainsFunc(result.findings, func(f finding.Finding) bool { return f.Rule == finding.Member || f.Rule == finding.Signature }) {
		delete(promised, bothTree) // a class cannot be in both forms at once
	}
	host.verify(t, dir, promised)
	if m.fix == engine.KeepOld {
		host.dropAgain(t, dir, promised)
	}
}

// testsToMend returns the test functions with a patch that fix reports and leaves to a person.
// The code that they test is rewritten all the same.
func (c *pythonCase) testsToMend(findings []finding.Finding) (names []string) {
	for _, f := range findings {
		if f.Rule == finding.Patch && breaks(f) && !f.Fixable {
			above := strings.Join(strings.Split(c.sources[f.File], "\n")[:f.Line], "\n")
			if defs := regexp.MustCompile(`(?m)^def (\w+)`).FindAllStringSubmatch(above, -1); len(defs) > 0 {
				names = append(names, defs[len(defs)-1][1])
			}
		}
	}
	return names
}

func markOf(f finding.Finding) string {
	mark := fmt.Sprintf("%s %s %s", f.Severity, f.Rule, f.Effect)
	if f.Fixable {
		mark += " fixable"
	}
	return mark
}

func holds(mark string, f finding.Finding) bool {
	want, part, _ := strings.Cut(mark, ` "`)
	return markOf(f) == want && strings.Contains(wording(f), strings.TrimSuffix(part, `"`))
}

func (c *pythonCase) compareFindings(t *testing.T, findings []finding.Finding) {
	t.Helper()
	left := maps.Clone(c.wants)
	for _, f := range findings {
		got := markOf(f)
		if !f.Fixable && f.Rule == finding.Moved && f.Decline == "" {
			t.Errorf("%s:%d: declined without a reason", f.File, f.Line)
		}
		at := place{f.File, f.Line}
		if len(left[at]) == 0 {
			t.Errorf("%s:%d: unexpected %s: %s", f.File, f.Line, got, wording(f))
			continue
		}
		if !holds(left[at][0], f) {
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

// updateGoldens also writes the marks anew, but for those that still hold.
func (c *pythonCase) updateGoldens(t *testing.T, host *testHost, m mode) {
	clear(c.goldens)
	result := host.check(t, host.install(t, savings()[0].save(t, c.sources)), m)
	marks := map[place][]string{}
	for _, f := range result.findings {
		at, mark := place{f.File, f.Line}, markOf(f)
		if old := c.wants[at]; len(old) > len(marks[at]) && holds(old[len(marks[at])], f) {
			mark = old[len(marks[at])]
		} else if f.Decline != "" && f.Rule == finding.Moved {
			mark += ` "` + strings.Join(strings.Fields(f.Reason)[:min(7, len(strings.Fields(f.Reason)))], " ") + `"`
		}
		marks[at] = append(marks[at], mark)
	}
	c.wants = marks
	for name, text := range c.sources {
		lines := strings.Split(text, "\n")
		for i := range lines {
			lines[i] = strings.Join(append(lines[i:i+1:i+1], marks[place{name, i + 1}]...), "  # want ")
		}
		c.marked[name] = strings.Join(lines, "\n")
	}
	for name, text := range result.rewritten {
		if strings.Contains(text, latin1) {
			var err error
			text, err = charmap.ISO8859_1.NewDecoder().String(text)
			must(t, err)
		}
		c.goldens[name+golden] = text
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

// TestPythonRoundTrip tests that --keep-old and then --drop-old give what a plain fix gives.
func TestPythonRoundTrip(t *testing.T) {
	host := startHost(t)
	for _, source := range []string{
		"from acme.db import connect, tasks, fetch as f, closing  # noqa: F401\nprint(connect(), tasks(), f(), closing())\n",
		"def f():\n    from acme.db import (\n        # why\n        connect,  # how\n\n        closing,\n    )\n    print(connect(), closing())\nf()\n",
		"from acme import db\nprint(db.connect(), hasattr(db, 'closing'), db.tasks())\n",
		"import runner\nimport importlib\nw = importlib.import_module('acme.watch')\nprint(runner.run(), w.arm())\n",
		"from acme.watch import arm, status\nprint(arm(), status())\n",
	} {
		dir, keep := host.install(t, plugin{"__init__.py": source}), modeOf("keep-old")
		promised, want := host.promises(t, dir, keep), host.check(t, dir, modes()[0]).rewritten
		host.apply(t, dir, keep, host.check(t, dir, keep).rewritten)
		if got := host.dropAgain(t, dir, promised); len(want) == 0 || !maps.Equal(got, want) {
			t.Errorf("got %q\nwant %q", got, want)
		}
	}
}

// TestPythonOlderHosts tests what each mode says and does about hosts from before a move.
func TestPythonOlderHosts(t *testing.T) {
	const (
		moved    = "from acme.db import connect\n"
		fallback = "try:\n    from acme.storage import connect\nexcept ImportError:\n    from acme.db import connect\n"
	)
	type outcome struct{ errors, rewritten, dropsOld bool }
	host := startHost(t)
	for _, c := range []struct {
		name, source string
		mode         mode
		want         outcome
	}{
		{"plain", moved, mode{}, outcome{true, true, true}},
		{"standard library", "from acme.db import json\n", mode{}, outcome{true, true, false}},
		{"keep", moved, mode{fix: engine.KeepOld}, outcome{true, true, false}},
		{"keep on the old host", moved, mode{fix: engine.KeepOld, host: oldTree}, outcome{true, true, false}},
		{"drop on the old host", fallback, mode{fix: engine.DropOld, host: oldTree}, outcome{}},
		{"drop on the new host", fallback, mode{fix: engine.DropOld, host: newTree}, outcome{rewritten: true}},
		{"plain in the window", fallback, mode{host: bothTree, window: true}, outcome{errors: true}},
	} {
		result := host.check(t, host.install(t, plugin{"a.py": c.source}), c.mode)
		got := outcome{
			finding.Count(result.findings, finding.Error) > 0, len(result.rewritten) > 0,
			slices.ContainsFunc(result.findings, func(f finding.Finding) bool { return f.DropsOld }),
		}
		if got != c.want {
			t.Errorf("%s: got %+v, want %+v: %+v", c.name, got, c.want, result.findings)
		}
	}
}
