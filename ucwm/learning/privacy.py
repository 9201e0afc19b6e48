"""Which words of the examples must stay out of a rule folder: those that redaction would hide."""

from collections import Counter
from collections.abc import Sequence

from ucwm.engine import Engine
from ucwm.errors import UcwmError
from ucwm.evaluation.slots import Slot
from ucwm.jobs.runtime import runtime_of
from ucwm.learning.words import Word
from ucwm.redaction.redactor import Redactor

_PRIVATE_LABEL = 0.5


def with_hidden(
    engine: Engine,
    texts: Sequence[str],
    words: Sequence[Sequence[Word]],
    slots: Sequence[Sequence[Slot]] = (),
    sensitive: bool = False,
) -> list[list[Word]]:
    """`words`, with `hidden` set. Redaction misses a name in one text that it finds in another, so this goes further.

    A word that is hidden once is hidden everywhere, unless it is a common word that mostly is not. If half of a
    label's `slots` are hidden, or the extractor is `sensitive`, they all are.
    """
    hidden = [
        {at for at, word in enumerate(each) for start, end in spans if start < word.end and word.start < end}
        for each, spans in zip(words, _redacted(engine, texts), strict=True)
    ]
    covered = [
        (text, slot.label, {at for at, word in enumerate(words[text]) if slot.start <= word.start < slot.end})
        for text, each in enumerate(slots)
        for slot in each
    ]
    sizes = Counter(label for _, label, _ in covered)
    caught = Counter(label for text, label, positions in covered if positions & hidden[text])
    for text, label, positions in covered:
        if sensitive or caught[label] >= _PRIVATE_LABEL * sizes[label]:
            hidden[text] |= positions

    uses = Counter(word.base for each in words for word in each)
    concealed = Counter(
        each[at].base for each, positions in zip(words, hidden, strict=True) for at in positions
    )

    def is_private(word: Word) -> bool:
        if not word.base[0].isalnum() or word.grammar or (word.base.isdigit() and len(word.base) < 3):
            return False
        return concealed[word.base] > (uses[word.base] / 2 if word.common else 0)

    return [
        [
            word._replace(hidden=True) if at in positions or is_private(word) else word
            for at, word in enumerate(each)
        ]
        for each, positions in zip(words, hidden, strict=True)
    ]


def masked(text: str, words: Sequence[Word]) -> str:
    """With an x for each hidden letter and a 0 for each digit. Offsets stay the same."""
    letters = list(text)
    for at in (at for word in words if word.hidden for at in range(word.start, word.end)):
        letter = text[at]
        letters[at] = (
            "0" if letter.isnumeric() else "X" if letter.isupper() else "x" if letter.isalpha() else letter
        )
    return "".join(letters)


def _redacted(engine: Engine, texts: Sequence[str]) -> list[list[tuple[int, int]]]:
    """A text that the rules fail on is hidden whole."""
    found = Redactor(runtime_of(engine)).found(texts)
    return [
        [(0, len(text))] if isinstance(each, UcwmError) else [(start, end) for start, end, _ in each]
        for text, each in zip(texts, found, strict=True)
    ]
