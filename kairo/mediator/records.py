"""What the mediator keeps and reports, as plain values."""

from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum

from kairo.language.display import count, day

TEXT_FIELDS = ("person_a", "person_b", "topic", "severity", "description", "context", "other_side")
MAX_TEXT = 2_000
YEARS = range(1971, 2200)


class Severity(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"

    @property
    def level(self) -> int:
        return list(Severity).index(self) + 1


@dataclass(frozen=True)
class Dispute:
    id: str
    at: datetime
    person_a: str
    person_b: str
    topic: str
    severity: Severity = Severity.MEDIUM
    description: str = ""
    context: str = ""  # what was going on at the time
    other_side: str = ""  # how the other person sees it
    timed: bool = True  # false when only the day is known

    @property
    def people(self) -> tuple[str, ...]:
        return tuple(sorted((self.person_a, self.person_b)))

    @property
    def known_at(self) -> datetime | date:
        return self.at if self.timed else self.at.date()

    @property
    def when(self) -> str:
        return spoken(self.known_at)

    @property
    def text(self) -> str:
        """The whole entry in sentences, as recall returns it."""
        parts = [
            f"{self.person_a} and {self.person_b} had a dispute about {self.topic} on {self.when}"
            f" ({self.severity} severity)",
            self.description,
            self.context and f"Context: {self.context}",
            self.other_side and f"The other side: {self.other_side}",
        ]
        return " ".join(full_stop(" ".join(part.split())) for part in parts if part)


@dataclass(frozen=True)
class Scope:
    """A part of the log: one topic, one person or pair, both, or everything."""

    topic: str = ""
    people: tuple[str, ...] = ()

    def __contains__(self, dispute: Dispute) -> bool:
        return self.topic in ("", dispute.topic) and set(self.people) <= set(dispute.people)

    def overlaps(self, other: "Scope") -> bool:
        """Whether an agreement in one speaks for the other."""
        same_topic = not self.topic or not other.topic or self.topic == other.topic
        return same_topic and (set(self.people) <= set(other.people) or set(other.people) <= set(self.people))

    def disputes(self, count: int = 2) -> str:
        """Such as "disputes about noise between Ines and Tomas"."""
        about = f" about {self.topic}" if self.topic else ""
        who = f" {'between' if len(self.people) > 1 else 'involving'} {self.names}" if self.people else ""
        return f"dispute{'' if count == 1 else 's'}{about}{who}"

    @property
    def names(self) -> str:
        return " and ".join(self.people)


class FindingKind(StrEnum):
    WEEKDAY = "weekday"
    TIME = "time"
    TRIGGER = "trigger"
    BURST = "burst"
    FREQUENCY = "frequency"
    SEVERITY = "severity"
    PERSON = "person"
    PAIR = "pair"
    TOPIC = "topic"


@dataclass(frozen=True)
class Finding:
    """`count` of the `total` disputes in `scope` have `value`, such as "Monday", "night" or "rising"."""

    kind: FindingKind
    value: str
    text: str
    count: int
    total: int
    scope: Scope
    disputes: tuple[str, ...]  # the ids of those that are counted
    p: float | None = None  # corrected for the number of tests; None for a plain count


@dataclass(frozen=True)
class Report:
    total: int = 0
    patterns: tuple[Finding, ...] = ()  # too strong for chance, the strongest first
    counts: tuple[Finding, ...] = ()  # true of the log, with no claim that they mean anything
    tests: int = 0  # how many possible patterns were tried


@dataclass(frozen=True)
class Agreement:
    id: str
    at: datetime
    text: str
    scope: Scope = Scope()
    action: str | None = None  # the recommendation that it came from
    worked: bool | None = None  # the user's own verdict


class Verdict(StrEnum):
    TOO_EARLY = "too early"
    WORKING = "working"
    UNCLEAR = "unclear"
    FAILED = "failed"


@dataclass(frozen=True)
class Outcome:
    """An agreement, with the disputes in its scope before and after it."""

    agreement: Agreement
    verdict: Verdict
    text: str
    before: int
    days_before: int
    after: int
    days_after: int


@dataclass(frozen=True)
class Recommendation:
    action: str
    title: str
    text: str
    reasons: tuple[str, ...]


@dataclass(frozen=True)
class Advice:
    scope: Scope = Scope()  # what the recommendations are about
    evidence: tuple[Finding, ...] = ()
    triggers: tuple[Finding, ...] = ()
    remembered: tuple[str, ...] = ()
    agreements: tuple[Outcome, ...] = ()
    recommendations: tuple[Recommendation, ...] = ()  # the best first
    set_aside: tuple[str, ...] = ()  # actions that are not proposed, each with its reason
    other_topics: tuple[str, ...] = ()
    help: str | None = None  # after threats or violence; no recommendation is for those people


@dataclass(frozen=True)
class Forecast:
    text: str
    finding: Finding


@dataclass(frozen=True)
class Imported:
    added: int
    skipped: int  # already in the log, or repeated in the file
    notes: tuple[str, ...] = ()  # what was assumed or left out

    @property
    def summary(self) -> str:
        skipped = f" Skipped {self.skipped:,} that the log has already." if self.skipped else ""
        return f"Imported {count(self.added, 'dispute')}.{skipped}"


def spoken(at: datetime | date) -> str:
    return f"{at:%A} {day(at)}" + (f" at {at:%H:%M}" if isinstance(at, datetime) else "")


def full_stop(text: str) -> str:
    return text if text.rstrip('"”').endswith((".", "!", "?", "…", "。")) else f"{text}."


def as_dict(dispute: Dispute) -> dict[str, str]:
    """The JSON form. `date` is a bare day when the time is not known."""
    texts = {name: str(getattr(dispute, name)) for name in TEXT_FIELDS}
    return {"id": dispute.id, "date": dispute.known_at.isoformat(), **texts}
