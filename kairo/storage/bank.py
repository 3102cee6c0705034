"""One user's folder, and the limit on how many are open at once."""

import json
import threading
import weakref
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from kairo.errors import KairoError, NotFoundError, StorageError
from kairo.inputs import shell_word
from kairo.storage.database import Database, json_list, new_id
from kairo.storage.disk import writing
from kairo.storage.jobs import JobQueue, Priority
from kairo.storage.migrations import migrate, remove_backups
from kairo.storage.owners import OWNER_FILE
from kairo.storage.removing import remove, remove_all_but_locks
from kairo.storage.snapshots import Restored, Snapshot, Snapshots
from kairo.storage.vectors import VectorIndex

DATABASE_NAME = "bank.sqlite3"
BACKUPS = "backups"  # beside the banks and not within them, so that it outlives a deleted folder
DIGEST = (
    "digest "  # begins a key of `search_state` that is made from words, and so goes with any that are erased
)
TIDY = "tidy/"  # begins the preferences that hold a tidy-up's preview and undo, which quote messages

# An open bank costs about 15 descriptors, and macOS allows a process 256.
MAX_OPEN = 6
_RECORDS = ("messages", "memories", "disputes", "cases", "projects", "files", "reminders")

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
        self.snapshots = Snapshots(self.db, "bank", folder.parent.with_name(BACKUPS) / folder.name)
        self._cache: dict[str, Any] = {}

    @classmethod
    def of(cls, folder: Path, owner: str, chroma_url: str | None) -> "Bank":
        """The handle alone. Nothing is read, so a damaged or a newer bank can be restored or erased too."""
        with _guard:
            bank = _known[folder, chroma_url] = _known.get((folder, chroma_url)) or cls(folder, chroma_url)
        bank.db.remedy = f"Run `kairo restore --user {shell_word(owner)}` to bring it back."
        return bank

    def open(self) -> None:
        self.require()
        migrate(self.db, "bank")
        # On a disk that cannot be written, the bank must still open.
        with suppress(StorageError):
            self.finish_scrub()

    def require(self) -> None:
        """For a user who is on the list, and so has not been erased."""
        if not self.db.path.exists():
            raise self.db.damaged("missing")

    @property
    def cache(self) -> dict[str, Any]:
        """Derived values, dropped when the bank is closed, and when any process restores it."""
        restored = self.db.value("SELECT value FROM search_state WHERE key = 'restored'")
        if self._cache.get("restored") != restored:
            self._cache = {"restored": restored}
        return self._cache

    def preference(self, key: str, default: Any = None) -> Any:
        value = self.db.value("SELECT value FROM preferences WHERE key = ?", key)
        return default if value is None else json.loads(value)

    def set_preference(self, key: str, value: Any) -> None:
        self.db.run("REPLACE INTO preferences VALUES (?, ?)", key, json.dumps(value, ensure_ascii=False))

    @property
    def off_record(self) -> bool:
        """A file and not a row, so that neither a restore nor an import changes it."""
        return (self.folder / "off-record").exists()

    def set_off_record(self, on: bool) -> None:
        with writing(mark := self.folder / "off-record"):
            mark.touch() if on else mark.unlink(missing_ok=True)

    def is_blank(self) -> bool:
        return not any(self.db.value(f"SELECT 1 FROM {table} LIMIT 1") for table in _RECORDS)

    def restore(self, source: Snapshot | None, now: datetime) -> Restored:
        def unindexed(copy: Database) -> None:
            copy.run("DELETE FROM search_state WHERE key IN ('collection', 'indexed')")
            copy.run("REPLACE INTO search_state VALUES ('restored', ?)", new_id())

        with writing(self.folder):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self.jobs.lease():
            return self.snapshots.restore(source, now, unindexed)

    def erase_in_snapshots(self, erase: Callable[["Bank"], object], *, spare: bool = False) -> list[Snapshot]:
        """`Snapshots.change`, in which `erase` is given each as a bank, and that is then scrubbed."""

        def scrubbed(path: Path) -> None:
            copy = Bank(path.parent, None)
            try:
                migrate(copy.db, "bank")
                erase(copy)
                copy.scrub()
            finally:
                copy.release()

        return self.snapshots.change(scrubbed, spare=spare)

    @contextmanager
    def erasing(self) -> Iterator[None]:
        """A transaction after which what it deleted leaves the disk, even if the process is killed."""
        with self.db.transaction():
            yield
            self.jobs.add("scrub", priority=Priority.LIVE)
        self.finish_scrub()

    @contextmanager
    def deleting(self, table: str, ids: Sequence[str]) -> Iterator[None]:
        """`erasing`, for rows that the snapshots lose too. No preview warns of it, so a damaged one stays."""

        def delete(copy: Bank) -> None:
            listed = "IN (SELECT value FROM json_each(?1))"
            with copy.db.transaction():
                copy.db.run("DELETE FROM preferences WHERE key GLOB ?", f"{TIDY}*")
                copy.db.run(f"DELETE FROM {table} WHERE id {listed}", json_list(ids))
                copy.db.run(
                    f"DELETE FROM search_items WHERE record {listed} OR conversation {listed}", json_list(ids)
                )

        with self.snapshots.locked():
            self.erase_in_snapshots(delete, spare=True)
            with self.erasing():
                yield

    def finish_scrub(self) -> None:
        if job := self.jobs.get("scrub"):
            self.scrub()
            self.db.run("DELETE FROM jobs WHERE id = ?", job.id)

    def scrub(self) -> None:
        """Leave no trace on disk of what has been deleted. Call it after the transaction."""
        self.db.run("INSERT INTO search_words (search_words) VALUES ('optimize')")
        self.db.run("DELETE FROM search_state WHERE key GLOB ?", f"{DIGEST}*")
        self._cache = {}
        # A file that another process holds must not keep the words in the others.
        with ExitStack() as then:
            then.callback(self.db.scrub)
            then.callback(remove_backups, self.db)
            self.vectors.discard()

    def release(self) -> None:
        with _guard:
            if _open.get(self.folder) is self:
                del _open[self.folder]
        self.vectors.release()
        self.db.release()
        self._cache = {}

    def erase(self) -> None:
        """The snapshots go last: one that is being taken is waited for, and no other can begin."""
        self.db.refuse_within_transaction("Erasing")
        with ExitStack() as locks:
            if self.folder.is_dir():
                locks.enter_context(self.jobs.lease())
                self._empty()
            # Under the lease, so that a restore that waits for it finds nothing to bring back.
            self.snapshots.destroy()
        remove(self.folder)

    def _empty(self) -> None:
        with self.vectors.destroyed(), self.db.closed():
            self.release()
            # First the files whose absence stops other processes, so that they add nothing to the folder.
            remove(self.folder / OWNER_FILE)
            remove(self.db.path)
            remove_all_but_locks(self.folder)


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

    def _missing(self) -> KairoError:
        if (self._bank.folder / OWNER_FILE).exists():
            return super()._missing()
        return NotFoundError("This user has been erased.")

    def _give_back(self, connection: Any) -> None:
        super()._give_back(connection)
        with _guard:
            _open[self._bank.folder] = self._bank
            _open.move_to_end(self._bank.folder)
            surplus = list(_open.values())[:-MAX_OPEN]
        for bank in surplus:
            bank.release()
