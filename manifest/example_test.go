package manifest_test

import (
	"fmt"
	"log"

	"github.com/hermes-compat/hermes-compat/manifest"
)

// A name that the built-in manifest moves, and that a fork then renames.
func Example() {
	hermes, err := manifest.Load("hermes")
	if err != nil {
		log.Fatal(err)
	}
	fork := &manifest.Manifest{Name: "fork", Language: manifest.Python, Moves: []manifest.Move{{
		From: manifest.Symbol{Module: "tools.approval_context", Name: "set_current_session_key"},
		To:   manifest.Symbol{Module: "tools.session", Name: "set_key"},
	}}}
	moves, err := manifest.Chain(hermes, fork)
	if err != nil {
		log.Fatal(err)
	}
	move, moved := moves.Lookup(manifest.Python, manifest.Symbol{Module: "tools.approval", Name: "set_current_session_key"})
	fmt.Println(move.To, moved)
	// Output: tools.session.set_key true
}
