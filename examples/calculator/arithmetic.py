"""Arithmetic without eval, since a model writes the expression."""

from __future__ import annotations

import ast
import math
import operator
from typing import Callable

BINARY: dict[type[ast.operator], Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Mod: operator.mod,
    ast.Pow: math.pow,
}

# Above this, a float no longer holds every whole number.
EXACT = 2**53


def evaluate(expression: str) -> float:
    """Return the value of an expression, or raise ValueError with the reason."""
    try:
        value = _value(ast.parse(expression.strip(), mode="eval").body)
    except (SyntaxError, RecursionError, MemoryError):
        raise ValueError("that is not an arithmetic expression") from None
    except ZeroDivisionError:
        raise ValueError("division by zero") from None
    except OverflowError:
        value = math.inf
    if not math.isfinite(value):
        raise ValueError("the result is too large")
    return int(value) if value.is_integer() and abs(value) < EXACT else value


def _value(node: ast.expr) -> float:
    # Floats overflow at once where integers would fill the memory, as in 9 ** 9 ** 9.
    if isinstance(node, ast.Constant) and isinstance(node.value, (int, float)):
        return float(node.value)
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, (ast.UAdd, ast.USub)):
        return _value(node.operand) * (-1 if isinstance(node.op, ast.USub) else 1)
    if isinstance(node, ast.BinOp) and type(node.op) in BINARY:
        return BINARY[type(node.op)](_value(node.left), _value(node.right))
    raise ValueError("only numbers, parentheses and + - * / % ** are allowed")
