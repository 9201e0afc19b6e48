"""The front door to the gates."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal, overload

from ucwm._version import __version__
from ucwm.errors import EvaluationError, InputError, UcwmError
from ucwm.gates.evaluator import Evaluator
from ucwm.gates.explanation import Explanation, GateExplainer
from ucwm.gates.linking import PACK, LinkedGates
from ucwm.gates.passage import Passage, check_passage, check_text
from ucwm.gates.signals import GateInput, GateSignal, Signals, unknown_gate
from ucwm.limits import MAX_CHARS
from ucwm.rules.folders import RuleSource, freeze, read_layers
from ucwm.rules.positions import Words
from ucwm.rules.text_rules import TextRulebook
from ucwm.text.facts import FactReader, Row
from ucwm.text.relations import RELATIONS
from ucwm.text.tokenizer import Tokenizer

_BATCH_TEXTS = 256
_BATCH_CHARS = 30_000
_CACHED_QUERIES = 512


class Engine:
    """Runs gates over text. Build one and keep it: it is safe to share between threads, and can be pickled.

    `rules` are folders or `Rule`s, laid over the shipped rules in order. Raises `RuleError` if any is wrong.
    """

    def __init__(
        self,
        rules: Iterable[RuleSource] | RuleSource | None = (),
        language: str = "en",
        tokenizer: Tokenizer | None = None,
        max_chars: int = MAX_CHARS,
    ) -> None:
        if not isinstance(max_chars, int) or max_chars < 1:
            raise InputError(f"max_chars must be a whole number above 0, not {max_chars!r}")
        self._max_chars = max_chars
        self._rulebook = TextRulebook(
            read_layers(() if rules is None else rules), [PACK], language, tokenizer
        )
        self._gates = LinkedGates(self._rulebook)
        self._rulebook.verify(self._gates.program)
        self._reader = self._gates.reader(self._gates.pairs.values())
        self._evaluators: dict[tuple[str, ...] | None, Evaluator] = {}
        self._explainers: dict[str, GateExplainer] = {}

    @property
    def gate_ids(self) -> tuple[str, ...]:
        """The standard gates, and then users' gates by name."""
        return tuple(self._gates.pairs)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that decides a result: the rules, the keywords, the tokenizer and versions."""
        return self._rulebook.fingerprint([PACK])

    def evaluate(
        self,
        text: str,
        gates: Iterable[str] | None = None,
        *,
        context: str | None = None,
        span_start: int | None = None,
        span_end: int | None = None,
    ) -> Signals:
        """The signal of every gate, or of those in `gates`."""
        passage = check_passage(text, context, span_start, span_end, self._max_chars)
        return self._evaluate(self._evaluator(gates), passage)

    def gate(self, request: GateInput) -> GateSignal:
        """One gate's signal."""
        if not isinstance(request, GateInput):
            raise InputError(f"gate() takes a GateInput, not {type(request).__name__}")
        passage = check_passage(
            request.text, request.context, request.span_start, request.span_end, self._max_chars
        )
        return self._evaluate(self._evaluator([request.gate_id]), passage)[request.gate_id]

    @overload
    def evaluate_many(
        self,
        texts: Iterable[str],
        gates: Iterable[str] | None = ...,
        *,
        workers: int = ...,
        errors: Literal["raise"] = ...,
    ) -> Iterator[Signals]: ...

    @overload
    def evaluate_many(
        self,
        texts: Iterable[str],
        gates: Iterable[str] | None = ...,
        *,
        workers: int = ...,
        errors: Literal["return"],
    ) -> Iterator[Signals | UcwmError]: ...

    def evaluate_many(
        self,
        texts: Iterable[str],
        gates: Iterable[str] | None = None,
        *,
        workers: int = 1,
        errors: str = "raise",
    ) -> Iterator[Signals | UcwmError]:
        """`evaluate` for each text: lazy, in order, and several times quicker.

        A text that fails raises when its turn comes. With `errors="return"` its error is yielded instead.
        More than one of `workers` are spawned processes, which end when the iterator does.
        """
        if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
            raise InputError("evaluate_many takes an iterable of texts; for one text, call evaluate")
        if errors not in ("raise", "return"):
            raise InputError(f"errors must be 'raise' or 'return', not {errors!r}")
        from ucwm.gates.workers import check_workers, map_in_workers  # Slow to import, for one text.

        check_workers(workers)
        gates = gates if gates is None or isinstance(gates, str) else tuple(gates)
        self._evaluator(gates)  # An unknown gate raises now, not at the first result.
        job = partial(self._evaluate_texts, gates)
        results = (result for batch in map_in_workers(job, _batches(texts), workers) for result in batch)
        return results if errors == "return" else _raising(results)

    def explain(
        self,
        gate_id: str,
        text: str,
        *,
        context: str | None = None,
        span_start: int | None = None,
        span_end: int | None = None,
    ) -> Explanation:
        """Why the gate fires, or why it does not."""
        passage = check_passage(text, context, span_start, span_end, self._max_chars)
        evaluator = self._evaluator([gate_id])
        facts = self._reader.read(passage.slice, context)
        signal = evaluator.evaluate(facts, [text], passage.start)[0][gate_id]
        if gate_id not in self._explainers:
            self._explainers[gate_id] = GateExplainer(self._gates, gate_id)
        return self._explainers[gate_id].explain(signal, facts, Words(text, facts.offsets(), passage.start))

    def facts(self, text: str, *, context: str | None = None, private: bool = True) -> dict[str, list[Row]]:
        """The rows of every fact relation. Without `private`, less the shipped rules' own keyword classes."""
        check_passage(text, context, None, None, self._max_chars)
        facts = self._full_reader.read(text, context)
        found = {name: sorted(set(facts.rows(name))) for name in RELATIONS}
        for name, relation in RELATIONS.items():
            if relation.columns[1:] == ("from", "to"):
                found[name].sort(key=lambda row: row[1:])
            if not private:
                found[name] = [row for row in found[name] if not self._rulebook.is_private(name, row[0])]
        return found

    def freeze(self, folder: str | os.PathLike[str]) -> None:
        """Save every rule and table in force. `Engine(rules=[folder])` then has this engine's fingerprint."""
        freeze(
            self._rulebook.layers,
            Path(folder),
            f"Frozen by ucwm {__version__}, fingerprint {self.fingerprint}.",
        )

    def __reduce__(self) -> tuple[Any, ...]:
        rulebook = self._rulebook
        return type(self), (rulebook.layers, rulebook.language, rulebook.tokenizer, self._max_chars)

    def __repr__(self) -> str:
        return f"<Engine: {len(self.gate_ids)} gates, language {self._rulebook.language!r}>"

    @cached_property
    def _full_reader(self) -> FactReader:
        return self._rulebook.reader(RELATIONS)

    def _evaluator(self, gates: Iterable[str] | None) -> Evaluator:
        key = None if gates is None else (gates,) if isinstance(gates, str) else tuple(dict.fromkeys(gates))
        if (evaluator := self._evaluators.get(key)) is None:
            for gate_id in key or ():
                if gate_id not in self._gates.pairs:
                    raise unknown_gate(gate_id, self._gates.pairs)
            if len(self._evaluators) >= _CACHED_QUERIES:
                self._evaluators.clear()
            evaluator = self._evaluators[key] = Evaluator(self._gates, self.gate_ids if key is None else key)
        return evaluator

    def _evaluate(self, evaluator: Evaluator, passage: Passage) -> Signals:
        return evaluator.evaluate(
            self._reader.read(passage.slice, passage.context), [passage.text], passage.start
        )[0]

    def _evaluate_texts(
        self, gates: Iterable[str] | None, texts: Sequence[str]
    ) -> Sequence[Signals | UcwmError]:
        return self._evaluate_batch(self._evaluator(gates), texts)

    def _evaluate_batch(self, evaluator: Evaluator, texts: Sequence[str]) -> Sequence[Signals | UcwmError]:
        try:
            for text in texts:
                check_text(text, self._max_chars)
            if len(texts) == 1:
                return [self._evaluate(evaluator, Passage(texts[0], None, 0, len(texts[0])))]
            if evaluator.query.can_batch:
                return evaluator.evaluate(self._reader.read_batch(texts), texts)
        except (InputError, EvaluationError) as error:
            if len(texts) == 1:
                return [error]
        # One bad text fails its whole batch, so halve the batch until it stands alone.
        half = len(texts) // 2
        return [
            *self._evaluate_batch(evaluator, texts[:half]),
            *self._evaluate_batch(evaluator, texts[half:]),
        ]


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    try:
        for text in texts:
            batch.append(text)
            size += len(text) if isinstance(text, str) else 0
            if len(batch) >= _BATCH_TEXTS or size >= _BATCH_CHARS:
                yield batch
                batch, size = [], 0
    except Exception:
        if batch:  # The texts that were read before the source failed still get their results.
            yield batch
        raise
    if batch:
        yield batch


def _raising(results: Iterable[Signals | UcwmError]) -> Iterator[Signals]:
    for index, result in enumerate(results):
        if isinstance(result, UcwmError):
            result.add_note(f"This is text {index} of evaluate_many, counting from 0.")
            raise result
        yield result
