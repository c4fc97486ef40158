package surface

import (
	"bytes"
	"path/filepath"
	"strings"
	"sync"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// Module is what one Python module binds. It holds no syntax, and is read-only.
type Module struct {
	// Path is the dotted path, and File the source, which a namespace package and a compiled module lack.
	Path, File string
	IsPackage  bool
	Names      map[string]Name
	// Stars holds a Name for each "from m import *", with m as its From.
	Stars []Name
	// Stub is set if the module is nothing but a compatibility block.
	Stub bool

	// all holds the names that are written into __all__, and is nil without one. computedAll is set
	// if it may have others, such as those of the modules in allOf.
	all         map[string]bool
	allOf       []reference
	computedAll bool
	// reexported holds the names that are imported as "a as a".
	reexported map[string]bool
	// hadDataclasses holds the imports from dataclasses that it deletes.
	hadDataclasses map[string]bool
	// deprecated holds the definitions that warn or are marked as deprecated, and warns says that the import of the module warns.
	deprecated map[string]bool
	warns      bool
	// unknown says why the module may have any name, or is "".
	unknown string
	getter  *getter
	// stub reads its .pyi file, if it has one. In a stub, complete says that it has every public name.
	stub     func() *Module
	complete bool
	// spelt returns the words in a compiled module.
	spelt func() map[string]bool
	// declared is set if the declarations were read along with the names. Otherwise outline says where they are.
	declared *declarations
	outline  outline
	// movedTo is the module to which a compatibility block forwards every other name, or "".
	movedTo string
}

// Name is one top-level name of a module.
type Name struct {
	Presence resolve.Presence
	// From is where it is imported or forwarded from; it is zero for a definition.
	From manifest.Symbol
}

// The marks of a compatibility block, the start of the name of its table of forwards,
// and the variable that names the new home of a whole module.
const (
	beginMark   = "# ---- BEGIN PLUGIN-COMPAT"
	endMark     = "# ---- END PLUGIN-COMPAT"
	LazyTable   = "_PLUGIN_COMPAT_LAZY"
	MovedToName = "_PLUGIN_COMPAT_MOVED_TO"
)

// A reader parses one file after another in the same memory.
type reader struct {
	parser syntax.Parser
	buf    []byte
}

// A buffer that grew would have its pages touched at each size. One that starts large costs only what is used of it.
var readers = sync.Pool{New: func() any { return &reader{buf: make([]byte, 0, 2<<20)} }}

// parse calls use with the parsed file, and reports whether it could be read.
func parse(path string, use func(*syntax.File)) bool {
	return load(path, func(r *reader, src []byte) { use(r.parser.Parse(src)) })
}

// load calls use with the bytes of a file, and reports whether it could be read.
func load(path string, use func(*reader, []byte)) bool {
	r := readers.Get().(*reader)
	defer readers.Put(r)
	src, err := walk.Read(path, r.buf, syntax.MaxFileSize)
	if err != nil {
		return false
	}
	r.buf = src
	use(r, src)
	return true
}

func (t *Python) read(path, file string, isPackage bool) *Module {
	m := &Module{Path: path, File: file, IsPackage: isPackage, Names: map[string]Name{}}
	if !parse(file, func(f *syntax.File) {
		(&moduleReader{Module: m, declarer: t.declarerOf(m), file: f, blocks: compatBlocks(f.Src)}).read()
		if t.Visit != nil {
			declared := t.declarerOf(m).file(f)
			m.declared = &declared
			t.Visit(m, f)
		} else if len(f.Errors) == 0 { // one that does not parse declares nothing
			m.outline = outlineOf(f)
		}
	}) {
		m.unknown = "it cannot be read"
	}
	t.findStub(m, file+"i")
	return m
}

// findStub gives a module its stub. That is complete if it has __all__, or is all that there is to read.
func (t *Python) findStub(m *Module, file string) {
	if !t.hasFile(filepath.Dir(file), filepath.Base(file)) {
		return
	}
	m.stub = sync.OnceValue(func() *Module {
		stub := &Module{Path: m.Path, IsPackage: m.IsPackage, Names: map[string]Name{}}
		parse(file, func(f *syntax.File) {
			(&moduleReader{Module: stub, declarer: t.declarerOf(stub), file: f, isStub: true}).read()
			stub.complete = !stub.Dynamic() && len(stub.Stars) == 0 && len(stub.Names) > 0 && (m.File == "" || stub.all != nil && !stub.computedAll)
		})
		return stub
	})
}

var noStub Module

// typed returns what the module's stub declares, which without one is nothing.
func (m *Module) typed() *Module {
	if m.stub == nil {
		return &noStub
	}
	return m.stub()
}

type moduleReader struct {
	*Module
	declarer declarer
	file     *syntax.File
	blocks   []syntax.Span
	isStub   bool
}

func compatBlocks(src []byte) (blocks []syntax.Span) {
	for offset := 0; ; {
		found := bytes.Index(src[offset:], []byte(beginMark))
		if found < 0 {
			return blocks
		}
		start := offset + found
		if offset = start + len(beginMark); start > 0 && src[start-1] != '\n' {
			continue
		}
		length := bytes.Index(src[start:], []byte(endMark))
		if length < 0 {
			return append(blocks, syntax.Span{Start: start, End: len(src)})
		}
		offset = start + length
		blocks = append(blocks, syntax.Span{Start: start, End: offset})
	}
}

func (r *moduleReader) presenceAt(n syntax.Node) resolve.Presence {
	for _, block := range r.blocks {
		if block.Start <= n.Start() && n.Start() < block.End {
			return resolve.Leaving
		}
	}
	return resolve.Present
}

func (r *moduleReader) read() {
	if len(r.file.Errors) > 0 {
		r.unknown = "it does not parse"
	}
	if r.Stub = len(r.blocks) > 0; r.Stub {
		movedTo, _ := tableOf(r.file, MovedToName).StringValue()
		r.movedTo = strings.Clone(movedTo)
	}
	for stmt := range r.file.Root().Children() {
		r.Stub = r.Stub && (!r.IsPackage || r.movedTo != "") && (syntax.IsDocstring(stmt) || r.presenceAt(stmt) == resolve.Leaving)
		r.warns = r.warns || IsWarning(stmt) && r.presenceAt(stmt) == resolve.Present && announcesRemoval(stmt.Text())
		if stmt.Kind() == syntax.Delete {
			for target := range stmt.Children() {
				if target.Kind() == syntax.Name { // "del a.b" leaves the module's own b
					if r.Names[target.Name()].From.Module == "dataclasses" {
						mark(&r.hadDataclasses, target.Name())
					}
					delete(r.Names, target.Name())
				}
			}
		}
		stmt.Walk(r.visit)
	}
	for stmt := range r.file.Nodes(syntax.Global) {
		for name := range stmt.Children() {
			if _, bound := r.Names[name.Name()]; !bound && name.Symbol() != nil {
				r.bind(name, manifest.Symbol{})
			}
		}
	}
	for use := range r.file.Occurrences("__all__") {
		if changes := use.Parent().Name(); use.Scope().Kind != syntax.ModuleScope && (use.Has(syntax.FlagStore) || changes == "append" || changes == "extend") {
			r.computedAll = true
		}
	}
	r.readDynamic()
}

// visit records the names that module-level code binds, and prunes what does not run on import.
func (r *moduleReader) visit(n syntax.Node) bool {
	switch n.Kind() {
	case syntax.FunctionDef, syntax.ClassDef:
		if r.bind(n, manifest.Symbol{}); isDeprecated(n) {
			mark(&r.deprecated, n.Name())
		}
		return false
	case syntax.Lambda, syntax.ListComp, syntax.SetComp, syntax.DictComp, syntax.GeneratorExp:
		return false
	case syntax.Block:
		if syntax.IsTypeCheckingArm(n) && !r.isStub {
			n.Walk(r.promised)
			return false
		}
		return !syntax.IsMainArm(n)
	case syntax.AnnAssign:
		return n.Value().Exists() || r.isStub
	case syntax.Alias:
		r.imported(n)
		r.computedAll = r.computedAll || n.Name() == "__all__"
	case syntax.Name:
		if n.Name() == "__all__" {
			r.readAll(n)
		}
		if n.Has(syntax.FlagStore) {
			r.bind(n, manifest.Symbol{})
		}
	}
	return true
}

// promised records what a module re-exports to type checkers alone. Something else may set it at run time.
func (r *moduleReader) promised(n syntax.Node) bool {
	if isReexport(n) {
		r.set(n.Name(), Name{Presence: resolve.Unknown})
	}
	return true
}

func isReexport(alias syntax.Node) bool {
	return alias.Rename().Exists() && alias.Imported().Text() == alias.Name()
}

func announcesRemoval(text string) bool {
	return strings.Contains(text, "eprecat") || strings.Contains(text, "Removed") || strings.Contains(text, "FutureWarning")
}

// isDeprecated reports whether a definition is marked as deprecated, or is a function that starts with a warning.
func isDeprecated(def syntax.Node) bool {
	for decorator := range def.AsDef().Decorators.Children() {
		if name := decoratorName(decorator); name == "deprecated" || name == "deprecate" {
			return true
		}
	}
	stmt := def.Body().First()
	for syntax.IsDocstring(stmt) || syntax.IsImport(stmt) {
		stmt = stmt.Next()
	}
	return IsWarning(stmt)
}

func mark(set *map[string]bool, name string) {
	if *set == nil {
		*set = map[string]bool{}
	}
	(*set)[strings.Clone(name)] = true
}

func (r *moduleReader) bind(n syntax.Node, from manifest.Symbol) {
	r.set(n.Name(), Name{r.presenceAt(n), from})
}

// set keeps the better of two bindings. Of two alike the first stays: a later one is usually its fallback.
func (r *moduleReader) set(name string, binding Name) {
	if binding.Presence > r.Names[name].Presence {
		binding.From = manifest.Symbol{Module: strings.Clone(binding.From.Module), Name: strings.Clone(binding.From.Name)}
		r.Names[strings.Clone(name)] = binding
	}
}

func (r *moduleReader) imported(alias syntax.Node) {
	path, _ := alias.Imported().Path()
	stmt := alias.Parent()
	if isReexport(alias) {
		mark(&r.reexported, path)
	}
	switch {
	case r.isStub && path != "*" && !isReexport(alias):
	case stmt.Kind() == syntax.Import && alias.Rename().Exists():
		r.bind(alias, manifest.Symbol{Module: path})
	case stmt.Kind() == syntax.Import:
		r.bind(alias, manifest.Symbol{Module: alias.Name()})
	case path == "*":
		r.Stars = append(r.Stars, Name{r.presenceAt(alias), manifest.Symbol{Module: strings.Clone(r.source(stmt))}})
	case r.source(stmt) == r.Path:
		r.bind(alias, manifest.Symbol{Module: r.Path + "." + path})
	default:
		r.bind(alias, manifest.Symbol{Module: r.source(stmt), Name: path})
	}
}

// source returns the absolute path of the module in an ImportFrom.
func (r *moduleReader) source(stmt syntax.Node) string {
	path, level := stmt.Imported().Path()
	if r.IsPackage {
		return dotted.Absolute(r.Path, level, path)
	}
	return dotted.Absolute(dotted.Parent(r.Path), level, path)
}

// readAll records __all__ from a mention of it at module level.
func (r *moduleReader) readAll(n syntax.Node) {
	if r.all == nil {
		r.all = map[string]bool{}
	}
	stmt := n.Statement()
	list := stmt.Value()
	if adds := n.Parent().Name(); adds == "extend" || adds == "append" {
		list = n.Parent().Parent().Last()
	} else if !n.Has(syntax.FlagStore) {
		r.computedAll = true
		return
	}
	var add func(part syntax.Node)
	add = func(part syntax.Node) {
		entries, complete := entriesOf(part, 0)
		switch {
		case part.Kind() == syntax.Binary && !strings.Contains(part.Text(), "-"):
			add(part.First())
			add(part.Last())
			return
		case part.Kind() == syntax.Attribute && part.Name() == "__all__":
			r.allOf = append(r.allOf, r.declarer.refer(part.Object()))
		case part.Kind() == syntax.Name && r.Names[part.Name()].From.Name == "__all__":
			r.allOf = append(r.allOf, reference{Module: r.Names[part.Name()].From.Module})
		}
		for _, e := range entries {
			r.all[e.key] = true
		}
		r.computedAll = r.computedAll || !complete
	}
	add(list)
}

// readAliases reads the table in AliasFile.
func (t *Python) readAliases() map[string]string {
	aliases := map[string]string{}
	if t.AliasFile == "" {
		return nil
	}
	parse(filepath.Join(t.Dir, t.AliasFile), func(f *syntax.File) {
		for entry := range tableOf(f, "MOVES").Children() {
			old, okOld := entry.Key().StringValue()
			if to, ok := entry.Value().StringValue(); ok && okOld {
				aliases[strings.Clone(old)] = strings.Clone(to)
			}
		}
	})
	return aliases
}

// tableOf returns the value last assigned to a module-level name.
func tableOf(f *syntax.File, name string) (value syntax.Node) {
	for _, b := range f.Module().Local(name).Bindings() {
		if kind := b.Parent().Kind(); kind == syntax.Assign || kind == syntax.AnnAssign {
			value = b.Parent().Value()
		}
	}
	return value
}

// Offers reports whether a name that the module imports is meant for others: it is a package, or does not only use the name.
func (m *Module) Offers(name string) bool {
	return m.IsPackage || m.Names[name].Presence < resolve.Leaving || m.computedAll || m.all[name] || m.reexported[name] ||
		m.typed().all[name] || m.typed().reexported[name]
}

// Hides reports whether the module's __all__ leaves a name out.
func (m *Module) Hides(name string) bool { return m.all != nil && !m.computedAll && !m.all[name] }

// Dynamic reports whether the module may bind names at run time that it does not spell out.
func (m *Module) Dynamic() bool {
	g := m.getter
	return m.unknown != "" || g != nil && (g.open || len(g.forwards) > 0 || !g.factory.IsZero())
}

// Unlisted says why the module's public names cannot all be listed, or returns "".
func (m *Module) Unlisted() string {
	if m.typed().complete {
		return ""
	}
	return m.unknown
}
