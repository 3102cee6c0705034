"""Checking text, times and addresses on their way in, and quoting a name for a command."""

import ipaddress
import re
import shlex
import sys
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
    return at if at and at.utcoffset() is not None else local(at or datetime.now())  # noqa: DTZ005


def local(at: datetime) -> datetime:
    """`at.astimezone()`, which Windows refuses before 1970. That day of a later leap year lends its offset."""
    try:
        return at.astimezone()
    except OSError:
        zone = at.replace(year=1972).astimezone().tzinfo
        return at.replace(tzinfo=zone) if at.utcoffset() is None else at.astimezone(zone)


def shell_word(text: str) -> str:
    """As it is typed in a command. Windows' cmd knows double quotes only."""
    if sys.platform != "win32":
        return shlex.quote(text)
    return text if re.fullmatch(r"\w[\w.-]*", text) else '"' + text.replace('"', '""') + '"'


def ip_address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(text)
    except ValueError:
        return None
