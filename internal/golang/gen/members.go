package gen

import (
	"go/token"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/golang/surface"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// compareMembers returns the rows for the fields and methods of each type that both versions have.
func (c *comparison) compareMembers() (changes []manifest.Change) {
	// Of the old types that lead to one new type, the one of its name speaks for it.
	origins := map[*surface.GoDecl]*surface.GoDecl{}
	for _, d := range declarations(c.before) {
		to := d.Symbol
		if move := c.fates[to]; move != nil {
			to = move.To
		}
		now := c.after.Decl(to)
		if now != nil && d.Kind == token.TYPE && now.Kind == token.TYPE && (origins[now] == nil || c.atHome(d.Symbol) == to) {
			origins[now] = d
		}
	}
	for _, now := range declarations(c.after) {
		if d := origins[now]; d != nil {
			changes = append(changes, c.memberChanges(now.Symbol, aliased(c.before, d), aliased(c.after, now))...)
		}
	}
	return changes
}

// aliased returns the type that d is another name for, or d.
func aliased(tree *surface.Go, d *surface.GoDecl) *surface.GoDecl {
	for range maxForwards {
		next := tree.Decl(d.Forward.To)
		if next == nil || d.Forward.How != surface.GoAlias {
			break
		}
		d = next
	}
	return d
}

func (c *comparison) memberChanges(owner manifest.Symbol, d, now *surface.GoDecl) (changes []manifest.Change) {
	row := func(name, evidence string) manifest.Change {
		return manifest.Change{Of: manifest.Symbol{Module: owner.Module, Name: owner.Name + "." + name}, Evidence: evidence}
	}
	// Lost and added members are grouped by their types, without the packages, which may have moved.
	lost, added := map[string][]string{}, map[string][]string{}
	for _, name := range sortedKeys(d.Members) {
		if _, stays := now.Members[name]; !stays {
			lost[memberKey(d.Members[name])] = append(lost[memberKey(d.Members[name])], name)
		}
	}
	for _, name := range sortedKeys(now.Members) {
		if _, was := d.Members[name]; !was {
			added[memberKey(now.Members[name])] = append(added[memberKey(now.Members[name])], name)
		}
	}
	for _, name := range sortedKeys(d.Members) {
		was := d.Members[name]
		is, stays := now.Members[name]
		var change manifest.Change
		switch heirs := added[memberKey(was)]; {
		case stays && was.Method == is.Method && c.sameType(was.Type, is.Type):
			continue
		case stays:
			change = row(name, "declarations compared")
			change.Manual, change.Note = true, "its type changed"
		case now.Inherits: // it may be promoted from a type that was not read
			continue
		default:
			change = row(name, "gone from its type")
			heir, evidence := c.heir(d, now, name, heirs, len(lost[memberKey(was)]) == 1)
			if heir != "" {
				change.To, change.Evidence = heir, evidence
			} else if change.Removed = true; len(heirs) > 0 && len(heirs) <= 3 {
				change.Note = "new, with the same type: " + strings.Join(heirs, ", ")
			}
		}
		changes = append(changes, change)
	}
	for _, name := range sortedKeys(now.Members) {
		_, was := d.Members[name]
		if now.Interface && d.Interface && !d.Inherits && !was && !slices.ContainsFunc(changes, func(c manifest.Change) bool { return c.To == name }) {
			change := row(name, "new in the interface")
			change.Abstract = true
			changes = append(changes, change)
		}
	}
	return changes
}

func memberKey(m surface.GoMember) string {
	var key strings.Builder
	if m.Method {
		key.WriteString("method")
	}
	for _, term := range m.Type {
		key.WriteString(" " + term.Name)
	}
	return key.String()
}

// heir returns the one added member that a lost one has become. The same type alone is no evidence.
func (c *comparison) heir(d, now *surface.GoDecl, name string, added []string, alone bool) (heir, evidence string) {
	was := d.Members[name]
	for _, other := range added[:min(len(added), maxCandidates)] {
		var why string
		is := now.Members[other]
		switch {
		case !c.sameType(was.Type, is.Type):
			continue
		case strings.EqualFold(name, other):
			why = "the same type, and the same name but for its case"
		case len(was.Body) >= shortBody && slices.Equal(was.Body, is.Body) && (alone || len(was.Body) >= longBody):
			why = "the same signature and body"
		case !was.Method && alone && len(added) == 1 && sharesEnd(name, other) && slices.ContainsFunc(was.Type, func(term manifest.Symbol) bool { return c.before.Decl(term) != nil }):
			why = "a like name, and the only new field of that type of the library"
		default:
			continue
		}
		if heir != "" {
			return "", ""
		}
		heir, evidence = other, why
	}
	return heir, evidence
}

// sharesEnd reports whether one name starts or ends with the other, as Subcommands does with Commands.
func sharesEnd(a, b string) bool {
	if a, b = strings.ToLower(a), strings.ToLower(b); len(a) < len(b) {
		a, b = b, a
	}
	return strings.HasPrefix(a, b) || strings.HasSuffix(a, b)
}
