"""Memories that disagree: finding them, debating them and settling them without losing either."""

from kairo.conflicts.records import Choice, Conflict, ConflictKind, ConflictStatus
from kairo.conflicts.service import Conflicts

__all__ = ["Choice", "Conflict", "ConflictKind", "ConflictStatus", "Conflicts"]
