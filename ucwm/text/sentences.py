"""Where sentences and clauses start."""

from ucwm.bitsets import bitset, members
from ucwm.text.lexicon import ABBREVIATION, CLAUSE_BREAK, END, LETTERS, STOP
from ucwm.text.scan import Scan

_CLOSERS = frozenset("\"')]}」』")
_BULLETS = frozenset("-*•–—#>")


def sentence_starts(scan: Scan) -> int:
    """A sentence ends at a stop before a space, at a blank line, and before an item of a list."""
    lexemes, gaps = scan.lexemes, scan.gaps
    starts = [at for at, breaks in scan.line_breaks.items() if breaks > 1 or _is_list_item(scan, at)]
    at = 0
    for stop in members(scan.tokens.get(STOP, 0)):
        if stop < at:
            continue
        at = stop + 1
        while not gaps[at] and (STOP in lexemes[at].kind.selectors or lexemes[at].word in _CLOSERS):
            at += 1
        spaced = gaps[at] or not lexemes[stop].typed.isascii()
        if spaced and lexemes[at] is not END and not _is_inner_dot(scan, stop):
            starts.append(at)
    return (bitset(starts) | scan.firsts) & scan.every_token


def clause_starts(scan: Scan, sentences: int) -> int:
    return sentences | scan.starts_of(scan.lexicon.selector(CLAUSE_BREAK))


def stretches(scan: Scan, starts: int) -> list[tuple[int, int]]:
    """From each start to the next, or to the end of its document."""
    ends = (starts & ~scan.firsts) | (scan.every_token << 1 & ~scan.every_token)
    return list(zip(members(starts), members(ends), strict=True))


def first_words(scan: Scan, sentences: int) -> int:
    """The first token of each sentence that starts with a letter, past any quote mark, bullet or number."""
    letters = scan.tokens.get(LETTERS, 0)
    others = scan.every_token & ~letters & ~sentences
    # Adding one at the start of a run of set bits carries to the first position after the run.
    return (
        sentences | (others + ((sentences & ~letters) << 1 & others)) | (sentences & ~letters) << 1
    ) & letters


def _is_list_item(scan: Scan, at: int) -> bool:
    marker = scan.lexemes[at]
    if "number" in marker.kind.selectors:
        return scan.lexemes[at + 1].word in (".", ")") and not scan.gaps[at + 1]
    return marker.word in _BULLETS


def _is_inner_dot(scan: Scan, at: int) -> bool:
    """Whether the dot belongs to an abbreviation, an initial or the number of an item."""
    if scan.lexemes[at].word != "." or scan.gaps[at]:
        return False
    before, earlier = scan.lexemes[at - 1], scan.lexemes[at - 2]
    if "number" in before.kind.selectors:
        return earlier is END or at - 1 in scan.line_breaks
    if len(before.word) == 1 and before.word.isalpha():
        return before.tidy.isupper() or earlier.word == "."
    return scan.lexicon.selector(ABBREVIATION) in before.kind.selectors
