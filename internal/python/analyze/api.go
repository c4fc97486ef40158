package analyze

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/base/signature"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/eval"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// This file says what the library's functions and classes are like: by the host's tree if that has them, and else by the manifests.

func topOf(sym manifest.Symbol) manifest.Symbol {
	return manifest.Symbol{Module: sym.Module, Name: dotted.Root(sym.Name)}
}

// apiOf returns the host's API if it has a function or class, and the path by which it has it.
func (e *frontEnd) apiOf(sym manifest.Symbol) (resolve.API, manifest.Symbol) {
	host, top := e.resolver.Host(), topOf(sym)
	if host == nil || host.API == nil {
		return nil, sym
	}
	if host.Tree.Lookup(top).Presence >= resolve.Leaving {
		return host.API, sym
	}
	if move, ok := e.resolver.Lookup(top); ok && move.To.Name != "" && host.Tree.Lookup(move.To).Presence >= resolve.Leaving {
		return host.API, manifest.Symbol{Module: move.To.Module, Name: move.To.Name + sym.Name[len(top.Name):]}
	}
	return nil, sym
}

// describes reports whether anything is known of the members or parameters of a name, or of the names in a module.
func (e *frontEnd) describes(sym manifest.Symbol) bool {
	if host := e.resolver.Host(); host != nil && host.API != nil && host.Tree.HasModule(sym.Module) {
		return true
	}
	return sym.Name != "" && len(e.resolver.Changes(topOf(sym))) > 0 || e.resolver.HasChanges(sym.String())
}

// Describes implements [eval.World]. Members are judged only in the comparison of the old side with the new.
func (w world) Describes(sym manifest.Symbol) bool {
	return w.side < hostSide && w.project.Self == "" && w.describes(sym)
}

// Renames implements [eval.World].
func (w world) Renames(member string) bool { return w.resolver.RenamesMember(member) }

// Describe implements [eval.World].
func (w world) Describe(sym manifest.Symbol) eval.Description {
	known, ok := w.described.Load(sym)
	if !ok {
		sym = manifest.Symbol{Module: strings.Clone(sym.Module), Name: strings.Clone(sym.Name)} // they may be views of a file
		known, _ = w.described.LoadOrStore(sym, w.describe(sym))
	}
	d := known.(eval.Description)
	if d.Old = w.side == oldSide; d.Differs && d.Gone != d.Old {
		d.Presence = eval.Absent
	}
	return d
}

// describeNew describes a function, class or member as the new version has it.
func (e *frontEnd) describeNew(sym manifest.Symbol) eval.Description {
	return world{e, newSide}.Describe(sym)
}

// change returns the manifests' row for a function, class or member. That of a constructor is its class's.
func (e *frontEnd) change(sym manifest.Symbol) (manifest.Change, bool) {
	sym.Name = strings.TrimSuffix(sym.Name, ".__init__")
	return e.resolver.Change(sym)
}

func (e *frontEnd) describe(sym manifest.Symbol) (d eval.Description) {
	row, listed := e.change(sym)
	class, member, _ := strings.Cut(sym.Name, ".")
	rows := e.resolver.Changes(topOf(sym))
	d.Object, d.Member, d.Listed = sym.String(), true, listed && (row.Removed || row.To != "")
	d.Gone, d.Was, d.Now, d.Returns = d.Listed, parsed(row.Was), parsed(row.Params), row.Returns
	d.IsClass = member == "" && len(rows) > 0 && (unicode.IsUpper(rune(strings.TrimLeft(class, "_")[0])) || len(rows) > 1 || !listed)
	// A manifest does not say which methods are static, so a call on the class may or may not pass the object.
	d.Receiver, d.Function = eval.MaybeReceiver, !row.Returns.IsZero()
	if api, there := e.apiOf(sym); api != nil {
		m := api.Describe(there)
		if m.Signature == nil && d.Now != nil && (hasChanged(api, rows) || isWrittenAs(api.Declared(there), row)) {
			m.Signature = d.Now // a decorator hides it from the tree
		} else if m.Signature == nil || m.Signature.String() != row.Params {
			d.Was = nil // the host is not the version that the row is about
		}
		d.Gone = member != "" && (m.Presence == resolve.Absent || m.Presence == resolve.Unknown && d.Listed && row.To == "")
		d.Now, d.IsClass, d.InSubclass, d.Returns, d.Receiver = m.Signature, m.IsClass, m.InSubclass, m.Returns, eval.TakesReceiver
		if d.Function, d.OnlyFunction = d.Function || m.IsFunction, m.IsFunction; m.Static {
			d.Receiver = eval.NoReceiver
		}
	}
	if len(rows) > 0 {
		d.Object = strings.TrimSuffix(topOf(rows[0].Of).String()+"."+cmp.Or(row.To, member), ".")
	}
	isNewName := member != "" && slices.ContainsFunc(rows, func(c manifest.Change) bool { return c.To == member })
	d.Differs, d.Removed = d.Gone || isNewName, d.Gone && row.To == ""
	return d
}

// hasChanged reports whether a host shows that it is from after one of some changes.
func hasChanged(api resolve.API, rows []manifest.Change) bool {
	return slices.ContainsFunc(rows, func(row manifest.Change) bool {
		m := api.Describe(row.Of)
		return row.Removed && m.Presence == resolve.Absent || row.Was != row.Params && row.Was != "" && m.Signature != nil && m.Signature.String() == row.Params
	})
}

// isWrittenAs reports whether a host's def has the parameters that a row leads to.
func isWrittenAs(written *signature.Signature, row manifest.Change) bool {
	return written != nil && row.Was != row.Params && written.String() == row.Params
}

// hasTemplate reports whether a name that has moved is to be called in another way at its new place.
func (e *frontEnd) hasTemplate(old manifest.Symbol) bool {
	row, _ := e.change(old)
	return old.Name != "" && row.From == old && row.Call != ""
}

// parsed returns the signature in a row, which loading has checked, or nil if there is none.
func parsed(text string) *signature.Signature {
	s, err := signature.Parse(text)
	if err != nil {
		return nil
	}
	return &s
}

// callsOf returns those of the library's calls of a method that pass a test.
func (e *frontEnd) callsOf(sym manifest.Symbol, wanted func(signature.Call) bool) (calls []resolve.Passed) {
	if api, there := e.apiOf(sym); api != nil {
		return api.Passes(topOf(there), dotted.Last(sym.Name), wanted)
	}
	row, _ := e.change(sym)
	for _, text := range row.Passes {
		if call, err := signature.ParseCall(text); err == nil && !row.Removed && row.To == "" && wanted(call) {
			calls = append(calls, resolve.Passed{Call: call})
		}
	}
	return calls
}

// abstracts returns the methods that a subclass of a class must define.
func (e *frontEnd) abstracts(class manifest.Symbol) (names []string) {
	if api, there := e.apiOf(class); api != nil {
		return api.Abstracts(there)
	}
	for _, row := range e.resolver.Changes(class) {
		if row.Abstract {
			names = append(names, dotted.Last(row.Of.Name))
		}
	}
	return names
}

// usesMembers reports whether the file gets something whose members or parameters are known.
// A checkout of the library is in step with itself.
func (p *pass) usesMembers() bool {
	if p.inHost {
		return false
	}
	for alias := range p.file.Nodes(syntax.Alias) {
		sym := manifest.Symbol{Module: syntax.ImportedModule(alias)}
		if alias.Parent().Kind() == syntax.ImportFrom {
			sym = manifest.Symbol{Module: p.flow.Imported(alias.Parent()), Name: strings.TrimSuffix(sym.Module, "*")}
		}
		if p.Owns(dotted.Root(sym.Module)) && p.describes(sym) {
			return true
		}
	}
	return len(p.memberPaths(p.file)) > 0
}

// memberPaths returns the strings by which a file patches a member of one of the library's classes.
func (e *frontEnd) memberPaths(file *syntax.File) (found []syntax.Node) {
	if !bytes.Contains(file.Src, []byte("patch")) {
		return nil
	}
	for call := range file.Nodes(syntax.Call) {
		if name := call.Callee().Name(); name == "patch" || name == "setattr" {
			path, _ := call.Callee().Next().StringValue()
			if class, _, ok := eval.SplitMember(path); ok && e.resolver.Owns(dotted.Root(path)) && e.describes(class) {
				found = append(found, call)
			}
		}
	}
	return found
}
