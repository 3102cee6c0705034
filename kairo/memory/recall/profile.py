"""The few memories that every reply should know: who the user is, what harms them, how they want answers."""

from kairo.memory.records import NOTE, Memory
from kairo.memory.store.memories import MemoryStore
from kairo.memory.store.sight import in_sight
from kairo.memory.store.slots import attribute_of, attributes
from kairo.storage.database import json_list

_OWN = "status = 'active' AND speaker IS NULL"


def profile(memories: MemoryStore) -> list[Memory]:
    """The most important first, since the prompt may have room for only some."""
    found = memories.select(
        f"({_OWN} AND (pinned OR kind = 'procedural'"
        " OR (subject = 'user' AND attribute IN (SELECT value FROM json_each(?)))))"
        " OR (status = 'active' AND pinned AND origin = ?)",
        json_list(key for key, attribute in attributes().items() if attribute.profile),
        NOTE,
    )

    def importance(memory: Memory) -> tuple[bool, bool, bool]:
        return attribute_of(memory.slot).careful, memory.slot.attribute == "name", memory.pinned

    return sorted(found, key=lambda memory: (importance(memory), memory.said_at), reverse=True)


def overview(memories: MemoryStore, limit: int) -> list[Memory]:
    """The answer to "what do you know about me?": the profile, then the best-established facts."""
    rest = memories.select(
        f"id IN (SELECT id FROM memories WHERE {_OWN} AND {in_sight(memories.bank)}"
        " ORDER BY kind = 'episodic', subject IS NOT 'user', attribute IS NULL, confidence DESC, rowid DESC LIMIT ?)",
        limit,
    )
    return list({memory.id: memory for memory in profile(memories) + rest}.values())[:limit]
