package scan

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// keptFile is a file of a case before and after fix --keep-old, with the number of references that were rewritten in it.
type keptFile struct {
	before, after string
	references    int
}

// keepAll fixes every case with --keep-old, for an ordinary host and for one that refuses old imports.
func keepAll(t *testing.T) map[string]keptFile {
	t.Helper()
	host, files := startHost(t), map[string]keptFile{}
	for _, path := range archivePaths(t) {
		_, cases := readCases(t, path)
		for _, c := range cases {
			if strings.Contains(c.sources["__init__.py"], latin1) {
				continue // ruff reads only UTF-8
			}
			dir := host.install(t, c.sources)
			for _, m := range []mode{modeOf("keep-old"), modeOf("window")} {
				result := host.check(t, dir, m)
				for name, after := range result.rewritten {
					file := keptFile{before: c.sources[name], after: after}
					for _, f := range result.findings {
						if f.File == name && f.Fixable {
							file.references++
						}
					}
					files[strings.Join([]string{m.name, filepath.Base(path), c.name, name}, "/")] = file
				}
			}
		}
	}
	return files
}

// TestKeepOldIsShort tests that a file gets at most one helper, and three lines for each reference.
func TestKeepOldIsShort(t *testing.T) {
	t.Parallel()
	helper := regexp.MustCompile(`(?s)def _moved\(.*?raise ImportError[^\n]*`)
	code := regexp.MustCompile(`(?m)^[ \t]*[^\s#]`)
	lines := func(text string) int { return len(code.FindAllString(helper.ReplaceAllString(text, ""), -1)) }
	for name, f := range keepAll(t) {
		helpers := helper.FindAllString(f.after, -1)
		if len(helpers) > 1 || strings.Count(strings.Join(helpers, ""), "\n") >= 9 {
			t.Errorf("%s has more than one helper of nine lines:\n%s", name, f.after)
		}
		if added := lines(f.after) - lines(f.before); added > 3*f.references {
			t.Errorf("%s got %d lines for %d references:\n%s", name, added, f.references, f.after)
		}
	}
}

// TestKeepOldPassesRuff tests that no file gets a finding of a rule that it was clean of.
func TestKeepOldPassesRuff(t *testing.T) {
	t.Parallel()
	ruff, err := exec.LookPath("ruff")
	if err != nil {
		t.Skip("ruff is not on PATH")
	}
	files, before, after := keepAll(t), plugin{}, plugin{}
	for name, f := range files {
		before[name], after[name] = f.before, f.after
	}
	known := lint(t, ruff, before)
	for found, message := range lint(t, ruff, after) {
		if known[found] == "" {
			t.Errorf("%s: %s %s:\n%s", found.file, found.rule, message, after[found.file])
		}
	}
}

type lintKey struct{ file, rule string }

func lint(t *testing.T, ruff string, files plugin) map[lintKey]string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	files.write(t, dir)
	out, err := exec.Command(ruff, "check", "--isolated", "--no-cache", "--exit-zero", "--select=E,F,B", "--line-length=100", "--output-format=json", dir).Output()
	must(t, err)
	var list []struct{ Filename, Code, Message string }
	must(t, json.Unmarshal(out, &list))
	if len(list) == 0 {
		t.Fatal("ruff finds nothing, though many cases are untidy on purpose")
	}
	found := map[lintKey]string{}
	for _, f := range list {
		found[lintKey{filepath.ToSlash(f.Filename[len(dir)+1:]), f.Code}] = f.Message
	}
	return found
}

// TestKeepOldWithNeitherHome tests that a fallback fails as the import would, so that the plugin's own except still works.
func TestKeepOldWithNeitherHome(t *testing.T) {
	t.Parallel()
	host := startHost(t)
	plugin{"acme/__init__.py": "", "acme/db.py": ""}.write(t, filepath.Join(host.dir, "hollow"))
	for _, source := range []string{
		"from acme.db import connect\n",
		"from acme.db import connect, closing as shut\nfrom acme import util\nutil.dial()\n",
		"from acme.watch import arm\n",
		"import runner\n",
	} {
		for _, m := range []mode{modeOf("keep-old"), modeOf("window")} {
			dir := host.install(t, plugin{"__init__.py": source})
			rewritten := host.check(t, dir, m).rewritten
			host.apply(t, dir, m, rewritten)
			for _, tree := range []string{"hollow", noTree} {
				if got := host.run(t, dir, tree); len(rewritten) == 0 || got.Raised != "ImportError" && got.Raised != "ModuleNotFoundError" {
					t.Errorf("%s makes %q of %q, which on the tree %q did %+v", m.name, rewritten, source, tree, got)
				}
			}
		}
	}
}
