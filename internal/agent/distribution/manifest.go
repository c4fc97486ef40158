// Package distribution installs a shared profile from a folder or a git repository.
//
// [Prepare] takes a filtered private copy of the source, so that what the user is shown is
// what [Plan.Apply] installs. Nothing shipped is executed.
// The formats and names are those of NousResearch/hermes-agent (MIT).
package distribution

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
)

const (
	manifestFile = "distribution.yaml"
	configFile   = "config.yaml"
	exampleFile  = ".env.EXAMPLE"

	digits  = "0123456789"
	letters = "abcdefghijklmnopqrstuvwxyz"
)

// ErrNoManifest means that a folder has no distribution.yaml.
var ErrNoManifest = errors.New("no " + manifestFile)

// Manifest is a distribution.yaml. Scalars are kept as written, so 1.10 stays 1.10.
type Manifest struct {
	Name           string   `yaml:"name"`
	Version        string   `yaml:"version"`
	Description    string   `yaml:"description,omitempty"`
	HermesRequires string   `yaml:"hermes_requires,omitempty"`
	Author         string   `yaml:"author,omitempty"`
	License        string   `yaml:"license,omitempty"`
	Env            []EnvVar `yaml:"env_requires,omitempty"`
	// Owned, unless empty, lists the only paths that are copied.
	Owned []string `yaml:"distribution_owned,omitempty"`
	// Source and InstalledAt are written by the installer.
	Source      string `yaml:"source,omitempty"`
	InstalledAt string `yaml:"installed_at,omitempty"`
}

// EnvVar is a variable that the user is to set.
type EnvVar struct {
	Name        string  `yaml:"name"`
	Description string  `yaml:"description,omitempty"`
	Required    bool    `yaml:"required"`
	Default     *string `yaml:"default,omitempty"`
}

// UnmarshalYAML applies the default of Required, and refuses a name that .env cannot hold.
func (v *EnvVar) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.MappingNode {
		return fmt.Errorf("line %d: an entry of env_requires must be a mapping, such as {name: API_KEY}", node.Line)
	}
	type plain EnvVar
	v.Required = true
	if err := node.Decode((*plain)(v)); err != nil {
		return err
	}
	if v.Name = strings.TrimSpace(v.Name); !madeOf(strings.ToLower(v.Name), letters+digits+"_") {
		return fmt.Errorf("line %d: an entry of env_requires needs a name of letters, digits and _, not %q", node.Line, v.Name)
	}
	return nil
}

// Need is "required" or "optional".
func (v EnvVar) Need() string {
	if v.Required {
		return "required"
	}
	return "optional"
}

// ReadManifest reads the manifest in dir, or fails with [ErrNoManifest].
func ReadManifest(dir string) (*Manifest, error) {
	data, err := os.ReadFile(filepath.Join(dir, manifestFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoManifest
	} else if err != nil {
		return nil, err
	}
	m := &Manifest{}
	if err := yaml.Unmarshal(data, m); err != nil {
		if shape, ok := errors.AsType[*yaml.TypeError](err); ok {
			err = errors.New(strings.Join(shape.Errors, "; "))
		}
		return nil, fmt.Errorf("%s: %w", manifestFile, err)
	}
	for _, field := range []*string{&m.Name, &m.Version, &m.Description, &m.HermesRequires} {
		*field = strings.TrimSpace(*field)
	}
	if m.Name == "" {
		return nil, fmt.Errorf("%s is missing 'name'", manifestFile)
	}
	m.Version = cmp.Or(m.Version, "0.1.0")
	return m, nil
}

// cleanOwned normalises Owned, and refuses a path that leaves the distribution on any platform.
func (m *Manifest) cleanOwned() error {
	for i, written := range m.Owned {
		name := strings.ReplaceAll(strings.TrimSpace(written), `\`, "/")
		if name == "" || path.IsAbs(name) || strings.Contains(name, ":") || slices.Contains(strings.Split(name, "/"), "..") {
			return fmt.Errorf("%s: distribution_owned has %q, which is not a path inside the distribution", manifestFile, written)
		}
		m.Owned[i] = path.Clean(name)
	}
	return nil
}

func (m *Manifest) owns(name string) bool {
	return len(m.Owned) == 0 || slices.ContainsFunc(m.Owned, func(owned string) bool { return within(owned, name) })
}

// checkHermes tests hermes_requires. Without a running version it tests only its form.
func (m *Manifest) checkHermes(running string) error {
	if m.HermesRequires == "" {
		return nil
	}
	version := strings.TrimLeft(m.HermesRequires, "<>=!")
	operator := strings.TrimSuffix(m.HermesRequires, version)
	// Satisfies passes what does not parse, and only such a version differs from itself.
	if !slices.Contains([]string{"", ">=", "<=", "==", "!=", ">", "<"}, operator) ||
		strings.ContainsAny(version, ",<>=!") || discover.Satisfies("!="+version, version) {
		return fmt.Errorf("%s: hermes_requires must be one clause such as \">=0.20.0\", not %q", manifestFile, m.HermesRequires)
	}
	if !discover.Satisfies(m.HermesRequires, running) {
		return fmt.Errorf("this distribution requires Hermes %s, but you have %s", m.HermesRequires, running)
	}
	return nil
}

// envExample writes Env as a .env file. No description or default can start a line of its own.
func (m *Manifest) envExample() []byte {
	text := []byte("# The variables of this distribution. Copy this file to .env and fill it in.\n")
	for _, v := range m.Env {
		text = append(text, '\n')
		if v.Description != "" {
			text = fmt.Appendf(text, "# %s\n", strings.Join(strings.Fields(v.Description), " "))
		}
		text = fmt.Appendf(text, "# (%s)\n", v.Need())
		if !v.Required {
			text = append(text, "# "...)
		}
		value := ""
		if v.Default != nil {
			value = *v.Default
		}
		if value != "" && !madeOf(strings.ToLower(value), letters+digits+"_-./:@,+=") {
			value = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`).Replace(value) + `"`
		}
		text = fmt.Appendf(text, "%s=%s\n", v.Name, value)
	}
	return text
}

// target returns the home that a distribution of this name goes to.
func target(root, written string) (home.Home, error) {
	name := strings.ToLower(strings.TrimSpace(written))
	switch {
	case !home.ValidName(name):
		return home.Home{}, fmt.Errorf("the profile name %q does not match [a-z0-9][a-z0-9_-]{0,63}; choose one with --name", written)
	case listed("hermes default test tmp root sudo", name):
		return home.Home{}, fmt.Errorf("the profile name %q is reserved; choose another with --name", name)
	}
	return home.Home{Profile: name, Dir: filepath.Join(root, "profiles", name), Root: root}, nil
}

func madeOf(text, alphabet string) bool { return text != "" && strings.Trim(text, alphabet) == "" }

// listed reports whether word is one of the blank-separated words of list.
func listed(list, word string) bool {
	for entry := range strings.FieldsSeq(list) {
		if entry == word {
			return true
		}
	}
	return false
}

// within reports whether the slash-separated name is dir or lies below it.
func within(dir, name string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}
