"""The public routes. docs/server.md describes them."""

from fastapi import APIRouter, Request, Response

from ucwm._version import __version__
from ucwm.gates.explanation import Explanation
from ucwm.gates.signals import GateSignal
from ucwm.screening import Screening
from ucwm.server import bodies
from ucwm.server.lanes import Lanes
from ucwm.server.service import Service


def api_routes(service: Service, lanes: Lanes, listings: list[bodies.RuleListing]) -> APIRouter:
    router = APIRouter(
        responses={"4XX": {"model": bodies.Refusal}, "5XX": {"model": bodies.Refusal}},
        generate_unique_id_function=lambda route: route.name,
    )
    status = bodies.Health(version=__version__, fingerprint=service.engine.fingerprint)

    @router.post("/v1/gates", response_model=dict[str, GateSignal])
    async def gates(body: bodies.GatesRequest, request: Request) -> Response:
        """Each gate's signal, by gate id. Offsets count code points."""
        return await lanes.answer(request, Service.gates, body)

    @router.post("/v1/gates/batch", response_model=list[dict[str, GateSignal]])
    async def gates_batch(body: bodies.BatchRequest, request: Request) -> Response:
        """What `/v1/gates` gives for each text, in order."""
        return await lanes.answer(request, Service.batch, body)

    @router.post("/v1/explain", response_model=Explanation)
    async def explain(body: bodies.ExplainRequest, request: Request) -> Response:
        """Why a gate fires, or why it does not."""
        return await lanes.answer(request, Service.explain, body)

    @router.post("/v1/screen", response_model=Screening)
    async def screen(body: bodies.ScreenRequest, request: Request) -> Response:
        """Whether to block, answer or forward a request."""
        return await lanes.answer(request, Service.screen, body)

    @router.get("/v1/rules")
    async def rules() -> list[bodies.RuleListing]:
        """The gates and screening rules in force, and the rules that they read."""
        return listings

    @router.get("/health")
    async def health() -> bodies.Health:
        """Answers as soon as the rules have loaded."""
        return status

    return router
