package gen

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/base/template"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// This file finds what the library itself says a name became, and the path by which to call that.

// isPublicPath reports whether no part of a path is private.
func isPublicPath(sym symbol) bool { return !strings.Contains("."+sym.String(), "._") }

// byOtherPath follows a name by another path that the old version had to the same object, and that still works.
// With sameName that path ends in the same name, and without in another.
func (g *generator) byOtherPath(from symbol, sameName bool) (move manifest.Move, ok bool) {
	for _, path := range g.before.pathsTo(g.before.object(from)) {
		if path == from || (path.Name == from.Name) != sameName || g.after.Lookup(path).Presence < resolve.Leaving {
			continue
		}
		to := g.after.origin(path)
		if !sameName && to.Name != path.Name && to.Name != from.Name {
			continue // an alias that may have been pointed at something else
		}
		if !ok {
			move, ok = manifest.Move{From: from, To: to, Evidence: "the same object as " + path.String() + " in the old version, which still works"}, true
		} else if to != move.To {
			return doubt(move, "it was also "+path.String()+", which is now another object"), true
		}
	}
	return move, ok
}

// continues reports whether the library itself replaced one definition by another: a path that led to the old leads to the new.
// An alias under another name does not count, as it may be a choice among several.
func (g *generator) continues(was, is symbol) bool {
	return slices.ContainsFunc(g.before.pathsTo(was), func(path symbol) bool {
		return (path.Name == was.Name || path.Name == is.Name && g.before.definition(was) == nil) &&
			g.after.Lookup(path).Presence >= resolve.Leaving && g.after.object(path) == is
	})
}

// plainAdvice matches a message that names one replacement and sets no condition.
var plainAdvice = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("^(?:Use `+(-?[\\w.]+)`+ instead|[\\w' ]*available (?:as|under|from|in) `+([\\w.]+)`+)\\.?$")
})

// byMessage follows a name by the message with which the new version refuses it, under any of its old paths.
// Without a plain replacement, the move is a removal that has the message as its note.
func (g *generator) byMessage(from symbol) (manifest.Move, bool) {
	for _, path := range append([]symbol{from}, g.before.pathsTo(g.before.object(from))...) {
		message := strings.Join(strings.Fields(g.after.Refusal(path)), " ")
		if message == "" || path.Name != from.Name {
			continue
		}
		move := manifest.Move{From: from, Evidence: byMessageEvidence}
		if named := plainAdvice().FindStringSubmatch(message); named != nil {
			move = g.asTold(move, named[1]+named[2], path)
		}
		if move.Removed() {
			move.Note = "the new version says: " + message
		}
		return move, true
	}
	return manifest.Move{}, false
}

// asTold gives a move the replacement that the message for one of its old paths names, if that can be confirmed.
func (g *generator) asTold(move manifest.Move, replacement string, old symbol) manifest.Move {
	operand := strings.TrimPrefix(replacement, "-")
	wrapper := g.before.object(move.From)
	switch fw, to := g.before.module(wrapper.Module).forwarders[wrapper.Name], g.named(operand, old); {
	case template.IsNumber(operand):
		move.Value, move.Both = replacement, true
	case operand != replacement && to.Module == move.From.Module:
		move.Value, move.Both = "-"+to.Name, g.unchanged(to)
	case operand != replacement:
	case syntax.IsStandard(dotted.Root(operand)) && fw.kind == wrapperKind && len(fw.decorators) == 0 && fw.to.String() == operand && g.before.definition(wrapper).defaults == nil:
		// It only handed its arguments to Python's own function, whose parameters cannot be read.
		move.To = fw.to
		for _, param := range g.before.definition(wrapper).signature.Params {
			move.Positional = strings.TrimSpace(move.Positional + " " + param.Name)
		}
	default:
		move.To = to
	}
	return move
}

// unchanged reports whether both versions have a name, and nothing shows that it became another thing.
func (g *generator) unchanged(sym symbol) bool {
	before, after := g.before.definition(g.before.origin(sym)), g.after.definition(g.after.origin(sym))
	return g.before.Lookup(sym).Presence == resolve.Present && (before == nil || after == nil || before.code == after.code)
}

// usedAlike reports whether some code of the library that read one class now reads another under the same name, and none reads a third.
func (g *generator) usedAlike(was, is symbol) (alike bool) {
	for _, path := range g.before.paths {
		for name, user := range g.before.module(path).definitions {
			i := slices.IndexFunc(user.reads, func(r read) bool { return r.spelling.Value() == was.Name && g.before.object(r.of.Value()) == was })
			if i < 0 {
				continue
			}
			now := g.after.definition(g.after.origin(g.locate(symbol{Module: path, Name: name}).To))
			if now == nil {
				continue
			}
			if j, ok := slices.BinarySearchFunc(now.reads, user.reads[i], compareReads); ok && g.after.object(now.reads[j].of.Value()) != is {
				return false
			} else if ok {
				alike = true
			}
		}
	}
	return alike
}

const byMessageEvidence = "the new version's message for the old name"

// named returns what a dotted path in the message for old means, if the new version has that. The path may start
// with a customary short name for the package, and may be that of the module in which the name now is.
func (g *generator) named(path string, old symbol) symbol {
	if first, root := dotted.Root(path), dotted.Root(old.Module); first != path && first[0] == root[0] && !syntax.IsStandard(first) && g.after.Module(first) == nil {
		path = root + path[len(first):]
	}
	to := symbol{Module: dotted.Parent(path), Name: dotted.Last(path)}
	if g.after.Module(path) != nil {
		to = symbol{Module: path, Name: old.Name}
	}
	if to.Module == "" || g.after.Lookup(to).Presence != resolve.Present {
		return symbol{}
	}
	return to
}

// publish gives a move the shortest public path to its target. A public name whose target has none is manual.
func (g *generator) publish(move manifest.Move) manifest.Move {
	if move.Removed() || move.To == move.From {
		return move
	}
	if home, _ := g.implied(move.From.Module, move.From); move.To.Name != "" && (home != move.To || !isPublicPath(home)) {
		move.To = g.shortestPath(move.To, move.From)
	}
	if isPublicPath(move.From) && !isPublicPath(move.To) {
		if move.Manual && move.To.Name != "" && strings.TrimLeft(move.To.Name, "_") != move.From.Name && !isPublic(move.To.Name) && g.after.Lookup(move.From).Presence == resolve.Absent {
			// A private helper that only resembles it is nothing to advise.
			return manifest.Move{From: move.From, Note: "removed, with no public successor found", Evidence: move.Evidence + "; " + move.To.String() + " is private"}
		}
		return doubt(move, "the new version has it only at a private path, which may change without notice")
	}
	return move
}

// shortestPath returns the best public path to what sym is, or sym. A package that holds the definition
// may offer it; any other module counts only if the definition has no public path of its own.
func (g *generator) shortestPath(sym, old symbol) symbol {
	object := g.after.object(sym)
	paths := append([]symbol{sym}, g.after.pathsTo(object)...)
	for pkg := dotted.Parent(object.Module); pkg != ""; pkg = dotted.Parent(pkg) {
		paths = append(paths, symbol{Module: pkg, Name: object.Name})
	}
	paths = slices.DeleteFunc(paths, func(path symbol) bool {
		_, covered := g.implied(path.Module, path)
		return covered || !isPublicPath(path) || g.after.Lookup(path).Presence != resolve.Present || g.after.object(path) != object || g.after.isLeaving(path) ||
			path != sym && (isPublicPath(object) && !dotted.Within(object.Module, path.Module) || path != object && g.after.Module(path.Module).Hides(path.Name))
	})
	if len(paths) == 0 {
		return sym
	}
	rank := func(path symbol) []int {
		otherName := slices.Index([]string{old.Name, sym.Name, object.Name, path.Name}, path.Name)
		return []int{otherName, strings.Count(path.Module, "."), slices.Index([]bool{true, false}, dotted.Within(object.Module, path.Module)), len(path.Module)}
	}
	return slices.MinFunc(paths, func(a, b symbol) int { return slices.Compare(rank(a), rank(b)) })
}

// findCopies finds the new modules and packages in which the library keeps its old code beside the new:
// a good share of their public definitions were old ones whose paths now lead to other objects.
func (g *generator) findCopies() {
	const share = 20 // one in so many
	twins, sizes := map[string]int{}, map[string]int{}
	g.hadCode = map[string]bool{}
	for _, path := range g.before.paths {
		for _, def := range g.before.module(path).definitions {
			for pkg := path; def.kind != syntax.Assign && pkg != "" && !g.hadCode[pkg]; pkg = dotted.Parent(pkg) {
				g.hadCode[pkg] = true
			}
		}
	}
	for _, sym := range g.arrivals {
		if isPublic(sym.Name) {
			sizes[g.newHome(sym.Module)]++
		}
	}
	for _, path := range g.before.paths {
		defined, _ := g.before.names(path)
		for _, name := range defined {
			was := symbol{Module: path, Name: name}
			def := g.before.definition(was)
			if !isPublic(name) || def == nil || def.trivial() || def.kind == syntax.Assign || len(g.byName[name]) < 2 {
				continue
			}
			arrivals := slices.DeleteFunc(g.namesakes(was), func(sym symbol) bool { return g.newHome(sym.Module) == "" })
			for _, twin := range g.rank(def, arrivals, otherName) {
				if slices.ContainsFunc(g.before.pathsTo(was), func(path symbol) bool {
					return path.Name == name && g.after.Lookup(path).Presence == resolve.Present && g.after.origin(path) != twin.sym
				}) {
					twins[g.newHome(twin.sym.Module)]++
				}
			}
		}
	}
	g.copies = map[string]bool{}
	for home, n := range twins {
		g.copies[home] = n*share >= sizes[home]
	}
}

// newHome returns the outermost package or module of a path in which the old version had no function or class, or "".
func (g *generator) newHome(path string) (home string) {
	for ; path != "" && !g.hadCode[path] && (g.before.owns(path) || g.before.Module(path) == nil); path = dotted.Parent(path) {
		home = path
	}
	return home
}

// checkFamily makes a move into a copy of the old code manual: its parts work only with each other.
func (g *generator) checkFamily(move manifest.Move) manifest.Move {
	if home := g.newHome(move.To.Module); g.copies[home] && (move.From.Name == "" || g.after.Lookup(move.From).Presence < resolve.Leaving) {
		return doubt(move, home+" keeps old code beside its replacement, and the two do not mix; take all that belongs together from there, or nothing")
	}
	return move
}
