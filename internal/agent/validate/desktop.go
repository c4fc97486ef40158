package validate

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/base/textfile"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
)

// eachFile gives the text of every file with an extension below a folder of the plugin. One that cannot be read fails the check.
func (v *validation) eachFile(folder, ext string, do func(name, text string)) {
	_ = fs.WalkDir(os.DirFS(v.plugin.Dir), folder, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && path.Ext(name) == ext {
			var data []byte
			data, err = walk.Read(filepath.Join(v.plugin.Dir, name), nil, maxFileSize)
			do(name, string(textfile.ToUTF8(data)))
		}
		if err != nil {
			v.fail(place{file: name}, "%s cannot be read: %v", name, err)
		}
		return nil
	})
}

// desktop checks that the scripts of a desktop plugin keep to its SDK.
func (v *validation) desktop() {
	if !disk.IsDir(filepath.Join(v.plugin.Dir, "desktop")) {
		return
	}
	const literal = `"(\\.|[^\\"\n])*"|'(\\.|[^\\'\n])*'|\x60(\\.|[^\\\x60])*\x60`
	comments := regexp.MustCompile(`(?s)` + literal + `|[:\w]//|//[^\n]*|/\*.*?\*/`)
	// Each rule's first group, where it matches, is a harmless look-alike.
	rules := []struct {
		subject string
		*regexp.Regexp
	}{
		{"changes a prototype", regexp.MustCompile(`[\w$]\.prototype\.[\w$]+\s*=[^=]|\.__proto__\s*=|\b(?:Object|Reflect)\.setPrototypeOf\(|\bObject\.definePropert\w+\(\s*[\w$.]+\.prototype\b`)},
		{"runs a string as code", regexp.MustCompile(`([\w$.]eval\()|eval\(|\bnew\s+Function\(`)},
		{"imports from outside the SDK", regexp.MustCompile(`\bimport(?:(\(\s*["'](?:react|@hermes/plugin-sdk)(?:/[\w/-]*)?["']\s*\))|\(|\s+(?:[^"';]*\bfrom\s*)?["'][A-Za-z][\w+.-]*:)`)},
		{"adds a script element", regexp.MustCompile(`([(=,]\s*/<script\b)|<script\b|createElement\(\s*["']script["']\s*\)`)},
		{"reaches into the app's own page", regexp.MustCompile(`\bdocument\.(?:querySelector|getElement)\w*\(\s*["'\x60][^"'\x60]*\[data-(?:sidebar|slot|testid|tour)\b|` +
			`\.observe\(\s*document\.body\s*,\s*\{[^}]*\b(?:childList|subtree)\b`)},
	}
	v.eachFile("desktop", ".js", func(name, text string) {
		text = comments.ReplaceAllStringFunc(text, func(found string) string {
			if found[0] != '/' {
				return found
			}
			return strings.Repeat("\n", strings.Count(found, "\n"))
		})
		for _, rule := range rules {
			line, counted := 1, 0
			for _, at := range rule.FindAllStringSubmatchIndex(text, -1) {
				line, counted = line+strings.Count(text[counted:at[0]], "\n"), at[0]
				if len(at) == 2 || at[2] < 0 {
					v.fail(place{file: name, line: line}, "%s:%d %s", name, line, rule.subject)
				}
			}
		}
	})
	v.summarize("desktop surface", v.faults, "its scripts keep to the plugin SDK")
}
