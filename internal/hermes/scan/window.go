package scan

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// refuses reports whether the releases of the compatibility window see a reference. They look for
// "from m import n", "m.n", "a.n" in a file with "import m as a", and the string "m.n", even where the name is shadowed or the use is in a try.
func refuses(file string, ref refs.Ref) bool {
	passedOver := func(name string) bool {
		return strings.HasPrefix(name, ".") || slices.Contains([]string{"__pycache__", "node_modules", "tests", "test", "venv"}, name)
	}
	if folders := strings.Split(file, "/"); !strings.HasSuffix(file, ".py") || slices.ContainsFunc(folders[:len(folders)-1], passedOver) {
		return false
	}
	switch ref.Form {
	case refs.FromImport:
		return syntax.ImportedModule(ref.Node.Parent()) == ref.Symbol.Module
	case refs.Attribute:
		base := syntax.ChainText(ref.Base)
		for stmt := range ref.Node.File().Nodes(syntax.Import) {
			for alias := range stmt.Children() {
				if alias.Rename().Exists() && alias.Name() == base && syntax.ImportedModule(alias) == ref.Symbol.Module {
					return true
				}
			}
		}
		return base == ref.Symbol.Module
	}
	text, _ := ref.Node.StringValue()
	return text == ref.Symbol.String()
}
