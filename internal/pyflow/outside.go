package pyflow

import (
	"path/filepath"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python"
)

// Spellings returns the dotted paths that n may stand for, before any is followed into
// another file. A call is a step of its own, as in "httpx.Client.().post".
func (f *Flow) Spellings(n python.Node) (paths []string) {
	for _, v := range f.eval(n) {
		if v.Kind == Path {
			paths = append(paths, v.Text)
		}
	}
	return paths
}

// Locate returns the project's file that a dotted path leads into, or "", and the steps that follow.
func (f *Flow) Locate(path string) (file string, steps []string) {
	if f.project.host(dotted.Root(path)) {
		return "", nil
	}
	return f.project.locate(path, f.place)
}

// Itself returns the relative path by which the file is its own module.
func (f *Flow) Itself() string { return "." + strings.TrimSuffix(filepath.Base(f.place.Path), ".py") }

// Follow returns what a name in one of the project's modules may be.
func (f *Flow) Follow(module, name string) Values { return f.settle(pathValue(join(module, name), 0)) }
