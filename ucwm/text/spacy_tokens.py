"""Tokens from a spaCy pipeline. spaCy is imported only when one is loaded."""

import functools
import hashlib
import json
from typing import TYPE_CHECKING

from ucwm.diagnostics import did_you_mean
from ucwm.errors import InputError
from ucwm.installing import install_line
from ucwm.text.forms import encodable
from ucwm.text.tokenizer import Token, Tokenizer

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc


class SpacyTokenizer:
    """A tokenizer for an `Engine` or a `Screener`, from a pipeline or its name.

    Rules get spaCy's boundaries, and its lemmas, `pos`, `named_entity` and `dependency` where the pipeline sets them.
    """

    def __init__(self, nlp: "Language | str") -> None:
        import spacy

        self._nlp = spacy.load(nlp) if isinstance(nlp, str) else nlp

    def __call__(self, text: str) -> list[Token]:
        if len(text) > self._nlp.max_length:
            raise InputError(f"the text has {len(text):,} characters, over spaCy's limit (nlp.max_length)")
        return tokens_of(self._nlp(encodable(text)))

    def boundaries(self, text: str) -> list[Token]:
        """The same tokens without running the components, for the entries of keyword tables."""
        return tokens_of(self._nlp.make_doc(text))

    @functools.cached_property
    def fingerprint(self) -> str:
        """Of the pipeline's settings and weights. Its vocabulary is left out, because that grows with use."""
        from spacy.about import __version__

        digest = hashlib.sha256(json.dumps([__version__, self._nlp.pipe_names]).encode())
        digest.update(self._nlp.to_bytes(exclude=["vocab"]))
        return digest.hexdigest()


class _InstalledPipeline:
    """Holds only a name, so it is cheap to send to a worker. Each process loads the pipeline when it first needs it."""

    def __init__(self, package: str, fingerprint: str) -> None:
        self._package, self.fingerprint = package, fingerprint

    def __call__(self, text: str) -> list[Token]:
        return _load(self._package)(text)

    def boundaries(self, text: str) -> list[Token]:
        return _load(self._package).boundaries(text)


def named_tokenizer(name: str) -> Tokenizer:
    """The tokenizer that a rule folder names, as `spacy:PIPELINE`.

    A folder may come from anyone, so the name is never a path or a module: only a package that is already installed,
    and has registered itself as a spaCy pipeline. Nothing is imported here.
    """
    from importlib import metadata  # Slow to import.

    kind, _, package = str(name).partition(":")
    if kind != "spacy" or not package:
        raise InputError(f'unknown tokenizer {name!r}; name a spaCy pipeline, as in "spacy:en_core_web_sm"')
    try:
        spacy_version = metadata.version("spacy")
    except metadata.PackageNotFoundError:
        raise InputError(f"the tokenizer {name!r} needs spaCy: {install_line('spacy')}") from None
    points = metadata.entry_points(group="spacy_models")
    installed = {
        point.name: point.dist.version for point in points if point.dist and point.value == point.name
    }
    if package not in installed:
        advice = did_you_mean(package, installed) or "`python -m spacy download NAME` installs one"
        raise InputError(f"no spaCy pipeline named {package!r} is installed; {advice}")
    return _InstalledPipeline(package, f"{name} {installed[package]}, spaCy {spacy_version}")


@functools.cache
def _load(package: str) -> SpacyTokenizer:
    from spacy.util import load_model_from_package

    return SpacyTokenizer(load_model_from_package(package))


def tokens_of(doc: "Doc") -> list[Token]:
    return [
        Token(
            token.idx,
            token.idx + len(token),
            token.lemma_ or None,
            token.pos_ or None,
            f"{token.ent_iob_}-{token.ent_type_}" if token.ent_type_ else None,
            token.dep_ or None,
            token.head.i if token.dep_ else None,
        )
        for token in doc
    ]
