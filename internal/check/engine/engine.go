// Package engine runs a check from end to end: it walks the paths, hands each
// file to its language's analyzer, and gathers findings and verified rewrites.
// It reads files and never writes them.
package engine

import (
	"github.com/hermes-compat/hermes-compat/internal/base/backup"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// Mode says what a rewrite does about hosts from before a move.
type Mode uint8

// The modes.
const (
	// Plain writes the new path alone.
	Plain Mode = iota
	// KeepOld writes the new path with a fallback to the old.
	KeepOld
	// DropOld is Plain, and also removes such fallbacks.
	DropOld
)

// Options says what to check, and against what.
type Options struct {
	Languages Languages
	Paths     []string
	Exclude   []string
	// Omit, if set, leaves out the files whose absolute path it accepts, even if they were named.
	Omit func(path string) bool
	// Stop, if set, is asked as the walk goes. Its first error ends the check, and is returned.
	Stop func() error
	// Input, if set, is checked in place of the paths.
	Input *Input
	Moves *manifest.Set
	// Host, if set, is the tree that Python names are checked against.
	Host *resolve.Host
	// Scopes, if set, says what holds for each file, in place of Moves, Host and Omit.
	Scopes Scopes
	// Self, if set, says that the checked Python code is the host's own, and is the folder that
	// it has on sys.path: absolute, with links resolved. No rewrite is planned for such code.
	Self string
	// Mode says what a rewrite does about older hosts.
	Mode Mode
	// RuntimeOnly leaves out the tests that no other code imports.
	RuntimeOnly bool
	// AllowEmpty makes it no failure if the paths hold nothing to check.
	AllowEmpty bool
	// Rewrites asks for Result.Rewrites to be filled.
	Rewrites bool
	// Progress, if set, is called from several goroutines with the number of files that are finished.
	Progress func(done int)
	// Checking, if set, is told the name of each file that is checked, from one goroutine.
	Checking func(name string)
}

// Scope is what the files of one project are checked against. Its fields are those of [Options].
type Scope struct {
	Moves *manifest.Set
	Host  *resolve.Host
	Omit  func(path string) bool
}

// Scopes tells the projects of a run apart.
type Scopes interface {
	// Marks reports whether a file of that name may give its folder a scope of its own.
	Marks(name string) bool
	// Of returns the scope of a file, the same one for all files of a project.
	Of(walk.File) (*Scope, error)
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
	// Scopes are those of the files that were checked, and ScopeOf has that of each such file with findings, by name.
	Scopes  []*Scope
	ScopeOf map[string]*Scope
}

// Rewrite is the new content of one file, already parsed and checked again.
type Rewrite struct {
	backup.Change
	// File is the name that findings in this file carry.
	File string
	// Remaining are the findings of the new content.
	Remaining []finding.Finding
}
