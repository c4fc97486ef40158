package report

import (
	"fmt"
	"slices"
	"strings"
)

// The outcomes of the calls on an adapter or provider. The values are a public contract.
const (
	Works        = "works"
	Breaks       = "breaks the contract"
	Fails        = "fails"
	NeedsService = "needs its service"
	Inconclusive = "inconclusive"
)

// Extension is how an adapter or provider took the calls that Hermes makes on its kind.
type Extension struct {
	Point string `json:"point"`
	Name  string `json:"name"`
	// Outcome is Breaks or Fails if a call's is, and else that of the first call that did not work.
	Outcome string `json:"outcome"`
	Calls   []Call `json:"calls"`
}

// Call is one of those calls. File is relative to the plugin.
type Call struct {
	Call    string `json:"call"`
	Outcome string `json:"outcome"`
	Reason  string `json:"reason,omitempty"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
}

// NewExtension gives an adapter or provider the outcome of its calls.
func NewExtension(point, name string, calls []Call) Extension {
	x := Extension{point, name, Works, calls}
	if i := slices.IndexFunc(calls, func(c Call) bool { return c.Outcome != Works }); i >= 0 {
		x.Outcome = calls[i].Outcome
	}
	for _, outcome := range []string{Fails, Breaks} {
		if slices.ContainsFunc(calls, func(c Call) bool { return c.Outcome == outcome }) {
			x.Outcome = outcome
		}
	}
	return x
}

// Method returns the name of what was called.
func (c Call) Method() string {
	method, _, _ := strings.Cut(c.Call, "(")
	return method
}

// String says what went wrong, and where.
func (c Call) String() string {
	if c.File == "" {
		return c.Call + ": " + c.Reason
	}
	return fmt.Sprintf("%s: %s (%s:%d)", c.Call, c.Reason, c.File, c.Line)
}

// Extensions prints each one's outcome with the calls that worked, or else the first that is the reason.
func (p *Printer) Extensions(all []Extension) {
	for _, x := range all {
		var methods []string
		for _, c := range x.Calls {
			methods = append(methods, c.Method())
		}
		detail := "called " + strings.Join(methods, ", ")
		if x.Outcome != Works {
			detail = x.Calls[slices.IndexFunc(x.Calls, func(c Call) bool { return c.Outcome == x.Outcome })].String()
		}
		color := map[string]Color{Works: Green, Breaks: Red, Fails: Red, NeedsService: Yellow, Inconclusive: Yellow}[x.Outcome]
		p.Line("  ", x.Point, " ", Escape(x.Name), ": ", p.Paint(color, x.Outcome))
		p.Wrapped(Indent, Indent, Escape(detail))
	}
}

// Caveat says what a trial has not shown, with or without calls on adapters and providers.
func Caveat(called bool) string {
	if called {
		return "Adapters and providers were called with made-up input and no network; no other tool or hook was run."
	}
	return TrialCaveat
}
