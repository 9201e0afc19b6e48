"""What the authoring tools need from each kind of rule."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import ClassVar

from ucwm.authoring.coverage import ClauseKey
from ucwm.authoring.mutants import Mutant
from ucwm.authoring.scaffolding import Sketch
from ucwm.datalog.program import Program
from ucwm.datalog.syntax import Clause
from ucwm.diagnostics import Diagnostic, Place, Source
from ucwm.errors import UcwmError
from ucwm.rules.pairs import RulePair
from ucwm.rules.rulebook import Rulebook
from ucwm.rules.translation import read_translation


@dataclass(slots=True)
class Trial:
    """One example of a translation, run."""

    place: Place
    failure: str | None = None
    """What was expected, and what came instead."""
    explanation: str = ""
    reached: set[ClauseKey] = field(default_factory=set)
    """See `clauses_reached`."""
    code: str = "example"

    def hold_to(self, plain: object, **optimised: object) -> None:
        """Fail if a result is not plain Cozo's. A rule that raises there has no answer to be held to."""
        for way, result in optimised.items():
            if not isinstance(plain, UcwmError) and result != plain:
                self.code, self.failure = (
                    "our-bug",
                    (
                        f"this is a bug in ucwm, not in your rule: plain Cozo gives {plain!r:.300}, but {way} it gives "
                        f"{result!r:.300}; please report it, and pass optimise=False meanwhile"
                    ),
                )


class Pack(ABC):
    """What the authoring tools need from a rule pack.

    Building one checks and links its rules, leaves what is wrong in `rulebook.problems`, and runs nothing.
    """

    name: ClassVar[str]
    read_by_pack: ClassVar[Collection[str]] = ()
    """The rules besides `?` that the pack reads from a file."""
    few_rows: ClassVar[Collection[str]] = ("length", "context_keyword")
    """The inputs that stay small however large the text or the ledger is."""
    wanted: ClassVar[tuple[str, ...]] = ()
    """The headings that a translation should have, each with an example."""
    has_tiers: ClassVar[bool] = False
    frame: ClassVar[str | None] = None
    """The text in which a new rule's example sets the words that it finds. None if its rules are no patterns."""
    rulebook: Rulebook
    program: Program

    @property
    def pairs(self) -> list[RulePair]:
        """The rules that this pack answers for."""
        return list(self.rulebook.pack(self.name).values())

    def idle_clauses(self, pair: RulePair) -> list[Clause]:
        """Those that no example can reach, for want of words in the language."""
        return []

    @property
    def dormant(self) -> list[RulePair]:
        """Those of its rules that have no words in the language."""
        return []

    def drift(self, pair: RulePair) -> Iterable[Diagnostic]:
        """What is wrong with the translation, beyond what holds for every pack."""
        return ()

    @classmethod
    def examples(cls, english: Source) -> list[tuple[str, str, Place]]:
        """The section, text and place of each, with those that cannot be read. It needs no rule to be loaded."""
        translation = read_translation(english)
        found = [(each.section, each.text, each.place) for each in translation.examples]
        return found + [("unreadable", p.place.text, p.place) for p in translation.problems if p.place]

    @abstractmethod
    def trials(self, pair: RulePair) -> Iterable[Trial]:
        """Run the examples. May raise `EvaluationError`."""

    def survives(self, pair: RulePair, mutant: Mutant) -> bool:
        """Whether the examples pass all the same. A pack that cannot tell says no."""
        return False

    def probe(self, pair: RulePair) -> None:
        """Run the rule, only to see that it ends and does not raise."""
        list(self.trials(pair))

    @abstractmethod
    def script(self, pair: RulePair, text: str | None) -> str:
        """The rule with all that it reads, for plain Cozo. See `plain_script`."""

    @classmethod
    @abstractmethod
    def scaffold(cls, name: str, pack: str, sketch: Sketch | None = None) -> dict[str, str]:
        """The files of a new rule that passes `check` and `test`, by path within a rule folder."""
