"""What sort of memory a claim makes, when its event took place, and how far to trust it."""

from dataclasses import dataclass
from datetime import datetime

from kairo.language.clauses import Basis, Clause
from kairo.language.dates import find_period
from kairo.language.labels import Act, Trait
from kairo.language.words import words
from kairo.memory.records import Kind, Slot
from kairo.memory.store.slots import slot_of

# An order of trust, not measured probabilities: the less was inferred, the higher.
CONFIDENCE = {
    Basis.COMMANDED: 0.95,
    Basis.INSTRUCTION: 0.9,
    Basis.STATED: 0.85,
    Basis.CLIPPED: 0.8,
    Basis.MENTIONED: 0.7,
    Basis.IMPERSONAL: 0.7,
    Basis.DOUBTFUL: 0.6,
}
HEDGE_PENALTY = 0.25
_KINDS = {Act.RULE: Kind.PROCEDURAL, Act.EVENT: Kind.EPISODIC, Act.PLAN: Kind.EPISODIC}


@dataclass(frozen=True)
class Fact:
    """A memory that is yet to be stored."""

    clause: Clause
    kind: Kind
    confidence: float
    slot: Slot
    happened_at: datetime | None = None
    valid_from: datetime | None = None


def describe(clause: Clause, said_at: datetime) -> Fact:
    confidence = round(CONFIDENCE[clause.basis] - HEDGE_PENALTY * (Trait.MAYBE in clause.traits), 2)
    kind, said = _KINDS.get(clause.act, Kind.SEMANTIC), words(clause.text)
    says_since = "since" in said or clause.language.finds("since", clause.text)
    happened_at = valid_from = None
    if kind is Kind.EPISODIC:
        just_now = clause.act is Act.EVENT and "just" in said
        happened_at = time_of(clause, said_at) or (said_at if just_now else None)
    elif says_since and (began := time_of(clause, said_at)):
        valid_from = min(began, said_at)
    return Fact(clause, kind, confidence, slot_of(clause), happened_at, valid_from)


def time_of(clause: Clause, said_at: datetime) -> datetime | None:
    """When the claim's event is. A date without a year is the last one for an event, and the next for a plan."""
    period = find_period(clause.text, said_at, future=clause.act is Act.PLAN)
    if period is None:
        return None
    # "Today" and "this week" have begun already; the message's own time is the better guess.
    return said_at if said_at in period else period.start
