//go:build unix

package disk

import (
	"errors"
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

func TestCreateAndUnshareLoseNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(Create("file", []byte("old")), os.Chmod("file", 0o640), os.Link("file", "cache")); err != nil {
		t.Fatal(err)
	}
	if err := Create("file", []byte("new")); !errors.Is(err, ErrChanged) {
		t.Errorf("creating over a file: %v", err)
	}
	if err := Unshare("file", []byte("stale")); !errors.Is(err, ErrChanged) {
		t.Errorf("unsharing a changed file: %v", err)
	}
	if err := errors.Join(Unshare("file", []byte("old")), Replace("file", []byte("old"), []byte("new"))); err != nil {
		t.Fatal(err)
	}
	cache, _ := os.ReadFile("cache")
	entries, _ := os.ReadDir(".")
	if info, err := os.Stat("file"); err != nil || info.Mode() != 0o640 || string(cache) != "old" || len(entries) != 2 {
		t.Errorf("the file is %v (%v), the cache holds %q, and the folder %v", info, err, cache, entries)
	}
}
