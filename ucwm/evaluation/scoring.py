"""Counting how gates agree with labels."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import get_args

from ucwm.diagnostics import Place
from ucwm.errors import InputError, UcwmError
from ucwm.evaluation.clauses import GateClauses, location, one_line
from ucwm.evaluation.examples import Example, Labelled, as_example, gate_of, read_records
from ucwm.evaluation.report import ClauseScore, GateScore, Miss, Rate, Report, TierScore
from ucwm.evaluation.split import Split, is_in
from ucwm.gates.engine import Engine

_BATCH_TEXTS = 256
_BATCH_CHARS = 100_000


def score(
    examples: Labelled | Iterable[Labelled],
    *,
    engine: Engine | None = None,
    gates: Iterable[str] | None = None,
    split: Split = "all",
    misses: bool = False,
    column: str = "text",
    format: str | None = None,
    encoding: str = "utf-8",
) -> Report:
    """Measure gates on records of `text`, `gate` and `label`: files, folders or mappings.

    With `misses`, the report explains each text on which a gate disagrees with its label.
    """
    if split not in get_args(Split):
        raise InputError(f"split must be one of {', '.join(get_args(Split))}, not {split!r}")
    engine = engine or Engine()
    chosen = None if gates is None else {gate.lower() for gate in engine.evaluate("", gates)}
    known = {gate.lower(): gate for gate in engine.gate_ids}
    sources = [examples] if isinstance(examples, str | os.PathLike | Mapping) else examples
    tallies: dict[str, _Tally] = {}
    bad: list[str] = []
    for record in read_records(sources, [column, "gate", "label"], format, encoding):
        try:
            if chosen is not None and gate_of(record) not in chosen:
                continue
            example = as_example(record, column, known)
        except InputError as error:
            bad.append(f"{record.place}: {error}")
            continue
        if is_in(split, example.text):
            gate_id = known[example.gate]
            if gate_id not in tallies:
                tallies[gate_id] = _Tally(engine, gate_id, misses, bad)
            tallies[gate_id].add(example)

    if not tallies:
        raise InputError("there is no labelled text to score" + (f"; {bad[0]}" if bad else ""))
    if chosen and (unseen := sorted(chosen - {gate.lower() for gate in tallies})):
        raise InputError(f"there is no labelled text for {', '.join(unseen)}")
    scores = {gate_id: tallies[gate_id].result() for gate_id in engine.gate_ids if gate_id in tallies}
    return Report(fingerprint=engine.fingerprint, split=split, gates=scores, bad_records=tuple(bad))


class _Tally:
    """One gate's counts. Each counter is keyed by what was seen, and the label."""

    def __init__(self, engine: Engine, gate_id: str, explain: bool, bad: list[str]) -> None:
        self._engine, self._gate_id, self._explain, self._bad = engine, gate_id, explain, bad
        self._clauses = GateClauses(engine, gate_id)
        self._waiting: list[Example] = []
        self._waiting_chars = 0
        self._outcomes = Counter[tuple[object, bool]]()
        self._tiers = Counter[tuple[object, bool]]()
        self._hits = Counter[tuple[object, bool]]()
        self._confidences: set[float] = set()
        self._alone = Counter[Place]()
        self._misses: list[Miss] = []

    def add(self, example: Example) -> None:
        self._waiting.append(example)
        self._waiting_chars += len(example.text)
        if len(self._waiting) >= _BATCH_TEXTS or self._waiting_chars >= _BATCH_CHARS:
            self._count()

    def result(self) -> GateScore:
        self._count()
        outcomes = self._outcomes
        return GateScore(
            recall=_rate(outcomes[True, True], outcomes[False, True]),
            true_negative_rate=_rate(outcomes[False, False], outcomes[True, False]),
            precision=_precision(outcomes, True),
            tiers=tuple(
                TierScore(confidence=confidence, precision=_precision(self._tiers, confidence))
                for confidence in sorted(self._confidences, reverse=True)
            ),
            clauses=tuple(
                ClauseScore(
                    place=location(place),
                    clause=one_line(place),
                    precision=_precision(self._hits, place),
                    alone=self._alone[place],
                )
                for place in self._clauses.places
            ),
            misses=tuple(self._misses),
        )

    def _count(self) -> None:
        examples, self._waiting, self._waiting_chars = self._waiting, [], 0
        results = self._engine.evaluate_many(
            [each.text for each in examples], [self._gate_id], errors="return"
        )
        fired = []
        for example, signals in zip(examples, results, strict=True):
            if isinstance(signals, UcwmError):
                self._bad.append(f"{example.place}: {signals}")
                continue
            signal = signals[self._gate_id]
            self._outcomes[signal.activated, example.label] += 1
            if signal.activated:
                fired.append(example)
                self._confidences.add(signal.confidence)
                self._tiers[signal.confidence, example.label] += 1
            if self._explain and signal.activated != example.label:
                why = str(self._engine.explain(self._gate_id, example.text))
                self._misses.append(
                    Miss(place=example.place, text=example.text, label=example.label, explanation=why)
                )
        for example, places in zip(fired, self._clauses.fired([each.text for each in fired]), strict=True):
            self._hits.update((place, example.label) for place in places)
            if example.label and len(places) == 1:
                self._alone[places[0]] += 1


def _precision(counts: Counter[tuple[object, bool]], seen: object) -> Rate:
    return _rate(counts[seen, True], counts[seen, False])


def _rate(right: int, wrong: int) -> Rate:
    return Rate(count=right, total=right + wrong)
