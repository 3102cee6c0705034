"""The state of an OpenAI-compatible server, and the choice among its models. KAIRO starts and fetches nothing."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from kairo.connection import Connection
from kairo.errors import InvalidInputError, ModelUnavailableError
from kairo.models import saved
from kairo.models.compatible.client import Client, Listed
from kairo.models.ollama import Endpoint, SetupState
from kairo.models.ollama.progress import Progress, one_line
from kairo.settings import Settings

# Apart from Ollama's choice, which is still there when the user goes back to it.
_CHOICE_FILE = "openai-model.json"


@dataclass(frozen=True)
class Ready:
    connection: Connection
    model: Listed
    window: int | None


class CompatibleServer:
    def __init__(self, settings: Settings) -> None:
        self.on_progress: Callable[[SetupState], None] | None = None
        self._settings = settings
        self._named = settings.model  # unlike a remembered one, it must be there
        self._progress = Progress(SetupState(model=self._named), self._tell)
        self._ready: Ready | None = None
        self._looking = threading.Lock()

    @property
    def elsewhere(self) -> str | None:
        with suppress(ModelUnavailableError):
            return Client.of(self._settings).connection.elsewhere
        return None

    def ensure(self) -> Endpoint:
        ready = self.ready()
        return Endpoint(ready.connection.url, ready.model.name)

    def ready(self) -> Ready:
        with self._looking:
            if ready := self._ready:
                return ready
            try:
                client = Client.of(self._settings)
                model = self._chosen(client.models())
                ready = self._ready = Ready(client.connection, model, client.window(model))
            except ModelUnavailableError as error:
                self._progress.update(ready=False, running=False, error=str(error))
                raise
            other = self._named not in (None, model.name)
            notice = f"The server has only {model.name}, so KAIRO_MODEL is not used." if other else None
            self._progress.update(ready=True, running=False, error=None, model=model.name, notice=notice)
            return ready

    def start(self) -> None:
        if not (self._ready or self.state().running):
            self._progress.update(running=True, error=None)
            threading.Thread(target=self.health, name="kairo-setup", daemon=True).start()

    def state(self) -> SetupState:
        return self._progress.state

    def invalidate(self) -> None:
        self._ready = None

    def health(self) -> str | None:
        """None when a chat could be sent now, else what is wrong."""
        self.invalidate()
        try:
            self.ready()
        except ModelUnavailableError as error:
            return str(error)
        return None

    def models(self) -> list[str]:
        return sorted((model.name for model in Client.of(self._settings).models()), key=str.lower)

    def choose(self, name: str) -> None:
        name, offered = name.strip(), self.models()
        if name not in offered:
            raise InvalidInputError(_no_such(name, offered))
        saved.save(self._settings.home / _CHOICE_FILE, {"model": name}, "The choice of model")
        self._named = None
        self.health()

    def _chosen(self, models: list[Listed]) -> Listed:
        if not models:
            raise ModelUnavailableError("The model server has no chat model. Load one in it, then try again.")
        wanted = self._named or saved.load(self._settings.home / _CHOICE_FILE).get("model")
        if found := next((model for model in models if model.name == wanted), None):
            return found
        # llama-server answers to any name with the one model that it was started on.
        if self._named and [model.owner for model in models] != ["llamacpp"]:
            raise ModelUnavailableError(_no_such(self._named, [model.name for model in models]))
        return models[0]

    def _tell(self, state: SetupState) -> None:
        if listener := self.on_progress:
            listener(state)


def _no_such(name: str, offered: list[str]) -> str:
    return (
        f"The model server has no model {one_line(name, 100)}. Choose one of: {one_line(', '.join(offered))}."
    )
