"""The REST application: its routes, and what wraps them."""

from importlib.metadata import version
from typing import Literal

from fastapi import FastAPI
from pydantic import BaseModel, Field
from starlette.middleware.cors import CORSMiddleware
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from kairo.api import (
    cases,
    chat,
    completions,
    conflicts,
    disputes,
    memories,
    projects,
    remembering,
    reminders,
)
from kairo.api.entry import Caller, Entry
from kairo.api.errors import Failure, answer_in_json
from kairo.api.guard import with_headers
from kairo.core import Kairo


class Health(BaseModel):
    status: Literal["ok"] = "ok"
    version: str
    model: Literal["ready", "starting", "unavailable"]


class Me(BaseModel):
    name: str
    persona: str = Field(description="The one last used.")
    learning: int = Field(description="How many messages wait to be learned from.")
    failed: int = Field(description="From how many messages learning failed.")


def create_app(kairo: Kairo) -> FastAPI:
    """To be mounted at API_PATH, behind a Guard."""
    app = FastAPI(
        title="KAIRO",
        version=version("kairo"),
        description="A token belongs to one user, and every route works on that user's bank.",
        # FastAPI's pages of documentation load scripts from the web.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        responses={"default": {"model": Failure, "description": "A failure"}},
        generate_unique_id_function=lambda route: route.name,
        separate_input_output_schemas=False,
    )
    answer_in_json(app)
    app.add_middleware(Entry, kairo=kairo)
    app.add_middleware(with_headers, {"Cache-Control": "no-store"})
    app.add_middleware(
        CORSMiddleware, allow_origins=kairo.access.reach.api_origins, allow_methods=["*"], allow_headers=["*"]
    )

    @app.get("/health", tags=["status"])
    def health() -> Health:
        """Whether the app is up, and the state of its chat model when last used. It needs no token."""
        state = kairo.server.state()
        model = "ready" if state.ready else "starting" if state.running else "unavailable"
        return Health.model_validate({"version": app.version, "model": model})

    @app.get("/me", tags=["status"])
    def me(user: Caller) -> Me:
        """Whose token this is, and how far learning has come."""
        return Me(
            name=user.name,
            persona=user.personas.current.id,
            learning=user.memory.learning(),
            failed=len(user.memory.failures()),
        )

    for module in (chat, remembering, memories, projects, reminders, conflicts, cases, disputes, completions):
        app.include_router(module.router)
    app.router.routes.append(Route("/mcp", _Mcp()))
    return app


class _Mcp:
    """Starlette would take a function for a handler of requests."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        from kairo.api.mcp_server import over_http  # Slow to import, and most never use it.

        await over_http(scope, receive, send)
