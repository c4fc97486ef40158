package resolve

import (
	"github.com/hermes-compat/hermes-compat/manifest"
)

// Host is the version of a library that the checked code runs against. Where it and a manifest differ, it is right.
type Host struct {
	Tree Tree
	API  API
	Dir  string
	// Name is how reports refer to it, such as "Acme 2.1"; Version may be empty.
	Name, Version string
	// Known is set if the tree is recognised as a whole library: it has a name of its own, and no other distribution adds to it.
	Known bool
	// Era says where the tree stands to the moves of the manifest named EraOf.
	Era   Era
	EraOf string
}

// Era says where a host stands to a manifest's moves.
type Era uint8

// The eras.
const (
	Before Era = iota
	// Window means after the moves, with a layer that serves the old paths and refuses the plugins that spell one.
	Window
	After
)

// A Tree says what the source of a host has.
type Tree interface {
	// Roots returns its top-level modules.
	Roots() []string
	// Lookup says whether importing a name works, or a module if sym has no Name.
	Lookup(sym manifest.Symbol) Answer
	// HasModule reports whether there is such a module, and IsNamespace whether that is a folder which others may add to.
	HasModule(module string) bool
	IsNamespace(module string) bool
	// NeedsImport reports whether importing a module's package leaves the module itself unloaded.
	NeedsImport(module string) bool
	// IsAttached reports whether a module's package itself binds it, or serves it on demand without a warning.
	IsAttached(module string) bool
	// Literal returns the source of the items of a tuple, or of the one string or number, that a name is set to once. It is nil for any other.
	Literal(sym manifest.Symbol) []string
	// SetElsewhere reports whether another module assigns to a name in this one.
	SetElsewhere(sym manifest.Symbol) bool
	// Namesakes returns what has the symbol's name elsewhere.
	Namesakes(sym manifest.Symbol) []manifest.Symbol
	// HasHistory reports whether it keeps its earlier versions, and HadSameBody whether
	// one of those has, at the old path, the definition that is now at the new.
	HasHistory() bool
	HadSameBody(old, now manifest.Symbol) bool
}

// Presence says whether importing a name would work.
type Presence uint8

// The answers, from worst to best.
const (
	// Absent means that the import fails.
	Absent Presence = iota
	// Unknown means that reading cannot tell, as in a module that binds names at run time.
	Unknown
	// Leaving means that it works today, through a compatibility block that is going away.
	Leaving
	// Present means that it works.
	Present
)

// Answer describes one name or module.
type Answer struct {
	Presence Presence
	// From is where a name is imported or forwarded from; it is zero for a definition.
	From manifest.Symbol
	// Deprecated says that it works, but warns or is marked as deprecated.
	Deprecated bool
	// NoModule says that an Absent name's module is missing too.
	NoModule bool
}
