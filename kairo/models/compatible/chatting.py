"""Chat calls to an OpenAI-compatible server, through langchain-openai."""

import time
from collections.abc import AsyncGenerator, Mapping
from typing import Any

from kairo.imports import LANGCHAIN
from kairo.models.compatible.client import FIX_WHEN_DOWN
from kairo.models.compatible.server import CompatibleServer
from kairo.models.serving import Chunk, RefusalError, Request, Served, Timing
from kairo.models.thinking import is_named_as_reasoning
from kairo.settings import Settings

# For a server that does not say. It is LM Studio's default, and we cannot ask for more.
_UNKNOWN_WINDOW = 4096
_CONNECT_SECONDS = 5
# These pass switches to the model's template. Other servers may refuse a field that they do not know.
_TAKE_SWITCHES = ("llamacpp", "vllm")


class CompatibleBackend:
    name = "The model server"
    fix_when_down = FIX_WHEN_DOWN
    fix_when_missing = "Load it there, or set KAIRO_MODEL to another."
    key_variable = "KAIRO_OPENAI_KEY"

    def __init__(self, settings: Settings, server: CompatibleServer) -> None:
        self._settings = settings
        self._server = server

    def invalidate(self) -> None:
        self._server.invalidate()

    def served(self) -> Served:
        ready, wanted = self._server.ready(), self._settings.context_tokens
        if self._settings.window_is_automatic:
            window = ready.window or _UNKNOWN_WINDOW
        else:
            window = min(wanted, ready.window or wanted)
        switches = {"enable_thinking": False, "reasoning_effort": "low"}
        options = {"chat_template_kwargs": switches} if ready.model.owner in _TAKE_SWITCHES else {}
        name = ready.model.name
        return Served(ready.connection, name, window, reasons=is_named_as_reasoning(name), options=options)

    async def chunks(self, served: Served, request: Request) -> AsyncGenerator[Chunk, None]:
        import openai

        with LANGCHAIN:
            from kairo.models.compatible.chat_model import chat_model

        http = served.connection.options(self._settings.timeout, _CONNECT_SECONDS)
        try:
            async with openai.DefaultAsyncHttpxClient(**http) as client:
                chain = request.prompt | chat_model(served, request, client)
                began, waited = time.monotonic(), 0.0
                async for chunk in chain.astream(request.variables):
                    text, said = chunk.text, chunk.additional_kwargs
                    if not waited and (text or said.get("reasoning")):
                        waited = time.monotonic() - began
                    ending = chunk.response_metadata.get("finish_reason")
                    yield Chunk(text, said.get("reasoning", ""), ending, _timing(said, waited))
        except openai.APIStatusError as error:
            raise RefusalError(error.status_code, _words_of(error.body) or error.message) from None
        except openai.APIConnectionError as error:
            raise _unanswered(error.__cause__) from error
        except openai.APIError as error:
            raise RefusalError(-1, _words_of(error.body) or error.message) from None
        except Exception as error:
            if "Timeout" in type(error).__name__:
                raise TimeoutError from error
            raise


def _unanswered(cause: BaseException | None) -> Exception:
    """By name, since the openai package has changed its HTTP library, and so these errors, between versions."""
    while cause and not type(cause).__module__.startswith("httpx"):
        cause = cause.__cause__
    kind = type(cause).__name__
    return ConnectionError() if "Connect" in kind else TimeoutError() if "Timeout" in kind else EOFError()


def _words_of(body: object) -> object:
    return (body.get("message") or body.get("detail")) if isinstance(body, Mapping) else body


def _timing(said: Mapping[str, Any], waited: float) -> Timing | None:
    """llama.cpp gives its own. For the others, the wait for the first token is the nearest thing."""
    match said:
        case {"timings": {"prompt_n": int(tokens), "prompt_ms": int() | float() as milliseconds}}:
            return Timing(tokens, milliseconds / 1000, cached=0)
        case {
            "usage": {"prompt_tokens": int(tokens), "prompt_tokens_details": {"cached_tokens": int(cached)}}
        }:
            return Timing(tokens, waited, cached)
        case {"usage": {"prompt_tokens": int(tokens)}}:
            return Timing(tokens, waited, cached=None)
    return None
