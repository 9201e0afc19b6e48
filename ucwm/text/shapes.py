"""Trying many regular expressions on one word.

Every new spelling meets every shape, so for ASCII words they are joined into one expression for the standard
library's engine, which takes a quarter of the time.
"""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import chain, compress

import regex

# What only the regex package understands: its own escapes, set operations, fuzzy matching, flags and verbs.
_NEEDS_REGEX = re.compile(
    r"\\[pPXhmMKGRLN]|\[[^\]]*(?:\[|--|&&|~~|\|\|)|\{[^}]*[<=eids]|\(\?(?![:=!]|<[=!])|\(\*"
)
_SET_OR_ESCAPE = re.compile(r"\[\^?\]?(?:\\.|[^\]\\])*\]|\\[pP]\{[^}]*\}|\\.")
_BRACKETED = regex.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|\((?:(?R)|[^()])*+\)")
_ASCII = "".join(map(chr, range(128)))


class Shapes:
    """Expressions that must match a whole word, each with a label."""

    def __init__(self, shapes: Iterable[tuple[str, str]]) -> None:
        self._all = [(shape, label, _for_ascii(shape)) for shape, label in shapes]
        self._separate = [(regex.compile(shape), label) for shape, label, plain in self._all if plain is None]
        labels: dict[str, list[str]] = {}
        for _, label, plain in self._all:
            if plain is not None:
                labels.setdefault(plain, []).append(label)
        self._labels = list(labels.values())
        # A group opens only once its shape has matched, as open groups slow every step of backtracking.
        self._joined = re.compile("".join(rf"(?:(?=(?:{plain})\Z)(?=((?s:.)))|)" for plain in labels))

    def matching(self, word: str) -> tuple[str, ...]:
        """The labels of the shapes that match."""
        if not word.isascii() or not (joined := self._joined.match(word)):
            return tuple([label for shape, label in self._compiled if shape.fullmatch(word)])
        separate = [label for shape, label in self._separate if shape.fullmatch(word)]
        return (*chain.from_iterable(compress(self._labels, joined.groups())), *separate)

    @cached_property
    def _compiled(self) -> list[tuple[regex.Pattern[str], str]]:
        return [(regex.compile(shape), label) for shape, label, _ in self._all]


def containing(expression: str) -> str:
    """The shape of the words in which `expression` is found."""
    anchored = expression.startswith("^") and "|" not in _BRACKETED.sub("", expression)
    return f"{'' if anchored else '.*?'}(?:{expression}).*"


@lru_cache(maxsize=1024)
def _for_ascii(shape: str) -> str | None:
    """An expression for `re` that matches the same ASCII words, if there is a plain one."""

    def spell_out(found: re.Match[str]) -> str:
        if "\\p" not in found[0].lower():
            return found[0]
        members = "".join(regex.findall(found[0], _ASCII))
        return f"[{re.escape(members)}]" if members else "(?:(?!))"

    try:
        plain = _SET_OR_ESCAPE.sub(spell_out, shape)
        unescaped = re.sub(r"\\[^A-Za-z]", "_", plain)
        return None if _NEEDS_REGEX.search(unescaped) or re.compile(plain).groups else plain
    except (re.error, regex.error):
        return None
