"""The rows of conflicts and of checked memories. Nothing here decides anything or changes a memory."""

import json
import sqlite3
from collections.abc import Mapping
from dataclasses import asdict
from datetime import datetime

from kairo.conflicts.records import (
    Argument,
    Choice,
    Conflict,
    ConflictKind,
    Debate,
    Finding,
    Proposal,
    Resolution,
    status_of,
)
from kairo.errors import NotFoundError
from kairo.inputs import moment
from kairo.memory.records import Memory
from kairo.memory.store.memories import MemoryStore
from kairo.storage.database import new_id

OPEN = (
    "choice IS NULL AND NOT EXISTS"
    " (SELECT 1 FROM memories WHERE memories.id IN (older, newer) AND status = 'superseded')"
)
# In the `undo` column of an open conflict: the user took back what KAIRO had settled unasked.
_OLDER_HOLDS = '{"older_holds": true}'


class ConflictStore:
    def __init__(self, memories: MemoryStore) -> None:
        self._memories = memories
        self._db = memories.bank.db

    def add(self, older: Memory, newer: Memory, finding: Finding, message: str | None) -> Conflict:
        conflict_id = new_id()
        self._db.run(
            "INSERT INTO conflicts (id, older, newer, kind, reason, found_at, message)"
            " VALUES (?, ?, ?, ?, ?, ?, ?)",
            *(conflict_id, older.id, newer.id, finding.kind, finding.reason, moment().isoformat(), message),
        )
        return self.get(conflict_id)

    def get(self, conflict_id: str) -> Conflict:
        for conflict in self.select("id = ?", conflict_id):
            return conflict
        raise NotFoundError(f"There is no conflict {conflict_id!r}.")

    def select(self, condition: str = "1", *parameters: object) -> list[Conflict]:
        """Conflicts that meet an SQL condition, in the order they were found."""
        rows = self._db.rows(f"SELECT * FROM conflicts WHERE {condition} ORDER BY rowid", *parameters)
        wanted = {row[column] for row in rows for column in ("older", "newer", "merged")} - {None}
        memories = {memory.id: memory for memory in self._memories.get_many(wanted)} if rows else {}
        # Another process may have forgotten a memory between the two reads.
        return [_conflict(row, memories) for row in rows if memories.keys() >= {row["older"], row["newer"]}]

    def involving(self, memory_id: str) -> list[Conflict]:
        return self.select("older = ?1 OR newer = ?1 OR merged = ?1", memory_id)

    def lost_by(self, memory_id: str) -> list[Conflict]:
        """Those whose resolution supersedes the memory."""
        lost = (
            "(older = ?1 AND choice IN ('newer', 'merge')) OR (newer = ?1 AND choice IN ('older', 'merge'))"
        )
        return self.select(lost, memory_id)

    def count(self, condition: str) -> int:
        return int(self._db.value(f"SELECT count(*) FROM conflicts WHERE {condition}"))

    def delete(self, conflict_id: str) -> None:
        self._db.run("DELETE FROM conflicts WHERE id = ?", conflict_id)

    def set_debate(self, conflict_id: str, debate: Debate) -> None:
        text = json.dumps(asdict(debate), ensure_ascii=False)
        self._db.run("UPDATE conflicts SET debate = ? WHERE id = ?", text, conflict_id)

    def set_asked(self, conflict_id: str, message_id: str) -> None:
        self._db.run("UPDATE conflicts SET asked_at = ? WHERE id = ?", message_id, conflict_id)

    def settle(
        self,
        conflict_id: str,
        choice: Choice,
        undo: Mapping[str, str],
        *,
        automatic: bool,
        merged: str | None = None,
    ) -> None:
        self._db.run(
            "UPDATE conflicts SET choice = ?, automatic = ?, settled_at = ?, merged = ?, undo = ? WHERE id = ?",
            *(choice, automatic, moment().isoformat(), merged, json.dumps(undo, ensure_ascii=False)),
            conflict_id,
        )

    def undo_notes(self, conflict_id: str) -> dict[str, str]:
        """For "older" and "newer": the status before it was superseded, or the words that were added."""
        saved = self._db.value("SELECT undo FROM conflicts WHERE id = ?", conflict_id)
        return dict(json.loads(saved or "{}"))

    def reopen(self, conflict_id: str, *, older_holds: bool = False) -> None:
        self._db.run(
            "UPDATE conflicts SET choice = NULL, automatic = 0, settled_at = NULL, merged = NULL, undo = ?"
            " WHERE id = ?",
            *(_OLDER_HOLDS if older_holds else None, conflict_id),
        )

    def mark_checked(self, memory_id: str) -> None:
        self._db.run("INSERT OR IGNORE INTO conflict_checks VALUES (?)", memory_id)

    def check_again(self, memory_id: str) -> None:
        self._db.run("DELETE FROM conflict_checks WHERE memory = ?", memory_id)

    def unchecked(self, limit: int) -> list[Memory]:
        """Memories that were imported or reworded since their last check, the earliest said first."""
        waiting = "SELECT id FROM memories WHERE id NOT IN conflict_checks ORDER BY julianday(said_at), rowid"
        return self._memories.select(f"id IN ({waiting} LIMIT ?)", limit)


def _conflict(row: sqlite3.Row, memories: Mapping[str, Memory]) -> Conflict:
    older, newer = memories[row["older"]], memories[row["newer"]]
    debate = json.loads(row["debate"] or "{}")
    proposal = debate.get("proposal")
    resolution = None
    if row["choice"]:
        at, merged = datetime.fromisoformat(row["settled_at"]), memories.get(row["merged"])
        resolution = Resolution(Choice(row["choice"]), at, bool(row["automatic"]), merged)
    return Conflict(
        id=row["id"],
        older=older,
        newer=newer,
        status=status_of(older, newer, resolution),
        kind=ConflictKind(row["kind"]),
        reason=row["reason"],
        found_at=datetime.fromisoformat(row["found_at"]),
        transcript=tuple(Argument(**turn) for turn in debate.get("transcript", ())),
        proposal=Proposal(**proposal | {"choice": Choice(proposal["choice"])}) if proposal else None,
        debate_problem=debate.get("problem"),
        resolution=resolution,
        older_holds=row["undo"] == _OLDER_HOLDS,
    )
