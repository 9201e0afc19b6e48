"""The texts on which two sets of rules disagree."""

import contextlib
import functools
import hashlib
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, cast

from pydantic import BaseModel

from ucwm.engine import Engine
from ucwm.errors import InputError, UcwmError, UnknownGateError
from ucwm.evaluation.changes import Cause, Changes
from ucwm.evaluation.examples import field, has_field, now_in
from ucwm.evaluation.labels import Labels, as_label, as_labels, as_truth
from ucwm.evaluation.scoring import EXTRACT, GATES, JOBS, Subject, subject, subjects
from ucwm.evaluation.split import Split, is_in
from ucwm.jobs.runtime import FrontDoor, runtime_of
from ucwm.records import Record
from ucwm.screening.job import ROUTES
from ucwm.screening.screener import Screener

_BATCH_TEXTS = 256

Rules = Engine | Screener
Answers = dict[Subject, Any]


class Flip(BaseModel, frozen=True):
    place: str
    text: str
    pack: str
    gate: str
    """The name of the gate, classifier or extractor, or "routes"."""
    old: Any
    new: Any
    """A gate's confidence, a label, a route, or a list of records. None if there is none."""
    label: bool | Labels = None
    """What the records say of this rule, if anything."""
    causes: tuple[Cause, ...]


class Comparison:
    """A text counts once, however many records hold it. `texts` and `bad_records` are whole after `flips`."""

    def __init__(self, old: Rules, new: Rules, names: Sequence[str] | None, confidences: bool) -> None:
        self.texts = 0
        self.bad_records: list[str] = []
        self._sides, self._confidences = (old, new), confidences
        self._subjects = [(ROUTES, ROUTES)]
        self._labels: dict[tuple[bytes, str | None], Any] = {}
        if isinstance(old, Engine) and isinstance(new, Engine):
            chosen = [_subject(old, new, name) for name in names or ()]
            self._subjects = list(dict.fromkeys(chosen or (*subjects(new), *subjects(old))))
            self._changes = functools.cache(functools.partial(Changes, old, new))

    def flips(self, records: Iterable[Record], column: str, split: Split) -> list[Flip]:
        found: list[Flip] = []
        usable = self._usable(records, column, split)
        while batch := list(itertools.islice(usable, _BATCH_TEXTS)):
            answers = (self._answers(side, [item for _, item in batch]) for side in self._sides)
            for (place, item), old, new in zip(batch, *answers, strict=True):
                if error := next(
                    (e for e in (*old.values(), *new.values()) if isinstance(e, UcwmError)), None
                ):
                    self.bad_records.append(f"{place}: {error}")
                    continue
                self.texts += 1
                found += self._differences(place, item["text"], old, new)
        return [flip.model_copy(update={"label": self._label(flip)}) for flip in found]

    def _differences(self, place: str, text: str, old: Answers, new: Answers) -> Iterator[Flip]:
        for each in self._subjects:
            pack, name = each
            before, after = old.get(each), new.get(each)
            if before != after and (pack != GATES or self._confidences or None in (before, after)):
                causes = () if pack == ROUTES else tuple(self._changes(each).causes(text, (before, after)))
                yield Flip(place=place, text=text, pack=pack, gate=name, old=before, new=after, causes=causes)

    def _answers(self, side: Rules, items: list[dict[str, Any]]) -> list[Answers]:
        known = (
            self._subjects
            if isinstance(side, Screener)
            else [e for e in subjects(side) if e in self._subjects]
        )
        runtime = runtime_of(cast(FrontDoor[Any], side))
        found: list[Answers] = [{} for _ in items]
        for pack, kind in JOBS.items():
            names = [name for each, name in known if each == pack]
            for job in kind.covering(names) if names else ():
                for answers, given in zip(found, job.answered(runtime, items), strict=True):
                    named = {"": given} if isinstance(given, UcwmError) else given
                    answers |= {(pack, name): self._plain(answer) for name, answer in named.items()}
        return found

    def _plain(self, answer: Any) -> Any:
        left_out = {"kind"} if self._confidences else {"kind", "confidence"}
        return [each.model_dump(exclude=left_out) for each in answer] if isinstance(answer, list) else answer

    def _usable(
        self, records: Iterable[Record], column: str, split: Split
    ) -> Iterator[tuple[str, dict[str, Any]]]:
        seen = set()
        for record in records:
            try:
                text = record.text(column)
            except InputError as error:
                self.bad_records.append(f"{record.place}: {error}")
                continue
            digest = _digest(text)
            with contextlib.suppress(InputError):
                gate = as_label(field(record, "gate")).lower() if has_field(record, "gate") else None
                labels = as_labels(field(record, "label"), separators="")
                self._labels.setdefault((digest, gate), labels if labels[1:] else "".join(labels))
            if digest not in seen and is_in(split, text):
                seen.add(digest)
                yield record.place, {"text": text, "now": now_in(record)}

    def _label(self, flip: Flip) -> bool | Labels:
        digest = _digest(flip.text)
        unnamed = self._labels.get((digest, None)) or None
        if flip.pack != GATES:
            return None if flip.pack == EXTRACT else unnamed
        with contextlib.suppress(InputError):
            return as_truth(
                self._labels.get((digest, flip.gate.lower()), unnamed if len(self._subjects) == 1 else None)
            )
        return None


def _subject(old: Engine, new: Engine, name: str) -> Subject:
    with contextlib.suppress(UnknownGateError):
        return subject(old, name)
    return subject(new, name)


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).digest()[:16]
