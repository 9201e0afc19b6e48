"""The words and pairs of words that could be cues, and which texts hold them."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ucwm.learning.scorecard import Array, Matrix
from ucwm.learning.words import Vocabulary, Word, phrases

_MAX_CANDIDATES = 60_000
_PAIR_TRUST = 0.6
_GRAMMAR_TRUST = 0.6


class Candidates(NamedTuple):
    cues: list[str]
    is_word: Array
    trust: Array
    least_texts: Array


def candidates(texts: Sequence[Sequence[Word]], also: Collection[str]) -> Candidates:
    """`also` are listed whether or not a text has them."""
    seen = Counter[str]()
    made_of: dict[str, tuple[Word, ...]] = {}
    personal = {word.base for words in texts for word in words if word.personal}
    # A text counts once, however it is punctuated or capitalised.
    for words in {
        tuple(word.base for word in each if word.base[0].isalnum()): each for each in texts
    }.values():
        cues = phrases(words)
        seen.update(cues.keys())
        made_of |= cues
    least = {cue: 2 if len(words) > 1 or cue in personal else 1 for cue, words in made_of.items()}
    frequent = sorted((cue for cue in seen if seen[cue] >= least[cue]), key=lambda cue: (-seen[cue], cue))
    listed = sorted({*frequent[:_MAX_CANDIDATES], *also})
    parts = [made_of.get(cue, ()) for cue in listed]
    is_word = np.array([len(words) < 2 for words in parts], bool)
    is_grammar = [bool(words) and all(word.grammar for word in words) for words in parts]
    trust = np.where(is_word, 1, _PAIR_TRUST) * np.where(is_grammar, _GRAMMAR_TRUST, 1)
    return Candidates(listed, is_word, trust, np.array([least.get(cue, 1) for cue in listed]))


def holders(vocabulary: Vocabulary, cues: Sequence[str], texts: Sequence[str]) -> tuple[Matrix, Array]:
    """Which texts hold which cues; and which cues only repeat an earlier one, as "don't" does "do not"."""
    matches = vocabulary.matches(cues, texts)
    held = [sorted({text for text, *_ in matches[cue]}) for cue in cues]
    rows = np.array([text for each in held for text in each], int)
    parts = (np.ones(len(rows), np.float32), rows, np.cumsum([0, *map(len, held)]))
    firsts: dict[tuple[object, ...], str] = {}
    repeats = np.array([firsts.setdefault(tuple(matches[cue]), cue) != cue for cue in cues], bool)
    return sparse.csc_array(parts, shape=(len(texts), len(cues))).tocsr(), repeats
