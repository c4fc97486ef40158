package unit

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/baseline"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/check/settings"
	"github.com/hermes-compat/hermes-compat/internal/golang/analyze"
	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// Checker checks the files of one package, under the settings of its project.
type Checker struct {
	files    *analyze.Analyzer
	settings settings.Settings
	baseline *baseline.Baseline
	folders  map[string]func(...*engine.File)
	said     analyze.Said
}

// NewChecker returns the Checker for the package in dir. read loads one manifest, as manifest.Load does.
func NewChecker(dir string, names Manifests, read func(name string) (*manifest.Manifest, error)) (*Checker, error) {
	project, err := settings.Find(dir)
	if err != nil {
		return nil, err
	}
	set, err := names.Load(project.Manifests, read)
	if err != nil {
		return nil, err
	}
	c := &Checker{files: analyze.New(resolve.New(set, manifest.Go)), settings: project, folders: map[string]func(...*engine.File){}, said: analyze.Said{}}
	if project.Baseline != "" {
		c.baseline, err = baseline.Open(project.Baseline, false)
	}
	return c, err
}

// Check returns what to report for src, the content of the file at an absolute
// path, and its new content, which is nil if nothing is fixable.
func (c *Checker) Check(path string, src []byte) (findings []finding.Finding, after []byte) {
	if c.settings.Excludes != nil && c.settings.Excludes(path, false) {
		return nil, nil
	}
	file := engine.File{File: walk.File{Path: path, Name: path}}
	file.Examine(c.files, src, true)
	if file.Facts != nil {
		c.holdsIn(filepath.Dir(path))(&file)
	}
	if file.Rewrite != nil {
		after = file.Rewrite.After
	}
	findings = c.said.Once(file.Findings)
	finding.Sort(findings)
	if c.baseline != nil {
		findings = c.baseline.Filter(findings)
	}
	// Drivers know no severity and fail on every diagnostic, so a note is left out unless a fix changes it.
	return slices.DeleteFunc(findings, func(f finding.Finding) bool { return f.Severity == finding.Note && !f.Fixable }), after
}

// holdsIn returns the holds for the files of a folder, as they are on disk. A driver sees no more of a module than that.
func (c *Checker) holdsIn(dir string) func(...*engine.File) {
	if c.folders[dir] == nil {
		var run []*engine.File
		entries, _ := os.ReadDir(dir) // a file that is not read here counts as outside the run
		for _, entry := range entries {
			name := filepath.Join(dir, entry.Name())
			if !syntax.IsSource(name) || syntax.IsHidden(entry.Name()) || c.settings.Excludes != nil && c.settings.Excludes(name, false) {
				continue
			}
			if src, err := walk.Read(name, nil, syntax.MaxFileSize); err == nil {
				file := engine.File{File: walk.File{Path: name, Name: name}}
				file.Examine(c.files, src, false)
				run = append(run, &file)
			}
		}
		c.folders[dir] = c.files.Holds(run)
	}
	return c.folders[dir]
}
