package goshim

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

func (a *adder) notInOldTree() error {
	if len(a.old.modules) == 0 {
		return errors.New("it was removed; give the old tree with --from to restore it")
	}
	return errors.New("it was removed, and the old tree does not have it")
}

// restore serves a deleted name with its old code, and with whatever that needs and the package has lost.
func (a *adder) restore(l *layer, move manifest.Move) error {
	r := &restorer{adder: a, layer: l, source: a.old.local(l.path)}
	switch {
	case l.added[move.From.Name]: // it came back with another
		return nil
	case r.source.err != nil:
		return fmt.Errorf("its old package cannot be read: %w", r.source.err)
	case r.source.decls[move.From.Name] == nil:
		return a.notInOldTree()
	}
	if err := r.need(move.From.Name); err != nil {
		return err
	}
	pieces, imports, added := l.pieces, l.imports, maps.Clone(l.added)
	if err := a.admit(l, r.names, r.pieces); err != nil {
		return err
	}
	if err := a.compile(l); err != nil {
		l.pieces, l.imports, l.added = pieces, imports, added
		return fmt.Errorf("its old code does not build in this tree: %w", err)
	}
	return nil
}

// restorer gathers the old code that one name needs.
type restorer struct {
	*adder
	layer  *layer
	source *pkg
	names  []string
	pieces []piece
}

func (r *restorer) need(name string) error {
	if r.source.decls[name] == nil || r.layer.decls[name] != nil || r.layer.added[name] || slices.Contains(r.names, name) {
		return nil
	}
	d := r.source.decls[name][0]
	move, moved := r.moves.Lookup(manifest.Symbol{Module: r.layer.path, Name: name})
	switch {
	case moved && !move.Removed() && token.IsExported(name):
		return fmt.Errorf("it needs %s, which moved and has no shim", name)
	case d.kind == token.VAR:
		return fmt.Errorf("%s is a variable, and the code that set or read it would not use a restored one", name)
	case d.kind == token.CONST && countsInGroup(d.group):
		d.node = d.group
		for _, spec := range d.group.Specs {
			for _, id := range namesOf(spec) {
				r.names = append(r.names, id.Name)
			}
		}
	case d.kind == token.CONST:
		for _, id := range namesOf(d.node.(ast.Spec)) {
			r.names = append(r.names, id.Name)
		}
	default:
		r.names = append(r.names, name)
	}
	r.names = slices.DeleteFunc(r.names, func(name string) bool { return name == "_" })
	doc := ""
	if token.IsExported(name) {
		doc = fmt.Sprintf("// %s is restored from before its removal.\n//\n%s", name, r.deprecated(strings.TrimSuffix("It was removed: "+move.Note, ": ")+"."))
	}
	if _, isSpec := d.node.(ast.Spec); isSpec {
		doc += d.kind.String() + " "
	}
	for _, part := range append([]decl{d}, r.source.methods[name]...) {
		if constraintOf(part.file) != "" {
			return fmt.Errorf("%s depends on build constraints; restore it by hand", name)
		}
		if err := r.take(part, doc); err != nil {
			return err
		}
		doc = ""
	}
	return nil
}

// countsInGroup reports whether some constant takes its value from its place in the group.
func countsInGroup(group *ast.GenDecl) bool {
	for n := range ast.Preorder(group) {
		if spec, ok := n.(*ast.ValueSpec); ok && spec.Values == nil {
			return true
		}
		if id, ok := n.(*ast.Ident); ok && id.Name == "iota" {
			return true
		}
	}
	return false
}

// take copies a declaration, and points its uses of other packages to where those names are now.
func (r *restorer) take(d decl, prefix string) error {
	var edits []replacement
	var needs []string
	span := d.file.SpanOf(d.node)
	for n := range ast.Preorder(d.node) {
		id, ok := n.(*ast.Ident)
		if !ok || !slices.Contains(d.file.Free(id.Name), id) {
			continue
		}
		sym, at, foreign := r.foreign(d.file, id, r.layer.module)
		if !foreign {
			needs = append(needs, id.Name)
			continue
		}
		if move, ok := r.moves.Lookup(sym); ok && !move.Removed() && !move.Manual && move.TypeArgs == "" && len(moveset.Calls(r.moves, sym)) == 0 {
			sym = move.To
		}
		edits = append(edits, replacement{at, ref(sym)})
	}
	r.pieces = append(r.pieces, piece{text: prefix + splice(d.file, span, edits)})
	for _, name := range needs {
		if err := r.need(name); err != nil {
			return err
		}
	}
	return nil
}

// compile builds a package with the layer as planned so far, without writing to the tree.
func (a *adder) compile(l *layer) error {
	files, err := a.render()
	if err != nil {
		return err
	}
	temp, err := os.MkdirTemp("", "hermes-compat-shim-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(temp) }()
	replace := map[string]string{}
	for path, src := range files {
		if replace[path] = ""; src != nil {
			replace[path] = filepath.Join(temp, fmt.Sprint(len(replace), ".go"))
			err = errors.Join(err, os.WriteFile(replace[path], src, 0o600))
		}
	}
	overlay := filepath.Join(temp, "overlay.json")
	data, jsonErr := json.Marshal(map[string]any{"Replace": replace})
	if err := errors.Join(err, jsonErr, os.WriteFile(overlay, data, 0o600)); err != nil {
		return err
	}
	if _, err = runGo(l.module.Dir, "build", "-overlay", overlay, "--", l.path); err != nil {
		// A position in a file that will not be written helps nobody.
		if where, message, ok := strings.Cut(err.Error(), ": "); ok && (strings.Contains(where, filepath.Base(temp)) || strings.Contains(where, filePrefix)) {
			return errors.New(message)
		}
	}
	return err
}

// replacement replaces some bytes of a file.
type replacement struct {
	syntax.Span
	text string
}

// splice returns a part of a file with edits, which are in order.
func splice(f *syntax.File, span syntax.Span, edits []replacement) string {
	var b strings.Builder
	for _, e := range edits {
		if e.Start >= span.Start { // else it lies in the selector that was just replaced
			b.Write(f.Src[span.Start:e.Start])
			b.WriteString(e.text)
			span.Start = e.End
		}
	}
	return b.String() + string(f.Src[span.Start:span.End])
}
