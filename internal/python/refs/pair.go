package refs

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/python/flow"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// Pair is a try statement that does nothing but fetch the same variables in one of two ways.
// It is read from the tree, so layout, brackets and quotes play no part.
type Pair struct {
	Try syntax.Node
	// Arms are the body and the only handler, which catches ImportError.
	Arms [2]Arm
}

// Arm is one side of a Pair.
type Arm struct {
	// Node is the body's Block, or the Handler.
	Node syntax.Node
	// Statements are those that fetch, and Fetches what they fetch. A variable may recur.
	Statements []syntax.Node
	Fetches    []Fetch
	// Checks are the names that the arm raises without, as in "if not hasattr(m, name): raise".
	Checks []string
}

// Fetch is the binding of a variable to a module, or to a name in one.
type Fetch struct {
	Local  string
	Symbol manifest.Symbol
	// Span covers the name, or the module's path.
	syntax.Span
}

// Pair returns the Pair that a node is, if it is one.
func (c *Context) Pair(try syntax.Node) (Pair, bool) {
	body := try.First()
	handler := body.Next()
	if try.Kind() != syntax.Try || try.Has(syntax.FlagStar) || handler.Kind() != syntax.Handler || handler.Child(1).Exists() ||
		handler.Next().Exists() || try.Last().Exists() {
		return Pair{}, false
	}
	pair := Pair{Try: try, Arms: [2]Arm{{Node: body}, {Node: handler}}}
	if !c.readArm(&pair.Arms[0], body) || !c.readArm(&pair.Arms[1], handler.Last()) {
		return Pair{}, false
	}
	exception := "ModuleNotFoundError"
	if len(pair.Arms[0].Checks) > 0 || slices.ContainsFunc(pair.Arms[0].Fetches, func(f Fetch) bool { return f.Symbol.Name != "" }) {
		exception = "ImportError"
	}
	caught := !handler.First().Exists() || c.catches(handler.First(), exception, 0)
	return pair, caught && slices.Equal(pair.Arms[0].locals(), pair.Arms[1].locals())
}

func (a Arm) locals() (names []string) {
	for _, f := range a.Fetches {
		names = append(names, f.Local)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (c *Context) readArm(arm *Arm, block syntax.Node) bool {
	for stmt := range block.Children() {
		switch stmt.Kind() {
		case syntax.Import, syntax.ImportFrom:
			arm.readImport(stmt)
		case syntax.Assign:
			// A failed getattr raises no ImportError, so it cannot be the attempt.
			fetch, ok := c.assignedFetch(stmt)
			if !ok || fetch.Symbol.Name != "" && arm.Node.Kind() != syntax.Handler {
				return false
			}
			arm.Fetches = append(arm.Fetches, fetch)
		default:
			names := checkedNames(stmt)
			if len(names) == 0 {
				return false
			}
			arm.Checks = append(arm.Checks, names...)
			continue
		}
		arm.Statements = append(arm.Statements, stmt)
	}
	return len(arm.Fetches) > 0
}

func (a *Arm) readImport(stmt syntax.Node) {
	for alias := range stmt.Children() {
		if alias.Kind() != syntax.Alias {
			continue
		}
		sym := manifest.Symbol{Module: syntax.ImportedModule(alias)}
		if stmt.Kind() == syntax.ImportFrom {
			sym = manifest.Symbol{Module: syntax.ImportedModule(stmt), Name: sym.Module}
		}
		if sym.Name == "*" {
			sym.Name = ""
		}
		a.Fetches = append(a.Fetches, Fetch{alias.Name(), sym, alias.First().Span()})
	}
}

// assignedFetch reads `x = import_module("m")` or `x = getattr(import_module("m"), "n")`, the same with __import__, or a call of the helper.
func (c *Context) assignedFetch(stmt syntax.Node) (Fetch, bool) {
	target, value := stmt.First(), syntax.Unparen(stmt.Last())
	if target.Kind() != syntax.Name || target.Next() != stmt.Last() {
		return Fetch{}, false
	}
	if args := slices.Collect(value.Arguments()); IsHelperCall(value) && len(args) == 2 {
		name, okName := args[0].StringValue()
		module, ok := args[1].StringValue()
		span, _ := LiteralSpan(args[0])
		return Fetch{target.Name(), manifest.Symbol{Module: module, Name: name}, span}, ok && okName
	}
	var name syntax.Node
	if flow.IsBuiltinCall(value, "getattr") && value.Child(2) == value.Last() {
		name, value = value.Last(), value.Child(1)
	}
	if value.Kind() != syntax.Call || value.First().Name() == "importorskip" || !flow.ReturnsLeaf(value) {
		return Fetch{}, false
	}
	module := c.flow.ImportCall(value)
	path, ok := module.StringValue()
	fetch := Fetch{Local: target.Name(), Symbol: manifest.Symbol{Module: path}}
	fetch.Span, _ = LiteralSpan(module)
	if ok && !name.IsNil() {
		fetch.Symbol.Name, ok = name.StringValue()
		fetch.Span, _ = LiteralSpan(name)
	}
	return fetch, ok
}

// checkedNames returns the names of `if not hasattr(m, "a"): raise` or of
// `if not all(hasattr(m, n) for n in ("a", "b")): raise`, and none for any other statement.
func checkedNames(stmt syntax.Node) (names []string) {
	test, negated := syntax.Condition(stmt.First())
	raise := stmt.Child(1).First()
	if stmt.Kind() != syntax.If || !negated || stmt.Last().Exists() || raise.Kind() != syntax.Raise || !raise.Next().IsNil() ||
		raise.First().Exists() && raise.First().Name() != "ImportError" {
		return nil
	}
	listed := []syntax.Node{test.Last()}
	if loop := test.Last(); flow.IsBuiltinCall(test, "all") && loop.Kind() == syntax.GeneratorExp {
		test, listed = loop.First(), slices.Collect(loop.Last().Last().Children())
	}
	module := test.Child(1)
	if !flow.IsBuiltinCall(test, "hasattr") || module.Name() != stmt.Parent().First().Last().Name() && !flow.IsBuiltinCall(module, "__import__") {
		return nil
	}
	for _, n := range listed {
		name, ok := n.StringValue()
		if !ok {
			return nil
		}
		names = append(names, name)
	}
	return names
}

// PairAround returns the Pair that n is directly in, and the index of its arm.
func (c *Context) PairAround(n syntax.Node) (pair Pair, arm int, ok bool) {
	owner := n.Statement().Parent().Parent()
	if owner.Kind() == syntax.Handler {
		owner, arm = owner.Parent(), 1
	}
	pair, ok = c.Pair(owner)
	return pair, arm, ok
}

// Helper is the function that --keep-old adds to a file. It gets a name from a module without spelling the import.
const Helper = "_moved"

// HelperDef returns the helper's definition, or nil.
func HelperDef(file *syntax.File) syntax.Node {
	if all := file.Module().Local(Helper).Bindings(); len(all) == 1 && all[0].AsDef().Params.First().Name() == "name" &&
		(strings.Contains(all[0].Text(), "__import__(home") || strings.Contains(all[0].Text(), "import_module(home)")) {
		return all[0]
	}
	return syntax.Node{}
}

// IsHelperCall reports whether n calls the helper.
func IsHelperCall(n syntax.Node) bool {
	return n.Callee().Kind() == syntax.Name && n.Callee().Name() == Helper && !HelperDef(n.File()).IsNil()
}

// A Choice is a call of the helper that gives the module New if that has Name, and else Old.
type Choice struct {
	Call           syntax.Node
	Name, New, Old string
}

// Choices returns those of a file.
func Choices(file *syntax.File) (choices []Choice) {
	for n := range file.Occurrences(Helper) {
		if args := slices.Collect(n.Parent().Arguments()); IsHelperCall(n.Parent()) && len(args) == 4 {
			c := Choice{Call: n.Parent()}
			c.Name, _ = args[0].StringValue()
			c.New, _ = args[1].StringValue()
			c.Old, _ = args[2].StringValue()
			choices = append(choices, c)
		}
	}
	return choices
}
