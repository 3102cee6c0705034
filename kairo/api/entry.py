"""What each REST request passes before its route: the token, then the limit on the body."""

from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPBearer
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kairo.access import SignInError
from kairo.api.errors import from_error
from kairo.api.guard import API_PATH
from kairo.core import Kairo
from kairo.errors import KairoError
from kairo.limits import MAX_FILE_BYTES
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
        if scope["path"] not in PUBLIC:
            authorization = Headers(scope=scope).get("authorization", "")
            try:
                scope["user"] = await run_in_threadpool(self._user, authorization)
            except KairoError as error:
                await from_error(error)(scope, receive, send)
                return
        # Every body but a file is JSON, whatever `curl -d` calls it. With no cookie in play, the type guards nothing.
        MutableHeaders(scope=scope)["Content-Type"] = "application/json"
        await self._app(scope, _limited(receive, scope["path"] == f"{API_PATH}/files"), send)

    def _user(self, authorization: str) -> User:
        scheme, _, secret = authorization.partition(" ")
        if scheme.lower() != "bearer" or not secret.strip():
            raise SignInError(
                "Send the header `Authorization: Bearer TOKEN`. "
                "Create a token in Settings, or with `kairo token create NAME`."
            )
        return self._kairo.user_by_id(self._kairo.access.bearer(secret.strip()))


def _limited(receive: Receive, is_a_file: bool) -> Receive:
    """Starlette's own limit refuses in plain text, where clients expect our JSON."""
    size = 0

    async def receive_more() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if is_a_file and size > MAX_FILE_BYTES:
            raise HTTPException(413, f"The file is too large; the limit is {MAX_FILE_BYTES // 10**6} MB.")
        if not is_a_file and size > MAX_BODY:
            raise HTTPException(413, f"A request's body can have at most {MAX_BODY // 2**20} MB.")
        return message

    return receive_more


_described = HTTPBearer(auto_error=False, description="From Settings, or from `kairo token create NAME`.")


async def _caller(request: Request, _: Annotated[object, Depends(_described)]) -> User:
    user: User = request.scope["user"]
    return user


# The token's user. No route takes a user in any other way.
Caller = Annotated[User, Depends(_caller)]
