"""From lark's parse tree to clauses: literals get their values, and `or` is multiplied out."""

import json
import math
import re
from dataclasses import replace
from itertools import product
from typing import Any, NoReturn, TypeAlias

from lark import Token, Tree

from ucwm.datalog.syntax import (
    Atom,
    Binding,
    Call,
    Chain,
    Clause,
    Column,
    Condition,
    Const,
    Expr,
    Filter,
    Var,
)
from ucwm.diagnostics import Diagnostic, Place, Source
from ucwm.errors import RuleError
from ucwm.limits import MAX_ALTERNATIVES, MAX_CLAUSE_TERMS

Node: TypeAlias = Tree[Token]
Alternatives: TypeAlias = list[tuple[Condition, ...]]

_LITERALS = {"true": True, "false": False, "null": None}
_BRACKETS = {"items": "list", "object": "json_object"}
"""The functions that Cozo reads brackets as."""
_CONDITIONS = ("negation", "atom", "binding", "each", "disjunction", "body")


class TreeBuilder:
    def __init__(self, source: Source) -> None:
        self._source = source

    def clauses(self, tree: Node) -> list[Clause]:
        return [clause for node in _children(tree) for clause in self._clause(node)]

    def _clause(self, node: Node) -> list[Clause]:
        head, body = _children(node)
        name, *args, _ = _children(head)
        head_place = self._place(head)
        place = head_place.to(self._place(body))
        columns = tuple(self._column(self._expr(arg)) for arg in args)
        if not columns:
            self._fail(
                "syntax", "a head needs at least one column", head_place, "try `[flag]`, with `flag = true`"
            )
        if len(place.text) > MAX_CLAUSE_TERMS and _size(body) > MAX_CLAUSE_TERMS:
            message = f"a clause may have {MAX_CLAUSE_TERMS} conditions and operators at most"
            self._fail("too-large", message, head_place, "split it into named rules")
        if node.data == "table":
            return [Clause(str(name), columns, (), place, head_place, self._expr(body))]
        return [Clause(str(name), columns, each, place, head_place) for each in self._conditions(body, False)]

    def _column(self, arg: Expr) -> Column:
        if isinstance(arg, Var):
            return Column(arg)
        if isinstance(arg, Call) and arg.args and isinstance(arg.args[0], Var) and arg.function != "list":
            return Column(arg.args[0], arg.function, arg.args[1:])
        advice = f"name the column, and add `name = {arg.place.text}` to the body"
        self._fail("syntax", "a head holds only variables and aggregates", arg.place, advice)

    def _conditions(self, node: Node, negated: bool) -> Alternatives:
        children = _children(node)
        while node.data == "negation":
            node, negated = children[1], not negated
            if node.data == "atom" and negated:
                ((atom,),) = self._conditions(node, negated)
                return [(replace(atom, place=self._place(children[0]).to(atom.place)),)]
            children = _children(node)
        if node.data == "group":
            return self._conditions(children[1], negated)
        if node.data in ("body", "disjunction"):
            parts = [self._conditions(child, negated) for child in children]
            every = (node.data == "body") != negated
            if (math.prod if every else sum)(map(len, parts)) > MAX_ALTERNATIVES:
                message = f"the `or`s here multiply out to more than {MAX_ALTERNATIVES} clauses"
                self._fail(
                    "too-large", message, self._place(node), "give each set of alternatives a named rule"
                )
            return (
                [sum(each, ()) for each in product(*parts)] if every else [c for part in parts for c in part]
            )
        return [(self._condition(node, negated),)]

    def _condition(self, node: Node, negated: bool) -> Condition:
        children, place = _children(node), self._place(node)
        if node.data == "atom":
            return Atom(str(children[0]), tuple(map(self._expr, children[1:-1])), place, negated)
        if node.data in ("binding", "each"):
            if negated:
                self._fail(
                    "syntax", "`not` cannot apply to `=` or `in`", place, "use `!=` or `!is_in(x, list)`"
                )
            return Binding(self._var(children[0]), self._expr(children[1]), place, node.data == "each")
        test = self._expr(node)
        return Filter(Call("negate", (test,), place) if negated else test, place)

    def _expr(self, node: Node) -> Expr:
        children, place = _children(node), self._place(node)
        match node.data:
            case "var" if children[0] in _LITERALS:
                return Const(_LITERALS[children[0]], place)
            case "var":
                return self._var(children[0])
            case "number":
                return Const(self._number(place), place)
            case "string":
                return Const(self._string(place), place)
            case "raw_string":
                return Const(self._raw_string(place), place)
            case "call" | "items" | "object":
                name = _BRACKETS.get(node.data, str(children[0]))
                return Call(name, tuple(map(self._expr, children[1:-1])), place)
            case "group" if len(children[1].children) == 1:
                return Chain(("(", self._expr(children[1].children[0]), ")"), place)
            case "expr":
                return Chain(
                    tuple(str(c) if isinstance(c, Token) else self._expr(c) for c in children), place
                )
        self._fail("syntax", "a condition cannot be used as a value", place, "compare values with `==`")

    def _var(self, token: Token) -> Var:
        place = self._place(token)
        if token.startswith(tuple(_LITERALS)) or token in ("not", "or", "in"):
            advice = "rename it: no variable may start with `true`, `false` or `null`, or be a keyword"
            self._fail("syntax", f"Cozo cannot read the variable `{token}`", place, advice)
        return Var(str(token), place)

    def _number(self, place: Place) -> int | float:
        digits = place.text.replace("_", "")
        if digits[1:2] in ("x", "o", "b") and digits[2:]:
            if (whole := int(digits, 0)) < 2**63:
                return whole
        elif digits.isdigit():
            if len(digits) < 100 and int(digits) < 2**63:
                return int(digits)
        elif digits[-1] not in "xob" and math.isfinite(float(digits)):
            return float(digits)
        self._fail("syntax", "Cozo cannot hold this number", place, "whole numbers have 63 bits")

    def _string(self, place: Place) -> str:
        as_json = re.sub(r'\\.|"', lambda m: {"\\'": "'", '"': '\\"'}.get(m[0], m[0]), place.text[1:-1])
        try:
            value: str = json.loads(f'"{as_json}"', strict=False)
            value.encode()
        except ValueError:
            self._fail("syntax", "this string has an unknown escape", place, "write a backslash as `\\\\`")
        return value

    def _raw_string(self, place: Place) -> str:
        value = place.text.strip("_")[1:-1]
        if value != value.strip() or "#" in value or "/*" in value:
            message = "Cozo trims a double-quoted string, and reads comments in it"
            self._fail("syntax", message, place, "use single quotes")
        return value

    def _place(self, node: Node | Token) -> Place:
        first: Any = node
        last: Any = node
        while isinstance(first, Tree):
            first = first.children[0]
        while isinstance(last, Tree):
            last = last.children[-1]
        return Place(self._source, first.start_pos, last.end_pos)

    def _fail(self, code: str, message: str, place: Place, advice: str) -> NoReturn:
        raise RuleError([Diagnostic(code, message, place, advice)])


def _children(node: Node) -> list[Any]:
    return node.children


def _size(node: Node | Token) -> int:
    """How many conditions and operators there are. A list is flat, so only its largest item counts."""
    if isinstance(node, Token):
        return 0
    size, waiting = 0, [node]
    while waiting:
        each = waiting.pop()
        if each.data == "items":
            size += max(map(_size, each.children))
            continue
        size += len(each.children) // 2 if each.data == "expr" else each.data in _CONDITIONS
        size += len(each.children) * (each is node and each.data == "body")
        waiting += (child for child in each.children if isinstance(child, Tree))
    return size
