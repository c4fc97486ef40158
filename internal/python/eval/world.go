package eval

import (
	"github.com/hermes-compat/hermes-compat/internal/base/signature"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// A World is one version of the library.
type World interface {
	// Owns reports whether a top-level module is the library's.
	Owns(root string) bool
	// Mentions reports whether a string may be a name or module that differs between the versions.
	Mentions(text string) bool
	// Lookup says what the version has at a name, or at a module if sym has no Name.
	Lookup(sym manifest.Symbol) Answer
	// Literal returns the source of the items of a constant in the installed version, or nil if they are not known.
	Literal(sym manifest.Symbol) []string
	// Describes reports whether anything is known of the members or parameters of a name, or of the names in a module.
	Describes(sym manifest.Symbol) bool
	// Renames reports whether some member of that name has a new one.
	Renames(member string) bool
	// Describe tells of a function, a class or a "Class.member".
	Describe(sym manifest.Symbol) Description
}

// A Description is what is known of a function, class or member. Only its Answer and Old depend on the version.
type Description struct {
	Answer
	// Old says that the version is the older of the two.
	Old bool
	// Gone says that the newer one lacks it. InSubclass, if set, says whether one of its subclasses has it.
	Gone       bool
	InSubclass func() bool
	IsClass    bool
	// Function says that Returns may be the result of calling it, and OnlyFunction that it is not itself such an object.
	Function, OnlyFunction bool
	Receiver               Receiver
	// Was and Now are its parameters on the two, where they are known.
	Was, Now *signature.Signature
	// Returns is the class of its result, or of the attribute.
	Returns manifest.Symbol
}

// holdsObject reports whether it is taken for a variable or attribute of a known class.
func (d Description) holdsObject() bool {
	return d.Now == nil && !d.OnlyFunction && !d.Returns.IsZero()
}

// Receiver says whether a method that is called on its class takes the object as its first argument.
type Receiver uint8

// The answers.
const (
	TakesReceiver Receiver = iota
	NoReceiver
	MaybeReceiver
)

// Presence says whether a version has a name.
type Presence uint8

// The answers.
const (
	Present Presence = iota
	Absent
	Maybe
)

// Answer describes one name or module.
type Answer struct {
	Presence Presence
	// Differs says that the version it is compared with may answer otherwise.
	Differs bool
	// Module says that it is known to be a module, and Split that some of its names differ.
	Module, Split bool
	// Removed says that it has no home on the new version.
	Removed bool
	// Foreign says that the object is not the library's own, and needs no look at the library to be had.
	Foreign bool
	// NeedsImport marks a module that its package does not load, and Attached one that it is known to.
	NeedsImport, Attached bool
	// Member marks the answer for a member or a call, and Listed one that a manifest knows to have changed.
	Member, Listed bool
	// Object is the same for all names of one thing, in every version.
	Object string
	// Refusal says why a call does not bind on the newer version.
	Refusal string
}

// Source is one parsed file of the program.
type Source struct {
	// Path is absolute.
	Path string
	File *syntax.File
}

// A Program is the code to follow. Its modules are named by absolute paths without ".py".
type Program interface {
	// Roots returns the files whose code is followed even if nothing calls it, importers first.
	Roots() []*Source
	// IsRoot reports whether a file is one of them.
	IsRoot(*Source) bool
	// Suspects returns the nodes of a file that must be judged.
	Suspects(*Source) []syntax.Node
	// Base returns the folder in which an import in a file finds its first name, given the number of its dots.
	Base(from *Source, level int, first string) (dir string, ok bool)
	// Module reports whether there is a module at a path. A folder without __init__.py has no Source.
	Module(path string) (*Source, bool)
}
