"""Chat calls to Ollama, through langchain-ollama, with the options that disturb its other users least."""

import re
from collections.abc import AsyncGenerator, Mapping
from typing import Any

from kairo.errors import ModelUnavailableError
from kairo.imports import LANGCHAIN
from kairo.models.ollama.client import Description
from kairo.models.ollama.manager import Ollama
from kairo.models.serving import Chunk, RefusalError, Request, Served, Timing
from kairo.models.thinking import is_named_as_reasoning
from kairo.settings import LEAST_WINDOW, Settings

KEEP_ALIVE = "2h"
# Ollama notices a cancelled call only between batches of the prompt. Its default of 512 tokens is ten seconds
# on two cores. Another size reloads the model, so only a server that KAIRO started is sent this.
PROMPT_BATCH = 128
_CONNECT_SECONDS = 5
# In a template or a Modelfile, the ways of switching reasoning off.
_SWITCH = re.compile(r"\.Think\b|enable_thinking|<think>\s*</think>|^RENDERER (?!.*think)", re.MULTILINE)


class OllamaBackend:
    name = "Ollama"
    fix_when_missing = "Try again to fetch it, or set KAIRO_MODEL to another."
    key_variable = "OLLAMA_API_KEY"

    def __init__(self, settings: Settings, ollama: Ollama) -> None:
        self.fix_when_down = (
            "Start it with `ollama serve`, then try again."
            if settings.ollama_host
            else "Try again, and KAIRO will start it."
        )
        self._settings = settings
        self._ollama = ollama

    def invalidate(self) -> None:
        self._ollama.invalidate()

    def served(self) -> Served:
        ready = self._ollama.ready()
        client, about = ready.server.client, ready.description
        try:
            loaded = client.loaded_window(ready.model)
        except ModelUnavailableError:
            loaded = None  # A gateway may not tell, and the chat call names any real fault.
        reasons = _always_reasons(ready.model, about)
        window = self._settings.context_tokens
        if self._settings.window_is_automatic:
            # Any other window than the loaded one reloads the model. Reasoning needs room of its own.
            least = LEAST_WINDOW * (2 if reasons else 1)
            window = loaded if loaded and loaded >= least else min(window, about.longest_window or window)
        options = {
            "think": "low" if _takes_a_level(ready.model, about) else about.can_think,
            "runner": {"num_ctx": window}
            | ({"num_batch": PROMPT_BATCH} if ready.server.started_here else {}),
        }
        return Served(
            client.connection, ready.model, window, loaded is not None, reasons, about.can_think, options
        )

    async def chunks(self, served: Served, request: Request) -> AsyncGenerator[Chunk, None]:
        import httpx
        from ollama import ResponseError

        try:
            async for chunk in (request.prompt | self._client(served, request)).astream(request.variables):
                about = chunk.response_metadata
                reasoning = chunk.additional_kwargs.get("reasoning_content", "")
                yield Chunk(chunk.text, reasoning, about.get("done_reason"), _timing(about))
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise ConnectionError from error
        except httpx.TimeoutException as error:
            raise TimeoutError from error
        except ResponseError as error:
            raise RefusalError(error.status_code, error.error) from None

    def _client(self, served: Served, request: Request) -> Any:
        """It keeps no connection after its call, and so needs no closing."""
        import httpx

        with LANGCHAIN:
            from langchain_ollama import ChatOllama

        options = {"num_predict": request.max_tokens, "temperature": request.temperature}
        http = served.connection.options(self._settings.timeout, _CONNECT_SECONDS)
        return ChatOllama(
            base_url=served.connection.address,
            model=served.model,
            # Told not to, a model that reasons anyway has its reasoning passed off as the answer.
            reasoning=request.reasons and served.options["think"],
            keep_alive=KEEP_ALIVE,
            client_kwargs={**http, "limits": httpx.Limits(max_keepalive_connections=0)},
        ).bind(options=served.options["runner"] | options, format=request.schema)


def _always_reasons(model: str, about: Description) -> bool:
    if about.can_think:
        return _takes_a_level(model, about) or not _SWITCH.search(about.recipe)
    return is_named_as_reasoning(model)


def _takes_a_level(model: str, about: Description) -> bool:
    return about.can_think and (about.family in ("gptoss", "gpt-oss") or "gpt-oss" in model)


def _timing(about: Mapping[str, Any]) -> Timing | None:
    tokens, nanoseconds = about.get("prompt_eval_count"), about.get("prompt_eval_duration")
    if not tokens or not nanoseconds:
        return None
    return Timing(tokens, nanoseconds / 1e9, about.get("prompt_eval_cached_count"))
