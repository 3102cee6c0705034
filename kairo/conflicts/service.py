"""A user's conflicts: finding, debating, settling and undoing them."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from kairo.conflicts.candidates import Candidates
from kairo.conflicts.debate import Side, closest_sentence, hold_debate
from kairo.conflicts.detect import Detector, Note
from kairo.conflicts.records import Choice, Conflict, ConflictStatus, Finding, Proposal
from kairo.conflicts.resolve import Resolver
from kairo.conflicts.statement import read_statement
from kairo.conflicts.store import OPEN, ConflictStore
from kairo.errors import InvalidInputError, NotFoundError
from kairo.memory.erasing import TextColumns
from kairo.memory.messages import MessageStore
from kairo.memory.records import Memory, Source, Status, StoredMessage
from kairo.memory.store import MemoryStore
from kairo.models.chat import ChatModel
from kairo.models.embedder import Embedder, Vectors
from kairo.models.scorer import Scorer
from kairo.storage.database import json_list
from kairo.storage.jobs import Priority

# One memory opens at most this many questions, so that a vague remark cannot flood the queue.
MAX_QUESTIONS = 3
# A background scan gives way to other jobs after this many memories.
SCAN_BATCH = 8
# In a message no longer than this, "Oops." or "I changed it." speaks of every sentence.
SHORT_MESSAGE = 160


class Conflicts:
    def __init__(
        self,
        memories: MemoryStore,
        messages: MessageStore,
        model: ChatModel,
        embedder: Embedder,
        scorer: Scorer,
    ) -> None:
        self._memories = memories
        self._messages = messages
        self._model = model
        self._embedder = embedder
        self._bank = memories.bank
        self._db = memories.bank.db
        self._store = ConflictStore(memories)
        self._resolver = Resolver(self._store, memories, messages)
        self._candidates = Candidates(memories)
        self._detector = Detector(embedder, scorer)
        self._scorer = scorer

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
        found = self._store.select(
            f"id IN (SELECT id FROM conflicts WHERE {wanted} ORDER BY rowid DESC LIMIT ? OFFSET ?)",
            limit,
            offset,
        )
        return found[::-1], self._store.count(wanted)

    def involving(self, memory_id: str) -> list[Conflict]:
        return self._store.involving(memory_id)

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

    def ask(self, conflict_id: str, message_id: str) -> bool:
        """Put the question under this message, unless it has been asked before."""
        with self._db.transaction():
            if not self._store.select("id = ? AND asked_at IS NULL", conflict_id):
                return False
            self._store.set_asked(conflict_id, message_id)
            return True

    def asked_at(self, message_id: str) -> list[Conflict]:
        return self._store.select("asked_at = ?", message_id)

    def check(self, memory: Memory) -> list[Conflict]:
        """Compare a new memory with the bank, and settle what is plain. It never calls the chat model."""
        return self._check(memory.id, self._candidates.vectors())

    def contradicts(self, text: str, message: StoredMessage) -> bool:
        """Whether a clause of the message clashes with a current memory, which makes it worth keeping.

        Call it outside a transaction: it may download the scorer, and leaves its scores ready for `check`.
        """
        self._scorer.fetch()
        if not self._memories.count(Status.ACTIVE):
            return False
        note = Note.of(text, self._embedder.embed([text])[0], _context(message.text, text))
        others = [
            other
            for other in self._candidates.near(note, message.speaker, self._candidates.vectors())
            if other.said_at <= message.at and message.id not in other.sources
        ]
        return any(self._detector.compare([(other, note) for other in self._notes(others)]))

    def scan(self) -> list[Conflict]:
        """Check the whole bank again, and return the conflicts that are new."""
        self._candidates.forget_checks()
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
        with self._db.transaction():
            conflict = self.get(conflict_id)
            if conflict.proposal and wanted == Proposal(conflict.proposal.choice):
                wanted = conflict.proposal
            self._resolver.settle(conflict, wanted)
            self._queue_scan()
        return self.get(conflict_id)

    def undo(self, conflict_id: str) -> Conflict:
        """Put both memories back as they were. The conflict is open again, and never settles itself twice."""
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
        if self._candidates.unchecked(1):
            self._bank.jobs.add("scan", priority=Priority.IDLE)

    def _check_waiting(self, limit: int) -> list[Conflict]:
        self._scorer.fetch()
        self._memories.index.embed()
        vectors = self._candidates.vectors()
        found = []
        for memory in self._candidates.unchecked(limit):
            with suppress(NotFoundError):
                found += self._check(memory.id, vectors, receipt=False)
        return self._store.select("id IN (SELECT value FROM json_each(?))", json_list(c.id for c in found))

    def _check(
        self, memory_id: str, bank: tuple[list[str], Vectors], *, receipt: bool = True
    ) -> list[Conflict]:
        # Scoring is the slow part and is cached, so it is done once before the lock is taken.
        self._findings(self._memories.get(memory_id), bank)
        with self._db.transaction():
            memory = self._memories.get(memory_id)
            self._candidates.file(memory, read_statement(memory.text).topics)
            if memory.status is not Status.SUPERSEDED:
                self._review(memory)
            message = memory.sources[-1] if memory.sources and receipt else None
            return self._record(self._findings(memory, bank), message)

    def _findings(
        self, memory: Memory, bank: tuple[list[str], Vectors]
    ) -> list[tuple[Memory, Memory, Finding]]:
        """Its conflicts that have no record yet: the plain ones first, then the closest."""
        if memory.status is Status.SUPERSEDED:
            return []
        [note] = self._notes([memory])
        known = {side.id for found in self._store.involving(memory.id) for side in (found.older, found.newer)}
        others = [
            other
            for other in self._candidates.near(note, memory.speaker, bank)
            if other.id not in {*known, memory.id} and not _one_message(memory, other)
        ]
        notes = {other.id: each for other, each in zip(others, self._notes(others), strict=True)}
        others.sort(key=lambda other: -float(note.vector @ notes[other.id].vector))
        notes[memory.id] = note
        pairs = [(other, memory) if self._is_older(other, memory) else (memory, other) for other in others]
        findings = self._detector.compare([(notes[older.id], notes[newer.id]) for older, newer in pairs])
        found = [(*pair, finding) for pair, finding in zip(pairs, findings, strict=True) if finding]
        return sorted(found, key=lambda each: not each[2].plain)

    def _record(self, findings: list[tuple[Memory, Memory, Finding]], message: str | None) -> list[Conflict]:
        recorded: list[Conflict] = []
        for older, newer, finding in findings:
            older, newer = self._memories.get(older.id), self._memories.get(newer.id)
            # A memory that was pinned, or said again after the other, is not plainly the outdated one.
            settles = finding.plain and not older.pinned and older.confirmed_at <= newer.said_at
            questions = sum(conflict.resolution is None for conflict in recorded)
            if Status.SUPERSEDED in (older.status, newer.status) or (
                not settles and questions >= MAX_QUESTIONS
            ):
                continue
            conflict = self._store.add(older, newer, finding, message)
            if settles:
                self._resolver.settle(conflict, Proposal(Choice.NEWER), automatic=True, message=message)
            else:
                self._bank.jobs.add("debate", conflict.id, Priority.SOON if message else Priority.IDLE)
            recorded.append(self.get(conflict.id))
        return recorded

    def _review(self, memory: Memory) -> None:
        """Drop the memory's open conflicts that an edit has removed."""
        for conflict in self._store.involving(memory.id):
            if conflict.status is not ConflictStatus.OPEN:
                continue
            older, newer = self._notes([conflict.older, conflict.newer])
            if not any(self._detector.compare([(older, newer)])):
                self._store.delete(conflict.id)
            elif not conflict.transcript and not self._bank.jobs.get("debate", conflict.id):
                self._bank.jobs.add("debate", conflict.id, Priority.IDLE)

    def _is_older(self, one: Memory, other: Memory) -> bool:
        if one.said_at != other.said_at:
            return one.said_at < other.said_at
        return self._memories.select("id IN (?, ?)", one.id, other.id)[0].id == one.id

    def _notes(self, memories: list[Memory]) -> list[Note]:
        records, matrix = self._memories.index.vectors(Source.MEMORY, [memory.id for memory in memories])
        vectors = dict(zip(records, matrix, strict=True))
        missing = [memory for memory in memories if memory.id not in vectors]
        vectors.update(
            zip((m.id for m in missing), self._embedder.embed([m.text for m in missing]), strict=True)
        )
        first_sources = self._messages.get_many(memory.sources[0] for memory in memories if memory.sources)
        sources = {source.id: source.text for source in first_sources}
        return [
            Note.of(
                memory.text,
                vectors[memory.id],
                _context(sources.get(memory.sources[0], ""), memory.text) if memory.sources else "",
            )
            for memory in memories
        ]

    def _sides(self, conflict: Conflict) -> tuple[Side, Side]:
        older, newer = (
            Side.of(
                memory, [source for source in self._messages.get_many(memory.sources) if not source.muted]
            )
            for memory in (conflict.older, conflict.newer)
        )
        return older, newer


def _one_message(one: Memory, other: Memory) -> bool:
    """Whoever says two things in one breath means both."""
    return not set(one.sources).isdisjoint(other.sources)


def _context(message: str, memory: str) -> str:
    return message if len(message) <= SHORT_MESSAGE else closest_sentence(message, memory)
