"""Whether the cells of a column are numbers, and which."""

import math
import re
from decimal import Decimal

from ucwm.records.cells import UNCALCULATED, is_error
from ucwm.records.numerals import BY_DECIMAL_MARK, marks_of, undressed, ungrouped

_PLAIN = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-][0-9]{1,3})?")
_SHORT_AND_PLAIN = re.compile(r"-?(?:0|[1-9][0-9]{0,9})(?:\.[0-9]{1,5})?")  # A float holds 15 digits.
_NO_VALUE = frozenset({"-", "–", "—", "n/a", "na", "nan", "null"})
_WORD = re.compile(r"%|°?[^\W\d_]+")
_PERCENT = ("pct", "percent", "percentage")
_UNBROKEN = str.maketrans("", "", "\xa0\u202f")  # A spreadsheet's spaces between thousands.
GREATEST = 2**63 - 1

Number = int | float


class BadCell(Exception):
    """In its `cause`, NAME stands for the column's name."""

    def __init__(self, cell: str, cause: str) -> None:
        self.cell, self.cause = cell, cause


def marks_shown(cell: str) -> list[str]:
    """The decimal marks with which a cell is an amount, if it holds either."""
    marks = marks_of(cell) if "." in cell or "," in cell else []
    bare = marks and ungrouped(cell, marks[0])
    return marks if bare and _PLAIN.fullmatch(bare) and exact(bare) is not None else []


def numbers_of(
    cells: list[str], name: str, separator: str | None, declared: bool
) -> dict[str, Number | None] | None:
    """The number that each cell is, or None if the column is text. `declared` is for one headed `:number`."""
    if separator != ";" and all(map(_SHORT_AND_PLAIN.fullmatch, cells)):  # By far the most common, and quick.
        return {cell: float(cell) if "." in cell else int(cell) for cell in cells}
    if error := next(filter(is_error, cells), None):
        if error == UNCALCULATED:
            raise BadCell(
                error, "stands for a formula with no saved value; open and save it in a spreadsheet"
            )
        raise BadCell(
            error, "is a spreadsheet's error; mend or empty the cell, or head the column `NAME:text`"
        )
    filled = [cell for cell in cells if cell.casefold() not in _NO_VALUE]
    if not declared and (not filled or any(cell[0].isalpha() and "$" not in cell for cell in filled)):
        return None
    numerals, is_money = _numerals(filled, name, declared)
    try:
        numbers = _numbers(list(numerals.values()), separator, declared, is_money)
    except BadCell as bad:
        raise BadCell(next(cell for cell in numerals if numerals[cell] == bad.cell), bad.cause) from None
    return None if numbers is None else dict.fromkeys(cells) | {c: numbers[n] for c, n in numerals.items()}


def _numerals(cells: list[str], name: str, declared: bool) -> tuple[dict[str, str], bool]:
    """Each cell without its unit and with a plain minus, and whether the unit is a currency.

    The cells stay as they are if that would lose something: a unit that not all share, or that nothing else states.
    """
    as_they_are, dressed = ({cell: cell for cell in cells}, False), {}
    for cell in (cell for cell in cells if not marks_of(cell)):
        if not (found := undressed(cell)):
            return as_they_are
        dressed[cell] = found
    with_unit = {each.unit: each for each in dressed.values() if each.unit}
    stated = {"%" if word in _PERCENT else word for word in _WORD.findall(name.casefold())}
    is_stated = all(each.is_money or unit.casefold() in stated for unit, each in with_unit.items())
    # `(1)` and `(212)` are no debts.
    are_marks = all(
        cell[1:-1].isdecimal() and cell in dressed and dressed[cell].is_bracketed for cell in cells
    )
    if len(with_unit) > 1 or not (declared or (is_stated and not are_marks)):
        return as_they_are
    is_money = any(each.is_money for each in with_unit.values())
    return {cell: dressed[cell].numeral if cell in dressed else cell for cell in cells}, is_money


def _numbers(
    cells: list[str], separator: str | None, declared: bool, is_money: bool
) -> dict[str, Number] | None:
    # Spreadsheets part cells with semicolons where the decimal mark is a comma, but not only there.
    local = separator == ";"
    marks = [mark for mark, pattern in BY_DECIMAL_MARK.items() if all(map(pattern.fullmatch, cells))]
    if not marks:
        by_point, by_comma = (
            [cell for cell in cells if not each.fullmatch(cell)] for each in BY_DECIMAL_MARK.values()
        )
        words = sorted(set(by_point) & set(by_comma))
        if not words:
            odd = min(by_point, by_comma, key=len)[0]
            raise BadCell(
                odd, "has another decimal mark than the rest; mend it, or head the column `NAME:text`"
            )
        if declared:
            raise BadCell(words[0], "is not a number")
        return None
    with_comma = next((cell for cell in cells if "," in cell), None)
    if not declared:
        if not all(_PLAIN.fullmatch(ungrouped(cell, marks[0])) for cell in cells):
            return None  # A code, with its leading zeros or its plus.
        if (
            not with_comma
            and not is_money
            and not all(_PLAIN.fullmatch(cell.translate(_UNBROKEN)) for cell in cells)
        ):
            return None
        # `12,50` may be a list and `1,250` either number, but `1,250.50` or a `3.5` beside it leaves no doubt.
        is_settled = marks == ["."] or (marks == [","] and any("." in cell for cell in cells))
        if with_comma and not local and not is_settled and not is_money:
            raise BadCell(with_comma, "may be a number or text; head the column `NAME:number` or `NAME:text`")
    # Few prices have three decimals, so `1.250 €` is in doubt in any file.
    if len(marks) > 1 and (local or (separator != "," if with_comma else is_money)):
        for cell in cells:
            if (point := ungrouped(cell, ".")) != (comma := ungrouped(cell, ",")):
                raise BadCell(
                    cell, f"may be {Decimal(point).normalize():f} or {Decimal(comma).normalize():f}; "
                    "write no mark between thousands, and other than three decimals, or head the column `NAME:text`"
                )  # fmt: skip
    numbers = {}
    for cell in cells:
        bare = ungrouped(cell, marks[0])
        if (number := exact(bare)) is None:
            if not declared:
                return None
            if not math.isfinite(number := float(bare)) or bare.lstrip("+-").isdigit():
                raise BadCell(cell, "has too many digits for a number; head the column `NAME:text`")
        numbers[cell] = number
    return numbers


def exact(text: str) -> Number | None:
    """The number, unless the engine cannot hold all its digits."""
    if text.lstrip("+-").isdigit():
        return int(text) if len(text) < 100 and abs(int(text)) <= GREATEST else None
    return float(text) if Decimal(repr(float(text))) == Decimal(text) else None
