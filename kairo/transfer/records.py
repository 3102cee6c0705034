"""What passes from the readers to the bank, and what is reported back."""

import hashlib
import json
from dataclasses import dataclass
from datetime import datetime

from kairo.language.display import count
from kairo.memory.records import Role


@dataclass(frozen=True)
class Said:
    """One message in a file."""

    text: str
    role: Role = Role.USER
    at: datetime | None = None
    id: str | None = None  # the exporting program's id, unique in its conversation
    same_as: str | None = None  # the words by which a note is recognised again, if not all of its text
    speaker: str | None = None
    learn: bool = True
    fact: str | None = None  # the memory that the text is, when another program has extracted it already


@dataclass(frozen=True)
class Chat:
    """One conversation in a file."""

    source: str  # the program or the kind of file, as shown to the user
    id: str
    title: str
    said: tuple[Said, ...]
    at: datetime | None = None
    loose: bool = False  # its messages are notes, each the same in whatever file it stands


@dataclass(frozen=True)
class Choices:
    """What a file cannot say for itself."""

    user: str = ""  # the user's name in KAIRO
    me: str | None = None  # which of its speakers is the user
    day_first: bool | None = None  # how to read 01/02/2026


@dataclass(frozen=True)
class Imported:
    source: str
    conversations: int = 0  # those that gained a message
    messages: int = 0
    memories: int = 0
    other: int = 0  # further records of a KAIRO export: conflicts, cases, disputes, settings
    known: int = 0  # messages left out because they were imported before
    empty: int = 0  # messages left out because they hold no text
    warning: str | None = None
    updated: int = 0  # records of which a KAIRO export had a later state
    forgotten: int = 0  # memories that it says have been forgotten

    def __str__(self) -> str:
        changes = [f" Updated {count(self.updated, 'record')}."] * bool(self.updated)
        changes += [f" Forgot {count(self.forgotten, 'memory')}, as the file had."] * bool(self.forgotten)
        return self._news() + "".join(changes)

    def _news(self) -> str:
        parts = []
        if self.messages:
            parts.append(f"{count(self.messages, 'message')} in {count(self.conversations, 'conversation')}")
        if self.memories:
            parts.append(count(self.memories, "memory"))
        if self.other and not parts:
            parts.append(count(self.other, "record"))
        text = f"Imported {' and '.join(parts)}" if parts else "Found nothing new to import"
        left_out = [f"{self.known:,} already here or deleted"] * bool(self.known)
        left_out += [f"{self.empty:,} without text"] * bool(self.empty)
        return f"{text} from {self.source}." + (f" Left out: {', '.join(left_out)}." if left_out else "")


@dataclass(frozen=True)
class Exported:
    conversations: int
    messages: int
    memories: int

    def __str__(self) -> str:
        messages = f"{count(self.messages, 'message')} in {count(self.conversations, 'conversation')}"
        return f"{messages} and {count(self.memories, 'memory')}"


@dataclass(frozen=True)
class Learning:
    """How far learning from imported history has come."""

    done: int
    waiting: int
    failed: int
    paused: bool
    seconds_left: float | None  # None until enough messages have been timed

    @property
    def total(self) -> int:
        return self.done + self.waiting

    def __str__(self) -> str:
        if not self.waiting:
            return "Nothing is waiting to be learned."
        text = f"Learned from {self.done:,} of {count(self.total, 'message')}"
        if self.seconds_left is not None:
            text += f", {_duration(self.seconds_left)} left"
        return f"{text}. Paused." if self.paused else f"{text}."


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:20]


def _duration(seconds: float) -> str:
    if seconds < 60:
        return "under a minute"
    if seconds < 90 * 60:
        return f"about {count(round(seconds / 60), 'minute')}"
    return f"about {count(round(seconds / 3600), 'hour')}"
