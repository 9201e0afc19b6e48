"""From labelled examples to cues and a threshold: trials on held-out texts, and then a fit to all of them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from ucwm.errors import InputError
from ucwm.evaluation.figures import ClassifierScore
from ucwm.evaluation.labels import label_key
from ucwm.learning import trials
from ucwm.learning.background import far_from
from ucwm.learning.cue_table import NEGATED, PINNED, Cue
from ucwm.learning.cues import PARTS, Candidates, Negations, candidates, holders, settled, word_parts
from ucwm.learning.material import Material
from ucwm.learning.scorecard import Array, Lessons, Limits, Matrix, Settings, fit
from ucwm.learning.teacher import Model, Teacher
from ucwm.learning.words import Vocabulary, Word

Progress: TypeAlias = Callable[[str, int, int], None]
"""Is told what is being done, how much of it is done, and how much there is."""

_PENALTIES = (0.5, 0.15, 1.5)
_PENALTIES_FOR_SEVERAL = (0.15, 0.05, 0.5)
_MARGIN = 3  # A teacher's targets are unsure already, and need none.
_FEW_TEXTS_A_LABEL = 40
_MANY_UNLABELLED = 2_000
_TEACHER_WORDS = 8_000
_WORDS_A_LABEL = 40
_BACKGROUND_SHARE = 0.5
_LEAST_TARGET = 0.005


class Outcome(NamedTuple):
    cues: list[Cue]
    """Those that were learnt, without a person's own."""
    threshold: float
    held_out: ClassifierScore


class Plan(NamedTuple):
    marked: Sequence[Cue]
    max_cues: int
    teacher: str | None
    background: Sequence[str]
    datalog: str
    """That of the rule. If it was edited, it may not read every kind of cue."""
    progress: Progress


class Course:
    """Its rows are the labelled texts, the unlabelled ones, a teacher's single words, and then the background."""

    def __init__(
        self, material: Material, words: Sequence[Sequence[Word]], vocabulary: Vocabulary, plan: Plan
    ) -> None:
        """`words` are those of the labelled texts and, with a teacher, the unlabelled ones."""
        self._material, self._vocabulary, self._plan = material, vocabulary, plan
        none = len(material.labels)
        cells = [(row, label) for row, each in enumerate(material.answers) for label in each or [none]]
        self._truth = sparse.csr_array(
            (np.ones(len(cells), np.float32), tuple(np.array(cells).T)), shape=(len(material.texts), none + 1)
        )
        self._teacher: Teacher | None = None
        texts = [*material.texts, *material.unlabelled]
        single = self._engage(plan.teacher, texts) if plan.teacher else []

        plan.progress("Finding cues", 0, 1)
        words = [*words, *vocabulary.words(single)]
        rows, targets = self._taught(np.arange(len(material.texts)))
        far = far_from([words[row] for row in rows], targets[:, :-1] > 0.5, vocabulary.words(plan.background))
        texts += [*single, *(plan.background[each] for each in far)]
        self._background = np.arange(len(words), len(texts))
        negations = Negations.of(vocabulary.engine, texts) if NEGATED in plan.datalog else Negations()
        parts = word_parts(vocabulary.engine, texts) if PARTS in plan.datalog else {}
        listed = candidates(words, negations, parts, {each.cue for each in plan.marked})
        self._cues = listed.cues
        self._found, repeats = holders(vocabulary, listed.cues, texts, negations, parts)
        self._limits = self._limited(listed, repeats, plan.max_cues * (2 if material.is_gate else 1))

    def run(self) -> Outcome:
        material, progress = self._material, self._plan.progress
        margin = 0 if self._teacher else _MARGIN
        options = [
            Settings(penalty, margin, material.several)
            for penalty in (_PENALTIES_FOR_SEVERAL if material.several else _PENALTIES)
        ]
        if self._teacher and len(material.unlabelled) > max(_MANY_UNLABELLED, len(material.texts)):
            del options[1:]  # Each trial is then slow, and has too few held-out texts to tell settings apart.
        folds = list(trials.folds(self._groups()))
        rounds = list(self._rounds(folds) if folds else self._teachers_round())
        results: list[list[trials.Trial]] = [[] for _ in options]
        for number, (lessons, found, truth, stray) in enumerate(rounds):
            for index, settings in enumerate(options):
                progress("Trying settings", number * len(options) + index, len(rounds) * len(options))
                weights = fit(lessons, self._limits, settings) + self._limits.pinned
                results[index].append(trials.tried(weights, found, truth, stray, material.several))
        best = trials.best_of(tried := [trials.joined(each) for each in results])
        progress("Learning from every example", 0, 1)
        lessons = self._lessons(*self._taught(np.arange(len(material.texts))), self._background)
        learnt = fit(lessons, self._limits, options[best]).tocoo()
        cues = [
            Cue(material.labels[label], self._cues[cue], round(float(weight), 1))
            for cue, label, weight in zip(*learnt.coords, learnt.data, strict=True)
        ]
        if not cues and not self._limits.pinned.nnz:
            raise InputError("no word tells these labels apart; give more examples")
        threshold = tried[best].threshold()
        return Outcome(
            cues, threshold, self._score(tried[best], threshold) if folds else ClassifierScore.of(Counter())
        )

    def _groups(self) -> Array:
        """Each text goes with its rarest label."""
        sizes = self._truth.sum(axis=0)
        none = len(self._material.labels)
        return np.array([min(each or [none], key=sizes.__getitem__) for each in self._material.answers])

    def _rounds(
        self, folds: Sequence[tuple[Array, Array]]
    ) -> Iterator[tuple[Lessons, Matrix, Matrix, Matrix]]:
        """The lessons of each trial; its held-out texts and their labels; and its held-out background."""
        for number, (rows, held) in enumerate(folds):
            stray = self._background % max(len(folds), 3) == number
            lessons = self._lessons(*self._taught(rows), self._background[~stray])
            yield lessons, self._found[held], self._truth[held][:, :-1], self._found[self._background[stray]]

    def _teachers_round(self) -> Iterator[tuple[Lessons, Matrix, Matrix, Matrix]]:
        """With no example to spare, some unlabelled texts are held out, and the teacher's label counts as right."""
        rows, targets = self._taught(np.arange(len(self._material.texts)))
        is_sure = targets[:, :-1].max(axis=1).toarray() > 0.5
        held = is_sure & (rows % 5 == 0) & (rows >= len(self._material.texts))
        held &= rows < len(self._material.texts) + len(self._material.unlabelled)
        stray = self._background % 3 == 0
        lessons = self._lessons(rows[~held], targets[~held], self._background[~stray])
        yield (
            lessons,
            self._found[rows[held]],
            targets[held][:, :-1] > 0.5,
            self._found[self._background[stray]],
        )

    def _engage(self, name: str, texts: Sequence[str]) -> list[str]:
        """Returns the single words that the teacher may add, where texts are few."""
        progress = self._plan.progress
        progress(f"Getting {name}", 0, 1)
        model = Model(name)
        few = len(texts) < _FEW_TEXTS_A_LABEL * len(self._material.labels)
        single = list(filter(self._vocabulary.is_common, model.words()))[: _TEACHER_WORDS * few]
        total = len(texts) + len(single)
        vectors = model.embed([*texts, *single], lambda done: progress("Embedding texts", done, total))
        self._teacher = Teacher(*np.split(vectors, [len(self._material.texts), len(texts)]))
        return single

    def _taught(self, rows: Array) -> tuple[Array, Matrix]:
        """The rows to learn from and their targets, given only the labels of `rows`."""
        if not self._teacher:
            return rows, self._truth[rows]
        rows, targets = self._teacher.teach(rows, self._truth[rows].toarray(), _WORDS_A_LABEL)
        return rows, sparse.csr_array(np.where(targets < _LEAST_TARGET, 0, targets).astype(np.float32))

    def _lessons(self, rows: Array, targets: Matrix, background: Array) -> Lessons:
        """Each label counts alike, and the background never for more than the examples."""
        sizes = targets.sum(axis=0)
        shares = targets @ np.minimum(sizes[sizes >= 0.5].mean() / np.maximum(sizes, 1), 10)
        shares = np.ones(len(rows)) if self._material.several else shares
        nones = np.zeros((len(background), targets.shape[1]), np.float32)
        nones[:, -1] = 1
        share = _BACKGROUND_SHARE * min(1, len(rows) / max(len(background), 1))
        return Lessons(
            self._found[np.concatenate([rows, background])],
            sparse.vstack([targets, sparse.csr_array(nones)], "csr"),
            np.concatenate([shares, np.full(len(background), share)]),
        )

    def _limited(self, listed: Candidates, repeats: Array, max_cues: int) -> Limits:
        labels = {label_key(label): column for column, label in enumerate(self._material.labels)}
        pinned, closed = (
            sparse.lil_array((len(listed.cues), len(labels)), dtype=np.float32) for _ in range(2)
        )
        rows, marked = {cue: row for row, cue in enumerate(listed.cues)}, self._plan.marked
        for each, holding in zip(marked, settled(self._vocabulary, marked, listed.cues), strict=True):
            if each.label and label_key(each.label) not in labels:
                continue
            columns = [labels[label_key(each.label)]] if each.label else list(labels.values())
            if each.mark == PINNED:
                pinned[rows[each.cue], columns[0]] = each.weight
            closed[np.ix_(holding, columns)] = 1
        least = np.where(repeats, np.inf, listed.least_texts)
        needs = np.array([rows[cue.removeprefix(NEGATED)] for cue in listed.cues], int)
        budget = np.maximum(max_cues - (pinned != 0).sum(axis=0), 0)
        return Limits(listed.is_word, listed.trust, least, needs, pinned.tocsr(), closed.tocsr(), budget)

    def _score(self, trial: trials.Trial, threshold: float) -> ClassifierScore:
        names = [each or "yes" for each in self._material.labels]
        sides = (
            [frozenset(names[label] for label in row) for row in each.tolil().rows]
            for each in (trial.truth, trial.answers(threshold))
        )
        return ClassifierScore.of_lists(Counter(zip(*sides, strict=True)))
