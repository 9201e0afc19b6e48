"""Digits in fields with a mark between them, as dates and times have. Tokens cut these in odd places."""

from collections.abc import Iterator

from ucwm.bitsets import members
from ucwm.text.scan import Scan

_MARKS = ("/", "-", ".", ":")
_MAX_DIGITS = 4

Run = tuple[str, int, int, list[str]]


def pairs(scan: Scan) -> Iterator[tuple[object, ...]]:
    return ((mark, start, end, *fields) for mark, start, end, fields in scan.once(runs) if len(fields) == 2)


def triples(scan: Scan) -> Iterator[tuple[object, ...]]:
    return ((mark, start, end, *fields) for mark, start, end, fields in scan.once(runs) if len(fields) == 3)


def runs(scan: Scan) -> list[Run]:
    """Whole runs only, so that no part of a longer code passes for a date."""
    lexemes, found = scan.lexemes, []
    reached = dict.fromkeys(_MARKS, 0)
    for start in members(scan.tokens.get("number", 0)):
        word, after = lexemes[start].word, lexemes[start + 1].word
        mark = "." if "." in word else after
        if start < reached.get(mark, len(lexemes)):
            continue
        end = start + 1
        while _continues(scan, end, mark):
            end += 2
        reached[mark] = end
        fields = [field for at in range(start, end, 2) for field in lexemes[at].word.split(".")]
        if mark == ":":
            # Without split seconds.
            fields = [lexemes[at].word.partition(".")[0] for at in range(start, end, 2)]
        elif mark != "." and len(fields) != (end - start + 1) // 2:
            continue
        if all(field.isascii() and field.isdigit() and len(field) <= _MAX_DIGITS for field in fields):
            found.append((mark, start, end, fields))
    return found


def _continues(scan: Scan, at: int, mark: str) -> bool:
    """Tokenized text has a space on both sides of a slash or a colon."""
    if scan.lexemes[at].word != mark or "number" not in scan.lexemes[at + 1].kind.selectors:
        return False
    return scan.gaps[at] == scan.gaps[at + 1] and scan.gaps[at] in (("", " ") if mark in "/:" else ("",))
