package finding

import "github.com/hermes-compat/hermes-compat/internal/rewrite"

// Report is all that an analyzer says about one file.
type Report struct {
	Findings []Finding
	// Edits mend every fixable finding, and are to be applied together.
	// Where they are only a first step, analyzing the result gives the next.
	Edits []rewrite.Edit
	Seams []Seam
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
