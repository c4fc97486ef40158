package upgrade

import (
	"bytes"
	"cmp"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/tools/go/packages"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
)

// A problem is one error of the go command, the parser or the type checker.
type problem struct {
	place
	build *build
	// pkg and pos are set for an error of the type checker.
	pkg    *packages.Package
	pos    token.Pos
	advice string
}

// A place is a message at a position. The column counts bytes.
type place struct {
	path         string
	line, column int
	message      string
}

var position = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(.+?):(\d+)(?::(\d+))?$`) })

// problems returns the errors of builds, each once.
func (t *tree) problems(builds []build) (all []problem) {
	seen, checked := map[place]bool{}, filesOf(builds...)
	for i := range builds {
		b := &builds[i]
		for pkg := range packages.Postorder(b.pkgs) {
			if len(pkg.Errors) > 0 && len(pkg.GoFiles) > 0 && checked[pkg.GoFiles[0]] && !slices.Contains(b.pkgs, pkg) {
				continue // this build only imports it, and another has its errors one by one
			}
			for _, p := range t.problemsOf(b, pkg) {
				p.build, p.message = b, strings.Join(strings.Fields(p.message), " ")
				key := p.place
				if p.pkg != nil {
					key.message = "" // builds differ in how they spell a type
				}
				// A tagged file that imports commands keeps them in go.mod, and is never built.
				keepsTool := b.files != nil && strings.Contains(p.message, "is a program, not an importable package")
				if !seen[key] && !keepsTool {
					seen[key], all = true, append(all, p)
				}
			}
		}
	}
	return all
}

func (t *tree) problemsOf(b *build, pkg *packages.Package) (found []problem) {
	if len(pkg.Errors) == 0 || len(pkg.GoFiles) == 0 && !slices.Contains(b.pkgs, pkg) || strings.HasSuffix(pkg.ID, ".test") {
		return nil // a package that is not there is reported where it is imported
	}
	whole := place{path: b.unit.modules[0].goMod()}
	if len(pkg.GoFiles) > 0 && t.files[pkg.GoFiles[0]] == nil {
		lines := strings.Split(pkg.Errors[0].Msg, "\n")
		if len(lines) > 1 && strings.HasPrefix(lines[0], "# ") {
			lines = lines[1:2]
		}
		whole.message = "the dependency " + pkg.PkgPath + " does not compile: " + strings.Join(lines, " ")
		p := problem{place: whole}
		if pkg.Module != nil && pkg.Module.Replace == nil && !pkg.Module.Main {
			p.advice = "try a later version of it: go get " + pkg.Module.Path + "@latest"
		}
		return []problem{p}
	}
	for _, e := range pkg.TypeErrors {
		if !strings.HasPrefix(e.Msg, "\t") { // which only continues the error before it
			found = append(found, t.typeProblem(pkg, e))
		}
	}
	for _, e := range pkg.Errors {
		// The compiler repeats what the type checker has said.
		if e.Kind == packages.TypeError || strings.HasPrefix(e.Msg, "# ") && len(pkg.Errors) > 1 {
			continue
		}
		p := problem{place: whole}
		if parts := position().FindStringSubmatch(e.Pos); parts != nil {
			if p.path = parts[1]; !filepath.IsAbs(p.path) {
				p.path = filepath.Join(b.unit.dir, p.path)
			}
			p.line, _ = strconv.Atoi(parts[2])
			p.column, _ = strconv.Atoi(parts[3])
		}
		p.message = e.Msg
		found = append(found, p)
	}
	return found
}

func (t *tree) typeProblem(pkg *packages.Package, e types.Error) problem {
	at := e.Fset.PositionFor(e.Pos, false)
	if t.files[at.Filename] == nil {
		at = e.Fset.Position(e.Pos) // the output of cgo points back to its source
	}
	p := problem{place: place{cmp.Or(at.Filename, pkg.Dir), at.Line, at.Column, e.Msg}, pkg: pkg, pos: e.Pos}
	for path, imported := range pkg.Imports {
		if strings.HasPrefix(e.Msg, "could not import "+path+" ") && len(imported.Errors) > 0 {
			why, _, _ := strings.Cut(imported.Errors[0].Msg, "; to add")
			p.message = "could not import " + path + ": " + why
		}
	}
	return p
}

// lines gives the text of lines, and splits each file once.
type lines struct {
	stage *stage
	split map[string][][]byte
}

func newLines(s *stage) lines { return lines{s, map[string][][]byte{}} }

func (l lines) at(p place) string {
	if l.split[p.path] == nil {
		l.split[p.path] = slices.Collect(bytes.Lines(l.stage.read(p.path)))
	}
	if p.line < 1 || p.line > len(l.split[p.path]) {
		return ""
	}
	return strings.TrimRight(string(l.split[p.path][p.line-1]), "\r\n")
}

// finding returns an error of the rule "build" at a place.
func (l lines) finding(p place) finding.Finding {
	f := finding.Finding{
		File: filepath.ToSlash(disk.DisplayPath(p.path)), Line: max(p.line, 1),
		Rule: finding.Build, Severity: finding.Error, Effect: finding.Load, Message: p.message, Basis: "the Go type checker",
	}
	text := l.at(p)
	f.Column = 1 + utf8.RuneCountInString(strings.TrimPrefix(text[:min(max(p.column-1, 0), len(text))], "\ufeff"))
	if len(text) <= finding.LongestSource {
		f.Source = strings.TrimPrefix(text, "\ufeff")
	}
	return f
}

// sortOut parts the problems after the upgrade into new and old. Each earlier one accounts for one
// later one with the same words in the same file, and first for one on a line that reads the same.
func (j *job) sortOut(before, after []problem) (fresh, old []problem) {
	var paths []string
	for _, path := range slices.Backward(slices.Sorted(slices.Values(append(j.oldPaths(), j.target.Path)))) {
		paths = append(paths, path, "")
	}
	unversioned := strings.NewReplacer(paths...)
	for _, byLine := range []bool{true, false} {
		key := func(p problem, text lines) [3]string {
			key := [3]string{p.path, unversioned.Replace(p.message)}
			if byLine {
				key[2] = text.at(p.place)
			}
			return key
		}
		waiting, oldText, newText := map[[3]string][]problem{}, newLines(j.onDisk), newLines(j.staged)
		for _, p := range before {
			waiting[key(p, oldText)] = append(waiting[key(p, oldText)], p)
		}
		before, fresh = nil, nil
		for _, p := range after {
			if k := key(p, newText); len(waiting[k]) > 0 {
				waiting[k], old = waiting[k][1:], append(old, p)
			} else {
				fresh = append(fresh, p)
			}
		}
		for _, rest := range waiting {
			before = append(before, rest...)
		}
		after = fresh
	}
	return fresh, old
}
