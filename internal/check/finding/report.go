package finding

import "github.com/hermes-compat/hermes-compat/rewrite"

// Report is all that an analyzer says about one file.
type Report struct {
	Findings []Finding
	// Edits mend every fixable finding, and are to be applied together.
	// Where they are only a first step, analyzing the result gives the next.
	Edits []rewrite.Edit
	Seams []Seam
	Ties  []Tie
	// Ignored counts the findings that comments have set aside.
	Ignored int
}

// Seam is a stub or patch that swaps out an old name or module. Code that is
// rewritten to the new home no longer sees it.
type Seam struct {
	// Old is the dotted path of the name or module.
	Old  string
	File string
	Line int
}

// Tie is something that one file does which limits how another may be rewritten.
type Tie struct {
	Kind TieKind
	// Path is the other file, absolute. It is empty if that may be any.
	Path string
	Name string
	// Place is the "file:line" that does it. It is empty for what many files do.
	Place string
}

// TieKind says what a Tie is about.
type TieKind uint8

// The kinds of tie.
const (
	// Swaps means that the file's global Name, or what that dotted path leads to, is patched.
	Swaps TieKind = iota
	// TakesAll means that the file is imported with a star.
	TakesAll
	// GoesThrough means that this file gets a module by way of the other's globals, and so heeds the Swaps of those.
	GoesThrough
	// Knows means that the project or plugin in the folder Path uses the host's module Name, which may be a new home.
	// With no Name, it has a fallback whose arm may be chosen by any of its code.
	Knows
	// Asks means that this file may test the host's layout, and so heeds the Knows with the same Path and Name.
	Asks
	// RestsOn means that an error shows only because a fallback still names the first of the two modules in Name.
	RestsOn
	// NeedsLive means that the file patches, or tests for, the platform adapter Name that Hermes runs.
	NeedsLive
)
