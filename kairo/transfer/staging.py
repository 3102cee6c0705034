"""Reading a KAIRO export into a scratch bank of its own format, checking it, and bringing it up to date."""

import json
import math
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from kairo.errors import InvalidInputError
from kairo.memory.records import Kind, Role, Status
from kairo.storage.database import scratch_database
from kairo.storage.migrations import apply_versions, latest_version
from kairo.transfer.layout import FORMAT, TOP_KEYS, Table, exported_tables
from kairo.transfer.readers import is_json, naming
from kairo.transfer.readers.jsonstream import JsonStream
from kairo.transfer.readers.sources import Part

_TYPES: dict[str, tuple[type, ...]] = {"TEXT": (str,), "INTEGER": (int, bool, float), "REAL": (int, float)}
_READERS: dict[tuple[str, str], Callable[[str], object]] = {
    ("messages", "role"): Role,
    ("memories", "kind"): Kind,
    ("memories", "status"): Status,
    ("memories", "entities"): json.loads,
    ("conversations", "prompt"): json.loads,
    ("preferences", "value"): json.loads,
}


def export_format(part: Part) -> int | None:
    """The format of a KAIRO export, or None for any other file."""
    if not is_json(part):
        return None
    with naming(part), part.open() as file:
        stream = JsonStream(file)
        for key in stream.keys() if stream.peek() == "{" else ():
            if key not in TOP_KEYS:
                return None
            if key == FORMAT:
                return _checked_format(stream.value())
            stream.skip()
    return None


@contextmanager
def staged(part: Part, version: int) -> Iterator[sqlite3.Connection]:
    with scratch_database() as stage:
        stage.execute("BEGIN")
        apply_versions(stage, "bank", 0, version)
        with naming(part), part.open() as file:
            _read(JsonStream(file), stage)
            if orphan := stage.execute("PRAGMA foreign_key_check").fetchone():
                raise InvalidInputError(
                    f'A row of "{orphan[0]}" refers to one that "{orphan[2]}" does not have.'
                )
        apply_versions(stage, "bank", version, latest_version("bank"))
        stage.commit()
        yield stage


def _checked_format(version: object) -> int:
    if not isinstance(version, int) or version < 1:
        raise InvalidInputError(f'"{FORMAT}" should be the number of a format.')
    if version > (latest := latest_version("bank")):
        raise InvalidInputError(
            f"It was exported by a newer KAIRO (format {version}; this one reads up to {latest}). "
            "Upgrade KAIRO to import it."
        )
    return int(version)


def _read(stream: JsonStream, stage: sqlite3.Connection) -> None:
    tables, found = {table.name: table for table in exported_tables(stage)}, False
    for key in stream.keys():  # noqa: SIM118
        if key != "tables":
            stream.skip()
            continue
        found = True
        for name in stream.keys():  # noqa: SIM118
            if name not in tables:
                raise InvalidInputError(f"An export has no table {name[:60]!r}.")
            for number, row in enumerate(stream.elements(), 1):
                try:
                    _insert(stage, tables[name], row)
                except (ValueError, OverflowError, sqlite3.IntegrityError) as error:
                    raise InvalidInputError(f'Row {number:,} of "{name}" is broken: {error}.') from error
    stream.expect_end()
    if not found:
        raise InvalidInputError('The export has no "tables".')


def _insert(stage: sqlite3.Connection, table: Table, row: Any) -> None:
    if not isinstance(row, dict):
        raise ValueError("it should be an object")
    for column in table.key:
        if row.get(column) is None:
            raise ValueError(f'it has no "{column}"')
    for column, value in row.items():
        if column not in table.columns:
            raise ValueError(f"there is no column {column[:60]!r}")
        if value is not None and not _fits(table, column, value):
            raise ValueError(f'"{column}" cannot be {json.dumps(value, ensure_ascii=False)[:60]}')
    columns = ", ".join(f'"{column}"' for column in row)
    stage.execute(
        f'INSERT INTO "{table.name}" ({columns}) VALUES ({", ".join("?" * len(row))})', [*row.values()]
    )


def _fits(table: Table, column: str, value: Any) -> bool:
    if type(value) not in _TYPES.get(table.columns[column], (str, int, float)):
        return False
    if not isinstance(value, str):
        return math.isfinite(value) and (table.columns[column] != "INTEGER" or value == int(value))
    try:
        if read := _READERS.get((table.name, column)):
            read(value)
        elif _holds_time(table, column):
            at = datetime.fromisoformat(value)
            return at.utcoffset() is not None and bool(at.astimezone())
    except (ValueError, OverflowError, OSError, RecursionError):
        return False
    return True


def _holds_time(table: Table, column: str) -> bool:
    named = column in ("at", "valid_from", "valid_until") or column.endswith("_at")
    return named and all(link.column != column for link in table.links)
