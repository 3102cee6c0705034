"""One SQLite file, shared safely by threads and processes."""

import json
import os
import secrets
import shutil
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Self

from kairo.errors import DamagedError, InvalidInputError, KairoError, StorageError
from kairo.storage.disk import DISK_FULL, size_of, writing

BUSY_SECONDS = 60
IDLE_CONNECTIONS = 2
# A thread that reads for longer than this may be waiting for a lock of the one that closes the file.
CLOSE_SECONDS = 5
# A writer that waits looks again every 25 ms at first, and every 100 ms later. A long write rests
# for a third of each turn, up to this long, so that the waiting one gets in.
TURN_SECONDS = 0.1
MAX_REST_SECONDS = 0.12

# With less room than this, SQLite cannot even make the files through which it shares a database.
NO_ROOM_BYTES = 100_000
_UNWRITABLE = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL)


def new_id() -> str:
    """Random, so that records from two banks can be merged."""
    return secrets.token_hex(6)


def json_list(values: Iterable[object]) -> str:
    """One parameter for `IN (SELECT value FROM json_each(?))`, which has no limit on its length."""
    return json.dumps(list(values))


def uri_of(path: Path) -> str:
    """SQLite refuses a host, so that of a Windows share goes into the path."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


@contextmanager
def blank_database(path: Path) -> Iterator["Database"]:
    """A new file without tables, open to its owner alone."""
    with writing(path):
        path.unlink(missing_ok=True)
        path.touch(mode=0o600)
    try:
        with closing(sqlite3.connect(path, isolation_level=None)) as connection:
            connection.execute("PRAGMA user_version=0")  # writes the first page
    except sqlite3.OperationalError as error:
        raise StorageError(DISK_FULL) from error
    with Database(path) as database:
        yield database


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


class _Connection(sqlite3.Connection):
    inode: int | None = None  # of its file; None for a connection that must not be used again


class Database:
    """Every call joins the calling thread's open transaction, if it has one."""

    def __init__(self, path: Path, remedy: str = "") -> None:
        """`remedy` is the sentence that tells how to recover the file."""
        self.path = path
        self.log = path.with_name(f"{path.name}-wal")
        self.remedy = remedy
        self._idle: list[_Connection] = []
        self._guard = threading.Lock()
        self._local = threading.local()
        self._gate = threading.Condition()
        self._in_use = 0
        self._closers = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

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
        try:
            with self._counted():
                self._local.connection = connection = self._take(self._status().st_ino)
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

    def refuse_within_transaction(self, what: str) -> None:
        if (held := getattr(self._local, "connection", None)) and held.in_transaction:
            raise InvalidInputError(f"{what} cannot be part of `all_or_none`, since it cannot be taken back.")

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

    def check(self, *, thorough: bool = False) -> None:
        """Raise DamagedError unless the file is whole. Only a `thorough` check reads all of it."""
        if not self.value("PRAGMA user_version"):
            raise self.damaged("empty")
        # SQLite misses a cut within the last page. While there is a log, that may hold the page.
        if self._status().st_size % self.value("PRAGMA page_size") and not size_of(self.log):
            raise self.damaged("cut short")
        if thorough and self.value("PRAGMA quick_check(1)") != "ok":
            raise self.damaged()

    def damaged(self, how: str = "damaged") -> DamagedError:
        self.release()
        return DamagedError(f"{self.path} is {how}. {self.remedy}".strip())

    def last_written(self) -> float:
        return max(file.stat().st_mtime for file in (self.path, self.log) if size_of(file))

    def copy_to(self, target: "Database") -> None:
        """Replace all that `target` holds, in one transaction, through SQLite's backup interface."""
        with self.connection() as source, target.connection() as connection:
            source.backup(connection)

    def release(self) -> None:
        """Close idle connections. The next call opens one again."""
        with self._guard:
            idle, self._idle = self._idle, []
        for connection in idle:
            connection.close()

    @contextmanager
    def closed(self) -> Iterator[None]:
        """For deleting or moving the file: other threads finish with it first, and then wait."""
        with self._gate:
            self._closers += 1
        try:
            with self._gate:
                self._gate.wait_for(lambda: not self._in_use, CLOSE_SECONDS)
            self.release()
            yield
        finally:
            with self._gate:
                self._closers -= 1
                self._gate.notify_all()

    @contextmanager
    def _counted(self) -> Iterator[None]:
        with self._gate:
            self._gate.wait_for(lambda: not self._closers)
            self._in_use += 1
        try:
            yield
        finally:
            with self._gate:
                self._in_use -= 1
                self._gate.notify_all()

    def _status(self) -> os.stat_result:
        """An open connection would go on using a file that has been erased, emptied or replaced."""
        try:
            status = self.path.stat()
        except (FileNotFoundError, NotADirectoryError):
            self.release()
            raise self._missing() from None
        except OSError as error:
            raise StorageError(f"{self.path} cannot be read: {error.strerror}.") from error
        # SQLite would take it for a new database, and delete its log.
        if not status.st_size:
            raise self.damaged("empty")
        return status

    def _missing(self) -> KairoError:
        return self.damaged("missing")

    def _take(self, inode: int) -> _Connection:
        with self._guard:
            connection = self._idle.pop() if self._idle else None
        if connection and connection.inode == inode:
            return connection
        if connection:
            connection.close()
            self.release()
        try:
            # mode=rw: a handle that outlives its erased user must not create the file again.
            connection = self._connect("mode=rw")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF not in _UNWRITABLE:
                raise
            # On a full or read-only disk, read without the shared files. The next call tries them again.
            return self._connect("mode=ro&readonly_shm=1" if size_of(self.log) else "mode=ro&immutable=1")
        connection.inode = inode
        return connection

    def _connect(self, how: str) -> _Connection:
        connection = sqlite3.connect(
            f"{uri_of(self.path)}?{how}",
            uri=True,
            factory=_Connection,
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

    def _give_back(self, connection: _Connection) -> None:
        with self._guard:
            if connection.inode is not None and len(self._idle) < IDLE_CONNECTIONS:
                self._idle.append(connection)
                return
        connection.close()

    def _explain(self, error: sqlite3.DatabaseError) -> Exception:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if not self.path.exists():
            return self._missing()
        if code == sqlite3.SQLITE_FULL or (
            code in _UNWRITABLE and shutil.disk_usage(self.path.parent).free < NO_ROOM_BYTES
        ):
            return StorageError(DISK_FULL)
        if code == sqlite3.SQLITE_READONLY:
            return StorageError(f"{self.path} could not be written. The disk may be full or read-only.")
        if code == sqlite3.SQLITE_IOERR:
            return StorageError(f"{self.path} could not be written. The disk may be full or failing.")
        if code == sqlite3.SQLITE_BUSY:
            return StorageError("Another KAIRO process is busy with this user's data. Try again shortly.")
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return self.damaged()
        return StorageError(f"{self.path} cannot be used: {error}.")
