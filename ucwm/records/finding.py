"""Which files some paths stand for, and what their names say of them."""

import glob
import os
from collections.abc import Iterable
from pathlib import Path

from ucwm.diagnostics import notify
from ucwm.errors import InputError
from ucwm.records.record import some_names

COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")

_EXTENSIONS = {
    **dict.fromkeys((".txt", ".text"), "text"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    ".json": "json",
    ".csv": "csv",
    **dict.fromkeys((".tsv", ".tab"), "tsv"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "excel"),
}
_HIDDEN = (".", "_", "~$")  # The last is Excel's lock on an open workbook.
_SHELL_EXPANDS_PATTERNS = os.name != "nt"


def extension(path: Path) -> str:
    """In lower case, and under that of any compression."""
    return (Path(path.stem) if path.suffix.lower() in COMPRESSIONS else path).suffix.lower()


def format_of(path: Path) -> str | None:
    return _EXTENSIONS.get(extension(path))


def expand_patterns(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """`paths` as a Unix shell would have passed them. Windows leaves `*.csv` and `~` to the program."""
    expanded = []
    for path in map(Path, paths):
        as_typed = _SHELL_EXPANDS_PATTERNS or os.path.exists(path)
        matches = [] if as_typed else sorted(glob.glob(os.path.expanduser(path), recursive=True))
        expanded += list(map(Path, matches)) or [path]
    return expanded


def find_files(paths: Iterable[str | os.PathLike[str]], format: str | None = None) -> list[Path]:
    """`paths`, with each folder replaced by the record files under it, in order of name.

    Hidden names are passed over. So are unknown extensions, with a notice, unless a format is named.
    """
    return [
        file
        for path in expand_patterns(paths)
        for file in (_under(path, format) if path.is_dir() else [path])
    ]


def _under(folder: Path, format: str | None) -> list[Path]:
    files = [
        file
        for file in sorted(folder.rglob("*"))
        if file.is_file() and not any(part.startswith(_HIDDEN) for part in file.relative_to(folder).parts)
    ]
    others = [str(file.relative_to(folder)) for file in files if not (format or format_of(file))]
    if len(others) == len(files):
        raise InputError(f"{folder} holds no file that ends in {', '.join(_EXTENSIONS)}")
    if others:
        count = f"{len(others):,} file{'s' * (len(others) > 1)}"
        notify(f"note: passed over {count} of no known format in {folder}: {some_names(others)}")
    return [file for file in files if format or format_of(file)]
