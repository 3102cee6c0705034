"""Notes in a table: each row is a message."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from kairo.errors import InvalidInputError
from kairo.files.columns import named_columns
from kairo.files.tables import HEAD_ROWS, NOTHING, Sheet, read_sheets
from kairo.language.dates.columns import order_of
from kairo.language.dates.written import read_date
from kairo.memory.records import Role
from kairo.transfer.readers.speakers import keyword, own_names, role_of
from kairo.transfer.records import Choices, Said

MAX_ROWS = 1_000_000

_TITLES = {
    "text": "text note notes message content body memory fact entry comment description notiz texte texto",
    "date": "date timestamp datetime created createdat createdtime datecreated when at day datum fecha time",
    "time": "time",
    "speaker": "speaker author from sender who",
    "role": "role",
    "id": "id",
}
_SPELLINGS = {column: titles.split() for column, titles in _TITLES.items()}
# "Claude" and "Ai" are people's names too, so they count only in a column of roles.
_OTHER_ROLES = frozenset({"ai", "claude", "system", "tool"})

Entries = Mapping[int, Mapping[str, str]]  # each row's cells by column, under the row's number


def read_table(data: bytes, choices: Choices) -> list[Said]:
    sheets = read_sheets(data, _SPELLINGS, MAX_ROWS)
    return [note for sheet in sheets for note in _notes(_entries(sheet), choices)]


def _notes(entries: Entries, choices: Choices) -> Iterator[Said]:
    times = _times(entries, choices.day_first)
    own = own_names({cells["speaker"] for cells in entries.values() if cells.get("speaker")}, choices)
    for number, cells in entries.items():
        role, speaker = cells.get("role"), cells.get("speaker") or None
        if keyword(role) in _OTHER_ROLES or Role.ASSISTANT in (role_of(role), role_of(speaker)):
            yield Said(cells["text"], Role.ASSISTANT, times.get(number))
        else:
            yield Said(cells["text"], at=times.get(number), speaker=None if speaker in own else speaker)


def _times(entries: Entries, day_first: bool | None) -> dict[int, datetime]:
    dates = {}
    for number, cells in entries.items():
        if (day := cells.get("date", "")).lower() not in NOTHING:
            date = read_date(f"{day} {cells.get('time', '')}".strip()) or read_date(day)
            if not (date and date.has_year):
                raise InvalidInputError(
                    f"Row {number:,}: {day[:60]!r} is not a date. Write it like 2026-03-01."
                )
            dates[number] = date
    order = order_of({f"row {number:,}": date for number, date in dates.items()}, "", day_first)
    return {number: date.moment(order) for number, date in dates.items()}


def _entries(sheet: Sheet) -> Entries:
    """A column that KAIRO does not know is added to the text, as a "title: value" line."""
    titles = _trimmed(sheet.rows[sheet.header].cells)
    columns = named_columns(titles, _SPELLINGS)
    if not columns and not _is_header(titles):
        dated = all(len(row.cells) > 1 and _is_date(row.cells[0]) for row in sheet.rows[:HEAD_ROWS])
        return {
            row.number: {"date": row.cells[0] * dated, "text": ", ".join(filter(None, row.cells[dated:]))}
            for row in sheet.rows
        }
    if "text" not in columns:  # In a table of people or things, a date may be a birthday.
        columns = {column: place for column, place in columns.items() if column == "id"}
    body = {row.number: _trimmed(row.cells) for row in sheet.rows[sheet.header + 1 :]}
    body = {number: cells for number, cells in body.items() if cells != titles}
    if columns.get("text") == (last := len(titles) - 1):  # A comma typed in the last column, without quotes.
        body = {number: [*cells[:last], ", ".join(cells[last:])] for number, cells in body.items()}
    if not titles[0] and all(cells[0].isdigit() or not cells[0] for cells in body.values()):
        columns["index"] = 0
    labels = _labels(titles + [""] * max(map(len, body.values()), default=0), columns)
    entries = {}
    for number, cells in body.items():
        known = {column: cells[place] for column, place in columns.items() if place < len(cells)}
        rest = [f"{labels[place]}: {cell}" for place, cell in enumerate(cells) if cell and place in labels]
        entries[number] = known | {"text": "\n".join([known.get("text", ""), *rest]).strip()}
    return entries


def _labels(titles: Sequence[str], columns: Mapping[str, int]) -> dict[int, str]:
    labels: dict[int, str] = {}
    for place, title in enumerate(titles):
        if place not in columns.values():
            title = " ".join(title.lstrip("=").split())
            labels[place] = (
                title if title and title not in labels.values() else f"{title or 'column'} {place + 1}"
            )
    return labels


def _trimmed(cells: Sequence[str]) -> list[str]:
    return list(cells[: max(place for place, cell in enumerate(cells) if cell) + 1])


def _is_date(cell: str) -> bool:
    return bool((date := read_date(cell)) and date.has_year)


def _is_header(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and not any(
        len(cell.split()) > 3 or cell[:1].isdigit() or cell.endswith(tuple(".!?")) for cell in cells
    )
