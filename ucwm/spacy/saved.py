"""How results are kept on a `Doc`, which users save, and the migrations of what earlier releases kept.

They are plain values, under the key of a span attribute that covers the whole text. spaCy moves such a key along when
it joins docs or cuts one, which tells whether they still belong to the text. spaCy has no hook for loading a doc, so
the migrations run as a value is read.
"""

from typing import Any, NamedTuple

from spacy.tokens import Doc, Span

from ucwm.errors import InputError

FORMAT = 3
_EXTENSION = "._."


class Part(NamedTuple):
    """The value for one of the docs that this one was made from, with where that doc's text now lies."""

    start: int
    end: int
    value: Any


def store(doc: Doc, name: str, what: str, value: object) -> None:
    """`name` is the component's."""
    data: dict[Any, Any] = doc.user_data
    for key, kept in ((f"{name}_{what}", value), (f"{name}_format", FORMAT)):
        for start, end, _ in _parts(doc, key):
            del data[_EXTENSION, key, start, end]
        if kept is not None:
            data[_EXTENSION, key, 0, len(doc.text)] = kept


def stored(doc: Doc, name: str, what: str) -> list[Part]:
    if any(part.value > FORMAT for part in _parts(doc, f"{name}_format")):
        raise InputError("this doc was annotated by a later release of ucwm; upgrade ucwm")
    return _parts(doc, f"{name}_{what}") or _from_format_1(doc, name, what)


def record_number(span: Span, group: str) -> int | None:
    """Which of the stored records `span` stands for. Its id is `GROUP/NUMBER`."""
    named, _, number = _from_format_2(span, group).rpartition("/")
    return int(number) if named == group and number.isdecimal() else None


def _parts(doc: Doc, key: str) -> list[Part]:
    data: dict[Any, Any] = doc.user_data
    return [
        Part(place[2], place[3], value)
        for place, value in data.items()
        if isinstance(place, tuple) and place[:2] == (_EXTENSION, key)
    ]


def _from_format_1(doc: Doc, name: str, what: str) -> list[Part]:
    """It had only signals, under the component's name."""
    return (
        [Part(0, len(doc.text), doc.user_data[name])] if what == "signals" and name in doc.user_data else []
    )


def _from_format_2(span: Span, group: str) -> str:
    """The id of a record's span was its number alone, which any span outside the group may have too."""
    is_old = span.id_.isdecimal() and span in span.doc.spans.get(group, ())
    return f"{group}/{span.id_}" if is_old else span.id_
