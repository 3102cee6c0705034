"""What a bank's own records say of a memory or a claim. No model runs here, so it serves in a transaction too."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from kairo.language.clauses import Clause
from kairo.language.people import FIRST_PERSON
from kairo.language.secrets import GAP
from kairo.language.words import words
from kairo.memory.learning.kinds import describe
from kairo.memory.records import Memory, Role, StoredMessage
from kairo.memory.store.memories import REPEAT_GAIN, MemoryStore
from kairo.memory.store.messages import MessageStore
from kairo.storage.database import Database, json_list
from kairo.tidying.matching import keys, says_again

# No mark tells an imported fact from a learned one. Every release has given it this confidence.
_IMPORTED_CONFIDENCE = 0.7

_BY_HAND = frozenset({"added", "edited", "pinned", "restored"})


@dataclass(frozen=True)
class Standing:
    db: Database
    memories: MemoryStore
    messages: MessageStore
    speaks_for_others: Callable[[StoredMessage], bool]

    def stamps(self, memory_ids: Iterable[str]) -> dict[str, str]:
        """For each memory that exists, its last change and its kind, of which no history is kept."""
        rows = self.db.rows(
            "SELECT id, coalesce((SELECT id FROM memory_changes WHERE memory = memories.id ORDER BY rowid DESC"
            " LIMIT 1), '') || ':' || kind FROM memories WHERE id IN (SELECT value FROM json_each(?))",
            json_list(memory_ids),
        )
        return {memory_id: stamp for memory_id, stamp in rows}  # noqa: C416

    def since(self, memory: Memory, stamp: str) -> list[str]:
        """What has been done to the memory after it had this stamp."""
        change, _, kind = stamp.rpartition(":")
        actions = self.db.column(
            "SELECT action FROM memory_changes WHERE memory = ?"
            " AND rowid > coalesce((SELECT rowid FROM memory_changes WHERE id = ?), 0) ORDER BY rowid",
            *(memory.id, change),
        )
        return actions + ["edited"] * (kind != memory.kind)

    def is_spared(self, memory: Memory) -> bool:
        """Whether the user has had a hand in it, or its messages can no longer vouch for it."""
        history, sources = self.memories.history(memory.id), self.messages.get_many(memory.sources)
        return (
            memory.pinned
            or not sources
            or GAP in memory.text
            # Without a message it was confirmed by hand, or that message has been deleted.
            or any(
                change.action in _BY_HAND
                or (change.action in ("learned", "strengthened") and not change.message)
                for change in history
            )
            or any(not self._is_whole(source) or source.speaker != memory.speaker for source in sources)
            or _is_imported_fact(memory, sources[0])
            or self._was_chosen(memory)
        )

    def may_teach(self, message: StoredMessage) -> bool:
        return message.learned and not message.muted and self._is_whole(message)

    def wordings(self, memories: Iterable[Memory]) -> list[str]:
        """With the earlier ones: what the user has reworded must not come back as it was."""
        return [
            text
            for memory in memories
            for text in (memory.text, *(change.previous_text for change in self.memories.history(memory.id)))
            if text
        ]

    def is_known(self, claim: Clause, message: StoredMessage) -> bool:
        """Whether a memory of any status says the same."""
        fact = describe(claim, message.at)
        return any(says_again(fact, memory) for memory in self.memories.alike(claim.text, message.speaker))

    def set_aside(self) -> list[set[str]]:
        """The stems of each message that the user took back, or asked not to have stored."""
        return [keys(message.text) for message in self.messages.select("muted AND role = ?", Role.USER)]

    def _is_whole(self, message: StoredMessage) -> bool:
        """Whether it is one person's message, with all the words that it was learned from."""
        return (
            message.role is Role.USER
            and GAP not in message.text
            and not self.db.value("SELECT 1 FROM forgotten WHERE id = ?", message.id)
            and not self.speaks_for_others(message)
        )

    def _was_chosen(self, memory: Memory) -> bool:
        """Whether it is a merge, or the user kept it in a conflict, if only by taking back its replacement."""
        return bool(
            self.db.value(
                "SELECT 1 FROM conflicts WHERE merged = ?1 OR (NOT automatic AND ("
                "(older = ?1 AND choice IN ('older', 'both')) OR (newer = ?1 AND choice IN ('newer', 'both'))))",
                memory.id,
            )
        )


def _is_imported_fact(memory: Memory, source: StoredMessage) -> bool:
    """Such as mem0's "Likes tea": a whole message, in another model's words."""
    doubt = (1 - _IMPORTED_CONFIDENCE) * (1 - REPEAT_GAIN) ** (len(memory.sources) - 1)
    return (
        source.ref is not None
        and math.isclose(1 - memory.confidence, doubt)
        and FIRST_PERSON.isdisjoint(words(source.text))
        and len(keys(source.text) - keys(memory.text) - {"user"}) <= 1
    )
