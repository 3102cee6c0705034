"""The session cookie. A page cannot set an HttpOnly one, so it has the browser fetch it with a ticket."""

import secrets
import time
from dataclasses import dataclass

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from kairo.access import LIFETIME, Sessions

PATH = "/session"
TICKET_HEADER = "Kairo-Ticket"
TICKET_SECONDS = 120


@dataclass(frozen=True)
class _Ticket:
    user_id: str
    session: str  # empty to remove the cookie
    expires: float


_tickets: dict[str, _Ticket] = {}


def name(user_id: str) -> str:
    """One for each user, because all ports of a host share cookies, and so would two homes."""
    return f"kairo_{user_id}"


def offer(user_id: str, session: str) -> str:
    """A ticket that works once. Scripts in the page see it, and never the session."""
    now = time.monotonic()
    for key, old in list(_tickets.items()):
        if old.expires < now:
            _tickets.pop(key, None)
    ticket = secrets.token_urlsafe()
    _tickets[ticket] = _Ticket(user_id, session, now + TICKET_SECONDS)
    return ticket


def script(ticket: str) -> str:
    """What makes the browser hand in this ticket. Empty once it has."""
    if ticket not in _tickets:
        return ""
    options = f"{{method: 'POST', keepalive: true, headers: {{'{TICKET_HEADER}': '{ticket}'}}}}"
    return f"<script>fetch('{PATH}', {options})</script>"


async def redeem(request: Request, sessions: Sessions) -> Response:
    ticket = _tickets.pop(request.headers.get(TICKET_HEADER, ""), None)
    response = Response(status_code=204, headers={"Cache-Control": "no-store"})
    if ticket is None or ticket.expires < time.monotonic():
        return response
    key = name(ticket.user_id)
    if not ticket.session:
        response.delete_cookie(key, httponly=True, samesite="strict")
        return response
    if earlier := request.cookies.get(key):
        await run_in_threadpool(sessions.join, ticket.session, earlier)
    response.set_cookie(
        key,
        ticket.session,
        max_age=int(LIFETIME.total_seconds()),
        httponly=True,
        samesite="strict",
        # Behind a proxy that ends TLS, only the Origin tells.
        secure=request.headers.get("origin", request.url.scheme).startswith("https"),
    )
    return response
