"""A column of dates, however they are written. Nothing is guessed: the whole column decides the order."""

import contextlib
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from typing import Literal

from kairo.errors import InvalidInputError
from kairo.mediator.week import WEEKDAYS

Order = Literal["dmy", "mdy", "ymd"]

_MAX_LENGTH = 80
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001
_SERIAL_DAYS = (25_000, 110_000)
# With two-digit years, 26-09-02 is read year first only if it would otherwise be this many years away.
_FAR_YEARS = 8
_LANGUAGES = ["en", "de", "es", "fr", "pt", "it", "nl", "sv", "da", "pl", "ru"]

_HALF = r"(?: ?(?P<half>[ap])\.? ?m\b\.?)"
_CLOCK = (
    r"(?P<hour>\d\d?)(?:(?:[:.]| ?[h時时시] ?)(?P<minute>\d\d)[分분]?(?:[:.](?P<second>\d\d)(?:[.,]\d+)?)?"
    r"|(?= ?(?:[ap]\.? ?m\b|h\b|uhr)))"
    rf"{_HALF}?(?: ?(?:uhr|hrs?|h)\b)?"
    r"(?: ?(?P<zone>z\b|(?:utc|gmt)?[+-]\d\d?(?::?\d\d)?|utc|gmt)| (?:[a-z]{1,2}[sd]t"
    r"|[cewm]et))?(?: ?[(\[][^)\]]*[)\]])?"
)
_CLOCK_LAST = re.compile(rf"(?:(?<=\d)[t_]|[ ,@]+(?:(?:at|um|à|a las|às|-|–) )?){_CLOCK}$")
_CLOCK_FIRST = re.compile(rf"^{_CLOCK}[ ,]+(?:on )?")
_WEEKDAY = re.compile(r"\(?\b(mon|tue|wed|thu|fri|sat|sun)(?:s|rs?|(?:s|nes|rs|ur)?day)?\b[.,)]*")
_NUMERIC = re.compile(r"(\d{1,4}) ?[-/.\\ 年년] ?(\d\d?) ?[-/.\\ 月월] ?(\d{1,4})[.日일]?")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = re.compile(
    r"(?<![^\W\d])(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![^\W\d])"
)
_DASHES = str.maketrans("‐‑‒–—−", "------")


@dataclass(frozen=True)
class Written:
    """One cell: the day that it names in each order that makes sense of it, and its time."""

    text: str
    days: Mapping[Order, date]
    clock: time | None
    numeric: bool = False  # its day depends on the order


def read_date(text: str) -> Written:
    plain = " ".join(unicodedata.normalize("NFKC", text).translate(_DASHES).lower().split()).lstrip("'")
    found = None
    if len(plain) <= _MAX_LENGTH:
        with contextlib.suppress(ValueError, OverflowError, OSError):
            found = _read(text, plain)
    if found is None or not found.days:
        raise InvalidInputError(
            f"{text[:_MAX_LENGTH]!r} is not a date with a day, a month and a year, such as 2026-03-31 18:30."
        )
    return found


def read_clock(text: str) -> time:
    plain = " ".join(unicodedata.normalize("NFKC", text).lower().split())
    plain = {"noon": "12:00", "midday": "12:00", "midnight": "00:00"}.get(plain, plain)
    plain = re.sub(r"^(\d\d?)(\d\d)$", r"\1:\2", re.sub(r"^(?:1899-12-3[01]|1900-01-01)[ t]", "", plain))
    with contextlib.suppress(ValueError):
        if re.fullmatch(r"0[.,]\d+", plain):  # a spreadsheet's fraction of a day
            return _from_serial(float(plain.replace(",", "."))).time()
        if found := re.fullmatch(_CLOCK, plain):
            return _clock(found)
    raise InvalidInputError(f"{text[:_MAX_LENGTH]!r} is not a time of day, such as 18:30.")


def order_of(cells: Mapping[str, Written], title: str, day_first: bool | None, today: date) -> Order:
    """The one order that fits the column. `cells` are keyed by the name of their row."""
    numeric = {row: cell for row, cell in cells.items() if cell.numeric}

    def fits(order: Order, *, near: bool = False) -> bool:
        days = [cell.days.get(order) for cell in numeric.values()]
        return all(day and (not near or abs(day.year - today.year) <= _FAR_YEARS) for day in days)

    if day_first is not None:
        return "dmy" if day_first else "mdy"
    if fits("ymd", near=True) and not (fits("dmy", near=True) or fits("mdy", near=True)):
        return "ymd"
    proof = {
        order: next(
            (f"{row} has {c.text}" for row, c in numeric.items() if order in c.days and other not in c.days),
            "",
        )
        for order, other in (("dmy", "mdy"), ("mdy", "dmy"))
    }
    if proof["dmy"] and proof["mdy"]:
        raise InvalidInputError(
            f"The column “{title}” mixes day-first dates ({proof['dmy']}) with month-first dates ({proof['mdy']})."
        )
    if proof["dmy"] or proof["mdy"]:
        return "dmy" if proof["dmy"] else "mdy"
    if hint := re.search(r"\b(?:(dd?|tt|jj)\W?mm?|mm?\W?dd?)\W?[yja]{1,4}\b", title.lower()):
        return "dmy" if hint[1] else "mdy"
    for row, cell in numeric.items():
        if cell.days.get("dmy") != cell.days.get("mdy"):
            raise InvalidInputError(
                f"The column “{title}” is ambiguous: {cell.text} in {row} can have the day or the month first, and "
                "no other row settles it. Choose the order on the page, or with --day-first or --month-first."
            )
    return "dmy"


def _read(text: str, plain: str) -> Written | None:
    def fixed(day: date, clock: time | None) -> Written:
        return Written(text, {"dmy": day, "mdy": day, "ymd": day}, clock)

    if compact := re.fullmatch(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:[t _]?(\d\d)(\d\d)(?:\d\d)?(z)?)?", plain):
        year, month, day, hour, minute, zone = compact.groups("")
        plain = f"{year}-{month}-{day} {hour}:{minute}{zone}".rstrip(" :")
    if re.fullmatch(r"\d+(?:[.,]\d+)?", plain):
        number = float(plain.replace(",", "."))
        if _SERIAL_DAYS[0] < number < _SERIAL_DAYS[1]:
            at = _from_serial(number)
            return fixed(at.date(), None if number.is_integer() else at.time())
        if not (1e9 < number < 4e9 or 1e12 < number < 4e12):
            return None
        at = datetime.fromtimestamp(number / 1000 if number > 1e12 else number, UTC)
        return fixed(at.date(), at.timetz())

    weekday = _WEEKDAY.search(plain)
    plain = _WEEKDAY.sub("", plain).strip(" ,")
    clock = None
    if found := _CLOCK_LAST.search(plain) or _CLOCK_FIRST.search(plain):
        clock, plain = _clock(found), (plain[: found.start()] + plain[found.end() :]).strip(" ,")
    if not (numbers := _NUMERIC.fullmatch(plain)):
        named = _with_month_name(plain)
        return fixed(named, clock) if named else None
    if len(numbers[1]) == 4:
        return fixed(date(*map(int, numbers.groups())), clock)
    days: dict[Order, date] = {}
    orders: tuple[Order, ...] = ("dmy", "mdy", "ymd")
    for order in orders:
        parts = dict(zip(order, numbers.groups(), strict=True))
        with contextlib.suppress(ValueError):
            days[order] = date(_year(parts["y"]), int(parts["m"]), int(parts["d"]))
    on_weekday = {
        o: d for o, d in days.items() if weekday and WEEKDAYS[d.weekday()].lower().startswith(weekday[1])
    }
    return Written(text, on_weekday or days, clock, numeric=True)


def _with_month_name(plain: str) -> date | None:
    numbers = re.findall(r"\d+", plain)
    if len(numbers) != 2 or not re.search(r"[^\W\d]{3}", plain):
        return None
    day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
    if month := _MONTH.search(plain):
        return date(_year(year), _MONTHS.index(month[0][:3]) + 1, int(day))
    if len(year) != 4:
        return None
    import dateparser

    settings = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    parsed: datetime | None = dateparser.parse(plain, languages=_LANGUAGES, settings=settings)
    return parsed.date() if parsed and (parsed.day, parsed.year) == (int(day), int(year)) else None


def _year(digits: str) -> int:
    if len(digits) not in (2, 4):
        raise ValueError(digits)
    return int(digits) + (0 if len(digits) == 4 else 1900 if int(digits) > 70 else 2000)


def _clock(found: re.Match[str]) -> time:
    hour = int(found["hour"])
    if found["half"] and hour <= 12:
        hour = hour % 12 + 12 * (found["half"] == "p")
    return time(hour, int(found["minute"] or 0), int(found["second"] or 0), tzinfo=_zone(found["zone"]))


def _zone(text: str | None) -> tzinfo | None:
    if offset := re.search(r"([+-])(\d\d?):?(\d\d)?$", text or ""):
        return timezone(int(f"{offset[1]}1") * timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0)))
    return UTC if text else None


def _from_serial(days: float) -> datetime:
    return _SPREADSHEET_EPOCH + timedelta(minutes=round(days * 24 * 60))
