package validate

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/pyyaml"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
)

// locales checks that each declared language has its files, and that they hold only text.
func (v *validation) locales() {
	const field, language = "provides_locales", `^([a-z]{2,3}(?:-[a-z\d]{2,8})*)`
	if v.plugin.Fields[field] == nil {
		return
	}
	v.Omitted = append(v.Omitted, "whether Hermes knows the keys of the language pack")
	isID, fileName := regexp.MustCompile(language+"$"), regexp.MustCompile(language+`(\.(?:blueprint|desktop|tui))?\.ya?ml$`)
	var declared, found []string
	for _, id := range v.plugin.ProvidesLocales {
		if id = strings.ReplaceAll(strings.ToLower(id), "_", "-"); isID.MatchString(id) && !slices.Contains(declared, id) {
			declared = append(declared, id)
		}
	}
	if len(declared) == 0 {
		v.fail(v.layout.at(field), "%s names no language, such as pl or pt-br", field)
		v.conclude("locales", "")
		return
	}
	entries, _ := os.ReadDir(filepath.Join(v.plugin.Dir, "locales")) // without it, each language is missing
	for _, entry := range entries {
		parts, at := fileName.FindStringSubmatch(entry.Name()), place{file: "locales/" + entry.Name()}
		switch {
		case parts == nil:
		case !slices.Contains(declared, parts[1]):
			v.warn(at, Catalog, "this language is not in "+field, "")
		default:
			found = append(found, parts[1]+parts[2])
			v.localeFile(at)
			v.summarize("locale "+parts[1]+parts[2], v.faults, at.file+" holds only text")
		}
	}
	for _, id := range declared {
		if !slices.Contains(found, id) {
			v.fail(v.layout.at(field), "locales/%s.yaml is missing", id)
			v.conclude("locale "+id, "")
		}
	}
}

func (v *validation) localeFile(at place) {
	data, err := walk.Read(filepath.Join(v.plugin.Dir, at.file), nil, maxFileSize)
	var texts map[string]any
	if err == nil {
		texts, err = pyyaml.Mapping(data)
	}
	if err != nil {
		v.fail(at, "%s cannot be read: %v", at.file, err)
	}
	var visit func(prefix string, texts map[string]any)
	visit = func(prefix string, texts map[string]any) {
		for _, key := range slices.Sorted(maps.Keys(texts)) {
			switch value := texts[key].(type) {
			case string:
			case map[string]any:
				visit(prefix+key+".", value)
			default:
				v.fail(at, "%s is not text", prefix+key)
			}
		}
	}
	visit("", texts)
}
