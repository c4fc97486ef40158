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
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/tools/go/packages"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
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
		var rest []*file
		for _, m := range u.modules {
			if len(m.files) > 0 {
				usual.patterns = append(usual.patterns, filepath.Join(m.dir, "..."))
			}
			rest = append(rest, m.files...)
		}
		if len(usual.patterns) == 0 {
			continue
		}
		// The first round has the builds that are sure to be needed, and the second what "./..." turns out to leave.
		rest = slices.DeleteFunc(rest, func(f *file) bool { return !wanted(f) })
		for _, first := range []bool{true, false} {
			round := covering(u, rest, func(v verify.Variant) bool { return isSpecial(v) == first })
			if first {
				round = slices.Insert(round, 0, usual)
			}
			if err := s.loadTogether(ctx, round); err != nil {
				return nil, nil, err
			}
			has := filesOf(round...)
			rest = slices.DeleteFunc(rest, func(f *file) bool { return has[f.path] })
			builds = append(builds, round...)
		}
		unbuilt = append(unbuilt, rest...)
	}
	return builds, unbuilt, nil
}

// covering returns a build for each variant that passes a test and that some of the files need.
func covering(u *unit, files []*file, test func(verify.Variant) bool) (builds []build) {
	for _, f := range files {
		variant, ok := verify.VariantFor(f.path, f.text)
		if !ok || !test(variant) {
			continue
		}
		i := slices.IndexFunc(builds, func(b build) bool { return b.variant == variant })
		if i < 0 {
			i, builds = len(builds), append(builds, build{unit: u, variant: variant})
		}
		builds[i].files = append(builds[i].files, f)
		builds[i].patterns = append(builds[i].patterns, cmp.Or(variant.Alone, filepath.Dir(f.path)))
	}
	return builds
}

// isSpecial reports whether a variant is for another platform, or has tags.
func isSpecial(v verify.Variant) bool { return v.Foreign() || v.Flags() != nil }

func (s *stage) loadTogether(ctx context.Context, builds []build) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range builds {
		group.Go(func() (err error) {
			builds[i].pkgs, err = s.load(ctx, builds[i])
			return err
		})
	}
	return group.Wait()
}

// condition returns what to add to the message of an error that only this build shows.
func (b build) condition() string {
	if !isSpecial(b.variant) {
		return ""
	}
	return " (with " + b.variant.String() + ")"
}

// filesOf returns the paths of the files in loaded builds.
func filesOf(builds ...build) map[string]bool {
	has := map[string]bool{}
	for _, b := range builds {
		for _, pkg := range b.pkgs {
			for _, path := range pkg.GoFiles {
				has[path] = true
			}
		}
	}
	return has
}

// load type-checks a build as it is staged, tests included. What it imports comes from the go command's build cache.
func (s *stage) load(ctx context.Context, b build) ([]*packages.Package, error) {
	work, err := s.workspace(b.unit)
	if err != nil {
		return nil, err
	}
	cfg := &packages.Config{
		Context: ctx, Dir: b.unit.dir, Tests: true,
		Mode:       packages.LoadSyntax | packages.NeedModule,
		Env:        slices.Concat(os.Environ(), b.variant.Env(), []string{"GOWORK=" + work}),
		BuildFlags: append(b.variant.Flags(), "-mod=readonly"),
		Fset:       s.sources.fset, ParseFile: s.parse,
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

// sources holds the files of the standard library and of dependencies, which the builds for other platforms parse once between them.
type sources struct {
	fset   *token.FileSet
	own    map[string]*file
	parsed sync.Map // path -> func() (*ast.File, error)
}

func (s *stage) parse(fset *token.FileSet, path string, text []byte) (*ast.File, error) {
	if staged, ok := s.content[path]; ok {
		text = staged
	}
	if s.sources.own[path] != nil || !syntax.IsSource(path) { // the second is what cgo or the test runner makes of them
		return parser.ParseFile(fset, path, text, parser.AllErrors|parser.ParseComments|parser.SkipObjectResolution)
	}
	get, _ := s.sources.parsed.LoadOrStore(path, sync.OnceValues(func() (*ast.File, error) {
		return parser.ParseFile(fset, path, text, parser.SkipObjectResolution)
	}))
	return get.(func() (*ast.File, error))()
}
