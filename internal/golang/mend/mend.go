// Package mend uses types to rewrite a program for another version of a library.
//
// It proposes a mend for each use that a rule covers, checks the result against the new version in memory, and takes
// back the mends that fail, until none does.
package mend

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"os"
	"slices"

	"golang.org/x/tools/go/packages"

	"github.com/hermes-compat/hermes-compat/internal/base/manifesthook"
	"github.com/hermes-compat/hermes-compat/manifest"
	"github.com/hermes-compat/hermes-compat/rewrite"
)

// A Doubt is a line that was left alone and compiles, but may no longer do what it did.
type Doubt struct {
	// Position is in the bytes that were loaded.
	Position token.Position
	// Name is the library's, as "path.Name" or "path.Type.Member".
	Name, Reason string
}

// Plan returns the edits that are certain, by absolute file name and against the bytes that were loaded.
//
// before is the program, loaded with files, imports, syntax and types against the old version. after gives the new
// version's package, with files and types, for an old import path, or nil. moves may be nil. The edits leave the
// library's import paths to the caller.
func Plan(before []*packages.Package, after func(oldPath string) *packages.Package, moves *manifest.Set) (map[string][]rewrite.Edit, []Doubt) {
	p := &planner{
		library: newLibrary(before, after),
		files:   map[string]*file{}, own: map[place]*mend{}, declaring: map[string][]*mend{}, needed: map[place]bool{},
		asserted: map[*packages.Package]map[string]bool{},
		slots:    map[*ast.Ident]bool{}, meant: map[place]place{},
	}
	if moves != nil {
		p.moves, p.rows = moves, manifesthook.Index(moves, string(manifest.Go)).(changeIndex)
	}
	p.read(before)
	p.findImplementations(before)
	for _, f := range p.order {
		p.findCallbacks(f)
	}
	for _, f := range p.order {
		p.propose(f)
	}
	worlds := p.worlds(before)
	for p.check(worlds) {
	}
	edits := map[string][]rewrite.Edit{}
	for _, f := range p.order {
		if list := f.edits(); len(list) > 0 {
			edits[f.name] = list
		}
	}
	return edits, p.doubts()
}

type planner struct {
	*library
	files map[string]*file
	order []*file
	mends []*mend
	// own holds the program's functions, methods and embedded fields that change with the library, by declaration.
	own map[place]*mend
	// declaring holds those mends by the new name, and needed the methods that some interface needs as they are.
	declaring map[string][]*mend
	needed    map[place]bool
	// asserted holds the names in each package's type assertions.
	asserted map[*packages.Package]map[string]bool
	// slots holds the names of functions where they are given as callbacks.
	slots map[*ast.Ident]bool
	// meant maps each use of a field or method to its declaration, which is zero outside the program.
	meant map[place]place
}

// A place is an offset in the original bytes of a file.
type place struct {
	file   *file
	offset int
}

// A mend is a set of patches that stand or fall together.
type mend struct {
	rule *rule
	at   place
	// size is that of the code that it is about. An error counts against the smallest mend that it touches.
	size int
	// declares is the name that it gives to a member of one of the program's types.
	declares string
	// failure says why it is left out.
	failure string
}

func (p *planner) newMend(r *rule, f *file, n ast.Node) *mend {
	m := &mend{rule: r, at: f.place(n.Pos()), size: int(n.End() - n.Pos())}
	if r.manual {
		m.fail(cmp.Or(r.note, "the manifest marks it as manual"))
	}
	p.mends, f.touched = append(p.mends, m), true
	return m
}

// fail leaves the mend out, and reports whether that is news.
func (m *mend) fail(reason string) bool {
	news := m.failure == ""
	m.failure = cmp.Or(m.failure, reason)
	return news
}

// read takes each file once, though it may be in several packages. What cgo generated is not the user's to change.
func (p *planner) read(before []*packages.Package) {
	for _, pkg := range before {
		for _, tree := range pkg.Syntax {
			tok := pkg.Fset.File(tree.FileStart)
			if tok == nil || pkg.TypesInfo == nil || !slices.Contains(pkg.GoFiles, tok.Name()) {
				continue
			}
			f := p.files[tok.Name()]
			if f == nil {
				src, err := os.ReadFile(tok.Name())
				if err != nil || len(src) != tok.Size() {
					continue // not what was loaded, so the compiler's errors stay
				}
				f = &file{name: tok.Name(), src: src, tree: tree, tok: tok, pkg: pkg, info: pkg.TypesInfo, anchors: map[int][]*mend{}}
				p.files[f.name], p.order = f, append(p.order, f)
			}
			f.scopes = append(f.scopes, pkg.Types.Scope())
		}
	}
}

// declaration returns where the program declares obj, or zero.
func (p *planner) declaration(fset *token.FileSet, obj types.Object) place {
	at := fset.PositionFor(obj.Pos(), false)
	if f := p.files[at.Filename]; f != nil && at.Offset < len(f.src) && string(f.src[at.Offset:min(at.Offset+len(obj.Name()), len(f.src))]) == obj.Name() {
		return place{f, at.Offset}
	}
	return place{}
}

func (p *planner) doubts() []Doubt {
	var doubts []Doubt
	for _, f := range p.order {
		for _, offset := range slices.Sorted(maps.Keys(f.captured)) {
			doubts = append(doubts, Doubt{f.position(offset), f.captured[offset], "the library now has a member of this name, which hides your own"})
		}
	}
	for _, m := range p.mends {
		if m.failure == "" || m.rule.optional || m.reported() {
			continue
		}
		doubts = append(doubts, Doubt{m.at.file.position(m.at.offset), m.rule.of.String(), m.failure})
	}
	return doubts
}

// reported says that the compiler has an error on one of the mend's lines.
func (m *mend) reported() bool {
	f := m.at.file
	for line := f.line(m.at.offset); line <= f.line(m.at.offset+m.size); line++ {
		if f.errors[line] {
			return true
		}
	}
	return false
}
