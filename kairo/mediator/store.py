"""The mediator's tables: disputes, agreements, and the answers to drafts."""

import hashlib
import sqlite3
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from datetime import datetime
from itertools import islice, product
from typing import NamedTuple

from kairo.errors import NotFoundError
from kairo.language.words import stem, word_forms, words
from kairo.mediator.entries import Spellings, checked, person_key
from kairo.mediator.records import TEXT_FIELDS, Agreement, Dispute, Scope, Severity
from kairo.mediator.safety import Alarms
from kairo.memory.forgetting.columns import TextColumns
from kairo.memory.records import Source
from kairo.memory.store.index import SearchIndex
from kairo.storage.database import json_list, new_id

_COLUMNS = ", ".join(["at", "timed", *TEXT_FIELDS])
# Enough for a topic of three words. It bounds the work on a long one.
MAX_FORMER_KEYS = 1000
# The preference that holds when each entry was imported, for as long as it is as the file had it.
_IMPORTED = "imported_disputes"
# Only the conversation in hand looks back at them.
MAX_SHOWN = 200


@dataclass(frozen=True)
class DraftAnswer:
    answered_in: str | None
    dispute: str | None
    agreement: str | None


class Shown(NamedTuple):
    """What a reply held."""

    action: str | None = None  # the step that it proposed
    help: bool = False


class DisputeStore:
    """Every dispute is checked before it is written, and indexed with it."""

    def __init__(self, index: SearchIndex) -> None:
        self._index = index
        self.db = index.bank.db
        self.alarms = Alarms(index.bank)

    def all(self) -> list[Dispute]:
        """The oldest first."""
        return [_dispute(row) for row in self.db.rows("SELECT * FROM disputes ORDER BY julianday(at), rowid")]

    def get(self, dispute_id: str) -> Dispute:
        if row := self.db.row("SELECT * FROM disputes WHERE id = ?", dispute_id):
            return _dispute(row)
        raise NotFoundError(f"There is no dispute {dispute_id!r}.")

    def save(self, dispute: Dispute) -> Dispute:
        """Add a dispute that has no id, or replace the one with its id."""
        dispute = checked(dispute)
        with self.db.transaction():
            others = [other for other in self.all() if other.id != dispute.id]
            dispute = Spellings(others).applied_to(dispute)
            if not dispute.id:
                return self._insert(dispute, None)
            old = self.get(dispute.id)
            sql = f"UPDATE disputes SET ({_COLUMNS}) = (?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?"
            self.db.run(sql, *_values(dispute), dispute.id)
            same = all(getattr(old, n) == getattr(dispute, n) for n in ("topic", *TEXT_FIELDS[4:]))
            self._reworded(dispute.id, same_words=same)
            self._note_imports(dropped=[dispute.id])
        return dispute

    def add_new(self, disputes: Sequence[Dispute]) -> int:
        """Add, all or none, those of the checked disputes that the log lacks. Returns how many."""
        with self.db.transaction():
            log = self.all()
            origins = dict(map(tuple, self.db.rows("SELECT id, origin FROM disputes")))
            held = Counter(key for d in log for key in {_digest(d), _digest(d, timed=False), origins[d.id]})
            stemmed = not {origins[d.id] for d in log} <= {None, *map(_digest, log)}
            spellings, added = Spellings(log, disputes), []
            for dispute in dict.fromkeys(map(spellings.applied_to, disputes)):
                digest = _digest(dispute)
                if stemmed and held[digest] <= 0:
                    former = (_digest(dispute, key) for key in _former_keys(dispute.topic))
                    digest = next((key for key in former if held[key] > 0), digest)
                held[digest] -= 1
                if held[digest] < 0:
                    added.append(self._insert(dispute, digest).id)
            self._note_imports(added=added)
        return len(added)

    def last_import(self) -> list[Dispute]:
        imports = self._imports()
        imported = [dispute for dispute in self.all() if dispute.id in imports]
        latest = max((imports[dispute.id] for dispute in imported), default=None)
        return [dispute for dispute in imported if imports[dispute.id] == latest]

    def delete(self, *dispute_ids: str) -> None:
        for dispute_id in dispute_ids:
            self.get(dispute_id)
        with self._index.bank.deleting("disputes", dispute_ids):
            self._index.remove(Source.DISPUTE, dispute_ids)
            for table, column in (("reply_context", "record"), ("disputes", "id")):
                sql = f"DELETE FROM {table} WHERE {column} IN (SELECT value FROM json_each(?))"
                self.db.run(sql, json_list(dispute_ids))
            self._note_imports(dropped=dispute_ids)
            self.alarms.drop(*dispute_ids)

    def reindex(self) -> None:
        with self.db.transaction():
            indexed = self.db.column("SELECT record FROM search_items WHERE source = ?", Source.DISPUTE)
            self._index.remove(Source.DISPUTE, indexed)
            for dispute in self.all():
                self._add_to_index(dispute)

    def erasable(self) -> list[TextColumns]:
        labels, prose = ("person_a", "person_b", "topic"), ("description", "context", "other_side")
        return [
            TextColumns("disputes", "dispute", (*labels, *prose), changed=self._reworded),
            TextColumns("agreements", "agreement", (*labels, "text")),
        ]

    def agreements(self) -> list[Agreement]:
        rows = self.db.rows("SELECT * FROM agreements ORDER BY julianday(at), rowid")
        return [_agreement(row) for row in rows]

    def add_agreement(self, new: Agreement) -> Agreement:
        first, second = (*new.scope.people, "", "")[:2]
        row = (new.id, new.at.isoformat(), new.text, new.scope.topic, first, second, new.action, new.worked)
        self.db.run("INSERT INTO agreements VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *row)
        return new

    def judge(self, agreement_id: str, worked: bool | None) -> Agreement:
        self.db.run("UPDATE agreements SET worked = ? WHERE id = ?", worked, agreement_id)
        return self._agreement(agreement_id)

    def delete_agreement(self, agreement_id: str) -> None:
        self._agreement(agreement_id)
        with self._index.bank.deleting("agreements", [agreement_id]):
            self.db.run("DELETE FROM agreements WHERE id = ?", agreement_id)

    def answers(self, message_ids: Sequence[str]) -> dict[str, DraftAnswer]:
        """What became of the drafts that these messages began."""
        sql = "SELECT * FROM draft_answers WHERE message IN (SELECT value FROM json_each(?))"
        return {row[0]: DraftAnswer(*row[1:]) for row in self.db.rows(sql, json_list(message_ids))}

    def set_answer(self, message_id: str, answer: DraftAnswer) -> None:
        self.db.run("REPLACE INTO draft_answers VALUES (?, ?, ?, ?)", message_id, *astuple(answer))

    def set_origin(self, dispute_id: str, message_id: str) -> None:
        self.db.run("UPDATE disputes SET origin = ? WHERE id = ?", message_id, dispute_id)

    def logged_from(self, message_id: str) -> list[Dispute | Agreement]:
        """What the drafts that this message began have become, and is still there."""
        answer = "(SELECT {} FROM draft_answers WHERE message = ?1)"
        sql = f"SELECT * FROM disputes WHERE origin = ?1 OR id = {answer.format('dispute')} ORDER BY rowid"
        agreed = self.db.rows(f"SELECT * FROM agreements WHERE id = {answer.format('agreement')}", message_id)
        return [*map(_dispute, self.db.rows(sql, message_id)), *map(_agreement, agreed)]

    def shown(self) -> dict[str, Shown]:
        """By the id of the message that the reply answered."""
        return {key: Shown(*held) for key, held in self._index.bank.preference("mediated", {}).items()}

    def set_shown(self, message_id: str, shown: Shown) -> None:
        with self.db.transaction():
            if (held := self.shown()).get(message_id, Shown()) != shown:
                kept = list((held | {message_id: shown}).items())
                self._index.bank.set_preference("mediated", dict(kept[-MAX_SHOWN:]))

    def _agreement(self, agreement_id: str) -> Agreement:
        if row := self.db.row("SELECT * FROM agreements WHERE id = ?", agreement_id):
            return _agreement(row)
        raise NotFoundError(f"There is no agreement {agreement_id!r}.")

    def _imports(self) -> dict[str, float]:
        return dict(self._index.bank.preference(_IMPORTED, {}))

    def _note_imports(self, added: Sequence[str] = (), dropped: Sequence[str] = ()) -> None:
        imports = self._imports()
        if [imports.pop(dispute_id) for dispute_id in dropped if dispute_id in imports] or added:
            self._index.bank.set_preference(_IMPORTED, imports | dict.fromkeys(added, time.time()))

    def _reworded(self, dispute_id: str, *, same_words: bool = False) -> None:
        if not same_words:
            self.alarms.drop(dispute_id)
        self._index.remove(Source.DISPUTE, [dispute_id])
        self._add_to_index(self.get(dispute_id))

    def _insert(self, dispute: Dispute, origin: str | None) -> Dispute:
        dispute = replace(dispute, id=new_id())
        sql = f"INSERT INTO disputes (id, {_COLUMNS}, origin) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        self.db.run(sql, dispute.id, *_values(dispute), origin)
        self._add_to_index(dispute)
        return dispute

    def _add_to_index(self, d: Dispute) -> None:
        also = "argue argument fight fought disagree quarrel"
        self._index.add(Source.DISPUTE, d.id, d.text, d.at, happened_at=d.at, also=also)


def _digest(d: Dispute, topic: str = "", *, timed: bool = True) -> str:
    """Equal for one dispute however its file was saved, and after its severity or context was revised."""
    parts = [
        f"{d.at:%Y%m%d%H%M}" if d.timed and timed else f"{d.at:%Y%m%d}",
        *sorted(map(person_key, d.people)),
        topic or " ".join(words(d.topic)),
    ]
    return hashlib.sha256("\n".join([*parts, *words(d.description)]).encode()).hexdigest()[:16]


def _former_keys(topic: str) -> Iterator[str]:
    """Format 1 hashed the topic's stems. Each was the start of its word or of a twin word, at times with a "y"."""
    choices = []
    for word in words(topic):
        twins = [twin for group in word_forms() if stem(group[0]) == stem(word) for twin in group]
        starts = {form[: len(form) - cut] for form in (word, *twins) for cut in range(min(6, len(form)))}
        choices.append(
            sorted({*starts, f"{word[:-3]}y"}, key=lambda start: abs(len(start) - len(stem(word))))
        )
    return map(" ".join, islice(product(*choices), MAX_FORMER_KEYS))


def _values(d: Dispute) -> tuple[object, ...]:
    return (d.at.isoformat(), d.timed, *(getattr(d, name) for name in TEXT_FIELDS))


def _dispute(row: sqlite3.Row) -> Dispute:
    texts = {name: row[name] for name in TEXT_FIELDS} | {"severity": Severity(row["severity"])}
    return Dispute(row["id"], datetime.fromisoformat(row["at"]), timed=bool(row["timed"]), **texts)


def _agreement(row: sqlite3.Row) -> Agreement:
    scope = Scope(row["topic"], tuple(name for name in (row["person_a"], row["person_b"]) if name))
    worked = None if row["worked"] is None else bool(row["worked"])
    return Agreement(row["id"], datetime.fromisoformat(row["at"]), row["text"], scope, row["action"], worked)
