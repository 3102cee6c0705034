"""Putting conversations from a file into a bank.

The whole file is read into a spool first, so that a broken one changes nothing. It is then written in
short turns, so that a chat can go on. If that is cut short, the same import adds the rest.
"""

import pickle
import re
import sqlite3
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import datetime

from kairo.errors import InvalidInputError
from kairo.inputs import checked_text
from kairo.language.display import shorten
from kairo.language.secrets import mask_secrets
from kairo.language.sentences import passages
from kairo.memory.records import Message, Role, Slot
from kairo.memory.store.index import Progress
from kairo.memory.store.memories import MAX_MEMORY, MemoryStore
from kairo.memory.store.messages import MAX_LABEL, MAX_MESSAGE, MAX_STORED, MessageStore
from kairo.memory.store.summary import refresh_summary
from kairo.storage.database import scratch_database
from kairo.storage.jobs import Priority
from kairo.transfer.records import Chat, Imported, Said, fingerprint

# Another program says nothing of how sure it is, and its wording cannot be checked against a message.
FACT_CONFIDENCE = 0.7

# Padding, and the colours of text that was pasted from a terminal.
_NOISE = re.compile(r"\x00|\x1b\[[\d;]{0,20}m")
_STRAIGHT = str.maketrans("‘’“”–—", "''\"\"--")


class Importer:
    def __init__(
        self, memories: MemoryStore, messages: MessageStore, *, learn: bool = True, again: bool = False
    ) -> None:
        self._memories = memories
        self._messages = messages
        self._bank = messages.bank
        self._learn = learn
        self._again = again
        self._counts: Counter[str] = Counter()

    def run(self, chats: Iterable[Chat], name: str, progress: Progress | None = None) -> Imported:
        with scratch_database() as spool:
            sources, total = self._fill(spool, chats)
            if not total:
                raise InvalidInputError(f"{name} holds no message or note with text.")
            done = 0
            with self._bank.db.long_write() as give_way:
                # Oldest first, so that a later fact is learned after the one that it replaces.
                for (packed,) in spool.execute("SELECT chat FROM chats ORDER BY at, rowid"):
                    chat = pickle.loads(packed)
                    self._store(chat, give_way)
                    done += len(chat.said)
                    if progress:
                        progress(done, total)
        counts = self._counts
        return Imported(
            " and ".join(sources),
            *(counts["conversations"], counts["messages"], counts["memories"]),
            known=counts["known"],
            empty=counts["empty"],
        )

    def _fill(self, spool: sqlite3.Connection, chats: Iterable[Chat]) -> tuple[list[str], int]:
        spool.execute("CREATE TABLE chats (at REAL, chat BLOB)")
        spool.execute("CREATE INDEX in_order ON chats (at)")
        sources, total = set(), 0
        for chat in chats:
            sources.add(chat.source)
            said = tuple(_storable(chat))
            self._counts["empty"] += sum(not _clean(message.text) for message in chat.said)
            if said and said[0].at:
                packed = pickle.dumps(replace(chat, said=said))
                spool.execute("INSERT INTO chats VALUES (?, ?)", (said[0].at.timestamp(), packed))
                total += len(said)
        return sorted(sources), total

    def _store(self, chat: Chat, give_way: Callable[[], None]) -> None:
        conversation, added = fingerprint(chat.source, chat.id), False
        for said in chat.said:
            if self._is_new(said):
                self._add(said, conversation, chat)
                added = True
            else:
                self._counts["known"] += 1
            give_way()
        self._counts["conversations"] += added
        if added or self._bank.db.value("SELECT summary = '' FROM conversations WHERE id = ?", conversation):
            refresh_summary(self._messages, conversation)

    def _is_new(self, said: Said) -> bool:
        db = self._bank.db
        if db.run("INSERT OR IGNORE INTO imported VALUES (?)", said.id).rowcount:
            return True
        sql = "SELECT 1 FROM messages WHERE ref = ?1 UNION ALL SELECT 1 FROM forgotten WHERE ref = ?1"
        return self._again and not db.value(sql, said.id)

    def _add(self, said: Said, conversation: str, chat: Chat) -> None:
        starts = not self._bank.db.value("SELECT 1 FROM conversations WHERE id = ?", conversation)
        stored = self._messages.add(
            Message(said.text, said.speaker, said.at, conversation, said.id, said.role)
        )
        self._counts["messages"] += 1
        if starts and (title := _clean(shorten(chat.title, MAX_LABEL))):
            self._messages.rename(conversation, title)
        if not (self._learn and said.learn and said.role is Role.USER):
            return
        if said.fact and len(said.fact) <= MAX_MEMORY:
            self._memories.add(
                said.fact, confidence=FACT_CONFIDENCE, sources=[stored], slot=Slot(), origin=chat.source
            )
            self._messages.mark_learned(stored.id)
            self._bank.jobs.add("scan", priority=Priority.IDLE)
            self._counts["memories"] += 1
        else:
            self._bank.jobs.add("learn", stored.id, Priority.BACKLOG)


def _storable(chat: Chat) -> Iterator[Said]:
    """The messages that hold text, each with a time, cut to the bank's limits, with a fingerprint as id."""
    first = next((said.at for said in chat.said if said.at), None)
    at: datetime | None = chat.at if chat.loose else first or chat.at
    repeats: Counter[str] = Counter()
    size = MAX_MESSAGE if chat.loose else MAX_STORED
    for said in chat.said:
        if not (text := _clean(said.text)):
            continue
        dated = said.at or at
        at = at if chat.loose else dated
        if said.id:
            key = fingerprint(chat.source, chat.id, said.id)
        else:
            # Masked first, or a password could be found by trying guesses against the fingerprint.
            words = " ".join(mask_secrets(_clean(said.same_as or text)).translate(_STRAIGHT).split())
            if chat.loose:  # By the date as written, which a change of time zone leaves as it is.
                day = said.at.date().isoformat() if said.at and chat.source == "notes" else None
                key = fingerprint(day, said.role, said.speaker, words)
            else:
                repeats[words] += 1
                key = fingerprint(chat.source, chat.id, said.role, words, repeats[words])
        speaker = _clean(shorten(said.speaker or "", MAX_LABEL)) or None
        for number, piece in enumerate(passages(text, size)):
            yield replace(
                said, text=piece, at=dated, speaker=speaker, id=f"{key}-{number}" if number else key
            )


def _clean(text: str) -> str:
    """The text as the bank would store it, or "" where it would refuse it as empty."""
    try:
        text = checked_text(_NOISE.sub("", text), len(text))
    except InvalidInputError:
        return ""
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\xa0", " "))
