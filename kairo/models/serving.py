"""What KAIRO asks of a chat model's server, be it Ollama or one that speaks OpenAI's protocol."""

from collections.abc import AsyncGenerator, Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from kairo.connection import Connection
from kairo.models.ollama import Endpoint, SetupState

if TYPE_CHECKING:
    from langchain_core.prompts import ChatPromptTemplate


class ModelServer(Protocol):
    """`kairo.server`: the state of the chat model, and the choice of one."""

    on_progress: Callable[[SetupState], None] | None

    @property
    def elsewhere(self) -> str | None:
        """The host to which messages go, unless that is this computer."""

    def ensure(self) -> Endpoint: ...

    def start(self) -> None: ...

    def state(self) -> SetupState: ...

    def health(self) -> str | None: ...

    def models(self) -> list[str]: ...

    def choose(self, name: str) -> None: ...


@dataclass(frozen=True)
class Served:
    """The chat model, as its server has it at this moment."""

    connection: Connection
    model: str
    window: int  # tokens
    loaded: bool = True  # if not, the server has no prompt cached
    reasons: bool = False  # whatever it is told, as far as its name or its server says
    separates: bool = False  # reasoning is sure to arrive apart from the answer
    options: Mapping[str, Any] = field(default_factory=dict)  # what only this kind of server understands


@dataclass(frozen=True)
class Request:
    prompt: "ChatPromptTemplate"
    variables: dict[str, Any]
    max_tokens: int  # of reasoning and answer together
    temperature: float
    schema: Mapping[str, Any] | None
    reasons: bool


@dataclass(frozen=True)
class Timing:
    """How long the prompt took to read."""

    tokens: int
    seconds: float
    cached: int | None = None  # how many of them cost nothing, if the server says


@dataclass(frozen=True)
class Chunk:
    text: str = ""
    reasoning: str = ""
    ending: str | None = None  # "stop" when the answer is whole
    timing: Timing | None = None


class RefusalError(Exception):
    """The server answered with an error. `status` is not HTTP's when that came in mid-stream."""

    def __init__(self, status: int, detail: object) -> None:
        super().__init__(status)  # The detail may quote a secret, and a traceback shows the arguments.
        self.status, self.detail = status, detail


class Backend(Protocol):
    """The calls of a chat."""

    name: str  # begins a sentence
    fix_when_down: str
    fix_when_missing: str
    key_variable: str

    def served(self) -> Served:
        """Blocks until the model is set up."""

    def chunks(self, served: Served, request: Request) -> AsyncGenerator[Chunk, None]:
        """A failure is a ConnectionError, a TimeoutError or a RefusalError, unless the stream just broke."""

    def invalidate(self) -> None: ...
