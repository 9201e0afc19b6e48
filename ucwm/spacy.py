"""spaCy, both ways: the gates as a pipeline component, and a pipeline as their tokenizer. Needs the `spacy` extra.

An entry point names `_make_component`, so `nlp.add_pipe("ucwm")` works without importing anything.
"""

import shutil
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from functools import cached_property, partial
from itertools import tee
from pathlib import Path
from typing import Self

from spacy.language import Language
from spacy.tokens import Doc

from ucwm.errors import InputError, UnknownGateError
from ucwm.gates.engine import Engine
from ucwm.gates.signals import GateSignal, Signals
from ucwm.text.spacy_tokens import SpacyTokenizer, tokens_of
from ucwm.text.tokenizer import Token

__all__ = ["SpacyTokenizer"]

_current_doc: ContextVar[Doc] = ContextVar("doc")


class _DocTokenizer:
    """The tokens of the `Doc` that is passing through, with what earlier components have said of them."""

    def __init__(self, split: Callable[[str], Doc]) -> None:
        self._split = split

    def __call__(self, text: str) -> list[Token]:
        return tokens_of(_current_doc.get())

    def boundaries(self, text: str) -> list[Token]:
        return tokens_of(self._split(text))


class _Component:
    """Puts the signals in `doc._.NAME`, and their evidence in `doc.spans[NAME]`."""

    def __init__(
        self,
        name: str,
        gates: list[str] | None,
        rules: list[str],
        language: str,
        tokenizer: _DocTokenizer | None,
    ) -> None:
        self._name, self._gates, self._rules = name, gates, rules
        self._language, self._tokenizer = language, tokenizer
        self._add_extension()

    def __call__(self, doc: Doc) -> Doc:
        outer = _current_doc.set(doc)
        try:
            return self._annotate(doc, self._engine.evaluate(doc.text, self._gates))
        except UnknownGateError as error:  # spaCy takes any KeyError for an untrained component.
            raise InputError(str(error)) from None
        finally:
            _current_doc.reset(outer)

    def pipe(self, docs: Iterable[Doc], batch_size: int = 0) -> Iterator[Doc]:
        """The engine sizes its own batches."""
        if self._tokenizer:  # Two docs with one text may differ in their tags, so each is read alone.
            return map(self, docs)
        docs, ahead = tee(docs)
        return map(self._annotate, docs, self._engine.evaluate_many((doc.text for doc in ahead), self._gates))

    def to_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> None:
        """A saved pipeline carries its rules, frozen."""
        engine = self._engine  # Loaded first, since it may come from this very folder.
        shutil.rmtree(path, ignore_errors=True)
        engine.freeze(path)

    def from_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> Self:
        self._engine = Engine(path, self._language, self._tokenizer)
        return self

    @cached_property
    def _engine(self) -> Engine:
        """Built late, because a pipeline that is being loaded names folders that may be on another machine."""
        return Engine(self._rules, self._language, self._tokenizer)

    def _annotate(self, doc: Doc, signals: Signals) -> Doc:
        self._add_extension()  # A process that has unpickled the pipeline has not yet seen it.
        # Plain values, so that the doc can be saved and sent between processes.
        doc.user_data[self._name] = signals.model_dump()
        spans = (
            doc.char_span(span.start, span.end, gate_id, alignment_mode="expand")
            for gate_id, signal in signals.items()
            for span in signal.evidence_spans
        )
        # Two pieces of evidence inside one of spaCy's tokens come to the same span.
        distinct = {(span.start, span.end, span.label_): span for span in spans if span}
        doc.spans[self._name] = [distinct[key] for key in sorted(distinct)]
        return doc

    def _add_extension(self) -> None:
        if not Doc.has_extension(self._name):
            Doc.set_extension(self._name, getter=partial(_signals, self._name))


@Language.factory(
    "ucwm",
    assigns=["doc.spans"],
    default_config={"gates": None, "rules": [], "language": "en", "spacy_tokens": False},
)
def _make_component(
    nlp: Language, name: str, gates: list[str] | None, rules: list[str], language: str, spacy_tokens: bool
) -> _Component:
    return _Component(name, gates, rules, language, _DocTokenizer(nlp.tokenizer) if spacy_tokens else None)


def _signals(name: str, doc: Doc) -> Signals | None:
    saved = doc.user_data.get(name)
    return None if saved is None else Signals({gate: GateSignal(**signal) for gate, signal in saved.items()})
