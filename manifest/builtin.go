package manifest

// The sources of the built-in manifests are builtin/*.yaml. Parsing them would
// take longer than a whole check of a plugin, so they are compiled into static
// data, which costs nothing until it is read.
//
//go:generate go run ../internal/tools/mktable -o builtin_table.go builtin

// Defaults returns the built-in manifests, which apply when the user names none.
func Defaults() []*Manifest {
	manifests := make([]*Manifest, len(builtins))
	for i := range builtins {
		m := builtins[i]
		manifests[i] = &m
	}
	return manifests
}

// IsBuiltin reports whether name is that of a built-in manifest, and so is no path.
func IsBuiltin(name string) bool { return builtin(name) != nil }

// builtin returns the built-in manifest of that name, or nil.
func builtin(name string) *Manifest {
	for _, m := range Defaults() {
		if m.Name == name {
			return m
		}
	}
	return nil
}
