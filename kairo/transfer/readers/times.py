"""Times as exports and spreadsheets write them."""

import re
import unicodedata
import warnings
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from kairo.errors import InvalidInputError

YEARS = range(1900, 2200)

_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d{1,2})([./-])(\d{1,2})\2(?:\d{4}|\d{2})(?!\d)")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001


def field_time(value: object) -> datetime | None:
    """A time in a program's export. None where there is none, or it could be read in two ways."""
    if (at := _stamp(value)) or not isinstance(value, str):
        return at
    try:
        return typed_time(value, None)
    except InvalidInputError:
        return None


def _stamp(value: object) -> datetime | None:
    """ISO text, or seconds, milliseconds or finer since 1970."""
    try:
        if isinstance(value, str) and not _NUMBER.fullmatch(value.strip()):
            return _local(datetime.fromisoformat(value.strip()))
        if isinstance(value, str | int | float) and 1 < (seconds := float(value)) < 1e20:
            while seconds > 1e10:
                seconds /= 1000
            return _local(datetime.fromtimestamp(seconds, UTC))
    except (ValueError, OverflowError, OSError):
        pass
    return None


def typed_time(text: str, day_first: bool | None) -> datetime | None:
    """A date as a person or a spreadsheet writes it. None unless it has a year, a month and a day."""
    from dateutil import parser

    text = unicodedata.normalize("NFKC", text).strip().lstrip("'")
    if len(text) > 60:
        return None
    if _NUMBER.fullmatch(text) and len(text) != 8:
        if 20_000 < float(text) < 80_000:
            return _local(_SPREADSHEET_EPOCH + timedelta(seconds=round(float(text) * 86_400)))
        return _stamp(text) if float(text) > 1e8 else None
    if re.match(r"\d{4}-\d\d-\d\d", text) and (at := _stamp(text)):
        return at
    swap = False
    if found := _DAY_AND_MONTH.search(text):
        if day_first is None and found[2] != "." and _is_ambiguous(found):
            raise InvalidInputError(
                f"{text} can be read with the day or the month first. Say which: in the app under "
                "Options, or with --day-first or --month-first."
            )
        swap = day_first is not False
    try:
        with warnings.catch_warnings(action="ignore"):  # It warns of zone names that it does not know.
            # What the text leaves out is taken from the default, so two defaults show whether anything was.
            first, second = (
                parser.parse(text, default=datetime(year, month, month), dayfirst=swap)  # noqa: DTZ001
                for year, month in ((2000, 1), (2004, 3))
            )
        return _local(first) if first == second else None
    except (ValueError, ArithmeticError, OSError):
        return None


def day_comes_first(texts: Iterable[str]) -> bool | None:
    """What the dates of one file prove about their order, such as 25/12/2026 does."""
    orders = {
        int(found[1]) > 12
        for text in texts
        if (found := _DAY_AND_MONTH.search(text)) and (int(found[1]) > 12) != (int(found[3]) > 12)
    }
    return orders.pop() if len(orders) == 1 else None


def _is_ambiguous(found: re.Match[str]) -> bool:
    first, second = int(found[1]), int(found[3])
    return first != second and max(first, second) <= 12


def _local(at: datetime) -> datetime | None:
    if at.year not in YEARS:
        return None
    # Servers write UTC wherever the user lives, and "yesterday" in a message means the user's day.
    return at if at.utcoffset() else at.astimezone()
