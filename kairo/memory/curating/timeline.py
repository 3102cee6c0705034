"""What was true when: each subject's values in order, with the ones that were superseded."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from kairo.language.display import shorten
from kairo.language.people import USER
from kairo.memory.curating.browsing import Filter, Order, find
from kairo.memory.records import Kind, Memory, Status
from kairo.memory.store.memories import MemoryStore
from kairo.memory.store.slots import attribute_of

# Of each sort: superseded, with an attribute, and events. It bounds the work, however large the bank.
CANDIDATES = 60
MAX_LANES = 3
_LATEST = "SELECT id FROM memories WHERE {} ORDER BY julianday(said_at) DESC LIMIT ?"


@dataclass(frozen=True)
class Span:
    memory: Memory
    start: datetime
    end: datetime | None  # None while it holds
    lane: int  # spans that overlap are in different lanes


@dataclass(frozen=True)
class Track:
    """One thing about one subject, such as where the user lives."""

    label: str
    spans: tuple[Span, ...]  # the earliest first

    @property
    def changed(self) -> bool:
        return any(span.end for span in self.spans)


@dataclass(frozen=True)
class Timeline:
    tracks: list[Track]  # those that changed first, then the most recent
    events: list[Memory]  # in the order they happened


def candidates(memories: MemoryStore, search: str = "") -> list[Memory]:
    """The latest memories that have a place on a timeline, or the latest that match `search`."""
    db = memories.bank.db
    if search.strip():
        found = find(memories, Filter(search), Order.NEWEST, CANDIDATES, 0).memories
    else:
        sorts = ("status = 'superseded'", "+attribute IS NOT NULL", "kind = 'episodic'", "1")
        found = memories.get_many({i for sort in sorts for i in db.column(_LATEST.format(sort), CANDIDATES)})
    # A value means little without the ones before and after it.
    latest = _LATEST.format("attribute = ? AND subject IS ? AND speaker IS ?")
    slots = {(m.slot.attribute, m.slot.subject, m.speaker) for m in found if attribute_of(m.slot).single}
    same = {memory_id for slot in slots for memory_id in db.column(latest, *slot, CANDIDATES // 5)}
    return found + memories.get_many(same - {memory.id for memory in found})


def timeline(memories: Iterable[Memory], replaced: Sequence[tuple[str, str]] = ()) -> Timeline:
    """`replaced` pairs a memory with the one that took its place, which puts the two on one track."""
    shown = {m.id: m for m in memories if m.status is not Status.ARCHIVED or m.kind is Kind.EPISODIC}
    pairs = [pair for pair in replaced if shown.keys() >= set(pair)]
    keys: dict[str, tuple[str | None, ...]] = {
        m.id: (m.speaker, m.slot.subject, m.slot.attribute) if m.slot.attribute else (m.id,)
        for m in shown.values()
    }
    for one, other in pairs:
        old, new = keys[one], keys[other]
        keys = {memory: old if key == new else key for memory, key in keys.items()}
    paired = {memory for pair in pairs for memory in pair}
    groups: dict[tuple[str | None, ...], list[Memory]] = defaultdict(list)
    events = []
    for memory in shown.values():
        lasting = memory.status is not Status.ARCHIVED and (memory.slot.attribute or memory.id in paired)
        if memory.kind is not Kind.EPISODIC or lasting:
            groups[keys[memory.id]].append(memory)
        elif memory.status is not Status.SUPERSEDED:
            events.append(memory)
    tracks = [track for group in groups.values() if (track := _track(group)).spans]
    tracks.sort(
        key=lambda t: (t.changed, bool(t.spans[0].memory.slot.attribute), t.spans[-1].start), reverse=True
    )
    return Timeline(tracks, sorted(events, key=lambda event: event.happened_at or event.said_at))


def first_day(memories: MemoryStore) -> date | None:
    """When the earliest memory was said."""
    said = memories.bank.db.value("SELECT said_at FROM memories ORDER BY julianday(said_at) LIMIT 1")
    return datetime.fromisoformat(said).date() if said else None


def _track(group: list[Memory]) -> Track:
    spans = []
    # From the latest back, so that it is the oldest values that find no lane.
    starts: list[datetime] = []
    for memory in sorted(group, key=_start, reverse=True):
        start = _start(memory)
        end = (memory.valid_until or start) if memory.status is Status.SUPERSEDED else None
        if end and end <= start:
            continue  # It was corrected, so it never held.
        lane = next((n for n, later in enumerate(starts) if end and end <= later), len(starts))
        if lane < MAX_LANES:
            starts[lane : lane + 1] = [start]
            spans.append(Span(memory, start, end, lane))
    return Track(_label(sorted(group, key=_start)), tuple(reversed(spans)))


def _label(group: Sequence[Memory]) -> str:
    for memory in group:
        if label := attribute_of(memory.slot).label:
            whose = [who for who in (memory.speaker, memory.slot.subject) if who and who != USER]
            return " · ".join([*(who.title() for who in whose), label])
    named = [name for name in group[0].entities if all(name in other.entities for other in group)]
    return named[0][0].upper() + named[0][1:] if named else shorten(group[-1].text, 40)


def _start(memory: Memory) -> datetime:
    return memory.valid_from or memory.said_at
