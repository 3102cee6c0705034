"""Files on the disk, and a plain error when it refuses a write."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kairo.errors import StorageError

DISK_FULL = "The disk is full, so this was not saved. Free some space and try again."
# Windows' error numbers. It answers "access denied" too when a folder is renamed with an open file in it.
_HELD = {5: "read-only or in use", 32: "in use", 33: "in use"}


def unwritable(path: Path, error: OSError) -> StorageError:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return StorageError(DISK_FULL)
    if held := _HELD.get(getattr(error, "winerror", 0)):
        return StorageError(
            f"{path} is {held} by another program, such as a second KAIRO. Close that and try again."
        )
    return StorageError(f"{path} cannot be written: {error.strerror}.")


def size_of(path: Path) -> int:
    """0 for a file that is not there."""
    try:
        return path.stat().st_size
    except (FileNotFoundError, NotADirectoryError):
        return 0


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Name the cause when the system refuses a write."""
    try:
        yield
    except OSError as error:
        raise unwritable(path, error) from error
