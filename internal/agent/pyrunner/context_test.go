package pyrunner

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
)

func TestTools(t *testing.T) {
	p := loaded(t, `
async def later(args, **kwargs): return str(sorted(kwargs))
def register(ctx):
    ctx.register_tool("gone", "s", {}, print).dispose()
    ctx.register_tool("add", "s", {}, print)
    ctx.register_tool("add", "math", {"description": "Adds.", "parameters": {"type": "object"}},
        lambda args, task_id: f"{args['a'] + 1} {task_id}", check_fn=lambda: [])
    handle = ctx.register_tool("later", "s", {}, later, is_async=True)
    ctx.register_command("withdraw", lambda _: handle.dispose())
    assert (handle.kind, handle.key, handle.active) == ("tool", "later", True)
    assert ctx.register_tool("odd", "s", {"parameters": {1, 2}}, print) is None
`)
	if len(p.Tools) != 2 {
		t.Fatalf("got %+v", p.Tools)
	}
	add, later, ids := p.Tools[0], p.Tools[1], map[string]any{"task_id": "t", "session_id": "s"}
	equal(t, []string{add.Name, add.Toolset, add.Description, string(add.Parameters)}, []string{"add", "math", "Adds.", `{"type":"object"}`})
	equal(t, p.call(add.ID, ids, map[string]int{"a": 1}), `"2 t"`)
	equal(t, p.call(add.ID, ids, map[string]int{}), "raised KeyError: 'a'")
	equal(t, p.call(add.Check, nil), "false")
	equal(t, p.call(later.ID, ids, nil), `"['session_id', 'task_id']"`)
	equal(t, p.call(p.Commands[0].ID, nil, ""), "null")
	contains(t, p.call(later.ID, ids, nil), "withdrawn")
	contains(t, strings.Join(p.Warnings, "\n"), "the tool 'odd' is refused")
}

func TestHooksGetWhatTheyDeclare(t *testing.T) {
	p := loaded(t, `import functools
def legacy(a, *, c=0): return [a, c]
@functools.wraps(legacy)
def wrapped(*args, **kwargs): return legacy(*args, **kwargs)
async def everything(**payload): return sorted(payload)
class Object:
    def method(self, b): return b
    def __call__(self, c): return c
def register(ctx):
    for hook in (legacy, wrapped, everything, Object().method, Object(), functools.partial(legacy), lambda a, /: 0):
        ctx.register_hook("pre_llm_call", hook)
    ctx.register_hook("pre_lunch", lambda: None)
    ctx.subscribe("other:event", legacy)
`)
	payload := map[string]any{"a": 1, "b": 2, "c": 3, "self": 4}
	for i, want := range []string{"[1,3]", "[1,3]", `["a","b","c","self"]`, "2", "3", "[1,3]", "raised TypeError"} {
		contains(t, p.call(p.Hooks[i].ID, payload), want)
		equal(t, p.Hooks[i].Legacy, i != 2)
	}
	equal(t, p.Hooks[1], protocol.Callback{ID: p.Hooks[1].ID, Name: "pre_llm_call", Function: "legacy", File: "__init__.py", Line: 2, Legacy: true})
	equal(t, p.Warnings, []string{"registered unknown hook 'pre_lunch'"})
	contains(t, p.call(p.Subscriptions[0].ID, payload), "raised TypeError")
}

func TestValidation(t *testing.T) {
	p := loaded(t, raises+`
def register(ctx):
    raises(AttributeError, getattr, ctx, "register_everything")
    raises(PermissionError, ctx.register_tool, "terminal", "s", {}, print, override=True)
    raises(ValueError, ctx.register_skill, "a:b", __file__)
    raises(FileNotFoundError, ctx.register_skill, "a", __file__ + ".md")
    for key in ("", "a..b", "_a", "model.name", "a/b", "x" * 129, None):
        raises(ValueError, ctx.get_config, key)
        raises(ValueError, ctx.set_config, key, 1)
    raises(ValueError, ctx.emit, "")
    raises(ValueError, ctx.emit, "hermes:x")
    raises(TypeError, ctx.emit, "x", [])
    raises(TypeError, ctx.state.set, "x", object())
    raises(PermissionError, ctx.llm.complete, [], model="other")
    raises(TypeError, ctx.register_platform, "p", "P", print, print, source="mine")
    ctx.register_system_prompt_section("one", lambda facts: facts["text"], max_chars=3)
    for name in ("one", "Two", "-x"):
        raises(ValueError, ctx.register_system_prompt_section, name, "text")
    assert ctx.register_command("/Help", str) is None
    ctx.register_command("/My Command", len)
    ctx.register_skill("guide", __file__, "Reads well.")
`)
	equal(t, p.Commands[0].Name, "my-command")
	equal(t, p.call(p.Commands[0].ID, nil, "abc"), `"3"`)
	equal(t, p.Skills[0].Description, "Reads well.")
	equal(t, p.call(p.PromptSections[0].ID, nil, map[string]string{"text": "abc"}), `"abc"`)
	contains(t, p.call(p.PromptSections[0].ID, nil, map[string]string{"text": "abcd"}), "may have 3")
	p.mu.Lock()
	defer p.mu.Unlock()
	equal(t, p.asked, nil)
}

func TestContextReachesTheHost(t *testing.T) {
	p := loaded(t, raises+`
from concurrent.futures import ThreadPoolExecutor
def register(ctx):
    assert (ctx.plugin_id, ctx.manifest.version, ctx.manifest.tags, ctx.state.path.name) == ("my-plugin", "1.5", [], "state.json")
    assert ctx.get_config("a.b") == 1 and ctx.get_config("a.b.c", "none") == "none"
    ctx.set_config("a.c", [2])
    assert ctx.get_config("a") == {"b": 1, "c": [2]}
    assert ctx.has_capability("tools.override") and ctx.register_tool("t", "s", {}, print, override=True)
    assert ctx.has_plugin("friend") and not ctx.has_plugin("stranger")
    assert ctx.emit("done", {"n": 1}) == 2
    raises(RuntimeError, ctx.inject_message, "hello")
    assert ctx.llm.complete_structured(instructions="i", input=[{"text": "t"}], json_mode=True).parsed == {"n": 1}
    ctx.state.set("null", None)
    assert ctx.state.get("null", 1) is None and ctx.state.get("unset", 1) == 1
    def round_trip(n):
        ctx.state.set(str(n), n)
        return ctx.state.get(str(n))
    assert list(ThreadPoolExecutor(8).map(round_trip, range(50))) == list(range(50))
`, func(p *plugin) {
		p.load.Settings, p.load.Capabilities = map[string]any{"a": map[string]int{"b": 1}}, []string{"tools.override"}
		p.load.Manifest = map[string]any{"version": 1.5, "tags": "odd"}
	})
	p.mu.Lock()
	defer p.mu.Unlock()
	contains(t, strings.Join(p.asked, "\n"), `config.set {"key":"a.c","value":[2]}`, `event.emit {"key":"done","value":{"n":1}}`, `{"content":"t","role":"user"}`)
}

func TestExtensionsAreCheckedAndListed(t *testing.T) {
	p := loaded(t, `
import importlib
POINTS = {
    "image_gen_provider": "agent.image_gen_provider.ImageGenProvider",
    "video_gen_provider": "agent.video_gen_provider.VideoGenProvider",
    "web_search_provider": "agent.web_search_provider.WebSearchProvider",
    "browser_provider": "agent.browser_provider.BrowserProvider",
    "tts_provider": "agent.tts_provider.TTSProvider",
    "transcription_provider": "agent.transcription_provider.TranscriptionProvider",
    "dashboard_auth_provider": "hermes_cli.dashboard_auth.DashboardAuthProvider",
    "terminal_environment_provider": "agent.terminal_env_provider.TerminalEnvironmentProvider",
    "delegation_provider": "agent.delegation_provider.DelegationProvider",
    "secret_source": "agent.secret_sources.base.SecretSource",
    "context_reference": "agent.context_references.ContextReferenceProvider",
    "context_engine": "agent.context_engine.ContextEngine",
    "memory_provider": "agent.memory_provider.MemoryProvider",
    "cron_scheduler": "cron.scheduler_provider.CronScheduler",
}
def register(ctx):
    for point, path in POINTS.items():
        module, _, name = path.rpartition(".")
        base = getattr(importlib.import_module(module), name)
        good = type("Good", (base,), {**dict.fromkeys(base.__abstractmethods__), "name": "mine", "prefix": "mine"})
        method = getattr(ctx, "register_" + point)
        assert method(object()) is None, point
        assert method(good()).kind == point
    ctx.register_platform("mine", "Mine", lambda config: None, lambda: True, emoji="x")
    from gateway.config import Platform
    assert Platform("mine").value == "mine"
`, func(p *plugin) { p.load.Kind = "exclusive" })
	equal(t, []int{len(p.Extensions), len(p.Warnings), len(p.Inconclusive)}, []int{15, 14, 0})
	for _, extension := range p.Extensions {
		equal(t, extension.Name, "mine")
	}
	for _, warning := range p.Warnings {
		contains(t, warning, "object does not inherit from")
	}
}

func TestCLICommand(t *testing.T) {
	p := loaded(t, `
import subprocess, sys
def run(arguments):
    print("n is", 6 // arguments.n)
    subprocess.run([sys.executable, "-c", "print('child')"])
    return arguments.n
def register(ctx):
    ctx.register_cli_command("count", "Counts.", lambda parser: parser.add_argument("n", type=int), run)
`)
	run := func(words ...string) (result protocol.CLIResult) {
		must(t, json.Unmarshal([]byte(p.call(p.CLICommands[0].ID, nil, words)), &result))
		return result
	}
	equal(t, run("3"), protocol.CLIResult{Stdout: "n is 2\nchild\n", Code: 3})
	contains(t, run("--help").Stdout, "usage: hermes count", "Counts.")
	contains(t, run("0").Stderr, "ZeroDivisionError")
	equal(t, []int{run().Code, run("0").Code}, []int{2, 1})
}

func TestCoroutinesShareALoopAndEndAtUnload(t *testing.T) {
	p := loaded(t, `
import asyncio, atexit
def register(ctx):
    async def forever():
        try: await asyncio.Event().wait()
        finally: print("cancelled")
    async def closing(): print("second")
    atexit.register(print, "last")
    ctx.on_unload(closing)
    ctx.on_unload(lambda: print("first") or 1 / 0)
    task = ctx.spawn_task(forever())
    async def leave(args): raise SystemExit(4)
    async def same_loop(args): return str(task.get_loop() is asyncio.get_running_loop())
    async def inner(args): return "inner"
    async def outer(args): return ctx.dispatch_tool("inner", {})
    for tool in (leave, same_loop, outer, inner):
        ctx.register_tool(tool.__name__, "s", {}, tool, is_async=True)
`)
	for i, want := range []string{"raised SystemExit: 4", `"True"`, `"inner"`} {
		equal(t, p.call(p.Tools[i].ID, nil, nil), want)
	}
	must(t, p.request(protocol.MethodShutdown, nil, nil))
	contains(t, strings.ReplaceAll(p.output(), "\r", ""), "cancelled\nfirst\n", "ZeroDivisionError: division by zero\nsecond\nlast\n")
}

func TestCommandKeywords(t *testing.T) {
	p := loaded(t, `
def register(ctx):
    ctx.register_command("plain", lambda source: source)
    ctx.register_command("named", lambda text, *, session_id: session_id)
    ctx.register_command("all", lambda text, **session: sorted(session))
`)
	var got []string
	for _, command := range p.Commands {
		got = append(got, p.call(command.ID, map[string]any{"session_id": "s1"}, "text"))
	}
	equal(t, got, []string{`"text"`, `"s1"`, `"['platform', 'session_id', 'session_key', 'source']"`})
}
