"""The translation of a learnt rule: each label's strongest cues, and examples that the rule gets right."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from ucwm.engine import Engine
from ucwm.learning.cue_table import BANNED, Cue
from ucwm.learning.keeping import quoted, rewritten
from ucwm.learning.material import Material, Row
from ucwm.learning.privacy import masked
from ucwm.learning.rule import LearntRule
from ucwm.learning.words import Word
from ucwm.rules.translation import FINDS, FINDS_NOTHING, FIRES, SILENT

_CUES_SHOWN = 8
_EXAMPLES = 2
_TRIED = 12
_USUAL_LENGTH = 40
_MAX_LENGTH = 1_000
_UNRELATED = ("Tea is warm.", "Snow fell.", "")


class Quotable(NamedTuple):
    text: str
    words: Sequence[Word]
    labels: Sequence[Hashable]
    """Those of which it is an example."""
    expected: Callable[[str], str]
    """What follows its arrow, given the text as it is quoted."""


def describe_labels(
    rule: LearntRule,
    material: Material,
    words: Sequence[Sequence[Word]],
    cues: Sequence[Cue],
    threshold: float,
) -> None:
    """Put the translation of a classifier or a gate in the draft."""

    def given(engine: Engine, texts: Sequence[str]) -> Iterable[str | None]:
        if material.is_gate:
            return (
                "" if each[rule.name].activated else None for each in engine.evaluate_many(texts, [rule.name])
            )
        return (_labels(each.labels) or None for each in engine.classify_many(texts, rule.name))

    def quotable(text: str, words: Sequence[Word], answer: Sequence[int]) -> Quotable:
        labels = _labels(material.labels[each] for each in answer)
        return Quotable(text, words, answer, lambda _: labels)

    count = len(material.labels)
    does = (
        "Fires if the cues in the text weigh enough" if material.is_gate
        else f"Gives each of {count:,} labels whose cues in the text weigh enough" if material.several
        else f"Gives whichever of {count:,} labels has the weightiest cues in the text, or none"
    )  # fmt: skip
    examples = [*map(quotable, material.texts, words, material.answers)]
    bullets = _examples(rule, examples, given, _EXAMPLES * (3 if material.is_gate else 1))
    _write(rule, does, examples, cues, threshold, dict(zip((FIRES, SILENT), bullets, strict=True)))


def describe_slots(
    rule: LearntRule,
    rows: Sequence[Row],
    words: Sequence[Sequence[Word]],
    cues: Sequence[Cue],
    threshold: float,
) -> None:
    """Put the translation of an extractor in the draft."""

    def given(engine: Engine, texts: Sequence[str]) -> Iterable[str | None]:
        for records in engine.extract_many(texts, [rule.name]):
            yield _records((each.span.text, str(each.fields.get("label"))) for each in records) or None

    def quotable(row: Row, words: Sequence[Word]) -> Quotable:
        labels = [slot.label for slot in row.slots]
        return Quotable(
            row.text, words, labels, lambda text: _records((text[a:b], n) for a, b, n in row.slots)
        )

    examples = [*map(quotable, rows, words)]
    count = len({label for each in examples for label in each.labels})
    does = f"Finds words that have one of {count:,} labels, by the cues in them and around them"
    bullets = _examples(rule, examples, given, 1 if count > _CUES_SHOWN else _EXAMPLES)
    cues = [each for each in cues if each.place != "length"]
    _write(rule, does, examples, cues, threshold, dict(zip((FINDS, FINDS_NOTHING), bullets, strict=True)))


def _write(
    rule: LearntRule, does: str, examples: Sequence[Quotable], cues: Sequence[Cue], threshold: float,
    bullets: Mapping[str, Sequence[str]],
) -> None:  # fmt: skip
    parts = [
        f"# {rule.name}\n\n{does}. It was learnt from {len(examples):,} examples.",
        rule.rules.partition("\n")[2].strip(),
        f"## Strongest cues\n\nAs learnt; `{rule.table}` has them all.\n\n{_strongest(cues)}",
        *(f"## {name.capitalize()}\n\n" + "\n".join(lines) for name, lines in bullets.items()),
    ]
    old, fresh = rule.draft.read(rule.english), "\n\n".join(filter(None, parts))
    texts = {*_UNRELATED, *(each.text for each in examples)} if old else ()
    rule.draft.changes[rule.english] = rewritten(old, fresh, threshold, texts)


def _strongest(cues: Iterable[Cue]) -> str:
    by_label = defaultdict(list)
    for each in sorted(cues, key=lambda each: (each.label, -(each.weight or 0), each.cue)):
        if each.mark != BANNED and each.weight:
            by_label[each.label].append(each)
    if gate := by_label.get(""):
        sides = {
            "For": [each for each in gate if (each.weight or 0) > 0],
            "Against": [each for each in gate[::-1] if (each.weight or 0) < 0],
        }
        return "\n".join(
            f"- {side}: {_listed(each[: 2 * _CUES_SHOWN])}" for side, each in sides.items() if each
        )
    return "\n".join(
        f"- {_labels([label])}: {_listed(each[:_CUES_SHOWN])}" for label, each in by_label.items()
    )


def _examples(
    rule: LearntRule, examples: Sequence[Quotable], given: Callable[[Engine, Sequence[str]], Iterable[str | None]],
    count: int,
) -> tuple[list[str], list[str]]:  # fmt: skip
    """The bullets for each label, and those for none. Short texts with no name or number in them come first.

    A text with hidden words is quoted only if a label has no other, and then with them masked.
    """
    ranked: dict[Hashable, list[tuple[bool, int, int, str, str | None]]] = defaultdict(list)
    for each in (each for each in examples if len(each.text) <= _MAX_LENGTH):
        text = masked(each.text, each.words)
        personal = sum(word.personal and word.base[0].isalnum() for word in each.words)
        rank = (any(word.hidden for word in each.words), personal, abs(len(text) - _USUAL_LENGTH))
        for label in each.labels or [None]:
            ranked[label].append((*rank, text, each.expected(text) if each.labels else None))
    tried = {label: sorted(each, key=lambda each: each[:4])[:_TRIED] for label, each in ranked.items()}
    texts = [*{text for each in tried.values() for *_, text, _ in each}, *_UNRELATED]
    answers = dict(zip(texts, given(rule.draft.engine(), texts), strict=True))
    bullets = {}
    for label, each in tried.items():
        right = [
            (is_masked, text, expected) for is_masked, *_, text, expected in each if answers[text] == expected
        ]
        right = [each for each in right if not each[0]] or right[: label is not None]
        bullets[label] = [f"- {quoted(text)}" + (f" -> {to}" if to else "") for _, text, to in right[:count]]
    silent = (
        bullets.pop(None, []) or [f"- {quoted(text)}" for text in _UNRELATED if answers[text] is None][:1]
    )
    return list(dict.fromkeys(line for label in sorted(bullets) for line in bullets[label])), silent  # type: ignore[type-var]


def _listed(cues: Iterable[Cue]) -> str:
    return ", ".join(
        " ".join(filter(None, [each.place, _cue(each.cue), f"{each.weight:+g}"])) for each in cues
    )


def _cue(cue: str) -> str:
    return f"`{cue}`" if re.fullmatch(r"<[\w@ -]+>|\*\w+", cue) else quoted(cue)


def _labels(labels: Iterable[str]) -> str:
    return ", ".join(each if re.fullmatch(r"\w[\w./-]*|", each) else quoted(each) for each in sorted(labels))


def _records(records: Iterable[tuple[str, str]]) -> str:
    return "; ".join(f'{quoted(words)} {{"label": {quoted(label)}}}' for words, label in records)
