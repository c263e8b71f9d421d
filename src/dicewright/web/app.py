"""The application: guards, the API, the pages and the explorer, over one folder of campaigns."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI

from dicewright.errors import DicewrightError
from dicewright.web import api, explorer, pages, questions
from dicewright.web.api.shapes import document_commands
from dicewright.web.guards import Guards, Rate, Reach
from dicewright.web.links import Links
from dicewright.web.problems import Json, Problem, answer_problems
from dicewright.web.rooms import Rooms
from dicewright.web.workers import Workers


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    warming = asyncio.create_task(app.state.table_workers.warm(questions.warm_up))
    yield
    warming.cancel()
    await asyncio.wait([warming])
    await app.state.rooms.close()


def create_app(folder: Path, reach: Reach | None = None, rate: Rate | None = None) -> FastAPI:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        message = f"Cannot keep campaigns here: {error.strerror}. Choose another --data folder."
        raise DicewrightError(message, file=str(folder)) from None
    app = FastAPI(
        title="dicewright",
        version="1",
        description="Run a table and work out odds. A link's token goes in as a bearer token.",
        # FastAPI's own documentation pages load their scripts from the internet.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        lifespan=_lifespan,
        default_response_class=Json,
        responses={
            status: {"model": Problem, "description": "The request got no answer."}
            for status in ("4XX", 503)
        },
    )
    app.state.reach = reach or Reach()
    app.state.links = Links(folder)
    app.state.rooms = Rooms(folder)
    app.state.design_workers = Workers(2)
    app.state.table_workers = Workers(2)
    answer_problems(app)
    app.add_middleware(Guards, links=app.state.links, reach=app.state.reach, rate=rate or Rate())
    app.include_router(api.router)
    app.include_router(pages.router)
    app.include_router(explorer.router)
    app.mount("/static", pages.Static())
    document_commands(app)
    return app
