"""What sort of memory a fact makes, when its event took place, and how far to trust it."""

from dataclasses import dataclass
from datetime import datetime

from kairo.memory.dates import find_period
from kairo.memory.learning.gate import Basis, Clause
from kairo.memory.records import Kind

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


@dataclass(frozen=True)
class Fact:
    """A memory that is yet to be stored."""

    clause: Clause
    kind: Kind
    confidence: float
    happened_at: datetime | None = None
    valid_from: datetime | None = None


def describe(clause: Clause, said_at: datetime) -> Fact:
    text, language = clause.text, clause.language
    confidence = round(CONFIDENCE[clause.basis] - HEDGE_PENALTY * bool(language.finds("hedge", text)), 2)
    if clause.basis is Basis.INSTRUCTION:
        return Fact(clause, Kind.PROCEDURAL, confidence)
    past, planned = language.finds("happened", text), language.finds("planned", text)
    ahead = bool(planned and not (past and past.start() < planned.start())) or (
        not past and language.code == "en" and not language.finds("since", text)
    )
    period = find_period(text, said_at, future=ahead or bool(language.finds("rescheduled", text)))
    if period and language.finds("since", text):
        return Fact(clause, Kind.SEMANTIC, confidence, valid_from=min(period.start, said_at))
    if language.finds("habit", text) and not (period and past):
        return Fact(clause, Kind.SEMANTIC, confidence)
    if period:
        # "Today" and "this week" have begun already; the message's own time is the better guess.
        return Fact(clause, Kind.EPISODIC, confidence, said_at if said_at in period else period.start)
    if past and language.finds("recent", text):
        return Fact(clause, Kind.EPISODIC, confidence, said_at)
    happens = past or planned or language.finds("time", text)
    return Fact(clause, Kind.EPISODIC if happens else Kind.SEMANTIC, confidence)
