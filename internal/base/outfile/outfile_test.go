//go:build unix

package outfile

import (
	"os"
	"testing"
)

func TestWrite(t *testing.T) {
	t.Chdir(t.TempDir())
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	expect := func(content string, mode os.FileMode) {
		t.Helper()
		data, err := os.ReadFile("file")
		must(err)
		info, err := os.Stat("file")
		must(err)
		entries, err := os.ReadDir(".")
		must(err)
		if string(data) != content || info.Mode() != mode || len(entries) != 2 {
			t.Errorf("got %q, mode %v and %v; want %q, mode %v and the file with its link", data, info.Mode(), entries, content, mode)
		}
	}
	must(Write("file", []byte("first")))
	must(os.Chmod("file", 0o640))
	must(os.Symlink("file", "link"))
	must(Write("link", []byte("second")))
	expect("second", 0o640)

	must(os.Chmod("file", 0o440))
	if Write("link", []byte("third")) == nil {
		t.Error("a read-only file was replaced")
	}
	expect("second", 0o440)
}
