"""What a pack declares: the head of its rules, the shared rules that read them, and what it offers to others."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from ucwm.datalog.program import Input
from ucwm.datalog.syntax import ENTRY
from ucwm.diagnostics import Diagnostic
from ucwm.rules.pairs import RulePair
from ucwm.rules.rulebook import check_head
from ucwm.rules.stated import stated_values

Pairs: TypeAlias = Mapping[str, Mapping[str, RulePair]]
"""The files in force, by pack and name."""

FIELDS = "fields"
"""In a gathered relation, the list of the columns that an open head adds."""


class Column(NamedTuple):
    name: str
    accepts: Callable[[Any], bool] = lambda value: True
    expected: str = ""
    """What `accepts` asks for, as in "a number from 0 to 1"."""


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def share(name: str) -> Column:
    return Column(name, lambda value: is_number(value) and 0 <= value <= 1, "a number from 0 to 1")


CONFIDENCE = share("confidence")
FROM, TO = Column("from"), Column("to")


class Gathered(NamedTuple):
    """`name[id, *columns]`, which holds the rows of the rule `own` of every file, each under the file's name."""

    name: str
    columns: tuple[str, ...]
    own: str = ENTRY
    """Any rule but `?` is optional, and has just `columns`."""


VETO = Gathered("veto", ("from", "to"), "veto")


@dataclass(frozen=True, eq=False)
class Signature:
    pack: str
    """Its folder in rules_cozo/."""
    noun: str
    """What messages call one of its rules."""
    head: tuple[Column, ...]
    gathered: tuple[Gathered, ...] = ()
    shared: tuple[str, ...] = ()
    """Files of rules_cozo/engine/. Each reads what was gathered, and the files before it."""
    offers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The shared rules that any pack may read, with their columns. The first is a file's name."""
    open: bool = False
    """Whether a head may go on with columns of its own. Others then read it as `found_NAME`."""
    standard: tuple[str, ...] = ()
    """The files that come first, in order. What they mean does not change as others are added."""
    inputs: tuple[Input, ...] = ()
    """The facts that the pack supplies."""
    needs_words: Callable[[RulePair], bool] = lambda pair: True
    """Whether a shipped rule is out of force where it could find only digits and symbols."""
    extra_checks: Callable[[Pairs, RulePair], Iterable[Diagnostic]] = lambda pairs, pair: ()

    def columns_of(self, pair: RulePair) -> list[str]:
        """The names of the columns of the file's `?`."""
        written = pair.script.rules[ENTRY][0].columns if self.open and ENTRY in pair.script.rules else ()
        return [*(each.name for each in self.head), *(each.var.name for each in written[len(self.head) :])]

    def check(self, pair: RulePair) -> Iterator[Diagnostic]:
        """What is wrong with the rules that the pack reads, besides the shape of `?`."""
        optional = [each for each in self.gathered if each.own != ENTRY]
        for each in optional:
            yield from check_head(pair, each.own, each.columns)
        for first in self.head[:1]:
            for rule in (ENTRY, *(each.own for each in optional if each.columns[0] == first.name)):
                for stated in stated_values(pair.script, rule).constants:
                    if not first.accepts(stated.value):
                        message, advice = (
                            f"{stated} is not a {first.name}",
                            f"a {first.name} is {first.expected}",
                        )
                        yield Diagnostic(first.name, message, stated.place, advice)


def in_order(pairs: Mapping[str, RulePair], first: Sequence[str]) -> dict[str, RulePair]:
    return {name: pairs[name] for name in (*first, *sorted(pairs)) if name in pairs}
