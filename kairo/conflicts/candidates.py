"""Finds the few memories in a bank that a given one could conflict with."""

import numpy as np

from kairo.conflicts.pairs import Note
from kairo.language.names import find_entities
from kairo.language.words import content_words
from kairo.memory.records import Memory, Source
from kairo.memory.store.memories import MemoryStore
from kairo.memory.store.slots import attributes
from kairo.models.embedder import Vectors
from kairo.storage.database import json_list

# From each search. True conflicts are often far apart in cosine, so no one search is trusted.
PER_SEARCH = 15


class Candidates:
    def __init__(self, memories: MemoryStore) -> None:
        self._memories = memories
        self._index = memories.index
        self._db = memories.bank.db

    def file(self, memory: Memory) -> None:
        """Note that the memory has been checked."""
        self._db.run("INSERT OR IGNORE INTO conflict_checks VALUES (?)", memory.id)

    def unchecked(self, limit: int) -> list[Memory]:
        """Memories that were imported or reworded since their last check, the earliest said first."""
        return self._memories.select(
            "id IN (SELECT id FROM memories WHERE id NOT IN conflict_checks"
            " ORDER BY julianday(said_at), rowid LIMIT ?)",
            limit,
        )

    def forget_checks(self) -> None:
        self._db.run("DELETE FROM conflict_checks")

    def vectors(self) -> tuple[list[str], Vectors]:
        return self._index.vectors(Source.MEMORY)

    def near(
        self, note: Note, vector: Vectors, speaker: str | None, bank: tuple[list[str], Vectors]
    ) -> list[Memory]:
        """The speaker's current memories that share an attribute, an entity, a word or a meaning with the note,
        and the profile, since a diet may share nothing with the meal that breaks it.
        """
        text = note.text
        found = set(self._index.matching(Source.MEMORY, content_words(text), 2 * PER_SEARCH))
        found.update(
            self._db.column(
                "SELECT id FROM memories WHERE attribute = ? AND status != 'superseded' AND speaker IS ?"
                " ORDER BY rowid DESC LIMIT ?",
                *(note.slot.attribute, speaker, PER_SEARCH),
            )
        )
        found.update(
            self._db.column(
                "SELECT id FROM memories WHERE attribute IN (SELECT value FROM json_each(?))"
                " AND status != 'superseded' ORDER BY rowid DESC LIMIT ?",
                *(json_list(key for key, each in attributes().items() if each.profile), PER_SEARCH),
            )
        )
        if entities := find_entities(text):
            found.update(other.id for other in self._memories.with_entities(entities)[-PER_SEARCH:])
        records, matrix = bank
        if records:
            found.update(records[row] for row in np.argsort(-(matrix @ vector))[: PER_SEARCH + 1])
        # The last few may have no vector yet, and are what a bare "sorry, I meant 7" refers to.
        found.update(self._db.column("SELECT id FROM memories ORDER BY rowid DESC LIMIT ?", PER_SEARCH // 3))
        return self._memories.select(
            "id IN (SELECT value FROM json_each(?)) AND status != 'superseded' AND speaker IS ?",
            *(json_list(found), speaker),
        )
