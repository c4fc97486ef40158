package requirement

import (
	"slices"
	"strings"
	"testing"
)

var (
	bounded = []string{
		"a<2", "a <= 2", "a>=1,<2", "a (>=1, <2)", "a==1.*", "a~=1.4", "a===odd", "a==1!2.0rc1.post2.dev3+local.1",
		"a.b-c_d[x, y]==1", "a<2,", `a<2; (os_name=="nt" or 'x' not in sys_platform) and extra == 'a;b'`,
	}
	unbounded = []string{
		"a", "a[]", "a>1", "a!=2", "a>=1,!=2.*", `a>=1; python_version<"3.12"`, `a; sys_platform=="linux"`,
		`a; python_version~="3.11"`, "a @ https://example.com/a?v==1", `a@file:///a.whl ; os_name=="nt"`,
	}
	invalid = []string{
		"", "--index-url=x", "-e .", "./a", "a-", "a b", "a --pre", "a<2\n--pre", "a=1", "a==", "a>=1.*", "a~=1", "a<1+x",
		"a==1.*.2", "a>=1 <2", "a[x", "a[x,]", "a(<2", "a @", "a;", "a; os_name", `a; colour=="x"`, `a; os_name=="x`,
		`a; (os_name=="x"`, `a; os_name=="x")`, `a; os_name=="x" and`, `a; os_name not "x"`, "git+https://example.com/a",
	}
)

func TestParse(t *testing.T) {
	for _, text := range slices.Concat(bounded, unbounded, invalid) {
		r, err := Parse(text)
		if (err != nil) != slices.Contains(invalid, text) {
			t.Errorf("Parse(%q): error %v", text, err)
		} else if err == nil && r.Bounded() != slices.Contains(bounded, text) {
			t.Errorf("Parse(%q).Bounded() = %v", text, r.Bounded())
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range slices.Concat(bounded, unbounded, invalid) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, err := Parse(text)
		if err != nil {
			return
		}
		if !strings.HasPrefix(strings.TrimSpace(text), r.Name) || strings.IndexAny(r.Name, alphanumeric) != 0 {
			t.Fatalf("%q has the name %q, and could pass for an option", text, r.Name)
		}
		joint := " ; "
		if r.Marker != "" {
			joint = " and "
		}
		marked, err := Parse(text + joint + `python_version < "4"`)
		if err != nil || marked.Name != r.Name || marked.URL != r.URL || !slices.Equal(marked.clauses, r.clauses) {
			t.Fatalf("a marker changes %q from %+v to %+v, %v", text, r, marked, err)
		}
	})
}
