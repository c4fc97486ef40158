// Package eval follows Python code against one version of a library, without running it.
//
// A [World] says which names that version has. [Compare] walks the program as Python would, with
// values that are sets of what an expression may be: a known test takes one branch, an unknown one
// takes both. The result, for each of two versions, is a [Run], which lists where the library was reached, what failed, who
// caught it and what was used. A [Comparison] judges the failures on one version by the run on the other,
// and a [Rewrite] judges a rewrite by the runs before and after it.
//
// Two things make a run complete. A failure that nothing catches is recorded, and the run goes on
// as if it had worked. And code that the run skips is followed afterwards as a detour, which
// remembers why it was skipped:
//
//	try:
//	    from new import f     # works, and the handler would have caught its failure
//	except ImportError:
//	    from old import f     # a detour, skipped because of the line above: not an error
package eval
