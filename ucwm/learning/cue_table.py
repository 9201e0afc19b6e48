"""The table of cues, which a person may edit."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ucwm.errors import InputError
from ucwm.records import read_table, write_records
from ucwm.records.cells import as_text

PINNED, BANNED = "pinned", "banned"
_HEADINGS = {"label": "label:text", "cue": "cue:text", "weight": "weight:number", "mark": "mark:text"}


class Cue(NamedTuple):
    label: str
    """Empty in a gate's table, and where a cue is banned for every label."""
    cue: str
    weight: float | None
    mark: str = ""


def read_marked(path: Path) -> list[Cue]:
    """The rows that a person has pinned or banned."""
    if not path.exists():
        return []
    table = read_table(path)
    columns = [name.strip().lower() for name in table.columns]
    for missing in (name for name in ("cue", "weight", "mark") if name not in columns):
        raise InputError(f"{path} has no column `{missing}`; put it back, or remove the file")
    marked = []
    for cells in table.rows:
        row = dict(zip(columns, cells, strict=True))
        label, cue, typed = (as_text(row.get(name)).strip() for name in ("label", "cue", "mark"))
        if not typed or not cue:
            continue
        mark, weight = {"pin": PINNED, "ban": BANNED}.get(typed[:3].lower()), row.get("weight")
        if mark is None:
            raise InputError(
                f"{path}: the cue {cue!r} has the mark {typed!r}; write {PINNED}, {BANNED} or nothing"
            )
        if mark == PINNED and (not isinstance(weight, int | float) or ("label" in row and not label)):
            raise InputError(
                f"{path}: the pinned cue {cue!r} needs a {'weight' if label else 'label and a weight'}"
            )
        marked.append(Cue(label, cue, weight, mark))
    return marked


def write_cues(path: Path, cues: Iterable[Cue], labelled: bool) -> None:
    """By label, the strongest first."""
    headings = {name: heading for name, heading in _HEADINGS.items() if labelled or name != "label"}
    ordered = sorted(cues, key=lambda each: (each.label, -(each.weight or 0), each.cue))
    rows = ({heading: getattr(each, name) for name, heading in headings.items()} for each in ordered)
    write_records(path, rows, list(headings.values()))
