// Package baseline records the findings that a project has accepted for now, so
// that only new ones fail it. An entry has no line number, and survives moved
// and reformatted lines.
package baseline

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/base/textfile"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
)

const formatVersion = 1

// entry is one accepted finding.
type entry struct {
	key
	// Text is its line with the spacing evened out. It only tells which of several alike is the new one.
	Text string `json:"text"`
}

// key is what makes two findings alike.
type key struct {
	// File is relative to the baseline's folder, with forward slashes.
	File string       `json:"file"`
	Rule finding.Rule `json:"rule"`
	Old  string       `json:"old"`
}

type document struct {
	Version  int     `json:"version"`
	Findings []entry `json:"findings"`
}

// Baseline is a file of accepted findings.
type Baseline struct {
	path    string // absolute
	entries []entry
	// read is what the file held, or nil if it is new.
	read []byte
}

// Open reads a baseline. If mayBeNew, a missing file is an empty baseline.
func Open(path string, mayBeNew bool) (*Baseline, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	b := &Baseline{path: disk.FolderResolved(abs)}
	data, err := os.ReadFile(abs)
	switch {
	case errors.Is(err, fs.ErrNotExist) && mayBeNew:
		return b, nil
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("the baseline %s does not exist; make it with check --write-baseline", path)
	case err != nil:
		return nil, err
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var doc document
	err = json.Unmarshal([]byte(text), &doc)
	if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = fmt.Errorf("line %d: %w", 1+strings.Count(text[:min(int(bad.Offset), len(text))], "\n"), err)
	} else if bad, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%s cannot be a JSON %s", cmp.Or(bad.Field, "it"), bad.Value)
	} else if err == nil && doc.Findings == nil {
		err = errors.New(`it has no "findings"`)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a baseline: %w; restore it, or name a new file and run check --write-baseline", path, err)
	}
	if doc.Version != formatVersion {
		return nil, fmt.Errorf("%s is a baseline of version %d; this hermes-compat reads version %d", path, doc.Version, formatVersion)
	}
	b.entries, b.read = doc.Findings, data
	return b, nil
}

// namer returns a function that names a path, given from the working directory, as the baseline does.
func (b *Baseline) namer() func(path string) string {
	cwd, _ := os.Getwd() // the walk has needed it already
	cwd = disk.Resolved(cwd)
	dir := filepath.Dir(b.path)
	return func(path string) string {
		if !filepath.IsAbs(path) {
			path = filepath.Join(cwd, path)
		}
		if !walk.Within(dir, path) { // it may have been reached by a link to the project
			path = disk.FolderResolved(path)
		}
		if rel, err := filepath.Rel(dir, path); err == nil {
			path = rel
		}
		return filepath.ToSlash(path)
	}
}

func entryOf(f *finding.Finding, name func(string) string) entry {
	return entry{key{name(f.File), f.Rule, f.Old}, strings.ToValidUTF8(strings.Join(strings.Fields(f.Source), " "), "?")}
}

// acceptable leaves out notes, which fail nothing, and files that were not checked, which must stay in sight.
func acceptable(f *finding.Finding) bool {
	return f.Severity != finding.Note && f.Rule != finding.Unparsed
}

// Filter returns the findings that the baseline does not hold. Of those that are
// alike it accepts as many as it has, and first the ones whose line is unchanged.
func (b *Baseline) Filter(findings []finding.Finding) (fresh []finding.Finding) {
	name := b.namer()
	exact, alike := map[entry]int{}, map[key]int{}
	for _, e := range b.entries {
		exact[e]++
		alike[e.key]++
	}
	entries, accepted := make([]entry, len(findings)), make([]bool, len(findings))
	for i := range findings {
		if entries[i] = entryOf(&findings[i], name); acceptable(&findings[i]) && exact[entries[i]] > 0 {
			accepted[i] = true
			exact[entries[i]]--
			alike[entries[i].key]--
		}
	}
	for i, e := range entries {
		switch {
		case accepted[i]:
		case acceptable(&findings[i]) && alike[e.key] > 0:
			alike[e.key]--
		default:
			fresh = append(fresh, findings[i])
		}
	}
	return fresh
}

// Accept makes the findings the baseline's entries for the files that were checked whole, and writes it.
// It drops the entries of files that are gone from below the given paths, and keeps all others.
func (b *Baseline) Accept(findings []finding.Finding, paths, checked []string) error {
	name := b.namer()
	renewed := map[string]bool{}
	for _, file := range checked {
		renewed[name(file)] = true
	}
	found := map[key]bool{}
	for i := range findings {
		found[entryOf(&findings[i], name).key] = true
		if findings[i].Rule == finding.Unparsed {
			delete(renewed, name(findings[i].File))
		}
	}
	gone := func(file string) bool {
		_, err := os.Lstat(filepath.Join(filepath.Dir(b.path), filepath.FromSlash(file)))
		return errors.Is(err, fs.ErrNotExist) && slices.ContainsFunc(paths, func(path string) bool {
			rel, err := filepath.Rel(filepath.Dir(name(filepath.Join(path, "any"))), filepath.FromSlash(file))
			return err != nil || filepath.IsLocal(rel)
		})
	}
	b.entries = slices.DeleteFunc(b.entries, func(e entry) bool { return renewed[e.File] || found[e.key] || gone(e.File) })
	for i := range findings {
		if acceptable(&findings[i]) {
			b.entries = append(b.entries, entryOf(&findings[i], name))
		}
	}
	slices.SortFunc(b.entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Old, b.Old), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Text, b.Text))
	})

	// One entry to a line, so that changes review and merge well.
	lines := make([]string, len(b.entries))
	for i, e := range b.entries {
		line, _ := json.Marshal(e) // strings always encode
		lines[i] = "\n  " + string(line)
	}
	text := fmt.Sprintf("{\"version\": %d, \"findings\": [%s\n]}\n", formatVersion, strings.Join(lines, ","))
	if err := disk.Update(b.path, b.read, []byte(text)); err != nil {
		return fmt.Errorf("writing the baseline: %w", err)
	}
	return nil
}
