"""The part of Ollama's HTTP interface that set-up and the embedder use."""

import functools
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from kairo.errors import ModelUnavailableError
from kairo.models.ollama.address import shown
from kairo.models.ollama.names import QUANTIZATION, key_of
from kairo.models.ollama.progress import one_line
from kairo.models.ollama.templates import ChatFormat

if TYPE_CHECKING:
    import ssl

    import httpx

# A live server answers /api/version in milliseconds, even while it writes a reply.
_PROBE_SECONDS = 3.0
_ANSWER_SECONDS = 20.0
# Ollama is silent while it checks or converts gigabytes on a slow disk.
_PULL_SILENCE_SECONDS = 300.0
_CREATE_SILENCE_SECONDS = 3600.0


class RefusedError(ModelUnavailableError):
    """Ollama answered with an error, and `reason` is its wording."""

    def __init__(self, url: str, reason: str) -> None:
        self.reason = one_line(reason)
        super().__init__(
            f"The server at {shown(url)} refused a request ({self.reason}). "
            "Check that OLLAMA_HOST names a working Ollama."
        )


@dataclass(frozen=True)
class Installed:
    name: str
    is_remote: bool


@dataclass(frozen=True)
class Client:
    url: str
    fix: str = "Start it with `ollama serve`, or correct or unset OLLAMA_HOST, then try again."

    def version(self) -> str:
        with self._request("GET", "version", _PROBE_SECONDS) as response:
            return str(json.loads(response.read())["version"])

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

    def can_chat(self, name: str) -> bool:
        """False only when the server says so: older servers and gateways list no capabilities."""
        try:
            with self._request("POST", "show", _ANSWER_SECONDS, json={"model": name}) as response:
                return "completion" in (json.loads(response.read()).get("capabilities") or ["completion"])
        except RefusedError:
            return True

    def embed(self, name: str, texts: list[str], seconds: float) -> list[list[float]]:
        body = {"model": name, "input": texts, "truncate": True}
        with self._request("POST", "embed", seconds, json=body) as response:
            return list(json.loads(response.read())["embeddings"])

    def pull(self, name: str) -> Iterator[dict[str, Any]]:
        return self._events("pull", {"model": name}, _PULL_SILENCE_SECONDS)

    def create(self, name: str, digests: dict[str, str], chat_format: ChatFormat) -> Iterator[dict[str, Any]]:
        """From blobs that were sent: `digests` has the SHA-256 of each file by name."""
        recipe = {
            "model": name,
            "files": {file: f"sha256:{digest}" for file, digest in digests.items()},
            "template": chat_format.template,
            "parameters": {"stop": chat_format.stop},
            "quantize": QUANTIZATION,
        }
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
                    raise RefusedError(self.url, event["error"])
                if event.get("status") == "success":
                    return
                yield event
        raise RefusedError(self.url, "it stopped before the end")

    @contextmanager
    def _request(self, method: str, path: str, seconds: float, **content: Any) -> Iterator["httpx.Response"]:
        import httpx

        where = shown(self.url)
        try:
            with (
                httpx.Client(**http_options(seconds)) as client,
                client.stream(method, f"{self.url}/api/{path}", **content) as response,
            ):
                if not response.is_success:
                    raise RefusedError(self.url, _reason(response))
                yield response
        except httpx.ReadTimeout as error:
            raise ModelUnavailableError(
                f"Ollama at {where} did not answer in time. Restart it, then try again."
            ) from error
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            cause = " (its certificate is not trusted)" if "CERTIFICATE" in str(error) else ""
            raise ModelUnavailableError(f"Ollama is not answering at {where}{cause}. {self.fix}") from error
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise RefusedError(self.url, "its answer is not in Ollama's format") from error


def http_options(seconds: float, connect: float = _PROBE_SECONDS) -> dict[str, Any]:
    """For every httpx client that talks to Ollama."""
    import httpx

    # With trust_env, HTTP_PROXY would capture even a loopback call.
    return {"timeout": httpx.Timeout(seconds, connect=connect), "verify": _certificates(), "trust_env": False}


def _reason(response: "httpx.Response") -> str:
    try:
        return str(json.loads(response.read())["error"])
    except (ValueError, LookupError, TypeError):
        return f"HTTP {response.status_code}"


@functools.cache
def _certificates() -> "ssl.SSLContext":
    import httpx

    # Loading them takes longer than a loopback call, and httpx would do it for each client.
    return httpx.create_ssl_context()
