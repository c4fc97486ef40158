package analyze

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// importList is what a Python file may import. It shares no memory with the source.
type importList struct {
	// modules are dotted paths, relative ones with their dots. The last part may be a name in a module.
	modules []string
	// names are the parts of the strings from which the file may build the path of a folder or file.
	names map[string]bool
	// extendsPath says that it may change sys.path, and loadsFiles that it loads modules by their paths.
	extendsPath, loadsFiles bool
}

func importsOf(file *syntax.File) (list importList) {
	add := func(module string) {
		if module != "" && !strings.ContainsAny(module, " \n/\\:") {
			list.modules = append(list.modules, strings.Clone(module))
		}
	}
	for alias := range file.Nodes(syntax.Alias) {
		name, _ := alias.First().Path()
		if stmt := alias.Parent(); stmt.Kind() == syntax.ImportFrom {
			module, level := stmt.First().Path()
			list.extendsPath = list.extendsPath || module == "sys" && name == "path"
			name = strings.Repeat(".", level) + strings.TrimPrefix(module+"."+name, ".")
		}
		add(name)
	}
	has := func(names ...string) bool { return slices.ContainsFunc(names, file.HasName) }
	list.loadsFiles = has("spec_from_file_location", "SourceFileLoader", "run_path", "exec")
	list.extendsPath = list.extendsPath || has("addsitedir", "syspath_prepend", "__path__")
	if has("sys") {
		for attr := range file.Nodes(syntax.Attribute) {
			list.extendsPath = list.extendsPath || attr.Name() == "path" && strings.Contains(attr.First().Name(), "sys")
		}
	}

	// A name or a path often gets to its call by way of a variable or a helper, so every string of the file counts.
	byName, byPath := has("import_module", "__import__", "run_module"), list.extendsPath || list.loadsFiles || has("__file__")
	exports := has("__all__")
	if byPath {
		list.names = map[string]bool{}
	} else if !byName && !exports {
		return list
	}
	for literal := range file.Nodes(syntax.String) {
		text := endOf(literal)
		if exports && literal.Statement().First().Name() == "__all__" { // a star import loads these
			add("." + text)
		}
		if byName {
			add(text)
			if pkg := endOf(literal.Next()); literal.Parent().Kind() == syntax.Call && pkg != "" { // import_module(".a", "pkg")
				add(pkg + text)
			}
		}
		if byPath && !strings.Contains(text, "\n") {
			for name := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '/' || r == '\\' }) {
				if strings.Trim(name, ".") != "" && !list.names[name] {
					list.names[strings.Clone(name)] = true
				}
			}
		}
	}
	return list
}

// endOf returns the literal text that a string expression ends in, such as ".a" for f"{__name__}.a".
func endOf(n syntax.Node) string {
	if text, ok := n.StringValue(); ok {
		return text
	}
	if n.Kind() == syntax.Keyword || n.Kind() == syntax.Binary {
		return endOf(n.Last())
	}
	if text := n.Text(); n.Kind() == syntax.String && !n.First().IsNil() {
		return strings.TrimRight(text[strings.LastIndexByte(text, '}')+1:], `"'`)
	}
	return ""
}

// pathTemplates returns the strings, such as "acme.%s", from which a file may build the path of a module to import.
func (e *frontEnd) pathTemplates(file *syntax.File) (found []syntax.Node) {
	if !bytes.Contains(file.Src, []byte("import_module")) {
		return nil
	}
	for n := range file.Nodes(syntax.String) {
		if text, _ := n.StringValue(); (strings.Contains(text, "%s") || strings.Contains(text, "{}")) && e.resolver.Owns(dotted.Root(text)) {
			found = append(found, n)
		}
	}
	return found
}
