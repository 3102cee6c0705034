"""The background thread that learns, indexes and keeps the model warm for every bank in a home."""

import logging
import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from kairo.chat.budget import is_slow
from kairo.errors import CancelledError, KairoError, ModelUnavailableError
from kairo.memory.store.index import EMBED_BATCH
from kairo.models.chat import ChatModel
from kairo.storage.bank import Bank, last_written
from kairo.storage.jobs import Priority
from kairo.user import User

log = logging.getLogger(__name__)

POLL_SECONDS = 0.25
# Background work takes the cores, so it gives a quick next message time to arrive.
QUIET_SECONDS = 1.0
# Imported history and upkeep wait until the conversation seems to be over.
BACKLOG_QUIET_SECONDS = 45.0
RETRY_SECONDS = 5.0


class Warmer:
    """Remembers where the next message is expected, until the model has read that prompt."""

    def __init__(self) -> None:
        self._warm: Callable[[], None] | None = None

    def expect(self, warm: Callable[[], None]) -> None:
        self._warm = warm

    def run(self) -> None:
        if self._warm:
            try:
                self._warm()
            except CancelledError:
                pass
            except KairoError as error:
                log.debug("The model was not warmed: %s", error)
                self._warm = None


class Worker:
    def __init__(
        self,
        banks: Callable[[], Mapping[str, Path]],
        user: Callable[[str], User],
        back_up: Callable[[Bank], None],
        model: ChatModel,
        warmer: Warmer,
    ) -> None:
        """`banks` lists each user's id and folder; `user` opens one; `back_up` takes a snapshot that is due."""
        self.problem: str | None = None  # why work is held up, if it is
        self._banks = banks
        self._user = user
        self._back_up = back_up
        self._model = model
        self._warmer = warmer
        self._settled: dict[str, tuple[int, ...]] = {}
        self._held: dict[tuple[str, str], float] = {}
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._loop, name="kairo-worker", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._model.cancel_background()
        self._thread.join(timeout=2)

    def _loop(self) -> None:
        while not self._stopping.is_set():
            try:
                busy = self._model.quiet_for() >= QUIET_SECONDS and self._step()
            except Exception:
                log.exception("The worker failed, and will try again")
                busy = self._stopping.wait(RETRY_SECONDS)
            if not busy:
                self._stopping.wait(POLL_SECONDS)

    def _step(self) -> bool:
        """One piece of work for each bank that has some. False when there was none."""
        stamps = {user_id: last_written(folder) for user_id, folder in self._banks().items()}
        changed = [user_id for user_id, stamp in stamps.items() if self._settled.get(user_id) != stamp]
        tiers = [Priority.SOON] + [Priority.IDLE] * (self._model.quiet_for() >= BACKLOG_QUIET_SECONDS)
        for up_to in tiers:
            if [user_id for user_id in changed if self._work(user_id, up_to, stamps[user_id])]:
                return True
        self._warmer.run()
        return False

    def _work(self, user_id: str, up_to: Priority, stamp: tuple[int, ...]) -> bool:
        if self._stopping.is_set() or self._is_held(user_id, "bank"):
            return False
        kind = "bank"
        try:
            user = self._user(user_id)
            every = user.handlers()
            handlers = {name: run for name, run in every.items() if not self._is_held(user_id, name)}
            if job := user.bank.jobs.next(handlers, up_to):
                kind = job.kind
                # On a slow model, a background call costs the next message seconds: it replaces the cached prompt.
                pause = BACKLOG_QUIET_SECONDS if is_slow(self._model.capacity.speed) else 0
                with self._model.after_a_pause_of(pause):
                    ran = user.bank.jobs.run_next(handlers, up_to, wait=False)
                if ran:
                    self.problem = None
                    return True
            if user.index.unembedded() or user.bank.vectors.backlog():
                kind = "index"
                if self._is_held(user_id, kind):
                    return False
                user.index.embed(limit=EMBED_BATCH)
                user.bank.vectors.catch_up(batches=1)
                return True
            if up_to is Priority.IDLE:
                self._back_up(user.bank)
                if user.bank.jobs.next(every) is None:
                    self._settled[user_id] = stamp
        except CancelledError:
            pass
        except KairoError as error:
            self.problem = str(error)
            only_this = kind == "index" or isinstance(error, ModelUnavailableError)
            self._held[user_id, kind if only_this else "bank"] = time.monotonic() + RETRY_SECONDS
        return False

    def _is_held(self, user_id: str, kind: str) -> bool:
        return self._held.get((user_id, kind), 0) > time.monotonic()
