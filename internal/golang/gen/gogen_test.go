package gen

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/golang/surface"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// tree maps a package's folder to its source after the package clause. The key "go.mod" replaces the module path m.io.
type tree map[string]string

func (src tree) read(t *testing.T) *surface.Go {
	t.Helper()
	root := t.TempDir()
	for dir, text := range src {
		if dir == "go.mod" {
			continue
		}
		if err := os.MkdirAll(filepath.Join(root, dir), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(root, dir, "x.go"), []byte("package "+path.Base(dir)+"\n"+text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	module := src["go.mod"]
	if module == "" {
		module = "m.io"
	}
	got, err := surface.ReadGo(root, module, false)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

const (
	useB   = "import \"m.io/b\"\n"
	old    = "// Deprecated: use b.\n"
	fields = " struct { Name string; Size int; Tags []string }\n"
	sum    = "(xs []int) int { total := 0; for _, x := range xs { if x > 0 { total += x * x } }; return total }\n"
	join   = "(parts []string) (s string) { for _, p := range parts { s += p + \"/\" }; return }\n"
	reads  = "(id int) bool { for _, user := range users { if user == id && id > 0 { return true } }; return false }\n"
	stay   = "func Stay() {}\n"
)

func TestGenerate(t *testing.T) {
	for _, tc := range []struct {
		name          string
		before, after tree
		want          []string // rows without "m.io/"; "!" marks a manual one
	}{
		{"forwarders in the new version",
			tree{"a": stay + "type T" + fields + "type D" + fields + "const C = 1\nvar ErrX error\nvar V = 2\nfunc F" + sum},
			tree{"b": "type U" + fields + "type E" + fields + "const C = 1\nvar ErrX error\nvar V = 2\nfunc G" + sum,
				"a": useB + stay + "type T = b.U\n" + old + "type D b.E\nconst C = b.C\nvar ErrX = b.ErrX\nvar V = b.V\nfunc F(n []int) int { return b.G(n) }"},
			[]string{"a:C b:C", "a:D b:E", "a:ErrX b:ErrX", "a:F b:G", "a:T b:U", "a:V b:V!"}},
		{"forwarders in the old version",
			tree{"a": useB + stay + "type T = b.U\nconst Default = b.Fast\ntype Push b.U", "b": "type U" + fields + "const Fast = 1"},
			tree{"a": stay, "b": "type U" + fields + "const Fast = 1"},
			[]string{"a:Default ", "a:Push ", "a:T b:U"}},
		{"inline marks",
			tree{"a": "func F(x int32) *int32 { return &x }\nfunc G() {}\nfunc H(n int) {}"},
			tree{"b": "func To[T any](x T) *T { return &x }", "a": useB + "//go:fix inline\nvar F = b.To[int32]\n//go:fix inline\nfunc G() { H(1) }\nfunc H(n int) {}"},
			[]string{"a:F b:To[int32]", "a:G a:H!"}},
		{"a defined type that is still in use",
			tree{"a": "type D" + fields + "func Use(D) {}"},
			tree{"a": useB + old + "type D b.D\nfunc Use(D) {}", "b": "type D" + fields},
			[]string{"a:D b:D!"}},
		{"delegation is no move",
			tree{"a": "func F" + sum + "type T" + fields, "b": "func G" + sum},
			tree{"a": useB + "import \"m.io/internal/c\"\nfunc F(n []int) int { return b.G(n) }\ntype T = c.T", "b": "func G" + sum, "internal/c": "type T" + fields},
			nil},
		{"an alias that only changes its target",
			tree{"a": useB + "type T = b.U", "b": "type U int"},
			tree{"a": useB + "type T = b.V", "b": "type U int\ntype V int"},
			nil},
		{"an alias takes over",
			tree{"a": stay + "type T int", "b": "import \"m.io/a\"\ntype U = a.T"},
			tree{"a": stay, "b": "type U int"},
			[]string{"a:T b:U"}},
		{"a name alone is nothing",
			tree{"a": stay + "func F" + sum + "const Max = 1"},
			tree{"a": stay, "b": "func F" + join + "const Max = 2"},
			[]string{"a:F ", "a:Max "}},
		{"bodies",
			tree{"a": stay + "func F" + sum + "type ImageOptions" + fields + "const Max = 1"},
			tree{"a": stay + "func Squares" + sum, "image": "type Options" + fields, "net": "type Options" + fields + "const Max = 1"},
			[]string{"a:F a:Squares", "a:ImageOptions image:Options", "a:Max net:Max!"}},
		{"two equal targets",
			tree{"a": stay + "func F" + sum},
			tree{"a": stay, "b": "func F" + sum, "c": "func F" + sum},
			[]string{"a:F b:F!"}},
		{"changed shapes",
			tree{"a": stay + "func F" + sum + "type T" + fields + "func New(t T) *T { return &t }"},
			tree{"a": stay, "b": "func F" + strings.Replace(sum, "xs []int", "xs []int, n int", 1) + "type T" + strings.Replace(fields, "int", "int64", 1) + "func New(t T) *T { return &t }"},
			[]string{"a:F b:F!", "a:New b:New!", "a:T b:T!", "b:T.Size has changed, needs a change by hand"}},
		{"an equal body with its own state",
			tree{"a": stay + "var users []int\nfunc Allowed" + reads},
			tree{"a": stay + "var users []int", "b": "var users []int\nfunc Banned" + reads},
			[]string{"a:Allowed b:Banned!"}},
		{"state that moves along",
			tree{"a": stay + "var users []int\nfunc F" + reads}, tree{"a": stay, "b": "var users []int\nfunc F" + reads},
			[]string{"a:F b:F"}},
		{"a helper that differs, in good company",
			tree{"a": stay + "const limit = 1\nvar users = []int{limit}\nfunc F" + reads + "func J" + join},
			tree{"a": stay, "b": "const limit = 2\nvar users = []int{limit}\nfunc F" + reads + "func J" + join},
			[]string{"a:F b:F!", "a:J b:J"}},
		{"another package under the same name",
			tree{"a": "import \"math/rand\"\n" + stay + "func F" + strings.Replace(sum, "x * x", "rand.Int()", 1)},
			tree{"a": stay, "b": "import \"crypto/rand\"\nfunc F" + strings.Replace(sum, "x * x", "rand.Int()", 1)},
			[]string{"a:F b:F!"}},
		{"a like body alone",
			tree{"a": stay + "func F" + sum}, tree{"a": stay, "b": "func F" + strings.Replace(sum, ">", "<", 1)},
			[]string{"a:F b:F!"}},
		{"constants of a package that moved",
			tree{"a": "func F" + sum + "const (A K = iota; B; C)\ntype K int\nfunc (K) m() {}"},
			tree{"b": "func F" + sum + "const (A K = iota; C; B)\ntype K int"},
			[]string{"a b", "a:B b:B!", "a:C b:C!"}},
		{"a package and its exceptions",
			tree{"a": "func F" + sum + "type T" + fields + "const Gone = 1", "a/along": "func J" + join, "a/stays": stay, "a/dead": "var X = 1"},
			tree{"b": "func F" + sum + "type T" + fields, "b/along": "func J" + join, "a/stays": stay, "a/fresh": "var Y bool"},
			[]string{"a b", "a:Gone ", "a/dead ", "kept a/fresh", "kept a/stays"}},
		{"a folder named like a major version",
			tree{"a": "func F" + sum, "a/v2": "func J" + join}, tree{"b": "func F" + sum, "b/v2": "func J" + join},
			[]string{"a b", "a/v2 b/v2"}},
		{"a package of forwarders",
			tree{"a": "type T" + fields}, tree{"a": useB + "type T = b.T", "b": "type T" + fields},
			[]string{"a b"}},
		{"a major version",
			tree{"a": "func F" + sum + "func J(v interface{}) {}", "b": stay},
			tree{"go.mod": "m.io/v2", "a": "func F" + strings.Replace(sum, "xs []int", "xs []int, o ...bool", 1) + "func J(v any) {}", "b": stay},
			[]string{"m.io v2"}},
		{"two modules with little in common",
			tree{"a": "func F" + sum + "type Flag" + fields + "const Gone = 1"},
			tree{"go.mod": "n.io", "a": "func F" + join + "type base[T any]" + fields + "type Flag = base[string]"},
			[]string{"m.io n.io", "a:F n.io/a:F!", "a:Flag n.io/a:Flag!", "a:Gone "}},
		{"wrappers that only convert",
			tree{"a": "type D int\nfunc F(d D) D { return d }\nfunc G(n int32) {}\nfunc H(n int) {}"},
			tree{"b": "type D int\nfunc F(d D) D { return d }\nfunc G(n int64) {}\nfunc H(n int) {}\nfunc Abs(n int) int { return n }",
				"a": useB + old + "type D b.D\n" + old + "func F(d D) D { return D(b.F(b.D(d))) }\n" +
					old + "func G(n int32) { b.G(int64(n)) }\n" + old + "func H(n int) { b.H(b.Abs(n)) }"},
			[]string{"a:D b:D", "a:F b:F", "a:G b:G!"}},
		{"members",
			tree{"a": "type C struct { Subcommands []*C; Url string; Secure bool; Size int }\nfunc (C) Sum" + sum + "func (C) Verify() {}\n" +
				"type I interface { Get() }\ntype P struct { Name string }"},
			tree{"go.mod": "m.io/v2", "a": "type C struct { Commands []*C; URL string; Insecure bool; Size int64 }\nfunc (C) Total" + sum +
				"type I interface { Get(); Put(int) }\ntype P struct { base }"},
			[]string{"m.io v2", "a:I v2/a:I!", "a:P v2/a:P!", "v2/a:C.Secure was removed", "v2/a:C.Size has changed, needs a change by hand",
				"v2/a:C.Subcommands was renamed to Commands", "v2/a:C.Sum was renamed to Total", "v2/a:C.Url was renamed to URL",
				"v2/a:C.Verify was removed", "v2/a:I.Put must now be defined by every implementation"}},
		{"a broken file hides no removal", tree{"a": "func F" + sum}, tree{"a": "func F("}, nil},
		{"a cycle of aliases",
			tree{"a": stay + "type A = B\ntype B = A"}, tree{"a": stay},
			[]string{"a:A ", "a:B "}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			before, after := tc.before.read(t), tc.after.read(t)
			text := Generate(before, after).YAML()
			m, err := manifest.Parse("moves.yaml", text)
			if err != nil {
				t.Fatalf("%v\n%s", err, text)
			}
			if got := rows(m); !slices.Equal(got, tc.want) {
				t.Errorf("rows %q, want %q\n%s", got, tc.want, text)
			}
			if again := Generate(before, after).YAML(); !bytes.Equal(again, text) {
				t.Errorf("a second run gave\n%s\nand the first\n%s", again, text)
			}
			if same := Generate(after, after); len(same.Moves)+len(same.Changes) > 0 {
				t.Errorf("a tree differs from itself:\n%s", same.YAML())
			}
			checkTargets(t, m, before, after)
		})
	}
}

func rows(m *manifest.Manifest) (rows []string) {
	for _, move := range moveset.Sorted(m) {
		row := move.From.Spec() + " " + move.To.Spec()
		if move.TypeArgs != "" {
			row += "[" + move.TypeArgs + "]"
		}
		if move.Manual {
			row += "!"
		}
		if move.Evidence == "" {
			row += " without evidence"
		}
		rows = append(rows, strings.ReplaceAll(row, "m.io/", ""))
	}
	for _, c := range moveset.SortedChanges(m) {
		rows = append(rows, strings.TrimPrefix(c.Of.Spec(), "m.io/")+" "+strings.Join(moveset.Facts(c), ", "))
	}
	for _, sym := range m.Kept {
		rows = append(rows, "kept "+strings.TrimPrefix(sym.Module, "m.io/"))
	}
	return rows
}

// checkTargets requires that every old name resolves to a removal or to a name that exists.
func checkTargets(t *testing.T, m *manifest.Manifest, before, after *surface.Go) {
	t.Helper()
	set, err := manifest.Chain(m)
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range declarations(before) {
		now := d.Symbol
		if move, ok := moveset.For(set, manifest.Go).Lookup(now); ok {
			now = move.To
		}
		if !now.IsZero() && after.Decl(now) == nil && len(after.Unread) == 0 {
			t.Errorf("%s resolves to %s, which does not exist", d.Symbol, now)
		}
	}
}

// TestWorkIsLinear moves many packages that all have the same names.
func TestWorkIsLinear(t *testing.T) {
	work := func(packages int) float64 {
		before, after := tree{}, tree{}
		for i := range packages {
			src := fmt.Sprintf("type Config struct { Name string; Only%[1]d int }\nfunc New(n int) *Config { return &Config{Only%[1]d: n + %[1]d} }\n", i)
			before[fmt.Sprint("old", i)], after[fmt.Sprint("fresh", i)] = src, src
		}
		was, is := before.read(t), after.read(t)
		var start, end runtime.MemStats
		runtime.ReadMemStats(&start)
		m := Generate(was, is)
		runtime.ReadMemStats(&end)
		for _, move := range m.Moves {
			if move.From.Name == "" && move.To.Module != strings.Replace(move.From.Module, "old", "fresh", 1) || move.Manual || len(m.Moves) != packages {
				t.Fatalf("%d rows for %d packages, among them %s", len(m.Moves), packages, move)
			}
		}
		return float64(end.TotalAlloc - start.TotalAlloc)
	}
	if ratio := work(600) / work(60); ratio > 15 {
		t.Errorf("ten times the packages take %.0f times the memory", ratio)
	}
}
