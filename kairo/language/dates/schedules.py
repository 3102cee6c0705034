"""When something is to happen, and how often: "fri 5pm", "in 20 mins", "every other Monday"."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta

from dateutil.relativedelta import relativedelta
from dateutil.rrule import rrulestr

from kairo.language.amounts import NUMBER_WORDS, ORDINALS
from kairo.language.dates.periods import MONTH, WEEKDAY, find_period

USUAL_HOUR = 9
DAYS = dict(zip(("MO", "TU", "WE", "TH", "FR", "SA", "SU"), WEEKDAY.split("|"), strict=True))
UNITS = {"HOURLY": "hour", "DAILY": "day", "WEEKLY": "week", "MONTHLY": "month", "YEARLY": "year"}
_HOURS = {
    "morning": 9,
    "first thing": 8,
    "lunch": 12,
    "afternoon": 14,
    "evening": 18,
    "night": 20,
    "tonight": 20,
}
_SHORT = {
    r"tmrw?|tmw|tomoz|tomo?r?row?|tommor?row|2morr?ow?": "tomorrow",
    r"tonite": "tonight",
    r"everyday": "every day",
    r"annually": "yearly",
    r"fortnightly|every fortnight": "every other week",
    r"a fortnight": "2 weeks",
    r"half an hour": "30 minutes",
    r"an hour and a half": "90 minutes",
    r"a couple(?: of)?": "2",
    r"noon|midday": "12pm",
    r"midnight": "11:59pm",
    r"(?<!this )(?<!next )(?:at |on )?the weekend": "this weekend",
    r"tues": "tuesday",
    r"weds": "wednesday",
    r"thurs?": "thursday",
} | {day[:3]: day for day in DAYS.values()}
_NUMBER = r"\d{1,3}|" + "|".join(word for word in NUMBER_WORDS if word not in (*ORDINALS, "once"))
_SOON = re.compile(
    rf"\bin (?:about )?(an?|\d{{1,3}}\.\d|{_NUMBER}) ?(s(?:ec)?|m(?:in)?|h(?:r|our)?)(?:ond|ute)?s?\b"
)
_LATER = re.compile(rf"\bin (an?|{_NUMBER}) (day|week|month|year)s?\b")
_CLOCK = re.compile(
    rf"(?:\b(?P<at>at|by|around|for|@) ?|(?<![\w:./-]))(?:(?P<part>half|quarter) (?P<side>past |to )?)?"
    rf"(?P<hour>{_NUMBER})(?:[:.h](?P<minute>[0-5]\d))? ?(?:(?P<half>[ap])\.?m\b|(?P<sharp>o'?clock))?"
    rf"(?![\w/-]|[:.]\d| (?:of )?{MONTH}\b| (?:hour|day|week|month|year))"
)
_DAY_OF_MONTH = re.compile(rf"\b(?:the (first|last day|\d\d?(?:st|nd|rd|th)))\b(?! (?:of )?{MONTH}\b| thing)")
_EVERY = re.compile(
    rf"\b(?:every|each) (?:(other|{_NUMBER}) )?(hour|day|week|month|year|morning|afternoon|evening|night)s?\b"
    r"|\b(hour|dai|week|month|year)ly\b"
)
_EVERY_WEEKDAY = re.compile(
    rf"\b(?:every|each) (other )?(?:{WEEKDAY}|weekday|weekend)|\b(?:{WEEKDAY}|weekday|weekend)s\b"
)


@dataclass(frozen=True)
class Schedule:
    at: datetime  # the first time, which is past if the words say so
    repeat: str | None = None  # an iCalendar RRULE


def read_schedule(text: str, now: datetime) -> Schedule | None:
    """In the zone of `now`. The text should hold little else, since "sat" and "sun" count as days."""
    text = " ".join(text.lower().replace("’", "'").split())
    text = re.sub(r"(?:(?<=\d)|(?<=[ap]m)|(?<=noon))-?ish\b", "", text)
    for short, usual in _SHORT.items():
        text = re.sub(rf"\b(?:{short})\b", usual, text)
    repeat = _repeat(text)
    if soon := _SOON.search(text):
        seconds = {"s": 1, "m": 60, "h": 3600}[soon[2][0]] * _number(soon[1])
        return Schedule((now.astimezone(UTC) + timedelta(seconds=seconds)).astimezone(now.tzinfo), repeat)
    day, clocks = None if repeat and "BY" in repeat else _day(text, now), _clocks(text)
    if not (day or clocks or repeat):
        return None
    if not clocks and repeat and repeat.startswith("FREQ=HOURLY"):
        return Schedule(next_time(repeat, now.replace(second=0, microsecond=0), now), repeat)
    times = [
        datetime.combine((day or now).date(), clock, now.tzinfo) for clock in clocks or [time(USUAL_HOUR)]
    ]
    if repeat:
        # "Every other Friday" begins with the next one.
        first = next_time(re.sub(r";INTERVAL=\d+", "", repeat), times[0], now)
        return Schedule(first, repeat)
    if ahead := [at for at in times if at > now]:
        return Schedule(ahead[0])
    if day is None:
        return Schedule(times[0] + timedelta(days=1))
    if day.date() == now.date() and re.search(WEEKDAY, text) and not re.search("today|tonight", text):
        return Schedule(times[0] + timedelta(weeks=1))
    is_vague = day.date() == now.date() and not _exact_clocks(text)
    return Schedule(now.replace(second=0, microsecond=0) + timedelta(hours=1) if is_vague else times[0])


def next_time(repeat: str, first: datetime, after: datetime) -> datetime:
    """By the clock of the zone of `first`, so that 9:00 stays 9:00 in summer."""
    found: datetime = rrulestr(repeat, dtstart=first).after(after)
    return found


def in_words(repeat: str, first: datetime) -> str:
    rule = dict(part.split("=") for part in repeat.split(";"))
    interval, unit = int(rule.get("INTERVAL", 1)), UNITS[rule["FREQ"]]
    every = f"every {unit}" if interval == 1 else f"every {interval} {unit}s"
    if "BYDAY" not in rule and unit != "week":
        return every
    days = [DAYS[day].title() for day in rule["BYDAY"].split(",")] if "BYDAY" in rule else [f"{first:%A}"]
    named = "weekday" if rule.get("BYDAY") == "MO,TU,WE,TH,FR" else " and ".join(days)
    return f"every {named}" if interval == 1 else f"{every}, on {named}"


def _number(word: str) -> float:
    return {"a": 1, "an": 1, "other": 2}.get(word) or float(NUMBER_WORDS.get(word, word))


def _repeat(text: str) -> str | None:
    weekly, every = _EVERY_WEEKDAY.search(text), _EVERY.search(text)
    if not (weekly or every):
        return None
    unit = "week" if weekly or not every else every[2] or every[3]
    frequency = next((key for key, name in UNITS.items() if name == unit), "DAILY")
    interval = int(_number((weekly and weekly[1] and "other") or (every and every[1]) or "1"))
    rule = f"FREQ={frequency}" + f";INTERVAL={interval}" * (interval > 1)
    if frequency == "WEEKLY":
        wanted = "weekday" if "weekday" in text else "weekend" if "weekend" in text else ""
        named = {"weekday": list(DAYS)[:5], "weekend": ["SA"]}.get(wanted) or [
            k for k in DAYS if DAYS[k] in text
        ]
        return rule + f";BYDAY={','.join(named)}" * bool(named)
    if frequency == "MONTHLY" and (day := _day_of_month(text)):
        # A short month has its last day instead.
        days = f"{','.join(map(str, range(28, day + 1)))};BYSETPOS=-1" if day > 28 else day
        return f"{rule};BYMONTHDAY={days}"
    return rule


def _day_of_month(text: str) -> int | None:
    found = _DAY_OF_MONTH.search(text)
    day = ({"first": 1, "last day": 31}.get(found[1]) or int(found[1][:-2])) if found else 0
    return day if 1 <= day <= 31 else None


def _day(text: str, now: datetime) -> datetime | None:
    if later := _LATER.search(text):
        found: datetime = now + relativedelta(**{f"{later[2]}s": int(_number(later[1]))})
        return found
    period, day = find_period(text, now, future=True), _day_of_month(text)
    if day and not (period and re.search(r"\d", period.text)):
        start = period.start if period and period.end - period.start > timedelta(weeks=1) else now
        ahead: datetime = start + relativedelta(months=int(start == now and day < now.day), day=day)
        return ahead
    if period is None:
        return None
    if (
        "next week" in text
        and not period.text.startswith("next")
        and period.start.isocalendar()[:2] == now.isocalendar()[:2]
    ):
        return period.start + timedelta(weeks=1)  # "Friday next week"
    return now if now in period else period.start


def _clocks(text: str) -> list[time]:
    """The times that could be meant, the likelier first."""
    return (
        _exact_clocks(text)
        or [time(hour) for word, hour in _HOURS.items() if re.search(rf"\b{word}", text)][:1]
    )


def _exact_clocks(text: str) -> list[time]:
    for found in _CLOCK.finditer(text):
        hour, minute = int(_number(found["hour"])), int(found["minute"] or 0)
        if hour > 23 or not any(found[name] for name in ("at", "part", "minute", "half", "sharp")):
            continue
        if found["part"]:
            minute = 30 if found["part"] == "half" else 45 if found["side"] == "to " else 15
            hour -= minute == 45 and hour > 0
        if hour > 12 or (found["hour"].startswith("0") and found["half"] != "p"):
            return [time(hour, minute)]
        early, late = time(hour % 12, minute), time(hour % 12 + 12, minute)
        half = found["half"] or (
            "a" if "morning" in text else "p" * bool(re.search("noon|evening|night", text))
        )
        return {"a": [early], "p": [late]}.get(half, [early, late] if 7 <= hour < 12 else [late])
    return []
