"""Who has a bank in this home."""

import secrets
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from kairo.errors import InvalidInputError, StorageError
from kairo.storage.bank import BACKUPS, DATABASE_NAME, Bank
from kairo.storage.database import Database
from kairo.storage.disk import size_of, writing
from kairo.storage.locks import file_lock
from kairo.storage.migrations import create, migrate, remove_backups
from kairo.storage.owners import Owner, owner_of, record_owner
from kairo.storage.snapshots import Restored, Snapshot, Snapshots
from kairo.storage.sqlite import require_sqlite

MAX_NAME = 64
# In the place of a hash, where it is not known whether there was one. No passphrase matches it.
LOCKED = "locked"


@dataclass(frozen=True)
class Account:
    id: str
    name: str
    sample: bool


class Users:
    def __init__(self, home: Path, *, check: bool = True) -> None:
        """Without `check` nothing is read or made, so that a damaged list can be examined and restored."""
        require_sqlite()
        self.db = Database(home / "users.sqlite3", "Run `kairo restore --user-list` to bring it back.")
        self.snapshots = Snapshots(self.db, "users", home / BACKUPS / "users")
        self._banks = home / "banks"
        if not check:
            return
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._banks.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise StorageError(f"KAIRO_HOME ({home}) cannot be written: {error.strerror}.") from error
        if self.is_new():
            with file_lock(self.db.path.with_suffix(".lock")):
                if self.is_new():
                    create(self.db.path, "users")
        migrate(self.db, "users")
        with suppress(StorageError):  # A home that cannot be written must still open.
            self.record_owners()

    def is_new(self) -> bool:
        """Whether the list has yet to be made. With a bank or a snapshot at hand, it has been lost."""
        return not (self._folders() or self.snapshots.all() or size_of(self.db.path))

    def all(self) -> list[Account]:
        return self._select("ORDER BY sample, key")

    def find(self, name: str) -> Account | None:
        return next(iter(self._select("WHERE key = ?", _key(_clean(name)))), None)

    def by_id(self, account_id: str) -> Account | None:
        return next(iter(self._select("WHERE id = ?", account_id)), None)

    def find_or_create(self, name: str, *, sample: bool = False) -> Account:
        name = _clean(name)
        if account := self.find(name):
            return account
        # The bank is made first, so that a user without one has always lost it.
        with self.db.transaction():
            if account := self.find(name):
                return account
            account = Account(secrets.token_hex(8), name, sample)
            _add(self.db, account)
            with writing(self._banks):
                self.folder(account).mkdir(mode=0o700)
            create(self.folder(account) / DATABASE_NAME, "bank")
        self.record_owners()
        return account

    def folder(self, account: Account) -> Path:
        return self._banks / account.id

    def bank(self, account: Account, chroma_url: str | None) -> Bank:
        return Bank.of(self.folder(account), account.name, chroma_url)

    def remove(self, account: Account) -> None:
        def remove_from(database: Database) -> None:
            with database:
                database.run("DELETE FROM users WHERE id = ?", account.id)
                remove_backups(database)
                database.scrub()

        with self.snapshots.locked():
            self.snapshots.change(lambda path: remove_from(Database(path)))
            remove_from(self.db)

    def record_owners(self) -> None:
        """Bring each bank's own record of its owner up to date. Call it in whatever changes a passphrase."""
        if self._outdated_owners():
            with self.db.transaction():
                for folder, owner in self._outdated_owners():
                    record_owner(folder, owner)

    def unlisted(self) -> list[Path]:
        """The folders of banks that belong to nobody on the list."""
        folders = self._folders()
        return [folder for folder in folders if not self.by_id(folder.name) and _was_used(folder)]

    def restore(self, source: Snapshot | None, now: datetime) -> Restored:
        """Whatever the snapshot's age, each bank gets its owner and their latest passphrase."""

        def reconcile(copy: Database) -> None:
            with copy.transaction():
                copy.run("DELETE FROM tokens")
                copy.run("DELETE FROM browser_sessions")
                for folder in filter(_was_used, self._folders()):
                    _adopt(copy, folder)
                for user_id in copy.column("SELECT id FROM users WHERE NOT sample"):
                    if owner_of(self._banks / user_id) is None:
                        copy.run(
                            "INSERT OR IGNORE INTO passphrases (user, hash) VALUES (?, ?)", user_id, LOCKED
                        )

        with suppress(
            StorageError
        ):  # A list that is whole knows better than the banks, or than none of them.
            self.db.check(thorough=True)
            self.record_owners()
        restored = self.snapshots.restore(source, now, reconcile)
        self.record_owners()
        return restored

    def _folders(self) -> list[Path]:
        return sorted(folder for folder in self._banks.glob("*") if folder.is_dir())

    def _outdated_owners(self) -> list[tuple[Path, Owner]]:
        rows = self.db.rows("SELECT id, name, sample, hash FROM users LEFT JOIN passphrases ON user = id")
        owners = {
            self._banks / row["id"]: Owner(row["name"], bool(row["sample"]), row["hash"]) for row in rows
        }
        return [
            (folder, owner)
            for folder, owner in owners.items()
            if (folder / DATABASE_NAME).exists() and owner_of(folder) != owner
        ]

    def _select(self, clause: str, *parameters: str) -> list[Account]:
        rows = self.db.rows(f"SELECT id, name, sample FROM users {clause}", *parameters)
        return [Account(row["id"], row["name"], bool(row["sample"])) for row in rows]


def _add(database: Database, account: Account) -> None:
    database.run(
        "INSERT INTO users (id, key, name, sample) VALUES (?, ?, ?, ?)",
        *(account.id, _key(account.name), account.name, account.sample),
    )


def _adopt(database: Database, folder: Path) -> None:
    owner = owner_of(folder)
    if not database.value("SELECT 1 FROM users WHERE id = ?", folder.name):
        name = owner.name if owner else "recovered"
        if not owner or database.value("SELECT 1 FROM users WHERE key = ?", _key(name)):
            name = f"{name[: MAX_NAME - 7]}-{folder.name[:6]}"
        _add(database, Account(folder.name, name, bool(owner and owner.sample)))
    if owner:
        database.run("DELETE FROM passphrases WHERE user = ?", folder.name)
    if owner and owner.passphrase:
        database.run("INSERT INTO passphrases (user, hash) VALUES (?, ?)", folder.name, owner.passphrase)


def _was_used(folder: Path) -> bool:
    """A process that is killed while it makes a user leaves a blank bank without an owner."""
    if owner_of(folder):
        return True
    bank = Bank(folder, None)
    try:
        return bank.db.path.exists() and not bank.is_blank()
    except StorageError:
        return True
    finally:
        bank.release()


def _clean(name: str) -> str:
    name = unicodedata.normalize("NFC", name.strip())
    if not name:
        raise InvalidInputError("A user name cannot be empty.")
    if len(name) > MAX_NAME:
        raise InvalidInputError(f"A user name can have at most {MAX_NAME} characters.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise InvalidInputError("A user name cannot hold line breaks or control characters.")
    return name


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name.casefold())
