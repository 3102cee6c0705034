import errno
import os
import time
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest

DESCRIPTORS = Path("/proc/self/fd")


class Windows:
    """Refuses to delete, rename or replace what is open, or a folder with an open file in it."""

    def __init__(self, root):
        self.root = root
        self.held_by_others = set()
        self.own_faults = []
        self._worth_waiting = False

    def sleep(self, seconds):
        time.sleep(seconds if self._worth_waiting else 0)

    def guard(self, call):
        def guarded(*paths, **options):
            for path in paths:
                self._check(path, options.get("dir_fd"))
            return call(*paths, **options)

        return guarded

    def _check(self, path, dir_fd):
        path = (Path.cwd() if dir_fd is None else (DESCRIPTORS / str(dir_fd)).readlink()) / path
        if not path.is_relative_to(self.root):
            return
        ours = [file for file in _open_files() if file.is_relative_to(path)]
        # Chroma closes its file in a thread of its own, so there trying again is the only way.
        self.own_faults += [file for file in ours if file.name != "chroma.sqlite3"]
        self._worth_waiting = bool(ours)
        if ours or any(file.is_relative_to(path) for file in self.held_by_others):
            error = PermissionError(errno.EACCES, "The process cannot access the file", str(path))
            error.winerror = 32
            raise error


def _open_files():
    for descriptor in DESCRIPTORS.iterdir():
        # On Windows rmtree holds no folder open.
        with suppress(OSError):
            if descriptor.is_file():
                yield descriptor.readlink()


@pytest.fixture
def windows(home, monkeypatch):
    """A test also fails on a refusal of this process's own making that the code has swallowed."""
    if not DESCRIPTORS.is_dir():
        pytest.skip("open files are read from /proc")
    system = Windows(home)
    for name in ("unlink", "remove", "rmdir", "rename", "replace"):
        monkeypatch.setattr(os, name, system.guard(getattr(os, name)))
    monkeypatch.setattr("kairo.storage.removing.time", SimpleNamespace(sleep=system.sleep))
    yield system
    assert system.own_faults == []
