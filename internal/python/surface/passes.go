package surface

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hermes-compat/hermes-compat/internal/base/signature"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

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

// Passes implements [resolve.API].
func (t *Python) Passes(of manifest.Symbol, method string, wanted func(signature.Call) bool) []resolve.Passed {
	c := t.Class(of)
	if c == nil || c.Members[method] == nil && strings.HasPrefix(method, "_") {
		return nil
	}
	passed, handedOn := t.passes(c, method, wanted)
	for _, inner := range handedOn {
		outers, _ := t.passes(c, inner.forwards, nil)
		for _, outer := range outers {
			s := inner
			s.Open, s.Keywords = outer.Open, slices.Clone(inner.Keywords)
			for _, keyword := range outer.Keywords {
				if c.Members[inner.forwards].Written.Named(keyword) < 0 {
					s.Keywords = append(s.Keywords, keyword)
				}
			}
			slices.Sort(s.Keywords)
			if isNew(passed, s.Call, wanted) && t.fits(s, c, method) {
				passed = append(passed, resolve.Passed{Call: s.Call, Where: outer.Where, Through: inner.forwards})
			}
		}
	}
	return passed
}

func isNew(passed []resolve.Passed, call signature.Call, wanted func(signature.Call) bool) bool {
	return (wanted == nil || wanted(call)) && !slices.ContainsFunc(passed, func(p resolve.Passed) bool { return p.String() == call.String() })
}

// passes returns the calls as they are written, and those among all that hand on the keywords of another of the class's methods.
func (t *Python) passes(c *Class, method string, wanted func(signature.Call) bool) (passed []resolve.Passed, handedOn []site) {
	index := t.mentionsNear(c)
	for _, m := range t.callersOf(c, method) {
		mayLack := c.Members[method] == nil && !index.asks(m, method)
		if mayLack && !c.declaredIn(m) {
			continue
		}
		for _, s := range t.sites(m, c)[method] {
			if mayLack && s.receiver != "self" || !t.reaches(s, m, c) {
				continue
			}
			if d := c.Members[s.forwards]; d != nil && d.Written != nil && d == t.Class(s.class).member(s.forwards) {
				handedOn = append(handedOn, s)
			}
			if isNew(passed, s.Call, wanted) && t.fits(s, c, method) {
				file, _ := filepath.Rel(t.Dir, m.File)
				passed = append(passed, resolve.Passed{Call: s.Call, Where: filepath.ToSlash(file) + ":" + strconv.Itoa(s.line)})
			}
		}
	}
	return passed, handedOn
}

func (c *Class) member(name string) *Declaration {
	if c == nil {
		return nil
	}
	return c.Members[name]
}

// declaredIn reports whether a source has the class or one of its bases.
func (c *Class) declaredIn(m Source) bool {
	return slices.ContainsFunc(c.order, func(b *class) bool { return b.name.Module == m.Module })
}

// callersOf returns the sources that may call a method on an object of a class.
// One that defines a subclass is left out, as its calls are meant for that.
func (t *Python) callersOf(c *Class, method string) (sources []Source) {
	seen := map[string]bool{}
	add := func(m Source) {
		if !seen[m.Module] {
			sources, seen[m.Module] = append(sources, m), true
		}
	}
	for _, b := range c.order {
		if m := t.Module(b.name.Module); m != nil {
			add(Source{m.Path, m.File})
		}
	}
	index := t.mentionsNear(c)
	if c.Members[method] == nil && index.words.of(tested, method) == nil {
		return sources
	}
	var receivers []uint32
	for _, word := range c.words {
		receivers = append(receivers, tailHash([]byte(word)))
	}
	for _, heir := range index.heirs[c.Name.Name] {
		seen[heir.Module] = true
	}
	annotates := map[uint32]bool{}
	for _, b := range c.order {
		for _, at := range index.words.of(annotated, b.name.Name) {
			annotates[at.source] = true
		}
	}
	for _, at := range index.words.of(called, method) {
		if slices.Contains(receivers, at.with) || annotates[at.source] {
			add(index.sources[at.source])
		}
	}
	return sources
}

// nameWords returns the words in the name of a class, as a variable would spell them.
func nameWords(name string) (words []string) {
	for i := range len(name) {
		end := i + 1
		for end < len(name) && name[end] >= 'a' {
			end++
		}
		if word := strings.ToLower(name[i:end]); name[i]-'A' < 26 && len(word) >= 3 && word != "base" {
			words = append(words, word)
		}
	}
	return words
}

// namedLike reports whether the last word of a variable's name is a word of the class's.
func namedLike(variable string, c *Class) bool {
	return slices.Contains(c.words, variable[strings.LastIndexByte(variable, '_')+1:])
}

// reaches reports whether the receiver of a call may be any object of the class.
func (t *Python) reaches(s site, m Source, c *Class) bool {
	if s.receiver == "self" {
		return slices.ContainsFunc(c.order, func(b *class) bool { return b.name == s.class })
	}
	if !namedLike(s.receiver, c) && !slices.ContainsFunc(c.order, func(b *class) bool { return strings.HasSuffix(s.class.Name, b.name.Name) }) {
		return false
	}
	if known := t.Class(s.class); known != nil {
		return slices.Contains(c.order, known.order[0])
	}
	return namedLike(s.receiver, c) && t.speaksOf(m, c)
}

// fits reports whether a call suits the class's method. If it has none, the call must suit those of
// two of the tree's subclasses, or of one if the caller asks for the method first.
func (t *Python) fits(s site, c *Class, method string) bool {
	takes := func(c *Class) bool {
		d := c.Members[method]
		return d != nil && d.Written != nil && d.Written.Refuses(s.Call) == "" && (d.Written.Async || !s.Awaited)
	}
	d := c.Members[method]
	if d != nil && !takes(c) {
		return false
	} else if d != nil && !slices.ContainsFunc(s.Keywords, func(keyword string) bool { return d.Written.Named(keyword) < 0 }) {
		return true
	}
	takers := 0
	for _, sub := range t.heirsOf(c) {
		switch {
		case takes(sub):
			takers++
		case d != nil:
			// A keyword that the class only lets pass, and that one of the tree's own subclasses refuses, is meant for some other.
			return false
		}
		if d == nil && (takers > 1 || takers == 1 && s.probed) {
			return true
		}
	}
	return d != nil || s.receiver == "self"
}

// speaksOf reports whether a module has the start of a class's name in it. Its "provider" may else be of any kind.
func (t *Python) speaksOf(m Source, c *Class) bool {
	const enough = 5
	name := strings.TrimPrefix(c.Name.Name, "Base")
	word := name[:min(len(name), enough)]
	return t.spoken.get(manifest.Symbol{Module: m.Module, Name: word}, func() (speaks bool) {
		load(m.File, func(_ *reader, src []byte) {
			speaks = bytes.Contains(src, []byte(strings.ToLower(word))) || bytes.Contains(src, []byte(word))
		})
		return speaks
	})
}

// A callsKey is a source, and the class whose calls are wanted there, or nil for those of all.
type callsKey struct {
	Source
	of *Class
}

// sites returns, by method, the calls in a source that may be made on a class, whatever the receiver accepts.
// Where all classes are compared, one reading serves them all.
func (t *Python) sites(m Source, c *Class) map[string][]site {
	index, key := t.mentionsNear(c), callsKey{m, c}
	if t.Bodies {
		key.of = nil
	}
	return t.calls.get(key, func() (sites map[string][]site) {
		wanted := func(receiver, method string) bool {
			switch {
			case key.of == nil:
				return true
			case receiver == "self":
				return c.declaredIn(m)
			}
			return c.Members[method] != nil || index.asks(m, method)
		}
		r := t.declarerOf(&Module{Path: m.Module, IsPackage: filepath.Base(m.File) == "__init__.py"})
		parse(m.File, func(f *syntax.File) { sites = r.sites(f, wanted) })
		return sites
	})
}

func (r declarer) sites(f *syntax.File, wanted func(receiver, method string) bool) map[string][]site {
	type place struct {
		def    syntax.Node
		method string
	}
	sites, plainest := map[string][]site{}, map[place]int{}
	conditions := conditions{inspectors: inspectors(f), known: map[syntax.Node]bool{}}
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
			s.class = reference{Module: r.module, Name: strings.Clone(call.Enclosing(syntax.ClassDef).Name())}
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

// inspectors returns the names by which a file looks at a signature: Python's, and those of its functions that use them.
func inspectors(f *syntax.File) []string {
	names := []string{"signature(", "getfullargspec(", "co_varnames"}
	for _, name := range slices.Clone(names) {
		for use := range f.Named(strings.TrimSuffix(name, "(")) {
			def := use.Enclosing(syntax.FunctionDef)
			if !def.IsNil() && strings.HasPrefix(string(f.Src[use.End()-len(use.Name()):min(use.End()+1, len(f.Src))]), name) {
				names = append(names, def.Name()+"(")
			}
		}
	}
	return names
}

// conditions tells which calls of a file are made only for some receivers.
type conditions struct {
	inspectors []string
	// known holds, for a function, whether it inspects, and for a test whether it selects.
	known map[syntax.Node]bool
}

func (c conditions) inspects(n syntax.Node) bool {
	inspects, ok := c.known[n]
	if !ok {
		inspects = slices.ContainsFunc(c.inspectors, func(name string) bool { return strings.Contains(n.Text(), name) })
		c.known[n] = inspects
	}
	return inspects
}

// capability matches the name of a flag by which an object says what it can do.
var capability = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`accepts|supports|SUPPORTS|REQUIRES|capab|^parameters$`)
})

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
		selects = selects || forPlatform || len(name) >= len("capab") && capability().MatchString(name)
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
