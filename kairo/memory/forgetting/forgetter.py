"""Forgetting: a memory leaves the bank, together with everything that repeats it."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from kairo.errors import InvalidInputError
from kairo.language.display import count, shorten
from kairo.language.secrets import GAP
from kairo.memory.forgetting.columns import TextColumns
from kairo.memory.forgetting.redaction import says_nothing
from kairo.memory.forgetting.scope import Scope
from kairo.memory.records import Memory, Role, Status, StoredMessage
from kairo.memory.store.memories import MAX_MEMORY, MemoryStore
from kairo.memory.store.messages import TITLE_LENGTH, MessageStore
from kairo.memory.store.slots import still_in
from kairo.memory.store.summary import refresh_summary
from kairo.storage.jobs import Priority


@dataclass(frozen=True)
class Edit:
    """One text that loses words."""

    label: str  # "message", "reply", "title", "memory", or a feature's own word
    before: str
    after: str | None  # None when it goes whole


@dataclass(frozen=True)
class Forgetting:
    """What forgetting takes, or would take."""

    memories: list[Memory]  # those asked for, then any that only said the same
    edits: list[Edit]
    kept: list[
        str
    ]  # words of theirs that stay somewhere, because other memories or many other chats use them
    restored: list[Memory]  # what they had replaced, and holds again

    def summary(self) -> str:
        """Counts only, so that it is safe to save: "1 memory, and its words in 2 messages and 1 reply"."""
        parts = [count(n, label) for label, n in Counter(edit.label for edit in self.edits).items()]
        places = " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
        whose = "its" if len(self.memories) == 1 else "their"
        return count(len(self.memories), "memory") + (f", and {whose} words in {places}" if places else "")


class _PreviewOver(Exception):
    pass


class Forgetter:
    def __init__(
        self,
        memories: MemoryStore,
        messages: MessageStore,
        release: Callable[[str], None],
        erasable: Callable[[], Iterable[TextColumns]],
    ) -> None:
        """`release` settles a memory's conflicts before it goes; `erasable` lists the features' text."""
        self._memories = memories
        self._messages = messages
        self._release = release
        self._erasable = erasable
        self._bank = memories.bank
        self._db = memories.bank.db

    def places(self) -> list[TextColumns]:
        """All text but that of messages and memories, which need more care."""
        return [
            TextColumns("conversations", "title", plain=("title",)),
            TextColumns("conversations", "summary", plain=("summary",), changed=self._index_summary),
            TextColumns("memory_changes", "earlier wording", plain=("previous_text",)),
            TextColumns("preferences", "persona", json=("value",), key="key", where="key = 'personas'"),
            TextColumns("jobs", "error report", plain=("error",)),
            *self._erasable(),
        ]

    def preview(self, memory_ids: Iterable[str], *, everywhere: bool = False) -> Forgetting:
        """It forgets and rolls back, so the preview cannot differ from the real thing."""
        try:
            with self._db.transaction():
                result = self._erase(memory_ids, everywhere)
                raise _PreviewOver
        except _PreviewOver:
            return result

    def forget(self, memory_ids: Iterable[str], *, everywhere: bool = False) -> Forgetting:
        with self._db.transaction():
            result = self._erase(memory_ids, everywhere)
            if not result.memories:
                return result
            # Should this process die before the files are clean, the job finishes the work.
            self._bank.jobs.add("scrub", priority=Priority.LIVE)
            job = self._bank.jobs.get("scrub")
        self._bank.scrub()
        self._db.run("DELETE FROM jobs WHERE id = ?", job and job.id)
        return result

    def scrub(self, _: str = "") -> None:
        self._bank.scrub()

    def _erase(self, memory_ids: Iterable[str], everywhere: bool) -> Forgetting:
        ids = [memory_ids] if isinstance(memory_ids, str) else list(memory_ids)
        if not all(isinstance(memory_id, str) for memory_id in ids):
            raise InvalidInputError("Name each memory by its id.")
        asked = [self._memories.get(memory_id) for memory_id in dict.fromkeys(ids)]
        if not asked:
            return Forgetting([], [], [], [])
        scope = Scope(self._memories, self._messages, asked, everywhere=everywhere)
        gone, edits = self._remove_memories(scope)
        # A reflection loses its words with its evidence, and must be listed before that.
        for place in (each for each in self.places() if each.drop):
            edits += self._redact_table(place, scope)
        edits = self._redact_messages(scope) + edits
        for place in (each for each in self.places() if not each.drop):
            edits += self._redact_table(place, scope)
        self._db.run_many("INSERT OR IGNORE INTO forgotten (id) VALUES (?)", [(m.id,) for m in gone])
        self._bank.jobs.add("reflect")
        superseded = [m.id for m in scope.bank_before if m.status is Status.SUPERSEDED]
        restored = [m for m in self._memories.get_many(superseded) if m.status is not Status.SUPERSEDED]
        return Forgetting(gone, edits, scope.kept(), restored)

    def _remove_memories(self, scope: Scope) -> tuple[list[Memory], list[Edit]]:
        edits = []
        for memory in scope.going:
            # Releasing one memory can delete another that was merged from it.
            if self._memories.get_many([memory.id]):
                self._release(memory.id)
                self._memories.delete(memory.id)
        left = set(self._db.column("SELECT id FROM memories"))
        for memory in scope.bank_before:
            if memory.id in left and (text := scope.reworded(memory)) != memory.text:
                self._memories.edit(
                    memory.id, text[:MAX_MEMORY], record=False, slot=still_in(memory.slot, text)
                )
                edits.append(Edit("memory", memory.text, text))
        lost = [memory for memory in scope.bank_before if memory.id not in left]
        return list({memory.id: memory for memory in scope.going + lost}.values()), edits

    def _redact_messages(self, scope: Scope) -> list[Edit]:
        edits: list[Edit] = []
        changed: dict[str, list[tuple[str, str]]] = defaultdict(list)
        emptied = set()
        for message, place, answers in scope.messages:
            # A reply to nothing but the fact is about it throughout, in words that no search could find.
            text = GAP if answers in emptied else scope.redact(message.text, place)
            if text == message.text and scope.taught_only_this(message):
                text = GAP
            if text == message.text:
                continue
            if message.role is Role.USER and place.taught and says_nothing(text):
                emptied.add(message.id)
            self._rewrite(message, text)
            changed[message.conversation].append((message.text, text))
            label = "reply" if message.role is Role.ASSISTANT else "message"
            edits.append(Edit(label, message.text, None if text == GAP else text))
        for before in self._messages.get_conversations(changed):
            titles = {
                shorten(old, TITLE_LENGTH): shorten(new, TITLE_LENGTH) for old, new in changed[before.id]
            }
            title = titles.get(before.title) or scope.redact(before.title, scope.place_of_title(before.id))
            self._db.run("UPDATE conversations SET title = ? WHERE id = ?", title, before.id)
            refresh_summary(self._messages, before.id)
            summary = self._messages.conversation(before.id).summary
            if title != before.title:
                edits.append(Edit("title", before.title, title))
            if before.summary and summary != before.summary:
                edits.append(Edit("summary", before.summary, summary or None))
        return edits

    def _rewrite(self, message: StoredMessage, text: str) -> None:
        self._db.run(
            "INSERT OR IGNORE INTO forgotten VALUES (?, ?, ?, ?)",
            *(message.id, message.ref, message.conversation if message.ref else None),
            len(message.text) if message.ref else None,
        )
        if says_nothing(text):
            self._db.run("UPDATE messages SET muted = 1 WHERE id = ?", message.id)
        self._messages.rewrite(message.id, text)
        # A job that is reading the old words will store nothing, and the message's other facts need a new one.
        if job := self._bank.jobs.get("learn", message.id):
            self._bank.jobs.add("learn", message.id, Priority(job.priority))

    def _redact_table(self, place: TextColumns, scope: Scope) -> list[Edit]:
        edits: list[Edit] = []
        columns = [*place.plain, *place.json]
        listed = ", ".join(f'"{column}"' for column in columns)
        for rowid, key, *values in self._db.rows(
            f'SELECT rowid, "{place.key}", {listed} FROM "{place.table}" WHERE {place.where}'
        ):
            changes: list[tuple[str, str]] = []
            redacted = [
                _redact_value(value, column in place.json, scope.redact, changes)
                for column, value in zip(columns, values, strict=True)
            ]
            if not changes:
                continue
            kept = not place.drop and self._update(
                place.table, rowid, dict(zip(columns, redacted, strict=True))
            )
            if not kept:
                self._db.run(f'DELETE FROM "{place.table}" WHERE rowid = ?', rowid)
            before, after = ("\n".join(dict.fromkeys(side)) for side in zip(*changes, strict=True))
            edits.append(Edit(place.label, before, after if kept else None))
            if place.changed:
                place.changed(key)
        return edits

    def _update(self, table: str, rowid: int, values: dict[str, Any]) -> bool:
        assignments = ", ".join(f'"{column}" = ?' for column in values)
        try:
            self._db.run(f'UPDATE "{table}" SET {assignments} WHERE rowid = ?', *values.values(), rowid)
        except sqlite3.IntegrityError:
            return False
        return True

    def _index_summary(self, conversation: str) -> None:
        self._messages.set_summary(conversation, self._messages.conversation(conversation).summary)


def _redact_value(
    value: Any, is_json: bool, redact: Callable[[str], str], changes: list[tuple[str, str]]
) -> Any:
    """A column's new value. Each text that changed is added to `changes`."""

    def walk(item: Any) -> Any:
        if isinstance(item, str) and (text := redact(item)) != item:
            changes.append((item, text))
            return text
        if isinstance(item, dict):
            return {key: walk(inner) for key, inner in item.items()}
        return [walk(inner) for inner in item] if isinstance(item, list) else item

    if not is_json or not isinstance(value, str):
        return walk(value)
    try:
        document = json.loads(value)
    except ValueError:
        return walk(value)
    redacted = walk(document)
    return value if redacted == document else json.dumps(redacted, ensure_ascii=False)
