"""From a file to checked disputes: every row, or an error that names the bad ones."""

import contextlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from pathlib import Path

from kairo.errors import InvalidInputError
from kairo.files.columns import key
from kairo.files.sources import read_whole
from kairo.files.tables import NOTHING, Row, Sheet, read_sheets
from kairo.inputs import moment
from kairo.language.dates import MONTH
from kairo.language.dates.columns import order_of, with_years
from kairo.language.dates.written import Order, Written, read_clock, read_date
from kairo.language.display import day, shorten
from kairo.mediator.entries import checked, visible, when
from kairo.mediator.files.export import unguarded
from kairo.mediator.files.header import cell_at, columns_of, missing, spelled, with_date
from kairo.mediator.files.severities import SCALES, read_severity, scale_of, severity_word
from kairo.mediator.records import TEXT_FIELDS, YEARS, Dispute
from kairo.mediator.week import DAY_PARTS

MAX_BYTES = 10_000_000
MAX_ROWS = 10_000
NAMED_PROBLEMS = 5

_REMARK = re.compile(
    r"#|//|(?:grand )?totals?\b|(?:sum|summe|count|exported|generated|printed|last updated|end of|notes?|source)\b"
    rf"|page \d|\(?\d+ (?:rows|entries|records|disputes)\b|{MONTH}(?: \d{{4}})?$",
    re.IGNORECASE,
)
_PAIR = re.compile(r" (?:and|vs?\.?|versus|und|y|et|[-–]) | ?[&+/,;|] ?", re.IGNORECASE)


@dataclass
class Log:
    disputes: list[Dispute] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what was assumed or left out
    problems: dict[str, str] = field(default_factory=dict)  # by the name of the row

    @contextlib.contextmanager
    def reading(self, row: str) -> Iterator[None]:
        try:
            yield
        except InvalidInputError as error:
            self.problems.setdefault(row, str(error))


@dataclass(frozen=True)
class _Table:
    sheet: str
    header: Row
    columns: Mapping[str, int]
    rows: Sequence[Row]

    def title(self, column: str) -> str:
        return shorten(self.header.cells[self.columns[column]], 40) if column in self.columns else ""

    def name(self, row: Row) -> str:
        return f"row {row.number:,}" + (f" of the sheet “{self.sheet}”" if self.sheet else "")


def read_log(
    data: bytes | Path,
    day_first: bool | None = None,
    now: datetime | None = None,
    *,
    date_column: str | None = None,
    year: int | None = None,
) -> Log:
    log, now = Log(), moment(now)
    if year is not None and year not in YEARS:
        raise InvalidInputError(f"The year {year} is not between {YEARS[0]} and {YEARS[-1]}.")
    sheets = read_sheets(read_whole(data, MAX_BYTES), spelled().columns, MAX_ROWS)
    if not sheets:
        raise InvalidInputError("The file is empty.")
    tables = [_table(sheet, log, date_column, named=len(sheets) > 1) for sheet in sheets]
    usable = [table for table in tables if not missing(table.columns)]
    if not usable:
        closest = max(tables, key=lambda table: len(table.columns))
        raise InvalidInputError(
            f"The file has no column for {', '.join(missing(closest.columns))}; {closest.name(closest.header)} has "
            f"“{shorten(', '.join(filter(None, closest.header.cells)), 120)}”. A log's header is: date, person_a, "
            "person_b, topic, severity, description, context."
        )
    if sum(len(table.rows) for table in usable) > MAX_ROWS:
        raise InvalidInputError(f"The file has more rows than the limit of {MAX_ROWS:,}.")
    log.notes += [
        f"The sheet “{t.sheet}” is not a log, and was left out." for t in tables if missing(t.columns)
    ]
    for table in usable:
        _read_table(table, log, day_first, year, now.date())
    if log.problems:
        raise InvalidInputError(_refusal(log.problems))
    if ahead := sum(dispute.at > now + timedelta(days=1) for dispute in log.disputes):
        log.notes.append(f"Rows dated in the future: {ahead:,}.")
    log.notes = list(dict.fromkeys(log.notes))
    return log


def _refusal(problems: Mapping[str, str]) -> str:
    rows = sorted(problems, key=lambda row: (row.partition(" of ")[2], len(row), row))
    named = " ".join(f"R{row[1:]}: {problems[row]}" for row in rows[:NAMED_PROBLEMS])
    rest = len(rows) - NAMED_PROBLEMS
    return f"Nothing was imported. {named}" + (f" Further bad rows: {rest:,}." if rest > 0 else "")


def _table(sheet: Sheet, log: Log, date_column: str | None, *, named: bool) -> _Table:
    header, rows, first = sheet.rows[sheet.header], sheet.rows[sheet.header + 1 :], sheet.rows[0].cells
    is_entry = len(first) > 4 and severity_word(first[4]) and read_date(first[0])
    if is_entry and len(columns_of(header.cells)) < 3:
        titles = ("date", *TEXT_FIELDS)
        log.notes.append(f"There is no header, so the columns were read as: {', '.join(titles)}.")
        header, rows = Row(0, titles[: max(7, len(first))]), sheet.rows
    columns = columns_of(header.cells)
    if set(missing(columns)) <= {"date"}:
        columns = with_date(columns, header.cells, rows, date_column)
    return _Table(sheet.name if named else "", header, columns, rows)


def _read_table(table: _Table, log: Log, day_first: bool | None, year: int | None, today: date) -> None:
    entries = dict(_entries(table, log))
    used = set(table.columns.values())
    if others := [shorten(t, 30) for place, t in enumerate(table.header.cells) if t and place not in used]:
        log.notes.append(f"Dated by “{table.title('date')}”. Columns left out: {', '.join(others)}.")
    dates = _dates(entries, log)
    order = order_of(dates, table.title("date"), day_first)
    dates |= _years_added(dates, order, year, today, log)
    # Midnight on every row is how programs write a day without a time.
    clocked = any(w.clock and w.clock.replace(tzinfo=None) != time() for w in dates.values())
    ratings = [cells.get("severity", "") for cells in entries.values()]
    scale = scale_of(ratings, table.title("severity"))
    if scale:
        low, medium = SCALES[scale]
        log.notes.append(f"Severity was read as 1 to {scale}: low up to {low}, and high from {medium + 1}.")
    if unrated := ratings.count(""):
        log.notes.append(f"Rows without a severity, taken as medium: {unrated:,}.")
    for row, written in dates.items():
        cells = entries[row]
        with log.reading(row):
            clock = written.clock if clocked and written.clock else _clock(cells.get("time", ""), log)
            at, timed = when(replace(written, clock=clock).moment(order) if clock else written.day(order))
            severity = read_severity(cells.get("severity", ""), scale)
            description, context, other_side = (cells.get(name, "") for name in TEXT_FIELDS[-3:])
            dispute = Dispute(
                "", at, *_people(cells), cells["topic"], severity, description, context, other_side, timed
            )
            log.disputes.append(checked(dispute))


def _dates(entries: Mapping[str, Mapping[str, str]], log: Log) -> dict[str, Written]:
    dates = {}
    for row, cells in entries.items():
        if written := read_date(text := cells["date"]):
            dates[row] = written
        else:
            cause = f"{shorten(text, 80)!r} is not a date" if text else "The date is empty. Write one"
            log.problems[row] = f"{cause} such as 2026-03-31 18:30."
        if len(log.problems) > 100 and not dates:  # Another kind of column: a thousand tries would be slow.
            break
    return dates


def _years_added(
    dates: Mapping[str, Written], order: Order, year: int | None, today: date, log: Log
) -> dict[str, Written]:
    bare = {row: written for row, written in dates.items() if not written.has_year and order in written.days}
    if not bare:
        return {}
    if year is None and any(written.has_year for written in dates.values()):
        log.problems |= {row: f"{w.text!r} has no year, though other rows have." for row, w in bare.items()}
        return {}
    placed = with_years(list(bare.values()), order, date(year, 12, 31) if year else today)
    first, last = (day(end(written.moment(order) for written in placed)) for end in (min, max))
    advice = "" if year else " If that is wrong, undo the import and give the year."
    log.notes.append(f"Dates without a year were read as {first} to {last}.{advice}")
    return dict(zip(bare, placed, strict=True))


def _entries(table: _Table, log: Log) -> Iterator[tuple[str, dict[str, str]]]:
    header = table.header
    titles = [key(title) for title in header.cells]
    titled = max(place for place, title in enumerate(header.cells) if title) + 1
    width = len(header.cells)
    for row in table.rows:
        name, filled = table.name(row), [cell for cell in row.cells if cell]
        if key(filled[0]) in titles and list(map(key, row.cells[:titled])) == titles[:titled]:
            continue
        cells = {column: cell_at(row, place) for column, place in table.columns.items()}
        remark = _REMARK.match(filled[0]) and (len(filled) <= 2 or filled[0].startswith(("# ", "// ")))
        cut_in_two = len(row.cells) > width and row.spaced and not header.spaced and row.cells[titled - 1]
        if remark and not read_date(cells["date"]):
            log.notes.append(f"Left out as a remark: {name}, “{shorten(' '.join(filled), 60)}”.")
        elif any(row.cells[width:]) or cut_in_two:
            log.problems[name] = (
                "It has more cells than the header. Put text that holds a separator in quotes."
            )
        elif len(row.cells) <= table.columns.get("severity", 0) < len(table.columns) - 1:
            log.problems[name] = f"It has only {len(row.cells)} of the header's {titled} cells."
        else:
            yield name, {n: "" if c.lower() in NOTHING else unguarded(visible(c)) for n, c in cells.items()}


def _clock(text: str, log: Log) -> time | None:
    if any(part.name in text.lower() for part in DAY_PARTS) and text.lower() != "midnight":
        log.notes.append("A time such as “evening” is not a clock time, so only its day was kept.")
        return None
    if text and not (clock := read_clock(text)):
        raise InvalidInputError(f"{shorten(text, 80)!r} is not a time of day, such as 18:30.")
    return clock if text else None


def _people(cells: Mapping[str, str]) -> tuple[str, str]:
    if "people" not in cells:
        return cells["person_a"], cells["person_b"]
    names = _PAIR.split(cells["people"])
    if len(names) != 2:
        raise InvalidInputError(
            f"{shorten(cells['people'], 60)!r} is not two names, such as “Ines and Tomas”."
        )
    return names[0], names[1]
