package gomoves

import (
	"fmt"
	"go/ast"
	"go/version"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/gofix"
	"github.com/hermes-compat/hermes-compat/internal/gosource"
	"github.com/hermes-compat/hermes-compat/internal/rewrite"
)

// plan returns the edits for every reference that can be rewritten, and gives each other one its reason.
func (p *pass) plan(parsed bool) []rewrite.Edit {
	generator, generated := p.file.Generator()
	for _, c := range p.cases {
		switch {
		case generated:
			c.reason = strings.TrimSpace("the file is generated " + generator)
			c.advice = "update the generator or its input, and run it again; the package may not compile until then"
		case !parsed:
			c.reason = "the file does not parse"
		default:
			c.reason, c.advice = p.obstacle(c)
		}
	}
	p.declineTogether()

	var sites []gofix.Site
	for _, c := range p.cases {
		switch {
		case c.reason != "" && c.id != nil:
			c.Site.Import.Uses = append(c.Site.Import.Uses, c.id)
		case c.reason != "":
		case c.From.Name == "":
			c.Site.Import.To = c.To.Module
		default:
			sites = append(sites, c.Site)
		}
	}
	if !slices.ContainsFunc(p.cases, func(c *verdictAt) bool { return c.reason == "" }) {
		return nil
	}
	edits, err := gofix.Plan(p.file, gofix.Env{
		Self:        p.self(),
		Declared:    func(name string) bool { return p.project.Declares(p.file, name) },
		PackageName: p.packageName,
	}, p.imports, sites)
	if err != nil {
		for _, c := range p.cases {
			c.reason = err.Error()
		}
		return nil
	}
	return edits
}

// self returns the import path of the file's package; an external test is another package.
func (p *pass) self() string {
	if strings.HasSuffix(p.file.Name.Name, "_test") || p.file.Name.Name == "main" {
		return ""
	}
	return p.module.ImportPath(p.file.Path)
}

// obstacle returns what rules out a rewrite, and what to do about it.
func (p *pass) obstacle(c *verdictAt) (reason, advice string) {
	to := c.To
	switch have := p.goVersion(); {
	case c.Removed():
		return "it has no new home", ""
	case c.Manual:
		return "the move needs a person's judgement", ""
	case c.MinGo != "" && p.module.Err != nil:
		return "it needs Go " + c.MinGo + ", and go.mod cannot be read: " + p.module.Err.Error(), ""
	case c.MinGo != "" && have != "" && version.Compare(version.Lang(have), version.Lang("go"+c.MinGo)) < 0:
		return fmt.Sprintf("it needs Go %s, and this file must build with %s", c.MinGo, have), "raise the go line of go.mod, and run fix again"
	case c.Link:
		return "", ""
	case !p.mayImport(to.Module):
		return to.Module + " is internal to another part of the tree", ""
	case c.expr == nil:
		return p.packageObstacle(c), ""
	case p.file.Embedded(c.expr) && to.Name != c.From.Name:
		return "the type is embedded, so its field would be renamed too", "rename the field's uses with it, or give the field its old name"
	case c.TypeArgs != "" && p.file.Indexed(c.expr):
		return "it has type arguments already", ""
	case p.unqualified(to.Module) && p.file.Shadowed(to.Name, c.Name.Start):
		return "a local " + to.Name + " hides the new name here", "rename it, and run fix again"
	case p.unqualified(to.Module) && p.declaredBy(to.Name, c.Name.Start):
		return "this is the new name's own definition, which would refer to itself", ""
	}
	for _, word := range gofix.TypeWords(c.TypeArgs) {
		if p.file.Shadowed(word, c.Name.Start) {
			return "a local " + word + " hides the type argument here", ""
		}
	}
	return "", ""
}

func (p *pass) packageObstacle(c *verdictAt) string {
	imp := c.Site.Import
	if imp.Name == "" {
		return "the package's name is not known"
	}
	for _, id := range imp.Uses {
		if selector := p.file.Selector(id); selector != nil && p.unqualified(c.To.Module) {
			if at := p.file.Offset(id.Pos()); p.file.Shadowed(selector.Sel.Name, at) || p.declaredBy(selector.Sel.Name, at) {
				return "without its qualifier, " + selector.Sel.Name + " would mean something else"
			}
		}
	}
	return ""
}

// declaredBy reports whether offset lies in the top-level declaration of name.
func (p *pass) declaredBy(name string, offset int) bool {
	return slices.ContainsFunc(p.file.Decls, func(decl ast.Decl) (found bool) {
		if span := p.file.SpanOf(decl); span.Start <= offset && offset < span.End {
			gosource.Declared(decl, func(id *ast.Ident) { found = found || id.Name == name })
		}
		return found
	})
}

// unqualified reports whether the file would write a package's names bare.
func (p *pass) unqualified(importPath string) bool {
	return importPath == p.self() || slices.ContainsFunc(p.imports, func(imp *gofix.Import) bool { return imp.Path == importPath && imp.Name == "." })
}

// goVersion returns the oldest Go that must build the file, such as "go1.21", or "" outside a module.
func (p *pass) goVersion() string {
	if p.module.Go == "" {
		return ""
	}
	return slices.MaxFunc([]string{"go" + p.module.Go, p.file.GoVersion}, version.Compare)
}

// mayImport applies the rule for "internal" path elements.
func (p *pass) mayImport(importPath string) bool {
	i := strings.LastIndex("/"+importPath+"/", "/internal/")
	here := p.module.ImportPath(p.file.Path)
	return i < 0 || here == "" || i > 0 && gosource.Within(here, importPath[:i-1])
}

// declineTogether holds back what cannot change alone:
//   - a package that moved whole, while the file uses a name that cannot go with it;
//   - the names of a dot import, when it cannot be told whether the import is still needed.
func (p *pass) declineTogether() {
	blocked := map[*gofix.Import]*verdictAt{}
	for _, c := range p.cases {
		if c.reason != "" && !c.Link && blocked[c.Site.Import] == nil {
			blocked[c.Site.Import] = c
		}
	}
	dots := 0
	for _, imp := range p.imports {
		if imp.Name == "." {
			dots++
		}
	}
	held := map[string]bool{}
	for _, c := range p.cases {
		imp := c.Site.Import
		switch other := blocked[imp]; {
		case c.reason != "":
		case c.Link:
			if held[c.From.Module] && !p.resolver.Listed(c.From) {
				c.reason = "the import of its package is not rewritten"
			}
		case c.From.Name == "" && other != nil:
			c.reason = fmt.Sprintf("line %d uses %s, which cannot go with it", p.at(other.Name).Line, other.From)
			c.advice = "change that use, and run fix again"
		case imp.Name == "." && c.From.Name != "" && dots > 1 && len(imp.Uses) > 0 && other == nil:
			c.reason = "with several dot imports it cannot be told whether this one is still needed"
			c.advice = "import the package by name, and run fix again"
		}
		if c.From.Name == "" && c.reason != "" {
			held[c.From.Module] = true
		}
	}
}
