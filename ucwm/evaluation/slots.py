"""The labelled spans of a record: as offsets in a column, or inline, as in `to [Paris](city)`."""

import ast
import contextlib
import json
import re
from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from ucwm.errors import InputError
from ucwm.evaluation.examples import field, has_field
from ucwm.evaluation.labels import as_label
from ucwm.records import Record

_COLUMNS = ("spans", "entities", "ents")
_LABEL_KEYS = ("label", "entity", "type")
# What follows a colon is a synonym, which is not learnt. A Markdown link is no slot, and nor is `row[i](x)`.
_INLINE = re.compile(
    r"""(?<![A-Za-z0-9_\]!]) \[ (?P<words>[^\[\]]{1,500}) \]
    (?: \( (?!(?:https?|ftp|mailto|tel):) (?P<label>\w[\w -]{0,99}) (?::[^()]{0,200})? \)
      | \{ [^{}]{0,200}? "entity" \s*:\s* "(?P<entity>[^"]{1,100})" [^{}]{0,200} \} )""",
    re.VERBOSE,
)


class Slot(NamedTuple):
    start: int
    end: int
    label: str


def read_slots(record: Record, text: str) -> tuple[str, tuple[Slot, ...]]:
    """The record's `text` without any inline marks, and its slots in order."""
    given = next((field(record, name) for name in _COLUMNS if has_field(record, name)), None)
    if not (slots := sorted({_slot(each, text) for each in _listed(given)})):
        return _unmarked(text)
    for one, other in pairwise(slots):
        if other.start < one.end:
            raise InputError(f"the spans {one.start}-{one.end} and {other.start}-{other.end} overlap")
    return text, tuple(slots)


def _listed(given: Any) -> list[Any]:
    if isinstance(given, str) and given.strip():
        for read in (json.loads, ast.literal_eval):  # A DataFrame saves a list as Python writes it.
            with contextlib.suppress(ValueError, SyntaxError, RecursionError, MemoryError, TypeError):
                given = read(given)
                break
    if isinstance(given, list | tuple) or getattr(given, "ndim", None) == 1:
        return list(given)
    if isinstance(given, Mapping) or as_label(given):
        raise InputError("its spans are not a list")
    return []


def _slot(given: Any, text: str) -> Slot:
    if isinstance(given, Mapping):
        label = next((given[key] for key in _LABEL_KEYS if given.get(key) is not None), None)
        given = [given.get("start"), given.get("end"), label]
    parts = list(given) if isinstance(given, list | tuple) else []
    if len(parts) != 3 or not all(as_label(each).isdecimal() for each in parts[:2]) or not as_label(parts[2]):
        raise InputError("a span needs whole numbers for `start` and `end`, and a `label`")
    start, end = (int(as_label(each)) for each in parts[:2])  # A DataFrame may have made them 7.0 or "7".
    if end > len(text):
        raise InputError(f"the span {start}-{end} is outside the text, which has {len(text):,} characters")
    if not (words := text[start:end].strip()):
        raise InputError(f"the span {start}-{end} is empty")
    start = text.index(words, start)
    return Slot(start, start + len(words), as_label(parts[2]))


def _unmarked(text: str) -> tuple[str, tuple[Slot, ...]]:
    slots, removed = [], 0
    for found in _INLINE.finditer(text):
        words = found["words"]
        if words.strip():
            start = found.start() - removed + words.index(words.strip())
            slots.append(Slot(start, start + len(words.strip()), (found["label"] or found["entity"]).strip()))
        removed += len(found[0]) - len(words)
    return _INLINE.sub(r"\g<words>", text), tuple(slots)
