package pyrunner

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/hermes-compat/hermes-compat/internal/base/testenv"
	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// patience is how long a test waits for what must happen, before it calls that a hang.
const patience = time.Minute

// shared is a Runner on the stand-in, prepared once.
var shared *Runner

func TestMain(m *testing.M) {
	os.Exit(func() int {
		cache, err := os.MkdirTemp("", "pyrunner-test-")
		if err != nil {
			log.Fatal(err)
		}
		defer func() { _ = os.RemoveAll(cache) }()
		_ = os.Setenv("XDG_CACHE_HOME", cache)
		moves, err := manifest.Chain(moveset.Defaults()...)
		if err != nil {
			log.Fatal(err)
		}
		shared = New(nil, moves)
		// It finds Python once, before any test changes the environment. A failure shows in the tests that need it.
		_, _ = shared.Command(context.Background())
		return m.Run()
	}())
}

// files maps names to contents.
type files map[string]string

func (f files) write(t *testing.T, dir string) string {
	t.Helper()
	for name, text := range f {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(text), 0o700))
	}
	return dir
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tempDir(t *testing.T) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	return dir
}

// plugin is a running plugin, and the test's side of its line.
type plugin struct {
	protocol.Loaded
	t      *testing.T
	runner *Runner
	load   protocol.Load
	env    []string
	before func(*exec.Cmd)

	cmd    *exec.Cmd
	conn   *jsonrpc2.Conn
	stderr string

	mu    sync.Mutex
	state map[string]json.RawMessage
	asked []string
}

// start loads a plugin. Each option may change the request or the process first.
func start(t *testing.T, source files, options ...func(*plugin)) *plugin {
	t.Helper()
	testenv.Python(t)
	home := tempDir(t)
	p := &plugin{t: t, runner: shared, stderr: filepath.Join(home, "stderr"), state: map[string]json.RawMessage{}}
	p.load = protocol.Load{
		Protocol: protocol.Version, Key: "my-plugin", Name: "my-plugin", Kind: "standalone", Source: "user", Profile: "default",
		Dir: source.write(t, filepath.Join(home, "my-plugin")), Module: "hermes_plugins.my_plugin", Home: home, DataDir: filepath.Join(home, "data"),
	}
	for _, option := range options {
		option(p)
	}
	cmd, failure := p.runner.Command(t.Context())
	if failure != nil {
		t.Fatal(failure.Message)
	}
	stderr, err := os.Create(p.stderr)
	must(t, err)
	p.cmd, cmd.Dir, cmd.Stderr = cmd, home, stderr
	cmd.Env = append(append(cmd.Env, "HOME="+home, "HERMES_HOME="+home, "TMPDIR="+home), p.env...)
	if p.before != nil {
		p.before(cmd)
	}
	in, err := cmd.StdinPipe()
	must(t, err)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	var stray strings.Builder
	p.conn = jsonrpc2.NewConn(context.Background(), protocol.NewStream(out, in, &stray),
		jsonrpc2.AsyncHandler(jsonrpc2.HandlerWithError(p.serve)), jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		<-p.conn.DisconnectNotify()
		_ = stderr.Close()
		if stray.Len() > 0 {
			t.Errorf("the line carried something other than messages: %.200s", stray.String())
		}
	})
	if err := p.request(protocol.MethodLoad, p.load, &p.Loaded); err != nil {
		t.Fatalf("%v\n%s", err, p.output())
	}
	return p
}

// loaded starts a plugin that must load, from the text of its __init__.py.
func loaded(t *testing.T, source string, options ...func(*plugin)) *plugin {
	t.Helper()
	return start(t, files{"__init__.py": source}, options...).ok()
}

func (p *plugin) ok() *plugin {
	p.t.Helper()
	if p.Failure != nil {
		p.t.Fatalf("it did not load: %+v", *p.Failure)
	}
	return p
}

func (p *plugin) output() string {
	text, _ := os.ReadFile(p.stderr)
	return string(text)
}

func (p *plugin) request(method string, params, result any) error {
	ctx, cancel := context.WithTimeout(p.t.Context(), patience)
	defer cancel()
	return p.conn.Call(ctx, method, params, result)
}

// call returns a callback's result as JSON, or its error after "raised ".
func (p *plugin) call(id int, kwargs map[string]any, args ...any) string {
	var result json.RawMessage
	switch err := p.request(protocol.MethodCall, protocol.Call{ID: id, Args: args, Kwargs: kwargs}, &result).(type) { //nolint:errorlint // never wrapped
	case nil:
		return string(result)
	case *jsonrpc2.Error:
		return "raised " + err.Message
	default:
		return fmt.Sprint("no answer: ", err)
	}
}

func (p *plugin) serve(_ context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) (any, error) {
	var pair protocol.Pair
	if err := json.Unmarshal(*request.Params, &pair); err != nil {
		return nil, err
	}
	if request.Method == protocol.MethodDispatch {
		for _, tool := range p.Tools {
			if tool.Name == pair.Key {
				return json.RawMessage(p.call(tool.ID, nil, pair.Value)), nil
			}
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.asked = append(p.asked, request.Method+" "+string(*request.Params))
	switch request.Method {
	case protocol.MethodSetState:
		p.state[pair.Key] = pair.Value
	case protocol.MethodGetState:
		return protocol.Pair{Key: pair.Key, Value: p.state[pair.Key]}, nil
	case protocol.MethodEmit:
		return 2, nil
	case protocol.MethodHasPlugin:
		return pair.Key == "friend", nil
	case protocol.MethodInject:
		return nil, fmt.Errorf("the queue is closed")
	case protocol.MethodComplete:
		return protocol.Completed{Text: "```json\n{\"n\": 1}\n```", Model: "m"}, nil
	}
	return nil, nil
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if g, w := fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", want); g != w {
		t.Errorf("got  %.2000s\nwant %s", g, w)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%.2000s", part, text)
		}
	}
}

// raises is a Python function for plugins under test.
const raises = `
def raises(kind, function, *args, **kwargs):
    try:
        function(*args, **kwargs)
    except kind:
        return
    raise AssertionError(f"no {kind.__name__} for {args} {kwargs}")
`

func onTrial(p *plugin) { p.load.Trial = p.load.Home }
