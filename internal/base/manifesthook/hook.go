// Package manifesthook lets this module reach what the public package manifest does not export.
//
// Package manifest sets the variables when it is initialized. They are typed with any because it
// imports this package; check/moveset gives them their real types, so use that.
package manifesthook

var (
	// Index returns the moveset.Index of a *manifest.Set for one language.
	Index func(set any, language string) any
	// Builtins returns the built-in manifests as a []*manifest.Manifest, without copying their rows.
	Builtins func() any
	// DigestOf returns the digest of a *manifest.Manifest that has one row for each symbol.
	DigestOf func(manifest any) Digest
)

// MarkdownMark opens the Markdown that we write, so that it is never read as Hermes's manifest.
const MarkdownMark = "<!-- Written by hermes-compat from a manifest. -->"

// A Digest lets an index find its way in sorted rows without reading them all. It is made of
// slices and not of maps, so that mktable can compile those of the built-in manifests: the page
// faults of one pass over their rows would show in the time that a small plugin takes.
type Digest struct {
	// Starts holds the index of each module's first row, and then the number of rows.
	Starts []int32
	// Modules and Words are hash tables. The first finds an index into Starts by
	// its module, and the second one row by the name that it is about.
	Modules, Words []int32
	// Sketch has a bit for a cheap hash of each such name, which turns most questions away.
	Sketch []uint64
	// Roots are the first parts of the modules.
	Roots []string
	// Homes are the modules that rows lead into, and Renamed the new names that are not the old ones, both sorted.
	Homes, Renamed []string
	// Arrivals lists the rows by their index into Homes, and HomeStarts says where those of each home start, as Starts does.
	Arrivals, HomeStarts []int32
}
