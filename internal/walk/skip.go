package walk

import (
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
)

// admitFolder reports whether to enter e, and records why not.
func (w *walker) admitFolder(e entry) bool {
	base := e.base()
	if holdsNoSource(base) {
		return false
	}
	reason := namedAs(base)
	if reason == "" && w.opts.SkipDir != nil && w.opts.SkipDir(base) {
		reason = reasonConvention
	}
	if reason != "" {
		w.skip(e, reason)
		return false
	}
	return w.admit(e, true)
}

// admit reports whether e passes the patterns, and records why not.
func (w *walker) admit(e entry, isDir bool) bool {
	switch {
	case excluded(w.exclude, e, isDir):
		w.skip(e, reasonExcluded)
	case e.ignore.ignores(e, isDir):
		w.skip(e, reasonIgnored)
	default:
		return true
	}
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
