package flow

import (
	"path/filepath"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// Imported is like [syntax.ImportedModule], but see [Project.Self].
func (f *Flow) Imported(n syntax.Node) string {
	return f.absolute(syntax.ImportedModule(n), f.ownPackage)
}

// CallImported does the same for the name given to an [Flow.ImportCall]. The name
// stays relative if the package that it starts from is not plain from the call.
func (f *Flow) CallImported(call syntax.Node, name string) string {
	return f.absolute(name, func() string {
		from := Argument(call, 1, "package")
		switch {
		case from.Text() == "__package__", from.Text() == "__name__" && filepath.Base(f.place.Path) == "__init__.py":
			return f.ownPackage()
		case from.Text() == "__name__":
			return f.ownPackage() + f.Itself()
		}
		text, _ := from.StringValue()
		return text
	})
}

// ownPackage returns the package that the file is in, if the project is the host.
func (f *Flow) ownPackage() string {
	dir := filepath.Dir(f.place.Path)
	if !walk.Within(f.project.Self, dir) {
		return ""
	}
	return strings.ReplaceAll(strings.Trim(filepath.ToSlash(dir[len(f.project.Self):]), "/"), "/", ".")
}

// absolute resolves a relative path from a package, if the project is the host and the path leads into it.
func (f *Flow) absolute(path string, from func() string) string {
	if f.project.Self == "" || !strings.HasPrefix(path, ".") {
		return path
	}
	rest, parts := strings.TrimLeft(path, "."), strings.Split(from(), ".")
	keep := len(parts) - (len(path) - len(rest) - 1)
	if keep < 1 || !f.project.host(parts[0]) {
		return path
	}
	return strings.TrimSuffix(strings.Join(parts[:keep], ".")+"."+rest, ".")
}
