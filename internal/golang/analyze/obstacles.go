package analyze

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/token"
	"go/version"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/hermes-compat/hermes-compat/internal/golang/edit"
	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// genericsSince is the first Go with type arguments.
const genericsSince = "1.18"

// obstacle returns what rules out the rewrite of one reference, and what to do about it.
func (p *pass) obstacle(c *verdictAt) (reason, advice string) {
	to, least := c.To, c.MinGo
	if c.TypeArgs != "" && version.Compare("go"+least, "go"+genericsSince) < 0 {
		least = genericsSince
	}
	switch {
	case c.Removed():
		return "it has no new home", ""
	case c.Manual:
		return "the move needs a person's judgement", ""
	case c.doubtful:
		return "it cannot be told from the name of a field", "import the package by name, and run fix again"
	case least != "" && p.module.Err != nil:
		return "it needs Go " + least + ", and go.mod cannot be read: " + p.module.Err.Error(), ""
	case least != "" && p.module.Go != "" && version.Compare(version.Lang(p.goVersion()), version.Lang("go"+least)) < 0:
		return fmt.Sprintf("it needs Go %s, and this file must build with %s", least, p.goVersion()), "raise the go line of go.mod, and run fix again"
	case p.behavesOtherwise(c.Since) != "":
		return p.behavesOtherwise(c.Since), "run go get " + c.Since + " or a later version, test the program, and run fix again"
	case c.Link:
		return "", ""
	case p.barrier(to.Module) != "":
		return p.barrier(to.Module), ""
	case c.expr == nil:
		return p.packageObstacle(c), ""
	case p.assigns(c):
		return "it is assigned to, and code that reads the old variable would no longer see that", "check which of the two variables is read, and change it by hand"
	case p.file.Embedded(c.expr) && to.Name != c.From.Name:
		return "the type is embedded, so its field would be renamed too", "rename the field's uses with it, or give the field its old name"
	case c.TypeArgs != "" && p.file.Indexed(c.expr):
		return "it has type arguments already", ""
	}
	if reason := p.bareObstacle(to, p.file.SpanOf(c.expr)); reason != "" {
		return reason, ""
	}
	return p.typeArgsObstacle(c), ""
}

// behavesOtherwise returns why the build is not known to use a module at "module@version" or later, if it is not.
func (p *pass) behavesOtherwise(since string) string {
	path, least, found := strings.Cut(since, "@")
	if !found {
		return ""
	}
	required, _ := p.module.Provider(path)
	switch used := p.module.Replaced(required); {
	case required.Path != path || required.Version == "":
		return "what it does depends on the version of " + path + ", which no go.mod tells"
	case used.Path != path:
		return "what it does depends on the version of " + path + ", which go.mod replaces with " + used.Path
	case semver.Compare(used.Version, least) < 0:
		return "it may behave otherwise in " + path + " " + used.Version + ", which go.mod selects"
	}
	return ""
}

// mayDiffer reports whether the build may use a package from before the "since" of one of its rows.
func (p *pass) mayDiffer(importPath string) bool {
	return slices.ContainsFunc(p.resolver.Names(importPath), func(row manifest.Move) bool { return p.behavesOtherwise(row.Since) != "" })
}

// assigns reports whether a reference sets a variable whose package does not move with it.
func (p *pass) assigns(c *verdictAt) bool {
	if p.assigned == nil {
		p.assigned = map[ast.Expr]bool{}
		for n := range ast.Preorder(p.file.File) {
			var targets []ast.Expr
			switch n := n.(type) {
			case *ast.AssignStmt:
				targets = n.Lhs
			case *ast.IncDecStmt:
				targets = []ast.Expr{n.X}
			case *ast.RangeStmt:
				targets = []ast.Expr{n.Key, n.Value}
			case *ast.UnaryExpr:
				if n.Op == token.AND { // as in flag.IntVar(&old.Limit, ...)
					targets = []ast.Expr{n.X}
				}
			}
			for _, target := range targets {
				p.assigned[ast.Unparen(target)] = true
			}
		}
	}
	return p.assigned[c.expr] && p.resolver.Resolve(manifest.Symbol{Module: c.From.Module}).To.Module != c.To.Module
}

func (p *pass) packageObstacle(c *verdictAt) string {
	imp := c.Import
	for _, id := range imp.Uses {
		var name ast.Expr = id
		if imp.Name != "." {
			name = p.file.Selector(id)
		}
		if p.file.Indexed(name) && p.mayDiffer(imp.Path) {
			return fmt.Sprintf("line %d gives type arguments, which may differ in the version that is used; leave them to be inferred", p.at(p.file.SpanOf(id)).Line)
		}
	}
	if imp.Name == "." {
		return ""
	}
	for _, id := range imp.Uses {
		selector := p.file.Selector(id)
		if reason := p.bareObstacle(manifest.Symbol{Module: c.To.Module, Name: selector.Sel.Name}, p.file.SpanOf(selector)); reason != "" {
			return fmt.Sprintf("on line %d, %s", p.at(p.file.SpanOf(id)).Line, reason)
		}
	}
	return ""
}

func (p *pass) typeArgsObstacle(c *verdictAt) string {
	for _, word := range edit.TypeWords(c.TypeArgs) {
		dot := strings.LastIndexByte(word, '.')
		if dot < 0 {
			if p.file.Shadowed(word, c.Name.Start) || p.project.Declares(p.file, word) {
				return "the type argument " + word + " means something else here"
			}
			continue
		}
		if reason := p.barrier(word[:dot]); reason != "" {
			return reason
		}
		if reason := p.bareObstacle(manifest.Symbol{Module: word[:dot], Name: word[dot+1:]}, c.Name); reason != "" {
			return reason
		}
	}
	return ""
}

// bareObstacle returns why a reference cannot become a name that the file would write with no qualifier.
func (p *pass) bareObstacle(to manifest.Symbol, reference syntax.Span) string {
	if to.Module != p.self && !slices.ContainsFunc(p.imports, func(imp *edit.Import) bool { return imp.Path == to.Module && imp.Name == "." }) {
		return ""
	}
	switch own, _ := p.file.Declaration(to.Name); {
	case p.file.Shadowed(to.Name, reference.Start):
		return "a local " + to.Name + " hides the new name"
	case own.Start <= reference.Start && reference.Start < own.End:
		return "the definition of " + to.Name + " would refer to itself"
	case to.Module == p.self && !p.project.Declares(p.file, to.Name):
		return "this package does not declare " + to.Name + " yet"
	case bytes.IndexByte(p.file.Src[reference.Start:reference.End], '/') >= 0:
		return "a comment inside the reference would be lost"
	}
	return ""
}

// goVersion returns the oldest Go that must build the file, such as "go1.21".
func (p *pass) goVersion() string {
	return slices.MaxFunc([]string{"go" + p.module.Go, p.file.GoVersion}, version.Compare)
}

// barrier returns why the file cannot import a package, if it cannot.
func (p *pass) barrier(importPath string) string {
	reason, known := p.barriers[importPath]
	if !known {
		reason = p.findBarrier(importPath)
		p.barriers[importPath] = reason
	}
	return reason
}

func (p *pass) findBarrier(importPath string) string {
	switch {
	case importPath == p.self: // it needs no import
		return ""
	case p.folder != "" && syntax.InternalToOthers(importPath, p.folder):
		return importPath + " is internal to another part of the tree"
	case p.project.IsCommand(p.file, importPath):
		return importPath + " is a command, not a library"
	case p.self == "": // nothing imports this package
		return ""
	}
	switch tested, cycle := p.project.Cycle(p.file, importPath); {
	case tested != "":
		return "the tests of " + tested + " import this package, so importing " + importPath + " would make a cycle there"
	case cycle:
		return importPath + " imports this package, so importing it would make a cycle"
	}
	return ""
}
