// Package manifest models where symbols went: the file formats, the built-in
// manifests, and the look-up that follows a name through a chain of moves.
//
// [Load] reads one manifest, [Chain] joins several into a [Set], and
// [Set.Lookup] answers the question "where is this name now?".
// docs/manifest.md describes the formats.
//
// Structs gain fields as the format grows, so name the fields in a literal.
package manifest

import (
	"cmp"
	"slices"
	"strings"
)

// Language is the language whose symbols a manifest describes.
type Language string

// The supported languages.
const (
	Python Language = "python"
	Go     Language = "go"
)

// separator returns what stands between a module and its submodule.
func (l Language) separator() string {
	if l == Go {
		return "/"
	}
	return "."
}

// within reports whether module is parent or lies below it.
func (l Language) within(module, parent string) bool {
	rest, ok := strings.CutPrefix(module, parent)
	return ok && (rest == "" || strings.HasPrefix(rest, l.separator()))
}

// Manifest is a list of moves in one language.
type Manifest struct {
	Name     string
	Language Language
	// Removal is the day on which the old paths stop working, as YYYY-MM-DD, or "".
	Removal string
	// DeprecatedIn is the first release that warns, SupportedThrough the last that is promised
	// to serve the old paths, and RemovedIn the earliest without them. Each may be "".
	DeprecatedIn, SupportedThrough, RemovedIn Release
	// Guide is the migration guide: a web address, or a file of the project.
	Guide string
	// LayerRemoved says that the host no longer has the layer that kept the old paths working.
	LayerRemoved bool
	// Description says what the manifest covers, and Credit where its facts come from.
	Description string
	Credit      string
	// Roots are the top-level Python names that belong to the host.
	Roots []string
	// Umbrella is a package under which later versions keep the roots. A row holds with it before its paths too.
	Umbrella string
	// Supported lists the public ways to do what some internals do.
	Supported []Replacement
	// Kept lists symbols that are known to work still at their old path. A Go
	// package listed here is exempt from this manifest's rows for its parents.
	Kept []Symbol
	// Packages gives the names of Go packages, which their paths do not always tell.
	Packages []Package
	Moves    []Move
	Changes  []Change
	// Aliases maps other paths of a class or function to the one that Changes use.
	Aliases map[Symbol]Symbol

	// File is the path that the manifest was read from; it is "" for a built-in one.
	File string
	// Warnings are the doubts that reading raised, and the rows that it corrected.
	Warnings []Problem

	// digest is set for a shared built-in manifest. It also says that Moves is sorted and holds
	// no duplicate and no cycle, which mktable has checked so that no start has to.
	digest *digest
}

// Package is the name that a Go package declares.
type Package struct {
	Path, Name string
	// Line is that of the entry in its manifest (0 if unknown).
	Line int
}

// Replacement names the supported way to do what an internal does. It is
// advice and never a rewrite.
type Replacement struct {
	// For is a dotted path; it covers whatever lies below it.
	For string
	Use string
}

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

// Spec returns the form that manifests use: "module:name".
func (s Symbol) Spec() string {
	if s.Name == "" {
		return s.Module
	}
	return s.Module + ":" + s.Name
}

// compareSymbols orders by module, and puts a module before its names.
func compareSymbols(a, b Symbol) int {
	if a.Module != b.Module {
		return cmp.Compare(a.Module, b.Module)
	}
	return cmp.Compare(a.Name, b.Name)
}

// Move says where one symbol, or one whole module, went.
type Move struct {
	From Symbol
	// To is zero for a removal. It has no Name when From is a module, or when
	// the Python name From was bound to a module (as "json" is by "import json").
	To Symbol
	// TypeArgs is the text between the brackets of a Go target, "int32" for
	// "ptr:To[int32]". A named type in it is qualified by its full import path.
	TypeArgs string
	// MinGo is the least Go version that has the target, as "1.16", or "".
	MinGo string
	// Needs is the least version of the Go module that has the target, as
	// "module@version", or "".
	Needs string
	// Since is the least version of the Go module that has From in which it behaves
	// as the target does, as "module@version", or "".
	Since string
	// Import is the submodule to import for To to be usable, where To is a
	// Python package: "concurrent.futures" for "concurrent".
	Import string
	// Manual forbids a rewrite; Note says why.
	Manual bool
	// Unsure says that some versions lack the Python target, so only a host that has it allows a rewrite.
	Unsure bool
	// Both says that the old version has the Python target or value too, so a rewrite needs no fallback.
	Both bool
	// Positional holds the parameters that the Python target may spell otherwise, with spaces between them.
	Positional string
	// Value is what to write for a removed Python constant: a number or another name of its module, with or without a minus.
	Value string
	// Note is advice for whoever has to act on the move.
	Note string
	// Evidence says how the move is known.
	Evidence string
	// Corrects is the wrong location that the host's own manifest gives for From.
	Corrects string
	// Source is the name of the manifest that holds the row, and Line its line there (0 if unknown).
	// [Chain] fills in Source.
	Source string
	Line   int
}

// Removed reports whether the symbol has no new home.
func (m Move) Removed() bool { return m.To.IsZero() }

// String returns "old -> new", with a mark if the move is not to be rewritten.
func (m Move) String() string {
	switch {
	case m.Value != "":
		return m.From.String() + " (removed; its value is " + m.Value + ")"
	case m.Removed():
		return m.From.String() + " (removed)"
	case m.Manual:
		return m.From.String() + " -> " + m.Target() + " (manual)"
	}
	return m.From.String() + " -> " + m.Target()
}

// sorted orders moves by From, stably, and copies them only if it has to.
func sorted(moves []Move) []Move {
	for i := 1; i < len(moves); i++ {
		if compareSymbols(moves[i-1].From, moves[i].From) > 0 {
			moves = slices.Clone(moves)
			slices.SortStableFunc(moves, func(a, b Move) int { return compareSymbols(a.From, b.From) })
			break
		}
	}
	return moves
}
