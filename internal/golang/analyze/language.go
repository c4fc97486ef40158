package analyze

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// Language returns Go.
func Language() *engine.Language {
	return &engine.Language{
		ID: manifest.Go, Name: "Go", MaxSize: syntax.MaxFileSize, IsSource: syntax.IsSource, IsTest: isTest,
		Open: func(_ engine.Options, scope *engine.Scope) engine.FrontEnd {
			if resolver := resolve.New(scope.Moves, manifest.Go); !resolver.Empty() {
				return New(resolver)
			}
			return nil
		},
	}
}

func isTest(name string) bool { return strings.HasSuffix(name, "_test.go") }

// NewAnalyzer implements [engine.FrontEnd]. One Analyzer serves every goroutine.
func (a *Analyzer) NewAnalyzer() engine.Analyzer { return a }

// Skips implements [engine.Skipper]: it leaves out what the go command does, unless the user named it.
func (a *Analyzer) Skips(f walk.File) (skipped walk.Skipped) {
	if f.Given {
		return skipped
	}
	matters := func() bool {
		src, _ := walk.Read(f.Path, nil, syntax.MaxFileSize) // what cannot be read is not built
		header, _ := syntax.ParseHeader(f.Path, src)
		return slices.ContainsFunc(header.ImportPaths(), a.isOld)
	}
	// Most files are in a folder that is known to be built.
	dir := [2]string{f.Root, filepath.Dir(f.Path)}
	if _, built := a.built.Load(dir); built && !syntax.IsHidden(filepath.Base(f.Path)) {
		return skipped
	}
	name := f.Name
	for at := f.Path; len(at) > len(f.Root) && strings.HasPrefix(at, f.Root); at, name = filepath.Dir(at), path.Dir(name) {
		if reason := a.project.Unbuilt(at, at != f.Path, matters); reason != "" {
			skipped = walk.Skipped{Name: name, Reason: reason}
		}
	}
	if skipped.Reason == "" {
		a.built.Store(dir, true)
	}
	return skipped
}

// Recall implements [engine.FrontEnd]: it releases the packages that the files are in or import, without their tests.
func (a *Analyzer) Recall(held *walk.Held, files []walk.File) {
	folders := make([][]string, len(files))
	walk.Each(len(files), func() *[]byte { return new([]byte) }, func(buf *[]byte, i int) {
		*buf, _ = walk.Read(files[i].Path, *buf, syntax.MaxFileSize) // the check reports a failure
		folders[i] = append(a.project.ImportedFolders(files[i].Way(), *buf), filepath.Dir(files[i].Way()))
	})
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(folders...)))) {
		if !held.Leads(dir) {
			continue
		}
		list, _ := os.ReadDir(dir) // the package may be elsewhere
		for _, entry := range list {
			if name := entry.Name(); syntax.IsSource(name) && !syntax.IsHidden(name) && !isTest(name) {
				held.Release(filepath.Join(dir, name))
			}
		}
	}
}
