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
	add := func(name string, span syntax.Span) {
		if earlier, ok := o[name]; ok && earlier != span {
			span = wholeFile
		}
		o[strings.Clone(name)] = span
	}
	for stmt := range f.Root().Children() {
		stmt.Walk(func(n syntax.Node) bool {
			switch kind := n.Kind(); kind {
			case syntax.FunctionDef, syntax.ClassDef, syntax.Alias:
				add(n.Name(), stmt.Span())
				return false
			case syntax.Lambda, syntax.ListComp, syntax.SetComp, syntax.DictComp, syntax.GeneratorExp:
				return false
			case syntax.Name, syntax.Ident:
				if n.Has(syntax.FlagStore|syntax.FlagDelete) || kind == syntax.Ident && n.Parent().Kind() == syntax.Handler {
					add(n.Name(), stmt.Span())
				}
			}
			return true
		})
	}
	// These reach the module's names from within other scopes.
	for _, kind := range [...]syntax.Kind{syntax.Global, syntax.NamedExpr} {
		for n := range f.Nodes(kind) {
			for name := range n.Children() {
				if kind == syntax.Global || name == n.First() && name.Symbol().Scope() == f.Module() {
					add(name.Name(), wholeFile)
				}
			}
		}
	}
	for _, name := range filled(f) {
		if _, ok := o[name]; ok {
			add(name, wholeFile)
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
		return t.declaredIn(part{p.Module, wholeFile}) // the statement may be in a coding that only the file's first lines name
	})
}

// text reads a statement into the reader's memory. It is empty if that fails.
func (p part) text(r *reader) []byte {
	f, err := os.Open(p.File)
	if err != nil {
		return nil
	}
	defer f.Close()
	r.buf = append(r.buf[:0], make([]byte, p.End-p.Start+lookahead)...) // spare NULs save the parser a copy
	text := r.buf[:p.End-p.Start]
	if _, err := f.ReadAt(text, int64(p.Start)); err != nil {
		return nil
	}
	return text
}
