"""Forgetting: a memory leaves the bank and its snapshots, together with everything that repeats it."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from kairo.errors import InvalidInputError
from kairo.language.display import count
from kairo.memory.forgetting.erasing import Edit, Erased, Eraser
from kairo.memory.forgetting.passages import Passage
from kairo.memory.forgetting.scope import Request, wordings_of
from kairo.memory.forgetting.senses import Readings
from kairo.memory.records import Memory, Status
from kairo.memory.store.memories import MemoryStore
from kairo.storage.bank import Bank
from kairo.storage.snapshots import Snapshot

__all__ = ["Edit", "Forgetter", "Forgetting", "Passage", "Steps"]

Steps = Callable[[str, int, int], None]  # what is being done, how much of it is, and how much there is


@dataclass(frozen=True)
class Forgetting:
    """What forgetting takes, or would take."""

    memories: list[Memory]  # those asked for, then any that only said the same
    edits: list[Edit]
    kept: list[str]  # words of theirs that stay somewhere, since other memories or chats use them
    restored: list[Memory]  # what they had replaced, and holds again
    passages: list[Passage] = field(default_factory=list)  # the sentences of `edits`, and those left alone
    doubtful: list[Passage] = field(default_factory=list)  # left alone, since they may mean something else
    snapshots: int = 0  # how many lose the same words
    deleted_snapshots: list[str] = field(default_factory=list)  # those that cannot, and go whole

    def summary(self) -> str:
        """Counts only, so that it is safe to save: "1 memory, and its words in 2 messages and 1 reply"."""
        labels = Counter("other memory" if edit.label == "memory" else edit.label for edit in self.edits)
        parts = [count(n, label) for label, n in labels.items()]
        places = " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
        whose = "its" if len(self.memories) == 1 else "their"
        return count(len(self.memories), "memory") + (f", and {whose} words in {places}" if places else "")

    def snapshot_note(self) -> str:
        """What becomes of the snapshots, if there are any."""
        notes = [f"The words leave {count(self.snapshots, 'snapshot')} too."] * bool(self.snapshots)
        return " ".join([*notes, damage_note(self.deleted_snapshots)]).strip()


def damage_note(snapshots: Sequence[str]) -> str:
    named = " and ".join(snapshots)
    return named and f"A damaged backup cannot be searched for the words, so it is deleted: {named}."


class _PreviewOver(Exception):
    pass


class Forgetter:
    def __init__(self, memories: MemoryStore, eraser: Eraser, eraser_of: Callable[[Bank], Eraser]) -> None:
        """`eraser_of` wires one up for a snapshot."""
        self.places = eraser.places
        self._memories = memories
        self._eraser = eraser
        self._eraser_of = eraser_of
        self._bank = memories.bank

    def request(
        self, memory_ids: Iterable[str], everywhere: bool, choices: Mapping[str, bool] | None
    ) -> Request:
        ids = [memory_ids] if isinstance(memory_ids, str) else list(memory_ids)
        if not all(isinstance(memory_id, str) for memory_id in ids):
            raise InvalidInputError("Name each memory by its id.")
        asked = [self._memories.get(memory_id) for memory_id in dict.fromkeys(ids)]
        wordings = {memory.id: wordings_of(self._memories, memory.id) for memory in asked}
        return Request(asked, wordings, everywhere, choices or {}, Readings(self._memories.index.embedder))

    def preview(self, request: Request, progress: Steps | None) -> Forgetting:
        if not request.memories:
            return Forgetting([], [], [], [])
        self._eraser.read_ahead(request, partial(progress or _silent, "Reading each mention"))
        return self._result(*self._tried(request), self._bank.snapshots.damaged())

    def forget(self, request: Request, progress: Steps | None) -> Forgetting:
        """The snapshots go first: once the bank has lost the words, nothing is left to find them by."""
        if not request.memories and not request.texts:
            return Forgetting([], [], [], [])
        step = progress or _silent
        self._eraser.read_ahead(request, partial(step, "Reading each mention"))
        with self._bank.snapshots.locked():
            deleted = self._erase_in_snapshots(request, step)
            step("Erasing", 0, 2)
            with self._bank.erasing():
                erased, restored = self._erase(request)
                step("Erasing", 1, 2)
            step("Erasing", 2, 2)
            return self._result(erased, restored, deleted)

    def _erase_in_snapshots(self, request: Request, step: Steps) -> list[Snapshot]:
        total = len(self._bank.snapshots.all())
        if not total:
            return []
        (planned, _), done = self._tried(request), iter(range(total))
        # A snapshot knows less than the bank, so it is told what becomes of the messages that both have.
        spared = {message.id for message, _, _ in planned.scope.messages} - planned.messages.keys()
        decided = replace(request, texts=planned.messages, spared=spared)

        def erase(snapshot: Bank) -> None:
            step("Erasing in the snapshots", next(done), total)
            with snapshot.db.transaction():
                self._eraser_of(snapshot).erase(decided)
                # Also what came after the snapshot, which an import must not bring back once it is restored.
                later = [*planned.messages, *(memory.id for memory in planned.memories)]
                snapshot.db.run_many("INSERT OR IGNORE INTO forgotten (id) VALUES (?)", zip(later))

        deleted = self._bank.erase_in_snapshots(erase)
        step("Erasing in the snapshots", total, total)
        return deleted

    def _tried(self, request: Request) -> tuple[Erased, list[Memory]]:
        """It erases and rolls back, so a preview cannot differ from the real thing."""
        self._bank.db.refuse_within_transaction("A preview of forgetting")
        try:
            with self._bank.db.transaction():
                outcome = self._erase(request)
                raise _PreviewOver
        except _PreviewOver:
            return outcome

    def _erase(self, request: Request) -> tuple[Erased, list[Memory]]:
        """With the memories that hold again."""
        erased = self._eraser.erase(request)
        superseded = [m.id for m in erased.scope.bank_before if m.status is Status.SUPERSEDED]
        return erased, [m for m in self._memories.get_many(superseded) if m.status is not Status.SUPERSEDED]

    def _result(self, erased: Erased, restored: list[Memory], deleted: Sequence[Snapshot]) -> Forgetting:
        passages = erased.scope.passages.all()
        return Forgetting(
            *(erased.memories, erased.edits, erased.scope.kept(), restored, passages),
            doubtful=[passage for passage in passages if not passage.sure and not passage.taken],
            snapshots=sum(snapshot not in deleted for snapshot in self._bank.snapshots.all()),
            deleted_snapshots=[snapshot.id for snapshot in deleted],
        )


def _silent(step: str, done: int, total: int) -> None:
    pass
