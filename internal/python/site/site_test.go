package site

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/base/testenv"
)

// wheel writes NAME-1.0 into dir, with further pairs of a path and its content. A path that ends in @ is a link.
func wheel(t *testing.T, dir, name, metadata string, files ...string) string {
	t.Helper()
	info := name + "-1.0.dist-info/"
	files = append(files, name+"/__init__.py", "", info+"RECORD", "",
		info+"METADATA", "Metadata-Version: 2.1\nName: "+name+"\nVersion: 1.0\n"+metadata,
		info+"WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for i := 0; i < len(files); i += 2 {
		header := &zip.FileHeader{Name: strings.TrimSuffix(files[i], "@"), Method: zip.Deflate}
		if header.Name != files[i] {
			header.SetMode(fs.ModeSymlink | 0o777)
		}
		w, err := archive.CreateHeader(header)
		if err == nil {
			_, err = w.Write([]byte(files[i+1]))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	path := filepath.Join(dir, name+"-1.0-py3-none-any.whl")
	if err := errors.Join(archive.Close(), os.WriteFile(path, data.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

// isolated returns a project with no environment, and a function that lists its own cache.
func isolated(t *testing.T) (*Project, func() []string) {
	t.Helper()
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "LocalAppData"} {
		t.Setenv(name, home)
	}
	cache, _ := os.UserCacheDir()
	return &Project{Progress: func(string) {}}, func() []string { return Below(cache, "hermes-compat/*/*") }
}

func TestWheel(t *testing.T) {
	p, entries := isolated(t)
	dir := t.TempDir()
	cut := wheel(t, dir, "cut", "")
	if err := os.Truncate(cut, 100); err != nil {
		t.Fatal(err)
	}
	for want, path := range map[string]string{
		"not a valid zip":    cut,
		"leaves the archive": wheel(t, dir, "up", "", "../out.py", ""),
		`"/out.py" leaves`:   wheel(t, dir, "root", "", "/out.py", ""),
		"is a link":          wheel(t, dir, "link", "", "link/out@", ".."),
		"times its size":     wheel(t, dir, "bomb", "", "bomb/zeros", strings.Repeat("0", 40<<20)),
	} {
		if _, err := p.Open(t.Context(), path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	good := wheel(t, dir, "acme", "", "acme-1.0.data/purelib/extra.py", "")
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := p.Open(ended, good); err == nil || len(entries()) > 0 {
		t.Fatalf("after failures and an interruption: %v, and the cache holds %v", err, entries())
	}
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() {
			if s, err := p.Open(t.Context(), good); err != nil || s.Named.String() != "acme 1.0" || !s.Has("extra") {
				t.Errorf("got %+v, %v", s, err)
			}
		})
	}
	if runs.Wait(); len(entries()) != 1 {
		t.Errorf("the cache holds %v", entries())
	}
}

func TestFetch(t *testing.T) {
	python, path := testenv.Python(t), testenv.PathWithPython(t)
	p, entries := isolated(t)
	links, source := t.TempDir(), t.TempDir()
	t.Setenv("PATH", links)
	if _, err := p.Open(t.Context(), "acme==1.0"); err == nil || !strings.Contains(err.Error(), "no python on PATH") {
		t.Errorf("without a Python: %v", err)
	}
	if exec.Command(python, "-c", "import pip").Run() != nil {
		t.Skip("this Python has no pip")
	}
	t.Setenv("PATH", path)
	t.Setenv("PIP_NO_INDEX", "1")
	t.Setenv("PIP_FIND_LINKS", links)
	t.Setenv("PIP_REQUIRE_VIRTUALENV", "1")

	// pip would build this dependency, though it is told to take only wheels.
	t.Setenv("PIP_NO_BUILD_ISOLATION", "0")
	if err := os.WriteFile(filepath.Join(source, "setup.py"), []byte("open('ran', 'w')"), 0o600); err != nil {
		t.Fatal(err)
	}
	wheel(t, links, "builds", "Requires-Dist: part @ file:///"+strings.TrimPrefix(filepath.ToSlash(source), "/")+"\n")
	_, err := p.Open(t.Context(), "builds==1.0")
	if err == nil || !strings.Contains(err.Error(), "has no wheel") || disk.IsFile(source, "ran") || len(entries()) > 0 {
		t.Errorf("got %v, and the cache holds %v", err, entries())
	}

	made := wheel(t, links, "acme", "Requires-Dist: core\n")
	wheel(t, links, "core", "")
	for range 2 { // the second time from the cache
		if s, err := p.Open(t.Context(), "Acme==1.0"); err != nil || s.Named.String() != "acme 1.0" || s.Provider("core") == nil {
			t.Fatalf("got %+v, %v", s, err)
		}
		_ = os.Remove(made)
	}
}

func TestOutputHoldsNoCredential(t *testing.T) {
	t.Setenv("PIP_INDEX_URL", "https://me:hunter2hunter2@index.invalid/simple")
	if got := lastLines("no such user: hunter2hunter2\nat https://sometoken@index.invalid/ and 'me:sometoken@index.invalid'"); strings.Contains(got, "hunter2") || strings.Contains(got, "sometoken") {
		t.Error(got)
	}
}
