"""The rules that a server has loaded. They pickle, so that worker processes can have a copy."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from ucwm.engine import SIGNATURES, Engine
from ucwm.jobs.runtime import Runtime, runtime_of
from ucwm.rules.folders import RuleFolder, language_for
from ucwm.rules.pairs import ENGINE, LIBRARY
from ucwm.rules.rulebook import Rulebook
from ucwm.screening import Router, Screener
from ucwm.screening.screener import StandbyScreener
from ucwm.server.bodies import RuleListing
from ucwm.server.settings import Routing


@dataclass(frozen=True)
class Service:
    layers: Sequence[RuleFolder]
    knowledge: Path | None
    language: str
    engine: Engine
    screener: Screener
    routing: Routing = field(default_factory=Routing)

    @classmethod
    def load(
        cls,
        layers: Sequence[RuleFolder],
        knowledge: Path | None = None,
        language: str | None = None,
        routing: Routing | None = None,
    ) -> Self:
        language = language_for(layers, language)
        screener = StandbyScreener(knowledge, layers, language=language)
        service = cls(layers, knowledge, language, Engine(layers, language), screener, routing or Routing())
        if knowledge or service.routing != Routing():
            _ = service.router  # A wrong name is told now, and all workers get the same notes.
        return service

    @property
    def runtime(self) -> Runtime:
        return runtime_of(self.engine)

    @cached_property
    def router(self) -> Router:
        """Built when needed, because a folder that answers from the demo notes can screen, yet cannot route."""
        choices: dict[str, Any] = {option: names or () for option, names in vars(self.routing).items()}
        return Router(self.layers, knowledge=self.knowledge, language=self.language, **choices)

    def speaking(self, language: str | None) -> "Service":
        """The same rules in another language, which are loaded when they are first asked for."""
        if language is None or language == self.language:
            return self
        if language not in self._translated:
            self._translated[language] = self.load(self.layers, self.knowledge, language)
        return self._translated[language]

    @cached_property
    def _translated(self) -> dict[str, "Service"]:
        return {}

    def rules(self) -> list[RuleListing]:
        packs = [*(each.pack for each in SIGNATURES), "screening", LIBRARY, ENGINE]
        return [
            RuleListing(
                name=pair.name,
                pack=pair.pack,
                shipped=pair.shipped,
                file=pair.script.source.path,
                summary=pair.translation.summary,
                datalog=pair.script.source.text,
                translation=pair.english.text,
            )
            for pair in Rulebook(self.layers, packs, ()).pairs
        ]
