package discover

import (
	"encoding/csv"
	"encoding/json"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
)

// An environment is where an interpreter would look for modules.
type environment struct {
	// path holds site-packages and the folders that its .pth files add.
	path []string
	// mapped holds the module names that setuptools's editable finders place
	// elsewhere, one table for each distribution.
	mapped []map[string]string
}

func (s *search) environment(sites []string) *environment {
	env := &environment{path: slices.Clone(sites)}
	for _, site := range sites {
		for _, entry := range s.list(site) {
			switch name := entry.Name(); {
			case strings.HasSuffix(name, ".pth"):
				env.addFolders(site, readText(filepath.Join(site, name)))
			case strings.HasPrefix(name, "__editable__") && strings.HasSuffix(name, "_finder.py"):
				env.mapped = append(env.mapped, finderMapping(readText(filepath.Join(site, name))))
			}
		}
	}
	return env
}

// addFolders adds the lines of a .pth file that name a folder. The others are
// comments, or code that Python would run.
func (env *environment) addFolders(site, text string) {
	for line := range strings.Lines(text) {
		dir := strings.TrimSpace(line)
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(site, dir)
		}
		if disk.IsDir(dir) && !slices.Contains(env.path, dir) {
			env.path = append(env.path, dir)
		}
	}
}

// finderMapping reads the line `MAPPING = {'module': 'path', ...}`, which repr wrote.
func finderMapping(source string) map[string]string {
	_, rest, _ := strings.Cut(source, "\nMAPPING")
	rest, _, _ = strings.Cut(rest, "\n")
	var texts []string
	for i := 0; i < len(rest); i++ {
		if quote := rest[i]; quote == '\'' || quote == '"' {
			var text []byte
			for i++; i < len(rest) && rest[i] != quote; i++ {
				if rest[i] == '\\' && i+1 < len(rest) {
					i++
				}
				text = append(text, rest[i])
			}
			texts = append(texts, string(text))
		}
	}
	mapping := map[string]string{}
	for i := 1; i < len(texts); i += 2 {
		mapping[texts[i-1]] = texts[i]
	}
	return mapping
}

// locate fills in the source of pkg, whose metadata is in the folder info. It
// returns the top package or module that holds pkg.Module, and that module's file.
func (env *environment) locate(pkg *Package, info string) (top, file string) {
	parts := strings.Split(pkg.Module, ".")
	if slices.Contains(parts, "") || strings.ContainsAny(pkg.Module, `/\`) {
		return "", ""
	}
	if top, file = descend(pkg.Site, parts); top != "" {
		if files := recorded(info); files[file] {
			pkg.Files, pkg.Paths = files, topsOf(pkg.Site, files)
			if i := slices.IndexFunc(pkg.Paths, func(path string) bool { return walk.Within(path, file) }); i >= 0 {
				return pkg.Paths[i], file
			}
		}
	}
	for _, mapping := range env.mapped {
		for n := range len(parts) {
			place, ok := mapping[strings.Join(parts[:n+1], ".")]
			if !ok {
				continue
			}
			if top, file = descend(filepath.Dir(place), append([]string{filepath.Base(place)}, parts[n+1:]...)); top != "" {
				pkg.Paths = append(siblings(mapping, top), top)
				return top, file
			}
		}
	}
	for _, dir := range slices.Concat(env.path, editableProject(info)) {
		if top, file = descend(dir, parts); top != "" {
			pkg.Paths = []string{top}
			return top, file
		}
	}
	return "", ""
}

// descend finds a module below dir. Its top is the first regular package on the
// way: a namespace package above that is shared with other distributions.
func descend(dir string, parts []string) (top, file string) {
	for _, part := range parts {
		dir = filepath.Join(dir, part)
		if top == "" && disk.IsFile(filepath.Join(dir, "__init__.py")) {
			top = dir
		}
	}
	if file = filepath.Join(dir, "__init__.py"); !disk.IsFile(file) {
		file = dir + ".py"
	}
	switch {
	case !disk.IsFile(file):
		return "", ""
	case top == "":
		return file, file
	}
	return top, file
}

// siblings returns the other packages and modules of an editable finder's table.
func siblings(mapping map[string]string, top string) []string {
	var paths []string
	for _, place := range mapping {
		if path, _ := descend(filepath.Dir(place), []string{filepath.Base(place)}); path != "" && path != top && !isTests(path) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// recorded returns the Python files in site-packages that a distribution's RECORD lists.
func recorded(info string) map[string]bool {
	reader := csv.NewReader(strings.NewReader(readText(filepath.Join(info, "RECORD"))))
	reader.FieldsPerRecord, reader.LazyQuotes = -1, true
	rows, _ := reader.ReadAll() // a broken RECORD is as good as none
	files := map[string]bool{}
	for _, row := range rows {
		if path := filepath.Join(filepath.Dir(info), row[0]); strings.HasSuffix(path, ".py") && filepath.IsLocal(row[0]) && disk.IsFile(path) {
			files[path] = true
		}
	}
	return files
}

// topsOf returns the outermost packages of files whose __init__.py is among them,
// and the files that are in no such package.
func topsOf(site string, files map[string]bool) []string {
	var tops []string
	for file := range files {
		top := file
		for dir := filepath.Dir(file); len(dir) > len(site); dir = filepath.Dir(dir) {
			if files[filepath.Join(dir, "__init__.py")] {
				top = dir
			}
		}
		if !isTests(top) && !isTests(filepath.Dir(top)) {
			tops = append(tops, top)
		}
	}
	slices.Sort(tops)
	return slices.Compact(tops)
}

func isTests(path string) bool {
	return filepath.Base(path) == "tests" || filepath.Base(path) == "test"
}

// editableProject returns where the modules of an editable install usually are, for
// a build backend whose import hook cannot be read.
func editableProject(info string) []string {
	var origin struct {
		URL     string
		DirInfo struct{ Editable bool } `json:"dir_info"`
	}
	if json.Unmarshal([]byte(readText(filepath.Join(info, "direct_url.json"))), &origin) != nil || !origin.DirInfo.Editable {
		return nil
	}
	u, err := url.Parse(origin.URL)
	if err != nil || u.Scheme != "file" || u.Path == "" {
		return nil
	}
	dir := filepath.FromSlash(u.Path)
	if filepath.VolumeName(dir[1:]) != "" { // file:///C:/project
		dir = dir[1:]
	}
	return []string{filepath.Join(dir, "src"), dir}
}
