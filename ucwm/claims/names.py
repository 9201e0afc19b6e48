"""The names that a ledger deals in: entity ids, CURIEs, authors and the sources of evidence."""

import secrets
import time
from urllib.parse import unquote, urlsplit

import regex

ENTITY_KINDS = ("claim", "term")
AUTHOR_KINDS = ("human", "llm", "tool", "ci")

_CROCKFORD = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
# Letters that have case: in a script without spaces, any other letter would join the prose to the prefix.
_PREFIX = r"\p{LC}[\p{LC}\p{M}\d_-]*+"
_CURIE = regex.compile(rf"{_PREFIX}:[\p{{L}}\d][^\s:\p{{C}}]*+(?::[\p{{L}}\d][^\s:\p{{C}}]*+)*+")
_URI = regex.compile(r"[A-Za-z][A-Za-z0-9+.-]*+:[^\s\p{C}]+")
_DOI = regex.compile(
    r"(?:(?:doi:)?https?://(?:[^/@]*@)?(?:dx\.|www\.)?doi\.org\.?(?::\d*)?/+(?:doi:)?(?P<doi>10\.[^?#]+).*"
    r"|(?:doi:/*|urn:doi:|info:doi/)(?P<doi>10\..+))",
    regex.IGNORECASE,
)
_IN_PROSE = regex.compile(
    rf"""
      (?<!`)(?P<fence>`++) .*? (?<!`)(?P=fence)(?!`)
    | :// \S*
    | \b(?i: doi: | mailto: | www\. | 10\.\d{{4,9}}/ ) \S+
    | (?<![\p{{LC}}\p{{M}}\d:] | [\p{{LC}}\d][._-]) (?! (?i:localhost):\d+\b )
      (?P<curie> {_PREFIX} : [\p{{L}}\d] (?: \w | -(?!-) | \.(?!\.) | [/\#](?!{_PREFIX}:\w) )*+ ) (?!:\w)
    | {_PREFIX}  # Any other word is passed over whole, which keeps the search linear.
    """,
    regex.VERBOSE | regex.DOTALL,
)


def new_id(kind: str) -> str:
    """`kind:ULID`: 48 bits of milliseconds, then 80 random bits."""
    bits = time.time_ns() // 1_000_000 << 80 | secrets.randbits(80)
    return f"{kind}:{''.join(_CROCKFORD[bits >> shift & 31] for shift in range(125, -1, -5))}"


def kind_of_id(name: str) -> str | None:
    """`claim` or `term`, if `name` has the prefix of an entity id."""
    prefix, colon, _ = name.partition(":")
    return prefix if colon and prefix in ENTITY_KINDS else None


def is_whole_id(name: str) -> bool:
    return bool(kind_of_id(name)) and len(name.partition(":")[2]) == 26


def is_curie(name: str) -> bool:
    return bool(_CURIE.fullmatch(name)) and not kind_of_id(name)


def curies_in(prose: str) -> list[str]:
    """The CURIEs of a text, but for URLs, DOIs, `host:port`, entity ids and whatever is in backticks."""
    found = (match["curie"].rstrip("._-/#") for match in _IN_PROSE.finditer(prose) if match["curie"])
    return [curie for curie in dict.fromkeys(found) if not kind_of_id(curie)]


def is_author(name: str) -> bool:
    kind, _, identity = name.partition(":")
    return kind in AUTHOR_KINDS and bool(identity.strip())


def source_of(uri: str) -> str | None:
    """A DOI however it is written, a URL's host, or else the whole identifier, in lower case.

    None if `uri` is malformed.
    """
    if not _URI.fullmatch(uri):
        return None
    if paper := _DOI.fullmatch(uri):
        return f"doi:{unquote(paper['doi']).rstrip('/').lower()}"
    try:
        parts = urlsplit(uri)
        parts.port  # noqa: B018  (reading it checks it)
    except ValueError:
        return None
    if host := (parts.hostname or "").rstrip("."):
        return host.lower()
    needs_host = parts.scheme in ("http", "https", "ftp") or ("://" in uri and not parts.path.strip("/"))
    return None if needs_host else uri.lower()
