"""The forms of a word: as people type it, and normalised."""

import re
import unicodedata

_SURROGATE = re.compile("[\ud800-\udfff]")
_LOOKALIKES = str.maketrans(
    dict.fromkeys("’‘ʼ´", "'") | dict.fromkeys("“”„«»", '"') | dict.fromkeys("‐‑−", "-") | {"\ufe0f": ""}
)
_ACCENTS = re.compile("(?<=[A-Za-z\u0391-\u03c9])[\u0300-\u036f]+")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_STROKED = str.maketrans("øłđıØŁĐ", "oldiOLD")


def encodable(text: str) -> str:
    """`text` without lone surrogates, which Cozo cannot take. The length stays the same."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def tidy(typed: str) -> str:
    """Without typographic variants and invisible characters, but in its own letter case."""
    if not typed.isascii():
        visible = "".join(c for c in encodable(typed) if unicodedata.category(c) != "Cf")
        typed = unicodedata.normalize("NFKC", visible.translate(_LOOKALIKES))
    return typed.replace("`", "'") if typed[-1:].isalpha() else typed


def unaccented(word: str) -> str:
    """Only Latin and Greek letters lose their marks: in other scripts a mark makes another letter."""
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", word))).translate(
        _STROKED
    )


def in_haste(word: str) -> tuple[str, ...]:
    """The other ways in which a word with accents is typed: "fünf" is "funf" or "fuenf"."""
    return () if word.isascii() else (unaccented(word), unaccented(word.translate(_UMLAUTS)))
