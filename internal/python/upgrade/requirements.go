package upgrade

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/base/secret"
	"github.com/hermes-compat/hermes-compat/internal/base/textfile"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/ignore"
	"github.com/hermes-compat/hermes-compat/internal/python/requirement"
	"github.com/hermes-compat/hermes-compat/internal/python/site"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

var rule = finding.NewRule("requirement", "The project's requirements do not allow or name what the upgraded code needs.", "Write the line that the finding gives.")

// A list is a file of requirements.
type list struct {
	requirement.File
	name  string
	lines []string
}

// Requirements are those of a project.
type Requirements struct {
	lists  []*list
	unread []finding.Finding
}

// ReadRequirements reads the files at and below paths, and those above them in their project.
// exclude is as in [walk.Options], and omit leaves out further files.
func ReadRequirements(paths, exclude []string, omit func(path string) bool) *Requirements {
	var files []string
	for _, path := range paths {
		dirs := site.Around(path)
		if disk.IsDir(path) && len(dirs) > 0 {
			dirs = dirs[1:] // the walk has that one
		}
		for _, dir := range dirs {
			files = slices.Concat(files, site.Below(dir, "*"), site.Below(dir, "requirements/*"))
		}
	}
	// The check has reported what cannot be walked.
	if tree, err := walk.Find(paths, walk.Options{Exclude: exclude, Want: func(name string) bool { return requirement.IsFile(filepath.Join("requirements", name)) }}); err == nil {
		for _, f := range tree.Files {
			files = append(files, f.Path)
		}
	}
	r, seen := &Requirements{}, map[string]bool{}
	files = slices.DeleteFunc(files, func(path string) bool { return !requirement.IsFile(path) })
	for i := 0; i < len(files); i++ {
		if path := disk.Resolved(files[i]); !seen[path] && !omit(path) && disk.IsFile(path) {
			seen[path] = true
			for _, name := range r.read(path) {
				files = append(files, filepath.Join(filepath.Dir(path), name))
			}
		}
	}
	return r
}

// Files counts those that were read and are no Python code.
func (r *Requirements) Files() int {
	return len(slices.DeleteFunc(slices.Clone(r.lists), func(l *list) bool { return filepath.Ext(l.name) == ".py" }))
}

// read adds a file, and returns those that it includes.
func (r *Requirements) read(path string) []string {
	l := &list{name: disk.DisplayPath(path)}
	data, err := disk.ReadRegular(path)
	text, textErr := textfile.Decode(data)
	if err == nil && text == "" { // a byte of another encoding in a comment does no harm
		err = textErr
	}
	if err == nil {
		l.File, err = requirement.Read(path, text)
	}
	if err != nil {
		r.unread = append(r.unread, finding.Finding{
			File: l.name, Line: 1, Column: 1, Rule: finding.Unparsed, Severity: finding.Error, Effect: finding.Load,
			Message: "its requirements were not checked: " + disk.Cause(err).Error(), Advice: "correct the file, or leave it out with --exclude",
		})
	}
	l.lines, r.lists = strings.Split(text, "\n"), append(r.lists, l)
	return l.Includes
}

// at returns an error at a line of the list.
func (l *list) at(line requirement.Line) finding.Finding {
	f := finding.Finding{File: l.name, Line: line.Number, Column: 1, Rule: rule, Severity: finding.Error, Effect: finding.Load}
	f.Source = secret.Addresses(l.lines[min(line.Number, len(l.lines))-1])
	if before, _, ok := strings.Cut(f.Source, line.Name); ok {
		f.Column, f.Covered = 1+utf8.RuneCountInString(before), line.Name
	}
	return f
}

// find returns a finding at the first line that requires a distribution.
func (r *Requirements) find(d *site.Distribution) (finding.Finding, bool) {
	for _, l := range r.lists {
		for _, line := range l.Lines {
			if d != nil && d.Is(line.Name) {
				return l.at(line), true
			}
		}
	}
	return finding.Finding{}, false
}

// Judge returns what must change in the requirements, and how many lines ignore comments have set aside.
// found are the findings in the code, mended or not. With keepOld, a line is to admit the old version too.
func (p *Plan) Judge(r *Requirements, found []finding.Finding, keepOld bool) (left []finding.Finding, ignored int) {
	for _, l := range r.lists {
		for _, line := range l.Lines {
			f, ok := p.judgeLine(l, line, keepOld)
			if ok && ignore.MayHold([]byte(f.Source)) && setAside(f) {
				ignored++
			} else if ok {
				left = append(left, f)
			}
		}
	}
	return slices.Concat(r.unread, left, p.targets(r, found), p.dropped(r)), ignored
}

// setAside reports whether the comment at the end of a finding's line is an ignore comment for it.
func setAside(f finding.Finding) bool {
	var comments ignore.Set
	comments.Add([]byte(f.Source), max(strings.IndexByte(f.Source, '#'), 0), len(f.Source), func(_, _ int) finding.Finding { return f })
	return comments.Covers(f.Line, finding.Moved)
}

// judgeLine finds fault with a line that rules out the new version of what was named, of what the code
// imports, or of a dependency that must change with them.
func (p *Plan) judgeLine(l *list, line requirement.Line, keepOld bool) (f finding.Finding, ok bool) {
	has := p.New.Distribution(line.Name)
	var had *site.Distribution
	if pin := line.Pinned(); pin != "" {
		had = &site.Distribution{Name: line.Name, Version: pin}
	} else if p.Old != nil {
		had = p.Old.Distribution(line.Name)
	}
	by, needs := p.outgrown(had)
	counts := has != nil && (has == p.New.Named || slices.ContainsFunc(has.Roots, func(root string) bool { return slices.Contains(p.Changed, root) }))
	version := needs.Lowest()
	if has != nil {
		version = has.Version
	}
	admits := func(other requirement.Line) bool {
		return requirement.Key(other.Name) == requirement.Key(line.Name) && other.Admits(version)
	}
	switch f = l.at(line); {
	case counts && line.URL != "":
		f.Severity, f.Message = finding.Warning, fmt.Sprintf("%s comes from an address, whose version is not known", line.Name)
		f.Advice = "point it at " + has.String()
		return f, true
	case version == "" || admits(line) || line.Marker != "" && slices.ContainsFunc(l.Lines, admits): // this one is for other Pythons
		return f, false
	case counts:
		f.Message = fmt.Sprintf("%s rules out %s", line.Text, has)
	case by != nil:
		f.Message = fmt.Sprintf("%s holds it at %s, and %s needs %s", line.Text, had.Version, by, needs)
	default:
		return f, false
	}
	f.Message += "; write: " + line.For(version, keepOld)
	if strings.HasSuffix(f.Source, `\`) || strings.Contains(f.Source, "--hash") {
		f.Advice = "its hashes change too, so make the file again with the tool that wrote it"
	}
	return f, true
}

// targets reports each other distribution that a finding leads into, if the new version lacks it or the project does not require it.
func (p *Plan) targets(r *Requirements, found []finding.Finding) (left []finding.Finding) {
	seen := map[string]bool{"": true}
	for _, from := range found {
		root := leadsTo(from.Old, from.New)
		if seen[root] || syntax.IsStandard(root) || from.Severity == finding.Note {
			continue
		}
		source := p.New.Provider(strings.Split(from.Old, ".")[0])
		d, there := p.New.Provider(root), p.New.Has(root)
		if !there && p.Old != nil && (!p.New.Environment || p.New.Named != nil) { // what is installed beside it stays
			d, there = p.Old.Provider(root), p.Old.Has(root)
		}
		if there && (d == nil || d == source) {
			continue
		}
		seen[root] = true
		name := root
		if d != nil {
			name = d.Name
		}
		f, ok := r.find(source)
		if !ok {
			f = finding.Finding{File: from.File, Line: from.Line, Column: 1, Rule: rule, Severity: finding.Error, Effect: finding.Load}
		}
		_, required := r.find(&site.Distribution{Name: name})
		switch {
		case there && required:
			continue
		case there:
			f.Severity = finding.Warning
			f.Message = fmt.Sprintf("%s is now in %s, which the project does not require; add: %s>=%s", from.Old, name, name, d.Version)
		default:
			f.Message = fmt.Sprintf("%s is now in %s, which %s does not have, so that name was not checked", from.Old, root, p.New.Label)
			f.Advice = "install the distribution that has " + root + ", and add it to the requirements"
			if required {
				f.Severity, f.Advice = finding.Warning, "install the requirements"
			}
		}
		left = append(left, f)
	}
	return left
}

// dropped reports what the code imports without requiring it, and got only along with the old version.
func (p *Plan) dropped(r *Requirements) (left []finding.Finding) {
	if p.Old == nil {
		return nil
	}
	for _, root := range slices.Sorted(maps.Keys(p.importer)) {
		d := p.Old.Provider(root)
		if _, required := r.find(d); d == nil || required || p.New.Has(root) {
			continue
		}
		for _, had := range p.Old.Distributions() {
			has := p.New.Distribution(had.Name)
			// A checkout may state its requirements where they are not read.
			if has == nil || !had.Needs(d) || has.Needs(d) || p.New.Checkout && len(has.Requires) == 0 {
				continue
			}
			f, ok := r.find(has)
			mend := fmt.Sprintf("add: %s>=%s", d.Name, d.Version)
			if !ok {
				f = finding.Finding{File: disk.DisplayPath(p.importer[root]), Line: 1, Column: 1, Rule: rule, Severity: finding.Error, Effect: finding.Load}
				if mend = "install " + d.Name + " beside it"; p.New.Named != nil { // an upgrade in place leaves it installed
					f.Severity = finding.Warning
				}
			}
			f.Message = fmt.Sprintf("the code imports %s, which came with %s and does not with %s; %s", root, had, has.Version, mend)
			left = append(left, f)
			break
		}
	}
	return left
}
