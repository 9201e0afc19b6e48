"""Time zones, from the tz database. A moment is a day's number times 86,400, plus the seconds on the local clock."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cache, lru_cache
from itertools import pairwise

from ucwm.bitsets import members
from ucwm.text import mentions
from ucwm.text.scan import Scan
from ucwm.text.values import months

_DAY, _QUARTER_HOUR = 86400, 900
_OFFSET = re.compile(r"(\d\d?):?([0-5]\d)?")
_SIGNS = {"+": "+", "-": "-", "−": "-", "–": "-"}
_MAX_HOURS = 14
CLASSES = _PLACES, _IDENTIFIERS = "zone_place", "zone_identifier"


def written_offsets(scan: Scan) -> Iterator[tuple[int, int, str]]:
    """Such as +2, -0500 and +05:30, each in the last of these forms."""
    for at in members(scan.tokens.get("number", 0)):
        if at and (sign := _SIGNS.get(scan.lexemes[at - 1].word)):
            end = at + 3 if scan.lexemes[at + 1].word == ":" and not scan.gaps[at + 2] else at + 1
            found = _OFFSET.fullmatch("".join(each.word for each in scan.lexemes[at:end]))
            if found and int(found[1]) <= _MAX_HOURS:
                yield at - 1, end, f"{sign}{int(found[1]):02}:{int(found[2] or 0):02}"


def places(scan: Scan) -> list[tuple[int, int, str]]:
    """Words for a place's time, and names such as Europe/Paris, each with its name in the database."""
    found = mentions.of_class(scan, _PLACES)
    for start, end, _ in mentions.of_class(scan, _IDENTIFIERS):
        found.append((start, end, "".join(each.typed for each in scan.lexemes[start:end])))
    return found


def offsets(scan: Scan) -> Iterator[tuple[object, ...]]:
    """For each place that a text names, in each year that it may need."""
    for document, zone in {(scan.document_of[start], zone) for start, _, zone in scan.once(places)}:
        for year in scan.once(months.years).get(document, ()):
            yield from ((scan.starts[document], zone, year, *each) for each in _stretches(zone, year))


@lru_cache(1024)
def _stretches(name: str, year: int) -> list[tuple[int, int, str]]:
    """From when until when each offset holds. An hour that the clocks skip or repeat lies in no stretch."""
    from zoneinfo import ZoneInfo

    try:
        zone = ZoneInfo(str(name))
    except (KeyError, ValueError, OSError):
        return []

    @cache
    def offset(moment: int) -> str | None:
        local = (datetime.min + timedelta(seconds=moment - _DAY)).replace(tzinfo=zone)
        settled = local.utcoffset() == local.replace(fold=1).utcoffset()
        return local.isoformat()[len("2031-05-03T09:00:00") :] if settled else None

    def turns(before: int, after: int) -> list[int]:
        """The moments at which the offset changes, found by halving."""
        if offset(before) == offset(after):
            return []
        middle = before + (after - before) // (2 * _QUARTER_HOUR) * _QUARTER_HOUR
        return [after] if middle == before else [*turns(before, middle), *turns(middle, after)]

    start, end = datetime(year, 1, 1).toordinal() * _DAY, (datetime(year, 12, 31).toordinal() + 1) * _DAY
    moments = [start]
    for before, after in pairwise([*range(start, end, 7 * _DAY), end - _QUARTER_HOUR]):
        moments += turns(before, after)
    changes = [(moment, offset(moment)) for moment in moments]
    return [(since, until, each) for (since, each), (until, _) in pairwise([*changes, (end, None)]) if each]
