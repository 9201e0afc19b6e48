"""What the page sends."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field, StringConstraints

from ucwm.limits import MAX_DRAFTS, MAX_PLAYGROUND_CHARS, MAX_RULE_BYTES
from ucwm.rules.rulebook import NAME
from ucwm.server.bodies import Body

_Text: TypeAlias = Annotated[str, StringConstraints(max_length=MAX_PLAYGROUND_CHARS)]
_File: TypeAlias = Annotated[str, StringConstraints(max_length=MAX_RULE_BYTES)]


class RuleName(Body):
    pack: Literal["gates", "screening"]
    name: str = Field(pattern=f"^{NAME.pattern}$")


class Draft(RuleName):
    datalog: _File
    translation: _File
    keywords: _File = ""


class Drafted(Body):
    selected: RuleName
    drafts: list[Draft] = Field([], max_length=MAX_DRAFTS, fail_fast=True)


class Look(Drafted):
    text: _Text
    context: _Text = ""
