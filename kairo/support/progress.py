"""The changes that a case goes through, whether a message, a button or a command causes them."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from kairo.storage.database import new_id
from kairo.support.escalation import ASKED, reason_to_escalate
from kairo.support.playbooks import Playbook, Step
from kairo.support.records import Attempt, Case, CaseStatus, Mood, Outcome
from kairo.support.store import CaseStore


@dataclass(frozen=True)
class Tried:
    """A fix that the user names."""

    fix: str
    wording: str
    step: str | None = None


def settle(store: CaseStore, case: Case, attempts: Iterable[Attempt], outcome: Outcome) -> Case:
    for attempt in attempts:
        store.update_attempt(attempt.id, outcome=outcome)
    return store.get(case.id)


def resolve(store: CaseStore, case: Case, resolution: str = "") -> Case:
    settle(store, case, case.pending, Outcome.SKIPPED)
    cure = "; ".join(attempt.fix for attempt in case.worked if attempt.round == case.reopened)
    return store.update(
        case.id, status=CaseStatus.RESOLVED, mood=Mood.SATISFIED, escalation="", resolution=resolution or cure
    )


def reopen(store: CaseStore, case: Case, *, came_back: bool) -> Case:
    """A problem that came back starts a new round. One that was closed by mistake carries on."""
    if case.status != CaseStatus.RESOLVED:
        return case
    return store.update(
        case.id, status=CaseStatus.OPEN, mood=Mood.CALM, resolution="", reopened=case.reopened + came_back
    )


def escalate(store: CaseStore, case: Case, reason: str) -> Case:
    return store.update(case.id, status=CaseStatus.ESCALATED, escalation=reason)


def review(store: CaseStore, case: Case, book: Playbook) -> Case:
    """Escalate an unresolved case that has reached one of its playbook's thresholds."""
    reason = reason_to_escalate(case, book.escalate)
    return escalate(store, case, reason) if reason and case.status != CaseStatus.RESOLVED else case


def reconsider(store: CaseStore, case: Case, book: Playbook) -> Case:
    """After a correction, a case stays escalated only if there is still a reason."""
    if case.status == CaseStatus.ESCALATED and case.escalation != ASKED:
        case = store.update(case.id, status=CaseStatus.OPEN, escalation="")
    return review(store, case, book)


def mark(store: CaseStore, case: Case, attempt: Attempt, outcome: Outcome, book: Playbook) -> Case:
    """Set one fix's outcome, or correct it, and let the case's status follow."""
    case = settle(store, case, [attempt], outcome)
    if attempt.round != case.reopened or attempt.outcome == outcome:
        return case
    if outcome == Outcome.WORKED:
        return resolve(store, case)
    if attempt.outcome == Outcome.WORKED and all(cure.round != case.reopened for cure in case.worked):
        case = reopen(store, case, came_back=False)
    return reconsider(store, case, book) if attempt.outcome == Outcome.FAILED else review(store, case, book)


def offer(
    store: CaseStore, case: Case, step: Step, book: Playbook, at: datetime, message: str | None = None
) -> Case:
    name = step.name if step in book.steps else None
    store.add_attempt(
        case.id,
        Attempt(new_id(), step.name, Outcome.PENDING, at, True, step.say, name, case.reopened, message),
    )
    return store.get(case.id)


def note_tried(
    store: CaseStore, case: Case, tried: Tried, outcome: Outcome, at: datetime, message: str | None = None
) -> Case:
    """Record a fix that the user names, on the attempt that it is already if there is one."""
    for attempt in reversed(case.attempts):
        same = (attempt.step or attempt.fix).casefold() == (tried.step or tried.fix).casefold()
        if same and (attempt.round == case.reopened or attempt.outcome == outcome == Outcome.FAILED):
            return settle(store, case, [attempt], outcome)
    attempt = Attempt(
        new_id(), tried.fix, outcome, at, False, tried.wording, tried.step, case.reopened, message
    )
    store.add_attempt(case.id, attempt)
    return store.get(case.id)
