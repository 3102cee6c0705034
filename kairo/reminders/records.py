"""A reminder, as a plain value."""

from dataclasses import dataclass
from datetime import datetime

from kairo.language.dates.schedules import in_words
from kairo.language.display import day

ONLY_WHILE_OPEN = "KAIRO can only show a reminder while it is open."


@dataclass(frozen=True)
class Reminder:
    """Its times are in the user's zone."""

    id: str
    text: str
    due_at: datetime
    first_at: datetime  # from which repeats are counted
    zone: str  # whose clock they follow
    repeat: str | None = None  # an iCalendar RRULE
    done_at: datetime | None = None
    message: str | None = None  # that asked for it
    project: str | None = None

    @property
    def when(self) -> str:
        """Such as "Friday, 8 January 2027 at 09:00, then every week"."""
        again = f", then {in_words(self.repeat, self.first_at)}" if self.repeat else ""
        return f"{self.due_at:%A}, {day(self.due_at)} at {self.due_at:%H:%M}{again}"
