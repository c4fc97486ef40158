package manifest

import (
	"fmt"
	"strings"
	"testing"
)

func TestUpstreamRowsThatWeKnow(t *testing.T) {
	for path, wrongLine := range map[string]int{"testdata/upstream.json": 65, "testdata/upstream.md": 78} {
		m := mustLoad(t, path)
		for _, x := range []*index{mustIndex(t, m), mustIndex(t, m, builtin("hermes")), mustIndex(t, builtin("hermes"), m)} {
			checkLookups(t, x, map[string]string{
				"acp_adapter.edit_approval:FutureTimeout": "concurrent.futures:TimeoutError",
				"cli:concurrent":                          "concurrent import concurrent.futures",
				"gateway.startup_watchdog":                "hermes_startup_watchdog",
				"gateway.status:is_gateway_running":       "removed",
				"hermes_cli.web_server:BaseModel":         "pydantic:BaseModel manual",
				"tools:mcp_tool":                          "",
				"tools.approval:set_current_session_key":  "tools.approval_context:set_current_session_key",
				"tools.browser_tool:CloudBrowserProvider": "agent.browser_provider:BrowserProvider",
				"tools.delegate_tool:file_state":          "tools.file_state",
				"tools.environments.modal_utils":          "removed",
				"tools.file_operations:MAX_FILE_SIZE":     "removed",
				"tools.tts_tool:FALLBACK_MAX_TEXT_LENGTH": "tools.tts_tool_delivery:FALLBACK_MAX_TEXT_LENGTH",
			})
		}
		want := fmt.Sprintf("%s:%d: tools.file_operations:MAX_FILE_SIZE: the listed target tools.transcription_common is wrong", path, wrongLine)
		if len(m.Warnings) != 2 || !strings.HasPrefix(m.Warnings[1].String(), want) {
			t.Errorf("got the warnings %v, want two, the second %s", m.Warnings, want)
		}
	}
	if got := mustLoad(t, "testdata/upstream.md").Removal; got != "2026-09-14" {
		t.Errorf("Removal = %q", got)
	}
}

func TestUpstreamRowsThatWeDoNotKnow(t *testing.T) {
	const page = `### fork
name | kind | new location
:-- | :-- | :--
f | moved-lazy | new.home
Old | moved | new.home.New
registry | moved-lazy | new.registry
json | import | json
Path | restored-import | pathlib
time | import | time
datetime | import | datetime
tqdm | import | tqdm
Timeout | import | concurrent.futures
xml | import | xml.dom
g | restored-def | (deleted)
h | unrestorable | no definition
i | restored-helper | (deleted)
i | moved-lazy | new.home
### cli
rich_box | import | rich
### fork.stub
* | module-stub | new.whole
### tools.file_operations
MAX_FILE_SIZE | moved-lazy | tools.mended_since
`
	checkLookups(t, mustIndex(t, mustParse(t, "m", page)), map[string]string{
		"fork:f":        "new.home:f",
		"fork:Old":      "new.home:New",
		"fork:registry": "new.registry:registry manual",
		"fork:json":     "json",
		"fork:Path":     "pathlib:Path",
		"fork:time":     "time manual",
		"fork:datetime": "datetime manual",
		"fork:tqdm":     "tqdm manual",
		"fork:Timeout":  "concurrent.futures:Timeout manual",
		"fork:xml":      "xml import xml.dom",
		"fork:g":        "removed",
		"fork:h":        "removed",
		"fork:i":        "new.home:i",
		"fork.stub:f":   "new.whole:f",
		"cli:rich_box":  "rich.box",
		// Only the target that is known to be wrong is corrected.
		"tools.file_operations:MAX_FILE_SIZE": "tools.mended_since:MAX_FILE_SIZE",
	})
}
