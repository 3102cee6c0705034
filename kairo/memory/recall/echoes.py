"""Old replies and summaries must not bring back a memory that has been edited, replaced or archived."""

from dataclasses import dataclass
from datetime import datetime

from kairo.language.context import without_context
from kairo.language.sentences import sentences
from kairo.language.words import stems
from kairo.memory.store.memories import MemoryStore

# A text repeats a memory when it has this share of its words; it may drop an adverb or a verb.
SHARE = 0.6


@dataclass(frozen=True)
class Withdrawn:
    """What a memory used to say."""

    said: frozenset[str]  # its stems
    telling: frozenset[str]  # those that are no longer true: its value, or what an edit took out
    since: datetime
    until: datetime | None

    def is_in(self, text: str, at: datetime) -> bool:
        if not self.since <= at <= (self.until or at):
            return False
        own = stems(text)
        return self.telling <= own if self.telling else len(self.said & own) >= SHARE * len(self.said) > 0


def withdrawn(memories: MemoryStore) -> list[Withdrawn]:
    return memories.derived("withdrawn", _withdrawn)


def without_echoes(summary: str, at: datetime, gone: list[Withdrawn]) -> str:
    """A summary is the user's own sentences, so it can lose one."""
    said = sentences(summary)
    kept = [
        sentence for sentence in said if not any(each.is_in(sentence, max(at, each.since)) for each in gone)
    ]
    return summary if kept == said else " ".join(kept)


def _withdrawn(memories: MemoryStore) -> list[Withdrawn]:
    found = []
    for memory in memories.select(
        "status != 'active' OR id IN (SELECT memory FROM memory_changes WHERE action = 'edited')"
    ):
        now = stems(without_context(memory.text))
        history = memories.history(memory.id)
        if memory.status != "active":
            until = memory.valid_until or max((change.at for change in history), default=None)
            found.append(Withdrawn(now, stems(memory.slot.value or ""), memory.said_at, until))
        for change in history:
            before = stems(without_context(change.previous_text or ""))
            if change.action == "edited" and before - now:
                found.append(Withdrawn(before, before - now, memory.said_at, change.at))
    return found
