"""The translation of a learnt rule: each label's strongest cues, and examples that the rule gets right."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from typing import NamedTuple, TypeAlias

from ucwm.engine import Engine
from ucwm.evaluation.scoring import EXTRACT
from ucwm.learning.cue_table import BANNED, Cue
from ucwm.learning.keeping import quoted, rewritten
from ucwm.learning.material import Material, Row
from ucwm.learning.privacy import masked
from ucwm.learning.rule import LearntRule
from ucwm.learning.slots.kinds import Kind
from ucwm.learning.words import Word
from ucwm.rules.translation import FINDS, FINDS_NOTHING, FIRES, SILENT

_CUES_SHOWN = 8
_EXAMPLES = 2
_SLOT_EXAMPLES = 6
_REFUSAL = "Don't say {}."
_TRIED = 12
_USUAL_LENGTH = 40
_MAX_LENGTH = 1_000
_UNRELATED = ("Tea is warm.", "Snow fell.", "")


Given: TypeAlias = Callable[[Engine, Sequence[str]], Iterable[str | None]]
"""What a rule gives for each text, as it is written after an example's arrow; or None."""


class Quotable(NamedTuple):
    text: str
    words: Sequence[Word]
    subjects: Collection[Hashable]
    """What it is an example of: labels, kinds of cue, or None for having no label."""
    expected: Callable[[str], str | None]
    """What the rule should give, for the text as it is quoted."""


class Bullet(NamedTuple):
    text: str
    answer: str | None
    subjects: Collection[Hashable] = ()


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
        labels = _labels(material.labels[each] for each in answer) if answer else None
        return Quotable(text, words, answer or [None], lambda _: labels)

    engine, count = rule.draft.engine(), len(material.labels)
    right = _right_examples([*map(quotable, material.texts, words, material.answers)], given, engine)
    most = _EXAMPLES * (3 if material.is_gate else 1)
    bullets = [each for label in (*range(count), None) for each in right.get(label, ())[:most]]
    bullets += [] if right.get(None) else _silent(given, engine, _UNRELATED)
    if rule.draft.language_code == "en":
        strongest = sorted(
            (each for each in cues if each.cue.isalpha()), key=lambda each: (-(each.weight or 0), each.cue)
        )
        bullets += _silent(given, engine, [_REFUSAL.format(each.cue) for each in strongest[:_TRIED]])
    does = (
        "Fires if the cues in the text weigh enough" if material.is_gate
        else f"Gives each of {count:,} labels whose cues in the text weigh enough" if material.several
        else f"Gives whichever of {count:,} labels has the weightiest cues in the text, or none"
    )  # fmt: skip
    _write(rule, does, material.texts, cues, threshold, bullets)


def describe_slots(
    rule: LearntRule, rows: Sequence[Row], words: Sequence[Sequence[Word]], kinds: Sequence[set[Kind]],
    cues: Sequence[Cue], threshold: float,
) -> None:  # fmt: skip
    """Put the translation of an extractor in the draft. `kinds` are those of its clauses that each text has."""

    def given(engine: Engine, texts: Sequence[str]) -> Iterable[str | None]:
        for records in engine.extract_many(texts, [rule.name]):
            yield _records((each.span.text, str(each.fields.get("label"))) for each in records)

    def quotable(row: Row, words: Sequence[Word], kinds: set[Kind]) -> Quotable:
        subjects = {*kinds, *(slot.label for slot in row.slots), *([] if row.slots else [None])}
        return Quotable(
            row.text, words, subjects, lambda text: _records((text[a:b], n) for a, b, n in row.slots)
        )

    engine, labels = rule.draft.engine(), {slot.label for row in rows for slot in row.slots}
    right = _right_examples([*map(quotable, rows, words, kinds)], given, engine)
    # Each example is slow to test, so there are few: enough to reach every clause, and then for the most labels.
    bullets: list[Bullet] = []
    for subject in [*sorted(set[Kind]().union(*kinds)), *sorted(labels)]:
        shown = set[Hashable]().union(*(each.subjects for each in bullets))
        if (
            subject not in shown
            and right.get(subject)
            and (subject not in labels or len(bullets) < _SLOT_EXAMPLES)
        ):
            bullets.append(max(right[subject], key=lambda each: len({*each.subjects} - shown)))
    bullets += right.get(None, [])[:1] or _silent(given, engine, _UNRELATED)
    does = f"Finds words that have one of {len(labels):,} labels, by the cues in them and around them"
    _write(
        rule, does, [row.text for row in rows], [c for c in cues if c.place != "length"], threshold, bullets
    )


def _write(
    rule: LearntRule,
    does: str,
    texts: Sequence[str],
    cues: Sequence[Cue],
    threshold: float,
    bullets: Sequence[Bullet],
) -> None:
    yes, no = (FINDS, FINDS_NOTHING) if rule.pack == EXTRACT else (FIRES, SILENT)
    lines = {
        f"- {quoted(text)}" + (f" -> {to}" if to else ""): no if to is None else yes
        for text, to, _ in bullets
    }
    parts = [
        f"# {rule.name}\n\n{does}. It was learnt from {len(texts):,} examples.",
        rule.rules.partition("\n")[2].strip(),
        f"## Strongest cues\n\nAs learnt; `{rule.table}` has them all.\n\n{_strongest(cues)}",
        *(
            f"## {name.capitalize()}\n\n" + "\n".join(e for e in lines if lines[e] == name)
            for name in (yes, no)
        ),
    ]
    old, fresh = rule.draft.read(rule.english), "\n\n".join(filter(None, parts))
    rule.draft.changes[rule.english] = rewritten(old, fresh, threshold, [*_UNRELATED, *texts])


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


def _right_examples(
    examples: Sequence[Quotable], given: Given, engine: Engine
) -> dict[Hashable, list[Bullet]]:
    """For each subject, some texts that the rule gets right. Short ones with no name or number come first.

    A text with hidden words is used only if a subject has no other, and then with them masked.
    """
    ranked: dict[Hashable, list[tuple[bool, int, int, int]]] = defaultdict(list)
    for at, each in enumerate(examples):
        personal = sum(word.personal and word.base[0].isalnum() for word in each.words)
        rank = (any(word.hidden for word in each.words), personal, abs(len(each.text) - _USUAL_LENGTH), at)
        for subject in each.subjects if len(each.text) <= _MAX_LENGTH else ():
            ranked[subject].append(rank)
    tried = {subject: sorted(each)[:_TRIED] for subject, each in ranked.items()}
    texts = {at: masked(*examples[at][:2]) for each in tried.values() for *_, at in each}
    right = {
        at: Bullet(text, answer, examples[at].subjects)
        for (at, text), answer in zip(texts.items(), given(engine, [*texts.values()]), strict=True)
        if answer == examples[at].expected(text)
    }
    return {
        subject: [right[at] for is_masked, *_, at in each if at in right and not is_masked]
        or [right[at] for *_, at in each if at in right and subject is not None][:1]
        for subject, each in tried.items()
    }


def _silent(given: Given, engine: Engine, texts: Sequence[str]) -> list[Bullet]:
    """The first of `texts` to which the rule gives nothing."""
    return [
        Bullet(text, None) for text, answer in zip(texts, given(engine, texts), strict=True) if answer is None
    ][:1]


def _listed(cues: Iterable[Cue]) -> str:
    return ", ".join(
        " ".join(filter(None, [each.place, _cue(each.cue), f"{each.weight:+g}"])) for each in cues
    )


def _cue(cue: str) -> str:
    return f"`{cue}`" if re.fullmatch(r"<[\w@ -]+>|\*\w+", cue) else quoted(cue)


def _labels(labels: Iterable[str]) -> str:
    return ", ".join(each if re.fullmatch(r"\w[\w./-]*|", each) else quoted(each) for each in sorted(labels))


def _records(records: Iterable[tuple[str, str]]) -> str | None:
    return "; ".join(f'{quoted(words)} {{"label": {quoted(label)}}}' for words, label in records) or None
