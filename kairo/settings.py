"""KAIRO's settings, read once from the environment."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from kairo.errors import InvalidInputError

DEFAULT_EMBEDDER = "Xenova/all-MiniLM-L6-v2"
DEFAULT_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
LEAST_WINDOW = 2048


class _Automatic(int):
    """A number that the user did not choose."""


@dataclass(frozen=True)
class Settings:
    home: Path
    cache: Path
    model: str | None = None
    ollama_host: str | None = field(default=None, repr=False)
    embedder: str = DEFAULT_EMBEDDER
    reranker: str | None = DEFAULT_RERANKER
    conflict_scorer: bool = True
    chroma_url: str | None = field(default=None, repr=False)
    playbooks: Path | None = None
    context_tokens: int = _Automatic(8192)
    reply_tokens: int = 768
    timeout: int = 180
    host: str = "127.0.0.1"
    port: int = 8501
    allowed_hosts: tuple[str, ...] = ()
    api_origins: tuple[str, ...] = ()
    allow_cloud: bool = False
    allow_tracing: bool = False
    ollama_key: str | None = field(default=None, repr=False)
    openai_url: str | None = field(default=None, repr=False)
    openai_key: str | None = field(default=None, repr=False)
    reasoning_tokens: int = 3072

    @property
    def window_is_automatic(self) -> bool:
        """Whether the window follows the model, so that `context_tokens` is only the most that we ask for."""
        return isinstance(self.context_tokens, _Automatic)

    @classmethod
    def from_env(cls, env: Mapping[str, str] = os.environ) -> "Settings":
        def text(name: str) -> str | None:
            return env.get(name, "").strip() or None

        def folder(name: str) -> Path | None:
            value = text(name)
            return Path(value).expanduser().absolute() if value else None

        def number(name: str, default: int, low: int, high: int) -> int:
            if (value := text(name)) is None:
                return default
            if not value.isdecimal() or not low <= int(value) <= high:
                raise InvalidInputError(f"{name} must be a whole number from {low} to {high}, not {value!r}.")
            return int(value)

        def names(name: str) -> tuple[str, ...]:
            return tuple((text(name) or "").replace(",", " ").split())

        def flag(name: str, default: str = "off") -> bool:
            return (text(name) or default).lower() in {"1", "true", "yes", "on"}

        def key(name: str) -> str | None:
            value = text(name)
            if value and not (value.isascii() and value.isprintable()):
                raise InvalidInputError(f"{name} holds a character that no key has. Paste it again.")
            return value

        reranker = text("KAIRO_RERANKER") or DEFAULT_RERANKER
        context_tokens = number("KAIRO_CONTEXT_TOKENS", cls.context_tokens, LEAST_WINDOW, 262_144)
        return cls(
            home=folder("KAIRO_HOME") or platformdirs.user_data_path("kairo", appauthor=False),
            cache=folder("KAIRO_CACHE") or platformdirs.user_cache_path("kairo", appauthor=False),
            model=text("KAIRO_MODEL"),
            ollama_host=text("OLLAMA_HOST"),
            ollama_key=key("OLLAMA_API_KEY"),
            openai_url=text("KAIRO_OPENAI_URL"),
            openai_key=key("KAIRO_OPENAI_KEY"),
            embedder=text("KAIRO_EMBEDDER") or DEFAULT_EMBEDDER,
            reranker=None if reranker.lower() in {"0", "false", "no", "off"} else reranker,
            conflict_scorer=flag("KAIRO_CONFLICT_SCORER", "on"),
            chroma_url=text("KAIRO_CHROMA_URL"),
            playbooks=folder("KAIRO_PLAYBOOKS"),
            context_tokens=context_tokens,
            reply_tokens=number("KAIRO_REPLY_TOKENS", cls.reply_tokens, 1, context_tokens // 2),
            reasoning_tokens=number("KAIRO_REASONING_TOKENS", cls.reasoning_tokens, 64, 131_072),
            timeout=number("KAIRO_TIMEOUT", cls.timeout, 1, 3600),
            host=text("KAIRO_HOST") or cls.host,
            port=number("KAIRO_PORT", cls.port, 1, 65_535),
            allowed_hosts=names("KAIRO_ALLOWED_HOSTS"),
            api_origins=names("KAIRO_API_ORIGINS"),
            allow_cloud=flag("KAIRO_ALLOW_CLOUD"),
            allow_tracing=flag("KAIRO_ALLOW_TRACING"),
        )
