package discover

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/pyyaml"
	"github.com/hermes-compat/hermes-compat/internal/base/suggest"
	"github.com/hermes-compat/hermes-compat/internal/base/textfile"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
)

const (
	maxFileSize          = 16 << 20
	newestManifestFormat = 2
)

// ErrNoManifest means that a folder has no plugin.yaml, plugin.yml or plugin.json.
var ErrNoManifest = errors.New("no plugin.yaml")

// Manifest is what a plugin says about itself. No field is required.
type Manifest struct {
	// File is the path of the manifest, or "" for a plugin that needs none.
	File string
	// Portable marks a plugin.json, for which no Python is imported.
	Portable bool

	Name, Version, Description, Author, License, Homepage string
	// Kind is the declared kind, or else the one that the source suggests.
	Kind            Kind
	ManifestVersion int
	APIVersion      int // 0 if not given
	Tags            []string

	RequiresHermes  string
	RequiresEnv     []EnvVar
	RequiresPlugins []Dependency
	RequiresAuth    []string
	// PythonDependencies are PEP 508 strings. ExternalRuntime says not to install them.
	PythonDependencies []string
	ExternalRuntime    bool

	ProvidesTools, ProvidesHooks, ProvidesMiddleware, ProvidesLocales []string
	// Capabilities are requests for the user's consent, not grants.
	Capabilities   []string
	Emits, Listens []string
	ConfigSchema   map[string]Setting
	ConfigKeys     []string

	// Fields holds the file as parsed, unknown fields included.
	Fields map[string]any
	// Warnings name what Hermes ignores or misreads. None stops the plugin loading.
	Warnings []string
}

// EnvVar is a variable that a plugin needs.
type EnvVar struct {
	Name, Description, URL string
	Secret                 bool
}

// Dependency is a plugin that is to load first. Hermes does not evaluate the range.
type Dependency struct{ ID, VersionRange string }

// ReadManifest reads the manifest in dir. With an error other than [ErrNoManifest]
// Hermes would drop the plugin; the Manifest then has its File and the defaults.
func ReadManifest(dir string) (Manifest, error) {
	m := Manifest{Name: filepath.Base(dir), ManifestVersion: 1}
	for _, name := range []string{"plugin.yaml", "plugin.yml", "plugin.json"} {
		if _, err := os.Stat(filepath.Join(dir, name)); !errors.Is(err, fs.ErrNotExist) {
			m.File, m.Portable = filepath.Join(dir, name), name == "plugin.json"
			break
		}
	}
	err := ErrNoManifest
	if m.File != "" {
		err = m.read()
	}
	if m.Kind == "" {
		m.Kind = detectKind(filepath.Join(dir, "__init__.py"))
	}
	return m, err
}

func (m *Manifest) read() error {
	data, err := walk.Read(m.File, nil, maxFileSize)
	if err != nil {
		return err
	}
	if m.Portable {
		m.Kind = Standalone
		if data, err = textfile.RequireUTF8(data); err != nil {
			return err
		}
		if err := json.Unmarshal(data, &m.Fields); err != nil {
			return fmt.Errorf("it is not a JSON object (%w); correct it", err)
		}
	} else if m.Fields, err = pyyaml.Mapping(data); err != nil {
		return err
	}
	f := pyyaml.NewFields(m.Fields, &m.Warnings)
	m.describe(f)
	if m.Portable {
		f.NearMisses(strings.Fields("$schema name version description author homepage repository license keywords extensions")...)
		m.Tags = f.Strings("keywords")
		return nil
	}
	f.NearMisses(strings.Fields(`name version description author license homepage kind tags manifest_version api_version
		requires_env requires_plugins requires_hermes requires_auth provides_tools provides_hooks provides_middleware
		provides_locales hooks capabilities emits listens python_dependencies pip_dependencies python_runtime
		config_schema config_keys oauth label optional_env platforms external_dependencies provides_browser_providers
		provides_web_providers provides_tts provides_skills hermes depends`)...)
	if _, ok := m.Fields["hermes_requires"]; ok { // the word order of distribution.yaml
		f.Warnf("hermes_requires", `is not a known key and is ignored (did you mean "requires_hermes"?)`)
	}
	m.Kind, m.Tags = declaredKind(f), f.Strings("tags")
	m.ManifestVersion, m.APIVersion = integer(f, "manifest_version", 1), integer(f, "api_version", 0)
	if m.ManifestVersion > newestManifestFormat {
		f.Warnf("manifest_version", "is %d, and the newest known is %d", m.ManifestVersion, newestManifestFormat)
	}
	m.requirements(f)
	m.offers(f)
	return nil
}

func (m *Manifest) describe(f pyyaml.Fields) {
	m.Name = cmp.Or(f.String("name"), m.Name)
	m.Version, m.Description = f.String("version"), f.String("description")
	m.License, m.Homepage = f.String("license"), f.String("homepage")
	if _, ok := f.Values["version"].(float64); ok {
		f.Warnf("version", "is a number and reads as %s; put it in quotes", m.Version)
	}
	if _, ok := f.Values["author"].(map[string]any); !ok {
		m.Author = f.String("author")
		return
	}
	author := f.Map("author")
	parts := []string{author.String("name"), author.String("email"), author.String("url")}
	m.Author = strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), ", ")
}

func (m *Manifest) requirements(f pyyaml.Fields) {
	m.RequiresHermes, m.RequiresAuth = f.Word("requires_hermes"), f.Strings("requires_auth")
	for _, clause := range clauses(m.RequiresHermes) {
		if _, _, ok := parseClause(clause); !ok {
			f.Warnf("requires_hermes", "has the clause %q, which always passes; use >=, <=, ==, !=, > or < and a version", clause)
		}
	}
	for _, v := range f.Records("requires_env", "name") {
		m.RequiresEnv = append(m.RequiresEnv, EnvVar{v.Word("name"), v.String("description"), v.String("url"), v.Bool("secret")})
	}
	for _, d := range f.Records("requires_plugins", "id") {
		m.RequiresPlugins = append(m.RequiresPlugins, Dependency{d.Word("id"), d.Word("version_range")})
	}
	for _, requirement := range append(f.Strings("python_dependencies"), f.Strings("pip_dependencies")...) {
		if !slices.Contains(m.PythonDependencies, requirement) {
			m.PythonDependencies = append(m.PythonDependencies, requirement)
		}
	}
	m.ExternalRuntime = f.Word("python_runtime") == "external"
}

func (m *Manifest) offers(f pyyaml.Fields) {
	m.ProvidesTools, m.ProvidesMiddleware = f.Strings("provides_tools"), f.Strings("provides_middleware")
	if m.ProvidesHooks = f.Strings("provides_hooks"); len(m.ProvidesHooks) == 0 {
		m.ProvidesHooks = f.Strings("hooks")
	}
	m.Emits, m.Listens, m.ConfigKeys = f.Strings("emits"), f.Strings("listens"), f.Strings("config_keys")
	locales := f.Values["provides_locales"]
	if _, isList := locales.([]any); !isList && locales != nil {
		locales = []any{locales}
	}
	for _, locale := range pyyaml.NewFields(map[string]any{"provides_locales": locales}, &m.Warnings).Records("provides_locales", "id") {
		m.ProvidesLocales = append(m.ProvidesLocales, locale.Word("id"))
	}
	known := strings.Fields(`tools.override gateway.platform_actions llm.provider_override llm.model_override
		llm.agent_id_override llm.profile_override llm.task_override llm.side_question llm.session_fork`)
	for _, id := range f.Strings("capabilities") {
		if id = strings.TrimSpace(id); !slices.Contains(known, id) {
			f.Warnf("capabilities", "has the unknown id %q, which is ignored%s", id, hint(id, known))
		} else if !slices.Contains(m.Capabilities, id) {
			m.Capabilities = append(m.Capabilities, id)
		}
	}
	m.ConfigSchema = schemaOf(f.Map("config_schema"))
}

func integer(f pyyaml.Fields, key string, standard int) int {
	text := f.Word(key)
	n, err := strconv.Atoi(strings.TrimSuffix(text, ".0"))
	if err == nil {
		return n
	}
	if text != "" {
		f.Warnf(key, "is not a whole number and is ignored")
	}
	return standard
}

// hint offers the candidate that word nearly is, or returns "".
func hint(word string, candidates []string) string {
	if near, ok := suggest.Nearest(word, candidates); ok {
		return fmt.Sprintf(" (did you mean %q?)", near)
	}
	return ""
}
