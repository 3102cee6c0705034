"""The app's process: its one Kairo, the worker, and what wraps every request."""

import contextlib
import functools
import threading
from collections.abc import AsyncIterator

from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit import config

from kairo.access import Reach
from kairo.api.guard import API_PATH, Guard, with_headers
from kairo.core import Kairo
from kairo.errors import KairoError
from kairo.ui import cookies

# Even if some text were drawn as an image, the browser would not fetch it from anywhere else.
CONTENT_POLICY = (
    "img-src 'self' data: blob:; media-src 'self' blob:; font-src 'self' data:; frame-ancestors 'none'"
)
HEADERS = {
    "Content-Security-Policy": CONTENT_POLICY,
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}

_kairo: Kairo | None = None


def kairo() -> Kairo:
    if _kairo is None:
        raise KairoError("KAIRO has not been started. Run `kairo`, or `streamlit run app.py`.")
    return _kairo


@contextlib.asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    global _kairo
    with Kairo.open() as _kairo:
        settings = _kairo.settings
        reach = Reach.of(config.get_option("server.address"), settings.allowed_hosts, settings.api_origins)
        _kairo.access.serve(reach)
        if reach.beyond_loopback:
            # Streamlit's list cannot say "any bare address". The guard has checked the host by then.
            config.set_option("server.allowedHosts", ["*"])
        _kairo.server.start()
        _kairo.start_worker()
        threading.Thread(target=_kairo.fetch_models, name="kairo-models", daemon=True).start()
        yield


def routes() -> list[BaseRoute]:
    return [
        Route(cookies.PATH, _session, methods=["POST"]),
        Route(API_PATH, RedirectResponse(f"{API_PATH}/openapi.json")),
        Mount(API_PATH, _rest),
    ]


def middleware() -> list[Middleware]:
    return [Middleware(with_headers, HEADERS), Middleware(Guard, reach=lambda: kairo().access.reach)]


async def _session(request: Request) -> Response:
    return await cookies.redeem(request, kairo().access.sessions)


async def _rest(scope: Scope, receive: Receive, send: Send) -> None:
    app = await run_in_threadpool(_rest_app, kairo())
    await app(scope, receive, send)


@functools.lru_cache(maxsize=1)
def _rest_app(opened: Kairo) -> ASGIApp:
    # Built on first use, so that those who only chat do not wait for it.
    from kairo.api.app import create_app

    return create_app(opened)
