package walk

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Held is what a walk passed over by default, and hands out after all to a caller that finds it in use.
// Environments and what the user excluded are never held.
//
// Its paths are spelled as [File.Way] is.
type Held struct {
	w       *walker
	entries map[string]heldEntry
	// above has the folders on the way to an entry.
	above map[string]bool
	// names has the base names of the entries and of those folders.
	names map[string]bool
	// listings has the names in held folders, in lower case, and nil for a folder that cannot be read.
	listings map[string]map[string]bool
}

type heldEntry struct {
	entry
	reason string
	isDir  bool
}

// hold skips e until it is asked for.
func (w *walker) hold(e entry, isDir bool, reason string) {
	w.skip(e, reason)
	way := filepath.Join(e.root, e.rel)
	w.held.entries[way] = heldEntry{e, reason, isDir}
	w.held.names[e.base()] = true
	for dir := filepath.Dir(way); !w.held.above[dir]; dir = filepath.Dir(dir) {
		w.held.above[dir], w.held.names[filepath.Base(dir)] = true, true
	}
}

// MayHave is false only if no held file has a name that want accepts.
func (h *Held) MayHave(want func(name string) bool) bool {
	budget := MostLookedAt
	for _, e := range h.entries {
		if e.isDir && MayHold(e.path, want, &budget) || !e.isDir && want(e.base()) {
			return true
		}
	}
	return false
}

// Leads reports whether path is held, is in a held folder, or is a folder on the way to something held.
func (h *Held) Leads(path string) bool { return h.above[path] || h.around(path) != "" }

// MayLead is a quick test of what is called name in dir: if it is false, that is not there, or [Held.Leads] is false too.
func (h *Held) MayLead(dir, name string) bool {
	return h.names[name] || h.around(dir) != "" && h.mayList(dir, name)
}

// mayList reports whether a folder may have an entry, in any letter case. It reads each folder once.
func (h *Held) mayList(dir, name string) bool {
	names, ok := h.listings[dir]
	if !ok {
		if list, err := os.ReadDir(dir); err == nil {
			names = map[string]bool{}
			for _, d := range list {
				names[strings.ToLower(d.Name())] = true
			}
		}
		h.listings[dir] = names
	}
	return names == nil || names[strings.ToLower(name)]
}

// around returns the entry that path is at or below, or "".
func (h *Held) around(path string) string {
	for end := len(path); end > 0; end = strings.LastIndexByte(path[:end], filepath.Separator) {
		if _, ok := h.entries[path[:end]]; ok {
			return path[:end]
		}
	}
	return ""
}

// Release hands out the file at path, if it is held. What lies beside it stays held, and is from now on named entry by entry.
func (h *Held) Release(path string) {
	if h.around(path) == "" {
		return
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() || err != nil && !os.IsPermission(err) {
		return
	}
	for way := h.around(path); way != ""; way = h.around(path) {
		e := h.entries[way]
		delete(h.entries, way)
		if e.isDir {
			e.heldAs = e.reason
			h.w.folder(e.entry)
			h.w.followLinks()
		} else if info, err := os.Stat(e.path); err != nil {
			h.w.problem(e.entry, err)
		} else if !h.w.taken(e.path) {
			h.w.single(e.entry, info.Mode())
		}
	}
}

// MostLookedAt bounds the entries that are read in skipped folders to see what they hold: they were skipped to save that time.
const MostLookedAt = 1000

// MayHold is false only for a folder that was read whole, within the budget, and has no wanted file and no link.
func MayHold(dir string, want func(name string) bool, budget *int) bool {
	if *budget <= 0 {
		return true
	}
	list, err := os.ReadDir(dir)
	*budget -= len(list)
	return err != nil || slices.ContainsFunc(list, func(d fs.DirEntry) bool {
		if d.IsDir() {
			return MayHold(filepath.Join(dir, d.Name()), want, budget)
		}
		return !d.Type().IsRegular() || want(d.Name())
	})
}
