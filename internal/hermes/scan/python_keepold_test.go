package scan

import (
	"cmp"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// keptFile is a file of a case before and after fix --keep-old.
type keptFile struct {
	before, after string
	// plain is the file after a plain fix, which splits the same statements and leaves the same imports unused.
	plain string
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
			plain := host.check(t, dir, modes()[0]).rewritten
			for _, m := range []mode{modeOf("keep-old"), modeOf("window")} {
				for name, after := range host.check(t, dir, m).rewritten {
					file := keptFile{c.sources[name], after, cmp.Or(plain[name], c.sources[name])}
					files[strings.Join([]string{m.name, filepath.Base(path), c.name, name}, "/")] = file
				}
			}
		}
	}
	return files
}

// TestKeepOldIsTidy tests what a reviewer of the change would see.
func TestKeepOldIsTidy(t *testing.T) {
	t.Parallel()
	files := keepAll(t)
	t.Run("lines", func(t *testing.T) { testLines(t, files) })
	t.Run("ruff", func(t *testing.T) { testRuff(t, files) })
}

// crowded matches the cases in which a statement must first get a line of its own, or a line must be wrapped.
var crowded = regexp.MustCompile(`/(backslashes|one-line-suites|semicolons|shared-lines|aliased|whole-modules|chains|` +
	`not-provable|except-imports-an-unused-name|new-in-the-else|long-names-stay-bracketed)/`)

// testLines tests that a file gets at most one helper, and for each fallback three
// lines more than from a plain fix. Only a further name in the same statement may take a further line.
func testLines(t *testing.T, files map[string]keptFile) {
	helper := regexp.MustCompile(`(?s)def _moved\(.*?raise ImportError[^\n]*`)
	furtherName := regexp.MustCompile(`"\)\n\s+\S+ = _moved\(`)
	code := regexp.MustCompile(`(?m)^[ \t]*[^\s#]`)
	lines := func(text string) int { return len(code.FindAllString(helper.ReplaceAllString(text, ""), -1)) }
	for name, f := range files {
		helpers := helper.FindAllString(f.after, -1)
		if len(helpers) > 1 || strings.Count(strings.Join(helpers, ""), "\n") >= 9 {
			t.Errorf("%s has more than one helper of nine lines:\n%s", name, f.after)
		}
		rest := helper.ReplaceAllString(f.after, "")
		fallbacks := strings.Count(rest, "# older ") + strings.Count(rest, "=True")
		further := len(furtherName.FindAllString(rest, -1))
		if added := lines(f.after) - lines(f.plain); added > 3*fallbacks+further && !crowded.MatchString(name) {
			t.Errorf("%s got %d lines for %d fallbacks:\n%s", name, added, fallbacks, f.after)
		}
	}
}

// testRuff tests that no file gets a finding of a rule that it was clean of.
func testRuff(t *testing.T, files map[string]keptFile) {
	ruff, err := exec.LookPath("ruff")
	if err != nil {
		t.Skip("ruff is not on PATH")
	}
	before, plain, after := plugin{}, plugin{}, plugin{}
	for name, f := range files {
		before[name], plain[name], after[name] = f.before, f.plain, f.after
	}
	known, anyFix := lint(t, ruff, before), lint(t, ruff, plain)
	for found, message := range lint(t, ruff, after) {
		unused := lintKey{found.file, "F401"}
		switch {
		case known[found] != "":
		case found.rule == "F841" && known[unused] != "": // the unused import is now an unused variable
		case (found.rule == "F401" || found.rule == "F811") && anyFix[found] != "": // the old module's import has lost its last use
		case found.rule == "E402" && strings.Contains(found.file, "/backslashes/"): // rewritten in rounds, the first of which places the helper
		default:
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
