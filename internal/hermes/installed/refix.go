package installed

import (
	"bytes"
	"path/filepath"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/base/backup"
	"github.com/hermes-compat/hermes-compat/internal/base/linediff"
	"github.com/hermes-compat/hermes-compat/internal/base/pull"
	"github.com/hermes-compat/hermes-compat/internal/hermes/checkout"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// Repository returns the git checkout that a plugin of h comes from, or nil. One that is Hermes, or that
// holds the home or the project, is not the plugin's own.
func Repository(p *discover.Plugin, h home.Home) *pull.Repo {
	if p.Source == discover.Bundled || p.Dir == "" || p.Package != nil && p.Package.Files != nil {
		return nil
	}
	repo := pull.Find(home.Resolve(p.Dir))
	if repo == nil || checkout.Is(repo.Top) || home.Within(repo.Top, filepath.Join(h.Dir, "plugins")) || p.Source == discover.Project && home.Within(repo.Top, filepath.Dir(p.Dir)) {
		return nil
	}
	return repo
}

// An Unfixer takes fixes out of files that may have been edited since.
type Unfixer struct {
	// Fixes holds those of each file, newest first.
	Fixes map[string][]backup.Fix
	// Taken lists the ones that it has taken out.
	Taken []backup.Fix
}

// Rules returns what makes an update carry over the user's changes, and not the fixes. A fix that cannot be told from
// those changes is carried over with them.
func (u *Unfixer) Rules() pull.Rules { return pull.Rules{Strip: u.strip, Sound: parses} }

func (u *Unfixer) strip(path string, text, committed []byte) []byte {
	for _, fix := range u.Fixes[path] {
		before, after, ok := fix.Texts(text)
		if !ok {
			continue
		}
		stripped, ok := linediff.Merge(after, text, before, false)
		// A fix that has been committed since is the plugin's own code: without it, the file would be further from the commit.
		if ok && distance(stripped, committed) <= distance(text, committed) && (parses(path, stripped) || !parses(path, text)) {
			text, u.Taken = stripped, append(u.Taken, fix)
		}
	}
	return text
}

func distance(a, b []byte) int {
	cr := []byte("\r")
	return linediff.Distance(bytes.ReplaceAll(a, cr, nil), bytes.ReplaceAll(b, cr, nil))
}

func parses(path string, text []byte) bool {
	return filepath.Ext(path) != ".py" || len(syntax.Parse(slices.Clone(text)).Errors) == 0
}
