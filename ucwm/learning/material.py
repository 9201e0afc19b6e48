"""The examples to learn from, tidied, with a note of whatever was odd about them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ucwm.errors import InputError
from ucwm.evaluation.examples import Labelled, has_field, read_records
from ucwm.evaluation.examples import field as column_of
from ucwm.evaluation.labels import LABEL_SEPARATORS, as_label, as_labels, is_label_list, label_key, truth_of
from ucwm.evaluation.slots import Slot, read_slots
from ucwm.limits import MAX_CHARS
from ucwm.records import Reading, Record
from ucwm.text.forms import encodable

MAX_CUES = 80
_MAX_LABELS = 1_000
_MAX_TEXTS = 200_000
_MAX_UNLABELLED = 50_000
_MAX_TOTAL_CHARS = 50_000_000
_SHOWN, ROWS_SHOWN = 3, 20
_SENTIMENTS = ("positive", "negative")  # Scoring takes these as yes and no, but here they are two labels.
_LEAST_SHARE_INLINE = 0.02


class Row(NamedTuple):
    place: str
    text: str
    label: Any
    slots: tuple[Slot, ...] = ()


@dataclass
class Material:
    """For a classifier or a gate."""

    texts: list[str]
    """Sorted, so that the order of a file's rows changes nothing."""
    answers: list[tuple[int, ...]]
    """Each text's places among `labels`. It has none if it is "none of these", or a gate's "no"."""
    labels: list[str]
    """A gate has one, which is empty."""
    several: bool = False
    unlabelled: list[str] = field(default_factory=list)

    @property
    def is_gate(self) -> bool:
        return self.labels == [""]


def read_rows(
    sources: Iterable[Labelled], column: str, reading: Reading, names_suffice: bool, notes: list[str]
) -> list[Row]:
    """If `names_suffice`, a label with no text stands for its own name."""
    rows, unlabelled = list[Row](), list[str]()
    as_typed, bad, size = {}, [], 0
    for record in read_records(sources, [column if names_suffice else reading.column], reading):
        try:
            # Prodigy marks the rows that were not accepted.
            if has_field(record, "spans") and record.others.get("answer") in ("reject", "ignore"):
                continue
            label = record.value(column) if names_suffice else _optional(record, column, unlabelled)
            as_labels(label)
            typed = (
                _text_or_name(record, reading.column, label)
                if names_suffice
                else _text(record, reading.column)
            )
            text, slots = read_slots(record, typed)
        except InputError as error:
            bad.append(f"{record.place}: {error}")
            continue
        if text != typed:
            as_typed[len(rows)] = typed.strip()
        lead = len(text) - len(text.lstrip())
        rows.append(
            Row(record.place, text.strip(), label, tuple(Slot(a - lead, b - lead, n) for a, b, n in slots))
        )
        if len(rows) > _MAX_TEXTS or (size := size + len(text)) > _MAX_TOTAL_CHARS:
            raise InputError(
                f"the limit is {_MAX_TEXTS:,} examples and {_MAX_TOTAL_CHARS:,} characters; take a sample"
            )
    if sum(bool(row.slots) for row in rows) < _LEAST_SHARE_INLINE * len(rows):  # They only look like marks.
        rows = [
            row._replace(text=as_typed[at], slots=()) if at in as_typed else row
            for at, row in enumerate(rows)
        ]
    if len(unlabelled) >= len(rows) and (column != "label" or not any(row.slots for row in rows)):
        causes = [*bad, *unlabelled]
        raise InputError(
            "there are no labelled examples to learn from" + (f"; {causes[0]}" if causes else "")
        )
    note(notes, "Records that cannot be read are left out", bad, ROWS_SHOWN)
    return rows


def as_material(
    rows: Sequence[Row], column: str, none: str | None, few_suffice: bool, notes: list[str]
) -> Material | None:
    """None if the rows have slots and no labels."""
    separators = (
        LABEL_SEPARATORS if _are_lists({row.label for row in rows if isinstance(row.label, str)}) else ""
    )
    several = bool(separators) or any(is_label_list(row.label) for row in rows)
    if separators:
        notes.append(
            f'`{column}` is read as lists. Write one label that has a comma or the like as ["this, one"].'
        )
    given: dict[str, dict[str, str]] = defaultdict(dict)  # For each text, where it got each label.
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    blank = []
    for row in rows:
        its = as_labels(row.label, separators)
        if not its and none != "" and not (several and row.label is not None):
            blank.append(row.text)
            continue
        for label in its or [""]:
            given[row.text].setdefault(label_key(label), row.place)
            spellings[label_key(label)][label] += 1
    if not any(spellings):
        if any(row.slots for row in rows):
            return None
        raise InputError("there are no labelled examples to learn from")

    names = {key: max(sorted(seen), key=seen.__getitem__) for key, seen in spellings.items()}
    if blank:
        notes.append(f'Rows with no label: {len(blank):,}. If they mean "none of these", give --none "".')
    varied = [" and ".join(map(repr, sorted(seen))) for seen in spellings.values() if len(seen) > 1]
    note(notes, "Labels that differ only in case or encoding count as one", varied)
    answers = _answers(given, names, none and label_key(none), several, notes)
    labels = _checked_labels(answers, names, column, few_suffice, notes)
    numbers = {label: number for number, label in enumerate(labels)}
    numbered = [tuple(sorted(map(numbers.__getitem__, each))) for each in answers.values()]
    return Material(list(answers), numbered, labels, several, sorted(set(blank) - given.keys()))


def with_slots(rows: Iterable[Row], notes: list[str]) -> list[Row]:
    """One row for each text, sorted. A slot's label has its commonest spelling."""
    by_text: dict[str, dict[tuple[Slot, ...], Row]] = defaultdict(dict)
    rows = list(rows)
    spellings = Counter(slot.label for row in rows for slot in row.slots)
    names = {label_key(label): label for label in sorted(spellings, key=lambda each: (spellings[each], each))}
    if len(names) > _MAX_LABELS:
        raise InputError(f"the spans have {len(names):,} labels, and the limit is {_MAX_LABELS:,}")
    for row in rows:
        slots = tuple(slot._replace(label=names[label_key(slot.label)]) for slot in row.slots)
        by_text[row.text].setdefault(slots, row._replace(slots=slots))
    torn = [" and ".join(row.place for row in each.values()) for each in by_text.values() if len(each) > 1]
    note(notes, "Texts that are given twice with other spans are left out", torn)
    return [row for _, each in sorted(by_text.items()) if len(each) == 1 for row in each.values()]


def read_unlabelled(sources: Iterable[Labelled], reading: Reading, notes: list[str]) -> set[str]:
    texts, bad = set[str](), []
    for record in read_records(sources, [reading.column], reading):
        if len(texts) == _MAX_UNLABELLED:
            notes.append(f"Only the first {_MAX_UNLABELLED:,} unlabelled texts are used.")
            break
        try:
            texts.add(_text(record, reading.column).strip())
        except InputError as error:
            bad.append(f"{record.place}: {error}")
    if not texts:
        raise InputError("there are no unlabelled texts" + (f"; {bad[0]}" if bad else ""))
    note(notes, "Unlabelled records that cannot be read are left out", bad)
    return texts


def note(notes: list[str], heading: str, items: Sequence[str], most: int = _SHOWN) -> None:
    if items:
        notes.append(f"{heading}: {_some(items, most)}.")


def _are_lists(cells: Iterable[str]) -> bool:
    """Whether most parts of the cells that have separators come again. If not, these are labels with commas."""
    parts = {tuple(map(label_key, as_labels(cell))) for cell in cells if not is_label_list(cell)}
    uses = Counter(part for each in parts for part in each)
    listed = {part for each in parts if len(each) > 1 for part in each}
    return sum(uses[part] > 1 for part in listed) > len(listed) / 2


def _answers(
    given: dict[str, dict[str, str]], names: dict[str, str], none: str | None, several: bool, notes: list[str]
) -> dict[str, set[str]]:
    if none is not None and none not in names:
        raise InputError(f"no example has the label {none!r}, which is to mean none of these")
    if none is None and not several and all(truth_of(k) is not None and k not in _SENTIMENTS for k in names):
        meanings = {key: "" if truth_of(key) else None for key in names}
    else:
        meanings = {key: None if key in (none, "") else name for key, name in names.items()}
    answers, torn = {}, []
    for text, places in sorted(given.items()):
        if len(meant := {meanings[key] for key in places}) == 1 or several:
            answers[text] = {each for each in meant if each is not None}
        else:
            torn.append(
                f"{text!r:.60} is " + " and ".join(f"{names[key]!r} in {at}" for key, at in places.items())
            )
    note(notes, "Texts with more than one label are left out", torn)
    if len(kinds := {*map(frozenset, answers.values())}) < 2:
        shown = [repr(names[key]) for key in next((given[text] for text in answers), ())]
        cause = f"every example has the label {' and '.join(shown)}" if kinds else "no example is left"
        raise InputError(f"{cause}; learning needs two labels or more" + (f". {notes[-1]}" if torn else ""))
    return answers


def _checked_labels(
    answers: dict[str, set[str]], names: dict[str, str], column: str, few_suffice: bool, notes: list[str]
) -> list[str]:
    sizes = Counter(label for each in answers.values() for label in each)
    lone = [repr(label or "yes") for label, size in sizes.items() if size == 1]
    if len(sizes) > _MAX_LABELS:
        raise InputError(
            f"`{column}` has {len(sizes):,} labels, and the limit is {_MAX_LABELS:,}; is it the right column?"
        )
    if not few_suffice:
        if len(lone) > len(names) / 2:
            raise InputError(
                f"most labels have only one example ({_some(lone)}); give each two or more, add --teacher and "
                f"--unlabelled, or name another column than `{column}` with --label"
            )
        note(notes, "Labels with only one example are learnt poorly, and not measured", lone)
    return sorted(sizes)


def _optional(record: Record, column: str, lacks: list[str]) -> Any:
    try:
        return None if record.error else column_of(record, column)
    except InputError as error:
        lacks.append(f"{record.place}: {error}")
        return None


def _text_or_name(record: Record, column: str, label: Any) -> str:
    text = _optional(record, column, [])
    if as_labels(label) and not (isinstance(text, list) or as_label(text)):
        return encodable(" ".join(as_labels(label, "")).replace("_", " ").replace("-", " "))
    return _text(Record.of(record.source, record.row, record.line, record.others, [column]), column)


def _text(record: Record, column: str) -> str:
    text = encodable(record.text(column))
    if not text.strip() or len(text) > MAX_CHARS:
        raise InputError(f"`{column}` is {f'over {MAX_CHARS:,} characters' if text.strip() else 'empty'}")
    return text


def _some(items: Sequence[str], most: int = _SHOWN) -> str:
    return "; ".join(items[:most]) + (f"; and {len(items) - most:,} more" if len(items) > most else "")
