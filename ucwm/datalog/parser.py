"""From CozoScript to a syntax tree. What the grammar leaves out, such as writes, cannot be expressed."""

import functools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from ucwm.datalog.syntax import Clause, Script
from ucwm.diagnostics import Diagnostic, Place, Source
from ucwm.errors import RuleError
from ucwm.limits import MAX_NESTING

if TYPE_CHECKING:
    import lark  # Slow to import, and the shipped rules come from the cache.

_STRING = r"""'(?:[^'\\]|\\.)*+'|(?<!_)(?P<fence>_*+)".*?"(?P=fence)"""
_COMMENT = re.compile(rf"{_STRING}|(?P<comment>#[^\n]*|/\*.*?(?:\*/|\Z))", re.DOTALL)
_PUNCTUATION = re.compile(rf"{_STRING}|[;()\[\]]", re.DOTALL)

_PURE = "rules only read the facts that they are given"
_REFUSED = [
    (r"::\w+", "system operations are not allowed", _PURE),
    (r":(limit|offset|sort|order)\b", "query options are not allowed", "use `min` or `max` to pick a row"),
    (r":[a-z_]+", "writes and query options are not allowed", _PURE),
    (r"<~\s*\w*", "fixed rules, file readers among them, are not allowed", _PURE),
    (r"[*~]\w+", "stored relations are not allowed", "read a fact without the `*`"),
    (r"\$\w+", "parameters are not allowed", "write the value in the rule"),
    (r"%\w+|\{", "blocks, imperative scripts and JSON objects are not allowed", _PURE),
]


@functools.cache
def _grammar() -> "lark.Lark":
    import lark

    return lark.Lark(Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8"), parser="lalr")


def parse(source: Source) -> Script:
    """Raises `RuleError`, with a diagnostic for every clause that does not parse."""
    import lark

    from ucwm.datalog.builder import TreeBuilder

    code = _COMMENT.sub(lambda m: " " * len(m[0]) if m["comment"] else m[0], source.text)
    problems: list[Diagnostic] = []
    rules: dict[str, list[Clause]] = {}
    for start, end in _statements(source, code, problems):
        try:
            tree = _grammar().parse(lark.TextSlice(code, start, end))
            for clause in TreeBuilder(source).clauses(tree):
                rules.setdefault(clause.relation, []).append(clause)
        except lark.UnexpectedInput as error:
            problems.append(_syntax_error(source, code[:end], error))
        except RuleError as error:
            problems += error.diagnostics
    if problems:
        raise RuleError(problems)
    return Script(source, rules)


def _statements(source: Source, code: str, problems: list[Diagnostic]) -> Iterator[tuple[int, int]]:
    """The stretches between semicolons, but for those nested too deeply."""
    start = depth = 0
    too_deep = False
    for mark in _PUNCTUATION.finditer(code + ";"):
        depth += (mark[0] in ("(", "[")) - (mark[0] in (")", "]"))
        if depth > MAX_NESTING and not too_deep:
            too_deep = True
            message = f"brackets are nested more than {MAX_NESTING} deep"
            problems.append(
                Diagnostic("too-large", message, Place(source, *mark.span()), "name the inner part")
            )
        if mark[0] == ";":
            if not too_deep and code[start : mark.start()].strip():
                yield start, mark.start()
            start, depth, too_deep = mark.end(), 0, False


def _syntax_error(source: Source, code: str, error: "lark.UnexpectedInput") -> Diagnostic:
    token = getattr(error, "token", None)
    if token is not None and token.type == "$END":
        end = len(code.rstrip())
        advice = "look for a bracket left open, or something missing after this"
        return Diagnostic("syntax", "the clause ends too early", Place(source, end - 1, end), advice)
    at = error.pos_in_stream or 0
    for pattern, message, advice in _REFUSED:
        if refused := re.compile(pattern).match(code, at):
            return Diagnostic("impure", message, Place(source, *refused.span()), advice)
    found = re.compile(r"\w+|:[=-]|\S").search(code, at)
    assert found
    place = Place(source, *found.span())
    expected = getattr(error, "expected", None) or getattr(error, "allowed", ())
    if found[0] in "'\"":
        advice = "close the string with the same quote"
    elif found[0] in "‘’“”":
        advice = "strings take straight single quotes: 'like this'"
    elif "COMMA" in expected:
        advice = "put `,` between conditions and `;` after the clause, and close every bracket"
    else:
        advice = "a clause looks like `name[from, to] := condition, condition;`"
    return Diagnostic("syntax", f"unexpected `{found[0]}`", place, advice)
