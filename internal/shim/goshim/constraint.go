package goshim

import (
	"go/build"
	"go/build/constraint"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
)

// constraintOf returns when a file is built, as a //go:build expression; it is empty for always.
func constraintOf(f *syntax.File) string {
	var modern, legacy []constraint.Expr
	for _, group := range f.Comments {
		for _, comment := range group.List {
			switch expr, err := constraint.Parse(comment.Text); {
			case err != nil || comment.Pos() > f.Package:
			case constraint.IsGoBuild(comment.Text):
				modern = append(modern, expr)
			default:
				legacy = append(legacy, expr)
			}
		}
	}
	terms := modern
	if terms == nil {
		terms = legacy
	}
	tags := nameTags(filepath.Base(f.Path))
	if slices.Contains(f.ImportPaths(), "C") {
		tags = append(tags, "cgo")
	}
	for _, tag := range tags {
		if !slices.ContainsFunc(terms, func(term constraint.Expr) bool { return term.String() == tag }) {
			terms = append(terms, &constraint.TagExpr{Tag: tag})
		}
	}
	if len(terms) == 0 {
		return ""
	}
	all := terms[0]
	for _, term := range terms[1:] {
		all = &constraint.AndExpr{X: all, Y: term}
	}
	return all.String()
}

// nameTags returns the system and architecture that a file's name asks for.
// go/build does not export its lists of them, so this asks what it would build.
func nameTags(name string) []string {
	stem, _, _ := strings.Cut(name, ".")
	words := strings.Split(stem, "_")[1:]
	for n := range min(len(words), 2) + 1 {
		tags := words[len(words)-n:]
		ctxt := build.Context{BuildTags: tags, OpenFile: func(string) (io.ReadCloser, error) {
			return io.NopCloser(strings.NewReader("package p")), nil
		}}
		if ok, _ := ctxt.MatchFile("", name); ok {
			return tags
		}
	}
	return nil
}
