"""The one day that a sentence places its event on, for reckoning with."""

import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from dateutil.relativedelta import relativedelta

from kairo.language.amounts import NUMBER_WORDS
from kairo.language.dates.periods import find_period

UNITS = {"day": 1.0, "week": 7.0, "month": 30.44, "year": 365.25}  # in days

_COUNTS = NUMBER_WORDS | {"a": 1, "an": 1, "a couple": 2, "a couple of": 2, "a few": 3}
_LENGTH = (
    rf"(?P<count>\d{{1,3}}|{'|'.join(sorted(_COUNTS, key=len, reverse=True))}) (?P<unit>{'|'.join(UNITS)})s?"
)
_ABOUT = "(?:about |around |over |almost |nearly |the past |the last )*"
_BACK = re.compile(rf"\b(?:{_LENGTH} (?:ago|back)|last (?P<last>week|month|year)(?! of))\b", re.IGNORECASE)
_LASTING = re.compile(rf"(?:['’]ve|\bive|\bhave|\bhas|\bbeen)\b.*\bfor {_ABOUT}{_LENGTH}\b", re.IGNORECASE)
_SHORT_DATE = re.compile(r"\b(?:on|since|by|from|until) (\d\d?)/(\d\d?)(?![\d/])", re.IGNORECASE)
_OF_A_MONTH = re.compile(r"\b(\d\d?)(?:st|nd|rd|th) of (last|this|next) month\b", re.IGNORECASE)


@dataclass(frozen=True)
class Moment:
    day: date
    unit: str = "day"  # how exactly it is known: "three weeks ago" may be some days out


def moment_of(text: str, said_at: datetime, *, future: bool = False) -> Moment | None:
    """None when the text names no time. `future` says on which side a date without a year lies."""
    today = said_at.date()
    if found := _OF_A_MONTH.search(text):
        months = ("last", "this", "next").index(found[2].lower()) - 1
        return Moment(today + relativedelta(months=months, day=int(found[1]) or 1))
    period = find_period(text, said_at, future)
    # In "I moved two years ago, and today I love it", today is not the event's.
    if (
        period
        and period.end - period.start <= timedelta(days=2)
        and not (said_at in period and _BACK.search(text))
    ):
        return Moment(period.start.date())
    if (found := _SHORT_DATE.search(text)) and (day := _nearest(int(found[1]), int(found[2]), today, future)):
        return Moment(day)
    if found := _BACK.search(text) or _LASTING.search(text):
        count, unit = (found["count"] or "a").lower(), (found["unit"] or found["last"]).lower()
        back = int(count) if count.isdecimal() else _COUNTS[count]
        return Moment(today - relativedelta(**{f"{unit}s": back}), unit)
    if period is None:
        return None
    length = period.end - period.start
    unit = min(UNITS, key=lambda name: abs(UNITS[name] - length.days))
    return Moment(today if said_at in period else (period.start + length / 2).date(), unit)


def _nearest(first: int, second: int, today: date, future: bool) -> date | None:
    """ "3/4" may be in March or in April. People leave the year out of the nearer one."""
    days = [
        today + relativedelta(years=years, month=month, day=day)
        for month, day in ((first, second), (second, first))
        for years in (-1, 0, 1)
        if 1 <= month <= 12 and 1 <= day <= 31
    ]
    on_that_side = [day for day in days if (day >= today if future else day <= today)]
    return min(on_that_side, key=lambda day: abs(day - today), default=None)
