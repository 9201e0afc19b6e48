"""Telling whether the files of rule folders have changed, without reading them."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from ucwm.rules.folders import DATALOG, ENGLISH, LAYERS
from ucwm.rules.manifest import MANIFEST


def parts_read(folders: Iterable[Path]) -> list[Path]:
    """The files and subfolders that loading looks at."""
    inside = (path for folder in folders for path in folder.glob("*"))
    return [path for path in inside if path.name.lower() in (DATALOG, ENGLISH, LAYERS, MANIFEST)]


def stamp_of(places: Iterable[Path]) -> int:
    """Changes when a file that is among `places`, or below one, is added, edited, replaced or removed."""
    stamps = set()
    for path in (path for place in places for path in _files(place)):
        with contextlib.suppress(OSError):
            found = path.stat()
            stamps.add((path, found.st_ino, found.st_size, found.st_mtime_ns))
    return hash(frozenset(stamps))


def _files(place: Path) -> Iterator[Path]:
    """Less the hidden ones and editors' backups, which are never read."""
    if place.is_file():
        yield place
    for parent, folders, names in os.walk(place, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (Path(parent, n) for n in names if not n.startswith((".", "~", "#")) and n[-1] != "~")
