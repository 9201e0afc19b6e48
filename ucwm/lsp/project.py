"""Keeping the diagnostics of one rule folder fresh: a quick check after each edit, and a run after each save."""

import asyncio
import contextlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias, TypeVar

from ucwm.authoring import bench as authoring
from ucwm.authoring.bench import RuleKey, Workbench
from ucwm.diagnostics import Diagnostic, Place, Source
from ucwm.errors import RuleError, UcwmError
from ucwm.lsp.desk import Desk, Draft, Remote
from ucwm.rules.homes import Home, home_of
from ucwm.rules.stamps import parts_read, stamp_of
from ucwm.workers import Limits, Pool, StoppedError

Answer = TypeVar("Answer")
Rules: TypeAlias = dict[RuleKey, Place]


class Workers:
    """One only reads rules, so that it can answer while the other runs them."""

    def __init__(self, limits: Limits) -> None:
        self.reading, self.running = Pool(Desk, limits=limits), Pool(Desk, limits=limits)
        self._threads = {pool: ThreadPoolExecutor(1) for pool in (self.reading, self.running)}

    async def do(self, work: Callable[..., Answer], remote: Remote, *args: object) -> Answer:
        return await asyncio.wrap_future(self._threads[remote.pool].submit(work, remote, *args))

    def close(self) -> None:
        for pool, thread in self._threads.items():
            pool.close()
            thread.shutdown(cancel_futures=True)


class Project:
    def __init__(
        self, home: Home, beneath: tuple[Path, ...], workers: Workers, publish: Callable[[], None]
    ) -> None:
        self.home = home
        self.texts: dict[Path, str] = {}
        """Those of the folder's open files."""
        self.is_checking = False
        self._beneath, self._workers, self._publish = beneath, workers, publish
        self._checked: list[Diagnostic] = []
        self._of_closed_files: dict[RuleKey, list[Diagnostic]] = {}
        self._of_runs: dict[RuleKey, list[Diagnostic]] = {}
        self._is_stale = False
        self._checking: asyncio.Task[None] | None = None
        self._running: asyncio.Task[None] | None = None
        self._runs = 0

    @property
    def problems(self) -> list[Diagnostic]:
        """What the last run found in a file holds until that file is edited."""
        earlier = [p for each in self._of_closed_files.values() for p in each if self._text_of(p) is None]
        for problem in (problem for each in self._of_runs.values() for problem in each):
            if not problem.place or self._text_of(problem) in (None, problem.place.source.text):
                earlier.append(problem)
        return [*self._checked, *earlier]

    def edited(self) -> None:
        self._is_stale = True
        if not self.home.shipped and not self.is_checking:
            self.is_checking = True
            self._checking = asyncio.create_task(self._check())

    def saved(self) -> None:
        self.edited()
        self._runs += 1
        if not self.home.shipped:
            self._running = asyncio.create_task(self._run(self._runs))

    def close(self) -> None:
        self._runs += 1

    async def ask(self, step: Callable[..., Answer], *args: object) -> Answer | None:
        """`step(workbench, *args)`. None if the folder does not load, which the diagnostics say."""
        try:
            return await self._workers.do(
                Remote.call, Remote(self._workers.reading, self._draft()), step, *args
            )
        except (UcwmError, OSError):
            return None

    async def _check(self) -> None:
        while self._is_stale:  # The edits that come during one check share the next.
            self._is_stale = False
            try:
                found = await self._workers.do(_check_open, Remote(self._workers.reading, self._draft()))
            except Exception as error:  # Even a fault of ours must not end the checking.
                found = authoring.problems_of(error)
        self._checked, self.is_checking = found, False
        self._publish()

    async def _run(self, number: int) -> None:
        remote = Remote(self._workers.running, self._draft(), lambda: number == self._runs)
        if self._checking:
            await self._checking  # It is the one that the writer is waiting for.
        with contextlib.suppress(StoppedError, UcwmError, OSError):  # The check reports a folder that fails.
            rules = await self._workers.do(Remote.call, remote, _rules, remote.draft, False)
            for found in (self._of_closed_files, self._of_runs):
                for key in found.keys() - rules.keys():
                    del found[key]
                    self._publish()
            for key, place in rules.items():
                results = await self._workers.do(_run_rule, remote, {key: place})
                if remote.is_wanted():
                    self._of_closed_files[key], self._of_runs[key] = results
                    self._publish()

    def _draft(self) -> Draft:
        texts = tuple(Source(path.as_posix(), text) for path, text in self.texts.items())
        return Draft(self.home, self._beneath, texts, stamp_of(parts_read([*self._beneath, self.home.root])))

    def _text_of(self, problem: Diagnostic) -> str | None:
        return self.texts.get(Path(problem.place.source.path)) if problem.place else None


def _check_open(remote: Remote) -> list[Diagnostic]:
    """Whatever keeps the folder from loading, and all that shows without a run in the rules that are open."""
    return authoring.check(remote, remote.call(_rules, remote.draft, True), run=False)


def _run_rule(remote: Remote, rule: Rules) -> tuple[list[Diagnostic], list[Diagnostic]]:
    """The rule's problems that show without a run, and those that take one."""
    loading, unrun = remote.call(Workbench.load_problems), authoring.check(remote, rule, run=False)
    found = [problem for problem in authoring.check(remote, rule) if problem not in unrun]
    with contextlib.suppress(RuleError):  # Those are among the first.
        for report in () if found else authoring.test(remote, rule, mutate=False):
            found += [replace(p, help=why or p.help) for p, why in report.failures if p not in unrun]
    return [problem for problem in unrun if problem not in loading], found


def _rules(bench: Workbench, draft: Draft, only_open: bool) -> Rules:
    """The folder's rules whose examples are in the draft's language, the open ones first."""
    paths = {source.path for source in draft.texts}
    opened: Rules = {}
    closed: Rules = {}
    for key, pair in bench.rules.items():
        is_open = any(paths & {part.script.source.path, part.english.path} for part in pair.files)
        last = Path((pair.english if pair.english.text else pair.script.source).path)
        if last.is_absolute() and (is_open or not only_open) and home_of(last) == draft.home:
            (opened if is_open else closed)[key] = Place(pair.script.source)
    return opened | closed
