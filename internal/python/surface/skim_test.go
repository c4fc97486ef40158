package surface

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestBothWaysToMarkAgree(t *testing.T) {
	const alphabet = ".\nr(: aZ_9/\x00\x80\xae"
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		var block window
		for i := range block {
			block[i] = alphabet[random.IntN(len(alphabet))]
		}
		dots, others := markStarts(&block)
		if wantDots, wantOthers := markPortably(&block); dots != wantDots || others != wantOthers {
			t.Fatalf("%q: got %x and %x, want %x and %x", block, dots, others, wantDots, wantOthers)
		}
	}
}

// The skimmer reads words and blocks, so each kind of mention is tried at every place in a block, and at the end of a file.
func TestMentionsAtEveryOffset(t *testing.T) {
	for text, found := range map[string]func(*mentions) bool{
		"my_adapter.send(":   func(x *mentions) bool { return len(x.words.of(called, "send")) == blockSize },
		`hasattr(a, "send")`: func(x *mentions) bool { return len(x.words.of(tested, "send")) == blockSize },
		"f(a: Adapter":       func(x *mentions) bool { return len(x.words.of(annotated, "Adapter")) == blockSize },
		"class B(A):":        func(x *mentions) bool { return len(x.heirs["A"]) == blockSize },
		"app: App = Proxy(":  func(x *mentions) bool { return len(x.proxies["App"]) == blockSize },
		"self.send(":         func(x *mentions) bool { return x.words.of(called, "send") == nil && len(x.sources) == blockSize },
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
