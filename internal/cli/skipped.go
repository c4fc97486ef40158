package cli

import (
	"path/filepath"

	"github.com/hermes-compat/hermes-compat/internal/gosource"
	"github.com/hermes-compat/hermes-compat/internal/pymoves"
	"github.com/hermes-compat/hermes-compat/internal/report"
	"github.com/hermes-compat/hermes-compat/internal/stat"
	"github.com/hermes-compat/hermes-compat/internal/walk"
)

// worthNaming returns what was skipped, without the folders that are seen to hold no source.
func worthNaming(skipped []walk.Skipped) []report.Skipped {
	var named []report.Skipped
	budget := walk.MostLookedAt
	isSource := func(name string) bool { return pymoves.IsSource(name) || gosource.IsSource(name) }
	for _, s := range skipped {
		if path := filepath.FromSlash(s.Name); !stat.IsDir(path) || walk.MayHold(path, isSource, &budget) {
			named = append(named, report.Skipped{Path: s.Name, Reason: s.Reason})
		}
	}
	return named
}
