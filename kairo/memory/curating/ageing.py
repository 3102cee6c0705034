"""Which memories fade, how fast, and the upkeep that moves faded ones to the archive. It deletes nothing."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache

from kairo.language.dates import find_period
from kairo.language.lexicon import is_about_health, is_life_event
from kairo.memory.records import Kind, Memory, Status
from kairo.memory.store.memories import MemoryStore
from kairo.memory.store.slots import attribute_of

# These are judgements, not measurements. A lapsed plan is stale within weeks; a passing detail, in a season.
PLAN_HALF_LIFE = timedelta(days=10)
DETAIL_HALF_LIFE = timedelta(days=60)
HALF_LIVES_TO_ARCHIVE = 3
# Fading only settles a close contest: an old memory that answers the question still beats one that does not.
FLOOR = 0.6
# Learning gives less than this only to what was said with a "maybe".
TENTATIVE_BELOW = 0.65


@dataclass(frozen=True)
class _Fading:
    since: datetime
    is_plan: bool

    @property
    def half_life(self) -> timedelta:
        return PLAN_HALF_LIFE if self.is_plan else DETAIL_HALF_LIFE


def vitality(memory: Memory, now: datetime) -> float:
    """What to multiply the memory's rank by: 1 while it is fresh or lasting, and never less than `FLOOR`."""
    fading = _fading(memory)
    if fading is None or now <= fading.since:
        return 1.0
    return FLOOR + (1 - FLOOR) * float(0.5 ** ((now - fading.since) / fading.half_life))


def is_spent(memory: Memory, now: datetime, last_needed: datetime) -> bool:
    """Whether to archive it. `last_needed` is when it reached the bank or was last given to a reply."""
    fading = _fading(memory)
    if fading is None:
        return False
    # A plan whose date has gone misleads however it came. Any other detail gets its full time in the bank.
    since = fading.since if fading.is_plan else max(fading.since, last_needed)
    return now - since >= fading.half_life * HALF_LIVES_TO_ARCHIVE


def archive_faded(memories: MemoryStore, now: datetime) -> list[Memory]:
    """Archive what is spent. A memory that has been in the archive before was restored, and is left alone."""
    db = memories.bank.db
    may_fade = (
        f"status = 'active' AND NOT pinned AND (kind = 'episodic' OR confidence < {TENTATIVE_BELOW})"
        " AND NOT EXISTS (SELECT 1 FROM memory_changes WHERE memory = memories.id AND action = 'archived')"
    )
    clock = _clock(memories, now)
    db.run(
        f"INSERT OR IGNORE INTO memory_arrivals SELECT id, ? FROM memories WHERE {may_fade}", now.isoformat()
    )
    needed: dict[str, datetime] = {}
    for memory_id, at in db.rows(
        "SELECT memory, at FROM memory_arrivals UNION ALL"
        " SELECT record, messages.at FROM memory_arrivals JOIN reply_context ON record = memory"
        " JOIN messages ON messages.id = reply"
    ):
        when = datetime.fromisoformat(at)
        needed[memory_id] = max(when, needed.get(memory_id, when))
    spent = [m for m in memories.select(may_fade) if is_spent(m, clock, needed.get(m.id, now))]
    with db.transaction():
        # Deciding took no lock, and the user may have pinned or confirmed one meanwhile.
        unchanged = set(spent).intersection(memories.get_many(memory.id for memory in spent))
        return [memories.set_status(memory.id, Status.ARCHIVED) for memory in spent if memory in unchanged]


def archive_if_due(memories: MemoryStore, now: datetime) -> None:
    """Nothing fades within a day, so once a day of the bank's own history is enough."""
    today = _clock(memories, now).date().isoformat()
    if memories.bank.cache.get("aged") != today:
        archive_faded(memories, now)
        memories.bank.cache["aged"] = today


def _clock(memories: MemoryStore, now: datetime) -> datetime:
    """A bank ages only as far as its own history goes, so one that is filled with the past stays in it."""
    latest = memories.bank.db.value("SELECT max(updated_at) FROM conversations")
    return min(now, datetime.fromisoformat(latest)) if latest else now


def _fading(memory: Memory) -> _Fading | None:
    if memory.pinned or memory.status is Status.SUPERSEDED or memory.kind is Kind.PROCEDURAL:
        return None
    if memory.kind is Kind.SEMANTIC and memory.confidence >= TENTATIVE_BELOW:
        return None
    attribute = attribute_of(memory.slot)
    if attribute.lasting or attribute.careful or attribute.profile:
        return None
    if is_about_health(memory.text) or is_life_event(memory.text):
        return None
    if memory.happened_at and memory.happened_at > memory.said_at:
        over = _end_of_plan(memory.text, memory.said_at, memory.happened_at)
        # Saying a plan again does not keep its date from passing; confirming it afterwards does.
        return _Fading(over, is_plan=True) if memory.confirmed_at <= over else None
    # "I bought a van" is an event, but it leaves a state behind.
    if memory.confirmed_at > memory.said_at or (attribute and memory.kind is Kind.EPISODIC):
        return None
    return _Fading(memory.said_at, is_plan=False)


@lru_cache(maxsize=4096)
def _end_of_plan(text: str, said_at: datetime, start: datetime) -> datetime:
    """`happened_at` is only where "next year" begins."""
    period = find_period(text, said_at, future=True)
    return period.end if period and period.end > start else start + timedelta(days=1)
