"""Waiting for the model without tying up the threads that serve the app's pages."""

import functools
from collections.abc import AsyncIterator, Callable
from typing import TypeVar

import anyio
from anyio.lowlevel import RunVar
from fastapi import Request
from pydantic import BaseModel
from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from kairo.chat.reply import Reply

POLL_SECONDS = 0.02
# Proxies and clients drop a silent connection, and set-up can keep a reply silent for minutes.
KEEP_ALIVE_SECONDS = 10
SLOW_THREADS = 64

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
    """New text as it comes, and "" after each long silence."""
    sent, since = 0, anyio.current_time()
    while True:
        done, text = reply.done, reply.so_far  # In this order, so that the last words are not missed.
        if len(text) > sent or anyio.current_time() - since > KEEP_ALIVE_SECONDS:
            yield text[sent:]
            sent, since = len(text), anyio.current_time()
        if done:
            return
        await anyio.sleep(POLL_SECONDS)


KEEP_ALIVE = ": waiting\n\n"


def event(data: BaseModel, name: str | None = None, *, sparse: bool = False) -> str:
    head = f"event: {name}\n" if name else ""
    # JSON leaves these three as they are, and some clients split lines at them.
    line = data.model_dump_json(exclude_none=sparse).translate(
        {c: f"\\u{c:04x}" for c in (0x85, 0x2028, 0x2029)}
    )
    return f"{head}data: {line}\n\n"


class ReplyStream(StreamingResponse):
    """Server-sent events about a reply, which stops when they do."""

    media_type = "text/event-stream"

    def __init__(self, reply: Reply, events: AsyncIterator[str]) -> None:
        super().__init__(events, headers={"X-Accel-Buffering": "no"})
        self._reply = reply

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Starlette may notice a lost client only at the next write, while the model works on.
        async def write() -> None:
            await self.stream_response(send)
            tasks.cancel_scope.cancel()

        try:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(write)
                await self.listen_for_disconnect(receive)
                tasks.cancel_scope.cancel()
        except* OSError:
            pass
        finally:
            await stop(self._reply)
