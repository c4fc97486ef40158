package scan

import (
	"path/filepath"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
	"github.com/hermes-compat/hermes-compat/internal/python/analyze"
)

// WorthNaming returns what was skipped, without the folders that are seen to hold no source.
func WorthNaming(skipped []walk.Skipped) []report.Skipped {
	var named []report.Skipped
	budget := walk.MostLookedAt
	isSource := func(name string) bool { return analyze.IsSource(name) || syntax.IsSource(name) }
	for _, s := range skipped {
		if path := filepath.FromSlash(s.Name); !disk.IsDir(path) || walk.MayHold(path, isSource, &budget) {
			named = append(named, report.Skipped{Path: s.Name, Reason: s.Reason})
		}
	}
	return named
}
