"""The durable queue of a bank's background work."""

import logging
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from kairo.errors import CancelledError, KairoError, ModelUnavailableError, StorageError
from kairo.storage.database import Database, json_list
from kairo.storage.locks import file_lock

log = logging.getLogger(__name__)

MAX_FAILURES = 3

Handler = Callable[[str], None]


class Priority(IntEnum):
    """Lower runs first."""

    LIVE = 0  # learning from the conversation in progress
    SOON = 1  # what follows from it: summaries, debates
    BACKLOG = 2  # imported history; the user can pause it
    IDLE = 3  # whole-bank upkeep, and whatever a reply has interrupted


@dataclass(frozen=True)
class Job:
    id: int
    kind: str
    subject: str
    priority: int
    failures: int
    error: str | None

    @property
    def failed(self) -> bool:
        return self.failures >= MAX_FAILURES


class JobQueue:
    """A job's row stays until its handler has finished, so a handler must be safe to run twice.

    The lease on a bank's jobs is a file lock. It keeps them in order across processes, and the
    operating system ends it the moment its holder dies.
    """

    def __init__(self, database: Database, lease: Path) -> None:
        self._db = database
        self._lease = lease

    def add(self, kind: str, subject: str = "", priority: Priority = Priority.SOON) -> None:
        # Replacing gives the row a new id, so a job added again while it runs is run once more.
        self._db.run("REPLACE INTO jobs (kind, subject, priority) VALUES (?, ?, ?)", kind, subject, priority)

    def get(self, kind: str, subject: str = "") -> Job | None:
        row = self._db.row("SELECT * FROM jobs WHERE kind = ? AND subject = ?", kind, subject)
        return Job(**row) if row else None

    def waiting(self, kind: str | None = None, priority: Priority | None = None) -> int:
        return int(
            self._db.value(
                "SELECT count(*) FROM jobs WHERE failures < ? AND kind = coalesce(?, kind)"
                " AND priority = coalesce(?, priority)",
                *(MAX_FAILURES, kind, priority),
            )
        )

    def failed(self) -> list[Job]:
        return [Job(**row) for row in self._db.rows("SELECT * FROM jobs WHERE failures >= ?", MAX_FAILURES)]

    def retry_failed(self) -> None:
        self._db.run("UPDATE jobs SET failures = 0, error = NULL WHERE failures >= ?", MAX_FAILURES)

    def backlog_done(self, kind: str) -> tuple[int, float]:
        """How many jobs of the present backlog have been run, and the seconds that they took."""
        row = self._db.row("SELECT done, seconds FROM local_backlog WHERE kind = ?", kind)
        return (row["done"], row["seconds"]) if row else (0, 0.0)

    @property
    def paused(self) -> bool:
        """Whether the backlog is held. Live learning goes on."""
        return self._db.value("SELECT 1 FROM preferences WHERE key = 'backlog_paused'") is not None

    def pause(self) -> None:
        self._db.run("REPLACE INTO preferences VALUES ('backlog_paused', 'true')")

    def resume(self) -> None:
        self._db.run("DELETE FROM preferences WHERE key = 'backlog_paused'")

    def next(self, kinds: Collection[str], up_to: Priority = Priority.IDLE) -> Job | None:
        held = Priority.BACKLOG if up_to >= Priority.BACKLOG and self.paused else None
        priorities = [priority for priority in Priority if priority <= up_to and priority != held]
        # Left to itself, SQLite goes by kind and sorts the whole backlog for every job.
        row = self._db.row(
            "SELECT * FROM jobs INDEXED BY jobs_in_order WHERE priority IN (SELECT value FROM json_each(?))"
            " AND failures < ? AND kind IN (SELECT value FROM json_each(?)) ORDER BY priority, id LIMIT 1",
            *(json_list(priorities), MAX_FAILURES, json_list(kinds)),
        )
        return Job(**row) if row else None

    @contextmanager
    def lease(self, *, wait: bool = True) -> Iterator[bool]:
        """Hold the right to run this bank's jobs. Yields False when another has it and `wait` is off."""
        with ExitStack() as stack:
            # Whoever waits holds this one, so that a process with a long backlog cannot keep the lease.
            with file_lock(self._lease.with_suffix(".next"), wait=wait) as is_next:
                held = is_next and stack.enter_context(file_lock(self._lease, wait=wait))
            yield held

    def run_next(
        self, handlers: Mapping[str, Handler], up_to: Priority = Priority.IDLE, *, wait: bool = True
    ) -> Job | None:
        """Run the most urgent job, and return it; None when there is none to take."""
        if self.next(handlers, up_to) is None:
            return None
        with self.lease(wait=wait) as held:
            job = self.next(handlers, up_to) if held else None
            if job:
                self.run(job, handlers[job.kind])
            return job

    def run(self, job: Job, handler: Handler) -> None:
        """Run one job under the lease. A fault that is not the job's own is raised and not counted."""
        began = time.monotonic()
        try:
            handler(job.subject)
        except CancelledError:
            # Each try costs the next reply its cached prompt, so the second waits until the chat is over.
            if job.priority < Priority.BACKLOG:
                self._db.run("UPDATE jobs SET priority = ? WHERE id = ?", Priority.IDLE, job.id)
            raise
        except (ModelUnavailableError, StorageError):
            raise
        except Exception as error:
            if isinstance(error, KairoError):
                reason = str(error)
            else:
                log.exception("A %s job crashed", job.kind)
                reason = f"KAIRO hit an internal error ({type(error).__name__})."
            self._db.run("UPDATE jobs SET failures = failures + 1, error = ? WHERE id = ?", reason, job.id)
        else:
            with self._db.transaction():
                self._db.run("DELETE FROM jobs WHERE id = ?", job.id)
                if job.priority == Priority.BACKLOG:
                    self._count(job.kind, time.monotonic() - began)

    def _count(self, kind: str, seconds: float) -> None:
        if self._db.value(
            "SELECT 1 FROM jobs INDEXED BY jobs_in_order"
            " WHERE priority = ? AND kind = ? AND failures < ? LIMIT 1",
            *(Priority.BACKLOG, kind, MAX_FAILURES),
        ):
            self._db.run(
                "INSERT INTO local_backlog VALUES (?, 1, ?)"
                " ON CONFLICT DO UPDATE SET done = done + 1, seconds = seconds + excluded.seconds",
                *(kind, seconds),
            )
        else:
            self._db.run("DELETE FROM local_backlog WHERE kind = ?", kind)
