"""The job of finding a pattern."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

from pydantic import Field

from ucwm.jobs.arguments import DayFirst, Facts, Now
from ucwm.jobs.job import Columns, TextJob
from ucwm.jobs.runtime import Runtime
from ucwm.limits import MAX_RULE_BYTES
from ucwm.rules.documents import check_text
from ucwm.rules.finder import Finder, Match
from ucwm.text.spans import unspanned


@dataclass(frozen=True)
class FindJob(TextJob[list[Match]]):
    """The longest matches of a pattern in a text, in order, with what each captures."""

    pattern: Annotated[
        str, Field(description="Such as `cancel ~3 (plan | subscription)` or `{value} @unit`.")
    ]

    route, tool = "find", "find"
    takes: ClassVar = {"facts": Facts, "now": Now, "day_first": DayFirst}
    gives = list[Match]
    record_fields = ("facts", "now")

    def rule_sets(self, runtime: Runtime) -> list[Finder]:
        return [runtime.compiled(Finder.of, check_text(self.pattern, MAX_RULE_BYTES, "pattern"))]

    @property
    def repeats_text(self) -> bool:
        return False  # Or a long text would be written once for each of its matches.

    def for_agent(self, result: list[Match]) -> dict[str, Any]:
        return {"matches": self.plain(result)}

    def options(self, runtime: Runtime) -> dict[str, Any]:
        return super().options(runtime) | {"pattern": self.pattern}

    def columns(self, runtime: Runtime, flat: bool) -> Columns:
        if not flat:
            return {"fingerprint": str, **dict.fromkeys(Match.model_fields)}
        (finder,) = self.rule_sets(runtime)
        captures = (f"capture_{number}" for number, _ in enumerate(finder.slots, 1))
        return {"fingerprint": str, "start": int, "end": int, "words": str, **dict.fromkeys(captures)}

    def rows(self, runtime: Runtime, result: list[Match], flat: bool) -> Iterable[Sequence[Any]]:
        if not flat:
            return ([runtime.fingerprint, *self.plain(each).values()] for each in result)
        return ([runtime.fingerprint, *_cells(each)] for each in result)


def _cells(match: Match) -> list[Any]:
    captures = map(unspanned, match.captures)
    return [match.span.start, match.span.end, match.span.text, *captures]
