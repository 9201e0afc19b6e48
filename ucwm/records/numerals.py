"""Numbers as cells hold them, with either decimal mark, and with any sign of a currency or unit."""

import re
from typing import NamedTuple

_GROUPED = r"[+-]?(?:[0-9]*|[1-9][0-9]{0,2}(?:[%s '’\xa0\u202f][0-9]{3})+)(?:[%s][0-9]+)?(?<=[0-9])"
BY_DECIMAL_MARK = {
    ".": re.compile(_GROUPED % (",", ".") + r"(?:[eE][+-]?[0-9]{1,3})?"),
    ",": re.compile(_GROUPED % (".", ",") + r"(?:[eE][+-]?[0-9]{1,3})?"),
}
_NOT_A_DIGIT = {mark: re.compile(f"[^0-9eE+\\-{mark}]") for mark in ".,"}

CURRENCY = re.compile(r"[A-Z]{0,2}\$|[¢-¥\u20a0-\u20bf]")
_TO_ASCII = str.maketrans("０１２３４５６７８９．，－−（）＄％￥￡", "0123456789.,--()$%¥£")
_DRESSED = re.compile(
    rf"(?P<bracket>\()?(?P<minus>-)?(?:(?P<before>{CURRENCY.pattern})\s?(?P<inner>-)?)?"
    r"(?P<digits>[0-9.,][0-9.,'’ \xa0\u202f]{0,40}(?<=[0-9]))(?P<trailing>-)?"
    rf"(?:\s?(?P<after>{CURRENCY.pattern}|%|°?[^\W\d_][^\W\d_]{{0,9}}))?(?(bracket)\))"
)


def marks_of(cell: str) -> list[str]:
    """The decimal marks with which `cell` is a number."""
    if cell[:1].isalpha():
        return []
    return [mark for mark, pattern in BY_DECIMAL_MARK.items() if pattern.fullmatch(cell)]


def ungrouped(cell: str, decimal_mark: str) -> str:
    """As Python writes it."""
    return cell if cell.isdecimal() else _NOT_A_DIGIT[decimal_mark].sub("", cell).replace(",", ".")


class Dressed(NamedTuple):
    """A number as a spreadsheet may show it, such as `$3.25`, `(4.50)`, `5 kg` or `３`."""

    numeral: str
    """In ASCII, with any minus in front."""
    unit: str
    is_bracketed: bool

    @property
    def is_money(self) -> bool:
        return bool(CURRENCY.fullmatch(self.unit))


def undressed(cell: str) -> Dressed | None:
    if not (found := _DRESSED.fullmatch(cell if cell.isascii() else cell.translate(_TO_ASCII))):
        return None
    signs = [found[name] for name in ("bracket", "minus", "inner", "trailing") if found[name]]
    if signs[1:] or (found["before"] and found["after"]) or not marks_of(found["digits"]):
        return None
    unit = found["before"] or found["after"] or ""
    return Dressed("-" * len(signs) + found["digits"], unit, signs == ["("])
