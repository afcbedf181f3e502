"""The routes. Pages send sightings' ids, never an encounter's, so that a decision covers just what its maker saw."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Body, Depends, FastAPI, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse, Response
from fastapi.staticfiles import StaticFiles
from pydantic import StringConstraints

from wildprint.pipeline.ingest.work import Row, this_user
from wildprint.pipeline.population.look_alikes import look_alikes
from wildprint.pipeline.population.pool import awaits_species
from wildprint.review import pages, pictures
from wildprint.review.candidates import present_candidates
from wildprint.review.desk import Decision, Desk, SightingId
from wildprint.review.guard import Guard
from wildprint.review.ledger import Ledger
from wildprint.review.questions import Queue, next_questions
from wildprint.schemas.errors import WildprintError

routes = APIRouter()


async def _desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


AtDesk = Annotated[Desk, Depends(_desk)]
Number = Annotated[int, Query(ge=0, lt=2**62)]


def review_app(root: Path, token: str | None = None) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        app.state.desk = Desk(root)
        with app.state.desk.upkeep:
            yield

    app = FastAPI(openapi_url=None, lifespan=lifespan)
    app.include_router(routes)
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    app.add_middleware(Guard, token=token)
    app.add_exception_handler(WildprintError, lambda _, error: PlainTextResponse(str(error), 400))
    app.add_exception_handler(OSError, lambda _, error: PlainTextResponse(str(error), 500))
    app.add_exception_handler(RequestValidationError, _malformed)
    return app


def _malformed(request: Request, error: Exception) -> Response:
    assert isinstance(error, RequestValidationError)
    first = error.errors()[0]
    return PlainTextResponse(f"{'.'.join(map(str, first['loc']))}: {first['msg']}", 422)


def _page(ledger: Ledger, content: Row) -> Row:
    return content | {"counts": pages.counts(ledger), "boxes": ledger.boxes}


@routes.get("/api/project")
def project(desk: AtDesk) -> Row:
    store = desk.workshop.store
    named = {"name": desk.root.name, "species": store.settings.species, "user": this_user()}
    return named | activity(desk) | {"awaits_species": awaits_species(store)}


@routes.get("/api/activity")
def activity(desk: AtDesk) -> Row:
    return desk.upkeep.report() | {"commit": desk.workshop.store.log.head().number}


@routes.post("/api/queue/{queue}")
def queue(desk: AtDesk, queue: Queue, handled: Annotated[list[SightingId], Body()]) -> Row:
    return _page(ledger := desk.ledgers.present(), next_questions(ledger, queue, handled))


@routes.post("/api/candidates")
def candidates(desk: AtDesk, ids: Annotated[list[SightingId], Body()]) -> Row:
    return {"candidates": present_candidates(desk.workshop, desk.ledgers.last(), ids)}


@routes.post("/api/decisions")
def decide(desk: AtDesk, decision: Decision) -> Row:
    return desk.decide(decision)


@routes.get("/api/history")
def history(desk: AtDesk, before: Number = 2**62 - 1) -> Row:
    rows = desk.workshop.store.rows(pages.HISTORY, {"before": before, "limit": pages.ROWS_SHOWN})
    return _page(desk.ledgers.present(), {"decisions": rows, "page_size": pages.ROWS_SHOWN})


@routes.get("/api/individuals")
def individuals(desk: AtDesk) -> Row:
    return _page(ledger := desk.ledgers.present(), pages.individuals(ledger))


@routes.get("/api/individual")
def individual(desk: AtDesk, name: str) -> Row:
    return _page(ledger := desk.ledgers.present(), pages.individual(ledger, name))


@routes.post("/api/proposals")
def proposals(desk: AtDesk, handled: Annotated[list[Annotated[str, StringConstraints(max_length=40)]], Body()]) -> Row:
    return _page(ledger := desk.ledgers.present(), pages.proposals(ledger, handled))


@routes.get("/api/look-alikes")
def species(desk: AtDesk) -> Row:
    return _page(ledger := desk.ledgers.present(), pages.species(ledger, look_alikes(desk.workshop)))


@routes.get("/api/set-aside")
def set_aside(desk: AtDesk, reason: str | None = None, offset: Number = 0) -> Row:
    return _page(ledger := desk.ledgers.present(), pages.set_aside(ledger, reason, offset))


@routes.get("/api/overview")
def overview(desk: AtDesk) -> Row:
    return _page(ledger := desk.ledgers.present(), pages.overview(ledger))


@routes.get("/api/box/{sighting_id}")
def stored_box(desk: AtDesk, sighting_id: SightingId) -> Row:
    """The part of the source picture that the stored crop shows."""
    for box in desk.workshop.store.fetch("sightings", [sighting_id], [*"xywh"]).to_pylist():
        return dict(box)
    raise WildprintError(f"no sighting has the id {sighting_id}")


@routes.get("/api/why/{how}/{query}/{reference}")
def why(desk: AtDesk, how: Literal["patches", "stripes", "outlines"], query: SightingId, reference: SightingId) -> Row:
    drawing = {"patches": pictures.patches, "stripes": pictures.stripes, "outlines": pictures.outlines}[how]
    return drawing(desk.workshop, query, reference)


@routes.get("/pictures/{sighting_id}")
def picture(desk: AtDesk, sighting_id: SightingId, box: str | None = None) -> Response:
    jpeg = pictures.picture(desk.workshop, sighting_id, boxed=box is not None)
    if jpeg is None:
        return PlainTextResponse("This sighting has no picture.", 404)
    return Response(jpeg, media_type="image/jpeg", headers={"Cache-Control": "private, max-age=3600"})
