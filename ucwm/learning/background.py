"""Everyday texts that stand for "none of these", less those that are close to one of the labels."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from ucwm.learning.scorecard import Array, Matrix
from ucwm.learning.words import Word

_TEXTS = Path(__file__).with_name("backgrounds")
_AS_CLOSE_AS = 0.25  # A text goes if it is closer to a label than this share of the label's own examples.
_NEVER_CLOSE = 0.2


def background(language: str) -> list[str]:
    """Nothing, for a language that has none."""
    known = {path.stem: path for path in _TEXTS.glob("*.txt")}
    return known[language].read_text("utf-8").splitlines() if language in known else []


def far_from(examples: Sequence[Sequence[Word]], labels: Matrix, others: Sequence[Sequence[Word]]) -> Array:
    """Which of `others` are close to no label. Closeness is the cosine of tf-idf with the label's examples."""
    if not others:
        return np.zeros(0, int)
    vectors = TfidfVectorizer(analyzer=_bases, binary=True).fit_transform([*examples, *others])
    own, rest = vectors[: len(examples)], vectors[len(examples) :]
    centres = (labels.T @ own).tocsr()
    squares = np.asarray(centres.multiply(centres).sum(axis=1)).ravel()
    close = np.zeros(len(others), bool)
    for label, rows in enumerate(labels.T.tolil().rows):
        centre = centres[[label]].T
        if rows and squares[label]:
            # An example is compared with the rest of its label.
            products = (own[rows] @ centre).toarray().ravel()
            usual = (products - 1) / np.sqrt(np.maximum(squares[label] - 2 * products + 1, 1))
            cosines = (rest @ centre).toarray().ravel() / np.sqrt(squares[label])
            close |= cosines > max(np.quantile(usual, _AS_CLOSE_AS), _NEVER_CLOSE)
    return np.flatnonzero(~close)


def _bases(words: Sequence[Word]) -> list[str]:
    return [word.base for word in words if word.base.lstrip("'")[:1].isalnum()]
