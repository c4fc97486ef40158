package analyze

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/python/eval"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// A round is one state of a group's files, followed and judged. Rewriting it gives the next.
type round struct {
	*group
	// sources holds each file that was read, and nil for one that could not be.
	sources map[string]*eval.Source
	roots   []*eval.Source
	isRoot  map[*eval.Source]bool
	// passes has one for each root, and for each other checked file in which a failure shows.
	passes []*pass
	passOf map[*eval.Source]*pass

	// moves compares the versions before and after the manifests' moves, and lacks the host with one that has everything.
	moves, lacks *eval.Comparison
	// escaped holds the old modules that the code hands to unknown code.
	escaped []string
	// kept holds what --keep-old would decline, once that is asked.
	kept map[eval.Key]finding.Decline
}

// newRound judges the group's files, of which some may be parsed or rewritten already.
// If another round has followed the same files, its runs are taken.
func (g *group) newRound(sources map[string]*eval.Source, same *round) *round {
	r := &round{group: g, sources: sources, isRoot: map[*eval.Source]bool{}, passOf: map[*eval.Source]*pass{}}
	for _, f := range g.roots {
		if source := r.source(f.Path); source != nil {
			r.roots, r.isRoot[source] = append(r.roots, source), true
			if factsOf(f).follow || g.isTest {
				r.pass(source)
			}
		}
	}
	if same != nil {
		r.moves, r.lacks, r.escaped = same.moves, same.lacks, same.escaped
	} else if r.moves = eval.Compare(r, world{r.frontEnd, oldSide}, world{r.frontEnd, newSide}); len(r.moves.Bad.Escapes) > 0 && !r.isTest {
		// Any object may now be such a module, so the code that reads one of its moved names matters too.
		r.escaped = slices.Collect(maps.Keys(r.moves.Bad.Escapes))
		r.moves = eval.Compare(r, world{r.frontEnd, oldSide}, world{r.frontEnd, newSide})
	}
	r.judge()
	return r
}

// onHost returns the comparison for the names that only the host is known to lack.
func (r *round) onHost() *eval.Comparison {
	if r.lacks == nil {
		r.lacks = eval.Compare(r, world{r.frontEnd, fullSide}, world{r.frontEnd, hostSide})
		r.lacks.Unrelated = true
	}
	return r.lacks
}

// source returns a file of the project, parsed.
func (r *round) source(path string) *eval.Source {
	source, ok := r.sources[path]
	if ok {
		return source
	}
	var src []byte
	var err error
	if f := r.files[path]; f != nil {
		src, err = f.Read(nil)
	} else {
		src, err = walk.Read(path, nil, syntax.MaxFileSize)
	}
	if err == nil {
		source = &eval.Source{Path: path, File: syntax.Parse(src)}
	}
	r.sources[path] = source
	return source
}

// pass returns the work on a file, or nil if the file is not among those checked here.
func (r *round) pass(source *eval.Source) *pass {
	f := r.files[source.Path]
	if p := r.passOf[source]; p != nil || f == nil || r.runs[f] == r.isTest {
		return p
	}
	var elsewhere map[string][]string
	if r.isTest || bytes.Contains(source.File.Src, []byte("sys.path")) {
		elsewhere = r.byModuleName()
	}
	p := (&Analyzer{frontEnd: r.frontEnd}).look(f.File, source.File, elsewhere)
	p.source, p.ties = source, r.ties
	r.passes, r.passOf[source] = append(r.passes, p), p
	return p
}

// Roots implements [eval.Program].
func (r *round) Roots() []*eval.Source { return r.roots }

// IsRoot implements [eval.Program].
func (r *round) IsRoot(source *eval.Source) bool { return r.isRoot[source] }

// Suspects implements [eval.Program].
func (r *round) Suspects(source *eval.Source) (nodes []syntax.Node) {
	if p := r.passOf[source]; p != nil {
		for _, c := range p.items {
			if c.judged() || c.rule == finding.InString || c.rule == finding.Patch && !r.isTest {
				nodes = append(nodes, c.Node)
			}
		}
	}
	nodes = slices.Concat(nodes, r.pathTemplates(source.File), r.memberPaths(source.File))
	for _, module := range r.escaped {
		for _, row := range r.resolver.Names(module) {
			nodes = slices.AppendSeq(nodes, source.File.Named(row.From.Name))
		}
	}
	return nodes
}

// Base implements [eval.Program].
func (r *round) Base(from *eval.Source, level int, first string) (string, bool) {
	return r.project.Base(flow.Place{Path: from.Path, Root: r.group.roots[0].Root}, level, first)
}

// Module implements [eval.Program]. A test is followed by itself: what it imports is unknown.
func (r *round) Module(path string) (*eval.Source, bool) {
	file, ok := r.project.ModuleFile(path)
	if file == "" || r.isTest {
		return nil, ok
	}
	return r.source(file), ok
}

// where returns "line 3" for a place in the file of p, and "a.py:3" for one in another.
func (r *round) where(p *pass, path string, offset int) string {
	line, _ := r.sources[path].File.Position(offset)
	if path == p.place.Path {
		return fmt.Sprintf("line %d", line)
	} else if f := r.files[path]; f != nil {
		path = f.Name
	}
	return fmt.Sprintf("%s:%d", path, line)
}

func (r *round) place(p *pass, at eval.Place) string {
	if at.Source == nil {
		return ""
	}
	return r.where(p, at.Source.Path, at.Node.Start())
}
