"""Kairo: a home, its models and its users, wired together."""

import threading
from contextlib import suppress
from types import TracebackType
from typing import TYPE_CHECKING, Self

from kairo.access import Access
from kairo.backups import Backups
from kairo.errors import KairoError, NotFoundError
from kairo.models.chat import ChatModel
from kairo.models.compatible import CompatibleBackend, CompatibleServer
from kairo.models.embedder import Embedder, is_downloaded
from kairo.models.extractor import Extractor, encoders_for
from kairo.models.ollama import Ollama, Step
from kairo.models.ollama.chatting import OllamaBackend
from kairo.models.reranker import Reranker
from kairo.models.scorer import MEGABYTES, Scorer
from kairo.models.serving import Backend, ModelServer
from kairo.settings import Settings
from kairo.storage.chroma import check_url
from kairo.storage.users import Account, Users
from kairo.user import Shared, User
from kairo.worker import Warmer, Worker

if TYPE_CHECKING:
    from kairo.models.doctor import Check


class Kairo:
    def __init__(self, settings: Settings) -> None:
        if settings.chroma_url:
            check_url(settings.chroma_url)
        self.settings = settings
        self.accounts = Users(settings.home)
        self.access = Access(self.accounts)
        self.backups = Backups(settings, self.accounts)
        self.ollama = Ollama(settings)
        self.server: ModelServer = self.ollama
        backend: Backend = OllamaBackend(settings, self.ollama)
        if settings.openai_url:
            self.server = compatible = CompatibleServer(settings)
            backend = CompatibleBackend(settings, compatible)
        self.model = ChatModel(settings, backend)
        self.embedder = Embedder(settings, self.ollama)
        self.scorer = Scorer(settings)
        self.worker: Worker | None = None
        self._warmer = Warmer()
        reranker = Reranker(settings.reranker, settings.cache) if settings.reranker else None
        extractor = Extractor(settings.cache)
        self._shared = Shared(
            settings, self.model, self.embedder, self.scorer, reranker, extractor, self._warmer.expect
        )
        self._encoders = encoders_for(settings)
        self._users: dict[str, User] = {}
        self._guard = threading.Lock()

    @classmethod
    def open(cls, settings: Settings | None = None) -> Self:
        """Open the home that the environment names. No model is touched until one is needed."""
        return cls(settings or Settings.from_env())

    @staticmethod
    def diagnose(settings: Settings | None = None) -> "list[Check]":
        """What is wrong with the set-up and the banks. It works on a home that cannot be opened."""
        from kairo.examining import examine
        from kairo.models.doctor import diagnose

        settings = settings or Settings.from_env()
        return [*diagnose(settings), *examine(settings)]

    def downloads(self) -> list[Step]:
        """The small models that are still to be fetched."""
        waiting = {
            "search model (about 90 MB)": not is_downloaded(self.settings),
            f"conflict scorer (about {MEGABYTES} MB)": self.scorer.enabled and not self.scorer.ready,
            "answer finders (about 420 MB)": not all(encoder.is_downloaded for encoder in self._encoders),
        }
        return [Step(f"Downloading the {what}") for what, missing in waiting.items() if missing]

    def fetch_models(self) -> None:
        """Get the small models now. A failure shows when the first message is recalled for."""
        with suppress(KairoError):
            self.embedder.embed(["ready?"])
        for encoder in self._encoders:
            encoder.available()
        self.scorer.fetch()

    def user(self, name: str) -> User:
        """The user of this name, created on first use."""
        return self._open(self.accounts.find_or_create(name))

    def user_by_id(self, user_id: str) -> User:
        account = self.accounts.by_id(user_id)
        if account is None:
            raise NotFoundError("There is no such user.")
        return self._open(account)

    def users(self) -> list[Account]:
        return self.accounts.all()

    def erase(self, name: str) -> None:
        """Remove a user and everything in their bank, for good."""
        account = self.accounts.find(name)
        if account is None:
            raise NotFoundError(f"There is no user {name!r}.")
        if user := self._users.get(account.id):
            user.stop_replies()
        self.model.cancel_background()
        self._warmer.expect(lambda: None)
        # The bank goes first: if this is cut short, the name is still there to be erased again.
        self.accounts.bank(account, self.settings.chroma_url).erase()
        self.accounts.remove(account)
        self._users.pop(account.id, None)

    def wait_until_idle(self) -> None:
        """Finish the replies and background work of the users opened here.

        With Ollama down it raises ModelUnavailableError, and the work stays queued.
        """
        self.model.wait_for_replies()
        for user in list(self._users.values()):
            if self.accounts.by_id(user.id):
                try:
                    user.run_jobs()
                finally:
                    self.back_up_if_due(user)
        self._warmer.run()

    def back_up_if_due(self, user: User) -> None:
        self.backups.keep(user.bank)

    def start_worker(self) -> None:
        """Do every user's background work in a thread, as the app does, until `close()`."""
        if self.worker is None:
            self.worker = Worker(
                lambda: {account.id: self.accounts.folder(account) for account in self.accounts.all()},
                self.user_by_id,
                self.backups.keep,
                self.model,
                self._warmer,
            )
            self.worker.start()

    def close(self) -> None:
        """Keep what replies have written, and leave unfinished jobs for the next time."""
        if self.worker:
            self.worker.stop()
            self.worker = None
        for user in list(self._users.values()):
            user.stop_replies()
        self.model.close()
        for user in list(self._users.values()):
            user.bank.release()
        self.accounts.db.release()
        self.ollama.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self.close()

    def _open(self, account: Account) -> User:
        with self._guard:
            if account.id not in self._users:
                bank = self.accounts.bank(account, self.settings.chroma_url)
                bank.open()
                self._users[account.id] = User(account, bank, self._shared)
            self._users[account.id].bank.require()
            return self._users[account.id]
