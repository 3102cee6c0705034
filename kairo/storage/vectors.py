"""A bank's vector index: a copy of SQLite's vectors in Chroma, kept in step and rebuilt when in doubt."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from kairo.errors import KairoError, VectorsUnavailableError
from kairo.storage import chroma
from kairo.storage.database import Database, json_list, new_id

log = logging.getLogger(__name__)

T = TypeVar("T")

# Under Chroma's limit of 5,461, and short enough that a search waiting for the lock is not held long.
BATCH = 2000
# A search adds this many vectors to Chroma first; past that it scans them in SQLite, which is quicker.
INLINE_BACKLOG = 200
SERVER_RETRY_SECONDS = 5


def unpack(blobs: Sequence[bytes]) -> NDArray[np.float32]:
    return np.frombuffer(b"".join(blobs), dtype="<f4").reshape(len(blobs), -1)


class VectorIndex:
    """Every use holds a file lock, because two processes in one Chroma folder damage it silently.

    SQLite's `search_state` holds `collection` (the current generation), `place` (where it is),
    `indexed` (the last item copied to it) and `writes`, which tells other processes to reopen.
    """

    def __init__(self, database: Database, folder: Path, url: str | None) -> None:
        self._db = database
        self._folder = folder / "vectors"
        self._prefix = f"kairo-{folder.name}-"
        self._url = url
        self._thread_lock = threading.RLock()
        self._file_lock = FileLock(folder / "vectors.lock")
        self._open: chroma.Collection | None = None
        self._seen: tuple[str, int] | None = None
        self._down_until = 0.0

    def nearest(self, vector: NDArray[np.float32], count: int) -> dict[int, float]:
        """The closest items and their cosine similarity. Some may have been removed since."""

        def search(collection: chroma.Collection) -> dict[int, float]:
            backlog = self.backlog()
            if 0 < backlog <= INLINE_BACKLOG:
                self._copy_batch(collection)
            found = collection.nearest(vector, count)
            if backlog > INLINE_BACKLOG:
                found |= self._scan(vector, count)
            elif not found and self._db.value("SELECT 1 FROM search_vectors LIMIT 1"):
                raise LookupError("the index is empty")
            return found

        return self._use(search)

    def backlog(self) -> int:
        """How many stored vectors Chroma does not have yet."""
        indexed = self._state().get("indexed", 0)
        return int(self._db.value("SELECT count(*) FROM search_vectors WHERE item > ?", indexed))

    def catch_up(self, batches: int | None = None) -> None:
        while batches != 0 and self._use(self._copy_batch):
            batches = batches and batches - 1

    def discard(self) -> None:
        """Remove the index from disk. The next use builds it again from SQLite."""
        with self._locked():
            self._close()
            self._db.run("DELETE FROM search_state WHERE key IN ('collection', 'indexed')")
            chroma.drop(self._folder, None, self._prefix)
            if self._url and chroma.is_reachable(self._url):
                # What a server that is down keeps now goes when the next generation is made.
                with contextlib.suppress(Exception):
                    chroma.drop(self._folder, self._url, self._prefix)

    def release(self) -> None:
        """Close Chroma's files unless they are in use. The next use opens them again."""
        if self._thread_lock.acquire(blocking=False):
            try:
                self._close()
            finally:
                self._thread_lock.release()

    @contextlib.contextmanager
    def _locked(self) -> Iterator[None]:
        self._state()  # Fails for an erased user, before the lock could create their folder again.
        with self._thread_lock, self._file_lock:
            yield

    def _use(self, action: Callable[[chroma.Collection], T]) -> T:
        with self._locked():
            for rebuilt in (False, True):
                self._require_server(probe=self._open is None)
                try:
                    return action(self._collection())
                except (KairoError, KeyboardInterrupt, SystemExit):
                    raise
                except BaseException as error:  # A damaged index can make Chroma's Rust core panic.
                    self._close()
                    self._require_server(probe=True)
                    if rebuilt:
                        raise VectorsUnavailableError(
                            f"The vector index cannot be built ({error}). Check the free disk space."
                        ) from error
                    log.warning("Rebuilding the vector index: %s", error)
                    self.discard()
        raise AssertionError("unreachable")

    def _require_server(self, *, probe: bool) -> None:
        if not self._url:
            return
        if probe and time.monotonic() >= self._down_until and not chroma.is_reachable(self._url):
            self._down_until = time.monotonic() + SERVER_RETRY_SECONDS
        if time.monotonic() < self._down_until:
            raise VectorsUnavailableError(f"The Chroma server at {self._url} does not answer.")

    def _collection(self) -> chroma.Collection:
        state = self._state()
        place = self._url or "local"
        if "collection" not in state or state["place"] != place:
            self._close()
            name = self._prefix + new_id()
            chroma.drop(self._folder, self._url, self._prefix)
            self._open = chroma.Collection(self._folder, self._url, name, create=True)
            self._set(collection=name, place=place, indexed=0, writes=0)
            self._seen = (name, 0)
        elif self._open is None or self._seen != (state["collection"], state["writes"]):
            self._close()
            self._open = chroma.Collection(self._folder, self._url, state["collection"], create=False)
            self._seen = (state["collection"], state["writes"])
        return self._open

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
        collection.delete([item for item in removed if item <= state["indexed"]])
        if rows:
            collection.upsert([row["item"] for row in rows], unpack([row["vector"] for row in rows]))
        with self._db.transaction():
            self._set(indexed=rows[-1]["item"] if rows else state["indexed"])
            self._db.run(
                "DELETE FROM search_removed WHERE item IN (SELECT value FROM json_each(?))",
                json_list(removed),
            )
        return True

    def _scan(self, vector: NDArray[np.float32], count: int) -> dict[int, float]:
        best: list[tuple[float, int]] = []
        after = self._state()["indexed"]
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
