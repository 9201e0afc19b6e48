"""The page, and the routes that it calls."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import FileResponse

from ucwm.server.editions import Edition, edition_of
from ucwm.server.encoding import encode, json_response
from ucwm.server.playground import bodies, catalogue, drafts, views
from ucwm.server.playground.download import UNFINISHED, folder, zipped
from ucwm.server.playground.worker import DraftWorker, Given

STATIC = Path(__file__).with_name("static")

Answer = TypeVar("Answer")


def playground_routes() -> APIRouter:
    router = APIRouter(include_in_schema=False)
    one_at_a_time = CapacityLimiter(1)  # Drafts that wait must not take up threads.
    setups = WeakKeyDictionary[Edition, dict[str, Any]]()

    def setup_of(edition: Edition) -> dict[str, Any]:
        if edition not in setups:
            if edition.drafts:
                edition.drafts.warm()  # Not sooner: a server that only programs call needs no worker.
            shown = catalogue.setup(edition.service, edition.listings) | {
                "drafts": edition.drafts is not None
            }
            setups[edition] = shown | {"edition": hashlib.sha256(encode(shown)).hexdigest()}
        return setups[edition]

    def is_plain(body: bodies.Drafted, request: Request) -> bool:
        """Whether the server's own workers take it. Another language is slow to load, and would hold up programs."""
        return not body.drafts and not (body.language and edition_of(request).drafts)

    async def ask(request: Request, job: Callable[[DraftWorker, Given], Answer], body: Given) -> Answer:
        if (worker := edition_of(request).drafts) is None:
            raise HTTPException(403, "drafts are off on this server; start it with --drafts")
        return await to_thread.run_sync(job, worker, body, limiter=one_at_a_time)

    @router.get("/")
    def page() -> Response:
        return FileResponse(STATIC / "index.html")

    @router.get("/playground/setup")
    def setup(request: Request) -> Response:
        return json_response(encode(setup_of(edition_of(request))))

    @router.post("/playground/classes")
    def classes(body: bodies.Drafted, request: Request) -> Response:
        service = edition_of(request).service.speaking(body.language)
        return json_response(encode(catalogue.classes(service, body.selected)))

    @router.post("/playground/look")
    async def look(body: bodies.Look, request: Request) -> Response:
        if (
            body.edition
            and body.edition != (await to_thread.run_sync(setup_of, edition_of(request)))["edition"]
        ):
            return json_response(encode({"has_other_rules": True}))
        if is_plain(body, request):
            return await edition_of(request).lanes.answer(request, views.look, body)
        return json_response(encode(await ask(request, DraftWorker.look, body)))

    @router.post("/playground/changes")
    async def changes(body: bodies.Look, request: Request) -> Response:
        if is_plain(body, request):
            return await edition_of(request).lanes.answer(request, views.changes, body)
        return json_response(encode(await ask(request, DraftWorker.changes, body)))

    @router.post("/playground/check")
    async def check(body: bodies.Drafted, request: Request) -> Response:
        return json_response(encode(await ask(request, DraftWorker.check, body)))

    @router.post("/playground/scaffold")
    def scaffold(rule: bodies.RuleName) -> bodies.Draft:
        return drafts.scaffold(rule)

    @router.post("/playground/sketch")
    async def sketch(body: bodies.Sketching, request: Request) -> Response:
        return json_response(encode(await ask(request, DraftWorker.sketch, body)))

    @router.post("/playground/download")
    async def download(body: bodies.Download, request: Request) -> Response:
        service = edition_of(request).service
        if edition_of(request).drafts:
            files = await ask(request, DraftWorker.folder, body)
        else:  # With drafts off, the page sends a rule as the server has it.
            service = await to_thread.run_sync(service.speaking, body.language)
            files = await to_thread.run_sync(folder, catalogue.linker_of(service), body.selected)
            files |= drafts.files_of(body.draft, service) if body.draft else {}
        for draft in body.unfinished:
            typed = drafts.files_of(draft, service, body.language)
            files |= {UNFINISHED + path: text for path, text in typed.items()}
        return Response(zipped(files), media_type="application/zip")

    return router
