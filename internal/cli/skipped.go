package cli

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/gosource"
	"github.com/hermes-compat/hermes-compat/internal/pymoves"
	"github.com/hermes-compat/hermes-compat/internal/report"
	"github.com/hermes-compat/hermes-compat/internal/stat"
	"github.com/hermes-compat/hermes-compat/internal/walk"
)

// mostLookedAt bounds the entries that one report reads in skipped folders: they were skipped to save that time.
const mostLookedAt = 1000

// worthNaming returns what was skipped, without the folders that are seen to hold no source.
func worthNaming(skipped []walk.Skipped) []report.Skipped {
	var named []report.Skipped
	budget := mostLookedAt
	for _, s := range skipped {
		if mayHoldSource(filepath.FromSlash(s.Name), &budget) {
			named = append(named, report.Skipped{Path: s.Name, Reason: s.Reason})
		}
	}
	return named
}

// mayHoldSource is false only for a folder that was read whole, within the budget, and has no source and no link.
func mayHoldSource(path string, budget *int) bool {
	if *budget <= 0 || !stat.IsDir(path) {
		return true
	}
	entries, err := os.ReadDir(path)
	*budget -= len(entries)
	return err != nil || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		if entry.IsDir() {
			return mayHoldSource(filepath.Join(path, entry.Name()), budget)
		}
		return !entry.Type().IsRegular() || pymoves.IsSource(entry.Name()) || gosource.IsSource(entry.Name())
	})
}
