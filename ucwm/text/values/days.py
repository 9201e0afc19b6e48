"""What the caller and the calendar know. A day is its number, counted from 1 on Monday 1 January of the year 1."""

from collections.abc import Iterator
from datetime import MAXYEAR, date, datetime
from functools import lru_cache

from ucwm.text import mentions
from ucwm.text.scan import Scan

_STAND_IN = datetime(2000, 1, 1)
HOLIDAYS = "holiday_name"
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")


def now_of(scan: Scan, document: int) -> datetime:
    return scan.settings[document].now or _STAND_IN


def today(scan: Scan) -> Iterator[tuple[int, int, int, int, bool]]:
    """Without a `now`, any day lets the rules see what is a date, and they withhold its value."""
    for start, setting in zip(scan.starts, scan.settings, strict=False):
        now = setting.now or _STAND_IN
        yield start, now.toordinal(), now.year, now.month, setting.now is not None


def clock(scan: Scan) -> Iterator[tuple[int, int]]:
    for start, (now, *_) in zip(scan.starts, scan.settings, strict=False):
        if now:
            yield start, now.hour * 3600 + now.minute * 60 + now.second


def day_first(scan: Scan) -> Iterator[tuple[int, bool | None]]:
    for start, setting in zip(scan.starts, scan.settings, strict=False):
        yield start, setting.day_first


def holidays(scan: Scan) -> Iterator[tuple[int, int, int, int]]:
    """In the years around `now`, and in any year that is written just after the name."""
    for start, end, rule in mentions.of_class(scan, HOLIDAYS):
        document = scan.document_of[start]
        year = now_of(scan, document).year
        after = (each.word for each in scan.lexemes[end : min(end + 3, scan.end(document))])
        written = (int(word) for word in after if len(word) == 4 and word.isdecimal())
        for each in {year - 1, year, year + 1, *written}:
            if 1 < each < MAXYEAR and (day := _holiday(str(rule), each)):
                yield start, end, each, day


@lru_cache(1024)
def _holiday(rule: str, year: int) -> int | None:
    """`rule` is "12-25", "11-22 thu" for the first Thursday from then on, or "easter -2"."""
    from dateutil.easter import easter
    from dateutil.relativedelta import relativedelta

    base, _, then = rule.partition(" ")
    try:
        if base == "easter":
            return easter(year).toordinal() + int(then or 0)
        weekday = _WEEKDAYS.index(then) if then else None
        return (date.fromisoformat(f"{year:04}-{base}") + relativedelta(weekday=weekday)).toordinal()
    except ValueError:
        return None
