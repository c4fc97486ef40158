package window

import (
	"strings"
	"testing"

	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/manifest"
)

func TestMethodsAreReportedAndAreNoOldPaths(t *testing.T) {
	builtin, err := moveset.Load("hermes")
	if err != nil {
		t.Fatal(err)
	}
	moves, err := manifest.Chain(builtin)
	if err != nil {
		t.Fatal(err)
	}
	w := Window{Evidence: engine.Options{Moves: moves}, Today: "2030-01-01"}
	for _, rule := range []finding.Rule{finding.Moved, finding.Member, finding.Signature, finding.Override} {
		f := finding.Finding{File: "a.py", Rule: rule, Severity: finding.Error, Effect: finding.Call, Old: "tools.approval.set_current_session_key"}
		if _, hit := w.Judge(f); hit != (rule == finding.Moved) {
			t.Errorf("%s: hit = %v", rule, hit)
		}
	}
	r := Report{Window: w, Plugins: []Plugin{{Key: "chat", Misfits: []finding.Finding{{Rule: finding.Override}}}}}
	if lines := r.Lines(); len(lines) == 0 || !strings.Contains(lines[0], "do not fit this Hermes: chat (1)") {
		t.Errorf("lines = %q", lines)
	}
}
