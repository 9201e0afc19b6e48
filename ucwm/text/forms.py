"""The forms of a word: as people type it, normalised, and as the dictionary has it."""

import functools
import re
import unicodedata
from collections.abc import Mapping

_SURROGATE = re.compile("[\ud800-\udfff]")
_LOOKALIKES = str.maketrans(
    dict.fromkeys("’‘ʼ´", "'") | dict.fromkeys("“”„«»", '"') | dict.fromkeys("‐‑−", "-") | {"\ufe0f": ""}
)


def encodable(text: str) -> str:
    """`text` without lone surrogates, which Cozo cannot take. The length stays the same."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def tidy(typed: str) -> str:
    """Without typographic variants and invisible characters, but in its own letter case."""
    if not typed.isascii():
        visible = "".join(c for c in encodable(typed) if unicodedata.category(c) != "Cf")
        typed = unicodedata.normalize("NFKC", visible.translate(_LOOKALIKES))
    return typed.replace("`", "'") if typed[-1:].isalpha() else typed


@functools.cache
def dictionary(language: str) -> Mapping[str, str]:
    """From each known form to its lemma. Names have their capital. Empty if there is no dictionary."""
    from simplemma.strategies import (
        DefaultDictionaryFactory,
    )  # Slow to import, and the ledger never needs it.

    try:
        return DefaultDictionaryFactory().get_dictionary(language)
    except ValueError:
        return {}
