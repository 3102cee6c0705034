"""What wraps every request: the checks on Host and Origin before it, and headers on its response."""

from collections.abc import Callable, Mapping

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kairo.access import Reach, same_origin
from kairo.api.errors import refusal

API_PATH = "/api"


class Guard:
    def __init__(self, app: ASGIApp, reach: Callable[[], Reach]) -> None:
        self._app = app
        self._reach = reach

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        objection = None if scope["type"] == "lifespan" else _objection(scope, self._reach())
        if objection is None:
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await refusal(403, "forbidden", objection)(scope, receive, send)


def with_headers(app: ASGIApp, headers: Mapping[str, str]) -> ASGIApp:
    """Middleware that sets these headers on each response."""

    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(headers)
            await send(message)

        await app(scope, receive, send_with_headers)

    return wrapped


def _objection(scope: Scope, reach: Reach) -> str | None:
    headers = Headers(scope=scope)
    host, origin = headers.get("host", ""), headers.get("origin")
    if not reach.allows_host(host):
        return "KAIRO does not answer to this host name. To use it, add it to KAIRO_ALLOWED_HOSTS."
    if scope.get("client") and not reach.allows_peer(scope["client"][0]):
        return "KAIRO serves this computer only. To serve others, set KAIRO_HOST or KAIRO_ALLOWED_HOSTS."
    if origin is None or same_origin(origin, host):
        return None
    if not scope["path"].startswith(f"{API_PATH}/"):
        return "Pages from other origins cannot use KAIRO."
    if origin not in reach.api_origins:
        return f"Pages from {origin} cannot use KAIRO. To allow them, add that origin to KAIRO_API_ORIGINS."
    return None
