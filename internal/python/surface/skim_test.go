package surface

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The skimmer reads words and blocks, so each kind of mention is tried at every place in a block, and at the end of a file.
func TestMentionsAtEveryOffset(t *testing.T) {
	for text, found := range map[string]func(*mentions) bool{
		"my_adapter.send(":   func(x *mentions) bool { return len(x.callers.of("send")) == blockSize },
		`hasattr(a, "send")`: func(x *mentions) bool { return len(x.asked.of("send")) == blockSize },
		"f(a: Adapter":       func(x *mentions) bool { return len(x.annotations.of("Adapter")) == blockSize },
		"class B(A):":        func(x *mentions) bool { return len(x.heirs["A"]) == blockSize },
		"app: App = Proxy(":  func(x *mentions) bool { return len(x.proxies["App"]) == blockSize },
		"self.send(":         func(x *mentions) bool { return len(x.callers) == 0 && len(x.sources) == blockSize },
	} {
		dir := t.TempDir()
		for i := range blockSize {
			if err := os.WriteFile(filepath.Join(dir, strings.Repeat("m", i+1)+".py"), []byte(strings.Repeat("\n", i)+text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if !found(OpenPython(dir).mentionsIn("m")) {
			t.Errorf("%q is indexed wrongly", text)
		}
	}
}
