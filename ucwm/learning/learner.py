"""From examples to a rule folder."""

import importlib.util
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from ucwm.errors import InputError
from ucwm.evaluation.examples import Labelled, listed_sources, reading_of
from ucwm.evaluation.figures import ClassifierScore, figure
from ucwm.installing import install_line
from ucwm.learning.folder import Draft
from ucwm.learning.material import as_material, read_rows, read_unlabelled, with_slots
from ucwm.records import Reading

TEACHER = "Xenova/all-MiniLM-L6-v2"


class Learnt(BaseModel, frozen=True):
    """What `learn` wrote, and how well it does."""

    name: str
    kind: Literal["classifier", "gate", "extractor"]
    files: tuple[str, ...]
    examples: int
    cues: int
    threshold: float
    held_out: ClassifierScore
    """Of the same learning on four fifths of the examples, tried on the rest. A gate's one label is "yes".
    For an extractor it counts spans, and `micro_f1` is the usual F1."""
    notes: tuple[str, ...] = ()
    """What was odd about the examples."""
    slots: "Learnt | None" = None
    """The extractor, if the examples have both labels and spans."""

    def __repr__(self) -> str:
        score = self.held_out
        quality = f"F1 {figure(score.micro_f1)}" if self.kind == "extractor" else f"accuracy {score.accuracy}"
        return f"<Learnt {self.kind} {self.name}: {self.cues:,} cues, held-out {quality}>"

    __str__ = __repr__


def learn(
    name: str,
    examples: Labelled | Iterable[Labelled],
    rules: str | os.PathLike[str],
    *,
    label: str = "label",
    none: str | None = None,
    unlabelled: Labelled | Iterable[Labelled] | None = None,
    teacher: bool | str | os.PathLike[str] = False,
    max_cues: int | None = None,
    route: bool = False,
    background: bool = True,
    redact: bool = True,
    language: str | None = None,
    progress: Callable[[str, int, int], None] = lambda stage, done, total: None,
    **reading: Any,
) -> Learnt:
    """Write the classifier `name` into the folder `rules`; or a gate, if the labels are yes and no; or an extractor,
    if the examples have spans. With labels and spans, the extractor is `name` with `_slots` after it.

    `examples` are files, a DataFrame, or mappings of `text` and `label` or `spans`. The options are those of
    `ucwm learn`, and `teacher` may be just True. `progress` is told each stage, its steps done, and its steps in all.
    """
    if max_cues is not None and (type(max_cues) is not int or max_cues < 1):
        raise InputError(f"max_cues must be a whole number above 0, not {max_cues!r}")
    if unlabelled is not None and not teacher:
        raise InputError("unlabelled texts need a teacher to label them: add --teacher, or teacher=True")
    needed = ("sklearn", *(("onnxruntime", "tokenizers", "huggingface_hub") if teacher else ()))
    if not all(map(importlib.util.find_spec, needed)):
        raise InputError(f"learning needs the `learn` extra: {install_line('learn')}")
    from ucwm.learning.drafting import Drafter, Options

    notes: list[str] = []
    options = reading_of(**reading)
    rows = read_rows(listed_sources(examples), label, options, bool(teacher), notes)
    material = as_material(rows, label, none, bool(teacher), notes)
    if route and (material is None or material.is_gate):
        raise InputError(
            "a route needs a classifier's labels, and these examples give "
            + ("a gate; a route can read its `signal`" if material else "an extractor")
        )
    if material and unlabelled is not None:
        # The sheet, the header's line and the format are those of the labelled file.
        plain = Reading(column=options.column, encoding=options.encoding)
        more = read_unlabelled(listed_sources(unlabelled), plain, notes)
        material.unlabelled = sorted(more.union(material.unlabelled).difference(material.texts))

    draft = Draft(Path(rules), language)
    model = None if not teacher else TEACHER if teacher is True else os.fspath(teacher)
    drafter = Drafter(draft, Options(max_cues, model, background, redact, route, progress), notes)
    with_spans = with_slots(rows, notes) if any(row.slots for row in rows) else []
    first, *second = (Learnt(**each) for each in drafter.run(name, material, with_spans))
    files = tuple(map(str, draft.save()))
    return first.model_copy(update={"files": files, "notes": tuple(notes), "slots": next(iter(second), None)})
