package manifest

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/version"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

// This file holds what only Go rows have: type arguments and least versions.

// parseTypeArgs checks the text between a target's brackets, and returns it
// spaced as gofmt would. It ends up in users' source, so it may hold nothing
// but named types, and pointers, slices, arrays, maps and instances of them.
func parseTypeArgs(text string) (string, error) {
	bad := fmt.Errorf("%s is not a list of types such as int32, []string or example.com/pkg.Type", quote(text))
	var plain, tidy strings.Builder // plain has no import paths, so it is Go
	for rest := strings.TrimLeft(text, " "); rest != ""; rest = strings.TrimLeft(rest, " ") {
		end := strings.IndexAny(rest+" ", "[]*, ")
		word := rest[:max(end, 1)]
		rest = rest[len(word):]
		name := word
		if dot := strings.LastIndexByte(word, '.'); dot >= 0 {
			if name = word[dot+1:]; checkModule(Go, word[:dot]) != nil || !token.IsIdentifier(name) || !token.IsExported(name) {
				return "", bad
			}
		} else if end > 0 && word != "map" && !token.IsIdentifier(word) && strings.Trim(word, "0123456789") != "" {
			return "", bad
		}
		plain.WriteString(name + " ")
		tidy.WriteString(strings.Replace(word, ",", ", ", 1))
	}
	expr, err := parser.ParseExpr("T[" + plain.String() + "]")
	if err != nil || !isType(expr) || strings.HasSuffix(tidy.String(), " ") {
		return "", bad
	}
	return tidy.String(), nil
}

func isType(expr ast.Expr) bool {
	switch t := expr.(type) {
	case *ast.Ident:
		return true
	case *ast.StarExpr:
		return isType(t.X)
	case *ast.ArrayType:
		_, counted := t.Len.(*ast.BasicLit)
		return (t.Len == nil || counted) && isType(t.Elt)
	case *ast.MapType:
		return isType(t.Key) && isType(t.Value)
	case *ast.IndexExpr:
		return isInstance(t.X, t.Index)
	case *ast.IndexListExpr:
		return isInstance(t.X, t.Indices...)
	}
	return false
}

func isInstance(generic ast.Expr, args ...ast.Expr) bool {
	_, named := generic.(*ast.Ident)
	return named && !slices.ContainsFunc(args, func(arg ast.Expr) bool { return !isType(arg) })
}

// isGoVersion reports whether text is a release as go.mod names it: 1.21 or 1.21.3.
func isGoVersion(text string) bool {
	return strings.HasPrefix(text, "1.") && strings.Trim(text, "0123456789.") == "" && version.IsValid("go"+text)
}

// laterGo returns the later of two Go versions, of which either may be "".
func laterGo(a, b string) string {
	if version.Compare("go"+a, "go"+b) < 0 {
		return b
	}
	return a
}

// checkNeeds checks "module@version", where the module is to hold the package target.
func checkNeeds(needs, target string) error {
	path, least, _ := strings.Cut(needs, "@")
	if module.Check(path, least) != nil || module.CanonicalVersion(least) != least {
		return fmt.Errorf(`%s is not a module with a full version, as in "example.com/acme/v2@v2.1.0"`, quote(needs))
	}
	if !Go.within(target, path) {
		return fmt.Errorf("the module %s does not hold the package %s", path, target)
	}
	return nil
}

// laterNeeds returns what the package target needs, given what two rows say.
// A module that a chain only passes through is not needed.
func laterNeeds(earlier, later, target string) string {
	path, least, _ := strings.Cut(earlier, "@")
	laterPath, laterLeast, _ := strings.Cut(later, "@")
	if !Go.within(target, path) || later != "" && (laterPath != path || semver.Compare(laterLeast, least) > 0) {
		return later
	}
	return earlier
}

// followGo extends the Go parts of m by the next move of its chain.
func (m *Move) followGo(next Move) {
	if next.Removed() {
		m.TypeArgs, m.MinGo, m.Needs, m.Since = "", "", "", ""
		return
	}
	if m.TypeArgs != "" && next.TypeArgs != "" {
		m.Manual, m.Note = true, joinText(m.Note, "two moves of its chain give type arguments")
	}
	m.TypeArgs = cmp.Or(next.TypeArgs, m.TypeArgs)
	m.MinGo = laterGo(m.MinGo, next.MinGo)
	m.Needs = laterNeeds(m.Needs, next.Needs, next.To.Module)
	m.addSince(next.Since)
}

// addSince makes m depend on one more least version. It can hold that of one module only.
func (m *Move) addSince(since string) {
	path, least, _ := strings.Cut(m.Since, "@")
	switch otherPath, otherLeast, _ := strings.Cut(since, "@"); {
	case since == "":
	case m.Since != "" && path != otherPath:
		m.Manual, m.Note = true, joinText(m.Note, "it depends on the versions of two modules")
	case semver.Compare(otherLeast, least) > 0:
		m.Since = since
	}
}

// brackets returns the type arguments as they follow the target's name, or "".
func (m Move) brackets() string {
	if m.TypeArgs == "" {
		return ""
	}
	return "[" + m.TypeArgs + "]"
}

// Target returns the new path as reports show it, with its type arguments.
func (m Move) Target() string { return m.To.String() + m.brackets() }
