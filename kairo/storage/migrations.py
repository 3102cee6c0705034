"""Schema versions. Version N of a schema is the SQL files in schema/<name>_N/; a released one never changes."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from filelock import FileLock

from kairo.errors import StorageError
from kairo.storage.database import Database

SCHEMAS = Path(__file__).parent / "schema"


def latest_version(schema: str) -> int:
    return len(list(SCHEMAS.glob(f"{schema}_*")))


def migrate(database: Database, schema: str) -> None:
    """Create the database or bring it up to date, in one transaction and after a backup."""
    latest = latest_version(schema)
    if database.path.exists() and _checked_version(database, latest) == latest:
        return
    with FileLock(database.path.with_suffix(".lock")):
        database.path.touch(mode=0o600)
        version = _checked_version(database, latest)
        if version == latest:
            return
        if version:
            _back_up(database, version)
        database.value("PRAGMA journal_mode=WAL")
        with database.transaction() as connection:
            for step in range(version + 1, latest + 1):
                for statement in _statements(SCHEMAS / f"{schema}_{step}"):
                    connection.execute(statement)
            connection.execute(f"PRAGMA user_version={latest}")


def remove_backups(database: Database) -> None:
    """Backups hold everything, so whatever erases must call this too."""
    for backup in database.path.parent.glob(f"{database.path.stem}.backup-*"):
        backup.unlink(missing_ok=True)


def _checked_version(database: Database, latest: int) -> int:
    version = int(database.value("PRAGMA user_version"))
    if version > latest:
        database.release()
        raise StorageError(
            f"{database.path} was written by a newer KAIRO (format {version}; this one reads up to {latest}). "
            "Upgrade KAIRO to open it."
        )
    return version


def _back_up(database: Database, version: int) -> None:
    path = database.path.with_suffix(f".backup-{version}")
    path.touch(mode=0o600)
    with database.connection() as connection, closing(sqlite3.connect(path)) as backup:
        connection.backup(backup)


def _statements(folder: Path) -> Iterator[str]:
    # executescript() would commit the open transaction.
    for file in sorted(folder.glob("*.sql")):
        statement = ""
        for line in file.read_text(encoding="utf-8").splitlines(keepends=True):
            statement += line
            if sqlite3.complete_statement(statement):
                yield statement
                statement = ""
