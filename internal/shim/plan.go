package shim

import (
	"bytes"

	"github.com/hermes-compat/hermes-compat/manifest"
)

// Plan is what adding or removing a layer does to a project.
type Plan struct {
	// Files holds the files that change, by path.
	Files []File
	// Served lists the old paths that the layer keeps working.
	Served []manifest.Move
	// Unserved lists those that it cannot.
	Unserved []Unserved
}

// File is the change to one file. Before is nil for a new one, and After for one that is deleted.
type File struct {
	// Path is absolute.
	Path          string
	Before, After []byte
}

// Changes reports whether the file would be different afterwards.
func (f File) Changes() bool {
	return (f.Before == nil) != (f.After == nil) || !bytes.Equal(f.Before, f.After)
}

// Unserved is an old path that cannot be kept working.
type Unserved struct {
	Move   manifest.Move
	Reason string
}
