"""What each REST request passes before its route: the token, then the limit on the body."""

from typing import Annotated

from fastapi import Depends, Request, Response
from fastapi.security import HTTPBearer
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kairo.access import SignInError
from kairo.api.errors import from_error, refusal
from kairo.api.guard import API_PATH
from kairo.core import Kairo
from kairo.errors import KairoError
from kairo.user import User

# Chat clients send a whole conversation each time. This holds about a million tokens.
MAX_BODY = 4 * 1024 * 1024
PUBLIC = frozenset(f"{API_PATH}/{name}" for name in ("health", "openapi.json"))


class Entry:
    """As middleware it cannot be left off a route, and it reads no stranger's body."""

    def __init__(self, app: ASGIApp, kairo: Kairo) -> None:
        self._app = app
        self._kairo = kairo

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await send({"type": "websocket.close", "code": 1008})
            return
        request = Request(scope, receive)

        async def send_uncached(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Cache-Control"] = "no-store"
            await send(message)

        try:
            admitted = await self._admit(request)
        except ClientDisconnect:
            return
        if isinstance(admitted, Response):
            await admitted(scope, receive, send_uncached)
            return
        unread = [{"type": "http.request", "body": admitted}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        # Every body is JSON, whatever `curl -d` calls it. With no cookie in play, the type guards nothing.
        MutableHeaders(scope=scope)["Content-Type"] = "application/json"
        await self._app(scope, replay, send_uncached)

    async def _admit(self, request: Request) -> bytes | Response:
        """The body, or the refusal."""
        if request.scope["path"] in PUBLIC:
            return b""
        try:
            request.scope["user"] = await run_in_threadpool(
                self._user, request.headers.get("authorization", "")
            )
        except KairoError as error:
            return from_error(error)
        body, size = bytearray(), int(request.headers.get("content-length", 0))
        chunks = request.stream()
        while size <= MAX_BODY and (chunk := await anext(chunks, None)) is not None:
            body += chunk
            size = len(body)
        if size > MAX_BODY:
            return refusal(413, "too_large", f"A request's body can have at most {MAX_BODY // 2**20} MB.")
        return bytes(body)

    def _user(self, authorization: str) -> User:
        scheme, _, secret = authorization.partition(" ")
        if scheme.lower() != "bearer" or not secret.strip():
            raise SignInError(
                "Send the header `Authorization: Bearer TOKEN`. "
                "Create a token in Settings, or with `kairo token create NAME`."
            )
        return self._kairo.user_by_id(self._kairo.access.bearer(secret.strip()))


_described = HTTPBearer(auto_error=False, description="From Settings, or from `kairo token create NAME`.")


async def _caller(request: Request, _: Annotated[object, Depends(_described)]) -> User:
    user: User = request.scope["user"]
    return user


# The token's user. No route takes a user in any other way.
Caller = Annotated[User, Depends(_caller)]
