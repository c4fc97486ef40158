package signature

import "testing"

func TestRefuses(t *testing.T) {
	for _, c := range [][3]string{
		{"async (a, /, b=1, *, c=..., **kwargs)", "await (_, c=_, other=_)", ""},
		{"(a, *args, b=None)", "(_, _, _)", ""},
		{"()", "(again=_)", "takes no keyword again"},
		{"(a, /)", "(a=_)", "takes no keyword a"},
		{"(a, *, b=False)", "(_, _)", "does not take 2 by position"},
		{"(a, b)", "(_, a=_)", "gets a twice"},
		{"(a, b)", "(_)", "needs an argument for b"},
		{"(a, b)", "(_, **_)", ""},
	} {
		s, errSignature := Parse(c[0])
		call, errCall := ParseCall(c[1])
		if errSignature != nil || errCall != nil || s.String() != c[0] || call.String() != c[1] || s.Refuses(call) != c[2] {
			t.Errorf("%q: got %q, %q, %q, %v, %v", c, s, call, s.Refuses(call), errSignature, errCall)
		}
	}
}

func TestBadText(t *testing.T) {
	for _, text := range []string{"", "a, b", "(a: int)", "(a, a)", "(a b=1)"} {
		if s, err := Parse(text); err == nil {
			t.Errorf("%q is read as %q", text, s)
		}
	}
	if s, _ := Parse("(a=exit())"); s.Params[0].Default != "..." {
		t.Errorf("code is kept as a default: %q", s)
	}
}

func TestWithin(t *testing.T) {
	base, _ := Parse("(a, *, b=None)")
	for text, want := range map[string]bool{"(a, b=1, c=2)": true, "(a)": false, "(a, b)": false, "(x, b=1)": false, "(a, b=1, *, c)": false, "async (a, b=1)": false} {
		if other, _ := Parse(text); base.Within(other) != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}
