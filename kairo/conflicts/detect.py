"""Decides whether two memories conflict."""

from dataclasses import dataclass

from kairo.conflicts.meaning import Meaning
from kairo.conflicts.pair import Pair
from kairo.conflicts.records import Finding
from kairo.conflicts.rules import RULES
from kairo.conflicts.statement import Statement, read_statement
from kairo.models.embedder import Embedder, Vectors


@dataclass(frozen=True)
class Note:
    statement: Statement
    vector: Vectors

    @classmethod
    def of(cls, text: str, vector: Vectors, source: str = "") -> "Note":
        return cls(read_statement(text, source), vector)


class Detector:
    def __init__(self, embedder: Embedder) -> None:
        self._meaning = Meaning(embedder)

    def compare(self, older: Note, newer: Note) -> Finding | None:
        cosine = self._meaning.scaled(float(older.vector @ newer.vector))
        for rule in RULES:
            for old in older.statement.parts:
                for new in newer.statement.parts:
                    if found := rule(Pair(old, new, cosine, self._meaning)):
                        return found
        return None
