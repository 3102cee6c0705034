"""Support cases. Chatting with a support persona opens and follows them too."""

from fastapi import APIRouter
from pydantic import BaseModel

from kairo.api.bodies import Body, Time
from kairo.api.entry import Caller
from kairo.support import Attempt, Case, CaseStatus, Outcome

router = APIRouter(tags=["cases"])


class Open(Body):
    issue: str
    at: Time | None = None


class Tried(Body):
    fix: str
    outcome: Outcome = Outcome.FAILED


class Mark(Body):
    outcome: Outcome


class Close(Body):
    resolution: str = ""


class Handoff(BaseModel):
    text: str


@router.get("/cases")
def list_cases(user: Caller, status: CaseStatus | None = None) -> list[Case]:
    """The newest first."""
    return user.support.cases(status)


@router.post("/cases", status_code=201)
def open_case(new: Open, user: Caller) -> Case:
    return user.support.open(new.issue, new.at)


@router.get("/cases/{case}")
def get_case(case: str, user: Caller) -> Case:
    return user.support.get(case)


@router.delete("/cases/{case}", status_code=204)
def delete_case(case: str, user: Caller) -> None:
    user.support.delete(case)


@router.post("/cases/{case}/attempts", status_code=201)
def add_attempt(case: str, tried: Tried, user: Caller) -> Case:
    """Record a fix that was tried, so that it is not suggested."""
    return user.support.add_attempt(case, tried.fix, tried.outcome)


@router.patch("/attempts/{attempt}")
def mark_attempt(attempt: str, mark: Mark, user: Caller) -> Case:
    return user.support.mark(attempt, mark.outcome)


@router.post("/cases/{case}/suggest")
def suggest_fix(case: str, user: Caller) -> Attempt | None:
    """The next fix to try, or null when none is left."""
    return user.support.suggest(case)


@router.post("/cases/{case}/resolve")
def resolve_case(case: str, user: Caller, close: Close | None = None) -> Case:
    return user.support.resolve(case, close.resolution if close else "")


@router.post("/cases/{case}/reopen")
def reopen_case(case: str, user: Caller) -> Case:
    return user.support.reopen(case)


@router.post("/cases/{case}/escalate")
def escalate_case(case: str, user: Caller) -> Case:
    """Mark it as needing a person. Nothing is sent to one."""
    return user.support.escalate(case)


@router.get("/cases/{case}/handoff")
def get_handoff(case: str, user: Caller) -> Handoff:
    """What a person who takes over needs to know."""
    return Handoff(text=user.support.handoff(case))
