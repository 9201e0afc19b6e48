"""The ways to read a text that has escapes in it, each with the way back to the characters as they were typed.

Tokens know nothing of escapes: in `Regards\\nmira`, the name's token starts with the `n`. So redaction reads a
text as it stands, then with backslashes and terminal colours undone, and then with every other encoding undone too.
"""

import functools
import html
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import unquote

import regex

from ucwm.text.spans import Span, trusted

# JSON inside JSON doubles its backslashes, so a run of them counts as one.
_BACKSLASHED = r"""
    (?P<colour> (?: \x1b | \\{1,8}+ (?: u001[bB] | x1[bB] | 033 | e ) ) \[ [\d;?]{0,40} [A-Za-z] )
  | \\{1,8}+ (?: (?: u (?P<code> [\da-fA-F]{4} ) | x (?P<code> [\da-fA-F]{2} ) )
               | (?P<control> [nrtbf] ) | (?P<mark> ["'/_.@+()\-] ) )"""
_ENCODED = r"""
    (?P<percent> % (?:25)? (?: [0-7][\da-fA-F] | [c-fC-F][\da-fA-F] (?: % (?:25)? [89abAB][\da-fA-F] ){1,3} ) )
  | (?P<entity> & (?:amp;)? (?: \#\d{1,7} | \#[xX][\da-fA-F]{1,6} | [a-zA-Z]{2,8} ) ; )
  | (?P<space> \+ (?<= =[\w%.+-]{1,200}\+ ) )
  | (?P<at> [\[(] (?i:at) [\])] [ ]? | [ ] [\[(] (?i:at) [\])] [ ]? )
  | (?P<dot> [\[(] (?i:dot|\.) [\])] [ ]? | [ ] [\[(] (?i:dot) [\])] [ ]? )
  | (?P<digit> [\d--0-9] )
  | (?P<nothing> [\p{Cf}--\u200d]++ | \r?\n (?: (?=@) | (?<=\w@\r?\n) ) )
    # A comma between two cells, which a numeral's token would swallow: 7,415-555-0142 and 67 89,100.
  | (?P<comma> , (?<=\d,) (?: (?= \d{3} (?: [\p{Pd}/\s]\d{2} | \.\d++\.\d | [\w.]{0,40}@ ) )
                           | (?<= (?: \d[ -] | :[\da-f]{0,3} ) \d{1,3}, ) (?=\d{3}) ) )"""
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "b": " ", "f": " "}
_FIXED = {"colour": "\x1b", "space": " ", "at": "@", "dot": ".", "nothing": "", "comma": ";"}


class Change(NamedTuple):
    """`text[start:end]` of a reading stands for `typed[typed_start:typed_end]`."""

    start: int
    end: int
    typed_start: int
    typed_end: int


class Reading(NamedTuple):
    text: str
    typed: str
    changes: Sequence[Change]

    def original(self, span: Span) -> Span:
        """What a span of this reading covers in the typed text. An escape is never cut, so the span may be empty."""
        if not self.changes:
            return span
        start = self._typed_start(span.start)
        end = max(start, self._typed_end(span.end))
        return trusted(Span, {"start": start, "end": end, "text": self.typed[start:end]})

    def _typed_start(self, at: int) -> int:
        # What stands for nothing, right at `at`, comes before the span.
        return self._after(bisect_left(self.changes, (at, at + 1)), at)

    def _typed_end(self, at: int) -> int:
        index = bisect_left(self.changes, (at,))
        if index and at < self.changes[index - 1].end:
            return self.changes[index - 1].typed_start
        return self._after(index, at)

    def _after(self, count: int, at: int) -> int:
        """Where `at` was typed, given how many changes start before it."""
        if not count:
            return at
        last = self.changes[count - 1]
        return last.typed_end + max(0, at - last.end)


def readings(text: str) -> list[Reading]:
    """The text itself first, and no two alike."""
    backslashed, everything = _expressions()
    if not everything.search(text):
        return [Reading(text, text, ())]
    unescaped, decoded = _read(text, backslashed), _read(text, everything)
    kept = [Change(*each[2:], *each[2:]) for each in unescaped.changes]
    ways = {each.text: each for each in (decoded, unescaped, Reading(text, text, kept))}
    return [*reversed(ways.values())]


@functools.cache
def _expressions() -> tuple[regex.Pattern[str], regex.Pattern[str]]:
    flags = regex.VERBOSE | regex.V1
    return regex.compile(_BACKSLASHED, flags), regex.compile(f"{_BACKSLASHED}|{_ENCODED}", flags)


def _read(typed: str, escapes: regex.Pattern[str]) -> Reading:
    parts: list[str] = []
    changes: list[Change] = []
    at = length = 0
    for found in escapes.finditer(typed):
        plain, meant = typed[at : found.start()], _meaning(found)
        parts += plain, meant
        length += len(plain) + len(meant)
        changes.append(Change(length - len(meant), length, *found.span()))
        at = found.end()
    return Reading("".join([*parts, typed[at:]]), typed, changes)


def _meaning(found: regex.Match[str]) -> str:
    kind = found.lastgroup or ""
    written: str = found[kind]
    match kind:
        case "code":
            return chr(int(written, 16))
        case "control":
            return _CONTROLS[written]
        case "percent":
            return unquote(unquote(written))
        case "entity":
            return html.unescape(html.unescape(written))
        case "digit":
            return str(unicodedata.digit(written))
    return _FIXED.get(kind, written)
