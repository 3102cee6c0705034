"""Schema versions. Version N is the SQL files in schema/<name>_N/; a released one never changes."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

from kairo.errors import StorageError
from kairo.storage.database import Database, blank_database
from kairo.storage.disk import writing
from kairo.storage.locks import file_lock
from kairo.storage.removing import remove

SCHEMAS = Path(__file__).parent / "schema"


def latest_version(schema: str) -> int:
    return len(list(SCHEMAS.glob(f"{schema}_*")))


def create(path: Path, schema: str) -> None:
    """Made under another name first, so that a database that is empty has always been damaged."""
    draft = path.with_suffix(".new")
    with blank_database(draft) as database:
        _upgrade(database, schema, 0, latest_version(schema))
        database.value("PRAGMA journal_mode=WAL")
    with writing(path):
        draft.replace(path)


def migrate(database: Database, schema: str) -> None:
    """Bring the database up to date, in one transaction and after a backup."""
    latest = latest_version(schema)
    if checked_version(database, schema) == latest:
        return
    with file_lock(database.path.with_suffix(".lock")):
        version = checked_version(database, schema)
        if version == latest:
            return
        _back_up(database, version)
        try:
            _upgrade(database, schema, version, latest)
        except (sqlite3.IntegrityError, StorageError) as error:
            remove_backups(database, version)
            raise StorageError(
                f"Upgrading from format {version} to {latest} failed, and nothing was changed: {error}"
            ) from error


def apply_versions(connection: sqlite3.Connection, schema: str, have: int, want: int) -> None:
    """Take a database from one version to another, with foreign keys off."""
    for step in range(have + 1, want + 1):
        for statement in _statements(SCHEMAS / f"{schema}_{step}"):
            connection.execute(statement)
    connection.execute(f"PRAGMA user_version={want}")


def remove_backups(database: Database, version: int | None = None) -> None:
    """Backups hold everything, so whatever erases must call this too."""
    for backup in database.path.parent.glob(f"{database.path.stem}.backup-{version or ''}*"):
        remove(backup)


def checked_version(database: Database, schema: str) -> int:
    """The format of a file that is whole, and that this KAIRO can read."""
    database.check()
    version, latest = int(database.value("PRAGMA user_version")), latest_version(schema)
    if version > latest:
        database.release()
        raise StorageError(
            f"{database.path} was written by a newer KAIRO "
            f"(format {version}; this one reads up to {latest}). Upgrade KAIRO to open it."
        )
    return version


def _upgrade(database: Database, schema: str, version: int, latest: int) -> None:
    with database.connection() as connection:
        # Changing a column means dropping its table, which would otherwise cascade to every child row.
        connection.execute("PRAGMA foreign_keys=OFF")
        try:
            with database.transaction():
                apply_versions(connection, schema, version, latest)
                if orphan := connection.execute("PRAGMA foreign_key_check").fetchone():
                    raise StorageError(f"A row of {orphan[0]} would lose its row in {orphan[2]}.")
        finally:
            connection.execute("PRAGMA foreign_keys=ON")


def _back_up(database: Database, version: int) -> None:
    """Written under another name first, so that a file with a backup's name is a whole one."""
    draft = database.path.with_suffix(f".backup-{version}-draft")
    try:
        with blank_database(draft) as backup:
            database.copy_to(backup)
        with writing(draft):
            draft.replace(database.path.with_suffix(f".backup-{version}"))
    finally:
        draft.unlink(missing_ok=True)


def _statements(folder: Path) -> Iterator[str]:
    # executescript() would commit the open transaction.
    for file in sorted(folder.glob("*.sql")):
        statement = ""
        for line in file.read_text(encoding="utf-8").splitlines(keepends=True):
            statement += line
            if sqlite3.complete_statement(statement):
                yield statement
                statement = ""
