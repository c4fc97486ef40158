package manifest

import (
	"fmt"
	"strings"
	"testing"
)

func TestGoKeysOfVersion1StillLoad(t *testing.T) {
	x := mustIndex(t, mustLoad(t, "../testdata/formats/manifest/v1-go-versions.yaml"))
	checkLookups(t, x, map[string]string{
		"example.com/acme/old:Open":         "example.com/acme/go-store:Open",
		"example.com/acme/old:List":         "example.com/acme/go-store:List manual",
		"example.com/acme/old:Legacy":       "removed",
		"example.com/acme/old/clients":      "example.com/acme/go-store/clients",
		"example.com/acme/old/client":       "",
		"example.com/acme/old/client/sub:F": "",
	})
	checkTargets(t, x, map[string]string{
		"example.com/acme/old:Open": "example.com/acme/go-store.Open, Go 1.20",
		"example.com/acme/old:Wait": "example.com/ptr.To[time.Duration], Go 1.18 and example.com/ptr@v1.2.0",
	})
	if name, ok := x.PackageName("example.com/acme/api/v1"); name != "v1" || !ok {
		t.Errorf("PackageName = %q, %v", name, ok)
	}
	if name, ok := x.PackageName("example.com/ptr"); ok {
		t.Errorf("PackageName guessed %q", name)
	}
}

func checkTargets(t *testing.T, x *index, want map[string]string) {
	t.Helper()
	for spec, want := range want {
		if move, _ := x.Lookup(symbolOf(spec)); move.Target()+", "+needs(move) != want {
			t.Errorf("%s goes to %s, %s; want %s", spec, move.Target(), needs(move), want)
		}
	}
}

func TestGoChains(t *testing.T) {
	x := mustIndex(t, mustParse(t, "m", withRows(Go,
		`from: "a:F", to: "b.org/b:F[int]", go: "1.21", needs: "b.org/b@v1.10.0"`,
		`from: "b.org/b:F", to: "b.org/b/c:F", go: "1.9", needs: "b.org/b@v1.9.0"`,
		`from: "a:G", to: "b.org/b:G", go: "1.9", needs: "b.org/b@v1.0.0"`,
		`from: "b.org/b:G", to: "c:G[ map[string]*k8s.io/api/core/v1.Pod,[2]int ]", go: "1.21"`,
		`from: "a:Twice", to: "a:G[int]"`,
	)))
	checkTargets(t, x, map[string]string{
		"a:F": "b.org/b/c.F[int], Go 1.21 and b.org/b@v1.10.0",
		"a:G": "c.G[map[string]*k8s.io/api/core/v1.Pod, [2]int], Go 1.21",
	})
	checkLookups(t, x, map[string]string{"a:Twice": "c:G manual"})
}

func TestKeptExemptsOnlyFromItsOwnManifest(t *testing.T) {
	first := mustParse(t, "first", withRows(Go, `from: "a/b", to: "c"`)+"kept: [a/b/stays]\n")
	checkLookups(t, mustIndex(t, first, mustParse(t, "later", withRows(Go, `from: "a", to: "z"`))), map[string]string{"a/b/stays": "z/b/stays"})
}

func TestGoFaults(t *testing.T) {
	row := withRows(Go, `from: "a", to: "b"`)
	cases := [][2]string{
		{withRows(Go, `from: "a:F", to: "b:F[int"`), `m:4: to: the type arguments lack`},
		{withRows(Go, `from: "a", to: "b[int]"`), `m:4: to: a package takes no type arguments`},
		{withRows(Go, `from: "a:F", to: "b:F[int]"`, `from: "a:F", to: "b:F[bool]"`), `m:5: a:F has two targets: b:F[bool] here`},
		{withRows(Go, `from: "a", to: "b", go: go1.21`), `m:4: go: "go1.21" is not a Go version`},
		{withRows(Go, `from: "a", go: "1.21"`), `m:4: "go" and "needs" describe the target`},
		{withRows(Go, `from: "a", to: "b.org/b", needs: "b.org/b@v1"`), `m:4: needs: "b.org/b@v1" is not a module with a full version`},
		{withRows(Go, `from: "a", to: "b.org/b", needs: "c.org/c@v1.0.0"`), `m:4: needs: the module c.org/c does not hold`},
		{withRows(Python, `from: "a", to: "b", go: "1.21"`), `m:4: "go" and "needs" are only for Go`},
		{withRows(Python, `from: "a", to: "b"`) + "packages: {a: b}", `m:5: "packages" is only for Go`},
		{row + "packages: [a]", `m:5: "packages" has the form`},
		{row + "packages: {a: go-b}", `m:5: packages: "go-b" is not the name`},
		{row + "packages: {a: b, a: c}", `m:5: packages: a is given twice`},
		{row + "kept: [\"a:F\"]", `m:5: a:F is kept here but its package moves on line 4`},
	}
	for _, args := range []string{"", "5", "int,", "a b", "int](0)[x", "int][x", "func()", "time.duration", "a\nb", "int/**/"} {
		cases = append(cases, [2]string{withRows(Go, fmt.Sprintf(`from: "a:F", to: %q`, "b:F["+args+"]")), fmt.Sprintf("m:4: to: %q is not a list of types", args)})
	}
	for _, c := range cases {
		_, err := Parse("m", []byte(c[0]))
		wantError(t, err, c[1])
	}
	_, err := Chain(mustParse(t, "one", row+"packages: {b: x}"), mustParse(t, "two", row+"packages: {b: y}"))
	wantError(t, err, "two:5: the package b has two names: y here, and x at one:5")
}

// needs returns the least versions of a move's target.
func needs(m Move) string {
	if m.MinGo == "" {
		return m.Needs
	}
	return strings.TrimSuffix("Go "+m.MinGo+" and "+m.Needs, " and ")
}
