"""Writing a bank to a file. It is read in one snapshot and written a row at a time."""

import errno
import json
import os
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import IO

from kairo.errors import InvalidInputError
from kairo.storage.disk import unwritable
from kairo.transfer.layout import FORMAT, exported_tables


def json_pieces(connection: sqlite3.Connection, user: str, now: datetime) -> Iterator[str]:
    """One row a line, so that the file can be searched and compared with ordinary tools."""
    version = connection.execute("PRAGMA user_version").fetchone()[0]
    head = {FORMAT: version, "exported_at": now.isoformat(timespec="seconds"), "user": user}
    yield (
        "{\n" + "".join(f"  {_json(key)}: {_json(value)},\n" for key, value in head.items()) + '  "tables": {'
    )
    for place, table in enumerate(exported_tables(connection)):
        yield f"{',' * bool(place)}\n    {_json(table.name)}: ["
        comma = ""
        for row in connection.execute(table.select):
            yield f"{comma}\n      {_json(dict(row))}"
            comma = ","
        yield "\n    ]" if comma else "]"
    yield "\n  }\n}\n"


def write(pieces: Iterable[str], target: str | os.PathLike[str] | IO[bytes]) -> None:
    """A file is replaced only once the new one is whole, and only its owner can read it."""
    encoded = (piece.encode() for piece in pieces)
    path = Path(target).expanduser() if isinstance(target, str | os.PathLike) else Path("The export")
    try:
        if not isinstance(target, str | os.PathLike):
            target.writelines(encoded)
            target.flush()
        elif path.is_dir():
            raise InvalidInputError(f"{path} is a folder. Name a file in it, such as {path / 'kairo.json'}.")
        elif path.exists() and not path.is_file():  # a pipe
            with path.open("wb") as file:
                file.writelines(encoded)
        else:
            _replace(path.resolve(), encoded)
    except OSError as error:
        if error.errno == errno.ENOENT:
            raise InvalidInputError(f"There is no folder {path.parent}.") from error
        raise unwritable(path, error) from error


def _replace(path: Path, pieces: Iterable[bytes]) -> None:
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name[:100]}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.writelines(pieces)
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
