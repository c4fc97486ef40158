package template

import (
	"path"
	"strings"
	"testing"
)

func TestExpand(t *testing.T) {
	for _, c := range []struct{ lang, template, receiver, args, want string }{
		{"go", "$f({context}.TODO(), $*)", "", "a;xs...", "F(context.TODO(), a, xs...)"},
		{"go", "$f({context}.TODO(), $*)", "", "", "F(context.TODO())"},
		{"go", "$f($*, nil)", "", "", "F(nil)"},
		{"go", "$f($*, nil)", "", "xs...", "error: would not parse"},
		{"go", "{slices}.Collect($f($1))", "", "a + b", "slices.Collect(F(a + b))"},
		{"go", "$1.Len() == 0", "", "*p", "((*p).Len() == 0)"},
		{"go", "$f(&{a.org/b}.Opts{Size: $1})", "", "3", "F(&b.Opts{Size: 3})"},
		{"go", "$1.Add($0)", "r", "x.y()", "x.y().Add(r) reordered"},
		{"go", "$0.Conn().Close()", "", "", "error: no receiver"},
		{"go", "$f($2)", "", "a;b", "F(b) reordered"},
		{"python", "$f($2, key=$1)", "", "a;b", "F(b, key=a) reordered"},
		{"python", "$f($1, key=$2, $*)", "r", "a;b;c=1", "F(a, key=b, c=1)"},
		{"python", "$f($1, 0)", "", "x for x in y", "F((x for x in y), 0)"},
		{"python", "not $f($*)", "", "a", "(not F(a))"},
		{"python", "$f($1)", "", "a;b", "error: this one has 2"},
		{"python", "$f($1)", "", "*a", "error: by position"},
		{"python", "$f($1)", "", "a=1", "error: by position"},
		{"python", "$f(key=$1, $*)", "", "a;b", "error: follow a keyword"},
		{"python", "$f($*, 1)", "", "a=1", "error: follow a keyword"},
		{"python", "$f($*, key=1)", "", "key=2", "error: already has"},
		{"python", "$f($*, key=1)", "", "**k", "error: may already"},
	} {
		template, err := Parse(c.lang, c.template)
		if err != nil {
			t.Errorf("%s: %v", c.template, err)
			continue
		}
		call := Call{Callee: "F", Receiver: c.receiver, Package: path.Base}
		for _, text := range strings.FieldsFunc(c.args, func(r rune) bool { return r == ';' }) {
			arg := Arg{Text: text, Spread: c.lang == "python" && text[0] == '*' || strings.HasSuffix(text, "...")}
			if keyword, _, ok := strings.Cut(text, "="); ok {
				arg.Keyword = keyword
			}
			call.Args = append(call.Args, arg)
		}
		got, err := template.Expand(call)
		if !got.InOrder {
			got.Text += " reordered"
		}
		if cause, fails := strings.CutPrefix(c.want, "error: "); fails != (err != nil) || fails && !strings.Contains(err.Error(), cause) || !fails && got.Text != c.want {
			t.Errorf("%s with (%s) gave %q, %v; want %s", c.template, c.args, got.Text, err, c.want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	shared := []string{"", "$f(", "$f($1, $1)", "$f($0)", "$f(); $1", "$f()\n", "$f($1 $2)", "$x", "$*", "($*)", "$f($* + 1)", "$1.$2", "os.Exit(1)", `$f("a)`, "$f() // a", "$f() # a", "$1, $2"}
	for lang, own := range map[string][]string{
		"go":     {"func() {}", "$f(/* a */)", "{../a}.B", "$f(a=1)"},
		"python": {"$f(a=1, 2)", "$f(a=1, a=2)", "$f(class=1)", "$1.__class__", "lambda: 1", "{os}.sep", "$f(f'a')", "eval($1)"},
	} {
		for _, text := range append(own, shared...) {
			if _, err := Parse(lang, text); err == nil {
				t.Errorf("%s: %q was accepted", lang, text)
			}
		}
	}
}
