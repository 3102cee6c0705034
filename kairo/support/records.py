"""A support case, as plain values."""

from dataclasses import asdict, dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

MAX_HANDOFF = 20_000
MAX_ISSUE = 200
UNDESCRIBED = "Not described yet"  # the issue of a case whose user has not said what is wrong


class CaseStatus(StrEnum):
    OPEN = "open"
    ESCALATED = "escalated"  # needs a person; nothing has been sent to one
    RESOLVED = "resolved"


class Outcome(StrEnum):
    PENDING = "pending"
    FAILED = "failed"
    WORKED = "worked"
    SKIPPED = "skipped"  # the user could not or would not try it, or never said


class Mood(StrEnum):
    SATISFIED = "satisfied"
    CALM = "calm"
    ANNOYED = "annoyed"
    FRUSTRATED = "frustrated"
    ANGRY = "angry"

    @property
    def level(self) -> int:
        return list(Mood).index(self)


class Need(StrEnum):
    """What a message asks of the reply."""

    STEP = "step"
    ANSWER = "answer"  # a question, or a remark while no step waits
    ASK = "ask"  # a remark that does not say how the last step went
    REMINDER = "reminder"  # the last step has not been tried yet
    PERSON = "person"
    HISTORY = "history"
    CLOSE = "close"


@dataclass(frozen=True)
class Attempt:
    """One fix, suggested by KAIRO or tried by the user on their own."""

    id: str
    fix: str
    outcome: Outcome
    at: datetime
    suggested: bool = True
    wording: str = ""
    step: str | None = None  # the name of the playbook's step, if it is one
    round: int = 0  # how often the case had been reopened by then
    message: str | None = None


@dataclass(frozen=True)
class Mention:
    """One message of the user's about a case."""

    at: datetime
    mood: Mood = Mood.CALM
    new_contact: bool = False
    round: int = 0
    need: Need = Need.STEP
    message: str | None = None
    conversation: str | None = None


@dataclass(frozen=True)
class Detail:
    label: str
    value: str

    def __str__(self) -> str:
        return f"{self.label}: {self.value}"


@dataclass(frozen=True)
class Case:
    id: str
    issue: str
    playbook: str
    opened_at: datetime
    updated_at: datetime
    status: CaseStatus = CaseStatus.OPEN
    mood: Mood = Mood.CALM
    symptom: str | None = None
    reopened: int = 0
    escalation: str = ""  # why it needs a person
    resolution: str = ""
    details: tuple[Detail, ...] = ()
    attempts: tuple[Attempt, ...] = ()
    mentions: tuple[Mention, ...] = ()

    @property
    def contacts(self) -> int:
        """How many separate times the user has come about it."""
        return sum(mention.new_contact for mention in self.mentions)

    @property
    def pending(self) -> tuple[Attempt, ...]:
        return self._with(Outcome.PENDING)

    @property
    def failed(self) -> tuple[Attempt, ...]:
        return self._with(Outcome.FAILED)

    @property
    def worked(self) -> tuple[Attempt, ...]:
        return self._with(Outcome.WORKED)

    @property
    def cures(self) -> tuple[Attempt, ...]:
        """What has worked since it was last reopened."""
        return tuple(attempt for attempt in self.worked if attempt.round == self.reopened)

    def _with(self, outcome: Outcome) -> tuple[Attempt, ...]:
        return tuple(attempt for attempt in self.attempts if attempt.outcome == outcome)


def as_dict(case: Case) -> dict[str, Any]:
    """What the CLI and the REST API show of a case."""
    fields = {name: value for name, value in asdict(case).items() if name != "mentions"}
    shown = ("id", "fix", "outcome", "at", "suggested", "wording")
    attempts = [{name: getattr(attempt, name) for name in shown} for attempt in case.attempts]
    return fields | {"details": list(fields["details"]), "attempts": attempts, "contacts": case.contacts}
