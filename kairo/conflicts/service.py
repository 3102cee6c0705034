"""A user's conflicts: finding, debating, settling and undoing them."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from kairo.conflicts.checking import Checker
from kairo.conflicts.debate import Side, hold_debate
from kairo.conflicts.records import Choice, Conflict, ConflictStatus, Proposal
from kairo.conflicts.resolve import Resolver
from kairo.conflicts.store import OPEN, ConflictStore
from kairo.errors import InvalidInputError, NotFoundError
from kairo.inputs import checked_text
from kairo.language.secrets import mask_secrets
from kairo.language.words import stems
from kairo.memory.forgetting.columns import TextColumns
from kairo.memory.records import Memory, Source, StoredMessage
from kairo.memory.store.analyses import Analyses
from kairo.memory.store.memories import MAX_MEMORY, MemoryStore
from kairo.memory.store.messages import MessageStore
from kairo.memory.store.sight import Sight, seeing
from kairo.memory.store.slots import attribute_of, read_slot
from kairo.models.chat import ChatModel
from kairo.models.embedder import Embedder
from kairo.models.scorer import Scorer
from kairo.storage.database import json_list
from kairo.storage.jobs import Priority

# A background scan gives way to other jobs after this many memories.
SCAN_BATCH = 8
# How far above unrelated texts a question's cosine with a memory must be for the memory to bear on it.
RELATED = 0.25


class Conflicts:
    def __init__(
        self,
        memories: MemoryStore,
        messages: MessageStore,
        model: ChatModel,
        embedder: Embedder,
        scorer: Scorer,
        analyses: Analyses | None = None,
    ) -> None:
        self._memories = memories
        self._messages = messages
        self._model = model
        self._embedder = embedder
        self._bank = memories.bank
        self._db = memories.bank.db
        self._store = ConflictStore(memories)
        self._resolver = Resolver(self._store, memories, messages)
        analyses = analyses or Analyses(messages)
        self._checker = Checker(memories, self._store, self._resolver, analyses, embedder, scorer)

    def all(self) -> list[Conflict]:
        """Open and settled, in the order they were found."""
        return self._store.select()

    def get(self, conflict_id: str) -> Conflict:
        return self._store.get(conflict_id)

    def waiting(self) -> int:
        """How many conflicts need the user."""
        return self._store.count(OPEN)

    def page(self, *, waiting: bool, limit: int, offset: int = 0) -> tuple[list[Conflict], int]:
        """Some of the open conflicts or of the others, the latest first, and how many there are in all."""
        wanted = OPEN if waiting else f"NOT ({OPEN})"
        latest = f"id IN (SELECT id FROM conflicts WHERE {wanted} ORDER BY rowid DESC LIMIT ? OFFSET ?)"
        return self._store.select(latest, limit, offset)[::-1], self._store.count(wanted)

    def involving(self, memory_id: str) -> list[Conflict]:
        return self._store.involving(memory_id)

    def replaces(self, memory_id: str) -> bool:
        """Whether a settled conflict has put another memory in this one's place."""
        return bool(self._store.lost_by(memory_id))

    def for_message(self, message_id: str) -> list[Conflict]:
        """What learning from this message found or settled."""
        return self._store.select("message = ?", message_id)

    def open_about(self, records: Iterable[str]) -> list[Conflict]:
        """Open conflicts over any of these memories, or over a memory learned from one of these messages."""
        return self._store.select(
            f"{OPEN} AND EXISTS (SELECT 1 FROM json_each(?) WHERE value IN (older, newer) OR EXISTS"
            " (SELECT 1 FROM memory_sources WHERE memory IN (older, newer) AND memory_sources.message = value))",
            json_list(records),
        )

    def taken_back(self) -> list[Memory]:
        """The newer memories of unasked replacements that the user undid. Replies must not go by them."""
        return [c.newer for c in self._store.select(f"undo IS NOT NULL AND {OPEN}") if c.older_holds]

    def ask(self, conflict_id: str, message_id: str) -> bool:
        """Put the question under this message, unless it has been asked before."""
        with self._db.transaction():
            if not self._store.select("id = ? AND asked_at IS NULL", conflict_id):
                return False
            self._store.set_asked(conflict_id, message_id)
            return True

    def asked_at(self, message_id: str) -> list[Conflict]:
        return self._store.select("asked_at = ?", message_id)

    def bearing_on(self, text: str, records: Iterable[str]) -> list[Conflict]:
        """The open conflicts over these records that a reply to `text` would rest on."""
        asked = stems(text)

        def bears(memory: Memory) -> bool:
            if asked & stems(f"{memory.text} {attribute_of(memory.slot).asked_as}"):
                return True
            one, other = self._embedder.embed([text, memory.text])
            return float(one @ other) - self._embedder.baseline >= RELATED

        return [c for c in self.open_about(records) if bears(c.older) or bears(c.newer)]

    def check(self, memory: Memory) -> list[Conflict]:
        """Compare a new memory with the bank, and settle what is plain. It never calls the chat model."""
        return self._checker.check(memory.id, self._memories.index.vectors(Source.MEMORY))

    def contradicts(self, text: str, message: StoredMessage) -> bool:
        """Whether a clause of the message clashes with a current memory, which makes it worth keeping."""
        return self._checker.contradicts(text, message)

    def would_replace(self, older: Memory, newer: Memory) -> bool:
        """Whether the newer memory plainly takes the older one's place. It runs the scorer, and changes nothing."""
        return self._checker.replaces(older, newer)

    def scan(self) -> list[Conflict]:
        """Check the whole bank again, and return the conflicts that are new."""
        self._db.run("DELETE FROM conflict_checks")
        return self._check_waiting(limit=-1)

    def debate(self, conflict_id: str) -> Conflict:
        """Have the model argue both sides and propose a way out. No memory changes."""
        conflict = self.get(conflict_id)
        sides = self._sides(conflict)
        debate = hold_debate(self._model, conflict, *sides)
        with self._db.transaction():
            # Words that were edited or forgotten meanwhile must not come back through the transcript.
            if [side.words for side in self._sides(self.get(conflict_id))] == [side.words for side in sides]:
                self._store.set_debate(conflict_id, debate)
        return self.get(conflict_id)

    def resolve(
        self,
        conflict_id: str,
        choice: Choice | str,
        *,
        text: str | None = None,
        older_when: str | None = None,
        newer_when: str | None = None,
    ) -> Conflict:
        """Settle a conflict. `text` words a merge; `older_when` and `newer_when` qualify "both".

        What is left out comes from the judge's proposal, if that made the same choice.
        """
        if choice not in list(Choice):
            raise InvalidInputError(f"The choice is newer, older, both or merge, not {choice!r}.")
        wanted = Proposal(Choice(choice), merged_text=text, older_when=older_when, newer_when=newer_when)
        if text is not None and wanted.choice is not Choice.MERGE:
            raise InvalidInputError("A merged text goes only with the choice merge.")
        if (older_when or newer_when) and wanted.choice is not Choice.BOTH:
            raise InvalidInputError("When each memory applies goes only with the choice both.")
        proposal = self.get(conflict_id).proposal
        if proposal and wanted == Proposal(proposal.choice):
            wanted = proposal
        merged = wanted.merged_text
        slot = None if merged is None else read_slot(mask_secrets(checked_text(merged, MAX_MEMORY, "memory")))
        with self._db.transaction():
            self._resolver.settle(self.get(conflict_id), wanted, slot=slot)
            self._queue_scan()
        return self.get(conflict_id)

    def undo(self, conflict_id: str) -> Conflict:
        """Put both memories back as they were. The conflict is open again, and never settles itself twice.

        Where KAIRO had settled it unasked, replies go by the older memory until the user chooses.
        """
        with self._db.transaction():
            self._resolver.undo(self.get(conflict_id))
            self._bank.jobs.add("debate", conflict_id)
            self._queue_scan()
        return self.get(conflict_id)

    def release(self, memory_id: str) -> None:
        """Call before a memory is undone or forgotten: what it superseded by itself is restored."""
        with self._db.transaction():
            self._resolver.release(memory_id)
            # A transcript quotes source messages, which may hold the memory that is going.
            self._db.run(
                "UPDATE conflicts SET debate = NULL WHERE debate IS NOT NULL AND EXISTS (SELECT 1"
                " FROM memory_sources AS going JOIN memory_sources AS quoted USING (message)"
                " WHERE going.memory = ? AND quoted.memory IN (older, newer))",
                memory_id,
            )

    def moved(self, memory_id: str) -> None:
        """Call after a memory has changed project. It has other memories to agree with now."""
        for conflict in self._store.involving(memory_id):
            if conflict.resolution is None and conflict.older.project != conflict.newer.project:
                self._store.delete(conflict.id)
        self._store.check_again(memory_id)
        self._queue_scan()

    def jobs(self) -> dict[str, Callable[[str], None]]:
        return {"debate": self._debate_job, "scan": self._scan_job}

    def erasable(self) -> list[TextColumns]:
        return [TextColumns("conflicts", "debate", json=("debate", "undo"))]

    def _debate_job(self, conflict_id: str) -> None:
        with suppress(NotFoundError):  # One of its memories has been forgotten.
            conflict = self.get(conflict_id)
            if conflict.status is ConflictStatus.OPEN and not conflict.transcript:
                self.debate(conflict_id)

    def _scan_job(self, _: str) -> None:
        self._check_waiting(SCAN_BATCH)
        self._queue_scan()

    def _queue_scan(self) -> None:
        if self._store.unchecked(1):
            self._bank.jobs.add("scan", priority=Priority.IDLE)

    def _check_waiting(self, limit: int) -> list[Conflict]:
        if not (waiting := self._store.unchecked(limit)):
            return []
        self._memories.index.embed()
        vectors = self._memories.index.vectors(Source.MEMORY)
        found = [c.id for memory in waiting for c in self._checker.check(memory.id, vectors, receipt=False)]
        return self._store.select("id IN (SELECT value FROM json_each(?))", json_list(found))

    def _sides(self, conflict: Conflict) -> list[Side]:
        with seeing(self._bank, Sight.around(self._bank, conflict.newer.project)):
            return [Side.of(m, self._messages.get_many(m.sources)) for m in (conflict.older, conflict.newer)]
