// Package upgrade works out what a move from one set of Python packages to another means for a
// project: which of the packages that it imports differ and how, and which requirements must change.
package upgrade

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/gen"
	"github.com/hermes-compat/hermes-compat/internal/python/requirement"
	"github.com/hermes-compat/hermes-compat/internal/python/site"
	"github.com/hermes-compat/hermes-compat/internal/python/surface"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// ManifestName is that of the manifest which a comparison gives.
const ManifestName = "upgrade"

// A Plan is the difference between two versions, as far as some code uses them.
type Plan struct {
	Old, New *site.Site
	// Changed are the imported top-level names that were compared.
	Changed []string
	// Gaps are what the code uses and could not be compared.
	Gaps []gen.Gap

	// importer is that of [Usage], without the project's own names.
	importer map[string]string
	rows     manifest.Manifest
}

// Comparable fails if old is the same as now, or lacks the library.
func Comparable(old, now *site.Site) error {
	if named := now.Named; named != nil {
		had := old.Distribution(named.Name)
		if had != nil && requirement.SameVersion(had.Version, named.Version) && (!now.Checkout || slices.Contains(old.Dirs, now.Dirs[0])) {
			return fmt.Errorf("%s has %s already, so there is nothing to compare", old.Label, had)
		}
		if had == nil && old.Environment && !slices.ContainsFunc(named.Roots, old.Has) {
			return fmt.Errorf("%s has no %s", old.Label, named.Name)
		}
	}
	roots := now.Roots()
	switch p := (&Plan{Old: old, New: now}); {
	case old.Dirs[0] == now.Dirs[0] && (old.Package == now.Package || old.Package == "" || now.Package == ""):
		return fmt.Errorf("the old version, %s, is the same as the new", old.Label)
	case len(roots) == 0:
	case !slices.ContainsFunc(roots, old.Has):
		if old.Environment || now.Environment && !slices.ContainsFunc(old.Roots(), now.Has) || len(old.Roots()) == 0 {
			return fmt.Errorf("%s has none of the packages of %s", old.Label, now.Label)
		}
	case now.Named == nil && !slices.ContainsFunc(slices.Concat(roots, old.Roots()), func(root string) bool { return root[0] != '_' && p.differs(root) }):
		return fmt.Errorf("%s has the same versions as %s, so there is nothing to compare", old.Label, now.Label)
	}
	return nil
}

// Compare reads both versions of each package that the code imports and that differs. old may be nil.
// own is as [site.Own] returns it, and aliasFile is as in [gen.Options].
func Compare(old, now *site.Site, usage *Usage, own map[string]bool, aliasFile string) (*Plan, error) {
	p := &Plan{Old: old, New: now, importer: maps.Clone(usage.importer)}
	if old == nil {
		return p, nil
	}
	p.rows.Aliases = map[manifest.Symbol]manifest.Symbol{}
	var folders [][2]string // the old and the new
	byFolders := map[[2]string][]string{}
	for _, root := range slices.Sorted(maps.Keys(p.importer)) {
		switch dirs := [2]string{old.Locate(root), cmp.Or(now.Locate(root), now.Dirs[0])}; {
		case own[root]:
			if delete(p.importer, root); now.Has(root) && p.differs(root) {
				p.Gaps = append(p.Gaps, gen.Gap{Module: root, Reason: "the project has its own of that name, which Python finds first"})
			}
		case dirs[0] == "":
		case p.differs(root):
			if byFolders[dirs] == nil {
				folders = append(folders, dirs)
			}
			p.Changed, byFolders[dirs] = append(p.Changed, root), append(byFolders[dirs], root)
		case now.Has(root):
		case now.Environment && now.Named == nil:
			p.Gaps = append(p.Gaps, gen.Gap{Module: root, Reason: now.Label + " does not have it"})
		default:
			if by, r := p.outgrown(old.Provider(root)); by != nil {
				p.Gaps = append(p.Gaps, gen.Gap{Module: root, Reason: fmt.Sprintf("%s needs another version of %s; name %s==%s to compare that too", by, r.Name, by.Name, by.Version)})
			}
		}
	}
	staying := p.staying()
	for _, dirs := range folders {
		m, gaps, err := gen.Compare(dirs[0], dirs[1], gen.Options{AliasFile: aliasFile, Roots: byFolders[dirs]})
		if err != nil {
			return nil, err
		}
		m.Moves = slices.DeleteFunc(m.Moves, func(move manifest.Move) bool { return staying[move.From.Module] })
		if !now.Environment {
			p.intoNeighbours(surface.OpenPython(dirs[0]), m.Moves)
		}
		p.Gaps = append(p.Gaps, slices.DeleteFunc(gaps, func(g gen.Gap) bool { return !usage.reaches(g.Module) })...)
		p.rows.Moves, p.rows.Changes = append(p.rows.Moves, m.Moves...), append(p.rows.Changes, m.Changes...)
		maps.Copy(p.rows.Aliases, m.Aliases)
	}
	return p, nil
}

// staying returns the modules of the libraries that share a namespace package with a changed one and stay installed beside it.
func (p *Plan) staying() map[string]bool {
	modules := map[string]bool{}
	for _, had := range p.Old.Distributions() {
		shares := slices.ContainsFunc(had.Roots, func(root string) bool {
			has := p.New.Provider(root)
			return has != nil && p.Old.Distribution(has.Name) != nil && slices.Contains(p.Changed, root)
		})
		if p.New.Named == nil || !shares || p.New.Distribution(had.Name) != nil {
			continue
		}
		for _, module := range had.Modules() {
			for ; module != ""; module = dotted.Parent(module) {
				modules[module] = true
			}
		}
	}
	for _, has := range p.New.Distributions() { // a package that is its own is no namespace
		for _, module := range has.Modules() {
			delete(modules, strings.TrimSuffix(module, ".__init__"))
		}
	}
	return modules
}

// intoNeighbours gives a target to each removed name that the old version took from another
// library. A new version that comes alone does not show that library, but it stays installed.
func (p *Plan) intoNeighbours(old *surface.Python, moves []manifest.Move) {
	const mostHops = 8
	for i, move := range moves {
		to, home := move.From, dotted.Root(move.From.Module)
		for hops := 0; move.Removed() && hops < mostHops && dotted.Root(to.Module) == home; hops++ {
			to = old.Lookup(to).From
		}
		root := dotted.Root(to.Module)
		if root == home || to.Name == "" || strings.Contains(to.String(), "._") || p.New.Has(root) || p.differs(root) || old.Lookup(to).Presence != resolve.Present {
			continue
		}
		moves[i] = manifest.Move{From: move.From, To: to, Evidence: "the old version imports it from there"}
		if by, r := p.outgrown(p.Old.Provider(root)); by != nil {
			moves[i].Manual, moves[i].Note = true, fmt.Sprintf("%s needs %s; see whether that still has it", by, r)
		}
	}
}

// differs reports whether the new version has something else, or nothing, in place of a top-level name of the old.
func (p *Plan) differs(root string) bool {
	if !p.Old.Has(root) || p.New.Package != "" && root != p.New.Package {
		return false
	}
	dir, judged := p.New.Locate(root), false
	if dir != "" && (dir != p.New.Dirs[0] || dir == p.Old.Locate(root)) {
		return dir != p.Old.Locate(root) // the version of an editable install says little
	}
	for _, had := range p.Old.Distributions() { // several may share a namespace package
		if has := p.New.Distribution(had.Name); has != nil && slices.Contains(had.Roots, root) {
			if judged = true; p.New.Checkout && dir != "" || !requirement.SameVersion(had.Version, has.Version) {
				return true
			}
		}
	}
	return !judged && (dir != "" || !p.Old.Environment || p.New.Named == nil && p.New.Environment && p.Old.Provider(root) == nil)
}

// outgrown returns a distribution of the new version that rules out one which is installed, and its requirement.
func (p *Plan) outgrown(had *site.Distribution) (*site.Distribution, requirement.Requirement) {
	for _, d := range p.New.Distributions() {
		for _, r := range d.Requires {
			if had != nil && had.Is(r.Name) && !r.Admits(had.Version) && r.Marker == "" {
				return d, r
			}
		}
	}
	return nil, requirement.Requirement{}
}

// Chain joins what the comparison found to manifests, which are right where they have a row.
func (p *Plan) Chain(manifests []*manifest.Manifest) (*manifest.Set, error) {
	known, err := manifest.Chain(manifests...)
	if err != nil || len(p.Changed) == 0 {
		return known, err
	}
	m := p.rows
	m.Name, m.Language = ManifestName, manifest.Python
	changed := map[manifest.Symbol]bool{}
	for _, other := range manifests {
		for _, c := range other.Changes {
			changed[c.Of] = true
		}
	}
	listed := func(sym manifest.Symbol) bool {
		_, ok := known.Lookup(manifest.Python, sym)
		return ok
	}
	m.Moves = slices.DeleteFunc(slices.Clone(m.Moves), func(move manifest.Move) bool { return listed(move.From) })
	m.Changes = slices.DeleteFunc(slices.Clone(m.Changes), func(c manifest.Change) bool { return changed[c.Of] || listed(c.From) })
	all := append(slices.Clone(manifests), &m)
	if set, err := manifest.Chain(all...); err == nil {
		return set, nil
	}
	// Names that traded places make a cycle. Without their rows, the new version still shows which are gone.
	moved := map[manifest.Symbol]bool{}
	for _, move := range m.Moves {
		moved[move.From] = true
	}
	m.Moves = slices.DeleteFunc(m.Moves, func(move manifest.Move) bool { return moved[move.To] || listed(move.To) })
	return manifest.Chain(all...)
}

// Excuse makes a warning of each use of a name that the old version's module does not show either.
// The upgrade has not caused that, and other code may well set the name at run time.
func (p *Plan) Excuse(found []finding.Finding) {
	for i := range found {
		f := &found[i]
		if p.Old == nil || f.Rule != finding.Missing || f.Fixable || f.Severity != finding.Error || f.Effect == finding.Load {
			continue
		}
		if p.Old.Lacks(manifest.Symbol{Module: dotted.Parent(f.Old), Name: dotted.Last(f.Old)}) {
			f.Severity, f.Decline, f.Reason, f.Advice = finding.Warning, "", "", ""
			f.Message = "neither version defines " + f.Old + ", so this works only if something sets it at run time"
		}
	}
}

// Versions names what was compared, as in "Flask 2.0.3 to 3.1.3".
func (p *Plan) Versions() (each []string) {
	for _, root := range p.Changed {
		text := root
		if had := p.Old.Provider(root); had != nil && p.New.Distribution(had.Name) != nil {
			text = had.String() + " to " + p.New.Distribution(had.Name).Version
		}
		if !slices.Contains(each, text) {
			each = append(each, text)
		}
	}
	return each
}

// leadsTo returns the top-level name that a finding's target is in, if that is not the one it left.
func leadsTo(from, to string) string {
	if root := dotted.Root(to); root != dotted.Root(from) {
		return root
	}
	return ""
}
