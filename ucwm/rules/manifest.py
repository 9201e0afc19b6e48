"""`ucwm.toml`: what a rule folder says about itself."""

import functools
import tomllib
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, NamedTuple

import pydantic
from pydantic import AfterValidator, StrictInt, ValidationError

from ucwm.diagnostics import Diagnostic, Place, Source
from ucwm.errors import RuleError
from ucwm.rules.tables import check_name
from ucwm.settings import as_toml, faults
from ucwm.text.languages.writing import Writing

FORMAT = 1
MANIFEST = "ucwm.toml"


@functools.cache
def _adapter(kind: type) -> "pydantic.TypeAdapter[Any]":
    """Made on first use, since that is slow and most engines read no manifest."""
    return pydantic.TypeAdapter(kind)


def _columns(names: Sequence[str]) -> Sequence[str]:
    if not names or len(set(names)) < len(names):
        raise ValueError('list its columns, each once, as in ["first", "second"]')
    return names


def _writing(fields: Mapping[str, Any]) -> Mapping[str, Any]:
    _adapter(Writing).validate_python(fields)
    return fields


class Manifest(NamedTuple):
    frozen_layers: StrictInt = 0
    frozen_facts: StrictInt = 1
    """The version of the facts when it was frozen."""
    tokenizer: str | None = None
    uses: tuple[str, ...] = ()
    """Shipped folders, such as "@tasks", that are loaded first."""
    facts: Mapping[
        Annotated[str, AfterValidator(check_name)], Annotated[list[str], AfterValidator(_columns)]
    ] = {}
    """The columns of each relation that a call may bring."""
    language: str | None = None
    """That of an engine which names none."""
    writing: Annotated[Mapping[str, Any], AfterValidator(_writing)] = {}
    """Fields of that language's `Writing`."""

    def __str__(self) -> str:
        lines = [f"format = {FORMAT}"]
        lines += [f"frozen_layers = {self.frozen_layers}", f"frozen_facts = {self.frozen_facts}"] * bool(
            self.frozen_layers
        )
        lines += [f"uses = {as_toml(self.uses)}"] * bool(self.uses)
        lines += [f"language = {as_toml(self.language)}"] * bool(self.language)
        lines += [f"tokenizer = {as_toml(self.tokenizer)}"] * bool(self.tokenizer)
        lines += [f"facts.{as_toml(name)} = {as_toml(columns)}" for name, columns in self.facts.items()]
        lines += [f"writing.{name} = {as_toml(value)}" for name, value in self.writing.items()]
        return "\n".join([*lines, ""])


def read_manifest(source: Source) -> Manifest:
    try:
        settings = tomllib.loads(source.text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise RuleError([Diagnostic("manifest", f"invalid TOML: {error}", Place(source))]) from None
    if (version := settings.pop("format", 1)) != FORMAT:
        message = f"this folder has format {version!r}, and this release of ucwm reads format {FORMAT}"
        raise RuleError([Diagnostic("manifest", message, source.find("format"), "upgrade ucwm")])
    try:
        manifest: Manifest = _adapter(Manifest).validate_python(settings) if settings else Manifest()
    except ValidationError as error:
        found = faults(error, [*Manifest._fields, *(f"writing.{name}" for name in Writing._fields)])
        raise RuleError(
            [Diagnostic("manifest", message, source.find(key.rpartition(".")[2])) for key, message in found]
        ) from None
    return manifest
