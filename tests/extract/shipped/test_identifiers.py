import subprocess
import sys

import pytest

from tests.extract.shipped.reading import cases, values

KINDS = ["email", "url", "ip", "phone", "card", "iban", "ssn"]


@cases(
    {
        "Write to Jo.O'Neil+x@Example.org.": [("email", "jo.o'neil+x@example.org")],
        "See HTTPS://Example.org/A_(b)?q=1, or (www.example.org/a).": [
            ("url", "https://example.org/A_(b)?q=1"),
            ("url", "www.example.org/a"),
        ],
        "Try example.com or example.co.uk/help.": [("url", "example.com"), ("url", "example.co.uk/help")],
        "192.0.2.7:8080 and 2001:DB8:0:0::1.": [("ip", "192.0.2.7"), ("ip", "2001:db8::1")],
        "+44 (0)20 7946 0958, (202) 555-0142, 202.555.0143": [
            ("phone", "+442079460958"),
            ("phone", "+12025550142"),
            ("phone", "+12025550143"),
        ],
        "020 7946 0958": [("phone", "02079460958")],
        "Call me on 5550142.": [("phone", "5550142")],
        "4111 1111 1111 1111 12/31": [("card", "4111111111111111")],
        "3782-822463-10005": [("card", "378282246310005")],
        "gb82 west 1234 5698 7654 32": [("iban", "GB82WEST12345698765432")],
        "Pay BE68 5390 0754 7034 from here": [("iban", "BE68539007547034")],
        "536-22-8741, or my SSN 536228741": [("ssn", "536-22-8741")] * 2,
        "4111 1111 1111 1112; GB82 WEST 1234 5698 7654 33; 000-12-3456; 999.1.1.1; 536228741": [],
        "Order 202-555-0142 of version 1.2.3.4 at 10:30:15, in main.py. Call on 2031-05-03.": [],
    }
)
def test_identifiers(engine, text, expected):
    assert [(each.kind, each.fields["value"]) for each in engine.extract(text, KINDS)] == expected


def test_digits_of_other_scripts_are_normalised(engine):
    assert values(engine, "card", "４１１１１１１１１１１１１１１１") == ["4111111111111111"]


@pytest.mark.slow
def test_no_library_is_imported_before_a_text_has_a_candidate():
    script = (
        "import sys, ucwm; ucwm.Engine().extract('Pay $5 on 3 May'); "
        "assert not {'phonenumbers', 'stdnum', 'dateutil'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
