package checkout

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
)

const versioned = "__version__ = \"0.20.3\"\n"

// write creates files from pairs of name and content.
func write(t *testing.T, dir string, pairs ...string) {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		path := filepath.Join(dir, pair[0])
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(pair[1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func newHome(t *testing.T) string {
	dir := home.Resolve(t.TempDir())
	t.Setenv("HOME", dir)
	t.Setenv("HERMES_HOME", filepath.Join(dir, "root"))
	t.Setenv("HERMES_INSTALL_DIR", "")
	return dir
}

func open(t *testing.T, dir string) *Checkout {
	t.Helper()
	c, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestEras(t *testing.T) {
	const init, loader = "hermes_cli/__init__.py", "hermes_cli/plugins_loader.py"
	for _, test := range []struct {
		files []string
		want  Checkout
		is    bool
	}{
		{[]string{init, versioned}, Checkout{Version: "0.20.3"}, true},
		{[]string{init, "__version__: str = '0.21.5'\r\n", "compat_manifest.json", "{}"}, Checkout{Version: "0.21.5", Split: true, Window: true}, true},
		{[]string{init, "", loader, "", "install-stamp.json", `{"baseVersion": "0.23.0"}`}, Checkout{Version: "0.23.0", Split: true}, true},
		{[]string{init, "", loader, "", "install-stamp.json", `{"baseVersion": "0.23.0", "source": "git", "commit": "abc"}`}, Checkout{Split: true}, true},
		{[]string{"hermes_agent/" + init, "", AliasFile, "", "hermes_cli/__pycache__/old.pyc", "", "install-stamp.json", `{"baseVersion": "0.23.0"}`}, Checkout{Version: "0.23.0", Split: true}, true},
		{[]string{init, "# a stub for tests"}, Checkout{}, false},
	} {
		test.want.Dir = t.TempDir()
		write(t, test.want.Dir, test.files...)
		if got := open(t, test.want.Dir); *got != test.want || Is(got.Dir) != test.is {
			t.Errorf("%q: got %+v, Is = %v", test.files, got, Is(got.Dir))
		}
	}
	if _, err := Open(filepath.Join(t.TempDir(), "gone")); err == nil || !strings.Contains(err.Error(), "give the folder") {
		t.Errorf("a missing folder: %v", err)
	}
}

func TestVersionFromGit(t *testing.T) {
	dir := newHome(t)
	write(t, dir, "hermes_cli/__init__.py", "", "pyproject.toml", "[tool.x]\nversion = \"9\"\n[project]\nversion = \"0.22.1\"\n")
	step := func(want string, commands ...string) {
		t.Helper()
		for _, command := range commands {
			args := append([]string{"-C", dir, "-c", "user.name=t", "-c", "user.email=t@example.com"}, strings.Fields(command)...)
			if out, err := exec.Command("git", args...).CombinedOutput(); err != nil {
				t.Fatalf("git %s: %v\n%s", command, err, out)
			}
		}
		if got := open(t, dir).Version; got != want {
			t.Errorf("after %q: version %q, want %q", commands, got, want)
		}
	}
	step("", "init", "add .", "commit -m first")
	step("0.22.1", "tag v2026.9.30")
	step("0.23.10", "tag v0.23.9", "tag v0.23.10", "tag v0.24.0-rc1")
	write(t, dir, "install-stamp.json", `{"baseVersion": "0.25.0", "source": "git", "commit": "`+head(dir)+`"}`)
	step("0.25.0", "pack-refs --all")
	step("0.23.10", "commit --allow-empty -m second")
}

func TestLaunchers(t *testing.T) {
	dir := newHome(t)
	tree := filepath.Join(dir, "my tree")
	python := "import sys; sys.path.insert(0, '" + tree + "')"
	write(t, tree, "hermes_cli/__init__.py", versioned, "hermes", "#!/usr/bin/env python\n", ".hermes/bin/hermes", "#!/bin/sh\n")
	var zipped bytes.Buffer
	archive := zip.NewWriter(&zipped)
	main, _ := archive.Create("__main__.py")
	_, _ = main.Write([]byte(python))
	_ = archive.Close()

	for _, test := range []struct{ name, content, want string }{
		{"hermes", "#!/bin/bash\nexec \"" + tree + "/venv/bin/python\" \"" + tree + "/hermes\" \"$@\"\n", tree},
		{"hermes", "#!/bin/sh\nexec \"$HOME/my tree/.hermes/bin/hermes\" \"$@\"\n", tree},
		{"hermes", "#!/bin/sh\nexec /managed/python -I -c '" + strings.ReplaceAll(python, "'", `'"'"'`) + "'\n", tree},
		{"hermes.exe", "MZ stub" + zipped.String(), tree},
		{"hermes.cmd", "@python -c \"exec(b64decode('" + base64.StdEncoding.EncodeToString([]byte(python)) + "'))\"\r\n", tree},
		{"hermes", "\x7fELF a compiled program that mentions " + tree, ""},
		{"hermes", "#!/bin/sh\nexec '" + dir + "/bin/hermes'\n", ""},
	} {
		write(t, dir, "bin/"+test.name, test.content)
		if got := behind(filepath.Join(dir, "bin", test.name), maxHops); got != test.want {
			t.Errorf("%q leads to %q, want %q", test.content, got, test.want)
		}
	}

	// Find passes over a hermes that is no launcher, and prefers the places that are named.
	write(t, dir, "link/other", "")
	if err := os.Symlink(filepath.Join(tree, "hermes"), filepath.Join(dir, "link", "hermes")); err != nil {
		t.Skip(err)
	}
	t.Setenv("PATH", filepath.Join(dir, "bin")+string(filepath.ListSeparator)+filepath.Join(dir, "link"))
	wantFound := func(want string) {
		t.Helper()
		if c, ok := Find(); !ok || c.Dir != want {
			t.Errorf("found %+v, want %s", c, want)
		}
	}
	wantFound(tree)
	write(t, dir, "root/hermes-agent/hermes_cli/__init__.py", versioned)
	t.Setenv("HERMES_HOME", filepath.Join(dir, "root", "profiles", "work"))
	wantFound(filepath.Join(dir, "root", "hermes-agent"))
	t.Setenv("HERMES_INSTALL_DIR", tree)
	wantFound(tree)
}

func TestEnvironment(t *testing.T) {
	dir := newHome(t)
	write(t, dir, "tree/hermes_cli/__init__.py", versioned)
	c := open(t, filepath.Join(dir, "tree"))
	if c.Interpreter() != "" || c.SitePackages() != nil {
		t.Errorf("without a venv: %q, %q", c.Interpreter(), c.SitePackages())
	}
	want := func(venv string) {
		t.Helper()
		write(t, venv, "bin/python", "", "lib/python3.12/site-packages/x.py", "")
		if c.Interpreter() != filepath.Join(venv, "bin/python") || !slices.Equal(c.SitePackages(), []string{filepath.Join(venv, "lib/python3.12/site-packages")}) {
			t.Errorf("got %q and %q, want them in %s", c.Interpreter(), c.SitePackages(), venv)
		}
	}
	want(filepath.Join(c.Dir, ".venv"))
	want(filepath.Join(c.Dir, "venv"))
	record := filepath.Join(dir, "root", "installs", fmt.Sprintf("%x", sha256.Sum256([]byte(c.Dir)))[:16])
	managed := filepath.Join(record, "environments", "a")
	write(t, record, "facts.json", fmt.Sprintf(`{"packages": {"venv": {"environment": %q}}}`, managed))
	want(managed)
}

func TestInstalledInEnvironment(t *testing.T) {
	dir := newHome(t)
	venv := filepath.Join(dir, "store", "env")
	site := filepath.Join(venv, "lib", "python3.12", "site-packages")
	write(t, site, "hermes_cli/__init__.py", versioned)
	write(t, venv, "bin/python", "", "bin/hermes", "#!"+venv+"/bin/python\nfrom hermes_cli.main import main\n")
	write(t, dir, "bin/hermes", "#! /bin/bash -e\nexec \""+venv+"/bin/hermes\" \"$@\"\n")
	t.Setenv("PATH", filepath.Join(dir, "bin"))
	found, ok := Find()
	if !ok || found.Dir != site || found.Version != "0.20.3" || found.Interpreter() != filepath.Join(venv, "bin", "python") {
		t.Errorf("behind a wrapper: %+v", found)
	}
	if named := open(t, venv); named.Dir != site {
		t.Errorf("named by its environment: %+v", named)
	}
}
