"""Numbers as cells hold them, with either decimal mark."""

import re

_GROUPED = r"[+-]?(?:[0-9]*|[1-9][0-9]{0,2}(?:[%s '’\xa0\u202f][0-9]{3})+)(?:[%s][0-9]+)?(?<=[0-9])"
BY_DECIMAL_MARK = {
    ".": re.compile(_GROUPED % (",", ".") + r"(?:[eE][+-]?[0-9]{1,3})?"),
    ",": re.compile(_GROUPED % (".", ",") + r"(?:[eE][+-]?[0-9]{1,3})?"),
}
_NOT_A_DIGIT = {mark: re.compile(f"[^0-9eE+\\-{mark}]") for mark in ".,"}


def marks_of(cell: str) -> list[str]:
    """The decimal marks with which `cell` is a number."""
    if cell[:1].isalpha():
        return []
    return [mark for mark, pattern in BY_DECIMAL_MARK.items() if pattern.fullmatch(cell)]


def ungrouped(cell: str, decimal_mark: str) -> str:
    """As Python writes it."""
    return cell if cell.isdecimal() else _NOT_A_DIGIT[decimal_mark].sub("", cell).replace(",", ".")
