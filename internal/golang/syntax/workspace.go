package syntax

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
)

// workspace is what a go.work says.
type workspace struct {
	dir      string
	members  []*Module
	replaces []*modfile.Replace
}

// workFile returns the go.work that the go command would use in a folder, or "".
func workFile(dir string) string {
	switch named := os.Getenv("GOWORK"); named {
	case "off":
		return ""
	case "", "auto":
	default:
		return named
	}
	for ; ; dir = filepath.Dir(dir) {
		path := filepath.Join(dir, "go.work")
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			return path
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// readWorkspace returns a workspace without members for a file that the go command would refuse too.
func readWorkspace(path string) *workspace {
	w := &workspace{dir: filepath.Dir(path)}
	src, _ := walk.Read(path, nil, MaxFileSize)
	file, err := modfile.ParseWork(path, src, nil)
	if err != nil {
		return w
	}
	w.replaces = file.Replace
	for _, use := range file.Use {
		if dir, err := disk.RealPath(from(w.dir, use.Path)); err == nil {
			w.members = append(w.members, readModule(dir))
		}
	}
	return w
}

// from returns a path that is written in a file of dir as an absolute one.
func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// join adds to m what its workspace provides, if it is in one.
func (p *Project) join(m *Module) *Module {
	path := workFile(m.Dir)
	if path == "" || m.Err != nil {
		return m
	}
	w := cached(&p.workspaces, path, func() *workspace { return readWorkspace(path) })
	dir, _ := disk.RealPath(m.Dir)
	if !slices.ContainsFunc(w.members, func(member *Module) bool { return member.Dir == dir }) {
		return m
	}
	m.work = w
	for _, member := range w.members {
		if member.Dir != dir {
			m.local[member.Path] = member.Dir
			m.requires = append(m.requires, member.requires...)
			m.replaces = append(m.replaces, anchored(member.Dir, member.replaces)...)
		}
	}
	m.replaces = slices.DeleteFunc(m.replaces, func(own *modfile.Replace) bool {
		return slices.ContainsFunc(w.replaces, func(r *modfile.Replace) bool { return r.Old.Path == own.Old.Path })
	})
	m.replaces = append(m.replaces, anchored(w.dir, w.replaces)...)
	return m
}

// anchored returns the replacements of a file in dir, with absolute folders.
func anchored(dir string, replaces []*modfile.Replace) (all []*modfile.Replace) {
	for _, r := range replaces {
		r := &modfile.Replace{Old: r.Old, New: r.New}
		if r.New.Version == "" {
			r.New.Path = from(dir, r.New.Path)
		}
		all = append(all, r)
	}
	return all
}

// vendorFolder returns where the build looks for copies of the required modules, and the command that makes them.
func (m *Module) vendorFolder() (dir, command string) {
	if m.work != nil {
		return filepath.Join(m.work.dir, "vendor"), "go work vendor"
	}
	return filepath.Join(m.Dir, "vendor"), "go mod vendor"
}

// Revendor returns the command that must copy a package into the vendor folder before it can be imported, or "".
func (m *Module) Revendor(importPath string) string {
	dir, command := m.vendorFolder()
	if provider, ok := m.Provider(importPath); ok && provider.Version == "" {
		return ""
	}
	if _, err := os.Stat(filepath.Join(dir, "modules.txt")); err != nil || packageIn(filepath.Join(dir, filepath.FromSlash(importPath))) != "" {
		return ""
	}
	return command
}

// Unsummed reports whether the build has a go.sum, but no checksum of a required module's files. A vendored build needs none.
func (m *Module) Unsummed(required module.Version) bool {
	used := m.Replaced(required)
	return used.Version != "" && cached(&m.unsummed, used.String(), func() (lacks bool) {
		if dir, _ := m.vendorFolder(); disk.IsDir(dir) {
			return false
		}
		files := []string{filepath.Join(m.Dir, "go.sum")}
		if m.work != nil {
			files = append(files, filepath.Join(m.work.dir, "go.work.sum"))
			for _, member := range m.work.members {
				files = append(files, filepath.Join(member.Dir, "go.sum"))
			}
		}
		for _, file := range files {
			sums, err := walk.Read(file, nil, MaxFileSize)
			if bytes.Contains(sums, []byte(used.Path+" "+used.Version+" ")) {
				return false
			}
			lacks = lacks || err == nil
		}
		return lacks
	})
}
