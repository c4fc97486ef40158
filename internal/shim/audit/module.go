package audit

import (
	"path/filepath"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/surface"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// need is one place where a module reaches for another, or for a name in it.
type need struct {
	manifest.Symbol
	file string
	line int
	// lazy is set inside a function, and sure for a statement that runs whenever the module is loaded.
	lazy, sure bool
	// imports is false for the read of an attribute.
	imports bool
	// guardsName and guardsModule say whether the absence of either is caught in the same function.
	guardsName, guardsModule bool
	// doubt, if set, says why Symbol is not known.
	doubt string
}

// version reads the modules of one tree, each at most once.
type version struct {
	*surface.Python
	project *flow.Project
	owns    func(root string) bool
	parser  syntax.Parser
	read    map[string][]need
}

// Owns implements [refs.Watch].
func (v *version) Owns(root string) bool { return v.owns(root) }

// Watches implements [refs.Watch].
func (v *version) Watches(string) bool { return true }

func (v *version) has(sym manifest.Symbol) bool { return v.Lookup(sym).Presence != resolve.Absent }

// loads returns the modules that importing sym runs: its packages, its module, and itself if it is one.
func (v *version) loads(sym manifest.Symbol) (modules []string) {
	for path := sym.String(); path != ""; path = dotted.Parent(path) {
		if v.Module(path) != nil {
			modules = append(modules, path)
		}
	}
	return modules
}

func (v *version) needs(module string) []need {
	needs, ok := v.read[module]
	if m := v.Module(module); !ok && m != nil && m.File != "" {
		needs = v.scan(m.File)
		v.read[module] = needs
	}
	return needs
}

func (v *version) scan(path string) (needs []need) {
	name := filepath.ToSlash(strings.TrimPrefix(path, v.Dir+string(filepath.Separator)))
	src, err := walk.Read(path, nil, syntax.MaxFileSize)
	if err != nil {
		return []need{{file: name, line: 1, lazy: true, doubt: "the file cannot be read: " + err.Error()}}
	}
	file := v.parser.Parse(src)
	at := func(offset int) need {
		line, _ := file.Position(offset)
		return need{file: name, line: line, lazy: true}
	}
	doubt := func(offset int, why string) {
		n := at(offset)
		n.doubt = why
		needs = append(needs, n)
	}
	if len(file.Errors) > 0 {
		doubt(file.Errors[0].Offset, "the file does not parse: "+file.Errors[0].Message)
	}
	values := v.project.Flow(file, flow.Place{Path: path, Root: v.Dir})
	context := refs.NewContext(values)
	for _, ref := range refs.Collect(values, v) {
		imports := ref.Form == refs.FromImport || ref.Form == refs.ImportModule || ref.Form == refs.NamedModule && !values.ImportCall(ref.Node).IsNil()
		reads := (ref.Form == refs.Attribute || ref.Form == refs.ByName) && !ref.Patch && !syntax.IsDunder(ref.Symbol.Name)
		if !imports && !reads || neverRuns(ref.Node) {
			continue
		}
		n := at(ref.Start)
		n.Symbol = manifest.Symbol{Module: strings.Clone(ref.Symbol.Module), Name: strings.Clone(ref.Symbol.Name)}
		n.imports, n.lazy = imports, inFunction(ref.Node)
		n.sure = ref.Node.Statement().Parent().Kind() == syntax.Module && ref.Form != refs.NamedModule && !n.lazy
		n.guardsName = ref.Soft || !context.Catcher(ref.Node, ref.Raises()).IsNil()
		n.guardsModule = !context.Catcher(ref.Node, "ModuleNotFoundError").IsNil()
		needs = append(needs, n)
	}
	for call := range file.Nodes(syntax.Call) {
		if why := callDoubt(values, call); why != "" {
			doubt(call.Start(), why)
		}
	}
	for stmt := range file.Nodes(syntax.ImportFrom) {
		if module := values.Imported(stmt); strings.HasPrefix(module, ".") {
			doubt(stmt.Start(), "the relative import of "+module+" leads out of the tree's packages")
		}
	}
	return needs
}

// callDoubt says why it is not known what a call loads, or returns "".
func callDoubt(values *flow.Flow, call syntax.Node) string {
	switch name := call.Callee().Name(); {
	case name == "reload" && values.Is(call.Callee(), "importlib.reload"):
		return "it reloads a module, which may then differ from the one assumed to be in memory"
	case name == "spec_from_file_location" || name == "run_path" || name == "run_module":
		return "it loads code with " + name + ", which is not followed"
	}
	argument := values.ImportCall(call)
	if argument.IsNil() {
		return ""
	}
	names, complete := values.Strings(argument)
	for _, name := range names {
		complete = complete && !strings.HasPrefix(values.CallImported(call, name), ".")
	}
	if !complete {
		return "the module's name is computed at run time"
	}
	return ""
}

func inFunction(n syntax.Node) bool {
	for scope := n.Scope(); scope != nil; scope = scope.Parent {
		if scope.Kind == syntax.FunctionScope || scope.Kind == syntax.LambdaScope {
			return true
		}
	}
	return false
}

// neverRuns reports whether n is there for type checkers only.
func neverRuns(n syntax.Node) bool {
	for ; !n.IsNil(); n = n.Parent() {
		if syntax.IsTypeCheckingArm(n) {
			return true
		}
	}
	return false
}
