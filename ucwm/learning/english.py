"""The translation of a learnt rule: each label's strongest cues, and examples that the rule gets right."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from ucwm.diagnostics import Source
from ucwm.engine import Engine
from ucwm.learning.cue_table import BANNED, Cue
from ucwm.learning.folder import LearntFolder
from ucwm.learning.material import Material
from ucwm.learning.words import Word
from ucwm.rules.translation import CONFIDENCE, FIRES, RULES, SILENT, read_translation

_CUES = "strongest cues"
_QUOTED_BELOW = (
    "Learning again replaces the examples below, which quote the data. Add your own above this line."
)
_CUES_SHOWN = 8
_EXAMPLES = 2
_TRIED = 12
_USUAL_LENGTH = 40
_MAX_LENGTH = 1_000
_UNRELATED = ("Tea is warm.", "Snow fell.", "")


class Translator:
    def __init__(
        self, folder: LearntFolder, material: Material, words: Sequence[Sequence[Word]], cues: Sequence[Cue]
    ) -> None:
        self._folder, self._material, self._words, self._cues = folder, material, words, cues

    def __call__(self, engine: Engine, rules: str) -> str:
        """`rules` has the sections that describe the Datalog. A person's own sections and examples are kept."""
        folder, labels = self._folder, self._material.labels
        old = _sections(folder.read(folder.english))
        sections = {name: text for name, text in _sections(rules).items() if name in (RULES, CONFIDENCE)}
        sections[_CUES] = (
            f"## Strongest cues\n\nAs learnt; `{folder.table}` has them all.\n\n{self._strongest()}"
        )
        *fires, silent = self._examples(engine)
        bullets = {
            FIRES: [
                f"- {quoted(text)}" + ("" if folder.is_gate else f" -> {_label(label)}")
                for label, texts in zip(labels, fires, strict=True)
                for text in texts
            ],
            SILENT: [f"- {quoted(text)}" for text in silent],
        }
        for name, lines in bullets.items():
            own = old.get(name, f"## {name.capitalize()}").partition(_QUOTED_BELOW)[0].strip()
            sections[name] = "\n".join([own, "", _QUOTED_BELOW, "", *lines])
        does = "Fires if the cues in the text weigh enough"
        if not folder.is_gate:
            does = f"Gives whichever of {len(labels):,} labels has the weightiest cues in the text, or none"
        summary = f"{does}. It was learnt from {len(self._material.texts):,} examples."
        others = [text for name, text in old.items() if name not in sections]
        return "\n\n".join([f"# {folder.name}", summary, *sections.values(), *others]) + "\n"

    def _strongest(self) -> str:
        by_label = defaultdict(list)
        for each in sorted(self._cues, key=lambda each: (each.label, -(each.weight or 0), each.cue)):
            if each.mark != BANNED and each.weight:
                by_label[each.label].append(each)
        if self._folder.is_gate:
            cues = by_label[""]
            sides = {
                "For": [c for c in cues if (c.weight or 0) > 0],
                "Against": [c for c in cues[::-1] if (c.weight or 0) < 0],
            }
            return "\n".join(
                f"- {side}: {_listed(each[: 2 * _CUES_SHOWN])}" for side, each in sides.items() if each
            )
        return "\n".join(
            f"- {_label(label)}: {_listed(cues[:_CUES_SHOWN])}" for label, cues in by_label.items()
        )

    def _examples(self, engine: Engine) -> list[list[str]]:
        """For each label, and then for none. Short texts with no name or number in them come first."""
        material = self._material
        ranked: list[list[tuple[int, int, str]]] = [[] for _ in range(len(material.labels) + 1)]
        for text, answer, words in zip(material.texts, material.answers, self._words, strict=False):
            if len(text) <= _MAX_LENGTH:
                personal = sum(word.personal and word.base[0].isalnum() for word in words)
                ranked[answer].append((personal, abs(len(text) - _USUAL_LENGTH), text))
        tried = [[text for *_, text in sorted(each)[:_TRIED]] for each in ranked]
        texts, name = [*(text for each in tried for text in each), *_UNRELATED], self._folder.name
        given: Iterable[str | None]
        if self._folder.is_gate:
            given = ("" if each[name].activated else None for each in engine.evaluate_many(texts, [name]))
        else:
            given = (each.label for each in engine.classify_many(texts, name))
        answers = dict(zip(texts, given, strict=True))
        count = _EXAMPLES * (3 if self._folder.is_gate else 1)
        right = [
            [text for text in each if answers[text] == label][:count]
            for label, each in zip([*material.labels, None], tried, strict=True)
        ]
        return [*right[:-1], right[-1] or [text for text in _UNRELATED if answers[text] is None][:1]]


def _sections(text: str) -> dict[str, str]:
    return {name: place.text.strip() for name, place in read_translation(Source("", text)).sections.items()}


def _listed(cues: Iterable[Cue]) -> str:
    return ", ".join(f"{quoted(each.cue)} {each.weight:+g}" for each in cues)


def _label(label: str) -> str:
    return label if re.fullmatch(r"\w[\w./-]*", label) else quoted(label)


def quoted(text: str) -> str:
    """As JSON, with nothing that Markdown would make into a tag or a link, or that cannot be seen."""
    return "".join(
        f"\\u{ord(each):04x}" if each in "<[`" else each if each.isprintable() else json.dumps(each)[1:-1]
        for each in json.dumps(text, ensure_ascii=False)
    )
