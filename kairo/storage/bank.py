"""One user's folder, and the limit on how many are open at once."""

import json
import shutil
import threading
import weakref
from collections import OrderedDict
from pathlib import Path
from typing import Any

from kairo.storage.database import Database, unwritable
from kairo.storage.jobs import JobQueue
from kairo.storage.migrations import migrate, remove_backups
from kairo.storage.vectors import VectorIndex

DATABASE_NAME = "bank.sqlite3"

# An open bank costs about 15 descriptors, and macOS allows a process 256.
MAX_OPEN = 6

_guard = threading.RLock()
_open: "OrderedDict[Path, Bank]" = OrderedDict()
# One object per folder: two Chroma clients in one process share a state that neither could reopen.
_known: "weakref.WeakValueDictionary[tuple[Path, str | None], Bank]" = weakref.WeakValueDictionary()


class Bank:
    """A handle stays valid for good: a bank that has been closed to make room opens again on use."""

    def __init__(self, folder: Path, chroma_url: str | None) -> None:
        self.folder = folder
        self.db: Database = _BankDatabase(self)
        self.jobs = JobQueue(self.db, folder / "jobs.lock")
        self.vectors = VectorIndex(self.db, folder, chroma_url)
        self.cache: dict[str, Any] = {}  # Derived values, dropped when the bank is closed.

    @classmethod
    def open(cls, folder: Path, chroma_url: str | None = None) -> "Bank":
        bank = cls._handle(folder, chroma_url)
        try:
            folder.mkdir(mode=0o700, exist_ok=True)
            migrate(bank.db, "bank")
        except OSError as error:
            raise unwritable(folder, error) from error
        return bank

    @classmethod
    def erase(cls, folder: Path, chroma_url: str | None = None) -> None:
        """Remove a bank without reading it, so that a damaged or a newer one can be erased too."""
        bank = cls._handle(folder, chroma_url)
        if folder.is_dir():
            with bank.jobs.lease():
                bank.destroy()

    @classmethod
    def _handle(cls, folder: Path, chroma_url: str | None) -> "Bank":
        with _guard:
            bank = _known[folder, chroma_url] = _known.get((folder, chroma_url)) or cls(folder, chroma_url)
        return bank

    def preference(self, key: str, default: Any = None) -> Any:
        value = self.db.value("SELECT value FROM preferences WHERE key = ?", key)
        return default if value is None else json.loads(value)

    def set_preference(self, key: str, value: Any) -> None:
        self.db.run("REPLACE INTO preferences VALUES (?, ?)", key, json.dumps(value, ensure_ascii=False))

    def scrub(self) -> None:
        """Leave no trace on disk of what has been deleted. Call it after the transaction."""
        self.db.run("INSERT INTO search_words (search_words) VALUES ('optimize')")
        self.vectors.discard()
        self.cache.clear()
        remove_backups(self.db)
        self.db.scrub()

    def release(self) -> None:
        with _guard:
            if _open.get(self.folder) is self:
                del _open[self.folder]
        self.vectors.release()
        self.db.release()
        self.cache.clear()

    def destroy(self) -> None:
        self.vectors.destroy()
        self.release()
        # First the file whose absence stops other processes, so that they add nothing to the folder.
        self.db.path.unlink(missing_ok=True)
        shutil.rmtree(self.folder, ignore_errors=True)
        if self.folder.exists():
            shutil.rmtree(self.folder)


def last_written(folder: Path) -> tuple[int, ...]:
    """Changes whenever any process writes to the bank. Reading it opens nothing."""
    stamps = []
    for name in (DATABASE_NAME, f"{DATABASE_NAME}-wal"):
        try:
            status = (folder / name).stat()
        except FileNotFoundError:
            continue
        if status.st_size:
            stamps += [status.st_mtime_ns, status.st_size]
    return tuple(stamps)


class _BankDatabase(Database):
    def __init__(self, bank: Bank) -> None:
        super().__init__(bank.folder / DATABASE_NAME)
        self._bank = bank

    def _give_back(self, connection: Any) -> None:
        super()._give_back(connection)
        with _guard:
            _open[self._bank.folder] = self._bank
            _open.move_to_end(self._bank.folder)
            surplus = list(_open.values())[:-MAX_OPEN]
        for bank in surplus:
            bank.release()
