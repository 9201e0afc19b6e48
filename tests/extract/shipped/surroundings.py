"""Generated identifiers, the ways to write them and the places where they stand, for tests and the benchmark."""

import json
import random
import string
from typing import NamedTuple
from urllib.parse import quote

from stdnum import luhn
from stdnum.iso7064 import mod_97_10


class Case(NamedTuple):
    kind: str
    text: str
    written: str
    """The identifier, as the text has it."""


def digits(rng, count):
    return "".join(rng.choices(string.digits, k=count))


def grouped(text, mark, sizes=(4,) * 9):
    ends = [sum(sizes[: at + 1]) for at in range(len(sizes))]
    return mark.join(filter(None, (text[a:b] for a, b in zip([0, *ends], ends, strict=False))))


def card(rng, prefix, length):
    body = prefix + digits(rng, length - len(prefix) - 1)
    return body + luhn.calc_check_digit(body)


def iban(country, account):
    return country + mod_97_10.calc_check_digits(account + country) + account


def identifiers(rng):
    """One of each kind in each of its spellings, as `(kind, written)`."""
    visa, master, amex = card(rng, "4", 16), card(rng, "53", 16), card(rng, "37", 15)
    german, british = iban("DE", digits(rng, 18)), iban("GB", "NWBK" + digits(rng, 14))
    ssn = f"{rng.randint(101, 665)}{rng.randint(10, 99)}{rng.randint(1000, 9999)}"
    phone = f"{rng.choice(['415', '202', '617'])}{rng.randint(620, 699)}{digits(rng, 4)}"
    user = "".join(rng.choices("acdeghiklmopsuvw", k=7))
    octets = [rng.randint(11, 223), *(rng.randint(1, 254) for _ in range(3))]
    ways = {
        "card": [
            visa,
            amex,
            card(rng, "62", 19),
            *(grouped(master, mark) for mark in (" ", "-", ".", "  ", "–", "\u00a0", " - ")),
            grouped(amex, " ", (4, 6, 5)),
            visa.translate(str.maketrans(string.digits, "٠١٢٣٤٥٦٧٨٩")),
        ],
        "iban": [
            german,
            grouped(german, " "),
            grouped(british, "-"),
            grouped(british, " ").lower(),
            grouped(iban("BE", digits(rng, 12)), " "),
            iban("MA", digits(rng, 24)),
        ],
        "ssn": [
            *(grouped(ssn, mark, (3, 2, 4)) for mark in "- .–"),
            f"9{digits(rng, 2)}-7{rng.randint(0, 9)}-{digits(rng, 4)}",
        ],
        "phone": [
            *(grouped(phone, mark, (3, 3, 4)) for mark in "- .–"),
            phone,
            f"+1{phone}",
            f"({phone[:3]}) {phone[3:6]}-{phone[6:]}",
            f"+1 {grouped(phone, ' ', (3, 3, 4))}",
            f"+44 20 7946 {digits(rng, 4)}",
            f"011 44 20 7946 {digits(rng, 4)}",
            f"+33 1 {grouped('4' + digits(rng, 7), ' ', (2,) * 4)}",
            f"020 7946 {digits(rng, 4)}",
        ],
        "email": [f"{user}@example.org", f"{user}.o'neil+x@mail.example.co.uk", f"{user}_7@bücher.example"],
        "ip": [
            ".".join(map(str, octets)),
            ".".join(f"{each:03}" for each in octets),
            f"2001:db8:{rng.randrange(4096, 65536):x}::{rng.randrange(4096, 65536):x}",
        ],
    }
    return [(kind, written) for kind, spellings in ways.items() for written in spellings]


PLACES = [
    "{}",
    "Please use {}.",
    "Ana,{},09/27",
    "7,{},100",
    "7;{};12",
    "7\t{}\t12",
    "| 7 | {} | 12 |",
    "7|{}|12",
    "<td>{}</td>",
    "**{}**",
    "_{}_",
    "`{}`",
    "({})",
    "['{}', 'x']",
    "file_{}_final",
    "key={}&step=2",
    "Item 12 {} 3 days ago",
    "In 2024 {} 2025",
    "1. {}\n2. Next",
    "{} 4111 1111 1111 1111",
    "536-22-8741 {}",
    "bo@example.net/{}",
    "7,https://example.net/a,{}",
    "请联系{}谢谢",
    "ติดต่อ{}ครับ",
    "\x1b[1;31m{}\x1b[0m",
    "Sent:{}:ok",
    "to-{}",
]
LABELS = ["Reference {}", "order number: {}", "ID #{}"]

ENCODINGS = [
    lambda text: json.dumps(text)[1:-1],
    lambda text: json.dumps(json.dumps(text))[3:-3],
    lambda text: quote(text, safe=""),
    lambda text: "".join(each if each.isalnum() else f"&#{ord(each)};" for each in text),
]


def matrix(seed):
    rng, cases = random.Random(seed), []
    for place in PLACES + LABELS:
        cases += [Case(kind, place.format(written), written) for kind, written in identifiers(rng)]
    for encode in ENCODINGS:
        cases += [
            Case(kind, encode(f'Dear "all",\n{written}\n<end>'), encode(written))
            for kind, written in identifiers(rng)
        ]
    for kind, written in identifiers(rng):
        if " " in written.strip():
            wrapped = "\n".join(written.rsplit(" ", 1))
            cases.append(Case(kind, f"It is {wrapped} now", wrapped))
    return cases


def survives(case, redacted):
    """Whether its first or its last five characters are left, and are not there by chance."""
    around = case.text.replace(case.written, "\0")
    return any(redacted.count(end) > around.count(end) for end in (case.written[:5], case.written[-5:]))


HARMLESS = [
    "The bug shows in Chrome/131.0.0.0 only.",
    "Pin imagekit==4.10.0.84 and numpy>=1.26.4 in the requirements.",
    'AssemblyVersion("2.1.0.0") and "version": "4.0.30.1"',
    "odd = row[1::2]; rev = row[::-1]; grid[2::3, ::2]",
    "std::vector<int> v; Foo::bar(a1, b2);",
    "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
    "md5 e4111111111111111f9d372bb6826bd8",
    "request 550e8400-e29b-41d4-a716-446655440000 failed",
    "2031-05-03 18:45:00,123 INFO started in 0.4111111111111111 s",
    "2031-05-03T18:45:00+01:00 and 03/05/2031 12:30",
    "backup_20310503184508.tar at 1935600300 or 1935600300123 or 1935600300123457",
    "The years 2019 2020 2021 2022 2023 2024 2025 2026",
    "INT_MAX is 2147483647, and 2**32 is 4294967296.",
    "We sold 1,234,567 units for $12,345,678.90 in 2030-2031.",
    "ISBN 978-0-306-40615-7, order 4155552671",
    "self.app.run(); import java.io; see main.py and logo@2x.png",
    "rgb(255, 128, 0) at 37.774929, -122.419416",
    "password = os.environ['DB_PASSWORD']",
    "api_key = settings.api_key; token = get_token(user)",
    "def login(user: str, password: str) -> Token:",
    "connect(host=host, password=password)",
    "Authorization: Bearer <your-token>",
    "export API_KEY=${API_KEY} SECRET=$SECRET",
    "OPENAI_API_KEY=your-api-key-here",
    "postgres://user:${PASSWORD}@db/app",
    "password: ********",
    "My password is wrong, and the PIN is blocked. I forgot my password again.",
    "The password must have at least 12 characters.",
    "max_tokens=4096, sort key: name, primary key = id",
    "The key is to practise, and the secret is patience.",
    "Connect pin 13 to ground.",
    "My account has 2500 dollars, and my passport expires in 2031.",
    "It is a 5 minute drive, or 2 miles down the road.",
    "Will you mark the bill as paid in May?",
    "Dear team, the Python build for Google Cloud fails on Monday.",
    "Hello World",
    "We flew from San Francisco to Sydney with Delta Air Lines.",
    "name: build",
]


def secrets(seed):
    """Random keys in the providers' formats, and named passwords, each in some settings."""
    rng = random.Random(seed)

    def some(count, letters=string.ascii_letters + string.digits):
        return "".join(rng.choices(letters, k=count))

    def hexadecimal(count):
        return some(count, "0123456789abcdef")

    keys = [
        "AKIA" + some(16, string.ascii_uppercase + "234567"),
        *(prefix + some(36) for prefix in ("ghp_", "gho_", "npm_", "hf_", "gsk_", "xai-", "r8_", "whsec_")),
        *(
            prefix + some(48)
            for prefix in ("sk-", "sk-proj-", "sk-ant-api03-", "sk_live_", "rk_test_", "ya29.")
        ),
        *(prefix + hexadecimal(32) for prefix in ("shpat_", "dapi", "SK", "key-", "dop_v1_")),
        f"github_pat_{some(22)}_{some(59)}",
        f"glpat-{some(20)}",
        f"xoxb-{digits(rng, 12)}-{digits(rng, 13)}-{some(24)}",
        f"AIza{some(35)}",
        f"SG.{some(22)}.{some(43)}",
        f"{digits(rng, 10)}:AA{some(33)}",
        f"eyJ{some(33)}.eyJ{some(60)}.{some(20)}-{some(22)}",
        f"-----BEGIN RSA PRIVATE KEY-----\n{some(64)}\n{some(62)}==\n-----END RSA PRIVATE KEY-----",
    ]
    cases = [
        Case("secret", place.format(key), key)
        for key in keys
        for place in ("Why does {} fail?", 'client = Client("{}")', "7,{},ok")
    ]
    for place in (
        "AWS_SECRET_ACCESS_KEY={}",
        '{{"apiKey": "{}", "retries": 3}}',
        "X-Api-Key: {}",
        "curl -H 'Authorization: Bearer {}' localhost",
        "Authorization: Basic {}",
        "GET /v1/items?access_token={}&page=2",
        "Server=db;AccountKey={};Timeout=5",
        "Here is the token I was given: {}",
        "Cookie: sessionid={}; theme=dark",
    ):
        cases += [Case("secret", place.format(key), key) for key in (some(40), hexadecimal(32))]
    for place in (
        "My password is {} and it fails",
        "I changed the password for the router to {}.",
        "password: {}",
        "DB_PASS={}",
        "dbPassword = '{}'",
        '{{"user": 7, "password":"{}"}}',
        "<password>{}</password>",
        "psql --password {} -h db",
        "Server=db;Uid=app;Pwd={};",
        "postgres://app:{}@db:5432/shop",
        "curl -u app:{} localhost",
    ):
        passwords = (f"{some(5)}!{some(4)}7", f"{some(6, 'aeioubdklmnst').title()}{digits(rng, 2)}")
        cases += [Case("secret", place.format(each), each) for each in passwords]
    return cases
