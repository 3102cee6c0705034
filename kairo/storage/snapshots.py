"""Earlier copies of one database: a few rotating snapshots, and the files that a restore has set aside.

Each is a folder, named for its time, that was filled under another name: one that is listed was written whole.
"""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from kairo.errors import DamagedError, NotFoundError
from kairo.storage.database import Database, blank_database
from kairo.storage.disk import size_of, writing
from kairo.storage.locks import file_lock
from kairo.storage.migrations import create, migrate
from kairo.storage.removing import remove, remove_all_but_locks

# Each one adds the bank's size to the disk, and as much time again to forgetting.
KEPT = 3
EVERY = timedelta(days=1)

_STAMP = "%Y%m%d-%H%M%S"
_SET_ASIDE = "-set-aside"


@dataclass(frozen=True)
class Snapshot:
    id: str
    at: datetime
    path: Path
    size: int
    set_aside: bool  # what was there before a restore; it is never rotated out

    def is_whole(self, *, thorough: bool = False) -> bool:
        # Opening a damaged file could change it, and an expert may yet want it as it was.
        if (self.path.parent / "damaged").exists():
            return False
        try:
            with Database(self.path) as database:
                database.check(thorough=thorough)
        except DamagedError:
            return False
        return True


@dataclass(frozen=True)
class Restored:
    source: Snapshot | None  # None when it was made anew
    set_aside: Snapshot | None  # None when there was no file


class Snapshots:
    def __init__(self, database: Database, schema: str, folder: Path) -> None:
        self.folder = folder
        self._db = database
        self._schema = schema

    def all(self) -> list[Snapshot]:
        """The newest first."""
        found = []
        for folder in self.folder.glob("*-*"):
            with suppress(ValueError):  # not one of ours
                found.append(self._described(folder))
        return sorted(found, key=lambda snapshot: (snapshot.at, snapshot.id), reverse=True)

    def take_if_due(self, now: datetime) -> None:
        """A day after the last one, if anything has been written since."""
        if self._is_due(now):
            with self.locked():
                if self._is_due(now):
                    self._take(now)

    def take(self, now: datetime) -> Snapshot:
        """A damaged database is refused, so that it never pushes out a good snapshot."""
        with self.locked():
            return self._take(now)

    def newest(self) -> Snapshot | None:
        """Of those that are whole."""
        return next((s for s in self.all() if not s.set_aside and s.is_whole(thorough=True)), None)

    def get(self, snapshot_id: str) -> Snapshot:
        snapshot = next((each for each in self.all() if each.id == snapshot_id), None)
        if snapshot is None:
            raise NotFoundError(f"There is no snapshot {snapshot_id!r}.")
        if not snapshot.is_whole(thorough=True):
            raise DamagedError(f"The snapshot {snapshot_id} is damaged. Choose another.")
        return snapshot

    def restore(
        self, source: Snapshot | None, now: datetime, prepare: Callable[[Database], None]
    ) -> Restored:
        """Set the present file aside, and put `source`, or a new database, in its place.

        `prepare` changes the copy first. Other processes see the old file or the new one, and never a mix.
        """
        with self.locked():
            path = self._draft(".restoring")
            if source:
                with Database(source.path) as original, blank_database(path) as copy:
                    original.copy_to(copy)
            else:
                create(path, self._schema)
            with Database(path) as copy:
                migrate(copy, self._schema)
                prepare(copy)
                try:
                    set_aside: Snapshot | None = self._copy(now, _SET_ASIDE)
                    copy.copy_to(self._db)
                except (DamagedError, NotFoundError):
                    copy.value("PRAGMA journal_mode=WAL")
                    copy.release()
                    set_aside = self._replace_damaged(path, now)
            return Restored(source, set_aside)

    def damaged(self) -> list[Snapshot]:
        return [snapshot for snapshot in self.all() if not snapshot.is_whole(thorough=True)]

    def change(self, action: Callable[[Path], object], *, spare: bool = False) -> list[Snapshot]:
        """Have `action` erase something from each file. Call it while `locked`.

        The damaged ones cannot be searched, so they are deleted and returned, unless they are to be spared.
        """
        lost = self.damaged()
        for snapshot in [each for each in self.all() if each not in lost]:
            try:
                action(snapshot.path)
            except DamagedError:
                lost.append(snapshot)
        for snapshot in () if spare else lost:
            self._remove(snapshot)
        return lost

    def destroy(self) -> None:
        if self.folder.is_dir():
            with file_lock(self.folder / "lock"):
                remove_all_but_locks(self.folder)
            remove(self.folder)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """No snapshot is taken or restored meanwhile. It is not reentrant."""
        self._db.refuse_within_transaction("Erasing or restoring")
        with writing(self.folder):
            self.folder.parent.mkdir(mode=0o700, exist_ok=True)
            self.folder.mkdir(mode=0o700, exist_ok=True)
        with file_lock(self.folder / "lock"):
            self._clear_drafts()  # of a process that was killed
            try:
                yield
            finally:
                self._clear_drafts()

    def _is_due(self, now: datetime) -> bool:
        # One from the future was taken while the clock was wrong.
        last = next((each for each in self.all() if not each.set_aside and each.at < now + EVERY), None)
        if last is None or not last.is_whole():
            return True
        return now - last.at >= EVERY and self._db.last_written() > last.at.timestamp()

    def _take(self, now: datetime) -> Snapshot:
        taken = self._copy(now, "")
        earlier = [each for each in self.all() if not each.set_aside and each.id != taken.id]
        kept = [each for each in earlier if each.is_whole(thorough=True)][: KEPT - 1]
        for snapshot in earlier:
            if snapshot not in kept:
                self._remove(snapshot)
        return taken

    def _copy(self, now: datetime, ending: str) -> Snapshot:
        self._db.check()
        path = self._draft(".taking")
        with blank_database(path) as copy:
            try:
                self._db.copy_to(copy)
                copy.value("PRAGMA journal_mode=DELETE")
                copy.check(thorough=True)
            except DamagedError as error:
                raise self._db.damaged() from error
        return self._listed(path.parent, now, ending)

    def _replace_damaged(self, replacement: Path, now: datetime) -> Snapshot | None:
        """Wherever this is cut short, the database is still damaged or missing, and no byte of it is lost."""
        live, set_aside = self._db.path, None
        with self._db.closed(), writing(live):
            live.parent.mkdir(mode=0o700, exist_ok=True)
            if files := [file for file in (live, self._db.log) if size_of(file)]:
                folder = self._draft(".moving").parent
                (folder / "damaged").touch()
                folder = self._listed(folder, now, _SET_ASIDE).path.parent
                try:
                    for file in files:
                        shutil.move(file, folder / file.name)
                except OSError:
                    # A move that is refused leaves a copy, and each new try would add another.
                    if all(file.exists() for file in files):
                        remove(folder)
                    raise
                set_aside = self._described(folder)
            for ending in ("-wal", "-shm"):
                live.with_name(live.name + ending).unlink(missing_ok=True)
            # The snapshots may be on another disk.
            shutil.move(replacement, live.with_suffix(".new"))
            live.with_suffix(".new").replace(live)
        return set_aside

    def _draft(self, name: str) -> Path:
        with writing(self.folder):
            (self.folder / name).mkdir(mode=0o700)
        return self.folder / name / self._db.path.name

    def _listed(self, draft: Path, now: datetime, ending: str) -> Snapshot:
        while (folder := self.folder / f"{now.astimezone(UTC):{_STAMP}}{ending}").exists():
            now += timedelta(seconds=1)
        with writing(folder):
            draft.rename(folder)
        return self._described(folder)

    def _described(self, folder: Path) -> Snapshot:
        at = datetime.strptime(folder.name.removesuffix(_SET_ASIDE), _STAMP).replace(tzinfo=UTC)
        path = folder / self._db.path.name
        return Snapshot(folder.name, at, path, size_of(path), folder.name.endswith(_SET_ASIDE))

    def _remove(self, snapshot: Snapshot) -> None:
        with writing(snapshot.path):
            remove(snapshot.path.parent.rename(self.folder / ".going"))

    def _clear_drafts(self) -> None:
        for name in (".taking", ".restoring", ".moving", ".going"):
            shutil.rmtree(self.folder / name, ignore_errors=True)
