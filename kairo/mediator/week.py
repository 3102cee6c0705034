"""The weekdays and the parts of a day that disputes are counted in."""

from dataclasses import dataclass

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
WEEKEND = "weekend"


@dataclass(frozen=True)
class DayPart:
    name: str
    start: int
    end: int
    wording: str
    share: float


# Nobody argues evenly round the clock. Each share is the most that chance would give that part, whether people
# are up all 24 hours, from 07:00 to 23:00 or from 08:00 to 22:00, so that merely being awake is no pattern.
DAY_PARTS = (
    DayPart("morning", 5, 12, "in the morning, before 12:00", 5 / 16),
    DayPart("afternoon", 12, 17, "in the afternoon, between 12:00 and 17:00", 5 / 14),
    DayPart("evening", 17, 22, "in the evening, between 17:00 and 22:00", 5 / 14),
    DayPart("night", 22, 5, "at night, after 22:00", 7 / 24),
)


def day_part(hour: int) -> str:
    return next((part for part in DAY_PARTS if part.start <= hour < part.end), DAY_PARTS[-1]).name


def in_words(value: str) -> str:
    """ "Monday" as "on a Monday", and "night" as "at night, after 22:00"."""
    if value in WEEKDAYS:
        return f"on a {value}"
    return next((part.wording for part in DAY_PARTS if part.name == value), "at the weekend")
