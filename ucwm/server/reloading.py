"""When the rules are read again: on SIGHUP, and with `--reload` when their files change."""

import asyncio
import contextlib
import os
import signal
from collections.abc import Callable, Sequence
from pathlib import Path

import watchfiles

from ucwm.errors import RuleError, UcwmError
from ucwm.rules.stamps import parts_read, stamp_of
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
        self._seen = self._stamp()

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
        while (stamp := await asyncio.to_thread(self._stamp)) != self._seen:
            self._seen = stamp
            await asyncio.sleep(_QUIET_SECONDS)
        if self._seen != before:
            changed()

    def _places(self) -> list[Path]:
        return [*parts_read(self._folders), *self._others]

    def _stamp(self) -> int:
        return stamp_of(self._places())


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
