package flow

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// maxDepth bounds how many steps one value is followed.
const maxDepth = 4 * syntax.MaxNesting

// Flow answers questions about one file. It is not safe for concurrent use.
type Flow struct {
	File *syntax.File
	// Stopped is where a value took too many steps to follow, if one did.
	Stopped syntax.Node

	project *Project
	place   Place
	// alone keeps other files closed: a path into one stays a path. Summaries
	// are made this way, so that making one never waits for another.
	alone bool

	depth     int
	bound     map[syntax.Node]Values // by binding; for a function's Block, what it returns
	split     map[*syntax.Symbol]bindings
	stubs     map[syntax.Node]string // bindings whose object is put into sys.modules
	members   map[string]map[syntax.Node][]syntax.Node
	stars     []syntax.Node
	imports   []Import
	importers []string
	path      *searchPath
	// open is what ImportsProject says, once hasOpen is set.
	open, hasOpen, hasImports bool
}

// Flow returns the analysis of a file of the project.
func (p *Project) Flow(file *syntax.File, place Place) *Flow {
	return new(Flow).Reset(p, file, place)
}

// Reset makes f the analysis of another file, in the same memory, and returns it.
func (f *Flow) Reset(project *Project, file *syntax.File, place Place) *Flow {
	bound := f.bound
	if len(bound) > 512 {
		bound = nil // clearing takes as long as the map was ever large
	}
	clear(bound)
	var path *searchPath
	if f.path != nil && f.project == project && f.place.folder() == place.folder() {
		path = f.path
	}
	*f = Flow{File: file, project: project, place: place, imports: f.imports[:0], path: path, bound: bound}
	return f
}

// Of returns what the expression n may be. For an Alias it is what the import binds.
func (f *Flow) Of(n syntax.Node) Values { return f.settle(f.eval(n)) }

// OfChain returns what the name, followed by attrs, would be if it were written at n.
func (f *Flow) OfChain(n syntax.Node, name string, attrs []string) Values {
	vs := f.variable(n.Scope().Lookup(name), name, n)
	for _, attr := range attrs {
		vs = f.attribute(vs, attr)
	}
	return f.settle(vs)
}

// Is reports whether n is the standard object with the given dotted path, such as "sys.modules".
func (f *Flow) Is(n syntax.Node, path string) bool { return f.eval(n).Index(path) >= 0 }

// MarkStub records that the object which the Name n reads stands in for module.
func (f *Flow) MarkStub(n syntax.Node, module string) {
	if f.stubs == nil {
		f.stubs = map[syntax.Node]string{}
	}
	for _, b := range f.Reaching(n.Symbol(), n) {
		f.stubs[b] = module
	}
}

// settle follows each path that leads into another file of the project.
func (f *Flow) settle(vs Values) Values {
	foreign := func(v Value) bool {
		return v.Kind == Path && !f.project.host(dotted.Root(v.Text)) && (f.onSearchPath(v.Text) || strings.Contains(v.Text, callStep))
	}
	if f.alone || !slices.ContainsFunc(vs, foreign) {
		return vs
	}
	return vs.flatMap(func(v Value) Values { return f.project.follow(v, f.place, &trail{}) })
}

func (f *Flow) eval(n syntax.Node) Values {
	if f.depth >= maxDepth {
		f.Stopped = n
		return unknown()
	}
	f.depth++
	vs := f.evalKind(n)
	f.depth--
	return vs
}

func (f *Flow) evalKind(n syntax.Node) Values {
	switch n.Kind() {
	case syntax.Name:
		return f.variable(n.Symbol(), n.Name(), n)
	case syntax.Alias:
		return f.binding(n)
	case syntax.Attribute:
		return f.attribute(f.eval(n.Object()), n.Name())
	case syntax.Call:
		return f.call(n)
	case syntax.Subscript:
		return f.subscript(n)
	case syntax.Paren, syntax.Await, syntax.NamedExpr:
		return f.eval(n.Value())
	case syntax.IfExp:
		return f.eval(n.AsIf().Then).union(f.eval(n.AsIf().Else))
	case syntax.Or:
		return f.firstTrue(n)
	case syntax.Tuple, syntax.List, syntax.Set:
		return Values{{Kind: Sequence, Node: n}}
	case syntax.Dict:
		return Values{{Kind: Mapping, Node: n}}
	case syntax.Lambda:
		return Values{{Kind: Func, Node: n}}
	case syntax.String, syntax.Binary:
		return f.text(n)
	case syntax.Constant:
		if n.Text() == "None" {
			return Values{{Kind: None}}
		}
	}
	return unknown()
}

// firstTrue evaluates "a or b": only the last operand can contribute None.
func (f *Flow) firstTrue(or syntax.Node) Values {
	var out Values
	for operand := range or.Children() {
		vs := f.eval(operand)
		if operand != or.Last() {
			vs = slices.DeleteFunc(slices.Clone(vs), func(v Value) bool { return v.Kind == None })
		}
		out = out.union(vs)
	}
	return out
}

func (f *Flow) variable(sym *syntax.Symbol, name string, at syntax.Node) Values {
	var out Values
	reaching := f.Reaching(sym, at)
	if len(reaching) >= maxReaching {
		out = unknown()
	}
	if sym != nil && sym.Scope().Kind == syntax.ClassScope && sym.Bindings()[0].Statement().End() > at.Start() {
		// Until a class binds a name, it reads the global of that name.
		return f.variable(f.File.Module().Local(name), name, at)
	}
	for _, b := range reaching {
		if module, ok := f.stubs[b]; ok {
			out = out.union(Values{{Kind: Stub, Text: module}})
		} else {
			out = out.union(f.binding(b))
		}
	}
	if len(out) > 0 {
		return out
	}
	if sym == nil {
		if stars := f.Stars(); len(stars) == 1 && !syntax.IsBuiltin(name) {
			return pathValue(join(f.Imported(stars[0]), name), 0)
		}
	}
	return unknown()
}

func (f *Flow) attribute(base Values, name string) Values {
	return base.flatMap(func(v Value) Values {
		switch v.Kind {
		case Path:
			if name == "__name__" && f.project.host(dotted.Root(v.Text)) {
				return Values{{Kind: Str, Text: v.Text}}
			}
			return pathValue(join(v.Text, name), 0)
		case Instance:
			return f.member(v.Node, name)
		case None:
			return nil // raises, so nothing flows on
		}
		return unknown()
	})
}

func (f *Flow) subscript(n syntax.Node) Values {
	base, index := f.eval(n.Object()), n.Index()
	if base.Index("sys.modules") >= 0 {
		return f.modulesNamed(index)
	}
	if key, ok := index.StringValue(); ok {
		return base.flatMap(func(v Value) Values { return f.entry(v, key) })
	}
	if i, err := strconv.Atoi(index.Text()); err == nil {
		return f.element(base, i)
	}
	return unknown()
}

// entry returns what a dictionary was made with under key. It is marked MayBeReplaced, as dictionaries change.
func (f *Flow) entry(dict Value, key string) Values {
	for i, entry := 0, dict.Node.First(); dict.Kind == Mapping && i < maxValues && !entry.IsNil(); i, entry = i+1, entry.Next() {
		if text, ok := entry.Key().StringValue(); ok && text == key {
			return f.eval(entry.Value()).with(MayBeReplaced)
		}
	}
	return unknown()
}

// element returns item i of a sequence, or every item when i is negative.
func (f *Flow) element(sequences Values, i int) Values {
	return sequences.flatMap(func(v Value) Values {
		switch {
		case v.Kind == None:
			return nil
		case v.Kind == Path && i >= 0 && !f.project.host(dotted.Root(v.Text)):
			return pathValue(join(v.Text, indexStep(i)), 0)
		case v.Kind != Sequence:
			return unknown()
		}
		var out Values
		position := 0
		for item := range v.Node.Children() {
			if item.Kind() == syntax.Starred || position > maxValues {
				return out.union(unknown())
			}
			if i < 0 || i == position {
				out = out.union(f.eval(item))
			}
			position++
		}
		if len(out) == 0 {
			return unknown()
		}
		return out
	})
}
