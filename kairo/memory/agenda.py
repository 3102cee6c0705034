"""What is coming up: the plans and birthdays among the memories."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from dateutil.relativedelta import relativedelta

from kairo.language.context import without_context
from kairo.language.dates import find_period
from kairo.language.display import day
from kairo.memory.records import Kind, Memory
from kairo.memory.store.memories import MemoryStore

# A fact that names a date further ahead than this more likely means the last such date.
_AHEAD = timedelta(days=240)


@dataclass(frozen=True)
class Coming:
    memory: Memory
    first: date
    last: date  # later than `first` when only the week, the month or the year is known

    @property
    def when(self) -> str:
        days = (self.last - self.first).days
        if days >= 27:
            return f"{self.first:%B %Y}" if days < 31 else str(self.first.year)
        return (
            f"{self.first:%A}, {day(self.first)}" if days == 0 else f"{day(self.first)} to {day(self.last)}"
        )


def coming_up(memories: MemoryStore, now: datetime) -> list[Coming]:
    """The soonest first."""
    return among(memories.select("status = 'active' AND kind != 'procedural' AND speaker IS NULL"), now)


def among(memories: Iterable[Memory], now: datetime) -> list[Coming]:
    found = (each for memory in memories if (each := _coming(memory, now)) and each.last >= now.date())
    return sorted(found, key=lambda each: (each.first, each.last))


def _coming(memory: Memory, now: datetime) -> Coming | None:
    text, said = without_context(memory.text), memory.said_at
    recurs = memory.slot.attribute == "birthday"
    if memory.slot.polarity < 0 or (memory.valid_from and memory.valid_from < said and not recurs):
        return None
    if memory.kind is Kind.EPISODIC and not recurs and (memory.happened_at or said) < said:
        return None
    period = find_period(text, said, future=True)
    if period is None or (
        memory.kind is Kind.SEMANTIC and not recurs and not said < period.start < said + _AHEAD
    ):
        return None
    first, last = period.start.date(), (period.end - timedelta(seconds=1)).date()
    if recurs:
        years = now.year - first.year + (last + relativedelta(year=now.year) < now.date())
        first, last = (each + relativedelta(years=max(years, 0)) for each in (first, last))
    return Coming(memory, first, last)
