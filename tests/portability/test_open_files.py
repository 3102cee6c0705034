import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from kairo import Message
from kairo.errors import NotFoundError, StorageError
from kairo.storage import removing
from tests.helpers import eventually, files_holding, stored


@pytest.fixture
def used(windows, kairo, alex):
    """A bank with a snapshot, and with its database and its index open."""
    alex.memory.add("I play the oboe.")
    alex.bank.vectors.catch_up()
    kairo.backups.of_user("alex").take()
    kairo.backups.of_user_list().take()
    return alex


def assert_erased(kairo, user, home):
    assert not user.bank.folder.exists() and not user.bank.snapshots.folder.exists()
    assert kairo.users() == [] and files_holding(home, "oboe") + files_holding(home, "alex") == []


def test_the_stand_in_refuses_an_open_file_and_its_folder(windows, home):
    home.mkdir()
    with (file := home / "file").open("wb"):
        for change in (file.unlink, lambda: home.rename(home.with_name("moved"))):
            with pytest.raises(PermissionError):
                change()
    assert windows.own_faults == [file, file]
    windows.own_faults.clear()


def test_erasing_deletes_nothing_that_is_open(kairo, used, home):
    kairo.erase("alex")
    assert_erased(kairo, used, home)


def test_erasing_waits_for_a_thread_that_is_reading(kairo, used, home):
    database, reading = used.bank.db, threading.Event()

    def read():
        with database.snapshot():
            reading.set()
            eventually(lambda: database._closers)
        database.value("SELECT count(*) FROM memories")

    with ThreadPoolExecutor(1) as pool:
        reader = pool.submit(read)
        reading.wait()
        kairo.erase("alex")
    assert isinstance(reader.exception(), NotFoundError)
    assert_erased(kairo, used, home)


@pytest.mark.parametrize(
    "pattern",
    [
        "banks/*/bank.sqlite3",
        "banks/*/vectors/*/chroma.sqlite3",
        "banks/*/vectors.lock",
        "backups/*/*/bank.sqlite3",
    ],
)
def test_erasing_names_what_another_holds_and_is_finished_later(windows, kairo, used, home, pattern):
    [held] = windows.held_by_others = set(home.glob(pattern))
    with pytest.raises(StorageError, match=r"is in use by another program.*try again") as refusal:
        kairo.erase("alex")
    assert held.is_relative_to(str(refusal.value).partition(" is in use")[0])
    windows.held_by_others.clear()
    kairo.erase("alex")
    assert_erased(kairo, used, home)


def test_a_file_that_is_held_for_a_moment_is_waited_for(windows, home, monkeypatch):
    home.mkdir()
    (file := home / "file").touch()
    windows.held_by_others = {file}
    monkeypatch.setattr(removing.time, "sleep", lambda _: windows.held_by_others.clear())
    removing.remove(home)
    assert not home.exists()


def test_rotating_restoring_reindexing_and_forgetting_move_nothing_that_is_open(kairo, used, home):
    history = kairo.backups.of_user("alex")
    for _ in range(3):
        history.take()
    assert len(history.all()) == 3
    history.restore()
    kairo.backups.of_user_list().restore()
    used.memory.reindex()
    assert used.memory.recall("oboe")
    used.memory.forget(used.memory.all()[0].id)
    assert files_holding(home, "oboe") == []


def test_a_damaged_bank_is_replaced_once_the_other_lets_go(windows, kairo, used):
    history, file = kairo.backups.of_user("alex"), used.bank.db.path
    used.bank.db.scrub()
    os.truncate(file, file.stat().st_size - 1)
    windows.held_by_others = {file}
    with pytest.raises(StorageError, match="in use by another program"):
        history.restore()
    windows.held_by_others.clear()
    history.restore()
    assert stored(used) == ["I play the oboe."]
    assert sum(snapshot.set_aside for snapshot in history.all()) == 1


def test_forgetting_says_when_the_old_index_is_held_and_finishes_later(windows, used, home):
    [held] = windows.held_by_others = set(home.glob("banks/*/vectors/*/chroma.sqlite3"))
    with pytest.raises(StorageError, match="in use by another program"):
        used.memory.forget(used.memory.all()[0].id)
    assert files_holding(home, "oboe") == []

    used.memory.ingest([Message("I keep bees.")])
    used.bank.vectors.catch_up()
    assert used.bank.vectors.backlog() == 0 and held.exists()

    windows.held_by_others.clear()
    used.run_jobs()
    assert not held.exists()
