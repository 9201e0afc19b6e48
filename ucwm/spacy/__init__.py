"""spaCy, both ways: the rules as a pipeline component, and a pipeline as their tokenizer. Needs the `spacy` extra.

An entry point names `_make_component`, so `nlp.add_pipe("ucwm")` works without importing anything.
"""

from ucwm.spacy.component import make_component as _make_component  # noqa: F401
from ucwm.text.spacy_tokens import SpacyTokenizer

__all__ = ["SpacyTokenizer"]
