// Package standin holds what a Python plugin imports in place of Hermes when
// the user has no checkout: the Python package hermes_standin, and the table
// that tells it which modules exist and which names are gone.
//
// The stand-in shows whether a plugin loads, never that it works.
// docs/loading.md says what it serves.
package standin

import (
	"embed"
	"io/fs"
)

// The patterns name files, not folders, so that byte code left by a Python
// that ran here is never shipped.
//
//go:embed hermes_standin/*.py hermes_standin/hermes-tree/*.py
//go:embed hermes_standin/hermes-tree/*/*.py hermes_standin/hermes-tree/*/*/*.py
var files embed.FS

// Files returns a tree that holds the folder hermes_standin. Write it to a
// folder on Python's search path, and call hermes_standin.install with the
// path of a file that holds a [Table].
func Files() fs.FS { return files }
