package manifest

import (
	"errors"
	"fmt"
	"go/token"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/mod/module"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
)

// ParseSymbol reads "module:name" or "module". Symbols end up in users' source
// files, so it accepts nothing but a valid import path and identifier.
func ParseSymbol(lang Language, spec string) (Symbol, error) {
	if lang != Python && lang != Go {
		return Symbol{}, fmt.Errorf("unknown language %s; use manifest.Python or manifest.Go", quote(string(lang)))
	}
	path, name, named := strings.Cut(spec, ":")
	if err := checkModule(lang, path); err != nil {
		return Symbol{}, err
	}
	if named && !isIdentifier(lang, name) {
		return Symbol{}, fmt.Errorf("%s is not the name of a top-level symbol", quote(name))
	}
	return Symbol{path, name}, nil
}

func checkModule(lang Language, path string) error {
	if lang == Go {
		if err := module.CheckImportPath(path); err != nil {
			return fmt.Errorf("%s is not a Go import path: %w", quote(path), errors.Unwrap(err))
		}
		return nil
	}
	for part := range strings.SplitSeq(path, ".") {
		if !isIdentifier(Python, part) {
			return fmt.Errorf("%s is not an absolute, dotted Python module name", quote(path))
		}
	}
	return nil
}

func isIdentifier(lang Language, name string) bool {
	if lang == Go {
		return token.IsIdentifier(name)
	}
	for i, r := range name {
		starts := r == '_' || unicode.In(r, unicode.L, unicode.Nl)
		if !starts && (i == 0 || !unicode.In(r, unicode.Nd, unicode.Mn, unicode.Mc)) {
			return false
		}
	}
	switch name {
	case "", "False", "None", "True", "and", "as", "assert", "async", "await", "break", "class", "continue",
		"def", "del", "elif", "else", "except", "finally", "for", "from", "global", "if", "import", "in",
		"is", "lambda", "nonlocal", "not", "or", "pass", "raise", "return", "try", "while", "with", "yield":
		return false
	}
	return true
}

// splitCapital reads "module.Name" as a symbol. By the custom of both languages
// a capital after the last dot starts a name, not a module.
func splitCapital(path string) (Symbol, bool) {
	name := dotted.Last(path)
	first, _ := utf8.DecodeRuneInString(name)
	if name == path || !unicode.IsUpper(first) || strings.Contains(name, "/") {
		return Symbol{}, false
	}
	return Symbol{path[:len(path)-len(name)-1], name}, true
}

// needsModuleMark reports whether m sends a name to a module in a way that is
// more often a slip: "b" or "b.f" written for "b:f". Only a plain "import json"
// is beyond doubt, so the format wants the others marked.
func needsModuleMark(m Move) bool {
	return m.From.Name != "" && !m.Removed() && m.To.Name == "" && m.To.Module != m.From.Name
}
