package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"math"
	"math/big"
	"strconv"
)

var errUnsupported = errors.New("only numbers, + - * / and parentheses are allowed")

// evaluate computes with exact fractions, and rounds only a result that is not whole.
func evaluate(expression string) (json.Number, error) {
	tree, err := parser.ParseExpr(expression)
	if err != nil {
		return "", fmt.Errorf("%q is not an expression: %w", expression, err)
	}
	result, err := value(tree)
	if err != nil {
		return "", err
	}
	rounded, _ := result.Float64()
	switch {
	case math.IsInf(rounded, 0):
		return "", errors.New("the result is too large")
	case result.IsInt():
		return json.Number(result.RatString()), nil
	}
	return json.Number(strconv.FormatFloat(rounded, 'g', -1, 64)), nil
}

func value(node ast.Expr) (*big.Rat, error) {
	switch node := ast.Unparen(node).(type) {
	case *ast.BasicLit:
		if number, ok := new(big.Rat).SetString(node.Value); ok {
			return number, nil
		}
	case *ast.UnaryExpr:
		if node.Op == token.ADD || node.Op == token.SUB {
			return combine(&ast.BasicLit{Value: "0"}, node.Op, node.X)
		}
	case *ast.BinaryExpr:
		return combine(node.X, node.Op, node.Y)
	}
	return nil, errUnsupported
}

func combine(left ast.Expr, op token.Token, right ast.Expr) (*big.Rat, error) {
	x, err := value(left)
	if err != nil {
		return nil, err
	}
	y, err := value(right)
	if err != nil {
		return nil, err
	}
	switch op {
	case token.ADD:
		return x.Add(x, y), nil
	case token.SUB:
		return x.Sub(x, y), nil
	case token.MUL:
		return x.Mul(x, y), nil
	case token.QUO:
		if y.Sign() == 0 {
			return nil, errors.New("division by zero")
		}
		return x.Quo(x, y), nil
	}
	return nil, errUnsupported
}
