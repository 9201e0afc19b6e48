"""Why a clause does not parse. The parser stops where it notices, which may be far from the cause."""

import re
from collections.abc import Collection

from ucwm.diagnostics import Diagnostic, Place, Source

STRING = r"""'(?:[^'\\]|\\.)*+'|(?<!_)(?P<fence>_*+)".*?"(?P=fence)"""
CLOSERS = {"(": ")", "[": "]", "{": "}"}

_PURE = "rules only read the facts that they are given"
_REFUSED = [
    (r"::\w+", "system operations are not allowed", _PURE),
    (r":(limit|offset|sort|order)\b", "query options are not allowed", "use `min` or `max` to pick a row"),
    (r":[a-z_]+", "writes and query options are not allowed", _PURE),
    (r"<~\s*\w*", "fixed rules, file readers among them, are not allowed", _PURE),
    (r"[*~]\w+", "stored relations are not allowed", "read a fact without the `*`"),
    (r"\$\w+", "parameters are not allowed", "write the value in the rule"),
    (r"%\w+|(?<!\w)\{", "blocks and imperative scripts are not allowed", _PURE),
]
_SHAPE = "a clause looks like `name[from, to] := condition, condition;`"


def diagnose(source: Source, code: str, start: int, at: int | None, expected: Collection[str]) -> Diagnostic:
    """`code[start:]` is one statement, less its comments. The parser stopped `at` a place, or else at its end."""
    for pattern, message, advice in _REFUSED if at is not None else ():
        if refused := re.compile(pattern).match(code, at or 0):
            return Diagnostic("impure", message, Place(source, *refused.span()), advice)
    bare = re.sub(STRING, lambda string: "0" * len(string[0]), code[start:], flags=re.DOTALL)
    # A string left open would make nonsense of the brackets after it.
    if not re.search("['\"‘’“”]", bare) and (cause := _neck(bare) or _bracket(bare) or _no_neck(bare)):
        mark, message, advice = cause
        return Diagnostic("syntax", message, Place(source, *(start + end for end in mark)), advice)
    if at is None:
        end = len(code.rstrip())
        advice = "something is missing after this"
        return Diagnostic("syntax", "the clause ends too early", Place(source, end - 1, end), advice)
    found = re.compile(r"\w+|:=|\S").search(code, at)
    assert found
    if found[0] in "'\"":
        advice = "close the string with the same quote"
    elif found[0] in "‘’“”":
        advice = "strings take straight single quotes: 'like this'"
    else:
        advice = "put `,` between conditions and `;` after the clause" if "COMMA" in expected else _SHAPE
    return Diagnostic("syntax", f"unexpected `{found[0]}`", Place(source, *found.span()), advice)


_Cause = tuple[tuple[int, int], str, str]
"""What to mark, a message and advice."""


def _neck(bare: str) -> _Cause | None:
    if found := re.search(
        r"[\])]\s*(:-)|\A\s*(?:\?|\w+)\s*\[[^\[\]]*\]\s*(:-|=:|:\s+=|=>|->|<=|=|:(?![=\s]*=))", bare
    ):
        group = 1 if found[1] else 2
        return found.span(group), f"a head is followed by `:=`, not `{found[group]}`", _SHAPE
    return None


def _no_neck(bare: str) -> _Cause | None:
    if found := re.match(r"\s*((?:\?|\w+)\s*\[[^\[\]]*\])\s*+(?!:=|<-|<~)", bare):
        return found.span(1), "`:=` is missing after this head", _SHAPE
    if found := re.match(r"\s*(?:\?|\w+)\s*(\().*?\)\s*:=", bare, re.DOTALL):
        return found.span(1), "a head takes square brackets", _SHAPE
    return None


def _bracket(bare: str) -> _Cause | None:
    opened: list[re.Match[str]] = []
    for mark in re.finditer(r"[][(){}]", bare):
        if mark[0] in CLOSERS:
            opened.append(mark)
        elif opened and CLOSERS[opened[-1][0]] == mark[0]:
            opened.pop()
        elif opened and bare.count(opened[-1][0]) > bare.count(CLOSERS[opened[-1][0]]):
            break
        else:
            opener = next(each for each, closer in CLOSERS.items() if closer == mark[0])
            return mark.span(), f"this `{mark[0]}` closes nothing", f"a `{opener}` is missing before it"
    if not opened:
        return None
    opener = opened[-1][0]
    return opened[-1].span(), f"this `{opener}` is never closed", f"a `{CLOSERS[opener]}` is missing after it"
