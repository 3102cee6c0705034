"""Which models an OpenAI-compatible server has, and with which window."""

from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

from kairo.connection import Connection, without_login
from kairo.errors import ModelUnavailableError
from kairo.settings import Settings

FIX_WHEN_DOWN = "Start it, or correct or unset KAIRO_OPENAI_URL, then try again."
_ANSWER_SECONDS = 10
_CONNECT_SECONDS = 3


@dataclass(frozen=True)
class Listed:
    name: str
    owner: str  # llama.cpp and vLLM put their own name here
    window: int | None


@dataclass(frozen=True)
class Client:
    connection: Connection

    @classmethod
    def of(cls, settings: Settings) -> "Client":
        """People paste the address with or without its scheme, its "/v1" and the route."""
        text = (settings.openai_url or "").strip("\"' ")
        url = (text if "://" in text else f"http://{text}").rstrip("/").removesuffix("/chat/completions")
        with suppress(ValueError):
            parts = urlsplit(without_login(url))
            if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable():
                return cls(Connection(url if parts.path else f"{url}/v1", settings.openai_key))
        raise ModelUnavailableError(
            f"KAIRO_OPENAI_URL is not an address: {without_login(text)!r}. "
            "Use one such as http://127.0.0.1:8080/v1, or unset it."
        )

    def models(self) -> list[Listed]:
        """Those that may chat. The protocol does not say, so embedders are known by name."""
        try:
            return [
                Listed(entry["id"], str(entry.get("owned_by")), _window_in(entry))
                for entry in self._get(f"{self.connection.address}/models")["data"]
                if "embed" not in entry["id"].lower()
            ]
        except (LookupError, TypeError, AttributeError) as error:
            raise self._not_compatible("its list of models is not in OpenAI's format") from error

    def window(self, model: Listed) -> int | None:
        """The one that the model is loaded with. The protocol has no word for it, so each server has its own."""
        root = self.connection.address.removesuffix("/v1")
        unknown = suppress(ModelUnavailableError, LookupError, TypeError, ValueError)
        if model.window:
            return model.window
        with unknown:  # llama.cpp
            return int(self._get(f"{root}/props")["default_generation_settings"]["n_ctx"]) or None
        with unknown:  # LM Studio
            listed = {entry["id"]: entry for entry in self._get(f"{root}/api/v0/models")["data"]}
            return int(listed[model.name]["loaded_context_length"]) or None
        return None

    def _get(self, url: str) -> Any:
        import httpx

        server = f"The model server at {self.connection.address}"
        try:
            with httpx.Client(**self.connection.options(_ANSWER_SECONDS, _CONNECT_SECONDS)) as client:
                response = client.get(url)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            cause = " (its certificate is not trusted)" if "CERTIFICATE" in str(error) else ""
            raise ModelUnavailableError(f"{server} is not answering{cause}. {FIX_WHEN_DOWN}") from error
        if response.status_code in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            raise ModelUnavailableError(f"{server} did not let KAIRO in. Set KAIRO_OPENAI_KEY to its key.")
        if response.status_code == HTTPStatus.SERVICE_UNAVAILABLE:
            raise ModelUnavailableError(f"{server} is still loading its model. Try again in a moment.")
        if not response.is_success:
            raise self._not_compatible(f"HTTP {response.status_code}")
        try:
            return response.json()
        except ValueError as error:
            raise self._not_compatible("its answer is not JSON") from error

    def _not_compatible(self, sign: str) -> ModelUnavailableError:
        return ModelUnavailableError(
            f"{self.connection.address} is not an OpenAI-compatible server ({sign}). "
            "Check KAIRO_OPENAI_URL, which as a rule ends in /v1."
        )


def _window_in(entry: dict[str, Any]) -> int | None:
    """vLLM's, or a recent llama.cpp's."""
    window = entry.get("max_model_len") or (entry.get("meta") or {}).get("n_ctx")
    return window if isinstance(window, int) and window > 0 else None
