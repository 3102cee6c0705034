"""Deleting files and folders. Windows refuses while any process, this one included, has them open."""

import shutil
import time
from pathlib import Path

from kairo.storage.disk import writing

# Chroma lets go of its file some milliseconds after close(). A virus scanner, or a process that tries
# a lock, also holds one for a moment only.
TRIES = 20
PAUSE_SECONDS = 0.05


def remove(path: Path) -> None:
    """A file or a whole folder. What is not there counts as removed."""
    with writing(path):
        for tries_left in reversed(range(TRIES)):
            try:
                if path.is_dir() and not path.is_symlink():
                    shutil.rmtree(path)
                elif path.exists() or path.is_symlink():
                    path.unlink()
                return
            except OSError:
                if not tries_left:
                    raise
                time.sleep(PAUSE_SECONDS)


def remove_all_but_locks(folder: Path) -> None:
    """For a folder whose locks the caller holds. They go with the folder, once they are released."""
    with writing(folder):
        for path in sorted(folder.iterdir()):
            if path.name.rpartition(".")[2] not in ("lock", "next"):
                remove(path)
