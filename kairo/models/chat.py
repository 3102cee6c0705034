"""The chat model: calls that can be stopped at any moment, with reasoning kept apart from the answer."""

import asyncio
import math
import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import aclosing, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from kairo.connection import without_login
from kairo.errors import CancelledError, UnusableOutputError
from kairo.imports import LANGCHAIN
from kairo.models.call import Call, ReasoningFoundError
from kairo.models.failures import explained
from kairo.models.pace import Capacity, Pace
from kairo.models.serving import Backend, Request, Served
from kairo.models.thinking import ThinkingFilter
from kairo.settings import Settings

if TYPE_CHECKING:
    from langchain_core.prompts import ChatPromptTemplate

# Below this, reasoning models go round in circles. It is what Qwen and DeepSeek advise.
REASONING_TEMPERATURE = 0.6
# A call for one token only has the server read a prompt.
READ_ONLY = 1

_pause = ContextVar("pause", default=0.0)

# A prompt's variables, or what makes them from the tokens that the prompt may have.
Variables = Mapping[str, Any] | Callable[[int], Mapping[str, Any]]


@dataclass(frozen=True)
class Completion:
    text: str
    finished: bool  # false when the token limit cut it off


class ChatModel:
    """Replies go first: while one is being written, background calls are cancelled and refused."""

    def __init__(self, settings: Settings, backend: Backend) -> None:
        self.calls = 0  # How many requests were sent. Each one may replace the server's cached prompt.
        self._settings = settings
        self._backend = backend
        self._pace = Pace(settings.home)
        self._guard = threading.Condition()
        self._replies = 0
        self._last_reply = -math.inf
        self._background: set[Call] = set()
        self._running: tuple[asyncio.AbstractEventLoop, threading.Thread] | None = None
        if not settings.allow_tracing:
            # LangChain would otherwise send every prompt to LangSmith whenever these are set.
            for prefix in ("LANGCHAIN", "LANGSMITH"):
                for name in ("TRACING", "TRACING_V2"):
                    os.environ.pop(f"{prefix}_{name}", None)

    @property
    def capacity(self) -> Capacity:
        """As of the last call. It asks the server nothing."""
        return self._pace.capacity

    def stream(
        self,
        prompt: "ChatPromptTemplate",
        variables: Variables,
        *,
        max_tokens: int,
        temperature: float = 0.0,
        schema: Mapping[str, Any] | None = None,
    ) -> Call:
        """`max_tokens` is for the answer. Iterating may raise ReasoningFoundError, but not twice in a row."""

        def start(call: Call) -> Future[bool]:
            served, settings = self._backend.served(), self._settings
            model = (
                f"{without_login(settings.openai_url or settings.ollama_host or '')} {served.model}".strip()
            )
            reasons = served.reasons or self._pace.has_reasoned(model)
            longest = min(settings.reply_tokens, served.window // 2)
            to_reason = min(settings.reasoning_tokens, (served.window - longest) // 2) if reasons else 0
            self._pace.serving(model, served.window - to_reason)
            to_answer = min(max_tokens, served.window // 2)
            request = Request(
                prompt,
                dict(variables(served.window - to_reason - longest) if callable(variables) else variables),
                to_answer if to_answer == READ_ONLY else to_answer + to_reason,
                max(temperature, REASONING_TEMPERATURE) if reasons else temperature,
                schema,
                reasons,
            )
            self.calls += 1
            # Only a cancelled task closes the socket while the server is still reading the prompt.
            pump = self._pump(call, served, request, to_answer)
            return asyncio.run_coroutine_threadsafe(pump, self._event_loop())

        return Call(start)

    def complete(
        self, messages: Sequence[tuple[str, str]], *, max_tokens: int, schema: Mapping[str, Any] | None = None
    ) -> Completion:
        """A background call at temperature 0. `messages` are (role, text); the text is never a template."""
        with LANGCHAIN:
            from langchain_core.prompts import ChatPromptTemplate, MessagesPlaceholder

        prompt = ChatPromptTemplate([MessagesPlaceholder("messages")])
        return self.in_background(
            self.stream(prompt, {"messages": list(messages)}, max_tokens=max_tokens, schema=schema)
        )

    def in_background(self, call: Call) -> Completion:
        with self._guard:
            if self._replies:
                raise CancelledError("A reply is being written. Try again in a moment.")
            if self.quiet_for() < _pause.get():
                raise CancelledError("The chat has not paused yet.")
            self._background.add(call)
        try:
            with suppress(ReasoningFoundError):
                return Completion("".join(call).strip(), call.finished)
            return Completion("".join(call).strip(), call.finished)
        finally:
            with self._guard:
                self._background.discard(call)

    @contextmanager
    def after_a_pause_of(self, seconds: float) -> Iterator[None]:
        """Within it, a background call is refused until the chat has paused for so long."""
        token = _pause.set(seconds)
        try:
            yield
        finally:
            _pause.reset(token)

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

    def _event_loop(self) -> asyncio.AbstractEventLoop:
        with self._guard:
            if self._running is None:
                loop = asyncio.new_event_loop()
                thread = threading.Thread(target=_serve, args=(loop,), name="kairo-model", daemon=True)
                thread.start()
                self._running = loop, thread
            return self._running[0]

    async def _pump(self, call: Call, served: Served, request: Request, to_answer: int) -> bool:
        thinking = ThinkingFilter(begun=request.reasons and not served.separates)
        asked = "".join(message.text for message in request.prompt.format_messages(**request.variables))
        # Someone who asks about the tag may get it in an honest answer.
        watch = not request.reasons and "think>" not in asked
        ending, timing, answered = None, None, 0
        try:
            # The read timeout restarts with each piece; this also ends a stream that trickles for ever.
            async with (
                asyncio.timeout(self._settings.timeout + 2 * request.max_tokens),
                aclosing(self._backend.chunks(served, request)) as chunks,
            ):
                async for chunk in chunks:
                    ending, timing = chunk.ending or ending, chunk.timing or timing
                    thinking.set_aside(chunk.reasoning)
                    piece = thinking.feed(chunk.text)
                    answered += bool(piece)
                    # A piece is a token. The server counts only the sum, and the answer has a limit of its own.
                    if (watch and thinking.has_stray_end) or (request.reasons and answered > to_answer):
                        ending = "length"
                        break
                    call.reasoning = thinking.reasoning
                    call.put(piece)
            if ending is None:
                raise EOFError
        except Exception as error:
            raise explained(error, self._backend, served, self._settings.timeout) from error
        finally:
            self._pace.sent(asked, thinking.answer, timing, loaded=served.loaded)
        whole = ending == "stop"
        call.put(thinking.finish(whole=whole))
        call.reasoning = thinking.reasoning
        if to_answer != READ_ONLY:
            self._judge(request, thinking, whole=whole, strayed=watch and thinking.has_stray_end)
        return whole

    def _judge(self, request: Request, thinking: ThinkingFilter, *, whole: bool, strayed: bool) -> None:
        """Note whether the model reasoned, and raise if that cost it its answer."""
        # langchain-ollama drops reasoning that was not asked for, which leaves tokens spent on nothing.
        spent = not whole and not thinking.answer
        reasoned = strayed or spent or bool(thinking.reasoning)
        self._pace.answered(reasoned=reasoned)
        if reasoned and not whole and not request.reasons:
            raise ReasoningFoundError
        if spent:
            raise UnusableOutputError(
                f"The model reasoned for {request.max_tokens:,} tokens without answering. Try again, raise "
                "KAIRO_REASONING_TOKENS and KAIRO_CONTEXT_TOKENS, or choose a model that does not reason."
            )


def _serve(loop: asyncio.AbstractEventLoop) -> None:
    with asyncio.Runner(loop_factory=lambda: loop):  # On leaving, it cancels the calls that are left.
        loop.run_forever()
