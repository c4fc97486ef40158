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
	for text, want := range map[string]bool{"(a, b=1, c=2)": true, "(a, **kw)": true, "(a)": false, "(a, b)": false, "(x, b=1)": false, "(a, b=1, *, c)": false, "async (a, b=1)": false} {
		if other, _ := Parse(text); base.Within(other) != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}

func TestWithinTakesEveryCall(t *testing.T) {
	var signatures []Signature
	for _, start := range []string{"", "a", "a=1", "b", "a, b=1", "b, a=1", "a, /", "a=1, b=1"} {
		for _, middle := range []string{"", "*args", "*, c", "*, c=1", "*args, c=1"} {
			for _, end := range []string{"", "**kw"} {
				s, _ := Parse("(" + start + "," + middle + "," + end + ")")
				signatures = append(signatures, s)
			}
		}
	}
	within := 0
	for _, s := range signatures {
		for _, other := range signatures {
			for i := 0; i < 4*16 && s.Within(other); i++ {
				call := Call{Positional: i / 16}
				for bit, name := range []string{"a", "b", "c", "d"} {
					if i>>bit&1 == 1 {
						call.Keywords = append(call.Keywords, name)
					}
				}
				if within++; s.Refuses(call) == "" && other.Refuses(call) != "" {
					t.Fatalf("%s is called within %s, which refuses %s", s, other, call)
				}
			}
		}
	}
	if within <= 4*16*len(signatures) {
		t.Error("each is only within itself")
	}
}
