"""The front door to gates, extractors, classifiers and queries."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal, TypeAlias, cast, overload

from ucwm._version import __version__
from ucwm.classify.job import ClassifyJob
from ucwm.classify.results import Classification
from ucwm.datalog.syntax import Row
from ucwm.errors import InputError, UcwmError
from ucwm.extract.job import ExtractJob
from ucwm.extract.ruleset import Extraction
from ucwm.gates.job import ConfidenceJob, GateJob
from ucwm.gates.signals import GateInput, GateSignal, Signals
from ucwm.jobs.arguments import chosen_names
from ucwm.jobs.job import TextJob
from ucwm.jobs.runtime import Runtime
from ucwm.limits import MAX_CHARS
from ucwm.query.finding import FindJob
from ucwm.query.job import QueryJob
from ucwm.query.question import Tally
from ucwm.redaction.job import RedactJob
from ucwm.redaction.placeholders import Placeholders, Value
from ucwm.redaction.redactor import Asked, Redactor
from ucwm.rules.documents import check_setting
from ucwm.rules.finder import Match
from ucwm.rules.folders import RuleSource, read_layers
from ucwm.rules.freezing import freeze
from ucwm.rules.tables import GivenFacts, TableSource
from ucwm.text.facts import FactReader
from ucwm.text.relations import RELATIONS
from ucwm.text.tokenizer import Tokenizer

PACK_JOBS: tuple[type[TextJob[Any]], ...] = (GateJob, ClassifyJob, ExtractJob)
"""One for each folder of rules, in the order in which a name is looked for."""
JOBS: tuple[type[TextJob[Any]], ...] = (*PACK_JOBS, RedactJob, FindJob)
"""All that the server and MCP offer."""
PACKS = tuple(job.pack for job in PACK_JOBS)
SIGNATURES = tuple(pack.signature for pack in PACKS)

Names: TypeAlias = Iterable[str] | None
Text: TypeAlias = str | Mapping[str, Any]
"""A text, or a mapping with `text` and perhaps its own `context`, `facts` and `now`."""
Now: TypeAlias = date | str | None
Errors: TypeAlias = Literal["raise", "return"]


class Engine:
    """Runs rules over text. Build one and keep it: it is safe to share between threads, and can be pickled.

    `rules` are folders or `Rule`s, laid over the shipped rules in order. Raises `RuleError` if any is wrong.
    `tables` are files, rows or DataFrames that rules read by name. `optimise=False` runs rules just as written.
    """

    def __init__(
        self,
        rules: Iterable[RuleSource] | RuleSource | None = (),
        language: str | None = None,
        tokenizer: Tokenizer | None = None,
        max_chars: int = MAX_CHARS,
        *,
        tables: Mapping[str, TableSource] | None = None,
        optimise: bool = True,
    ) -> None:
        self._runtime = Runtime(PACKS, read_layers(rules, tables), language, tokenizer, max_chars, optimise)

    @property
    def gate_ids(self) -> tuple[str, ...]:
        """The standard gates, and then users' gates by name."""
        return self._runtime.names(GateJob.pack)

    @property
    def extractor_ids(self) -> tuple[str, ...]:
        return self._runtime.names(ExtractJob.pack)

    @property
    def classifier_ids(self) -> tuple[str, ...]:
        return self._runtime.names(ClassifyJob.pack)

    @property
    def fingerprint(self) -> str:
        """A hash of all that decides a result: the rules, keywords and tables, the tokenizer and versions."""
        return self._runtime.fingerprint

    def evaluate(
        self,
        text: str,
        gates: Names = None,
        *,
        context: str | None = None,
        span_start: int | None = None,
        span_end: int | None = None,
        facts: GivenFacts | None = None,
        now: Now = None,
        evidence: bool = True,
    ) -> Signals:
        """The signal of every gate, or of those in `gates`. Without `evidence`, signals have no spans."""
        job = (GateJob if evidence else ConfidenceJob)(chosen_names(gates))
        return job.run(
            self._runtime,
            text=text,
            context=context,
            span_start=span_start,
            span_end=span_end,
            facts=facts,
            now=now,
        )

    def gate(self, request: GateInput) -> GateSignal:
        """One gate's signal."""
        if not isinstance(request, GateInput):
            raise InputError(f"gate() takes a GateInput, not {type(request).__name__}")
        return GateJob([request.gate_id]).run(self._runtime, **dict(request))[request.gate_id]

    @overload
    def evaluate_many(
        self, texts: Iterable[Text], gates: Names = ..., *, workers: int = ..., errors: Literal["raise"] = ...
    ) -> Iterator[Signals]: ...

    @overload
    def evaluate_many(
        self, texts: Iterable[Text], gates: Names = ..., *, workers: int = ..., errors: Literal["return"]
    ) -> Iterator[Signals | UcwmError]: ...

    def evaluate_many(
        self, texts: Iterable[Text], gates: Names = None, *, workers: int = 1, errors: str = "raise"
    ) -> Iterator[Signals | UcwmError]:
        """`evaluate` for each text: lazy, in order, and several times quicker.

        A text that fails raises when its turn comes. With `errors="return"` its error is yielded instead.
        More than one of `workers` are spawned processes, which end when the iterator does.
        """
        return GateJob(chosen_names(gates)).stream(self._runtime, texts, workers, errors, "evaluate_many")

    def extract(
        self,
        text: str,
        kinds: Names = None,
        *,
        now: Now = None,
        day_first: bool | None = None,
        facts: GivenFacts | None = None,
    ) -> list[Extraction]:
        """The records of every extractor, or of those in `kinds`, in text order."""
        return ExtractJob(chosen_names(kinds)).run(
            self._runtime, text=text, facts=facts, now=now, day_first=day_first
        )

    def extract_many(
        self,
        texts: Iterable[Text],
        kinds: Names = None,
        *,
        now: Now = None,
        day_first: bool | None = None,
        workers: int = 1,
        errors: Errors = "raise",
    ) -> Iterator[Any]:
        """`extract` for each text, as `evaluate_many` does."""
        check_setting(now, day_first)
        return ExtractJob(chosen_names(kinds)).stream(
            self._runtime, texts, workers, errors, "extract_many", now=now, day_first=day_first
        )

    def classify(
        self,
        text: str,
        name: str,
        *,
        context: str | None = None,
        facts: GivenFacts | None = None,
        now: Now = None,
    ) -> Classification:
        """The label that the classifier `name` gives, or none, with every label's score."""
        return ClassifyJob(name).run(self._runtime, text=text, context=context, facts=facts, now=now)

    def classify_many(
        self, texts: Iterable[Text], name: str, *, workers: int = 1, errors: Errors = "raise"
    ) -> Iterator[Any]:
        """`classify` for each text, as `evaluate_many` does."""
        return ClassifyJob(name).stream(self._runtime, texts, workers, errors, "classify_many")

    def redact(
        self,
        text: Value,
        kinds: Names = None,
        *,
        keep: Names = None,
        placeholders: Placeholders | None = None,
        facts: GivenFacts | None = None,
    ) -> Value:
        """A text, or any JSON value in its own shape, less what the extractors or gates in `kinds` find.

        By default those are the identifiers and every extractor that is declared sensitive. `keep` leaves some out.
        """
        if placeholders is not None and not isinstance(placeholders, Placeholders):
            raise InputError(f"placeholders must be a ucwm.Placeholders, not {type(placeholders).__name__}")
        return cast(Value, Redactor(self._runtime, kinds, keep).redact(Asked(text, placeholders, facts)))

    def find(
        self,
        pattern: str,
        text: str,
        *,
        now: Now = None,
        day_first: bool | None = None,
        facts: GivenFacts | None = None,
    ) -> list[Match]:
        """The longest matches of a pattern, such as `order "#"? {value}`, in text order."""
        return FindJob(pattern).run(self._runtime, text=text, now=now, day_first=day_first, facts=facts)

    def query(
        self,
        script: str,
        texts: str | Iterable[Text],
        *,
        sources: bool = False,
        now: Now = None,
        day_first: bool | None = None,
        facts: GivenFacts | None = None,
        workers: int = 1,
    ) -> list[Row]:
        """The rows of the script's `?`, for one text or for many, across which its aggregates then run.

        A mapping's other fields are `column[name, value]`. With `sources`, each row ends with its texts' indexes.
        """
        if hasattr(texts, "itertuples"):  # A pandas DataFrame iterates over the names of its columns.
            texts = cast(Any, texts).to_dict("records")
        corpus = [texts] if isinstance(texts, str | Mapping) else texts
        job, shared = QueryJob(script), {"facts": facts, "now": now, "day_first": day_first}
        tally = Tally(job.question(self._runtime), sources)
        self._runtime.document("", **shared)
        for index, rows in enumerate(job.stream(self._runtime, corpus, workers, "raise", "query", **shared)):
            tally.add(rows, index)
        return tally.rows()

    def explain(
        self,
        gate_id: str,
        text: str,
        *,
        context: str | None = None,
        span_start: int | None = None,
        span_end: int | None = None,
        facts: GivenFacts | None = None,
        now: Now = None,
        day_first: bool | None = None,
    ) -> Any:
        """Why a gate, an extractor or a classifier gives its answer. `"extract/date"` tells two of one name apart."""
        document = self._runtime.document(text, context, span_start, span_end, facts, now, day_first)
        return self._runtime.rule(gate_id).explain(document)

    def facts(self, text: str, *, context: str | None = None, private: bool = True) -> dict[str, list[Row]]:
        """The rows of every fact relation. Without `private`, less the shipped rules' own keyword classes."""
        self._runtime.document(text, context)
        facts = self._full_reader.read(text, context)
        found = {}
        for name, relation in RELATIONS.items():
            if relation.private:
                continue
            rows = found[name] = sorted(set(facts.rows(name)), key=partial(_place, relation.columns))
            if not private:
                found[name] = [row for row in rows if not self._runtime.rulebook.is_private(name, row[0])]
        return found

    def freeze(self, folder: str | os.PathLike[str]) -> None:
        """Save every rule and table in force. `Engine(rules=[folder])` then has this engine's fingerprint."""
        note = f"Frozen by ucwm {__version__}, fingerprint {self.fingerprint}."
        rulebook = self._runtime.rulebook
        freeze(rulebook.layers, rulebook.language, Path(folder), note)

    def __repr__(self) -> str:
        return f"<Engine: {len(self.gate_ids)} gates, language {self._runtime.rulebook.language!r}>"

    @cached_property
    def _full_reader(self) -> FactReader:
        return self._runtime.rulebook.reader([name for name, each in RELATIONS.items() if not each.private])


def _place(columns: Sequence[str], row: Row) -> tuple[Any, ...]:
    """Rows go in text order. Their other columns may hold values that Python cannot compare."""
    positions = [
        value for name, value in zip(columns, row, strict=True) if name in ("from", "to", "position")
    ]
    return *positions, repr(row)
