"""Opening a file of records in its format."""

import contextlib
import importlib
import io
import lzma
import os
import sys
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from ucwm.errors import InputError
from ucwm.records.copies import Shape
from ucwm.records.delimited import parse_delimited
from ucwm.records.finding import extension, format_of
from ucwm.records.header import Header
from ucwm.records.lines import NAME_THE_ENCODING, Parsed, read_lines
from ucwm.records.objects import parse_json, parse_json_lines
from ucwm.records.plain import parse_text, with_whole_blocks
from ucwm.records.reading import AS_SAVED, FORMATS, Reading
from ucwm.records.record import Record

STANDARD_INPUT = "-"

_TOP_LINES = 10_000
_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
_DECOMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".zst": _ZSTD}


@dataclass
class RecordFile:
    """An open file. Iterate over it once."""

    name: str
    format: str
    _columns: Sequence[str]
    _stream: BinaryIO
    _parsed: Iterator[Parsed] = field(init=False)
    types: dict[str, Any] = field(default_factory=dict)
    """The Arrow type of each column, where the file states them."""
    header: Header | None = None
    """Of a CSV, a TSV or a sheet."""
    shape: Shape | None = None
    """If it was opened `to_copy`, and is a file of text."""

    def __iter__(self) -> Iterator[Record]:
        separator = self.header.separator if self.header else None
        with _blaming(self.name):
            for row, (line, fields) in enumerate(self._parsed, 1):
                yield Record.of(self.name, row, line, fields, self._columns, separator)

    @property
    def bytes_read(self) -> int:
        return self._stream.tell() if self._stream.seekable() else 0


@contextlib.contextmanager
def open_records(
    path: str | os.PathLike[str],
    columns: Sequence[str] | None = None,
    reading: Reading = AS_SAVED,
    *,
    name: str | None = None,
    content: bytes | None = None,
    whole_rows: bool = False,
    to_copy: bool = False,
) -> Iterator[RecordFile]:
    """Open a file, or `-` for standard input, each record of which must hold `columns`.

    Columns are found in any letter case, and are by default the one that `reading` names. Messages call
    the file `name`, or by its path. Given its `content`, the disk is not read. With `whole_rows`, a row
    that lacks any of the header's cells is bad. With `to_copy`, it notes its `shape`, and any JSON is a record.
    """
    columns = [reading.column] if columns is None else columns
    piped = os.fspath(path) == STANDARD_INPUT
    name = name or ("standard input" if piped else os.fspath(path))
    with contextlib.ExitStack() as stack:
        with _blaming(name):
            if content is not None:
                raw: BinaryIO = io.BytesIO(content)
            else:
                raw = sys.stdin.buffer if piped else stack.enter_context(open(path, "rb"))
            module = _DECOMPRESSORS.get(Path(path).suffix.lower())
            stream = stack.enter_context(importlib.import_module(module).open(raw)) if module else raw
            file = RecordFile(name, reading.format or _format_to_read(Path(path)), columns, raw)
            if file.format == "parquet":
                from ucwm.records.parquet import parse_parquet

                file.types, file._parsed = parse_parquet(stream, columns)
            elif file.format == "excel":
                from ucwm.records.workbook import sheet_lines

                lines, quoted = sheet_lines(stream, reading.sheet), Reading(header_line=reading.header_line)
                file.header, file._parsed = parse_delimited(lines, columns, ",", quoted, whole_rows)
            else:
                encoding = reading.encoding.removesuffix(
                    "-sig"
                )  # The lines lose any mark, and a shape notes it.
                text = _Text(stream, encoding, "surrogateescape", newline="")
                stack.callback(text.detach)  # Standard input is not ours to close.
                text.top, text.noted = [], (reading.header_line or 0) + _TOP_LINES if to_copy else 0
                file.header, file._parsed = _parse(text, file.format, columns, reading, whole_rows, to_copy)
                file.shape = (
                    Shape.of(file.format, encoding, text.top, file.header, reading) if to_copy else None
                )
        yield file


class _Text(io.TextIOWrapper):
    """It keeps its `top` lines as they were saved."""

    top: list[str]
    noted: int

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        line = super().readline(size)
        if len(self.top) < self.noted:
            self.top.append(line)
        return line


def _format_to_read(path: Path) -> str:
    known = format_of(path)
    if not known and extension(path):
        raise InputError(
            f"cannot tell its format from `{extension(path)}`; give --format {'|'.join(FORMATS)}"
        )
    return known or "text"


def _parse(
    text: TextIO, format: str, columns: Sequence[str], reading: Reading, whole_rows: bool, to_copy: bool
) -> tuple[Header | None, Iterator[Parsed]]:
    if format in ("csv", "tsv"):
        return parse_delimited(
            read_lines(text), columns, "," if format == "csv" else "\t", reading, whole_rows
        )
    if format == "json":
        return None, parse_json(text, columns, to_copy)
    if format == "jsonl":
        return None, parse_json_lines(read_lines(text), columns)
    if format == "text":
        lines = with_whole_blocks(read_lines(text)) if to_copy else read_lines(text)
        return None, parse_text(lines, columns, assumed=not reading.format)
    raise InputError(f"`{format}` is not a format; choose from {', '.join(FORMATS)}")


@contextlib.contextmanager
def _blaming(name: str) -> Iterator[None]:
    """Turn whatever goes wrong in reading into an error that names the file."""
    try:
        yield
    except UnicodeError as error:
        raise InputError(f"cannot decode {name}: {error}; {NAME_THE_ENCODING}") from None
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except _reading_errors() as error:
        raise InputError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from None


def _reading_errors() -> tuple[type[Exception], ...]:
    zstd = [sys.modules[_ZSTD].ZstdError] if _ZSTD in sys.modules else []  # Imported only when needed.
    return (OSError, EOFError, LookupError, zlib.error, lzma.LZMAError, *zstd)
