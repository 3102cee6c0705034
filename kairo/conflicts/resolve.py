"""Settling a conflict, and taking that back. Each call belongs inside one transaction."""

from dataclasses import dataclass
from datetime import datetime

from kairo.conflicts.records import Choice, Conflict, ConflictKind, ConflictStatus, Finding, Proposal
from kairo.conflicts.store import ConflictStore
from kairo.errors import InvalidInputError
from kairo.inputs import checked_text
from kairo.language.display import shorten
from kairo.memory.records import Kind, Memory, Slot, Status
from kairo.memory.store.memories import MAX_MEMORY, MemoryStore
from kairo.memory.store.messages import MessageStore

MAX_QUALIFIER = 100
EARLIER = "Before that:"


def losers(conflict: Conflict, choice: Choice) -> dict[str, Memory]:
    """The memories that the choice supersedes, by side."""
    sides = {"older": conflict.older, "newer": conflict.newer}
    return {} if choice is Choice.BOTH else {side: memory for side, memory in sides.items() if side != choice}


def winner(conflict: Conflict) -> Memory | None:
    """The one memory that took the place of the losers."""
    if not conflict.resolution:
        return None
    kept = {Choice.NEWER: conflict.newer, Choice.OLDER: conflict.older}
    return kept.get(conflict.resolution.choice, conflict.resolution.merged)


def joined(older: str, newer: str) -> str:
    """A merged text that needs no model, and so can say nothing that the two memories did not."""
    return shorten(f"{newer.rstrip('. ')}. {EARLIER} {older}", MAX_MEMORY)


@dataclass(frozen=True)
class Resolver:
    store: ConflictStore
    memories: MemoryStore
    messages: MessageStore

    def settle(
        self,
        conflict: Conflict,
        wanted: Proposal,
        *,
        automatic: bool = False,
        message: str | None = None,
        slot: Slot | None = None,
    ) -> None:
        """`slot` is that of a merged text. Without one, the newer memory's serves."""
        if conflict.status is ConflictStatus.SETTLED:
            raise InvalidInputError("This conflict is settled already. Undo that first.")
        if conflict.status is ConflictStatus.LAPSED:
            raise InvalidInputError("This conflict has lapsed: one of its memories has been replaced since.")
        undo = self._qualify(conflict, wanted) if wanted.choice is Choice.BOTH else {}
        merged, older, newer = None, conflict.older, conflict.newer
        if wanted.choice is Choice.MERGE:
            text = joined(older.text, newer.text) if wanted.merged_text is None else wanted.merged_text
            merged = self._merge(conflict, text, newer.kind, slot or newer.slot, newer.happened_at)
        self._close(conflict, wanted.choice, undo, merged, automatic, message)

    def correct(
        self, conflict: Conflict, text: str, slot: Slot, when: datetime | None, message: str | None
    ) -> None:
        """Put one corrected memory in the place of a memory and its correction."""
        merged = self._merge(conflict, text, conflict.older.kind, slot, when or conflict.older.happened_at)
        self._close(conflict, Choice.MERGE, {}, merged, True, message)

    def _close(
        self,
        conflict: Conflict,
        choice: Choice,
        undo: dict[str, str],
        merged: str | None,
        automatic: bool,
        message: str | None,
    ) -> None:
        for side, memory in losers(conflict, choice).items():
            undo[side] = memory.status
            # What was corrected or rejected never held, so its interval is empty.
            never_held = conflict.kind is ConflictKind.CORRECTION and (automatic or choice is Choice.NEWER)
            until = memory.said_at if never_held else conflict.newer.said_at
            self.memories.set_status(memory.id, Status.SUPERSEDED, until=until, message=message)
        self.store.settle(conflict.id, choice, undo, automatic=automatic, merged=merged)

    def undo(self, conflict: Conflict) -> None:
        if not conflict.resolution:
            raise InvalidInputError("This conflict is not settled, so there is nothing to undo.")
        notes = self.store.undo_notes(conflict.id)
        merged = conflict.resolution.merged
        if merged and merged.status is Status.SUPERSEDED:
            raise InvalidInputError("The merged memory has been replaced since. Undo that change first.")
        self.store.reopen(conflict.id, older_holds=conflict.resolution.automatic)
        if merged:
            self.release(merged.id)
            self.memories.take_back(merged.id)
        if conflict.resolution.choice is Choice.BOTH:
            for side, added in notes.items():
                memory = conflict.older if side == "older" else conflict.newer
                self.memories.edit(memory.id, memory.text.replace(added, "", 1), slot=memory.slot)
        for side, memory in losers(conflict, conflict.resolution.choice).items():
            self._restore(memory, Status(notes.get(side, Status.ACTIVE)))

    def release(self, memory_id: str) -> None:
        """Put right what depends on a memory that is about to go."""
        involved = self.store.involving(memory_id)
        successor = self._successor(memory_id)
        for conflict in involved:
            if not conflict.resolution:
                continue
            merged, kept = conflict.resolution.merged, winner(conflict)
            if merged and merged.id != memory_id:
                # The merged text repeats the memory that is going.
                self._hand_over(conflict, Choice.MERGE, self._successor(merged.id), memory_id)
                self.release(merged.id)
                self.memories.take_back(merged.id)
            elif kept and kept.id == memory_id and (successor or merged or conflict.resolution.automatic):
                # The user's own verdict that a memory is outdated stands without the winner.
                self._hand_over(conflict, conflict.resolution.choice, successor, memory_id)

    def _hand_over(self, conflict: Conflict, choice: Choice, successor: Memory | None, going: str) -> None:
        """Restore the losers, unless what beat them was itself replaced: then that replaces them too."""
        notes = self.store.undo_notes(conflict.id)
        self.store.reopen(conflict.id)
        for side, memory in losers(conflict, choice).items():
            before = Status(notes.get(side, Status.ACTIVE))
            if memory.id == going:
                continue
            if successor is None or successor.said_at < memory.said_at:
                self._restore(memory, before)
            elif not self.store.select("older = ? AND newer = ?", memory.id, successor.id):
                finding = Finding(conflict.kind, "A later memory has taken the place of the older one.")
                link = self.store.add(memory, successor, finding, None)
                self.store.settle(link.id, Choice.NEWER, {"older": before}, automatic=True)

    def _successor(self, memory_id: str) -> Memory | None:
        return next(map(winner, self.store.lost_by(memory_id)), None)

    def _restore(self, memory: Memory, status: Status) -> None:
        if self._successor(memory.id) is None:
            self.memories.set_status(memory.id, status)

    def _qualify(self, conflict: Conflict, wanted: Proposal) -> dict[str, str]:
        added = {}
        for side, memory, when in (
            ("older", conflict.older, wanted.older_when),
            ("newer", conflict.newer, wanted.newer_when),
        ):
            if not when or not when.strip(" .()"):
                continue
            when = " ".join(checked_text(when, MAX_QUALIFIER, "qualifier").split()).strip(" .()")
            if when.casefold() not in memory.text.casefold():
                body = memory.text.rstrip(".!")
                ending = memory.text[len(body) :]
                edited = self.memories.edit(memory.id, f"{body} ({when}){ending}", slot=memory.slot)
                added[side] = edited.text[len(body) : len(edited.text) - len(ending)]  # as masked
        return added

    def _merge(
        self, conflict: Conflict, text: str, kind: Kind, slot: Slot, happened_at: datetime | None
    ) -> str:
        older, newer = conflict.older, conflict.newer
        sources = sorted(self.messages.get_many(older.sources + newer.sources), key=lambda source: source.at)
        merged = self.memories.add(
            text,
            kind=kind,
            confidence=max(older.confidence, newer.confidence),
            sources=sources,
            said_at=newer.said_at,
            happened_at=happened_at,
            slot=slot,
            beside=newer,
        )
        self.memories.set_pinned(merged.id, older.pinned or newer.pinned)
        return merged.id
