"""`ucwm.toml`: what a rule folder says about itself."""

import json
import tomllib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ucwm.diagnostics import Diagnostic, Place, Source
from ucwm.errors import InputError, RuleError
from ucwm.rules.tables import check_name
from ucwm.text.languages.writing import is_setting

FORMAT = 1
MANIFEST = "ucwm.toml"


class Manifest(NamedTuple):
    frozen_layers: int = 0
    frozen_facts: int = 1
    """The version of the facts when it was frozen."""
    tokenizer: str | None = None
    uses: Sequence[str] = ()
    """Shipped folders, such as "@tasks", that are loaded first."""
    facts: Mapping[str, Sequence[str]] = {}
    """The columns of each relation that a call may bring."""
    language: str | None = None
    """That of an engine which names none."""
    writing: Mapping[str, Any] = {}
    """Fields of that language's `Writing`."""

    def __str__(self) -> str:
        lines = [f"format = {FORMAT}"]
        lines += [f"frozen_layers = {self.frozen_layers}", f"frozen_facts = {self.frozen_facts}"] * bool(
            self.frozen_layers
        )
        lines += [f"uses = {_toml(self.uses)}"] * bool(self.uses)
        lines += [f"language = {_toml(self.language)}"] * bool(self.language)
        lines += [f"tokenizer = {_toml(self.tokenizer)}"] * bool(self.tokenizer)
        lines += [f"facts.{_toml(name)} = {_toml(columns)}" for name, columns in self.facts.items()]
        lines += [f"writing.{name} = {_toml(value)}" for name, value in self.writing.items()]
        return "\n".join([*lines, ""])


def read_manifest(source: Source) -> Manifest:
    def refusal(message: str, key: str, advice: str | None = None) -> RuleError:
        return RuleError([Diagnostic("manifest", message, source.find(key), advice)])

    try:
        settings = tomllib.loads(source.text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise RuleError([Diagnostic("manifest", f"invalid TOML: {error}", Place(source))]) from None
    if (version := settings.pop("format", 1)) != FORMAT:
        message = f"this folder has format {version!r}, and this release of ucwm reads format {FORMAT}"
        raise refusal(message, "format", "upgrade ucwm")
    for key, value in settings.items():
        if not isinstance(
            value,
            {
                "frozen_layers": int,
                "frozen_facts": int,
                "tokenizer": str,
                "language": str,
                "writing": dict,
                "uses": list,
                "facts": dict,
            }.get(key, ()),
        ):
            raise refusal(f"unknown setting `{key} = {value!r}`", key)
    for name, columns in settings.get("facts", {}).items():
        try:
            check_name(name)
        except InputError as error:
            raise refusal(str(error), name) from None
        if not (
            isinstance(columns, list) and {*map(type, columns)} == {str} and len({*columns}) == len(columns)
        ):
            raise refusal(f"`{name}` must list its columns", name, f'write `{name} = ["first", "second"]`')
    for name, value in settings.get("writing", {}).items():
        if not is_setting(name, value):
            advice = (
                'as in `decimal_mark = ","`, `elisions = ["l"]`, `clitics = ["s"]`, `ordinal_dots = true`'
            )
            raise refusal(
                f"unknown setting `{name} = {value!r}`", name, f"{advice}, `capitals_mark_names = false`"
            )
    return Manifest(**settings)


def _toml(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
