package update

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o700))
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

// tarOf and zipOf take names and contents in turn.
func tarOf(t *testing.T, files ...string) []byte {
	t.Helper()
	var out bytes.Buffer
	packed, err := gzip.NewWriterLevel(&out, gzip.NoCompression)
	must(t, err)
	w := tar.NewWriter(packed)
	for i := 0; i < len(files); i += 2 {
		must(t, w.WriteHeader(&tar.Header{Name: files[i], Mode: 0o755, Size: int64(len(files[i+1]))}))
		_, err := w.Write([]byte(files[i+1]))
		must(t, err)
	}
	must(t, w.Close())
	must(t, packed.Close())
	return out.Bytes()
}

func zipOf(t *testing.T, files ...string) []byte {
	t.Helper()
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for i := 0; i < len(files); i += 2 {
		f, err := w.CreateHeader(&zip.FileHeader{Name: files[i], Method: zip.Store})
		must(t, err)
		_, err = f.Write([]byte(files[i+1]))
		must(t, err)
	}
	must(t, w.Close())
	return out.Bytes()
}

// publish writes an archive with its checksums.txt.
func publish(t *testing.T, data []byte) string {
	t.Helper()
	dir := t.TempDir()
	write(t, filepath.Join(dir, "release"), string(data))
	write(t, filepath.Join(dir, "checksums.txt"), fmt.Sprintf("%x  release\n", sha256.Sum256(data)))
	return filepath.Join(dir, "release")
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

func TestUnpack(t *testing.T) {
	name := programName()
	for _, pack := range []func(*testing.T, ...string) []byte{tarOf, zipOf} {
		for _, top := range []string{"", "./", "hermes_1.0/"} {
			c, err := unpack(pack(t, top+"README.md", "", top+name, "program", top+"manifests/a.yaml", "a", top+"docs/x/manifest.yaml", "b"))
			must(t, err)
			if string(c.program.data) != "program" || len(c.manifests) != 1 || string(c.manifests[0].data) != "a" {
				t.Errorf("under %q: program %q, manifests %q", top, c.program.data, c.manifests)
			}
		}
		for want, files := range map[string][]string{
			`"../x" points outside`:      {name, "", "../x", ""},
			`"/x" points outside`:        {name, "", "/x", ""},
			`"..\\x" points outside`:     {name, "", `..\x`, ""},
			`"a/../../x" points outside`: {name, "", "a/../../x", ""},
			"two programs":               {name, "", "b/" + name, ""},
			"holds no hermes":            {"hermes-compat", ""},
		} {
			_, err := unpack(pack(t, files...))
			wantError(t, err, want)
		}
		_, err := unpack(pack(t, name, strings.Repeat("x", 4000))[:2000])
		wantError(t, err, "damaged")
	}
	_, err := unpack([]byte("<html>"))
	wantError(t, err, "neither")
}

func TestUnpackRefusesByHeader(t *testing.T) {
	for _, c := range []struct {
		header tar.Header
		want   string
	}{
		{tar.Header{Name: programName(), Typeflag: tar.TypeSymlink, Linkname: "other"}, "link"},
		{tar.Header{Name: programName(), Typeflag: tar.TypeLink, Linkname: "other"}, "link"},
		{tar.Header{Name: "padding", Size: largestContent + 1}, "more than 512 MiB"},
		{tar.Header{Name: "manifest.yaml", Size: largestManifest + 1}, "larger than 16 MiB"},
	} {
		var out bytes.Buffer
		packed := gzip.NewWriter(&out)
		must(t, tar.NewWriter(packed).WriteHeader(&c.header))
		must(t, packed.Close())
		_, err := unpack(out.Bytes())
		wantError(t, err, c.want)
	}
	full := &content{members: mostMembers}
	wantError(t, full.add("one-more", fs.ModeDir, 0, nil), "more than 10000 members")
}

func TestChecksum(t *testing.T) {
	good, bad := fmt.Sprintf("%x", sha256.Sum256([]byte("data"))), strings.Repeat("0", 64)
	for _, c := range []struct{ flag, file, text, want string }{
		{flag: strings.ToUpper(good)},
		{file: "r.zip.sha256", text: good},
		{file: "checksums.txt", text: bad + "  other.zip\r\n" + good + " *r.zip\r\n"},
		{file: "hermes_1.0_checksums.txt", text: good + "  dist/r.zip\n"},
		{want: "no checksum"},
		{file: "checksums.txt", text: good + "  other.zip\n", want: "no checksum"},
		{file: "r.zip.sha256", text: bad + "  r.zip\n", want: "mismatch"},
		{flag: bad, file: "r.zip.sha256", text: good, want: "mismatch"},
		{flag: good[:32], want: "64 hexadecimal digits"},
	} {
		dir := t.TempDir()
		write(t, filepath.Join(dir, "r.zip"), "data")
		if c.file != "" {
			write(t, filepath.Join(dir, c.file), c.text)
		}
		data, err := readVerified(filepath.Join(dir, "r.zip"), c.flag)
		if c.want != "" {
			wantError(t, err, c.want)
		} else if string(data) != "data" {
			t.Errorf("%+v: got %q, %v", c, data, err)
		}
	}
	_, err := readVerified(t.TempDir(), good)
	wantError(t, err, "not a regular file")
}
