package surface

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/signature"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// This file reads the calls of methods in one of the library's files.

// A site is one call of a method, with what its file tells of the receiver.
type site struct {
	signature.Call
	line int
	// probed says that the method was fetched by getattr.
	probed bool
	// receiver is its last name. class is what it is annotated as or made from, or for self the class around the call.
	receiver string
	class    reference
	// forwards names the method whose **keywords it passes on, if any.
	forwards string
}

func (r declarer) sites(f *syntax.File, wanted func(receiver, method string) bool) map[string][]site {
	type place struct {
		def    syntax.Node
		method string
	}
	sites, plainest := map[string][]site{}, map[place]int{}
	conditions := conditions{inspections: inspections(f), known: map[syntax.Node]bool{}}
	fetched := map[string]bool{} // resolving every other callee would cost as much as the parse
	for _, fetcher := range [...]string{"getattr", "cast"} {
		for use := range f.Occurrences(fetcher) {
			fetched[use.Parent().Parent().First().Name()] = true
		}
	}
	for call := range f.Nodes(syntax.Call) {
		if callee := call.Callee(); callee.Kind() != syntax.Attribute && !fetched[callee.Name()] {
			continue
		}
		receiver, method := methodOf(call)
		if receiver.Name() == "" || !wanted(receiver.Name(), method) || conditions.adapted(call, receiver) {
			continue
		}
		def := call.Enclosing(syntax.FunctionDef)
		inspects := conditions.inspects(def)
		s := site{Call: CallOf(call), receiver: strings.Clone(receiver.Name()), probed: call.Callee().Kind() == syntax.Name}
		s.line, _ = f.Position(call.Start())
		if s.Open && !inspects {
			s.Keywords = append(s.Keywords, certainKeys(call.Last())...)
		}
		slices.Sort(s.Keywords)
		if s.receiver == "self" {
			s.class = reference{Module: r.whole.Path, Name: strings.Clone(call.Enclosing(syntax.ClassDef).Name())}
			if own := def.AsDef().Params.Last(); own.Has(syntax.FlagDoubleStar) && !inspects && slices.Equal(untouched(call.Last()).Bindings(), []syntax.Node{own}) {
				s.forwards = strings.Clone(def.Name())
			}
		} else if b := receiver.Symbol().Bindings(); len(b) == 1 {
			s.class = r.held(b[0])
		}
		// A function that looks at signatures falls back on its plainest call.
		if i, ok := plainest[place{def, method}]; ok {
			if other := &sites[method][i]; s.Positional+len(s.Keywords) < other.Positional+len(other.Keywords) {
				*other = s
			}
			continue
		} else if inspects {
			plainest[place{def, method}] = len(sites[method])
		}
		sites[strings.Clone(method)] = append(sites[method], s)
	}
	return sites
}

// methodOf splits the callee of x.method(), or of f() after f = getattr(x, "method") and perhaps a cast.
func methodOf(call syntax.Node) (receiver syntax.Node, method string) {
	callee := call.Callee()
	if callee.Kind() == syntax.Attribute {
		return callee.Object(), callee.Name()
	}
	fetch := assigned(callee)
	if fetch.Callee().Name() == "cast" {
		fetch = assigned(fetch.Last())
	}
	if name, ok := fetch.Child(2).StringValue(); ok && fetch.Callee().Name() == "getattr" {
		return fetch.Child(1), name
	}
	return receiver, ""
}

// assigned returns the one value that a Name is given, or else the node itself.
func assigned(n syntax.Node) syntax.Node {
	if b := n.Symbol().Bindings(); len(b) == 1 && b[0].Parent().Kind() == syntax.Assign {
		return b[0].Parent().Value()
	}
	return n
}

// untouched returns the variable of **options, if it is bound once and loses no key.
func untouched(arg syntax.Node) *syntax.Symbol {
	variable := arg.Value().Symbol()
	if arg.Kind() != syntax.DoubleStarred || len(variable.Bindings()) != 1 {
		return nil
	}
	for use := range variable.Uses() {
		if p := use.Parent(); p.Kind() != syntax.DoubleStarred && (p.Kind() != syntax.Subscript || p.Has(syntax.FlagDelete)) {
			return nil
		}
	}
	return variable
}

// certainKeys returns the keys of **options, where that is a dictionary display that is only ever added to.
func certainKeys(arg syntax.Node) (keys []string) {
	variable := untouched(arg)
	if variable == nil {
		return nil
	}
	if display := variable.Bindings()[0].Parent().Value(); display.Kind() == syntax.Dict {
		for entry := range display.Children() {
			if key, ok := entry.Key().StringValue(); ok && syntax.IsDottedName(key) && !strings.Contains(key, ".") {
				keys = append(keys, strings.Clone(key))
			}
		}
	}
	return keys
}

// inspections returns, in order, the offsets at which a file looks at a signature: by Python's means, under whatever
// prefix they are imported or wrapped, or by a function of its own that uses them.
func inspections(f *syntax.File) (offsets []int) {
	helpers := map[string]bool{}
	for _, name := range [...]string{"signature", "getfullargspec", "co_varnames"} {
		for use := range f.Named(name) {
			if def := use.Enclosing(syntax.FunctionDef); !def.IsNil() && (name == "co_varnames" || use.Parent().Callee() == use) {
				helpers[def.Name()], offsets = true, append(offsets, use.Start())
			}
		}
	}
	for call := range f.Nodes(syntax.Call) {
		name := call.Callee().Name()
		if helpers[name] || strings.HasSuffix(name, "signature") || strings.HasSuffix(name, "getfullargspec") || name == "getattr" && strings.Contains(call.Child(2).Text(), "co_varnames") {
			offsets = append(offsets, call.Start())
		}
	}
	slices.Sort(offsets)
	return offsets
}

// conditions tells which calls of a file are made only for some receivers.
type conditions struct {
	inspections []int
	// known holds whether a test selects.
	known map[syntax.Node]bool
}

func (c conditions) inspects(n syntax.Node) bool {
	i, _ := slices.BinarySearch(c.inspections, n.Start())
	return i < len(c.inspections) && c.inspections[i] < n.End()
}

// isCapability reports whether a name is that of a flag by which an object says what it can do.
func isCapability(name string) bool {
	return name == "parameters" || slices.ContainsFunc([]string{"accepts", "supports", "SUPPORTS", "REQUIRES", "capab"}, func(word string) bool { return strings.Contains(name, word) })
}

// selects reports whether a test asks what kind of object a receiver is, or what it accepts.
func (c conditions) selects(test syntax.Node) bool {
	selects, ok := c.known[test]
	if ok {
		return selects
	}
	selects = c.inspects(test)
	test.Walk(func(n syntax.Node) bool {
		name := n.Name()
		if n.Kind() == syntax.String {
			name = n.Text()
		}
		forPlatform := n.Kind() == syntax.Compare && strings.Contains(strings.ToLower(n.Text()), "platform") && !strings.HasSuffix(n.Text(), "None")
		selects = selects || forPlatform || isCapability(name)
		return !selects
	})
	c.known[test] = selects
	return selects
}

// adapted reports whether a call may fail with TypeError unharmed, or is made only for some receivers.
func (c conditions) adapted(call, receiver syntax.Node) bool {
	narrows := func(test syntax.Node) bool {
		return c.selects(test) || strings.Contains(test.Text(), "isinstance("+receiver.Text()+",")
	}
	for n := call; !n.IsNil() && n.Kind() != syntax.FunctionDef; n = n.Parent() {
		switch parent := n.Parent(); parent.Kind() {
		case syntax.Try:
			for handler := range parent.AsTry().Handlers() {
				if n == parent.AsTry().Body && strings.Contains(handler.AsHandler().Types.Text(), "TypeError") {
					return true
				}
			}
		case syntax.With:
			if strings.Contains(parent.First().Text(), "TypeError") {
				return true
			}
		case syntax.If, syntax.IfExp:
			if parts := parent.AsIf(); n != parts.Test && (n == parts.Then) != denies(parts.Test) && narrows(parts.Test) {
				return true
			}
		case syntax.Block:
			for stmt := parent.First(); stmt != n; stmt = stmt.Next() {
				if stmt.Kind() == syntax.If && denies(stmt.First()) && syntax.Leaves(stmt.AsIf().Then) && narrows(stmt.First()) {
					return true
				}
			}
		}
	}
	return false
}

// denies reports whether a test holds where something is lacking.
func denies(test syntax.Node) bool {
	test, negated := syntax.Condition(test)
	if test.Kind() == syntax.Or {
		return negated != denies(test.Last())
	}
	return negated != (test.Kind() == syntax.Compare && slices.Contains([]string{"!=", "not in"}, syntax.Operator(test)))
}
