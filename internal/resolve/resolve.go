// Package resolve answers one question for every language: where is this name now?
package resolve

import (
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/manifest"
)

// Status is the kind of answer.
type Status uint8

// The answers.
const (
	// Fine means that nothing is known against the name.
	Fine Status = iota
	// Moved means that it has a new home.
	Moved
	// Removed means that it is gone and has none.
	Removed
	// Unchecked means that it is private, so a manifest's silence says nothing about it.
	Unchecked
	// WithModule means that it went wherever its module went, which is reported where that is named.
	WithModule
)

// Verdict says where a symbol is now.
type Verdict struct {
	Status Status
	// Move is set for Moved and Removed. Its From has no Name when a whole module is meant.
	manifest.Move
	// Basis names what the verdict rests on.
	Basis string
}

// Resolver gives the verdicts for one language. It is safe for concurrent use.
type Resolver struct {
	*manifest.Index
	lang manifest.Language
	// moduleEnds holds the last component of each module that moved whole.
	moduleEnds map[string]bool
	// sketch marks the sketchOf every listed spelling.
	sketch [1 << 16]bool
}

// New returns the Resolver for one language of a set of manifests.
func New(set *manifest.Set, lang manifest.Language) *Resolver {
	r := &Resolver{Index: set.For(lang), lang: lang, moduleEnds: map[string]bool{}}
	rows := r.Rows()
	for i := range rows {
		name := rows[i].From.Name
		if module := rows[i].From.Module; name == "" {
			name = module[strings.LastIndexByte(module, '.')+1:]
			r.moduleEnds[name] = true
		}
		r.sketch[sketchOf(name)] = true
	}
	return r
}

// Lists reports whether some row is about a name or a module so spelt.
func (r *Resolver) Lists(name string) bool {
	return name != "" && r.sketch[sketchOf(name)] && (r.HasName(name) || r.moduleEnds[name])
}

// sketchOf is a hash that costs next to nothing: Lists is asked about every attribute of every file.
func sketchOf(name string) uint16 {
	return uint16(name[0])*961 + uint16(name[len(name)/2])*7919 + uint16(name[len(name)-1])*31 + uint16(len(name)&0xff)*4099
}

// IsPrivate reports whether a Python name is private by convention.
func IsPrivate(name string) bool {
	return strings.HasPrefix(name, "_") && !strings.HasSuffix(name, "__")
}

// Resolve returns the verdict on a name, or on a module if sym has no Name.
func (r *Resolver) Resolve(sym manifest.Symbol) Verdict {
	move, ok := r.Lookup(sym)
	if ok && sym.Name != "" {
		if whole, moved := r.Lookup(manifest.Symbol{Module: sym.Module}); moved && follows(move, whole) {
			return Verdict{Status: WithModule}
		}
	}
	if !ok && r.lang == manifest.Python && r.moduleEnds[sym.Name] {
		move, ok = r.Lookup(manifest.Symbol{Module: sym.String()}) // "from package import module"
	}
	switch root, _, _ := strings.Cut(sym.Module, "."); {
	case ok && move.Removed():
		return Verdict{Status: Removed, Move: move, Basis: "manifest " + move.Source}
	case ok:
		return Verdict{Status: Moved, Move: move, Basis: "manifest " + move.Source}
	case r.Private(root) && endsPrivate(sym) && !r.Kept(sym):
		return Verdict{Status: Unchecked}
	}
	return Verdict{}
}

// endsPrivate reports whether the name, or for a module its last component, is private.
func endsPrivate(sym manifest.Symbol) bool {
	if sym.Name != "" {
		return IsPrivate(sym.Name)
	}
	return IsPrivate(sym.Module[strings.LastIndexByte(sym.Module, '.')+1:])
}

// follows reports whether the move of a name says no more than the move of its whole module.
func follows(name, whole manifest.Move) bool {
	if whole.Removed() {
		return name.Removed()
	}
	return name.To == manifest.Symbol{Module: whole.To.Module, Name: name.From.Name} && name.Manual == whole.Manual
}
