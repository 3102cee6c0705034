"""The visible sheets of an Excel or OpenDocument workbook, with their cells as text."""

import functools
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from typing import TYPE_CHECKING

from kairo.errors import InvalidInputError

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
MAX_UNPACKED_BYTES = 50_000_000
# calamine takes 32 bytes for each cell up to the farthest filled one, and aborts if it cannot have them.
MAX_CELLS = 10_000_000

_ZIP, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^<>/]*>')

Cells = tuple[int, tuple[str, ...]]  # of one row, after its number


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _XLS))


def read_workbook(data: bytes) -> Iterator[tuple[str, Iterator[Cells]]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        if data.startswith(_ZIP):
            _check_size(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for sheet in book.sheets_metadata:
            if (sheet.typ, sheet.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible):
                yield sheet.name, _rows(book.get_sheet_by_name(sheet.name))
    except (CalamineError, *_FAULTS) as error:
        raise InvalidInputError(
            "This is not a workbook, or it is damaged or has a password. Save it as .xlsx or CSV, without one."
        ) from error


def check_unpacked_size(data: bytes, what: str) -> None:
    """Of an office file, which is a zip."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InvalidInputError(
                f"The {what} unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB."
            )


def _check_size(data: bytes) -> None:
    check_unpacked_size(data, "workbook")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for name in archive.namelist():
            if "worksheets/" in name and (cells := _FILLED_CELL.findall(archive.read(name))):
                column = max({column for column, _ in cells}, key=lambda column: (len(column), column))
                row = max(int(row) for _, row in cells)
                if row * functools.reduce(lambda n, letter: 26 * n + letter - 64, column, 0) > MAX_CELLS:
                    raise InvalidInputError(
                        f"A sheet reaches to {column.decode()}{row}, past the limit of {MAX_CELLS:,} cells."
                    )


def _rows(sheet: "CalamineSheet") -> Iterator[Cells]:
    rows = sheet.to_python(skip_empty_area=False)
    # A cell that is merged over several rows holds for each of them.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row) and any(row):
                row[left] = rows[top][left]
    return (
        (number, tuple(map(_shown, row))) for number, row in enumerate(rows, 1) if row.count("") < len(row)
    )


def _shown(value: object) -> str:
    if isinstance(value, timedelta) and timedelta() <= value < timedelta(days=1):
        value = (datetime.min + value).time()  # noqa: DTZ901
    if isinstance(value, datetime) and value.year < datetime.max.year:  # noqa: DTZ901
        value = (value + timedelta(milliseconds=500)).replace(microsecond=0)
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ")
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).strip()
