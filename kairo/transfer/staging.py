"""Reading a KAIRO export into a scratch bank of its own format, checking it, and bringing it up to date."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from typing import Annotated, Any

from kairo.errors import InvalidInputError
from kairo.files.json_stream import JsonStream
from kairo.files.sources import Part, naming
from kairo.files.validation import Checked, validated
from kairo.inputs import local
from kairo.memory.records import Kind, Role, Status
from kairo.storage.database import scratch_database
from kairo.storage.migrations import apply_versions, latest_version
from kairo.transfer.layout import FORMAT, TOP_KEYS, Table, exported_tables
from kairo.transfer.readers import is_json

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
    with naming(part.name), part.open() as file:
        stream = JsonStream(file)
        for key in stream.keys() if stream.next == "start_map" else ():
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
        with naming(part.name), part.open() as file:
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
        if key == "exported_at":
            stage.execute(
                "REPLACE INTO search_state VALUES (?, coalesce(julianday(?), 0))", (key, str(stream.value()))
            )
            continue
        if key != "tables":
            stream.skip()
            continue
        found = True
        for name in stream.keys():  # noqa: SIM118
            if name not in tables:
                raise InvalidInputError(f"An export has no table {name[:60]!r}.")
            shape = _row_shape(tables[name])
            for number, row in enumerate(stream.elements(), 1):
                try:
                    _insert(stage, name, validated(shape, row))
                except (InvalidInputError, OverflowError, sqlite3.IntegrityError) as error:
                    cause = str(error).rstrip(".")
                    raise InvalidInputError(f'Row {number:,} of "{name}" is broken: {cause}.') from error
    if stream.next != "end":
        raise InvalidInputError("There is more JSON after the export's end.")
    if not found:
        raise InvalidInputError('The export has no "tables".')


def _insert(stage: sqlite3.Connection, table: str, row: dict[str, object]) -> None:
    columns = ", ".join(f'"{column}"' for column in row)
    stage.execute(f'INSERT INTO "{table}" ({columns}) VALUES ({", ".join("?" * len(row))})', [*row.values()])


def _row_shape(table: Table) -> type[dict[str, object]]:
    """A column that a row leaves out gets the schema's default, so only the key is required."""
    from pydantic import FiniteFloat
    from typing_extensions import NotRequired, TypedDict  # noqa: UP035 (pydantic needs them before 3.12)

    fields: dict[str, Any] = {}
    for column, kind in table.columns.items():
        shape: Any = {"TEXT": str, "INTEGER": int, "REAL": FiniteFloat}.get(kind, str | int | FiniteFloat)
        if read := _READERS.get((table.name, column), _zoned_time if _holds_time(table, column) else None):
            shape = Annotated[str, Checked(partial(_readable, read))]
        fields[column] = shape if column in table.key else NotRequired[shape | None]
    return TypedDict("Row", fields)  # type: ignore


def _readable(read: Callable[[str], object], text: str) -> str:
    try:
        read(text)
    except (OverflowError, OSError, RecursionError) as error:
        raise ValueError("it is out of range") from error
    return text


def _zoned_time(text: str) -> datetime:
    if (at := datetime.fromisoformat(text)).utcoffset() is None:
        raise ValueError("it has no time zone")
    return local(at)


def _holds_time(table: Table, column: str) -> bool:
    named = column in ("at", "valid_from", "valid_until") or column.endswith("_at")
    return named and all(link.column != column for link in table.links)
