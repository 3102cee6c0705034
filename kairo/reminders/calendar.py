"""Reminders and plans as an iCalendar file."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from kairo.language.context import without_context
from kairo.language.dates.schedules import next_time
from kairo.memory.agenda import Coming
from kairo.reminders.records import Reminder

_LENGTH = timedelta(minutes=15)


def as_ics(reminders: Sequence[Reminder], plans: Sequence[Coming]) -> bytes:
    """An event keeps its id, so a calendar that imports the file again updates it."""
    from icalendar import Alarm, Calendar, Event, vRecur

    calendar = Calendar({"prodid": "-//KAIRO//Reminders//EN", "version": "2.0"})

    def add(key: str, text: str, start: date, length: timedelta, repeat: str | None) -> Event:
        event = Event()
        fields = {"uid": f"{key}@kairo", "summary": text, "dtstart": start, "dtend": start + length}
        for name, value in (fields | {"dtstamp": datetime.now(UTC)}).items():
            event.add(name, value)
        if repeat:
            event.add("rrule", vRecur.from_ical(repeat))
        calendar.add_component(event)
        return event

    for each in reminders:
        start = each.due_at.astimezone(ZoneInfo(each.zone))
        if each.repeat:  # A snooze must not shift the series.
            start = next_time(
                each.repeat, each.first_at.astimezone(start.tzinfo), start - timedelta(seconds=1)
            )
        alarm = Alarm({"action": "DISPLAY"})
        alarm.add("description", each.text)
        alarm.add("trigger", timedelta())
        add(each.id, each.text, start, _LENGTH, each.repeat).add_component(alarm)
    asked = {each.message for each in reminders}
    for plan in plans:
        if plan.first == plan.last and asked.isdisjoint(plan.memory.sources):
            yearly = "FREQ=YEARLY" if plan.memory.slot.attribute == "birthday" else None
            add(plan.memory.id, without_context(plan.memory.text), plan.first, timedelta(days=1), yearly)
    calendar.add_missing_timezones()
    return bytes(calendar.to_ical())
