"""The front door to gates, extractors, classifiers and queries."""

import functools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypeVar, cast, overload

from ucwm._version import __version__
from ucwm.classify.results import Classification
from ucwm.classify.ruleset import Classifier
from ucwm.datalog.syntax import Row
from ucwm.errors import InputError, UcwmError
from ucwm.explaining.ruleset import TextRules
from ucwm.extract.redaction import IDENTIFIERS, Placeholders, redacted
from ucwm.extract.ruleset import Extraction, Extractors, is_sensitive
from ucwm.gates.ruleset import Confidences, Gates
from ucwm.gates.signals import GateInput, GateSignal, Signals
from ucwm.limits import MAX_CHARS
from ucwm.query.question import Question, Tally
from ucwm.rules.documents import Document, check_max_chars, check_setting, check_span, check_text
from ucwm.rules.folders import RuleSource, read_layers
from ucwm.rules.freezing import freeze
from ucwm.rules.linker import unknown_rule
from ucwm.rules.streams import run_batch, streamed
from ucwm.rules.tables import GivenFacts, TableSource, call_facts
from ucwm.rules.text_ruleset import TextLinker
from ucwm.text.facts import FactReader
from ucwm.text.relations import RELATIONS
from ucwm.text.spans import Span
from ucwm.text.tokenizer import Tokenizer

PACKS: tuple[type[TextRules[Any]], ...] = (Gates, Classifier, Extractors)
"""In the order in which a name is looked for."""
SIGNATURES = tuple(pack.signature for pack in PACKS)

Names: TypeAlias = Iterable[str] | None
Text: TypeAlias = str | Mapping[str, Any]
"""A text, or a mapping with `text` and perhaps its own `context`, `facts` and `now`."""
Now: TypeAlias = date | str | None
Errors: TypeAlias = Literal["raise", "return"]
Rules = TypeVar("Rules", bound=TextRules[Any])

_CACHED_RULE_SETS = 512
_CACHED_QUESTIONS = 16


class Engine:
    """Runs rules over text. Build one and keep it: it is safe to share between threads, and can be pickled.

    `rules` are folders or `Rule`s, laid over the shipped rules in order. Raises `RuleError` if any is wrong.
    `tables` are files, rows or DataFrames that rules read by name. `optimise=False` runs rules just as written.
    """

    def __init__(
        self,
        rules: Iterable[RuleSource] | RuleSource | None = (),
        language: str = "en",
        tokenizer: Tokenizer | None = None,
        max_chars: int = MAX_CHARS,
        *,
        tables: Mapping[str, TableSource] | None = None,
        optimise: bool = True,
    ) -> None:
        self._max_chars = check_max_chars(max_chars)
        self._linker = TextLinker(read_layers(rules, tables), SIGNATURES, language, tokenizer, optimise)
        self._linker.verify()
        self._linker.reader(Gates.signature.pack)  # So that the first text does not wait for it.
        self._rulebook, self._tokenizer = self._linker.rulebook, tokenizer
        self._rule_sets: dict[object, Any] = {}
        self._question = functools.lru_cache(_CACHED_QUESTIONS)(partial(Question.of, self._linker))

    @property
    def gate_ids(self) -> tuple[str, ...]:
        """The standard gates, and then users' gates by name."""
        return tuple(self._linker.pairs[Gates.signature.pack])

    @property
    def extractor_ids(self) -> tuple[str, ...]:
        return tuple(self._linker.pairs[Extractors.signature.pack])

    @property
    def classifier_ids(self) -> tuple[str, ...]:
        return tuple(self._linker.pairs[Classifier.signature.pack])

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that decides a result: the rules, keywords and tables, the tokenizer and versions."""
        return self._rulebook.fingerprint(self._linker.pairs)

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
        document = self._document(text, context, span_start, span_end, facts, now)
        return self._rules(Gates if evidence else Confidences, gates).run(document)

    def gate(self, request: GateInput) -> GateSignal:
        """One gate's signal."""
        if not isinstance(request, GateInput):
            raise InputError(f"gate() takes a GateInput, not {type(request).__name__}")
        document = self._document(request.text, request.context, request.span_start, request.span_end)
        return self._rules(Gates, [request.gate_id]).run(document)[request.gate_id]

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
        return streamed(self._job(Gates, gates), texts, workers, errors, "evaluate_many")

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
        return self._rules(Extractors, kinds).run(
            self._document(text, facts=facts, now=now, day_first=day_first)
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
        job = self._job(Extractors, kinds, now=check_setting(now, day_first).now, day_first=day_first)
        return streamed(job, texts, workers, errors, "extract_many")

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
        return self._rules(Classifier, [name]).run(self._document(text, context, facts=facts, now=now))

    def classify_many(
        self, texts: Iterable[Text], name: str, *, workers: int = 1, errors: Errors = "raise"
    ) -> Iterator[Any]:
        """`classify` for each text, as `evaluate_many` does."""
        return streamed(self._job(Classifier, [name]), texts, workers, errors, "classify_many")

    def redact(
        self,
        text: str,
        kinds: Names = None,
        *,
        placeholders: Placeholders | None = None,
        facts: GivenFacts | None = None,
    ) -> str:
        """`text`, less what the extractors or gates in `kinds` find: by default, the seven kinds of identifier."""
        if placeholders is not None and not isinstance(placeholders, Placeholders):
            raise InputError(f"placeholders must be a ucwm.Placeholders, not {type(placeholders).__name__}")
        (found,) = self._sensitive(kinds, [{"text": text, "facts": facts}])
        if isinstance(found, UcwmError):
            raise found
        return redacted(text, found, placeholders)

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
        if hasattr(
            texts, "itertuples"
        ):  # Going through a pandas DataFrame would give the names of its columns.
            texts = cast(Any, texts).to_dict("records")
        corpus = [texts] if isinstance(texts, str | Mapping) else texts
        tally = Tally(self._question(check_text(script, MAX_CHARS, "script")), sources)
        for index, rows in enumerate(
            self._answers(script, corpus, workers, "raise", facts=facts, now=now, day_first=day_first)
        ):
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
        document = self._document(text, context, span_start, span_end, facts, now, day_first)
        pack, name = self._find(gate_id, PACKS)
        return self._rules(pack, [name]).explain(document)

    def facts(self, text: str, *, context: str | None = None, private: bool = True) -> dict[str, list[Row]]:
        """The rows of every fact relation. Without `private`, less the shipped rules' own keyword classes."""
        self._document(text, context)
        facts = self._full_reader.read(text, context)
        found = {}
        for name, relation in RELATIONS.items():
            if relation.private:
                continue
            rows = found[name] = sorted(set(facts.rows(name)), key=partial(_place, relation.columns))
            if not private:
                found[name] = [row for row in rows if not self._rulebook.is_private(name, row[0])]
        return found

    def freeze(self, folder: str | os.PathLike[str]) -> None:
        """Save every rule and table in force. `Engine(rules=[folder])` then has this engine's fingerprint."""
        note = f"Frozen by ucwm {__version__}, fingerprint {self.fingerprint}."
        freeze(self._rulebook.layers, Path(folder), note)

    def __reduce__(self) -> tuple[Any, ...]:
        build = partial(type(self), optimise=self._linker.optimise)
        return build, (self._rulebook.layers, self._rulebook.language, self._tokenizer, self._max_chars)

    def __repr__(self) -> str:
        return f"<Engine: {len(self.gate_ids)} gates, language {self._rulebook.language!r}>"

    @cached_property
    def _full_reader(self) -> FactReader:
        return self._rulebook.reader([name for name, each in RELATIONS.items() if not each.private])

    def _rules(self, pack: type[Rules], names: Names) -> Rules:
        key = None if names is None else (names,) if isinstance(names, str) else tuple(dict.fromkeys(names))
        rules: Rules | None = self._rule_sets.get((pack, key))
        if rules is None:
            if len(self._rule_sets) >= _CACHED_RULE_SETS:
                self._rule_sets.clear()
            rules = self._rule_sets[pack, key] = pack(self._linker, key)
        return rules

    def _names(self, pack: type[Rules], names: Names) -> tuple[str, ...]:
        """An unknown name raises."""
        return tuple(self._rules(pack, names).pairs)

    def _find(self, name: str, packs: Sequence[type[TextRules[Any]]]) -> tuple[type[TextRules[Any]], str]:
        folder, _, bare = str(name).rpartition("/")
        packs = [pack for pack in packs if pack.signature.pack == folder] or packs
        for pack in packs:
            if bare in self._linker.pairs[pack.signature.pack] and folder in ("", pack.signature.pack):
                return pack, bare
        known = [each for pack in packs for each in self._linker.pairs[pack.signature.pack]]
        raise unknown_rule(" or ".join(pack.signature.noun for pack in packs), name, known)

    def _document(
        self,
        text: Any,
        context: Any = None,
        span_start: Any = None,
        span_end: Any = None,
        facts: Any = None,
        now: Any = None,
        day_first: Any = None,
    ) -> Document:
        check_text(text, self._max_chars)
        if context is not None:
            check_text(context, self._max_chars, "context")
        span = check_span(text, span_start, span_end)
        return Document(
            text, context, *span, check_setting(now, day_first), call_facts(facts, self._rulebook.facts)
        )

    def _item(self, options: Mapping[str, Any], item: Any) -> Document:
        """One of many texts. What it brings itself comes before the `options` for them all."""
        if not isinstance(item, Mapping):
            return self._document(item, **options)
        if "text" not in item:
            raise InputError("a mapping in place of a text needs the key `text`")
        own = {name: item[name] for name in ("context", "facts", "now") if item.get(name) is not None}
        return self._document(item["text"], **{**options, **own})

    def _job(self, pack: type[Rules], names: Names, **options: Any) -> partial[list[Any]]:
        """What runs a batch of texts, here or in a worker."""
        return partial(self._run_batch, pack, self._names(pack, names), options)

    def _run_batch(
        self, pack: type[Rules], names: Names, options: Mapping[str, Any], items: list[Any]
    ) -> list[Any]:
        return run_batch(self._rules(pack, names), partial(self._item, options), items)

    def _answers(
        self, script: str, texts: Iterable[Text], workers: int, errors: str, **options: Any
    ) -> Iterator[Any]:
        self._document("", **options)
        return streamed(partial(self._ask, script, options), texts, workers, errors, "query")

    def _ask(self, script: str, options: Mapping[str, Any], items: list[Any]) -> list[Any]:
        question = self._question(script)
        return run_batch(question, lambda item: question.with_columns(self._item(options, item), item), items)

    def _sensitive(self, kinds: Names, items: list[Any]) -> list[list[tuple[str, Span]] | UcwmError]:
        """For each text, what to redact."""
        declared = [name for name, pair in self._linker.pairs["extract"].items() if is_sensitive(pair)]
        names = (*IDENTIFIERS, *declared) if kinds is None else [kinds] if isinstance(kinds, str) else kinds
        chosen = [self._find(name, (Extractors, Gates)) for name in names]
        by_pack = [self._job(pack, [n for p, n in chosen if p is pack])(items) for pack in dict(chosen)]
        return [_found([results[index] for results in by_pack]) for index in range(len(items))]


def _found(results: Sequence[Any]) -> list[tuple[str, Span]] | UcwmError:
    """The spans in one text's signals and records, each with its rule's name."""
    found = []
    for result in results:
        if isinstance(result, UcwmError):
            return result
        if isinstance(result, Signals):
            found += [(name, span) for name, each in result.items() for span in each.evidence_spans]
        else:
            found += [(each.kind, each.span) for each in result]
    return found


def _place(columns: Sequence[str], row: Row) -> tuple[Any, ...]:
    """Rows go in text order. Their other columns may hold values that Python cannot compare."""
    positions = [
        value for name, value in zip(columns, row, strict=True) if name in ("from", "to", "position")
    ]
    return *positions, repr(row)
