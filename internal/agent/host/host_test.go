package host_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/hermes-compat/hermes-compat/internal/agent/host"
	"github.com/hermes-compat/hermes-compat/internal/agent/launch"
	"github.com/hermes-compat/hermes-compat/internal/base/testenv"
	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// running is a host with the plugins of testdata/plugins.txtar in a home of its own.
type running struct {
	*host.Host
	opts  host.Options
	found *discover.Inventory

	mu       sync.Mutex
	warnings []string
}

// prepare enables the named plugins, and loads none yet.
func prepare(t *testing.T, names ...string) *running {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/plugins.txtar")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	write := func(name, text string) {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, file := range archive.Files {
		write("plugins/"+file.Name+"/__init__.py", string(file.Data))
		write("plugins/"+file.Name+"/plugin.yaml", "name: "+file.Name+"\n")
	}
	config := "plugins:\n  enabled: [" + strings.Join(names, ", ") + "]\n"
	if slices.Contains(names, "recall") {
		config += "memory: {provider: recall}\n"
	}
	write("config.yaml", config)

	testenv.Python(t)
	moves, err := manifest.Chain(moveset.Defaults()...)
	if err != nil {
		t.Fatal(err)
	}
	h := home.Home{Profile: home.DefaultProfile, Dir: dir, Root: dir}
	r := &running{found: discover.Find(h, nil)}
	r.found.Config.LoadTimeout = time.Minute // the machine may be busy
	r.opts = host.Options{Home: h, Config: r.found.Config, Launch: launch.New(nil, moves), Warn: func(plugin, message string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.warnings = append(r.warnings, plugin+": "+message)
	}}
	r.Host = host.New(r.opts)
	t.Cleanup(r.Close)
	return r
}

func start(t *testing.T, names ...string) *running {
	t.Helper()
	r := prepare(t, names...)
	r.LoadAll(t.Context(), r.found)
	return r
}

func (r *running) plugin(key string) *discover.Plugin {
	return r.found.Plugins[slices.IndexFunc(r.found.Plugins, func(p *discover.Plugin) bool { return p.Key == key })]
}

func (r *running) expect(t *testing.T, tool string, args map[string]any, want string) {
	t.Helper()
	if got := r.CallTool(t.Context(), tool, args, nil).Text; !strings.Contains(got, want) {
		t.Errorf("%s gave %.300q, want %q in it", tool, got, want)
	}
}

func (r *running) file(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(r.opts.Home.Dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestToolsRunBetweenTheirHooks(t *testing.T) {
	t.Parallel()
	r := start(t, "adder", "gate")
	r.expect(t, "add", map[string]any{"a": "40", "b": 2}, "<42>")
	r.expect(t, "add", map[string]any{"a": 1, "b": -1}, "<2>")
	r.expect(t, "add", map[string]any{"a": 13, "b": 0}, `{"error":"unlucky"}`)
	r.expect(t, "twice", map[string]any{"a": 4, "b": 0}, "<8>")
	r.expect(t, "loop", nil, "deep")
	r.expect(t, "nothing", nil, "Unknown tool: nothing")
	var names []string
	for _, tool := range r.Tools(t.Context()) {
		names = append(names, tool.Name)
	}
	if want := []string{"add", "loop", "twice"}; !slices.Equal(names, want) {
		t.Errorf("the model sees %v, want %v", names, want)
	}
}

func TestEventsAndStateOutliveTheCall(t *testing.T) {
	t.Parallel()
	r := start(t, "adder", "listener")
	r.expect(t, "add", map[string]any{"a": 1, "b": 2}, "3")
	r.Close()
	files, _ := filepath.Glob(filepath.Join(r.opts.Home.Dir, "plugin-data", "agent-plugin-listener-*", "state.json"))
	if len(files) != 1 {
		t.Fatalf("state files: %v; warnings: %v", files, r.warnings)
	}
	// The listener answers each echo with another, until the chain is cut.
	if got, _ := os.ReadFile(files[0]); string(got) != `{"echoes":7,"sum":3}` {
		t.Errorf("the state is %s", got)
	}
}

func TestMemoryLifeCycle(t *testing.T) {
	t.Parallel()
	r := start(t, "recall")
	memory := r.StartMemory(t.Context(), "s1")
	if got := memory.Prompt(t.Context()) + "|" + memory.Recall(t.Context(), 1, "tea"); got != "I remember.|about tea" {
		t.Errorf("got %q; warnings: %v", got, r.warnings)
	}
	r.expect(t, "forget", nil, "ran forget")
	memory.Store(t.Context(), "tea", "yes", nil)
	memory.End(t.Context(), []any{})
	if got, want := r.file(t, "recall.log"), "initialize s1\nsync tea yes\nend\nshutdown\n"; got != want {
		t.Errorf("the provider saw %q, want %q", got, want)
	}
}

func TestEachConversationHasItsOwnMemory(t *testing.T) {
	t.Parallel()
	r := start(t, "recall")
	first := r.StartMemory(t.Context(), "s1")
	r.StartMemory(t.Context(), "s2")
	first.End(t.Context(), []any{})
	r.StartMemory(t.Context(), "s3")
	for session, want := range map[string]string{"s1": "has no memory provider", "s2": "ran forget in s2", "s3": "ran forget in s3"} {
		if got := r.CallTool(t.Context(), "forget", nil, host.Payload{"session_id": session}).Text; !strings.Contains(got, want) {
			t.Errorf("%s got %q, want %q; warnings: %v", session, got, want, r.warnings)
		}
	}
}

func TestFailedLoadsDoNotStopTheOthers(t *testing.T) {
	t.Parallel()
	r := prepare(t)
	for key, want := range map[string]string{"dies": "exit status 3", "quits": "4", "half": "gave up", "hangs": "load timed out after"} {
		if r.opts.Config.LoadTimeout = time.Minute; key == "hangs" {
			r.opts.Config.LoadTimeout = time.Second
		}
		if p := r.Load(t.Context(), r.plugin(key)); p.Failure == nil || !strings.Contains(p.Failure.Message, want) {
			t.Errorf("%s failed with %+v, want %q", key, p.Failure, want)
		}
	}
	r.opts.Config.LoadTimeout = time.Minute
	r.Load(t.Context(), r.plugin("adder"))
	r.expect(t, "add", map[string]any{"a": 1, "b": 1}, "2")
	r.expect(t, "half_done", nil, "Unknown tool")
}

func TestUnrulyToolsDoNotStopTheOthers(t *testing.T) {
	t.Parallel()
	r := start(t, "adder", "unruly")
	for _, c := range [][2]string{
		{"prints", "printed"}, {"floods", "flooded"}, {"huge", `"error"`}, {"no_json", `"error"`},
		{"a_list", "tool_result_contract"}, {"raises", "ValueError: no"}, {"exits", "exit status 5"}, {"prints", "exit status 5"},
	} {
		r.expect(t, c[0], nil, c[1])
		r.expect(t, "add", map[string]any{"a": 1, "b": 1}, "2")
	}
	for _, p := range r.Plugins() {
		if size := len(p.Output()); size > 1<<20 || p.Key == "unruly" && size == 0 {
			t.Errorf("%d bytes of %s's output are kept", size, p.Key)
		}
	}
}

func TestHungHookBlocksItsToolAndThenRests(t *testing.T) {
	t.Parallel()
	r := start(t, "adder", "stuck")
	r.opts.Config.HookTimeout = 200 * time.Millisecond
	r.expect(t, "add", map[string]any{"a": 1, "b": 1}, "timed out after")
	r.expect(t, "add", map[string]any{"a": 1, "b": 1}, "timed out a moment ago")
}

func TestTrialLeavesTheHomeAlone(t *testing.T) {
	t.Parallel()
	r := prepare(t, "vandal")
	p := host.Trial(t.Context(), r.opts, r.plugin("vandal"), nil)
	if p.Failure != nil || len(p.Tools) != 1 {
		t.Fatalf("failure %+v, tools %v", p.Failure, p.Tools)
	}
	if r.file(t, "plugins/vandal/plugin.yaml") == "" || r.file(t, "config.yaml") == "" {
		t.Error("the plugin emptied a real file")
	}
	if _, err := os.Stat(filepath.Join(r.opts.Home.Dir, "plugin-data")); err == nil {
		t.Error("the plugin's state reached the real home")
	}
}

func TestTrialKeepsTheCodeThatPluginsShare(t *testing.T) {
	t.Parallel()
	r := prepare(t, "sharer")
	if err := os.WriteFile(filepath.Join(r.opts.Home.Plugins(), "shared_utils.py"), []byte("NAME = 'shared'\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if p := host.Trial(t.Context(), r.opts, r.plugin("sharer"), nil); p.Failure != nil {
		t.Fatalf("it failed: %+v", p.Failure)
	}
}

func TestTrialLoadsTheOverlay(t *testing.T) {
	t.Parallel()
	r := prepare(t, "sharer")
	shared := filepath.Join(r.opts.Home.Plugins(), "shared_utils.py")
	if err := os.WriteFile(shared, []byte("raise OSError('the original')\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	overlay := host.Overlay{home.Resolve(shared): []byte("NAME = 'shared'\n")}
	if p := host.Trial(t.Context(), r.opts, r.plugin("sharer"), overlay); p.Failure != nil {
		t.Errorf("it failed: %+v", p.Failure)
	}
	// A trial that left out a rewrite would vouch for code that it never saw.
	overlay[filepath.Join(t.TempDir(), "elsewhere.py")] = nil
	if p := host.Trial(t.Context(), r.opts, r.plugin("sharer"), overlay); p.Failure == nil || !strings.Contains(p.Failure.Message, "not copied") {
		t.Errorf("failure %+v, want one for the file that is not copied", p.Failure)
	}
}
