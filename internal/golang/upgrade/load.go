package upgrade

import (
	"cmp"
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/packages"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/golang/verify"
)

// A build is some packages of a unit, under one platform and set of tags.
type build struct {
	unit     *unit
	variant  verify.Variant
	patterns []string
	// files are those that it is there to cover. The usual build, "./...", has none.
	files []*file
	// pkgs is what the patterns match, with syntax and types.
	pkgs []*packages.Package
}

// loadAll loads the usual build of each unit, and as many more as cover the wanted files.
// It also returns the wanted files that no build has.
func (s *stage) loadAll(ctx context.Context, units []*unit, wanted func(*file) bool) (builds []build, unbuilt []*file, err error) {
	for _, u := range units {
		usual := build{unit: u}
		for _, m := range u.modules {
			if len(m.files) > 0 {
				usual.patterns = append(usual.patterns, filepath.Join(m.dir, "..."))
			}
		}
		if len(usual.patterns) == 0 {
			continue
		}
		if usual.pkgs, err = s.load(ctx, usual, true); err != nil {
			return nil, nil, err
		}
		var others []build
		has := usual.has()
		for _, m := range u.modules {
			for _, f := range m.files {
				if has[f.path] || !wanted(f) {
					continue
				}
				variant, ok := verify.VariantFor(f.path, f.text)
				if !ok {
					unbuilt = append(unbuilt, f)
					continue
				}
				i := slices.IndexFunc(others, func(b build) bool { return b.variant == variant })
				if i < 0 {
					i, others = len(others), append(others, build{unit: u, variant: variant})
				}
				others[i].files = append(others[i].files, f)
				others[i].patterns = append(others[i].patterns, cmp.Or(variant.Alone, filepath.Dir(f.path)))
			}
		}
		builds = append(builds, usual)
		for _, b := range others {
			if b.pkgs, err = s.load(ctx, b, true); err != nil {
				return nil, nil, err
			}
			has := b.has()
			builds = append(builds, b)
			unbuilt = append(unbuilt, slices.DeleteFunc(slices.Clone(b.files), func(f *file) bool { return has[f.path] })...)
		}
	}
	return builds, unbuilt, nil
}

// condition returns what to add to the message of an error that only this build shows.
func (b build) condition() string {
	if !b.variant.Foreign() && b.variant.Flags() == nil {
		return ""
	}
	return " (with " + b.variant.String() + ")"
}

// has returns the paths of the files in a loaded build.
func (b build) has() map[string]bool {
	has := map[string]bool{}
	for _, pkg := range b.pkgs {
		for _, path := range pkg.GoFiles {
			has[path] = true
		}
	}
	return has
}

// load type-checks a build as it is staged: whole, or else without tests and the bodies of functions.
// What it imports comes from the go command's build cache.
func (s *stage) load(ctx context.Context, b build, whole bool) ([]*packages.Package, error) {
	work, err := s.workspace(b.unit)
	if err != nil {
		return nil, err
	}
	cfg := &packages.Config{
		Context: ctx, Dir: b.unit.dir, Tests: whole,
		Mode:       packages.LoadSyntax | packages.NeedModule,
		Env:        slices.Concat(os.Environ(), b.variant.Env(), []string{"GOWORK=" + work}),
		BuildFlags: append(b.variant.Flags(), "-mod=readonly"),
		ParseFile: func(fset *token.FileSet, path string, text []byte) (*ast.File, error) {
			if staged, ok := s.content[path]; ok {
				text = staged
			}
			parsed, err := parser.ParseFile(fset, path, text, parser.AllErrors|parser.ParseComments|parser.SkipObjectResolution)
			for _, decl := range parsed.Decls {
				if function, ok := decl.(*ast.FuncDecl); ok && !whole {
					function.Body = nil
				}
			}
			return parsed, err
		},
	}
	switch {
	case b.variant.Foreign():
		// With an overlay all is read from source, which is quicker than to compile the standard library anew.
		cfg.Overlay = map[string][]byte{filepath.Join(s.temp, "none"): nil}
		for path, text := range s.content {
			cfg.Overlay[path] = text
		}
	case len(s.content) > 0:
		overlay, err := s.overlay(nil)
		if err != nil {
			return nil, err
		}
		cfg.BuildFlags = append(cfg.BuildFlags, overlay)
	}
	if len(s.content) == 0 && b.unit.work == nil && vendored(b.unit.dir) {
		cfg.BuildFlags = append(cfg.BuildFlags, "-mod=vendor")
	}
	pkgs, err := packages.Load(cfg, slices.Compact(slices.Sorted(slices.Values(b.patterns)))...)
	if err == nil && len(pkgs) == 0 {
		// A go command that fails as a whole is taken for a failed build, and its words are dropped.
		_, _, err = runGo(ctx, cfg.Dir, cfg.Env, slices.Concat([]string{"list", "-e"}, cfg.BuildFlags, b.patterns)...)
		return nil, err
	}
	if err != nil {
		return nil, fmt.Errorf("in %s: %s", disk.DisplayPath(b.unit.dir), verify.Complaint(err))
	}
	return pkgs, nil
}
