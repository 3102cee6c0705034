"""Records that both the bank and a staged export hold: each takes the later of its two states."""

import sqlite3
from collections.abc import Iterator, Sequence
from typing import Any

from kairo.language.secrets import GAP
from kairo.memory.records import Status
from kairo.memory.store.memories import MemoryStore
from kairo.memory.store.messages import MessageStore
from kairo.storage.bank import DIGEST
from kairo.storage.database import json_list, new_id
from kairo.transfer.merging import Row
from kairo.transfer.records import fingerprint

# A memory's history dates these columns apart, so a pin here and an edit there both hold.
_WORDING = ("text", "kind", "subject", "attribute", "value", "polarity", "entities", "happened_at")
_DATED_BY = {
    _WORDING: ("edited",),
    ("status", "valid_until"): ("archived", "restored", "superseded"),
    ("pinned",): ("pinned", "unpinned"),
    ("confidence", "confirmed_at"): ("strengthened",),
}
_VERDICT = ("choice", "automatic", "settled_at", "merged", "undo")
# Edits to these have no date. The file's wins where the bank's is still as an older export brought it.
_UNDATED = {
    "conversations": ("title",),
    "preferences": ("value",),
    "reflections": ("status",),
    "agreements": ("worked",),
    "disputes": (
        *("at", "timed", "person_a", "person_b", "topic", "severity"),
        *("description", "context", "other_side"),
    ),
}
# The column that dates the last change to the others.
_DATED = {
    "projects": ("updated_at", ("name", "instructions", "sealed")),
    "conversations": ("moved_at", ("project",)),
    "memories": ("moved_at", ("project",)),
    "reminders": ("updated_at", ("due_at", "done_at", "project")),
}
# What these point to may have been deleted here.
_PARENTS = {"project": "projects", "conversation": "conversations", "message": "messages"}
_TRUNK = "SELECT branch_of FROM conversations WHERE id = ?"
_LAST_CHANGE = """SELECT coalesce(max(julianday(at)), 0) FROM memory_changes
    WHERE memory IN (SELECT value FROM json_each(?)) AND action IN (SELECT value FROM json_each(?))"""
_LOSES = """SELECT 1 FROM conflicts
    WHERE (older = ?1 AND choice IN ('newer', 'merge')) OR (newer = ?1 AND choice IN ('older', 'merge'))"""


class Update:
    """It compares the two when it is made, before a merge mixes their histories, and changes nothing until `run`."""

    def __init__(self, stage: sqlite3.Connection, memories: MemoryStore, messages: MessageStore) -> None:
        self._stage = stage
        self._memories = memories
        self._messages = messages
        self._db = memories.bank.db
        self._exported_at = self._theirs("SELECT value FROM search_state WHERE key = 'exported_at'") or 0
        self._taken: list[tuple[str, Row, Row]] = []  # a table, the bank's row and its new values
        self._judged: set[str] = set()  # memories over which the two had different verdicts
        self._undone: set[str] = set()  # the bank's memories that the file has taken back
        self.outdated: set[str] = set()  # and the file's, that the bank has
        self.kept = 0  # memories whose wording or status in the bank is the later one
        self._compare_memories()
        self._compare_conflicts()
        self._compare_messages()
        self._compare_cases()
        self._compare_places()
        self._compare_undated()

    def run(self) -> int:
        """Call it after the merge, in its transaction. Returns how many records changed."""
        for table, ours, values in self._taken:
            if table == "conflicts" and values["merged"] and not self._memories.get_many([values["merged"]]):
                continue  # It has been forgotten here.
            parents = [(parent, values[column]) for column, parent in _PARENTS.items() if values.get(column)]
            if not all(
                self._db.value(f"SELECT 1 FROM {parent} WHERE id = ?", key) for parent, key in parents
            ):
                continue
            key = _key(table)
            assignments = ", ".join(f'"{column}" = ?' for column in values)
            self._db.run(f"UPDATE {table} SET {assignments} WHERE {key} = ?", *values.values(), ours[key])
            self._follow_up(table, ours, values)
        for memory in self._memories.get_many(self._undone):
            self._memories.take_back(memory.id)
        for memory in self._memories.get_many(self._judged):
            if (loses := bool(self._db.value(_LOSES, memory.id))) != (memory.status is Status.SUPERSEDED):
                self._memories.set_status(memory.id, Status.SUPERSEDED if loses else Status.ACTIVE)
        return len(self._taken) + len(self._undone)

    def forgotten(self) -> tuple[list[str], dict[str, str], set[str]]:
        """The bank's memories that were forgotten there, the messages' texts since, and those left whole."""
        ids = [row[0] for row in self._stage.execute("SELECT id FROM forgotten")]
        whole = self._stage.execute("SELECT id FROM messages EXCEPT SELECT id FROM forgotten")
        texts = {
            message.id: text
            for message in self._messages.get_many(ids)
            if GAP not in message.text
            and GAP in (text := self._theirs("SELECT text FROM messages WHERE id = ?", message.id) or "")
        }
        return [memory.id for memory in self._memories.get_many(ids)], texts, {row[0] for row in whole}

    def note_arrivals(self) -> None:
        """So that the next import can tell whether an undated record has been edited here."""
        self._db.run_many(
            "INSERT INTO search_state VALUES (?, ?) ON CONFLICT DO UPDATE SET value = max(value, excluded.value)",
            [
                (_digest(table, ours), self._exported_at)
                for table in _UNDATED
                for ours, theirs in self._shared(table)
                if _digest(table, ours) == _digest(table, theirs)
            ],
        )

    def _compare_memories(self) -> None:
        for ours, theirs in self._shared("memories"):
            later: list[str] = []
            for columns, actions in _DATED_BY.items() if ours != theirs else ():
                asked = json_list([ours["id"]]), json_list(actions)
                if self._theirs(_LAST_CHANGE, *asked) > self._db.value(_LAST_CHANGE, *asked):
                    later += () if columns == _WORDING and GAP in ours["text"] else columns
            self._take("memories", ours, theirs, later)
            self.kept += any(ours[name] != theirs[name] and name not in later for name in ("text", "status"))

    def _compare_conflicts(self) -> None:
        for ours, theirs in self._shared("conflicts", ("older", "newer")):
            if all(ours[column] == theirs[column] for column in _VERDICT):
                continue
            # An undo leaves no date but that on which its loser was restored.
            sql = f"SELECT coalesce(julianday(?), ({_LAST_CHANGE}))"
            asked = json_list([ours["older"], ours["newer"]]), json_list(["restored"])
            if self._theirs(sql, theirs["settled_at"], *asked) > self._db.value(
                sql, ours["settled_at"], *asked
            ):
                self._take("conflicts", ours, theirs, _VERDICT)
                self._undone |= {ours["merged"]} - {theirs["merged"], None}
            else:
                self.outdated |= {theirs["merged"]} - {ours["merged"], None}
            self._judged |= {ours["older"], ours["newer"]}

    def _compare_messages(self) -> None:
        """None of these changes is ever taken back, so the side that has one is the later."""
        muted = set()
        for ours, theirs in self._shared("messages"):
            later = [name for name in ("muted", "rating", "complete") if theirs[name] and not ours[name]]
            finished = "complete" in later and GAP not in ours["text"]
            is_edited = self._theirs(_TRUNK, theirs["conversation"]) == ours["conversation"]
            self._take("messages", ours, theirs, later + ["text"] * finished + ["conversation"] * is_edited)
            muted |= {ours["id"]} if "muted" in later else set()
        known = "SELECT 1 FROM memories WHERE id = ?1 UNION SELECT 1 FROM forgotten WHERE id = ?1"
        for memory in (each for message in muted for each in self._memories.from_message(message)):
            if muted.issuperset(memory.sources) and not self._theirs(known, memory.id):
                self._undone.add(memory.id)

    def _compare_cases(self) -> None:
        later = set()
        for ours, theirs in self._shared("cases"):
            if self._theirs("SELECT julianday(?) > julianday(?)", theirs["updated_at"], ours["updated_at"]):
                later.add(ours["id"])
                self._take("cases", ours, theirs, _without_gaps(ours))
        for ours, theirs in self._shared("case_attempts"):
            self._take("case_attempts", ours, theirs, ["outcome"] * (ours["case_id"] in later))

    def _compare_places(self) -> None:
        for table, (dated_by, columns) in _DATED.items():
            for ours, theirs in self._shared(table):
                later = "SELECT julianday(?) > coalesce(julianday(?), 0)"
                if self._theirs(later, theirs[dated_by], ours[dated_by]):
                    self._take(
                        table, ours, theirs, [c for c in _without_gaps(ours) if c in (dated_by, *columns)]
                    )
        for ours, theirs in self._shared("files"):
            edited = self._theirs("SELECT conversation FROM messages WHERE id = ?", ours["message"])
            if not ours["message"] or self._theirs(_TRUNK, edited):
                self._take("files", ours, theirs, ["message"] * bool(theirs["message"]))

    def _compare_undated(self) -> None:
        for table, columns in _UNDATED.items():
            for ours, theirs in self._shared(table):
                came = self._db.value("SELECT value FROM search_state WHERE key = ?", _digest(table, ours))
                if came is not None and came <= self._exported_at:
                    self._take(table, ours, theirs, [c for c in _without_gaps(ours) if c in columns])

    def _take(self, table: str, ours: Row, theirs: Row, columns: Sequence[str]) -> None:
        if any(ours[column] != theirs[column] for column in columns):
            self._taken.append((table, ours, {column: theirs[column] for column in columns}))

    def _follow_up(self, table: str, ours: Row, values: Row) -> None:
        if table == "messages":
            self._messages.reindex(self._messages.get_many([ours["id"]])[0])
            self._memories.bank.jobs.add("summarise", ours["conversation"])
        if table != "memories" or "moved_at" in values:
            return
        self._memories.reindex(self._memories.get(ours["id"]))
        history = self._memories.history(ours["id"])
        if ours["text"] not in (values.get("text", ours["text"]), *(each.previous_text for each in history)):
            at = max(change.at for change in history if change.action == "edited").isoformat()
            sql = "INSERT INTO memory_changes VALUES (?, ?, ?, 'edited', ?, NULL)"
            self._db.run(sql, new_id(), ours["id"], at, ours["text"])

    def _shared(self, table: str, key: Sequence[str] = ()) -> Iterator[tuple[Row, Row]]:
        """The bank's row and the file's, of each record that both have."""
        key = key or [_key(table)]
        sql = f"SELECT * FROM {table} WHERE {' AND '.join(f'{column} = ?' for column in key)}"
        for theirs in self._stage.execute(f"SELECT * FROM {table}"):
            if ours := self._db.row(sql, *(theirs[column] for column in key)):
                yield dict(ours), dict(theirs)

    def _theirs(self, sql: str, *parameters: object) -> Any:
        row = self._stage.execute(sql, parameters).fetchone()
        return row and row[0]


def _key(table: str) -> str:
    return "key" if table == "preferences" else "id"


def _digest(table: str, row: Row) -> str:
    return DIGEST + fingerprint(table, *(row[column] for column in (_key(table), *_UNDATED[table])))


def _without_gaps(row: Row) -> list[str]:
    """The columns that have lost no words. The file's would bring those back."""
    return [column for column, value in row.items() if GAP not in str(value)]
