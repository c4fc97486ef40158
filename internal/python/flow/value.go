// Package flow works out which module a Python expression stands for.
//
// It follows imports, assignments, getter functions, arguments, attributes of
// self and the project's other files, on demand and without running anything.
// An answer lists everything the expression may be, and holds an Unknown where
// the trail ends, so a caller can tell "may be this module" from "is this module".
package flow

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// Kind is the sort of thing that a Value is.
type Kind uint8

// The kinds of value.
const (
	Unknown  Kind = iota
	None          // the constant None
	Path          // what the dotted path in Text imports: a module or something in one
	Str           // the string in Text
	Stub          // a hand-made stand-in for the module in Text
	Func          // the function defined by Node
	Instance      // the class defined by Node, or an object of it
	Sequence      // the tuple, list or set written out by Node
	Mapping       // the dictionary written out by Node
	importer      // a function that imports the module named by its first argument
)

// Via records how a value got to where it is used.
type Via uint8

// The routes.
const (
	// MayBeReplaced marks a value that code out of sight may replace: an argument or an attribute.
	MayBeReplaced Via = 1 << iota
	// HasSideEffects marks the result of a call that does more than import it.
	HasSideEffects
	// Starred marks a name that another file of the project has from a star import.
	Starred
)

// Value is one thing that an expression may be.
type Value struct {
	Kind Kind
	Via  Via
	Text string
	Node syntax.Node
}

// Values is everything that an expression may be, in source order.
type Values []Value

// maxValues bounds a Values, so that no input makes the analysis blow up.
const maxValues = 64

// onlyUnknown backs the most common answer, which no one changes in place.
var onlyUnknown [1]Value

func unknown() Values { return onlyUnknown[:] }

func pathValue(path string, via Via) Values { return Values{{Kind: Path, Text: path, Via: via}} }

// union returns vs with more added. It never writes to either's memory, as results are shared.
func (vs Values) union(more Values) Values {
	if len(vs) == 0 {
		return more
	}
	vs = slices.Clip(vs)
	for _, v := range more {
		if len(vs) >= maxValues {
			v = Value{}
		}
		if !slices.Contains(vs, v) {
			vs = append(vs, v)
		}
	}
	return vs
}

// with returns a copy in which every value carries via too.
func (vs Values) with(via Via) Values {
	if via == 0 {
		return vs
	}
	out := slices.Clone(vs)
	for i := range out {
		if out[i].Kind != Unknown {
			out[i].Via |= via
		}
	}
	return out
}

// flatMap returns the union of step over vs. Each result inherits its source's route.
func (vs Values) flatMap(step func(Value) Values) Values {
	var out Values
	for _, v := range vs {
		out = out.union(step(v).with(v.Via))
	}
	return out
}

// Has reports whether some value is of the given kind.
func (vs Values) Has(kind Kind) bool {
	return slices.ContainsFunc(vs, func(v Value) bool { return v.Kind == kind })
}

// Came reports whether some value came by the given route.
func (vs Values) Came(via Via) bool {
	return slices.ContainsFunc(vs, func(v Value) bool { return v.Via&via != 0 })
}

// Index returns the position of the first value that is path, or -1.
func (vs Values) Index(path string) int {
	return slices.IndexFunc(vs, func(v Value) bool { return v.Kind == Path && v.Text == path })
}

// Only reports whether the expression is path and nothing else, None aside.
func (vs Values) Only(path string) bool {
	other := func(v Value) bool { return v.Kind != None && (v.Kind != Path || v.Text != path) }
	return vs.Index(path) >= 0 && !slices.ContainsFunc(vs, other)
}

// join appends a step to a path, which may be relative and so end in a dot.
func join(path, step string) string {
	if path == "" || strings.HasSuffix(path, ".") {
		return path + step
	}
	return path + "." + step
}
