package pyshim

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/python/edit"
	"github.com/hermes-compat/hermes-compat/internal/python/refs"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// A deleted definition is restored inside a function that runs on first use. There it
// sees its helpers and the module's globals, imports nothing early, and adds no name
// to the module that could be used without a warning.

// restoration is the deleted code of one module.
type restoration struct {
	moves []manifest.Move
	// body is that of the function, which returns a getter for each restored name: a variable may change.
	body string
}

// gathering collects the old statements that some names need.
type gathering struct {
	*adder
	module string
	// file is the old module, and now the one that gets the block.
	file, now *syntax.File
	// statements holds the text for each top-level statement or import, by its offset in the old file.
	statements map[int]string
	bound      map[string]bool
	// imports fetch the helpers that have moved, and declared are the variables that only functions assign to.
	imports, declared []string
}

func (g *gathering) clone() *gathering {
	return &gathering{g.adder, g.module, g.file, g.now, maps.Clone(g.statements), maps.Clone(g.bound), slices.Clone(g.imports), slices.Clone(g.declared)}
}

func (a *adder) restore(l *layer, now *syntax.File) (r restoration) {
	wanted := l.removed
	var src []byte
	var found bool
	if a.old != nil {
		src, found = a.old.Text(l.module)
	}
	file := syntax.Parse(src)
	if l.whole != nil && l.whole.Removed() {
		wanted = append(wanted, a.definedIn(l, file)...)
		if !found {
			wanted = append(wanted, *l.whole)
		}
	}
	all := &gathering{adder: a, module: l.module, file: file, now: now, statements: map[int]string{}, bound: map[string]bool{}}
	for _, move := range wanted {
		// Each name is gathered into a copy, so that one which fails leaves nothing behind.
		g := all.clone()
		switch {
		case a.old == nil:
			a.refuse(move, "it was deleted; name the old version with --from to restore it")
		case !found || len(file.Errors) > 0:
			a.refuse(move, "the old version has no readable %s", l.module)
		default:
			if err := g.define(move.From.Name); err != nil {
				a.refuse(move, "%v", err)
			} else if _, ok := encode(now, g.body([]manifest.Move{move})); !ok {
				a.refuse(move, "its text has a character that the encoding of %s lacks", l.module)
			} else {
				all, r.moves = g, append(r.moves, move)
			}
		}
	}
	r.body, _ = encode(now, all.body(r.moves)) // each part was tried above
	return r
}

// definedIn returns a removal for each public definition of a deleted module that has no row of its own.
func (a *adder) definedIn(l *layer, file *syntax.File) (moves []manifest.Move) {
	defines := func(b syntax.Node) bool {
		switch b.Statement().Kind() {
		case syntax.FunctionDef, syntax.ClassDef, syntax.TypeAlias, syntax.Assign, syntax.AnnAssign:
			return b.Scope() == file.Module() && !isMainGuard(topStatement(b))
		}
		return false // an import, or the variable of a loop
	}
	for variable := range file.Module().Symbols() {
		sym := manifest.Symbol{Module: l.module, Name: variable.Name()}
		if sym.Name[0] != '_' && slices.ContainsFunc(variable.Bindings(), defines) && !a.moves.Listed(sym) {
			moves = append(moves, manifest.Move{From: sym})
		}
	}
	return moves
}

func (g *gathering) body(moves []manifest.Move) string {
	var out strings.Builder
	for _, name := range g.declared {
		fmt.Fprintf(&out, "    %s: object\n\n", name)
	}
	for _, text := range g.imports {
		out.WriteString("    " + text + "\n\n")
	}
	for _, offset := range slices.Sorted(maps.Keys(g.statements)) {
		out.WriteString(g.statements[offset] + "\n\n")
	}
	out.WriteString("    return {\n")
	for _, move := range moves {
		fmt.Fprintf(&out, "        %s: lambda: %s,\n", literal(move.From.Name), move.From.Name)
	}
	return out.String() + "    }\n"
}

// define gathers the statements that bind name in the old module, and whatever they need.
func (g *gathering) define(name string) error {
	sym := g.file.Module().Local(name)
	if bindings := sym.Bindings(); sym == nil || bindings[len(bindings)-1].Has(syntax.FlagDelete) && bindings[len(bindings)-1].Scope() == sym.Scope() {
		return fmt.Errorf("the old %s does not define %s", g.module, name)
	}
	if g.bound[name] {
		return nil
	}
	g.bound[name] = true
	if !slices.ContainsFunc(sym.Bindings(), func(b syntax.Node) bool { return b.Scope() == sym.Scope() }) {
		g.declared = append(g.declared, name)
	}
	for _, b := range sym.Bindings() {
		switch stmt := topStatement(b); {
		case b.Scope() != sym.Scope():
			// A function that assigns to it comes along only if something needs it.
		case isMainGuard(stmt):
			return fmt.Errorf("it needs %s, which is set when the old module runs as a script", name)
		case b.Kind() == syntax.Alias && stmt == b.Parent():
			if err := g.reimport(b); err != nil {
				return err
			}
		default:
			if err := g.copy(stmt); err != nil {
				return err
			}
		}
	}
	for use := range sym.Uses() {
		if stmt := topStatement(use); use.Scope() == sym.Scope() && sym.Bindings()[0].Kind() != syntax.Alias && fills(use) && !isMainGuard(stmt) {
			if err := g.copy(stmt); err != nil {
				return err
			}
		}
	}
	return nil
}

// fills reports whether a use completes the value, as TABLE[key] = 1 and TABLE.update(more) do.
func fills(use syntax.Node) bool {
	n := use
	for n.Parent().Object() == n {
		n = n.Parent()
	}
	call := n.Parent()
	return n != use && (n.Has(syntax.FlagStore) || call.Callee() == n && call.Parent().Kind() == syntax.ExprStmt)
}

func isMainGuard(stmt syntax.Node) bool { return syntax.IsMainArm(stmt.AsIf().Then) }

func topStatement(n syntax.Node) syntax.Node {
	for n.Parent().Kind() != syntax.Module {
		n = n.Parent()
	}
	return n
}

// reimport repeats one name of an old import, from wherever that is now.
func (g *gathering) reimport(alias syntax.Node) error {
	text := "import " + g.file.Decode([]byte(alias.Text()))
	if stmt := alias.Parent(); stmt.Kind() == syntax.ImportFrom {
		source := g.old.Module(g.module).Names[alias.Name()].From
		move, moved := g.moves.Lookup(source)
		if submodule := (manifest.Symbol{Module: source.String()}); !moved && g.old.Module(submodule.Module) != nil {
			move, moved = g.moves.Lookup(submodule)
		}
		if !moved {
			move.To = source
		}
		if move.From.Name = alias.Name(); move.Removed() || g.lacks(move.To) {
			return fmt.Errorf("it needs %s, which is gone", source)
		}
		text = edit.Import(move)
	}
	g.statements[alias.Start()] = "    " + text
	return nil
}

// copy takes a top-level statement, and then what it reads that the module no longer has.
func (g *gathering) copy(stmt syntax.Node) (err error) {
	if _, done := g.statements[stmt.Start()]; done {
		return nil
	}
	if g.statements[stmt.Start()], err = g.indented(stmt); err != nil {
		return err
	}
	stmt.Walk(func(n syntax.Node) bool {
		switch {
		case err != nil:
			return false
		case n.IsAnnotation() && refs.Postpones(g.file):
			err = g.annotation(n)
			return false
		case n.Kind() == syntax.Ident && n.Parent().Kind() == syntax.Global:
			err = g.shared(n)
		case n.Kind() == syntax.Name && n.Name() == "globals" && n.Symbol() == nil:
			err = errors.New("it looks names up with globals()")
		case n.Kind() == syntax.Alias && n.Name() == "*":
			err = errors.New("it holds a star import")
		case n.Kind() != syntax.Name:
		case n.Symbol().Scope() == g.file.Module():
			err = g.need(n.Name())
		case n.Symbol() == nil && !syntax.IsBuiltin(n.Name()) && !g.stays(n.Name()):
			err = fmt.Errorf("it needs %s, which the old module got in a way that cannot be repeated", n.Name())
		}
		return true
	})
	return err
}

// annotation looks at one that is never evaluated. It repeats the plain imports that it names, for linters.
func (g *gathering) annotation(annotation syntax.Node) (err error) {
	annotation.Walk(func(n syntax.Node) bool {
		if n.Kind() != syntax.Name || n.Symbol().Scope() != g.file.Module() || g.stays(n.Name()) {
			return true
		}
		first := n.Symbol().Bindings()[0]
		// dataclasses finds these by their text, among the module's globals.
		if marker := annotation.Text(); annotation.Scope().Kind == syntax.ClassScope && n.Start() == annotation.Start() && (strings.Contains(marker, "ClassVar") || strings.Contains(marker, "InitVar") || strings.Contains(marker, "KW_ONLY")) {
			err = fmt.Errorf("its annotations need %s, which %s no longer imports", n.Name(), g.module)
		} else if first.Kind() == syntax.Alias && topStatement(first) == first.Parent() {
			_ = g.reimport(first) // one that is gone does no harm here
		}
		return true
	})
	return err
}

// shared provides a name of a global statement. One that the module has lost becomes a variable of the restoring function.
func (g *gathering) shared(name syntax.Node) error {
	if g.stays(name.Name()) {
		return nil
	}
	if move, ok := g.moves.Lookup(manifest.Symbol{Module: g.module, Name: name.Name()}); ok && !move.Removed() {
		return fmt.Errorf("it assigns to %s, which has moved", name.Name())
	}
	scope := name.Scope()
	for outer := scope; outer != g.file.Module(); outer = outer.Parent {
		if outer.Kind == syntax.FunctionScope && outer.Local(name.Name()) != nil {
			scope = g.file.Module() // nonlocal would find the wrong variable
		}
	}
	if scope == g.file.Module() {
		return fmt.Errorf("its statement \"global %s\" cannot be moved into a function", name.Name())
	}
	return g.define(name.Name())
}

func (g *gathering) stays(name string) bool {
	return g.tree.Lookup(manifest.Symbol{Module: g.module, Name: name}).Presence == resolve.Present
}

// need makes a global of the old module available: as it still is, from its new home, or restored too.
func (g *gathering) need(name string) error {
	if g.bound[name] || g.stays(name) {
		return nil
	}
	if move, ok := g.moves.Lookup(manifest.Symbol{Module: g.module, Name: name}); ok && !move.Removed() && !move.Manual && !g.lacks(move.To) {
		g.bound[name], g.imports = true, append(g.imports, edit.Import(move))
		return nil
	}
	return g.define(name)
}
