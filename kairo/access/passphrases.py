"""Passphrases, and the waits that slow guessing."""

import functools
import math
import threading
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import NoReturn

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from kairo.access.secrets import digest, new_secret, stamp
from kairo.errors import InvalidInputError, KairoError, NotFoundError
from kairo.language.display import count
from kairo.storage.users import Users

MIN_LENGTH = 8
MAX_LENGTH = 256
# Five tries forgive typing slips. The longest wait allows about 300 guesses a day,
# and is as long as a guesser who has stopped can keep the owner out.
FREE_ATTEMPTS = 5
FIRST_WAIT = 5
LONGEST_WAIT = 300
REMEMBERED_STRANGERS = 10_000

_WRONG = "That is not the passphrase for this name."
_hasher = PasswordHasher()
# Each hash takes 64 MB, so a flood of attempts must queue.
_hashing = threading.Semaphore(2)


class SignInError(KairoError):
    """A passphrase or token is missing or wrong."""


class TooManyAttemptsError(SignInError):
    """The attempt was not looked at, because it came too soon after wrong ones."""


@dataclass(frozen=True)
class Attempts:
    failures: int = 0
    last: datetime | None = None

    def wait(self, now: datetime) -> int:
        """Seconds until the next attempt is looked at."""
        # A clock that was set back must not lock anyone out until it has caught up.
        if self.last is None or self.failures < FREE_ATTEMPTS or now < self.last:
            return 0
        pause: int = min(FIRST_WAIT * 2 ** min(self.failures - FREE_ATTEMPTS, 16), LONGEST_WAIT)
        return max(0, math.ceil(pause - (now - self.last).total_seconds()))

    def counted(self, now: datetime) -> "Attempts":
        """With one more attempt, which is taken to be wrong until it proves right."""
        if seconds := self.wait(now):
            wait = count(seconds, "second") if seconds < 120 else count(math.ceil(seconds / 60), "minute")
            raise TooManyAttemptsError(f"Too many wrong attempts. Try again in {wait}.")
        return Attempts(self.failures + 1, now)


class Passphrases:
    def __init__(self, accounts: Users, clock: Callable[[], datetime]) -> None:
        self._accounts = accounts
        self._db = accounts.db
        self._clock = clock
        self._strangers: dict[str, Attempts] = {}
        self._guard = threading.Lock()

    def has(self, user_id: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM passphrases WHERE user = ?", user_id))

    def set(self, user_id: str, passphrase: str) -> None:
        """Set or replace it, and end the user's browser sessions."""
        passphrase = checked_passphrase(passphrase)
        with _hashing:
            hashed = _hasher.hash(passphrase)
        with self._db.transaction():
            account = self._accounts.by_id(user_id)
            if account is None:
                raise NotFoundError("There is no such user.")
            if account.sample:
                raise InvalidInputError("A sample user cannot have a passphrase.")
            self._db.run("INSERT OR REPLACE INTO passphrases (user, hash) VALUES (?, ?)", user_id, hashed)
            self._db.run("DELETE FROM browser_sessions WHERE user = ?", user_id)
            self._accounts.record_owners()

    def remove(self, user_id: str) -> None:
        with self._db.transaction():
            self._db.run("DELETE FROM passphrases WHERE user = ?", user_id)
            self._db.run("DELETE FROM browser_sessions WHERE user = ?", user_id)
        self._accounts.record_owners()

    def check(self, user_id: str, passphrase: str) -> None:
        """Raise SignInError unless this is the user's passphrase."""
        # Counted before it is judged, so that attempts made at once cannot share one turn.
        with self._db.transaction():
            row = self._db.row("SELECT * FROM passphrases WHERE user = ?", user_id)
            if row is None:
                raise SignInError(_WRONG)
            now, last = self._clock(), row["tried_at"] and datetime.fromisoformat(row["tried_at"])
            attempts = Attempts(row["failures"], last).counted(now)
            self._db.run(
                "UPDATE passphrases SET failures = ?, tried_at = ? WHERE user = ?",
                *(attempts.failures, stamp(now), user_id),
            )
        # No row is changed if the passphrase was replaced in the meantime.
        sql = "UPDATE passphrases SET failures = 0 WHERE user = ? AND hash = ?"
        if not _matches(row["hash"], passphrase) or not self._db.run(sql, user_id, row["hash"]).rowcount:
            raise SignInError(_WRONG)

    def refuse(self, name: str, passphrase: str) -> NoReturn:
        """Turn away a name that has no passphrase, with the words and waits that a real one would get."""
        key = digest(unicodedata.normalize("NFC", name.strip().casefold()))
        with self._guard:
            self._strangers[key] = self._strangers.get(key, Attempts()).counted(self._clock())
            if len(self._strangers) > REMEMBERED_STRANGERS:
                del self._strangers[next(iter(self._strangers))]
        _matches(_decoy(), passphrase)
        raise SignInError(_WRONG)


def checked_passphrase(passphrase: str) -> str:
    """The passphrase as it is hashed, or an error that says why it cannot be one."""
    plain = _plain(passphrase)
    if len(plain) < MIN_LENGTH:
        raise InvalidInputError(
            f"A passphrase needs at least {MIN_LENGTH} characters. A few words work well."
        )
    if len(plain) > MAX_LENGTH:
        raise InvalidInputError(f"A passphrase can have at most {MAX_LENGTH} characters.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in plain):
        raise InvalidInputError("A passphrase cannot hold line breaks or control characters.")
    return plain


def _plain(passphrase: str) -> str:
    # Keyboards compose accents differently, and phones add a space after a word.
    return unicodedata.normalize("NFKC", passphrase[: MAX_LENGTH * 8]).strip()


def _matches(hashed: str, passphrase: str) -> bool:
    try:
        with _hashing:
            return _hasher.verify(hashed, _plain(passphrase).encode(errors="surrogatepass"))
    except (VerificationError, InvalidHashError):
        return False


@functools.cache
def _decoy() -> str:
    with _hashing:
        return _hasher.hash(new_secret())
