"""Finds the few memories in a bank that a given one could conflict with."""

import numpy as np

from kairo.conflicts.pairs import Note
from kairo.language.names import find_entities
from kairo.language.words import content_words
from kairo.memory.records import Memory, Source, Status
from kairo.memory.store.memories import MemoryStore
from kairo.memory.store.sight import in_sight
from kairo.memory.store.slots import attributes
from kairo.models.embedder import Vectors
from kairo.storage.database import json_list

# From each search. True conflicts are often far apart in cosine, so no one search is trusted.
PER_SEARCH = 15

BankVectors = tuple[list[str], Vectors]


def near(
    memories: MemoryStore, note: Note, vector: Vectors, speaker: str | None, bank: BankVectors
) -> list[Memory]:
    """The speaker's current memories that share an attribute, an entity, a word or a meaning with the note,
    and the profile, since a diet may share nothing with the meal that breaks it.
    """
    db = memories.bank.db
    latest = f"SELECT id FROM memories WHERE {{}} AND {in_sight(memories.bank)} ORDER BY rowid DESC LIMIT ?"
    same = "attribute = ? AND status != 'superseded' AND speaker IS ?"
    among = "attribute IN (SELECT value FROM json_each(?)) AND status != 'superseded'"
    in_profile = json_list(key for key, each in attributes().items() if each.profile)
    found = {
        *memories.index.matching(Source.MEMORY, content_words(note.text), 2 * PER_SEARCH),
        *db.column(latest.format(same), note.slot.attribute, speaker, PER_SEARCH),
        *db.column(latest.format(among), in_profile, PER_SEARCH),
        # The last few may have no vector yet, and are what a bare "sorry, I meant 7" refers to.
        *db.column(latest.format("1"), PER_SEARCH // 3),
    }
    if entities := find_entities(note.text):
        found.update(other.id for other in memories.with_entities(entities)[-PER_SEARCH:])
    records, matrix = bank
    if records:
        found.update(records[row] for row in np.argsort(-(matrix @ vector))[: PER_SEARCH + 1])
    return [m for m in memories.get_many(found) if m.status is not Status.SUPERSEDED and m.speaker == speaker]
