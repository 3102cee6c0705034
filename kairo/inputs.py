"""Checking text, times and addresses on their way in."""

import ipaddress
import re
from datetime import datetime

from kairo.errors import InvalidInputError

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def checked_text(text: str, limit: int, what: str = "message") -> str:
    """The text, trimmed and fit to store, or an error that names the limit."""
    if not isinstance(text, str):
        raise InvalidInputError(f"The {what} must be text, not {type(text).__name__}.")
    text = text.strip()
    if len(text) > limit:
        raise InvalidInputError(f"The {what} has {len(text):,} characters; the limit is {limit:,}.")
    text = _UNSTORABLE.sub("\ufffd", text)
    if not text.strip("\u200b\ufeff"):
        raise InvalidInputError(f"The {what} is empty.")
    return text


def moment(at: datetime | None = None) -> datetime:
    """`at` with a zone: a naive time is local, and None is now."""
    if at is not None and not isinstance(at, datetime):
        raise InvalidInputError(f"A time must be a datetime, not {type(at).__name__}.")
    return at if at and at.utcoffset() is not None else (at or datetime.now()).astimezone()  # noqa: DTZ005


def ip_address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(text)
    except ValueError:
        return None
