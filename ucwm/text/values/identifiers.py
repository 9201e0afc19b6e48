"""What libraries say of strings that have the shape of an identifier. Each is imported on its first candidate."""

import functools
import importlib
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TypeAlias

from ucwm.text.scan import Scan
from ucwm.text.values.regional import region_of

Form: TypeAlias = tuple[int, int, str]
Search: TypeAlias = Callable[[Scan, int, int], list[Form]]
"""From the tokens of a shape's match to the identifiers there, each with its tokens and its normal form."""

_CARD_GROUPS = re.compile(
    r"\d{12,19}|\d{4} \d{4} \d{4} (?:\d{1,4}|\d{4} \d{3})|\d{4} \d{6} \d{4,5}|\d{8} \d{8}"
)
_CARD_TOKENS = 12
_IBAN_TOKENS = 50
_IBAN_GAP = re.compile(r"[\s._\-–—]+")
# Countries and territories whose banks give out IBANs that the registry does not list.
_UNLISTED_IBANS = {
    18: "AX",
    22: "GG IM JE",
    25: "AO CV GW MZ",
    26: "DZ IR",
    27: "BL CF CG CM GA GF GP GQ KM MF MG MQ NC PF PM RE TD TF WF YT",
    28: "BF BJ CI HN MA ML NE SN TG",
    30: "YE",
}


def normal_forms(scan: Scan) -> Iterator[tuple[str, int, int, str]]:
    """A class has matches only if a rule reads it as a keyword too."""
    for name, search in _SEARCHES.items():
        for start, end in sorted(set(scan.spans.get(scan.lexicon.selector(name), ()))):
            yield from ((name, *form) for form in search(scan, start, end))


def _text(scan: Scan, start: int, end: int) -> str:
    """Each gap is one space, or one line break."""
    gaps = ("\n" if "\n" in gap else " " * bool(gap) for gap in scan.gaps[start:end])
    return "".join(gap + each.tidy for gap, each in zip(gaps, scan.lexemes[start:end], strict=True)).strip()


def _whole(normalise: Callable[[str], str | None]) -> Search:
    def search(scan: Scan, start: int, end: int) -> list[Form]:
        return [(start, end, form)] if (form := normalise(_text(scan, start, end))) else []

    return search


def _digits(text: str) -> str:
    return "".join(str(int(digit)) for digit in re.findall(r"\d", text))


def _url(text: str) -> str:
    """The scheme and the host know no letter case. The rest does."""
    return re.sub(r"^(?:\w+://)?[^/?#@]*(?=[/?#]|$)", lambda site: site[0].lower(), text)


def _ip(text: str) -> str | None:
    import ipaddress

    with suppress(ValueError):
        return str(ipaddress.ip_address(text if ":" in text else re.sub(r"\b0+(?=\d)", "", text)))
    return None


def _ssn(text: str) -> str | None:
    from stdnum.us import itin, ssn

    digits = _digits(text)
    # Taxpayers' numbers have more middle groups than the library knows.
    is_itin = itin.is_valid(digits) or re.fullmatch(r"9\d\d(?:5\d|6[0-5])\d{4}", digits)
    return str(ssn.format(digits)) if is_itin or ssn.is_valid(digits) else None


def _card(text: str) -> str | None:
    """A line may wrap between two groups, or inside one."""
    groupings = (" ".join(re.findall(r"\d+", each)) for each in (text, re.sub(r"-?\n>*", "", text)))
    if text.count("\n") > 1 or not any(map(_CARD_GROUPS.fullmatch, groupings)):
        return None
    from stdnum import luhn

    digits = _digits(text)
    return digits if luhn.is_valid(digits) and len(set(digits)) > 1 else None


def _cards(scan: Scan, start: int, end: int) -> list[Form]:
    """Any groups of a run may be a card's. One that wraps counts only where no other does."""
    numbers = [at for at in range(start, end) if scan.lexemes[at].word[-1:].isdigit()]
    found = [
        (first, last + 1, form, "\n" in text)
        for index, first in enumerate(numbers)
        for last in numbers[index : index + 6]
        if last - first < _CARD_TOKENS and (form := _card(text := _text(scan, first, last + 1)))
    ]
    taken = {at for first, stop, _, wraps in found if not wraps for at in range(first, stop)}
    longest = {
        first: (first, stop, form)
        for first, stop, form, wraps in found
        if not wraps or not taken.issuperset((first,) if first in taken else (stop - 1,))
    }
    # If the run is cards from end to end, the groups that straddle two of them pass by chance.
    in_turn: list[Form] = []
    for at in numbers:
        if not in_turn or at >= in_turn[-1][1]:
            if at not in longest:
                return list(longest.values())
            in_turn.append(longest[at])
    return in_turn


@functools.cache
def _iban_length(country: str) -> int:
    from stdnum import numdb

    if fields := numdb.get("iban").info(country)[0][1].get("bban"):
        return 4 + sum(map(int, re.findall(r"\d+", fields)))
    return next((length for length, codes in _UNLISTED_IBANS.items() if country in codes.split()), 0)


def _ibans(scan: Scan, start: int, end: int) -> list[Form]:
    """An IBAN is as long as its country says, wherever the match ends."""
    from stdnum import iban
    from stdnum.iso7064 import mod_97_10

    text = scan.lexemes[start].tidy.upper().removeprefix("IBAN")
    length = _iban_length(text[:2])
    last = min(start + _IBAN_TOKENS, scan.end(scan.document_of[start]))
    stop = start + 1
    while len(text) < length and stop < last:
        text += _IBAN_GAP.sub("", scan.lexemes[stop].tidy.upper())
        stop += 1
    if len(text) != length or not (
        text.isascii() and text.isalnum() and mod_97_10.is_valid(text[4:] + text[:4])
    ):
        return []
    # Words pass the check one time in 97, so letters must stand where the registry has them, or be few.
    return [(start, stop, text)] if len(_digits(text)) * 2 > length or iban.is_valid(text, False) else []


def _e164(text: str, region: str, valid: bool) -> str | None:
    """If the number is in use in its country, or else, unless it must be `valid`, has a length that is."""
    import phonenumbers

    with suppress(phonenumbers.NumberParseException):
        number = phonenumbers.parse(re.sub(r"[^\d+]", "", text), region)
        possible = (
            phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE
        )
        if possible and (not valid or phonenumbers.is_valid_number(number)):
            return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
    return None


def _region(scan: Scan, at: int) -> str:
    return region_of(scan, scan.document_of[at]).code or "US"


def _full_phones(scan: Scan, start: int, end: int) -> list[Form]:
    """The match may run on into other numbers, so groups are dropped from its end until it passes."""
    ends = [at + 1 for at in reversed(range(start, end)) if scan.lexemes[at].word[-1:].isdigit()]
    texts = {stop: re.sub(r"^\(?(?:00|011)", "+", _text(scan, start, stop)) for stop in ends}
    if "+" not in texts[end]:
        form = _e164(texts[end], _region(scan, start), valid=True) or _e164(texts[end], "US", valid=False)
        return [(start, end, form)] if form else []
    on_one_line = [stop for stop in ends if "\n" not in texts[stop]]
    tries = [(end, False)] if end in on_one_line else []
    tries += [(stop, valid) for valid in (True, False) for stops in (on_one_line, ends) for stop in stops]
    for stop, valid in dict.fromkeys(tries):
        # The library drops the zero of "+44 (0)20", and keeps that of "+39 (0)6", as those countries do.
        if form := _e164(texts[stop], "US", valid):
            return [(start, stop, form)]
    return []


def _national_phones(scan: Scan, start: int, end: int) -> list[Form]:
    digits = _digits(_text(scan, start, end))
    return [(start, end, _e164(digits, _region(scan, start), valid=True) or digits)]


def _national_ids(scan: Scan, start: int, end: int) -> list[Form]:
    text = _text(scan, start, end)
    kinds = (importlib.import_module(f"stdnum.{name}") for name in scan.lexicon.language.national_ids)
    return [(start, end, kind.compact(text)) for kind in kinds if kind.is_valid(text)][:1]


_SEARCHES: dict[str, Search] = {
    "email_shape": _whole(str.lower),
    "url_shape": _whole(_url),
    "ip_shape": _whole(_ip),
    "card_shape": _cards,
    "iban_shape": _ibans,
    "ssn_shape": _whole(_ssn),
    "full_phone_shape": _full_phones,
    "national_phone_shape": _national_phones,
    "national_id_shape": _national_ids,
    "local_phone_shape": _whole(_digits),  # Frozen folders have this class.
}
