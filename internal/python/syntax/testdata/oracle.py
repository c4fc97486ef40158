"""Describe Python sources as CPython reads them, in the tree shapes of kind.go.

Each request on stdin and each answer on stdout is a decimal length, a newline and
that many bytes. The first answer, unasked, is the minor version and the path of
the standard library. A source that does not parse is answered with "!" and the
reason; any other with one row a node, in pre-order, of tab-separated columns:
depth, kind, flags, name, span, and the meaning (the row of the scope that owns a
variable, or the checksum of a string). "?" stands for what this Python cannot tell.
"""

from __future__ import annotations

import ast
import importlib
import importlib.util
import re
import sys
import sysconfig
import warnings
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

# The public wrapper takes quadratic time and misreads any function named "top".
ST: Any = importlib.import_module("_symtable")
MINOR = sys.version_info[1]
COMPREHENSIONS = ("ListComp", "SetComp", "DictComp", "GeneratorExp")
FUNCTIONS = ("FunctionDef", "AsyncFunctionDef")


def kind(node: Any) -> str:
    return type(node).__name__


def parameters(args: Any) -> Iterator[tuple[Any, str, Any]]:
    """Yield each parameter with its flag and default."""
    positional = args.posonlyargs + args.args
    defaults = [None] * (len(positional) - len(args.defaults)) + args.defaults
    for i, arg in enumerate(positional):
        yield arg, "/" if i < len(args.posonlyargs) else "", defaults[i]
    if args.vararg:
        yield args.vararg, "*", None
    for i, arg in enumerate(args.kwonlyargs):
        yield arg, "k", args.kw_defaults[i]
    if args.kwarg:
        yield args.kwarg, "2", None


def as_generators(text: str, tree: Any) -> str:
    """Turn comprehensions into generators, whose tables 3.12 and later do not merge away."""
    data = text.encode()
    lines = [0, 0] + [m.end() for m in re.finditer(b"\n", data)]
    gap = re.compile(rb"(?:[\s)\\]|#.*)*")

    def end(node: Any) -> int:
        return int(lines[node.end_lineno] + node.end_col_offset)

    def after(node: Any) -> int:
        found = gap.match(data, end(node))
        assert found
        return found.end()

    edits = []
    node: Any
    for node in ast.walk(tree):
        if kind(node) in COMPREHENSIONS[:3]:
            start = lines[node.lineno] + node.col_offset
            edits += [(start, 1, b"("), (end(node) - 1, 1, b")")]
            if kind(node) == "DictComp" and not node.value:  # "**d" becomes "*d"
                edits.append((data.index(b"**", start), 1, b""))
            elif kind(node) == "DictComp":
                edits += [(start, 0, b"("), (after(node.key), 1, b","), (after(node.value), 0, b")")]
    edited = bytearray(data)
    for at, size, new in sorted(edits, reverse=True):
        edited[at : at + size] = new
    return edited.decode()


class Scope:
    """A symbol table, or the sibling tables of annotations, which all resolve alike."""

    def __init__(self, tables: list[Any], node: Any, parent: Scope | None, annotation: bool = False) -> None:
        self.node, self.parent, self.annotation = node, parent, annotation
        self.is_class = kind(node) == "ClassDef" and not annotation
        self.flags = {name: flags for table in tables for name, flags in table.symbols.items()}
        self.children: dict[tuple[str, int], list[Any]] = {}
        lazy = []
        for child in (child for table in tables for child in table.children):
            if child.type in (ST.TYPE_FUNCTION, ST.TYPE_CLASS) or self.generic(child):
                self.children.setdefault((child.name.strip("<>"), child.lineno), []).append(child)
            else:
                lazy.append(child)
        self.lazy = Scope(lazy, None, self, True) if lazy else self

    @staticmethod
    def generic(table: Any) -> bool:
        return bool(table.type == getattr(ST, "TYPE_TYPE_PARAMETERS", getattr(ST, "TYPE_TYPE_PARAM", None)))

    def enter(self, name: str, node: Any, annotation: bool = False) -> Scope:
        return Scope([self.children[name, node.lineno].pop(0)], node, self, annotation)

    def where(self, name: str) -> int:
        return int(self.flags.get(name, 0) >> ST.SCOPE_OFF & ST.SCOPE_MASK)

    def owns(self, name: str) -> bool:
        return self.where(name) in (ST.LOCAL, ST.CELL)

    def mangled(self, name: str) -> str:
        scope: Scope | None = self if name.startswith("__") and not name.endswith("__") else None
        while scope:
            if kind(scope.node) == "ClassDef":
                private = "_" + scope.node.name.lstrip("_") + name
                return private if private in self.flags else name
            scope = scope.parent
        return name


class Resolver:
    """Finds the scope that owns each variable, visiting in the order of CPython's symtable.c."""

    def __init__(self, source: bytes, tree: Any) -> None:
        self.owners: dict[int, tuple[str, Scope | None]] = {}
        self.globals: set[str] = set()
        self.postponed = MINOR >= 10 and any(
            kind(s) == "ImportFrom" and s.module == "__future__" and "annotations" in [a.name for a in s.names]
            for s in tree.body
        )
        text = as_generators(importlib.util.decode_source(source), tree) if MINOR >= 12 else source
        self.module = Scope([ST.symtable(text, "source", "exec")], tree, None)
        self.visit(tree.body, self.module)

    def record(self, node: Any, name: str, scope: Scope) -> None:
        name = scope.mangled(name)
        assert name in scope.flags, name
        where, body = scope.where(name), scope
        while body.annotation and body.parent:
            body = body.parent
            if body.annotation and body.owns(name) and where == ST.GLOBAL_IMPLICIT:
                return  # both a type parameter and a member of the class: versions differ
        owner: Scope | None = scope
        if where == ST.FREE:
            owner = scope.parent
            while owner and (owner.is_class or not owner.owns(name)):
                owner = None if owner.is_class and name == "__class__" else owner.parent
        elif where == ST.GLOBAL_IMPLICIT and body.is_class and body.owns(name):
            owner = body  # an annotation scope looks in its class first
        elif not scope.owns(name):
            owner = self.module
        if owner is self.module and not (kind(node) == "Name" and kind(node.ctx) == "Load"):
            self.globals.add(name)
        self.owners[id(node)] = name, owner

    def annotation(self, node: Any, scope: Scope) -> None:
        if not self.postponed:
            self.visit([node], scope.lazy if MINOR >= 14 else scope)

    def type_parameters(self, node: Any, name: str, scope: Scope) -> Scope:
        if getattr(node, "type_params", None):
            scope = scope.enter(name, node, True)
            for param in node.type_params:
                self.record(param, param.name, scope)
                self.visit(ast.iter_child_nodes(param), scope.lazy)
        return scope

    def function(self, node: Any, scope: Scope) -> None:
        self.visit(node.args.defaults + node.args.kw_defaults, scope)
        args = [arg for arg, _, _ in parameters(node.args)]
        if kind(node) == "Lambda":
            inner, body = scope.enter("lambda", node), [node.body]
        else:
            self.record(node, node.name, scope)
            self.visit(node.decorator_list, scope)
            scope = self.type_parameters(node, node.name, scope)
            for annotation in [arg.annotation for arg in args] + [node.returns]:
                self.annotation(annotation, scope)
            inner, body = scope.enter(node.name, node), node.body
        for arg in args:
            self.record(arg, arg.arg, inner)
        self.visit(body, inner)

    def visit(self, nodes: Iterable[Any], scope: Scope) -> None:
        for node in filter(None, nodes):
            k = kind(node)
            if k == "Name":
                self.record(node, node.id, scope)
            elif k in FUNCTIONS or k == "Lambda":
                self.function(node, scope)
            elif k == "ClassDef":
                self.record(node, node.name, scope)
                self.visit(node.decorator_list, scope)
                header = self.type_parameters(node, node.name, scope)
                self.visit(node.bases + node.keywords, header)
                self.visit(node.body, header.enter(node.name, node))
            elif k == "TypeAlias":
                self.visit([node.name], scope)
                self.visit([node.value], self.type_parameters(node, node.name.id, scope).lazy)
            elif k in COMPREHENSIONS:
                first = node.generators[0]
                self.visit([first.iter], scope)
                inner = scope.enter("genexpr" if MINOR >= 12 or k == "GeneratorExp" else k.lower(), node)
                elements = [node.key, node.value] if k == "DictComp" else [node.elt]
                self.visit([first.target, *first.ifs, *node.generators[1:]], inner)
                self.visit(elements if MINOR >= 12 else reversed(elements), inner)
            elif k == "AnnAssign":
                if node.simple or node.value or kind(node.target) != "Name":  # "(x): int" binds nothing
                    self.visit([node.target], scope)
                if MINOR < 14 or kind(scope.node) not in FUNCTIONS:  # 3.14 keeps no table for these
                    self.annotation(node.annotation, scope)
                self.visit([node.value], scope)
            elif k == "alias":
                if node.name != "*":
                    self.record(node, node.asname or node.name.split(".")[0], scope)
            else:
                if k in ("ExceptHandler", "MatchAs", "MatchStar") and node.name:
                    self.record(node, node.name, scope)
                if k == "MatchMapping" and node.rest:
                    self.record(node, node.rest, scope)
                self.visit(ast.iter_child_nodes(node), scope)


class Shape:
    """A node as kind.go describes it. A child is a Shape, an ast node, None or a block."""

    def __init__(self, what: str, children: Iterable[Any] = (), flags: str = "", name: str = "") -> None:
        self.what, self.children, self.flags, self.name = what, children, flags, name
        self.at: Any = None  # the ast node that has its span
        self.binder: Any = None  # the ast node under which Resolver knows its variable
        self.meaning = ""

    def of(self, at: Any = None, binder: Any = None) -> Shape:
        self.at, self.binder = at, binder
        return self


# The kinds whose children are plain fields; "*" marks a list that is no block.
PLAIN = {
    "Module": "Module *body",
    "Expr": "ExprStmt value",
    "Assign": "Assign *targets value",
    "AugAssign": "AugAssign target value",
    "AnnAssign": "AnnAssign target annotation value",
    "Return": "Return value",
    "Raise": "Raise exc cause",
    "Delete": "Delete *targets",
    "Assert": "Assert test msg",
    "Pass": "Pass",
    "Break": "Break",
    "Continue": "Continue",
    "If": "If test body orelse",
    "While": "While test body orelse",
    "For": "For target iter body orelse",
    "AsyncFor": "For target iter body orelse",
    "With": "With *items body",
    "AsyncWith": "With *items body",
    "Try": "Try body *handlers orelse finalbody",
    "TryStar": "Try body *handlers orelse finalbody",
    "Match": "Match subject *cases",
    "withitem": "WithItem context_expr optional_vars",
    "match_case": "Case pattern guard body",
    "comprehension": "CompFor target iter *ifs",
    "Name": "Name",
    "Attribute": "Attribute value",
    "Subscript": "Subscript value slice",
    "Tuple": "Tuple *elts",
    "ExtSlice": "Tuple *dims",
    "List": "List *elts",
    "Set": "Set *elts",
    "ListComp": "ListComp elt *generators",
    "SetComp": "SetComp elt *generators",
    "GeneratorExp": "GeneratorExp elt *generators",
    "Starred": "Starred value",
    "Lambda": "Lambda args body",
    "IfExp": "IfExp body test orelse",
    "NamedExpr": "NamedExpr target value",
    "BinOp": "Binary left right",
    "Compare": "Compare left *comparators",
    "Await": "Await value",
    "Yield": "Yield value",
    "YieldFrom": "Yield value",
    "Slice": "Slice lower upper step",
    "MatchValue": "Pattern value",
    "MatchSequence": "Pattern *patterns",
    "MatchOr": "Pattern *patterns",
}


def plain(node: Any) -> Shape:
    k = kind(node)
    what, *fields = PLAIN[k].split()
    children: list[Any] = []
    for field in fields:
        children += getattr(node, field[1:]) if field[0] == "*" else [getattr(node, field)]
    flags = {"Store": "s", "Del": "d"}.get(kind(getattr(node, "ctx", None)), "") if k != "Starred" else ""
    if k.startswith("Async") or getattr(node, "is_async", False):
        flags = "a"
    if k in ("TryStar", "YieldFrom"):
        flags = "*"
    name = getattr(node, "id", "") or getattr(node, "attr", "")
    return Shape(what, children, flags, name).of(node, node if k == "Name" else None)


def ident(name: str | None, binder: Any = None) -> Shape | None:
    return Shape("Ident", name=name).of(binder=binder) if name else None


def dotted(path: str, level: int = 0) -> Shape:
    shape = Shape("Dotted", [ident(part) for part in path.split(".") if part not in ("", "*")])
    shape.meaning = "." * level + path
    return shape


def arguments(positional: list[Any], keywords: list[Any]) -> list[Any]:
    def position(arg: Any) -> tuple[int, int]:
        arg = arg.value if kind(arg) == "keyword" else arg
        return arg.lineno, arg.col_offset

    mixed = keywords and any(kind(arg) == "Starred" for arg in positional)
    return sorted(positional + keywords, key=position) if mixed else positional + keywords


def embedded(node: Any) -> Iterator[Any]:
    for part in getattr(node, "values", ()):
        if kind(part) != "Constant":
            yield part.value
            yield from embedded(part.format_spec)


def string(node: Any) -> Shape:
    k, fields = kind(node), list(embedded(node))
    shape = Shape("String", fields, "f" if k != "Constant" else "b" if isinstance(node.value, bytes) else "")
    if not fields and k != "TemplateStr" and shape.flags != "b":
        value = "".join(part.value for part in getattr(node, "values", [node]))
        shape.meaning = str(zlib.crc32(re.sub("[\ud800-\udfff]", "\ufffd", value).encode()))
    return shape


def pattern(node: Any) -> Shape:
    k = kind(node)
    children: list[Any] = []
    if k == "MatchSingleton":
        children = [Shape("Constant").of(node)]
    elif k == "MatchClass":
        keywords = [Shape("Keyword", [p], name=node.kwd_attrs[i]) for i, p in enumerate(node.kwd_patterns)]
        children = [node.cls, *node.patterns, *keywords]
    elif k == "MatchMapping":
        children = [child for i, key in enumerate(node.keys) for child in (key, node.patterns[i])]
    elif getattr(node, "pattern", None):
        children = [node.pattern]
    name = getattr(node, "name", None) or getattr(node, "rest", None)
    return Shape("Pattern", children + ([Shape("Name", (), "s", name).of(binder=node)] if name else []))


def definition(node: Any) -> Shape:
    k = kind(node)
    head = [Shape("Decorators", node.decorator_list), ident(node.name, node)]
    head.append(Shape("TypeParams", getattr(node, "type_params", ())))
    if k == "ClassDef":
        shape = Shape(k, [*head, Shape("Bases", arguments(node.bases, node.keywords)), node.body])
    else:
        shape = Shape("FunctionDef", [*head, node.args, node.returns, node.body], "a" * k.startswith("Async"))
    shape.name = node.name
    return shape.of(node, node)


def convert(node: Any) -> Shape:
    k = kind(node)
    if k in PLAIN:
        return plain(node)
    if k == "Shape":
        shape: Shape = node
        return shape
    if not node:
        return Shape("Empty")
    if k == "list":
        return Shape("Block", node)
    if k == "Index":
        return convert(node.value)
    if k in FUNCTIONS or k == "ClassDef":
        return definition(node)
    if k == "arguments":
        params = [
            Shape("Param", [arg.annotation, default], flag, arg.arg).of(
                None if default or flag in ("*", "2") else arg, arg
            )
            for arg, flag, default in parameters(node)
        ]
        return Shape("Params", params)
    if k == "alias":
        name = node.asname or node.name.split(".")[0]
        return Shape("Alias", [dotted(node.name), ident(node.asname, node)], name=name).of(node, node)
    if k in ("TypeVar", "TypeVarTuple", "ParamSpec"):
        children = [getattr(node, "bound", None), getattr(node, "default_value", None)]
        return Shape("TypeParam", children, name=node.name).of(node, node)
    return other(node).of(node)


def other(node: Any) -> Shape:
    k = kind(node)
    if k in ("JoinedStr", "TemplateStr") or (k == "Constant" and isinstance(node.value, (str, bytes))):
        return string(node)
    if k == "Constant":
        return Shape("Number" if kind(node.value) in ("int", "float", "complex") else k)
    if k == "Call":
        return Shape(k, [node.func, *arguments(node.args, node.keywords)])
    if k == "keyword":
        return Shape("Keyword" if node.arg else "DoubleStarred", [node.value], name=node.arg or "")
    if k == "BoolOp":
        return Shape(kind(node.op), node.values)
    if k == "UnaryOp":
        return Shape("Not" if kind(node.op) == "Not" else "Unary", [node.operand])
    if k == "Dict":
        pairs = [(key, node.values[i]) for i, key in enumerate(node.keys)]
        return Shape(k, [Shape("KeyValue", p) if p[0] else Shape("DoubleStarred", p[1:]) for p in pairs])
    if k == "DictComp":
        element = Shape("KeyValue", [node.key, node.value]) if node.value else Shape("DoubleStarred", [node.key])
        return Shape(k, [element, *node.generators])
    if k in ("Import", "ImportFrom"):
        module = [dotted(node.module or "", node.level)] if k == "ImportFrom" else []
        return Shape(k, [*module, *node.names], "l" * bool(getattr(node, "is_lazy", 0)))
    if k in ("Global", "Nonlocal"):
        return Shape(k, [ident(name) for name in node.names])
    if k == "ExceptHandler":
        return Shape("Handler", [node.type, ident(node.name, node), node.body])
    if k == "TypeAlias":
        return Shape(k, [node.name, Shape("TypeParams", node.type_params), node.value])
    assert k.startswith("Match"), k
    return pattern(node)


def describe(source: bytes) -> str:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError) as error:
        return f"!{error}"
    try:
        resolver: Resolver | None = Resolver(source, tree)
    except SyntaxError:  # one that the parser does not look for
        resolver = None
    shapes: list[tuple[int, Shape, bool]] = []
    stack: list[tuple[int, Any, bool]] = [(0, tree, True)]
    while stack:
        depth, node, located = stack.pop()
        shape = convert(node)
        shapes.append((depth, shape, located))
        # Before 3.12, positions inside f-strings are often wrong.
        located = located and (MINOR >= 12 or shape.what != "String")
        stack += [(depth + 1, child, located) for child in reversed(list(shape.children))]
    rows = {id(shape.at): row for row, (_, shape, _) in reversed(list(enumerate(shapes)))}
    lines = []
    for depth, shape, located in shapes:
        at, span, meaning = shape.at, "?", shape.meaning
        misplaced = MINOR == 8 and (shape.what == "Starred" or shape.flags == "k")  # 3.8 ends these too early
        if located and hasattr(at, "lineno") and not misplaced:
            span = f"{at.lineno}:{at.col_offset}-{at.end_lineno}:{at.end_col_offset}"
        if shape.binder:
            meaning = "?"
            if resolver and id(shape.binder) in resolver.owners:
                name, owner = resolver.owners[id(shape.binder)]
                bound = owner is not resolver.module or name in resolver.globals
                meaning = f"{name} of {rows[id(owner.node)]}{'T' * owner.annotation}" if owner and bound else ""
        lines.append(f"{depth}\t{shape.what}\t{shape.flags}\t{shape.name}\t{span}\t{meaning}")
    return "\n".join(lines)


def answer(text: str) -> None:
    data = text.encode(errors="replace")
    sys.stdout.buffer.write(b"%d\n%b" % (len(data), data))
    sys.stdout.buffer.flush()


def main() -> None:
    warnings.simplefilter("ignore")
    sys.setrecursionlimit(10_000)
    answer(f"{MINOR} {sysconfig.get_path('stdlib')}")
    for header in iter(sys.stdin.buffer.readline, b""):
        answer(describe(sys.stdin.buffer.read(int(header))))


if __name__ == "__main__":
    main()
