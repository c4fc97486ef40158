package analyze

import (
	"bytes"
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hermes-compat/hermes-compat/internal/base/template"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/golang/edit"
	"github.com/hermes-compat/hermes-compat/internal/golang/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// This file writes a call anew by its row's template. Only the text around the callee and
// the arguments changes, so the references inside them are rewritten like any other.

var (
	// hole stands for the callee or an argument in an expanded template. With the arrow it gets brackets where an operand needs them.
	hole = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:<-)?ǂhole`) })
	// word matches a name that follows no dot.
	word = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|[^.\w"])([a-z]\w*)`) })
	// templatePackage is how a template names a package.
	templatePackage = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{([\w.~/-]+)\}\.`) })
)

// parent returns the node around n.
func (p *pass) parent(n ast.Node) ast.Node {
	if p.parents == nil {
		p.parents = map[ast.Node]ast.Node{}
		ast.PreorderStack(p.file.File, nil, func(n ast.Node, stack []ast.Node) bool {
			if len(stack) > 0 {
				p.parents[n] = stack[len(stack)-1]
			}
			return true
		})
	}
	return p.parents[n]
}

// callOf returns the call whose callee is the reference, with or without type arguments, or nil.
func (p *pass) callOf(reference ast.Expr) *ast.CallExpr {
	var callee ast.Node = reference
	if p.file.Indexed(reference) {
		callee = p.parent(reference)
	}
	if call, ok := p.parent(callee).(*ast.CallExpr); ok && call.Fun == callee {
		return call
	}
	return nil
}

// planCall fills in the text around a call that has a template, or returns why it cannot.
func (p *pass) planCall(c *staleRef) finding.Decline {
	if len(c.calls) == 0 {
		return finding.Decline{}
	}
	cannot := func(why string) finding.Decline {
		return finding.Spelling.Because("the call becomes %s, and %s", strings.Join(c.calls, " and then "), why)
	}
	call := p.callOf(c.expr)
	if plain, ok := withoutGrow(c.calls[0]); ok && call != nil && len(c.calls) == 1 && (p.hasForm(call, plain) || p.blindToNil(call)) {
		c.calls = []string{plain}
	}
	form, err := template.Parse("go", c.calls[0])
	switch {
	case call == nil:
		return cannot("this is no call")
	case err != nil || len(c.calls) > 1 || !strings.Contains(c.calls[0], "$f"):
		return cannot("that takes more than a change around the arguments")
	case p.hasForm(call, c.calls[0]):
		return finding.Decline{}
	}
	var packages []string
	old := template.Call{Callee: "ǂholeF", Package: func(importPath string) string {
		packages = append(packages, importPath)
		return "ǂ" + strconv.Itoa(len(packages)-1)
	}}
	kept := []syntax.Span{p.file.SpanOf(call.Fun)}
	for i, arg := range call.Args {
		text, spread := "<-ǂhole", call.Ellipsis.IsValid() && i == len(call.Args)-1
		switch arg.(type) {
		case *ast.Ident, *ast.SelectorExpr, *ast.CallExpr, *ast.IndexExpr, *ast.ParenExpr:
			text = "ǂhole"
		}
		if spread {
			text += "..."
		}
		old.Args, kept = append(old.Args, template.Arg{Text: text, Spread: spread}), append(kept, p.file.SpanOf(arg))
	}
	result, err := form.Expand(old)
	if err != nil {
		return cannot(err.Error())
	}
	before, after, _ := strings.Cut(result.Text, old.Callee)
	pieces := append([]string{before}, hole().Split(after, -1)...)
	if !result.InOrder || len(pieces) != len(kept)+1 {
		return cannot("that drops or reorders arguments")
	}
	switch p.parent(call).(type) {
	case *ast.GoStmt, *ast.DeferStmt, *ast.ExprStmt:
		if before != "" || !strings.HasSuffix(after, ")") {
			return cannot("its result is not used here")
		}
	}
	if len(call.Args) == 1 && strings.Contains(c.calls[0], "$*") && !strings.Contains(after, "(ǂhole)") {
		if _, isCall := call.Args[0].(*ast.CallExpr); isCall {
			return cannot("its argument may give several values")
		}
	}
	whole := p.file.SpanOf(call)
	for _, match := range word().FindAllStringSubmatch(templatePackage().ReplaceAllString(c.calls[0], "."), -1) {
		if name := match[1]; types.Universe.Lookup(name) != nil && (p.file.Shadowed(name, whole.Start) || p.project.Declares(p.file, name)) {
			return cannot(name + " means something else here")
		}
	}
	for _, importPath := range packages {
		if importPath == p.self || !p.importObstacle(importPath).IsZero() {
			return cannot(importPath + " cannot be imported here")
		}
	}
	var around []edit.Piece
	for i, start := 0, whole.Start; i < len(pieces); i++ {
		gap := syntax.Span{Start: start, End: whole.End}
		if i < len(kept) {
			gap.End, start = kept[i].Start, kept[i].End
		}
		if bytes.IndexByte(p.file.Src[gap.Start:gap.End], '/') >= 0 {
			return cannot("a comment among the arguments would be lost")
		}
		around = append(around, edit.Piece{Span: gap, Text: func(qualifier func(string) string) string {
			text := pieces[i]
			for n, importPath := range packages {
				text = strings.ReplaceAll(text, "ǂ"+strconv.Itoa(n)+".", qualifier(importPath))
			}
			return text
		}})
	}
	c.Around, c.Packages = around, packages
	return finding.Decline{}
}

// hasForm reports whether a call is already written as a template says, because the text that the template adds is there.
func (p *pass) hasForm(call *ast.CallExpr, form string) bool {
	form = templatePackage().ReplaceAllStringFunc(form, func(text string) string {
		importPath := text[1 : len(text)-2]
		if i := slices.IndexFunc(p.imports, func(imp *edit.Import) bool {
			move, _ := p.resolver.Lookup(manifest.Symbol{Module: imp.Path})
			return imp.Path == importPath || move.To.Module == importPath
		}); i >= 0 {
			return p.imports[i].Name + "."
		}
		return text
	})
	tight := func(text string) string { return strings.Join(strings.Fields(text), "") }
	before, after, _ := strings.Cut(tight(form), "$f")
	if before != "" {
		start := p.file.SpanOf(call).Start
		text := tight(string(p.file.Src[max(start-len(before)-100, 0):start]))
		return !strings.Contains(before, "$") && strings.HasSuffix(text, before)
	}
	added, _, _ := strings.Cut(after, "$")
	added = strings.TrimSuffix(added, ",")
	text := tight(string(p.file.Src[p.file.Offset(call.Lparen):p.file.SpanOf(call).End]))
	return len(added) > len("()") && (strings.HasPrefix(text, added+",") || text == added+")")
}
