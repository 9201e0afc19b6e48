"""Placeholders for what is redacted, and putting the words back."""

import json
import re
import sys
import threading
from collections.abc import AsyncIterable, AsyncIterator, Iterable, Iterator, Mapping
from typing import Self, TypeVar
from urllib.parse import quote

from ucwm.errors import InputError
from ucwm.records.places import Reply
from ucwm.records.walking import rewritten

Value = TypeVar("Value")

IDENTIFIERS = ("email", "url", "ip", "phone", "card", "iban", "ssn")

_FORMAT = 1
"""Of a pickle. The first ones do not state it, and name the module where the class then was."""
sys.modules["ucwm.extract.redaction"] = sys.modules[__name__]

_PLACEHOLDER = re.compile(r"\[[\w-]{1,120}_\d{1,12}\]")
# Models escape a placeholder for Markdown or a URL, and change its case, brackets and spacing.
_OPENS, _NAME, _CLOSES = r"(?:[\[【［]|%5[Bb])", r"(?P<name>[\w \\*`-]{0,160}?)", r"(?:[\]】］]|%5[Dd])"
_ALTERED = re.compile(rf"(?P<escape>\\{{1,2}})?{_OPENS}{_NAME}(?(escape)(?P=escape)){_CLOSES}")
_UNFINISHED = re.compile(rf"\\{{0,2}}(?:{_OPENS}{_NAME})?(?:%5?)?\Z")
_LONGEST = 170
_JSON_OPENING = re.compile(r'[\[{]+"')
_OPENING_CHARS = 8


class Placeholders:
    """Numbers what is redacted, as in `[EMAIL_1]`, and remembers it. Keep one for each conversation.

    The same words always get the same placeholder. `originals` is that of an earlier one, to go on from it.
    """

    __module__ = "ucwm"  # What a pickle names, so that this file is free to move.

    def __init__(self, originals: Mapping[str, str] | None = None) -> None:
        self._originals: dict[str, str] = {}
        self._known: dict[str, str] = {}
        """For some words, their placeholder."""
        self._by_letters: dict[str, str] = {}
        self._beginnings: set[str] = set()
        """Of those letters."""
        self._typed: set[str] = set()
        """The letters of what looked like a placeholder in a text itself, and so must never become one."""
        self._counts: dict[str, int] = {}
        self._skipped = 0
        self._lock = threading.Lock()
        for number, (placeholder, words) in enumerate(dict(originals or {}).items(), 1):
            if not (
                isinstance(placeholder, str)
                and _PLACEHOLDER.fullmatch(placeholder)
                and isinstance(words, str)
            ):
                raise InputError(
                    f"key {number} of the originals must be a placeholder such as [EMAIL_1], and stand for text"
                )
            self._add(placeholder, words)

    @property
    def originals(self) -> dict[str, str]:
        """What each placeholder stands for. It is as private as the text was."""
        return dict(self._originals)

    def restore(self, text: Value) -> Value:
        """A text or any JSON value, with the words back in place of each placeholder that was given out."""
        restored: Value = rewritten(text, lambda each, place: put_back(self, each), Reply())
        return restored

    def restore_stream(self, chunks: Iterable[str]) -> Iterator[str]:
        """`restore`, piece by piece. It holds back only what may yet become a placeholder."""
        stream = Stream(self)
        yield from filter(None, map(stream.release, chunks))
        yield from filter(None, [stream.held])

    async def arestore_stream(self, chunks: AsyncIterable[str]) -> AsyncIterator[str]:
        stream = Stream(self)
        async for chunk in chunks:
            if ready := stream.release(chunk):
                yield ready
        if stream.held:
            yield stream.held

    def __reduce__(self) -> tuple[type[Self], tuple[dict[str, str]], int]:
        return type(self), (self.originals,), _FORMAT

    def __setstate__(self, format: int) -> None:
        if format > _FORMAT:
            raise InputError("these placeholders were saved by a later release of ucwm; upgrade ucwm")

    def __repr__(self) -> str:
        return f"<Placeholders: {len(self._originals)}>"

    def _add(self, placeholder: str, words: str) -> None:
        letters = _letters(placeholder)
        self._known[words], self._originals[placeholder] = placeholder, words
        self._by_letters.setdefault(letters, words)
        self._beginnings.update(letters[:end] for end in range(len(letters) + 1))


def reserve(placeholders: Placeholders, text: str) -> None:
    """What `text` spells out itself will not be given out."""
    placeholders._typed.update(_letters(each["name"]) for each in _ALTERED.finditer(text))


def give_out(placeholders: Placeholders, kind: str, words: str) -> str:
    with placeholders._lock:
        while words not in placeholders._known:
            count = placeholders._counts[kind] = placeholders._counts.get(kind, placeholders._skipped) + 1
            letters = _letters(fresh := f"[{kind}_{count}]")
            if letters not in placeholders._by_letters and letters not in placeholders._typed:
                placeholders._add(fresh, words)
        return placeholders._known[words]


def following(earlier: Placeholders, skipped: int = 0) -> Placeholders:
    """A copy, for one branch of a conversation. It gives out none of the numbers up to `skipped`."""
    later = Placeholders(earlier._originals)
    later._typed, later._skipped = set(earlier._typed), max(earlier._skipped, skipped)
    return later


def put_back(placeholders: Placeholders, text: str, is_json: bool = False) -> str:
    def original(found: re.Match[str]) -> str:
        words = placeholders._originals.get(found[0], placeholders._by_letters.get(_letters(found["name"])))
        if words is None:
            return found[0]
        if found[0].startswith("%"):
            return quote(words, "@", errors="replace")
        return json.dumps(words, ensure_ascii=False)[1:-1] if is_json else words

    return _ALTERED.sub(original, text)


class Stream:
    """One text that comes in pieces. Words that go into JSON are escaped for it."""

    def __init__(self, placeholders: Placeholders, is_json: bool = False) -> None:
        self._placeholders, self._is_json = placeholders, is_json
        self._opening = ""
        self.held = ""

    def release(self, piece: str) -> str:
        """What can go out now, restored."""
        if len(self._opening) < _OPENING_CHARS:
            self._opening += "".join(piece.split())[:_OPENING_CHARS]
            self._is_json |= bool(_JSON_OPENING.match(self._opening[:_OPENING_CHARS]))
        text = self.held + piece
        cut = self._cut(text)
        self.held = text[cut:]
        return put_back(self._placeholders, text[:cut], self._is_json)

    def _cut(self, text: str) -> int:
        at = max(len(text) - _LONGEST, 0)
        while at < len(text) and (end := _UNFINISHED.search(text, at)):
            if _letters(end["name"] or "") in self._placeholders._beginnings:
                return end.start()
            at = end.start() + 1
        return len(text)


def _letters(name: str) -> str:
    """What stays the same however a placeholder is altered."""
    return "".join(filter(str.isalnum, name)).upper()
