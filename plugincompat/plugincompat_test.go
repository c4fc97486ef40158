package plugincompat_test

import (
	"encoding/json"
	"fmt"

	"github.com/hermes-compat/hermes-compat/plugincompat"
)

// The results reach an old updater as JSON, where nil would be null.
func Example() {
	lines := plugincompat.SummaryLines(map[string][]string{"board": {"tools.approval.f"}})
	text, err := json.Marshal([]any{plugincompat.CompatReport(), plugincompat.RemovalInEffect(), lines})
	fmt.Println(string(text), err)
	// Output: [{},true,[]] <nil>
}
