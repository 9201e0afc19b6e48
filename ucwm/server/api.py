"""The public routes. docs/server.md describes them."""

from types import GenericAlias
from typing import Any

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from ucwm._version import __version__
from ucwm.classify.explanation import ClassificationExplanation
from ucwm.engine import JOBS
from ucwm.extract.ruleset import ExtractionExplanation
from ucwm.gates.explanation import Explanation
from ucwm.jobs.job import Item, TextJob
from ucwm.screening import Screening
from ucwm.screening.explanation import ScreeningExplanation
from ucwm.server import bodies, work
from ucwm.server.editions import Editions, edition_of
from ucwm.server.encoding import encode, json_response
from ucwm.server.monitor import Metrics


def api_routes(editions: Editions, metrics: Metrics) -> APIRouter:
    router = APIRouter(
        responses={"4XX": {"model": bodies.Refusal}, "5XX": {"model": bodies.Refusal}},
        generate_unique_id_function=lambda route: route.name,
    )

    for job in JOBS:
        _add_job(router, job, batch=False)
        if job.batches:
            _add_job(router, job, batch=True)

    @router.post(
        "/v1/explain", response_model=Explanation | ExtractionExplanation | ClassificationExplanation
    )
    async def explain(body: bodies.ExplainRequest, request: Request) -> Response:
        """Why a gate, an extractor or a classifier gives its answer."""
        return await _run(
            request, work.Explain(body.gate_id, body.changes), _item(body, "gate_id", "changes")
        )

    @router.post("/v1/screen", response_model=Screening | ScreeningExplanation)
    async def screen(body: bodies.ScreenRequest, request: Request) -> Response:
        """Whether to block, answer or forward a request."""
        return await _run(request, work.Screen(routes=False, explains=body.explain), _item(body))

    @router.post("/v1/route", response_model=Screening | ScreeningExplanation)
    async def route(body: bodies.ScreenRequest, request: Request) -> Response:
        """As `/v1/screen`, with only your own rules. What none of them decides is forwarded."""
        return await _run(request, work.Screen(routes=True, explains=body.explain), _item(body))

    @router.get("/v1/rules")
    async def rules(request: Request) -> list[bodies.RuleListing]:
        """The rules of every pack that reads text, and the rules that they read."""
        return edition_of(request).listings

    @router.get("/health", response_model=bodies.Health, responses={503: {"model": bodies.Health}})
    async def health(request: Request) -> Response:
        """503 if a short request would not be answered in good time."""
        edition = edition_of(request)
        status, detail = await edition.lanes.health()
        if editions.error:  # It may quote the rules, and this route needs no token.
            cause = editions.error if request.state.is_trusted else "see the log"
            stale = f"the rules could not be reloaded, so the old ones still answer: {cause}"
            status, detail = (
                "degraded" if status == "ok" else status,
                f"{detail}; {stale}" if detail else stale,
            )
        found = bodies.Health(
            status=status, version=__version__, fingerprint=edition.fingerprint, detail=detail
        )
        return json_response(encode(_item(found)), 503 if status == "unavailable" else 200)

    @router.get("/metrics", response_class=Response)
    async def prometheus() -> Response:
        """In Prometheus's text format."""
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    return router


def _add_job(router: APIRouter, job: type[TextJob[Any]], batch: bool) -> None:
    async def answer(body: bodies.Body, request: Request) -> Response:
        asked, item = job.asked(vars(body))
        return await _run(request, work.Many(work.Run(asked)) if batch else work.Run(asked), item)

    answer.__annotations__["body"] = bodies.request_for(job, batch)
    path = f"/v1/{job.route}"
    router.post(
        path + "/batch" * batch,
        name=job.route + "_batch" * batch,
        description=f"What `{path}` gives for each text, in order." if batch else job.__doc__,
        response_model=GenericAlias(list, job.gives) if batch else job.gives,
    )(answer)


async def _run(request: Request, asked: work.Work, item: Item) -> Response:
    return await edition_of(request).lanes.run(request, asked, item)


def _item(body: object, *without: str) -> dict[str, Any]:
    return {name: value for name, value in vars(body).items() if value is not None and name not in without}
