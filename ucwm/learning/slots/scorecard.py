"""Fitting a scorecard for spans: weights by cue, place and label, such that a slot outscores all that overlaps it.

Each token is a softmax over the spans that cover it, with each label, and over being in no slot. A span's score is
the sum of the scores of its sites: its start, its end, each of its tokens, itself as a whole, and its sentence.
So each site is scored once, however many spans share it.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ucwm.learning.scorecard import COMMON, PRUNING, Array, Matrix, best_of_each, descend

PLACES = ("two before", "before", "first", "last", "after", "two after", "inside", "whole", "sentence")
_PENALTY = 0.1
_STEPS = 25
_TOLL = 2
_EDGES_SHARE = 0.4  # As in the rule `candidate`.
_WEIGHTS_FOR_ONE_SLOT = 100  # And more by the square root of the slots.
_USUAL_THRESHOLD = 7
_HIGHEST_SCORE = 60  # Any higher would overflow.


class Texts(NamedTuple):
    """Texts laid end to end, with one empty position after each."""

    room: Array
    """For each position, how many tokens its text has from there on."""
    sentence: Array
    found: Array
    """A row for each cue that is found: its number, and its two positions."""
    slots: Array
    """A row for each: its label's number, and its two positions."""

    def only(self, wanted: Array) -> "Texts":
        """The texts at whose positions `wanted` is true."""
        moved = np.cumsum(wanted) - 1
        found, slots = (each[wanted[each[:, 1]]] for each in (self.found, self.slots))
        found, slots = (np.column_stack([each[:, 0], moved[each[:, 1:]]]) for each in (found, slots))
        return Texts(
            self.room[wanted], np.unique(self.sentence[wanted], return_inverse=True)[1], found, slots
        )


class Limits(NamedTuple):
    """A feature is a cue in a place: the place's number times the number of cues, plus the cue's."""

    longest: Array
    """For each label, how many tokens it may have. The labels are in falling order of this."""
    trust: Array
    """For each feature, how freely its weights may grow. At 0 it has none."""
    may_oppose: Array
    """For each feature, whether it may count against labels that never have it."""
    pinned: Matrix
    closed: Matrix
    budget: Array
    """For each label, the most weights to learn, besides those of its lengths."""
    affordable: Callable[[Array], Array]
    """Given what each cue is worth, which to keep."""


class Card(NamedTuple):
    weights: Matrix
    """By feature and label."""
    lengths: Array
    """By a length less one, and label."""
    threshold: float


class Sites:
    def __init__(self, texts: Texts, longest: Array, features: int) -> None:
        self.texts, self.size = texts, len(texts.room)
        self.labels = [int((longest >= length).sum()) for length in range(1, longest[0] + 1)]
        """For each length, how many of the labels may have it."""
        (cue, start, end), size = texts.found.T, self.size
        spans, whole = np.unique((end - start - 1) * size + start, return_inverse=True)
        is_inside = texts.room > 0
        sites = {
            "two before": (end + 1, is_inside[end]),
            "before": (end, True),
            "first": (start, True),
            "last": (size + end, True),
            "after": (size + start, True),
            "two after": (size + start - 1, is_inside[start - 1]),
            "inside": (2 * size + start, True),
            "whole": (3 * size + whole, True),
            "sentence": (3 * size + len(spans) + texts.sentence[start], True),
        }
        kept = [np.broadcast_to(sites[place][1], cue.shape) for place in PLACES]
        rows = np.concatenate([sites[place][0][each] for place, each in zip(PLACES, kept, strict=True)])
        columns = np.concatenate([at * features // len(PLACES) + cue[each] for at, each in enumerate(kept)])
        self._bounds = [size, 2 * size, 3 * size, 3 * size + len(spans)]
        shape = (self._bounds[-1] + texts.sentence[-1] + 1, features)
        self.features = sparse.csc_array((np.ones(len(rows), np.float32), (rows, columns)), shape=shape)
        by_length = [np.flatnonzero(spans // size == each) for each in range(len(self.labels))]
        self._wholes = [(spans[each] % size, each) for each in by_length]
        self._sentences = np.flatnonzero(np.diff(texts.sentence, prepend=-1))

    def scores(self, sites: Array, lengths: Array) -> list[Array]:
        """For each length, the score of each label at each start, given the scores of the sites."""
        opening, closing, inside, whole, topic = np.split(sites, self._bounds)
        opening = opening + topic[self.texts.sentence]
        running, closing, inside = (np.ascontiguousarray(each.T) for each in (opening, closing, inside))
        scores = []
        for length, (labels, (starts, rows)) in enumerate(zip(self.labels, self._wholes, strict=True), 1):
            running = running[:labels, : self.size - length] + inside[:labels, length - 1 : -1]
            scores.append(running + closing[:labels, length:] + lengths[length - 1, :labels, None])
            scores[-1][:, starts] += whole[rows, :labels].T
        return scores

    def totals(self, values: list[Array]) -> tuple[Array, Array]:
        """The other way: for each site and each length, the sum of the `values` of the spans that have it."""
        opening, closing, inside = np.zeros((3, self.labels[0], self.size), np.float32)
        whole = np.zeros((self._bounds[3] - self._bounds[2], self.labels[0]), np.float32)
        lengths = np.zeros((len(values), self.labels[0]))
        for length in range(len(values), 0, -1):
            each, labels, (starts, rows) = (
                values[length - 1],
                self.labels[length - 1],
                self._wholes[length - 1],
            )
            opening[:labels, :-length] += each
            closing[:labels, length:] += each
            inside[:labels, length - 1 :] += opening[:labels, : self.size - length + 1]
            whole[rows, :labels], lengths[length - 1, :labels] = each[:, starts].T, each.sum(axis=1)
        topic = np.add.reduceat(opening, self._sentences, axis=1)
        return np.concatenate([opening.T, closing.T, inside.T, whole, topic.T]), lengths

    def spans(self, card: Card, least: float) -> list[tuple[float, int, int, int]]:
        """As the extractor would find them at the threshold `least`: each one's score, label and positions."""
        sites = (self.features @ card.weights).toarray().round(3)
        opening, closing, _, whole, _ = np.split(sites, self._bounds)
        found: list[tuple[float, int, int, int]] = []
        for length, scores in enumerate(self.scores(sites, card.lengths), 1):
            label, start = np.nonzero((scores.round(3) >= least) & (self.texts.room[:-length] >= length))
            starts, rows = self._wholes[length - 1]
            is_cue = np.zeros(scores.shape, bool)
            is_cue[:, starts] = whole[rows, : len(scores)].T > 0
            first, last = opening[start, label], closing[start + length, label]
            edges = (
                (first > 0)
                & (last > 0)
                & (first + last + card.lengths[length - 1, label] > _EDGES_SHARE * least)
            )
            label, start = (each[edges | is_cue[label, start]] for each in (label, start))
            found += zip(scores[label, start].round(3), start + length, start, label, strict=True)
        covered, best = np.zeros(self.size, bool), []
        for score, end, begin, kind in sorted(found, reverse=True):
            best += [] if covered[begin:end].any() else [(score, kind, begin, end)]
            covered[begin:end] = True
        return best


def fit(texts: Texts, limits: Limits) -> Card:
    """Weights are fitted, the least useful are dropped, and the rest are fitted again."""
    sites = Sites(texts, limits.longest, len(limits.trust))
    loss, seen = _Loss(sites, limits), sites.features.sum(axis=0)
    possible = (loss.evidence > 0) | (limits.may_oppose & (seen >= COMMON))[:, None]
    possible[limits.trust == 0] = possible[limits.closed.nonzero()] = False
    features, labels = np.nonzero(possible)
    weights, worth = loss.minimise(features, labels, np.zeros(len(features)), 2 * _STEPS)
    cues = len(limits.trust) // len(PLACES)
    affordable = limits.affordable(np.bincount(features % cues, worth * (worth > np.median(worth)), cues))
    total = _WEIGHTS_FOR_ONE_SLOT * np.sqrt(len(texts.slots))
    for multiple in PRUNING:
        # Each weight on a common cue is one more row in most queries, so it must be worth that much more.
        net = worth - _TOLL * np.median(worth) * seen[features] / (texts.room == 0).sum()
        kept = best_of_each(
            labels, np.where(affordable[features % cues], net, -np.inf), multiple * limits.budget
        )
        kept = kept[affordable[features[kept] % cues]]
        kept = kept[np.argsort(-net[kept], kind="stable")][: int(multiple * total)]
        features, labels = features[kept], labels[kept]
        weights, worth = loss.minimise(features, labels, weights[kept], _STEPS)
    learnt = sparse.csr_array((weights.round(1), (features, labels)), shape=limits.pinned.shape)
    learnt.eliminate_zeros()
    return Card(learnt, loss.lengths(loss.constants).round(1), round(-loss.constants[-1], 1))


class _Loss:
    """After the cues' weights come the constants: one for each length and label, for each label, and for all."""

    def __init__(self, sites: Sites, limits: Limits) -> None:
        self._sites, self._limits, room = sites, limits, sites.texts.room
        self._given = (sites.features @ limits.pinned).toarray()
        self._fits = [room[:-length] >= length for length in range(1, len(sites.labels) + 1)]
        self._shares = (room > 0).astype(np.float32)  # A slot counts once, however many tokens it has.
        label, start, end = sites.texts.slots.T
        is_short = end - start <= limits.longest[label]
        for first, last, counts in zip(start, end, is_short, strict=True):
            self._shares[first:last] = counts / (last - first)
        of_length = [is_short & (end - start == length) for length in range(1, len(sites.labels) + 1)]
        self._right = [(label[each], start[each]) for each in of_length]
        marks = [np.zeros((labels, sites.size - n), np.float32) for n, labels in enumerate(sites.labels, 1)]
        for each, right in zip(marks, self._right, strict=True):
            each[right] = 1
        self.evidence = (sites.features.T @ sparse.csr_array(sites.totals(marks)[0])).toarray()
        self.constants = np.append(np.zeros((len(sites.labels) + 1) * sites.labels[0]), -_USUAL_THRESHOLD)

    def lengths(self, constants: Array) -> Array:
        by_label = constants[:-1].reshape(-1, self._sites.labels[0])
        return np.asarray(by_label[:-1] + by_label[-1])

    def minimise(self, features: Array, labels: Array, start: Array, steps: int) -> tuple[Array, Array]:
        """The best weights for these features and labels, and roughly what dropping each would cost."""
        used, rows = np.unique(features, return_inverse=True)
        by_feature = self._sites.features[:, used].T
        by_site, count = by_feature.T.tocsr(), len(features)
        table = np.zeros((len(used), self._sites.labels[0]), np.float32)
        penalty = _PENALTY / np.concatenate([self._limits.trust[features], np.ones(len(self.constants))]) ** 2
        start = np.concatenate([start, self.constants])
        centre = np.append(np.zeros(len(start) - 1), -_USUAL_THRESHOLD)

        def chances(weights: Array) -> tuple[list[Array], float]:
            table[rows, labels] = weights[:count]
            lengths = (self.lengths(weights[count:]) + weights[-1]).astype(np.float32)
            return self._chances(self._sites.scores(by_site @ table + self._given, lengths))

        def totals(values: list[Array]) -> Array:
            sites, lengths = self._sites.totals(values)
            parts = [
                (by_feature @ sites)[rows, labels],
                lengths.ravel(),
                lengths.sum(axis=0),
                [lengths.sum()],
            ]
            return np.asarray(np.concatenate(parts))

        def curvature(weights: Array) -> Array:
            spreads = [each * np.maximum(1 - each, 0.1) for each in chances(weights)[0]]
            return np.asarray(penalty + totals(spreads))

        def loss(weights: Array) -> tuple[float, Array]:
            (errors, cost), pull = chances(weights), penalty * (weights - centre)
            for each, right in zip(errors, self._right, strict=True):
                each[right] -= 1
            return cost + pull @ (weights - centre) / 2, totals(errors) + pull

        evidence = np.pad(self.evidence[features, labels], (0, len(self.constants)))
        best = descend(loss, start, (curvature(0.7 * start) + 0.1 * evidence) ** -0.5, steps)
        self.constants = best[count:]
        return best[:count], (best**2 * np.sqrt(penalty * curvature(0.8 * best)))[:count]

    def _chances(self, scores: list[Array]) -> tuple[list[Array], float]:
        """Each span's chance, summed over its tokens; and the cross-entropy. It overwrites `scores`."""
        right = sum(each[at].sum(dtype=float) for each, at in zip(scores, self._right, strict=True))
        size = self._sites.size
        rivals, as_long = np.ones(size), np.zeros(size)
        for length in range(len(scores), 0, -1):
            odds = scores[length - 1]
            np.exp(np.minimum(odds, _HIGHEST_SCORE, out=odds), out=odds)
            as_long[:-length] += odds.sum(axis=0) * self._fits[length - 1]
            rivals[length - 1 :] += as_long[: size - length + 1]
        parts, running = (self._shares / rivals).astype(np.float32), np.zeros(size, np.float32)
        for length, (odds, fits) in enumerate(zip(scores, self._fits, strict=True), 1):
            running = running[: size - length] + parts[length - 1 : -1]
            odds *= running * fits
        return scores, float(self._shares @ np.log(rivals) - right)
