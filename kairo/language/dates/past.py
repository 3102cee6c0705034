"""Words that are known to look back: when something happened, and the limits in "since May" or "before the 3rd"."""

import re
from datetime import date, datetime, time, timedelta

from dateutil.relativedelta import relativedelta

from kairo.language.amounts import NUMBER_WORDS
from kairo.language.dates.periods import MONTHS, WEEKDAY, Period, find_period
from kairo.language.dates.written import read_clock
from kairo.language.words import words

# In so few words "sat" is a day, and not a verb.
MAX_TERSE = 4

_WEEKDAYS = tuple(WEEKDAY.split("|"))
_NO_YEAR = re.compile(r"(?<![\d/])(?!24/7)\d\d?/\d\d?(?![\d/])")
_DAY_OF_MONTH = re.compile(r"\b(\d\d?)(?:st|nd|rd|th)\b(?! (?:floor|time|one))", re.IGNORECASE)
_ORDINAL = re.compile(
    rf"(?<=\bthe )({'|'.join(w for w in NUMBER_WORDS if w.endswith(('st', 'nd', 'rd', 'th')))})(?= of |\W*$)",
    re.IGNORECASE,
)
_CLOCK = re.compile(
    r"\b(?:\d\d?(?:[:.]\d\d)? ?[ap]\.?m|noon|midday|midnight)\b"
    r"|\b(?:(\d\d?:\d\d)|(?:at|around) (\d\d?)(?![.,/:]\d| ?(?:%|degrees|[ap]\.?m)))\b",
    re.IGNORECASE,
)
_LIMIT = re.compile(
    r"\b(since|from|starting|between|(?:on or )?(?:after|(?<!day )before)|prior to|until|till|up to|to|through|and)\b"
)
_LATE = {"night", "tonight", "evening", "afternoon"}


def moment_in(text: str, now: datetime, known: date | None = None) -> date | None:
    """A date alone when no hour is given. `known` fills in the day or the hour that `text` leaves out."""
    period, clock = _period(text, now), _clock(text)
    if period is None or period.start > now:
        if clock is None:
            return None
        on = known or (now if clock <= now.time() else now - timedelta(days=1))
    elif period.end - period.start == timedelta(weeks=1):  # "A week ago" is not that week's Monday.
        on = period.start + timedelta(days=now.weekday())
    else:
        on = period.start + timedelta(days=bool(clock and clock.hour < 5 and "last night" in text.lower()))
    clock = known.time() if clock is None and isinstance(known, datetime) else clock
    day = date(on.year, on.month, on.day)
    return day if clock is None else datetime.combine(day, clock, now.tzinfo)


def limits_in(text: str, now: datetime) -> tuple[date | None, date | None]:
    """The first and the last day that `text` covers. Either may be open."""
    first = last = None
    pieces = _LIMIT.split(text.lower())
    for word, piece in zip(["", *pieces[1::2]], pieces[::2], strict=True):
        if (period := _period(f"{piece.strip()}th" if piece.strip().isdecimal() else piece, now)) is None:
            continue
        start, end = period.start.date(), period.end.date() - timedelta(days=1)
        if word in ("since", "from", "starting", "between", "on or after"):
            first = start
        elif word == "after":
            first = end + timedelta(days=1)
        elif word in ("before", "prior to"):
            last = start - timedelta(days=1)
        elif first or word in ("until", "till", "up to", "on or before"):
            last = end
        else:
            first, last = start, None if "onward" in piece else end
    if first and last and first > last:  # "From the 5th to 20 April" names its month once.
        same_month = last + relativedelta(day=first.day)
        first = same_month if same_month <= last else first - relativedelta(years=1)
    return first, last


def _period(text: str, now: datetime) -> Period | None:
    text = _ORDINAL.sub(lambda found: f"{NUMBER_WORDS[found[1].lower()]}th", text)
    said = words(text)
    names = (*_WEEKDAYS, *(MONTHS if len(said) == 1 else ())) if len(said) <= MAX_TERSE else ()
    spelt = [f"in {name}" for name in names for word in said if len(word) > 2 and name.startswith(word)]
    text = " ".join([_NO_YEAR.sub(rf"\g<0>/{now.year}", text), *spelt])
    period = find_period(text, now) or find_period(f"in {text.strip()}", now)
    found = _DAY_OF_MONTH.search(text)
    # In "Friday the 3rd" the number says more.
    if period and not (found and period.text.lower().endswith(_WEEKDAYS)):
        return period
    if found:
        today = now.replace(hour=0, minute=0, second=0, microsecond=0)
        for months in range(3):
            start = today - relativedelta(months=months, day=int(found[1]))
            if start <= today and start.day == int(found[1]):
                return Period(start, start + timedelta(days=1), found[0])
    return None


def _clock(text: str) -> time | None:
    if (found := _CLOCK.search(text)) is None:
        return None
    clock, said = read_clock(f"{found[2]}:00" if found[2] else found[1] or found[0]), set(words(text))
    if clock is None or not (found[1] or found[2]) or clock.hour > 12:
        return clock
    if said & _LATE and (clock.hour > 4 or "afternoon" in said):
        return clock.replace(hour=clock.hour % 12 + 12)
    # A bare "at 8" could be either.
    return clock if found[1] or "morning" in said or said & _LATE else None
