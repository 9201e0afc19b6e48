"""What the page sends."""

from typing import Annotated, TypeAlias

from pydantic import Field, StringConstraints

from ucwm import workbench
from ucwm.authoring.text_pack import TextPack
from ucwm.limits import MAX_DRAFTS, MAX_PLAYGROUND_CHARS, MAX_RULE_BYTES
from ucwm.rules.folders import shipped_languages
from ucwm.rules.pairs import LIBRARY, NAME
from ucwm.server.bodies import Body

PACKS = {
    name: pack for name, pack in workbench.PACKS.items() if issubclass(pack, TextPack) and name != LIBRARY
}
"""Those whose rules give a result for a text."""

_Text: TypeAlias = Annotated[str, StringConstraints(max_length=MAX_PLAYGROUND_CHARS)]
_File: TypeAlias = Annotated[str, StringConstraints(max_length=MAX_RULE_BYTES)]


class RuleName(Body):
    pack: str = Field(pattern=f"^({'|'.join(PACKS)})$")
    name: str = Field(pattern=f"^{NAME.pattern}$")


class Draft(RuleName):
    datalog: _File
    translation: _File
    keywords: _File = ""
    table: _File = ""
    """A classifier's cues, as CSV."""


class Drafted(Body):
    selected: RuleName
    drafts: list[Draft] = Field(default=[], max_length=MAX_DRAFTS, fail_fast=True)
    language: str | None = Field(default=None, pattern=f"^({'|'.join(shipped_languages())})$")
    """By default, the server's."""

    @property
    def draft(self) -> Draft | None:
        """That of the selected rule."""
        wanted = self.selected.pack, self.selected.name
        return next((each for each in self.drafts if (each.pack, each.name) == wanted), None)


class Look(Drafted):
    text: _Text
    context: _Text = ""
    now: str | None = None
    pattern: _Text = ""
    redacts: bool = False
    edition: str | None = None
    """That of the setup which the page has."""


class Sketching(Drafted):
    """`selected` is the rule to make."""

    pattern: _Text


class Download(Drafted):
    unfinished: list[Draft] = Field(default=[], fail_fast=True)
    """What is typed, of the drafts that do not run."""
