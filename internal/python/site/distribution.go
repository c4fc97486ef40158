package site

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"iter"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/base/textfile"
	"github.com/hermes-compat/hermes-compat/internal/python/requirement"
)

// A Distribution is what an installer installs under one name.
type Distribution struct {
	Name, Version string
	// Roots are its top-level packages and modules.
	Roots []string
	// Requires leaves out what only an extra needs.
	Requires []requirement.Requirement

	// info is its folder of metadata.
	info string
}

func (d *Distribution) String() string { return d.Name + " " + d.Version }

// Is reports whether name is one spelling of the distribution's.
func (d *Distribution) Is(name string) bool { return requirement.Key(d.Name) == requirement.Key(name) }

// Needs reports whether it requires another.
func (d *Distribution) Needs(other *Distribution) bool {
	return slices.ContainsFunc(d.Requires, func(r requirement.Requirement) bool { return other.Is(r.Name) })
}

// Distributions returns those whose metadata the site holds.
func (s *Site) Distributions() []*Distribution { return s.distributions() }

// Distribution returns the one with a name, or nil.
func (s *Site) Distribution(name string) *Distribution {
	return s.first(func(d *Distribution) bool { return d.Is(name) })
}

// Provider returns the first distribution that has a top-level name, or nil.
func (s *Site) Provider(root string) *Distribution {
	return s.first(func(d *Distribution) bool { return slices.Contains(d.Roots, root) })
}

func (s *Site) first(test func(*Distribution) bool) *Distribution {
	if i := slices.IndexFunc(s.Distributions(), test); i >= 0 {
		return s.Distributions()[i]
	}
	return nil
}

// Editable returns the top-level names of the editable installs. What the site itself holds of them is at most a part.
func (s *Site) Editable() (roots []string) {
	for info := range editables(s.Dirs[0]) {
		roots = append(roots, rootsOf(info)...)
	}
	return roots
}

// editables gives the folder of metadata and the checkout of each editable install in dir.
func editables(dir string) iter.Seq2[string, string] {
	return func(yield func(info, checkout string) bool) {
		for _, file := range Below(dir, "*.dist-info/direct_url.json") {
			var origin struct {
				URL    string
				Folder struct{ Editable bool } `json:"dir_info"`
			}
			if json.Unmarshal([]byte(readText(file)), &origin) != nil || !origin.Folder.Editable {
				continue
			}
			checkout, _ := url.PathUnescape(strings.TrimPrefix(origin.URL, "file://")) // "" is no folder
			if filepath.VolumeName(strings.TrimPrefix(checkout, "/")) != "" {
				checkout = strings.TrimPrefix(checkout, "/")
			}
			if !yield(filepath.Dir(file), checkout) {
				return
			}
		}
	}
}

func (s *Site) readDistributions() (all []*Distribution) {
	for _, dir := range s.Dirs {
		for _, info := range slices.Concat(Below(dir, "*.dist-info"), Below(dir, "*.egg-info")) {
			d := fromMetadata(cmp.Or(readText(info, "METADATA"), readText(info, "PKG-INFO"), readText(info)))
			name, version, _ := strings.Cut(strings.TrimSuffix(filepath.Base(info), filepath.Ext(info)), "-")
			d.Name, d.Version, d.info = cmp.Or(d.Name, name), cmp.Or(d.Version, version), info
			if d.Roots = rootsOf(info); len(d.Roots) == 0 {
				d.Roots = []string{strings.ReplaceAll(requirement.Key(d.Name), "-", "_")}
			}
			if d.Version != "" && (s.Package == "" || slices.Contains(d.Roots, s.Package)) {
				all = append(all, d)
			}
		}
	}
	return all
}

// rootsOf returns the top-level names that a folder of metadata lists.
func rootsOf(info string) []string {
	roots := strings.Fields(readText(info, "top_level.txt"))
	for _, module := range modulesOf(info) {
		roots = append(roots, dotted.Root(module))
	}
	slices.Sort(roots)
	return slices.Compact(roots)
}

// Modules returns the dotted paths of the files of code that it has installed.
func (d *Distribution) Modules() []string { return modulesOf(d.info) }

func modulesOf(info string) (modules []string) {
	for line := range strings.Lines(readText(info, "RECORD")) {
		path, _, _ := strings.Cut(line, ",")
		if stem, _, _ := strings.Cut(path, "."); stem != "" && slices.Contains([]string{".py", ".so", ".pyd"}, filepath.Ext(path)) {
			modules = append(modules, strings.ReplaceAll(stem, "/", "."))
		}
	}
	return modules
}

func fromMetadata(text string) *Distribution {
	d := &Distribution{}
	head, _, _ := strings.Cut(text, "\n\n")
	for line := range strings.Lines(head) {
		key, value, _ := strings.Cut(line, ":")
		switch value = strings.Clone(strings.TrimSpace(value)); strings.ToLower(key) {
		case "name":
			d.Name = value
		case "version":
			d.Version = value
		case "requires-dist":
			d.require(value)
		}
	}
	return d
}

func (d *Distribution) require(text string) {
	if r, err := requirement.Parse(text); err == nil && !strings.Contains(r.Marker, "extra") {
		d.Requires = append(d.Requires, r)
	}
}

// ofCheckout returns the distribution that a checkout would build, or nil if its files do not spell out the version.
func ofCheckout(dir string) *Distribution {
	d := fromMetadata(readText(dir, "PKG-INFO"))
	var file struct {
		Project struct {
			Name, Version string
			Dependencies  []string
		}
	}
	if d.Version == "" && toml.Unmarshal([]byte(readText(dir, "pyproject.toml")), &file) == nil {
		d.Name, d.Version = file.Project.Name, file.Project.Version
		for _, text := range file.Project.Dependencies {
			d.require(text)
		}
	}
	if d.Name == "" || d.Version == "" {
		return nil
	}
	return d
}

// Below returns the paths in dir that match a pattern.
func Below(dir, pattern string) []string {
	paths, _ := fs.Glob(os.DirFS(dir), pattern) // the patterns are constants
	for i, path := range paths {
		paths[i] = filepath.Join(dir, path)
	}
	return paths
}

// readText returns a file of metadata, or "". Installers differ in which they write.
func readText(elem ...string) string {
	data, _ := disk.ReadRegular(filepath.Join(elem...))
	text, _ := textfile.Decode(data)
	return text
}
