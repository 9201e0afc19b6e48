"""Examples as tests. Collecting only reads the translations; a rule runs, in a worker, when its first test does."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pytest

from ucwm.authoring import bench as authoring
from ucwm.authoring.bench import RuleKey, Workbench
from ucwm.diagnostics import Diagnostic, Place, Source, printable
from ucwm.errors import UcwmError
from ucwm.rules.homes import Home, home_of
from ucwm.workbench import PACKS, workbench
from ucwm.workers import FOR_ONE_RULE, Pool

_NAME_LENGTH = 80


class _Workers:
    """One for each language of the folder whose tests are running."""

    def __init__(self, config: pytest.Config) -> None:
        named: list[str] = config.getini("ucwm_rules")
        base = config.inipath.parent if config.inipath else config.invocation_params.dir
        self._beneath = [name if name.startswith("@") else base / name for name in named]
        seconds = config.getini("ucwm_time_limit")
        self._limits = FOR_ONE_RULE._replace(seconds=float(seconds)) if seconds else FOR_ONE_RULE
        self._pools: dict[Home, Pool[Workbench]] = {}
        config.add_cleanup(self._close)

    def of(self, home: Home) -> Pool[Workbench]:
        if any(other.root != home.root for other in self._pools):
            self._close()
        if home not in self._pools:
            setup = partial(workbench, home.layers(self._beneath), home.language)
            self._pools[home] = Pool(setup, limits=self._limits)
        return self._pools[home]

    def _close(self) -> None:
        while self._pools:
            self._pools.popitem()[1].close()


_WORKERS = pytest.StashKey[_Workers]()


class TranslationFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        home, pack = home_of(self.path), PACKS.get(self.path.parent.name.lower())
        if not home or home.shipped or not pack or self.path.name.startswith((".", "~")):
            return
        self.home = home
        # Loading the folder reports a file that is not UTF-8.
        source = Source(self.path.as_posix(), self.path.read_text("utf-8-sig", errors="replace"))
        seen: Counter[str] = Counter()
        for section, text, place in pack.examples(source):
            name = printable(f"{section.replace(' ', '_')}[{' '.join(text.split())[:_NAME_LENGTH]}")
            seen[name] += 1
            name += f" ({seen[name]})]" if seen[name] > 1 else "]"
            yield ExampleItem.from_parent(self, name=name, file=self, place=place)

    @cached_property
    def failures(self) -> list[tuple[Diagnostic, str]] | None:
        """Each with its explanation. None if no rule that is in force takes its examples from this file."""
        if _WORKERS not in self.config.stash:
            self.config.stash[_WORKERS] = _Workers(self.config)
        try:
            pool = self.config.stash[_WORKERS].of(self.home)
            rules = pool.call(_translated_in, self.path.as_posix())
            reports = list(authoring.test(pool, rules, mutate=False))
        except (UcwmError, OSError) as error:
            return [(problem, "") for problem in authoring.problems_of(error)]
        return reports[0].failures if reports else None


class ExampleItem(pytest.Item):
    def __init__(self, *, file: TranslationFile, place: Place, **node: Any) -> None:
        super().__init__(**node)
        self._file, self._place = file, place
        self.funcargs: dict[str, object] = {}  # Some plugins, such as pytest-lsp, fail on a test without.

    def runtest(self) -> None:
        if (failures := self._file.failures) is None:
            pytest.skip("no rule that is in force takes its examples from this file")
        if own := [f"{problem}\n{why}".rstrip() for problem, why in failures if self._answers_for(problem)]:
            pytest.fail("\n\n".join(own), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self._place.line - 1, f"{self.path.stem}: {self.name}"

    def _answers_for(self, problem: Diagnostic) -> bool:
        """A fault of the rule itself, such as a syntax error or a limit that it passed, fails every example."""
        place = problem.place
        if problem.code not in ("example", "our-bug") or not place:
            return True
        return self._place.start <= place.start <= self._place.end


def _translated_in(bench: Workbench, path: str) -> dict[RuleKey, Place]:
    return {key: Place(pair.script.source) for key, pair in bench.rules.items() if pair.english.path == path}
