"""Copying the rows of a staged export that a bank lacks. `updating` sees to those that it has."""

import sqlite3
from collections import Counter
from collections.abc import Collection
from typing import Any

from kairo.language.display import shorten
from kairo.memory.store.messages import TITLE_LENGTH
from kairo.transfer.layout import Table, exported_tables
from kairo.transfer.records import fingerprint

# Two banks that imported one file hold the same messages and memories under different ids.
_TWINS = {
    "messages": "WHERE ref = :ref AND +conversation = :conversation AND text = :text",
    "memories": "WHERE julianday(said_at) = julianday(:said_at) AND text = :text AND speaker IS :speaker"
    " AND project IS :project",
}
# They say that a memory has been compared with all others, which holds only in its own bank.
_CHECKS = ("conflict_checks", "conflict_topics")
# Forgetting deletes these whole and keeps no id, so an export from before it would bring the words back.
_FORMED_AGAIN = ("reflections",)
# Rows that serve others, and are no news to the user.
_BOOKKEEPING = (*_CHECKS, "jobs", "imported", "forgotten", "memory_arrivals")

Row = dict[str, Any]


class Merge:
    """Run it inside a transaction."""

    def __init__(self, stage: sqlite3.Connection, bank: sqlite3.Connection, *, again: bool) -> None:
        self._stage = stage
        self._bank = bank
        self._again = again
        self._outdated: Collection[str] = ()
        self._twins: dict[tuple[str, str], str] = {}
        self._forgotten = {row[0] for row in bank.execute("SELECT id FROM forgotten")}
        self._last = {name: self._value(f"SELECT coalesce(max(rowid), 0) FROM {name}") for name in _TWINS}
        self.had_memories = bool(self._last["memories"])
        self.added: Counter[str] = Counter()
        self.known: Counter[str] = Counter()

    def run(self, outdated: Collection[str]) -> None:
        """`outdated` are memories to leave out."""
        self._outdated = outdated
        predates = self._predates_forgetting()
        skipped = [*_CHECKS * self.had_memories, *_FORMED_AGAIN * predates]
        if not predates:  # Its messages have lost the same words, and a restored snapshot may lack them.
            self._forgotten.clear()
        for merged, *sides in self._stage.execute(
            "SELECT merged, older, newer FROM conflicts WHERE merged NOTNULL"
        ):
            self._forgotten |= set() if self._forgotten.isdisjoint(sides) else {merged}
        for table in sorted(exported_tables(self._stage), key=lambda table: table.name == "jobs"):
            if table.name in skipped or (table.name == "jobs" and not self.added):
                continue
            for row in map(dict, self._stage.execute(table.select)):
                if not self._copy(table, row):
                    self.known[table.name] += 1
                elif table.name not in _BOOKKEEPING:
                    self.added[table.name] += 1

    def conversations_with_news(self) -> list[str]:
        sql = "SELECT DISTINCT conversation FROM messages WHERE rowid > ?"
        return [row[0] for row in self._bank.execute(sql, (self._last["messages"],))]

    def _copy(self, table: Table, row: Row) -> bool:
        key = fingerprint(table.name, *(row[column] for column in table.key))
        seen = not self._bank.execute("INSERT OR IGNORE INTO local_restored VALUES (?)", (key,)).rowcount
        if self._last.get(table.name) and not self._is_merged(row.get("id")):
            sql = f"SELECT id FROM {table.name} {_TWINS[table.name]} AND rowid <= {self._last[table.name]}"
            if twin := self._value(sql, row):
                self._twins[table.name, row["id"]] = twin
                return False
        if table.name == "conversations" and not self._without_forgotten(row):
            return False
        gone = table.name in _TWINS and (row["id"] in self._forgotten or row["id"] in self._outdated)
        if gone or (seen and not self._again):
            return False
        for link in table.links:
            if (parent := self._twins.get((link.parent, row[link.column]), row[link.column])) is None:
                continue
            exists = self._value(f'SELECT 1 FROM "{link.parent}" WHERE "{link.parent_column}" = ?', (parent,))
            if not exists and not link.optional:
                return False
            row[link.column] = parent if exists else None
        sql = f'INSERT OR IGNORE INTO "{table.name}" ({table.listed}) VALUES ({", ".join("?" * len(row))})'
        return bool(self._bank.execute(sql, [*row.values()]).rowcount) or self._join(table, row)

    def _without_forgotten(self, conversation: Row) -> bool:
        """Its title and summary may quote a message that is forgotten here. False if it has no other."""
        sql = "SELECT id, text FROM messages WHERE conversation = :id ORDER BY rowid"
        said = self._stage.execute(sql, conversation).fetchall() if self._forgotten else []
        left = [text for key, text in said if key not in self._forgotten]
        if len(left) < len(said):
            conversation.update(title=shorten("".join(left[:1]), TITLE_LENGTH), summary="")
        return bool(left or not said)

    def _is_merged(self, memory_id: str | None) -> bool:
        """Such a memory belongs to one verdict, however like that of another it is."""
        return bool(self._stage.execute("SELECT 1 FROM conflicts WHERE merged = ?", (memory_id,)).fetchone())

    def _join(self, table: Table, row: Row) -> bool:
        """Add to a row that both have what only the export's has. True if the user would notice."""
        if table.name == "conversations":
            self._bank.execute(
                "UPDATE conversations SET started_at = min(started_at, :started_at),"
                " updated_at = max(updated_at, :updated_at) WHERE id = :id",
                row,
            )
        if table.name != "preferences":
            return False
        # Such as the user's own personas, which are one object.
        sql = (
            "UPDATE preferences SET value = json_patch(:value, value) WHERE key = :key"
            " AND json_type(value) = 'object' AND json_type(:value) = 'object'"
            " AND EXISTS (SELECT key FROM json_each(:value)"
            " EXCEPT SELECT key FROM json_each(preferences.value))"
        )
        return bool(self._bank.execute(sql, row).rowcount)

    def _predates_forgetting(self) -> bool:
        held = "SELECT id FROM memories UNION ALL SELECT id FROM messages EXCEPT SELECT id FROM forgotten"
        return bool(self._forgotten) and any(row[0] in self._forgotten for row in self._stage.execute(held))

    def _value(self, sql: str, parameters: Any = ()) -> Any:
        row = self._bank.execute(sql, parameters).fetchone()
        return row and row[0]
