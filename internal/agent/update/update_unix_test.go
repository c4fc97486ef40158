//go:build unix

package update

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func scriptRelease(t *testing.T, script string) string {
	t.Helper()
	return publish(t, tarOf(t, "hermes", "#!/bin/sh\n"+script))
}

func wantOnly(t *testing.T, target, content string) {
	t.Helper()
	entries, err := os.ReadDir(filepath.Dir(target))
	must(t, err)
	if got := read(t, target); got != content || len(entries) != 1 {
		t.Errorf("the program is %q, want %q; its folder holds %v", got, content, entries)
	}
}

func TestNothingUnverifiedRuns(t *testing.T) {
	ran := filepath.Join(t.TempDir(), "ran")
	archive := scriptRelease(t, "touch '"+ran+"'; echo 2")
	_, err := Open(t.Context(), archive, strings.Repeat("0", 64), t.TempDir())
	wantError(t, err, "mismatch")
	if _, err := os.Stat(ran); err == nil {
		t.Fatal("the program was run")
	}
	_, err = Open(t.Context(), archive, "", t.TempDir())
	must(t, err)
	read(t, ran)
}

func TestAProgramThatDoesNotStartIsNotInstalled(t *testing.T) {
	target := filepath.Join(t.TempDir(), "hermes")
	write(t, target, "old")
	_, err := Open(t.Context(), scriptRelease(t, "echo no such library >&2; exit 3"), "", filepath.Dir(target))
	wantError(t, err, "does not start: exit status 3: no such library")
	wantOnly(t, target, "old")
}

func TestInstall(t *testing.T) {
	const startsOnlyStaged = `case "$0" in */` + stagePrefix + `*) echo 2;; *) exit 1;; esac`
	for script, want := range map[string]string{"echo 2": "#!/bin/sh\necho 2", startsOnlyStaged: "old"} {
		target := filepath.Join(t.TempDir(), "hermes")
		write(t, target, "old")
		must(t, os.Chmod(target, 0o751))
		r, err := Open(t.Context(), scriptRelease(t, script), "", filepath.Dir(target))
		must(t, err)
		if err := r.Install(t.Context(), target); want == "old" {
			wantError(t, err, "rolled back")
		} else {
			must(t, err)
		}
		r.Close()
		wantOnly(t, target, want)
		if info, _ := os.Stat(target); info.Mode() != 0o751 {
			t.Errorf("the mode is %v", info.Mode())
		}
	}
}

func TestAReleaseWithoutManifestsIsNotClean(t *testing.T) {
	r, err := Open(t.Context(), scriptRelease(t, "echo 2"), "", t.TempDir())
	must(t, err)
	_, err = r.Moves(t.Context())
	wantError(t, err, "does not give its manifests")
}

func TestACheckoutIsNeverTheTarget(t *testing.T) {
	dir := t.TempDir()
	program, link := filepath.Join(dir, "agent", "venv", "bin", "hermes"), filepath.Join(dir, "hermes")
	write(t, program, "")
	must(t, os.Symlink(program, link))
	_, err := Target(link)
	must(t, err)
	write(t, filepath.Join(dir, "agent", "hermes_cli", "__init__.py"), "__version__ = \"0.20.3\"\n")
	_, err = Target(link)
	wantError(t, err, "inside the Hermes checkout")
}
