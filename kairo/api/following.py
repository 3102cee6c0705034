"""Waiting for the model without tying up the threads that serve the app's pages."""

import functools
from collections.abc import AsyncIterator, Callable
from typing import TypeVar

import anyio
from anyio.lowlevel import RunVar
from fastapi import Request
from pydantic import BaseModel
from sse_starlette import EventSourceResponse, ServerSentEvent
from starlette.types import Receive, Scope, Send

from kairo.chat.reply import Reply

POLL_SECONDS = 0.02
# Proxies and clients drop a silent connection, and set-up can keep a reply silent for minutes.
KEEP_ALIVE_SECONDS = 10
SLOW_THREADS = 64
EVENT_STREAM = {"text/event-stream": {"schema": {"type": "string"}}}  # as OpenAPI describes one
# JSON leaves these three as they are, and some clients split lines at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}

T = TypeVar("T")
_slow_threads: RunVar[anyio.CapacityLimiter] = RunVar("slow_threads")


async def slowly(work: Callable[..., T], *arguments: object, **named: object) -> T:
    """Run a call that may wait for the model."""
    if _slow_threads.get(None) is None:
        _slow_threads.set(anyio.CapacityLimiter(SLOW_THREADS))
    call = functools.partial(work, *arguments, **named)
    return await anyio.to_thread.run_sync(call, limiter=_slow_threads.get())


async def wait(request: Request, reply: Reply, enough: Callable[[str], bool] = lambda _: False) -> None:
    """Until the reply has ended or its text is `enough`. A client that goes away stops it."""
    while not reply.done and not enough(reply.so_far):
        if await request.is_disconnected():
            await stop(reply)
            return
        await anyio.sleep(POLL_SECONDS)


async def stop(reply: Reply) -> None:
    if not reply.done:
        with anyio.CancelScope(shield=True):
            await anyio.to_thread.run_sync(reply.stop)


async def pieces(reply: Reply) -> AsyncIterator[str]:
    """New text as it comes."""
    sent = ""
    while True:
        done, text = reply.done, reply.so_far  # In this order, so that the last words are not missed.
        if new := text.removeprefix(sent):  # All of it, if what was sent turned out to be reasoning.
            yield new
        sent = text
        if done:
            return
        await anyio.sleep(POLL_SECONDS)


def event(data: BaseModel | str, name: str | None = None, *, sparse: bool = False) -> ServerSentEvent:
    line = data if isinstance(data, str) else data.model_dump_json(exclude_none=sparse)
    return ServerSentEvent(line.translate(_LINE_BREAKS), event=name, sep="\n")


class ReplyStream(EventSourceResponse):
    """Server-sent events about a reply, which stops when they do."""

    def __init__(self, reply: Reply, events: AsyncIterator[ServerSentEvent]) -> None:
        waiting = functools.partial(ServerSentEvent, comment="waiting", sep="\n")
        super().__init__(events, ping=KEEP_ALIVE_SECONDS, ping_message_factory=waiting)
        self._reply = reply

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            await stop(self._reply)
