"""The app's process: its one Kairo, the worker, and what wraps every request."""

import contextlib
import threading
from collections.abc import AsyncIterator

from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.routing import BaseRoute
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kairo.core import Kairo
from kairo.errors import KairoError

# Even if some text were drawn as an image, the browser would not fetch it from anywhere else.
CONTENT_POLICY = (
    "img-src 'self' data: blob:; media-src 'self' blob:; font-src 'self' data:; frame-ancestors 'none'"
)

_kairo: Kairo | None = None


def kairo() -> Kairo:
    if _kairo is None:
        raise KairoError("KAIRO has not been started. Run `kairo`, or `streamlit run app.py`.")
    return _kairo


@contextlib.asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    global _kairo
    with Kairo.open() as _kairo:
        _kairo.ollama.start()
        _kairo.start_worker()
        threading.Thread(target=_load_embedder, args=(_kairo,), name="kairo-embedder", daemon=True).start()
        yield


def routes() -> list[BaseRoute]:
    return []


def middleware() -> list[Middleware]:
    return [Middleware(_Headers)]


def _load_embedder(opened: Kairo) -> None:
    # A failure shows when the first message is recalled for.
    with contextlib.suppress(KairoError):
        opened.embedder.embed(["ready?"])


class _Headers:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.append("Content-Security-Policy", CONTENT_POLICY)
                headers["Referrer-Policy"] = "same-origin"
            await send(message)

        await self._app(scope, receive, send_with_headers)
