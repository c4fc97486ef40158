package analyze

import (
	"bytes"
	"go/ast"
	"go/token"
	"go/version"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/golang/edit"
	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// genericsSince is the first Go with type arguments.
const genericsSince = "1.18"

// obstacle returns what rules out the rewrite of one reference, and what to do about it.
func (p *pass) obstacle(c *staleRef) (decline finding.Decline, advice string) {
	to, least := c.To, c.MinGo
	if c.TypeArgs != "" && version.Compare("go"+least, "go"+genericsSince) < 0 {
		least = genericsSince
	}
	switch {
	case c.Removed():
		return finding.NoTarget.Because("it has no new home"), ""
	case c.Manual && !c.keepsName:
		return finding.Manual.Because("the move needs a person's judgement"), ""
	case c.mayBeField:
		return finding.Ambiguous.Because("it cannot be told from the name of a field"), "import the package by name, and run fix again"
	case least != "" && p.module.Err != nil:
		return finding.Unconfirmed.Because("it needs Go %s, and go.mod cannot be read: %v", least, p.module.Err), ""
	case least != "" && p.module.Go != "" && version.Compare(version.Lang(p.goVersion()), version.Lang("go"+least)) < 0:
		return finding.NeedsVersion.Because("it needs Go %s, and this file must build with %s", least, p.goVersion()), "raise the go line of go.mod, and run fix again"
	case !p.versionObstacle(c.Since).IsZero():
		return p.versionObstacle(c.Since), "run go get " + c.Since + " or a later version, test the program, and run fix again"
	case c.Link:
		return finding.Decline{}, ""
	case !p.importObstacle(to.Module).IsZero():
		return p.importObstacle(to.Module), ""
	case c.expr == nil:
		return p.packageObstacle(c), ""
	case p.assigns(c):
		return finding.MakesWorse.Because("it is assigned to, and code that reads the old variable would no longer see that"), "check which of the two variables is read, and change it by hand"
	case p.file.Embedded(c.expr) && to.Name != c.From.Name:
		return finding.MakesWorse.Because("the type is embedded, so its field would be renamed too"), "rename the field's uses with it, or give the field its old name"
	case c.TypeArgs != "" && p.file.Indexed(c.expr):
		return finding.Spelling.Because("it has type arguments already"), ""
	}
	if reason := p.unqualifiedObstacle(to, p.file.SpanOf(c.expr)); !reason.IsZero() {
		return reason, ""
	}
	if reason := p.typeArgsObstacle(c); !reason.IsZero() {
		return reason, ""
	}
	return p.planCall(c), ""
}

// versionObstacle returns why the build is not known to use a module at "module@version" or later, if it is not.
func (p *pass) versionObstacle(since string) finding.Decline {
	path, least, found := strings.Cut(since, "@")
	if !found {
		return finding.Decline{}
	}
	required, _ := p.module.Provider(path)
	switch used := p.module.Replaced(required); {
	case required.Path != path || required.Version == "":
		return finding.Unconfirmed.Because("what it does depends on the version of %s, which no go.mod tells", path)
	case used.Path != path:
		return finding.Unconfirmed.Because("what it does depends on the version of %s, which go.mod replaces with %s", path, used.Path)
	case semver.Compare(used.Version, least) < 0:
		return finding.NeedsVersion.Because("it may behave otherwise in %s %s, which go.mod selects", path, used.Version)
	}
	return finding.Decline{}
}

// mayDiffer reports whether the build may use a package from before the "since" of one of its rows.
func (p *pass) mayDiffer(importPath string) bool {
	return slices.ContainsFunc(p.resolver.Names(importPath), func(row manifest.Move) bool { return !p.versionObstacle(row.Since).IsZero() })
}

// assigns reports whether a reference sets a variable whose package does not move with it.
func (p *pass) assigns(c *staleRef) bool {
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

func (p *pass) packageObstacle(c *staleRef) finding.Decline {
	imp := c.Import
	for _, id := range imp.Uses {
		var name ast.Expr = id
		if imp.Name != "." {
			name = p.file.Selector(id)
		}
		if p.file.Indexed(name) && p.mayDiffer(imp.Path) {
			return finding.NeedsVersion.Because("line %d gives type arguments, which may differ in the version that is used; leave them to be inferred", p.at(p.file.SpanOf(id)).Line)
		}
	}
	if imp.Name == "." {
		return finding.Decline{}
	}
	for _, id := range imp.Uses {
		selector := p.file.Selector(id)
		if reason := p.unqualifiedObstacle(manifest.Symbol{Module: c.To.Module, Name: selector.Sel.Name}, p.file.SpanOf(selector)); !reason.IsZero() {
			return reason.Code.Because("on line %d, %s", p.at(p.file.SpanOf(id)).Line, reason)
		}
	}
	return finding.Decline{}
}

func (p *pass) typeArgsObstacle(c *staleRef) finding.Decline {
	for _, word := range edit.TypeWords(c.TypeArgs) {
		dot := strings.LastIndexByte(word, '.')
		if dot < 0 {
			if p.file.Shadowed(word, c.Name.Start) || p.project.Declares(p.file, word) {
				return finding.Spelling.Because("the type argument %s means something else here", word)
			}
			continue
		}
		if reason := p.importObstacle(word[:dot]); !reason.IsZero() {
			return reason
		}
		if reason := p.unqualifiedObstacle(manifest.Symbol{Module: word[:dot], Name: word[dot+1:]}, c.Name); !reason.IsZero() {
			return reason
		}
	}
	return finding.Decline{}
}

// unqualifiedObstacle returns why a reference cannot become a name that the file would write with no qualifier.
func (p *pass) unqualifiedObstacle(to manifest.Symbol, reference syntax.Span) finding.Decline {
	if to.Module != p.self && !slices.ContainsFunc(p.imports, func(imp *edit.Import) bool { return imp.Path == to.Module && imp.Name == "." }) {
		return finding.Decline{}
	}
	switch own, _ := p.file.Declaration(to.Name); {
	case p.file.Shadowed(to.Name, reference.Start):
		return finding.Spelling.Because("a local %s hides the new name", to.Name)
	case own.Start <= reference.Start && reference.Start < own.End:
		return finding.MakesWorse.Because("the definition of %s would refer to itself", to.Name)
	case to.Module == p.self && !p.project.Declares(p.file, to.Name):
		return finding.Unreachable.Because("this package does not declare %s yet", to.Name)
	case bytes.IndexByte(p.file.Src[reference.Start:reference.End], '/') >= 0:
		return finding.Spelling.Because("a comment inside the reference would be lost")
	}
	return finding.Decline{}
}

// goVersion returns the oldest Go that must build the file, such as "go1.21".
func (p *pass) goVersion() string {
	return slices.MaxFunc([]string{"go" + p.module.Go, p.file.GoVersion}, version.Compare)
}

// importObstacle returns why the file cannot import a package, if it cannot.
func (p *pass) importObstacle(importPath string) finding.Decline {
	reason, known := p.importObstacles[importPath]
	if !known {
		reason = p.findImportObstacle(importPath)
		p.importObstacles[importPath] = reason
	}
	return reason
}

func (p *pass) findImportObstacle(importPath string) finding.Decline {
	switch {
	case importPath == p.self: // it needs no import
		return finding.Decline{}
	case p.folder != "" && syntax.InternalToOthers(importPath, p.folder):
		return finding.Unreachable.Because("%s is internal to another part of the tree", importPath)
	case p.project.IsCommand(p.file, importPath):
		return finding.Unreachable.Because("%s is a command, not a library", importPath)
	case p.self == "": // nothing imports this package
		return finding.Decline{}
	}
	switch tested, cycle := p.project.Cycle(p.file, importPath); {
	case tested != "":
		return finding.Unreachable.Because("the tests of %s import this package, so importing %s would make a cycle there", tested, importPath)
	case cycle:
		return finding.Unreachable.Because("%s imports this package, so importing it would make a cycle", importPath)
	}
	return finding.Decline{}
}
