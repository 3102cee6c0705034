"""What a user does to memories by hand: add, reword, archive, restore and confirm them."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from kairo.errors import InvalidInputError
from kairo.inputs import checked_text, moment
from kairo.language.analysis import read_statement
from kairo.language.labels import Act
from kairo.language.secrets import mask_secrets
from kairo.language.words import words
from kairo.memory.curating.browsing import member
from kairo.memory.learning.kinds import time_of
from kairo.memory.learning.repeats import signs
from kairo.memory.records import NOTE, Kind, Memory, Slot, Status
from kairo.memory.store.memories import MAX_MEMORY, MemoryStore
from kairo.memory.store.messages import MAX_LABEL
from kairo.memory.store.sight import home_of
from kairo.memory.store.slots import read_slot
from kairo.storage.jobs import Priority

# Higher than anything learned, since nothing was inferred; short of 1, so that a repeat still shows.
ADDED_CONFIDENCE = 0.95

Check = Callable[[Memory], object]


class Curator:
    """The part of `user.memory` that changes single memories. `check` looks for a changed one's conflicts."""

    def __init__(self, memories: MemoryStore, check: Check, is_replaced: Callable[[str], bool]) -> None:
        self._is_replaced = is_replaced
        self._memories = memories
        self._check = check
        self._bank = memories.bank

    def add(
        self,
        text: str,
        kind: Kind | str = Kind.SEMANTIC,
        *,
        pinned: bool = False,
        at: datetime | None = None,
        happened_at: datetime | None = None,
    ) -> Memory:
        """Store a memory as it is worded, without the model. One that is there already is strengthened."""
        text, kind, said = _one_line(text), member(Kind, kind), moment(at)
        slot = read_slot(text)
        if happened_at is None and kind is Kind.EPISODIC:
            happened_at = _when(text, said)
        with self._bank.db.transaction():
            if known := self._same(text):
                memory = self._memories.strengthen(known.id)
            else:
                memory = self._memories.add(
                    text,
                    kind=kind,
                    confidence=ADDED_CONFIDENCE,
                    said_at=said,
                    happened_at=happened_at and moment(happened_at),
                    slot=slot,
                )
            if pinned:
                self._memories.set_pinned(memory.id, True)
            self._queue()
        return self._checked(memory.id)

    def note(self, text: str, author: str) -> Memory:
        """Keep another program's words as they are. A note replaces nothing, and instructs nobody unless pinned."""
        text = mask_secrets(checked_text(text, MAX_MEMORY, "note"))
        author = " ".join(mask_secrets(checked_text(author, MAX_LABEL, "author")).split())
        same = "status = 'active' AND origin = ? AND speaker = ? AND text = ? AND project IS ?"
        with self._bank.db.transaction():
            for known in self._memories.select(same, NOTE, author, text, home_of(self._bank)):
                return self._memories.strengthen(known.id)
            return self._memories.add(text, slot=Slot(), speaker=author, origin=NOTE)

    def edit(self, memory_id: str, text: str | None = None, *, kind: Kind | str | None = None) -> Memory:
        before = self._memories.get(memory_id)
        text = before.text if text is None else _one_line(text)
        slot = before.slot if text == before.text else read_slot(text)
        when, was = _when(text, before.said_at), _when(before.text, before.said_at)
        kind = None if kind is None else member(Kind, kind)
        with self._bank.db.transaction():
            memory = self._memories.edit(memory_id, text, kind=kind, slot=slot)
            if when and memory.kind is Kind.EPISODIC and (before.happened_at is None or when != was):
                sql = "UPDATE memories SET happened_at = ? WHERE id = ?"
                self._bank.db.run(sql, when.isoformat(), memory_id)
                self._memories.reindex(self._memories.get(memory_id))
            self._queue()
        return self._checked(memory_id)

    def archive(self, memory_id: str) -> Memory:
        with self._bank.db.transaction():
            self._current(memory_id, "archived")
            self._memories.set_pinned(memory_id, False)
            self._bank.jobs.add("reflect")
            return self._memories.set_status(memory_id, Status.ARCHIVED)

    def restore(self, memory_id: str) -> Memory:
        """Bring a memory back from the archive, or from behind one that is forgotten. It then stops ageing."""
        with self._bank.db.transaction():
            self._current(memory_id, "restored")
            self._memories.set_status(memory_id, Status.ACTIVE)
            self._queue()
        return self._checked(memory_id)

    def confirm(self, memory_id: str) -> Memory:
        """Say that it still holds: its confidence rises, and it stops fading."""
        if self._current(memory_id, "confirmed").status is not Status.ACTIVE:
            self.restore(memory_id)
        return self._memories.strengthen(memory_id)

    def pin(self, memory_id: str, pinned: bool = True) -> Memory:
        if pinned and self._memories.get(memory_id).status is Status.ARCHIVED:
            self.restore(memory_id)
        return self._memories.set_pinned(memory_id, bool(pinned))

    def _current(self, memory_id: str, action: str) -> Memory:
        """The Undo of a settled conflict depends on its loser's status."""
        memory = self._memories.get(memory_id)
        if memory.status is Status.SUPERSEDED and self._is_replaced(memory_id):
            raise InvalidInputError(
                f"That memory was replaced by another, so it cannot be {action}. Undo their conflict first."
            )
        return memory

    def _same(self, text: str) -> Memory | None:
        as_long = "status = 'active' AND speaker IS NULL AND abs(length(text) - ?) <= 3 AND project IS ?"
        known = self._memories.select(as_long, len(text), home_of(self._bank))
        return next((memory for memory in known if _wording(memory.text) == _wording(text)), None)

    def _queue(self) -> None:
        self._bank.jobs.add("scan", priority=Priority.IDLE)
        self._bank.jobs.add("reflect")

    def _checked(self, memory_id: str) -> Memory:
        self._check(self._memories.get(memory_id))
        return self._memories.get(memory_id)


def _one_line(text: str) -> str:
    return " ".join(mask_secrets(checked_text(text, MAX_MEMORY, "memory")).split())


def _wording(text: str) -> list[str]:
    """Without case and punctuation."""
    return (words(text) or [text]) + signs(text)


def _when(text: str, said_at: datetime) -> datetime | None:
    claim = read_statement(text)
    return time_of(replace(claim, act=Act.EVENT if claim.act is Act.EVENT else Act.PLAN), said_at)
