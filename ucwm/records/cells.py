"""Values as JSON, and as the cells of a spreadsheet."""

import base64
import datetime
import json
import re

from ucwm.text.forms import encodable

# Apostrophes before a formula are guarded too, so that the guard can be taken off again.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")
# A signed amount, a phone number or a dash. It names no function, cell or program, so nothing can run.
_HARMLESS = re.compile(r"[+-][$€£¥]?[\d .,()%-]*(?:(?<=\d)[eE][+-]?\d+|[$€£¥])?")

UNCALCULATED = "#UNCALCULATED!"
"""Stands for a formula that was saved with no value."""

# In English, German, Spanish and French, and as LibreOffice numbers them.
_ERROR = re.compile(
    r"#(?:[¡¿]?(?:DIV/0|VALUE|REF|NAME|NUM|NULL|SPILL|CALC|FIELD|BLOCKED|CONNECT|BUSY|UNKNOWN|PYTHON|ERROR|UNCALCULATED"
    r"|WERT|BEZUG|ZAHL|VALOR|NOMBRE|NULO|VALEUR|NOM|NUL)[!?]|N/A|N/D|NV|GETTING_DATA)|Err:5\d\d"
)


def is_error(cell: str) -> bool:
    """Whether it is what a spreadsheet shows for a formula that has no value."""
    return bool(_ERROR.fullmatch(cell))


def _plain(value: object) -> str:
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return value.isoformat() if isinstance(value, datetime.date | datetime.time) else str(value)


_ASCII = json.JSONEncoder(default=_plain, allow_nan=False, check_circular=False)
_READABLE = json.JSONEncoder(default=_plain, ensure_ascii=False, check_circular=False)


def as_json(value: object) -> str:
    """Strict JSON in ASCII, which any terminal can show and which keeps lone surrogates."""
    try:
        return _ASCII.encode(value)
    except ValueError:  # JSON has no NaN or infinity.
        return _ASCII.encode(json.loads(_READABLE.encode(value), parse_constant=lambda _: None))


def as_text(value: object) -> str:
    if isinstance(value, str):
        return encodable(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, dict | list | tuple):
        return encodable(_READABLE.encode(value)) if value != [] else "[]"
    return "" if value is None else _plain(value)


def as_cell(value: object) -> str:
    """`value` as text that no spreadsheet will run."""
    text = as_text(value)
    return f"'{text}" if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else text


def from_cell(cell: str) -> str:
    """The text that `as_cell` was given."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
