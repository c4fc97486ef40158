package shim

import (
	"bytes"
	"testing"
)

// FuzzBlocks tests that stripping leaves no block, and gives back the very file that a block was appended to.
func FuzzBlocks(f *testing.F) {
	s := Syntax{Comment: "#", Gap: 2}
	for _, src := range []string{"", "a = 1", "a = 1\r\n\r\n", "\uFEFFa\n"} {
		f.Add([]byte(src), "acme")
		f.Add(s.Append(s.Append([]byte(src), "one", "b = 2\n"), "two", "c = 3\n"), "one")
	}
	f.Fuzz(func(t *testing.T, src []byte, manifest string) {
		blocks, err := s.Blocks(src)
		if err != nil || manifest == "" {
			return
		}
		if len(blocks) == 0 {
			got, err := s.Strip(s.Append(append([]byte{}, src...), manifest, "x = 1\n"), Of(manifest))
			if err != nil || got == nil || !bytes.Equal(got, src) {
				t.Fatalf("%q came back as %q, %v", src, got, err)
			}
			return
		}
		stripped, err := s.Strip(src, func(Block) bool { return true })
		if left, _ := s.Blocks(stripped); err == nil && (len(left) > 0 || len(stripped) >= len(src)) {
			t.Fatalf("%q was stripped to %q", src, stripped)
		}
	})
}
