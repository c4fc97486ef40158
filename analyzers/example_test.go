package analyzers_test

import (
	"context"
	"fmt"
	"log"

	"github.com/hermes-compat/hermes-compat/analyzers"
	"github.com/hermes-compat/hermes-compat/manifest"
	"github.com/hermes-compat/hermes-compat/rewrite"
)

func Example() {
	hermes, err := manifest.Load("hermes")
	if err != nil {
		log.Fatal(err)
	}
	moves, err := manifest.Chain(hermes)
	if err != nil {
		log.Fatal(err)
	}
	result, err := analyzers.Check(context.Background(), analyzers.Config{Moves: moves}, "testdata/plugin")
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range result.Findings {
		fmt.Printf("%s:%d: %s: %s\n", f.File, f.Line, f.Rule, f.Old)
	}
	for _, c := range result.Changes {
		fmt.Printf("%s", rewrite.Diff(c.Path, c.Before, c.After))
	}
	// Output:
	// testdata/plugin/tool.py:1: moved: tools.approval.set_current_session_key
	// --- a/testdata/plugin/tool.py
	// +++ b/testdata/plugin/tool.py
	// @@ -1,2 +1,2 @@
	// -from tools.approval import set_current_session_key
	// +from tools.approval_context import set_current_session_key
	//  set_current_session_key("demo")
}
