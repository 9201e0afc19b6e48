"""Labelled text, from files or from memory."""

import dataclasses
import json
import math
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ucwm.diagnostics import did_you_mean
from ucwm.errors import InputError
from ucwm.records import Reading, Record, find_files, open_records
from ucwm.records.cells import as_text
from ucwm.records.record import spellings

Labelled = str | os.PathLike[str] | Mapping[str, Any]
"""A file or folder of records, or one record."""
Labels = str | tuple[str, ...] | None
"""One label, several or none."""

_LABELS = {
    **dict.fromkeys(("true", "t", "yes", "y", "1", "1.0", "positive"), True),
    **dict.fromkeys(("false", "f", "no", "n", "0", "0.0", "negative"), False),
}
LABEL_SEPARATORS = "\n|;,"
"""What people put between labels in one cell. The first of these that a cell has divides it."""
_BRACKETED = re.compile(r"\[(.*)\]|\{(.*)\}", re.DOTALL)
_QUOTED = re.compile(r"""\s*(?:"((?:[^"\\]|\\.)*+)"|'([^']*+)'|“([^”]*+)”)\s*[,;]?""")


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


def as_label(value: object) -> str:
    """A label as a table would hold it: 3, 3.0 and " 3" are one label."""
    if isinstance(value, Mapping | list | tuple):
        raise InputError(f"the label {value!r:.40} is not one name")
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.15g}"
    return "" if type(value).__name__ == "NAType" else as_text(value).strip()


def is_label_list(value: object) -> bool:
    """Whether it is a list, or is written as JSON or Python would write a list of names."""
    if not isinstance(value, str):
        return isinstance(value, list | tuple | set | frozenset) or getattr(value, "ndim", 0) == 1
    listed = _BRACKETED.fullmatch(value.strip())
    return bool(listed) and not _QUOTED.sub("", value.strip()[1:-1]).strip()


def as_labels(value: Any, separators: str = LABEL_SEPARATORS) -> tuple[str, ...]:
    """The labels of a list, or of a cell. With no `separators`, a cell that is no list is one label."""
    if isinstance(value, str) and is_label_list(value):
        try:
            value = list(json.loads(value))
        except ValueError:
            value = ["".join(each) for each in _QUOTED.findall(value.strip()[1:-1])]
    elif isinstance(value, str) and separators:
        cell = value.strip()[1:-1] if _BRACKETED.fullmatch(value.strip()) else value
        value = cell.split(next((each for each in separators if each in cell), separators[0]))
    return tuple(dict.fromkeys(filter(None, map(as_label, value if is_label_list(value) else [value]))))


def label_key(label: str) -> str:
    """What two spellings of one label share."""
    return unicodedata.normalize("NFKC", label).strip().casefold()


def truth_of(label: object) -> bool | None:
    return _LABELS.get(str(label).strip().lower())


def as_truth(label: object) -> bool:
    if (meaning := truth_of(label)) is None:
        raise InputError(f"the label {label!r:.40} is not true or false, yes or no, 1 or 0")
    return meaning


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
