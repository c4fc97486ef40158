package flow

import (
	"path/filepath"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/base/walk"
)

// A searchPath holds the folders that may be on sys.path for the files of a
// folder: it and its ancestors as far as the project goes, and their src folders.
type searchPath struct {
	bases    []string
	listings []listing
	// own is how many of the bases lie within the checked folder, and inHost says that one of those is a checkout of the host.
	own    int
	inHost bool
}

func (p *Project) searchPath(file Place) *searchPath {
	if file.Path == "" {
		return &searchPath{}
	}
	folder := file.folder()
	if cached, ok := p.paths.load(folder); ok {
		return cached
	}
	s, top := &searchPath{}, p.Top(folder.Root)
	add := func(dir string) listing {
		if s.bases, s.listings = append(s.bases, dir), append(s.listings, p.entries(dir)); walk.Within(folder.Root, dir) {
			s.own = len(s.bases)
		}
		return s.listings[len(s.listings)-1]
	}
	for dir := folder.Path; ; dir = filepath.Dir(dir) {
		if add(dir).hasFolder("src") {
			add(filepath.Join(dir, "src"))
		}
		if dir == top || !walk.Within(top, filepath.Dir(dir)) || dir == filepath.Dir(dir) {
			break
		}
	}
	for _, base := range slices.Backward(s.bases[:s.own]) {
		s.inHost = s.inHost || p.IsHost(base)
	}
	return p.paths.store(folder, s)
}

// find returns the first folder that has a top-level module.
func (s *searchPath) find(module string) (string, bool) {
	for i, entries := range s.listings {
		if entries[module] != 0 {
			return s.bases[i], true
		}
	}
	return "", false
}

// searchPath returns that of the file, without asking again what all workers share.
func (f *Flow) searchPath() *searchPath {
	if f.path == nil {
		f.path = f.project.searchPath(f.place)
	}
	return f.path
}
