"""Writing records as the file that they came from had them: its title, header, separator, line ends and encoding."""

import codecs
import csv
import io
import itertools
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from ucwm.records.cells import as_cell
from ucwm.records.header import NO_SEPARATOR, Header
from ucwm.records.reading import Reading
from ucwm.records.record import BARE

COPIED = ("text", "jsonl", "json", "csv", "tsv")
"""The formats that can be."""

Placed: TypeAlias = tuple[Any, int, dict[str, Any]]
"""The line that a record started on, how many lines it had, and its fields."""

_MARK = "\ufeff"


class Shape(NamedTuple):
    format: str
    encoding: str
    mark: str
    """A byte-order mark, or nothing."""
    newline: str
    title: Sequence[str] = ()
    """The lines above a table's header."""
    names: Sequence[str] = ()
    separator: str = ""
    """Of a table's cells, or after a key in JSON."""
    is_quoted: bool = True
    is_array: bool = False
    indent: str | None = None

    @classmethod
    def of(
        cls, format: str, encoding: str, top: Sequence[str], header: Header | None, reading: Reading
    ) -> "Shape":
        """`top` is the file's first lines, as far as any header."""
        first = top[0] if top else ""
        lines = [line.removeprefix(_MARK) for line in top]
        newline = first[len(first.rstrip("\r\n")) :] or "\n"
        shape = cls(format, encoding, _MARK * first.startswith(_MARK), newline)
        if header:
            usual = "," if format == "csv" else "\t"
            return shape._replace(
                title=[line.rstrip("\r\n") for line in lines[: header.line - 1]],
                names=header.names,
                separator=usual if header.separator == NO_SEPARATOR else header.separator,
                is_quoted=reading.quoting != "none",
            )
        start = "".join(line[:1000] for line in lines).lstrip()
        indent = re.match(r"[\[{]\s*\n([ \t]+)", start)
        return shape._replace(
            separator=": " if '": ' in start else ":", is_array=start[:1] == "[", indent=indent and indent[1]
        )


def copy_of(shape: Shape, records: Iterable[Placed]) -> Iterator[str]:
    """The file's text, piece by piece."""
    yield shape.mark
    if shape.format == "text":
        yield from _lines(shape, records)
    elif shape.format in ("json", "jsonl"):
        yield from _json(
            shape, (fields.get(BARE, fields) if len(fields) == 1 else fields for _, _, fields in records)
        )
    elif shape.names:
        yield from (_title(shape, line) + shape.newline for line in shape.title)
        rows = (list(fields.values()) for _, _, fields in records)
        yield from (_row(shape, cells) for cells in itertools.chain([shape.names], rows))


def encoded(shape: Shape, pieces: Iterable[str]) -> Iterator[bytes]:
    return codecs.iterencode(pieces, shape.encoding, "replace")


def _lines(shape: Shape, records: Iterable[Placed]) -> Iterator[str]:
    at = 1
    for line, taken, fields in records:
        (text,) = fields.values()
        yield shape.newline * (line - at) + text.replace("\n", shape.newline) + shape.newline
        at = line + taken


def _json(shape: Shape, values: Iterable[Any]) -> Iterator[str]:
    comma = "," if shape.indent or shape.separator == ":" else ", "
    inside, between = ("\n", ",\n") if shape.indent else ("", comma)
    before, indent = f"[{inside}", shape.indent or ""
    for value in values:
        options: dict[str, Any] = {"indent": shape.indent, "separators": (comma, shape.separator)}
        text = json.dumps(value, ensure_ascii=False, **options)
        if not text.isascii() and text.encode(shape.encoding, "replace").decode(shape.encoding) != text:
            text = json.dumps(value, **options)
        if shape.is_array:
            text = before + indent + text.replace("\n", f"\n{indent}")
            before = between
        yield (text if shape.is_array else text + "\n").replace("\n", shape.newline)
    if shape.is_array:
        yield (f"{inside}]\n" if before == between else "[]\n").replace("\n", shape.newline)


def _title(shape: Shape, line: str) -> str:
    return shape.separator.join(map(as_cell, line.split(shape.separator)))


def _row(shape: Shape, cells: Sequence[str]) -> str:
    safe = [*map(as_cell, cells), *[""] * (len(shape.names) - len(cells))]
    if not shape.is_quoted:
        return shape.separator.join(safe) + shape.newline
    line = io.StringIO()
    csv.writer(line, delimiter=shape.separator).writerow(safe)
    return line.getvalue().removesuffix("\r\n") + shape.newline
