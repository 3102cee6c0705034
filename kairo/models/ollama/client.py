"""The part of Ollama's HTTP interface that set-up and the embedder use."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from typing import TYPE_CHECKING, Any

from kairo.connection import Connection, without_login
from kairo.errors import ModelUnavailableError
from kairo.models.ollama.names import QUANTIZATION, key_of
from kairo.models.ollama.progress import one_line
from kairo.models.ollama.templates import ChatFormat

if TYPE_CHECKING:
    import httpx

# A live server answers /api/version in milliseconds, even while it writes a reply.
_PROBE_SECONDS = 3.0
_ANSWER_SECONDS = 20.0
# Ollama is silent while it checks or converts gigabytes on a slow disk.
_PULL_SILENCE_SECONDS = 300.0
_CREATE_SILENCE_SECONDS = 3600.0
_FIRST_WITHOUT_CONVERTER = (0, 30)


class RefusedError(ModelUnavailableError):
    """Ollama answered with an error, and `reason` is its wording."""

    def __init__(self, url: str, reason: str, status: int | None = None) -> None:
        self.reason = one_line(reason)
        self.is_about_access = status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
        fix = (
            "Check OLLAMA_API_KEY, or the password in OLLAMA_HOST."
            if self.is_about_access
            else "Check that OLLAMA_HOST names a working Ollama."
        )
        super().__init__(f"The server at {without_login(url)} refused a request ({self.reason}). {fix}")


@dataclass(frozen=True)
class Installed:
    name: str
    is_remote: bool


@dataclass(frozen=True)
class Description:
    """What a server says of a model. Older servers and gateways say nothing."""

    can_chat: bool = True
    can_think: bool = False
    family: str = ""
    longest_window: int | None = None
    recipe: str = ""  # its template and its Modelfile


@dataclass(frozen=True)
class Client:
    connection: Connection
    fix: str = "Start it with `ollama serve`, or correct or unset OLLAMA_HOST, then try again."

    def version(self) -> str:
        with self._request("GET", "version", _PROBE_SECONDS) as response:
            return str(json.loads(response.read())["version"])

    def converts(self) -> bool:
        """Whether it makes a model from safetensors."""
        return tuple(map(int, re.findall(r"\d+", self.version())[:2])) < _FIRST_WITHOUT_CONVERTER

    def answers(self) -> bool:
        try:
            self.version()
        except ModelUnavailableError:
            return False
        return True

    def installed(self) -> dict[str, Installed]:
        """The server's models, by `key_of` their names."""
        with self._request("GET", "tags", _ANSWER_SECONDS) as response:
            models = [
                Installed(entry.get("name") or entry["model"], bool(entry.get("remote_host")))
                for entry in json.loads(response.read())["models"] or []
            ]
            return {key_of(model.name): model for model in models}

    def describe(self, name: str) -> Description:
        try:
            with self._request("POST", "show", _ANSWER_SECONDS, json={"model": name}) as response:
                shown = json.loads(response.read())
                capabilities, facts = (
                    shown.get("capabilities") or ["completion"],
                    shown.get("model_info") or {},
                )
                windows = [int(value) for key, value in facts.items() if key.endswith(".context_length")]
                return Description(
                    can_chat="completion" in capabilities,
                    can_think="thinking" in capabilities,
                    family=(shown.get("details") or {}).get("family")
                    or facts.get("general.architecture", ""),
                    longest_window=max(windows, default=None),
                    recipe=f"{shown.get('template', '')}\n{shown.get('modelfile', '')}",
                )
        except RefusedError:
            return Description()

    def loaded_window(self, name: str) -> int | None:
        """None when the model is not in memory, and 0 when the server does not say with which window."""
        with self._request("GET", "ps", _PROBE_SECONDS) as response:
            for entry in json.loads(response.read())["models"] or []:
                if key_of(entry.get("name") or entry["model"]) == key_of(name):
                    return int(entry.get("context_length") or 0)
        return None

    def embed(self, name: str, texts: list[str], seconds: float) -> list[list[float]]:
        body = {"model": name, "input": texts, "truncate": True}
        with self._request("POST", "embed", seconds, json=body) as response:
            return list(json.loads(response.read())["embeddings"])

    def pull(self, name: str) -> Iterator[dict[str, Any]]:
        return self._events("pull", {"model": name}, _PULL_SILENCE_SECONDS)

    def create(
        self, name: str, digests: dict[str, str], chat_format: ChatFormat | None, *, quantize: bool
    ) -> Iterator[dict[str, Any]]:
        """From blobs that were sent: `digests` has the SHA-256 of each file by name."""
        files = {file: f"sha256:{digest}" for file, digest in digests.items()}
        recipe: dict[str, Any] = {"model": name, "files": files}
        if chat_format:
            recipe |= {"template": chat_format.template, "parameters": {"stop": chat_format.stop}}
        if quantize:
            recipe["quantize"] = QUANTIZATION
        return self._events("create", recipe, _CREATE_SILENCE_SECONDS)

    def has_blob(self, sha256: str) -> bool:
        try:
            with self._request("HEAD", f"blobs/sha256:{sha256}", _ANSWER_SECONDS):
                return True
        except RefusedError:
            return False

    def send_blob(self, sha256: str, size: int, chunks: Iterable[bytes]) -> None:
        path, headers = f"blobs/sha256:{sha256}", {"Content-Length": str(size)}
        with self._request("POST", path, _PULL_SILENCE_SECONDS, content=chunks, headers=headers):
            pass

    def _events(self, path: str, body: dict[str, Any], silence: float) -> Iterator[dict[str, Any]]:
        with self._request("POST", path, silence, json=body) as response:
            for line in filter(None, response.iter_lines()):
                event = json.loads(line)
                if event.get("error"):
                    raise self._refusal(event["error"])
                if event.get("status") == "success":
                    return
                yield event
        raise self._refusal("it stopped before the end")

    @contextmanager
    def _request(self, method: str, path: str, seconds: float, **content: Any) -> Iterator["httpx.Response"]:
        import httpx

        where = self.connection.address
        try:
            with (
                httpx.Client(**self.connection.options(seconds, _PROBE_SECONDS)) as client,
                client.stream(method, f"{where}/api/{path}", **content) as response,
            ):
                if not response.is_success:
                    raise self._refusal(_reason(response), response.status_code)
                yield response
        except httpx.ReadTimeout as error:
            raise ModelUnavailableError(
                f"Ollama at {where} did not answer in time. Restart it, then try again."
            ) from error
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            cause = " (its certificate is not trusted)" if "CERTIFICATE" in str(error) else ""
            raise ModelUnavailableError(f"Ollama is not answering at {where}{cause}. {self.fix}") from error
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise self._refusal("its answer is not in Ollama's format") from error

    def _refusal(self, reason: object, status: int | None = None) -> RefusedError:
        return RefusedError(self.connection.address, self.connection.discreet(reason), status)


def _reason(response: "httpx.Response") -> str:
    try:
        return str(json.loads(response.read())["error"])
    except (ValueError, LookupError, TypeError):
        return f"HTTP {response.status_code}"
