package mend

import (
	"cmp"
	"go/types"
	"path"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/hermes-compat/hermes-compat/internal/base/template"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// A rule says how to write the uses of one of the library's names now.
type rule struct {
	of manifest.Symbol
	// path is the package of a top-level name that left its own. name is the new name, or the old one if it stays.
	path, name, typeArgs string
	call, value          *template.Template
	// now is the object in the new version, if it is known.
	now    types.Object
	manual bool
	note   string
	// optional says that the old name still works.
	optional bool
	// inferred says that the target is generic, and must be instantiated to the type that the old name had.
	inferred bool
}

type changeIndex interface {
	Change(manifest.Symbol) (manifest.Change, bool)
}

// A library knows the two versions and the manifests.
type library struct {
	after func(string) *packages.Package
	// old holds all that the program imports, and newer the answers of after, by old path.
	old, newer map[string]*packages.Package
	moves      *manifest.Set
	rows       changeIndex
	rules      map[manifest.Symbol]*rule
	marked     map[*packages.Package]map[string]marked
}

func newLibrary(before []*packages.Package, after func(string) *packages.Package) *library {
	l := &library{
		after: after, old: map[string]*packages.Package{}, newer: map[string]*packages.Package{},
		rules: map[manifest.Symbol]*rule{}, marked: map[*packages.Package]map[string]marked{},
	}
	for pkg := range packages.Postorder(before) {
		l.old[pkg.PkgPath] = pkg
	}
	return l
}

// successor returns the new version of the package at an old path, or nil.
func (l *library) successor(oldPath string) *packages.Package {
	pkg, ok := l.newer[oldPath]
	if !ok {
		if pkg = l.after(oldPath); pkg != nil && pkg.Types == nil {
			pkg = nil
		}
		l.newer[oldPath] = pkg
	}
	return pkg
}

// find returns the new version's package for an old or a new path, or nil.
func (l *library) find(importPath string) *packages.Package {
	if pkg := l.successor(importPath); pkg != nil {
		return pkg
	}
	for from, pkg := range l.newer {
		if pkg == nil {
			continue
		}
		to := pkg.PkgPath
		for from != to && path.Base(from) == path.Base(to) {
			from, to = path.Dir(from), path.Dir(to)
		}
		if rest, ok := strings.CutPrefix(importPath, to); ok {
			if found := l.after(from + rest); found != nil && found.Types != nil && found.PkgPath == importPath {
				return found
			}
		}
	}
	return nil
}

// lookup returns a top-level name or a "Type.Member" of a package, or nil.
func lookup(pkg *types.Package, name string) types.Object {
	top, member, ok := strings.Cut(name, ".")
	obj := pkg.Scope().Lookup(top)
	if obj == nil || !ok {
		return obj
	}
	obj, _, _ = types.LookupFieldOrMethod(obj.Type(), true, pkg, member)
	return obj
}

// topRule returns the rule for a top-level name, or nil.
func (l *library) topRule(obj types.Object) *rule {
	if obj == nil || obj.Pkg() == nil || obj.Pkg().Scope().Lookup(obj.Name()) != obj {
		return nil
	}
	return l.rule(manifest.Symbol{Module: obj.Pkg().Path(), Name: obj.Name()})
}

// typeName returns the name under which a type, or the type that it points to, is written.
func typeName(t types.Type) *types.TypeName {
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := t.(interface{ Obj() *types.TypeName }); ok {
		return named.Obj()
	}
	return nil
}

// memberRule returns the rule for the member that index selects from t. Each type on the way there may have it.
func (l *library) memberRule(t types.Type, index []int, name string) *rule {
	for i, field := range index {
		if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
			t = pointer.Elem()
		}
		for _, owner := range []*types.TypeName{typeName(t), typeName(types.Unalias(t))} {
			if owner != nil && owner.Pkg() != nil {
				if r := l.rule(manifest.Symbol{Module: owner.Pkg().Path(), Name: owner.Name() + "." + name}); r != nil {
					return r
				}
			}
		}
		switch inner := t.Underlying().(type) {
		case *types.Struct:
			if i < len(index)-1 {
				t = inner.Field(field).Type()
			}
		case *types.Interface:
			for embedded := range inner.EmbeddedTypes() {
				if obj, index, _ := types.LookupFieldOrMethod(embedded, false, nil, name); obj != nil {
					return l.memberRule(embedded, index, name)
				}
			}
		}
	}
	return nil
}

// callRule returns the rule with a call for values of a function type, or nil.
func (l *library) callRule(t types.Type) *rule {
	if t == nil {
		return nil
	}
	for _, t := range []types.Type{t, types.Unalias(t)} {
		if _, ok := t.Underlying().(*types.Signature); ok && typeName(t) != nil {
			if r := l.topRule(typeName(t)); r != nil && r.call != nil {
				return r
			}
		}
	}
	return nil
}

// rule returns the rule for a name of the old version, or nil. A manifest's row beats what the source says.
func (l *library) rule(sym manifest.Symbol) *rule {
	r, ok := l.rules[sym]
	if ok || l.successor(sym.Module) == nil {
		return r
	}
	l.rules[sym] = nil // ends a cycle of forwarders
	if r = l.fromRows(sym); r == nil {
		r = l.fromSource(sym)
	}
	if r != nil {
		r.of = sym
		r.now = l.counterpart(sym, r)
	}
	l.rules[sym] = r
	return r
}

// counterpart returns the new version's object for sym under the rule r, which may be nil.
func (l *library) counterpart(sym manifest.Symbol, r *rule) types.Object {
	top, member, isMember := strings.Cut(sym.Name, ".")
	if isMember {
		if r != nil {
			member = r.name
		}
		r, member = l.rule(manifest.Symbol{Module: sym.Module, Name: top}), "."+member
	}
	if r == nil {
		r = &rule{name: top}
	}
	if pkg := l.find(cmp.Or(r.path, sym.Module)); pkg != nil {
		return lookup(pkg.Types, r.name+member)
	}
	return nil
}

func (l *library) fromRows(sym manifest.Symbol) *rule {
	if l.moves == nil {
		return nil
	}
	_, member, isMember := strings.Cut(sym.Name, ".")
	r, found := &rule{name: cmp.Or(member, sym.Name)}, false
	if move, ok := l.moves.Lookup(manifest.Go, sym); ok && !isMember && !move.Removed() {
		if move.To.Module != sym.Module && move.To.Module != l.successor(sym.Module).PkgPath {
			r.path = move.To.Module
		}
		r.name, r.typeArgs, r.manual, r.note = move.To.Name, move.TypeArgs, move.Manual || move.Since != "", move.Note
		// A name that keeps its name goes with its package.
		found = r.name != sym.Name || r.typeArgs != "" || r.path != "" && l.counterpart(sym, nil) == nil
		if !found {
			r = &rule{name: sym.Name}
		}
	}
	// The call of a row that also moves a name is for that name only.
	if c, ok := l.rows.Change(sym); ok && (c.From.IsZero() || c.From == sym) && c.To+c.Call+c.Value != "" {
		if c.From == sym && c.Call != "" {
			r.manual, r.note = l.manualAfter(sym), "" // Lookup calls the row manual, as it cannot be followed without types
		}
		r.name, r.manual, r.note, found = cmp.Or(c.To, r.name), r.manual || c.Manual, cmp.Or(c.Note, r.note), true
		r.call, r.value = parse(c.Call), parse(c.Value)
	}
	if !found {
		return nil
	}
	return r
}

// manualAfter reports whether the row for sym has a least version, or leads to a manual move.
func (l *library) manualAfter(sym manifest.Symbol) bool {
	for _, m := range l.moves.Manifests() {
		for _, row := range m.Moves {
			if row.From == sym {
				next, _ := l.moves.Lookup(manifest.Go, row.To)
				return row.Since != "" || next.Manual || next.Since != ""
			}
		}
	}
	return false
}

// parse returns nil for a text that is no template. A manifest's have been checked.
func parse(text string) *template.Template {
	t, err := template.Parse(string(manifest.Go), text)
	if err != nil {
		return nil
	}
	return t
}
