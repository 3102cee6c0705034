"""The part of `kairo doctor` that checks SQLite, the user list, every bank, their indexes and their snapshots."""

from functools import partial

from kairo.errors import DamagedError, StorageError
from kairo.inputs import shell_word
from kairo.language.display import count
from kairo.models.doctor import Check, FaultError, run_check
from kairo.settings import Settings
from kairo.storage.bank import Bank
from kairo.storage.migrations import checked_version
from kairo.storage.snapshots import Snapshots
from kairo.storage.sqlite import require_sqlite
from kairo.storage.users import Users


def examine(settings: Settings) -> list[Check]:
    sqlite = run_check("SQLite", lambda: f"Version {require_sqlite()}, with FTS5.")
    return [sqlite, *_stored(settings)] if sqlite.ok else [sqlite]


def _stored(settings: Settings) -> list[Check]:
    accounts = Users(settings.home, check=False)
    if accounts.is_new():
        return []
    with accounts.db:
        checks = [run_check("User list", partial(_user_list, accounts))]
        try:
            listed = accounts.all()
        except StorageError:
            return checks
    for account in listed:
        bank = accounts.bank(account, settings.chroma_url)
        option = f"--user {shell_word(account.name)}"
        checks.append(run_check(f"Bank of {account.name}", partial(_bank, bank, option)))
        bank.release()
    return checks


def _user_list(accounts: Users) -> str:
    accounts.db.check(thorough=True)
    checked_version(accounts.db, "users")
    if unlisted := accounts.unlisted():
        raise FaultError(
            f"It lacks the owner of {', '.join(map(str, unlisted))}.",
            "Run `kairo restore --user-list` to give each bank its owner.",
        )
    return f"It is whole, with {_snapshots(accounts.snapshots, '--user-list')}."


def _bank(bank: Bank, option: str) -> str:
    try:
        bank.require()
        bank.db.check(thorough=True)
    except DamagedError as error:
        if bank.snapshots.newest():
            raise
        raise FaultError(
            f"{str(error).removesuffix(bank.db.remedy)}There is no whole snapshot of it.",
            f"Run `kairo restore {option} --empty` to start anew, and then import an export if you have one.",
        ) from error
    checked_version(bank.db, "bank")
    if fault := bank.vectors.fault():
        raise FaultError(f"Its vector index is damaged: {fault}.", f"Run `kairo reindex {option}`.")
    return f"It and its index are whole, with {_snapshots(bank.snapshots, option)}."


def _snapshots(snapshots: Snapshots, option: str) -> str:
    taken = [snapshot for snapshot in snapshots.all() if not snapshot.set_aside]
    if damaged := [snapshot.id for snapshot in taken if not snapshot.is_whole(thorough=True)]:
        raise FaultError(
            f"The snapshot {' and '.join(damaged)} is damaged.",
            f"Run `kairo backup {option}` to take a new one in its place.",
        )
    return count(len(taken), "snapshot")
