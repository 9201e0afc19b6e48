"""The library's answer to each kind of request. It pickles, so that worker processes can have a copy."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from ucwm.engine import Engine
from ucwm.errors import InputError, UcwmError
from ucwm.rules.folders import RuleFolder
from ucwm.rules.rulebook import ENGINE, LIBRARY, Rulebook
from ucwm.screening import Screener
from ucwm.server.bodies import BatchRequest, ExplainRequest, GatesRequest, RuleListing, ScreenRequest


@dataclass(frozen=True)
class Service:
    layers: Sequence[RuleFolder]
    knowledge: Path | None
    language: str
    engine: Engine
    screener: Screener

    @classmethod
    def load(cls, layers: Sequence[RuleFolder], knowledge: Path | None = None, language: str = "en") -> Self:
        screener = Screener(knowledge, layers, language=language)
        return cls(layers, knowledge, language, Engine(layers, language), screener)

    def gates(self, body: GatesRequest) -> dict[str, Any]:
        return self.engine.evaluate(**dict(body)).model_dump()

    def batch(self, body: BatchRequest) -> list[dict[str, Any]]:
        results = []
        for index, result in enumerate(self.engine.evaluate_many(body.texts, body.gates, errors="return")):
            if isinstance(result, UcwmError):
                kind = InputError if isinstance(result, InputError) else UcwmError
                raise kind(f"texts.{index}: {result}")
            results.append(result.model_dump())
        return results

    def explain(self, body: ExplainRequest) -> dict[str, Any]:
        return dict(self.engine.explain(**dict(body)).model_dump())

    def screen(self, body: ScreenRequest) -> dict[str, Any]:
        # The screener would turn these mistakes into a BLOCK. Over HTTP they are bad requests.
        self.screener._request(body.text, body.history, body.meta, None)
        return self.screener.screen(**dict(body)).model_dump()

    def rules(self) -> list[RuleListing]:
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
            for pair in Rulebook(self.layers, ["gates", "screening", LIBRARY, ENGINE], ()).pairs
        ]
