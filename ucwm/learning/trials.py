"""Choosing the settings and the threshold, on texts that each trial's scorecard has not seen."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ucwm.learning.scorecard import Array, Matrix

_FOLDS = 5
_ENOUGH_HELD_OUT = 1500
_LEAST_THRESHOLD = 0.1
_RIGHT_ANSWERS_LOST = 0.005
_BACKGROUND_REFUSED = 0.99
_MOST_LOST_TO_BACKGROUND = 0.02
_ALSO_LOST = 2  # Or among few examples, the weakest alone would set the threshold.
_FEW_LABELS = 15  # More labels cover more of what people will say, so less is given up to refuse the rest.


class Trial(NamedTuple):
    truth: Matrix
    """The labels of each held-out text."""
    sums: Matrix
    """The sums of those that it would be given, were there no threshold."""
    stray: Array
    """The highest sum of each held-out text of the background."""

    def answers(self, threshold: float) -> Matrix:
        return self.sums >= threshold

    def threshold(self) -> float:
        """With examples of "none" or several labels, the one of best F1. Otherwise, the highest that keeps nearly
        every right answer. It is raised to refuse the background, if that loses few more."""
        given, right = (np.sort(each.data) for each in (self.sums, self.sums * self.truth))
        if not len(right := right[right >= _LEAST_THRESHOLD]):
            return _LEAST_THRESHOLD
        least = right[int(_RIGHT_ANSWERS_LOST * len(right))]
        if (self.truth.sum(axis=1) != 1).any():
            tried = np.arange(1, round(10 * right[-1]) + 1) / 10
            caught, answered = (len(each) - np.searchsorted(each, tried) for each in (right, given))
            f1 = caught / (answered + self.truth.sum())
            best = tried[f1 == f1.max()]
            return float(best[len(best) // 2])
        if len(self.stray):
            wanted = np.quantile(self.stray, _BACKGROUND_REFUSED, method="lower") + 0.1
            lost = max(
                _MOST_LOST_TO_BACKGROUND * min(1, _FEW_LABELS / self.sums.shape[1]), _RIGHT_ANSWERS_LOST
            )
            least = min(wanted, right[min(int(lost * len(right)) + _ALSO_LOST, len(right) // 5)])
        return round(max(float(least), _LEAST_THRESHOLD), 1)


def folds(groups: Array) -> Iterator[tuple[Array, Array]]:
    """Rows to learn from, and rows to hold out: a fifth of each group's. A group's only row is never held out."""
    shuffled = np.random.default_rng(0).permutation(len(groups))
    order = shuffled[np.argsort(groups[shuffled], kind="stable")]
    fold = np.argsort(order) % _FOLDS
    fold[np.bincount(groups)[groups] == 1] = -1
    for each in range(_FOLDS):
        if (fold == each).any() and ((fold >= 0) & (fold < each)).sum() < _ENOUGH_HELD_OUT:
            yield np.flatnonzero(fold != each), np.flatnonzero(fold == each)


def tried(weights: Matrix, found: Matrix, truth: Matrix, background: Matrix, several: bool) -> Trial:
    sums, stray = ((each @ weights).toarray().round(6).clip(0) for each in (found, background))
    if not several:
        sums *= np.arange(sums.shape[1]) == sums.argmax(axis=1)[:, None]
    return Trial(truth, sparse.csr_array(sums), stray.max(axis=1))


def joined(trials: Sequence[Trial]) -> Trial:
    truth, sums, stray = zip(*trials, strict=True)
    return Trial(sparse.vstack(truth, "csr"), sparse.vstack(sums, "csr"), np.concatenate(stray))


def best_of(trials: Sequence[Trial]) -> int:
    """The first trial, unless another beats it by more than chance would."""
    usual, *_ = rights = [
        (each.answers(each.threshold()) != (each.truth > 0)).sum(axis=1) == 0 for each in trials
    ]
    return int(np.argmax([right.sum() - np.sqrt((right != usual).sum()) for right in rights]))
