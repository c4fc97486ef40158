package syntax

import (
	"path/filepath"
	"slices"
	"strings"
)

// ImportedFolders returns where the packages that a file imports may be on this machine,
// but for the copies in vendor folders, which only the go command may change.
func (p *Project) ImportedFolders(path string, src []byte) (folders []string) {
	header, _ := ParseHeader(path, src) // what parses is enough
	m := p.Module(path)
	for _, spec := range header.Imports {
		folders = append(folders, m.folders(ImportPath(spec))...)
	}
	return slices.DeleteFunc(folders, func(dir string) bool {
		rel, _ := filepath.Rel(m.Dir, dir)
		return slices.Contains(strings.Split(filepath.ToSlash(rel), "/"), "vendor")
	})
}
