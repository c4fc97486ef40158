package scan

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/hermes-compat/hermes-compat/internal/base/testenv"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/hermes/checkout"
	"github.com/hermes-compat/hermes-compat/internal/python/surface"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// failer is what testing.T and rapid.T share.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// TestMain spares the collector: each check leaves a few megabytes of garbage, and little else is alive.
func TestMain(m *testing.M) {
	debug.SetGCPercent(800)
	m.Run()
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// plugin holds the content of each file by its slash-separated name.
type plugin map[string]string

func (p plugin) write(t failer, dir string) {
	t.Helper()
	for name, content := range p {
		path := filepath.Join(dir, filepath.FromSlash(name))
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(content), 0o644))
	}
}

// The trees that a plugin can run on.
const (
	oldTree = "old"
	newTree = "new"
	noTree  = "none" // the host is not installed
	// bothTree has every name at its old and its new home, so that a plugin fixed only in part runs too.
	bothTree = "both"
)

// A mode is a way to run fix, and the trees on which its result must work.
type mode struct {
	name  string
	fix   engine.Mode
	trees []string
	// host names the tree to check against, if any, and window makes that refuse literal old imports.
	host   string
	window bool
}

func modes() []mode {
	return []mode{
		{name: "fix", trees: []string{newTree}},
		{name: "keep-old", fix: engine.KeepOld, trees: []string{newTree, oldTree}},
		{name: "drop-old", fix: engine.DropOld, trees: []string{newTree}},
	}
}

// modeOf returns the mode that the marks and golden files of an archive are for.
func modeOf(archive string) mode {
	if archive == "new-host" {
		return mode{name: archive, trees: []string{newTree}, host: newTree}
	}
	if archive == "window" {
		return mode{name: archive, fix: engine.KeepOld, trees: []string{newTree, oldTree}, host: bothTree, window: true}
	}
	return modes()[max(slices.IndexFunc(modes(), func(m mode) bool { return m.name == archive }), 0)]
}

// loadHost returns the files of the invented host, and its manifest.
func loadHost(t testing.TB) (plugin, *manifest.Set) {
	t.Helper()
	archive, err := txtar.ParseFile("../../../testdata/python/host.txtar")
	must(t, err)
	files := plugin{}
	for _, f := range archive.Files {
		files[f.Name] = string(f.Data)
	}
	m, err := manifest.Parse("moves.yaml", []byte(files["moves.yaml"]))
	must(t, err)
	moves, err := manifest.Chain(m)
	must(t, err)
	return files, moves
}

// testHost is the invented host on disk, with one Python process that loads plugins on it.
type testHost struct {
	dir      string
	moves    *manifest.Set
	requests *json.Encoder
	answers  *json.Decoder
	// skipped names the test functions that are not run.
	skipped []string
}

func startHost(t *testing.T) *testHost {
	t.Helper()
	files, moves := loadHost(t)
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	both := plugin{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if tree, rest, _ := strings.Cut(name, "/"); tree == oldTree || tree == newTree {
			both[rest] += files[name]
		}
	}
	files.write(t, dir)
	both.write(t, filepath.Join(dir, bothTree))

	cmd := exec.Command(testenv.Python(t), "-I", "-B", "../../../testdata/python/run.py")
	cmd.Stderr = os.Stderr
	in, err := cmd.StdinPipe()
	must(t, err)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() {
		must(t, in.Close())
		must(t, cmd.Wait())
	})
	return &testHost{dir: dir, moves: moves, requests: json.NewEncoder(in), answers: json.NewDecoder(out)}
}

// install writes a plugin into a new folder. It goes when t ends, as a check lists the folder's neighbours.
func (h *testHost) install(t failer, p plugin) string {
	t.Helper()
	dir, err := os.MkdirTemp(h.dir, "plugin")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	p.write(t, dir)
	return dir
}

// behaviour is what loading a plugin did.
type behaviour struct{ Printed, Raised, Detail string }

func (h *testHost) run(t failer, dir, tree string) (b behaviour) {
	t.Helper()
	path := []string{filepath.Join(h.dir, tree), filepath.Join(h.dir, "lib")}
	must(t, h.requests.Encode(map[string]any{"folder": dir, "path": path, "skipped": h.skipped}))
	must(t, h.answers.Decode(&b))
	return b
}

// promises returns what the plugin in dir must do on each tree once it is fixed: what it now does
// on the old tree, and without a host the same as now, if it loads there.
func (h *testHost) promises(t failer, dir string, m mode) map[string]behaviour {
	t.Helper()
	original := h.run(t, dir, oldTree)
	if original.Raised != "" || original.Printed == "" {
		t.Fatalf("the original must load on the old tree and print something, but did %+v", original)
	}
	promised := map[string]behaviour{bothTree: original}
	for _, tree := range m.trees {
		promised[tree] = original
	}
	if alone := h.run(t, dir, noTree); alone.Raised == "" {
		promised[noTree] = alone
	}
	return promised
}

// checked is a Result whose files go by their names within the plugin.
type checked struct {
	findings  []finding.Finding
	rewritten plugin
}

// check runs the engine on dir. It fails the test if the engine had to refuse a plan.
func (h *testHost) check(t failer, dir string, m mode) checked {
	t.Helper()
	opts := engine.Options{Paths: []string{dir}, Moves: h.moves, Mode: m.fix, Rewrites: true}
	if m.host != "" {
		opts.Host = NewHost(surface.OpenPython(filepath.Join(h.dir, m.host)), &checkout.Checkout{Window: m.window})
		opts.Host.Name = "acme"
	}
	result, err := Check(opts)
	must(t, err)
	local := func(name string) string {
		_, rest, _ := strings.Cut(name, filepath.Base(dir)+"/")
		return rest
	}
	c := checked{rewritten: plugin{}}
	for _, f := range result.Findings {
		if text := wording(f); strings.Contains(text, "failed its check") || strings.Contains(text, "internal error") {
			t.Fatalf("%s:%d: %s", f.File, f.Line, text)
		}
		f.File = local(f.File)
		c.findings = append(c.findings, f)
	}
	for _, r := range result.Rewrites {
		c.rewritten[local(r.File)] = string(r.After)
	}
	return c
}

// apply writes the rewritten files and returns their findings. It fails the test if a second fix would change any.
func (h *testHost) apply(t failer, dir string, m mode, rewritten plugin) []finding.Finding {
	t.Helper()
	rewritten.write(t, dir)
	again := h.check(t, dir, m)
	for name, content := range again.rewritten {
		t.Fatalf("a second fix changes %s to:\n%s", name, content)
	}
	return again.findings
}

func (h *testHost) verify(t failer, dir string, promised map[string]behaviour) {
	t.Helper()
	for _, tree := range []string{newTree, oldTree, bothTree, noTree} {
		if want, ok := promised[tree]; ok {
			if got := h.run(t, dir, tree); got != want {
				t.Fatalf("on the tree %q the fixed plugin did\n%+v\nwant\n%+v", tree, got, want)
			}
		}
	}
}

// dropAgain removes the fallbacks that --keep-old wrote in dir, tests that the plugin still works, and returns its files.
func (h *testHost) dropAgain(t failer, dir string, promised map[string]behaviour) plugin {
	t.Helper()
	drop := modeOf("drop-old")
	dropped := h.check(t, dir, drop).rewritten
	for name, text := range dropped {
		if strings.Contains(text, "# older ") {
			t.Fatalf("--drop-old leaves a fallback in %s:\n%s", name, text)
		}
	}
	h.apply(t, dir, drop, dropped)
	promised = maps.Clone(promised)
	delete(promised, oldTree)
	h.verify(t, dir, promised)
	return dropped
}

// wording returns all that a finding tells the user.
func wording(f finding.Finding) string { return f.Message + "; " + f.Reason + "; " + f.Advice }
