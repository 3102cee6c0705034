"""Decides whether two statements conflict."""

from dataclasses import dataclass

from kairo.conflicts.records import ConflictKind, Finding
from kairo.memory.records import Slot
from kairo.memory.slots import attributes, read_slot
from kairo.models.embedder import Embedder, Vectors


@dataclass(frozen=True)
class Statement:
    slot: Slot
    topics: frozenset[str]
    rivals: frozenset[str]


@dataclass(frozen=True)
class Note:
    statement: Statement
    vector: Vectors

    @classmethod
    def of(cls, text: str, vector: Vectors, source: str = "") -> "Note":
        slot = read_slot(text)
        topics = frozenset([slot.attribute] if slot.attribute else [])
        return cls(Statement(slot, topics, topics), vector)


class Detector:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder

    def compare(self, older: Note, newer: Note) -> Finding | None:
        old, new = older.statement.slot, newer.statement.slot
        if not old.attribute or (old.subject, old.attribute) != (new.subject, new.attribute):
            return None
        if (
            attributes()[old.attribute].single
            and old.value != new.value
            and old.polarity == new.polarity == 1
        ):
            return Finding(
                ConflictKind.NEW_VALUE, "They give different values.", old.attribute == "residence"
            )
        return None
