package pyrunner

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/hermes-compat/hermes-compat/internal/hermes/checkout"
	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
)

func TestImportsAsHermesDoes(t *testing.T) {
	hermes := files{"tools/__init__.py": "OWNER = 'hermes'", "late.py": "OWNER = 'hermes'"}.write(t, tempDir(t))
	p := start(t, files{"tools.py": "OWNER = 'plugin'", "sub/deep.py": "from ..tools import OWNER", "__init__.py": `
import os, signal, sys, importlib.resources
here = os.path.dirname(__file__)
assert __name__ == "hermes_plugins.my_plugin" and __path__ == [here]
assert sys.modules["hermes_plugins"].__path__ == []
assert not {here, "", os.getcwd()} & set(sys.path)
assert (importlib.resources.files(__name__) / "tools.py").is_file()
signal.signal(signal.SIGTERM, signal.SIG_DFL)
import late
assert os.path.dirname(late.__file__) == sys.path[0]
sys.path.insert(0, here)
import tools as core
def register(ctx):
    from .sub.deep import OWNER
    assert (core.OWNER, OWNER) == ("hermes", "plugin")
`}, func(p *plugin) { p.runner = New(&checkout.Checkout{Dir: hermes}, nil) }).ok()
	equal(t, p.Against, "checkout")
	for _, dir := range []string{hermes, p.load.Dir} {
		found, _ := filepath.Glob(filepath.Join(dir, "__pycache__"))
		equal(t, found, nil)
	}
}

func TestFailures(t *testing.T) {
	for name, test := range map[string]struct {
		source files
		want   protocol.Failure // Message is a prefix
	}{
		"no package":  {files{"x.py": ""}, protocol.Failure{Stage: "import", Message: "No __init__.py in my-plugin"}},
		"no register": {files{"__init__.py": ""}, protocol.Failure{Stage: "register", Message: "no register() function"}},
		"bare sibling": {
			files{"__init__.py": "\nimport schemas", "schemas.py": ""},
			protocol.Failure{Stage: "import", Class: "ModuleNotFoundError", Message: "No module named 'schemas'", File: "__init__.py", Line: 2, Missing: "schemas"},
		},
		"name": {
			files{"__init__.py": "from .a import b", "a/b.py": "\n\nfrom json import gone"},
			protocol.Failure{Stage: "import", Class: "ImportError", Message: "cannot import name 'gone'", File: "a/b.py", Line: 3, Missing: "json.gone"},
		},
		"wrapped attribute": {
			files{"__init__.py": "import json\ndef register(ctx):\n try: json.gone\n except Exception as e: raise RuntimeError('old') from e"},
			protocol.Failure{Stage: "register", Class: "RuntimeError", Message: "old", File: "__init__.py", Line: 4, Missing: "json.gone"},
		},
		"syntax": {
			files{"__init__.py": "from . import x", "x.py": "\ndef ("},
			protocol.Failure{Stage: "import", Class: "SyntaxError", Message: "invalid syntax", File: "x.py", Line: 2},
		},
		"exit": {
			files{"__init__.py": "def register(ctx):\n ctx.register_hook('pre_llm_call', print)\n raise SystemExit(3)"},
			protocol.Failure{Stage: "register", Class: "SystemExit", Message: "SystemExit(3) raised", File: "__init__.py", Line: 3},
		},
		"unprintable": {
			files{"__init__.py": "class E(Exception):\n def __str__(self): return 1\nraise E"},
			protocol.Failure{Stage: "import", Class: "E", Message: "(its text", File: "__init__.py", Line: 3},
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := start(t, test.source)
			if p.Failure == nil || len(p.Hooks) > 0 {
				t.Fatalf("got %+v", p.Loaded)
			}
			got := *p.Failure
			if strings.HasPrefix(got.Message, test.want.Message) {
				got.Message = test.want.Message
			}
			if got.Class != "" && (!strings.Contains(got.Detail, "Traceback") || strings.Contains(got.Detail, "loader.py")) {
				t.Errorf("the traceback is %q", got.Detail)
			}
			got.Detail = ""
			equal(t, got, test.want)
		})
	}
}

func TestEntryPoints(t *testing.T) {
	const source = "def register(ctx): ctx.register_command('module', str)\ndef setup(ctx): ctx.register_command('function', str)"
	for entry, want := range map[string]string{"installed": "module", "installed:setup": "function"} {
		p := start(t, files{"installed.py": source}, func(p *plugin) {
			p.load.EntryPoint, p.env = entry, []string{"PYTHONPATH=" + p.load.Dir}
		}).ok()
		equal(t, p.Commands[0].Name, want)
	}
}

const provider = `
from agent.memory_provider import MemoryProvider
class Notes(MemoryProvider):
    name = "notes"
    def is_available(self): return "yes"
    def initialize(self, session_id, **kwargs): return object()
    def get_tool_schemas(self): return [{"type": "function", "function": {"name": "recall"}}]
    def sync_turn(self, user, assistant, *, session_id=""): self.last = user + assistant + session_id
    async def prefetch(self, query, *, session_id=""): return self.last
`

func asMemory(p *plugin) {
	p.load.Memory, p.load.Kind, p.load.Module = true, "exclusive", "_hermes_user_memory.my-plugin"
}

func TestMemoryProvider(t *testing.T) {
	for name, register := range map[string]string{
		"registered":     "def register(ctx): ctx.register_memory_provider(Notes())",
		"first subclass": "",
		"after an error": "def register(ctx): raise KeyError('oops')",
	} {
		t.Run(name, func(t *testing.T) {
			p := start(t, files{"__init__.py": provider + register, "extra.py": "print('extra ran')\n1/0"}, asMemory).ok()
			equal(t, p.Memory.Name, "notes")
			methods := p.Memory.Methods
			equal(t, p.call(methods["is_available"], nil), "true")
			equal(t, p.call(methods["initialize"], map[string]any{"session_id": "s"}), "null")
			equal(t, p.call(methods["get_tool_schemas"], nil), `[{"name":"recall"}]`)
			equal(t, p.call(methods["sync_turn"], map[string]any{"session_id": "c", "messages": nil}, "a", "b"), "null")
			equal(t, p.call(methods["prefetch"], nil, "q"), `"abc"`)
			contains(t, p.output(), "extra ran")
			warnings := strings.Join(p.Warnings, "\n")
			contains(t, warnings, "extra.py failed")
			equal(t, strings.Contains(warnings, "oops"), strings.Contains(register, "oops"))
		})
	}
}

func TestMemoryProviderNamesTheTrueCause(t *testing.T) {
	p := start(t, files{"__init__.py": "from .store import Notes", "store.py": "import absent_package"}, asMemory)
	equal(t, []string{p.Failure.File, p.Failure.Missing}, []string{"store.py", "absent_package"})
	p = start(t, files{"__init__.py": "from agent.memory_provider import MemoryProvider"}, asMemory)
	contains(t, p.Failure.Message, "no provider instance")
}

func TestModelProvider(t *testing.T) {
	as := func(p *plugin) { p.load.Kind, p.load.Module = "model-provider", "_hermes_user_provider_my_plugin" }
	p := loaded(t, `
from providers import register_provider, get_provider_profile
from providers.base import ProviderProfile
register_provider(ProviderProfile(name="acme"))
assert get_provider_profile("acme")
`, as)
	equal(t, p.Extensions, []protocol.Extension{{Point: "model_provider", Name: "acme"}})
	contains(t, start(t, files{"__init__.py": ""}, as).Failure.Message, "register_provider")
}

func TestPlaceholdersAreReported(t *testing.T) {
	p := loaded(t, "from run_agent import AIAgent\ndef register(ctx): AIAgent()")
	equal(t, p.Against, "stand-in")
	equal(t, p.Inconclusive, []string{"run_agent.AIAgent"})
}

func TestStartUpImportsNothingSlow(t *testing.T) {
	loaded(t, `
import sys
def register(ctx):
    ctx.register_tool("t", "s", {"parameters": {}}, lambda args: "")
    ctx.register_hook("pre_llm_call", lambda model: None)
    slow = {"asyncio", "inspect", "traceback", "argparse", "dataclasses", "logging", "socket", "subprocess"} & set(sys.modules)
    assert not slow, slow
`, onTrial)
}
