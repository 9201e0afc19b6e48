"""What a sheet shows and calamine does not give: leading zeros, long numbers, and cells that have no value."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from decimal import Decimal, InvalidOperation
from io import BytesIO
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from ucwm.errors import InputError
from ucwm.records.cells import UNCALCULATED

Shown = dict[tuple[int, int], str]
"""The text of some cells, by row and column from 0."""

KEPT_DIGITS = 15
"""Of a number, by a spreadsheet."""

_CONDITION = re.compile(r"\[<=?(\d+)\]")
_LITERAL = re.compile(r'"([^"]*)"|\\(.)|_.|\*.|\[[^\]]*\]')
_CODE_FORMAT = re.compile(r"(?=(?:[^0]*0){2})[0#\0 ()/+-]+")
_CODE_SHOWN = re.compile(r"[^.,]*?(?<![\d.,])0\d[\d ()/-]*|\d+(?:-\d+)+")
# A number format in .xls and in .xlsb: the record's type, its size and id, and the length of the text that follows.
_XLS_FORMAT = re.compile(rb"\x1e\x04.\0..(?P<length>.)\0(?P<narrow>\0)?\x01?", re.DOTALL)
_XLSB_FORMAT = re.compile(rb"\x2c...(?P<length>.)\0\0\0(?P<narrow>)??", re.DOTALL)
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"


def shown_cells(content: bytes, sheet: str, height: int, width: int) -> Shown:
    """The cells that are not what their bare values say, in a workbook that calamine has opened."""
    if not content.startswith(b"PK"):
        return _without_codes(content, _XLS_FORMAT)
    try:
        with zipfile.ZipFile(BytesIO(content)) as book:
            parts = book.namelist()
            if "content.xml" in parts:
                return dict(_in_ods(book, sheet, height, width))
            if "xl/workbook.bin" in parts:
                return _without_codes(
                    book.read("xl/styles.bin") if "xl/styles.bin" in parts else b"", _XLSB_FORMAT
                )
            return dict(_in_xlsx(book, sheet))
    except (zipfile.BadZipFile, ElementTree.ParseError, LookupError, ValueError, InvalidOperation) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"cannot read it as a workbook: {error}") from None


def as_code(number: int, format: str) -> str | None:
    """`number` in a format such as `00000`, `000-00-0000` or `"A"000`. None if the format is an amount's."""
    sections = format.split(";")
    if (limit := _CONDITION.match(format)) and number > int(limit[1]) and sections[1:]:
        del sections[0]
    literals = ["".join(parts) for parts in _LITERAL.findall(sections[0])]
    places = _LITERAL.sub("\0", sections[0])
    if not _CODE_FORMAT.fullmatch(places):
        return None
    digits, pieces = str(number), []
    first = len(places) - len(places.lstrip("\0 ()/+-"))
    for at, place in reversed(list(enumerate(places))):
        if place in "0#":
            taken = max(len(digits), 1) if at == first else 1
            pieces.append(digits[-taken:] or place.strip("#"))
            digits = digits[:-taken]
        else:
            pieces.append(literals.pop() if place == "\0" else place)
    return "".join(reversed(pieces)).strip()


def _in_xlsx(book: zipfile.ZipFile, sheet: str) -> Iterator[tuple[tuple[int, int], str]]:
    parts = {name.lower().replace("\\", "/"): name for name in book.namelist()}

    def elements(part: str, path: str) -> list[Element]:
        return ElementTree.fromstring(book.read(parts[part])).findall(path) if part in parts else []

    formats = {
        each.get("numFmtId"): each.get("formatCode", "") for each in elements("xl/styles.xml", "{*}numFmts/*")
    }
    styles = [formats.get(each.get("numFmtId"), "") for each in elements("xl/styles.xml", "{*}cellXfs/*")]
    codes = {str(at): format for at, format in enumerate(styles) if as_code(0, format)}
    links = {each.get("Id"): each.attrib["Target"] for each in elements("xl/_rels/workbook.xml.rels", "*")}
    entry = {each.get("name"): each for each in elements("xl/workbook.xml", "{*}sheets/*")}[sheet]
    target = links[{name.rpartition("}")[2]: value for name, value in entry.items()}["id"]]
    row = -1
    with book.open(parts[posixpath.normpath(posixpath.join("/xl", target)).lower()[1:]]) as stream:
        for _, element in ElementTree.iterparse(stream):
            if not element.tag.endswith("}row"):
                continue
            space = element.tag.removesuffix("row")
            row, column = int(element.get("r", row + 2)) - 1, -1
            for cell in element:
                column = _column(cell.attrib["r"]) if "r" in cell.attrib else column + 1
                if text := _xlsx_cell(cell, space, codes.get(cell.get("s", "0"))):
                    yield (row, column), text
            element.clear()


def _column(reference: str) -> int:
    letters = reference.rstrip("0123456789").upper()
    return sum((ord(letter) - ord("@")) * 26**at for at, letter in enumerate(reversed(letters))) - 1


def _xlsx_cell(cell: Element, space: str, format: str | None) -> str | None:
    if cell.get("t", "n") != "n":
        return None
    if not (value := cell.findtext(f"{space}v")):
        return None if cell.find(f"{space}f") is None else UNCALCULATED
    if len(value) > KEPT_DIGITS and _is_whole_and_long(value):
        return (format and as_code(int(value), format)) or value
    if format and 0 <= (number := Decimal(value)) < 10**KEPT_DIGITS and not number % 1:
        return as_code(int(number), format)
    return None


def _is_whole_and_long(value: str) -> bool:
    """A program wrote all its digits, where a spreadsheet would have ended it with zeros."""
    return value.isdecimal() and len(value.rstrip("0")) > KEPT_DIGITS


def _in_ods(
    book: zipfile.ZipFile, sheet: str, height: int, width: int
) -> Iterator[tuple[tuple[int, int], str]]:
    """Here each cell holds its text as shown, and one element may stand for many rows or cells."""
    name, row = None, 0
    with book.open("content.xml") as stream:
        for event, element in ElementTree.iterparse(stream, ("start", "end")):
            if (event, element.tag) == ("start", f"{_TABLE}table"):
                name, row = element.get(f"{_TABLE}name"), 0
            elif (event, element.tag) == ("end", f"{_TABLE}table-row"):
                rows, column = int(element.get(f"{_TABLE}number-rows-repeated", 1)), 0
                for cell in element if name == sheet else ():
                    columns = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
                    if text := _ods_cell(cell):
                        for down in range(row, min(row + rows, height)):
                            yield from (
                                ((down, at), text) for at in range(column, min(column + columns, width))
                            )
                    column += columns
                row += rows
                element.clear()


def _ods_cell(cell: Element) -> str | None:
    text = "".join(piece for line in cell.findall("{*}p") for piece in line.itertext())
    kind, value = cell.get(f"{_OFFICE}value-type"), cell.get(f"{_OFFICE}value", "")
    if cell.get(f"{_TABLE}formula") and not (kind or text):
        return UNCALCULATED
    if cell.get(f"{_CALC}value-type") == "error" or (cell.get(f"{_TABLE}formula") and text.startswith("#")):
        return text
    if kind == "float" and _is_whole_and_long(value):
        return value
    is_code = (
        kind == "float" and value.isdecimal() and len(value) <= KEPT_DIGITS and _CODE_SHOWN.fullmatch(text)
    )
    return text if is_code and re.sub(r"\D", "", text).endswith(value) else None


def _without_codes(content: bytes, record: re.Pattern[bytes]) -> Shown:
    """In the binary formats we find which number formats there are, but not which cells have them."""
    for found in record.finditer(content):
        size, encoding = (2, "utf-16-le") if found["narrow"] is None else (1, "latin-1")
        format = content[found.end() : found.end() + size * found["length"][0]].decode(encoding, "replace")
        if format.isprintable() and as_code(0, format):
            raise InputError(
                f"its number format `{format:.40}` adds zeros that cannot be read from .xls or .xlsb; save it as .xlsx"
            )
    return {}
