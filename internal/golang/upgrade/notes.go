package upgrade

import (
	"bytes"
	"cmp"
	"fmt"
	"go/parser"
	"go/token"
	"go/version"
	"maps"
	"slices"
	"sort"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/tools/go/packages"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/base/linediff"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/golang/mend"
	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
	"github.com/hermes-compat/hermes-compat/rewrite"
)

// rewritten returns a finding for each import of a file that moves, and for each line that edits mend.
func (j *job) rewritten(f *file, edits []rewrite.Edit) (fixed []finding.Finding) {
	fset, text := token.NewFileSet(), newLines(j.onDisk)
	header, _ := parser.ParseFile(fset, f.path, f.text, parser.ImportsOnly) // it has been parsed before
	table := fset.AddFile(f.path, -1, len(f.text))
	table.SetLinesForContent(f.text)
	mendedLines := map[int]bool{}
	add := func(at token.Position, old, now, message string) {
		found := text.finding(place{f.path, at.Line, at.Column, message})
		found.Rule, found.Fixable, found.Old, found.New = finding.Moved, true, old, now
		fixed, mendedLines[at.Line] = append(fixed, found), true
	}
	for _, spec := range header.Imports {
		old := syntax.ImportPath(spec)
		if moved := j.newPath(f.mod.unit, old); moved != "" && moved != old {
			add(fset.PositionFor(spec.Path.Pos(), false), old, moved, finding.Happened(old, moved))
		}
	}
	for _, e := range slices.SortedFunc(slices.Values(edits), func(a, b rewrite.Edit) int { return a.Start - b.Start }) {
		at := table.PositionFor(table.Pos(e.Start), false)
		if old, now := brief(string(f.text[e.Start:e.End])), brief(e.Text); !mendedLines[at.Line] && old != "" && now != "" {
			add(at, old, now, old+" becomes "+now)
		} else if !mendedLines[at.Line] && now != "" {
			add(at, "", "", "added "+now)
		} else if !mendedLines[at.Line] && old != "" {
			add(at, "", "", "removed "+old)
		}
	}
	return fixed
}

// brief returns text on one line, cut if it is long.
func brief(text string) string {
	const most = 240
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > most {
		return string(runes[:most]) + "..."
	}
	return string(runes)
}

func warning(text lines, at place) finding.Finding {
	f := text.finding(at)
	f.Severity, f.Effect = finding.Warning, finding.Silent
	return f
}

// doubted reports the uses in a file that compile, but may no longer do what they did.
func (j *job) doubted(f *file, doubts []mend.Doubt) (found []finding.Finding) {
	text := newLines(j.staged)
	diffs := linediff.Compare(linediff.Split(f.text), linediff.Split(j.staged.read(f.path)))
	for _, d := range doubts {
		line := d.Position.Line
		if i := sort.Search(len(diffs), func(i int) bool { return diffs[i].End >= line }); i > 0 {
			line += diffs[i-1].ReplEnd - diffs[i-1].End
		}
		note := warning(text, place{f.path, line, d.Position.Column, "this compiles, but may no longer do what it did"})
		note.Severity, note.Old, note.Reason = finding.Error, d.Name, d.Reason
		found = append(found, note)
	}
	return found
}

// goLines warns of each module whose go line has had to rise, which changes defaults, the checks of "go test" and at 1.22 the language.
func (j *job) goLines() (found []finding.Finding) {
	language := func(f *modfile.File) string {
		return version.Lang("go" + cmp.Or(f.Go, &modfile.Go{Version: "1.16"}).Version)
	}
	for _, m := range j.modules {
		now, err := modfile.Parse(m.goMod(), j.staged.read(m.goMod()), nil)
		if err != nil || now.Go == nil || version.Compare(language(now), language(m.parsed)) <= 0 {
			continue
		}
		note := warning(newLines(j.staged), place{m.goMod(), now.Go.Syntax.Start.Line, 1, "the new version needs go " + now.Go.Version})
		note.Advice = `some defaults of the standard library follow this line, and "go test" may vet more; run your tests`
		if version.Compare(language(m.parsed), "go1.22") < 0 && version.Compare(language(now), "go1.22") >= 0 {
			note.Message += ", so each round of your loops now has its own variables"
		}
		found = append(found, note)
	}
	return found
}

// notBuilt says of each file that it was not type-checked.
func notBuilt(s *stage, files []*file) (found []finding.Finding) {
	for _, f := range files {
		note := newLines(s).finding(place{path: f.path, message: "not type-checked: no build on this machine includes it; with cgo it needs a C compiler for its platform"})
		note.Rule, note.Severity = finding.Unparsed, finding.Warning
		found = append(found, note)
	}
	return found
}

// leftBehind warns of what the upgrade did not reach: dependencies, directives and errors from before.
func (j *job) leftBehind(after []build, earlier int) (found []finding.Finding) {
	text := newLines(j.staged)
	left := slices.DeleteFunc(j.oldPaths(), func(path string) bool { return path == j.target.Path })
	for _, b := range after {
		if b.files != nil {
			continue
		}
		needers := map[string][]*packages.Module{}
		for pkg := range packages.Postorder(b.pkgs) {
			for _, imported := range pkg.Imports {
				if imported.Module != nil && pkg.Module != nil && slices.Contains(left, imported.Module.Path) && !pkg.Module.Main && pkg.Module.Path != imported.Module.Path {
					needers[imported.Module.Path] = append(needers[imported.Module.Path], pkg.Module)
				}
			}
		}
		for _, old := range slices.Sorted(maps.Keys(needers)) {
			found = append(found, j.staysFor(b.unit, old, needers[old], text))
		}
	}
	for _, m := range j.modules {
		for _, r := range m.parsed.Replace {
			if j.moving[m] && slices.Contains(left, r.Old.Path) {
				f := warning(text, j.requirement(m.unit, r.Old.Path, fmt.Sprintf("%s was replaced with %s, which does not apply to %s", r.Old.Path, r.New, j.target.Path)))
				f.Severity, f.Advice = finding.Error, "carry your changes over to the new version and replace that, or drop the line"
				found = append(found, f)
			}
		}
		for _, f := range m.files {
			found = append(found, j.directives(f, text)...)
		}
	}
	if earlier > 0 {
		found = append(found, warning(text, place{path: after[0].unit.modules[0].goMod(), message: fmt.Sprintf("the code did not compile before the upgrade either; errors that remain from then, and are not listed: %d", earlier)}))
	}
	return found
}

// staysFor names the modules that keep an old one in the build. That is an error if one is the user's own, in a folder.
func (j *job) staysFor(u *unit, old string, needers []*packages.Module, text lines) finding.Finding {
	var names, folders []string
	for _, m := range needers {
		if names = append(names, m.Path+"@"+m.Version); m.Replace != nil && m.Replace.Version == "" {
			names[len(names)-1], folders = m.Path, append(folders, disk.DisplayPath(m.Replace.Dir))
		}
	}
	list := func(all []string) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(all))), ", ")
	}
	f := warning(text, j.requirement(u, old, old+" stays in the build for "+list(names)+"; the two versions share no types or variables"))
	if f.Advice = "upgrade what is named to a version that uses " + j.target.Path; folders != nil {
		f.Severity, f.Advice = finding.Error, "run the same upgrade in "+list(folders)
	}
	return f
}

// directives warns of the lines of a file that tell the go command an old path.
func (j *job) directives(f *file, text lines) (found []finding.Finding) {
	content, ok := j.staged.content[f.path]
	if !ok {
		content = f.text
	}
	number := 0
	for line := range bytes.Lines(content) {
		if number++; !bytes.HasPrefix(line, []byte("//go:generate ")) {
			continue
		}
		for word := range strings.FieldsSeq(string(line)) {
			if moved := j.newPath(f.mod.unit, word); moved != "" && moved != word {
				note := warning(text, place{f.path, number, 1, "go:generate still names " + word + "; change it to " + moved})
				note.Rule = finding.InString
				found = append(found, note)
			}
		}
	}
	return found
}

// requirement places a message at the first line of a unit's go.mod files that names a module.
func (j *job) requirement(u *unit, path, message string) place {
	for _, m := range u.modules {
		for i, line := range strings.Split(string(j.staged.read(m.goMod())), "\n") {
			if slices.Contains(strings.Fields(line), path) {
				return place{m.goMod(), i + 1, 1, message}
			}
		}
	}
	return place{path: u.modules[0].goMod(), message: message}
}
