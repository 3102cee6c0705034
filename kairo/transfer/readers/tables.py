"""Notes in a CSV file: each row is a message."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Sequence

from kairo.errors import InvalidInputError
from kairo.language.words import fold
from kairo.memory.records import Role
from kairo.memory.store.messages import MAX_STORED
from kairo.transfer.readers.loaders import load_rows
from kairo.transfer.readers.speakers import keyword, own_names, role_of
from kairo.transfer.readers.times import day_comes_first, typed_time
from kairo.transfer.records import Choices, Said

MAX_COLUMNS = 500

# The names that each column goes by, the likeliest first.
_COLUMNS = {
    "text": "text note notes message content body memory fact entry comment description notiz texte texto",
    "date": "date timestamp datetime created createdat createdtime datecreated when at day datum fecha time",
    "time": "time",
    "speaker": "speaker author from sender who",
    "role": "role",
    "id": "id",
}
# "Claude" and "Ai" are people's names too, so they count only in a column of roles.
_OTHER_ROLES = frozenset({"ai", "claude", "system", "tool"})
_NOTHING = frozenset({"", "-", "n/a", "#n/a", "na", "null", "none", "nan", "?"})
_HEAD_ROWS = 20

Row = tuple[int, list[str]]  # its first line and its cells


def read_table(text: str, choices: Choices) -> list[Said]:
    header, rows = _header_and_rows(_rows(text))
    named = [name for name in header if name.startswith("=")]
    loaded = load_rows(header, (cells for _, cells in rows), named)
    day_first = choices.day_first
    if day_first is None:
        day_first = day_comes_first(cells.get("=date", "") for cells, _ in loaded)
    speakers = {cells["=speaker"] for cells, _ in loaded if cells.get("=speaker")}
    own = own_names(speakers, choices)

    notes = []
    for (line, _), (cells, rest) in zip(rows, loaded, strict=True):
        at = None
        if (date := cells.get("=date", "")).lower() not in _NOTHING:
            clock = cells.get("=time", "")
            at = (clock and typed_time(f"{date} {clock}", day_first)) or typed_time(date, day_first)
            if at is None:
                raise InvalidInputError(
                    f"Line {line:,}: {date[:60]!r} is not a date. Write it like 2026-03-01."
                )
        role, speaker = cells.get("=role"), cells.get("=speaker") or None
        is_reply = keyword(role) in _OTHER_ROLES or Role.ASSISTANT in (role_of(role), role_of(speaker))
        notes.append(
            Said(
                "\n".join([cells.get("=text", ""), *rest]).strip(),
                Role.ASSISTANT if is_reply else Role.USER,
                at,
                speaker=None if is_reply or speaker in own else speaker,
            )
        )
    return notes


def _rows(text: str) -> list[Row]:
    if text.lstrip().startswith("```"):  # A table copied from a chat.
        text = re.sub(r"(?m)^```\w*$", "", text)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_STORED))
    if declared := re.match(r'\s*"?sep=(.)"?[ ,;\t]*(?=\n)', text, re.IGNORECASE):
        text, delimiter = text[declared.end() :], declared[1]
    else:
        delimiter = max(",;\t|", key=lambda candidate: _fit(text[:65_536], candidate))
    # The last line shows whether a quote was left open, which the csv module forgives unless it is strict.
    reader = csv.reader(io.StringIO(f"{text}\n\x1e"), delimiter=delimiter, skipinitialspace=True)
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append((line, cells))
            line = reader.line_num + 1
    except csv.Error:
        raise InvalidInputError(
            f"Line {line:,}: a quote is never closed, or a cell has over {MAX_STORED:,} characters."
        ) from None
    line, last = rows.pop()
    if last != ["\x1e"]:
        raise InvalidInputError(f"Line {line:,}: a quote is never closed.")
    rows = [(line, _trimmed(cells)) for line, cells in rows if "".join(cells).strip()]
    if any(len(cells) > MAX_COLUMNS for _, cells in rows):
        raise InvalidInputError(f"The table has more columns than the limit of {MAX_COLUMNS}.")
    return rows


def _trimmed(cells: list[str]) -> list[str]:
    cells = [cell.strip() for cell in cells]
    while not cells[-1]:
        cells.pop()
    return cells


def _fit(sample: str, delimiter: str) -> tuple[int, int]:
    """How well a delimiter explains the first lines: the columns it names, then the rows of equal width."""
    rows = list(itertools.islice(csv.reader(io.StringIO(sample), delimiter=delimiter), _HEAD_ROWS))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max((len(_named(row)) for row in rows), default=0), max(widths.values(), default=0)


def _named(cells: Sequence[str]) -> dict[int, str]:
    keys = [re.sub(r"\(.*|[\W_]", "", fold(cell[:60])) for cell in cells]
    found: dict[int, str] = {}
    for column, names in _COLUMNS.items():
        places = (keys.index(name) for name in names.split() if name in keys)
        if (place := next((place for place in places if place not in found), None)) is not None:
            found[place] = column
    return found


def _header_and_rows(rows: list[Row]) -> tuple[list[str], list[Row]]:
    """Columns that KAIRO knows are named "=text", "=date" and so on. A title above the header is dropped."""
    if not rows:
        return [], []
    head = [cells for _, cells in rows[:_HEAD_ROWS]]
    usual = Counter(map(len, head)).most_common(1)[0][0]
    start = max(range(len(head)), key=lambda i: (len(_named(head[i])), len(head[i]) >= usual, -i))
    named = _named(head[start])
    width = max(len(cells) for _, cells in rows[start:])
    if not named and not _is_header(head[start]):
        width = max(len(cells) for _, cells in rows)
        dated = all(typed_time(cells[0], True) for cells in head) and width > 1
        notes = [(n, [*cells[:dated], ", ".join(filter(None, cells[dated:]))]) for n, cells in rows]
        return ["=date", "=text"][not dated :], notes
    names = head[start]
    body = [(line, cells) for line, cells in rows[start + 1 :] if cells != names]
    if named.get(len(names) - 1) == "text":  # A comma typed in the last column, without quotes.
        last = len(names) - 1
        body, width = [(n, [*cells[:last], ", ".join(cells[last:])]) for n, cells in body], len(names)
    if "text" not in named.values():
        # In a table of people or things, a date may be a birthday: it is kept as part of the row.
        named = {place: column for place, column in named.items() if column == "id"}
    header = []
    for place, name in enumerate(names + [""] * (width - len(names))):
        name = " ".join(name.lstrip("=").split())
        unique = name if name and name not in header else f"{name or 'column'} {place + 1}"
        is_index = place == 0 and not name and all(cells[0].isdigit() or not cells[0] for _, cells in body)
        header.append(f"={named[place]}" if place in named else "=index" if is_index else unique)
    return header, [(line, cells + [""] * (width - len(cells))) for line, cells in body]


def _is_header(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and all(
        len(cell.split()) <= 3 and not re.search(r"^\d|[.!?]$", cell) for cell in cells
    )
