"""One date, as a cell, an export or a sentence writes it.

dateutil and dateparser read the words. Bare numbers are read here, since both silently swap a day and a month.
"""

import contextlib
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal

from kairo.errors import InvalidInputError
from kairo.inputs import local

Order = Literal["dmy", "mdy", "ymd"]

YEARS = range(1900, 2200)

ORDERS: tuple[Order, ...] = ("dmy", "mdy", "ymd")
_MAX_LENGTH = 80
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001
_SERIAL_DAYS = (20_000, 110_000)
LEAP_YEAR = 2000  # stands in for a year that is not written
_LANGUAGES = ["de", "es", "fr", "pt", "it", "nl", "sv", "da", "pl", "ru"]

_MARKS = str.maketrans("‐‑‒–—−年년月월時时시", "----------:::", "日일分분")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_DIGITS = re.compile(r"\d+")
_NUMERIC = re.compile(r"(?<![\d:+-])(\d{1,4})([-/.\\ ])(\d\d?)(?:\2 ?(\d{1,4}))?\.?(?![\d:])")
_WEEKDAY = re.compile(r"\(?\b(mon|tue|wed|thu|fri|sat|sun)(?:s|rs?|[a-z]{0,3}day)?\b[.)]*", re.IGNORECASE)
# dateutil refuses these words and a zone's long name, and reads "GMT+1" as an hour behind.
_FILLER = re.compile(
    r"(?<=[+:]\d\d)\[.*]|(?<=[+-]\d{4}) \(.*\)|\b(?:the|um|uhr|hrs|às?|a las)\b|[@_]| - |(?:gmt|utc)(?=[+-])",
    re.IGNORECASE,
)
_DOTTED_CLOCK = re.compile(r"(?<![\d.:])(\d\d?)\.(\d\d)(?= ?[ap]m| *$)", re.IGNORECASE)


@dataclass(frozen=True)
class Written:
    """One cell: the day that it names in each order that makes sense of it, and its time."""

    text: str
    days: Mapping[Order, date]
    clock: time | None = None
    has_year: bool = True
    weekday: str | None = None  # such as "Mon"

    @property
    def own_order(self) -> Order | None:
        """None for 03/04/2026, which is March to some and April to others. With dots, the day comes first."""
        order = next(iter(self.days))
        return order if self.days.get("mdy") in (None, self.days[order]) or "." in self.text[:3] else None

    def day(self, order: Order) -> date:
        if order not in self.days:
            first = "day" if order == "dmy" else "month"
            raise InvalidInputError(f"{self.text!r} is not a date with the {first} first.")
        return self.days[order]

    def moment(self, order: Order) -> datetime:
        at = datetime.combine(self.day(order), self.clock or time())
        # Programs write UTC wherever the user lives, and "yesterday" or "Monday" means the user's day.
        return at if at.utcoffset() else local(at)

    def fits_weekday(self, day: date) -> bool:
        return self.weekday in (None, day.ctime()[:3])


def read_date(text: str) -> Written | None:
    """None unless it has at least a day and a month."""
    if len(text) > _MAX_LENGTH or not any(map(str.isdigit, text)):
        return None
    try:
        written = _read(text, _plain(text))
    except (ValueError, ArithmeticError, OSError):
        return None
    return written if written.days and all(day.year in YEARS for day in written.days.values()) else None


def read_clock(text: str) -> time | None:
    """None unless it is a time of day."""
    plain = _plain(text[:_MAX_LENGTH])
    plain = {"noon": "12:00", "midday": "12:00", "midnight": "00:00"}.get(plain.lower(), plain)
    with contextlib.suppress(ValueError, ArithmeticError):
        if plain.isdigit() and len(plain) in (3, 4):
            return time(int(plain[:-2]), int(plain[-2:]))
        if _NUMBER.fullmatch(plain) and plain[:2] in ("0.", "0,"):  # a spreadsheet's fraction of a day
            return _from_serial(float(plain.replace(",", "."))).time()
        return _parsed(plain)[1]
    return None


def export_time(value: object) -> datetime | None:
    """A time in a program's export. None where there is none, or it could be read in two ways."""
    with contextlib.suppress(ValueError, ArithmeticError, OSError):
        if isinstance(value, int | float):
            return _from_epoch(value).astimezone() if value > 1 else None
        written = read_date(value) if isinstance(value, str) else None
        if written and written.has_year and written.own_order:
            return written.moment(written.own_order)
    return None


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).translate(_MARKS).split()).lstrip("'")


def _read(text: str, plain: str) -> Written:
    def fixed(day: date, clock: time | None) -> Written:
        return Written(text, dict.fromkeys(ORDERS, day), clock)

    if _NUMBER.fullmatch(plain) and not (plain.isdigit() and len(plain) in (8, 12, 14)):
        number = float(plain.replace(",", "."))
        if _SERIAL_DAYS[0] < number < _SERIAL_DAYS[1]:
            at = _from_serial(number)
            return fixed(at.date(), None if number.is_integer() else at.time())
        if number < 1e8:
            raise ValueError(number)
        at = _from_epoch(number)
        return fixed(at.date(), at.timetz())
    if "T" in plain[8:11] or plain[13:14] == ":":
        with contextlib.suppress(ValueError):  # What programs write, many times faster than dateutil.
            at = datetime.fromisoformat(plain)
            return fixed(at.date(), at.timetz())

    named = _WEEKDAY.search(plain)
    weekday, plain = named and named[1].title(), _WEEKDAY.sub("", plain)
    for numbers in sorted(_NUMERIC.finditer(plain), key=lambda found: not found[4])[:1]:
        with contextlib.suppress(ValueError):
            rest = f"{plain[: numbers.start()]} {plain[numbers.end() :].removeprefix('T')}"
            return _numeric(Written(text, {}, _only_clock(rest), bool(numbers[4]), weekday), numbers)
    try:
        (first, second), clock = _parsed(plain)
    except ValueError:
        return _in_another_language(text, plain)
    if (first.month, first.day) != (second.month, second.day):
        raise ValueError(plain)
    return replace(fixed(first, clock), has_year=first == second, weekday=weekday)


def _numeric(written: Written, numbers: re.Match[str]) -> Written:
    parts = [numbers[1], numbers[3], numbers[4] or str(LEAP_YEAR)]
    days: dict[Order, date] = {}
    for order in ORDERS:
        fields = dict(zip("ymd" if len(parts[0]) == 4 and written.has_year else order, parts, strict=True))
        year = int(fields["y"])
        with contextlib.suppress(ValueError):
            if len(fields["y"]) in (2, 4):
                century = 0 if year > 99 else 1900 if year > 70 else 2000
                days[order] = date(century + year, int(fields["m"]), int(fields["d"]))
    on_weekday = {order: day for order, day in days.items() if written.has_year and written.fits_weekday(day)}
    return replace(written, days=on_weekday or days)


def _only_clock(plain: str) -> time | None:
    if not _FILLER.sub("", plain).strip(" ,"):
        return None
    (first, second), clock = _parsed(plain)
    if clock is None or first.month == second.month:
        raise ValueError(plain)
    return clock


def _parsed(plain: str) -> tuple[tuple[date, date], time | None]:
    """What the text leaves out is taken from a default, so two defaults show what that was."""
    from dateutil import parser

    plain = _DOTTED_CLOCK.sub(r"\1:\2", _FILLER.sub(" ", plain))
    first, second = (
        parser.parse(plain, default=default, tzinfos=lambda _name, offset: offset)
        for default in (datetime(LEAP_YEAR, 1, 1), datetime(LEAP_YEAR + 4, 3, 3, 3))  # noqa: DTZ001
    )
    first.utcoffset()  # It raises for an offset of a day or more.
    return (first.date(), second.date()), first.timetz() if first.hour == second.hour else None


def _in_another_language(text: str, plain: str) -> Written:
    numbers = [int(number) for number in _DIGITS.findall(plain)]
    if any(map(str.isalpha, plain)) and any(number <= 31 for number in numbers):
        import dateparser

        base = datetime(LEAP_YEAR, 1, 1)  # noqa: DTZ001
        settings = {"REQUIRE_PARTS": ["day", "month"], "PARSERS": ["absolute-time"], "RELATIVE_BASE": base}
        at = dateparser.parse(plain, languages=_LANGUAGES, settings=settings)
        if at and at.day in numbers and (at.year in numbers or len(numbers) == 1):
            clock = at.timetz() if ":" in plain else None
            return Written(text, dict.fromkeys(ORDERS, at.date()), clock, has_year=at.year in numbers)
    raise ValueError(plain)


def _from_serial(days: float) -> datetime:
    return _SPREADSHEET_EPOCH + timedelta(minutes=round(days * 24 * 60))


def _from_epoch(number: float) -> datetime:
    """Seconds, milliseconds or finer since 1970."""
    seconds = next((number / unit for unit in (1, 1e3, 1e6) if number / unit <= 1e10), number / 1e9)
    if (at := datetime.fromtimestamp(seconds, UTC)).year not in YEARS:
        raise ValueError(number)
    return at
