"""From a file to checked disputes: every row, or an error that names the bad ones."""

import contextlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta

from kairo.errors import InvalidInputError
from kairo.inputs import moment
from kairo.language.display import shorten
from kairo.mediator.entries import checked, when
from kairo.mediator.files.dates import Order, Written, order_of, read_clock, read_date
from kairo.mediator.files.export import unguarded
from kairo.mediator.files.header import best_header, columns_of, key, missing, spelled
from kairo.mediator.files.sheets import MAX_ROWS, Row, Sheet, read_sheets
from kairo.mediator.records import TEXT_FIELDS, Dispute, Severity
from kairo.mediator.week import DAY_PARTS

NAMED_PROBLEMS = 5

_NOTHING = frozenset({"", "-", "--", "–", "—", "n/a", "#n/a", "nan", "nat", "null", "none", "<na>", "\\n"})
_REMARK = re.compile(
    r"#|//|(?:grand )?totals?\b|(?:sum|summe|count|exported|generated|printed|last updated|end of|notes?|source)\b"
    r"|page \d|\(?\d+ (?:rows|entries|records|disputes)\b"
    r"|(?:january|february|march|april|may|june|july|august|september|october|november|december)(?: \d{4})?$",
    re.IGNORECASE,
)
_PAIR = re.compile(r" (?:and|vs?\.?|versus|und|y|et|[-–]) | ?[&+/,;|] ?", re.IGNORECASE)
_RATING = re.compile(r"(\d\d?)(?:[.,]0+)?(?: ?(?:/|of|out of) ?(3|5|10))?")
# The highest rating that is low, and that is medium, on each scale.
_SCALES = {3: (1, 2), 5: (2, 3), 10: (3, 6)}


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


def read_log(data: bytes, day_first: bool | None = None, now: datetime | None = None) -> Log:
    log, now = Log(), moment(now)
    sheets = [sheet for sheet in read_sheets(data) if sheet.rows]
    if not sheets:
        raise InvalidInputError("The file is empty.")
    tables = [_table(sheet, log, named=len(sheets) > 1) for sheet in sheets]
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
        _read_table(table, log, day_first, now)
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


def _table(sheet: Sheet, log: Log, *, named: bool) -> _Table:
    place, count = best_header([row.cells for row in sheet.rows])
    name = sheet.name if named else ""
    first = sheet.rows[0].cells
    if count < 3 and len(first) > 4 and _severity_word(first[4]) and re.search(r"\d", first[0]):
        titles = ("date", *TEXT_FIELDS)
        log.notes.append(f"There is no header, so the columns were read as: {', '.join(titles)}.")
        return _Table(name, Row(0, titles[: max(7, len(first))]), columns_of(titles), sheet.rows)
    header = sheet.rows[place]
    return _Table(name, header, columns_of(header.cells, loosely=True), sheet.rows[place + 1 :])


def _read_table(table: _Table, log: Log, day_first: bool | None, now: datetime) -> None:
    entries = dict(_entries(table, log))
    used = set(table.columns.values())
    if others := [shorten(t, 30) for place, t in enumerate(table.header.cells) if t and place not in used]:
        log.notes.append(f"Columns left out: {', '.join(others)}.")
    dates: dict[str, Written] = {}
    for row, cells in entries.items():
        with log.reading(row):
            if not cells["date"]:
                raise InvalidInputError("The date is empty.")
            dates[row] = read_date(cells["date"])
        if len(log.problems) > 100 and not dates:  # Another kind of column: a thousand tries would be slow.
            return
    order = order_of(dates, table.title("date"), day_first, now.date())
    # Midnight on every row is how programs write a day without a time.
    clocked = any(
        written.clock and written.clock.replace(tzinfo=None) != time() for written in dates.values()
    )
    ratings = [cells.get("severity", "") for cells in entries.values()]
    scale = _scale(ratings, table.title("severity"))
    if scale:
        low, medium = _SCALES[scale]
        log.notes.append(f"Severity was read as 1 to {scale}: low up to {low}, and high from {medium + 1}.")
    if unrated := ratings.count(""):
        log.notes.append(f"Rows without a severity, taken as medium: {unrated:,}.")
    for row, written in dates.items():
        cells = entries[row]
        with log.reading(row):
            clock = written.clock if clocked and written.clock else _clock(cells.get("time", ""), log)
            at, timed = _moment(written, order, clock)
            severity = _severity(cells.get("severity", ""), scale)
            description, context, other_side = (cells.get(name, "") for name in TEXT_FIELDS[-3:])
            dispute = Dispute(
                "", at, *_people(cells), cells["topic"], severity, description, context, other_side, timed
            )
            log.disputes.append(checked(dispute))


def _entries(table: _Table, log: Log) -> Iterator[tuple[str, dict[str, str]]]:
    header = table.header
    titles = [key(title) for title in header.cells]
    titled = max(place for place, title in enumerate(header.cells) if title) + 1
    width = len(header.cells)
    for row in table.rows:
        filled = [cell for cell in row.cells if cell]
        if key(filled[0]) in titles and columns_of(row.cells, loosely=True) == table.columns:
            continue
        if (
            _REMARK.match(filled[0])
            and (len(filled) <= 2 or filled[0].startswith(("# ", "// ")))
            and not _dated(row, table)
        ):
            log.notes.append(f"Left out as a remark: {table.name(row)}, “{shorten(' '.join(filled), 60)}”.")
            continue
        if any(row.cells[width:]) or (
            len(row.cells) > width and row.spaced and not header.spaced and row.cells[titled - 1]
        ):
            log.problems[table.name(row)] = (
                "It has more cells than the header. Put text that holds a separator in quotes."
            )
            continue
        if len(row.cells) <= table.columns.get("severity", 0) < len(table.columns) - 1:
            log.problems[table.name(row)] = f"It has only {len(row.cells)} of the header's {titled} cells."
            continue
        cells = {
            name: row.cells[place] if place < len(row.cells) else "" for name, place in table.columns.items()
        }
        yield table.name(row), {n: "" if c.lower() in _NOTHING else unguarded(c) for n, c in cells.items()}


def _dated(row: Row, table: _Table) -> bool:
    place = table.columns["date"]
    return place < len(row.cells) and bool(re.match(r"\d+\D\d+\D\d", row.cells[place]))


def _clock(text: str, log: Log) -> time | None:
    if any(part.name in text.lower() for part in DAY_PARTS) and text.lower() != "midnight":
        log.notes.append("A time such as “evening” is not a clock time, so only its day was kept.")
        return None
    return read_clock(text) if text else None


def _moment(written: Written, order: Order, clock: time | None) -> tuple[datetime, bool]:
    if order not in written.days:
        raise InvalidInputError(
            f"{written.text!r} is not a date with the {'day' if order == 'dmy' else 'month'} first."
        )
    if clock is None:
        return when(written.days[order])
    at, timed = when(datetime.combine(written.days[order], clock))
    # Programs write UTC wherever the household lives, and a weekday pattern needs its own clock.
    return at if at.utcoffset() else at.astimezone(), timed


def _people(cells: Mapping[str, str]) -> tuple[str, str]:
    if "people" not in cells:
        return cells["person_a"], cells["person_b"]
    names = _PAIR.split(cells["people"])
    if len(names) != 2:
        raise InvalidInputError(
            f"{shorten(cells['people'], 60)!r} is not two names, such as “Ines and Tomas”."
        )
    return names[0], names[1]


def _scale(ratings: Sequence[str], title: str) -> int | None:
    """The top of the scale, when most severities are bare numbers."""
    numbers = [int(found[1]) for text in ratings if (found := _RATING.fullmatch(text)) and not found[2]]
    if 2 * len(numbers) <= sum(map(bool, ratings)):
        return None
    if hint := re.search(r"(?:[01] ?(?:-|–|to) ?|/|of )(3|5|10)\b", title):
        return int(hint[1])
    return next((top for top in _SCALES if max(numbers) <= top), max(_SCALES))


def _severity_word(text: str) -> Severity | None:
    """Also with a number or a symbol beside it, as in "3 - High"."""
    word = re.sub(r"\d|severity", "", key(text))
    return next((Severity(name) for name, ways in spelled().severities.items() if word in ways), None)


def _severity(text: str, scale: int | None) -> Severity:
    if not text:
        return Severity.MEDIUM
    if named := _severity_word(text):
        return named
    if (rating := _RATING.fullmatch(text)) and (top := int(rating[2] or scale or 0)) >= max(
        1, int(rating[1])
    ):
        return list(Severity)[sum(int(rating[1]) > limit for limit in _SCALES[top])]
    raise InvalidInputError(f"The severity is low, medium or high, not {shorten(text, 40)!r}.")
