"""Saved reflections, and the user's verdicts on them."""

import sqlite3
from collections.abc import Sequence
from datetime import datetime

from kairo.errors import NotFoundError
from kairo.inputs import moment
from kairo.memory.reflections.records import Insight, Reflection, ReflectionKind, ReflectionStatus
from kairo.storage.database import Database, json_list

MAX_EVIDENCE = 12

_SELECT = """
SELECT *, (SELECT group_concat(id) FROM (SELECT messages.id FROM reflection_evidence JOIN messages
    ON messages.id = message WHERE reflection = reflections.id ORDER BY julianday(at), messages.rowid)) AS evidence
FROM reflections WHERE text != '' AND {} ORDER BY confidence DESC, rowid
"""


class ReflectionStore:
    def __init__(self, db: Database) -> None:
        self._db = db

    def select(self, condition: str = "1", *parameters: object) -> list[Reflection]:
        found = [_reflection(row) for row in self._db.rows(_SELECT.format(condition), *parameters)]
        return sorted(found, key=lambda reflection: list(ReflectionKind).index(reflection.kind))

    def get(self, reflection_id: str) -> Reflection:
        for reflection in self.select("id = ?", reflection_id):
            return reflection
        raise NotFoundError(f"There is no reflection {reflection_id!r}.")

    def verdicts(self) -> dict[str, ReflectionStatus]:
        rows = self._db.rows("SELECT id, status FROM reflections WHERE status != 'inferred'")
        return {row["id"]: ReflectionStatus(row["status"]) for row in rows}

    def judge(self, reflection_id: str, status: ReflectionStatus) -> Reflection:
        with self._db.transaction():
            self._db.run("UPDATE reflections SET status = ? WHERE id = ?", status, self.get(reflection_id).id)
            return self.get(reflection_id)

    def replace(self, insights: Sequence[Insight]) -> None:
        """Keep exactly these, and every dismissal. An unchanged bank is not written to."""
        with self._db.transaction():
            saved = {reflection.id: reflection for reflection in self.select()}
            self._db.run(
                "DELETE FROM reflections WHERE status != 'dismissed'"
                " AND id NOT IN (SELECT value FROM json_each(?))",
                json_list(insight.id for insight in insights),
            )
            for insight in insights:
                evidence = [message.id for message in insight.evidence[-MAX_EVIDENCE:]]
                old = saved.get(insight.id)
                if old and (old.text, set(old.evidence)) == (insight.text, set(evidence)):
                    continue
                self._db.run(
                    "INSERT INTO reflections VALUES (?, ?, ?, ?, 'inferred', ?, ?) ON CONFLICT DO UPDATE"
                    " SET key = excluded.key, text = excluded.text, confidence = excluded.confidence",
                    *(insight.id, insight.key, insight.kind, insight.text, insight.confidence),
                    moment().isoformat(),
                )
                self._db.run("DELETE FROM reflection_evidence WHERE reflection = ?", insight.id)
                self._db.run_many(
                    "INSERT OR IGNORE INTO reflection_evidence VALUES (?, ?)",
                    [(insight.id, message) for message in evidence],
                )


def _reflection(row: sqlite3.Row) -> Reflection:
    status = ReflectionStatus(row["status"])
    return Reflection(
        id=row["id"],
        kind=ReflectionKind(row["kind"]),
        text=row["text"],
        status=status,
        confidence=1.0 if status is ReflectionStatus.CONFIRMED else row["confidence"],
        formed_at=datetime.fromisoformat(row["formed_at"]),
        evidence=tuple(row["evidence"].split(",")) if row["evidence"] else (),
        key=row["key"],
    )
