package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/engine"
	"github.com/hermes-compat/hermes-compat/internal/goverify"
	"github.com/hermes-compat/hermes-compat/internal/manifest"
	"github.com/hermes-compat/hermes-compat/internal/report"
	"github.com/hermes-compat/hermes-compat/internal/rewrite"
)

// verifier tries the rewrites of one language, without touching the user's files.
type verifier struct {
	extensions []string
	// run adds to the verdict what it found, and each file that it could not check.
	run func(rewrites []engine.Rewrite, moves *manifest.Set, verdict *report.Verification)
}

func verifiers() []verifier {
	return []verifier{{[]string{".go"}, verifyGo}}
}

// verify hands each rewrite to the verifier of its language.
func verify(rewrites []engine.Rewrite, moves *manifest.Set) *report.Verification {
	verdict := &report.Verification{}
	rest := slices.Clone(rewrites)
	for _, v := range verifiers() {
		var own []engine.Rewrite
		rest = slices.DeleteFunc(rest, func(rw engine.Rewrite) bool {
			takes := slices.Contains(v.extensions, filepath.Ext(rw.File))
			if takes {
				own = append(own, rw)
			}
			return takes
		})
		v.run(own, moves, verdict)
	}
	for _, rw := range rest {
		verdict.Unverified = append(verdict.Unverified, report.Skipped{Path: rw.File, Reason: "only Go files can be verified"})
	}
	slices.SortFunc(verdict.Unverified, func(a, b report.Skipped) int { return strings.Compare(a.Path, b.Path) })
	verdict.Files = len(rewrites) - len(verdict.Unverified)
	return verdict
}

func verifyGo(rewrites []engine.Rewrite, moves *manifest.Set, verdict *report.Verification) {
	result := goverify.Verify(changesOf(rewrites), moves.For(manifest.Go))
	verdict.OldErrors += result.Old
	for _, e := range result.New {
		verdict.Errors = append(verdict.Errors, report.NewError{
			File: displayPath(e.Path), Line: max(e.Line, 1), Column: max(e.Column, 1), Message: e.Message,
		})
	}
	for _, rw := range rewrites {
		if why, ok := result.Unchecked[rw.Path]; ok {
			verdict.Unverified = append(verdict.Unverified, report.Skipped{Path: rw.File, Reason: why})
		}
	}
}

func changesOf(rewrites []engine.Rewrite) []rewrite.Change {
	changes := make([]rewrite.Change, len(rewrites))
	for i := range rewrites {
		changes[i] = rewrites[i].Change
	}
	return changes
}

// refuseFix reports rewrites that did not pass. None is written, since a
// migration that is half done may not compile.
func (app *app) refuseFix(flags *checkFlags, paths []string, r *report.Report) error {
	verdict := r.Fix.Verification
	r.Next = report.Step{
		Lead:    "mend the cause, leave those files out with --exclude, or rewrite without --verify:",
		Command: flags.command("fix", paths),
	}
	out := app.stdout
	if r.Fix.Preview {
		// No patch is printed, and stdout is still reserved for one.
		out, r.Fix.Preview = app.stderr, false
	}
	if err := flags.finish(out, r); err != nil && !errors.Is(err, errProblems) {
		return err
	}
	if len(verdict.Errors) == 0 {
		return fmt.Errorf("%s could not be verified, so nothing was written", report.Count(len(verdict.Unverified), "file"))
	}
	return errProblems
}
