"""Taking a forgotten memory, and all that repeats it, out of one bank or snapshot."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from kairo.language.display import shorten
from kairo.language.secrets import GAP
from kairo.memory.forgetting.columns import TextColumns
from kairo.memory.forgetting.redaction import says_nothing
from kairo.memory.forgetting.scope import Request, Scope
from kairo.memory.records import Memory, Role, StoredMessage
from kairo.memory.store.memories import MAX_MEMORY, MemoryStore
from kairo.memory.store.messages import TITLE_LENGTH, MessageStore
from kairo.memory.store.slots import still_in
from kairo.memory.store.summary import refresh_summary
from kairo.storage.jobs import Priority

_Changes = list[tuple[str, str]]
# A title that is the start of a message fares as that message does, and so does a summary, which is all quotes.
_OWN_TITLE = """NOT EXISTS (SELECT 1 FROM messages WHERE conversation = conversations.id
    AND instr(text, rtrim(title, '…')) = 1)"""


@dataclass(frozen=True)
class Edit:
    """One text that loses words."""

    label: str  # "message", "reply", "title", "memory", or a feature's own word
    before: str
    after: str | None  # None when it goes whole


@dataclass(frozen=True)
class Erased:
    scope: Scope
    memories: list[Memory]
    edits: list[Edit]
    messages: dict[str, str]  # the new texts, by id


class Eraser:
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
        """All text but that of messages, summaries and memories, which need more care."""
        return [
            TextColumns("conversations", "title", plain=("title",), where=_OWN_TITLE),
            TextColumns("memory_changes", "earlier wording", plain=("previous_text",)),
            TextColumns("preferences", "persona", json=("value",), key="key", where="key = 'personas'"),
            TextColumns("jobs", "error report", plain=("error",)),
            *self._erasable(),
        ]

    def read_ahead(self, request: Request, progress: Callable[[int, int], None]) -> None:
        """Have the models read each mention now, while no writer has to wait for them."""
        scope = Scope(self._memories, self._messages, request)
        for done, (message, place, _) in enumerate(scope.messages, 1):
            scope.redact(message.text, "message", place)
            progress(done, len(scope.messages))
        for memory in scope.bank_before:
            scope.reworded(memory)
        for columns in self.places():
            list(self._redacted_rows(columns, scope))

    def erase(self, request: Request) -> Erased:
        """Call it in a transaction."""
        scope = Scope(self._memories, self._messages, request)
        gone, edits = self._remove_memories(scope)
        # A reflection loses its words with its evidence, and must be listed before that.
        for place in (each for each in self.places() if each.drop):
            edits += self._redact_table(place, scope)
        texts = {key: text for key, text in self._new_texts(scope).items() if key not in request.spared}
        texts |= request.texts
        edits = self._rewrite_messages(texts, scope) + edits
        for place in (each for each in self.places() if not each.drop):
            edits += self._redact_table(place, scope)
        for conversation, summary in self._db.rows("SELECT id, summary FROM conversations"):
            if scope.has_words(summary):  # It may quote a reply that has been replaced since.
                refresh_summary(self._messages, conversation)
        self._db.run_many("INSERT OR IGNORE INTO forgotten (id) VALUES (?)", [(m.id,) for m in gone])
        self._bank.jobs.add("reflect")
        return Erased(scope, gone, edits, texts)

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

    def _new_texts(self, scope: Scope) -> dict[str, str]:
        texts, emptied = {}, set()
        for message, place, answers in scope.messages:
            # A reply to nothing but the fact is about it throughout, in words that no search could find.
            if answers in emptied or scope.taught_only_this(message):
                text = scope.emptied(message.text, _label(message))
            else:
                text = scope.redact(message.text, _label(message), place)
            if text != message.text:
                texts[message.id] = text
                if message.role is Role.USER and place.taught and says_nothing(text):
                    emptied.add(message.id)
        return texts

    def _rewrite_messages(self, texts: Mapping[str, str], scope: Scope) -> list[Edit]:
        edits: list[Edit] = []
        changed: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for message in self._messages.get_many(texts):
            text = texts[message.id]
            self._rewrite(message, text)
            changed[message.conversation].append((message.text, text))
            edits.append(Edit(_label(message), message.text, None if text == GAP else text))
        for before in self._messages.get_conversations(changed):
            titles = {
                shorten(old, TITLE_LENGTH): shorten(new, TITLE_LENGTH) for old, new in changed[before.id]
            }
            title = titles.get(before.title) or scope.redact(
                before.title, "title", scope.place_of_title(before.id)
            )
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

    def _redacted_rows(
        self, place: TextColumns, scope: Scope
    ) -> Iterator[tuple[int, str, dict[str, Any], _Changes]]:
        """For each row that would lose words: its rowid, its key, its new values, and the texts that differ."""
        columns = [*place.plain, *place.json]
        listed = ", ".join(f'"{column}"' for column in columns)
        for rowid, key, *values in self._db.rows(
            f'SELECT rowid, "{place.key}", {listed} FROM "{place.table}" WHERE {place.where}'
        ):
            changes: _Changes = []
            redacted = [
                _redact_value(value, column in place.json, partial(scope.redact, label=place.label), changes)
                for column, value in zip(columns, values, strict=True)
            ]
            if changes:
                yield rowid, key, dict(zip(columns, redacted, strict=True)), changes

    def _redact_table(self, place: TextColumns, scope: Scope) -> list[Edit]:
        edits: list[Edit] = []
        for rowid, key, values, changes in self._redacted_rows(place, scope):
            kept = not place.drop and self._update(place.table, rowid, values)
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


def _label(message: StoredMessage) -> str:
    return "reply" if message.role is Role.ASSISTANT else "message"


def _redact_value(value: Any, is_json: bool, redact: Callable[[str], str], changes: _Changes) -> Any:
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
