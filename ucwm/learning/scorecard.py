"""Fitting a scorecard: a weight for a few cues of each label, such that the right labels' sums are the highest.

It is a softmax model over the cues that a text holds or, for several labels, a logistic one for each. The last column
of the targets is "none of these", which has no cues, only a constant. Weights are fitted, the least useful are
dropped, and the rest are fitted again.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse, special

Array: TypeAlias = NDArray[Any]
Matrix: TypeAlias = sparse.csr_array

PRUNING = (4, 2, 1.4, 1)
"""How many cues each round leaves, as a multiple of the number asked for."""
COMMON = 25
"""A word in this many texts may also count against labels that never have it."""
_STEPS = 30
_LEAST_CONSTANT = 0.5
_TOLL_A_LABEL, _MAX_TOLL = 0.2, 20
_RIVALS = 16  # A text is weighed for only so many labels, or time would grow with texts times labels.
_TEXTS_AT_ONCE = 4_096


class Settings(NamedTuple):
    penalty: float
    """How hard weights are pulled toward 0."""
    margin: float
    """By how much the right label should win."""
    several: bool = False


class Lessons(NamedTuple):
    """Each has a row for each text."""

    found: Matrix
    """Which cues it holds."""
    targets: Matrix
    shares: Array
    """How much it counts."""


@dataclass(frozen=True)
class Limits:
    """What may be learnt. Each array has a row for each cue."""

    is_word: Array
    trust: Array
    """How freely its weights may grow."""
    least_texts: Array
    """In how many texts it must be seen."""
    needs: Array
    """The cue without which it would not be looked for: its plain form if it is negated, and otherwise itself."""
    pinned: Matrix
    """Weights that stay as they are."""
    closed: Matrix
    """For which labels it gets no weight: it is banned, or pinned."""
    budget: Array
    """For each label, how many weights to learn."""


def fit(lessons: Lessons, limits: Limits, settings: Settings) -> Matrix:
    """The weights, by cue and label, in tenths."""
    found, targets, _ = lessons
    seen, texts = found.sum(axis=0), found.shape[0]
    rarity = (np.log(texts / np.maximum(seen, 1)) + 1) / 5
    evidence = (found.T @ targets).tocsr()
    enough = sparse.diags_array(np.where(limits.is_word, 1 / 0.5, 1 / 1.2)) @ evidence >= 1
    possible = (
        enough[:, :-1].toarray() | enough[:, -1:].toarray() | (limits.is_word & (seen >= COMMON))[:, None]
    )
    possible[seen < limits.least_texts] = False
    possible[limits.closed.nonzero()] = False
    cues, labels = np.nonzero(possible)

    loss = _Loss(lessons, limits.pinned, settings, settings.penalty / (limits.trust * rarity) ** 2)
    sizes = np.maximum(targets[:, :-1].sum(axis=0), 1)
    guess = sparse.diags_array(rarity**2) @ evidence[:, :-1].sqrt() @ sparse.diags_array(sizes**-0.5)
    cues, labels, weights, worth = loss.minimise(cues, labels, np.zeros(len(cues)), guess)
    for multiple in PRUNING:
        # Each weight on a common word is one more row in most proofs, so it must be worth that much more.
        toll = min(len(limits.budget) * _TOLL_A_LABEL, _MAX_TOLL) * seen[cues] / texts
        toll *= not settings.several  # There it costs accuracy.
        net = worth - toll * np.median(worth) if len(cues) else worth
        kept = best_of_each(labels, net, multiple * limits.budget)
        kept = kept[np.isin(limits.needs[cues[kept]], [*cues[kept], *limits.pinned.nonzero()[0]])]
        if len(kept) < len(cues):
            guess = sparse.csr_array((weights[kept], (cues[kept], labels[kept])), shape=limits.pinned.shape)
            cues, labels, weights, worth = loss.minimise(cues[kept], labels[kept], weights[kept], guess)
    learnt = sparse.csr_array((weights.round(1), (cues, labels)), shape=limits.pinned.shape)
    learnt.eliminate_zeros()
    return learnt


def best_of_each(labels: Array, worth: Array, counts: Array) -> Array:
    """The indexes of each label's weights of most `worth`, up to its count."""
    order = np.lexsort((-worth, labels))
    rank = np.arange(len(order)) - np.searchsorted(labels[order], labels[order])
    return np.asarray(order[rank < counts[labels[order]]])


def descend(
    loss: Callable[[Array], tuple[float, Array]],
    start: Array,
    unit: Array,
    steps: int,
    floor: Array | float = -np.inf,
) -> Array:
    """Toward the least `loss`, which gives its slope too. It curves about equally along a `unit` of each weight."""

    def scaled(point: Array) -> tuple[float, Array]:
        value, slope = loss(point * unit)
        return value, slope * unit

    bounds = optimize.Bounds(floor / unit) if np.isfinite(floor).any() else None
    search = {"method": "L-BFGS-B", "bounds": bounds, "options": {"maxiter": steps, "maxcor": 5}}
    return np.asarray(unit * optimize.minimize(scaled, start / unit, jac=True, **search).x)


class _Loss:
    """Cross-entropy, in which a long text is no surer than a short one."""

    def __init__(self, lessons: Lessons, pinned: Matrix, settings: Settings, penalty: Array) -> None:
        length = (lessons.found.sum(axis=1) + 1) ** -0.5
        self._scale = (length / length.mean()).astype(np.float32)
        self._found = (sparse.diags_array(self._scale) @ lessons.found).tocsr()
        self._targets, self._shares = lessons.targets, lessons.shares[:, None].astype(np.float32)
        self._pinned, self._settings, self._penalty = pinned, settings, penalty
        self._constant = _LEAST_CONSTANT

    def minimise(
        self, cues: Array, labels: Array, start: Array, guess: Matrix
    ) -> tuple[Array, Array, Array, Array]:
        """Those of the cues and labels that can matter, their best weights, and about what dropping each would cost."""
        rivals, targets, given = self._rivals(guess + self._pinned)
        by_weight = self._votes(cues, labels, rivals)
        used = np.flatnonzero(np.diff(by_weight.indptr))
        by_weight, penalty, shares = by_weight[used], self._penalty[cues[used]], self._shares
        squares, by_rival = by_weight.power(2), by_weight.T.tocsr()

        def judged(weights: Array) -> tuple[Array, Array]:
            """Each label's chance in each text, and what that costs."""
            sums = (by_rival @ weights[:-1].astype(np.float32)).reshape(rivals.shape)
            none = np.float32(weights[-1]) * self._scale[:, None]
            if self._settings.several:
                sums += given[:, :-1] - none
                return special.expit(sums), np.logaddexp(0, sums) - targets[:, :-1] * sums
            logs = special.log_softmax(np.hstack([sums, none]) + given, axis=1)
            return np.exp(logs[:, :-1]), -logs * targets

        def loss(weights: Array) -> tuple[float, Array]:
            (chances, costs), pull = judged(weights), penalty * weights[:-1]
            errors = (chances - targets[:, :-1]) * shares
            lift = -self._scale @ errors.sum(axis=1)
            value = pull @ weights[:-1] / 2 + (costs * shares).sum(dtype=float)
            return value, np.append(by_weight @ errors.ravel() + pull, lift)

        unit = penalty + 0.02 * (squares @ np.repeat(shares, rivals.shape[1])) ** 0.8
        unit = np.append(unit, 0.02 * shares.sum()) ** -0.5
        floor = np.append(np.full(len(used), -np.inf), _LEAST_CONSTANT)
        best = descend(loss, np.append(start[used], self._constant), unit, _STEPS, floor)
        self._constant = best[-1]
        doubt = judged(0.7 * best)[0]  # Less sure than the fit, which has seen these texts.
        curvature = squares @ (doubt * (1 - doubt) * shares).ravel() + penalty
        return cues[used], labels[used], best[:-1], best[:-1] ** 2 * curvature

    def _rivals(self, weights: Matrix) -> tuple[Array, Array, Array]:
        """Each text's own labels and those that tempt it most; then, with "none" after them, its targets and the
        sums that are not to be learnt."""
        count = min(weights.shape[1], _RIVALS * (1 + 2 * self._settings.several))
        chosen, targets, pinned = [], [], []
        for start in range(0, self._found.shape[0], _TEXTS_AT_ONCE):
            found, wanted = (each[start : start + _TEXTS_AT_ONCE] for each in (self._found, self._targets))
            wanted = wanted.toarray()
            chosen.append(
                np.argpartition(-(found @ weights + 1e3 * wanted[:, :-1]), count - 1, axis=1)[:, :count]
            )
            targets.append(np.hstack([np.take_along_axis(wanted, chosen[-1], 1), wanted[:, -1:]]))
            pinned.append(np.take_along_axis((found @ self._pinned).toarray(), chosen[-1], 1))
        aims, given = np.vstack(targets), np.pad(np.vstack(pinned), ((0, 0), (0, 1)))
        if not self._settings.several:
            aims /= aims.sum(axis=1, keepdims=True)
        return np.vstack(chosen), aims, (given - self._settings.margin * aims).astype(np.float32)

    def _votes(self, cues: Array, labels: Array, rivals: Array) -> Matrix:
        """For each weight, what it adds to each rival of each text."""
        number = np.zeros(self._pinned.shape, np.int32)
        number[cues, labels] = np.arange(1, len(cues) + 1)
        found, parts = self._found.tocoo(), []
        for rank in range(rivals.shape[1]):
            held = np.flatnonzero(weight := number[found.col, rivals[found.row, rank]])
            parts.append((found.data[held], weight[held] - 1, found.row[held] * rivals.shape[1] + rank))
        data, rows, columns = map(np.concatenate, zip(*parts, strict=True))
        return sparse.csr_array((data, (rows, columns)), shape=(len(cues), rivals.size))
