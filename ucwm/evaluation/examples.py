"""Labelled text, from files or from memory."""

import dataclasses
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ucwm.diagnostics import did_you_mean
from ucwm.errors import InputError
from ucwm.records import Reading, Record, find_files, open_records
from ucwm.records.record import spellings

Labelled = str | os.PathLike[str] | Mapping[str, Any]
"""A file or folder of records, or one record."""


class Example(NamedTuple):
    place: str
    text: str
    label: Any
    """A truth for a gate, a tuple of names for a classifier, and a list of `Item`s for an extractor."""
    now: Any = None
    complete: bool = False
    """Whether an extractor's list has all that it should find."""


class Item(NamedTuple):
    """A record that an extractor should find."""

    kind: str
    start: int
    end: int
    fields: Mapping[str, Sequence[Any]]
    """For some fields, the values that would be right."""
    exact: bool = False
    """Whether a record must have just these words. Otherwise it need only overlap them."""


def listed_sources(sources: Any) -> Iterable[Labelled]:
    """Takes one source or many, or a pandas, Polars or Arrow table."""
    if isinstance(sources, str | os.PathLike | Mapping):
        return [sources]
    for method, arguments in (("to_pylist", ()), ("to_dicts", ()), ("to_dict", ("records",))):
        if hasattr(sources, method):
            return list(getattr(sources, method)(*arguments))
    if not isinstance(sources, Iterable):
        raise InputError(f"expected files or records, not {type(sources).__name__}")
    return sources


def reading_of(**options: Any) -> Reading:
    """From a function's keyword arguments, of which the unknown ones end up here."""
    known = [each.name for each in dataclasses.fields(Reading)]
    for name in sorted(options.keys() - known):
        raise InputError(f"unknown option `{name}`; {did_you_mean(name, known) or 'see the documentation'}")
    return Reading(**options)


def read_records(sources: Iterable[Labelled], columns: Sequence[str], reading: Reading) -> Iterator[Record]:
    for row, source in enumerate(sources, 1):
        if isinstance(source, Mapping):
            yield Record.of("examples", row, None, dict(source), columns)
        elif isinstance(source, str | os.PathLike):
            for path in find_files([source], reading.format):
                with open_records(path, columns, reading) as records:
                    yield from records
        else:
            raise InputError(f"expected a path or a mapping of text and label, not {type(source).__name__}")


def has_field(record: Record, name: str) -> bool:
    return bool(spellings(name, record.others))


def field(record: Record, name: str) -> Any:
    """A column that the record was not read for, in any letter case."""
    return Record.of(record.source, record.row, record.line, record.others, [name]).value(name)


def now_in(record: Record) -> Any:
    return (has_field(record, "now") and field(record, "now")) or None


def as_items(expected: Any, kind: str, text: str) -> list[Item]:
    try:
        listed = json.loads(expected or "[]") if isinstance(expected, str) else expected
        if not isinstance(listed, list):
            raise ValueError("it is not a list")
        return [_item(each, kind, text) for each in listed]
    except (ValueError, RecursionError) as error:
        raise InputError(f"cannot read `expected`: {error}") from None


def _item(given: Any, kind: str, text: str) -> Item:
    if not isinstance(given, Mapping):
        raise ValueError(f"{given!r:.40} is not an object")
    start, end, words = given.get("start"), given.get("end"), given.get("text")
    if start is None and isinstance(words, str):
        start, end = text.find(words), text.find(words) + len(words)
    if type(start) is not int or type(end) is not int or not 0 <= start < end <= len(text):
        raise ValueError("an item needs `start` and `end` within the text, or some of its `text`")
    fields, values = given.get("fields") or {}, given.get("any_of")
    if not isinstance(fields, Mapping) or not isinstance(values, list | None):
        raise ValueError("`fields` is an object, and `any_of` a list")
    choices = {name: [value] for name, value in fields.items()} | (
        {} if values is None else {"value": values}
    )
    return Item(str(given.get("type") or kind), start, end, choices)
