package gen

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/multiset"
	"github.com/hermes-compat/hermes-compat/internal/base/signature"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// Similarities, from 0 to 1, at which two definitions count as one.
const (
	// sameName is certain for two definitions with one name, and otherName for a rename.
	sameName  = 0.6
	otherName = 0.9
	// Below these, a resemblance is not worth a reviewer's time.
	sameNameHint  = 0.3
	otherNameHint = 0.6
)

// minShingles is the size below which a body could have been written twice by chance.
const minShingles = 12

// A definition is what is kept of a top-level function, class or variable.
type definition struct {
	kind syntax.Kind // FunctionDef, ClassDef or Assign
	// shingles is the sorted set of the hashes of each three neighbouring syntax nodes.
	// Layout, comments, docstrings, annotations, imports and the definition's own name are left out.
	shingles []uint32
	// perModule marks a variable whose value depends on where it stands, such as a logger.
	perModule      bool
	signature      *signature.Signature
	decoratorNames []string
	meaning
}

func (d *definition) trivial() bool { return len(d.shingles) < minShingles || d.perModule }

// SameBody reports whether the top-level definitions of name in two files are
// certainly one thing: their bodies are alike and not trivial, and the new one
// accepts every call that the old one did, with the same defaults.
func SameBody(oldSrc, newSrc []byte, name string) bool {
	find := func(src []byte) (found *definition) {
		eachDefinition(syntax.Parse(src), func(defined string, stmt syntax.Node) {
			if defined == name && found == nil {
				found = define(name, stmt)
			}
		})
		return found
	}
	before, after := find(oldSrc), find(newSrc)
	return before != nil && after != nil && !before.trivial() && similarity(before, after) >= sameName &&
		breaks(before.signature, after.signature) == "" && before.contractChange(after) == ""
}

// similarity is the share of their shingles that two definitions have in common.
func similarity(a, b *definition) float64 {
	if a.kind != b.kind {
		return 0
	}
	return 2 * float64(multiset.Common(a.shingles, b.shingles)) / float64(max(len(a.shingles)+len(b.shingles), 1))
}

// eachDefinition visits the statements that define a module's names, also under "if" and "try".
func eachDefinition(f *syntax.File, visit func(name string, stmt syntax.Node)) {
	f.Root().Walk(func(n syntax.Node) bool {
		switch n.Kind() {
		case syntax.FunctionDef, syntax.ClassDef:
			if !isOverload(n) {
				visit(n.Name(), n)
			}
		case syntax.Assign, syntax.AnnAssign, syntax.TypeAlias:
			for target := n.Target(); n.Value().Exists() && target != n.Value(); target = target.Next() {
				target.Walk(func(part syntax.Node) bool {
					if part.Kind() == syntax.Name && part.Has(syntax.FlagStore) {
						visit(part.Name(), n)
					}
					return true
				})
			}
		case syntax.Module, syntax.Block, syntax.If, syntax.Try, syntax.Handler, syntax.With:
			return true
		}
		return false
	})
}

func isOverload(def syntax.Node) bool { return def.AsDef().Decorators.First().Name() == "overload" }

// define summarises the statement that defines name. The result does not refer to the source.
func define(name string, stmt syntax.Node) *definition {
	d := &definition{kind: stmt.Kind(), signature: signatureOf(stmt), decoratorNames: decoratorNames(stmt), meaning: meaningOf(name, stmt)}
	s := shingler{self: name, shingles: make([]uint32, 0, min(stmt.End()-stmt.Start(), 1<<16)/8)}
	switch d.kind {
	case syntax.FunctionDef:
		stmt.Body().Walk(s.visit)
	case syntax.ClassDef:
		stmt.AsDef().Bases.Walk(s.visit)
		stmt.Body().Walk(s.visit)
	default:
		d.kind = syntax.Assign
		stmt.Value().Walk(s.visit)
		d.perModule = strings.Contains(stmt.Value().Text(), "__name__") || strings.Contains(stmt.Value().Text(), "__file__")
	}
	slices.Sort(s.shingles)
	d.shingles = slices.Clone(slices.Compact(s.shingles))
	return d
}

type shingler struct {
	self          string
	second, third uint32 // the hashes of the last two nodes
	shingles      []uint32
}

func (s *shingler) visit(n syntax.Node) bool {
	var text string
	switch n.Kind() {
	case syntax.Empty, syntax.Import, syntax.ImportFrom:
		return false
	case syntax.Block, syntax.Paren, syntax.Decorators, syntax.TypeParams, syntax.Bases:
		return true
	case syntax.ExprStmt:
		return !syntax.IsDocstring(n)
	case syntax.Param:
		s.add(syntax.Param, n.Name())
		return false
	case syntax.FunctionDef:
		n.AsDef().Params.Walk(s.visit)
		s.add(syntax.FunctionDef, n.Name())
		n.Body().Walk(s.visit)
		return false
	case syntax.AnnAssign:
		s.add(syntax.Assign, "")
		n.Target().Walk(s.visit)
		n.Value().Walk(s.visit)
		return false
	case syntax.String:
		text = strings.Trim(n.Text(), `"'`)
	case syntax.Number, syntax.Constant:
		text = n.Text()
	case syntax.Binary, syntax.Compare, syntax.AugAssign:
		text = strings.TrimSpace(n.Text()[n.First().End()-n.Start() : n.Child(1).Start()-n.Start()])
	default:
		if text = n.Name(); text == s.self && n.Kind() == syntax.Name {
			text = ""
		}
	}
	s.add(n.Kind(), text)
	return true
}

// add hashes with FNV-1a: a seeded hash would let collisions, and so the output, vary from run to run.
func (s *shingler) add(kind syntax.Kind, text string) {
	const offset, prime = 2166136261, 16777619
	h := (offset ^ uint32(kind)) * prime
	for i := range len(text) {
		if text[i] > ' ' {
			h = (h ^ uint32(text[i])) * prime
		}
	}
	s.shingles = append(s.shingles, (s.third*prime+s.second)*prime+h)
	s.second, s.third = h, s.second
}
