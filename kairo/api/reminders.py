"""Reminders, and the calendar file."""

from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from kairo.api.bodies import Body, InProject, Listed, Time
from kairo.api.entry import Caller
from kairo.reminders import Reminder

router = APIRouter(tags=["reminders"])


class NewReminder(Body):
    text: str
    when: Time | str = Field(union_mode="left_to_right", description='A time, or words such as "Friday 5pm".')
    repeat: str | None = Field(None, description='Words such as "daily" or "every 2 weeks".')
    project: InProject = None


@router.get("/reminders")
def list_reminders(
    user: Caller, due: bool = False, done: bool = False, project: Listed = None
) -> list[Reminder]:
    """The soonest first: the open ones, only those that are `due`, or those that are `done` too."""
    with user.projects.showing(project):
        return user.reminders.due() if due else user.reminders.all(done)


@router.post("/reminders", status_code=201)
def add_reminder(new: NewReminder, user: Caller) -> Reminder:
    with user.projects.inside(new.project):
        return user.reminders.add(new.text, new.when, new.repeat)


@router.post("/reminders/{reminder}/done")
def finish_reminder(reminder: str, user: Caller) -> Reminder:
    """One that repeats moves on to its next time."""
    return user.reminders.done(reminder)


@router.post("/reminders/{reminder}/snooze")
def snooze_reminder(
    reminder: str, user: Caller, minutes: Annotated[int, Query(ge=1, le=10**6)] = 60
) -> Reminder:
    return user.reminders.snooze(reminder, timedelta(minutes=minutes))


@router.delete("/reminders/{reminder}", status_code=204)
def delete_reminder(reminder: str, user: Caller) -> None:
    user.reminders.delete(reminder)


@router.get("/calendar.ics", response_class=Response, responses={200: {"content": {"text/calendar": {}}}})
def get_calendar(user: Caller, project: Listed = None) -> Response:
    """The open reminders, and the plans that have a day."""
    with user.projects.showing(project):
        return Response(user.reminders.calendar(), media_type="text/calendar")
