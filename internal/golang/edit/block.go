package edit

import (
	"bytes"
	"fmt"
	"go/printer"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/dst"
	"github.com/dave/dst/decorator"

	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
)

// header makes a file of one declaration. Working on that alone keeps dst, which
// reformats what it prints, away from the rest of the user's file.
const header = "package p\n\n"

// group is a run of imports with no blank line between them.
type group []*dst.ImportSpec

// restructure applies a change to the text of one import declaration. New lines end in newline.
func restructure(original, newline string, change blockChange) (string, error) {
	text := strings.ReplaceAll(original, "\r\n", "\n") // dst would delete blank lines that end in CRLF
	file, err := decorator.Parse(header + text + "\n")
	if err != nil {
		return "", fmt.Errorf("reading the import declaration: %w", err)
	}
	before, err := printDeclaration(file)
	if err != nil {
		return "", err
	}
	decl := file.Decls[0].(*dst.GenDecl)
	if !decl.Lparen {
		// The comment after a single import is about that import, and goes into the brackets with it.
		decl.Specs[0].Decorations().End.Append(decl.Decs.End...)
		decl.Decs.End = nil
	}
	groups := applyChange(decl, change)

	decl.Specs = nil
	for i, g := range slices.DeleteFunc(groups, func(g group) bool { return len(g) == 0 }) {
		for j, spec := range g {
			spec.Decs.Before, spec.Decs.After = dst.NewLine, dst.NewLine
			if i > 0 && j == 0 {
				spec.Decs.Before = dst.EmptyLine
			}
			decl.Specs = append(decl.Specs, spec)
		}
	}
	decl.Lparen, decl.Rparen = true, true
	after, err := printDeclaration(file)
	if after = strings.ReplaceAll(after, "\n", newline); strings.ReplaceAll(before, "\n", newline) != original {
		after = keepSpelling(original, after)
	}
	return after, err
}

// applyChange returns the declaration's imports, by group, after the change.
func applyChange(decl *dst.GenDecl, change blockChange) []group {
	var groups []group
	specs := make([]*dst.ImportSpec, len(decl.Specs))
	for i := range specs {
		specs[i] = decl.Specs[i].(*dst.ImportSpec)
		if i == 0 || specs[i].Decs.Before == dst.EmptyLine || specs[i-1].Decs.After == dst.EmptyLine {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], specs[i])
	}

	for _, added := range change.added {
		spec := &dst.ImportSpec{Path: &dst.BasicLit{Kind: token.STRING, Value: strconv.Quote(added.path)}}
		if added.alias != "" {
			spec.Name = dst.NewIdent(added.alias)
		}
		old := specs[added.beside]
		if slices.Contains(change.removed, added.beside) {
			spec.Decs, old.Decs = old.Decs, dst.ImportSpecDecorations{} // the comments follow the import
		}
		groups = place(groups, spec, old)
	}
	for _, i := range change.removed {
		for g := range groups {
			groups[g] = slices.DeleteFunc(groups[g], func(spec *dst.ImportSpec) bool { return spec == specs[i] })
		}
	}
	for _, i := range change.removed {
		keepComments(decl, specs[i], specs[i+1:], groups)
	}
	return groups
}

// keepComments hands the comments of a removed import to the next one that stays, or to the declaration's end.
func keepComments(decl *dst.GenDecl, removed *dst.ImportSpec, later []*dst.ImportSpec, groups []group) {
	comments := slices.Concat(removed.Decs.Start, removed.Decs.Name, removed.Decs.End)
	if len(comments) == 0 {
		return
	}
	kept := slices.Concat(groups...)
	// In a cgo file a comment above the import of "C" would become C code.
	if i := slices.IndexFunc(later, func(s *dst.ImportSpec) bool { return slices.Contains(kept, s) && pathOf(s) != "C" }); i >= 0 {
		later[i].Decs.Start.Prepend(comments...)
	} else if len(kept) > 0 {
		kept[len(kept)-1].Decs.End.Append(append([]string{"\n"}, comments...)...)
	} else {
		decl.Decs.Lparen.Append(comments...)
	}
}

func pathOf(spec *dst.ImportSpec) string {
	path, _ := strconv.Unquote(spec.Path.Value) // the parser has accepted it
	return path
}

// place puts spec in sorted position in the group with its nearest relative, or starts a group.
func place(groups []group, spec, old *dst.ImportSpec) []group {
	path := pathOf(spec)
	best, bestScore := -1, 0
	for i, g := range groups {
		for _, other := range g {
			score := 2 * kinship(path, pathOf(other))
			if score > 0 && slices.Contains(g, old) {
				score++
			}
			if score > bestScore {
				best, bestScore = i, score
			}
		}
	}
	switch {
	case best >= 0:
		at := slices.IndexFunc(groups[best], func(other *dst.ImportSpec) bool { return pathOf(other) > path })
		if at < 0 {
			at = len(groups[best])
		}
		groups[best] = slices.Insert(groups[best], at, spec)
		return groups
	case syntax.IsStandard(path):
		return slices.Insert(groups, 0, group{spec})
	}
	return append(groups, group{spec})
}

// kinship is 0 for a standard package and another kind, and otherwise grows with the elements that two paths share.
// A shared host alone counts for nothing: most projects keep their own packages apart from others on the same host.
func kinship(a, b string) int {
	if b == "C" || syntax.IsStandard(a) != syntax.IsStandard(b) {
		return 0
	}
	left, right := strings.Split(a, "/"), strings.Split(b, "/")
	shared := 0
	for !syntax.IsStandard(a) && shared < min(len(left), len(right)) && left[shared] == right[shared] {
		shared++
	}
	return max(shared, 1)
}

// printDeclaration prints as gofmt does, but without sorting the user's imports.
func printDeclaration(file *dst.File) (string, error) {
	fset, restored, err := decorator.RestoreFile(file)
	if err != nil {
		return "", fmt.Errorf("restoring the import declaration: %w", err)
	}
	var out bytes.Buffer
	config := printer.Config{Mode: printer.UseSpaces | printer.TabIndent, Tabwidth: 8}
	if err := config.Fprint(&out, fset, restored); err != nil {
		return "", fmt.Errorf("printing the import declaration: %w", err)
	}
	return strings.TrimSpace(strings.TrimPrefix(out.String(), header)), nil
}

// keepSpelling gives back to the lines that the change left alone whatever unusual spacing they had.
func keepSpelling(original, printed string) string {
	squeeze := func(line string) string { return strings.Join(strings.Fields(line), "") }
	spellings := map[string][]string{}
	for line := range strings.Lines(original) {
		spellings[squeeze(line)] = append(spellings[squeeze(line)], line)
	}
	var out strings.Builder
	for line := range strings.Lines(printed) {
		key := squeeze(line)
		if own := spellings[key]; len(own) > 0 && strings.HasSuffix(own[0], "\n") == strings.HasSuffix(line, "\n") {
			line, spellings[key] = own[0], own[1:]
		}
		out.WriteString(line)
	}
	return out.String()
}
