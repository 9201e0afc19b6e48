"""What a region settles that a text leaves open, from CLDR."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING, Literal, NamedTuple

from ucwm.errors import InputError

if TYPE_CHECKING:
    from babel import Locale

_CODE = re.compile(r"[A-Z]{2}|\d{3}")
_UNKNOWN = "ZZ"


class Region(NamedTuple):
    """None is what is left open. The defaults are those of a tag that names no region."""

    code: str | None = None
    day_first: bool | None = None
    """Whether 03/05/2031 is in May. It stays open where the year is written first."""
    week_start: int = 0
    """Monday is 0."""
    currencies: tuple[tuple[str, str], ...] = ()
    """The English name of a unit, such as "dollar", and the code that it stands for there."""


def region_of(language: str, code: str) -> Region:
    from babel import Locale  # Slow to import.
    from babel.numbers import get_territory_currencies

    if not _CODE.fullmatch(code) or code == _UNKNOWN or code not in Locale("en").territories:
        advice = "the United Kingdom is GB" if code == "UK" else "write a country's two letters, as in en-GB"
        raise InputError(f"unknown region {code!r:.40} in the language tag: {advice}")
    locale = _locale(language, code)
    first_field = re.findall("[dMy]", locale.date_formats["short"].pattern)[0]
    dollars = [each for each, sign in locale.currency_symbols.items() if sign == "$"]
    currencies = {"dollar": dollars[0]} if dollars else {}
    for own in get_territory_currencies(code)[:1]:
        currencies[Locale("en").currencies.get(own, own).split()[-1].lower()] = own
    day_first = {"d": True, "M": False}.get(first_field)
    return Region(code, day_first, locale.first_week_day, tuple(sorted(currencies.items())))


def decimal_mark(language: str, code: str | None) -> Literal[".", ","]:
    from babel import UnknownLocaleError
    from babel.numbers import get_decimal_symbol

    for name in (f"{language}_{code}", language):
        with suppress(UnknownLocaleError, ValueError):
            return "," if get_decimal_symbol(name) == "," else "."
    return "."


def _locale(language: str, code: str) -> "Locale":
    """English in Brazil follows the conventions of Brazil's own language."""
    from babel import Locale, UnknownLocaleError
    from babel.core import get_global

    for name in (f"{language}_{code}", get_global("likely_subtags").get(f"und_{code}"), f"en_{code}"):
        with suppress(UnknownLocaleError, TypeError, ValueError):
            return Locale.parse(name)
    return Locale("en", "001")
