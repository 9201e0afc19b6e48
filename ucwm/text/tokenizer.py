"""Token boundaries: the default ones, and how to take them from another tokenizer."""

import functools
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeAlias

import regex

from ucwm.errors import InputError
from ucwm.text.languages.writing import Writing

# Neither an item of "1,2,3", nor a long number in a row of a table.
_DECIMAL_COMMA = r"|(?<!\d[.,])(?:\d{1,3}(?:\.\d{3})++|\d{1,6}),\d{1,6}+(?![.,]?\d)"


class Token(NamedTuple):
    """What a tokenizer says about `text[start:end]`. A plain `(start, end)` pair will do."""

    start: int
    end: int
    lemma: str | None = None
    pos: str | None = None
    entity: str | None = None
    """`B-LABEL` on the first token of a named entity, and `I-LABEL` on the rest."""
    dependency: str | None = None
    """How it depends on its head, such as `nsubj`."""
    head: int | None = None
    """The index of its head among the tokens given. A root is its own head."""


Tokenizer: TypeAlias = Callable[[str], Iterable[Token | tuple[int, int]]]


def _pattern(writing: Writing, letter: str, more: str, hidden: str, apostrophe: str, other: str) -> str:
    clitic = rf"{apostrophe}(?i:{'|'.join(map(re.escape, writing.clitics)) or '(?!)'})(?!{letter})"
    elided = rf"(?i:{'|'.join(map(re.escape, writing.elisions))}){apostrophe}|" * bool(writing.elisions)
    return (
        rf"({elided}{letter}{more}*+(?:(?:{hidden}|(?!{clitic}){apostrophe}){letter}{more}*+)*+"
        + _DECIMAL_COMMA * (writing.decimal_mark == ",")
        + r"|(?:\d{1,3}(?:,\d\d){0,8}(?:[,，]\d{3})++(?!\d)|\d++)(?:[.．]\d++)?|(?<![\w.)\]])\.\d++"
        rf"|(?<={more}|\d){clitic}|{other})"
    )


# Two spellings of one pattern: the standard library's engine is quicker, but lacks Unicode properties.
@functools.cache
def _ascii(writing: Writing) -> re.Pattern[str]:
    return re.compile(_pattern(writing, "[A-Za-z]", "[A-Za-z]", "(?!)", "['`]", "[!-~]"), re.ASCII)


@functools.cache
def _unicode(writing: Writing) -> regex.Pattern[str]:
    # Scripts written without spaces give a token for each character, and end a Latin word that touches them.
    unspaced = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Hangul}\u30fc\u02bc"
    pattern = _pattern(
        writing,
        letter=rf"[\p{{L}}--[{unspaced}]]",
        more=rf"[[\p{{L}}--[{unspaced}]]\p{{M}}--\p{{Variation_Selector}}]",
        hidden=r"[\p{Cf}--\u200b]++",
        apostrophe="['`’‘ʼ´＇]",
        other=r"\p{Hangul}++|\p{RI}{2}|[^\s\p{Cc}\p{Cf}](?:[\p{M}\p{Emoji_Modifier}]|\u200d\p{ExtPict})*+",
    )
    return regex.compile(pattern, regex.V1)


def split(text: str, writing: Writing) -> list[str]:
    """`[gap, token, gap, ..., token, gap]`, which joins back into `text`."""
    parts: list[str] = (_ascii(writing) if text.isascii() else _unicode(writing)).split(text)
    return parts


def split_with(tokenizer: Tokenizer, text: str) -> tuple[list[str], list[Token]]:
    """As `split`, by another tokenizer; and its tokens, less any that are only white space."""
    parts: list[str] = []
    tokens: list[Token] = []
    kept: dict[int | None, int] = {}
    at = 0
    for index, given in enumerate(tokenizer(text)):
        if not (
            isinstance(given, tuple)
            and 2 <= len(given) <= len(Token._fields)
            and all(hasattr(n, "__index__") for n in given[:2])
        ):
            raise InputError(f"a tokenizer must give ucwm.Token or (start, end) pairs, not {given!r}")
        token = Token(*given)
        if not at <= token.start <= token.end <= len(text):
            raise InputError(f"the tokenizer gave {token[:2]}, which is out of order or outside the text")
        if text[token.start : token.end].strip():
            parts += text[at : token.start], text[token.start : token.end]
            kept[index] = len(tokens)
            tokens.append(token)
            at = token.end
    tokens = [each if each.head is None else each._replace(head=kept.get(each.head)) for each in tokens]
    return [*parts, text[at:]], tokens
