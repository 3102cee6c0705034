"""What earlier versions wrote still opens whole."""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from kairo import Kairo
from kairo.storage.migrations import latest_version
from tests.transfer.samples import exported

FIXTURES = Path(__file__).parents[1] / "fixtures"


def unpack(folder, home):
    home.mkdir()
    (home / "users.sqlite3").write_bytes(gzip.decompress((folder / "users.sqlite3.gz").read_bytes()))
    with closing(sqlite3.connect(home / "users.sqlite3")) as connection:
        [(user_id,)] = connection.execute("SELECT id FROM users")
    (bank := home / "banks" / user_id).mkdir(parents=True)
    (bank / "bank.sqlite3").write_bytes(gzip.decompress((folder / "bank.sqlite3.gz").read_bytes()))
    return user_id


def schema(db):
    rows = db.rows("SELECT name, type FROM sqlite_master")
    return {
        name: [tuple(row) for row in db.rows("SELECT * FROM pragma_table_info(?)", name)] for name, _ in rows
    }


@pytest.mark.parametrize("source", ["bank", "export"])
@pytest.mark.parametrize("version", range(1, latest_version("bank") + 1))
def test_each_format_opens_whole(ollama, home, version, source):
    folder = FIXTURES / f"format-{version}"
    written = json.loads((folder / "export.json").read_bytes())["tables"]
    user_id = unpack(folder, home)
    with Kairo.open() as kairo:
        old, new = kairo.user_by_id(user_id), kairo.user("new")
        assert schema(old.bank.db) == schema(new.bank.db), "A released schema changes only by a new version."
        user = old if source == "bank" else new
        if source == "export":
            new.transfer.import_file(folder / "export.json")

        assert version < latest_version("bank") or json.loads(exported(user))["tables"] == written
        read = {
            "memories": user.memory.all(),
            "messages": user.messages.select(),
            "conversations": user.conversations.all(),
            "conflicts": user.conflicts.all(),
            "cases": user.support.cases(),
            "disputes": user.mediator.disputes(),
        }
        if version > 1:
            read |= {
                "projects": user.projects.all(),
                "files": user.files.all(),
                "reminders": user.reminders.all(),
            }
        for table, records in read.items():
            listed = {row["id"] for row in written[table] if not row.get("branch_of")}
            assert {record.id for record in records} == listed != set(), table

        kairo.wait_until_idle()
        assert "I own a kayak." in [memory.text for memory in user.memory.all()]
        assert "kayak" in user.memory.recall("Do I have a boat, a canoe or a kayak?")[0].text
        assert user.chat("What do you know about me?").recalled
