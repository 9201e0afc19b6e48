"""A rule folder as the editor has it, loaded in a worker."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ucwm.authoring.bench import RuleKey, Workbench
from ucwm.authoring.pack import Pack
from ucwm.cache import Reuse
from ucwm.diagnostics import Source
from ucwm.rules.folders import RuleFolder
from ucwm.rules.homes import Home, file_of
from ucwm.rules.manifest import MANIFEST
from ucwm.rules.pairs import LIBRARY, RulePair
from ucwm.workbench import PACKS, workbench
from ucwm.workers import Pool, StoppedError

Answer = TypeVar("Answer")

_LOADING_SECONDS = 60.0
_PATIENCE_SECONDS = 2.0
"""Stopping a call costs a new worker, so one that is no longer wanted gets this long to end by itself."""
_FOLDERS_KEPT = 4


class Draft(NamedTuple):
    home: Home
    beneath: tuple[Path, ...]
    texts: tuple[Source, ...]
    """Those of the open files."""
    stamp: int
    """Changes with any file on disk."""


@dataclass(frozen=True)
class Remote:
    """The workbench of a draft. A worker may have been replaced at any time, so each call says which draft."""

    pool: "Pool[Desk]"
    draft: Draft
    is_wanted: Callable[[], bool] = lambda: True

    def call(self, step: Callable[..., Answer], /, *args: object) -> Answer:
        """Raises `StoppedError` once the answer is no longer wanted."""
        if not self.is_wanted():
            raise StoppedError
        self.pool.call(Desk.load, self.draft, seconds=_LOADING_SECONDS)  # That is no rule's time.
        answer: Answer = self.pool.call(Desk.answer, self.draft, step, *args, watch=self._goes_on)
        return answer

    def _goes_on(self, seconds: float) -> bool:
        return seconds < _PATIENCE_SECONDS or self.is_wanted()


class _Loaded:
    def __init__(self) -> None:
        self.reuse = Reuse()
        self.draft: Draft | None = None
        self.saved: tuple[RuleFolder, ...] = ()
        self.bench = Workbench([])
        self.answers: dict[object, Any] = {}


class Desk:
    """A worker's state: the last draft of each of a few folders."""

    def __init__(self) -> None:
        self._loaded: dict[Home, _Loaded] = {}

    def load(self, draft: Draft) -> None:
        loaded = self._loaded[draft.home] = self._loaded.pop(draft.home, _Loaded())
        for home in list(self._loaded)[:-_FOLDERS_KEPT]:
            del self._loaded[home]
        if loaded.draft == draft:
            return
        is_current = loaded.draft and loaded.draft.stamp == draft.stamp
        saved = loaded.saved if is_current else draft.home.layers(draft.beneath)
        layers = _with_unsaved(saved, draft)
        with loaded.reuse.loading():
            loaded.bench = workbench(layers, draft.home.language, _packs(layers, draft))
        loaded.draft, loaded.saved, loaded.answers = draft, saved, {}

    def answer(self, draft: Draft, step: Callable[..., object], *args: object) -> Any:
        self.load(draft)
        loaded = self._loaded[draft.home]
        if (step, args) not in loaded.answers:
            loaded.answers[step, args] = step(loaded.bench, *args)
        return loaded.answers[step, args]


class Found(NamedTuple):
    key: RuleKey
    pack: Pack
    whole: RulePair
    part: RulePair
    """Of a rule that a language adds to, the part that the file belongs to."""


def rule_in(bench: Workbench, file: Path) -> Found | None:
    """The rule of which `file` is the Datalog or the translation, unless that does not parse."""
    for key, whole in bench.rules.items():
        for part in whole.files:
            sources = (each for each in (part.script.source, part.english) if each.path.endswith(file.name))
            if file in map(file_of, sources):
                return Found(key, bench.packs[key[0]], whole, part)
    return None


def _with_unsaved(saved: tuple[RuleFolder, ...], draft: Draft) -> list[RuleFolder]:
    if draft.home.shipped:
        return [*saved, RuleFolder({})]  # With a folder over them, they are not checked, which is slow.
    texts = {source.path: source for source in draft.texts if Path(source.path).name != MANIFEST}
    layers = [
        replace(layer, files={name: texts.pop(each.path, each) for name, each in layer.files.items()})
        for layer in saved
    ]
    for source in texts.values():  # These have never been saved.
        if (path := Path(source.path)).is_relative_to(draft.home.root):
            folder = path.parent.relative_to(draft.home.root).as_posix().lower()
            layers[-1].files[f"{folder}/{path.stem}{path.suffix.lower()}"] = source
    return layers


def _packs(layers: list[RuleFolder], draft: Draft) -> set[str]:
    """Those that the folder has rules in, since each takes time to link. Any may read a library."""
    own = [path for layer in layers[1:] for path in layer.files]
    used = {Path(path).parent.name.lower() for path in (*own, *(each.path for each in draft.texts))}
    return set(PACKS) if LIBRARY in used else {LIBRARY, *used}
