"""Remembering what the shipped files parse to, so that a new process need not parse them again.

Each file has one entry in the user's cache folder. An entry that is stale, damaged or unwritable only costs time.
"""

import contextlib
import functools
import hashlib
import pickle
import sys
import tempfile
from collections.abc import Callable, Hashable, Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote_plus

from platformdirs import user_cache_path

from ucwm.diagnostics import Source

Parsed = TypeVar("Parsed")


def remembered(parse: Callable[..., Parsed]) -> Callable[..., Parsed]:
    """`parse`, whose results must never be changed in place. After the source, it may take some short names."""

    @functools.lru_cache(maxsize=512)
    def cached(source: Source, *settings: str) -> Parsed:
        entry = user_cache_path("ucwm") / "-".join([*map(quote_plus, settings), *source.path.split("/")[-2:]])
        stamp = hashlib.sha256(
            f"{_code(parse.__module__)}{settings}{source.path}{source.text}".encode()
        ).digest()
        with contextlib.suppress(Exception):  # A pickle can raise anything, if a library has changed since.
            stored = entry.read_bytes()
            seal, content = stored[: len(stamp)], stored[len(stamp) :]
            if seal == _seal(stamp, content):
                found: Parsed = pickle.loads(content)
                return found
        parsed = parse(source, *settings)
        content = pickle.dumps(parsed)
        with contextlib.suppress(OSError):
            _write(entry, _seal(stamp, content) + content)
        return parsed

    return cached


class Reuse:
    """What the last load made, for an editor, which loads nearly the same rules again and again."""

    def __init__(self) -> None:
        self.last: dict[Hashable, Any] = {}
        self.made: dict[Hashable, Any] = {}

    @contextlib.contextmanager
    def loading(self) -> Iterator[None]:
        self.last, self.made = self.made or self.last, {}
        token = _reuse.set(self)
        try:
            yield
        finally:
            _reuse.reset(token)


_reuse: ContextVar[Reuse | None] = ContextVar("reuse", default=None)


def reused(key: Hashable, make: Callable[[], Parsed]) -> Parsed:
    """`make()`, unless a `Reuse` is loading and has it."""
    if (reuse := _reuse.get()) is None:
        return make()
    if key not in reuse.made:
        reuse.made[key] = reuse.last[key] if key in reuse.last else make()
    found: Parsed = reuse.made[key]
    return found


def _seal(stamp: bytes, content: bytes) -> bytes:
    return hashlib.sha256(stamp + content).digest()


def _write(entry: Path, content: bytes) -> None:
    """Whole or not at all, and with nothing left behind."""
    entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=entry.parent) as folder:
        draft = Path(folder, entry.name)
        draft.write_bytes(content)
        draft.replace(entry)


@functools.cache
def _code(module: str) -> str:
    """Changes when Python does, or any file beside `module` or below it."""
    folder = Path(sys.modules[module].__file__ or "").parent
    files = [
        (file.name, file.stat().st_mtime_ns)
        for file in sorted(folder.rglob("*.*"))
        if "__pycache__" not in file.parts
    ]
    return f"{sys.version}{files}"
