package engine

import (
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/golang/analyze"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// FileChecker checks single Go files for a driver that finds and reads them
// itself. It is safe for concurrent use, and remembers what it reads of go.mod
// files and neighbours for as long as it lives.
type FileChecker struct{ analyzer *analyze.Analyzer }

// NewFileChecker returns a FileChecker for the Go moves in set.
func NewFileChecker(set *manifest.Set) *FileChecker {
	return &FileChecker{analyze.New(resolve.New(set, manifest.Go))}
}

// Check returns the findings of src, the content of the file at an absolute
// path, and its verified new content, which is nil if nothing is fixable.
func (c *FileChecker) Check(path string, src []byte) (findings []finding.Finding, after []byte) {
	o := examine(c.analyzer, walk.File{Path: path, Name: path}, src, true)
	finding.Sort(o.findings)
	if o.rewrite != nil {
		after = o.rewrite.After
	}
	return o.findings, after
}
