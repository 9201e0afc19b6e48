"""The conventions of the region that the language's tag names, as facts at the start of each document."""

from collections.abc import Iterator

from ucwm.text.languages import Region
from ucwm.text.scan import Scan


def region_of(scan: Scan, document: int) -> Region:
    return scan.settings[document].region or scan.lexicon.language.region


def codes(scan: Scan) -> Iterator[tuple[int, str]]:
    return ((start, region.code) for start, region in _regions(scan) if region.code)


def calendars(scan: Scan) -> Iterator[tuple[int, bool | None, int]]:
    return ((start, region.day_first, region.week_start) for start, region in _regions(scan))


def currencies(scan: Scan) -> Iterator[tuple[int, str, str]]:
    return ((start, *each) for start, region in _regions(scan) for each in region.currencies)


def _regions(scan: Scan) -> Iterator[tuple[int, Region]]:
    return ((start, region_of(scan, document)) for document, start in enumerate(scan.starts[:-1]))
