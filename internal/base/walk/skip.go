package walk

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"
)

// The values of Skipped.Reason.
const (
	reasonCache       = "cache"
	reasonConvention  = "not source by convention"
	reasonEnvironment = "environment"
	reasonExcluded    = "excluded"
	reasonIgnored     = "ignored by .gitignore"
	reasonVendored    = "vendored code"
	// reasonUnlisted is for what Options.SkipFile accepts. It is never reported.
	reasonUnlisted = "unlisted"
)

// admitFolder reports whether to enter e, and records why not.
func (w *walker) admitFolder(e *entry) bool {
	base := e.base()
	if holdsNoSource(base) {
		return false
	}
	reason := namedAs(base)
	if reason == reasonEnvironment {
		w.skip(*e, reason)
		return false
	}
	if reason == "" && w.opts.SkipDir != nil && w.opts.SkipDir(base) {
		reason = reasonConvention
	}
	return w.admit(e, true, cmp.Or(e.heldAs, reason))
}

// admitFile reports whether to take e, and records why not.
func (w *walker) admitFile(e entry) bool {
	if e.heldAs == "" && w.opts.SkipFile != nil && w.opts.SkipFile(e.base()) {
		return w.admit(&e, false, reasonUnlisted)
	}
	return w.admit(&e, false, e.heldAs)
}

// admit reports whether e passes the patterns and has no other reason to be skipped, and records why not.
func (w *walker) admit(e *entry, isDir bool, reason string) bool {
	if excluded(w.exclude, *e, isDir) {
		w.skip(*e, reasonExcluded)
		return false
	}
	if reason == "" {
		e.ignored = e.ignored || e.ignore.ignores(*e, isDir)
		if !e.ignored || w.tracks(cmp.Or(e.link, e.path)) {
			return true
		}
		reason = reasonIgnored
	}
	w.hold(*e, isDir, reason)
	return false
}

// holdsNoSource reports whether base names the folder of a version control
// system or a tool's cache, which is not worth a mention.
func holdsNoSource(base string) bool {
	switch base {
	case ".git", ".hg", ".svn", ".bzr", ".jj", "_darcs",
		"__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".pytype", ".pyre",
		".hypothesis", ".ipynb_checkpoints":
		return true
	}
	return false
}

// namedAs returns the reason to skip a folder for its name, if there is one.
// Names that an ordinary package may have (env, venv, build, external) are not
// here; an environment that has one is known by its content.
func namedAs(base string) string {
	switch strings.ToLower(base) {
	case "site-packages", "dist-packages", "__pypackages__", "node_modules", ".venv", ".tox", ".nox", ".eggs":
		return reasonEnvironment
	case "vendor", "_vendor", "vendored", "_vendored",
		"third_party", "_third_party", "third-party", "thirdparty", "3rdparty":
		return reasonVendored
	case ".cache":
		return reasonCache
	}
	return ""
}

// markedAs returns the reason to skip a folder for what it holds, if there is one.
func markedAs(list []fs.DirEntry) string {
	switch {
	case lookup(list, "pyvenv.cfg") != nil, lookup(list, "conda-meta") != nil:
		return reasonEnvironment
	case lookup(list, "CACHEDIR.TAG") != nil:
		return reasonCache
	}
	return ""
}

// lookup finds name in a sorted listing, or returns nil.
func lookup(list []fs.DirEntry, name string) fs.DirEntry {
	i, ok := slices.BinarySearchFunc(list, name, func(d fs.DirEntry, name string) int {
		return strings.Compare(d.Name(), name)
	})
	if !ok {
		return nil
	}
	return list[i]
}
