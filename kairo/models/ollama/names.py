"""Model names: as the user writes them, as Ollama knows them, and the one that is remembered."""

import hashlib
import re
from dataclasses import asdict, dataclass
from pathlib import Path

from kairo.errors import InvalidInputError
from kairo.models import saved
from kairo.settings import Settings

DEFAULT_MODEL = "qwen3:4b-instruct"
FALLBACK_MODEL = "hf:HuggingFaceTB/SmolLM2-1.7B-Instruct"
QUANTIZATION = "q8_0"

_PART = r"\w[\w.-]{0,95}"
_HUB_NAME = re.compile(rf"hf:({_PART}/{_PART})", re.ASCII | re.IGNORECASE)
_OLLAMA_NAME = re.compile(rf"({_PART}(:\d{{1,5}})?/)?({_PART}/)?{_PART}(:{_PART})?", re.ASCII)
# Hugging Face allows no double hyphen in a name, so it can stand for the slash.
_IMPORTED = re.compile(rf"kairo/(.+)--(.+):{QUANTIZATION}")
_LONGEST_OLLAMA_PART = 80
_CHOICE_FILE = "model.json"


@dataclass(frozen=True)
class ModelName:
    text: str
    in_ollama: str
    repo: str | None = None

    @classmethod
    def parse(cls, name: str) -> "ModelName":
        text = name.strip()
        if (hub := _HUB_NAME.fullmatch(text)) and "--" not in text and ".." not in text:
            local = hub[1].replace("/", "--")
            if len(local) > _LONGEST_OLLAMA_PART:
                local = hashlib.sha256(local.lower().encode()).hexdigest()[:16]
            return cls(f"hf:{hub[1]}", f"kairo/{local}:{QUANTIZATION}", hub[1])
        if _OLLAMA_NAME.fullmatch(text) and not text.lower().startswith("hf:"):
            return cls(text.removesuffix(":latest"), text)
        raise InvalidInputError(
            f"{text[:100]!r} is not a model name. Use an Ollama name such as {DEFAULT_MODEL}, "
            "or hf:<owner>/<repo>."
        )

    @property
    def key(self) -> str:
        return key_of(self.in_ollama)

    @property
    def is_cloud(self) -> bool:
        return bool(re.search(r":([\w.-]*-)?cloud$", self.key))


def key_of(ollama_name: str) -> str:
    """Equal for the names that Ollama takes for one model."""
    name = ollama_name.lower().removeprefix("registry.ollama.ai/").removeprefix("library/")
    return name.removesuffix(":latest")


def text_of(ollama_name: str) -> str:
    """What the user would write for a model that Ollama lists."""
    imported = _IMPORTED.fullmatch(ollama_name)
    return f"hf:{imported[1]}/{imported[2]}" if imported else ollama_name.removesuffix(":latest")


@dataclass(frozen=True)
class Choice:
    model: str
    fallback: bool = False


def first_choice(settings: Settings) -> Choice | None:
    return Choice(settings.model) if settings.model else _remembered(settings.home)


def wanted(choice: Choice | None, installed_keys: set[str]) -> str:
    """The fallback gives way as soon as the default is installed."""
    if choice is None or (choice.fallback and key_of(DEFAULT_MODEL) in installed_keys):
        return DEFAULT_MODEL
    return choice.model


def _remembered(home: Path) -> Choice | None:
    """The saved choice. A damaged file counts as none, since set-up can choose again."""
    choice = saved.load(home / _CHOICE_FILE)
    try:
        return Choice(ModelName.parse(choice["model"]).text, choice.get("fallback") is True)
    except (KeyError, AttributeError, InvalidInputError):
        return None


def remember(home: Path, choice: Choice) -> None:
    saved.save(home / _CHOICE_FILE, asdict(choice), "The choice of model")
