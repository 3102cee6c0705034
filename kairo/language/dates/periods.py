"""Finding the time that a text speaks of.

A pattern first proves that the words are a date, because date libraries read "may", "sun", "second"
and any bare number as one. `read_date` then works out which date it is.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from dateutil.relativedelta import relativedelta

from kairo.language.dates.written import read_date


@dataclass(frozen=True)
class Period:
    """From `start` up to, but not including, `end`. `text` is the words that named it."""

    start: datetime
    end: datetime
    text: str

    def __contains__(self, at: datetime) -> bool:
        return self.start <= at < self.end


_Span = tuple[datetime, datetime]

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
_NUMBERS = {"a": 1, "an": 1, "a couple of": 2, "a couple": 2} | {
    word: n + 1
    for n, word in enumerate("one two three four five six seven eight nine ten eleven twelve".split())  # noqa: SIM905
}
_NEAR_DAYS = {
    -2: "day before yesterday|vorgestern|anteayer|avant-hier|anteontem|eergisteren|前天",
    -1: "yesterday|last night|gestern|ayer|ontem|ieri|gisteren|вчера|昨天|昨日",
    2: "day after tomorrow|übermorgen|après-demain|后天",
    1: "tomorrow|demain|amanhã|domani|завтра|明天|明日",
    0: "today|tonight|this (?:morning|afternoon|evening)|heute|hoy|aujourd'hui|hoje|oggi|vandaag|сегодня|今天|今日",
}
_OTHER_MONTHS = (
    "januar|februar|märz|mai|juni|juli|oktober|dezember|enero|febrero|marzo|abril|mayo|junio|julio|agosto|"
    "septiembre|octubre|noviembre|diciembre|janvier|février|mars|avril|juin|juillet|août|septembre|octobre|"
    "novembre|décembre|janeiro|fevereiro|março|maio|junho|julho|setembro|outubro|novembro|dezembro"
)

MONTH = "(?:" + "|".join(MONTHS) + r"|(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\.?)"
WEEKDAY = "|".join(_WEEKDAYS)
_YEAR = r"(?:19|20)\d\d"
_DAY = r"(?:[12]\d|3[01]|0?[1-9])(?:st|nd|rd|th)?"
_COUNT = r"\d{1,3}|" + "|".join(sorted(_NUMBERS, key=len, reverse=True))
_UNIT = "day|week|month|year"
_NOT_A_VERB = r"(?! (?:be|have|not|need|want|come|go|work|seem|help|get|take|well|also|still)\b)"
_NOT_A_QUANTITY = (
    r"(?![.,:]\d|%| (?:steps|words|pieces|metres|meters|miles|euros|dollars|pounds|people|lines|calories))"
)


def find_period(text: str, now: datetime, future: bool = False) -> Period | None:
    """The time that `text` names, read at `now`, in the zone of `now`.

    "On Tuesday" and "in March" are the last ones, or the next ones when `future` is set.
    """
    today = now.replace(hour=0, minute=0, second=0, microsecond=0)
    for pattern, read in _RULES:
        for match in pattern.finditer(text):
            try:
                span = read(match, today, future)
            except (ValueError, OverflowError):
                continue
            if span:
                return Period(*span, match[0])
    return None


def _whole(unit: str, at: datetime) -> _Span:
    """The calendar day, week, month or year around `at`."""
    start = {
        "day": at,
        "week": at - timedelta(days=at.weekday()),
        "month": at.replace(day=1),
        "year": at.replace(month=1, day=1),
    }[unit]
    return start, start + _step(unit, 1)


def _step(unit: str, count: int) -> relativedelta:
    return relativedelta(**{f"{unit}s": count})


def _count(word: str) -> int:
    return int(word) if word.isdecimal() else _NUMBERS[word.lower()]


def _date(match: re.Match[str], today: datetime, future: bool) -> _Span | None:
    written = read_date(match[0].replace(",", " "))
    if not (written and written.own_order):
        return None
    day = written.day(written.own_order)
    at = today + relativedelta(
        year=day.year if written.has_year else today.year, month=day.month, day=day.day
    )
    if not written.has_year and (at < today if future else at > today):
        at += _step("year", 1 if future else -1)
    return _whole("day", at)


def _month(match: re.Match[str], today: datetime, future: bool) -> _Span:
    found = match.groupdict()
    month = [name[:3] for name in MONTHS].index(found["month"][:3].lower()) + 1
    at = today.replace(year=int(found.get("year") or today.year), month=month, day=1)
    lead = (found.get("lead") or "").lower()
    if not found.get("year") and lead != "this":
        ahead = lead == "next" or (future and lead != "last")
        if (month == today.month and lead in ("next", "last")) or (
            month < today.month if ahead else month > today.month
        ):
            at += _step("year", 1 if ahead else -1)
    return _whole("month", at)


def _weekday(match: re.Match[str], today: datetime, future: bool) -> _Span:
    lead, gap = (match[1] or "").lower(), _WEEKDAYS.index(match[2].lower()) - today.weekday()
    if lead == "next" or (future and lead != "last"):
        days = gap % 7 or (7 if lead == "next" else 0)
    else:
        days = -(-gap % 7 or (7 if lead == "last" else 0))
    return _whole("day", today + timedelta(days=days))


def _relative(match: re.Match[str], today: datetime, future: bool) -> _Span:
    step, unit = {"last": -1, "this": 0, "next": 1}[match[1].lower()], match[2].lower()
    if unit != "weekend":
        return _whole(unit, today + _step(unit, step))
    if step == 0 and not future and today.weekday() < 3:
        step = -1
    saturday = _whole("week", today)[0] + timedelta(days=5, weeks=step)
    return saturday, saturday + timedelta(days=2)


def _offset(sign: int) -> Callable[[re.Match[str], datetime, bool], _Span | None]:
    def read(match: re.Match[str], today: datetime, future: bool) -> _Span | None:
        unit = match[2].lower()
        # "I read it in two days" is how long it took.
        return _whole(unit, today + _step(unit, sign * _count(match[1]))) if sign < 0 or future else None

    return read


def _recent(match: re.Match[str], today: datetime, _: bool) -> _Span:
    count = 4 if match[1] == "few" else _count(match[1] or "1")
    return today - _step(match[2].lower(), count), today + timedelta(days=1)


def _near(days: int) -> Callable[[re.Match[str], datetime, bool], _Span]:
    return lambda _match, today, _future: _whole("day", today + timedelta(days=days))


_Reader = Callable[[re.Match[str], datetime, bool], _Span | None]
_PATTERNS: list[tuple[str, _Reader]] = [
    (rf"{_YEAR}-\d\d-\d\d", _date),
    (rf"\d\d?([./])\d\d?\1{_YEAR}", _date),
    (rf"{_DAY}\.? (?:of |de )?(?:{MONTH}|{_OTHER_MONTHS}){_NOT_A_VERB}(?:,? ?(?:de )?{_YEAR})?", _date),
    (rf"(?<!\bi )(?<!\bwe )(?<!\byou ){MONTH} (?:the )?{_DAY}{_NOT_A_QUANTITY}(?:(?:, ?| ){_YEAR})?", _date),
    (rf"(?<!\d )(?P<month>{MONTH}),? (?:of )?(?P<year>{_YEAR})", _month),
    *((words, _near(days)) for days, words in _NEAR_DAYS.items()),
    (rf"(?:(last|next|this|on|past|coming) )?(?<!every )(?<!each )({WEEKDAY})", _weekday),
    (rf"({_COUNT}) ({_UNIT})s? ago", _offset(-1)),
    (rf"in ({_COUNT}) ({_UNIT})s?", _offset(1)),
    (rf"(?:the (?:last|past)|this past) (?:({_COUNT}|(?-i:few)) )?({_UNIT})s?(?! of)", _recent),
    (
        r"(?P<lead>in|during|since|last|next|this|early|late|mid|of)[ -]"
        rf"(?P<month>{'|'.join(MONTHS)})"
        rf"(?!['’]s){_NOT_A_VERB}",
        _month,
    ),
    (r"(last|this|next) (weekend|week|month|year)(?! of)", _relative),
    (
        r"(?:in|during|since|summer|winter|spring|autumn|fall)(?: of)? " rf"({_YEAR}){_NOT_A_QUANTITY}",
        lambda m, today, _: _whole("year", today.replace(int(m[1]), 1, 1)),
    ),
]
# The most exact form comes first. Only Latin letters make a word's edge, since Chinese has no spaces.
_RULES = [
    (re.compile(rf"(?<![a-z\d])(?:{words})(?![a-z\d])", re.IGNORECASE), read) for words, read in _PATTERNS
]
