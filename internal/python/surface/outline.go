package surface

import (
	"os"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// An outline holds, for each name that a module binds, the top-level statement that says all about it.
// Where that takes several, it holds wholeFile. A check asks about few names, so only their statements are read again.
type outline map[string]syntax.Span

var wholeFile syntax.Span

func outlineOf(f *syntax.File) outline {
	o := outline{}
	for stmt := range f.Root().Children() {
		stmt.Walk(func(n syntax.Node) bool {
			isDef := n.Kind() == syntax.FunctionDef || n.Kind() == syntax.ClassDef
			if isDef || n.Kind() == syntax.Alias || n.Kind() == syntax.Name && n.Has(syntax.FlagStore|syntax.FlagDelete) {
				span := stmt.Span()
				if earlier, ok := o[n.Name()]; ok && earlier != span || len(f.Errors) > 0 {
					span = wholeFile
				}
				o[strings.Clone(n.Name())] = span
			}
			return !isDef
		})
	}
	for stmt := range f.Nodes(syntax.Global) {
		for name := range stmt.Children() {
			o[strings.Clone(name.Name())] = wholeFile
		}
	}
	for name := range filled(f) {
		if _, ok := o[name]; ok {
			o[strings.Clone(name)] = wholeFile
		}
	}
	return o
}

// A part is a statement of a module, or wholeFile.
type part struct {
	*Module
	syntax.Span
}

// declarations returns those of the part of a module that binds a name.
func (t *Python) declarations(m *Module, name string) declarations {
	if m.declared != nil {
		return *m.declared
	} else if span, ok := m.outline[name]; ok {
		return t.declaredIn(part{m, span})
	}
	return declarations{}
}

func (t *Python) declaredIn(p part) declarations {
	return t.declared.get(p, func() (d declarations) {
		if p.Span == wholeFile {
			parse(p.File, func(f *syntax.File) { d = t.declarerOf(p.Module).file(f) })
			return d
		}
		r := readers.Get().(*reader)
		defer readers.Put(r)
		if f := r.parser.Parse(p.text(r)); len(f.Errors) == 0 && len(f.Src) > 0 {
			return t.declarerOf(p.Module).file(f)
		}
		return t.declaredIn(part{p.Module, wholeFile}) // its first lines may name a coding
	})
}

// text reads a statement into the reader's memory. It is empty if that fails.
func (p part) text(r *reader) []byte {
	f, err := os.Open(p.File)
	if err != nil {
		return nil
	}
	defer f.Close()
	r.buf = append(r.buf[:0], make([]byte, p.End-p.Start+lookahead)...)
	text := r.buf[:p.End-p.Start]
	if _, err := f.ReadAt(text, int64(p.Start)); err != nil {
		return nil
	}
	return text
}
