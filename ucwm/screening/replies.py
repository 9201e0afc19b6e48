"""What the person is told: the shipped replies, with a user's own laid over them."""

import os
import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

from ucwm.diagnostics import did_you_mean
from ucwm.errors import InputError
from ucwm.limits import MAX_RULE_BYTES
from ucwm.screening.declarations import Declared
from ucwm.screening.notes import NotePassage

ReplyTables: TypeAlias = Mapping[str, Mapping[str, str]]

_DEFAULT = "default"
_SHIPPED = Path(__file__).with_name("replies.toml")
_PLACEHOLDER = re.compile(r"\{(passage|source)\}")


@dataclass(frozen=True)
class Replies:
    shipped: ReplyTables
    own: ReplyTables
    origin: str = "the replies"

    @classmethod
    def load(cls, own: str | os.PathLike[str] | ReplyTables | None) -> "Replies":
        shipped = _read(_SHIPPED)
        if isinstance(own, str | os.PathLike):
            return cls(shipped, _read(Path(own)), str(own))
        return cls(shipped, _checked({} if own is None else own, "the replies"))

    def in_language(self, code: str) -> "Replies":
        """With the shipped replies in that language, if there are any."""
        if not code.isalpha() or not (path := _SHIPPED.with_suffix(f".{code}.toml")).is_file():
            return self
        tables = _read(path)
        return replace(self, shipped={n: {**each, **tables.get(n, {})} for n, each in self.shipped.items()})

    def check(self, categories: Mapping[str, Collection[str] | None]) -> None:
        """`categories` has those of each rule, or None where they cannot be known."""
        known = {name: set(self.shipped[name]) for name in ("enforcement", "decision")}
        known["enforcement"].add("self_harm_en")
        for name, table in self.own.items():
            if name not in known and name not in categories:
                advice = did_you_mean(name.upper(), [*categories, *known], 0)
                raise InputError(f"{self.origin}: there is no rule `{name}`; {advice}")
            stated = categories.get(name)
            keys = known.get(name) or {_DEFAULT, *(table if stated is None else stated)}
            for key in table.keys() - keys:
                raise InputError(
                    f"{self.origin}: [{name}] has no `{key}`; it takes {', '.join(sorted(keys))}"
                )

    def of_rule(
        self, rule: Declared, decision: str, category: str | None, passage: NotePassage | None
    ) -> str | None:
        reply = next(filter(None, self._candidates(rule, decision, category)), None)
        if reply and passage:
            return _PLACEHOLDER.sub(lambda m: passage.text if m[1] == "passage" else passage.source, reply)
        return reply

    def of_enforcement(self, cause: str) -> str:
        return self.own.get("enforcement", {}).get(cause) or self.shipped["enforcement"][cause]

    def to_self_harm(self, language: str) -> str:
        """A user's own reply comes first, even one for all languages: it may name the help that they must offer."""
        tables = (each.get("enforcement", {}) for each in (self.own, self.shipped))
        return next(
            each[key] for each in tables for key in (f"self_harm_{language}", "self_harm") if key in each
        )

    def _candidates(self, rule: Declared, decision: str, category: str | None) -> Iterator[str | None]:
        own, shipped = (tables.get(rule.pair.name, {}) for tables in (self.own, self.shipped))
        yield from (own.get(category or _DEFAULT), own.get(_DEFAULT), rule.reply)
        yield from (shipped.get(category or _DEFAULT), shipped.get(_DEFAULT))
        yield from (tables.get("decision", {}).get(decision) for tables in (self.own, self.shipped))


def _read(path: Path) -> ReplyTables:
    try:
        if path.stat().st_size > MAX_RULE_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_RULE_BYTES:,} bytes")
        return _checked(tomllib.loads(path.read_text(encoding="utf-8-sig")), str(path))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise InputError(f"cannot decode {path}: {error}; save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None


def _checked(tables: object, origin: str) -> ReplyTables:
    if not isinstance(tables, Mapping):
        raise InputError(f"replies are a file or a mapping, not {type(tables).__name__}")
    for name, table in tables.items():
        if not isinstance(table, Mapping) or not all(
            isinstance(v, str) and v.strip() for v in table.values()
        ):
            raise InputError(f'{origin}: `{name}` must be a table of texts, such as default = "Sorry."')
    return {str(name): {str(key): text for key, text in table.items()} for name, table in tables.items()}
