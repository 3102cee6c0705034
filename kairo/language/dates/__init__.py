"""The date reader. `written` reads one date, `columns` settles several together, and `periods` finds them in prose."""

from kairo.language.dates.periods import MONTH, WEEKDAY, Period, find_period

__all__ = ["MONTH", "WEEKDAY", "Period", "find_period"]
