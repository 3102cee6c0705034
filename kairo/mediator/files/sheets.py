"""A file's bytes as sheets of text cells, whatever its format, encoding or separator."""

import csv
import io
import itertools
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from typing import Any

from kairo import textfile
from kairo.errors import InvalidInputError
from kairo.mediator.entries import visible
from kairo.mediator.files.header import HEAD_ROWS, best_header

MAX_BYTES = 10_000_000
MAX_UNPACKED_BYTES = 50_000_000
MAX_ROWS = 10_000
MAX_COLUMNS = 100

_SEPARATORS = ",;\t|，；"
_SAMPLE = 30_000
_SHEET_ROWS = 1 << 20
_END = "\x1e"
_RULE = re.compile(r"[-=_:+|~ ]*|```\w*")
_SAVE_AGAIN = "Save it as .xlsx or CSV, without a password."


@dataclass(frozen=True)
class Row:
    number: int  # as an editor or a spreadsheet shows it
    cells: tuple[str, ...]
    spaced: bool = False  # a separator outside quotes has a space after it, as a comma in a sentence does


@dataclass(frozen=True)
class Sheet:
    name: str  # empty for a text file
    rows: tuple[Row, ...]  # without the blank ones


def read_sheets(data: bytes) -> list[Sheet]:
    if len(data) > MAX_BYTES:
        raise InvalidInputError(f"The file is larger than the limit of {MAX_BYTES // 10**6} MB.")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InvalidInputError(f"This is an old .xls workbook, or one with a password. {_SAVE_AGAIN}")
    if data.startswith(b"PK\x03\x04"):
        return [_split_again(sheet) for sheet in _workbook(data)]
    if textfile.unicode_form(data) in (None, "utf-8") and data.count(0) <= 1 + len(data) / 200:
        data = data.replace(b"\0", b"")  # the padding of a fixed-width export
    return [_split_again(Sheet("", _kept(_text_rows(textfile.decode(data)))))]


def _kept(rows: Iterable[Row]) -> tuple[Row, ...]:
    filled = (row for row in rows if not _RULE.fullmatch("".join(row.cells)))
    kept = tuple(itertools.islice(filled, MAX_ROWS + HEAD_ROWS + 1))
    if len(kept) > MAX_ROWS + HEAD_ROWS:
        raise InvalidInputError(f"The file has more rows than the limit of {MAX_ROWS:,}.")
    return kept


def _cell(text: str) -> str:
    return re.sub(" {2,}", " ", visible(text)) if text else ""


def _text_rows(text: str) -> Iterator[Row]:
    separator = max(_SEPARATORS, key=lambda candidate: _columns_named(text[:_SAMPLE], candidate))
    # The csv module forgives a quote that is left open, so a last line shows whether one was.
    lines = [f"{line}\n" for line in (*text.replace(_END, "").split("\n"), _END)]
    reader, start = csv.reader(lines, delimiter=separator, skipinitialspace=True), 0
    try:
        for cells in reader:
            if reader.line_num == len(lines):
                break
            raw = "".join(lines[start : reader.line_num])
            if reader.line_num > start + 1 and not _well_quoted(raw, separator):
                break
            spaced = f"{separator} " in re.sub(r'"[^"]*"', "", raw)
            if "".join(cells).strip():
                yield Row(start + 1, tuple(map(_cell, cells[:MAX_COLUMNS])), spaced)
            start = reader.line_num
    except csv.Error:
        raise InvalidInputError(
            f"Row {start + 1:,}: a cell is far too long, or its quote is never closed."
        ) from None
    if start != len(lines) - 1:
        raise InvalidInputError(f"Row {start + 1:,}: a quote is never closed.")


def _well_quoted(raw: str, separator: str) -> bool:
    """An open quote runs on to the next quoted cell, and would swallow the rows between."""
    cell = rf' *(?:"(?:[^"]|"")*+" *|(?![ "])[^{separator}\n]*+)'
    return bool(re.fullmatch(rf"{cell}(?:[{separator}]{cell})*+\n", raw))


def _columns_named(sample: str, separator: str) -> tuple[int, int]:
    reader = csv.reader(io.StringIO(sample), delimiter=separator, skipinitialspace=True)
    rows = list(itertools.islice((row[:MAX_COLUMNS] for row in reader if "".join(row).strip()), HEAD_ROWS))
    named = best_header(rows)[1]
    return named if named > 2 else 0, sum(map(len, rows))


def _split_again(sheet: Sheet) -> Sheet:
    """A spreadsheet that expects another separator puts each whole line in its first column."""
    if best_header([row.cells for row in sheet.rows])[1] > 2:
        return sheet
    lines = {row.number: ", ".join(filter(None, row.cells)) for row in sheet.rows}
    if all(
        _columns_named("\n".join(lines.values())[:_SAMPLE], separator)[0] == 0 for separator in _SEPARATORS
    ):
        return sheet
    text = "\n".join(lines.get(number, "") for number in range(1, max(lines) + 1))
    return Sheet(sheet.name, _kept(_text_rows(text)))


def _workbook(data: bytes) -> list[Sheet]:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InvalidInputError(
                    f"The workbook unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB."
                )
        with warnings.catch_warnings(action="ignore"):  # It warns of styles and rules that it leaves out.
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            return [Sheet(sheet.title, _kept(_sheet_rows(sheet))) for sheet in shown]
    except InvalidInputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
        raise InvalidInputError(f"This is not an .xlsx workbook, or it is damaged. {_SAVE_AGAIN}") from error


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # Many programs write wrong ones.
    spans = _merged_down(sheet)
    carried: dict[int, tuple[int, str]] = {}
    for number, row in enumerate(itertools.islice(sheet.iter_rows(), _SHEET_ROWS), 1):
        cells = [_cell(_shown(cell.value)) for cell in row[:MAX_COLUMNS]]
        if not any(cells):
            continue
        for column, (last, text) in carried.items():
            if number <= last:
                cells += [""] * (column + 1 - len(cells))
                cells[column] = text
        for column, text in enumerate(cells):
            if (number, column) in spans:
                carried[column] = (spans[number, column], text)
        yield Row(number, (*cells, *[""] * (MAX_COLUMNS - len(cells))))


def _merged_down(sheet: Any) -> dict[tuple[int, int], int]:
    """The last row of each cell that is merged over several rows. Streaming mode has no call for it."""
    from openpyxl.utils import column_index_from_string

    with sheet._get_source() as source:
        found = re.findall(rb'mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"', source.read())
    return {(int(top), column_index_from_string(left.decode()) - 1): int(end) for left, top, end in found}


def _shown(value: object) -> str:
    if isinstance(value, timedelta) and timedelta() <= value < timedelta(days=1):
        value = (datetime.min + value).time()  # noqa: DTZ901
    if isinstance(value, datetime):
        value = (value + timedelta(milliseconds=500)).replace(microsecond=0)
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ")
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value).replace("_x000D_", "")
