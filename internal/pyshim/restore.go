package pyshim

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/manifest"
	"github.com/hermes-compat/hermes-compat/internal/pyfix"
	"github.com/hermes-compat/hermes-compat/internal/pyflow"
	"github.com/hermes-compat/hermes-compat/internal/python"
	"github.com/hermes-compat/hermes-compat/internal/surface"
)

// A deleted definition is restored inside a function that runs on first use. There it
// sees its helpers and the module's globals, imports nothing early, and adds no name
// to the module that could be used without a warning.

// restoration is the deleted code of one module.
type restoration struct {
	moves []manifest.Move
	// body is that of the function, which returns the restored names.
	body string
}

// gathering collects the old statements that some names need.
type gathering struct {
	*adder
	module string
	file   *python.File
	// statements holds the text for each top-level statement or import, by its offset in the old file.
	statements map[int]string
	bound      map[string]bool
	// globals are the restored variables that a function assigns to with "global".
	globals map[string]bool
}

func (a *adder) restore(l *layer) (r restoration) {
	wanted := l.removed
	var src []byte
	var found bool
	if a.old != nil {
		src, found = a.old.Text(l.module)
	}
	file := python.Parse(src)
	if l.whole != nil && l.whole.Removed() {
		wanted = append(wanted, a.definedIn(l, file)...)
		if !found {
			wanted = append(wanted, *l.whole)
		}
	}
	all := &gathering{a, l.module, file, map[int]string{}, map[string]bool{}, map[string]bool{}}
	for _, move := range wanted {
		// Each name is gathered into a copy, so that one which fails leaves nothing behind.
		g := &gathering{a, l.module, file, maps.Clone(all.statements), maps.Clone(all.bound), maps.Clone(all.globals)}
		switch {
		case a.old == nil:
			a.refuse(move, "it was deleted; name the old version with --from to restore it")
		case !found || len(file.Errors) > 0:
			a.refuse(move, "the old version has no readable %s", l.module)
		default:
			if err := g.define(move.From.Name); err != nil {
				a.refuse(move, "%v", err)
			} else {
				all, r.moves = g, append(r.moves, move)
			}
		}
	}
	r.body = all.body(r.moves)
	return r
}

// definedIn returns a removal for each public function and class of a deleted module that has no row of its own.
func (a *adder) definedIn(l *layer, file *python.File) (moves []manifest.Move) {
	for stmt := range file.Root().Children() {
		sym := manifest.Symbol{Module: l.module, Name: stmt.Name()}
		if stmt.Kind() == python.Assign || stmt.Kind() == python.AnnAssign {
			sym.Name = stmt.First().Name()
		}
		if move := (manifest.Move{From: sym}); file.Module().Local(sym.Name) != nil && sym.Name[0] != '_' && !a.moves.Listed(sym) && !slices.Contains(moves, move) {
			moves = append(moves, move)
		}
	}
	return moves
}

func (g *gathering) body(moves []manifest.Move) string {
	var out strings.Builder
	if len(g.globals) > 0 {
		fmt.Fprintf(&out, "    global %s\n\n", strings.Join(slices.Sorted(maps.Keys(g.globals)), ", "))
	}
	for _, offset := range slices.Sorted(maps.Keys(g.statements)) {
		out.WriteString(g.statements[offset] + "\n\n")
	}
	out.WriteString("    return {\n")
	for _, move := range moves {
		fmt.Fprintf(&out, "        %s: %s,\n", literal(move.From.Name), move.From.Name)
	}
	return out.String() + "    }\n"
}

// define gathers the statements that bind name in the old module, and whatever they need.
func (g *gathering) define(name string) error {
	sym := g.file.Module().Local(name)
	if sym == nil {
		return fmt.Errorf("the old %s does not define %s", g.module, name)
	}
	if g.bound[name] {
		return nil
	}
	g.bound[name] = true
	for _, b := range sym.Bindings() {
		switch stmt := topStatement(b); {
		case b.Scope() != sym.Scope():
			g.globals[name] = true
		case b.Kind() == python.Alias && stmt == b.Parent():
			if err := g.reimport(b); err != nil {
				return err
			}
		default:
			if err := g.copy(stmt); err != nil {
				return err
			}
		}
	}
	return nil
}

func topStatement(n python.Node) python.Node {
	for n.Parent().Kind() != python.Module {
		n = n.Parent()
	}
	return n
}

// reimport repeats one name of an old import, from wherever that is now.
func (g *gathering) reimport(alias python.Node) error {
	text := "import " + g.file.Decode([]byte(alias.Text()))
	if stmt := alias.Parent(); stmt.Kind() == python.ImportFrom {
		source := g.old.Module(g.module).Names[alias.Name()].From
		move, moved := g.moves.Lookup(source)
		if !moved {
			move.To = source
		}
		if move.From.Name = alias.Name(); move.Removed() || g.lacks(move.To) {
			return fmt.Errorf("it needs %s, which is gone", source)
		}
		text = pyfix.Import(move)
	}
	g.statements[alias.Start()] = "    " + text
	return nil
}

// copy takes a top-level statement, and then what it reads that the module no longer has.
func (g *gathering) copy(stmt python.Node) (err error) {
	if _, done := g.statements[stmt.Start()]; done {
		return nil
	}
	if g.statements[stmt.Start()], err = g.indented(stmt); err != nil {
		return err
	}
	postponed := g.file.Module().Local("annotations") != nil
	postponedNow := g.tree.Lookup(manifest.Symbol{Module: g.module, Name: "annotations"}).Presence == surface.Present
	stmt.Walk(func(n python.Node) bool {
		switch {
		case err != nil, postponed && postponedNow && isAnnotation(n):
			return false
		case n.Kind() == python.Alias && n.Name() == "*":
			err = fmt.Errorf("it holds a star import")
		case n.Kind() != python.Name:
		case n.Symbol().Scope() == g.file.Module():
			err = g.need(n.Name())
		case n.Symbol() == nil && !pyflow.IsBuiltin(n.Name()) && !g.stays(n.Name()):
			err = fmt.Errorf("it needs %s, which the old module got in a way that cannot be repeated", n.Name())
		}
		return true
	})
	return err
}

func isAnnotation(n python.Node) bool {
	parent := n.Parent()
	return parent.Kind() == python.Param && parent.First() == n || parent.Kind() == python.AnnAssign && parent.Child(1) == n ||
		parent.Kind() == python.FunctionDef && parent.Child(4) == n
}

func (g *gathering) stays(name string) bool {
	return g.tree.Lookup(manifest.Symbol{Module: g.module, Name: name}).Presence == surface.Present
}

// need makes a global of the old module available: as it still is, from its new home, or restored too.
func (g *gathering) need(name string) error {
	if g.bound[name] || g.stays(name) {
		return nil
	}
	if move, ok := g.moves.Lookup(manifest.Symbol{Module: g.module, Name: name}); ok && !move.Removed() && !move.Manual && !g.lacks(move.To) {
		first := g.file.Module().Local(name).Bindings()[0]
		g.bound[name], g.statements[first.Start()] = true, "    "+pyfix.Import(move)
		return nil
	}
	return g.define(name)
}

// indented returns a statement one level deeper, in UTF-8 with LF line ends. Lines inside a string stay as they are.
func (g *gathering) indented(stmt python.Node) (string, error) {
	var literals []python.Node
	stmt.Walk(func(n python.Node) bool {
		if n.Kind() == python.String && strings.Contains(n.Text(), "\n") && (strings.Contains(n.Text(), `"""`) || strings.Contains(n.Text(), "'''") || strings.Contains(n.Text(), "\\\n")) {
			literals = append(literals, n)
		}
		return true
	})
	end := stmt.End()
	if comments := g.file.Comments(end, g.file.LineEnd(end)); len(comments) > 0 && strings.TrimSpace(string(g.file.Src[end:comments[0].Start])) == "" {
		end = comments[0].End
	}
	var out strings.Builder
	offset := stmt.Start()
	for line := range strings.Lines(string(g.file.Src[offset:end])) {
		quoted := slices.ContainsFunc(literals, func(n python.Node) bool { return n.Start() < offset && offset < n.End() })
		if !quoted && strings.TrimSpace(line) != "" {
			out.WriteString("    ")
		}
		out.WriteString(strings.ReplaceAll(g.file.Decode([]byte(line)), "\r\n", "\n"))
		offset += len(line)
	}
	if len(python.Parse([]byte("def f():\n"+out.String())).Errors) > 0 {
		return "", fmt.Errorf("its old text does not parse inside a function")
	}
	return out.String(), nil
}
