"""KAIRO: a private chat assistant that remembers you."""

from typing import TYPE_CHECKING, Any

from kairo.errors import KairoError
from kairo.memory.records import Kind, Memory, Message, Recalled, Role, Status
from kairo.settings import Settings

if TYPE_CHECKING:
    from kairo.core import Kairo
    from kairo.user import User

__all__ = [
    "Kairo",
    "KairoError",
    "Kind",
    "Memory",
    "Message",
    "Recalled",
    "Role",
    "Settings",
    "Status",
    "User",
]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `kairo --help` stays quick.
    if name in ("Kairo", "User"):
        from kairo import core

        return getattr(core, name)
    raise AttributeError(f"module 'kairo' has no attribute {name!r}")
