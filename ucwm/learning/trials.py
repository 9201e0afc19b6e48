"""Choosing the settings and the threshold, on texts that each trial's scorecard has not seen."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ucwm.learning.scorecard import Array, Matrix

_FOLDS = 5
_ENOUGH_HELD_OUT = 1500
_RIGHT_ANSWERS_LOST = 0.005
_LEAST_THRESHOLD = 0.1


class Trial(NamedTuple):
    """For each held-out text: its label, the label with the highest sum, and that sum."""

    truth: Array
    best: Array
    score: Array

    def answers(self, threshold: float, none: int) -> Array:
        return np.where(self.score >= threshold, self.best, none)

    def threshold(self, none: int) -> float:
        """With examples of "none", the one of best F1. Without, the highest that keeps nearly every right answer."""
        right = np.sort(self.score[(self.best == self.truth) & (self.score >= _LEAST_THRESHOLD)])
        if not len(right):
            return _LEAST_THRESHOLD
        if none not in self.truth:
            return float(right[int(_RIGHT_ANSWERS_LOST * len(right))])
        tried = np.arange(1, round(10 * right[-1]) + 1) / 10
        caught, answered = (len(each) - np.searchsorted(each, tried) for each in (right, np.sort(self.score)))
        f1 = caught / (answered + (self.truth != none).sum())
        best = tried[f1 == f1.max()]
        return float(best[len(best) // 2])


def folds(labels: Array) -> Iterator[tuple[Array, Array]]:
    """Rows to learn from, and rows to hold out: a fifth of each label's. A label's only example is never held out."""
    shuffled = np.random.default_rng(0).permutation(len(labels))
    order = shuffled[np.argsort(labels[shuffled], kind="stable")]
    fold = np.argsort(order) % _FOLDS
    fold[np.bincount(labels)[labels] == 1] = -1
    for each in range(_FOLDS):
        if (fold == each).any() and ((fold >= 0) & (fold < each)).sum() < _ENOUGH_HELD_OUT:
            yield np.flatnonzero(fold != each), np.flatnonzero(fold == each)


def tried(weights: Matrix, found: Matrix, truth: Array) -> Trial:
    sums = (found @ weights).toarray().round(6)
    return Trial(truth, sums.argmax(axis=1), sums.max(axis=1))


def joined(trials: Sequence[Trial]) -> Trial:
    return Trial(*map(np.concatenate, zip(*trials, strict=True)))


def best_of(trials: Sequence[Trial], none: int) -> int:
    """The first trial, unless another beats it by more than chance would."""
    usual, *_ = rights = [each.answers(each.threshold(none), none) == each.truth for each in trials]
    return int(np.argmax([right.sum() - np.sqrt((right != usual).sum()) for right in rights]))
