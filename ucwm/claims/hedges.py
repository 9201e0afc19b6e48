"""Whether a reason says anything besides that its author is unsure."""

from collections.abc import Iterable

import regex

_PHRASES = (
    *("i think", "maybe", "not sure", "probably"),
    *("might be wrong", "probably incorrect", "just a hunch", "feels off"),
)
MIN_WORDS = 3

_FILLER = frozenset(
    """
    a an the i me my mine myself you your yours yourself he him his himself she her hers herself it its itself
    we us our ours ourselves they them their theirs themselves this that these those something anything
    someone be am is are was were been being i'm you're he's she's it's we're they're that's
    """.split()  # noqa: SIM905
)
_WORD = regex.compile(r"\w+(?:'\w+)*")


def is_only_a_hedge(reason: str, more_phrases: Iterable[str] = ()) -> bool:
    reason = _fold(reason)
    phrases = sorted({_fold(phrase) for phrase in (*_PHRASES, *more_phrases)}, key=len, reverse=True)
    pattern = regex.compile(rf"(?<!\w)(?:{'|'.join(map(regex.escape, phrases))})(?!\w)")
    # Phrases may overlap, as in "not sure" and "sure enough": whatever any of them covers goes.
    hedged = {at for found in pattern.finditer(reason, overlapped=True) for at in range(*found.span())}
    if not hedged:
        return False
    rest = "".join(" " if at in hedged else character for at, character in enumerate(reason))
    return sum(word not in _FILLER for word in _WORD.findall(rest)) < MIN_WORDS


def _fold(text: str) -> str:
    return " ".join(text.casefold().replace("’", "'").split())
