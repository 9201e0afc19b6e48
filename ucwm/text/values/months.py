"""The pages of the calendar that a text may need. A month is its year times 12, plus 0 for January.

Rules count in days and months, and look the rest up here. Datalog cannot ask for a page, so a text gets the years
around each one that it could name or reach. A page too many changes nothing, and a missing one gives no value.
"""

from bisect import bisect_left
from calendar import isleap, monthrange
from collections import defaultdict
from collections.abc import Iterator
from datetime import MAXYEAR, MINYEAR, date
from functools import lru_cache

from ucwm.bitsets import members
from ucwm.text import mentions
from ucwm.text.scan import Scan
from ucwm.text.values import amounts, fields
from ucwm.text.values.days import now_of

_CALENDAR_WORDS = (
    *("month_name", "weekday_name", "named_day", "holiday_name", "calendar_unit", "clock_unit"),
    *("year_part", "unit_to_date", "unsure_day"),
)
_UNITS, _DECADES = "time_unit_name", "decade_name"
CLASSES = (*_CALENDAR_WORDS, _UNITS, _DECADES)
_YEAR = 365.2425 * 86400
_NEAR = 16
"""How many tokens apart a length of time and the year that it counts from may be."""

Page = tuple[int, int, int, str]


def by_month(scan: Scan) -> Iterator[tuple[int, int, int, int]]:
    return ((start, month, first, last) for start, (month, first, last, _) in _pages(scan))


def by_day(scan: Scan) -> Iterator[tuple[object, ...]]:
    """Filed under the hundreds of its days, so that finding a day's month takes a look at four or five."""
    for start, page in _pages(scan):
        for hundred in {page[1] // 100, page[2] // 100}:
            yield start, hundred, *page


def years(scan: Scan) -> dict[int, set[int]]:
    """For each document that may hold a date."""
    numbers = {start: (end, n) for start, end, n in amounts.cardinals(scan)}
    written = sorted(_written_years(scan, numbers))
    marks = [at for at, _ in written] + [start for start, _, _ in amounts.ranks(scan)]
    marks += [start for _, start, _, digits in scan.once(fields.runs) if len(digits) > 1]
    marks += [start for name in _CALENDAR_WORDS for start in _starts(scan, name)]
    anchors = {each: {now_of(scan, each).year} for each in {scan.document_of[at] for at in marks}}
    for at, year in written:
        anchors[scan.document_of[at]].add(year)
    for at, distances in _distances(scan, numbers):
        if (document := scan.document_of[at]) in anchors:
            near = written[bisect_left(written, (at - _NEAR,)) : bisect_left(written, (at + _NEAR,))]
            starts = {now_of(scan, document).year, *(year for _, year in near)}
            anchors[document] |= {year + way * far for year in starts for far in distances for way in (1, -1)}
    found: dict[int, set[int]] = defaultdict(set)
    for document, some in anchors.items():
        found[document] = {year + step for year in some for step in (-1, 0, 1)}
    for document in {scan.document_of[at] for at in _twenty_ninths(scan)} & anchors.keys():
        year = now_of(scan, document).year
        found[document] |= set(filter(isleap, range(year - 4, year + 5)))
    return {document: {y for y in some if MINYEAR <= y <= MAXYEAR} for document, some in found.items()}


def _pages(scan: Scan) -> Iterator[tuple[int, Page]]:
    for document, some in scan.once(years).items():
        start = scan.starts[document]
        yield from ((start, page) for year in some for page in _year(year))


@lru_cache(512)
def _year(year: int) -> list[Page]:
    pages = []
    for month in range(1, 13):
        first = date(year, month, 1).toordinal()
        last = first + monthrange(year, month)[1] - 1
        pages.append((year * 12 + month - 1, first, last, f"{year:04}-{month:02}"))
    return pages


def _starts(scan: Scan, name: str) -> list[int]:
    selector = scan.lexicon.selector(name)
    return [*members(scan.tokens.get(selector, 0)), *(start for start, _ in scan.spans.get(selector, ()))]


def _written_years(scan: Scan, numbers: dict[int, tuple[int, float]]) -> Iterator[tuple[int, int]]:
    """Any number that could be a year: 1994, 19940309, "nineteen ninety-four", or the 94 of a date."""
    after_month = {at + step for at in _starts(scan, "month_name") for step in range(1, 7)}
    found = [(start, int(n)) for start, (_, n) in numbers.items() if n > 0 and n == int(n)]
    for start, n in found:
        if 1000 <= n < 3000 or (100 <= n < 1000 and start in after_month):
            yield start, n
            if n % 10 == 0:  # The end of "the 1990s"
                yield start, n + 9
        elif 19_000_000 < n < 21_000_000:
            yield start, n // 10_000
        elif n < 100 and start in after_month:
            yield start, _century(n)
        if 13 <= n <= 20 and not scan.lexemes[start].word.isdecimal():
            end = numbers[start][0]
            yield from ((start, n * 100 + int(numbers[at][1])) for at in (end, end + 1) if at in numbers)
    for start, _, year in mentions.of_class(scan, _DECADES):
        if isinstance(year, int):
            yield from ((start, year), (start, year + 9))
    for _, start, _, digits in scan.once(fields.runs):
        yield from ((start, int(each)) for each in digits if len(each) == 4)
        if len(digits) == 3 and len(digits[2]) == 2:
            yield start, _century(int(digits[2]))


def _century(short: int) -> int:
    return short + (2000 if short < 40 else 1900)


def _distances(scan: Scan, numbers: dict[int, tuple[int, float]]) -> Iterator[tuple[int, set[int]]]:
    """How many years each unit of time may span, alone or with a number just before it."""
    counts = {end: abs(n) for end, n in numbers.values()}
    for start, _, seconds in mentions.of_class(scan, _UNITS):
        if str(seconds).isdecimal() and (size := int(seconds) / _YEAR) > 0.002:
            near = [counts[at] for at in range(start - 2, start + 1) if at in counts]
            far = {round(n * size) for n in (1, *near) if n * size < MAXYEAR}
            yield start, far | set(range(1, 20, 2)) if round(size) == 10 else far


def _twenty_ninths(scan: Scan) -> Iterator[int]:
    for start, _, n in (*amounts.cardinals(scan), *amounts.ranks(scan)):
        if n == 29:
            yield start
    yield from (start for _, start, _, digits in scan.once(fields.runs) if "29" in digits)
