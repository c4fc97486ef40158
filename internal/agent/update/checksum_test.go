package update

import (
	"os"
	"path/filepath"
	"testing"
)

func TestChecksumsAsSaved(t *testing.T) {
	dir := t.TempDir()
	for _, text := range []string{
		"\ufeff12  a\r\n", "34  \xe9\n12\t*./a", "#34 a\nSHA256 (a) = 12\n", "\xff\xfe1\x002\x00 \x00a\x00",
	} {
		if err := os.WriteFile(filepath.Join(dir, "checksums.txt"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if sum, _, err := checksumBeside(filepath.Join(dir, "a")); sum != "12" {
			t.Errorf("%q: got %q, %v", text, sum, err)
		}
	}
}
