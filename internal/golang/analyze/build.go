package analyze

import (
	"go/ast"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/golang/edit"
	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// This file finds what go.mod and the vendor folder lack before a new package can be imported.

// indexTargets lists the rows by the package that they lead to. The standard library needs none.
func (a *Analyzer) indexTargets() map[string][]manifest.Move {
	targets := map[string][]manifest.Move{}
	for _, row := range a.resolver.Rows() {
		if !row.Removed() && !syntax.IsStandard(row.To.Module) && (row.To.Module != row.From.Module || row.Needs != "") {
			targets[row.To.Module] = append(targets[row.To.Module], row)
		}
	}
	return targets
}

// leadingTo returns the rows that lead to a package, to its names, or to a package above it.
func (a *Analyzer) leadingTo(importPath string) (rows []manifest.Move) {
	targets := a.targets()
	for above := importPath; len(targets) > 0 && above != "." && above != "/"; above = path.Dir(above) {
		for _, row := range targets[above] {
			if above == importPath || row.From.Name == "" {
				rows = append(rows, row)
			}
		}
	}
	return rows
}

// lack returns what is missing for a new package and the command that supplies it, or "". uses says which of its names count.
func (a *Analyzer) lack(file *syntax.File, importPath string, uses func(name string) bool) string {
	rows, m := a.leadingTo(importPath), a.project.Module(file.Path)
	if len(rows) == 0 || m.Path == "" {
		return ""
	}
	wanted, needed, least := importPath, "", ""
	provider, ok := m.Provider(importPath)
	for _, row := range rows {
		if row.From.Name == "" && !ok && a.movedModule(m, row.From.Module) == row.From.Module {
			wanted = row.To.Module
		}
		if module, version, _ := strings.Cut(row.Needs, "@"); semver.Compare(version, least) > 0 && (row.To.Name == "" || uses(row.To.Name)) {
			needed, least = module, version
		}
	}
	vendor, then := m.Revendor(importPath), ""
	if vendor != "" {
		then = ", then " + vendor
	}
	switch {
	case !ok && needed != "":
		return "go.mod lacks " + needed + ": run go get " + needed + "@" + least + then
	case !ok:
		return "go.mod lacks a module for " + wanted + ": run go get " + wanted + then
	case provider.Path == needed && provider.Version != "" && semver.Compare(provider.Version, least) < 0 && m.Replaced(provider).Version != "":
		return "go.mod has " + needed + " " + provider.Version + ", which is too old: run go get " + needed + "@" + least + then
	case a.project.Lacks(file, importPath):
		return "go.mod has " + provider.Path + " " + provider.Version + ", which has no package " + importPath + ": run go get " + importPath + "@latest" + then
	case vendor != "":
		return "the vendor folder lacks packages that the code imports: run " + vendor
	case m.Unsummed(provider):
		return "go.sum lacks " + provider.Path + ": run go get " + importPath + "@" + provider.Version
	}
	return ""
}

// lacks is [Analyzer.lack], which it calls only if the names make a difference.
func (p *pass) lacks(importPath string, uses func(name string) bool) string {
	if s := p.standing(importPath); s.lack == s.lackForAll {
		return s.lack
	}
	return p.lack(p.file, importPath, uses)
}

// goModAdvice says what is to be run after a reference is rewritten.
func (p *pass) goModAdvice(c *staleRef) string {
	if !c.reason.IsZero() || c.Link {
		return ""
	}
	return p.lacks(c.To.Module, func(name string) bool { return name == c.To.Name })
}

// checkBuild reports an import of a new package that the go command cannot find yet.
func (p *pass) checkBuild(imp *edit.Import) {
	missing, command, found := strings.Cut(p.lacks(imp.Path, func(name string) bool {
		return imp.Name == "." && len(p.file.Free(name)) > 0 || slices.ContainsFunc(p.file.Free(imp.Name), func(id *ast.Ident) bool {
			return p.file.Selector(id) != nil && p.file.Selector(id).Sel.Name == name
		})
	}), ": ")
	if found {
		f := p.at(p.file.SpanOf(imp.Spec.Path))
		f.Rule, f.Severity, f.Effect, f.Old = finding.Build, finding.Error, finding.Load, imp.Path
		f.Message, f.Advice = missing+", so this does not build", command
		p.others = append(p.others, f)
	}
}

// CutCommand splits off the part of a finding's advice that asks for a go command. Once the rewrite is made, a finding of its own does that.
func CutCommand(advice string) (rest, command string) {
	for _, start := range []string{"go.mod lacks ", "go.mod has ", "the vendor folder lacks "} {
		if at := strings.LastIndex(advice, start); at >= 0 && strings.Contains(advice[at:], ": run go ") {
			return strings.TrimSuffix(advice[:at], "; "), advice[at:]
		}
	}
	return advice, ""
}

// Said remembers what has been said of a whole module.
type Said map[string]bool

// Once drops from findings, in place, what has been said: a go command to run, or that a package's members were not checked.
func (s Said) Once(findings []finding.Finding) []finding.Finding {
	repeats := func(text string) bool {
		defer func() { s[text] = true }()
		return s[text]
	}
	for i := range findings {
		if rest, command := CutCommand(findings[i].Advice); command != "" && repeats(command) {
			findings[i].Advice = rest
		}
	}
	return slices.DeleteFunc(findings, func(f finding.Finding) bool {
		return f.Rule == finding.Build && repeats(f.Advice) || f.Rule == finding.Member && f.Advice == needsTypes && repeats(f.Message)
	})
}

// sayOnce applies [Said.Once] to each module: to its files as they are, and as they will be.
// Files that stay as they are come first, since their findings are part of both.
func (a *Analyzer) sayOnce(files []*engine.File) {
	now, later := map[*syntax.Module]Said{}, map[*syntax.Module]Said{}
	for _, rewritten := range []bool{false, true} {
		for _, f := range files {
			if len(f.Findings) == 0 || (f.Rewrite != nil) != rewritten {
				continue
			}
			m := a.project.Module(f.Path)
			if now[m] == nil {
				now[m], later[m] = Said{}, Said{}
			}
			if f.Findings = now[m].Once(f.Findings); rewritten {
				f.Rewrite.Remaining = later[m].Once(f.Rewrite.Remaining)
			} else {
				later[m].Once(slices.Clone(f.Findings))
			}
		}
	}
}
