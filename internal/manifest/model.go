// Package manifest models where symbols went: the file formats, the built-in
// manifests, and the look-up that follows a name through a chain of moves.
package manifest

// Language is the language whose symbols a manifest describes.
type Language string

// The supported languages.
const (
	Python Language = "python"
	Go     Language = "go"
)

// Symbol is a name in a module or package. With an empty Name it is the module itself.
type Symbol struct {
	Module string
	Name   string
}

// IsZero reports whether s names nothing.
func (s Symbol) IsZero() bool { return s == Symbol{} }

// String returns the form that reports use: "module.name".
func (s Symbol) String() string {
	if s.Name == "" {
		return s.Module
	}
	return s.Module + "." + s.Name
}

// Move says where one symbol, or one whole module, went.
type Move struct {
	From Symbol
	// To is zero for a removal. It has no Name when From is a module, or when
	// the Python name From was bound to a module (as "json" is by "import json").
	To Symbol
	// Import is the submodule to import for To to be usable, where To is a
	// Python package: "concurrent.futures" for "concurrent".
	Import string
	// Manual forbids a rewrite; Note says why.
	Manual bool
	// Note is advice for whoever has to act on the move.
	Note string
	// Evidence says how the move is known.
	Evidence string
	// Source is the name of the manifest that holds the row, and Line its line there (0 if unknown).
	Source string
	Line   int
}

// Removed reports whether the symbol has no new home.
func (m Move) Removed() bool { return m.To.IsZero() }
