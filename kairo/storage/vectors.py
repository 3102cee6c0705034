"""A bank's vector index: a copy of SQLite's vectors in Chroma, kept in step and rebuilt when in doubt."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from kairo.errors import KairoError, StorageError, VectorsUnavailableError
from kairo.storage import chroma
from kairo.storage.database import Database, json_list, new_id
from kairo.storage.locks import file_lock

log = logging.getLogger(__name__)

T = TypeVar("T")

# Under Chroma's limit of 5,461, and short enough that a search waiting for the lock is not held long.
BATCH = 2000
# A search adds this many vectors to Chroma first; past that it scans them in SQLite, which is quicker.
INLINE_BACKLOG = 200
# Loading Chroma takes a second or more. Up to this many vectors, a first search is quicker without it.
FIRST_SCAN = 100_000
# After a failure, searches go straight to keywords for this long.
RETRY_SECONDS = 5
# An index in use cannot be closed to make room, so their number is what bounds the open files.
_IN_USE = threading.BoundedSemaphore(3)


def unpack(blobs: Sequence[bytes]) -> NDArray[np.float32]:
    return np.frombuffer(b"".join(blobs), dtype="<f4").reshape(len(blobs), -1)


def _cause(error: BaseException) -> str:
    return " ".join(str(error).split())[:200]


class VectorIndex:
    """Every use holds a file lock, because two processes in one Chroma folder damage it silently.

    SQLite's `search_state` holds `collection` (the current generation), `place` (where it is),
    `indexed` (the last item copied to it), `files` (their state after the last write) and `writes`,
    which tells other processes to reopen.
    """

    def __init__(self, database: Database, folder: Path, url: str | None) -> None:
        self._db = database
        self._prefix = f"kairo-{folder.name}-"
        self._folder = chroma.Folder(folder / "vectors")
        self._place = chroma.Server(url, self._prefix) if url else self._folder
        self._thread_lock = threading.Lock()
        self._lock_file = folder / "vectors.lock"
        self._open: chroma.Collection | None = None
        self._seen: tuple[str, int] | None = None
        self._release_wanted = False
        self._cold = url is None
        self._outage = (0.0, "")  # until when, and why

    def nearest(self, vector: NDArray[np.float32], count: int) -> dict[int, float]:
        """The closest items and their cosine similarity. Some may have been removed since."""

        def search(collection: chroma.Collection) -> dict[int, float]:
            indexed = self._state()["indexed"]
            waiting = self._db.value(
                "SELECT count(*) FROM (SELECT 1 FROM search_vectors WHERE item > ? LIMIT ?)",
                *(indexed, INLINE_BACKLOG + 1),
            )
            if 0 < waiting <= INLINE_BACKLOG:
                self._copy_batch(collection)
            found = collection.nearest(vector, count)
            if waiting > INLINE_BACKLOG:
                found |= self._scan(vector, count, indexed)
            elif not found and self._copied():
                raise LookupError("it is empty")
            return found

        if self._cold and self._db.value("SELECT count(*) FROM search_items") <= FIRST_SCAN:
            self._cold = False
            with contextlib.suppress(ValueError):  # Another process has just changed the embedder.
                return self._scan(vector, count, 0)
        try:
            return self._use(search)
        except StorageError as error:
            if isinstance(error, VectorsUnavailableError):
                raise
            return self._scan(vector, count, 0)  # Not even the lock can be written.

    def backlog(self) -> int:
        """How many stored vectors Chroma does not have yet."""
        state = self._state()
        indexed = state.get("indexed", 0) if state.get("place") == self._place.name else 0
        return int(self._db.value("SELECT count(*) FROM search_vectors WHERE item > ?", indexed))

    def catch_up(self, batches: int | None = None) -> None:
        while batches != 0 and self._use(self._copy_batch):
            batches = batches and batches - 1

    def fault(self) -> str | None:
        """Why the next use will have to build the index again, if it will."""
        with self._locked():
            state = self._state()
            try:
                if "collection" in state and state["place"] == self._place.name:
                    self._reopen(state)
            except (KairoError, KeyboardInterrupt, SystemExit):
                raise
            except BaseException as error:
                self._close()
                return _cause(error)
        return None

    def discard(self) -> None:
        """Remove the index. The next use builds it again from SQLite."""
        with self._locked():
            self._abandon()
            # What a server that is down keeps now goes when the next generation is made.
            with contextlib.suppress(chroma.ServerDownError, LookupError, ValueError):
                self._place.drop()
            self._folder.erase()

    @contextlib.contextmanager
    def destroyed(self) -> Iterator[None]:
        """Remove the index without a word to SQLite, which may be damaged or have no room.

        Nobody builds it again meanwhile.
        """
        with self._locked():
            self._close()
            self._folder.erase()
            try:
                self._place.drop()
            except (chroma.ServerDownError, LookupError, ValueError) as error:
                log.warning("%s Its collections named %s* must be deleted there.", error, self._prefix)
            yield

    def release(self) -> None:
        """Close Chroma's files, now or when their present use ends. The next use opens them again."""
        self._release_wanted = True
        if self._thread_lock.acquire(blocking=False):
            try:
                self._close()
            finally:
                self._thread_lock.release()

    @contextlib.contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            with self._thread_lock, file_lock(self._lock_file):
                self._release_wanted = False
                yield
        finally:
            if self._release_wanted:
                self.release()

    def _use(self, action: Callable[[chroma.Collection], T]) -> T:
        with self._locked(), _IN_USE:
            self._cold = False
            until, reason = self._outage
            if time.monotonic() < until:
                raise VectorsUnavailableError(reason)
            try:
                return self._use_or_rebuild(action)
            except StorageError as error:
                self._close()
                self._outage = (time.monotonic() + RETRY_SECONDS, str(error))
                raise VectorsUnavailableError(str(error)) from error

    def _use_or_rebuild(self, action: Callable[[chroma.Collection], T], *, rebuilt: bool = False) -> T:
        try:
            return action(self._collection())
        except (KairoError, KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # A damaged index can make Chroma's Rust core panic.
            self._abandon()
            if rebuilt:
                hint = "the free disk space" if self._place is self._folder else "KAIRO_CHROMA_URL"
                raise StorageError(
                    f"The vector index cannot be built ({_cause(error)}). Check {hint}."
                ) from error
            log.info("Rebuilding the vector index: %s", error)
        return self._use_or_rebuild(action, rebuilt=True)

    def _abandon(self) -> None:
        self._close()
        self._db.run("DELETE FROM search_state WHERE key IN ('collection', 'indexed')")
        self._folder.drop()

    def _collection(self) -> chroma.Collection:
        state = self._state()
        if "collection" not in state or state["place"] != self._place.name:
            self._abandon()
            self._place.drop()
            name = self._prefix + new_id()
            self._open = self._place.open(name, create=True)
            self._set(collection=name, place=self._place.name, indexed=0, writes=0, files="")
            self._seen = (name, 0)
        elif self._open is None or self._seen != (state["collection"], state["writes"]):
            return self._reopen(state)
        return self._open

    def _reopen(self, state: dict[str, Any]) -> chroma.Collection:
        self._close()
        if self._place.stamp(state["collection"]) != state.get("files"):
            raise LookupError("its files have changed")
        self._open = self._place.open(state["collection"], create=False)
        if self._open.count() < self._copied():
            raise LookupError("it has lost vectors")
        self._seen = (state["collection"], state["writes"])
        return self._open

    def _copied(self) -> int:
        # Every item up to the last vector has one, and items are far quicker to count.
        return int(
            self._db.value(
                "SELECT count(*) FROM search_items"
                " WHERE id <= (SELECT value FROM search_state WHERE key = 'indexed')"
            )
        )

    def _copy_batch(self, collection: chroma.Collection) -> bool:
        state = self._state()
        rows = self._db.rows(
            "SELECT item, vector FROM search_vectors WHERE item > ? ORDER BY item LIMIT ?",
            state["indexed"],
            BATCH,
        )
        removed = self._db.column("SELECT item FROM search_removed LIMIT ?", BATCH)
        if not rows and not removed:
            return False
        # Counted before the write, so that other processes reopen even if this one dies during it.
        self._set(writes=state["writes"] + 1)
        self._seen = (state["collection"], state["writes"] + 1)
        if copied := [item for item in removed if item <= state["indexed"]]:
            collection.delete(copied)
        if rows:
            collection.upsert([row["item"] for row in rows], unpack([row["vector"] for row in rows]))
        with self._db.transaction():
            indexed = rows[-1]["item"] if rows else state["indexed"]
            self._set(indexed=indexed, files=self._place.stamp(state["collection"]))
            self._db.run(
                "DELETE FROM search_removed WHERE item IN (SELECT value FROM json_each(?))",
                json_list(removed),
            )
        return True

    def _scan(self, vector: NDArray[np.float32], count: int, after: int) -> dict[int, float]:
        best: list[tuple[float, int]] = []
        sql = "SELECT item, vector FROM search_vectors WHERE item > ? ORDER BY item LIMIT ?"
        while rows := self._db.rows(sql, after, BATCH):
            similarity = unpack([row["vector"] for row in rows]) @ vector
            best += [(float(similarity[i]), rows[i]["item"]) for i in np.argsort(-similarity)[:count]]
            after = rows[-1]["item"]
        return {item: similarity for similarity, item in sorted(best, reverse=True)[:count]}

    def _state(self) -> dict[str, Any]:
        return {row["key"]: row["value"] for row in self._db.rows("SELECT * FROM search_state")}

    def _set(self, **values: object) -> None:
        self._db.run_many("REPLACE INTO search_state VALUES (?, ?)", values.items())

    def _close(self) -> None:
        if self._open:
            self._open.close()
        self._open = self._seen = None
