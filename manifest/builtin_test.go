package manifest

import (
	"path/filepath"
	"reflect"
	"testing"
)

func TestTableMatchesItsSources(t *testing.T) {
	sources, err := filepath.Glob("builtin/*.yaml")
	if err != nil || len(sources) != len(sharedBuiltins()) {
		t.Fatalf("%d sources for %d built-in manifests (%v); run go generate", len(sources), len(sharedBuiltins()), err)
	}
	for _, source := range sources {
		want := mustLoad(t, source)
		// Line numbers in reports are also those of "manifest convert NAME".
		if string(want.YAML()) != readSample(t, source) {
			t.Errorf("%s is not in the form that manifest convert writes", source)
		}
		want.File, want.digest = "", newDigest(want.Language, want.Moves)
		if !reflect.DeepEqual(builtin(want.Name), want) {
			t.Errorf("builtin_table.go differs from %s; run go generate", source)
		}
	}
}

func TestHermesMovesBeforeTheSplit(t *testing.T) {
	checkLookups(t, mustIndex(t, builtin("hermes")), map[string]string{
		"gateway.platforms.feishu:FeishuAdapter":         "plugins.platforms.feishu.adapter:FeishuAdapter",
		"gateway.platforms.feishu:_FEISHU_ACK_EMOJI":     "removed",
		"gateway.platforms.feishu_comment":               "plugins.platforms.feishu.feishu_comment",
		"gateway.platforms.base:BasePlatformAdapter":     "",
		"plugins.platforms.feishu.adapter:FeishuAdapter": "",
		"tools.environments.modal_common":                "removed", // renamed in spring, deleted in the split
	})
}

func TestHermesOddities(t *testing.T) {
	x := mustIndex(t, builtin("hermes"))
	checkLookups(t, x, map[string]string{
		"tools.approval:set_current_session_key":           "tools.approval_context:set_current_session_key",
		"tools.approval:_smart_approve":                    "tools.approval_smart:_smart_approve",
		"tools.approval:_lock":                             "",
		"tools.file_operations:MAX_FILE_SIZE":              "removed",
		"tools.path_security:logger":                       "removed",
		"hermes_cli.web_server:run_doctor":                 "hermes_cli.web_routers.ops:run_doctor",
		"gateway.startup_watchdog:arm":                     "hermes_startup_watchdog:arm",
		"hermes_cli.observability.relay_runtime:auto":      "enum:auto",
		"hermes_cli.observability.relay_runtime:emit_mark": "removed",
		"tools.environments.modal_utils":                   "removed",
		"tools.tts_tool:FALLBACK_MAX_TEXT_LENGTH":          "tools.tts_tool_delivery:FALLBACK_MAX_TEXT_LENGTH",
		"acp_adapter.edit_approval:FutureTimeout":          "concurrent.futures:TimeoutError",
		"cli:rich_box":                                 "rich.box",
		"cli:concurrent":                               "concurrent import concurrent.futures",
		"cli:AIAgent":                                  "removed",
		"tools:mcp_tool":                               "",
		"tools.mcp_tool:datetime":                      "datetime:datetime",
		"tools.computer_use:annotations":               "__future__:annotations manual",
		"hermes_cli.web_server:PtyBridge":              "hermes_cli.pty_bridge:PtyBridge manual",
		"hermes_cli.plugins:yaml":                      "yaml manual",
		"agent.conversation_loop:capture_usage_anchor": "agent.model_metadata:capture_usage_anchor",
	})
	if !x.Kept(Symbol{"tools", "mcp_tool"}) || !x.Kept(Symbol{"tools.approval", "_lock"}) || x.Owns("json") || !x.Private("utils") {
		t.Error("the kept names or the roots are wrong")
	}
	for _, row := range x.Rows() {
		if (row.Removed() || row.Corrects != "") && row.Note == "" || row.Evidence == "" {
			t.Errorf("%s lacks a note or its evidence", row.From)
		}
	}
}
