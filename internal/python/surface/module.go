package surface

import (
	"bytes"
	"path/filepath"
	"slices"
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

	// all is __all__, if that is a plain list; computedAll is set if it is anything else.
	all         []string
	computedAll bool
	// dynamic is set if the module may bind any name at run time, or could not be read.
	dynamic bool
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

// reader parses one file at a time, in the same memory.
type reader struct {
	sync.Mutex
	parser syntax.Parser
	buf    []byte
}

// parse calls use with the parsed file, and reports whether it could be read.
func (r *reader) parse(path string, use func(*syntax.File)) bool {
	r.Lock()
	defer r.Unlock()
	src, err := walk.Read(path, r.buf, syntax.MaxFileSize)
	if err != nil {
		return false
	}
	r.buf = src
	use(r.parser.Parse(src))
	return true
}

func (r *reader) module(path, file string, isPackage bool) *Module {
	m := &Module{Path: path, File: file, IsPackage: isPackage, Names: map[string]Name{}}
	if !r.parse(file, func(f *syntax.File) { (&moduleReader{Module: m, file: f, blocks: compatBlocks(f.Src)}).read() }) {
		m.dynamic = true
	}
	return m
}

type moduleReader struct {
	*Module
	file   *syntax.File
	blocks []syntax.Span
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
	r.dynamic, r.Stub = len(r.file.Errors) > 0, len(r.blocks) > 0
	if r.Stub {
		movedTo, _ := tableOf(r.file, MovedToName).StringValue()
		r.movedTo = strings.Clone(movedTo)
	}
	for stmt := range r.file.Root().Children() {
		r.Stub = r.Stub && (!r.IsPackage || r.movedTo != "") && (syntax.IsDocstring(stmt) || r.presenceAt(stmt) == resolve.Leaving)
		if stmt.Kind() == syntax.Delete {
			for target := range stmt.Children() {
				if target.Kind() == syntax.Name { // "del a.b" leaves the module's own b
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
	r.readDynamic()
}

// visit records the names that module-level code binds, and prunes what does not run on import.
func (r *moduleReader) visit(n syntax.Node) bool {
	switch n.Kind() {
	case syntax.FunctionDef, syntax.ClassDef:
		r.bind(n, manifest.Symbol{})
		return false
	case syntax.Lambda, syntax.ListComp, syntax.SetComp, syntax.DictComp, syntax.GeneratorExp:
		return false
	case syntax.Block:
		return !syntax.IsTypeCheckingArm(n) && !syntax.IsMainArm(n)
	case syntax.AnnAssign:
		return n.Value().Exists()
	case syntax.Alias:
		r.imported(n)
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
	switch {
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
	list := n.Parent().Last()
	if !n.Has(syntax.FlagStore) || list.Kind() != syntax.List && list.Kind() != syntax.Tuple {
		r.computedAll = true
		return
	}
	if r.all == nil {
		r.all = []string{}
	}
	for item := range list.Children() {
		name, ok := item.StringValue()
		r.all, r.computedAll = append(r.all, strings.Clone(name)), r.computedAll || !ok
	}
}

// readAliases reads the table in AliasFile.
func (t *Python) readAliases() map[string]string {
	aliases := map[string]string{}
	if t.AliasFile == "" {
		return nil
	}
	t.reader.parse(filepath.Join(t.Dir, t.AliasFile), func(f *syntax.File) {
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
	_, spelt := m.Names[name]
	return m.IsPackage || !spelt || m.computedAll || slices.Contains(m.all, name)
}

// Dynamic reports whether the module may bind any name at run time.
func (m *Module) Dynamic() bool { return m.dynamic }
