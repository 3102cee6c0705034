"""Cases in the bank. Secrets are masked here, before a word is written."""

import sqlite3
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime
from typing import Any, TypeVar

from kairo.errors import NotFoundError
from kairo.language.secrets import mask_secrets
from kairo.memory.forgetting.columns import TextColumns
from kairo.storage.database import Database, new_id
from kairo.support.details import MAX_DETAILS
from kairo.support.records import Attempt, Case, CaseStatus, Detail, Mention, Mood, Need, Outcome

_T = TypeVar("_T")


def erasable() -> list[TextColumns]:
    """Where cases keep words, for forgetting."""
    return [
        TextColumns("cases", "case", plain=("issue", "resolution", "handoff", "handoff_base")),
        TextColumns("case_details", "case detail", plain=("label", "value")),
        TextColumns("case_attempts", "fix", plain=("fix", "wording")),
    ]


class CaseStore:
    def __init__(self, db: Database) -> None:
        self.db = db

    def all(self) -> list[Case]:
        """The most recently touched first."""
        return sorted(self._select("ORDER BY rowid DESC"), key=lambda case: case.updated_at, reverse=True)

    def get(self, case_id: str) -> Case:
        if found := self._select("WHERE id = ?", str(case_id)):
            return found[0]
        raise NotFoundError(f"There is no case {case_id!r}.")

    def in_conversation(self, conversation: str) -> Case | None:
        """The case that a conversation was last about."""
        sql = "SELECT case_id FROM case_mentions WHERE conversation = ? ORDER BY rowid DESC LIMIT 1"
        case_id = self.db.value(sql, conversation)
        return self.get(case_id) if case_id else None

    def of_message(self, message_id: str) -> list[Case]:
        sql = "SELECT case_id FROM case_mentions WHERE message = ? ORDER BY rowid"
        return [self.get(case_id) for case_id in dict.fromkeys(self.db.column(sql, message_id))]

    def of_attempt(self, attempt_id: str) -> Case:
        case_id = self.db.value("SELECT case_id FROM case_attempts WHERE id = ?", str(attempt_id))
        if case_id is None:
            raise NotFoundError(f"There is no fix {attempt_id!r}.")
        return self.get(case_id)

    def add(self, issue: str, playbook: str, symptom: str | None, at: datetime) -> Case:
        case_id = new_id()
        fresh = {"status": CaseStatus.OPEN, "mood": Mood.CALM, "opened_at": at, "updated_at": at}
        self._insert("cases", id=case_id, issue=issue, playbook=playbook, symptom=symptom, **fresh)
        return self.get(case_id)

    def update(self, case_id: str, **columns: object) -> Case:
        if columns:
            sql = f"UPDATE cases SET {', '.join(f'{name} = ?' for name in columns)} WHERE id = ?"
            self.db.run(sql, *map(_stored, columns, columns.values()), case_id)
        return self.get(case_id)

    def delete(self, case_id: str) -> None:
        self.db.run("DELETE FROM cases WHERE id = ?", case_id)

    def set_details(self, case_id: str, details: Iterable[Detail]) -> None:
        with self.db.transaction():
            self.db.run("DELETE FROM case_details WHERE case_id = ?", case_id)
            for detail in list(dict.fromkeys(details))[:MAX_DETAILS]:
                # Masked together, since "Password" makes a secret of the value beside it.
                value = mask_secrets(str(detail)).partition(": ")[2] or detail.value
                self._insert("case_details", id=new_id(), case_id=case_id, label=detail.label, value=value)

    def add_attempt(self, case_id: str, attempt: Attempt) -> Case:
        self._insert("case_attempts", case_id=case_id, **vars(attempt))
        return self.get(case_id)

    def settle(self, case: Case, attempts: Iterable[Attempt], outcome: Outcome) -> Case:
        for attempt in attempts:
            self.db.run("UPDATE case_attempts SET outcome = ? WHERE id = ?", outcome, attempt.id)
        return self.get(case.id)

    def delete_attempt(self, attempt_id: str) -> None:
        self.db.run("DELETE FROM case_attempts WHERE id = ?", attempt_id)

    def withdraw_offers(self, message_id: str) -> None:
        """Drop what an earlier reply to this message suggested, unless the user has said how it went."""
        sql = "DELETE FROM case_attempts WHERE message = ? AND suggested AND outcome = ?"
        self.db.run(sql, message_id, Outcome.PENDING)

    def add_mention(self, case_id: str, mention: Mention) -> None:
        self._insert("case_mentions", id=new_id(), case_id=case_id, **vars(mention))

    def edited_handoff(self, case_id: str) -> tuple[str, str]:
        """The generated hand-off that the user edited, and their version. Both are empty if they have not."""
        row = self.db.row("SELECT handoff_base, handoff FROM cases WHERE id = ?", case_id)
        return (row[0], row[1]) if row else ("", "")

    def _insert(self, table: str, **columns: object) -> None:
        sql = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
        self.db.run(sql, *map(_stored, columns, columns.values()))

    def _select(self, clause: str, *parameters: object) -> list[Case]:
        with self.db.snapshot():
            return [
                replace(
                    _record(Case, row),
                    details=self._children(Detail, "case_details", row["id"]),
                    attempts=self._children(Attempt, "case_attempts", row["id"]),
                    mentions=self._children(Mention, "case_mentions", row["id"]),
                )
                for row in self.db.rows(f"SELECT * FROM cases {clause}", *parameters)
            ]

    def _children(self, kind: type[_T], table: str, case_id: str) -> tuple[_T, ...]:
        rows = self.db.rows(f"SELECT * FROM {table} WHERE case_id = ? ORDER BY rowid", case_id)
        return tuple(_record(kind, row) for row in rows)


_FREE_TEXT = {"issue", "resolution", "handoff", "fix", "wording", "label"}
_TYPES: dict[str, Callable[[Any], object]] = {
    **dict.fromkeys(("at", "opened_at", "updated_at"), datetime.fromisoformat),
    **dict.fromkeys(("suggested", "new_contact"), bool),
    "status": CaseStatus,
    "mood": Mood,
    "outcome": Outcome,
    "need": Need,
}


def _stored(column: str, value: object) -> object:
    if isinstance(value, datetime):
        return value.isoformat()
    return mask_secrets(value) if isinstance(value, str) and column in _FREE_TEXT else value


def _record(kind: type[_T], row: sqlite3.Row) -> _T:
    """From the columns that it has a field for."""
    names = kind.__annotations__.keys() & row.keys()
    return kind(**{name: _TYPES[name](row[name]) if name in _TYPES else row[name] for name in names})
