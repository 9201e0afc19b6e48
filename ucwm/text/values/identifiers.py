"""What libraries say of strings that have the shape of an identifier. Each is imported on its first candidate."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from ucwm.text.scan import Scan

_MIN_IBAN = 15


def normal_forms(scan: Scan) -> Iterator[tuple[str, int, int, str]]:
    """A class has matches only if a rule reads it as a keyword too."""
    for name, normalise in _NORMALISERS.items():
        for start, end in sorted(set(scan.spans.get(scan.lexicon.selector(name), ()))):
            # A word after an IBAN has the shape of its last group.
            for stop in range(end, start if name == "iban_shape" else end - 1, -1):
                text = "".join(scan.gaps[at][:1] + scan.lexemes[at].tidy for at in range(start, stop)).strip()
                if form := normalise(text):
                    yield name, start, stop, form
                    break


def _digits(text: str) -> str:
    return "".join(str(int(digit)) for digit in re.findall(r"\d", text))


def _email(text: str) -> str:
    return text.lower()


def _url(text: str) -> str:
    """The scheme and the host know no letter case. The rest does."""
    return re.sub(r"^(?:\w+://)?[^/?#@]*(?=[/?#]|$)", lambda site: site[0].lower(), text)


def _ip(text: str) -> str | None:
    import ipaddress

    with suppress(ValueError):
        return str(ipaddress.ip_address(text))
    return None


def _card(text: str) -> str | None:
    from stdnum import luhn

    digits = _digits(text)
    return digits if luhn.is_valid(digits) and len(set(digits)) > 1 else None


def _iban(text: str) -> str | None:
    from stdnum import iban

    return (
        str(iban.compact(text))
        if len(text) >= _MIN_IBAN and iban.is_valid(text, check_country=False)
        else None
    )


def _ssn(text: str) -> str | None:
    from stdnum.us import ssn

    return str(ssn.format(_digits(text))) if ssn.is_valid(_digits(text)) else None


def _international_phone(text: str) -> str | None:
    import phonenumbers

    with suppress(phonenumbers.NumberParseException):
        number = phonenumbers.parse(re.sub(r"^00", "+", text.replace("(0)", "")), "US")
        if phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE:
            return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
    return None


_NORMALISERS: dict[str, Callable[[str], str | None]] = {
    "email_shape": _email,
    "url_shape": _url,
    "ip_shape": _ip,
    "card_shape": _card,
    "iban_shape": _iban,
    "ssn_shape": _ssn,
    "full_phone_shape": _international_phone,
    "local_phone_shape": _digits,
}
