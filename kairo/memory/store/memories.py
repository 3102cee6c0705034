"""Memories, their sources and their history."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from datetime import datetime
from typing import TypeVar

from kairo.errors import NotFoundError
from kairo.inputs import checked_text, moment
from kairo.language.names import entity_key, find_entities
from kairo.language.secrets import mask_secrets
from kairo.language.words import content_words, words
from kairo.memory.records import Change, Kind, Memory, Slot, Source, Status, StoredMessage
from kairo.memory.store.index import SearchIndex
from kairo.memory.store.sight import home_of, in_sight, is_sealed, project_of, seeing, sight_of
from kairo.memory.store.slots import attribute_of, holds_everywhere, read_slot
from kairo.storage.database import json_list, new_id

MAX_MEMORY = 1_000
# Each repeat closes this share of the gap to certainty.
REPEAT_GAIN = 0.4
_ALIKE = 50

T = TypeVar("T")

_SELECT = """
SELECT *,
    (SELECT group_concat(message) FROM
        (SELECT message FROM memory_sources WHERE memory = memories.id ORDER BY rowid)) AS sources,
    (SELECT count(*) FROM reply_context WHERE record = memories.id) AS uses
FROM memories WHERE {} ORDER BY julianday(said_at), rowid
"""
_STATUS_ACTIONS = {Status.ACTIVE: "restored", Status.SUPERSEDED: "superseded", Status.ARCHIVED: "archived"}


class MemoryStore:
    """Every change is indexed and written to the memory's history. None decides anything."""

    def __init__(self, index: SearchIndex) -> None:
        self.index = index
        self.bank = index.bank
        self._db = index.bank.db

    def add(
        self,
        text: str,
        *,
        kind: Kind = Kind.SEMANTIC,
        confidence: float = 0.8,
        sources: Sequence[StoredMessage] = (),
        said_at: datetime | None = None,
        happened_at: datetime | None = None,
        valid_from: datetime | None = None,
        slot: Slot | None = None,
        speaker: str | None = None,
        origin: str | None = None,
        beside: Memory | None = None,
    ) -> Memory:
        """Store a memory. Its time, speaker and project are those of its last source, or its project that of `beside`.

        Without a `slot` the reader finds it, so pass one from inside a transaction. The scan fills an empty one.
        """
        text = mask_secrets(checked_text(text, MAX_MEMORY, "memory"))
        slot = slot or read_slot(text)
        last = sources[-1] if sources else None
        said = moment(said_at or (last.at if last else None))
        memory_id, message = new_id(), last.id if last else None
        with self._db.transaction(), seeing(self.bank, None) if last or beside else nullcontext():
            self._db.run(
                "INSERT INTO memories (id, text, kind, status, confidence, said_at, confirmed_at, speaker,"
                " happened_at, valid_from, origin, project) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                *(memory_id, text, kind, Status.ACTIVE, confidence, _iso(said), _iso(said)),
                *(last.speaker if last else speaker, _iso(happened_at), _iso(valid_from or said), origin),
                beside.project if beside else self._project_for(last, slot, kind),
            )
            self._db.run_many(
                "INSERT OR IGNORE INTO memory_sources VALUES (?, ?)",
                [(memory_id, source.id) for source in sources],
            )
            self._record(Change(memory_id, said, "learned" if last else "added", message=message))
            return self._set_text(memory_id, text, slot)

    def get(self, memory_id: str) -> Memory:
        for memory in self.select("id = ?", memory_id):
            return memory
        raise NotFoundError(f"There is no memory {memory_id!r}.")

    def get_many(self, memory_ids: Iterable[str]) -> list[Memory]:
        return self.select("id IN (SELECT value FROM json_each(?))", json_list(memory_ids))

    def all(self, status: Status | None = None) -> list[Memory]:
        return self.select("status = coalesce(?, status)", status)

    def from_message(self, message_id: str) -> list[Memory]:
        return self.select("id IN (SELECT memory FROM memory_sources WHERE message = ?)", message_id)

    def alike(self, text: str, speaker: str | None) -> list[Memory]:
        """The speaker's memories, of any status, that have the most words in common with the text."""
        ids = self.index.matching(Source.MEMORY, content_words(text) or words(text), _ALIKE)
        return [memory for memory in self.get_many(ids) if memory.speaker == speaker]

    def with_entities(self, entities: Iterable[str]) -> list[Memory]:
        return self.select(
            "id IN (SELECT record FROM search_entities JOIN search_items ON search_items.id = item"
            " WHERE source = 'memory' AND entity IN (SELECT value FROM json_each(?)))",
            json_list(map(entity_key, entities)),
        )

    def select(self, condition: str, *parameters: object) -> list[Memory]:
        """Memories that meet an SQL condition, the earliest said first."""
        sql = _SELECT.format(f"({condition}) AND {in_sight(self.bank)}")
        return [_memory(row) for row in self._db.rows(sql, *parameters)]

    def count(self, status: Status | None = None) -> int:
        sql = f"SELECT count(*) FROM memories WHERE status = coalesce(?, status) AND {in_sight(self.bank)}"
        return int(self._db.value(sql, status))

    def last_change(self) -> tuple[int, int]:
        """Differs after any memory is added, changed or removed."""
        return self._db.value("SELECT coalesce(max(rowid), 0) FROM memory_changes"), self.count()

    def derived(self, key: str, derive: Callable[["MemoryStore"], T]) -> T:
        """What `derive` makes of the memories, kept until one of them changes."""
        cache, version = self.bank.cache, (self.last_change(), sight_of(self.bank))
        if cache.get(key, (None,))[0] != version:
            cache[key] = version, derive(self)
        found: T = cache[key][1]
        return found

    def history(self, memory_id: str) -> list[Change]:
        sql = "SELECT at, action, previous_text, message FROM memory_changes WHERE memory = ? ORDER BY rowid"
        rows = self._db.rows(sql, memory_id)
        return [Change(memory_id, datetime.fromisoformat(at), *rest) for at, *rest in rows]

    def strengthen(self, memory_id: str, source: StoredMessage | None = None) -> Memory:
        """Note that the memory was said again, or confirmed. One message counts once."""
        with self._db.transaction():
            memory = self.get(memory_id)
            if source and source.id in memory.sources:
                return memory
            at = moment(source.at if source else None)
            if source:
                self._db.run("INSERT INTO memory_sources VALUES (?, ?)", memory_id, source.id)
            self._db.run(
                "UPDATE memories SET confidence = confidence + (1 - confidence) * ?, confirmed_at = ? WHERE id = ?",
                *(REPEAT_GAIN, _iso(max(at, memory.confirmed_at)), memory_id),
            )
            self._record(Change(memory_id, at, "strengthened", message=source.id if source else None))
            return self.get(memory_id)

    def edit(
        self,
        memory_id: str,
        text: str,
        *,
        kind: Kind | None = None,
        record: bool = True,
        slot: Slot | None = None,
    ) -> Memory:
        """Reword a memory. With `record` off, the old wording is not kept in its history. `slot` is as for `add`."""
        text = mask_secrets(checked_text(text, MAX_MEMORY, "memory"))
        slot = slot or read_slot(text)
        with self._db.transaction():
            memory = self.get(memory_id)
            self._db.run("UPDATE memories SET kind = coalesce(?, kind) WHERE id = ?", kind, memory_id)
            if record and text != memory.text:
                self._record(Change(memory_id, moment(), "edited", previous_text=memory.text))
            return self._set_text(memory_id, text, slot)

    def set_slot(self, memory: Memory, slot: Slot) -> Memory:
        """Unless the memory has been reworded since it was read."""
        with self._db.transaction():
            now = self.get(memory.id)
            return self._set_text(memory.id, memory.text, slot) if now.text == memory.text else now

    def set_status(
        self, memory_id: str, status: Status, *, until: datetime | None = None, message: str | None = None
    ) -> Memory:
        """`until` is when a superseded memory stopped holding; `message` is what caused the change."""
        with self._db.transaction():
            if self.get(memory_id).status != status:
                ended = _iso(moment(until)) if status == Status.SUPERSEDED else None
                self._db.run(
                    "UPDATE memories SET status = ?, valid_until = ? WHERE id = ?", status, ended, memory_id
                )
                self._record(Change(memory_id, moment(), _STATUS_ACTIONS[status], message=message))
            return self.get(memory_id)

    def set_pinned(self, memory_id: str, pinned: bool) -> Memory:
        with self._db.transaction():
            if self.get(memory_id).pinned != pinned:
                self._db.run("UPDATE memories SET pinned = ? WHERE id = ?", pinned, memory_id)
                self._record(Change(memory_id, moment(), "pinned" if pinned else "unpinned"))
            return self.get(memory_id)

    def move(self, memory: Memory, project: str | None) -> None:
        now = moment()
        with self._db.transaction():
            self._db.run(
                "UPDATE memories SET project = ?, moved_at = ? WHERE id = ?", project, _iso(now), memory.id
            )
            self._record(Change(memory.id, now, "moved"))

    def remove_source(self, memory_id: str, message_id: str) -> None:
        """Take back one repeat."""
        with self._db.transaction():
            of_both = "WHERE memory = ? AND message = ?"
            if self._db.run(f"DELETE FROM memory_sources {of_both}", memory_id, message_id).rowcount:
                self._db.run(f"DELETE FROM memory_changes {of_both}", memory_id, message_id)
                self._db.run(
                    "UPDATE memories SET confidence = max(0, (confidence - ?1) / (1 - ?1)) WHERE id = ?2",
                    *(REPEAT_GAIN, memory_id),
                )

    def delete(self, memory_id: str) -> None:
        """Remove the memory's own rows. Forgetting also removes everything that repeats it."""
        with self._db.transaction():
            self.index.remove(Source.MEMORY, [memory_id])
            self._db.run("DELETE FROM reply_context WHERE record = ?", memory_id)
            self._db.run("DELETE FROM memories WHERE id = ?", memory_id)

    def take_back(self, memory_id: str) -> None:
        """Undo a memory's making. One that has been edited or said again since goes to the archive."""
        with self._db.transaction():
            if any(change.action in ("edited", "strengthened") for change in self.history(memory_id)):
                self.set_pinned(memory_id, False)
                self.set_status(memory_id, Status.ARCHIVED)
            else:
                self.delete(memory_id)

    def reindex(self, memory: Memory) -> None:
        self.index.remove(Source.MEMORY, [memory.id])
        self.index.add(
            *(Source.MEMORY, memory.id, memory.text, memory.said_at),
            speaker=memory.speaker,
            happened_at=memory.happened_at,
            also=attribute_of(memory.slot).asked_as,
        )

    def _project_for(self, source: StoredMessage | None, slot: Slot, kind: Kind) -> str | None:
        if source is None:
            return home_of(self.bank)
        project = project_of(self.bank, source.conversation)
        shared = source.speaker is None and holds_everywhere(slot, kind) and not is_sealed(self.bank, project)
        return None if shared else project

    def _set_text(self, memory_id: str, text: str, slot: Slot) -> Memory:
        self._db.run(
            "UPDATE memories SET text = ?, subject = ?, attribute = ?, value = ?, polarity = ?,"
            " entities = ? WHERE id = ?",
            *(text, slot.subject, slot.attribute, slot.value, slot.polarity),
            *(json.dumps(find_entities(text), ensure_ascii=False), memory_id),
        )
        memory = self.get(memory_id)
        self.reindex(memory)
        return memory

    def _record(self, change: Change) -> None:
        self._db.run(
            "INSERT INTO memory_changes VALUES (?, ?, ?, ?, ?, ?)",
            *(new_id(), change.memory, _iso(change.at), change.action, change.previous_text, change.message),
        )


def _iso(at: datetime | None) -> str | None:
    return at.isoformat() if at else None


def _time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None


def _memory(row: sqlite3.Row) -> Memory:
    return Memory(
        id=row["id"],
        text=row["text"],
        kind=Kind(row["kind"]),
        status=Status(row["status"]),
        confidence=row["confidence"],
        said_at=datetime.fromisoformat(row["said_at"]),
        confirmed_at=datetime.fromisoformat(row["confirmed_at"]),
        slot=Slot(row["subject"], row["attribute"], row["value"], row["polarity"]),
        speaker=row["speaker"],
        entities=tuple(json.loads(row["entities"])),
        sources=tuple(row["sources"].split(",")) if row["sources"] else (),
        happened_at=_time(row["happened_at"]),
        valid_from=_time(row["valid_from"]),
        valid_until=_time(row["valid_until"]),
        pinned=bool(row["pinned"]),
        uses=row["uses"],
        project=row["project"],
        origin=row["origin"],
    )
