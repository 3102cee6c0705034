"""The household's disputes, their patterns, and advice."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from kairo.api.bodies import Body, Time, TimeOrDay
from kairo.api.entry import Caller
from kairo.mediator.records import Advice, Agreement, Dispute, Outcome, Report, Severity

router = APIRouter(tags=["disputes"])

People = Annotated[tuple[str, ...], Query(max_length=2, description="One name, or twice for a pair.")]


class Log(Body):
    person_a: str
    person_b: str
    topic: str
    severity: Severity = Severity.MEDIUM
    description: str = ""
    context: str = Field("", description="What was going on at the time.")
    other_side: str = Field("", description="How the other person sees it.")
    at: TimeOrDay | None = Field(None, description="A time, or only a day. By default, now.")


class Amend(Body):
    person_a: str | None = None
    person_b: str | None = None
    topic: str | None = None
    severity: Severity | None = None
    description: str | None = None
    context: str | None = None
    other_side: str | None = None
    at: TimeOrDay | None = None


class Agree(Body):
    text: str
    people: list[str] = Field([], max_length=2)
    topic: str | None = None
    at: Time | None = None


@router.get("/disputes")
def list_disputes(user: Caller, person: People = (), topic: str | None = None) -> list[Dispute]:
    """The oldest first."""
    return user.mediator.disputes(person, topic)


@router.post("/disputes", status_code=201)
def log_dispute(new: Log, user: Caller) -> Dispute:
    return user.mediator.log(**dict(new))


@router.get("/disputes/patterns")
def get_patterns(user: Caller, person: People = (), topic: str | None = None) -> Report:
    return user.mediator.patterns(person, topic)


@router.get("/disputes/advice")
def get_advice(user: Caller, person: People = (), topic: str | None = None) -> Advice:
    return user.mediator.advise(person, topic)


@router.get("/disputes/{dispute}")
def get_dispute(dispute: str, user: Caller) -> Dispute:
    return user.mediator.get(dispute)


@router.patch("/disputes/{dispute}")
def edit_dispute(dispute: str, amend: Amend, user: Caller) -> Dispute:
    """Change the fields that are sent."""
    return user.mediator.edit(dispute, **{name: value for name, value in amend if value is not None})


@router.delete("/disputes/{dispute}", status_code=204)
def delete_dispute(dispute: str, user: Caller) -> None:
    user.mediator.delete(dispute)


@router.delete("/disputes/{dispute}/alarm", status_code=204)
def dismiss_alarm(dispute: str, user: Caller) -> None:
    """The entry speaks of no threat or violence."""
    user.mediator.dismiss_alarm(dispute)


@router.get("/agreements")
def list_agreements(user: Caller) -> list[Outcome]:
    """Each with the number of disputes before and after it."""
    return user.mediator.agreements()


@router.post("/agreements", status_code=201)
def add_agreement(new: Agree, user: Caller) -> Agreement:
    return user.mediator.agree(**new.model_dump())


@router.delete("/agreements/{agreement}", status_code=204)
def delete_agreement(agreement: str, user: Caller) -> None:
    user.mediator.delete_agreement(agreement)
