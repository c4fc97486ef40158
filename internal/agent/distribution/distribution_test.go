package distribution

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestStripped(t *testing.T) {
	shipped := findUnits([]string{"plugins/p/plugin.yaml", "skills/vault/SKILL.md", "skills/s/SKILL.md"})
	for file, want := range map[string]string{
		"Auth.JSON.old":                   "Auth.JSON.old",
		"a/b/.ENV.local":                  "a/b/.ENV.local",
		"a/State.db-wal":                  "a/State.db-wal",
		"a/Memories/x.py":                 "a/Memories/",
		"skills/s/.ssh/id.py":             "skills/s/.ssh/",
		"skills/.hub/lock.json":           "skills/.hub/",
		"plugins/p/sessions/1.json":       "plugins/p/sessions/1.json",
		"plugins/p/.config/gh/hosts.yml":  "plugins/p/.config/gh/",
		"Cron/jobs.json":                  "Cron/",
		"cron/JOBS.json":                  "cron/JOBS.json",
		"CONFIG.yaml":                     "CONFIG.yaml",
		"bin/tool":                        "bin/",
		"cron/jobs.json":                  "",
		"plugins/p/sessions/__init__.py":  "",
		"plugins/p/cache/table.json":      "",
		"plugins/p/bin/run":               "",
		"plugins/p/.env.example":          "",
		"skills/vault/references/more.md": "",
	} {
		if got := shipped.stripped(file); got != want {
			t.Errorf("stripped(%q) = %q, want %q", file, got, want)
		}
	}
}

func TestKeyFiles(t *testing.T) {
	for want, names := range map[bool]string{
		true: `id_rsa id_ed25519 id_ecdsa_sk key.pem privkey.pem server.key credentials credentials.json credentials.json.bak
			service-account.json my_service_account.json secrets.yaml secrets.prod.yml prod.env client_secret_1.json token.json api_keys.txt a.p12`,
		false: `id_rsa.pub ca.pem public.key secrets.py credentials.md secrets.example.yaml example.env tokenizer.json tokens.json
			keyboard.json id_map get-token plugin.yaml`,
	} {
		for name := range strings.FieldsSeq(names) {
			if keyFile(name) != want {
				t.Errorf("keyFile(%q) = %v", name, !want)
			}
		}
	}
}

func TestKeysByContent(t *testing.T) {
	const begin, body = "-----BEGIN RSA PRIVATE " + "KEY-----", "bWFkZSB1cCwgYW5kIG5vIGtleSBhdCBhbGw"
	for i, c := range []struct {
		text string
		want bool
	}{
		{begin + "\r\n" + body, true},
		{`{"private_key": "` + begin + `\n` + body + `"}`, true},
		{begin + "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n" + body, true},
		{strings.Join(strings.Split(begin+"\n"+body, ""), "\x00"), true},
		{strings.Repeat(" ", 64<<10-20) + begin + "\n" + body, true},
		{"A key starts with " + begin + " and goes on.", false},
		{"-----BEGIN CERTIFICATE-----\n" + body, false},
	} {
		file := filepath.Join(t.TempDir(), "notes")
		if err := writeFile(file, []byte(c.text)); err != nil {
			t.Fatal(err)
		}
		if got, err := holdsKey(file, "notes"); got != c.want || err != nil {
			t.Errorf("case %d: got %v, %v", i, got, err)
		}
	}
}

func TestKeysInSettings(t *testing.T) {
	for text, want := range map[string]string{
		"model: {api: abc}":                        `model: {api: ""}`,
		"sudo_password: 1234":                      `sudo_password: ""`,
		"a: &k made-up\napi_key: *k":               "a: &k \"\"\napi_key: *k",
		"api_keys: [one, two]":                     `api_keys: ["", ""]`,
		"h: {Authorization: Bearer abc}":           `h: {Authorization: ""}`,
		"args: [--token, abc, --api-key=abc, run]": `args: [--token, "", "--api-key=", run]`,
		"url: https://me:pw@h/v1?key=abc&v=1":      `url: "https://h/v1?key=&v=1"`,
		"x: sk-made-up-0123456789abcdef":           `x: ""`,
		"# api_key: abc\na: yes":                   "# api_key: \na: yes",
		"\ufeffapi_key: abc\r\nb: 010\r\n":         "api_key: \"\"\nb: 010",
		// These stay as they are.
		"api_key:   ${MINE}": "", "key_env: MY_PROXY_API_KEY_2": "", "max_tokens: 4096": "", "record_key: ctrl+b": "",
		"ssh_key: ~/.ssh/id_rsa": "", "auth: oauth": "", "redact_secrets: true": "", "api_key:": "", "": "", "# only this": "",
	} {
		s, err := readSettings(configFile, []byte(text))
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got := strings.TrimSpace(string(s.text)); got != cmp.Or(want, text) || (len(s.stripped) > 0) != (want != "") {
			t.Errorf("%q became %q, with %q stripped", text, got, s.stripped)
		}
	}
}

func TestSchedules(t *testing.T) {
	for text, want := range map[string]bool{
		"*/5 9-17 * jan mon-fri": true, "0 0 L * 7": true, "every 2h": true, "2030-01-02T03:04": true,
		"61 * * * *": false, "*/0 * * * *": false, "* * *": false, "every 0m": false, "every so often": false, "": false,
	} {
		if got := schedulable(parseSchedule(text)); got != want {
			t.Errorf("schedulable(%q) = %v", text, got)
		}
	}
}

// countdown is a context that ends after it has been asked a number of times.
type countdown struct {
	context.Context
	left int
}

func (c *countdown) Err() error {
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestAFailureAtAnyStepChangesNothing(t *testing.T) {
	root := t.TempDir()
	for _, files := range []map[string]string{
		{manifestFile: "name: bot", "SOUL.md": "1", "skills/a/SKILL.md": "1", "skills/a/old.md": "1"},
		{manifestFile: "name: bot\nversion: 2", "SOUL.md": "2", "skills/a/SKILL.md": "2", "skills/b/SKILL.md": "2"},
	} {
		source := t.TempDir()
		for name, text := range files {
			if err := writeFile(filepath.Join(source, name), []byte(text)); err != nil {
				t.Fatal(err)
			}
		}
		plan, err := Prepare(t.Context(), Options{Source: source, Root: root})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(plan.Close)
		before, steps := snapshot(t, root), 0
		for ; ; steps++ {
			if _, err = plan.Apply(&countdown{t.Context(), steps}); err == nil {
				break
			}
			if after := snapshot(t, root); !maps.Equal(before, after) || steps > 100 {
				t.Fatalf("failure at step %d (%v) left %v, want %v", steps, err, after, before)
			}
		}
		if got := snapshot(t, root)["profiles/bot/SOUL.md"]; steps < len(files) || got != files["SOUL.md"] {
			t.Errorf("after %d steps SOUL.md is %q", steps, got)
		}
	}
}

func snapshot(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		var data []byte
		if err == nil && !entry.IsDir() {
			data, err = os.ReadFile(filepath.Join(dir, name))
		}
		files[name] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}
