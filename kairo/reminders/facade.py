"""`user.reminders`."""

import re
import sqlite3
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from kairo.errors import InvalidInputError, NotFoundError
from kairo.inputs import checked_text, moment
from kairo.language.dates.schedules import DAYS, UNITS, Schedule, next_time, read_schedule
from kairo.language.display import day
from kairo.language.secrets import mask_secrets
from kairo.memory.agenda import coming_up
from kairo.memory.forgetting.columns import TextColumns
from kairo.memory.store.memories import MemoryStore
from kairo.memory.store.messages import MAX_LABEL
from kairo.memory.store.sight import Sight, home_of, in_sight, seeing, sight_of
from kairo.reminders.calendar import as_ics
from kairo.reminders.records import Reminder
from kairo.storage.database import new_id

MAX_REMINDER = 500
SNOOZE = timedelta(hours=1)
MAX_SNOOZE = timedelta(days=366)
_ZONE = "time_zone"  # a preference
# The rules that KAIRO writes. Another, from an import, might never come round.
_RULE = re.compile(
    rf"FREQ=(?:{'|'.join(UNITS)})(?:;INTERVAL=[1-9]\d{{0,2}})?"
    rf"|FREQ=WEEKLY(?:;INTERVAL=[1-9]\d{{0,2}})?;BYDAY=(?:{'|'.join(DAYS)})(?:,(?:{'|'.join(DAYS)})){{0,6}}"
    r"|FREQ=MONTHLY(?:;INTERVAL=[1-9]\d{0,2})?;BYMONTHDAY=(?:[1-9]|1\d|2[0-8]|28,29(?:,30(?:,31)?)?;BYSETPOS=-1)"
)


class Reminders:
    def __init__(self, memories: MemoryStore) -> None:
        self._memories = memories
        self._bank = memories.bank
        self._db = memories.bank.db

    @property
    def zone(self) -> ZoneInfo:
        """That of the browser in which the app was last open, or else this computer's."""
        from tzlocal import get_localzone_name

        with suppress(InvalidInputError, LookupError):
            return _zone(self._bank.preference(_ZONE) or get_localzone_name())
        return ZoneInfo("UTC")

    def set_zone(self, name: str) -> None:
        if self._bank.preference(_ZONE) != _zone(name).key:
            self._bank.set_preference(_ZONE, name)

    def add(
        self, text: str, when: datetime | str, repeat: str | None = None, *, at: datetime | None = None
    ) -> Reminder:
        """`when` may be words, such as "Friday 5pm" or "every weekday at 8", and so may `repeat`. `at` is now."""
        now = moment(at).astimezone(self.zone)
        again = self._read(repeat, now).repeat if repeat else None
        if repeat and not again:
            raise InvalidInputError(
                f'KAIRO cannot read how often {repeat!r} is. Try "daily" or "every 2 weeks".'
            )
        if isinstance(when, str):
            return self.keep(text, self._read(f"{when} {repeat or ''}".strip(), now), now)
        first = moment(when) if moment(when).tzinfo is when.tzinfo else when.replace(tzinfo=now.tzinfo)
        return self.keep(text, Schedule(first.astimezone(now.tzinfo), again), now)

    def keep(self, text: str, schedule: Schedule, now: datetime, message: str | None = None) -> Reminder:
        """`add`, for a time that has been read."""
        text = " ".join(mask_secrets(checked_text(text, MAX_REMINDER, "reminder")).split())
        if schedule.at < now - timedelta(minutes=1):
            raise InvalidInputError(f"That time has passed: {day(schedule.at)} at {schedule.at:%H:%M}.")
        key, first = new_id(), schedule.at.replace(microsecond=0).isoformat()
        self._db.run(
            "INSERT INTO reminders VALUES (?, ?, ?, ?, ?, ?, NULL, ?, ?, ?)",
            *(key, text, first, first, schedule.repeat, self.zone.key, moment().isoformat()),
            *(message, home_of(self._bank)),
        )
        return self.get(key)

    def get(self, reminder_id: str) -> Reminder:
        for reminder in self._select("id = ?", reminder_id):
            return reminder
        raise NotFoundError(f"There is no reminder {reminder_id!r}.")

    def all(self, done: bool = False) -> list[Reminder]:
        """The soonest first. With `done`, those too."""
        return self._select("? OR done_at IS NULL", done)

    def due(self, now: datetime | None = None) -> list[Reminder]:
        """Until each is done or snoozed. One that repeats is here once, however many times were missed."""
        return self._select("done_at IS NULL AND julianday(due_at) <= julianday(?)", moment(now).isoformat())

    def of_message(self, message_id: str) -> list[Reminder]:
        return self._select("message = ?", message_id)

    def done(self, reminder_id: str, now: datetime | None = None) -> Reminder:
        """One that repeats moves on to its next time."""
        with self._db.transaction():
            reminder, now = self.get(reminder_id), moment(now)
            if reminder.repeat is None:
                return self._set(reminder, reminder.due_at, reminder.done_at or now)
            first = reminder.first_at.astimezone(_zone(reminder.zone))
            return self._set(reminder, next_time(reminder.repeat, first, max(now, reminder.due_at)), None)

    def snooze(self, reminder_id: str, by: timedelta = SNOOZE, now: datetime | None = None) -> Reminder:
        """Its later repeats keep their times."""
        if not timedelta() < by <= MAX_SNOOZE:
            raise InvalidInputError("A reminder can be snoozed for up to a year.")
        with self._db.transaction():
            reminder = self.get(reminder_id)
            start = moment(now) if reminder.done_at else max(moment(now), reminder.due_at)
            return self._set(reminder, start.astimezone(UTC) + by, None)

    def delete(self, reminder_id: str) -> None:
        with self._bank.deleting("reminders", [self.get(reminder_id).id]):
            self._db.run("DELETE FROM reminders WHERE id = ?", reminder_id)

    def calendar(self) -> bytes:
        """An .ics file of the open reminders and the plans that have a day. Sealed projects are left out."""
        with seeing(self._bank, sight_of(self._bank) or Sight.around(self._bank, None)):
            return as_ics(self.all(), coming_up(self._memories, moment()))

    def erasable(self) -> list[TextColumns]:
        return [TextColumns("reminders", "reminder", plain=("text",))]

    def _read(self, words: str, now: datetime) -> Schedule:
        if schedule := read_schedule(checked_text(words, MAX_LABEL, "time"), now):
            return schedule
        raise InvalidInputError(f'KAIRO cannot read the time {words!r}. Try "Friday 5pm" or "in 2 hours".')

    def _set(self, reminder: Reminder, due: datetime, done: datetime | None) -> Reminder:
        sql = "UPDATE reminders SET due_at = ?, done_at = ?, updated_at = ? WHERE id = ?"
        self._db.run(sql, due.isoformat(), done and done.isoformat(), moment().isoformat(), reminder.id)
        return self.get(reminder.id)

    def _select(self, condition: str, *parameters: object) -> list[Reminder]:
        sql = f"SELECT * FROM reminders WHERE ({condition}) AND {in_sight(self._bank)}"
        rows = self._db.rows(f"{sql} ORDER BY julianday(due_at), rowid", *parameters)
        zone = self.zone if rows else ZoneInfo("UTC")
        return [_reminder(row, zone) for row in rows]


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (LookupError, ValueError, TypeError, OSError):
        raise InvalidInputError(f"There is no time zone {name!r}. Name one such as Europe/Lisbon.") from None


def _reminder(row: sqlite3.Row, zone: ZoneInfo) -> Reminder:
    if row["repeat"] is not None and not _RULE.fullmatch(row["repeat"]):
        raise InvalidInputError(f"A reminder cannot repeat by the rule {row['repeat'][:60]!r}.")
    due, first, done = (
        row[name] and datetime.fromisoformat(row[name]).astimezone(zone)
        for name in ("due_at", "first_at", "done_at")
    )
    return Reminder(
        row["id"],
        row["text"],
        due,
        first,
        _zone(row["zone"]).key,
        row["repeat"],
        done,
        row["message"],
        row["project"],
    )
