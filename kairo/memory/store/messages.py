"""Conversations and their messages."""

import sqlite3
from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import takewhile

from kairo.errors import InvalidInputError, NotFoundError
from kairo.inputs import checked_text, local, moment
from kairo.language.display import shorten
from kairo.language.secrets import mask_secrets
from kairo.memory.records import Conversation, Message, Role, Source, StoredMessage
from kairo.memory.store.index import SearchIndex
from kairo.memory.store.sight import home_of, in_sight, said_in_sight
from kairo.storage.database import json_list, new_id

MAX_MESSAGE = 8_000  # typed into the chat, or retained
MAX_STORED = 500_000  # ingested or imported
MAX_LABEL = 200  # a title, a speaker, a ref or a conversation's id
TITLE_LENGTH = 48


class MessageStore:
    """Secrets are masked here, before a word is written or indexed."""

    def __init__(self, index: SearchIndex) -> None:
        self.index = index
        self.bank = index.bank
        self._db = index.bank.db

    def add(self, message: Message, *, persona: str | None = None, complete: bool = True) -> StoredMessage:
        """Save and index a message, starting its conversation if that is new."""
        stored = StoredMessage(
            id=new_id(),
            conversation=_label(message.conversation, "conversation") or new_id(),
            role=_role(message.role),
            text=mask_secrets(checked_text(message.text, MAX_STORED)),
            at=moment(message.at),
            speaker=_label(message.speaker, "speaker"),
            ref=_label(message.ref, "ref"),
            persona=persona,
            complete=complete,
        )
        with self._db.transaction():
            self._db.run(
                "INSERT INTO conversations (id, title, started_at, updated_at, project) VALUES (?1, ?2, ?3, ?3, ?4)"
                " ON CONFLICT DO UPDATE SET started_at = min(started_at, ?3), updated_at = max(updated_at, ?3)",
                *(stored.conversation, shorten(stored.text, TITLE_LENGTH), _sortable(stored.at)),
                home_of(self.bank),
            )
            self._db.run(
                "INSERT INTO messages (id, conversation, role, text, at, speaker, ref, persona, complete)"
                " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                *(stored.id, stored.conversation, stored.role, stored.text, stored.at.isoformat()),
                *(stored.speaker, stored.ref, persona, complete),
            )
            self.reindex(stored, new=True)
        return stored

    def get(self, message_id: str) -> StoredMessage | None:
        return next(iter(self.select("id = ?", message_id)), None)

    def get_many(self, message_ids: Iterable[str]) -> list[StoredMessage]:
        return self.select("id IN (SELECT value FROM json_each(?))", json_list(message_ids))

    def in_conversation(self, conversation: str) -> list[StoredMessage]:
        return self.select("conversation = ?", conversation)

    def replies_to(self, message: StoredMessage) -> list[StoredMessage]:
        after = "conversation = ? AND rowid > (SELECT rowid FROM messages WHERE id = ?)"
        later = self.select(after, message.conversation, message.id)
        return list(takewhile(lambda each: each.role is Role.ASSISTANT, later))

    def select(self, condition: str = "1", *parameters: object) -> list[StoredMessage]:
        """Messages that meet an SQL condition, in the order they were saved."""
        sql = f"SELECT * FROM messages WHERE ({condition}) AND {said_in_sight(self.bank)} ORDER BY rowid"
        return [_message(row) for row in self._db.rows(sql, *parameters)]

    def has(self, message: Message) -> bool:
        """Whether this very message is stored already. Only one with a `ref` can be recognised."""
        return message.ref is not None and bool(
            self._db.value(
                "SELECT 1 FROM messages INDEXED BY messages_by_ref WHERE ref = ? AND text = ?"
                " AND conversation = coalesce(?, conversation)",
                _label(message.ref, "ref"),
                mask_secrets(checked_text(message.text, MAX_STORED)),
                _label(message.conversation, "conversation"),
            )
        )

    def rewrite(self, message_id: str, text: str, *, complete: bool | None = None) -> None:
        with self._db.transaction():
            self._db.run(
                "UPDATE messages SET text = ?, complete = coalesce(?, complete) WHERE id = ?",
                *(mask_secrets(text), complete, message_id),
            )
            if message := self.get(message_id):
                self.reindex(message)

    def mark_learned(self, message_id: str) -> None:
        self._db.run("UPDATE messages SET learned = 1 WHERE id = ?", message_id)

    def mute(self, message_id: str) -> None:
        """Keep the message in its conversation, but neither recall it nor learn from it."""
        with self._db.transaction():
            self._db.run("UPDATE messages SET muted = 1 WHERE id = ?", message_id)
            self.index.remove(Source.MESSAGE, [message_id])
            if message := self.get(message_id):
                self.set_summary(message.conversation, "")
                self.bank.jobs.add("summarise", message.conversation)

    def rate(self, message_id: str, rating: int) -> None:
        if rating not in (-1, 0, 1):
            raise InvalidInputError("A rating is -1, 0 or 1.")
        if not self._db.run("UPDATE messages SET rating = ? WHERE id = ?", rating, message_id).rowcount:
            raise NotFoundError(f"There is no message {message_id!r}.")

    def delete(self, message_ids: Iterable[str]) -> None:
        ids = list(message_ids)
        with self._db.transaction():
            self.index.remove(Source.MESSAGE, ids)
            self._db.run("DELETE FROM messages WHERE id IN (SELECT value FROM json_each(?))", json_list(ids))

    def reindex(self, message: StoredMessage, *, new: bool = False) -> None:
        if not new:
            self.index.remove(Source.MESSAGE, [message.id])
        if message.complete and not message.muted:
            self.index.add(
                *(Source.MESSAGE, message.id, message.text, message.at),
                conversation=message.conversation,
                speaker=message.speaker,
                role=message.role,
            )

    def conversations(self, limit: int | None = None, search: str = "") -> list[Conversation]:
        """The most recent first. `search` looks in titles."""
        sql = (
            "SELECT * FROM conversations WHERE instr(lower(title), lower(?)) AND branch_of IS NULL"
            f" AND {in_sight(self.bank)} ORDER BY updated_at DESC LIMIT ?"
        )
        return [_conversation(row) for row in self._db.rows(sql, search, -1 if limit is None else limit)]

    def conversation(self, conversation: str) -> Conversation:
        for found in self.get_conversations([conversation]):
            return found
        raise NotFoundError(f"There is no conversation {conversation!r}.")

    def get_conversations(self, ids: Iterable[str]) -> list[Conversation]:
        sql = f"SELECT * FROM conversations WHERE id IN (SELECT value FROM json_each(?)) AND {in_sight(self.bank)}"
        return [_conversation(row) for row in self._db.rows(sql, json_list(ids))]

    def rename(self, conversation: str, title: str) -> None:
        self.conversation(conversation)
        title = " ".join(mask_secrets(checked_text(title, MAX_LABEL, "title")).split())
        self._db.run("UPDATE conversations SET title = ? WHERE id = ?", title, conversation)

    def set_summary(self, conversation: str, summary: str) -> None:
        with self._db.transaction():
            self._db.run("UPDATE conversations SET summary = ? WHERE id = ?", summary, conversation)
            self.index.remove(Source.SUMMARY, [conversation])
            if summary:
                at = self.conversation(conversation).updated_at
                self.index.add(Source.SUMMARY, conversation, summary, at, conversation=conversation)

    def delete_conversation(self, conversation: str) -> None:
        self.conversation(conversation)
        with self._db.transaction():
            self.delete(message.id for message in self.in_conversation(conversation))
            self.index.remove(Source.SUMMARY, [conversation])
            self._db.run("DELETE FROM conversations WHERE id = ?", conversation)


def _label(value: object, what: str) -> str | None:
    return None if value is None or not str(value).strip() else checked_text(str(value), MAX_LABEL, what)


def _role(role: str) -> Role:
    try:
        return Role(role)
    except ValueError:
        raise InvalidInputError(f"A message's role is user or assistant, not {role!r}.") from None


def _sortable(at: datetime) -> str:
    return at.astimezone(UTC).isoformat(timespec="microseconds")


def _message(row: sqlite3.Row) -> StoredMessage:
    flags = {name: bool(row[name]) for name in ("complete", "learned", "muted")}
    parsed = {"role": Role(row["role"]), "at": datetime.fromisoformat(row["at"])}
    return StoredMessage(**{**row, **flags, **parsed})


def _conversation(row: sqlite3.Row) -> Conversation:
    started = local(datetime.fromisoformat(row["started_at"]))
    updated = local(datetime.fromisoformat(row["updated_at"]))
    return Conversation(row["id"], row["title"], row["summary"], started, updated, row["project"])
