package mend

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"sort"

	"golang.org/x/tools/go/packages"

	"github.com/hermes-compat/hermes-compat/rewrite"
)

// A file is one of the program's, with what is planned for it.
type file struct {
	name string
	src  []byte
	tree *ast.File
	tok  *token.File
	pkg  *packages.Package
	info *types.Info
	// scopes are those of the packages that it is in.
	scopes  []*types.Scope
	patches []*patch
	added   []*newImport
	// anchors holds, by offset, the mends that an error there counts against.
	anchors map[int][]*mend
	// touched says that it must be checked again: it has a mend, or a use that the library could capture.
	touched bool

	// The last check left these: the patched text, where its pieces come from, the original lines that have errors,
	// and the offsets of imports that nothing uses any more.
	out    []byte
	pieces []piece
	top    []rewrite.Edit
	errors map[int]bool
	unused map[int]bool
	// captured holds the uses of the program's own members that now reach one of the library, with its name.
	captured map[int]string
}

type span struct{ start, end int }

// A patch replaces a span with new text and with parts of the original, in which further patches apply.
type patch struct {
	span
	parts []part
	// mend is nil for an import.
	mend *mend
	// renames says that the patch is one identifier, and was is the type of that.
	renames bool
	was     types.Type
	busy    bool
}

// A part is a text, or else a span of the original.
type part struct {
	text string
	span
}

// A piece is a stretch of the patched text. It was written by a patch, or else copied from origin on.
type piece struct {
	start, origin int
	patch         *patch
}

func (f *file) offset(pos token.Pos) int  { return f.tok.Offset(pos) }
func (f *file) place(pos token.Pos) place { return place{f, f.offset(pos)} }
func (f *file) span(n ast.Node) span      { return span{f.offset(n.Pos()), f.offset(n.End())} }
func (f *file) line(offset int) int       { return f.position(offset).Line }

func (f *file) position(offset int) token.Position {
	return f.tok.PositionFor(f.tok.Pos(offset), false)
}

func (f *file) replace(m *mend, s span, parts ...part) *patch {
	f.patches = append(f.patches, &patch{span: s, parts: parts, mend: m})
	return f.patches[len(f.patches)-1]
}

func (f *file) anchor(m *mend, positions ...token.Pos) {
	for _, pos := range positions {
		f.anchors[f.offset(pos)] = append(f.anchors[f.offset(pos)], m)
	}
}

// render applies the patches of the mends that have not failed.
func (f *file) render() {
	live := slices.DeleteFunc(slices.Concat(f.importPatches(), f.patches), func(p *patch) bool { return p.mend != nil && p.mend.failure != "" })
	// At one offset insertions come first, and then the outer before the inner.
	slices.SortStableFunc(live, func(a, b *patch) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(min(a.end-a.start, 1), min(b.end-b.start, 1)), cmp.Compare(b.end, a.end))
	})
	f.out, f.pieces, f.top = nil, nil, nil
	f.copy(live, span{0, len(f.src)}, true)
}

func (f *file) copy(live []*patch, s span, top bool) {
	write := func(text []byte, origin int, by *patch) {
		if len(text) > 0 {
			f.pieces, f.out = append(f.pieces, piece{len(f.out), origin, by}), append(f.out, text...)
		}
	}
	for _, p := range live[sort.Search(len(live), func(i int) bool { return live[i].start >= s.start }):] {
		if p.start >= s.end {
			break
		}
		if p.busy || p.start < s.start || p.end > s.end {
			continue
		}
		write(f.src[s.start:p.start], s.start, nil)
		from := len(f.out)
		p.busy = true
		for _, part := range p.parts {
			write([]byte(part.text), p.start, p)
			f.copy(live, part.span, false)
		}
		p.busy, s.start = false, p.end
		if top {
			f.top = append(f.top, rewrite.Edit{Start: p.start, End: p.end, Text: string(f.out[from:])})
		}
	}
	write(f.src[s.start:s.end], s.start, nil)
}

// origin returns the original offset for one in the patched text, and the patch that wrote the text there, if any.
func (f *file) origin(offset int) (int, *patch) {
	at := f.pieces[max(sort.Search(len(f.pieces), func(i int) bool { return f.pieces[i].start > offset })-1, 0)]
	if at.patch != nil {
		return at.origin, at.patch
	}
	return at.origin + offset - at.start, nil
}

func (f *file) edits() []rewrite.Edit {
	if len(f.top) > 0 {
		f.dropUnusedImports()
		f.render()
	}
	return f.top
}
