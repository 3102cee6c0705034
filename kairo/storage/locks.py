"""Locks between processes. The operating system frees one the moment its holder dies."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from kairo.errors import NotFoundError
from kairo.storage.disk import unwritable

POLL_SECONDS = 0.01


@contextmanager
def file_lock(path: Path, *, wait: bool = True) -> Iterator[bool]:
    """Yields False when another has the lock and `wait` is off. It is not reentrant."""
    lock = FileLock(path)
    held = False
    while not held:
        # Each try would create the folder, and an erased user's must stay gone.
        if not path.parent.is_dir():
            raise NotFoundError("This user has been erased.")
        try:
            held = bool(lock.acquire(blocking=False))
        except Timeout:
            if not wait:
                break
            time.sleep(POLL_SECONDS)
        except OSError as error:
            raise unwritable(path, error) from error
    try:
        yield held
    finally:
        lock.release()
