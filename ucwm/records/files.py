"""Finding record files, and opening one in its format."""

import contextlib
import gzip
import io
import itertools
import json
import os
import sys
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, cast

from ucwm.errors import InputError
from ucwm.records.delimited import parse_delimited
from ucwm.records.lines import Line, Parsed, parse_json_lines, parse_text, read_lines
from ucwm.records.reading import AS_SAVED, FORMATS, Reading
from ucwm.records.record import Record

STANDARD_INPUT = "-"

_EXTENSIONS = {
    ".txt": "text",
    ".text": "text",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".parquet": "parquet",
    ".pq": "parquet",
}


@dataclass(frozen=True)
class RecordFile:
    """An open file. Iterate over it once."""

    name: str
    format: str
    types: dict[str, Any]
    """The Arrow type of each column, where the file states them."""
    _columns: Sequence[str]
    _parsed: Iterator[Parsed]
    _stream: BinaryIO

    def __iter__(self) -> Iterator[Record]:
        with _blaming(self.name):
            for row, (line, fields) in enumerate(self._parsed, 1):
                yield Record.of(self.name, row, line, fields, self._columns)

    @property
    def bytes_read(self) -> int:
        return self._stream.tell() if self._stream.seekable() else 0


@contextlib.contextmanager
def open_records(
    path: str | os.PathLike[str],
    columns: Sequence[str] | None = None,
    reading: Reading = AS_SAVED,
    *,
    format: str | None = None,
    encoding: str | None = None,
    name: str | None = None,
) -> Iterator[RecordFile]:
    """Open a file, or `-` for standard input, each record of which must hold `columns`.

    Columns are found in any letter case. The format goes by the extension unless it is named.
    Messages call the file `name`, which is its path by default.
    """
    format, encoding = format or reading.format, encoding or reading.encoding
    columns = [reading.column] if columns is None else columns
    piped = os.fspath(path) == STANDARD_INPUT
    name = name or ("standard input" if piped else os.fspath(path))
    with contextlib.ExitStack() as stack:
        with _blaming(name):
            raw = sys.stdin.buffer if piped else stack.enter_context(open(path, "rb"))
            zipped = Path(path).suffix.lower() == ".gz"
            stream = cast(BinaryIO, gzip.GzipFile(fileobj=raw)) if zipped else raw
            chosen = format or _format_to_read(Path(path))
            types: dict[str, Any] = {}
            if chosen == "parquet":
                from ucwm.records.parquet import parse_parquet

                types, parsed = parse_parquet(stream, columns)
            else:
                text = io.TextIOWrapper(stream, encoding, "surrogateescape", newline="")
                stack.callback(text.detach)  # Standard input is not ours to close.
                assumed = not format and not format_of(Path(path))
                parsed = _parse(read_lines(text), chosen, columns, assumed)
        yield RecordFile(name, chosen, types, columns, parsed, raw)


def format_of(path: Path) -> str | None:
    return _EXTENSIONS.get(Path(path.name.lower().removesuffix(".gz")).suffix)


def find_files(paths: Iterable[str | os.PathLike[str]], format: str | None = None) -> list[Path]:
    """`paths`, with each folder replaced by the record files under it, in order of name.

    Names that start with `.` or `_` are passed over, as are unknown extensions unless a format is named.
    """
    files = []
    for path in map(Path, paths):
        if not path.is_dir():
            files.append(path)
            continue
        found = [
            file
            for file in sorted(path.rglob("*"))
            if file.is_file()
            and (format or format_of(file))
            and not any(part.startswith((".", "_")) for part in file.relative_to(path).parts)
        ]
        if not found:
            raise InputError(f"{path} holds no file that ends in {', '.join(_EXTENSIONS)}")
        files += found
    return files


def _format_to_read(path: Path) -> str:
    known = format_of(path)
    if not known and path.suffix:
        raise InputError(f"cannot tell its format from `{path.suffix}`; give --format {'|'.join(FORMATS)}")
    return known or "text"


def _parse(lines: Iterator[Line], format: str, columns: Sequence[str], assumed: bool) -> Iterator[Parsed]:
    if format == "jsonl":
        return parse_json_lines(lines, columns)
    if format in ("csv", "tsv"):
        return parse_delimited(lines, columns, "," if format == "csv" else "\t")
    if format != "text":
        raise InputError(f"`{format}` is not a format; choose from {', '.join(FORMATS)}")
    if missing := [column for column in columns if column.casefold() != "text"]:
        raise InputError(f"lines of text have no column `{missing[0]}`; name another format with --format")
    first = list(itertools.islice(lines, 1))
    if assumed and first and _is_json_object(first[0].text):
        raise InputError("this may be JSON Lines or text; give --format jsonl or --format text")
    return parse_text(itertools.chain(first, lines), columns[0] if columns else "text")


def _is_json_object(line: str) -> bool:
    try:
        return isinstance(json.loads(line), dict)
    except (ValueError, RecursionError):
        return False


@contextlib.contextmanager
def _blaming(name: str) -> Iterator[None]:
    """Turn whatever goes wrong in reading into an error that names the file."""
    try:
        yield
    except UnicodeError as error:
        raise InputError(f"cannot decode {name}: {error}; name its encoding with --encoding") from None
    except (OSError, EOFError, zlib.error, LookupError) as error:
        raise InputError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from None
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
