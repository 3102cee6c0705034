import sqlite3
from pathlib import PureWindowsPath

import pytest

from kairo import Kairo
from kairo.errors import StorageError
from kairo.examining import examine
from kairo.settings import Settings
from kairo.storage.database import uri_of


def pretend(monkeypatch, *version):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", version)
    monkeypatch.setattr(sqlite3, "sqlite_version", ".".join(map(str, version)))


def test_an_old_sqlite_is_refused_before_anything_is_written(monkeypatch, home):
    pretend(monkeypatch, 3, 34, 1)
    with pytest.raises(StorageError, match=r"SQLite is 3\.34\.1, and KAIRO needs 3\.35"):
        Kairo.open()
    assert not home.exists()


@pytest.mark.usefixtures("alex")
def test_doctor_names_an_old_sqlite_and_reads_no_bank_with_it(monkeypatch):
    pretend(monkeypatch, 3, 34, 1)
    [check] = examine(Settings.from_env())
    assert (check.name, check.ok) == ("SQLite", False) and "3.34.1" in check.detail and "Install" in check.fix


def test_the_oldest_sqlite_passes(monkeypatch):
    pretend(monkeypatch, 3, 35, 0)
    assert [check.ok for check in examine(Settings.from_env())] == [True]


def test_sqlite_without_fts5_is_reported(monkeypatch):
    def connect(_):
        raise sqlite3.OperationalError("no such module: fts5")

    monkeypatch.setattr(sqlite3, "connect", connect)
    [check] = examine(Settings.from_env())
    assert "cannot search by keyword" in check.detail and "FTS5" in check.fix


@pytest.mark.parametrize(
    ("path", "uri"),
    [(r"C:\A b#\bank", "file:///C:/A%20b%23/bank"), (r"\\nas\me\bank", "file:////nas/me/bank")],
)
def test_a_windows_path_becomes_a_uri_without_a_host(path, uri):
    assert uri_of(PureWindowsPath(path)) == uri
