package distribution

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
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
