"""Sentences that are not in the engine's language.

Names, typos and code are unknown words too, so a sentence needs more than those: a common word of another language, a
letter from outside ASCII, or next to no known words. Then its words vote.
"""

from bisect import bisect_right

from ucwm.bitsets import members
from ucwm.text import sentences
from ucwm.text.lexicon import FOREIGN, FUNCTION_WORD, LETTERS, SHARED, UNLISTED
from ucwm.text.scan import Scan

_RUN = 5
_BEFORE_CODE = frozenset("_./\\@#$=<:&%")
_AFTER_CODE = frozenset("_/\\@=([<")


def rows(scan: Scan) -> list[tuple[int, int]]:
    if not scan.lexicon.language.dictionary:
        return []
    run = unlisted = scan.tokens.get(UNLISTED, 0)
    for shift in range(1, _RUN):
        run &= unlisted >> shift
    led = scan.tokens.get(SHARED, 0) & unlisted >> 1
    if not (signs := members(scan.tokens.get(FOREIGN, 0) | run | led)):
        return []
    stretches = sentences.stretches(scan, scan.once(sentences.sentence_starts))
    starts = [start for start, _ in stretches]
    suspects = dict.fromkeys(stretches[bisect_right(starts, at) - 1] for at in signs)
    return [(start, end) for start, end in suspects if _is_foreign(scan, start, end)]


def _is_foreign(scan: Scan, start: int, end: int) -> bool:
    own = sure = shared = unlisted = 0.0
    grammar = 0  # The small words of other languages, which one of this language's own outweighs.
    function_word = scan.lexicon.selector(FUNCTION_WORD)
    for at in range(start, end):
        lexeme = scan.lexemes[at]
        marks = lexeme.kind.selectors
        if LETTERS not in marks:
            continue
        if lexeme.word.isascii() and _is_code(scan, at):
            own += 1
        elif at > start and lexeme.tidy.istitle():
            continue  # It may be a name.
        elif FOREIGN in marks:
            # In a script without spaces, a token is only part of a word.
            sure += 1 if len(lexeme.word) > 1 or lexeme.tidy.islower() else 0.5
            grammar += len(lexeme.word) > 1
        elif SHARED in marks:
            shared += 1
            grammar += function_word not in marks and len(lexeme.word) > 1
        elif UNLISTED in marks:
            unlisted += 1
        elif function_word in marks:
            own += 1
            grammar -= _RUN
        elif _is_counted(scan, at):
            continue  # Many languages share their units and currencies.
        elif not lexeme.tidy[0].isupper() or (at == start and "dictionary_word" in marks):
            own += 1
    if grammar >= max(2, own) and sure + unlisted:
        return True
    against = sure + unlisted + shared / 2
    if sure:
        return against >= 2 and against > 1.5 * own
    return (unlisted >= _RUN and unlisted > 4 * own) or (min(shared, unlisted) >= 2 and not own)


def _is_counted(scan: Scan, at: int) -> bool:
    return any("number" in each.kind.selectors for each in scan.lexemes[max(at - 2, 0) : at])


def _is_code(scan: Scan, at: int) -> bool:
    lexemes, gaps = scan.lexemes, scan.gaps
    if not gaps[at] and lexemes[at - 1].word in _BEFORE_CODE:
        return True
    after = "" if gaps[at + 1] else lexemes[at + 1].word
    return after in _AFTER_CODE or (after == "." and not gaps[at + 2] and lexemes[at + 2].word.isalpha())
