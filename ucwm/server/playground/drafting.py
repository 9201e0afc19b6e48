"""What is done with drafts. It runs only inside the limited worker."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from ucwm.authoring.sketching import sketch_of
from ucwm.engine import SIGNATURES, Engine
from ucwm.errors import InputError
from ucwm.rules.folders import DATALOG, RuleFolder
from ucwm.screening.screener import StandbyScreener
from ucwm.server.playground import views
from ucwm.server.playground.bench import Bench, Suspect
from ucwm.server.playground.bodies import PACKS, Draft, Drafted, Look, Sketching
from ucwm.server.playground.drafts import layers_with, scaffold
from ucwm.server.service import Service
from ucwm.server.work import SAMPLE

_MAX_HARMS = 20


class Drafting:
    """The server's rules, and those rules under the latest drafts. Any method may raise `RuleError`."""

    _is_warm: bool

    def __init__(self, service: Service) -> None:
        self._served = service
        self._start(service)

    def look(self, body: Look) -> dict[str, Any]:
        return views.look(self._service(body), body, self._reader)

    def changes(self, body: Look) -> dict[str, Any]:
        return views.changes(self._service(body), body)

    def check(self, body: Drafted) -> dict[str, Any]:
        found, examples = self._linked(body).check(body.draft) if body.draft else ([], 0)
        return {"problems": found, "examples": examples}

    def harm(self, body: Drafted) -> dict[str, Any]:
        return {"problems": [*islice(self._linked(body).harm(body.draft), _MAX_HARMS)] if body.draft else []}

    def folder(self, body: Drafted) -> dict[str, Any]:
        return {"files": self._linked(body).folder(body.selected)}

    def sketch(self, body: Sketching) -> dict[str, Any]:
        rule, base = body.selected, self._speaking(body)
        if (frame := PACKS[rule.pack].frame) is None:
            raise InputError(f"a rule of the pack `{rule.pack}` is no pattern")
        layers = layers_with(body.drafts, base)
        sketch = sketch_of(rule.name, body.pattern, frame, layers, SIGNATURES, base.language)
        return {"draft": dict(scaffold(rule, sketch))}

    def suspects(self, body: Drafted) -> list[Suspect]:
        return self._linked(body).suspects()

    def load(self, body: Drafted) -> None:
        """Builds what the next job on `body` needs, so that this does not count against its time."""
        if isinstance(body, Look):
            self._service(body)
            if not self._is_warm:  # The first answer is far the slowest, which is no draft's fault.
                views.look(self._base, Look(selected=body.selected, text=SAMPLE))
                self._is_warm = True
        elif not isinstance(body, Sketching):
            self._linked(body)

    def _start(self, base: Service) -> None:
        self._base = self._drafted = base
        self._drafts: Sequence[Draft] = []
        self._bench: Bench | None = None
        self._is_warm = False
        # An engine is slow to list its first facts, so this one lasts as long as the keywords do.
        self._reader = base.engine

    def _speaking(self, body: Drafted) -> Service:
        """The server's rules in the language asked for."""
        if (base := self._served.speaking(body.language)) is not self._base:
            self._start(base)
        return base

    def _linked(self, body: Drafted) -> Bench:
        base = self._speaking(body)
        if self._bench is None or self._bench.drafts != body.drafts:
            self._bench = Bench(body.drafts, base)
        return self._bench

    def _service(self, body: Look) -> Service:
        """Builds again only what the edit can have changed, since this happens at every edit."""
        base = self._speaking(body)
        if not (packs := {each.pack for each in {*body.drafts} ^ {*self._drafts}}):
            return self._drafted
        layers = layers_with(body.drafts, base)
        tables = _tables(layers) != _tables(self._drafted.layers)
        # Only users' screening rules read the other packs.
        has_routes = any(layer.under(f"{DATALOG}/screening", ".cozo") for layer in layers[1:])
        service = replace(self._drafted, layers=layers)
        if tables or packs != {"screening"}:
            service = replace(service, engine=Engine(layers, base.language))
        if tables or has_routes or "screening" in packs:
            service = replace(
                service, screener=StandbyScreener(base.knowledge, layers, language=base.language)
            )
        self._drafted, self._drafts = service, body.drafts
        if tables:
            self._reader = service.engine
        return service


def _tables(layers: Sequence[RuleFolder]) -> list[tuple[str, str]]:
    files = (each for layer in layers for each in layer.files.items())
    return [(path, file.text) for path, file in files if path.endswith((".toml", ".csv"))]
