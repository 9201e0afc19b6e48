"""When the rules are read again: on SIGHUP, and with `--reload` when their files change."""

import asyncio
import contextlib
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import watchfiles

from ucwm.errors import RuleError, UcwmError
from ucwm.rules.folders import DATALOG, ENGLISH, LAYERS
from ucwm.rules.manifest import MANIFEST
from ucwm.server.editions import Editions, Recipe
from ucwm.server.monitor import Metrics, log_line

_QUIET_SECONDS = 0.3
"""For which files must stay the same, so that rules are not read halfway through a checkout."""
_LOOK_MILLISECONDS = 1000


class Files:
    """Those that the rules come from: what is read of some rule folders, and some other files and folders."""

    def __init__(self, folders: Sequence[Path], others: Sequence[Path]) -> None:
        """Make it before the rules are loaded, so that no change is missed."""
        self._folders, self._others = folders, others
        self._seen = self._stamps()

    async def watch(self, changed: Callable[[], None]) -> None:
        """Events only say when to look. None come from a network drive, or from a folder that was swapped."""
        while True:
            with contextlib.suppress(OSError, RuntimeError):  # A file has gone, or there are no more watches.
                async for _ in watchfiles.awatch(
                    *self._places(), rust_timeout=_LOOK_MILLISECONDS, yield_on_timeout=True
                ):
                    await self._look(changed)
            await asyncio.sleep(_LOOK_MILLISECONDS / 1000)
            await self._look(changed)

    async def _look(self, changed: Callable[[], None]) -> None:
        before = self._seen
        while (stamps := await asyncio.to_thread(self._stamps)) != self._seen:
            self._seen = stamps
            await asyncio.sleep(_QUIET_SECONDS)
        if self._seen != before:
            changed()

    def _places(self) -> list[Path]:
        inside = (path for folder in self._folders for path in folder.glob("*"))
        return [*(p for p in inside if p.name.lower() in (DATALOG, ENGLISH, LAYERS, MANIFEST)), *self._others]

    def _stamps(self) -> dict[Path, tuple[int, ...]]:
        stamps: dict[Path, tuple[int, ...]] = {}
        for path in (path for place in self._places() for path in _files(place)):
            with contextlib.suppress(OSError):
                found = path.stat()
                stamps[path] = found.st_ino, found.st_size, found.st_mtime_ns
        return stamps


def _files(place: Path) -> Iterator[Path]:
    """Less the hidden ones and editors' backups, which are never read."""
    if place.is_file():
        yield place
    for parent, folders, names in os.walk(place, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (Path(parent, n) for n in names if not n.startswith((".", "~", "#")) and n[-1] != "~")


class Reloader:
    """It takes SIGHUP from the moment that it is made, since by default that would end the process."""

    def __init__(self, read: Callable[[], Recipe], files: Files | None) -> None:
        self._read, self._files = read, files
        self._wanted = asyncio.Event()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._had_terminal = os.isatty(2)
        if hasattr(signal, "SIGHUP"):  # Not on Windows.
            signal.signal(signal.SIGHUP, self._on_hangup)

    async def run(self, editions: Editions, metrics: Metrics) -> None:
        """Until it is cancelled. However many changes come during a reload, one more follows it."""
        self._loop = asyncio.get_running_loop()
        async with asyncio.TaskGroup() as tasks:
            if self._files:
                tasks.create_task(self._files.watch(self._wanted.set))
            while await self._wanted.wait():
                self._wanted.clear()
                await self._reload(editions, metrics)

    async def _reload(self, editions: Editions, metrics: Metrics) -> None:
        try:
            await editions.replace(self._read)
        except Exception as error:  # Whatever it is, the old rules go on.
            editions.error = _in_brief(error)
            log_line(reload="failed", error=str(error) if isinstance(error, UcwmError) else editions.error)
        else:
            editions.error = None
            log_line(reload="done", fingerprint=editions.current.fingerprint)
        metrics.reloads.labels("failed" if editions.error else "done").inc()

    def _on_hangup(self, *_: object) -> None:
        if self._had_terminal and not os.isatty(2):  # A real one: the terminal has closed.
            signal.raise_signal(signal.SIGTERM)
        elif self._loop is None:
            self._wanted.set()
        elif not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self._wanted.set)


def _in_brief(error: Exception) -> str:
    if not isinstance(error, RuleError):
        return str(error) if isinstance(error, UcwmError) else f"{type(error).__name__}: {error}"
    first, *others = error.diagnostics
    return (
        first.message + f" at {first.place}" * bool(first.place) + f", and {len(others)} more" * bool(others)
    )
