package settings

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func project(t *testing.T, name, text string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for file, text := range map[string]string{name: text, ".git": ""} {
		if err := os.WriteFile(filepath.Join(dir, file), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// The samples are frozen: every later release must read them so, however they were saved.
func TestVersion1(t *testing.T) {
	for sample, name := range map[string]string{"v1.yaml": ".hermes-compat.yaml", "v1.toml": "pyproject.toml"} {
		text, err := os.ReadFile(filepath.Join("../../../testdata/formats/settings", sample))
		if err != nil {
			t.Fatal(err)
		}
		for _, saved := range []string{string(text), "\ufeff" + strings.ReplaceAll(string(text), "\n", "\r\n")} {
			dir := project(t, name, saved)
			s, err := Find(filepath.Join(dir, "plugin.py"))
			if err != nil {
				t.Fatal(err)
			}
			if !slices.Equal(s.Manifests, []string{"hermes", filepath.Join(dir, "moves", "ours.yaml")}) ||
				s.Host != "none" || !s.Strict || s.Baseline != filepath.Join(dir, "baseline.json") {
				t.Errorf("%s gave %+v", sample, s)
			}
			for path, want := range map[string]bool{"a/generated/b/c.py": true, "docs/conf.py": true, "a/docs/conf.py": false, "generated": false} {
				if got := s.Excludes(filepath.Join(dir, path), false); got != want {
					t.Errorf("%s: excluded is %t for %s", sample, got, path)
				}
			}
		}
	}
}

func TestFaults(t *testing.T) {
	for _, c := range [][3]string{
		{".hermes-compat.yaml", "exlude: [a]", `did you mean "exclude"`},
		{".hermes-compat.yaml", "version: 2", "version 2 is not known"},
		{".hermes-compat.yaml", "strict: maybe", "strict must be true or false"},
		{".hermes-compat.yaml", "exclude: ['[a']", "bad exclude pattern"},
		{"pyproject.toml", "[tool.hermes-compat]\nhost = \n", "line 2"},
	} {
		if _, err := Find(project(t, c[0], c[1])); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q gave %v, want %q", c[1], err, c[2])
		}
	}
	if s, err := Find(project(t, "pyproject.toml", "not toml, and not ours")); err != nil || s.File != "" {
		t.Errorf("another tool's file gave %+v, %v", s, err)
	}
}
