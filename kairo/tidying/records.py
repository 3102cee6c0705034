"""A tidy-up as plain values: what the user is shown, and what is kept in between."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

from kairo.language.clauses import Clause
from kairo.memory.records import Slot


class Action(StrEnum):
    ARCHIVE = "archive"
    ADD = "add"
    RESTORE = "restore"
    REFILE = "refile"  # the wording stays, and what it is about is corrected


# An item needs one of an earlier action: an archiving an addition, or a restoring an archiving.
IN_ORDER = (Action.ADD, Action.ARCHIVE, Action.RESTORE, Action.REFILE)


@dataclass(frozen=True)
class Progress:
    done: int  # messages read, and then replacements looked at
    total: int
    ready: bool
    problem: str | None = None  # why the reading has stopped, if it has


@dataclass(frozen=True)
class Item:
    """One change that the user can leave out."""

    id: str
    action: Action
    text: str
    reason: str
    said_at: datetime
    memory: str | None = None  # none for one that is yet to be added
    source: str = ""  # how the message that it rests on begins
    needs: str | None = None  # the item without which this one is not carried out


@dataclass(frozen=True)
class Preview:
    id: str
    items: list[Item]

    def of(self, action: Action) -> list[Item]:
        return [item for item in self.items if item.action is action]

    def chosen(self, without: set[str]) -> list[Item]:
        """What is left when some items are left out, and with them those that need them."""
        left: dict[str, Item] = {}
        for action in IN_ORDER:
            for item in self.of(action):
                if item.id not in without and (item.needs is None or item.needs in left):
                    left[item.id] = item
        return [item for item in self.items if item.id in left]


@dataclass(frozen=True)
class Outcome:
    """How many changes were made, or were taken back."""

    at: datetime
    archived: int = 0
    added: int = 0
    restored: int = 0
    refiled: int = 0
    skipped: int = 0  # left alone, because they had changed meanwhile

    @property
    def total(self) -> int:
        return self.archived + self.added + self.restored + self.refiled

    def summary(self) -> str:
        """ "3 archived, 1 added"."""
        counts = {name: getattr(self, name) for name in ("archived", "added", "restored", "refiled")}
        done = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count) or "no changes"
        return done + (f"; {self.skipped:,} changed meanwhile and left alone" if self.skipped else "")


@dataclass(frozen=True)
class Plan:
    """How far a reading has come. Both pairs are the last rowid that is done, and the last to do."""

    id: str
    messages: tuple[int, int]
    conflicts: tuple[int, int]
    total: int
    done: int = 0
    ready: bool = False


@dataclass(frozen=True)
class Step:
    """An item as it is stored. It names a memory and never quotes one."""

    action: Action
    subject: str  # the memory's id, or a new one for an addition
    message: str | None = None
    # The memories that it was judged by, each with its stamp at that time.
    stamps: Mapping[str, str] = field(default_factory=dict)
    needs: str | None = None
    claim: Clause | None = None  # to add
    gist: str = ""  # the same for two additions that say the same
    slot: Slot | None = None  # to file the memory under
    conflict: str | None = None  # whose replacement to take back
    asks: bool = False  # whether that conflict is then put to the user

    @property
    def id(self) -> str:
        return item_id(self.action, self.subject)


@dataclass
class Journal:
    """What an applied tidy-up changed. It holds no words, so it can outlive any forgetting."""

    id: str
    at: datetime
    # Each memory with its stamp just after the change.
    archived: dict[str, str] = field(default_factory=dict)
    added: dict[str, str] = field(default_factory=dict)
    restored: dict[str, str] = field(default_factory=dict)
    refiled: dict[str, str] = field(default_factory=dict)
    # For each restored memory: the conflict that had replaced it, and when it had stopped holding.
    replaced: dict[str, tuple[str, str | None]] = field(default_factory=dict)
    conflicts: dict[str, dict[str, Any]] = field(default_factory=dict)  # their rows as they were

    def outcome(self, skipped: int = 0) -> Outcome:
        counts = (len(each) for each in (self.archived, self.added, self.restored, self.refiled))
        archived, added, restored, refiled = counts
        return Outcome(self.at, archived, added, restored, refiled, skipped)


def item_id(action: Action, subject: str) -> str:
    return f"{action}-{subject}"
