"""The random secrets behind sessions and tokens."""

import hashlib
import secrets
from datetime import UTC, datetime


def new_secret() -> str:
    return secrets.token_hex(24)


def digest(secret: str) -> str:
    """A fast hash is enough: unlike a passphrase, 192 random bits cannot be guessed."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def stamp(at: datetime) -> str:
    """A time as text that sorts."""
    return at.astimezone(UTC).isoformat(timespec="microseconds")
