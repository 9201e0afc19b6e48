"""Checking a command's arguments. These refusals have codes of their own: no rule is behind them."""

import getpass
import os
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from ucwm.claims.envelope import LedgerError, step
from ucwm.claims.hedges import MIN_WORDS, is_only_a_hedge
from ucwm.claims.names import AUTHOR_KINDS, is_author, is_curie, kind_of_id, source_of
from ucwm.limits import MAX_CHARS

Texts: TypeAlias = str | Iterable[str]
"""Several strings, or one."""


def string(value: object, what: str) -> str:
    if not isinstance(value, str):
        raise LedgerError("usage", f"{what} must be text, not {type(value).__name__}")
    if len(value) > MAX_CHARS:
        raise LedgerError("usage", f"{what} is over the limit of {MAX_CHARS:,} characters")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise LedgerError("usage", f"{what} is not valid Unicode") from None
    return value


def strings(values: Texts, what: str) -> list[str]:
    return [string(value, what) for value in _several(values)]


def indexes(values: int | Iterable[int]) -> list[int]:
    given = _several(values)
    for value in given:
        if type(value) is not int:
            raise LedgerError("usage", f"an index must be a whole number, not {value!r:.200}")
    return list(dict.fromkeys(given))


def _several(values: object) -> list[Any]:
    """One value may stand for a list of it, and None for an empty one."""
    if isinstance(values, Iterable) and not isinstance(values, str | bytes):
        return list(values)
    return [] if values is None else [values]


def text(value: str, what: str, verb: str) -> str:
    if not string(value, what).strip():
        raise LedgerError("empty-text", f"{what} is blank", step(f"{verb} --help", f"Give {what} some text."))
    return value


def author(given: str | None) -> str:
    try:
        name = given if given is not None else os.environ.get("UCWM_AUTHOR") or f"human:{getpass.getuser()}"
    except (KeyError, OSError):
        raise LedgerError("usage", "there is no login name: give --author, or set UCWM_AUTHOR") from None
    if not is_author(string(name, "the author")):
        kinds = ", ".join(AUTHOR_KINDS)
        raise LedgerError("usage", f"the author {name!r:.200} is not kind:id, where kind is one of {kinds}")
    return name


def curie(value: str) -> str:
    if not is_curie(value := string(value, "a CURIE").strip()):
        why = "that prefix is kept for ids" if kind_of_id(value) else "write prefix:local, such as ex:Cache"
        raise LedgerError("usage", f"{value!r:.200} is not a CURIE: {why}")
    return value


def curies(values: Texts) -> list[str]:
    return list(dict.fromkeys(map(curie, strings(values, "a CURIE"))))


def confidence(value: float | None) -> float | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1:
        retry = step("conclude STATEMENT --confidence 0.8", "Give a number from 0 to 1, or leave it out.")
        raise LedgerError("schema-mismatch", f"the confidence must be from 0 to 1, not {value!r}", retry)
    return float(value)


def reason(value: str | None, verb: str, hedges: Iterable[str]) -> str:
    retry = step(f"{verb} ID --reason TEXT", "Say what is wrong, or what you saw.")
    if value is None or not string(value, "the reason").strip():
        raise LedgerError("reason-required", f"`{verb}` needs a reason", retry)
    if is_only_a_hedge(value, hedges):
        message = (
            f"the reason only hedges: besides the hedge, it needs at least {MIN_WORDS} words of substance"
        )
        raise LedgerError("reason-not-hedge", message, retry)
    return value


def evidence(values: Texts) -> list[str]:
    uris = list(dict.fromkeys(uri.strip() for uri in strings(values, "evidence")))
    retry = step(
        "dismiss ID --evidence URI", "Cite a URL or an identifier: https://example.org/a, doi:10.1/b."
    )
    if not any(uris):
        raise LedgerError("no-evidence", "`dismiss` needs at least one item of evidence", retry)
    for uri in uris:
        if source_of(uri) is None:
            cause = "" if ":" in uri else ": it has no scheme, such as https:// or file:"
            message = f"the evidence {uri!r:.200} is not a well-formed URI{cause}"
            raise LedgerError("unresolvable-uri", message, retry)
    return uris


def assessment(supporting: Texts, refuting: Texts) -> dict[str, list[str]]:
    given = {"supporting": supporting, "refuting": refuting}
    sides = {
        side: [text(entry, "an entry", "hypothesis assess") for entry in strings(entries, "an entry")]
        for side, entries in given.items()
    }
    if not any(sides.values()):
        retry = step("hypothesis assess ID IDX --refuting TEXT", "Give --supporting, --refuting or both.")
        raise LedgerError("no-assessment", "an assessment needs a supporting or a refuting entry", retry)
    return sides


def choice(value: str | None, what: str, allowed: Sequence[str | None]) -> None:
    if value not in allowed:
        raise LedgerError("usage", f"{what} cannot be {value!r:.200}: use {', '.join(filter(None, allowed))}")
