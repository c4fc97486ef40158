package explain

import (
	"slices"
	"strings"
	"testing"

	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/manifest"
)

func TestSubjects(t *testing.T) {
	const traceback = `Traceback (most recent call last):
  File "x.py", line 2, in <module>
    from new import f
ModuleNotFoundError: No module named 'new'

During handling of the above exception, another exception occurred:
ImportError: cannot import name 'f' from 'a.b' (/srv/a/b.py). Did you mean: 'g'?`
	for text, want := range map[string]string{
		"a.b.f":   "a.b.f",
		"`a.b:f`": "a.b:f",
		"a.f()":   "a.f",
		traceback: "a.b:f",
		"Failed to load plugin 'p': cannot import name f from a.b":                         "a.b:f",
		"cannot import name 'f' from partially initialized module 'a.b' (most likely due)": "a.b:f",
		"ModuleNotFoundError: No module named 'a.b'; 'a' is not a package":                 "a.b",
		"AttributeError: module 'a.b' has no attribute 'f'. Did you mean: 'g'?":            "a.b:f",
		"<module 'a.b' from '/my code/b.py'> does not have the attribute 'f'":              "a.b:f",
		"from a.b import (f as g,\n h,)  # comment":                                        "a.b:f a.b:h",
		"from a.b import *":                   "a.b",
		"import a.b as c, d":                  "a.b d",
		"'Agent' object has no attribute 'f'": "",
		"cannot import name":                  "",
		"module a has no attribute":           "",
		"from a":                              "",
		" ":                                   "",
	} {
		if got := subjects(text); !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("subjects(%q) = %q, want %q", text, got, want)
		}
	}
}

func defaults(tb testing.TB) *manifest.Set {
	tb.Helper()
	set, err := manifest.Chain(moveset.Defaults()...)
	if err != nil {
		tb.Fatal(err)
	}
	return set
}

func TestAnswers(t *testing.T) {
	set := defaults(t)
	for question, want := range map[string]string{
		"acp_adapter.edit_approval.FutureTimeout": "write:     from concurrent.futures import TimeoutError as FutureTimeout\n",
		"cli:concurrent":                       "write:     import concurrent.futures\n",
		"cli.rich_box.ROUNDED":                 "write:     import rich.box as rich_box\n",
		"kanban_db.connect":                    "hermes_cli.kanban_db.connect moved to hermes_cli.kanban_db_connect.connect\n",
		"gateway.startup_watchdog.arm":         "write:     from hermes_startup_watchdog import arm\n",
		"from gateway import startup_watchdog": "write:     import hermes_startup_watchdog\n",
		"hermes_cli.web_server.PtyBridge":      "but needs a change by hand\n  consider:",
		"gateway.status":                       "lost 2 names:\n  gateway.status.clear_planned_stop_marker (removed)\n",
		"json":                                 "old paths end in json",
		"tools.approval._lock":                 "is listed as still working",
		"tools.approval_context":               "tools.approval_context is a new path",
		"tools.mcp_tool._make_tool_handler":    "supported: ctx.call_mcp\n",
	} {
		if got, known, err := Answer(set, question); err != nil || !known || !strings.Contains(got, want) {
			t.Errorf("Answer(%q) = %v, %v and\n%s\nwant %q in it", question, known, err, got, want)
		}
	}
}

func TestUnknownNames(t *testing.T) {
	set := defaults(t)
	for question, want := range map[string]string{
		"tools.aproval":                        "did you mean tools.approval?",
		"tools.aproval.set_currnt_session_key": "did you mean tools.approval.set_current_session_key?",
		"elsewhere.connect_closing":            "did you mean hermes_cli.kanban_db.connect_closing?",
		// That a submodule is still there says nothing about the names in it.
		"tools.mcp_tool._nobody_knows":     "is not listed",
		"gateway.startup_watchdog:a;b\x1b": `a;b\x1b is not listed`,
	} {
		got, known, err := Answer(set, question)
		if err != nil || known || !strings.Contains(got, want) || !strings.Contains(got, "silence is no proof") {
			t.Errorf("Answer(%q) = %v, %v and\n%s\nwant %q in it", question, known, err, got, want)
		}
	}
}

func FuzzAnswer(f *testing.F) {
	set := defaults(f)
	for _, seed := range []string{"cli:json", "cannot import name 'a' from 'cli'", "module a from b has no attribute c", "from a import b, c"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, question string) {
		text, _, err := Answer(set, question)
		if (err == nil) == (text == "") || strings.ContainsFunc(text, func(r rune) bool { return r < ' ' && r != '\n' }) {
			t.Errorf("Answer(%q) = %q, %v", question, text, err)
		}
	})
}
