"""One SQLite file, shared safely by threads and processes."""

import errno
import json
import os
import secrets
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from kairo.errors import NotFoundError, StorageError

BUSY_SECONDS = 60
IDLE_CONNECTIONS = 2
# A writer that waits looks again every 25 ms at first, and every 100 ms later. A long write rests
# for a third of each turn, up to this long, so that the waiting one gets in.
TURN_SECONDS = 0.1
MAX_REST_SECONDS = 0.12

DISK_FULL = "The disk is full, so this was not saved. Free some space and try again."


def new_id() -> str:
    """Random, so that records from two banks can be merged."""
    return secrets.token_hex(6)


def json_list(values: Iterable[object]) -> str:
    """One parameter for `IN (SELECT value FROM json_each(?))`, which has no limit on its length."""
    return json.dumps(list(values))


def unwritable(path: Path, error: OSError) -> StorageError:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return StorageError(DISK_FULL)
    return StorageError(f"{path} cannot be written: {error.strerror}.")


@contextmanager
def scratch_database() -> Iterator[sqlite3.Connection]:
    """A database that spills to a file with no name, so that not even a crash leaves a copy behind."""
    try:
        with closing(sqlite3.connect("", isolation_level=None)) as connection:
            connection.row_factory = sqlite3.Row
            connection.execute("PRAGMA journal_mode=OFF")
            yield connection
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            raise StorageError(DISK_FULL) from error
        raise


class Database:
    """Every call joins the calling thread's open transaction, if it has one."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = str(path)
        self._idle: list[sqlite3.Connection] = []
        self._guard = threading.Lock()
        self._local = threading.local()

    def rows(self, sql: str, *parameters: Any) -> list[sqlite3.Row]:
        with self.connection() as connection:
            return connection.execute(sql, parameters).fetchall()

    def row(self, sql: str, *parameters: Any) -> sqlite3.Row | None:
        return next(iter(self.rows(sql, *parameters)), None)

    def value(self, sql: str, *parameters: Any) -> Any:
        row = self.row(sql, *parameters)
        return None if row is None else row[0]

    def column(self, sql: str, *parameters: Any) -> list[Any]:
        return [row[0] for row in self.rows(sql, *parameters)]

    def run(self, sql: str, *parameters: Any) -> sqlite3.Cursor:
        with self.connection() as connection:
            return connection.execute(sql, parameters)

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        with self.transaction() as connection:
            connection.executemany(sql, rows)

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        held = getattr(self._local, "connection", None)
        if held is not None:
            yield held
            return
        # An open connection would go on using the file after another process has erased it.
        if not os.access(self._file, os.F_OK) and not self.path.exists():
            self.release()
            raise NotFoundError("This user has been erased.")
        try:
            with self._guard:
                connection = self._idle.pop() if self._idle else None
            self._local.connection = connection = connection or self._connect()
            try:
                yield connection
            finally:
                self._local.connection = None
                self._give_back(connection)
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except sqlite3.DatabaseError as error:
            raise self._explain(error) from error

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All or nothing. An inner transaction is part of the outer one."""
        with self.connection() as connection:
            if connection.in_transaction:
                yield connection
                return
            connection.execute("BEGIN IMMEDIATE")
            try:
                yield connection
                connection.commit()
            except BaseException:
                connection.rollback()
                raise

    @contextmanager
    def long_write(self, turn: float = TURN_SECONDS) -> Iterator[Callable[[], None]]:
        """A transaction that lets other writers in. Call what it yields wherever a commit does no harm."""
        with self.connection() as connection:
            nested = connection.in_transaction
            with self.transaction():
                began = time.monotonic()

                def give_way() -> None:
                    nonlocal began
                    if not nested and time.monotonic() - began >= turn:
                        connection.commit()
                        time.sleep(min(turn / 3, MAX_REST_SECONDS))
                        connection.execute("BEGIN IMMEDIATE")
                        began = time.monotonic()

                yield give_way

    @contextmanager
    def snapshot(self) -> Iterator[sqlite3.Connection]:
        """Reads that all see one moment, and hold up no writer."""
        with self.connection() as connection:
            if connection.in_transaction:
                yield connection
                return
            connection.execute("BEGIN")
            try:
                yield connection
            finally:
                connection.rollback()

    def scrub(self) -> None:
        """Leave no copy of deleted rows in the file or its write-ahead log. Call it outside a transaction."""
        # A row that moved to another page leaves its old bytes behind, where secure_delete does not reach.
        self.run("VACUUM")
        deadline = time.monotonic() + BUSY_SECONDS
        # A reader makes the checkpoint report "busy" in its first column instead of raising.
        while self.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            if time.monotonic() > deadline:
                raise StorageError(
                    "Deleted, but another KAIRO process is still reading, "
                    "so a copy stays on disk until it stops."
                )
            time.sleep(0.05)

    def release(self) -> None:
        """Close idle connections. The next call opens one again."""
        with self._guard:
            idle, self._idle = self._idle, []
        for connection in idle:
            connection.close()

    def _connect(self) -> sqlite3.Connection:
        # mode=rw: a handle that outlives its erased user must not create the file again.
        connection = sqlite3.connect(
            f"{self.path.as_uri()}?mode=rw",
            uri=True,
            timeout=BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        connection.row_factory = sqlite3.Row
        try:
            for pragma in ("foreign_keys=ON", "secure_delete=ON", "synchronous=FULL", "temp_store=MEMORY"):
                connection.execute(f"PRAGMA {pragma}")
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def _give_back(self, connection: sqlite3.Connection) -> None:
        with self._guard:
            if len(self._idle) < IDLE_CONNECTIONS:
                self._idle.append(connection)
                return
        connection.close()

    def _explain(self, error: sqlite3.DatabaseError) -> Exception:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if not self.path.exists():
            return NotFoundError("This user has been erased.")
        if code == sqlite3.SQLITE_FULL:
            return StorageError(DISK_FULL)
        if code == sqlite3.SQLITE_IOERR:
            return StorageError(f"{self.path} could not be written. The disk may be full or failing.")
        if code == sqlite3.SQLITE_BUSY:
            return StorageError("Another KAIRO process is busy with this user's data. Try again shortly.")
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return StorageError(f"{self.path} is damaged. Restore it from a backup or an export.")
        return StorageError(f"{self.path} cannot be used: {error}.")
