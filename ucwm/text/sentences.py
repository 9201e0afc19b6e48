"""Where sentences and clauses start."""

import unicodedata
from collections.abc import Sequence

from ucwm.bitsets import bitset, members
from ucwm.text import lexicon
from ucwm.text.languages.writing import AFTER_ORDINAL, BEFORE_ORDINAL
from ucwm.text.lexicon import CLAUSE_BREAK, END, LETTERS, STOP, Lexeme, Lexicon
from ucwm.text.scan import Scan

_CLOSERS = frozenset("\"')]}」』")
_EMPHASIS = frozenset("*_~")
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
        while not gaps[at] and _trails_a_stop(lexemes[at]):
            at += 1
        spaced = gaps[at] or not lexemes[stop].typed.isascii() or _is_emoji(lexemes[at - 1])
        if spaced and lexemes[at] is not END and not (_goes_on(scan, at) or _is_inner_dot(scan, stop, at)):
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


def is_ordinal_dot(words: Lexicon, lexemes: Sequence[Lexeme], gaps: Sequence[str], dot: int) -> bool:
    """As in "am 3. Mai". A full stop looks the same, so a word on one side must call for an ordinal."""
    if not words.language.writing.ordinal_dots or lexemes[dot].word != "." or gaps[dot]:
        return False
    before, number, after = lexemes[dot - 2], lexemes[dot - 1], lexemes[dot + 1]
    ends_a_run = before.word in (".", ":") and not gaps[dot - 1]
    if not number.word.isdecimal() or len(number.word) > 3 or ends_a_run:
        return False
    opens_sentence = after.tidy.istitle() and words.selector(lexicon.FUNCTION_WORD) in after.kind.selectors
    is_led = words.selector(BEFORE_ORDINAL) in before.kind.selectors and not opens_sentence
    return is_led or words.selector(AFTER_ORDINAL) in after.kind.selectors


def _is_list_item(scan: Scan, at: int) -> bool:
    marker = scan.lexemes[at]
    if "number" in marker.kind.selectors:
        return scan.lexemes[at + 1].word in (".", ")") and not scan.gaps[at + 1]
    return marker.word in _BULLETS


def _trails_a_stop(lexeme: Lexeme) -> bool:
    return (
        STOP in lexeme.kind.selectors
        or lexeme.word in _CLOSERS
        or lexeme.word in _EMPHASIS
        or _is_emoji(lexeme)
    )


def _is_emoji(lexeme: Lexeme) -> bool:
    return lexeme.word > "\u2600" and unicodedata.category(lexeme.word[0]) == "So"


def _goes_on(scan: Scan, at: int) -> bool:
    """Whether the stop ended only a quotation or an aside, and the sentence carries on at `at`."""
    mark, first = scan.lexemes[at - 1].word, scan.lexemes[at]
    if (mark not in _CLOSERS and mark not in _EMPHASIS) or at in scan.line_breaks:
        return False
    tagged = scan.lexemes[at - 2].word in ("?", "!") and _is(scan, at + 1, lexicon.SPEECH_TAG)
    return first.tidy[:1].islower() or (tagged and not _opens_a_sentence(scan, at))


def _is_inner_dot(scan: Scan, dot: int, after: int) -> bool:
    """Whether the dot belongs to an abbreviation, an initial or the number of an item."""
    if scan.lexemes[dot].word != "." or scan.gaps[dot]:
        return False
    at, following = dot - 1, scan.lexemes[after]
    before, earlier = scan.lexemes[at], scan.lexemes[at - 1]
    opens_line = earlier is END or at in scan.line_breaks
    if "number" in before.kind.selectors:
        return opens_line or is_ordinal_dot(scan.lexicon, scan.lexemes, scan.gaps, dot)
    if _is(scan, at, lexicon.ABBREVIATION):
        return not (_is(scan, at, lexicon.CLOSING_ABBREVIATION) and _opens_a_sentence(scan, after))
    if len(before.word) == 1 and before.word.isalpha() and (before.tidy.isupper() or earlier.word == "."):
        return opens_line or not _opens_a_sentence(scan, after)
    if after in scan.line_breaks:
        return False
    if _is(scan, at, lexicon.TRAILING_ABBREVIATION):
        return not following.tidy[:1].isupper()
    return _is(scan, at, lexicon.LABEL_ABBREVIATION) and "number" in following.kind.selectors


def _opens_a_sentence(scan: Scan, at: int) -> bool:
    """Whether this word has a capital that only the start of a sentence would give it."""
    tidy = scan.lexemes[at].tidy
    is_initial = len(tidy) == 1 and scan.lexemes[at + 1].word == "."
    lone = is_initial or tidy in scan.lexicon.language.always_capital
    return tidy.capitalize() == tidy and not lone and _is(scan, at, lexicon.FUNCTION_WORD)


def _is(scan: Scan, at: int, shipped_class: str) -> bool:
    """Whether a word or phrase of the class ends with this token."""
    selector = scan.lexicon.selector(shipped_class)
    return selector in scan.lexemes[at].kind.selectors or (selector, at + 1) in scan.once(_phrase_ends)


def _phrase_ends(scan: Scan) -> set[tuple[str, int]]:
    selectors = map(scan.lexicon.selector, (lexicon.ABBREVIATION, lexicon.CLOSING_ABBREVIATION))
    return {(selector, end) for selector in selectors for _, end in scan.spans.get(selector, ())}
