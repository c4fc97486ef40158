package upgrade

import (
	"bytes"
	"go/format"
	"go/parser"
	"go/token"
	"strconv"

	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
	"github.com/hermes-compat/hermes-compat/rewrite"
)

// moveImports returns text, which is f's or made from it, with every import of the old module moved.
// alias gives the name under which an old path must be imported to mean what it did, or "".
func (j *job) moveImports(f *file, text []byte, alias func(oldPath string) string) ([]byte, error) {
	fset := token.NewFileSet()
	header, err := parser.ParseFile(fset, f.path, text, parser.ImportsOnly)
	if err != nil {
		return nil, err
	}
	var edits []rewrite.Edit
	for _, spec := range header.Imports {
		old := syntax.ImportPath(spec)
		moved := j.newPath(f.mod.unit, old)
		if moved == "" {
			continue
		}
		quoted := strconv.Quote(moved)
		if name := alias(old); name != "" && spec.Name == nil {
			quoted = name + " " + quoted
		}
		start := fset.File(spec.Pos()).Offset(spec.Path.Pos())
		edits = append(edits, rewrite.Edit{Start: start, End: start + len(spec.Path.Value), Text: quoted})
	}
	if text, err = rewrite.Apply(text, edits); err != nil || bytes.Equal(text, f.text) {
		return text, err
	}
	if bytes.Equal(formatted(f.text), f.text) {
		text = formatted(text)
	}
	return text, nil
}

// formatted returns text as gofmt would have it, with its own line ends and byte order mark.
func formatted(text []byte) []byte {
	body := bytes.TrimPrefix(text, []byte("\ufeff"))
	out, err := format.Source(body)
	if err != nil {
		return text
	}
	if bytes.Contains(body, []byte("\r\n")) {
		out = bytes.ReplaceAll(out, []byte("\n"), []byte("\r\n"))
	}
	return append(bytes.Clone(text[:len(text)-len(body)]), out...)
}
