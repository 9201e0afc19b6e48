"""Fitting a scorecard: a weight for a few cues of each label, such that the right label's sum is the highest.

It is a softmax model over the cues that a text holds. The last column of every matrix of labels is "none of these",
which has no cues, only a constant. Weights are fitted, the least useful are dropped, and the rest are fitted again.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse, special

Array: TypeAlias = NDArray[Any]
Matrix: TypeAlias = sparse.csr_array

_PRUNING = (4, 2, 1.4, 1)  # How many cues each round leaves, as a multiple of the number asked for.
_STEPS = 30
_COMMON = 25  # A word in this many texts may also count against labels that never have it.
_LEAST_CONSTANT = 0.5
_TOLL_A_LABEL, _MAX_TOLL = 0.2, 20


class Settings(NamedTuple):
    penalty: float
    """How hard weights are pulled toward 0."""
    margin: float
    """By how much the right label should win."""


@dataclass(frozen=True)
class Limits:
    """What may be learnt. Each array has a row for each cue."""

    is_word: Array
    trust: Array
    """How freely its weights may grow."""
    least_texts: Array
    """In how many texts it must be seen."""
    pinned: Matrix
    """Weights that stay as they are."""
    closed: Matrix
    """For which labels it gets no weight: it is banned, or pinned."""
    budget: Array
    """For each label, how many weights to learn."""


def fit(found: Matrix, targets: Array, limits: Limits, settings: Settings) -> Matrix:
    """The weights, by cue and label, in tenths. `found` says which cues each text holds."""
    seen = found.sum(axis=0)
    evidence = found.T @ targets[:, :-1]
    is_word = limits.is_word[:, None]
    possible = (evidence >= np.where(is_word, 0.5, 1.2)) | (is_word & (seen >= _COMMON)[:, None])
    if targets[:, -1].any():
        possible |= (found.T @ targets[:, -1:]) >= np.where(is_word, 0.5, 1.2)
    possible[seen < limits.least_texts] = False
    possible[limits.closed.nonzero()] = False
    cues, labels = np.nonzero(possible)

    rarity = (np.log(len(targets) / np.maximum(seen, 1)) + 1) / 5
    loss = _Loss(
        found, targets, limits.pinned, settings.margin, settings.penalty / (limits.trust * rarity) ** 2
    )
    weights, worth = loss.minimise(cues, labels, np.zeros(len(cues)))
    for multiple in _PRUNING:
        # Each weight on a common word is one more row in most proofs, so it must be worth that much more.
        toll = min(len(limits.budget) * _TOLL_A_LABEL, _MAX_TOLL) * seen[cues] / len(targets)
        order = np.lexsort((toll * np.median(worth) - worth if len(cues) else worth, labels))
        rank = np.arange(len(order)) - np.searchsorted(labels[order], labels[order])
        kept = order[rank < multiple * limits.budget[labels[order]]]
        if len(kept) < len(cues):
            cues, labels = cues[kept], labels[kept]
            weights, worth = loss.minimise(cues, labels, weights[kept])
    learnt = sparse.csr_array((weights.round(1), (cues, labels)), shape=limits.pinned.shape)
    learnt.eliminate_zeros()
    return learnt


class _Loss:
    """Cross-entropy, in which each label counts alike, and a long text is no surer than a short one."""

    def __init__(self, found: Matrix, targets: Array, pinned: Matrix, margin: float, penalty: Array) -> None:
        length = (found.sum(axis=1) + 1) ** -0.5
        self._scale = (length / length.mean()).astype(np.float32)
        self._found = (sparse.diags_array(self._scale) @ found).tocsc()
        self._targets, self._penalty = targets, penalty
        sizes = targets.sum(axis=0)
        usual = sizes[sizes >= 1].mean()
        self._share = (targets @ np.minimum(usual / np.maximum(sizes, 1), 10))[:, None]
        self._given = -margin * targets
        self._given[:, :-1] += (self._found @ pinned).toarray()
        self._constant = _LEAST_CONSTANT

    def minimise(self, cues: Array, labels: Array, start: Array) -> tuple[Array, Array]:
        """The best weights for these cues and labels, and roughly what dropping each would cost."""
        used, rows = np.unique(cues, return_inverse=True)
        by_cue = self._found[:, used].T
        by_text, penalty = by_cue.T.tocsr(), self._penalty[cues]
        # The search is over weights in these units, along which the loss curves about equally.
        unit = (penalty + 0.02 * (by_cue.power(2) @ self._share)[rows, 0] ** 0.8) ** -0.5
        unit = np.append(unit, (0.02 * self._share.sum()) ** -0.5)
        table = np.zeros((len(used), self._targets.shape[1]), np.float32)

        def chances(weights: Array) -> Array:
            table[rows, labels] = weights[:-1]
            sums = by_text @ table + self._given
            sums[:, -1] += np.float32(weights[-1]) * self._scale
            return np.asarray(special.log_softmax(sums, axis=1))

        def loss(point: Array) -> tuple[float, Array]:
            weights = point * unit
            logs, pull = chances(weights), penalty * weights[:-1]
            errors = (np.exp(logs) - self._targets) * self._share
            slope = np.append((by_cue @ errors)[rows, labels] + pull, self._scale @ errors[:, -1])
            return pull @ weights[:-1] / 2 - (logs * self._targets * self._share).sum(
                dtype=float
            ), slope * unit

        floor = np.append(np.full(len(cues), -np.inf), _LEAST_CONSTANT) / unit
        search = {
            "method": "L-BFGS-B",
            "bounds": optimize.Bounds(floor),
            "options": {"maxiter": _STEPS, "maxcor": 5},
        }
        best = unit * optimize.minimize(loss, np.append(start, self._constant) / unit, jac=True, **search).x
        self._constant = best[-1]
        doubt = np.exp(chances(0.7 * best))  # Less sure than the fit, which has seen these texts.
        curvature = (by_cue @ (doubt * (1 - doubt) * self._share))[rows, labels] + penalty
        return best[:-1], best[:-1] ** 2 * curvature
