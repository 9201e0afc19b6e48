"""The gates and extractors as a component of a pipeline."""

import io
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeAlias

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from ucwm.engine import Engine
from ucwm.errors import InputError, UcwmError, UnknownGateError
from ucwm.spacy.annotations import add_extensions, annotate
from ucwm.text.spacy_tokens import tokens_of
from ucwm.text.tokenizer import Token

ErrorHandler: TypeAlias = Callable[[str, Any, list[Doc], Exception], object]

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
    def __init__(
        self,
        name: str,
        gates: list[str] | None,
        extractors: dict[str, Any] | None,
        rules: list[str],
        language: str | None,
        tokenizer: _DocTokenizer | None,
        error_handler: ErrorHandler,
    ) -> None:
        self.name, self._gates, self._extractors, self._rules = name, gates, extractors, rules
        self._language, self._tokenizer, self._error_handler = language, tokenizer, error_handler
        add_extensions(name)

    def __call__(self, doc: Doc) -> Doc:
        if error := self._run([doc])[0]:
            raise error
        return doc

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        """A doc that fails goes to the error handler, and is left out if that returns."""
        # Two docs with one text may differ in their tags, so with spaCy's tokens each is read alone.
        for batch in minibatch(docs, 1 if self._tokenizer else batch_size):  # type: ignore[no-untyped-call]
            for doc, error in zip(batch, self._run(batch), strict=True):
                if error is None:
                    yield doc
                else:
                    self._error_handler(self.name, self, [doc], error)

    def get_error_handler(self) -> ErrorHandler:
        return self._error_handler

    def set_error_handler(self, error_handler: ErrorHandler) -> None:
        self._error_handler = error_handler

    def to_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> None:
        """A saved pipeline carries its rules, frozen."""
        engine = self._engine  # Loaded first, since it may come from this very folder.
        shutil.rmtree(path, ignore_errors=True)
        engine.freeze(path)

    def from_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> Self:
        self._engine = Engine(path, self._language, self._tokenizer)
        return self

    def to_bytes(self, exclude: Iterable[str] = ()) -> bytes:
        """The frozen folder as a zip file, with no dates, so that the same rules give the same bytes."""
        packed = io.BytesIO()
        with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(packed, "w") as archive:
            self._engine.freeze(folder)
            for path in sorted(Path(folder).rglob("*")):
                entry = zipfile.ZipInfo(path.relative_to(folder).as_posix() + "/" * path.is_dir())
                archive.writestr(entry, b"" if path.is_dir() else path.read_bytes(), zipfile.ZIP_DEFLATED)
        return packed.getvalue()

    def from_bytes(self, data: bytes, exclude: Iterable[str] = ()) -> Self:
        with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(io.BytesIO(data)) as archive:
            archive.extractall(folder)
            return self.from_disk(folder)

    @cached_property
    def _engine(self) -> Engine:
        """Built late, because a pipeline that is being loaded names folders that may be on another machine."""
        return Engine(self._rules, self._language, self._tokenizer)

    def _run(self, docs: list[Doc]) -> list[UcwmError | None]:
        """Annotates each doc, or gives its error."""
        texts, outer = [doc.text for doc in docs], _current_doc.set(docs[0])
        try:
            signals = list(self._engine.evaluate_many(texts, self._gates, errors="return"))
            records: list[Any] = [None] * len(docs)
            if self._extractors:
                records = list(self._engine.extract_many(texts, **self._extractors, errors="return"))
        except UnknownGateError as error:  # spaCy takes any KeyError for an untrained component.
            raise InputError(str(error)) from None
        finally:
            _current_doc.reset(outer)
        errors: list[UcwmError | None] = []
        for doc, fired, found in zip(docs, signals, records, strict=True):
            if isinstance(fired, UcwmError):
                errors.append(fired)
            elif isinstance(found, UcwmError):
                errors.append(found)
            else:
                annotate(doc, self.name, fired, found)
                errors.append(None)
        return errors


@Language.factory(
    "ucwm",
    assigns=["doc.spans"],
    default_config={
        "gates": None,
        "extract": [],
        "now": None,
        "day_first": None,
        "rules": [],
        "language": None,
        "spacy_tokens": False,
    },
)
def make_component(
    nlp: Language,
    name: str,
    gates: list[str] | None,
    extract: list[str] | None,
    now: str | None,
    day_first: bool | None,
    rules: list[str],
    language: str | None,
    spacy_tokens: bool,
) -> _Component:
    extractors = None if extract == [] else {"kinds": extract, "now": now, "day_first": day_first}
    tokenizer = _DocTokenizer(nlp.tokenizer) if spacy_tokens else None
    return _Component(name, gates, extractors, rules, language, tokenizer, nlp.default_error_handler)
