package analyze

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
)

// facts is what the first look at a file tells the others. It shares no memory with the source.
type facts struct {
	// imports are the dotted paths that may lead into other files of the project.
	imports []string
	// follow says that the file has something to judge or to mend, and stubs that it has stand-ins or mocks, which may have to move.
	follow, stubs bool
	// fakes says that it puts something in the place of one of the library's modules.
	fakes bool
	// bypassedBy holds the reads that would pass one of its mocks by.
	bypassedBy []tie
	ties       tieSet
	assumed    []assumption
}

func factsOf(f *engine.File) facts {
	told, _ := f.Facts.(facts)
	return told
}

// A job is the work on all files of a scope.
type job struct {
	*frontEnd
	files map[string]*engine.File
	// ties holds what run-time code does to other files, and what it reads.
	ties tieSet
	// imports holds the files that each one imports, once that is known, and runs those that are not just tests.
	imports   map[*engine.File][]*engine.File
	runs      map[*engine.File]bool
	withMocks func() []mockingFile
	// byModuleName is for [pass.elsewhere].
	byModuleName func() map[string][]string
	// fakes says that some test puts something in the place of one of the library's modules.
	fakes bool
	// readers is what the fix of the run-time code has changed, for the tests to follow.
	readers readers
}

// Project follows the files that have something to judge: first the run-time code, then each test by itself.
func (e *frontEnd) Project(files []*engine.File) {
	e.confirm(files)
	if !slices.ContainsFunc(files, func(f *engine.File) bool { return factsOf(f).follow || factsOf(f).bypassedBy != nil }) {
		return
	}
	j := &job{
		frontEnd: e, files: map[string]*engine.File{}, ties: tieSet{},
		imports: map[*engine.File][]*engine.File{}, runs: map[*engine.File]bool{}, readers: newReaders(),
	}
	j.withMocks = sync.OnceValue(j.readWithMocks)
	j.byModuleName = sync.OnceValue(func() map[string][]string {
		paths := map[string][]string{}
		for _, f := range files {
			name := dotted.Last(modulePath(f.Path))
			paths[name] = append(paths[name], f.Path)
		}
		return paths
	})
	for _, f := range files {
		j.files[f.Path], j.fakes = f, j.fakes || factsOf(f).fakes
	}
	for _, f := range files {
		if !isTest(f.File) {
			j.markRunning(f)
		}
	}
	for _, f := range files {
		for t, place := range factsOf(f).ties {
			if j.runs[f] || t.kind == takesAll {
				j.ties.add(t, place)
			}
		}
	}
	groups := j.groups(files)
	j.fixAll(groups)
	for _, g := range groups {
		g.tellReaders()
	}
	var tests []*group
	for _, f := range files {
		if told := factsOf(f); !j.runs[f] && (told.follow || told.stubs && len(j.readers.rewritten) > 0 || slices.ContainsFunc(told.bypassedBy, j.ties.has)) {
			tests = append(tests, &group{job: j, mode: j.opts.Mode, roots: []*engine.File{f}, isTest: true})
		}
	}
	j.fixAll(tests)
}

func (*job) fixAll(groups []*group) {
	walk.Each(len(groups), func() any { return nil }, func(_ any, i int) { groups[i].run() })
}

// isTest reports whether a file is named as a test, or lies among them.
func isTest(file walk.File) bool {
	dir, name := filepath.Split(file.Path)
	if IsTestFile(name) || IsTestFolder(filepath.Base(file.Root)) {
		return true
	}
	return slices.ContainsFunc(strings.Split(filepath.ToSlash(strings.TrimPrefix(dir, file.Root)), "/"), IsTestFolder)
}

// markRunning notes that a file is run-time code, and so is all that it imports.
func (j *job) markRunning(f *engine.File) {
	if j.runs[f] {
		return
	}
	j.runs[f] = true
	for _, path := range factsOf(f).imports {
		file, _ := j.project.Locate(path, flow.Place{Path: f.Path, Root: f.Root})
		if other := j.files[file]; other != nil && other != f && !slices.Contains(j.imports[f], other) {
			j.imports[f] = append(j.imports[f], other)
			j.markRunning(other)
		}
	}
}

// groups returns the run-time files to follow and their importers, parted where no import connects them.
func (j *job) groups(files []*engine.File) (groups []*group) {
	importers := map[*engine.File][]*engine.File{}
	for _, f := range files {
		for _, other := range j.imports[f] {
			importers[other] = append(importers[other], f)
		}
	}
	isRoot, groupOf := map[*engine.File]bool{}, map[*engine.File]*group{}
	var order []*engine.File // importers first
	var addRoot func(*engine.File)
	addRoot = func(f *engine.File) {
		if !isRoot[f] {
			isRoot[f] = true
			for _, importer := range importers[f] {
				addRoot(importer)
			}
			order = append(order, f)
		}
	}
	for _, f := range files {
		if j.runs[f] && factsOf(f).follow {
			addRoot(f)
		}
	}
	var join func(*engine.File, *group)
	join = func(f *engine.File, g *group) {
		if groupOf[f] == nil {
			groupOf[f] = g
			for _, other := range slices.Concat(j.imports[f], importers[f]) {
				join(other, g)
			}
		}
	}
	for _, f := range order {
		if groupOf[f] == nil {
			groups = append(groups, &group{job: j, mode: j.opts.Mode})
			join(f, groups[len(groups)-1])
		}
		groupOf[f].roots = append(groupOf[f].roots, f)
	}
	return groups
}
