"""The one object through which KAIRO gets a ready Ollama server and chat model."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from kairo.connection import Connection, without_login
from kairo.errors import InvalidInputError, KairoError, ModelUnavailableError, StorageError
from kairo.models.ollama import address, vetting
from kairo.models.ollama.client import Description
from kairo.models.ollama.fetching import PullError, fetch
from kairo.models.ollama.names import (
    DEFAULT_MODEL,
    FALLBACK_MODEL,
    Choice,
    ModelName,
    first_choice,
    remember,
    text_of,
    wanted,
)
from kairo.models.ollama.progress import Progress, SetupState, Task, one_line
from kairo.models.ollama.server import Server, Servers
from kairo.settings import Settings

_log = logging.getLogger(__name__)

# A download notices within one chunk that it should stop. Closing does not wait for one that is stuck.
_CLOSE_SECONDS = 2


@dataclass(frozen=True)
class Endpoint:
    """Where to send a chat. The URL can change when KAIRO restarts its own server."""

    url: str
    model: str

    def __repr__(self) -> str:
        return f"Endpoint(url={without_login(self.url)!r}, model={self.model!r})"


@dataclass(frozen=True)
class Ready:
    server: Server
    model: str
    description: Description
    is_remote: bool


class _SupersededError(KairoError):
    """Another model was chosen while this one was being set up."""


class Ollama:
    """Safe to share between threads. `default_url` is where a running Ollama is looked for."""

    def __init__(self, settings: Settings, *, default_url: str | None = None) -> None:
        self.on_progress: Callable[[SetupState], None] | None = None
        self._settings = settings
        self._servers = Servers(settings, default_url or address.DEFAULT_URL)
        self._choice = first_choice(settings)
        self._progress = Progress(SetupState(model=_title(self._choice)), self._tell)
        self._closed = threading.Event()
        self._server: Server | None = None
        self._ready: Ready | None = None
        self._thread: threading.Thread | None = None
        # The first two are held for as long as the work takes, the last only for a moment.
        self._setting_up = threading.Lock()
        self._connecting = threading.Lock()
        self._changing = threading.RLock()

    @property
    def elsewhere(self) -> str | None:
        """The host to which messages go, unless that is this computer."""
        with suppress(ModelUnavailableError):
            if host := Connection(address.url_of(self._settings.ollama_host or "")).elsewhere:
                return host
        ready = self._ready
        return "ollama.com" if ready and ready.is_remote else None

    def ensure(self) -> Endpoint:
        """Block until the server and the chat model are ready. After a failure, a later call tries again."""
        ready = self.ready()
        return Endpoint(ready.server.client.connection.url, ready.model)

    def ready(self) -> Ready:
        """`ensure`, with all that a chat call needs to know."""
        if ready := self._ready:
            return ready
        with self._setting_up:
            try:
                while (ready := self._ready) is None:
                    self._progress.update(running=True, error=None, steps=())
                    with suppress(_SupersededError), self._worded():
                        self._set_up(self._choice)
            except BaseException as error:
                worded = isinstance(error, KairoError)
                line = str(error) if worded else f"Set-up stopped ({one_line(repr(error))})."
                self._progress.update(ready=False, running=False, error=line)
                raise
            return ready

    def start(self) -> None:
        """Run `ensure` in the background, unless it is running or has succeeded."""
        with self._changing:
            if self._ready or self.state().running or self._closed.is_set():
                return
            self._progress.update(running=True, error=None)
            self._thread = threading.Thread(target=self._ensure_quietly, name="kairo-setup", daemon=True)
            self._thread.start()

    def state(self) -> SetupState:
        return self._progress.state

    def server_url(self) -> str:
        with self._worded():
            return self._connect(Task(self._progress, self._check_open)).client.connection.url

    def ensure_model(self, name: str) -> None:
        """Get a model other than the chat model, such as an embedder."""
        task = Task(self._progress, self._check_open)
        with self._worded():
            self._provide(self._allowed(name), self._connect(task), task)

    def invalidate(self) -> None:
        """Make the next `ensure` look at the server and the model again."""
        with self._changing:
            self._server = self._ready = None

    def health(self) -> str | None:
        """None when a chat could be sent now, else what is wrong. Starts and installs nothing."""
        try:
            if server := self._servers.running():
                vetting.ready_model(self._choice, server.client, self._settings)
                return None
            problem = "Ollama is not running. Send a message or run `kairo`, and KAIRO will start it."
        except KairoError as error:
            problem = str(error)
        # So that the next message, or Retry, repairs it.
        self.invalidate()
        return problem

    def models(self) -> list[str]:
        """The installed models that can chat, named as `choose` takes them. Starts no server."""
        server = self._servers.running()
        if server is None:
            return []
        local = [
            model.name
            for model in server.client.installed().values()
            if self._settings.allow_cloud or not model.is_remote
        ]
        return sorted(
            (text_of(name) for name in local if server.client.describe(name).can_chat), key=str.lower
        )

    def choose(self, name: str) -> None:
        """Switch the chat model and remember it. One that is missing is fetched by the next `ensure`."""
        choice = Choice(self._allowed(name).text)
        with self._changing:
            remember(self._settings.home, choice)
            if choice == self._choice:
                return
            self._choice, self._ready = choice, None
            self._progress.update(ready=False, error=None, notice=None, model=choice.model)
            if self._thread:
                self.start()

    def close(self) -> None:
        """Stop any download, and the server if KAIRO started it and no other KAIRO is using it."""
        with self._changing:
            self._closed.set()
            self.invalidate()
        if self._thread and self._thread is not threading.current_thread():
            self._thread.join(_CLOSE_SECONDS)
        self._servers.release()

    def _set_up(self, choice: Choice | None) -> None:
        def check() -> None:
            self._check_open()
            if self._choice is not choice:
                raise _SupersededError

        task = Task(self._progress, check, on_work=lambda: self._progress.update(ready=False))
        if choice:
            # A mistyped name should not cost the installation of a server.
            self._allowed(choice.model)
        try:
            server = self._connect(task)
            model, fell_back = self._chat_model(choice, server, task)
            description = server.client.describe(model.in_ollama)
            vetting.require_chat(model, description)
            found = server.client.installed().get(model.key)
        except KairoError:
            self.invalidate()
            check()
            raise
        with self._changing:
            check()
            if fell_back:
                self._choice = Choice(model.text, fallback=True)
                # Unsaved, it costs one more failed pull at the next start.
                with suppress(StorageError):
                    remember(self._settings.home, self._choice)
            self._ready = Ready(server, model.in_ollama, description, bool(found and found.is_remote))
            self._progress.update(ready=True, running=False, error=None, model=model.text)

    def _chat_model(self, choice: Choice | None, server: Server, task: Task) -> tuple[ModelName, bool]:
        """The model to chat with, and whether it stands in for the default."""
        model = self._allowed(wanted(choice, set(server.client.installed())))
        try:
            self._provide(model, server, task)
        except PullError as error:
            if choice:
                raise
            model = ModelName.parse(FALLBACK_MODEL)
            notice = (
                f"{DEFAULT_MODEL} could not be downloaded ({error.reason}), so KAIRO uses the smaller "
                f"{model.text}. To try it again, set KAIRO_MODEL={DEFAULT_MODEL}."
            )
            self._progress.update(notice=notice, model=model.text)
            try:
                self._provide(model, server, task)
            except BaseException:
                # Probably offline: the default deserves another try once the network is back.
                self._progress.update(notice=None, model=_title(self._choice))
                raise
            return model, True
        return model, False

    def _provide(self, model: ModelName, server: Server, task: Task) -> None:
        if (found := server.client.installed().get(model.key)) is None:
            fetch(model, server, self._servers.cache, task)
            found = server.client.installed().get(model.key)
        vetting.require_local(model, found, self._settings)

    def _allowed(self, name: str) -> ModelName:
        return vetting.allowed(name, self._settings)

    def _connect(self, task: Task) -> Server:
        with self._connecting:
            task.check()
            server = self._server = self._server or self._servers.connect(task)
            return server

    def _check_open(self) -> None:
        if self._closed.is_set():
            raise ModelUnavailableError("KAIRO has been closed. Open it again to use the model.")

    @contextmanager
    def _worded(self) -> Iterator[None]:
        try:
            yield
        except ModelUnavailableError:
            self._server = None
            raise
        except InvalidInputError as error:
            raise ModelUnavailableError(str(error)) from error
        except OSError as error:
            raise ModelUnavailableError(
                f"Set-up cannot write to {error.filename or self._settings.cache} ({error.strerror}). "
                "Free some space, or set KAIRO_CACHE to a folder of yours."
            ) from error

    def _ensure_quietly(self) -> None:
        try:
            self.ensure()
        except KairoError:
            pass  # The state carries the message.
        except Exception:
            _log.exception("Set-up failed")

    def _tell(self, state: SetupState) -> None:
        if listener := self.on_progress:
            listener(state)


def _title(choice: Choice | None) -> str:
    return choice.model.removesuffix(":latest") if choice else DEFAULT_MODEL
