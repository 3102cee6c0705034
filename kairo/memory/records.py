"""What a bank holds, as plain values."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from kairo.language.secrets import MASK

NOTE = "MCP"  # the origin of what another program has asked KAIRO to keep


class Role(StrEnum):
    USER = "user"
    ASSISTANT = "assistant"


class Kind(StrEnum):
    SEMANTIC = "semantic"  # a fact or a preference
    EPISODIC = "episodic"  # an event or a plan
    PROCEDURAL = "procedural"  # how the user wants things done


class Status(StrEnum):
    ACTIVE = "active"
    SUPERSEDED = "superseded"
    ARCHIVED = "archived"


@dataclass(frozen=True)
class Message:
    """A message to ingest. `speaker` names who wrote it when that is not the user."""

    text: str
    speaker: str | None = None
    at: datetime | None = None
    conversation: str | None = None
    ref: str | None = None
    role: Role = Role.USER


@dataclass(frozen=True)
class StoredMessage:
    id: str
    conversation: str
    role: Role
    text: str
    at: datetime
    speaker: str | None = None
    ref: str | None = None
    persona: str | None = None
    complete: bool = True  # false for a reply that was stopped or cut short
    learned: bool = False  # learning has finished with this message
    muted: bool = False  # kept in its conversation, but neither recalled nor learned from
    rating: int = 0  # the user's thumb on a reply: -1, 0 or 1

    @property
    def masked(self) -> bool:
        """Whether a secret was taken out of it."""
        return MASK in self.text


@dataclass(frozen=True)
class Conversation:
    id: str
    title: str
    summary: str
    started_at: datetime
    updated_at: datetime
    project: str | None = None


@dataclass(frozen=True)
class Slot:
    """What a memory is about, as far as code can tell."""

    subject: str | None = None  # "user", or another person or thing: "sister", "ana"
    attribute: str | None = None  # a key of data/attributes.toml
    value: str | None = None
    polarity: int = 1  # -1 when the memory denies or ends the value


@dataclass(frozen=True)
class Memory:
    """One fact, worded in the first person and in the language of whoever said it."""

    id: str
    text: str
    kind: Kind
    status: Status
    confidence: float
    said_at: datetime
    confirmed_at: datetime  # when it was last said or confirmed
    slot: Slot = Slot()
    speaker: str | None = None
    entities: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()  # message ids, oldest first; none when added on the Memory page
    happened_at: datetime | None = None
    valid_from: datetime | None = None
    valid_until: datetime | None = None
    pinned: bool = False
    uses: int = 0  # how many replies were given it
    project: str | None = None  # None where it holds outside projects, and in all that are not sealed
    origin: str | None = None  # NOTE, or the program from which it was imported as it is


@dataclass(frozen=True)
class Change:
    """One step in a memory's history."""

    memory: str
    at: datetime
    action: (
        str  # learned, added, strengthened, edited, superseded, restored, archived, pinned, unpinned, moved
    )
    previous_text: str | None = None
    message: str | None = None  # the message that caused it, if one did


class Source(StrEnum):
    MEMORY = "memory"
    MESSAGE = "message"
    SUMMARY = "summary"
    DISPUTE = "dispute"
    FILE = "file"  # a passage of one, whose `ref` names the file and the place


@dataclass(frozen=True)
class Recalled:
    """One search result. `id` is that of the memory, the message or the summarised conversation."""

    id: str
    source: Source
    text: str
    at: datetime
    score: float = 0.0
    found_by: tuple[str, ...] = ()  # vector, keyword, entity, time, neighbour, profile
    ref: str | None = None
    speaker: str | None = None
    role: Role = Role.USER
    outdated: bool = False  # true once, and superseded since
    part: int = 0  # which passage of a long message
    happened_at: datetime | None = None

    @classmethod
    def of(cls, memory: Memory, found_by: str) -> "Recalled":
        """For a memory that code has chosen, and no search has scored."""
        return cls(memory.id, Source.MEMORY, memory.text, memory.said_at, 1.0, (found_by,))
