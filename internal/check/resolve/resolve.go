// Package resolve answers one question for every language: where is this name now?
package resolve

import (
	"strings"
	"sync"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/manifest"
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
	// Unchecked means that it is private, so a manifest's silence says nothing
	// about it, or that the host's module binds names at run time.
	Unchecked
	// WithModule means that it went wherever its module went, which is reported where that is named.
	WithModule
	// Missing means that the host lacks it and no manifest says why. The host may show where it went.
	Missing
)

// Verdict says where a symbol is now.
type Verdict struct {
	Status Status
	// Move is set for Moved, Removed and Missing. Its From has no Name when a whole module is meant.
	manifest.Move
	// Basis names what the verdict rests on.
	Basis string

	// The rest comes from a host.

	// Upcoming says that the old path still works there.
	Upcoming bool
	// Deprecated says that it works there as a deprecated forwarder, and that no manifest sets a day for its removal.
	Deprecated bool
	// OnlyKeepOld says that the host is from before the move, so a rewrite must keep the old path working.
	OnlyKeepOld bool
	// Hold, if set, is why there must be no rewrite.
	Hold finding.Decline
	// Older is where a host from before the move has what the code looks for at its new path.
	Older manifest.Symbol
	// namesakes, if set, searches the host for the Candidates.
	namesakes func() []manifest.Symbol
	// NoModule says that a Missing name's module is missing too.
	NoModule bool
}

// Candidates returns things of the same name, none of them known to be the one. It may read all of the host.
func (v *Verdict) Candidates() []manifest.Symbol {
	if v.namesakes == nil {
		return nil
	}
	return v.namesakes()
}

// unconfirmed is the Hold on a move whose target only a host can confirm.
func unconfirmed() finding.Decline {
	return finding.Unconfirmed.Because("not every version has it at the new path")
}

// Resolver gives the verdicts for one language. It is safe for concurrent use.
type Resolver struct {
	moveset.Index
	lang manifest.Language
	set  *manifest.Set

	host      *Host
	hostRoots map[string]bool
	verdicts  sync.Map // manifest.Symbol -> Verdict, with a host
}

// New returns the Resolver for one language of a set of manifests.
func New(set *manifest.Set, lang manifest.Language) *Resolver {
	return &Resolver{Index: moveset.For(set, lang), lang: lang, set: set}
}

// IsPrivate reports whether a Python name is private by convention.
func IsPrivate(name string) bool {
	return strings.HasPrefix(name, "_") && !strings.HasSuffix(name, "__")
}

// IsFine is a quick test that [Resolver.Resolve] has nothing against a Python name or module. It errs only towards no.
func (r *Resolver) IsFine(sym manifest.Symbol) bool {
	return r.host == nil && !endsPrivate(sym) && !r.MovesWhole(sym.Module) &&
		(!r.Lists(sym.Name) || !r.Listed(sym) && !r.Listed(manifest.Symbol{Module: sym.String()}))
}

// MovesWhole reports whether a row is about a Python module as a whole, or about a package above it.
func (r *Resolver) MovesWhole(module string) bool {
	for module != "" && !r.Listed(manifest.Symbol{Module: module}) {
		module = dotted.Parent(module)
	}
	return module != ""
}

// Resolve returns the verdict on a name, or on a module if sym has no Name.
func (r *Resolver) Resolve(sym manifest.Symbol) Verdict {
	if r.host == nil || !r.onHost(sym) {
		return r.fromManifests(sym)
	}
	if v, ok := r.verdicts.Load(sym); ok {
		return v.(Verdict)
	}
	sym = manifest.Symbol{Module: strings.Clone(sym.Module), Name: strings.Clone(sym.Name)} // they may be views of a file
	v := r.checkHost(sym, r.fromManifests(sym))
	r.verdicts.Store(sym, v)
	return v
}

func (r *Resolver) fromManifests(sym manifest.Symbol) Verdict {
	move, ok := r.Lookup(sym)
	if r.lang == manifest.Python && r.Lists(sym.Name) && !r.Listed(sym) && r.Listed(manifest.Symbol{Module: sym.String()}) {
		move, ok = r.Lookup(manifest.Symbol{Module: sym.String()}) // "from package import module"
	} else if ok && sym.Name != "" {
		if whole, moved := r.Lookup(manifest.Symbol{Module: sym.Module}); moved && follows(move, whole) {
			return r.withModule(sym)
		}
	}
	switch root := dotted.Root(sym.Module); {
	case ok && move.Removed():
		return Verdict{Status: Removed, Move: move, Basis: "manifest " + move.Source}
	case ok && move.Unsure && (r.host == nil || !r.onHost(move.To)):
		return Verdict{Status: Moved, Move: move, Basis: "manifest " + move.Source, Hold: unconfirmed()}
	case ok:
		return Verdict{Status: Moved, Move: move, Basis: "manifest " + move.Source}
	case r.Private(root) && endsPrivate(sym) && !r.Kept(sym):
		return Verdict{Status: Unchecked}
	}
	return Verdict{}
}

// withModule judges a name that goes with its module. Without a host, a private one is as unchecked there as anywhere.
func (r *Resolver) withModule(sym manifest.Symbol) Verdict {
	if root := dotted.Root(sym.Module); r.host == nil && r.Private(root) && endsPrivate(sym) && !r.Listed(sym) {
		return Verdict{Status: Unchecked}
	}
	return Verdict{Status: WithModule}
}

// endsPrivate reports whether the name, or for a module its last component, is private.
func endsPrivate(sym manifest.Symbol) bool {
	if sym.Name != "" {
		return IsPrivate(sym.Name)
	}
	return IsPrivate(dotted.Last(sym.Module))
}

// follows reports whether the move of a name says no more than the move of its whole module.
func follows(name, whole manifest.Move) bool {
	if whole.Removed() {
		return name.Removed()
	}
	return name.To == manifest.Symbol{Module: whole.To.Module, Name: name.From.Name} &&
		name.Manual == whole.Manual && name.TypeArgs == "" &&
		strings.Contains(whole.Note, name.Note) &&
		(name.MinGo == "" || name.MinGo == whole.MinGo) && (name.Needs == "" || name.Needs == whole.Needs)
}
