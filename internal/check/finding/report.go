package finding

import "github.com/hermes-compat/hermes-compat/rewrite"

// Report is all that an analyzer says about one file.
type Report struct {
	Findings []Finding
	// Edits mend every fixable finding, and are to be applied together.
	// Where they are only a first step, analyzing the result gives the next.
	Edits []rewrite.Edit
	// Ignored counts the findings that comments have set aside.
	Ignored int
	// Facts is what the front end wants to know of the file when it looks at all files together, or nil.
	Facts any
}
