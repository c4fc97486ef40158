// Package dotted takes apart paths such as "package.module.name".
package dotted

import "strings"

// Root returns the first component of a path; it is empty for a relative one.
func Root(path string) string {
	for i := range len(path) { // a root is too short to repay a call
		if path[i] == '.' {
			return path[:i]
		}
	}
	return path
}

// Parent returns a path without its last component, or "" if it has only one.
func Parent(path string) string { return path[:max(strings.LastIndexByte(path, '.'), 0)] }

// Last returns the last component of a path.
func Last(path string) string { return path[strings.LastIndexByte(path, '.')+1:] }

// Absolute returns the module that an import in the package pkg means by a path after that many dots.
func Absolute(pkg string, dots int, path string) string {
	if dots == 0 {
		return path
	}
	for range dots - 1 {
		pkg = Parent(pkg)
	}
	return strings.Trim(pkg+"."+path, ".")
}

// Within reports whether path is outer or lies below it.
func Within(path, outer string) bool {
	rest, ok := strings.CutPrefix(path, outer)
	return ok && (rest == "" || rest[0] == '.')
}
