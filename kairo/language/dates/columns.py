"""A column of dates settles what one cell leaves open: the order of day and month, and the year."""

import contextlib
import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime

from kairo.errors import InvalidInputError
from kairo.language.dates.written import LEAP_YEAR, ORDERS, Order, Written

# With two-digit years, 26-09-02 is read year first only if it would otherwise be this many years away.
_FAR_YEARS = 8
# Rows without a year that are further apart than this are not in the order of time.
_NEIGHBOUR_DAYS = 120
_ORDER_HINT = re.compile(r"\b(?:(dd?|tt|jj)\W?mm?|mm?\W?dd?)(?:\W?[yja]{1,4})?\b")


def order_of(cells: Mapping[str, Written], title: str, day_first: bool | None) -> Order:
    """The one order that fits the column. `cells` are keyed by the name of their row."""
    if day_first is not None:
        return "dmy" if day_first else "mdy"
    year = datetime.now(UTC).year
    varying = {row: c for row, c in cells.items() if len({c.days.get(order) for order in ORDERS}) > 1}
    near = [
        order
        for order in ORDERS
        if all(order in c.days and abs(c.days[order].year - year) <= _FAR_YEARS for c in varying.values())
    ]
    if near == ["ymd"]:
        return "ymd"
    proofs = {
        order: f"{row} has {cell.text}"
        for row, cell in reversed(varying.items())
        for order in ORDERS[:2]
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
        if not cell.own_order:
            raise InvalidInputError(
                f"{cell.text} can be read with the day or the month first, and nothing beside {row} settles it. "
                "Say which: in the app, or with --day-first or --month-first."
            )
    return "dmy"


def with_years(cells: Sequence[Written], order: Order, latest: date) -> list[Written]:
    """Dates without a year, in the last years up to `latest` that suit their sequence and their weekdays."""
    days = [cell.day(order) for cell in cells]
    gaps = [(before - after).days for before, after in itertools.pairwise(days)]
    cutoff = latest.replace(year=LEAP_YEAR)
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
