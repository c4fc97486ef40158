// Package engine runs a check from end to end: it walks the paths, hands each
// file to its language's analyzer, and gathers findings and verified rewrites.
// It reads files and never writes them.
package engine

import (
	"github.com/hermes-compat/hermes-compat/internal/finding"
	"github.com/hermes-compat/hermes-compat/internal/manifest"
	"github.com/hermes-compat/hermes-compat/internal/pymoves"
	"github.com/hermes-compat/hermes-compat/internal/resolve"
	"github.com/hermes-compat/hermes-compat/internal/rewrite"
	"github.com/hermes-compat/hermes-compat/internal/walk"
)

// Options says what to check, and against what.
type Options struct {
	Paths   []string
	Exclude []string
	// Omit, if set, leaves out the files whose absolute path it accepts, even if they were named.
	Omit func(path string) bool
	// Input, if set, is checked in place of the paths.
	Input *Input
	Moves *manifest.Set
	// Host, if set, is the tree that Python names are checked against.
	Host *resolve.Host
	// Self, if set, says that the checked Python code is the host's own, and is the folder that
	// it has on sys.path: absolute, with links resolved. No rewrite is planned for such code.
	Self string
	// Mode says what a Python rewrite does about older hosts.
	Mode pymoves.Mode
	// RuntimeOnly leaves out tests, which a host never loads.
	RuntimeOnly bool
	// Rewrites asks for Result.Rewrites to be filled.
	Rewrites bool
	// Progress, if set, is called from several goroutines with the number of files that are finished.
	Progress func(done int)
}

// Result is the outcome of a check.
type Result struct {
	// Findings describe the files as they are on disk, in report order.
	Findings []finding.Finding
	// Rewrites has one entry for each file with a fixable finding, in file order.
	Rewrites []Rewrite
	// Files counts the source files that were checked.
	Files int
	// Ignored counts the findings that comments have set aside.
	Ignored int
	// Languages are those of the files that were checked.
	Languages []manifest.Language
	// Skipped lists what the walk left out on purpose.
	Skipped []walk.Skipped
}

// Rewrite is the new content of one file, already parsed and checked again.
type Rewrite struct {
	rewrite.Change
	// File is the name that findings in this file carry.
	File string
	// Remaining are the findings of the new content.
	Remaining []finding.Finding
}
