"""Remembering what the shipped files parse to, so that a new process need not parse them again.

Each file has one entry in the user's cache folder. An entry that is stale, damaged or unwritable only costs time.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from platformdirs import user_cache_path

from ucwm.diagnostics import Source

Parsed = TypeVar("Parsed")


def remembered(parse: Callable[[Source], Parsed]) -> Callable[[Source], Parsed]:
    """`parse`, whose results must never be changed in place."""

    @functools.lru_cache(maxsize=256)
    def cached(source: Source) -> Parsed:
        entry = user_cache_path("ucwm") / "-".join(source.path.split("/")[-2:])
        stamp = hashlib.sha256(f"{_code(parse.__module__)}{source.path}{source.text}".encode()).digest()
        with contextlib.suppress(Exception), entry.open("rb") as file:  # A damaged pickle can raise anything.
            if file.read(len(stamp)) == stamp:
                found: Parsed = pickle.load(file)
                return found
        parsed = parse(source)
        with contextlib.suppress(OSError):
            entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=entry.parent, delete=False) as draft:
                draft.write(stamp + pickle.dumps(parsed))
            os.replace(draft.name, entry)
        return parsed

    return cached


@functools.cache
def _code(module: str) -> str:
    """Changes when Python does, or any file beside `module`."""
    folder = Path(sys.modules[module].__file__ or "").parent
    files = [(file.name, file.stat().st_mtime_ns) for file in sorted(folder.iterdir()) if file.is_file()]
    return f"{sys.version}{files}"
