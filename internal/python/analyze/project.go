package analyze

import (
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
)

// facts is what one file has to tell the others.
type facts struct {
	seams []seam
	ties  []tie
}

// seam is a stub or patch that swaps out an old name or module. Code that is
// rewritten to the new home no longer sees it.
type seam struct {
	// Old is the dotted path of the name or module.
	Old  string
	File string
	Line int
}

// tie is something that one file does which limits how another may be rewritten.
type tie struct {
	Kind tieKind
	// Path is the other file, absolute. It is empty if that may be any.
	Path string
	Name string
	// Place is the "file:line" that does it. It is empty for what many files do.
	Place string
}

// tieKind says what a tie is about.
type tieKind uint8

// The kinds of tie.
const (
	// swapsTie means that the file's global Name, or what that dotted path leads to, is patched.
	swapsTie tieKind = iota
	// takesAllTie means that the file is imported with a star.
	takesAllTie
	// goesThroughTie means that this file gets a module by way of the other's globals, and so heeds the swapsTie of those.
	goesThroughTie
	// knowsTie means that the project or plugin in the folder Path uses the host's module Name, which may be a new home.
	// With no Name, it has a fallback whose arm may be chosen by any of its code.
	knowsTie
	// asksTie means that this file may test the host's layout, and so heeds the knowsTie with the same Path and Name.
	asksTie
	// restsOnTie means that an error shows only because a fallback still names the first of the two modules in Name.
	restsOnTie
	// needsLiveTie means that the file patches, or tests for, the copy of the module Name that the host runs.
	needsLiveTie
)

// Project checks again each file that has something to rewrite and that other files have tied. Such files are few.
func (e *frontEnd) Project(files []*engine.File) {
	byPath, known := map[string][]tie{}, map[[2]string][]tie{}
	var seams []seam
	for _, f := range files {
		told, _ := f.Facts.(facts)
		seams = append(seams, told.seams...)
		for _, t := range told.ties {
			switch key := [2]string{t.Path, t.Name}; {
			case t.Kind == goesThroughTie, t.Kind == asksTie:
			case t.Kind != knowsTie:
				byPath[t.Path] = append(byPath[t.Path], t)
			case known[key] == nil:
				known[key] = []tie{t}
			}
		}
	}
	a := e.NewAnalyzer().(*Analyzer)
	for _, f := range files {
		if !slices.ContainsFunc(f.Findings, func(f finding.Finding) bool { return f.Fixable }) {
			continue
		}
		told, _ := f.Facts.(facts)
		ties := slices.Concat(byPath[f.Path], byPath[""])
		for _, t := range told.ties {
			switch t.Kind {
			case goesThroughTie:
				ties = append(ties, byPath[t.Path]...)
			case asksTie:
				ties = append(ties, known[[2]string{t.Path, t.Name}]...)
			}
		}
		if src, err := f.Read(nil); err == nil && len(ties) > 0 {
			a.Heed(ties)
			f.Examine(a, src, e.opts.Rewrites)
		}
	}
	nameSeams(files, seams)
}
