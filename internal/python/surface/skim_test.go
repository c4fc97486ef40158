package surface

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestBothWaysToMarkAgree(t *testing.T) {
	pieces := []string{".", "\n", "tr(", "t", "r(", ": ", ":", " ", "a", "Z", "_", "9", "/", "\x00", "\x80", "\xae"}
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 500 {
		var text []byte
		for len(text) < pageSize+lookahead {
			text = append(text, pieces[random.IntN(len(pieces))]...)
		}
		if round == 0 {
			text = bytes.Repeat([]byte(".a"), len(text)) // the most that there can be
		}
		var got, want marking
		size := pageSize - round*7
		if n, m := markPage(text, size, &got), markPortably(text, size, &want); m == 0 || !slices.Equal(got[:n], want[:m]) {
			t.Fatalf("%q: got %v, want %v", text, got[:n], want[:m])
		}
	}
}

// The skimmer reads words and blocks, so each kind of mention is tried at every place in a block, across the end of a page, and at the end of a file.
func TestMentionsAtEveryOffset(t *testing.T) {
	for text, found := range map[string]func(*mentions) bool{
		"my_adapter.send(":   func(x *mentions) bool { return len(x.words.of(called, "send")) == blockSize },
		`hasattr(a, "send")`: func(x *mentions) bool { return len(x.words.of(tested, "send")) == blockSize },
		"f(a: Adapter":       func(x *mentions) bool { return len(x.words.of(annotated, "Adapter")) == blockSize },
		"mail.outbox = []":   func(x *mentions) bool { return len(x.words.of(stored, "outbox")) == blockSize },
		"A.x, b = 1, 2":      func(x *mentions) bool { return len(x.words.of(storedOnClass, "x")) == blockSize },
		"async def f(":       func(x *mentions) bool { return len(x.words.of(defined, "f")) == blockSize },
		"try:\n\n  b = 1":    func(x *mentions) bool { return len(x.words.of(defined, "b")) == blockSize },
		"class B(A):":        func(x *mentions) bool { return len(x.heirs["A"]) == blockSize },
		"app: App = Proxy(":  func(x *mentions) bool { return len(x.proxies["App"]) == blockSize },
		"self.send(": func(x *mentions) bool {
			return x.words.of(called, "send") == nil && len(x.words.of(calledOnSelf, "send")) == blockSize
		},
	} {
		dir := t.TempDir()
		for i := range blockSize {
			if err := os.WriteFile(filepath.Join(dir, strings.Repeat("m", i+1)+".py"), []byte(strings.Repeat("\n", pageSize-blockSize/2+i)+text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if !found(OpenPython(dir).mentionsIn("m")) {
			t.Errorf("%q is indexed wrongly", text)
		}
	}
}

func TestSkimmingStopsAnywhere(t *testing.T) {
	const text = "\ufeffasync def f(a: b.C):\n  getattr(a, 'b').c = 1\nif x:\n\tclass D(E): pass\ng: H = i\n"
	s := skimmer{mentions: OpenPython(t.TempDir()).mentionsIn("m")}
	for end := range len(text) + 1 {
		s.skim(Source{}, []byte(text[:end]))
	}
	s.words.close()
	for name, last := range map[string]string{"f": "f(", "D": "D(", "g": "g:"} {
		if got, want := len(s.words.of(defined, name)), len(text)-strings.Index(text, last)-1; got != want {
			t.Errorf("%s is defined in %d beginnings of the text, want %d", name, got, want)
		}
	}
}
