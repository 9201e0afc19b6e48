"""A request's history and metadata, checked and turned into rows."""

import functools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from ucwm.datalog.syntax import Row
from ucwm.errors import InputError
from ucwm.gates.evaluator import Evaluator
from ucwm.gates.linking import LinkedGates
from ucwm.gates.passage import check_text
from ucwm.limits import MAX_META_VALUES, MAX_TURNS
from ucwm.text.forms import encodable

Turn: TypeAlias = str | tuple[str, str] | Mapping[str, Any]
"""A user's text, `(role, text)`, or a message with `role` and `content`."""

_CACHED_TURNS = 1024
_CACHED_LENGTH = 20_000


def read_history(history: Iterable[Turn] | None, max_chars: int) -> list[tuple[int, str, str]]:
    """`(turns ago, role, text)` for each turn. The last was one turn ago."""
    if history is None:
        return []
    if isinstance(history, str | bytes | Mapping) or not isinstance(history, Iterable):
        raise InputError(f"the history must be a list of turns, not {type(history).__name__}")
    turns = []
    for number, turn in enumerate(history, 1):
        if number > MAX_TURNS:
            raise InputError(f"the history is over the limit of {MAX_TURNS:,} turns")
        role, text = _role_and_text(turn, number)
        turns.append((encodable(role.strip().lower()), check_text(text, max_chars, f"text of turn {number}")))
    return [(len(turns) - index, role, text) for index, (role, text) in enumerate(turns)]


def _role_and_text(turn: object, number: int) -> tuple[str, object]:
    match turn:
        case str():
            return "user", turn
        case [str() as role, text] | {"role": str() as role, "text": text}:
            return role, text
        case {"role": str() as role, "content": list() as parts} if all(
            isinstance(p, Mapping) for p in parts
        ):
            return role, "\n".join(part["text"] for part in parts if isinstance(part.get("text"), str))
        case {"role": str() as role, "content": text}:
            return role, "" if text is None else text  # A turn that only calls a tool has no content.
    raise InputError(
        f"turn {number} of the history is not a text, (role, text), or a message with role and content"
    )


def read_meta(meta: Mapping[str, Any] | None) -> list[Row]:
    """A row for each value, and for each item of a list."""
    if meta is None:
        return []
    if not isinstance(meta, Mapping) or not all(isinstance(key, str) for key in meta):
        raise InputError("meta must be a mapping whose keys are strings")
    rows = [
        (encodable(key), _scalar(key, item))
        for key, value in meta.items()
        for item in (value if isinstance(value, list | tuple | set | frozenset) else [value])
    ]
    if len(rows) > MAX_META_VALUES:
        raise InputError(f"meta is over the limit of {MAX_META_VALUES:,} values")
    return rows


def _scalar(key: str, value: object) -> object:
    if isinstance(value, str):
        return encodable(value)
    if value is None or (isinstance(value, int) and abs(value) < 2**63):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    raise InputError(
        f"meta[{key!r:.60}] must be a string, a finite number, a boolean, None, or a list of those"
    )


class EarlierSignals:
    """Runs some gates on earlier turns. A chat brings its turns again with each request, so they are remembered."""

    def __init__(self, gates: LinkedGates, gate_ids: Sequence[str]) -> None:
        self._evaluator = Evaluator(gates, gate_ids)
        self._reader = gates.reader(gates.pairs[gate_id] for gate_id in gate_ids)
        self._remembered = functools.lru_cache(_CACHED_TURNS)(self._activated)

    def rows(self, turns: Iterable[tuple[int, str, str]]) -> Iterator[Row]:
        for turns_ago, role, text in turns:
            activated = self._remembered(text) if len(text) <= _CACHED_LENGTH else self._activated(text)
            yield from ((turns_ago, role, *signal) for signal in activated.items())

    def _activated(self, text: str) -> dict[str, float]:
        return self._evaluator.evaluate(self._reader.read(text), [text])[0].activated
