"""From texts with slots to cues and a threshold: trials on held-out texts, and then a fit to all of them."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse

from ucwm.errors import InputError
from ucwm.evaluation.figures import ClassifierScore
from ucwm.evaluation.labels import label_key
from ucwm.learning.course import Outcome, Progress
from ucwm.learning.cue_table import PINNED, Cue
from ucwm.learning.cues import settled
from ucwm.learning.material import Row
from ucwm.learning.scorecard import Array, Matrix
from ucwm.learning.slots.kinds import ENDING, Kind, is_kind
from ucwm.learning.slots.scorecard import PLACES, Card, Limits, Sites, Texts, fit
from ucwm.learning.words import Vocabulary, Word, can_be_cue, joined

_MAX_SLOT_TOKENS = 30
_LENGTH = "length"
_MAX_SCORES = 150_000_000
_FOLDS, _ENOUGH_HELD_OUT = 5, 400
_LOWERINGS = np.arange(0, 31) / 10
_USUAL_LOWERING = 1.3
_MAX_KINDS = 12
_TRUST = {"two before": 0.7, "two after": 0.7, "sentence": 0.5}
_ENDING_TRUST = 0.5
_OF_ONE_WORD = ("two before", "two after", "inside", "sentence")

Occurrence = tuple[str, int, int, int]
"""A cue or a label, with a text's index and two positions in it."""


def positioned(row: Row, words: Sequence[Word]) -> list[tuple[str, int, int]]:
    """The row's slots, in tokens."""
    starts, ends = ({getattr(word, side): at for at, word in enumerate(words)} for side in ("start", "end"))
    for start, end, _ in row.slots:
        if start not in starts or end not in ends:
            raise InputError(f"the span {start}-{end} cuts a word")
    return [(label, starts[start], ends[end] + 1) for start, end, label in row.slots]


class SlotCourse:
    def __init__(
        self, rows: Sequence[Row], words: Sequence[Sequence[Word]], vocabulary: Vocabulary, kinds: Sequence[Kind],
        found_kinds: Iterable[Occurrence], marked: Sequence[Cue], max_cues: int | None,
    ) -> None:  # fmt: skip
        slots = [(n, text, a, b) for text, row in enumerate(rows) for n, a, b in positioned(row, words[text])]
        longest = _longest(slots)
        self._labels, self._kinds, self._marked = list(longest), kinds, marked
        if (excess := sum(map(len, words)) * sum(longest.values()) / _MAX_SCORES) > 1:
            raise InputError(
                f"the limit is about {int(len(rows) / excess):,} such texts with these slots; take a sample"
            )
        for each in (each for each in marked if each.place not in ("", _LENGTH, *PLACES)):
            places = f"{', '.join(PLACES)} or {_LENGTH}"
            raise InputError(f"the cue {each.cue!r} has the place {each.place!r}; write {places}")

        found = {each for each in found_kinds if 0 <= each[2] < each[3] <= len(words[each[1]])}
        listed = _phrases(words, slots) | {each.cue for each in marked if each.place != _LENGTH}
        self._cues = sorted(listed | _usable(found, words))
        self._worded = {cue for cue in listed if not is_kind(cue)}
        matches = vocabulary.matches(sorted(self._worded), [row.text for row in rows])
        found |= {(cue, *each) for cue in self._worded for each in matches[cue]}
        self._text = np.repeat(np.arange(len(rows)), [len(each) + 1 for each in words])
        self._texts = _end_to_end(words, _numbered(sorted(found), self._cues), _numbered(slots, self._labels))

        # Of two spellings of one cue, only the first is weighed.
        firsts = {tuple(matches[cue]): cue for cue in sorted(self._worded, reverse=True)}
        repeats = self._worded.difference(firsts.values())
        trust = [0 if cue in repeats else self._trust(cue, place) for place in PLACES for cue in self._cues]
        may_oppose = np.tile([self._is_one(cue) and cue[0] != ENDING for cue in self._cues], len(PLACES))
        pinned, closed = self._marks(vocabulary)
        lengths = np.array([*longest.values()])
        budget = np.maximum((max_cues or np.inf) - (pinned != 0).sum(axis=0) - lengths, 1)
        self._limits = Limits(lengths, np.array(trust), may_oppose, pinned, closed, budget, self._affordable)

    def run(self, progress: Progress) -> Outcome:
        count = self._text[-1] + 1
        fold = (np.random.default_rng(0).permutation(count) % _FOLDS)[self._text]
        trials = min(-(-_ENOUGH_HELD_OUT * _FOLDS // count), _FOLDS, count)
        truth: set[tuple[int, ...]] = set()
        answers: dict[tuple[int, ...], float] = {}
        for number in range(trials):
            progress("Trying slots on held-out texts", number, trials)
            if len((rest := self._texts.only(fold != number)).slots):
                card, held = fit(rest, self._limits), self._texts.only(fold == number)
                card = card._replace(weights=card.weights + self._limits.pinned)
                sites = Sites(held, self._limits.longest, len(self._limits.trust))
                spans = sites.spans(card, card.threshold - _LOWERINGS[-1])
                truth |= {(number, *each) for each in held.slots}
                answers |= {(number, *span): card.threshold - score for score, *span in spans}
        lowering = _best_lowering(truth, answers)
        progress("Learning slots from every example", 0, 1)
        card = fit(self._texts, self._limits)
        given = {span for span, short in answers.items() if short <= lowering}
        return Outcome(self._rows(card), round(card.threshold - lowering, 1), self._score(truth, given))

    def _rows(self, card: Card) -> list[Cue]:
        learnt, count = card.weights.tocoo(), len(self._cues)
        cues = [
            Cue(
                self._labels[label],
                self._cues[at % count],
                round(float(weight), 1),
                place=PLACES[at // count],
            )
            for at, label, weight in zip(*learnt.coords, learnt.data, strict=True)
        ]
        marked = {(label_key(each.label), each.cue) for each in self._marked if each.place == _LENGTH}
        return cues + [
            Cue(name, str(length), float(card.lengths[length - 1, label]) + 0, place=_LENGTH)
            for label, name in enumerate(self._labels)
            for length in range(1, self._limits.longest[label] + 1)
            if marked.isdisjoint((each, str(length)) for each in ("", label_key(name)))
        ]

    def _is_one(self, cue: str) -> bool:
        return cue not in self._worded or " " not in cue

    def _trust(self, cue: str, place: str) -> float:
        if place == "sentence" or cue.startswith("<intent "):
            is_word = cue in self._worded and " " not in cue
            return _TRUST[place] if place == "sentence" and (is_word or cue.startswith("<intent ")) else 0
        if place in _OF_ONE_WORD and not self._is_one(cue):
            return 0
        return _TRUST.get(place, 1) * (1 if cue in self._worded or cue[0] != ENDING else _ENDING_TRUST)

    def _affordable(self, worth: Array) -> Array:
        """Only the best of the shipped kinds are kept."""
        of_kinds = [(at, cue) for at, cue in enumerate(self._cues) if cue not in self._worded]
        members = [
            [at for at, cue in of_kinds if cue.startswith(kind.cue)]
            for kind in self._kinds
            if not kind.is_own
        ]
        kept = np.ones(len(worth), bool)
        for each in sorted(members, key=lambda each: -worth[each].sum())[_MAX_KINDS:]:
            kept[each] = False
        return kept

    def _marks(self, vocabulary: Vocabulary) -> tuple[Matrix, Matrix]:
        """The pinned weights, and where none may be learnt."""
        count, labels = len(self._cues), {label_key(label): at for at, label in enumerate(self._labels)}
        pinned, closed = (
            sparse.lil_array((len(PLACES) * count, len(labels)), dtype=np.float32) for _ in range(2)
        )
        marked = [
            each for each in self._marked if each.place != _LENGTH and label_key(each.label) in ("", *labels)
        ]
        for each, holding in zip(marked, settled(vocabulary, marked, self._cues), strict=True):
            places = [PLACES.index(each.place)] if each.place else range(len(PLACES))
            columns = [labels[label_key(each.label)]] if each.label else [*labels.values()]
            holding = [at for at in holding if self._cues[at] in self._worded or self._cues[at] == each.cue]
            closed[np.ix_([place * count + cue for place in places for cue in holding], columns)] = 1
            if each.mark == PINNED:
                pinned[places[0] * count + self._cues.index(each.cue), columns[0]] = each.weight
        return pinned.tocsr(), closed.tocsr()

    def _score(self, truth: set[tuple[int, ...]], given: set[tuple[int, ...]]) -> ClassifierScore:
        """Each span that is a slot or is found counts as a text would."""
        sides = [
            {(fold, *span): self._labels[label] for fold, label, *span in each} for each in (truth, given)
        ]
        return ClassifierScore.of(Counter((sides[0].get(at), sides[1].get(at)) for at in sides[0] | sides[1]))


def _longest(slots: Sequence[Occurrence]) -> dict[str, int]:
    """For each label, how many tokens it may have: one more than nearly all of its slots. The longest come first."""
    lengths: dict[str, list[int]] = {}
    for label, _, start, end in slots:
        lengths.setdefault(label, []).append(end - start)
    most = {
        n: min(int(np.quantile(each, 0.995, method="higher")) + 1, _MAX_SLOT_TOKENS)
        for n, each in lengths.items()
    }
    return dict(sorted(most.items(), key=lambda each: (-each[1], each[0])))


def _phrases(words: Sequence[Sequence[Word]], slots: Sequence[Occurrence]) -> set[str]:
    """The words, the pairs that two texts have, and the slots. A name outside any slot needs two texts too."""
    seen, found = Counter[str](), set[str]()
    for each in words:
        runs = (each[at : at + size] for size in (1, 2) for at in range(len(each) + 1 - size))
        seen.update({joined(run) for run in runs if all(map(can_be_cue, run))})
        found.update(word.base for word in each if can_be_cue(word) and not word.personal)
    for _, text, start, end in slots:
        run = words[text][start:end]
        found.update(word.base for word in run if can_be_cue(word))
        found.update([joined(run)] if all(map(can_be_cue, run)) and len(run) <= _MAX_SLOT_TOKENS else [])
    return found | {cue for cue, count in seen.items() if count > 1}


def _usable(found: Iterable[Occurrence], words: Sequence[Sequence[Word]]) -> set[str]:
    """A cue that is made from a word, as an ending is, must come of three words that are not hidden."""
    seen = Counter[str]()
    for cue, text, start, end in found:
        seen[cue] += 3 if cue.startswith("<") else not any(word.hidden for word in words[text][start:end])
    return {cue for cue, count in seen.items() if count >= 3 and cue}


def _numbered(occurrences: Sequence[Occurrence], names: Sequence[str]) -> Array:
    numbers = {name: at for at, name in enumerate(names)}
    return np.array([(numbers[name], *rest) for name, *rest in occurrences if name in numbers], int).reshape(
        -1, 4
    )


def _end_to_end(words: Sequence[Sequence[Word]], found: Array, slots: Array) -> Texts:
    starts = np.cumsum([0, *(len(each) + 1 for each in words)])
    room = np.concatenate([np.arange(len(each), -1, -1) for each in words])
    sentences = [
        start + word.sentence
        for start, each in zip(starts, words, strict=False)
        for word in (*each, each[-1])
    ]
    found, slots = (
        np.column_stack([each[:, 0], each[:, 2:] + starts[each[:, 1:2]]]) for each in (found, slots)
    )
    return Texts(room, np.unique(sentences, return_inverse=True)[1], found, slots)


def _best_lowering(truth: set[tuple[int, ...]], answers: dict[tuple[int, ...], float]) -> float:
    """By how much to lower the fitted threshold: the usual amount, unless another has a clearly higher F1."""
    short, is_right = np.array([*answers.values()]), np.array([each in truth for each in answers], bool)
    f1 = [
        2 * (is_right & (short <= each)).sum() / max((short <= each).sum() + len(truth), 1)
        for each in _LOWERINGS
    ]
    return float(_LOWERINGS[np.argmax(f1 - 0.005 * abs(_LOWERINGS - _USUAL_LOWERING))])
