"""`user.views`: what a page draws of a bank beyond its single records. Nothing here changes it."""

from collections.abc import Mapping
from datetime import date

from kairo.conflicts.debate import closest_sentence
from kairo.conflicts.graph import DEFAULT_SIZE, Graph, Point, neighbourhood, replacements
from kairo.conflicts.records import Conflict
from kairo.conflicts.resolve import joined
from kairo.inputs import moment
from kairo.memory.agenda import Coming, coming_up
from kairo.memory.curating.ageing import vitality
from kairo.memory.curating.timeline import Timeline, candidates, first_day, timeline
from kairo.memory.records import Memory, Status, StoredMessage
from kairo.memory.store.memories import MemoryStore
from kairo.memory.subjects import State, Subject, state_of, subjects

FADING = 0.9  # of its full vitality


class Views:
    def __init__(self, memories: MemoryStore) -> None:
        self._memories = memories

    def graph(
        self, around: str = "", size: int = DEFAULT_SIZE, placed: Mapping[str, Point] | None = None
    ) -> Graph:
        """Memories near a node's id or some words. Nodes in `placed`, an earlier layout, stay where they were."""
        return neighbourhood(self._memories, around, size, placed)

    def timeline(self, search: str = "") -> Timeline:
        found = {memory.id: memory for memory in candidates(self._memories, search)}
        replaced = replacements(self._memories, found)
        others = self._memories.get_many({memory for pair in replaced for memory in pair} - found.keys())
        return timeline([*found.values(), *others], replaced)

    def subjects(self) -> list[Subject]:
        """The people, pets and running topics among the memories. The one that came up last is first."""
        return subjects(self._memories)

    def state(self, subject: Subject) -> State:
        return state_of(subject.memories, moment())

    def coming_up(self) -> list[Coming]:
        return coming_up(self._memories, moment())

    def first_day(self) -> date | None:
        return first_day(self._memories)

    def revision(self) -> object:
        """Differs after a memory is added, changed or removed, and after background work fails."""
        return self._memories.last_change(), len(self._memories.bank.jobs.failed())

    def unindexed(self) -> int:
        """How many passages can be found by keyword only, so far."""
        return self._memories.index.unembedded()

    def is_fading(self, memory: Memory) -> bool:
        return memory.status is Status.ACTIVE and vitality(memory, moment()) < FADING

    def excerpt(self, source: StoredMessage, memory: Memory) -> str:
        """The sentence of a message that is closest to a memory."""
        return closest_sentence(source.text, memory.text)

    def merged(self, conflict: Conflict) -> str:
        """Both sides as one text, for the user to edit."""
        return joined(conflict.older.text, conflict.newer.text)
