"""Bearer tokens: each lets a program reach one user's bank, until it is revoked."""

import contextlib
import sqlite3
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from kairo.access.secrets import digest, new_secret, stamp
from kairo.errors import InvalidInputError, NotFoundError, StorageError
from kairo.storage.database import Database, new_id

PREFIX = "kairo_"
MAX_NAME = 64
# "Last used" is written no more often, so that reading does not cost a write each time.
USE_PRECISION = timedelta(minutes=1)


@dataclass(frozen=True)
class Token:
    id: str
    name: str
    created_at: datetime
    used_at: datetime | None


class Tokens:
    def __init__(self, db: Database, clock: Callable[[], datetime]) -> None:
        self._db = db
        self._clock = clock

    def create(self, user_id: str, name: str) -> tuple[Token, str]:
        """The token, and its secret, which cannot be had again."""
        name = checked_name(name)
        token, secret = Token(new_id(), name, self._clock().astimezone(), None), PREFIX + new_secret()
        with self._db.transaction():
            if any(other.name.casefold() == name.casefold() for other in self.all(user_id)):
                raise InvalidInputError(
                    f"There is a token named {name!r} already. Revoke it, or pick another name."
                )
            if not self._db.run(
                "INSERT INTO tokens SELECT ?, ?, id, ?, ?, NULL FROM users WHERE id = ?",
                *(token.id, digest(secret), name, stamp(token.created_at), user_id),
            ).rowcount:
                raise NotFoundError("There is no such user.")
        return token, secret

    def all(self, user_id: str) -> list[Token]:
        return [
            _token(row)
            for row in self._db.rows("SELECT * FROM tokens WHERE user = ? ORDER BY rowid", user_id)
        ]

    def revoke(self, user_id: str, which: str) -> Token:
        """`which` is the token's id or its name."""
        tokens = self.all(user_id)
        found = [t for t in tokens if t.id == which] or [
            t for t in tokens if t.name.casefold() == " ".join(which.casefold().split())
        ]
        if not found:
            raise NotFoundError("This user has no token with that id or name.")
        self._db.run("DELETE FROM tokens WHERE id = ?", found[0].id)
        return found[0]

    def owner(self, secret: str) -> str | None:
        """The id of the user whom this secret stands for. Asking counts as a use."""
        row = self._db.row("SELECT * FROM tokens WHERE hash = ?", digest(secret))
        if row is None:
            return None
        token, now = _token(row), self._clock()
        if token.used_at is None or abs(now - token.used_at) > USE_PRECISION:
            with contextlib.suppress(StorageError):  # A full disk must not stop anyone from reading.
                self._db.run("UPDATE tokens SET used_at = ? WHERE id = ?", stamp(now), token.id)
        return str(row["user"])


def checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME or any(unicodedata.category(c) in ("Cc", "Cs") for c in name):
        raise InvalidInputError(
            f"Give the token a name of up to {MAX_NAME} characters, such as the program that will use it."
        )
    return name


def _token(row: sqlite3.Row) -> Token:
    created, used = (
        row[name] and datetime.fromisoformat(row[name]).astimezone() for name in ("created_at", "used_at")
    )
    return Token(row["id"], row["name"], created, used)
