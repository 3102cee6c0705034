"""A lost or broken file is named, never taken for an empty one, and `kairo doctor`'s remedy brings it back."""

import ctypes
import json
import os
import resource
import shutil
import subprocess
import sys

import pytest

from kairo import Kairo
from kairo.errors import DamagedError
from tests.durability.harm import HARM, faults, follow_the_doctor, run
from tests.helpers import files_holding, stored

every_harm = pytest.mark.parametrize("harm", HARM.values(), ids=HARM)


@pytest.fixture
def folder(ollama):
    """The folder of a closed bank that has a snapshot and a passphrase."""
    with Kairo.open() as kairo:
        user = kairo.user("alex")
        kairo.access.passphrases.set(user.id, "three brown geese")
        user.memory.retain("I play the oboe.")
        user.index.sync()
        kairo.wait_until_idle()
        return user.bank.folder


def assert_all_is_back():
    with Kairo.open() as kairo:
        [account] = kairo.users()
        user = kairo.user("alex")
        user.index.sync()
        assert stored(user) == ["I play the oboe."]
        assert "vector" in user.memory.recall("oboe")[0].found_by
        assert not kairo.access.admits(account.id)
        assert kairo.access.sign_in("alex", "three brown geese")


@every_harm
def test_damaged_bank_is_an_error_and_the_good_export_is_untouched(folder, harm, tmp_path):
    export = tmp_path / "backup.json"
    run("export", str(export))
    before = export.read_bytes()
    harm(bank := folder / "bank.sqlite3")
    left = bank.read_bytes() if bank.exists() else b""

    result = run("export", str(export))

    assert result.exit_code == 1 and "kairo restore --user alex" in result.stderr
    assert export.read_bytes() == before
    assert str(bank) in follow_the_doctor().detail
    assert_all_is_back()
    with Kairo.open() as kairo:
        set_aside = [s.path.read_bytes() for s in kairo.backups.of_user("alex").all() if s.set_aside]
    assert set_aside == [left] * bool(left)


def test_deleted_folder_comes_back(folder):
    shutil.rmtree(folder)
    follow_the_doctor()
    assert_all_is_back()


@pytest.mark.parametrize("harm", [HARM["deleted"], HARM["emptied"]])
def test_harm_while_the_bank_is_open_is_named_too(folder, harm):
    with Kairo.open() as kairo:
        user = kairo.user("alex")
        harm(folder / "bank.sqlite3")
        with pytest.raises(DamagedError, match="kairo restore"):
            user.memory.add("I keep bees.")
        kairo.backups.of_user("alex").restore()
        assert stored(user) == ["I play the oboe."]


def test_without_a_snapshot_the_remedy_is_an_empty_bank_and_an_import(folder, home, tmp_path):
    run("export", export := str(tmp_path / "backup.json"))
    shutil.rmtree(home / "backups")
    HARM["cut in half"](folder / "bank.sqlite3")
    assert "--empty" in run("restore").stderr
    follow_the_doctor()
    assert run("import", export).exit_code == 0
    assert_all_is_back()


@every_harm
@pytest.mark.parametrize("snapshots", ["kept", "lost"])
def test_banks_find_their_owners_when_the_user_list_is_damaged(folder, home, harm, snapshots):
    if snapshots == "lost":
        shutil.rmtree(home / "backups")
    harm(home / "users.sqlite3")
    with pytest.raises(DamagedError, match="kairo restore --user-list"):
        Kairo.open()

    follow_the_doctor()

    assert_all_is_back()
    run("erase", "--user", "alex", "--yes")
    assert files_holding(home, "oboe") + files_holding(home, "alex") == []


def test_bank_whose_owner_is_unknown_is_locked(folder, home):
    shutil.rmtree(home / "backups")
    (home / "users.sqlite3").unlink()
    (folder / "owner.json").unlink()
    follow_the_doctor()
    with Kairo.open() as kairo:
        [account] = kairo.users()
        assert stored(kairo.user(account.name)) == ["I play the oboe."]
        assert not kairo.access.admits(account.id)


@every_harm
@pytest.mark.parametrize(
    "pattern", ["backups/*/*/bank.sqlite3", "backups/users/*/*", "banks/*/vectors/*/*.sqlite3"]
)
def test_damaged_snapshot_or_index_is_named_and_replaced(folder, home, harm, pattern):
    [file] = home.glob(pattern)
    harm(file)
    if faults() or "vectors" not in pattern:  # An index that has lost only unused bytes is whole.
        follow_the_doctor()
    assert_all_is_back()


def no_file_may_grow(home):
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


def read_only(home):
    for path in (home, *home.rglob("*")):
        path.chmod(0o500 if path.is_dir() else 0o400)
    if os.geteuid() == 0:
        ctypes.CDLL(None).prctl(24, 1)  # PR_CAPBSET_DROP of CAP_DAC_OVERRIDE: root obeys permissions too


@pytest.mark.skipif(sys.platform != "linux", reason="It limits a process as Linux does.")
@pytest.mark.parametrize("limit", [no_file_may_grow, read_only])
def test_reading_and_export_work_on_a_disk_that_cannot_be_written(folder, home, limit):
    def command(*arguments):
        return subprocess.run(
            [sys.executable, "-m", "kairo", *arguments],
            preexec_fn=lambda: limit(home),
            capture_output=True,
            text=True,
            check=False,
        )

    assert "oboe" in command("recall", "what do I play").stdout
    assert "oboe" in str(json.loads(command("export", "-").stdout))
    refused = command("retain", "I keep bees.")
    assert refused.returncode == 1 and "disk may be full or read-only" in refused.stderr
