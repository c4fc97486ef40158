package syntax

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/walk"
)

const testData = "Go test data"

// Unbuilt returns why the go command passes over a file or folder with all that it holds, or "".
// A folder that the module's code imports from is built whatever it is called. That takes a search, which is made only if it matters.
func (p *Project) Unbuilt(path string, isDir bool, matters func() bool) string {
	if isDir && filepath.Base(path) == "testdata" {
		return testData
	}
	m := p.Module(path)
	reason := m.passesOver(path, isDir)
	if reason == "" || !isDir || m.Path == "" {
		return reason
	}
	if m.work != nil && slices.ContainsFunc(m.work.members, func(member *Module) bool { return walk.Within(path, member.Dir) }) {
		return ""
	}
	if matters() && cached(&p.reached, m, m.importedFolders)[path] {
		return ""
	}
	return reason
}

// passesOver is Unbuilt by the name alone.
func (m *Module) passesOver(path string, isDir bool) string {
	switch name := filepath.Base(path); {
	case isDir && name == "testdata":
		return testData
	case IsHidden(name):
		return "the go command ignores its name"
	case !isDir || len(m.ignores) == 0:
		return ""
	}
	below := filepath.ToSlash(strings.TrimPrefix(path, m.Dir))
	for _, pattern := range m.ignores {
		pattern, atRoot := strings.CutPrefix(pattern, "./")
		if pattern = "/" + strings.Trim(pattern, "/"); below == pattern || !atRoot && strings.HasSuffix(below, pattern) {
			return "ignored by go.mod"
		}
	}
	return ""
}

// importedFolders returns the folders that hold or lead to a package which the module imports from itself.
func (m *Module) importedFolders() map[string]bool {
	folders := map[string]bool{}
	var pending []string
	visit := func(path string, src []byte) bool {
		if !bytes.Contains(src, []byte(m.Path+"/")) {
			return true
		}
		header, _ := ParseHeader(path, src) // what parses is enough
		for _, imported := range header.ImportPaths() {
			if !Within(imported, m.Path) {
				continue
			}
			for dir := filepath.Join(m.Dir, imported[len(m.Path):]); len(dir) > len(m.Dir) && !folders[dir]; dir = filepath.Dir(dir) {
				if folders[dir] = true; m.passesOver(dir, true) != "" {
					pending = append(pending, dir)
				}
			}
		}
		return true
	}
	for pending = []string{m.Dir}; len(pending) > 0; pending = pending[1:] {
		eachBelow(pending[0], func(path string, isDir bool) bool { return m.passesOver(path, isDir) != "" }, visit)
	}
	return folders
}

// Importer returns a file of m that imports a wanted package, or "". It does not read the files that are known.
func (p *Project) Importer(m *Module, known, wanted func(string) bool) string {
	skip := func(path string, isDir bool) bool {
		return known(path) || p.Unbuilt(path, isDir, func() bool { return m.importerIn(path, known, wanted) != "" }) != ""
	}
	return findImporter(m.Dir, skip, wanted)
}

// importerIn is Importer for one folder, with the names below it taken at face value.
func (m *Module) importerIn(dir string, known, wanted func(string) bool) string {
	if filepath.Base(dir) == ".git" {
		return ""
	}
	return findImporter(dir, func(path string, isDir bool) bool { return known(path) || m.passesOver(path, isDir) != "" }, wanted)
}

func findImporter(dir string, skip func(path string, isDir bool) bool, wanted func(string) bool) (found string) {
	eachBelow(dir, skip, func(path string, src []byte) bool {
		if header, _ := ParseHeader(path, src); slices.ContainsFunc(header.ImportPaths(), wanted) {
			found = path
		}
		return found == ""
	})
	return found
}

// eachBelow reads the Go files in and below a folder, but not those of other modules, until visit returns false.
func eachBelow(dir string, skip func(path string, isDir bool) bool, visit func(path string, src []byte) bool) bool {
	entries, _ := os.ReadDir(dir) // the go command cannot build what cannot be read
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case entry.IsDir():
			_, err := os.Lstat(filepath.Join(path, "go.mod"))
			if err != nil && entry.Name() != "vendor" && !skip(path, true) && !eachBelow(path, skip, visit) {
				return false
			}
		case IsSource(entry.Name()) && !skip(path, false):
			if src, err := walk.Read(path, nil, MaxFileSize); err == nil && !visit(path, src) {
				return false
			}
		}
	}
	return true
}
