"""A conflict between two memories, as plain values."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from kairo.memory.records import Memory, Status


class ConflictStatus(StrEnum):
    OPEN = "open"
    SETTLED = "settled"
    LAPSED = "lapsed"  # never settled, but something else has superseded one of its memories


class ConflictKind(StrEnum):
    NEW_VALUE = "new-value"
    REVERSAL = "reversal"
    IMPLIED = "implied"
    ENDED = "ended"
    CORRECTION = "correction"


class Choice(StrEnum):
    NEWER = "newer"
    OLDER = "older"
    BOTH = "both"
    MERGE = "merge"

    @property
    def label(self) -> str:
        return "Merge" if self is Choice.MERGE else f"Keep {self.value}"


@dataclass(frozen=True)
class Finding:
    """What detection says of two memories."""

    kind: ConflictKind
    reason: str
    plain: bool = False  # so clear that it may settle itself


@dataclass(frozen=True)
class Argument:
    """One turn of a debate."""

    speaker: str  # "older", "newer" or "judge"
    text: str


@dataclass(frozen=True)
class Proposal:
    """The judge's advice. It changes nothing until the user takes it."""

    choice: Choice
    reason: str = ""
    merged_text: str | None = None
    older_when: str | None = None  # with BOTH: when each memory applies
    newer_when: str | None = None


@dataclass(frozen=True)
class Debate:
    transcript: tuple[Argument, ...] = ()
    proposal: Proposal | None = None
    problem: str | None = None  # why the verdict was dropped


@dataclass(frozen=True)
class Resolution:
    choice: Choice
    at: datetime
    automatic: bool  # settled by KAIRO, not by the user
    merged: Memory | None = None


@dataclass(frozen=True)
class Conflict:
    id: str
    older: Memory
    newer: Memory
    status: ConflictStatus
    kind: ConflictKind
    reason: str
    found_at: datetime
    transcript: tuple[Argument, ...] = ()
    proposal: Proposal | None = None
    debate_problem: str | None = None
    resolution: Resolution | None = None
    older_holds: bool = False  # open, because the user took back an unasked replacement


def status_of(older: Memory, newer: Memory, resolution: Resolution | None) -> ConflictStatus:
    if resolution:
        return ConflictStatus.SETTLED
    return ConflictStatus.LAPSED if Status.SUPERSEDED in (older.status, newer.status) else ConflictStatus.OPEN
