"""Where a tidy-up is kept between its steps: in `preferences`, so that the bank's format stays as it is.

    tidy/plan/ID         how far the reading has come
    tidy/plan/ID/ITEM    one step
    tidy/undo/ID         the journal of the last one that was applied
    tidy/undo/ID/ITEM    a memory's slot before that

An export holds these rows too. They count only while `local_backlog`, which is not exported, names their ID.
"""

import json
from dataclasses import asdict
from typing import Any, TypeVar

from kairo.files.validation import validated
from kairo.language.clauses import Basis, Clause
from kairo.language.labels import Act, Trait
from kairo.language.rules.books import english, languages
from kairo.memory.forgetting.columns import TextColumns, forgettings
from kairo.memory.records import Slot
from kairo.storage.bank import TIDY, Bank
from kairo.tidying.records import Action, Journal, Plan, Step, item_id

T = TypeVar("T")

_PLAN, _UNDO = f"{TIDY}plan/", f"{TIDY}undo/"
_WITH_WORDS = "key GLOB 'tidy/*/*/*'"


class TidyStore:
    def __init__(self, bank: Bank) -> None:
        self._bank = bank
        self._db = bank.db

    def plan(self) -> Plan | None:
        return self._head(_PLAN, Plan)

    def save_plan(self, plan: Plan) -> None:
        self._save_head(_PLAN + plan.id, asdict(plan))

    def drop_plan(self) -> None:
        self._drop(_PLAN)

    def steps(self, plan: Plan, condition: str = "1", *parameters: object) -> list[Step]:
        sql = f"SELECT value FROM preferences WHERE key GLOB ? AND {condition} ORDER BY rowid"
        return [_step(json.loads(row)) for row in self._db.column(sql, f"{_PLAN}{plan.id}/*", *parameters)]

    def step(self, plan: Plan, step_id: str) -> Step | None:
        saved = self._bank.preference(f"{_PLAN}{plan.id}/{step_id}")
        return _step(saved) if saved else None

    def addition(self, plan: Plan, gist: str) -> Step | None:
        return next(iter(self.steps(plan, "json_extract(value, '$.gist') = ?", gist)), None)

    def put(self, plan: Plan, step: Step) -> None:
        parts = {"claim": step.claim and _plain(step.claim), "slot": step.slot and asdict(step.slot)}
        self._bank.set_preference(f"{_PLAN}{plan.id}/{step.id}", vars(step) | parts)

    def journal(self) -> Journal | None:
        return self._head(_UNDO, Journal)

    def save_journal(self, journal: Journal, slots: dict[str, Slot]) -> None:
        """It takes the place of the one before."""
        self._drop(_UNDO)
        self._save_head(_UNDO + journal.id, asdict(journal) | {"at": journal.at.isoformat()})
        for memory_id, slot in slots.items():
            self._bank.set_preference(_slot_key(journal, memory_id), asdict(slot))

    def earlier_slot(self, journal: Journal, memory_id: str) -> Slot | None:
        saved = self._bank.preference(_slot_key(journal, memory_id))
        return Slot(**saved) if saved else None

    def drop_journal(self) -> None:
        self._drop(_UNDO)

    def drop_memory(self, memory_id: str) -> None:
        self._db.run(
            f"DELETE FROM preferences WHERE {_WITH_WORDS} AND substr(key, -length(?1)) = ?1", f"-{memory_id}"
        )

    def drop_conversation(self, conversation: str) -> None:
        self._db.run(
            f"DELETE FROM preferences WHERE {_WITH_WORDS} AND json_extract(value, '$.message') IN"
            " (SELECT id FROM messages WHERE conversation = ?)",
            conversation,
        )

    def drop_imported(self) -> None:
        """Rows of another tidy-up go. So do this one's words after a forgetting, which an export may predate."""
        own = "SELECT 1 FROM local_backlog WHERE key = kind OR key GLOB kind || '/*'"
        self._db.run(f"DELETE FROM preferences WHERE key GLOB 'tidy/*' AND NOT EXISTS ({own})")
        for name in self._db.column(
            "SELECT kind FROM local_backlog WHERE kind GLOB 'tidy/*' AND done != ?", forgettings(self._bank)
        ):
            if name.startswith(_PLAN):
                self.drop_plan()
            else:
                self._db.run("DELETE FROM preferences WHERE key GLOB ?", f"{name}/*")

    def erasable(self) -> list[TextColumns]:
        return [
            TextColumns(
                "preferences", "tidy-up note", json=("value",), drop=True, key="key", where=_WITH_WORDS
            )
        ]

    def _head(self, prefix: str, shape: type[T]) -> T | None:
        saved = self._db.value(
            "SELECT value FROM local_backlog JOIN preferences ON key = kind WHERE kind GLOB ?", f"{prefix}*"
        )
        return validated(shape, json.loads(saved)) if saved else None

    def _save_head(self, key: str, value: dict[str, Any]) -> None:
        # Its count is that of the forgettings when it began.
        self._db.run("INSERT OR IGNORE INTO local_backlog VALUES (?, ?, 0)", key, forgettings(self._bank))
        self._bank.set_preference(key, value)

    def _drop(self, prefix: str) -> None:
        self._db.run("DELETE FROM preferences WHERE key GLOB ?", f"{prefix}*")
        self._db.run("DELETE FROM local_backlog WHERE kind GLOB ?", f"{prefix}*")


def _slot_key(journal: Journal, memory_id: str) -> str:
    return f"{_UNDO}{journal.id}/{item_id(Action.REFILE, memory_id)}"


def _plain(claim: Clause) -> dict[str, Any]:
    code = next((code for code, language in languages().items() if language is claim.language), None)
    return vars(claim) | {"language": code, "traits": sorted(claim.traits)}


def _claim(saved: dict[str, Any]) -> Clause:
    labels: dict[str, Any] = {
        "basis": Basis(saved["basis"]),
        "language": languages().get(saved["language"]) or english(),
        "act": Act(saved["act"]),
        "traits": frozenset(map(Trait, saved["traits"])),
    }
    return Clause(**saved | labels)


def _step(saved: dict[str, Any]) -> Step:
    parts: dict[str, Any] = {
        "action": Action(saved["action"]),
        "claim": saved["claim"] and _claim(saved["claim"]),
        "slot": saved["slot"] and Slot(**saved["slot"]),
    }
    return Step(**saved | parts)
