"""A CSV file or a workbook as sheets of text cells."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from kairo.errors import InvalidInputError
from kairo.files.columns import Spellings, named_columns
from kairo.files.decoding import decode
from kairo.files.workbooks import is_workbook, read_workbook

MAX_COLUMNS = 500
MAX_CELL = 1_000_000
# Room for a title, a legend and an export's details above the header.
HEAD_ROWS = 40

# What programs and people write for no value.
NOTHING = frozenset(
    {"", "-", "--", "–", "—", "?", "n/a", "#n/a", "na", "nan", "nat", "null", "none", "<na>", "\\n"}
)

_SEPARATORS = ",;\t|，；"
_SAMPLE = 20_000
# A drawn line, the fence round a table from a chat, or the line that tells Excel the separator.
_NO_DATA = re.compile(r"[-=_:+|~ ]*|```\w*|sep=.?", re.IGNORECASE)


@dataclass(frozen=True)
class Row:
    number: int  # as an editor or a spreadsheet shows it
    cells: tuple[str, ...]
    spaced: bool = False  # a separator outside quotes has a space after it, as a comma in a sentence does


@dataclass(frozen=True)
class Sheet:
    name: str  # empty for a text file
    rows: Sequence[Row]  # without the blank ones
    header: int  # which of them is most like one


def read_sheets(data: bytes, spellings: Spellings, max_rows: int) -> list[Sheet]:
    """Those that hold anything. `spellings` are the titles by which the header is known."""
    found: Iterable[tuple[str, Iterable[Row]]]
    if is_workbook(data):
        found = ((name, itertools.starmap(Row, rows)) for name, rows in read_workbook(data))
    else:
        found = [("", _text_rows(decode(data), spellings))]
    sheets = []
    for name, rows in found:
        kept = _kept(rows, max_rows)
        # A spreadsheet that expects another separator puts each whole line in its first column.
        if _named(kept, spellings) < 3:
            lines = {row.number: ", ".join(filter(None, row.cells)) for row in kept}
            if _separator(list(lines.values()), spellings)[0] >= 3:
                text = "\n".join(lines.get(number, "") for number in range(1, max(lines) + 1))
                kept = _kept(_text_rows(text, spellings), max_rows)
        if kept:
            sheets.append(Sheet(name, kept, _header(kept[:HEAD_ROWS], spellings)))
    return sheets


def _kept(rows: Iterable[Row], max_rows: int) -> list[Row]:
    kept = []
    for row in rows:
        if any(row.cells[MAX_COLUMNS:]):
            raise InvalidInputError(f"The table has more columns than the limit of {MAX_COLUMNS}.")
        if not _NO_DATA.fullmatch("".join(row.cells)):
            kept.append(Row(row.number, row.cells[:MAX_COLUMNS], row.spaced))
        if len(kept) > max_rows + HEAD_ROWS:
            raise InvalidInputError(f"The file has more rows than the limit of {max_rows:,}.")
    return kept


def _named(rows: Sequence[Row], spellings: Spellings) -> int:
    return max((len(named_columns(row.cells, spellings)) for row in rows[:HEAD_ROWS]), default=0)


def _header(head: Sequence[Row], spellings: Spellings) -> int:
    """The row that names the most columns, or else the first that is as full as most."""
    filled = [sum(map(bool, row.cells)) for row in head]
    usual = Counter(filled).most_common(1)[0][0]
    return max(range(len(head)), key=lambda n: (_named(head[n : n + 1], spellings), filled[n] >= usual))


def _separator(lines: Sequence[str], spellings: Spellings) -> tuple[int, str]:
    """The separator at which one of the first lines names the most columns, and how many."""
    head = [line[:_SAMPLE] for line in itertools.islice(filter(str.strip, lines), HEAD_ROWS)]
    named = {
        separator: _named([Row(0, tuple(line.split(separator))) for line in head], spellings)
        for separator in _SEPARATORS
    }
    return max(named.values()), max(named, key=named.__getitem__)


def _sniffed(text: str) -> str:
    from clevercsv import Detector

    dialect = Detector().detect(text[:_SAMPLE], delimiters=list(_SEPARATORS))
    return str((dialect and dialect.delimiter) or ",")


def _text_rows(text: str, spellings: Spellings) -> Iterator[Row]:
    # A last blank line makes a quote that is left open span lines, wherever it stands.
    lines = [f"{line}\n" for line in (*text.split("\n"), "")]
    named, separator = _separator(lines, spellings)
    if named < 2:
        separator = _sniffed(text)
    ends = {line[-2] for line in lines[:HEAD_ROWS] if line.strip()}
    if named >= 3 and len(ends) == 1 and ends <= set(_SEPARATORS):  # The empty columns of a spreadsheet.
        [separator] = ends
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))
    reader, start = csv.reader(lines, delimiter=separator, skipinitialspace=True), 0
    try:
        for cells in reader:
            raw = lines[start : reader.line_num]
            if len(raw) > 1:  # An open quote would swallow the rows up to the next one.
                next(csv.reader(raw, reader.dialect, strict=True))
            spaced = f"{separator} " in "".join("".join(raw).split('"')[::2])
            yield Row(start + 1, tuple(map(str.strip, cells)), spaced)
            start = reader.line_num
    except csv.Error:
        raise InvalidInputError(
            f"Row {start + 1:,}: a quote is never closed, or a cell has over {MAX_CELL:,} characters."
        ) from None
