"""Reflections and their evidence, as plain values."""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from kairo.language.display import shorten
from kairo.memory.records import Memory, Role, Source, StoredMessage

QUOTE_LENGTH = 300


class ReflectionKind(StrEnum):
    STYLE = "style"
    PERSONA = "persona"
    TOPIC = "topic"
    THREAD = "thread"


class ReflectionStatus(StrEnum):
    INFERRED = "inferred"
    CONFIRMED = "confirmed"
    DISMISSED = "dismissed"


@dataclass(frozen=True)
class Reflection:
    id: str
    kind: ReflectionKind
    text: str
    status: ReflectionStatus
    confidence: float
    formed_at: datetime
    evidence: tuple[str, ...]  # message ids, oldest first
    key: str  # which style, persona or word, or the message that opened a thread


@dataclass(frozen=True)
class Insight:
    """What the evidence shows now, before the user's verdict."""

    kind: ReflectionKind
    key: str
    text: str
    evidence: tuple[StoredMessage, ...]
    established: bool = True  # false while there is too little evidence for a reflection

    @property
    def id(self) -> str:
        return reflection_id(self.kind, self.key)

    @property
    def confidence(self) -> float:
        """An order, not a probability: it rises with the evidence, and stays short of certainty."""
        return round(min(0.95, len(self.evidence) / (len(self.evidence) + 2)), 2)


@dataclass(frozen=True)
class Voice:
    """A persona that a user can prefer."""

    id: str
    name: str
    default: bool = False


@dataclass(frozen=True)
class Evidence:
    id: str  # of the message or the memory
    source: Source
    text: str
    at: datetime
    note: str  # how it bears on the insight: "you wrote", "thumbs down"
    conversation: str | None = None
    ref: str | None = None
    speaker: str | None = None  # when it was not the user

    @classmethod
    def of_message(cls, message: StoredMessage) -> "Evidence":
        note = f"{message.speaker or 'you'} wrote"
        if message.role is Role.ASSISTANT:
            note = {1: "thumbs up", -1: "thumbs down"}.get(message.rating, "a reply")
        text = shorten(message.text, QUOTE_LENGTH)
        whence = message.conversation, message.ref, message.speaker
        return cls(message.id, Source.MESSAGE, text, message.at, note, *whence)

    @classmethod
    def of_memory(cls, memory: Memory) -> "Evidence":
        return cls(memory.id, Source.MEMORY, memory.text, memory.said_at, "a memory", speaker=memory.speaker)


@dataclass(frozen=True)
class Answer:
    text: str  # [1] cites the first piece of evidence
    evidence: list[Evidence]  # empty when there is not enough to go on


def reflection_id(kind: ReflectionKind, key: str) -> str:
    return hashlib.sha256(f"{kind}:{key}".encode()).hexdigest()[:12]
