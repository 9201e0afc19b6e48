"""From examples to cues and a threshold: trials on held-out texts, and then a fit to all of them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from ucwm.errors import InputError
from ucwm.evaluation.examples import label_key
from ucwm.learning import trials
from ucwm.learning.cue_table import PINNED, Cue
from ucwm.learning.cues import Candidates, candidates, holders
from ucwm.learning.material import Material
from ucwm.learning.scorecard import Array, Limits, Matrix, Settings, fit
from ucwm.learning.teacher import Model, Teacher
from ucwm.learning.words import Vocabulary

Progress: TypeAlias = Callable[[str, int, int], None]
"""Is told what is being done, how much of it is done, and how much there is."""

_PENALTIES = (0.5, 0.15, 1.5)
_MARGIN = 3  # A teacher's targets are unsure already, and need none.
_FEW_TEXTS_A_LABEL = 40
_MANY_UNLABELLED = 2_000
_TEACHER_WORDS = 8_000
_WORDS_A_LABEL = 40


class Outcome(NamedTuple):
    cues: list[Cue]
    threshold: float
    trial: trials.Trial


class Course:
    def __init__(
        self, material: Material, marked: Sequence[Cue], max_cues: int, teacher: str | None, language: str,
        progress: Progress,
    ) -> None:  # fmt: skip
        self._material, self._marked, self._progress = material, marked, progress
        self._answers = np.array(material.answers)
        self._vocabulary = Vocabulary(language)
        self._teacher: Teacher | None = None
        texts = [*material.texts, *(material.unlabelled if teacher else ())]
        self.words = self._vocabulary.words(texts)
        single = self._engage(teacher, texts) if teacher else []

        progress("Finding cues", 0, 1)
        listed = candidates([*self.words, *self._vocabulary.words(single)], {each.cue for each in marked})
        self._cues = listed.cues
        self._found, repeats = holders(self._vocabulary, listed.cues, [*texts, *single])
        self._limits = self._limited(listed, repeats, max_cues * (2 if material.is_gate else 1))

    def run(self) -> Outcome:
        none = len(self._material.labels)
        options = [Settings(penalty, 0 if self._teacher else _MARGIN) for penalty in _PENALTIES]
        if self._teacher and len(self._material.unlabelled) > max(_MANY_UNLABELLED, len(self._answers)):
            del options[1:]  # Each trial is then slow, and has too few held-out texts to tell settings apart.
        folds = list(trials.folds(self._answers))
        results: list[list[trials.Trial]] = [[] for _ in options]
        with threadpool_limits(1):  # Sums in another order would give other weights.
            for fold, (rows, held) in enumerate(folds):
                found, targets = self._lessons(rows)
                for index, settings in enumerate(options):
                    self._progress("Trying settings", fold * len(options) + index, len(folds) * len(options))
                    weights = fit(found, targets, self._limits, settings) + self._limits.pinned
                    results[index].append(trials.tried(weights, self._found[held], self._answers[held]))
            best = trials.best_of(tried := [trials.joined(each) for each in results], none)
            self._progress("Learning from every example", 0, 1)
            learnt = fit(*self._lessons(np.arange(len(self._answers))), self._limits, options[best]).tocoo()
        cues = [
            Cue(self._material.labels[label], self._cues[cue], round(float(weight), 1))
            for cue, label, weight in zip(*learnt.coords, learnt.data, strict=True)
        ]
        if not cues and not self._limits.pinned.nnz:
            raise InputError("no word tells these labels apart; give more examples")
        names = {label_key(label): label for label in self._material.labels}
        cues += [each._replace(label=names.get(label_key(each.label), each.label)) for each in self._marked]
        return Outcome(cues, tried[best].threshold(none), tried[best])

    def _engage(self, name: str, texts: Sequence[str]) -> list[str]:
        """Returns the single words that the teacher may add, where texts are few."""
        self._progress(f"Getting {name}", 0, 1)
        model = Model(name)
        few = len(texts) < _FEW_TEXTS_A_LABEL * len(self._material.labels)
        single = list(filter(self._vocabulary.is_common, model.words()))[: _TEACHER_WORDS * few]
        total = len(texts) + len(single)
        vectors = model.embed([*texts, *single], lambda done: self._progress("Embedding texts", done, total))
        self._teacher = Teacher(*np.split(vectors, [len(self._answers), len(texts)]))
        return single

    def _lessons(self, rows: Array) -> tuple[Matrix, Array]:
        targets = np.eye(len(self._material.labels) + 1, dtype=np.float32)[self._answers[rows]]
        if self._teacher:
            rows, targets = self._teacher.teach(rows, targets, _WORDS_A_LABEL)
        return self._found[rows], targets.astype(np.float32)

    def _limited(self, listed: Candidates, repeats: Array, max_cues: int) -> Limits:
        labels = {label_key(label): column for column, label in enumerate(self._material.labels)}
        pinned, closed = (
            sparse.lil_array((len(listed.cues), len(labels)), dtype=np.float32) for _ in range(2)
        )
        rows = {cue: row for row, cue in enumerate(listed.cues)}
        # A mark holds for every spelling of its cue, and a ban for the pairs that hold it too.
        marks = [each.cue for each in self._marked]
        inside = holders(self._vocabulary, marks, listed.cues)[0].T.tolil().rows if marks else []
        for each, holding in zip(self._marked, inside, strict=True):
            if each.label and label_key(each.label) not in labels:
                continue
            columns = [labels[label_key(each.label)]] if each.label else list(labels.values())
            if each.mark == PINNED:
                pinned[rows[each.cue], columns[0]] = each.weight
                holding = [row for row in holding if listed.cues[row].count(" ") == each.cue.count(" ")]
            closed[np.ix_([*holding, rows[each.cue]], columns)] = 1
        least = np.where(repeats, np.inf, listed.least_texts)
        budget = np.maximum(max_cues - (pinned != 0).sum(axis=0), 0)
        return Limits(listed.is_word, listed.trust, least, pinned.tocsr(), closed.tocsr(), budget)
