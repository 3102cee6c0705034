import shutil
import sqlite3
from contextlib import closing

import pytest

from kairo import Kairo
from kairo.errors import StorageError
from kairo.storage import migrations
from tests.helpers import files_holding
from tests.transfer.samples import bring, exported


@pytest.fixture
def old(ollama):
    """A closed bank of today's format: its file, and its export."""
    with Kairo.open() as kairo:
        user = kairo.user("alex")
        user.memory.retain("My nickname is quillfrog77.")
        return user.bank.db.path, exported(user)


@pytest.fixture
def release(tmp_path, monkeypatch):
    """Makes this KAIRO a later one, whose next format is the given SQL."""

    def add(sql):
        schemas = shutil.copytree(migrations.SCHEMAS, tmp_path / "schema")
        (folder := schemas / f"bank_{migrations.latest_version('bank') + 1}").mkdir()
        (folder / "10_next.sql").write_text(sql)
        monkeypatch.setattr(migrations, "SCHEMAS", schemas)

    return add


def dump(path):
    with closing(sqlite3.connect(path)) as connection:
        rows = [connection.execute(f"SELECT * FROM {t}").fetchall() for t in ("sqlite_master", "memories")]
        return rows, connection.execute("PRAGMA user_version").fetchone()


def test_upgrade_follows_a_backup_which_forgetting_removes(old, release, home):
    before = dump(old[0])
    release("CREATE TABLE moods (id TEXT PRIMARY KEY);\nUPDATE memories SET pinned = 1;\n")
    with Kairo.open() as kairo:
        [memory] = kairo.user("alex").memory.all()
        [backup] = old[0].parent.glob("*.backup-?")
        assert memory.pinned
        assert dump(backup) == before
        kairo.user("alex").memory.forget(memory.id)
        assert not files_holding(home, "quillfrog77")


def test_older_export_is_upgraded_like_a_bank(old, release, kairo):
    release("UPDATE memories SET pinned = 1;\n")
    bring(kairo.user("sam"), old[1])
    assert kairo.user("sam").memory.all()[0].pinned


@pytest.mark.parametrize("fault", ["SELECT nothing FROM nowhere;", "DELETE FROM messages;"])
def test_failed_upgrade_changes_nothing(old, release, kairo, fault):
    before = dump(old[0])
    release(f"CREATE TABLE moods (id);\nUPDATE memories SET pinned = 1;\n{fault}\n")
    with pytest.raises(StorageError, match="nothing was changed"):
        kairo.user("alex")
    assert dump(old[0]) == before


def test_bank_from_a_newer_version_is_refused_untouched_and_can_be_erased(old, kairo):
    with closing(sqlite3.connect(old[0])) as connection:
        connection.execute("PRAGMA user_version=99")
    before = {path: path.read_bytes() for path in old[0].parent.rglob("*") if path.is_file()}
    with pytest.raises(StorageError, match=r"newer KAIRO .format 99"):
        kairo.user("alex")
    assert {path: path.read_bytes() for path in old[0].parent.rglob("*") if path.is_file()} == before
    kairo.erase("alex")
    assert not old[0].parent.exists()


def test_damaged_bank_is_named_and_harms_no_other(old, kairo):
    old[0].write_bytes(b"not a database" * 500)
    with pytest.raises(StorageError, match=r"is damaged. Run `kairo restore"):
        kairo.user("alex")
    assert kairo.user("sam").memory.retain("I keep bees.")
