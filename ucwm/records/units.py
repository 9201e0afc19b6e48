"""A row of units under the header, which would make every column of numbers one of text."""

import itertools
import re
from collections.abc import Iterable, Iterator

from ucwm.diagnostics import notify
from ucwm.records.numerals import CURRENCY, undressed
from ucwm.records.record import Record

_SIMPLE = (
    rf"(?:{CURRENCY.pattern}|[%‰#]|°[cf]?|[kmcµu]?(?:m[23²³]?|g|l|s|w|wh|v|a|hz|pa|j|n|b)|[gt]b|t|h|hrs?|min|sec|d"
    r"|in|ft|yd|mi|lbs?|oz|gal|mph|bar|psi|k?cal|ppm|rpm|pcs?|ea|qty|no|stk|usd|eur|gbp|jpy|chf|cad|aud|inr|cny"
    r"|(?:piece|item|unit|count|second|minute|hour|day|week|month|year|dollar|euro|pound|cent|gram|litre|metre)s?"
    r"|each|percent)\.?"
)
_UNIT = re.compile(rf"(?:in |per )?{_SIMPLE}(?:(?: ?/ ?| per ){_SIMPLE})?", re.IGNORECASE)
# What may stand over any column: a dash, a word in brackets, the row's own label, or the form of a date.
_FILLER = re.compile(
    r"[-–—]|[\[(][^\d][^()\[\]]{0,20}[\])]|units?:?|[ymd]{2,4}(?:[-./][ymd]{2,4}){2}", re.IGNORECASE
)


def without_units(records: Iterable[Record]) -> Iterator[Record]:
    """One file's records, less the first if it has nothing but the units of the numbers below it."""
    records = iter(records)
    top = list(itertools.islice(records, 2))
    if len(top) == 2 and top[0].separator and _names_units(*(each.values | each.others for each in top)):
        notify(f"note: left out {top.pop(0).place}, which gives the units of the rows below it")
    return itertools.chain(top, records)


def _names_units(row: dict[str, str], below: dict[str, str]) -> bool:
    pairs = [(cell.strip(), below.get(name, "").strip()) for name, cell in row.items() if cell.strip()]
    return any(undressed(under) for _, under in pairs) and all(
        _FILLER.fullmatch(cell) or (_UNIT.fullmatch(cell) and (not under or undressed(under)))
        for cell, under in pairs
    )
