"""The database, the queue and the limit on open banks."""

import resource
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from kairo import Kairo, Message
from kairo.errors import CancelledError, InvalidInputError, ModelUnavailableError, StorageError
from kairo.storage import bank as banks
from kairo.storage.jobs import MAX_FAILURES, Priority
from tests.transfer.samples import bring, chatgpt, exported, tables

LONG = "I keep bees. " * 500


@contextmanager
def no_free_pages(user):
    """The limit belongs to a connection. With one left in the pool, every call gets that one."""
    user.bank.db.release()
    user.bank.db.run("PRAGMA max_page_count=1")
    yield
    user.bank.db.release()


@contextmanager
def no_file_may_grow(user):
    user.bank.db.scrub()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("full", [no_free_pages, no_file_may_grow])
def test_full_disk_gives_a_clear_error_and_harms_nothing(kairo, alex, full):
    alex.memory.retain("I play the oboe.")
    alex.index.sync()
    bring(sam := kairo.user("sam"), [chatgpt([("user", LONG)])])
    before, export = tables(alex), exported(sam)
    writes = (alex.chat, alex.memory.retain, lambda text: bring(alex, [chatgpt([("user", text)])]))
    with full(alex):
        for write in (*writes, lambda _: bring(alex, export)):
            with pytest.raises(StorageError, match=r"disk (is|may be) full"):
                write(LONG)
        assert alex.memory.recall("oboe")[0].text == "I play the oboe."
        assert b"oboe" in exported(alex)
    assert tables(alex) == before
    assert alex.bank.db.value("PRAGMA integrity_check") == "ok"
    assert alex.memory.retain("I keep bees.")


def test_long_write_lets_another_writer_in(alex):
    db = alex.bank.db
    other = threading.Thread(target=alex.bank.set_preference, args=("other", 1))
    with db.long_write() as give_way:
        other.start()
        while other.is_alive():
            give_way()
    assert alex.bank.preference("other") == 1


def test_export_is_one_moment_and_holds_up_no_writer(alex):
    with alex.bank.db.snapshot(), ThreadPoolExecutor(1) as pool:
        before = tables(alex)
        pool.submit(alex.messages.add, Message("I keep bees.")).result()
        assert tables(alex) == before
    assert tables(alex) != before


def test_user_is_created_once_by_many_at_once(ollama):
    def create(name):
        with Kairo.open() as kairo:
            return kairo.user(name).id

    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(create, ["Zoë", " zoë", "ZOE\u0308"] * 2))) == 1


@pytest.mark.parametrize("name", ["", " ", "a" * 65, "two\nlines"])
def test_unusable_name_is_refused(kairo, name):
    with pytest.raises(InvalidInputError, match="user name"):
        kairo.user(name)


def test_name_never_becomes_a_path(kairo, home):
    assert kairo.user("../../alex").bank.folder.parent == home / "banks"


def test_bank_that_was_closed_to_make_room_opens_again(kairo):
    users = [kairo.user(f"user{n}") for n in range(banks.MAX_OPEN + 3)]
    for user in users:
        user.bank.set_preference("name", user.name)
    assert sum(user.bank.db.path.with_suffix(".sqlite3-wal").exists() for user in users) == banks.MAX_OPEN
    assert [user.bank.preference("name") for user in users] == [user.name for user in users]


def test_jobs_run_by_priority_then_in_order(alex):
    jobs, ran = alex.bank.jobs, []
    for subject, priority in (("c", Priority.BACKLOG), ("a", Priority.LIVE), ("b", Priority.LIVE)):
        jobs.add("note", subject, priority)
    while jobs.run_next({"note": ran.append}):
        pass
    assert ran == ["a", "b", "c"]


def test_job_is_given_up_after_its_own_faults_but_never_for_an_outage(alex):
    def raising(error):
        def handle(_):
            raise error

        return {"note": handle}

    jobs = alex.bank.jobs
    jobs.add("note")
    for _ in range(MAX_FAILURES):
        with pytest.raises(ModelUnavailableError):
            jobs.run_next(raising(ModelUnavailableError("Down.")))
    assert jobs.waiting() == 1
    while jobs.run_next(raising(InvalidInputError("No good."))):
        pass
    assert [(job.failures, job.error) for job in jobs.failed()] == [(MAX_FAILURES, "No good.")]
    jobs.retry_failed()
    assert jobs.waiting() == 1


def test_only_the_holder_of_the_lease_runs_jobs(alex):
    jobs, ran = alex.bank.jobs, []
    jobs.add("note")
    with jobs.lease(), ThreadPoolExecutor(1) as pool:
        assert pool.submit(jobs.run_next, {"note": ran.append}, wait=False).result() is None
    assert (ran, jobs.waiting()) == ([], 1)


@pytest.mark.parametrize(
    ("priority", "then"), [(Priority.SOON, Priority.IDLE), (Priority.BACKLOG, Priority.BACKLOG)]
)
def test_a_job_that_a_reply_interrupts_waits_until_the_chat_is_over(alex, priority, then):
    def interrupted(_):
        raise CancelledError("Stopped.")

    alex.bank.jobs.add("ponder", priority=priority)
    with pytest.raises(CancelledError):
        alex.bank.jobs.run_next({"ponder": interrupted})
    job = alex.bank.jobs.get("ponder")
    assert (job.priority, job.failures) == (then, 0)
