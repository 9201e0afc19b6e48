"""The words and pairs of words that could be a classifier's cues, and which texts hold them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from ucwm.engine import Engine
from ucwm.learning.cue_table import NEGATED, PINNED, Cue
from ucwm.learning.scorecard import Array, Matrix
from ucwm.learning.words import Vocabulary, Word, is_spelt, phrases

_MAX_CANDIDATES = 60_000
_PAIR_TRUST = 0.6
_GRAMMAR_TRUST = 0.6
_NEGATED_TRUST = 0.6
_NEGATIONS = """
?[from, how] := negated[from, _], how = 'negated';
?[from, how] := turned_down[from, _], how = 'turned down';
"""
_PART_TRUST = 0.7
PARTS = """\
found[cue, min(from), min(to)] :=
    word[text, from, to], size = length(text), size >= 5, not turned_down[from, _],
    cue in [slice_string(text, 0, min(size, 5)) ++ '*', '*' ++ slice_string(text, max(size - 5, 0), size)];
"""
"""The clause for the parts of words, in languages that compound or inflect more than English does."""
Match: TypeAlias = tuple[int, int, int]
"""A text's index, and two positions in it."""


class Candidates(NamedTuple):
    cues: list[str]
    is_word: Array
    trust: Array
    least_texts: Array


class Negations(NamedTuple):
    """Each holds a text's index with a position."""

    negated: Collection[tuple[int, int]] = ()
    turned_down: Collection[tuple[int, int]] = ()

    @classmethod
    def of(cls, engine: Engine, texts: Sequence[str]) -> "Negations":
        rows = engine.query(_NEGATIONS, texts, sources=True)
        return cls(
            *(
                {(t, at) for at, how, held in rows for t in held if how == kind}
                for kind in ("negated", "turned down")
            )
        )


def word_parts(engine: Engine, texts: Sequence[str]) -> dict[str, list[Match]]:
    """Where `PARTS` finds each of its cues."""
    script = PARTS.replace("found[cue, min(from), min(to)]", "?[cue, from, to]")
    found: dict[str, list[Match]] = defaultdict(list)
    for cue, start, end, held in engine.query(script, texts, sources=True):
        found[cue] += [(text, start, end) for text in held]
    return {cue: sorted(each) for cue, each in found.items()}


def candidates(
    texts: Sequence[Sequence[Word]],
    negations: Negations,
    parts: Mapping[str, Sequence[Match]],
    also: Collection[str],
) -> Candidates:
    """`also` are listed whether or not a text has them."""
    seen = Counter[str]()
    made_of: dict[str, tuple[Word, ...]] = {}
    personal = {word.base for words in texts for word in words if word.personal}
    # A text counts once, however it is punctuated or capitalised.
    for text in {
        tuple(w.base for w in each if w.base[0].isalnum()): at for at, each in enumerate(texts)
    }.values():
        cues = phrases(texts[text])
        negated = (w for at, w in enumerate(texts[text]) if (text, at) in negations.negated and not w.grammar)
        cues |= {NEGATED + word.base: cues[word.base] for word in negated if word.base in cues}
        seen.update(cues.keys())
        made_of |= cues
    least = {cue: 2 if len(words) > 1 or words[0].base in personal else 1 for cue, words in made_of.items()}
    for cue, matches in parts.items():
        words = [
            texts[text][at] for text, at, _ in matches if text < len(texts) and is_spelt(texts[text][at])
        ]
        if words and not any(word.grammar for word in words):
            seen[cue], least[cue] = len(words), 1 + any(word.personal for word in words)
    frequent = sorted((cue for cue in seen if seen[cue] >= least[cue]), key=lambda cue: (-seen[cue], cue))
    chosen = {*frequent[:_MAX_CANDIDATES], *also}
    chosen |= {cue.removeprefix(NEGATED) for cue in chosen}
    listed = sorted(chosen, key=lambda cue: (cue.startswith(NEGATED) or cue in parts, cue))
    of_each = [made_of.get(cue, ()) for cue in listed]
    is_word = np.array([len(words) < 2 for words in of_each], bool)
    is_grammar = [bool(words) and all(word.grammar for word in words) for words in of_each]
    trust = np.where(is_word, 1, _PAIR_TRUST) * np.where(is_grammar, _GRAMMAR_TRUST, 1)
    trust *= np.where([cue.startswith(NEGATED) for cue in listed], _NEGATED_TRUST, 1)
    trust *= np.where([cue in parts for cue in listed], _PART_TRUST, 1)
    return Candidates(listed, is_word, trust, np.array([least.get(cue, 1) for cue in listed]))


def holders(
    vocabulary: Vocabulary,
    cues: Sequence[str],
    texts: Sequence[str],
    negations: Negations,
    parts: Mapping[str, list[Match]],
) -> tuple[Matrix, Array]:
    """Which texts hold which cues; and which cues only repeat an earlier one, as "don't" does "do not"."""
    matches = vocabulary.matches([cue for cue in cues if not cue.startswith(NEGATED)], texts)
    matches.update(parts)
    counted = [
        tuple(each for each in matches[cue.removeprefix(NEGATED)] if each[:2] in negations.negated)
        if cue.startswith(NEGATED)
        else tuple(each for each in matches[cue] if each[:2] not in negations.turned_down)
        for cue in cues
    ]
    held = [sorted({text for text, *_ in each}) for each in counted]
    rows = np.array([text for each in held for text in each], int)
    cells = (np.ones(len(rows), np.float32), rows, np.cumsum([0, *map(len, held)]))
    firsts: dict[tuple[object, ...], int] = {}
    # A part may stand for words that no example has, so it repeats nothing.
    repeats = np.array(
        [cues[at] not in parts and firsts.setdefault(each, at) != at for at, each in enumerate(counted)], bool
    )
    return sparse.csc_array(cells, shape=(len(texts), len(cues))).tocsr(), repeats


def settled(vocabulary: Vocabulary, marked: Sequence[Cue], cues: Sequence[str]) -> list[list[int]]:
    """For each mark, the cues that it holds for: every spelling of its own and, for a ban, the longer ones too."""
    if not marked:
        return []
    inside = vocabulary.matches([each.cue for each in marked], cues)
    return [
        [
            row
            for row in {cues.index(each.cue), *(row for row, *_ in inside[each.cue])}
            if each.mark != PINNED or cues[row].count(" ") == each.cue.count(" ")
        ]
        for each in marked
    ]
