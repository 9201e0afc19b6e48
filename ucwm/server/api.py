"""The public routes. docs/server.md describes them."""

from typing import Any

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from ucwm._version import __version__
from ucwm.classify.explanation import ClassificationExplanation
from ucwm.classify.results import Classification
from ucwm.classify.ruleset import Classifier
from ucwm.extract.ruleset import Extraction, ExtractionExplanation, Extractors
from ucwm.gates.explanation import Explanation
from ucwm.gates.ruleset import Gates
from ucwm.gates.signals import GateSignal
from ucwm.screening import Screening
from ucwm.screening.explanation import ScreeningExplanation
from ucwm.server import bodies, jobs
from ucwm.server.encoding import encode, json_response
from ucwm.server.lanes import Lanes
from ucwm.server.monitor import Metrics
from ucwm.server.service import Service


def api_routes(
    service: Service, lanes: Lanes, listings: list[bodies.RuleListing], metrics: Metrics
) -> APIRouter:
    router = APIRouter(
        responses={"4XX": {"model": bodies.Refusal}, "5XX": {"model": bodies.Refusal}},
        generate_unique_id_function=lambda route: route.name,
    )
    fingerprint = service.engine.fingerprint

    async def run(request: Request, pack: type[jobs.Rules], body: bodies.Body, field: str) -> Response:
        """`field` names the rules to run."""
        item = _item(body)
        job = jobs.Run(pack, _names(item.pop(field, None)))
        return await lanes.run(request, jobs.Many(job) if "texts" in item else job, item)

    @router.post("/v1/gates", response_model=dict[str, GateSignal])
    async def gates(body: bodies.GatesRequest, request: Request) -> Response:
        """Each gate's signal, by gate id. Offsets count code points."""
        return await run(request, Gates, body, "gates")

    @router.post("/v1/gates/batch", response_model=list[dict[str, GateSignal]])
    async def gates_batch(body: bodies.BatchRequest, request: Request) -> Response:
        """What `/v1/gates` gives for each text, in order."""
        return await run(request, Gates, body, "gates")

    @router.post("/v1/extract", response_model=list[Extraction])
    async def extract(body: bodies.ExtractRequest, request: Request) -> Response:
        """The records in a text, in text order."""
        return await run(request, Extractors, body, "kinds")

    @router.post("/v1/extract/batch", response_model=list[list[Extraction]])
    async def extract_batch(body: bodies.ExtractBatchRequest, request: Request) -> Response:
        """What `/v1/extract` gives for each text, in order."""
        return await run(request, Extractors, body, "kinds")

    @router.post("/v1/classify", response_model=Classification)
    async def classify(body: bodies.ClassifyRequest, request: Request) -> Response:
        """A classifier's label, or none, with every label's score."""
        return await run(request, Classifier, body, "name")

    @router.post("/v1/classify/batch", response_model=list[Classification])
    async def classify_batch(body: bodies.ClassifyBatchRequest, request: Request) -> Response:
        """What `/v1/classify` gives for each text, in order."""
        return await run(request, Classifier, body, "name")

    @router.post("/v1/redact", response_model=bodies.Redaction)
    async def redact(body: bodies.RedactRequest, request: Request) -> Response:
        """The text, with placeholders for what the rules find."""
        return await lanes.run(request, jobs.Redact(_names(body.kinds)), _item(body, "kinds"))

    @router.post(
        "/v1/explain", response_model=Explanation | ExtractionExplanation | ClassificationExplanation
    )
    async def explain(body: bodies.ExplainRequest, request: Request) -> Response:
        """Why a gate, an extractor or a classifier gives its answer."""
        return await lanes.run(
            request, jobs.Explain(body.gate_id, body.changes), _item(body, "gate_id", "changes")
        )

    @router.post("/v1/screen", response_model=Screening | ScreeningExplanation)
    async def screen(body: bodies.ScreenRequest, request: Request) -> Response:
        """Whether to block, answer or forward a request."""
        return await lanes.run(request, jobs.Screen(routes=False, explains=body.explain), _item(body))

    @router.post("/v1/route", response_model=Screening | ScreeningExplanation)
    async def route(body: bodies.ScreenRequest, request: Request) -> Response:
        """As `/v1/screen`, with only your own rules. What none of them decides is forwarded."""
        return await lanes.run(request, jobs.Screen(routes=True, explains=body.explain), _item(body))

    @router.get("/v1/rules")
    async def rules() -> list[bodies.RuleListing]:
        """The rules of every pack that reads text, and the rules that they read."""
        return listings

    @router.get("/health", response_model=bodies.Health, responses={503: {"model": bodies.Health}})
    async def health() -> Response:
        """503 if a short request would not be answered in good time."""
        status, detail = await lanes.health()
        found = bodies.Health(status=status, version=__version__, fingerprint=fingerprint, detail=detail)
        return json_response(encode(_item(found)), 503 if status == "unavailable" else 200)

    @router.get("/metrics", response_class=Response)
    async def prometheus() -> Response:
        """In Prometheus's text format."""
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    return router


def _item(body: object, *without: str) -> dict[str, Any]:
    return {name: value for name, value in vars(body).items() if value is not None and name not in without}


def _names(given: str | list[str] | None) -> tuple[str, ...] | None:
    return None if given is None else (given,) if isinstance(given, str) else tuple(given)
