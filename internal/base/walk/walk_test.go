package walk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o644))
}

// enter makes a folder of files ("name", "name=content") and links
// ("name->target"), and works in it.
func enter(t *testing.T, spec string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	t.Chdir(dir)
	for item := range strings.FieldsSeq(spec) {
		if name, target, ok := strings.Cut(item, "->"); ok {
			must(t, os.MkdirAll(filepath.Dir(name), 0o755))
			if err := os.Symlink(target, name); err != nil {
				t.Skip(err)
			}
		} else {
			name, content, _ := strings.Cut(item, "=")
			put(t, name, content)
		}
	}
	return dir
}

// found describes a walk for Python files: "name" is a file, "name^" one that is
// outside, "name(reason)" is skipped and "name!" is a problem.
func found(t *testing.T, exclude []string, paths ...string) string {
	t.Helper()
	tree, err := Find(paths, Options{
		Exclude: exclude,
		Want:    func(name string) bool { return strings.HasSuffix(name, ".py") },
		SkipDir: func(name string) bool { return name == "testdata" },
	})
	must(t, err)
	var words []string
	for _, f := range tree.Files {
		if f.Outside {
			f.Name += "^"
		}
		words = append(words, f.Name)
	}
	for _, s := range tree.Skipped {
		words = append(words, s.Name+"("+strings.Fields(s.Reason)[0]+")")
	}
	for _, p := range tree.Problems {
		words = append(words, p.Name+"!")
	}
	return strings.Join(words, " ")
}

func TestFind(t *testing.T) {
	for _, tt := range []struct{ name, tree, paths, exclude, want string }{
		{"sorted", "b.py a/z.py a.py a-b.py .hid/c.py x.txt", ".", "", ".hid/c.py a-b.py a.py a/z.py b.py"},
		{"once", "p/a.py p/s/b.py", "p/s/b.py p/s ./p/ p", "", "p/a.py p/s/b.py"},
		{"no paths", "a.py", "", "", ""},
		{"silent skips", ".git/a.py .hg/a.py __pycache__/a.py", ".", "", ""},
		{
			"environments", "e/pyvenv.cfg e/CACHEDIR.TAG e/a.py c/conda-meta/x lib/site-packages/a.py .tox/a.py env/a.py build/a.py", ".", "",
			"build/a.py env/a.py .tox(environment) c(environment) e(environment) lib/site-packages(environment)",
		},
		{
			"vendored and others", "_vendor/a.py Third_Party/a.py c/CACHEDIR.TAG testdata/a.py", ".", "",
			"Third_Party(vendored) _vendor(vendored) c(cache) testdata(not)",
		},
		{
			"given is taken", ".gitignore=*.py a.py b.py script vendor/c.py e/pyvenv.cfg e/d.py", ". a.py script vendor e", "a.py",
			"a.py e/d.py script vendor/c.py b.py(ignored)",
		},
		{"gitignore above", ".gitignore=*.py p/a.py", "p", "", "p/a.py"},
		{"nested repository", ".gitignore=*.py a.py p/.git/HEAD p/a.py", ".", "", "p/a.py a.py(ignored)"},
		{"exclude by name", "p/t_a.py p/t_b.py p/gen/c.py", "p", "t_*.py !t_b.py gen/", "p/t_b.py p/gen(excluded) p/t_a.py(excluded)"},
		{"exclude by path", "p/a/x.py p/b/x.py p/c/a/x.py", "p", "/a ./p/b", "p/c/a/x.py p/a(excluded) p/b(excluded)"},
		{"own name first", "a->z z/x.py b.py->z/x.py", ".", "", "z/x.py"},
		{"loops", "p/x.py p/self->. p/s/up->.. p/top->../ p/k->k other.py", "p", "", "p/x.py p/top(link)"},
		{"loop outside", "p/l->../a a/x.py a/l->../b b/y.py b/l->../a", "p", "", "p/l/l/y.py^ p/l/x.py^"},
		{"links out", "p/one->../src/one p/f.py->../src/f.py src/one/a.py src/f.py", "p", "", "p/f.py^ p/one/a.py^"},
		{"link given", "p/one->../src/one src/one/a.py", "p p/one", "", "p/one/a.py"},
		{"link to skipped", "lib->vendor/lib vendor/lib/a.py v->e e/pyvenv.cfg", ".", "", "lib/a.py e(environment) vendor(vendored)"},
		{"dangling", "a.py->gone b->gone c.py->c.py d.py->gone", ".", "d.py", "d.py(excluded) a.py! c.py!"},
		{"taken, then excluded from a given folder", "p/a.py l.py->p/a.py", ". p", "/a.py", "p/a.py"},
		{"ignored, then given", ".gitignore=a.py p/a.py p/b.py l.py->p/a.py", ". p p/a.py", "", "p/a.py p/b.py"},
		{"link to an ignored file", ".gitignore=a.py a.py k.py->a.py l.py->a.py", ".", "", "k.py"},
		{"link to an unwanted file", "script k.py->script l.py->script", ".", "", "k.py"},
		{"file link before its folder", "p/a.py->../s/a.py p/z->../s s/a.py s/b.py", "p", "", "p/a.py^ p/z/b.py^"},
		{"excluded link before its folder", "p/x.py->../s/a.py p/z->../s p/zz.py->../s/a.py s/a.py", "p", "x.py", "p/z/a.py^"},
		{"up from a link", "l->a/b a/b/x.py a/y.py z.py", "l/..", "", "a/b/x.py a/y.py"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			enter(t, tt.tree)
			if got := found(t, strings.Fields(tt.exclude), strings.Fields(tt.paths)...); got != tt.want {
				t.Errorf("\n got %s\nwant %s", got, tt.want)
			}
		})
	}
}

func TestNamesAndRoots(t *testing.T) {
	dir := enter(t, "top/p/a.py top/q/b.py top/c.py alias->top/p")
	top := filepath.Join(dir, "top")
	t.Chdir(filepath.Join(dir, "alias"))
	for path, want := range map[string]string{
		"..":                        "../c.py ../q/b.py a.py",
		"../..":                     "../c.py ../q/b.py a.py",
		"../p":                      "a.py",
		top:                         "../c.py ../q/b.py a.py",
		filepath.Join(dir, "alias"): "a.py",
	} {
		if got := found(t, nil, path); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
	for root, paths := range map[string][]string{"top/p": {"a.py"}, "top": {"a.py", ".", ".."}} {
		tree, err := Find(paths, Options{})
		must(t, err)
		want := File{Path: filepath.Join(top, "p", "a.py"), Name: "a.py", Root: filepath.Join(dir, root), Given: len(paths) == 1}
		if got := tree.Files[len(tree.Files)-1]; got.Way() != want.Path || (File{got.Path, got.Name, got.Root, got.Project, got.Given, got.Outside, nil, ""}) != want {
			t.Errorf("%v: got %v, want %v", paths, got, want)
		}
	}
}

func TestBadInput(t *testing.T) {
	enter(t, "a.py dangling->gone")
	for _, path := range []string{"gone", "dangling", "", "gone/.."} {
		if _, err := Find([]string{".", path}, Options{}); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), path) {
			t.Errorf("path %q: got %v", path, err)
		}
	}
	for _, pattern := range []string{"", "!", "[a", "[]", `a\`} {
		if _, err := Find([]string{"."}, Options{Exclude: []string{pattern}}); err == nil {
			t.Errorf("the pattern %q was accepted", pattern)
		}
	}
}

func TestRead(t *testing.T) {
	enter(t, "empty five=12345")
	buf := make([]byte, 3, 16)
	got, err := Read("five", buf, 5)
	if string(got) != "12345" || &got[0] != &buf[0] {
		t.Errorf("got %q, %v; want the content, in the given buffer", got, err)
	}
	for _, tt := range []struct {
		path, want string
		limit      int64
		err        error
	}{
		{"five", "12345", 5, nil},
		{"empty", "", 0, nil},
		{"five", "", 4, ErrTooLarge},
		{".", "", 1 << 20, ErrNotRegular},
		{"gone", "", 5, fs.ErrNotExist},
	} {
		if got, err := Read(tt.path, nil, tt.limit); string(got) != tt.want || !errors.Is(err, tt.err) {
			t.Errorf("%v: got %q, %v", tt, got, err)
		}
	}
}

func TestEach(t *testing.T) {
	for _, n := range []int{0, 1, 1000} {
		calls := make([]atomic.Int32, n)
		var workers []*int
		Each(n, func() *int {
			workers = append(workers, new(int))
			return workers[len(workers)-1]
		}, func(count *int, i int) {
			if i == 0 && n > 1 {
				time.Sleep(headStart) // so that the rest is spread
			}
			*count++
			calls[i].Add(1)
		})
		total := 0
		for _, count := range workers {
			total += *count
		}
		if total != n || len(workers) != min(n, runtime.GOMAXPROCS(0)) {
			t.Errorf("n = %d: %d calls on %d workers", n, total, len(workers))
		}
		for i := range calls {
			if got := calls[i].Load(); got != 1 {
				t.Errorf("n = %d: %d calls for %d", n, got, i)
			}
		}
	}
}

// irregular is an entry as Windows lists a reparse point that is no symbolic link.
type irregular struct{ fs.DirEntry }

func (e irregular) Type() fs.FileMode { return e.DirEntry.Type()&fs.ModeDir | fs.ModeIrregular }

func TestIrregularEntries(t *testing.T) {
	enter(t, "p/a.py p/sub/b.py p/junction->../s s/c.py")
	t.Cleanup(func() { readDir = os.ReadDir })
	readDir = func(dir string) ([]fs.DirEntry, error) {
		list, err := os.ReadDir(dir)
		for i, e := range list {
			list[i] = irregular{e}
		}
		return list, err
	}
	if got, want := found(t, nil, "p"), "p/a.py p/junction/c.py^ p/sub/b.py"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
