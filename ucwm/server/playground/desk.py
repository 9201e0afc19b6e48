"""What is done with drafts. It runs only inside the limited worker."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from ucwm.diagnostics import Diagnostic
from ucwm.engine import Engine
from ucwm.errors import RuleError
from ucwm.rules.folders import DATALOG, RuleFolder
from ucwm.screening import Screener
from ucwm.server.playground import views
from ucwm.server.playground.bodies import Draft, Drafted, Look
from ucwm.server.playground.drafts import layers_with
from ucwm.server.playground.english import english_html
from ucwm.server.service import Service
from ucwm.workbench import workbench


class Desk:
    """The server's rules, and those rules under the latest drafts."""

    def __init__(self, service: Service) -> None:
        self._base = self._drafted = service
        self._drafts: Sequence[Draft] = []
        self._reader = (
            service.engine
        )  # An engine is slow to list its first facts, so this lasts as the keywords do.

    def look(self, body: Look) -> dict[str, Any]:
        if body.drafts != self._drafts:
            self._load(body.drafts)
        return views.look(self._drafted, body, self._reader)

    def check(self, body: Drafted) -> dict[str, Any]:
        """What `ucwm rules check` and `ucwm rules test` say of the selected rule, and its English."""
        pack, name = body.selected.pack, body.selected.name
        english = next(
            (each.translation for each in body.drafts if (each.pack, each.name) == (pack, name)), ""
        )
        found, examples = [], 0
        try:
            bench = workbench(layers_with(body.drafts, self._base), self._base.language, [pack])
            bench.verify()
            found += bench.load_problems()
            for key in bench.select([name], shipped=False):
                found += bench.inspect(key)
                if report := bench.test(key):
                    found += [*(problem for problem, _ in report.failures), *report.unreached]
                    examples += report.examples
        except RuleError as error:
            found += error.diagnostics
        return problems(found) | {"examples": examples, "html": english_html(english)}

    def _load(self, drafts: Sequence[Draft]) -> None:
        """Builds again only what the edit can have changed, since this happens at every edit."""
        base, service, layers = self._base, self._drafted, layers_with(drafts, self._base)
        # Only users' screening rules read gates.
        has_routes = any(layer.under(f"{DATALOG}/screening", ".cozo") for layer in layers[1:])
        packs = {each.pack for each in {*drafts} ^ {*self._drafts}}
        tables = _tables(layers) != _tables(service.layers)
        service = replace(service, layers=layers)
        if tables or "gates" in packs:
            service = replace(service, engine=Engine(layers, base.language))
        if tables or "screening" in packs or (packs and has_routes):
            service = replace(service, screener=Screener(base.knowledge, layers, language=base.language))
        self._drafted, self._drafts = service, drafts
        if tables:
            self._reader = service.engine


def _tables(layers: Sequence[RuleFolder]) -> list[tuple[str, str]]:
    return [
        (path, file.text) for each in layers for path, file in each.files.items() if path.endswith(".toml")
    ]


def problems(found: Iterable[Diagnostic]) -> dict[str, Any]:
    listed = [each.to_json() | {"start": each.place and each.place.start} for each in dict.fromkeys(found)]
    return {"problems": listed}
