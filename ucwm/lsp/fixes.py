"""Edits that mend a problem."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ucwm.authoring.bench import Workbench
from ucwm.diagnostics import Diagnostic, Place, Source
from ucwm.lsp.desk import rule_in
from ucwm.rules.homes import file_of

_SUGGESTION = re.compile(r"did you mean `([^`]+)`\?")
_NAME = re.compile(r"[\w-]+")
_LACKS = ("drift", "missing-sibling")


class Fix(NamedTuple):
    title: str
    place: Place
    text: str
    """What takes the place."""
    problems: tuple[Diagnostic, ...]


def fixes(bench: Workbench, file: Path, problems: tuple[Diagnostic, ...]) -> list[Fix]:
    """`problems` lie in `file`."""
    lacks = tuple(problem for problem in problems if problem.code in _LACKS)
    return [*(fix for each in problems for fix in _renaming(each)), *_completing(bench, file, lacks)]


def _renaming(problem: Diagnostic) -> Iterator[Fix]:
    if not (place := problem.place) or not (meant := _SUGGESTION.search(problem.help or "")):
        return
    blamed = re.findall("`([^`]*)`", problem.message)
    words = list(_NAME.finditer(place.source.text, place.start, place.end))
    if wrong := [word for word in words if word[0] in blamed or len(words) == 1]:
        word = wrong[-1]
        yield Fix(
            f"Change `{word[0]}` to `{meant[1]}`", Place(place.source, *word.span()), meant[1], (problem,)
        )


def _completing(bench: Workbench, file: Path, problems: tuple[Diagnostic, ...]) -> Iterator[Fix]:
    """As `ucwm rules check --fix` does."""
    if not problems or not (found := rule_in(bench, file)):
        return
    pair, new = bench.translation(found.key, confirm=False)
    if new == (old := pair.english.text) or pair is not found.part:
        return
    path = file_of(pair.english)
    start = _alike(old, new)
    kept = _alike(old[start:][::-1], new[start:][::-1])
    place = Place(Source(path.as_posix(), old), start, len(old) - kept)
    title = f"Add what is missing to {path.name}" if old else f"Start the translation {path.name}"
    yield Fix(title, place, new[start : len(new) - kept], problems)


def _alike(one: str, other: str) -> int:
    """How many characters they start with in common."""
    unlike = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(unlike, min(len(one), len(other)))
