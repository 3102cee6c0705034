"""`kairo reminders`."""

from datetime import timedelta
from typing import IO, TYPE_CHECKING

import click

from kairo.cli.options import ListByDefault, project_command, user_command
from kairo.cli.output import report, report_each
from kairo.reminders import ONLY_WHILE_OPEN, Reminder

if TYPE_CHECKING:
    from kairo.user import User


@click.group(cls=ListByDefault)
def reminders() -> None:
    """List, add, finish and snooze reminders."""


@reminders.command("list")
@click.option("--due", is_flag=True, help="Only those whose time has come.")
@user_command
def list_reminders(user: "User", due: bool, as_json: bool) -> None:
    """List open reminders, the soonest first. This is what `kairo reminders` does."""
    found = user.reminders.due() if due else user.reminders.all()
    report_each(as_json, found, _line, "Nothing is due." if due else "No reminders.")


@reminders.command()
@click.argument("text")
@click.argument("when")
@project_command
def add(user: "User", text: str, when: str, as_json: bool) -> None:
    """Set a reminder. WHEN is such as "Friday 5pm" or "every weekday at 8"."""
    made = user.reminders.add(text, when)
    report(as_json, made, f"{_line(made)} ({made.zone} time)\n{ONLY_WHILE_OPEN}")


@reminders.command()
@click.argument("reminder_id")
@user_command
def done(user: "User", reminder_id: str, as_json: bool) -> None:
    """Finish a reminder. One that repeats moves on to its next time."""
    after = user.reminders.done(reminder_id)
    report(as_json, after, "Done." if after.done_at else _line(after))


@reminders.command()
@click.argument("reminder_id")
@click.option("--minutes", type=click.IntRange(1, 10**6), default=60, show_default=True)
@user_command
def snooze(user: "User", reminder_id: str, minutes: int, as_json: bool) -> None:
    """Put a reminder off."""
    after = user.reminders.snooze(reminder_id, timedelta(minutes=minutes))
    report(as_json, after, _line(after))


@reminders.command()
@click.argument("reminder_id")
@user_command
def delete(user: "User", reminder_id: str, as_json: bool) -> None:
    """Delete a reminder, with all its repeats."""
    found = user.reminders.get(reminder_id)
    user.reminders.delete(found.id)
    report(as_json, found, "Deleted.")


@reminders.command()
@click.argument("file", type=click.File("wb", atomic=True), default="-")
@project_command
def calendar(user: "User", file: IO[bytes], as_json: bool) -> None:
    """Write reminders and plans as an .ics file, or to standard output."""
    file.write(user.reminders.calendar())


def _line(reminder: Reminder) -> str:
    return f"{reminder.id}  {reminder.when}  {reminder.text}"
