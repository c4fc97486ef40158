// Package signature models how a Python function may be called, and how it is.
//
// Both have a text, which manifests hold: "async (a, /, b=1, *, c=..., **rest)" and "await (_, _, c=_)".
package signature

import (
	"fmt"
	"go/token"
	"slices"
	"strings"
)

// A Signature lists the parameters of a function, without the receiver of a method.
type Signature struct {
	Async  bool
	Params []Param
	// Args and Keywords say that it takes any further positional or keyword arguments.
	Args, Keywords bool
}

// A Param is one named parameter.
type Param struct {
	Name               string
	ByPosition, ByName bool
	// Default is "" if it is required, a literal such as None, False or 3, or else "...".
	Default string
}

// A Call is the shape of some arguments.
type Call struct {
	Awaited    bool
	Positional int
	Keywords   []string
	// Open says that there may be more, as after a star.
	Open bool
}

// Named returns the index of the parameter with a name, or -1.
func (s Signature) Named(name string) int {
	return slices.IndexFunc(s.Params, func(p Param) bool { return p.Name == name })
}

// At returns the name of the parameter that gets the positional argument i, or "".
func (s Signature) At(i int) string {
	if i < len(s.Params) && s.Params[i].ByPosition {
		return s.Params[i].Name
	}
	return ""
}

// Unknown returns the keywords of a call that no parameter takes.
func (s Signature) Unknown(c Call) []string {
	return slices.DeleteFunc(slices.Clone(c.Keywords), func(name string) bool {
		i := s.Named(name)
		return s.Keywords || i >= 0 && s.Params[i].ByName
	})
}

// Refuses says why a call would raise TypeError, as in "takes no keyword x", or returns "".
func (s Signature) Refuses(c Call) string {
	if unknown := s.Unknown(c); len(unknown) > 0 {
		return "takes no keyword " + strings.Join(unknown, " or ")
	}
	if c.Positional > 0 && s.At(c.Positional-1) == "" && !s.Args {
		return fmt.Sprintf("does not take %d by position", c.Positional)
	}
	for i, p := range s.Params {
		placed, named := p.ByPosition && i < c.Positional, p.ByName && slices.Contains(c.Keywords, p.Name)
		if placed && named {
			return "gets " + p.Name + " twice"
		} else if !placed && !named && p.Default == "" && !c.Open {
			return "needs an argument for " + p.Name
		}
	}
	return ""
}

// Within reports whether other plainly takes every call that s takes:
// it has the same parameters in the same places, takes the rest by name, and needs no more.
func (s *Signature) Within(other Signature) bool {
	if s == nil || s.Async != other.Async || s.Args && !other.Args || s.Keywords && !other.Keywords {
		return false
	}
	for i, p := range s.Params {
		if j := other.Named(p.Name); p.ByPosition && other.At(i) != p.Name || j < 0 && !other.Keywords || j >= 0 && p.ByName != other.Params[j].ByName {
			return false
		}
	}
	for i, p := range other.Params {
		// What s gathers under a star may land in p, which may then be given twice.
		if j := s.Named(p.Name); p.Default == "" && (j < 0 || s.Params[j].Default != "") || s.Args && p.ByPosition && s.At(i) == "" {
			return false
		}
	}
	return true
}

func (s Signature) String() string {
	var parts []string
	starred := false
	star := func() {
		if s.Args && !starred {
			parts, starred = append(parts, "*args"), true
		}
	}
	for i, p := range s.Params {
		if !p.ByPosition {
			if star(); !starred {
				parts, starred = append(parts, "*"), true
			}
		}
		parts = append(parts, strings.TrimSuffix(p.Name+"="+p.Default, "="))
		if !p.ByName && (i+1 == len(s.Params) || s.Params[i+1].ByName) {
			parts = append(parts, "/")
		}
	}
	if star(); s.Keywords {
		parts = append(parts, "**kwargs")
	}
	return enclose(s.Async, "async ", parts)
}

func (c Call) String() string {
	parts := slices.Repeat([]string{"_"}, c.Positional)
	for _, name := range c.Keywords {
		parts = append(parts, name+"=_")
	}
	if c.Open {
		parts = append(parts, "**_")
	}
	return enclose(c.Awaited, "await ", parts)
}

func enclose(marked bool, mark string, parts []string) string {
	if !marked {
		mark = ""
	}
	return mark + "(" + strings.Join(parts, ", ") + ")"
}

// split is the reverse of enclose.
func split(text, mark string) (parts []string, marked, ok bool) {
	text, marked = strings.CutPrefix(strings.TrimSpace(text), mark)
	text, opens := strings.CutPrefix(strings.TrimSpace(text), "(")
	text, closes := strings.CutSuffix(text, ")")
	for part := range strings.SplitSeq(text, ",") {
		if part = strings.TrimSpace(part); part != "" {
			parts = append(parts, part)
		}
	}
	return parts, marked, opens && closes
}

func isName(text string) bool { return token.IsIdentifier(text) || token.IsKeyword(text) }

// Literal returns a default value as a [Param] holds it. Only what is safe to write into any file is kept.
func Literal(text string) string {
	if slices.Contains([]string{"None", "True", "False", `""`, "''"}, text) || text == "0" || text != "" && text[0] != '0' && strings.Trim(text, "0123456789") == "" {
		return text
	}
	return "..."
}

// Parse reads the text of a Signature.
func Parse(text string) (s Signature, err error) {
	parts, async, ok := split(text, "async")
	s.Async = async
	byPosition := true
	for _, part := range parts {
		name, value, optional := strings.Cut(part, "=")
		switch name = strings.TrimSpace(name); {
		case name == "/":
			for i := range s.Params {
				s.Params[i].ByName = false
			}
		case strings.HasPrefix(name, "**"):
			s.Keywords = true
		case strings.HasPrefix(name, "*"):
			s.Args, byPosition = name != "*", false
		default:
			p := Param{Name: name, ByPosition: byPosition, ByName: true}
			if optional {
				p.Default = Literal(strings.TrimSpace(value))
			}
			ok = ok && isName(name) && s.Named(name) < 0
			s.Params = append(s.Params, p)
		}
	}
	if !ok {
		return Signature{}, fmt.Errorf("%q is not a list of parameters; write it without types, as in \"async (a, b=None, *, c=...)\"", text)
	}
	return s, nil
}

// ParseCall reads the text of a Call.
func ParseCall(text string) (c Call, err error) {
	parts, awaited, ok := split(text, "await")
	c.Awaited = awaited
	for _, part := range parts {
		switch name, _, named := strings.Cut(part, "="); {
		case named:
			c.Keywords = append(c.Keywords, strings.TrimSpace(name))
			ok = ok && isName(strings.TrimSpace(name))
		case part[0] == '*':
			c.Open = true
		default:
			c.Positional++
		}
	}
	if !ok {
		return Call{}, fmt.Errorf("%q is not a list of arguments; write it as in \"await (_, _, key=_)\"", text)
	}
	return c, nil
}
