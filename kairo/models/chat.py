"""The chat model: LangChain on Ollama, with calls that can be stopped at any moment."""

import asyncio
import os
import queue
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from kairo.errors import CancelledError, ModelError, ModelUnavailableError
from kairo.models.ollama import Endpoint, Ollama
from kairo.models.ollama.address import shown
from kairo.models.ollama.client import http_options
from kairo.models.ollama.progress import one_line
from kairo.models.thinking import ThinkingFilter
from kairo.settings import Settings

if TYPE_CHECKING:
    from langchain_core.prompts import ChatPromptTemplate
    from langchain_ollama import ChatOllama

KEEP_ALIVE = "2h"
# Ollama notices a cancelled call only between batches of the prompt. Its default of 512 tokens is
# ten seconds on two cores.
PROMPT_BATCH = 128


@dataclass(frozen=True)
class Completion:
    text: str
    finished: bool  # false when the token limit cut it off


class Call:
    """One request. Iterate it once for the answer's pieces; `cancel()` works from any thread."""

    def __init__(self, start: Callable[[Callable[[str], None]], Future[bool]]) -> None:
        """`start` is given somewhere to put the pieces, and its result is whether the answer is whole."""
        self.finished = False
        self._start = start
        self._events: queue.SimpleQueue[str | CancelledError | None] = queue.SimpleQueue()
        self._cancelled = False

    def cancel(self) -> None:
        self._cancelled = True
        self._events.put(CancelledError("Stopped."))

    def __iter__(self) -> Iterator[str]:
        if self._cancelled:
            raise CancelledError("Stopped.")
        task = self._start(self._events.put)
        task.add_done_callback(lambda _: self.cancel() if task.cancelled() else self._events.put(None))
        thinking = ThinkingFilter()
        try:
            while (event := self._events.get()) is not None:
                if isinstance(event, CancelledError):
                    raise event
                if piece := thinking.feed(event):
                    yield piece
            self.finished = task.result()
            if rest := thinking.finish():
                yield rest
        finally:
            task.cancel()


class ChatModel:
    """Replies go first: while one is being written, background calls are cancelled and refused."""

    def __init__(self, settings: Settings, ollama: Ollama) -> None:
        self.calls = 0  # How many requests were sent. Each one replaces Ollama's cached prompt.
        self._settings = settings
        self._ollama = ollama
        self._guard = threading.Condition()
        self._replies = 0
        self._last_reply = 0.0
        self._background: set[Call] = set()
        self._running: tuple[asyncio.AbstractEventLoop, threading.Thread] | None = None
        if not settings.allow_tracing:
            # LangChain would otherwise send every prompt to LangSmith whenever these are set.
            for prefix in ("LANGCHAIN", "LANGSMITH"):
                for name in ("TRACING", "TRACING_V2"):
                    os.environ.pop(f"{prefix}_{name}", None)

    def stream(
        self,
        prompt: "ChatPromptTemplate",
        variables: Mapping[str, Any],
        *,
        max_tokens: int,
        temperature: float = 0.0,
        schema: Mapping[str, Any] | None = None,
    ) -> Call:
        options = {
            "num_ctx": self._settings.context_tokens,
            "num_batch": PROMPT_BATCH,
            "num_predict": max_tokens,
            "temperature": temperature,
        }

        def start(put: Callable[[str], None]) -> Future[bool]:
            endpoint = self._ollama.ensure()
            chain = prompt | self._client(endpoint).bind(options=options, format=schema)
            self.calls += 1
            # Only a cancelled task closes the socket while Ollama is still reading the prompt.
            return asyncio.run_coroutine_threadsafe(
                self._pump(chain.astream(dict(variables)), put, endpoint, max_tokens), self._event_loop()
            )

        return Call(start)

    def complete(
        self, messages: Sequence[tuple[str, str]], *, max_tokens: int, schema: Mapping[str, Any] | None = None
    ) -> Completion:
        """A background call at temperature 0. `messages` are (role, text); the text is never a template."""
        from langchain_core.prompts import ChatPromptTemplate, MessagesPlaceholder

        prompt = ChatPromptTemplate([MessagesPlaceholder("messages")])
        return self.in_background(
            self.stream(prompt, {"messages": list(messages)}, max_tokens=max_tokens, schema=schema)
        )

    def in_background(self, call: Call) -> Completion:
        with self._guard:
            if self._replies:
                raise CancelledError("A reply is being written. Try again in a moment.")
            self._background.add(call)
        try:
            return Completion("".join(call).strip(), call.finished)
        finally:
            with self._guard:
                self._background.discard(call)

    def begin_reply(self) -> None:
        with self._guard:
            self._replies += 1
            self.cancel_background()

    def end_reply(self) -> None:
        with self._guard:
            self._replies -= 1
            self._last_reply = time.monotonic()
            self._guard.notify_all()

    def cancel_background(self) -> None:
        with self._guard:
            for call in self._background:
                call.cancel()

    def quiet_for(self) -> float:
        """Seconds since the last reply ended; 0 while one is being written."""
        return 0.0 if self._replies else time.monotonic() - self._last_reply

    def wait_for_replies(self) -> None:
        with self._guard:
            self._guard.wait_for(lambda: not self._replies)

    def close(self) -> None:
        self.cancel_background()
        with self._guard:
            running, self._running = self._running, None
        if running:
            loop, thread = running
            loop.call_soon_threadsafe(loop.stop)
            thread.join(timeout=2)

    def _client(self, endpoint: Endpoint) -> "ChatOllama":
        """It keeps no connection after its call, and so needs no closing."""
        import httpx
        from langchain_ollama import ChatOllama

        options = http_options(self._settings.timeout, connect=5)
        return ChatOllama(
            base_url=endpoint.url,
            model=endpoint.model,
            reasoning=False,
            keep_alive=KEEP_ALIVE,
            client_kwargs={**options, "limits": httpx.Limits(max_keepalive_connections=0)},
        )

    def _event_loop(self) -> asyncio.AbstractEventLoop:
        with self._guard:
            if self._running is None:
                loop = asyncio.new_event_loop()
                thread = threading.Thread(target=_serve, args=(loop,), name="kairo-model", daemon=True)
                thread.start()
                self._running = loop, thread
            return self._running[0]

    async def _pump(
        self, chunks: AsyncIterator[Any], put: Callable[[str], None], endpoint: Endpoint, max_tokens: int
    ) -> bool:
        reason = None
        try:
            # The read timeout restarts with each piece; this also ends a stream that trickles for ever.
            async with asyncio.timeout(self._settings.timeout + 2 * max_tokens):
                async for chunk in chunks:
                    reason = chunk.response_metadata.get("done_reason") or reason
                    put(chunk.content)
            if reason is None:
                raise EOFError
        except Exception as error:
            raise self._explain(error, endpoint) from error
        return bool(reason == "stop")

    def _explain(self, error: Exception, endpoint: Endpoint) -> ModelError:
        import httpx

        status = getattr(error, "status_code", None)
        detail = one_line(getattr(error, "error", error))
        if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | ConnectionError):
            self._ollama.invalidate()
            fix = (
                "Start it with `ollama serve`, then try again."
                if self._settings.ollama_host
                else "Try again, and KAIRO will start it."
            )
            return ModelUnavailableError(f"Ollama does not answer at {shown(endpoint.url)}. {fix}")
        if isinstance(error, httpx.TimeoutException | TimeoutError):
            return ModelUnavailableError(
                f"Ollama took more than {self._settings.timeout} seconds to answer. "
                "Try again, choose a smaller model, or raise KAIRO_TIMEOUT."
            )
        if status == 404:
            self._ollama.invalidate()
            return ModelUnavailableError(
                f"Ollama has no model {endpoint.model}. Try again to fetch it, or set KAIRO_MODEL to another."
            )
        if status in (429, 503):
            return ModelUnavailableError("Ollama is busy with other requests. Try again in a moment.")
        if status is not None and 400 <= status < 500:
            return ModelError(f"Ollama refused the request: {detail}.")
        self._ollama.invalidate()
        if status is not None:
            return ModelUnavailableError(f"Ollama failed: {detail}. Try again, or run `kairo doctor`.")
        return ModelUnavailableError(
            "Ollama stopped before it had finished. Try again, or run `kairo doctor`."
        )


def _serve(loop: asyncio.AbstractEventLoop) -> None:
    with asyncio.Runner(loop_factory=lambda: loop):  # On leaving, it cancels the calls that are left.
        loop.run_forever()
