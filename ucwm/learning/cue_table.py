"""The table of cues, which a person may edit and add columns to."""

import re
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ucwm.errors import InputError
from ucwm.evaluation.labels import label_key
from ucwm.records import Reading, open_records, read_table, write_records
from ucwm.records.cells import as_text

PINNED, BANNED = "pinned", "banned"
NEGATED = "not: "
"""Before a classifier's cue, it stands for the words where they are negated."""
_TYPE = re.compile(r"\s*:\s*\w+\s*$")


class Cue(NamedTuple):
    label: str
    """Empty in a gate's table, and where a cue is banned for every label."""
    cue: str
    weight: float | None
    mark: str = ""
    place: str = ""
    """For an extractor: where the cue stands."""
    own: Mapping[str, Any] = {}
    """By heading, the cells of the columns that a person added."""


class CueTable:
    def __init__(self, path: Path, text: str, columns: Sequence[str]) -> None:
        """`text` is what the file holds, if anything, and `columns` are those that the rule reads."""
        self._path, self._ours = path, columns
        self._headings = {name: f"{name}:{'number' if name == 'weight' else 'text'}" for name in columns}
        self._rows = list(self._read(None if "\ufffd" in text else text)) if text else []

    @property
    def marked(self) -> list[Cue]:
        """The rows that a person has pinned or banned."""
        return [each for each in self._rows if each.mark]

    @property
    def variables(self) -> str:
        """The arguments with which the rule reads a row."""
        names = (
            {"weight": "given"}.get(name, name) if name in self._ours else "_" for name in self._headings
        )
        return ", ".join(names)

    def respell(self, labels: Iterable[str]) -> None:
        """Give each row's label the letter case that it has in `labels`."""
        names = {label_key(label): label for label in labels}
        self._rows = [
            each._replace(label=names.get(label_key(each.label), each.label)) for each in self._rows
        ]

    def text(self, learnt: Iterable[Cue]) -> str:
        """By label, the strongest first. A row with a person's cells stays, and weighs 0 if it is no longer learnt."""
        fresh = {_key(each): each for each in learnt}
        cues = self.marked
        for old in (each for each in self._rows if not each.mark and each.own):
            cues.append(fresh.pop(_key(old), old._replace(weight=0))._replace(own=old.own))
        cues = sorted([*cues, *fresh.values()], key=lambda c: (c.label, -(c.weight or 0), c.place, c.cue))
        rows = (
            {h: getattr(each, n) if n in self._ours else each.own.get(h) for n, h in self._headings.items()}
            for each in cues
        )
        with tempfile.TemporaryDirectory() as scratch:
            write_records(path := Path(scratch, "cues.csv"), rows, list(self._headings.values()))
            text = path.read_bytes().decode("utf-8-sig")
        # Without the mark, Excel would garble all but ASCII.
        return text if text.isascii() else f"\ufeff{text}"

    def _read(self, text: str | None) -> Iterable[Cue]:
        table = read_table(self._path, text=text)
        with open_records(
            self._path, (), Reading(), content=text.encode() if text else None, whole_rows=True
        ) as file:
            typed = {_TYPE.sub("", each): each for each in (file.header.names if file.header else ())}
        names = [
            name.strip().lower() if name.strip().lower() in self._ours else name for name in table.columns
        ]
        for missing in (name for name in self._ours if name not in names):
            raise InputError(f"{self._path} has no column `{missing}`; put it back, or remove the file")
        self._headings = {name: self._headings.get(name) or typed.get(name, name) for name in names}
        return [self._cue(dict(zip(names, cells, strict=True))) for cells in table.rows]

    def _cue(self, row: Mapping[str, Any]) -> Cue:
        label, cue, typed, place = (
            as_text(row[name]).strip() if name in self._ours else ""
            for name in ("label", "cue", "mark", "place")
        )
        own = {self._headings[n]: cell for n, cell in row.items() if n not in self._ours and cell is not None}
        mark = {"pin": PINNED, "ban": BANNED}.get(typed[:3].lower()) if typed and cue else ""
        if mark is None:
            raise InputError(
                f"{self._path}: the cue {cue!r} has the mark {typed!r}; write {PINNED}, {BANNED} or nothing"
            )
        lacks = {
            "label": "label" in self._ours and not label,
            "weight": not isinstance(row["weight"], int | float),
        }
        if mark == PINNED and any(lacks.values()):
            wanted = " and a ".join(name for name in lacks if lacks[name])
            raise InputError(f"{self._path}: the pinned cue {cue!r} needs a {wanted}")
        place = place or ("whole" if mark == PINNED and "place" in self._ours else "")
        return Cue(label, cue, row["weight"], mark, place.lower(), own)


def _key(cue: Cue) -> tuple[str, str, str]:
    return label_key(cue.label), cue.place, cue.cue
