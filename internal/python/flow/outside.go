package flow

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// Spellings returns the dotted paths that n may stand for, before any is followed into
// another file. A call is a step of its own, as in "httpx.Client.().post".
func (f *Flow) Spellings(n syntax.Node) (paths []string) {
	for _, v := range f.eval(n) {
		if v.Kind == Path {
			paths = append(paths, v.Text)
		}
	}
	return paths
}

// Locate returns the project's file that a dotted path leads into, or "", and the steps that follow.
func (f *Flow) Locate(path string) (file string, steps []string) {
	if f.project.host(dotted.Root(path)) || !f.onSearchPath(path) {
		return "", nil
	}
	return f.project.Locate(path, f.place)
}

// onSearchPath reports whether a dotted path is relative, or starts in a folder that the file may import from.
func (f *Flow) onSearchPath(path string) bool {
	root := dotted.Root(path)
	_, found := f.searchPath().find(root)
	return found || root == ""
}

// ImportsProject reports whether the file gets another of the project, by a statement or by a string.
// That is far cheaper than following values.
func (f *Flow) ImportsProject() bool {
	if !f.hasOpen {
		f.hasOpen = true
		for module := range f.importedModules {
			if _, steps := f.Locate(module); steps != nil {
				f.open = true
				break
			}
		}
	}
	return f.open
}

// lookups are the names by which code gets a module from a string.
var lookups = [...]string{"import_module", "__import__", "importorskip", "modules"}

func (f *Flow) importedModules(yield func(string) bool) {
	for _, one := range f.Imports() {
		if f.project.Self != "" {
			one = Import{Module: syntax.ImportedModule(one.Node)} // a relative path leads to the file
		}
		if !one.OfHost && !yield(one.Module) {
			return
		}
	}
	for _, name := range lookups {
		for n := range f.File.Named(name) {
			if use := n.Parent(); use.Kind() == syntax.Call || use.Kind() == syntax.Subscript {
				if names, _ := f.Strings(n.Next()); slices.ContainsFunc(names, func(name string) bool { return !yield(name) }) {
					return
				}
			}
		}
	}
}

// Itself returns the relative path by which the file is its own module.
func (f *Flow) Itself() string { return "." + strings.TrimSuffix(filepath.Base(f.place.Path), ".py") }

// Follow returns what a name in one of the project's modules may be.
func (f *Flow) Follow(module, name string) Values { return f.settle(pathValue(join(module, name), 0)) }

// Returns returns what a function in one of the project's modules may give.
func (f *Flow) Returns(module, name string) Values { return f.Follow(module, join(name, callStep)) }

// ImportsBack reports whether a dotted path leads into a file of the project whose text suggests that it imports this one.
func (f *Flow) ImportsBack(path string) bool {
	file, _ := f.Locate(path)
	if file == "" {
		return false
	}
	src, _ := walk.Read(file, nil, syntax.MaxFileSize) // an unreadable file is reported in its own turn
	name := strings.TrimSuffix(filepath.Base(f.place.Path), ".py")
	if name == "__init__" {
		return bytes.Contains(src, []byte(". import ")) || bytes.Contains(src, []byte(filepath.Base(filepath.Dir(f.place.Path))+" import "))
	}
	return bytes.Contains(src, []byte(name+" import ")) || bytes.Contains(src, []byte("import "+name))
}
