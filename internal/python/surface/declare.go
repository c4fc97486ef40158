package surface

import (
	"bytes"
	"hash/fnv"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/base/signature"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// A reference is a name as a file spells it: a module, and a dotted path from there.
type reference = manifest.Symbol

// A Declaration is what one statement says of a function, class, variable or member. It is read-only.
type Declaration struct {
	// Written is the signature of a def. Wrappers is the text of those of its decorators that may change it.
	Written  *signature.Signature
	Wrappers string
	// Body is a hash of a def's statements, whatever its parameters are called. It is 0 if they could be written twice by chance.
	Body uint64
	// Successor is the member to which a deprecated method or property hands all its work.
	Successor string
	// Stored says that only methods set it, on self.
	Stored bool

	static, abstract, property bool
	// is holds what the name merely stands for, and gives the class of its value or result.
	is, gives reference
	class     *class
}

// declarations is what a module declares, in code that only a type checker reads too.
type declarations struct {
	names map[string]*Declaration
	stars []string
}

// A declarer reads the declarations of one file.
type declarer struct {
	pkg    string
	bodies bool
	// whole is the module, of which it may be given only a part.
	whole *Module
}

func (t *Python) declarerOf(m *Module) declarer {
	if m.IsPackage {
		return declarer{m.Path, t.Bodies, m}
	}
	return declarer{dotted.Parent(m.Path), t.Bodies, m}
}

func (r declarer) file(f *syntax.File) declarations {
	if len(f.Errors) > 0 {
		return declarations{}
	}
	d := declarations{names: r.scope(f.Module())}
	for _, name := range filled(f) {
		if one := d.names[name]; one != nil && one.class != nil {
			one.class.gaps = append(one.class.gaps, "setattr on the class")
		}
	}
	for alias := range f.Nodes(syntax.Alias) {
		if alias.Name() == "*" {
			d.stars = append(d.stars, r.imported(alias).Module)
		}
	}
	return d
}

// scope declares the variables of a module or class body.
func (r declarer) scope(scope *syntax.Scope) map[string]*Declaration {
	names := map[string]*Declaration{}
	for variable := range scope.Symbols() {
		names[strings.Clone(variable.Name())] = r.variable(variable)
	}
	return names
}

// variable merges the bindings of a name. Where they differ, only its presence is known.
func (r declarer) variable(variable *syntax.Symbol) *Declaration {
	var merged *Declaration
	bindings := variable.Bindings()
	if len(bindings) > 1 {
		if run := slices.DeleteFunc(slices.Clone(bindings), forTypeChecker); len(run) > 0 {
			bindings = run
		}
	}
	for _, b := range bindings {
		if decorated(b, "overload", "setter", "deleter") {
			continue
		}
		d := r.binding(b)
		if merged != nil && !merged.sameAs(d) {
			return &Declaration{}
		}
		merged = d
	}
	if merged == nil {
		return &Declaration{}
	}
	return merged
}

func forTypeChecker(n syntax.Node) bool {
	for !n.IsNil() && !syntax.IsTypeCheckingArm(n) {
		n = n.Enclosing(syntax.Block)
	}
	return !n.IsNil()
}

func (d *Declaration) sameAs(e *Declaration) bool {
	return d.class == e.class && d.is == e.is && d.gives == e.gives && d.Wrappers == e.Wrappers && d.static == e.static &&
		(d.Written == e.Written || d.Written != nil && e.Written != nil && d.Written.String() == e.Written.String())
}

func (r declarer) binding(b syntax.Node) *Declaration {
	switch b.Kind() {
	case syntax.FunctionDef:
		return r.function(b)
	case syntax.ClassDef:
		return &Declaration{class: r.class(b)}
	case syntax.Alias:
		return &Declaration{is: r.imported(b)}
	}
	d := &Declaration{gives: r.held(b)}
	if stmt := b.Parent(); stmt.Kind() == syntax.Assign && b.Scope().Kind == syntax.ModuleScope {
		d.is = r.refer(stmt.Value())
	}
	return d
}

// decoratorName returns the last name of a decorator, without its arguments.
func decoratorName(n syntax.Node) string {
	if n.Kind() == syntax.Call {
		n = n.Callee()
	}
	return n.Name()
}

func decorated(def syntax.Node, names ...string) bool {
	for d := range def.AsDef().Decorators.Children() {
		if slices.Contains(names, decoratorName(d)) {
			return true
		}
	}
	return false
}

func (r declarer) function(def syntax.Node) *Declaration {
	d := &Declaration{}
	if r.bodies {
		d.Body, d.Successor = hashBody(def), strings.Clone(successor(def))
	}
	keepsResult := true
	for decorator := range def.AsDef().Decorators.Children() {
		switch name := decoratorName(decorator); name {
		case "staticmethod", "classmethod":
			d.static = true
		case "abstractmethod":
			d.abstract = true
		case "property", "cached_property":
			d.property = true
		case "final", "override", "cache", "lru_cache", "no_type_check":
		default:
			d.Wrappers += "@" + decorator.Text()
			keepsResult = keepsResult && strings.Contains(name, "deprecat")
			d.property = d.property || strings.Contains(name, "property") || strings.HasSuffix(name, "attribute")
		}
	}
	if !d.property {
		s := SignatureOf(def, def.Scope().Kind != syntax.ModuleScope && !def.Enclosing(syntax.ClassDef).IsNil() && !decorated(def, "staticmethod"))
		// Calling an async generator gives nothing to await.
		s.Async = s.Async && len(within(def, syntax.Yield)) == 0
		d.Written = &s
	}
	if keepsResult {
		d.gives = r.result(def)
	}
	return d
}

// within returns the nodes of a kind that a function itself runs.
func within(def syntax.Node, kind syntax.Kind) (found []syntax.Node) {
	def.Body().Walk(func(n syntax.Node) bool {
		if n.Kind() == kind {
			found = append(found, n)
		}
		return n.Kind() != syntax.FunctionDef && n.Kind() != syntax.ClassDef && n.Kind() != syntax.Lambda
	})
	return found
}

// result returns what a function is annotated to give, or else what each of its returns calls.
func (r declarer) result(def syntax.Node) (gives reference) {
	if owner := def.Parent().Parent(); def.Name() == "__enter__" && owner.Parent().Kind() == syntax.Module {
		if returns := within(def, syntax.Return); len(returns) == 1 && isReceiver(returns[0].Value()) {
			return r.spelt(owner.Scope(), owner.Name())
		}
	}
	if returns := def.AsDef().Returns; returns.Exists() {
		return r.annotated(returns)
	}
	if strings.Contains(def.Body().Text(), "yield") {
		return reference{}
	}
	for i, stmt := range within(def, syntax.Return) {
		made := r.refer(stmt.Value().Callee())
		if made.IsZero() || i > 0 && made != gives {
			return reference{}
		}
		gives = made
	}
	return gives
}

// held returns the class that the target of an assignment is annotated as or made from, or that of a parameter.
func (r declarer) held(target syntax.Node) reference {
	stmt := target.Parent()
	switch value := stmt.Value(); {
	case target.Kind() == syntax.Param && !target.Has(syntax.FlagStar|syntax.FlagDoubleStar):
		return r.annotated(target.AsParam().Annotation)
	case stmt.Kind() == syntax.AnnAssign:
		return r.annotated(stmt.Child(1))
	case stmt.Kind() != syntax.Assign:
	case value.Kind() == syntax.Call:
		return r.refer(value.Callee())
	case value.Kind() == syntax.Name:
		if b := value.Symbol().Bindings(); len(b) == 1 && b[0].Kind() == syntax.Param {
			return r.held(b[0])
		}
	}
	return reference{}
}

var unquoted = strings.NewReplacer(`"`, "", "'", "", " ", "")

// annotated returns the one class that an annotation names, None aside.
func (r declarer) annotated(n syntax.Node) reference {
	if !n.Exists() {
		return reference{}
	}
	text := unquoted.Replace(n.Text())
	if outer, inner, ok := strings.Cut(text, "["); ok && slices.Contains([]string{"Optional", "Final", "ClassVar"}, dotted.Last(outer)) {
		text = strings.TrimSuffix(inner, "]")
	}
	text = strings.TrimSuffix(strings.TrimPrefix(text, "None|"), "|None")
	if !syntax.IsDottedName(text) {
		return reference{}
	}
	return r.spelt(n.Scope(), text)
}

// refer returns what a name or a dotted name stands for, or zero.
func (r declarer) refer(n syntax.Node) reference {
	root := n
	for root.Kind() == syntax.Attribute {
		root = root.Object()
	}
	if root.Kind() != syntax.Name {
		return reference{}
	}
	return r.spelt(root.Scope(), syntax.ChainText(n))
}

func (r declarer) spelt(scope *syntax.Scope, path string) reference {
	path = strings.Clone(path)
	root := dotted.Root(path)
	_, elsewhere := r.whole.outline[root]
	switch variable := scope.Lookup(root); {
	case variable == nil && !elsewhere && syntax.IsBuiltin(root):
		return reference{Module: "builtins", Name: path}
	case variable == nil || variable.Scope().Kind == syntax.ModuleScope:
		return reference{Module: r.whole.Path, Name: path}
	case variable.Bindings()[0].Kind() == syntax.Alias:
		ref := r.imported(variable.Bindings()[0])
		ref.Name = strings.TrimPrefix(ref.Name+path[len(root):], ".")
		return ref
	}
	return reference{}
}

func (r declarer) imported(alias syntax.Node) reference {
	path, _ := alias.Imported().Path()
	path = strings.Clone(path)
	switch stmt := alias.Parent(); {
	case stmt.Kind() == syntax.ImportFrom:
		module, dots := stmt.Imported().Path()
		return reference{Module: strings.Clone(dotted.Absolute(r.pkg, dots, module)), Name: path}
	case alias.Rename().Exists():
		return reference{Module: path}
	}
	return reference{Module: dotted.Root(path)}
}

func hashBody(def syntax.Node) uint64 {
	const shortest = 60 // bytes, blanks aside
	var params []string
	for p := range def.AsDef().Params.Children() {
		params = append(params, p.Name())
	}
	h, size := fnv.New64a(), 0
	for stmt := range def.Body().Children() {
		if syntax.IsDocstring(stmt) || stmt.Kind() == syntax.Raise {
			continue
		}
		at := stmt.Start()
		write := func(end int) {
			for word := range bytes.FieldsSeq(def.File().Src[at:end]) {
				h.Write(word)
				size += len(word)
			}
		}
		stmt.Walk(func(n syntax.Node) bool {
			if n.Kind() == syntax.Name && n.Start() >= at {
				if i := slices.Index(params, n.Name()); i >= 0 {
					write(n.Start())
					h.Write([]byte{0, byte(i)})
					at, size = n.End(), size+len(n.Name())
				}
			}
			return true
		})
		write(stmt.End())
	}
	if size < shortest {
		return 0
	}
	return h.Sum64()
}

// successor returns new for a deprecated def that only warns and returns self.new, or self.new(its parameters in order).
func successor(def syntax.Node) string {
	last := def.Body().Last()
	if last.Kind() != syntax.Return && last.Kind() != syntax.ExprStmt {
		return ""
	}
	deprecated := strings.Contains(def.AsDef().Decorators.Text(), "deprecated")
	for stmt := range def.Body().Children() {
		if strings.Contains(stmt.Value().Callee().Name(), "warn") && stmt.Kind() == syntax.ExprStmt {
			deprecated = true
		} else if stmt != last && !syntax.IsDocstring(stmt) && !syntax.IsImport(stmt) {
			return ""
		}
	}
	value, param := last.Value(), def.AsDef().Params.First()
	self := param.Name()
	if value.Kind() == syntax.Await {
		value = value.Value()
	}
	if (value.Kind() == syntax.Call) == decorated(def, "property") {
		return ""
	}
	if value.Kind() == syntax.Call {
		for arg := range value.Arguments() {
			param = param.Next()
			if text := strings.TrimLeft(arg.Text(), "*"); text != param.Name() && text != param.Name()+"="+param.Name() {
				return ""
			}
		}
		value = value.Callee()
	}
	if !deprecated || !param.Next().IsNil() || value.Kind() != syntax.Attribute || value.Object().Text() != self {
		return ""
	}
	return value.Name()
}
