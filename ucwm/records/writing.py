"""Writing records, in two steps so that memory stays flat and no late field is lost.

`encode` turns some rows into a piece, in any process. Pieces are appended to one file, which can be
cut after any of them. `assemble` then makes the real file, once every column is known.
"""

import contextlib
import csv
import io
import itertools
import json
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO, cast

from ucwm.errors import InputError
from ucwm.records.cells import as_cell, as_json
from ucwm.records.finding import COMPRESSIONS, format_of

_PIECE_ROWS = 1000


def format_to_write(path: Path) -> str:
    format = format_of(path)
    if format in (None, "text", "excel") or path.suffix.lower() in COMPRESSIONS:
        raise InputError(f"cannot write {path}: end its name in .jsonl, .csv, .tsv or .parquet")
    check_writable(path)
    return "jsonl" if format == "json" else format


def check_writable(path: Path) -> None:
    if not path.resolve().parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    if path.exists() and not path.is_file():
        raise InputError(f"cannot write {path}: it is not a regular file")


def encode(
    format: str,
    rows: Sequence[Mapping[str, Any]],
    columns: Sequence[str] = (),
    types: Mapping[str, Any] | None = None,
) -> bytes:
    """A piece of a file. It has `columns` even if no row does; Parquet gives them `types`."""
    if format == "jsonl":
        return "".join([as_json(row) + "\n" for row in rows]).encode()
    names = list(dict.fromkeys(itertools.chain(*rows, columns)))
    if format == "parquet":
        from ucwm.records import parquet

        return parquet.encode(rows, names, types or {})
    cells = [[as_cell(row.get(name)) for name in names] for row in rows]
    return f"{as_json(names)}\n{as_json(cells)}\n".encode()


def assemble(format: str, pieces: BinaryIO, target: BinaryIO) -> None:
    pieces.seek(0)
    if format == "jsonl":
        shutil.copyfileobj(pieces, target)
    elif format == "parquet":
        from ucwm.records import parquet

        parquet.assemble(pieces, target)
    else:
        _assemble_delimited(pieces, target, "," if format == "csv" else "\t")


def _assemble_delimited(pieces: BinaryIO, target: BinaryIO, separator: str) -> None:
    header = {name: None for line in itertools.islice(pieces, 0, None, 2) for name in json.loads(line)}
    pieces.seek(0)
    text = io.TextIOWrapper(target, "utf-8", newline="")
    writer = csv.writer(text, delimiter=separator)
    writer.writerow(map(as_cell, header))
    for line in pieces:
        names, rows = json.loads(line), json.loads(next(pieces))
        if names != list(header):
            rows = [list(map(dict(zip(names, row, strict=True)).get, header)) for row in rows]
        writer.writerows(rows)
    text.detach()


def write_records(
    path: str | os.PathLike[str], rows: Iterable[Mapping[str, Any]], columns: Sequence[str] = ()
) -> None:
    """Write `rows` in the format of the path's extension. A table has `columns` even if it is empty."""
    path, rows = Path(path), iter(rows)
    format = format_to_write(path)
    with tempfile.TemporaryFile(dir=path.parent) as pieces, atomic_output(path) as target:
        while some := list(itertools.islice(rows, _PIECE_ROWS)):
            pieces.write(encode(format, some))
        pieces.write(encode(format, [], columns))
        assemble(format, cast(BinaryIO, pieces), target)


@contextlib.contextmanager
def atomic_output(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only if the block ends well."""
    path = Path(path)
    check_writable(path)
    scratch = path.resolve().with_name(f".ucwm-{secrets.token_hex(6)}.tmp")
    try:
        with open(scratch, "xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        replace(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)


def replace(new: Path, old: Path) -> None:
    """Put `new` where `old` is or points to, no more widely readable than it was."""
    if old.exists():
        shutil.copymode(old, new)
    new.replace(old.resolve())
