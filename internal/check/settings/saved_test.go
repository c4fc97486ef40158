package settings

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// TestAsSaved tests that settings are read or refused, and never passed over in silence.
func TestAsSaved(t *testing.T) {
	const table = "[tool.hermes-compat]\r\nstrict = true\r\n"
	wide := strings.Join(strings.Split(table, ""), "\x00") + "\x00"
	for text, fault := range map[string]string{
		"\xff\xfe" + wide:        "",
		wide:                     "NUL bytes",
		"# caf\xe9\n" + table:    "line 1: byte 0xE9",
		"[tool.Hermes_Compat]":   "write it as the table [tool.hermes-compat]",
		"[[tool.hermes-compat]]": "write it as the table [tool.hermes-compat]",
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "pyproject.toml"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		s, err := Find(dir)
		if fault == "" && !s.Strict || fault != "" && (err == nil || !strings.Contains(err.Error(), fault)) {
			t.Errorf("%q: got %+v, %v", text, s, err)
		}
	}
}
