"""`user.tidy_up`: start a tidy-up, see what it would do, and apply, discard or undo it."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from kairo.conflicts import Conflicts
from kairo.conflicts.store import ConflictStore
from kairo.errors import CancelledError, InvalidInputError, KairoError
from kairo.memory.forgetting.columns import TextColumns
from kairo.memory.learning import Learner
from kairo.memory.records import StoredMessage
from kairo.memory.store.analyses import Analyses
from kairo.memory.store.memories import MemoryStore
from kairo.memory.store.messages import MessageStore
from kairo.storage.jobs import Handler
from kairo.tidying.changing import Changer
from kairo.tidying.previewing import preview_of
from kairo.tidying.reading import Rereader
from kairo.tidying.records import Outcome, Plan, Preview, Progress
from kairo.tidying.standing import Standing
from kairo.tidying.store import TidyStore

READ_JOB = "tidy"


class TidyUp:
    def __init__(
        self,
        memories: MemoryStore,
        messages: MessageStore,
        analyses: Analyses,
        learner: Learner,
        conflicts: Conflicts,
        *,
        speaks_for_others: Callable[[StoredMessage], bool],
    ) -> None:
        """`speaks_for_others` tells a message that was learned as several people's words. It is left alone."""
        self._jobs = memories.bank.jobs
        self._db = db = memories.bank.db
        self._store = store = TidyStore(memories.bank)
        self._standing = standing = Standing(db, memories, messages, speaks_for_others)
        rows = ConflictStore(memories)
        self._rereader = Rereader(db, memories, messages, analyses, learner, conflicts, rows, standing, store)
        self._changer = Changer(db, memories, messages, learner, conflicts.release, rows, standing, store)

    def start(self) -> Progress:
        """Have the messages read again in the background. A tidy-up that is under way or ready is kept."""
        with self._db.transaction():
            plan = self._store.plan() or self._rereader.begin()
            self._store.save_plan(plan)
            if not plan.ready:
                self._jobs.add(READ_JOB)
        return Progress(plan.done, plan.total, plan.ready)

    def progress(self) -> Progress | None:
        """None unless a tidy-up is being read, or waits for a yes."""
        if (plan := self._store.plan()) is None:
            return None
        job = self._jobs.get(READ_JOB)
        return Progress(plan.done, plan.total, plan.ready, job.error if job and job.failed else None)

    def read(self, progress: Callable[[int, int], None] | None = None) -> Preview:
        """Start or go on with the reading in this thread, and return its preview."""
        now: Progress | None = self.start()
        while now and not now.ready:
            if now.problem:
                raise KairoError(f"Reading the messages again failed: {now.problem}")
            with suppress(CancelledError):  # A reply needed the model.
                if not self._jobs.run_next({READ_JOB: self._read}) and not self._jobs.get(READ_JOB):
                    self._queue_reading()
            if (now := self.progress()) and progress and (now.ready or now.done < now.total):
                progress(now.done, now.total)
        return self.preview()

    def preview(self) -> Preview:
        """What `apply` would do. No memory changes."""
        with self._db.snapshot():
            plan = self._ready()
            return preview_of(plan.id, self._store.steps(plan), self._standing)

    def apply(self, without: Iterable[str] = (), *, preview: str | None = None) -> Outcome:
        """Make the changes, all in one go, but for the items named in `without` and those that need them.

        An item whose memory has changed since it was read is skipped. With the id of a `preview`, it refuses
        to apply any other.
        """
        left_out = {without} if isinstance(without, str) else set(without)
        with self._db.transaction():
            plan = self._ready()
            if preview not in (None, plan.id):
                raise InvalidInputError("That preview is out of date. Look at the new one first.")
            steps = self._store.steps(plan)
            current = preview_of(plan.id, steps, self._standing)
            chosen = {item.id for item in current.chosen(left_out)}
            stale = {step.id for step in steps} - {item.id for item in current.items} - left_out
            outcome = self._changer.apply([s for s in steps if s.id in chosen], len(chosen) + len(stale))
            self._store.drop_plan()
        return outcome

    def discard(self) -> None:
        """Stop the reading, or drop its preview."""
        with self._db.transaction():
            self._store.drop_plan()
            self._db.run("DELETE FROM jobs WHERE kind = ?", READ_JOB)

    def last(self) -> Outcome | None:
        """The tidy-up that `undo` would take back."""
        journal = self._store.journal()
        return journal.outcome() if journal else None

    def undo(self) -> Outcome:
        """Take back the last tidy-up, except where the user has changed a memory since."""
        with self._db.transaction():
            if (journal := self._store.journal()) is None:
                raise InvalidInputError("There is no tidy-up to undo.")
            return self._changer.undo(journal)

    def jobs(self) -> dict[str, Handler]:
        return {READ_JOB: self._read}

    def erasable(self) -> list[TextColumns]:
        return self._store.erasable()

    def after_scan(self) -> None:
        """Close what a scan has found against the junk that the last tidy-up archived."""
        if self._store.journal():
            with self._db.transaction():
                if journal := self._store.journal():
                    self._changer.keep_out(journal)

    def release(self, memory_id: str) -> None:
        """Call before a memory is undone or forgotten."""
        self._store.drop_memory(memory_id)

    def release_conversation(self, conversation: str) -> None:
        """Call before a conversation is deleted, since a preview may quote it."""
        self._store.drop_conversation(conversation)

    def drop_imported(self) -> None:
        """Call when an export has been restored. A tidy-up in it was for another bank, or another time."""
        self._store.drop_imported()

    def _ready(self) -> Plan:
        plan = self._store.plan()
        if plan is None:
            raise InvalidInputError("No tidy-up has been started.")
        if not plan.ready:
            raise InvalidInputError("The tidy-up is still reading. Wait for its preview.")
        return plan

    def _read(self, _: str) -> None:
        self._rereader.read_batch()
        self._queue_reading()

    def _queue_reading(self) -> None:
        if (plan := self._store.plan()) and not plan.ready:
            self._jobs.add(READ_JOB)
