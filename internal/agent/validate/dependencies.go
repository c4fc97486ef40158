package validate

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/python/requirement"
)

const pyproject = "pyproject.toml"

// entry is one item of a list of dependencies.
type entry struct {
	place
	value any
}

// dependencies checks what the plugin declares, and returns the valid requirements that Hermes would install.
func (v *validation) dependencies() []string {
	var entries []entry
	for _, field := range []string{"python_dependencies", "pip_dependencies"} {
		for i, item := range v.list(field) {
			entries = append(entries, entry{v.layout.at(field, i), item})
		}
	}
	requirements, from := v.requirements(entries), v.layout.file
	if entries, ok := v.project(); ok {
		requirements, from = v.requirements(entries), pyproject
	}
	passed := "none declared"
	if len(requirements) > 0 {
		passed = fmt.Sprintf("%d declared in %s", len(requirements), from)
	}
	v.conclude("python dependencies", passed)
	return requirements
}

// requirements checks each entry, and returns those that parse.
func (v *validation) requirements(entries []entry) (valid []string) {
	for _, e := range entries {
		text, ok := e.value.(string)
		r, err := requirement.Parse(text)
		switch {
		case !ok:
			v.fail(e.place, "the dependency '%v' must be a string", e.value)
		case err != nil:
			v.fail(e.place, "'%s' is not a PEP 508 requirement: %v", text, err)
		case r.URL != "":
			// The URL is left out, as it may hold a token.
			v.warn(e.place, Catalog, fmt.Sprintf("the dependency '%s' is a direct URL requirement", r.Name), "depend on a published release")
		case !r.Bounded():
			message := fmt.Sprintf("the dependency '%s' has no upper bound, so any future release may be installed", text)
			v.warn(e.place, unbounded, message, "add one with <, ~= or ==").Old = r.Name
		}
		if err == nil && !slices.Contains(valid, text) {
			valid = append(valid, text)
		}
	}
	return valid
}

// project returns the dependencies in pyproject.toml, and whether it has a [project] table, which replaces the manifest's lists.
func (v *validation) project() (entries []entry, found bool) {
	data, err := walk.Read(filepath.Join(v.plugin.Dir, pyproject), nil, maxFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false
	}
	var document map[string]any
	if err == nil {
		err = toml.Unmarshal(data, &document)
	}
	at := place{file: pyproject}
	if err != nil {
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			at.line, at.column = syntax.Position()
		}
		v.fail(at, "%s cannot be read: %v", pyproject, err)
		return nil, false
	}
	project, found := document["project"].(map[string]any)
	if dynamic, _ := project["dynamic"].([]any); slices.Contains(dynamic, "dependencies") {
		v.warn(at, Catalog, "the dependencies are dynamic, so they were not checked", "list them in project.dependencies")
	}
	items, ok := project["dependencies"].([]any)
	if !ok && project["dependencies"] != nil {
		v.fail(at, "project.dependencies must be a list")
	}
	places := dependencyPlaces(data)
	for i, item := range items {
		if i < len(places) {
			at = places[i]
		}
		entries = append(entries, entry{at, item})
	}
	return entries, found
}

// dependencyPlaces returns where each item of project.dependencies stands in a valid document.
func dependencyPlaces(data []byte) (places []place) {
	var parser unstable.Parser
	keyOf := func(prefix []string, n *unstable.Node) []string {
		key := slices.Clone(prefix)
		for parts := n.Key(); parts.Next(); {
			key = append(key, string(parts.Node().Data))
		}
		return key
	}
	var visit func(table []string, pair *unstable.Node)
	visit = func(table []string, pair *unstable.Node) {
		key, value := keyOf(table, pair), pair.Value()
		for children := value.Children(); children.Next(); {
			if value.Kind == unstable.InlineTable {
				visit(key, children.Node())
			} else if slices.Equal(key, []string{"project", "dependencies"}) {
				start := parser.Shape(children.Node().Raw).Start
				places = append(places, place{pyproject, start.Line, start.Column})
			}
		}
	}
	var table []string
	for parser.Reset(data); parser.NextExpression(); {
		if n := parser.Expression(); n.Kind == unstable.KeyValue {
			visit(table, n)
		} else {
			table = keyOf(nil, n)
		}
	}
	return places
}
