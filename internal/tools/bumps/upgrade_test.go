package bumps_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hermes-compat/hermes-compat/internal/cli"
	"github.com/hermes-compat/hermes-compat/internal/tools/bumps"
	"github.com/hermes-compat/hermes-compat/rewrite"
)

var (
	seeds = flag.Uint64("seeds", 1, "how many bumps to generate")
	size  = flag.Int("cases", 150, "how many cases each has")
)

// The cases that a first run has findings in are taken out. On the rest, upgrade must exit 0 and change no output.
func TestExitZeroMeansTheSameOutput(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			bump := bumps.Generate(seed, *size)
			manifest := serve(t, bump)
			cases := maps.Clone(bump.Cases)
			code, left := upgrade(t, program(t, cases), manifest)
			if code != 1 {
				t.Fatalf("exit %d, though some cases cannot be mended", code)
			}
			for _, f := range left {
				delete(cases, filepath.Base(f.File))
			}
			name := doubtedOnly(t, left)
			if code, _ := upgrade(t, program(t, map[string]string{name: bump.Cases[name]}), manifest); code != 1 {
				t.Errorf("exit %d on %s, which compiles but is in doubt", code, name)
			}
			if len(cases) < *size*2/5 {
				t.Errorf("only %d cases were mended", len(cases))
			}

			dir := program(t, cases)
			before := goCommand(t, dir, "run", ".")
			if code, left := upgrade(t, dir, manifest); code != 0 {
				t.Fatalf("exit %d on the cases that had no finding: %+v", code, left)
			}
			if after := goCommand(t, dir, "run", "."); after != before || strings.Count(before, "\n") < len(cases) {
				t.Errorf("the output changed:\n%s", rewrite.Diff("output", []byte(before), []byte(after)))
			}
			if modules := goCommand(t, dir, "list", "-m", "all"); modules != "example.com/app\nexample.com/lib/v2 v2.0.0\n" {
				t.Errorf("the build has %s", modules)
			}
			t.Logf("%d of %d cases upgraded, and the rest reported", len(cases), *size)
		})
	}
}

// doubtedOnly returns a case that has findings, but no compile error.
func doubtedOnly(t *testing.T, left []finding) string {
	for _, f := range left {
		if !slices.ContainsFunc(left, func(g finding) bool { return g.File == f.File && !strings.HasPrefix(g.Message, "this compiles") }) {
			return filepath.Base(f.File)
		}
	}
	t.Fatal("no case is only in doubt")
	return ""
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(text), 0o644))
}

// serve puts both versions in a module proxy on disk, points the go command at it, and returns the manifest's path.
func serve(t *testing.T, bump bumps.Bump) string {
	root := t.TempDir()
	for _, m := range [][3]string{{"example.com/lib", "v1.0.0", bump.Old}, {"example.com/lib/v2", "v2.0.0", bump.New}} {
		goMod, base := "module "+m[0]+"\n\ngo 1.24\n", filepath.Join(root, "proxy", m[0], "@v", m[1])
		var data bytes.Buffer
		archive := zip.NewWriter(&data)
		for name, text := range map[string]string{"go.mod": goMod, "lib.go": m[2]} {
			w, err := archive.Create(m[0] + "@" + m[1] + "/" + name)
			check(t, err)
			_, err = w.Write([]byte(text))
			check(t, err)
		}
		check(t, archive.Close())
		write(t, base+".zip", data.String())
		write(t, base+".mod", goMod)
		write(t, base+".info", `{"Version": "`+m[1]+`"}`)
		write(t, filepath.Join(filepath.Dir(base), "list"), m[1]+"\n")
	}
	for name, value := range map[string]string{
		"GOPROXY": "file:///" + strings.TrimPrefix(filepath.ToSlash(root), "/") + "/proxy", "GOSUMDB": "off", "GONOPROXY": "none", "GOWORK": "off",
		"GOMODCACHE": filepath.Join(root, "modules"), "GOFLAGS": os.Getenv("GOFLAGS") + " -modcacherw", "XDG_STATE_HOME": filepath.Join(root, "state"),
	} {
		t.Setenv(name, value)
	}
	write(t, filepath.Join(root, "moves.yaml"), bump.Manifest)
	return filepath.Join(root, "moves.yaml")
}

func program(t *testing.T, cases map[string]string) string {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "go.mod"), "module example.com/app\n\ngo 1.24\n\nrequire example.com/lib v1.0.0\n")
	write(t, filepath.Join(dir, "main.go"), bumps.Main)
	for name, text := range cases {
		write(t, filepath.Join(dir, name), text)
	}
	goCommand(t, dir, "mod", "tidy")
	return dir
}

func goCommand(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", args...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", args[0], err, &stderr)
	}
	return string(out)
}

type finding struct{ File, Message string }

func upgrade(t *testing.T, dir, manifest string) (int, []finding) {
	t.Helper()
	t.Chdir(dir)
	var stdout, stderr bytes.Buffer
	code := cli.Main([]string{"upgrade", "example.com/lib/v2@v2.0.0", "--manifest", manifest, "--format", "json"}, &stdout, &stderr)
	var report struct{ Findings []finding }
	if err := json.Unmarshal(stdout.Bytes(), &report); err != nil {
		t.Fatalf("exit %d: %v\n%s", code, err, &stderr)
	}
	return code, report.Findings
}
