package analyze

import (
	"bytes"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/mod/module"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// This file makes a change of module path all or nothing for each module that imports it.
// Two versions of one library have their own types and state, so a program that has both may build and run wrongly.

// movedModule returns the module that provides a package to m, if a manifest gives that module a new path, or else "".
func (a *Analyzer) movedModule(m *syntax.Module, importPath string) string {
	provider, required := m.Provider(importPath)
	if required && provider.Path == m.Path || syntax.IsStandard(importPath) {
		return ""
	}
	if _, ok := a.resolver.Lookup(manifest.Symbol{Module: importPath}); !ok {
		return ""
	}
	found := ""
	for root := importPath; root != "." && root != "/"; root = path.Dir(root) {
		move, _ := a.resolver.Lookup(manifest.Symbol{Module: root})
		if !move.Removed() && !syntax.IsStandard(move.To.Module) && (!required || root == provider.Path) {
			found = root
		}
	}
	return found
}

// ownModule reports whether a package is in a module of its own, which the row of a module above it does not cover.
func (a *Analyzer) ownModule(m *syntax.Module, importPath string) bool {
	provider, ok := m.Provider(importPath)
	if !ok {
		return false
	}
	for root := importPath; root != "." && root != "/"; root = path.Dir(root) {
		if sym := (manifest.Symbol{Module: root}); a.resolver.Listed(sym) {
			move, _ := a.resolver.Lookup(sym)
			_, major, _ := module.SplitPathVersion(move.To.Module)
			above, _ := m.Provider(root)
			return len(root) < len(provider.Path) && (above.Path == root || major != "")
		}
	}
	return false
}

// migration is the move of one consumer away from the old path of a module.
type migration struct {
	consumer *syntax.Module
	old      string
}

// facts is what [Analyzer.Project] needs to know of a file that imports a moved module.
type facts struct {
	src []byte
	// stays has each of the file's migrations, with a line that cannot follow it, or else 0.
	stays map[migration]int
}

// facts is nil if the file takes part in no migration.
func (p *pass) facts() any {
	stays := map[migration]int{}
	for _, c := range p.cases {
		if c.module == "" || c.Link {
			continue
		}
		key := migration{p.module, c.module}
		if stays[key] += 0; stays[key] == 0 && c.expr == nil && !c.reason.IsZero() {
			stays[key] = p.at(c.Name).Line
		}
	}
	if len(stays) == 0 {
		return nil
	}
	return &facts{bytes.Clone(p.file.Src), stays}
}

// hold is why a migration is not made.
type hold struct {
	reason finding.Decline
	advice string
}

// holding analyzes files without making some migrations.
type holding struct {
	*Analyzer
	holds map[migration]hold
}

func (h holding) Analyze(file walk.File, src []byte) finding.Report {
	return h.analyze(file, src, h.holds)
}

// Project implements [engine.FrontEnd]. It takes back each migration that some file cannot follow, and drops repeated advice.
func (a *Analyzer) Project(files []*engine.File) {
	a.Holds(files)(files...)
	a.sayOnce(files)
}

// Holds returns a function that takes back, in some files, each migration which the files of a run cannot make in full.
func (a *Analyzer) Holds(run []*engine.File) func(...*engine.File) {
	h := holding{a, a.findHolds(run)}
	return h.apply
}

func (h holding) apply(files ...*engine.File) {
	for _, f := range files {
		known, ok := f.Facts.(*facts)
		if !ok {
			continue
		}
		for key := range known.stays {
			if _, held := h.holds[key]; held {
				f.Examine(h, known.src, f.Rewrite != nil)
				break
			}
		}
		if f.Rewrite != nil {
			distrust(f.Rewrite.Remaining)
		}
	}
}

func (a *Analyzer) findHolds(files []*engine.File) map[migration]hold {
	holds, all := map[migration]hold{}, map[migration]bool{}
	for _, f := range files {
		known, ok := f.Facts.(*facts)
		if !ok {
			continue
		}
		failed := slices.IndexFunc(f.Findings, func(f finding.Finding) bool {
			return f.Decline == finding.FailedCheck || f.Decline == finding.NotOurs
		})
		for key, line := range known.stays {
			if all[key] = true; line == 0 && failed >= 0 {
				line = f.Findings[failed].Line
			}
			if _, held := holds[key]; line > 0 && !held {
				holds[key] = hold{
					finding.Together.Because("%s cannot leave %s, and a program must not have both versions", f.Name+":"+strconv.Itoa(line), key.old),
					"mend that first, and run fix again",
				}
			}
		}
	}
	if len(all) == 0 {
		return nil
	}
	checked := map[string]bool{}
	for _, f := range files {
		// A file with no facts and a finding of this rule may not have been read.
		checked[f.Path] = f.Facts != nil || !slices.ContainsFunc(f.Findings, func(f finding.Finding) bool { return f.Rule == finding.Unparsed })
	}
	for key := range all {
		if _, held := holds[key]; held || key.consumer.Dir == "" {
			continue
		}
		other := a.project.Importer(key.consumer, func(path string) bool { return checked[path] },
			func(importPath string) bool { return a.movedModule(key.consumer, importPath) == key.old })
		if other != "" {
			holds[key] = hold{
				finding.Together.Because("%s imports %s too and is not part of this run, and a program must not have both versions", filepath.ToSlash(disk.DisplayPath(other)), key.old),
				"run hermes-compat fix on the whole module, with no file left out",
			}
		}
	}
	return holds
}
