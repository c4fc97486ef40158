package manifest

import (
	"go/token"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const packagesOnlyForGo = `"packages" is only for Go manifests`

// readPackages reads the names of packages, by import path.
func (r *reader) readPackages(node *yaml.Node) {
	m := r.manifest
	switch {
	case node == nil || isNull(node):
		return
	case m.Language == Python:
		r.failf(node.Line, packagesOnlyForGo)
		return
	case node.Kind != yaml.MappingNode:
		r.failf(node.Line, `"packages" has the form {"import/path": name}`)
		return
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		line := pair[0].Line
		pkg := Package{Path: r.text(resolve(pair[0]), "packages"), Name: r.text(resolve(pair[1]), "packages"), Line: line}
		switch {
		case !r.checkPackage(pkg):
		case seen[pkg.Path]:
			r.failf(line, "packages: %s is given twice", pkg.Path)
		default:
			seen[pkg.Path] = true
			m.Packages = append(m.Packages, pkg)
		}
	}
}

func (r *reader) checkPackage(pkg Package) bool {
	switch err := checkModule(Go, pkg.Path); {
	case r.manifest.Language == Python:
		r.failf(pkg.Line, packagesOnlyForGo)
	case err != nil:
		r.failf(pkg.Line, "packages: %v", err)
	case !token.IsIdentifier(pkg.Name) || pkg.Name == "_":
		r.failf(pkg.Line, "packages: %s is not the name of a Go package", quote(pkg.Name))
	default:
		return true
	}
	return false
}

// readTarget reads "to", which in Go may end in type arguments.
func (r *reader) readTarget(node *yaml.Node, move *Move) {
	spec, args, generic := strings.Cut(strings.TrimSpace(node.Value), "[")
	if !generic || r.manifest.Language != Go {
		move.To = r.member(node, "to")
		return
	}
	args, closed := strings.CutSuffix(args, "]")
	var err error
	if move.To, err = ParseSymbol(Go, spec); err == nil {
		move.TypeArgs, err = parseTypeArgs(args)
	}
	switch {
	case err != nil:
		r.failf(node.Line, "to: %v", err)
	case !closed:
		r.failf(node.Line, `to: the type arguments lack their closing "]"`)
	case move.To.Name == "":
		r.failf(node.Line, `to: a package takes no type arguments; write "import/path:Name[...]"`)
	}
}

// checkVersions checks the keys "go" and "needs" of a row.
func (r *reader) checkVersions(m Move) {
	if m.Unsure && (r.manifest.Language != Python || m.Removed()) {
		r.failf(m.Line, `"unsure" is only for a Python row that has a "to"`)
	}
	switch {
	case m.MinGo == "" && m.Needs == "":
	case r.manifest.Language != Go:
		r.failf(m.Line, `"go" and "needs" are only for Go manifests`)
	case m.Removed():
		r.failf(m.Line, `"go" and "needs" describe the target, and this row has no "to"`)
	case m.MinGo != "" && !isGoVersion(m.MinGo):
		r.failf(m.Line, `go: %s is not a Go version such as "1.21"`, quote(m.MinGo))
	case m.Needs != "":
		if err := checkNeeds(m.Needs, m.To.Module); err != nil {
			r.failf(m.Line, "needs: %v", err)
		}
	}
}

// checkSince checks the key "since" of a row.
func (r *reader) checkSince(m Move) {
	switch {
	case m.Since == "":
	case r.manifest.Language != Go:
		r.failf(m.Line, `"since" is only for Go manifests`)
	case m.Removed() || m.Note == "":
		r.failf(m.Line, `"since" needs a "to", and a "note" that says what older versions do otherwise`)
	default:
		if err := checkNeeds(m.Since, m.From.Module); err != nil {
			r.failf(m.Line, "since: %v", err)
		}
	}
}
