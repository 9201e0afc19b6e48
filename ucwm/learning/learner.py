"""From examples to a rule folder."""

import importlib.util
import os
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from ucwm.errors import InputError
from ucwm.evaluation.examples import Labelled, listed_sources
from ucwm.evaluation.figures import ClassifierScore
from ucwm.learning.cue_table import BANNED
from ucwm.learning.folder import LearntFolder
from ucwm.learning.material import read_labelled, read_unlabelled
from ucwm.records import Reading

TEACHER = "Xenova/all-MiniLM-L6-v2"
MAX_CUES = 80


class Learnt(BaseModel, frozen=True):
    """What `learn` wrote, and how well it does."""

    name: str
    kind: Literal["classifier", "gate"]
    files: tuple[str, ...]
    examples: int
    cues: int
    threshold: float
    held_out: ClassifierScore
    """Of the same learning on four fifths of the examples, tried on the rest. A gate's one label is "yes"."""
    notes: tuple[str, ...]
    """What was odd about the examples."""

    def __repr__(self) -> str:
        return f"<Learnt {self.kind} {self.name}: {self.cues:,} cues, held-out accuracy {self.held_out.accuracy}>"


def learn(
    name: str,
    examples: Labelled | Iterable[Labelled],
    rules: str | os.PathLike[str],
    *,
    label: str = "label",
    none: str | None = None,
    unlabelled: Labelled | Iterable[Labelled] | None = None,
    teacher: bool | str | os.PathLike[str] = False,
    max_cues: int = MAX_CUES,
    route: bool = False,
    language: str = "en",
    progress: Callable[[str, int, int], None] = lambda stage, done, total: None,
    **reading: Any,
) -> Learnt:
    """Write the classifier `name` into the folder `rules`, or a gate if the labels are yes and no.

    `examples` are files, a DataFrame, or mappings of `text` and `label`. The options are those of `ucwm learn`,
    and `teacher` may be just True. `progress` is told each stage, its steps done, and its steps in all.
    """
    if type(max_cues) is not int or max_cues < 1:
        raise InputError(f"max_cues must be a whole number above 0, not {max_cues!r}")
    if unlabelled is not None and not teacher:
        raise InputError("unlabelled texts need a teacher to label them: add --teacher, or teacher=True")
    needed = ("sklearn", *(("onnxruntime", "tokenizers", "huggingface_hub") if teacher else ()))
    if not all(map(importlib.util.find_spec, needed)):
        raise InputError("learning needs the `learn` extra: pip install 'ucwm[learn]'")
    from ucwm.learning.course import Course
    from ucwm.learning.english import Translator
    from ucwm.learning.route import write_route

    notes: list[str] = []
    language, options = language.lower(), Reading(**reading)
    material = read_labelled(listed_sources(examples), label, none, options, notes)
    folder = LearntFolder(Path(rules), name, material.is_gate, language)
    if route and material.is_gate:
        raise InputError(
            "yes and no give a gate, which has no labels to route to; a route can read its `signal`"
        )
    if unlabelled is not None:
        # The sheet, the header's line and the format are those of the labelled file.
        plain = Reading(column=options.column, encoding=options.encoding)
        more = read_unlabelled(listed_sources(unlabelled), plain, notes)
        material.unlabelled = sorted(more.union(material.unlabelled).difference(material.texts))

    model = None if not teacher else TEACHER if teacher is True else os.fspath(teacher)
    course = Course(material, folder.marked(), max_cues, model, language, progress)
    cues, threshold, trial = course.run()
    names = [*(each or "yes" for each in material.labels), None]
    pairs = zip(trial.truth, trial.answers(threshold, len(material.labels)), strict=True)
    held_out = ClassifierScore.of(Counter((names[truth], names[answer]) for truth, answer in pairs))
    precision = (
        held_out.labels["yes"].precision.value if material.is_gate and "yes" in held_out.labels else None
    )
    confidence = min(max(precision or 0, 0.5), 0.99)
    folder.write(cues, threshold, confidence, Translator(folder, material, course.words, cues))
    paths = [*folder.paths, *(write_route(folder, language) if route else ())]
    return Learnt(
        name=name,
        kind="gate" if material.is_gate else "classifier",
        files=tuple(str(folder.root / path) for path in paths),
        examples=len(material.texts),
        cues=sum(each.mark != BANNED for each in cues),
        threshold=threshold,
        held_out=held_out,
        notes=tuple(notes),
    )
