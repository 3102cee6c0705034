"""The changes that a case goes through, whether a message, a button or a command causes them."""

from datetime import datetime
from typing import NamedTuple

from kairo.storage.database import new_id
from kairo.support.escalation import ASKED, reason_to_escalate
from kairo.support.playbooks import Playbook, Step
from kairo.support.records import Attempt, Case, CaseStatus, Mood, Outcome
from kairo.support.store import CaseStore


class Tried(NamedTuple):
    """A fix that the user names."""

    fix: str
    wording: str
    step: str | None = None


class Cases(CaseStore):
    """Each change returns the case as it is afterwards."""

    def resolve(self, case: Case, resolution: str = "") -> Case:
        self.settle(case, case.pending, Outcome.SKIPPED)
        resolution = resolution or "; ".join(attempt.fix for attempt in case.cures)
        return self.update(
            case.id, status=CaseStatus.RESOLVED, mood=Mood.SATISFIED, escalation="", resolution=resolution
        )

    def reopen(self, case: Case, *, came_back: bool) -> Case:
        """A problem that came back starts a new round. One that was closed by mistake carries on."""
        if case.status != CaseStatus.RESOLVED:
            return case
        reopened = case.reopened + came_back
        return self.update(case.id, status=CaseStatus.OPEN, mood=Mood.CALM, resolution="", reopened=reopened)

    def escalate(self, case: Case, reason: str) -> Case:
        return self.update(case.id, status=CaseStatus.ESCALATED, escalation=reason)

    def review(self, case: Case, book: Playbook) -> Case:
        """Escalate an unresolved case that has reached one of its playbook's thresholds."""
        reason = reason_to_escalate(case, book.escalate)
        return self.escalate(case, reason) if reason and case.status != CaseStatus.RESOLVED else case

    def reconsider(self, case: Case, book: Playbook) -> Case:
        """After a correction, a case stays escalated only if there is still a reason."""
        if case.status == CaseStatus.ESCALATED and case.escalation != ASKED:
            case = self.update(case.id, status=CaseStatus.OPEN, escalation="")
        return self.review(case, book)

    def mark(self, case: Case, attempt: Attempt, outcome: Outcome, book: Playbook) -> Case:
        """Set one fix's outcome, or correct it, and let the case's status follow."""
        case = self.settle(case, [attempt], outcome)
        if attempt.round != case.reopened or attempt.outcome == outcome:
            return case
        if outcome == Outcome.WORKED:
            return self.resolve(case)
        if attempt.outcome == Outcome.WORKED and not case.cures:
            case = self.reopen(case, came_back=False)
        return self.reconsider(case, book) if attempt.outcome == Outcome.FAILED else self.review(case, book)

    def offer(self, case: Case, step: Step, book: Playbook, at: datetime, message: str | None = None) -> Case:
        name = step.name if step in book.steps else None
        new = Attempt(new_id(), step.name, Outcome.PENDING, at, True, step.say, name, case.reopened, message)
        return self.add_attempt(case.id, new)

    def note_tried(
        self, case: Case, tried: Tried, outcome: Outcome, at: datetime, message: str | None = None
    ) -> Case:
        """Record a fix that the user names, on the attempt that it is already if there is one."""
        fix, wording, step = tried
        for attempt in reversed(case.attempts):
            same = (attempt.step or attempt.fix).casefold() == (step or fix).casefold()
            if same and (attempt.round == case.reopened or attempt.outcome == outcome == Outcome.FAILED):
                return self.settle(case, [attempt], outcome)
        new = Attempt(new_id(), fix, outcome, at, False, wording, step, case.reopened, message)
        return self.add_attempt(case.id, new)
