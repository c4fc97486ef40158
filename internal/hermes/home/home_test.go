package home

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func put(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestSelect(t *testing.T) {
	user := t.TempDir()
	t.Setenv("HOME", user)
	t.Setenv("LOCALAPPDATA", user)
	standard, other := platformDefault(), filepath.Join(user, "other")
	profile := func(root, name string) Home { return Home{name, filepath.Join(root, "profiles", name), root} }
	put(t, profile(other, "a").ConfigFile(), "")
	put(t, profile(other, "b").ConfigFile(), "")
	put(t, filepath.Join(other, "active_profile"), "\ufeffb\r\n")
	for _, test := range []struct {
		env, flag string
		want      Home
	}{
		{" ", "", Home{"default", standard, standard}},
		{filepath.Join(standard, "x"), "", Home{"default", filepath.Join(standard, "x"), standard}},
		{other, "", profile(other, "b")},
		{other, "A", profile(other, "a")},
		{profile(other, "a").Dir, "", profile(other, "a")},
		{profile(other, "a").Dir, "default", Home{"default", other, other}},
		{other, "../profiles/a", Home{}},
	} {
		t.Setenv("HERMES_HOME", test.env)
		if got, err := Select(test.flag); got != test.want || (err != nil) != (got == Home{}) {
			t.Errorf("%+v: got %+v, %v", test, got, err)
		}
	}
}

func TestConfig(t *testing.T) {
	h := Home{Dir: t.TempDir()}
	put(t, h.ConfigFile(), `
plugins:
  enabled: [a, 7]
  disabld: [b]
  allow_deprecated_imports: "true"
  hook_callback_timeout: 9000
  entries:
    a:
      settings: {x: 1}
      config: {x: 2, y: 3}
      granted_capabilities: [tools.override]
      allow_tool_override: yes
      llm: {allow_model_override: true}
memory: {provider: Builtin}
`)
	c, err := h.Config()
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(c.Enabled, c.Disabled, c.AllowDeprecatedImports, c.LoadTimeout, c.HookTimeout, c.Entries, c.MemoryProvider == "")
	if want := "[a 7] [] false 10s 10m0s map[a:{map[x:1 y:3] [llm.model_override tools.override]}] true"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if len(c.Warnings) != 2 || !strings.Contains(c.Warnings[0], `did you mean "disabled"`) {
		t.Errorf("warnings: %q", c.Warnings)
	}
	put(t, h.ConfigFile(), "plugins: [")
	if c, err := h.Config(); err == nil || c.HookTimeout != 30*time.Second {
		t.Errorf("a broken file: %+v, %v", c, err)
	}
}

func TestEnvAsSaved(t *testing.T) {
	h := Home{Dir: t.TempDir()}
	for _, text := range []string{"A=\xe9\n", "\xff\xfeA\x00=\x00\xe9\x00", "export\tA=é\t# why", "# one\rA=é\r"} {
		put(t, filepath.Join(h.Dir, ".env"), text)
		if got, err := h.Env(); err != nil || !maps.Equal(got, map[string]string{"A": "é"}) {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
	put(t, filepath.Join(h.Dir, ".env"), "A\x00=\x001\x00")
	if got, err := h.Env(); err == nil {
		t.Errorf("UTF-16 without a mark was read as %q", got)
	}
}

func TestEnv(t *testing.T) {
	h := Home{Dir: t.TempDir()}
	put(t, filepath.Join(h.Dir, ".env"), "\uFEFFA=1 # one\r\n#B=2\nexport C = 'x # y'\nD=\"a\\\"b\"\nE= # none\n")
	if got, err := h.Env(); err != nil || !maps.Equal(got, map[string]string{"A": "1", "C": "x # y", "D": `a"b`, "E": ""}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestEnvQuotes(t *testing.T) {
	for text, want := range map[string]string{
		"A=\"one\nC=2\n\n# three\" # why\nB='b'": "one\nC=2\n\n# three",
		"A = 'one\n\\'two\\n'\nB='b'":            "one\n'two\\n",
		"A=\"a\\tb\\d\\x00\"\nB=b":               "a\tb\\d\\x00",
		"A=\"left open\nB=\"b\"":                 "left open",
		"A='C:\\dir\\'\nB='b'":                   `C:\dir\`,
		"A='a' stray\nB=b":                       "a",
	} {
		if got := parseEnv(text); !maps.Equal(got, map[string]string{"A": want, "B": "b"}) {
			t.Errorf("%q: got %q, want A to be %q", text, got, want)
		}
	}
}

// The values are those that python-dotenv gives.
func TestEnvReferences(t *testing.T) {
	t.Setenv("SHELL_ONLY", "shell")
	t.Setenv("BOTH", "shell")
	for value, want := range map[string]string{
		"${SHELL_ONLY}/${BOTH}": "shell/file", "'${BOTH}'": "file", `"<${LATER}>"`: "<>", "${LATER:-a b}": "a b",
		"${EMPTY:-default}": "", "pa$BOTH": "pa$BOTH", "${BOTH": "${BOTH", "${env:BOTH}": "${env:BOTH}",
	} {
		if got := parseEnv("BOTH=file\nEMPTY=\nA=" + value + "\nLATER=1\n")["A"]; got != want {
			t.Errorf("%s: got %q, want %q", value, got, want)
		}
	}
	if got := parseEnv("A=x\n" + strings.Repeat("A=${A}${A}\n", 26))["A"]; len(got) > 2*maxFileSize {
		t.Errorf("a value grew to %d bytes", len(got))
	}
}
