package flow

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// summary is what other files can get from one file. It holds no syntax, so it stays small.
type summary struct {
	// values is keyed by a top-level name and the steps after it, as in "load.().[0]".
	// A name that leads to no module has no values, and is left out unless there is a star import.
	values map[string]Values
	star   string // the module of the file's only star import
}

// reader parses one more file at a time. Few are needed, so all workers share its memory.
type reader struct {
	sync.Mutex
	parser syntax.Parser
	buf    []byte
}

// once returns what compute makes of a file, which is read and parsed the first time only.
// A file that cannot be read counts as empty; it is reported when its own turn comes.
func once[T any](mem *reader, known *cache[string, func() T], path string, compute func(*syntax.File) T) T {
	get, ok := known.load(path)
	if !ok {
		get = known.store(path, sync.OnceValue(func() T {
			mem.Lock()
			defer mem.Unlock()
			src, err := walk.Read(path, mem.buf, syntax.MaxFileSize)
			if err != nil {
				return compute(syntax.Parse(nil))
			}
			mem.buf = src
			return compute(mem.parser.Parse(src))
		}))
	}
	return get()
}

// Defines reports whether the file for a module binds name at its top level, other than from that same module.
func (p *Project) Defines(path, module, name string) bool {
	if defines, known := p.Remembers(path, module, name); known {
		return defines
	}
	from, bound := once(&p.reader, &p.defined, path, func(file *syntax.File) map[string]string {
		names := map[string]string{}
		topLevelNames(file, func(name, from string) { names[strings.Clone(name)] = strings.Clone(from) })
		return names
	})[name]
	return bound && from != module
}

// Remember keeps what [Project.Defines] says of some names of the file, which is the given module, so that it is not parsed again for them.
func (f *Flow) Remember(module string, names []string) {
	defines := make([]bool, len(names))
	topLevelNames(f.File, func(name, from string) {
		if i, asked := slices.BinarySearch(names, name); asked {
			defines[i] = from != module
		}
	})
	f.project.remembered.store(f.place.Path, remembered{module, names, defines})
}

type remembered struct {
	module  string
	names   []string // sorted
	defines []bool
}

// Remembers is [Project.Defines] as far as that is known without parsing.
func (p *Project) Remembers(path, module, name string) (defines, known bool) {
	r, _ := p.remembered.load(path)
	i, known := slices.BinarySearch(r.names, name)
	return known && r.defines[i], known && r.module == module
}

// topLevelNames visits each name that a file's own statements bind, with the module that it is imported from, if it is.
func topLevelNames(file *syntax.File, visit func(name, from string)) {
	walkStatements(file.Root(), func(stmt syntax.Node) {
		switch stmt.Kind() {
		case syntax.FunctionDef, syntax.ClassDef:
			visit(stmt.Name(), "")
		case syntax.Import, syntax.ImportFrom, syntax.Assign, syntax.AnnAssign:
			from := ""
			if stmt.Kind() == syntax.ImportFrom {
				from = syntax.ImportedModule(stmt)
			}
			stmt.Walk(func(n syntax.Node) bool {
				if n.Kind() == syntax.Alias || n.Kind() == syntax.Name && n.Has(syntax.FlagStore) {
					visit(n.Name(), from)
				}
				return n == stmt || n.Has(syntax.FlagStore)
			})
		}
	})
}

func (p *Project) summary(place Place) *summary {
	return once(&p.reader, &p.summaries, place.Path, func(file *syntax.File) *summary { return summarize(p.Flow(file, place)) })
}

func summarize(f *Flow) *summary {
	s := &summary{values: map[string]Values{}}
	f.alone = true
	for sym := range f.File.Module().Symbols() {
		var values Values
		for _, b := range sym.Bindings() {
			values = values.union(f.binding(b))
		}
		name := strings.Clone(sym.Name())
		if len(f.Stars()) > 0 {
			s.values[name] = nil // so that the star is not asked for it
		}
		s.add(f, name, values, 0)
	}
	if stars := f.Stars(); len(stars) == 1 {
		s.star = strings.Clone(syntax.ImportedModule(stars[0]))
		for _, name := range namesLeftToStar(f.File) {
			s.values[strings.Clone(name)] = pathValue(join(s.star, name), 0) // not Starred: it is reported, and mended, here
		}
	}
	return s
}

// namesLeftToStar returns the names that a file reads or lists in __all__, and does not bind.
func namesLeftToStar(file *syntax.File) (names []string) {
	for n := range file.Nodes(syntax.Name) {
		if n.Symbol() == nil && !syntax.IsBuiltin(n.Name()) {
			names = append(names, n.Name())
		}
	}
	for _, name := range syntax.ExportStrings(file) {
		if syntax.IsDottedName(name) && file.Module().Local(name) == nil {
			names = append(names, name)
		}
	}
	return names
}

// add records values under key, and what calling or unpacking them gives under longer keys.
func (s *summary) add(f *Flow, key string, values Values, depth int) {
	const maxSteps, maxItems = 2, 8
	leads := func(v Value) bool { return v.Kind == Path || v.Kind == Str && f.project.host(dotted.Root(v.Text)) }
	switch {
	case slices.ContainsFunc(values, leads):
		s.values[key] = values.flatMap(func(v Value) Values {
			if v.Kind != None && !leads(v) {
				return unknown()
			}
			return Values{{Kind: v.Kind, Text: strings.Clone(v.Text)}}
		})
	case depth == maxSteps:
	case len(values) == 1 && f.importsArgument(values[0].Node):
		s.values[key] = Values{{Kind: importer}}
	case values.Has(Func):
		s.add(f, join(key, callStep), values.flatMap(func(v Value) Values {
			if v.Kind != Func {
				return unknown()
			}
			return f.returned(v.Node)
		}), depth+1)
	case values.Has(Sequence) && depth > 0:
		for i := range maxItems {
			s.add(f, join(key, indexStep(i)), f.element(values, i), depth+1)
		}
	}
}

// lookup returns the values at the longest known prefix of steps, and the steps after it.
func (s *summary) lookup(steps []string) (Values, []string) {
	for n := min(len(steps), 3); n > 0; n-- {
		if values := s.values[strings.Join(steps[:n], ".")]; len(values) > 0 {
			return values, steps[n:]
		}
	}
	if _, bound := s.values[steps[0]]; !bound && s.star != "" {
		return pathValue(s.star, Starred), steps
	}
	return unknown(), nil
}

// MayUseStar reports whether module is a file of the project that may hold a star import. It parses nothing.
func (f *Flow) MayUseStar(module string) bool {
	file, steps := f.Locate(module)
	if file == "" || len(steps) > 0 {
		return false
	}
	uses, ok := f.project.starred.load(file)
	if !ok {
		uses = f.project.reader.spellsStar(file)
		f.project.starred.store(file, uses)
	}
	return uses
}

func (r *reader) spellsStar(path string) bool {
	r.Lock()
	defer r.Unlock()
	r.buf, _ = walk.Read(path, r.buf, syntax.MaxFileSize) // an unreadable file is reported in its own turn
	for rest := r.buf; ; {
		before, after, found := bytes.Cut(rest, []byte("*"))
		if !found || bytes.HasSuffix(bytes.TrimRight(before, " \t"), []byte("import")) {
			return found
		}
		rest = after
	}
}
