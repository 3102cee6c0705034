"""Snapshots are taken, rotate, and bring a bank or the user list back."""

from datetime import timedelta

import pytest

from kairo import Kairo
from kairo.access import SignInError
from kairo.errors import DamagedError, InvalidInputError, NotFoundError, StorageError
from kairo.inputs import moment
from kairo.storage.bank import Bank
from kairo.storage.disk import DISK_FULL
from kairo.storage.snapshots import KEPT
from tests.durability.harm import run
from tests.durability.test_fixtures import FIXTURES, unpack
from tests.helpers import eventually, files_holding, stored
from tests.transfer.samples import bring, exported


@pytest.fixture
def history(kairo, alex):
    alex.memory.retain("I play the oboe.")
    return kairo.backups.of_user("alex")


def test_one_snapshot_a_day_and_only_the_last_few_stay(kairo, alex, history):
    kairo.wait_until_idle()
    alex.memory.add("I keep bees.")
    kairo.wait_until_idle()
    assert len(history.all()) == len(kairo.backups.of_user_list().all()) == 1

    for days in range(KEPT + 2, 0, -1):
        alex.bank.snapshots.take(moment() - timedelta(days=days))
    assert len(history.all()) == KEPT


def test_snapshot_is_due_after_a_day_only_if_something_was_written(alex, history):
    snapshots = alex.bank.snapshots
    snapshots.take(moment() - timedelta(hours=25))
    snapshots.take_if_due(moment() + timedelta(seconds=5))
    assert len(history.all()) == 2
    snapshots.take_if_due(moment() + timedelta(days=3))
    assert len(history.all()) == 2


def test_the_worker_takes_it(kairo, history):
    kairo.start_worker()
    assert eventually(history.all)[0].is_whole(thorough=True)


def test_blank_bank_gets_none(kairo, alex):
    kairo.wait_until_idle()
    assert kairo.backups.of_user("alex").all() == []


def test_restore_goes_back_and_can_itself_be_undone(alex, history):
    history.take()
    alex.memory.retain("I keep bees.")
    assert alex.memory.recall("bees")

    restored = history.restore()

    assert stored(alex) == ["I play the oboe."]
    assert "bees" not in str(alex.memory.recall("bees"))
    history.restore(restored.set_aside.id)
    assert stored(alex) == ["I play the oboe.", "I keep bees."]
    assert "vector" in alex.memory.recall("bees")[0].found_by


def test_another_open_kairo_sees_the_restored_bank(alex, history):
    history.take()
    alex.memory.edit(alex.memory.all()[0].id, "I play the harp.")
    with Kairo.open() as other:
        assert other.user("alex").memory.recall("harp")
        history.restore()
        assert "I play the oboe." in [found.text for found in other.user("alex").memory.recall("oboe")]


def test_damaged_snapshot_is_passed_over_and_replaced(alex, history):
    good = alex.bank.snapshots.take(moment() - timedelta(days=1))
    bad = history.take()
    bad.path.write_bytes(bad.path.read_bytes()[:9000])

    assert history.newest() == good
    with pytest.raises(DamagedError, match=bad.id):
        history.restore(bad.id)
    with pytest.raises(NotFoundError, match="no snapshot"):
        history.restore("../../users")
    history.take()
    assert bad.id not in [snapshot.id for snapshot in history.all()]


def test_damaged_bank_never_pushes_out_a_good_snapshot(alex, history):
    good = history.take()
    alex.bank.release()
    size = alex.bank.db.path.stat().st_size
    with alex.bank.db.path.open("r+b") as file:
        file.seek(size // 2)
        file.write(b"\xff" * (size // 4))
    with pytest.raises(DamagedError, match="kairo restore --user alex"):
        history.take()
    assert history.all() == [good]


def test_restoring_the_user_list_ends_tokens_and_keeps_later_users_and_passphrases(kairo, alex):
    _, token = kairo.access.tokens.create(alex.id, "script")
    users = kairo.backups.of_user_list()
    users.take()
    kairo.access.passphrases.set(alex.id, "three brown geese")
    _, session = kairo.access.sign_in("alex", "three brown geese")
    sam = kairo.user("sam")

    users.restore()

    assert [account.id for account in kairo.users()] == [alex.id, sam.id]
    assert not kairo.access.admits(alex.id, session) and not kairo.access.admits(alex.id)
    assert kairo.access.sign_in("alex", "three brown geese")
    with pytest.raises(SignInError):
        kairo.access.bearer(token)


def test_erasing_reaches_snapshots_and_what_was_set_aside(kairo, home):
    kairo.user("Zerlinda").memory.retain("I play the oboe.")
    for history in (kairo.backups.of_user("Zerlinda"), kairo.backups.of_user_list()):
        history.take()
        history.restore()
    kairo.erase("Zerlinda")
    assert files_holding(home, "oboe") + files_holding(home, "zerlinda") == []


def test_what_is_deleted_leaves_the_snapshots(kairo, alex, history, home):
    chat = alex.chat("What rhymes with quillfrog?")
    chat.wait()
    case = alex.support.open("My zither app crashes")
    dispute = alex.mediator.log("Ines", "Tomas", "noise", description="Bagpipes at dawn")
    kairo.wait_until_idle()
    assert history.all()

    alex.conversations.delete(chat.conversation)
    alex.support.delete(case.id)
    alex.mediator.delete(dispute.id)

    assert [word for word in ("quillfrog", "zither", "bagpipes") if files_holding(home, word)] == []
    history.restore()
    assert stored(alex) == ["I play the oboe."]


def test_a_disk_that_fills_while_forgetting_costs_no_snapshot(alex, history, monkeypatch):
    def full(bank):
        raise StorageError(DISK_FULL)

    snapshot = history.take()
    monkeypatch.setattr(Bank, "scrub", full)
    with pytest.raises(StorageError, match="disk is full"):
        alex.memory.forget(alex.memory.all()[0].id)
    assert ([each.id for each in history.all()], stored(alex)) == ([snapshot.id], ["I play the oboe."])


def test_deleting_a_case_spares_a_damaged_file_and_forgetting_warns_of_it(alex, history):
    damaged = history.take()
    damaged.path.write_bytes(damaged.path.read_bytes()[:9000])
    alex.support.delete(alex.support.open("My internet is down").id)
    assert damaged.path.exists()
    assert damaged.id in alex.chat("Forget that I play the oboe.").text


def test_nothing_is_erased_inside_all_or_none(alex, history):
    history.take()
    for erase in (alex.memory.forget, alex.memory.preview_forget):
        with pytest.raises(InvalidInputError, match="all_or_none"), alex.all_or_none():
            erase(alex.memory.all()[0].id)
    history.restore()
    assert stored(alex) == ["I play the oboe."]


def test_off_the_record_outlasts_a_restore(alex, history):
    history.take()
    alex.conversations.set_off_record(True)
    history.restore()
    assert alex.conversations.off_record


def test_an_export_fills_a_restored_bank_with_what_forgetting_had_left(alex, history):
    history.take()
    taught = alex.memory.retain("My dog is called Quillfrog. I work at Acme.")
    alex.memory.forget_many(memory.id for memory in taught if "Quillfrog" in memory.text)
    file, said = exported(alex), alex.messages.select()
    history.restore()
    bring(alex, file)
    assert alex.messages.select() == said


def test_a_command_takes_the_days_snapshot(kairo):
    run("retain", "--user", "sam", "I keep bees.")
    assert len(kairo.backups.of_user("sam").all()) == 1


def test_restoring_the_list_of_a_home_from_before_owners_were_recorded_keeps_the_names(ollama, home):
    unpack(FIXTURES / "format-1", home)
    assert run("restore", "--user-list").exit_code == 0
    with Kairo.open() as kairo:
        assert not any(account.name.startswith("recovered") for account in kairo.users())
