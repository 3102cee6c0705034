"""Dates as cells and exports write them. The whole column settles what one cell leaves open."""

import contextlib
import itertools
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal

from kairo.errors import InvalidInputError

Order = Literal["dmy", "mdy", "ymd"]

YEARS = range(1900, 2200)

_ORDERS: tuple[Order, ...] = ("dmy", "mdy", "ymd")
_MAX_LENGTH = 80
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001
_SERIAL_DAYS = (20_000, 110_000)
_LEAP_YEAR = 2000  # stands in for a year that is not written
# With two-digit years, 26-09-02 is read year first only if it would otherwise be this many years away.
_FAR_YEARS = 8
# Rows without a year that are further apart than this are not in the order of time.
_NEIGHBOUR_DAYS = 120
_LANGUAGES = ["de", "es", "fr", "pt", "it", "nl", "sv", "da", "pl", "ru"]

_MARKS = str.maketrans("‐‑‒–—−年년月월時时시", "----------:::", "日일分분")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_NUMERIC = re.compile(r"(?<![\d:+-])(\d{1,4})([-/.\\ ])(\d\d?)(?:\2 ?(\d{1,4}))?\.?(?![\d:])")
_WEEKDAY = re.compile(r"\(?\b(mon|tue|wed|thu|fri|sat|sun)(?:s|rs?|[a-z]{0,3}day)?\b[.)]*", re.IGNORECASE)
# dateutil refuses these words and a zone's long name, and reads "GMT+1" as an hour behind.
_FILLER = re.compile(
    r"(?<=[+:]\d\d)\[.*]|(?<=[+-]\d{4}) \(.*\)|\b(?:um|uhr|hrs|às?|a las)\b|[@_]| - |(?:gmt|utc)(?=[+-])",
    re.IGNORECASE,
)
_DOTTED_CLOCK = re.compile(r"(?<![\d.:])(\d\d?)\.(\d\d)(?= ?[ap]m| *$)", re.IGNORECASE)
_ORDER_HINT = re.compile(r"\b(?:(dd?|tt|jj)\W?mm?|mm?\W?dd?)(?:\W?[yja]{1,4})?\b")


@dataclass(frozen=True)
class Written:
    """One cell: the day that it names in each order that makes sense of it, and its time."""

    text: str
    days: Mapping[Order, date]
    clock: time | None = None
    has_year: bool = True
    weekday: str | None = None  # such as "Mon"

    def day(self, order: Order) -> date:
        if order not in self.days:
            first = "day" if order == "dmy" else "month"
            raise InvalidInputError(f"{self.text!r} is not a date with the {first} first.")
        return self.days[order]

    def moment(self, order: Order) -> datetime:
        at = datetime.combine(self.day(order), self.clock or time())
        # Programs write UTC wherever the user lives, and "yesterday" or "Monday" means the user's day.
        return at if at.utcoffset() else at.astimezone()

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
        if written and written.has_year:
            with contextlib.suppress(InvalidInputError):
                return written.moment(order_of({"": written}, "", None))
    return None


def order_of(cells: Mapping[str, Written], title: str, day_first: bool | None) -> Order:
    """The one order that fits the column. `cells` are keyed by the name of their row."""
    if day_first is not None:
        return "dmy" if day_first else "mdy"
    year = datetime.now(UTC).year
    varying = {row: c for row, c in cells.items() if len({c.days.get(order) for order in _ORDERS}) > 1}
    near = [
        order
        for order in _ORDERS
        if all(order in c.days and abs(c.days[order].year - year) <= _FAR_YEARS for c in varying.values())
    ]
    if near == ["ymd"]:
        return "ymd"
    proofs = {
        order: f"{row} has {cell.text}"
        for row, cell in reversed(varying.items())
        for order in _ORDERS[:2]
        if cell.days.keys() - {"ymd"} == {order}
    }
    if len(proofs) == 2:
        raise InvalidInputError(
            f"Day-first dates ({proofs['dmy']}) are mixed with month-first dates ({proofs['mdy']})."
        )
    if proofs:
        return next(iter(proofs))
    if hint := _ORDER_HINT.search(title.lower()):
        return "dmy" if hint[1] else "mdy"
    for row, cell in varying.items():
        # Where dates are written with dots, the day comes first.
        if cell.days.get("dmy") != cell.days.get("mdy") and "." not in cell.text[:3]:
            raise InvalidInputError(
                f"{cell.text} can be read with the day or the month first, and nothing beside {row} settles it. "
                "Say which: in the app, or with --day-first or --month-first."
            )
    return "dmy"


def with_years(cells: Sequence[Written], order: Order, latest: date) -> list[Written]:
    """Dates without a year, in the last years up to `latest` that suit their sequence and their weekdays."""
    days = [cell.day(order) for cell in cells]
    gaps = [(before - after).days for before, after in itertools.pairwise(days)]
    cutoff = latest.replace(year=_LEAP_YEAR)
    if any(_NEIGHBOUR_DAYS < abs(gap) < 366 - _NEIGHBOUR_DAYS for gap in gaps):
        years = [latest.year - (day > cutoff) for day in days]
    else:
        turns = list(itertools.accumulate((round(gap / 366) for gap in gaps), initial=0))
        last_turn, last = max(zip(turns, days, strict=True))
        years = [latest.year - (last > cutoff) - last_turn + turn for turn in turns]
    for back in range(_FAR_YEARS):
        with contextlib.suppress(ValueError):  # 29 February
            placed = [
                (c, day.replace(year=year - back)) for c, day, year in zip(cells, days, years, strict=True)
            ]
            if all(cell.fits_weekday(day) for cell, day in placed):
                return [replace(cell, days={order: day}, has_year=True) for cell, day in placed]
    raise InvalidInputError("The dates have no year, and no recent year has their weekdays. Add the year.")


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).translate(_MARKS).split()).lstrip("'")


def _read(text: str, plain: str) -> Written:
    def fixed(day: date, clock: time | None) -> Written:
        return Written(text, dict.fromkeys(_ORDERS, day), clock)

    if _NUMBER.fullmatch(plain) and not (plain.isdigit() and len(plain) in (8, 12, 14)):
        number = float(plain.replace(",", "."))
        if _SERIAL_DAYS[0] < number < _SERIAL_DAYS[1]:
            at = _from_serial(number)
            return fixed(at.date(), None if number.is_integer() else at.time())
        if number < 1e8:
            raise ValueError(number)
        at = _from_epoch(number)
        return fixed(at.date(), at.timetz())
    if "T" in plain[8:11]:
        with contextlib.suppress(ValueError):  # What exports write, many times faster than dateutil.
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
        at = _in_another_language(plain)
        return fixed(at.date(), at.timetz() if ":" in plain else None)
    if (first.month, first.day) != (second.month, second.day):
        raise ValueError(plain)
    return replace(fixed(first, clock), has_year=first == second, weekday=weekday)


def _numeric(written: Written, numbers: re.Match[str]) -> Written:
    parts = [numbers[1], numbers[3], numbers[4] or str(_LEAP_YEAR)]
    days: dict[Order, date] = {}
    for order in _ORDERS:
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
        for default in (datetime(_LEAP_YEAR, 1, 1), datetime(_LEAP_YEAR + 4, 3, 3, 3))  # noqa: DTZ001
    )
    first.utcoffset()  # It raises for an offset of a day or more.
    return (first.date(), second.date()), first.timetz() if first.hour == second.hour else None


def _in_another_language(plain: str) -> datetime:
    numbers = [int(number) for number in re.findall(r"\d+", plain)]
    if len(numbers) >= 2 and any(number in YEARS for number in numbers) and any(map(str.isalpha, plain)):
        import dateparser

        settings = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
        at: datetime | None = dateparser.parse(plain, languages=_LANGUAGES, settings=settings)
        if at and {at.day, at.year} <= set(numbers):
            return at
    raise ValueError(plain)


def _from_serial(days: float) -> datetime:
    return _SPREADSHEET_EPOCH + timedelta(minutes=round(days * 24 * 60))


def _from_epoch(number: float) -> datetime:
    """Seconds, milliseconds or finer since 1970."""
    seconds = next((number / unit for unit in (1, 1e3, 1e6) if number / unit <= 1e10), number / 1e9)
    if (at := datetime.fromtimestamp(seconds, UTC)).year not in YEARS:
        raise ValueError(number)
    return at
