// Package contract checks a Python plugin against Hermes's plugin contract, by
// reading it: what would break at the next refactor, and what the catalog refuses.
// Only a core override is an error; the other rules warn.
package contract

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/python/analyze"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// The rules.
var (
	coreOverride   = finding.NewRule("core-override", "The plugin changes Hermes's core.", "Use a hook, middleware or another member of ctx.")
	hookName       = finding.NewRule("hook-name", "Hermes has no hook of this name.", "Correct the name, or remove the registration.")
	HookKwargs     = finding.NewRule("hook-kwargs", "A hook callback has no **kwargs.", "Add **kwargs, so that it takes the fields that Hermes adds.")
	undeclaredEnv  = finding.NewRule("undeclared-env", "An environment variable is read and not declared.", "Add it to requires_env or optional_env.")
	unpublished    = finding.NewRule("unpublished-import", "A name outside Hermes's published plugin API is used.", "Use a published name or a member of ctx.")
	memoryBlocks   = finding.NewRule("memory-blocks", "A memory provider's sync_turn waits.", "Hand the work to spawn_context_thread.")
	memoryThread   = finding.NewRule("memory-thread", "A memory provider starts a thread with no profile context.", "Use spawn_context_thread.")
	memoryPath     = finding.NewRule("memory-path", "A memory provider ignores the home that it is given.", "Build paths from the hermes_home of initialize.")
	memoryInstance = finding.NewRule("memory-instance", "A memory provider is shared between registrations.", "Build a new one in register().")
)

// plugin is the work on one plugin.
type plugin struct {
	manifest discover.Manifest
	resolver *resolve.Resolver
	project  *flow.Project
	// listed holds the run-time files by path, and units those that the plugin can import.
	listed   map[string]walk.File
	units    map[string]*unit
	order    []*unit
	findings []finding.Finding
	// release adds to listed a file that the walk skipped by default.
	release func(path string)
}

// unit is one parsed file.
type unit struct {
	*flow.Flow
	source walk.File
	// refs returns its references to Hermes.
	refs func() []refs.Ref
}

// Check returns the findings for the plugin in dir, in report order. The resolver
// says which modules are Hermes's; its host, if any, supplies the published API.
// A file that cannot be read is left out: the check for moved names reports it.
func Check(dir string, manifest discover.Manifest, resolver *resolve.Resolver) ([]finding.Finding, error) {
	api, err := loadAPI(resolver.Host())
	if err != nil {
		return nil, err
	}
	p := &plugin{manifest: manifest, resolver: resolver, listed: map[string]walk.File{}, units: map[string]*unit{}, release: func(string) {}}
	p.project = flow.NewProject(p.Owns)
	_, err = walk.Stream([]string{dir}, walk.Options{
		Want:     func(name string) bool { return strings.HasSuffix(name, ".py") },
		SkipDir:  analyze.IsTestFolder,
		SkipFile: analyze.IsTestFile,
		Recall:   func(held *walk.Held) { p.release = held.Release },
	}, func(file walk.File) { p.listed[file.Path] = file })
	if err != nil {
		return nil, err
	}
	p.readReachable(dir)

	p.overrides()
	p.environment()
	for _, u := range p.order {
		p.hooks(u, api.hooks)
		p.imports(u, api)
		p.memory(u)
	}
	finding.Sort(p.findings)
	return slices.Compact(p.findings), nil
}

// Owns reports whether a top-level module is Hermes's. The plugin's own files
// do not count against that, since its folder is not on sys.path.
func (p *plugin) Owns(root string) bool { return root == "hermes_plugins" || p.resolver.Owns(root) }

// Watches makes every attribute of Hermes a reference.
func (p *plugin) Watches(string) bool { return true }

// readReachable parses the entry files and what they import. With no entry file, as in an installed package, it takes all.
func (p *plugin) readReachable(dir string) {
	if dir, err := filepath.Abs(dir); err == nil {
		p.release(disk.FolderResolved(filepath.Join(dir, "__init__.py")))
	}
	files := slices.SortedFunc(maps.Values(p.listed), func(a, b walk.File) int { return strings.Compare(a.Name, b.Name) })
	var entries []walk.File
	hasInit := false
	for _, file := range files {
		isInit := file.Path == filepath.Join(file.Root, "__init__.py")
		if hasInit = hasInit || isInit; isInit || filepath.Dir(file.Path) == filepath.Join(file.Root, "dashboard") {
			entries = append(entries, file)
		}
	}
	if !hasInit {
		entries = files
	}
	for _, file := range entries {
		p.read(file.Path)
	}
	for i := 0; i < len(p.order); i++ {
		u := p.order[i]
		for _, path := range u.imported() {
			// Importing a module runs the __init__.py of each package above it.
			for ; strings.Trim(path, ".") != ""; path = dotted.Parent(path) {
				file, _ := u.Locate(path)
				p.read(file)
			}
		}
	}
}

func (p *plugin) read(path string) {
	p.release(path)
	file, ok := p.listed[path]
	if !ok || p.units[path] != nil {
		return
	}
	src, _ := walk.Read(path, nil, syntax.MaxFileSize) // see Check
	u := &unit{source: file}
	u.Flow = p.project.Flow(syntax.Parse(src), u.place())
	u.refs = sync.OnceValue(func() []refs.Ref { return refs.Collect(u.Flow, p) })
	p.units[path], p.order = u, append(p.order, u)
}

// imported returns the dotted paths that the file imports, by statement or by name.
func (u *unit) imported() (paths []string) {
	for alias := range u.File.Nodes(syntax.Alias) {
		path := syntax.ImportedModule(alias)
		if stmt := alias.Parent(); stmt.Kind() == syntax.ImportFrom {
			path = strings.TrimSuffix(syntax.ImportedModule(stmt), ".") + "." + path
		}
		paths = append(paths, path)
	}
	for call := range u.File.Nodes(syntax.Call) {
		if name := u.ImportCall(call); !name.IsNil() {
			names, _ := u.Strings(name)
			paths = append(paths, names...)
		}
	}
	return paths
}

// callsOf returns the calls of a method or function with the given name.
func (u *unit) callsOf(name string) (calls []syntax.Node) {
	for n := range u.File.Named(name) {
		if call := n.Parent(); call.Callee() == n {
			calls = append(calls, call)
		}
	}
	return calls
}

// definition is a function of the plugin.
type definition struct {
	*unit
	def syntax.Node
}

// functions returns the definitions that an expression may stand for, in this file or another.
func (p *plugin) functions(u *unit, n syntax.Node) (found []definition) {
	for _, v := range u.Of(n) {
		if v.Kind == flow.Func {
			found = append(found, definition{u, v.Node})
		}
	}
	for _, path := range u.Spellings(n) {
		file, steps := u.Locate(path)
		if other := p.units[file]; other != nil && len(steps) == 1 {
			for _, b := range other.File.Module().Local(steps[0]).Bindings() {
				if b.Kind() == syntax.FunctionDef {
					found = append(found, definition{other, b})
				}
			}
		}
	}
	return found
}

// adviceFor returns the supported way to do what a part of Hermes does, or failing that the general advice.
func (p *plugin) adviceFor(path, general string) string {
	if use, ok := p.resolver.Supported(path); ok {
		return "the supported way is " + use
	}
	return general
}

// warn records a finding about subject at n.
func (p *plugin) warn(u *unit, n syntax.Node, rule finding.Rule, subject, message, advice string) *finding.Finding {
	f := analyze.At(u.source.Name, u.File, n.Span())
	f.Rule, f.Severity, f.Effect = rule, finding.Warning, finding.Silent
	f.Old, f.Message, f.Advice, f.Basis = subject, message, advice, "plugin contract"
	p.findings = append(p.findings, f)
	return &p.findings[len(p.findings)-1]
}

// text returns the source of a node on one line, for a message.
func text(n syntax.Node) string {
	const longest = 80
	words := []rune(strings.Join(strings.Fields(n.File().Decode([]byte(n.Text()))), " "))
	if len(words) > longest {
		return string(words[:longest]) + "..."
	}
	return string(words)
}

func (u *unit) place() flow.Place { return flow.Place{Path: u.source.Path, Root: u.source.Root} }
