"""Labels as people write them: one or several in a cell, or a yes or no."""

import json
import math
import re
import unicodedata
from collections.abc import Mapping
from typing import Any

from ucwm.errors import InputError
from ucwm.records.cells import as_text

Labels = str | tuple[str, ...] | None
"""One label, several or none."""

_LABELS = {
    **dict.fromkeys(("true", "t", "yes", "y", "1", "1.0", "positive"), True),
    **dict.fromkeys(("false", "f", "no", "n", "0", "0.0", "negative"), False),
}
LABEL_SEPARATORS = "\n|;,"
"""What people put between labels in one cell. The first of these that a cell has divides it."""
_BRACKETED = re.compile(r"\[(.*)\]|\{(.*)\}", re.DOTALL)
_QUOTED = re.compile(r"""\s*(?:"((?:[^"\\]|\\.)*+)"|'([^']*+)'|“([^”]*+)”)\s*[,;]?""")


def as_label(value: object) -> str:
    """A label as a table would hold it: 3, 3.0 and " 3" are one label."""
    if isinstance(value, Mapping | list | tuple):
        raise InputError(f"the label {value!r:.40} is not one name")
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.15g}"
    return "" if type(value).__name__ == "NAType" else as_text(value).strip()


def is_label_list(value: object) -> bool:
    """Whether it is a list, or is written as JSON or Python would write a list of names."""
    if not isinstance(value, str):
        return isinstance(value, list | tuple | set | frozenset) or getattr(value, "ndim", 0) == 1
    listed = _BRACKETED.fullmatch(value.strip())
    return bool(listed) and not _QUOTED.sub("", value.strip()[1:-1]).strip()


def as_labels(value: Any, separators: str = LABEL_SEPARATORS) -> tuple[str, ...]:
    """The labels of a list, or of a cell. With no `separators`, a cell that is no list is one label."""
    if isinstance(value, str) and is_label_list(value):
        try:
            value = list(json.loads(value))
        except ValueError:
            value = ["".join(each) for each in _QUOTED.findall(value.strip()[1:-1])]
    elif isinstance(value, str) and separators:
        cell = value.strip()[1:-1] if _BRACKETED.fullmatch(value.strip()) else value
        value = cell.split(next((each for each in separators if each in cell), separators[0]))
    return tuple(dict.fromkeys(filter(None, map(as_label, value if is_label_list(value) else [value]))))


def label_key(label: str) -> str:
    """What two spellings of one label share."""
    return unicodedata.normalize("NFKC", label).strip().casefold()


def truth_of(label: object) -> bool | None:
    return _LABELS.get(str(label).strip().lower())


def as_truth(label: object) -> bool:
    if (meaning := truth_of(label)) is None:
        raise InputError(f"the label {label!r:.40} is not true or false, yes or no, 1 or 0")
    return meaning
