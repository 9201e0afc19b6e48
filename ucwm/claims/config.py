"""`config.toml`: read afresh by every command, and offered to the rules as facts."""

import shlex
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints, ValidationError

from ucwm.claims.envelope import Json, LedgerError
from ucwm.claims.names import AUTHOR_KINDS, is_author, kind_of_id, source_of
from ucwm.datalog.syntax import Row
from ucwm.settings import faults

TEMPLATE = """\
[project]
mode = "{mode}"  # "permissive" or "strict"
"""


def _author(name: str) -> str:
    if not is_author(name):
        raise ValueError(f"an author is kind:id, where kind is one of {', '.join(AUTHOR_KINDS)}")
    return name


def _term_id(name: str) -> str:
    if kind_of_id(name) != "term":
        raise ValueError("this takes a term's id, which starts with `term:`")
    return name


def _host(name: str) -> str:
    """A URL stands for its host: written whole, it would match no evidence."""
    return (source_of(name) or name) if "://" in name else name


_Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


class _Project(_Section):
    mode: Literal["permissive", "strict"] = "permissive"


class _Labels(_Section):
    enabled: bool = False
    patterns: list[_Phrase] = ["has a child", "has a parent", "owns a", "uses a", "contains a"]


class _RuleClaims(_Section):
    enabled: bool = False
    tag_term_id: Annotated[str, AfterValidator(_term_id)] | None = None


class _Rules(_Section):
    strict: list[str] = []
    warn: list[str] = []
    term_nonfunctional: _Labels = _Labels()
    rule_claim_structure: _RuleClaims = _RuleClaims()


class _Hedges(_Section):
    patterns: list[_Phrase] = []


class _Trust(_Section):
    hedges: _Hedges = _Hedges()


class _Author(_Section):
    sources: list[Annotated[_Phrase, AfterValidator(_host)]] = []


class Config(_Section):
    project: _Project = _Project()
    rules: _Rules = _Rules()
    trust: _Trust = _Trust()
    authors: dict[Annotated[str, AfterValidator(_author)], _Author] = {}

    def choices(self) -> Json:
        """What differs from the defaults."""
        return self.model_dump(exclude_defaults=True)

    def facts(self) -> dict[str, list[Row]]:
        sources = [(author, host) for author, entry in self.authors.items() for host in entry.sources]
        return {"setting": list(_settings(self.model_dump(exclude={"authors"}))), "author_source": [*sources]}


def read_config(path: Path, last: Json | None) -> Config:
    """`last` is what the previous command found to differ from the defaults, if that is known.

    A file that was emptied or cut must not soften a ledger, so one that names no mode keeps the last.
    """
    try:
        written = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        if last != {} and all(value == {} for value in written.values()):
            advice = 'restore it, or write mode = "strict" or "permissive" under [project]'
            raise invalid(path, f"it sets nothing, and may have been cut; {advice}")
        if isinstance(project := written.get("project", {}), dict):
            written["project"] = (last or {}).get("project", {}) | project
        return Config.model_validate(written)
    except ValidationError as error:
        parts = [name.split(".") for name, _ in _settings(Config().model_dump(), every_key=True)]
        known = {".".join(name[:length]) for name in parts for length in range(1, len(name) + 1)}
        raise invalid(path, "; ".join(message for _, message in faults(error, known))) from None
    except (OSError, ValueError, RecursionError) as error:
        raise invalid(path, str(error)) from None


def invalid(path: Path, problem: str) -> LedgerError:
    remedy = {
        "command": f"$EDITOR {shlex.quote(str(path))}",
        "description": "Correct the file, and save it as UTF-8.",
    }
    return LedgerError("config-invalid", f"{path} is invalid: {problem}", remedy)


def _settings(value: object, key: str = "", every_key: bool = False) -> Iterator[Row]:
    """A row for each value, and for each item of a list, under its dotted key."""
    if isinstance(value, dict) and value:
        for name, inner in value.items():
            yield from _settings(inner, f"{key}.{name}" if key else name, every_key)
    elif isinstance(value, list) and not every_key:
        yield from ((key, item) for item in value)
    elif value is not None or every_key:
        yield key, value
