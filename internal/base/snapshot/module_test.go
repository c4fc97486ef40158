package snapshot

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

// serveModule makes example.com/m v1.0.0 the only module that the go command can get.
func serveModule(t *testing.T) {
	t.Helper()
	const goMod = "module example.com/m\n"
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for name, text := range map[string]string{"go.mod": goMod, "m.go": "package m\n"} {
		file, err := w.Create("example.com/m@v1.0.0/" + name)
		if err == nil {
			_, err = file.Write([]byte(text))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	proxy := t.TempDir()
	if err := os.CopyFS(filepath.Join(proxy, "example.com/m/@v"), fstest.MapFS{
		"list":        {Data: []byte("v1.0.0\n")},
		"v1.0.0.info": {Data: []byte(`{"Version": "v1.0.0"}`)},
		"v1.0.0.mod":  {Data: []byte(goMod)},
		"v1.0.0.zip":  {Data: archive.Bytes()},
	}); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GOENV", "off")
	t.Setenv("GOPROXY", "file:///"+strings.TrimPrefix(filepath.ToSlash(proxy), "/"))
	t.Setenv("GONOPROXY", "none")
	t.Setenv("GOSUMDB", "off")
	t.Setenv("GOMODCACHE", t.TempDir())
	t.Setenv("GOFLAGS", "-modcacherw")
}

func TestOpenModule(t *testing.T) {
	serveModule(t)
	s, err := Open(t.Context(), "example.com/m@latest", "")
	if err != nil {
		t.Fatal(err)
	}
	if s.Label != "example.com/m@v1.0.0" || s.Module != "example.com/m" {
		t.Errorf("got %+v", s)
	}
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(s.Dir, "m.go")); err != nil {
		t.Errorf("the module cache must keep its copy: %v", err)
	}
	for spec, want := range map[string]string{
		"example.com/m@v1.1.0":   "cannot download example.com/m@v1.1.0",
		"example.com/m@":         "has no version",
		"-x@v1.0.0":              "neither a folder nor",
		"example.com/...@v1.0.0": "neither a folder nor",
	} {
		if _, err := Open(t.Context(), spec, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", spec, err, want)
		}
	}
}
