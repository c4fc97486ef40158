package analyze

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/base/signature"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/eval"
	"github.com/hermes-compat/hermes-compat/internal/python/surface"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
	"github.com/hermes-compat/hermes-compat/rewrite"
)

// This file holds the program's methods to the calls that the library makes, not to the base class's signatures.

func (r *round) listOverrides() {
	judged := map[syntax.Node]bool{}
	for _, sub := range r.moves.Bad.Subclasses {
		if sub.Extended && !sub.Made {
			continue // its subclasses are judged, with what they inherit
		}
		for _, base := range sub.Bases {
			for _, m := range sub.Methods {
				if !judged[m.Node] && !syntax.IsDunder(m.Name) {
					sym := manifest.Symbol{Module: base.Module, Name: base.Name + "." + m.Name}
					judged[m.Node] = r.refusesCall(m.Place, sym, m.HasReceiver, sub.Defined) || r.neverCalled(m.Place, sym, sub)
				}
			}
		}
		r.lacksMethods(sub)
	}
	for _, one := range r.moves.Bad.Replacements {
		judged[one.Node] = judged[one.Node] || r.refusesCall(one.Place, one.Of, !one.Bound, nil)
	}
}

func defSpan(def syntax.Node) syntax.Span {
	if def.Kind() == syntax.Lambda {
		return syntax.Span{Start: def.Start(), End: def.Start() + len("lambda")}
	}
	return def.AsDef().Name.Span()
}

// caller names the library in a message.
func (r *round) caller(sym manifest.Symbol) string {
	if api, _ := r.apiOf(sym); api != nil && r.resolver.Host().Known {
		return r.resolver.Host().Name
	} else if row, _ := r.change(sym); r.library.Name != nil {
		return cmp.Or(r.library.Name(r.resolver, manifest.Move{From: sym, Source: row.Source}), dotted.Root(sym.Module))
	}
	return dotted.Root(sym.Module)
}

// refusesCall lists a function that cannot take what the library passes to the method that it stands for.
// Nothing is passed through the methods that its class defines itself.
func (r *round) refusesCall(at eval.Place, sym manifest.Symbol, hasReceiver bool, defined map[string]bool) bool {
	def := at.Node
	own := surface.SignatureOf(def, hasReceiver)
	if api, there := r.apiOf(sym); api != nil && api.Declared(there).Within(own) {
		return false // so the library's source need not be searched
	}
	calls := r.callsOf(sym, func(call signature.Call) bool { return refusal(own, def, call) != "" })
	if calls = slices.DeleteFunc(calls, func(call resolve.Passed) bool { return defined[call.Through] }); len(calls) == 0 {
		return false
	}
	_, c := r.addMember(at, defSpan(def), sym, finding.Override)
	if c == nil {
		return false
	}
	name, where := dotted.Last(sym.Name), ""
	if calls[0].Through != "" {
		where = " by way of " + calls[0].Through + " (" + calls[0].Where + ")"
	} else if calls[0].Where != "" {
		where = " (" + calls[0].Where + ")"
	}
	shown := strings.NewReplacer("=_", "=...").Replace(strings.TrimPrefix(calls[0].String(), "await "))
	c.effect = finding.Call
	c.message = fmt.Sprintf("%s calls %s%s%s, and this %s; that call raises TypeError", r.caller(sym), name, shown, where, refusal(own, def, calls[0].Call))
	if r.addKeywords(c, own, calls); r.isTest {
		c.severity = finding.Warning // a test's class need only take the calls that the test leads to
	}
	return true
}

// refusal says why a function cannot take a call, or returns "".
func refusal(own signature.Signature, def syntax.Node, call signature.Call) string {
	if call.Awaited && !own.Async && def.Kind() == syntax.FunctionDef && !strings.Contains(def.Body().Text(), "return") && !strings.Contains(def.Body().Text(), "raise") {
		return "is not async, though the call is awaited"
	}
	return own.Refuses(call)
}

// addKeywords gives a function the optional keywords that it lacks, if it then takes every call.
func (r *round) addKeywords(c *item, own signature.Signature, calls []resolve.Passed) {
	base := r.describeNew(c.Symbol).Now
	row, _ := r.change(c.Symbol)
	advice := "accept what the call passes"
	if base != nil {
		advice = fmt.Sprintf("the base class has %s%s", dotted.Last(c.Symbol.Name), strings.TrimPrefix(base.String(), "async "))
	}
	var added, names []string
	mended := own
	for _, call := range calls {
		for _, name := range mended.Unknown(call.Call) {
			value := "" // only the base class's own default says that a method may do without it
			if base != nil && base.Named(name) >= 0 {
				value = base.Params[base.Named(name)].Default
			}
			if value == "" || usesName(c.Node, name) || row.Manual {
				c.refuse(finding.NoTarget.Because("nothing shows that this method may ignore %s", name), advice)
				return
			}
			if twin := slices.IndexFunc(own.Params, func(p signature.Param) bool { return base.Named(p.Name) < 0 && alike(p.Name, name) }); twin >= 0 {
				c.refuse(finding.Ambiguous.Because("%s may be what this method calls %s", name, own.Params[twin].Name), advice)
				return
			}
			added, names = append(added, name+"="+strings.Replace(value, "...", "None", 1)), append(names, name)
			mended.Params = append(slices.Clip(mended.Params), signature.Param{Name: name, ByName: true, Default: value})
		}
	}
	// A parameter that the library no longer passes may be the same one under its old name.
	stale := base != nil && slices.ContainsFunc(own.Params, func(p signature.Param) bool { return row.Keywords[p.Name] != "" })
	if stale || slices.ContainsFunc(calls, func(call resolve.Passed) bool { return refusal(mended, c.Node, call.Call) != "" }) {
		c.refuse(finding.NoTarget.Because("an optional keyword would not mend it"), advice)
		return
	}
	c.edits, c.serveBoth = appendParams(c.Node, added, own), true
	if c.Advice = "fix makes the method accept " + strings.Join(names, ", ") + ", and ignore that"; len(c.edits) == 0 {
		c.refuse(finding.Spelling.Because("there is no parameter to add it after"), advice)
	}
}

// alike reports whether one name holds the other, underscores and case aside.
func alike(a, b string) bool {
	a, b = strings.ToLower(strings.ReplaceAll(a, "_", "")), strings.ToLower(strings.ReplaceAll(b, "_", ""))
	return min(len(a), len(b)) >= 4 && (strings.Contains(a, b) || strings.Contains(b, a))
}

// usesName reports whether a function has a variable of that name, or may see its parameters as a whole.
func usesName(def syntax.Node, name string) (uses bool) {
	def.Walk(func(n syntax.Node) bool {
		isVariable := n.Kind() == syntax.Name || n.Kind() == syntax.Param || n.Kind() == syntax.Ident
		uses = uses || isVariable && (n.Name() == name || n.Name() == "locals" || n.Name() == "vars")
		return !uses
	})
	return uses
}

// appendParams returns the edit that adds keyword-only parameters to a function, each on a line of its own if the others are.
func appendParams(def syntax.Node, added []string, own signature.Signature) []rewrite.Edit {
	params := def.AsDef().Params
	last, file := params.Last(), def.File()
	if last.Kind() != syntax.Param || last.Has(syntax.FlagPositionalOnly) {
		return nil
	}
	if !own.Args && !last.Has(syntax.FlagKeywordOnly) {
		added = slices.Insert(added, 0, "*")
	}
	if start := file.LineStart(last.Start()); len(strings.TrimSpace(string(file.Src[start:last.Start()]))) == 0 && file.Src[last.End()] == ',' {
		// After the line's comment, which stays with its parameter.
		end := file.LineEnd(last.End())
		rest := strings.TrimSpace(string(file.Src[last.End()+1 : end]))
		if rest == "" || rest[0] == '#' {
			lead := string(file.Src[file.LineEnd(start-1):last.Start()])
			if strings.HasPrefix(string(file.Src[end:]), "\r\n") && !strings.HasPrefix(lead, "\r") {
				lead = "\r" + lead
			}
			return []rewrite.Edit{{Start: end, End: end, Text: lead + strings.Join(added, ","+lead) + ","}}
		}
	}
	return []rewrite.Edit{{Start: last.End(), End: last.End(), Text: ", " + strings.Join(added, ", ")}}
}

// neverCalled lists an override of a method that is gone, unless it may be the program's own helper.
func (r *round) neverCalled(at eval.Place, sym manifest.Symbol, sub *eval.Subclass) bool {
	row, _ := r.change(sym)
	name := dotted.Last(sym.Name)
	if !row.Removed && row.To == "" || sub.Defined[row.To] || !r.describeNew(sym).Gone || len(r.callsOf(sym, func(signature.Call) bool { return true })) > 0 {
		return false
	}
	for _, source := range r.roots {
		for n := range source.File.Named(name) {
			if len(row.Passes) == 0 && row.To == "" && (n.Kind() == syntax.Attribute || n.Kind() == syntax.Name) && n.First().Callee().Name() != "super" {
				return false
			}
		}
	}
	_, c := r.addMember(at, defSpan(at.Node), sym, finding.Override)
	if c == nil {
		return false
	}
	c.message, c.effect = r.goneWords(c)+", so the library no longer calls this method", finding.Silent
	if row.To != "" {
		c.To = manifest.Symbol{Module: sym.Module, Name: dotted.Root(sym.Name) + "." + row.To}
		c.refuse(finding.Ambiguous.Because("other code may call it by this name"), "rename it to "+row.To+", or add "+row.To+" = "+name+" below it")
	} else {
		c.refuse(finding.NoTarget.Because("nothing shows what took its place"), "move its work elsewhere, or delete it")
		if body := at.Node.Body(); body.Last().Value().Kind() == syntax.Constant && (body.First() == body.Last() || syntax.IsDocstring(body.First()) && body.First().Next() == body.Last()) {
			c.severity = finding.Warning // it does no work, and only answered a question that is no longer asked
		}
	}
	return true
}

// lacksMethods lists a class that gets an object, and lacks an abstract method of its base.
func (r *round) lacksMethods(sub *eval.Subclass) {
	if !sub.Made || !sub.Complete || len(sub.Bases) != 1 || sub.Node.AsDef().Decorators.First().Exists() || sub.Source.File.HasName("__abstractmethods__") {
		return
	}
	base := sub.Bases[0]
	lacking := slices.DeleteFunc(slices.Clone(r.abstracts(base)), func(name string) bool { return sub.Defined[name] })
	if len(lacking) == 0 {
		return
	}
	sym := manifest.Symbol{Module: base.Module, Name: base.Name + "." + lacking[0]}
	if _, c := r.addMember(sub.Place, defSpan(sub.Node), sym, finding.Override); c != nil {
		c.effect = finding.Call
		c.message = fmt.Sprintf("%s lacks %s, which %s requires; making an object of it raises TypeError", sub.Node.Name(), strings.Join(lacking, ", "), base)
		c.refuse(finding.NoTarget.Because("only you can say what it should do"), "define "+strings.Join(lacking, ", "))
	}
}
