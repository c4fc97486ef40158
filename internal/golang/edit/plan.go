// Package edit plans the edits that point Go references at their new homes.
//
// Selectors change by byte edits. An import declaration is restructured only
// when it must be, and nothing else in the file is touched.
package edit

import (
	"go/ast"
	"go/types"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
	"github.com/hermes-compat/hermes-compat/rewrite"
)

// Import is one import of the file.
type Import struct {
	Spec *ast.ImportSpec
	Path string
	// Name is what the file calls the package: its alias, which may be "." or "_", or else its name. It is empty if unknown.
	Name string
	// To is the new path, if the package moved whole and its import is to follow.
	To string
	// Uses are the references that stay as they are, or that go with the whole package.
	Uses []*ast.Ident
}

// Site is one reference to a name that is to be rewritten.
type Site struct {
	Import *Import
	// Qualifier covers the package's name; it is empty under a dot import.
	Qualifier, Name syntax.Span
	Move            manifest.Move
	// Link marks a doc link, which needs no import and keeps none alive.
	Link bool
	// Around is the new text around a call's callee and arguments, and Packages are those that it names.
	Around   []Piece
	Packages []string
}

// Piece is new text for a span. qualifier gives what to write before a name of a package, with the dot.
type Piece struct {
	Span syntax.Span
	Text func(qualifier func(importPath string) string) string
}

// Env is what a plan needs to know beyond the file.
type Env struct {
	// Self is the import path of the file's own package.
	Self string
	// Declared reports whether the package declares a name, in any file.
	Declared func(name string) bool
	// PackageName returns a package's name, and whether it is sure enough to need no alias.
	PackageName func(importPath string) (string, bool)
}

// target is a package that the rewritten file refers to.
type target struct {
	path string
	// from is the import that it takes over from; the new one goes in the same declaration.
	from *Import
	// at holds the offsets where it is named.
	at        []int
	qualifier string
}

type planner struct {
	Env
	file    *syntax.File
	imports []*Import
	gone    map[*Import]bool
	targets []*target
	added   []newImport
	edits   []rewrite.Edit
}

// Plan returns the edits for the sites and for the imports that have a To.
func Plan(file *syntax.File, env Env, imports []*Import, sites []Site) ([]rewrite.Edit, error) {
	p := &planner{Env: env, file: file, imports: imports, gone: map[*Import]bool{}}
	for _, s := range sites {
		if !s.Link {
			p.gone[s.Import] = len(s.Import.Uses) == 0
		}
	}
	for _, imp := range imports {
		if imp.To != "" {
			p.movePackage(imp)
		}
	}
	for _, s := range sites {
		if s.Link {
			continue
		}
		p.need(s.Move.To.Module, s.Import, s.Name.Start)
		for _, importPath := range s.Packages {
			p.need(importPath, s.Import, s.Name.Start)
		}
		ReplaceQualified(s.Move.TypeArgs, func(importPath, _ string) string {
			p.need(importPath, s.Import, s.Name.Start)
			return ""
		})
	}
	for _, t := range p.targets {
		p.name(t)
	}

	for _, imp := range imports {
		if t := p.target(imp.To); t != nil && imp.Name != "." {
			for _, id := range imp.Uses {
				p.qualify(file.SpanOf(id), file.SpanOf(file.Selector(id).Sel), t.qualifier)
			}
		}
	}
	for _, s := range sites {
		p.rewrite(s)
	}
	err := p.editImports()
	return p.edits, err
}

func (p *planner) replace(span syntax.Span, text string) {
	if string(p.file.Src[span.Start:span.End]) != text {
		p.edits = append(p.edits, rewrite.Edit{Start: span.Start, End: span.End, Text: text})
	}
}

// movePackage points an import at the package's new path.
func (p *planner) movePackage(imp *Import) {
	emptied := p.gone[imp]
	p.gone[imp] = true
	switch imp.Name {
	case "_", ".":
		imported := func(other *Import) bool { return other.Path == imp.To && other.Name == imp.Name }
		added := func(other newImport) bool { return other.path == imp.To && other.alias == imp.Name }
		if !emptied && imp.To != p.Self && !slices.ContainsFunc(p.imports, imported) && !slices.ContainsFunc(p.added, added) {
			p.added = append(p.added, newImport{path: imp.To, alias: imp.Name, from: imp})
		}
	default:
		for _, id := range imp.Uses {
			p.need(imp.To, imp, p.file.Offset(id.Pos()))
		}
	}
}

func (p *planner) target(importPath string) *target {
	if i := slices.IndexFunc(p.targets, func(t *target) bool { return t.path == importPath }); i >= 0 {
		return p.targets[i]
	}
	return nil
}

func (p *planner) need(importPath string, from *Import, at int) {
	t := p.target(importPath)
	if t == nil {
		t = &target{path: importPath, from: from}
		p.targets = append(p.targets, t)
	}
	t.at = append(t.at, at)
}

// name finds what to call a target: an import that the file has, or a new one under a free name.
func (p *planner) name(t *target) {
	if t.path == p.Self {
		return
	}
	for _, imp := range p.imports {
		if imp.Path == t.path && p.serves(imp, t) {
			t.qualifier, p.gone[imp] = strings.TrimPrefix(imp.Name, "."), false
			return
		}
	}
	own, sure := p.PackageName(t.path)
	candidates := []string{own, aliasFor(t.path, own)}
	follows := t.from.To == t.path && t.from.Name != "."
	if follows {
		// A path that implies the name in use needs no alias.
		sure = sure || own == t.from.Name
		// The author's alias stays; so does the old name, if the new one is taken or only a guess.
		at := 1
		if t.from.Spec.Name != nil || !sure {
			at = 0
		}
		candidates = slices.Insert(candidates, at, t.from.Name)
	}
	for i := 0; t.qualifier == ""; i++ {
		name := own + strconv.Itoa(i-len(candidates)+2)
		if i < len(candidates) {
			name = candidates[i]
		}
		if p.free(name, t) {
			t.qualifier = name
		}
	}
	added := newImport{path: t.path, from: t.from}
	if t.qualifier != own || !sure || follows && t.from.Spec.Name != nil {
		added.alias = t.qualifier
	}
	p.added = append(p.added, added)
}

// serves reports whether a target can be named through an import that the file has.
func (p *planner) serves(imp *Import, t *target) bool {
	if imp.Name == "" || imp.Name == "_" || imp.To != "" {
		return false
	}
	// A name read off the path is wrong if it is really one of the package's own.
	guessed := imp.Spec.Name == nil && !syntax.IsStandard(imp.Path)
	return p.visible(imp.Name, t) && (!guessed || !p.Declared(imp.Name))
}

// aliasFor makes a name from a package's own and what is above it, such as "typescontainer" or "stdmaps".
func aliasFor(importPath, own string) string {
	if syntax.IsStandard(importPath) {
		return "std" + own
	}
	above, _ := syntax.GuessName(path.Dir(importPath))
	if above == own {
		return own + "pkg"
	}
	return above + own
}

func (p *planner) visible(name string, t *target) bool {
	return !slices.ContainsFunc(t.at, func(offset int) bool { return p.file.Shadowed(name, offset) })
}

// free reports whether an import under this name would capture nothing, and be seen wherever it is needed.
func (p *planner) free(name string, t *target) bool {
	if types.Universe.Lookup(name) != nil || slices.ContainsFunc(p.targets, func(t *target) bool { return t.qualifier == name }) {
		return false
	}
	vacated := false
	for _, imp := range p.imports {
		if imp.Name == name {
			// A target may yet want an import back, if it is for that very package.
			if vacated = p.gone[imp] && p.target(imp.Path) == nil; !vacated {
				return false
			}
		}
	}
	used := slices.ContainsFunc(p.file.Free(name), func(id *ast.Ident) bool { return !p.file.MayBeField(id) })
	return p.visible(name, t) && (vacated || !used && !p.Declared(name))
}

// qualify changes the package name before a name, which may gain or lose one.
func (p *planner) qualify(qualifier, name syntax.Span, text string) {
	switch {
	case text == "":
		p.replace(syntax.Span{Start: qualifier.Start, End: name.Start}, "")
	case qualifier.Start == qualifier.End:
		p.replace(qualifier, text+".")
	default:
		p.replace(qualifier, text)
	}
}

func (p *planner) rewrite(s Site) {
	to := s.Move.To
	if s.Link {
		p.qualify(s.Qualifier, s.Name, p.linkQualifier(to.Module))
		p.replace(s.Name, to.Name)
		return
	}
	for _, piece := range s.Around {
		p.replace(piece.Span, piece.Text(func(importPath string) string {
			return strings.TrimPrefix(p.target(importPath).qualifier+".", ".")
		}))
	}
	p.qualify(s.Qualifier, s.Name, p.target(to.Module).qualifier)
	if s.Move.TypeArgs != "" {
		to.Name += "[" + ReplaceQualified(s.Move.TypeArgs, func(importPath, name string) string {
			return strings.TrimPrefix(p.target(importPath).qualifier+"."+name, ".")
		}) + "]"
	}
	p.replace(s.Name, to.Name)
}

// linkQualifier returns how a doc link names a package: as the file does, or else by its path.
func (p *planner) linkQualifier(importPath string) string {
	if t := p.target(importPath); t != nil && t.qualifier != "" {
		return t.qualifier
	}
	for _, imp := range p.imports {
		if imp.Path == importPath && !p.gone[imp] && imp.Name != "" && imp.Name != "_" && imp.Name != "." {
			return imp.Name
		}
	}
	return importPath
}

// TypeWords splits type arguments into their names, qualified or not.
func TypeWords(typeArgs string) []string {
	return strings.FieldsFunc(typeArgs, func(r rune) bool { return strings.ContainsRune("[]*, ", r) })
}

// ReplaceQualified replaces each "import/path.Name" in type arguments.
func ReplaceQualified(typeArgs string, replace func(importPath, name string) string) string {
	var out strings.Builder
	for _, word := range TypeWords(typeArgs) {
		before, after, _ := strings.Cut(typeArgs, word)
		if dot := strings.LastIndexByte(word, '.'); dot > 0 {
			word = replace(word[:dot], word[dot+1:])
		}
		out.WriteString(before + word)
		typeArgs = after
	}
	return out.String() + typeArgs
}
