package scan

import (
	"errors"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
	"pgregory.net/rapid"

	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	golang "github.com/hermes-compat/hermes-compat/internal/golang/analyze"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// TestGo runs the archives in testdata/go/cases. In an archive, each top-level folder is
// the module example.com/app, written for the library in testdata/go/library.txtar.
//
// Marks and golden files are those of [TestPython], except that a mark starts with "//".
// A rewritten module must type-check: without the old names, unless an error is left.
func TestGo(t *testing.T) {
	host, library := startGoHost(t)
	paths, err := filepath.Glob("../../../testdata/go/cases/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases found: %v", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			archive, cases := readGoCases(t, path)
			archive.Files = nil
			for _, c := range cases {
				if *update {
					clear(c.goldens)
					for name, text := range host.check(t, host.install(t, c.sources), modes()[0]).rewritten {
						c.goldens[name+".fixed"] = text
					}
					archive.Files = append(archive.Files, c.archived()...)
				}
				for _, s := range goSavings() {
					if !t.Run(c.name+"/"+s.name, func(t *testing.T) { runGoCase(t, host, library, c, s) }) {
						break
					}
				}
			}
			if *update {
				must(t, os.WriteFile(path, txtar.Format(archive), 0o644))
			}
		})
	}
}

func goSavings() []saving {
	return slices.DeleteFunc(savings(), func(s saving) bool { return s.name != "lf" && s.name != "crlf" && s.name != "bom" })
}

// startGoHost returns a host with the Go and the Python manifest, and the files of the Go library.
func startGoHost(t *testing.T) (*testHost, plugin) {
	t.Helper()
	archive, err := txtar.ParseFile("../../../testdata/go/library.txtar")
	must(t, err)
	library := plugin{}
	for _, f := range archive.Files {
		library[f.Name] = string(f.Data)
	}
	m, err := manifest.Parse("moves.yaml", []byte(library["moves.yaml"]))
	must(t, err)
	_, python := loadHost(t)
	moves, err := manifest.Chain(m, python.Manifests()[0])
	must(t, err)
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	t.Setenv("GOMODCACHE", filepath.Join(dir, "empty"))
	return &testHost{dir: dir, moves: moves}, library
}

const goMod = "module example.com/app\n\ngo 1.21\n\nrequire acme.dev v1.0.0\n"

func readGoCases(t *testing.T, path string) (*txtar.Archive, []*pythonCase) {
	t.Helper()
	archive, cases := readCases(t, path)
	for _, c := range cases {
		for name, text := range c.sources {
			lines := strings.Split(text, "\n")
			for i, line := range lines {
				if parts := strings.Split(line, "  // want "); len(parts) > 1 {
					lines[i], c.wants[place{name, i + 1}] = parts[0], parts[1:]
				}
			}
			c.sources[name] = strings.Join(lines, "\n")
		}
		if c.sources["go.mod"] == "" {
			c.sources["go.mod"] = goMod
		}
	}
	return archive, cases
}

func runGoCase(t *testing.T, host *testHost, library plugin, c *pythonCase, s saving) {
	sources := s.save(t, c.sources)
	for name := range sources {
		if path.Base(name) == "go.mod" {
			sources[name] = c.sources[name] // the go command refuses a byte order mark there
		}
	}
	dir := host.install(t, sources)
	result := host.check(t, dir, modes()[0])
	c.compareFindings(t, result.findings)
	goldens := s.save(t, c.goldens)
	for name := range sources {
		if got, want := result.rewritten[name], goldens[name+".fixed"]; got != want {
			t.Errorf("%s is rewritten to:\n%s\nwant (go test -update stores the above):\n%s", name, got, want)
		}
		if after, ok := c.goldens[name+".fixed"]; ok && isFormatted(c.sources[name]) && !isFormatted(after) {
			t.Errorf("%s is no longer as gofmt would have it", name)
		}
	}
	if len(result.rewritten) == 0 {
		return
	}
	if err := typeCheck(library, sources, true); err != nil {
		t.Fatalf("the original must type-check while the old names exist: %v", err)
	}
	host.apply(t, dir, modes()[0], result.rewritten)
	maps.Copy(sources, result.rewritten)
	left := host.check(t, dir, modes()[0]).findings
	if slices.ContainsFunc(left, func(f finding.Finding) bool { return f.Fixable }) {
		t.Errorf("a finding is still fixable after the fix: %+v", left)
	}
	if err := typeCheck(library, sources, finding.Count(left, finding.Error) > 0); err != nil {
		t.Errorf("after the fix: %v", err)
	}
}

func isFormatted(src string) bool {
	formatted, err := format.Source([]byte(src))
	return err == nil && string(formatted) == src
}

// typeCheck checks each package of a module, with all build tags at once. The library's files called old.go count only withOld.
func typeCheck(library, module plugin, withOld bool) error {
	w := &world{fset: token.NewFileSet(), files: map[string][]*ast.File{}, packages: map[string]*types.Package{}}
	all := maps.Clone(library)
	for name, text := range module {
		if !strings.Contains("/"+name, "/vendor/") && !strings.Contains("/"+name, "/testdata/") {
			all["example.com/app/"+name] = text
		}
	}
	for name, text := range all {
		if path.Ext(name) != ".go" || path.Base(name) == "old.go" && !withOld {
			continue
		}
		file, err := parser.ParseFile(w.fset, name, text, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		key := path.Dir(name)
		if strings.HasSuffix(file.Name.Name, "_test") {
			key += "_test"
		}
		w.files[key] = append(w.files[key], file)
	}
	for key := range w.files {
		if strings.HasPrefix(key, "example.com/app") {
			if _, err := w.Import(key); err != nil {
				return err
			}
		}
	}
	return nil
}

// world imports packages from parsed files.
type world struct {
	fset     *token.FileSet
	files    map[string][]*ast.File
	packages map[string]*types.Package
}

func (w *world) Import(path string) (*types.Package, error) {
	switch pkg, started := w.packages[path]; {
	case pkg != nil:
		return pkg, nil
	case started:
		return nil, errors.New("import cycle")
	case w.files[path] == nil:
		return nil, errors.New("no such package")
	}
	w.packages[path] = nil
	pkg, err := (&types.Config{Importer: w, FakeImportC: true}).Check(path, w.fset, w.files[path], nil)
	w.packages[path] = pkg
	return pkg, err
}

// TestGoImportProperties fixes generated import declarations. It takes the flags of [TestFixProperties].
func TestGoImportProperties(t *testing.T) {
	setUnlessGiven(t, map[string]string{"rapid.seed": "1", "rapid.checks": "300", "rapid.nofailfile": "true"})
	host, library := startGoHost(t)
	file := filepath.Join(host.install(t, plugin{"go.mod": goMod}), "a.go")
	checker := golang.New(resolve.New(host.moves, manifest.Go))
	check := func(src []byte) (findings []finding.Finding, after []byte) {
		f := engine.File{File: walk.File{Path: file, Name: file}}
		if f.Examine(checker, src, true); f.Rewrite != nil {
			after = f.Rewrite.After
		}
		return f.Findings, after
	}
	rapid.Check(t, func(t *rapid.T) {
		imports, uses, comments := generateImports(t)
		const head, tail = "// Package app  is odd.\npackage app\n\n", "\nvar last = 1\n"
		src, ending := head+imports+"\n"+uses+tail, tail
		if rapid.Bool().Draw(t, "formatted") {
			for range 3 { // gofmt does not always settle at once
				formatted, err := format.Source([]byte(src))
				must(t, err)
				src = string(formatted)
			}
		} else {
			ending = "\nvar  last=1"
			src = strings.Replace(src, tail, ending, 1)
		}
		s := rapid.SampledFrom(goSavings()).Draw(t, "saving")
		findings, saved := check([]byte(s.change(src)))
		after := strings.ReplaceAll(strings.TrimPrefix(string(saved), "\ufeff"), "\r", "")
		t.Logf("before:\n%s\nafter:\n%s", src, after)

		left, _ := check(saved)
		switch {
		case saved == nil || len(left) > 0:
			t.Fatalf("not fixed in full: %+v, then %+v", findings, left)
		case s.change(after) != string(saved):
			t.Fatalf("it is no longer saved as %s: %q", s.name, saved)
		case !strings.HasPrefix(after, head) || !strings.HasSuffix(after, ending):
			t.Fatalf("bytes around the rewrite changed")
		case isFormatted(src) && !isFormatted(after):
			t.Fatalf("it is no longer as gofmt would have it")
		}
		for _, comment := range comments {
			if strings.Count(after, comment) != strings.Count(src, comment) {
				t.Fatalf("the comment %s is lost or doubled", comment)
			}
		}
		must(t, typeCheck(library, plugin{"a.go": after}, false))
	})
}

// generateImports draws import declarations, a use of each import, and the words in their comments.
func generateImports(t *rapid.T) (imports, uses string, comments []string) {
	oneIn := func(n int) bool { return rapid.IntRange(1, n).Draw(t, "chance") == n }
	comment := func(forms ...string) string {
		if !oneIn(4) {
			return ""
		}
		comments = append(comments, fmt.Sprintf("note%dx", len(comments)))
		return fmt.Sprintf(rapid.SampledFrom(forms).Draw(t, "form"), comments[len(comments)-1])
	}
	moved := []string{"acme.dev/util:Open", "acme.dev/util:Open,Stay", "acme.dev/util:Open,Read", "acme.dev/legacy:Run", "acme.dev/util:Read"}
	others := []string{"fmt:Println", "os:Exit", "acme.dev/store:Open", "acme.dev/ptr:Nil", "acme.dev/box:Make", "acme.dev/modern:Run"}
	chosen := []string{rapid.SampledFrom(moved).Draw(t, "moved")}
	if chosen[0] != moved[3] && oneIn(2) {
		chosen = append(chosen, moved[3])
	}
	chosen = append(chosen, rapid.SliceOfDistinct(rapid.SampledFrom(others), rapid.ID).Draw(t, "others")...)

	inBlock := false
	end := func() string { return comment(" // %s", " /* %s */", " /* %s\n*/") + "\n" }
	for i, entry := range rapid.Permutation(chosen).Draw(t, "order") {
		importPath, names, _ := strings.Cut(entry, ":")
		name, spec := path.Base(importPath), fmt.Sprintf("%q", importPath)
		if oneIn(5) {
			name = fmt.Sprint("alias", i)
			spec = name + " " + comment("/* %s */ ") + spec
		}
		for member := range strings.SplitSeq(names, ",") {
			uses += "var _ = " + name + "." + member + "\n"
		}
		if oneIn(3) {
			imports += "\n"
		}
		if !inBlock {
			imports += comment("// %s\n", "// %s\n\n") + "import " + comment("/* %s */ ")
			if inBlock = !oneIn(3); !inBlock {
				imports += spec + end()
				continue
			}
			imports += "(" + end()
		}
		imports += comment("\t// %s\n", "\t// %s\n\n", "\t/* %s\n\t */\n") + "\t" + comment("/* %s */ ") + spec + end()
		if i == len(chosen)-1 || oneIn(6) {
			imports += comment("\t// %s\n", "\n\t// %s\n") + ")" + end()
			inBlock = false
		}
	}
	return imports, uses, comments
}
