"""From CozoScript to a syntax tree. What the grammar leaves out, such as writes, cannot be expressed."""

import functools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from ucwm.datalog.mistakes import CLOSERS, STRING, diagnose
from ucwm.datalog.syntax import Clause, Script
from ucwm.diagnostics import Diagnostic, Place, Source
from ucwm.errors import RuleError
from ucwm.limits import MAX_NESTING

if TYPE_CHECKING:
    import lark  # Slow to import, and the shipped rules come from the cache.

_COMMENT = re.compile(rf"{STRING}|(?P<line>#[^\n]*)|(?P<block>/\*.*?(?:\*/|\Z))", re.DOTALL)
_COMMENT_MARK = re.compile(r"/\*|\*/")
_PUNCTUATION = re.compile(rf"{STRING}|[][;(){{}}]", re.DOTALL)


@functools.cache
def _grammar() -> "lark.Lark":
    import lark

    return lark.Lark(Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8"), parser="lalr")


def parse(source: Source) -> Script:
    """Raises `RuleError`, with a diagnostic for every clause that does not parse."""
    import lark

    from ucwm.datalog.builder import TreeBuilder

    code = _without_comments(source.text)
    problems: list[Diagnostic] = []
    rules: dict[str, list[Clause]] = {}
    for start, end in _statements(source, code, problems):
        try:
            tree = _grammar().parse(lark.TextSlice(code, start, end))
            for clause in TreeBuilder(source).clauses(tree):
                rules.setdefault(clause.relation, []).append(clause)
        except lark.UnexpectedInput as error:
            is_at_end = isinstance(error, lark.UnexpectedToken) and error.token.type == "$END"
            expected = getattr(error, "expected", None) or getattr(error, "allowed", ())
            problems.append(
                diagnose(source, code[:end], start, None if is_at_end else error.pos_in_stream or 0, expected)
            )
        except RuleError as error:
            problems += error.diagnostics
    if problems:
        raise RuleError(problems)
    return Script(source, rules)


def _without_comments(text: str) -> str:
    """With spaces for the comments. Block comments nest, as in Cozo.

    Where that would leave one open, which Cozo refuses, it and all later ones end at their first `*/`.
    """
    parts: list[str] = []
    at, may_nest = 0, True
    while found := _COMMENT.search(text, at):
        start, end = found.span()
        if found["block"] and may_nest:
            nested_end = _end_of_comment(text, start)
            end, may_nest = nested_end or end, bool(nested_end)
        parts += text[at:start], " " * (end - start) if found["block"] or found["line"] else found[0]
        at = end
    return "".join([*parts, text[at:]])


def _end_of_comment(text: str, start: int) -> int | None:
    depth = 0
    for mark in _COMMENT_MARK.finditer(text, start):
        depth += 1 if mark[0] == "/*" else -1
        if not depth:
            return mark.end()
    return None


def _statements(source: Source, code: str, problems: list[Diagnostic]) -> Iterator[tuple[int, int]]:
    """The stretches between semicolons, but for those nested too deeply."""
    start = depth = 0
    too_deep = False
    for mark in _PUNCTUATION.finditer(code + ";"):
        depth += (mark[0] in CLOSERS) - (mark[0] in CLOSERS.values())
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
