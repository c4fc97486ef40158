// Package audit finds what breaks in a Python program whose source is replaced while it runs.
//
// The modules that the entry file imports outright are in memory, in their old
// form. Any other module that it can reach may be too, or may be read from the
// new tree. The audit does not know which functions run before the swap, so it
// assumes the worse case for each import. It reads both trees and runs neither.
package audit

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/surface"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// Kind is the way in which an import goes wrong.
type Kind string

// The kinds.
const (
	Gone       Kind = "gone"       // old code asks the new tree for what it no longer has
	Stale      Kind = "stale"      // new code asks a module in memory for what only its new form has
	Unresolved Kind = "unresolved" // reading does not tell
)

// Finding is one import that may fail after the swap. The JSON names are a public contract.
type Finding struct {
	Kind Kind `json:"kind"`
	// Tree is "old" or "new", and File is relative to that tree.
	Tree   string `json:"tree"`
	File   string `json:"file"`
	Line   int    `json:"line"`
	Import string `json:"import"`
	// Guarded says that the same function catches the failure.
	Guarded bool `json:"guarded"`
	// Always says that the old module concerned is in memory from the start, and not only on some runs.
	Always  bool   `json:"always_loaded"`
	Message string `json:"message"`
}

// Result is the outcome of an audit.
type Result struct {
	// Findings is never nil. Those with Always come first within each kind.
	Findings []Finding `json:"findings"`
	// Loaded counts the old modules that are always in memory, Reachable all that may be, and Imports their lazy imports.
	Loaded    int `json:"loaded_modules"`
	Reachable int `json:"reachable_modules"`
	Imports   int `json:"lazy_imports"`
}

type set = map[string]bool

type auditor struct {
	before, after *version
	// always and reachable are the old modules that must and that may be in memory.
	always, reachable set
	// fresh are the modules that may be read from the new tree, and queue those yet to be looked at.
	fresh  set
	queue  []string
	result Result
}

// Run audits the program whose entry file, relative to oldDir, runs while newDir takes that folder's place.
func Run(oldDir, newDir, entry, aliasFile string) (*Result, error) {
	entry = filepath.Clean(entry)
	if !filepath.IsLocal(entry) || !disk.IsFile(oldDir, entry) {
		return nil, fmt.Errorf("--entry %s is not a file in OLD; give its path from the top of that tree", entry)
	}
	if strings.HasSuffix(entry, ".go") {
		return nil, errors.New("a Go program has nothing to audit: its imports are linked in when it is built, so a running updater reads none from the new tree")
	}
	// What is on sys.path is the top of the tree, or its src folder.
	top := ""
	if rest, ok := strings.CutPrefix(entry, "src"+string(filepath.Separator)); ok && surface.OpenPython(oldDir).Module("src.__init__") == nil {
		top, entry = "src", rest
	}
	a := &auditor{fresh: set{}, result: Result{Findings: []Finding{}}}
	var err error
	if a.before, err = a.open(filepath.Join(oldDir, top), aliasFile); err != nil {
		return nil, err
	}
	if a.after, err = a.open(filepath.Join(newDir, top), aliasFile); err != nil {
		return nil, err
	}
	a.audit(entry)
	for i := range a.result.Findings {
		a.result.Findings[i].File = strings.TrimPrefix(top+"/"+a.result.Findings[i].File, "/")
	}
	return &a.result, nil
}

func (a *auditor) open(dir, aliasFile string) (*version, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	v := &version{Python: surface.OpenPython(dir), read: map[string][]need{}}
	v.AliasFile = aliasFile
	v.Claims = func(string) bool { return true } // Python imports any folder
	v.owns = func(root string) bool {
		return root != "" && (a.before.Module(root) != nil || a.after.Module(root) != nil)
	}
	v.project = flow.NewProject(v.owns)
	v.project.Self = dir
	return v, nil
}

func (a *auditor) audit(entry string) {
	// The entry need not be importable, so it gets a name of its own.
	const main = "<entry>"
	a.before.read[main] = a.before.scan(filepath.Join(a.before.Dir, entry))
	start := []string{main}
	if module := strings.ReplaceAll(filepath.ToSlash(filepath.Dir(entry)), "/", "."); module != "." {
		if m := a.before.Module(module); m != nil && m.File != "" {
			start = append(start, a.before.loads(manifest.Symbol{Module: module})...)
		}
	}
	a.siblings(main, filepath.Dir(entry))
	a.always = a.closure(start, func(n need) bool { return n.sure })
	a.reachable = a.closure(start, func(need) bool { return true })
	a.result.Loaded, a.result.Reachable = len(a.always), len(a.reachable)
	for _, module := range slices.Sorted(maps.Keys(a.reachable)) {
		a.oldModule(module)
	}
	for i := 0; i < len(a.queue); i++ {
		a.newModule(a.queue[i])
	}
	a.sort()
}

// siblings notes that a script's own folder is on sys.path too, where it holds other modules: imports of those are not followed.
func (a *auditor) siblings(main, dir string) {
	entries, _ := os.ReadDir(filepath.Join(a.before.Dir, dir)) // the entry file has been found there
	files := slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return filepath.Ext(entry.Name()) != ".py" })
	if dir != "." && len(files) > 1 && !disk.IsFile(a.before.Dir, dir, "__init__.py") {
		a.before.read[main] = append(a.before.read[main], need{
			file: filepath.ToSlash(dir), line: 1, lazy: true,
			doubt: "imports of the modules beside a script are not followed; audit that folder as the tree too",
		})
	}
}

// closure returns the old modules that start leads to, through the imports that follow accepts.
func (a *auditor) closure(start []string, follow func(need) bool) set {
	seen := set{}
	for queue := slices.Clone(start); len(queue) > 0; queue = queue[1:] {
		if seen[queue[0]] {
			continue
		}
		seen[queue[0]] = true
		for _, n := range a.before.needs(queue[0]) {
			if n.imports && follow(n) {
				queue = append(queue, a.before.loads(n.Symbol)...)
			}
		}
	}
	return seen
}

// oldModule checks the lazy imports of a module that may be running in its old form.
func (a *auditor) oldModule(module string) {
	own := a.closure(append(a.before.loads(manifest.Symbol{Module: module}), module), func(n need) bool { return n.sure })
	inMemory := func(module string) bool { return a.always[module] || own[module] }
	for _, n := range a.before.needs(module) {
		if n.doubt != "" {
			a.add(Unresolved, "old", n, a.always[module], n.doubt)
			continue
		}
		if !n.lazy || a.before.Module(n.Module) == nil || !a.before.has(n.Symbol) {
			continue // it has run already, is no module's, or failed before the swap too
		}
		if n.imports {
			a.result.Imports++
		}
		// A package in memory still looks on disk for a submodule that is not.
		if path := n.String(); inMemory(path) || inMemory(n.Module) && a.before.Module(path) == nil {
			continue
		}
		switch answer := a.after.Lookup(n.Symbol); {
		case n.Name != "" && a.after.Module(n.Module) == nil && !inMemory(n.Module): // reported where the module is named
		case answer.Presence == resolve.Absent:
			a.add(Gone, "old", n, a.always[module], n.String()+" is not in the new tree")
		case answer.Presence == resolve.Unknown:
			a.add(Unresolved, "old", n, a.always[module], "reading the new "+n.Module+" does not tell whether it has "+n.Name)
		}
		a.load(n, inMemory)
	}
}

// load queues the modules that an import may read from the new tree.
func (a *auditor) load(n need, inMemory func(string) bool) {
	for _, module := range a.after.loads(n.Symbol) {
		if n.imports && !inMemory(module) && !a.fresh[module] {
			a.fresh[module], a.queue = true, append(a.queue, module)
		}
	}
}

// newModule checks what a module that is read after the swap needs of those that were read before it.
func (a *auditor) newModule(module string) {
	for _, n := range a.after.needs(module) {
		if n.doubt != "" {
			a.add(Unresolved, "new", n, false, n.doubt)
			continue
		}
		a.load(n, func(module string) bool { return a.always[module] })
		if parent := a.plainParent(n); parent != "" {
			a.add(Stale, "new", n, a.always[parent], "the old "+parent+" is not a package, so it has no "+n.String())
		}
		if n.Name == "" || n.Module == module || !a.reachable[n.Module] || !a.after.has(n.Symbol) || a.after.Module(n.String()) != nil {
			if n.sure && n.imports && !a.after.has(n.Symbol) && !a.always[n.Module] {
				a.add(Gone, "new", n, false, n.String()+" is not in the new tree, so "+module+" cannot be loaded")
			}
			continue
		}
		switch always := a.always[n.Module]; a.before.Lookup(n.Symbol).Presence {
		case resolve.Absent:
			a.add(Stale, "new", n, always, "the old "+n.Module+" has no "+n.Name)
		case resolve.Unknown:
			a.add(Unresolved, "new", n, always, "reading the old "+n.Module+" does not tell whether it has "+n.Name)
		default:
		}
	}
}

// plainParent returns the old module that may be in memory where a new import expects a package, or "".
func (a *auditor) plainParent(n need) string {
	loads := a.after.loads(n.Symbol)
	if !n.imports || len(loads) == 0 || loads[0] != n.String() {
		return ""
	}
	for _, parent := range loads[1:] {
		if a.reachable[parent] && !a.before.Module(parent).IsPackage && !a.before.has(n.Symbol) {
			return parent
		}
	}
	return ""
}

func (a *auditor) add(kind Kind, tree string, n need, always bool, message string) {
	guarded := n.guardsName
	if n.Name == "" {
		guarded = n.guardsModule
	}
	a.result.Findings = append(a.result.Findings, Finding{
		Kind: kind, Tree: tree, File: n.file, Line: n.line, Import: n.String(), Guarded: guarded, Always: always, Message: message,
	})
}

// sort orders the findings, and drops those that repeat because the entry file is also imported.
func (a *auditor) sort() {
	rank := func(f Finding) int {
		if f.Always {
			return 0
		}
		return 1
	}
	seen := map[Finding]bool{}
	slices.SortFunc(a.result.Findings, func(x, y Finding) int {
		return cmp.Or(cmp.Compare(x.Kind, y.Kind), rank(x)-rank(y), cmp.Compare(y.Tree, x.Tree), cmp.Compare(x.File, y.File), x.Line-y.Line, cmp.Compare(x.Import, y.Import))
	})
	a.result.Findings = slices.DeleteFunc(a.result.Findings, func(f Finding) bool {
		f.Always = false
		repeated := seen[f]
		seen[f] = true
		return repeated
	})
}
