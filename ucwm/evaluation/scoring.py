"""Scoring any pack: each record's columns say which rule it is for."""

from collections.abc import Iterable, Iterator
from typing import Any, cast, get_args

from ucwm.classify.explanation import gives_several
from ucwm.diagnostics import did_you_mean
from ucwm.engine import PACK_JOBS, Engine
from ucwm.errors import InputError
from ucwm.evaluation.examples import (
    Example,
    Item,
    Labelled,
    as_items,
    field,
    has_field,
    listed_sources,
    now_in,
    read_records,
    reading_of,
)
from ucwm.evaluation.labels import (
    LABEL_SEPARATORS,
    as_label,
    as_labels,
    as_truth,
    is_label_list,
    label_key,
    truth_of,
)
from ucwm.evaluation.report import Report
from ucwm.evaluation.slots import read_slots
from ucwm.evaluation.split import Split, is_in
from ucwm.evaluation.tallies import TALLIES, Tally
from ucwm.extract.ruleset import layout
from ucwm.jobs.arguments import chosen_names
from ucwm.jobs.job import Job
from ucwm.jobs.runtime import FrontDoor, runtime_of
from ucwm.records import Record
from ucwm.redaction.placeholders import IDENTIFIERS
from ucwm.screening.job import ROUTES, ScreenJob
from ucwm.screening.screener import Screener

GATES, EXTRACT, CLASSIFY = "gates", "extract", "classify"
JOBS: dict[str, type[Job[Any, Any]]] = {job.pack.signature.pack: job for job in PACK_JOBS} | {
    ROUTES: ScreenJob
}

Subject = tuple[str, str]
"""A pack, and the name of one of its rules."""


def score(
    examples: Labelled | Iterable[Labelled],
    *,
    engine: Engine | Screener | None = None,
    gates: Iterable[str] | None = None,
    classifier: str | None = None,
    extractor: str | None = None,
    split: Split = "all",
    misses: bool = False,
    label: str = "label",
    none: str | None = None,
    column: str = "text",
    format: str | None = None,
    encoding: str = "utf-8",
    **reading: Any,
) -> Report:
    """Measure rules on labelled records: files, folders, mappings or a DataFrame. docs/measuring.md has their columns.

    `gates` names the gates, classifiers or extractors to score, and `classifier` or `extractor` just one.
    A `Router` or `Screener` as `engine` scores its routes.
    `none` is the label that means "none of these". With `misses`, the report explains each disagreement.
    """
    if split not in get_args(Split):
        raise InputError(f"split must be one of {', '.join(get_args(Split))}, not {split!r}")
    one = [
        f"{pack}/{name}" for pack, name in ((CLASSIFY, classifier), (EXTRACT, extractor)) if name is not None
    ]
    gates = [*(chosen_names(gates) or ()), *one] if one else chosen_names(gates)
    engine = engine or Engine()
    runtime = runtime_of(cast(FrontDoor[Any], engine))
    sorter = _Sorter(engine, gates, column, label, none)
    tallies: dict[Subject, Tally] = {}
    bad: list[str] = []
    options = reading_of(column=column, format=format, encoding=encoding, **reading)
    for record in read_records(listed_sources(examples), [column], options):
        try:
            found = list(sorter.examples(record))
        except InputError as error:
            bad.append(f"{record.place}: {error}")
            continue
        for subject, example in found:
            if is_in(split, example.text):
                if subject not in tallies:
                    (job,) = JOBS[subject[0]].covering([subject[1]])
                    tallies[subject] = TALLIES[job.scored_as](job, runtime, subject[1], misses, bad)
                tallies[subject].add(example)

    tallies = {subject: tally for subject, tally in tallies.items() if subject not in sorter.unmarked}
    if not tallies:
        raise InputError("there is no labelled text to score" + (f"; {bad[0]}" if bad else ""))
    if gates is not None and (unseen := [each[1] for each in sorter.chosen if each not in tallies]):
        raise InputError(f"there is no labelled text for {', '.join(unseen)}")
    scores: dict[str, dict[str, Any]] = {pack: {} for pack in JOBS}
    for pack, name in (each for each in sorter.known if each in tallies):
        tallies[pack, name].flush()
        scores[pack][name] = tallies[pack, name].score()
    return Report(
        fingerprint=engine.fingerprint,
        split=split,
        gates=scores[GATES],
        classifiers=scores[CLASSIFY] | scores[ROUTES],
        extractors=scores[EXTRACT],
        bad_records=tuple(dict.fromkeys(bad)),
    )


def subjects(engine: Engine) -> list[Subject]:
    return [
        (job.pack.signature.pack, name) for job in PACK_JOBS for name in runtime_of(engine).names(job.pack)
    ]


def subject(engine: Engine, name: str) -> Subject:
    pack, bare = runtime_of(engine).find(name)
    return pack.signature.pack, bare


class _Sorter:
    def __init__(
        self,
        engine: Engine | Screener,
        names: Iterable[str] | None,
        column: str,
        label: str,
        none: str | None,
    ) -> None:
        self._column, self._label, self._none = (
            column,
            label,
            none if none is None else label_key(none),
        )
        self._named = names is not None
        self._several: list[Subject] = []
        self._for_slots: list[Subject] = []
        self.unmarked: set[Subject] = set()
        """The extractors that have a `label` field, until some record gives them a span to find."""
        if isinstance(engine, Screener):
            self.known = self.chosen = self._for_labels = [(ROUTES, ROUTES)]
            return
        self.known = self.chosen = subjects(engine)
        if names is not None:
            self.chosen = [subject(engine, name) for name in names]
        pairs = runtime_of(engine).linker.pairs
        own = [each for each in self.chosen if self._named or not pairs[each[0]][each[1]].shipped]
        self._for_labels = [each for each in own if each[0] in (GATES, CLASSIFY)]
        self._several = [
            each for each in own if each[0] == CLASSIFY and gives_several(pairs[CLASSIFY][each[1]])
        ]
        labelling = [name for pack, name in own if pack == EXTRACT and "label" in layout(pairs[pack][name])]
        self._for_slots = [(EXTRACT, name) for name in labelling]
        self.unmarked.update(self._for_slots)

    def examples(self, record: Record) -> Iterator[tuple[Subject, Example]]:
        if not (text := record.text(self._column)).strip():
            raise InputError(f"`{self._column}` is empty")
        example = Example(record.place, text, None, now_in(record))
        if has_field(record, "expected") and not has_field(record, self._label):
            yield from self._extractions(record, example)
        elif has_field(record, "gate"):
            for gate in self._find(GATES, "gate", field(record, "gate")):
                yield gate, example._replace(label=as_truth(field(record, self._label)))
        elif self._for_slots:
            yield from self._slots(record, example)
        else:
            yield self._labelled(record, example)

    def _slots(self, record: Record, example: Example) -> Iterator[tuple[Subject, Example]]:
        """A record may have spans, for the extractors whose field is `label`, and a label too."""
        text, slots = read_slots(record, example.text)
        for each in self._for_slots:
            self.unmarked -= {each} if slots else set()
            items = [
                Item(each[1], slot.start, slot.end, {"label": [slot.label]}, exact=True) for slot in slots
            ]
            yield each, example._replace(text=text, label=items, complete=True)
        if self._for_labels and has_field(record, self._label):
            yield self._labelled(record, example._replace(text=text))

    def _labelled(self, record: Record, example: Example) -> tuple[Subject, Example]:
        """With no column to name it, the rule is the only one that such a label could be for."""
        possible = self._for_labels
        if possible:
            given = field(record, self._label)
            label = "" if is_label_list(given) else as_label(given)
            if not label and self._none != "" and not is_label_list(given) and not self._several:
                raise InputError(f'`{self._label}` is empty; if that means "none of these", give --none ""')
            if truth_of(label) is None:
                possible = [each for each in possible if each[0] != GATES] or possible
        if len(possible) != 1:
            among = (
                f", among {', '.join(name for _, name in possible)}" if possible else ", and give its --rules"
            )
            raise InputError(f"no column `gate`; name one rule with --classifier or --gate{among}")
        if possible[0][0] == GATES:
            return possible[0], example._replace(label=as_truth(label))
        labels = as_labels(given, LABEL_SEPARATORS if possible[0] in self._several else "")
        return possible[0], example._replace(label=tuple(e for e in labels if label_key(e) != self._none))

    def _extractions(self, record: Record, example: Example) -> Iterator[tuple[Subject, Example]]:
        extractors = [name for pack, name in self.chosen if pack == EXTRACT]
        alone = self._named and len(extractors) == 1 and not has_field(record, "kind")
        kind = extractors[0] if alone else as_label(field(record, "kind"))
        items = as_items(field(record, "expected"), kind, example.text)
        kinds = IDENTIFIERS if kind == "identifier" else (kind,)
        complete = kind == "identifier" or (
            has_field(record, "complete") and as_truth(field(record, "complete"))
        )
        for name in dict.fromkeys((*kinds, *(item.kind for item in items))):
            for extractor in self._find(EXTRACT, "extractor", name):
                self.unmarked.discard(extractor)
                own = [item for item in items if item.kind == name]
                yield extractor, example._replace(label=own, complete=complete)

    def _find(self, pack: str, noun: str, given: object) -> list[Subject]:
        """The rule, in any letter case, if it was chosen."""
        name = as_label(given).lower()
        found = [each for each in self.chosen if each[0] == pack and each[1].lower() == name]
        if not found and not self._named:
            advice = (
                did_you_mean(name, [each for kind, each in self.known if kind == pack])
                or "is --rules missing?"
            )
            raise InputError(f"unknown {noun} `{name:.60}`; {advice}")
        return found[:1]
