"""Who has a bank in this home."""

import secrets
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from kairo.errors import InvalidInputError, StorageError
from kairo.storage.database import Database
from kairo.storage.migrations import migrate, remove_backups

MAX_NAME = 64


@dataclass(frozen=True)
class Account:
    id: str
    name: str
    sample: bool


class Users:
    def __init__(self, home: Path) -> None:
        self.db = Database(home / "users.sqlite3")
        self._banks = home / "banks"
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._banks.mkdir(mode=0o700, exist_ok=True)
            migrate(self.db, "users")
        except OSError as error:
            raise StorageError(f"KAIRO_HOME ({home}) cannot be written: {error.strerror}.") from error

    def all(self) -> list[Account]:
        return self._select("ORDER BY sample, key")

    def find(self, name: str) -> Account | None:
        return next(iter(self._select("WHERE key = ?", _key(_clean(name)))), None)

    def by_id(self, account_id: str) -> Account | None:
        return next(iter(self._select("WHERE id = ?", account_id)), None)

    def find_or_create(self, name: str, *, sample: bool = False) -> Account:
        name = _clean(name)
        while (account := self.find(name)) is None:
            self.db.run(
                "INSERT OR IGNORE INTO users (id, key, name, sample) VALUES (?, ?, ?, ?)",
                *(secrets.token_hex(8), _key(name), name, sample),
            )
        return account

    def folder(self, account: Account) -> Path:
        return self._banks / account.id

    def remove(self, account: Account) -> None:
        self.db.run("DELETE FROM users WHERE id = ?", account.id)
        remove_backups(self.db)
        self.db.scrub()

    def _select(self, clause: str, *parameters: str) -> list[Account]:
        rows = self.db.rows(f"SELECT id, name, sample FROM users {clause}", *parameters)
        return [Account(row["id"], row["name"], bool(row["sample"])) for row in rows]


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
