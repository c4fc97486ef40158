package syntax

import (
	"go/token"
	"path"
	"strings"
)

// IsSource reports whether a file name is that of Go source.
func IsSource(name string) bool { return strings.HasSuffix(name, ".go") }

// IsHidden reports whether the go command passes over a file or folder of this name.
func IsHidden(name string) bool { return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") }

// Within reports whether an import path is prefix or lies below it.
func Within(importPath, prefix string) bool {
	return prefix != "" && strings.HasPrefix(importPath+"/", prefix+"/")
}

// InternalToOthers reports whether an "internal" in an import path keeps the package importer out.
func InternalToOthers(importPath, importer string) bool {
	i := strings.LastIndex("/"+importPath+"/", "/internal/")
	return i >= 0 && !Within(importer, importPath[:max(i-1, 0)])
}

// IsStandard reports whether an import path looks like one of the standard library.
func IsStandard(importPath string) bool {
	first, _, _ := strings.Cut(importPath, "/")
	return !strings.Contains(first, ".")
}

// GuessName returns the likely name of the package at an import path, and
// whether that is simply its last element.
func GuessName(importPath string) (name string, plain bool) {
	last := path.Base(importPath)
	name = last
	if digits, ok := strings.CutPrefix(last, "v"); ok && digits != "" && strings.Trim(digits, "0123456789") == "" {
		name = path.Base(path.Dir(importPath))
	}
	name, _, _ = strings.Cut(strings.TrimSuffix(strings.TrimPrefix(name, "go-"), "-go"), ".")
	if name = strings.ReplaceAll(name, "-", ""); !token.IsIdentifier(name) {
		name = "pkg"
	}
	return name, name == last
}
