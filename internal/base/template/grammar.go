package template

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/mod/module"
)

// A template names only what means the same in every file: what the language predeclares, and Go packages by their paths.

func (t *Template) checkGo() error {
	var plain strings.Builder
	for i, tok := range t.tokens {
		text := tok.text
		switch before := t.at(i - 1); {
		case tok.kind == hole:
			text = "x "
		case tok.kind == pkg:
			if err := module.CheckImportPath(tok.path()); err != nil {
				return err
			}
			text = "x."
		case text == "/" && oneOf(t.at(i+1), "/", "*"):
			return errors.New("it has a comment")
		case tok.kind != name, before.kind == pkg, before.text == ".", text == "map", t.at(i+1).text == ":" && oneOf(before, "{", ","):
		case types.Universe.Lookup(text) == nil:
			return fmt.Errorf("%s is not predeclared; write a package by its import path in braces, as in {net/http}.Get", text)
		}
		plain.WriteString(tok.space + text)
	}
	_, err := parseGo(plain.String())
	return err
}

func parseGo(text string) (ast.Expr, error) {
	expr, err := parser.ParseExpr(text)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		err = errors.New(list[0].Msg)
	}
	return expr, err
}

// path returns the import path in a token of the kind pkg.
func (tok token) path() string { return tok.text[1 : len(tok.text)-2] }

var (
	pythonOperators = strings.Fields("+ - * / % & | < > <= >= == != and or")
	pythonNames     = strings.Fields("None True False bool bytes dict float frozenset int iter len list next set sorted str tuple")
	pythonKeywords  = strings.Fields(`False None True and as assert async await break class continue def del elif else except finally
		for from global if import in is lambda nonlocal not or pass raise return try while with yield`)
)

// python parses the part of Python that templates may use: calls, attributes, subscripts, displays and operators.
type python struct {
	*Template
	next int
}

func (t *Template) checkPython() error {
	p := python{Template: t}
	if p.expression() && p.next == len(t.tokens) {
		return nil
	}
	switch tok := p.at(p.next); {
	case tok.text == "":
		return errors.New("it ends too early")
	case tok.kind == name:
		return fmt.Errorf("%s is not expected here; the names that it may use are %s", tok.text, strings.Join(pythonNames, ", "))
	default:
		return fmt.Errorf("%s is not expected here", tok.text)
	}
}

func (p *python) take(texts ...string) bool {
	ok := oneOf(p.at(p.next), texts...)
	if ok {
		p.next++
	}
	return ok
}

func (p *python) identifier() bool {
	tok := p.at(p.next)
	return tok.kind == name && !oneOf(tok, pythonKeywords...) && !strings.HasPrefix(tok.text, "__") && p.take(tok.text)
}

func (p *python) expression() bool {
	p.take("not")
	for {
		if p.take("-"); !p.primary() {
			return false
		}
		if !p.take(pythonOperators...) {
			return true
		}
	}
}

func (p *python) primary() bool {
	var ok bool
	switch tok := p.at(p.next); {
	case tok.kind == literal:
		p.next++
		return true
	case tok.kind == hole:
		ok = p.take(tok.text)
	case p.take("("):
		ok = p.list(")", p.expression)
	case p.take("["):
		ok = p.list("]", p.expression)
	case p.take("{"):
		ok = p.list("}", func() bool { return p.expression() && p.take(":") && p.expression() })
	default:
		ok = p.take(pythonNames...)
	}
	for ok {
		switch {
		case p.take("."):
			ok = p.identifier()
		case p.take("["):
			ok = p.expression() && p.take("]")
		case p.take("("):
			ok = p.arguments()
		default:
			return true
		}
	}
	return false
}

func (p *python) list(end string, entry func() bool) bool {
	for !p.take(end) {
		if !entry() {
			return false
		}
		if !p.take(",") {
			return p.take(end)
		}
	}
	return true
}

func (p *python) arguments() bool {
	var keywords []string
	return p.list(")", func() bool {
		if p.at(p.next+1).text != "=" {
			return p.take("$*") || keywords == nil && p.expression()
		}
		keyword := p.at(p.next).text
		repeated := slices.Contains(keywords, keyword)
		keywords = append(keywords, keyword)
		return !repeated && p.identifier() && p.take("=") && p.expression()
	})
}
