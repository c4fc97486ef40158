package home

import (
	"slices"
	"strings"
	"testing"
)

// FuzzEdit tests that an edit of config.yaml is refused, or gives a file that reads as intended.
func FuzzEdit(f *testing.F) {
	for _, text := range []string{
		"", "model: x", "plugins: {enabled: [b], disabled: [a]}\n", "base: &b [a]\nplugins:\n  disabled: *b\n",
		"\uFEFF# top\r\nplugins:\r\n  enabled:\r\n  - b # why\r\n  disabled:\r\n    - a\r\n    - c\r\n",
		"plugins:\n  entries:\n    a:\n      settings:\n        k: |\n          text\n",
	} {
		f.Add(text)
	}
	enabled, disabled := []string{"plugins", "enabled"}, []string{"plugins", "disabled"}
	setting, names := []string{"plugins", "entries", "a", "settings", "k"}, []string{"a"}
	f.Fuzz(func(t *testing.T, text string) {
		d, err := parseDocument(text)
		if err != nil {
			return
		}
		if d.text() != text {
			t.Fatalf("%q was read as %q", text, d.text())
		}
		if d.remove(disabled, names) != nil || d.add(enabled, names) != nil || d.set(setting, "v") != nil {
			return
		}
		if d, err = parseDocument(d.text()); err != nil {
			t.Fatal(err)
		}
		on, _ := d.get(enabled).([]any)
		off, _ := d.get(disabled).([]any)
		if !slices.ContainsFunc(on, among(names)) || slices.ContainsFunc(off, among(names)) || d.get(setting) != "v" {
			t.Fatalf("%q became %q", text, d.text())
		}
	})
}

// FuzzEnv tests that a quoted value of .env is read whatever comes before it, unless it can close a quote that is open there.
func FuzzEnv(f *testing.F) {
	for _, text := range []string{"", "\uFEFFexport A=b # c\r\n", "A='b", `A="b\n" c`, "# KEY=1\nKEY\n=\n"} {
		f.Add(text, "a \"b\" #c")
	}
	f.Fuzz(func(t *testing.T, before, value string) {
		for _, lineEnd := range []string{`\n`, "\n"} {
			quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", lineEnd).Replace(value)
			first, _, _ := strings.Cut(quoted+`"`, "\n")
			if first = strings.TrimSpace(first); first == "" || first[0] == '#' {
				before = strings.ReplaceAll(before, `"`, "")
			}
			if strings.Contains(value, "'") {
				before = strings.ReplaceAll(before, "'", "")
			}
			env := parseEnv(before + "\nKEY=\"" + quoted + "\" # comment\r\n")
			if got, ok := env["KEY"]; !ok || got != value && !reference().MatchString(value) {
				t.Fatalf("after %q, %q was read as %q", before, quoted, got)
			}
		}
	})
}
