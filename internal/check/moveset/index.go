// Package moveset holds what this module does with manifests beyond the API of
// package manifest: it chooses those of a run, asks the analyzers' questions of
// a set, and words a manifest for people.
package moveset

import (
	"github.com/hermes-compat/hermes-compat/internal/base/manifesthook"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// For returns the index of a set for one language. It is never nil.
func For(set *manifest.Set, lang manifest.Language) Index {
	return manifesthook.Index(set, string(lang)).(Index)
}

// Index answers questions about the moves of one language. It is safe for concurrent use, and a
// question whose answer is no allocates nothing. The slices that it returns are read-only.
// manifest/index.go implements it.
type Index interface {
	// Lookup is [manifest.Set.Lookup].
	Lookup(sym manifest.Symbol) (manifest.Move, bool)
	// Hops returns the single moves that Lookup joins, in order.
	Hops(sym manifest.Symbol) []manifest.Move

	// Empty reports whether there are neither moves nor changes.
	Empty() bool
	// Rows returns every row as it is written, by old module and name.
	Rows() []manifest.Move
	// Names returns the rows for the names of an old module as they are written, by name.
	Names(module string) []manifest.Move
	// Into returns the places in Rows of those that lead into a Python module, and if asked those that lead below it.
	Into(module string, orBelow bool) []int32
	// IsNewName reports whether a row gives something this name in place of another.
	IsNewName(name string) bool
	// Listed reports whether a row names exactly sym, and not merely its module.
	Listed(sym manifest.Symbol) bool
	// Lists reports whether some row is about a name so spelt, or about a whole module whose dotted path ends so.
	Lists(word string) bool

	// Change returns what the manifests say of a function, class or "Class.member", by any of its paths.
	Change(sym manifest.Symbol) (manifest.Change, bool)
	// Changes returns those of a class and its members, or of a function, by any of its paths.
	Changes(sym manifest.Symbol) []manifest.Change
	// RenamesMember reports whether some member of that name has a new one.
	RenamesMember(name string) bool
	// HasChanges reports whether some change or alias is about a module, or one below it.
	HasChanges(module string) bool
	// AllChanges returns every change, by what it is about.
	AllChanges() []manifest.Change

	// Owns reports whether root is a top-level name of the host: one that a
	// manifest lists under "roots", or the first part of an old module.
	Owns(root string) bool
	// Private reports whether a manifest lists root under "roots". It thereby says
	// that private names below root may have moved without a row.
	Private(root string) bool
	// Kept reports whether sym is known to work still: one manifest lists it under "kept", and none moves it.
	Kept(sym manifest.Symbol) bool
	// Supported returns the supported way to do what the internal at a dotted path
	// does. The entry for the longest prefix of the path counts.
	Supported(path string) (string, bool)
	// PackageName returns the name of the Go package at an import path, if a manifest states it.
	PackageName(path string) (string, bool)
}
