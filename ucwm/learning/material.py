"""The examples to learn from, tidied, with a note of whatever was odd about them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ucwm.errors import InputError
from ucwm.evaluation.examples import Labelled, as_label, label_key, read_records, truth_of
from ucwm.limits import MAX_CHARS
from ucwm.records import Reading, Record
from ucwm.records.cells import encodable

MAX_LABELS = 1_000
MAX_TEXTS = 200_000
MAX_UNLABELLED = 50_000
MAX_TOTAL_CHARS = 50_000_000
_SHOWN = 3
_SENTIMENTS = ("positive", "negative")  # Scoring takes these as yes and no, but here they are two labels.


@dataclass
class Material:
    texts: list[str]
    """Sorted, so that the order of a file's rows changes nothing."""
    answers: list[int]
    """Each text's place among `labels`. One past the last is "none of these", or a gate's "no"."""
    labels: list[str]
    """A gate has one, which is empty."""
    unlabelled: list[str] = field(default_factory=list)

    @property
    def is_gate(self) -> bool:
        return self.labels == [""]


def read_labelled(
    sources: Iterable[Labelled], column: str, none: str | None, reading: Reading, notes: list[str]
) -> Material:
    given: dict[str, dict[str, str]] = defaultdict(dict)  # For each text, where it got each label.
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    blank, bad, size = [], [], 0
    for record in read_records(sources, [reading.column, column], reading):
        try:
            text, label = _text(record, reading.column), as_label(record.value(column))
        except InputError as error:
            bad.append(f"{record.place}: {error}")
            continue
        if label or none == "":
            given[text].setdefault(label_key(label), record.place)
            spellings[label_key(label)][label] += 1
        else:
            blank.append(text)
        if len(given) + len(blank) > MAX_TEXTS or (size := size + len(text)) > MAX_TOTAL_CHARS:
            raise InputError(
                f"the limit is {MAX_TEXTS:,} examples and {MAX_TOTAL_CHARS:,} characters; take a sample"
            )
    if not given:
        raise InputError("there are no labelled examples to learn from" + (f"; {bad[0]}" if bad else ""))

    names = {key: max(sorted(seen), key=seen.__getitem__) for key, seen in spellings.items()}
    _note(notes, "Records that cannot be read are left out", bad)
    if blank:
        notes.append(f'Rows with no label: {len(blank):,}. If they mean "none of these", give --none "".')
    varied = [" and ".join(map(repr, sorted(seen))) for seen in spellings.values() if len(seen) > 1]
    _note(notes, "Labels that differ only in case or encoding count as one", varied)
    material = _numbered(given, names, column, none and label_key(none), notes)
    material.unlabelled = sorted(set(blank) - given.keys())
    return material


def read_unlabelled(sources: Iterable[Labelled], reading: Reading, notes: list[str]) -> set[str]:
    texts, bad = set[str](), []
    for record in read_records(sources, [reading.column], reading):
        if len(texts) == MAX_UNLABELLED:
            notes.append(f"Only the first {MAX_UNLABELLED:,} unlabelled texts are used.")
            break
        try:
            texts.add(_text(record, reading.column))
        except InputError as error:
            bad.append(f"{record.place}: {error}")
    if not texts:
        raise InputError("there are no unlabelled texts" + (f"; {bad[0]}" if bad else ""))
    _note(notes, "Unlabelled records that cannot be read are left out", bad)
    return texts


def _numbered(
    given: dict[str, dict[str, str]], names: dict[str, str], column: str, none: str | None, notes: list[str]
) -> Material:
    if none is not None and none not in names:
        raise InputError(f"no example has the label {none!r}, which is to mean none of these")
    if none is None and all(truth_of(key) is not None and key not in _SENTIMENTS for key in names):
        meanings = {key: "" if truth_of(key) else None for key in names}
    else:
        meanings = {key: None if key == none else name for key, name in names.items()}

    answers, torn = {}, []
    for text, places in sorted(given.items()):
        if len(meant := {meanings[key] for key in places}) == 1:
            answers[text] = meant.pop()
        else:
            torn.append(
                f"{text!r:.60} is " + " and ".join(f"{names[key]!r} in {at}" for key, at in places.items())
            )
    _note(notes, "Texts with more than one label are left out", torn)

    sizes = Counter(answers.values())
    shown = {meaning: repr(names[key]) for key, meaning in meanings.items()}
    lone = [shown[meaning] for meaning, size in sizes.items() if size == 1]
    if len(sizes) < 2:
        cause = f"every example has the label {shown[next(iter(sizes))]}" if sizes else "no example is left"
        raise InputError(f"{cause}; learning needs two labels or more" + (f". {notes[-1]}" if torn else ""))
    if len(sizes) > MAX_LABELS:
        raise InputError(
            f"`{column}` has {len(sizes):,} labels, and the limit is {MAX_LABELS:,}; is it the right column?"
        )
    if len(lone) > len(sizes) / 2:
        raise InputError(
            f"most labels have only one example ({_some(lone)}); give each two or more, "
            f"or name another column than `{column}` with --label"
        )
    _note(notes, "Labels with only one example are learnt poorly, and not measured", lone)
    labels = sorted(meaning for meaning in sizes if meaning is not None)
    numbers = {meaning: number for number, meaning in enumerate([*labels, None])}
    return Material(list(answers), [numbers[meaning] for meaning in answers.values()], labels)


def _text(record: Record, column: str) -> str:
    text = encodable(record.text(column)).strip()
    if not 0 < len(text) <= MAX_CHARS:
        raise InputError(f"`{column}` is {f'over {MAX_CHARS:,} characters' if text else 'empty'}")
    return text


def _note(notes: list[str], heading: str, items: Sequence[str]) -> None:
    if items:
        notes.append(f"{heading}: {_some(items)}.")


def _some(items: Sequence[str]) -> str:
    return "; ".join(items[:_SHOWN]) + (f"; and {len(items) - _SHOWN:,} more" if len(items) > _SHOWN else "")
