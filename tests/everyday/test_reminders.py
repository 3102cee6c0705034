from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import icalendar
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from kairo import Kairo, KairoError
from kairo.cli import main
from kairo.language.dates.schedules import in_words, next_time, read_schedule
from tests.helpers import files_holding, replies, say

LISBON = ZoneInfo("Europe/Lisbon")
NOW = datetime(2031, 3, 26, 14, 10, tzinfo=LISBON)  # a Wednesday, four days before summer time


@pytest.mark.parametrize(
    ("words", "at", "repeat"),
    [
        ("on Friday", "03-28 09:00", None),
        ("fri 5pm", "03-28 17:00", None),
        ("fri at 5ish", "03-28 17:00", None),
        ("tmrw at 7", "03-27 07:00", None),
        ("at 7", "03-26 19:00", None),
        ("at 1", "03-27 13:00", None),
        ("tonight at 9:30", "03-26 21:30", None),
        ("tomorrow afternoon", "03-27 14:00", None),
        ("wednesday", "04-02 09:00", None),
        ("friday next week", "04-04 09:00", None),
        ("today", "03-26 15:10", None),
        ("in 20 mins", "03-26 14:30", None),
        ("in half an hour", "03-26 14:40", None),
        ("in 2 months", "05-26 09:00", None),
        ("in a week at noon", "04-02 12:00", None),
        ("on the 3rd", "04-03 09:00", None),
        ("for 4 May at quarter to six", "05-04 17:45", None),
        ("april 15 06:05", "04-15 06:05", None),
        ("2031-06-01 18:00", "06-01 18:00", None),
        ("every day at 8", "03-27 08:00", "every day"),
        ("every evening", "03-26 18:00", "every day"),
        ("weekdays 7.30am", "03-27 07:30", "every weekday"),
        ("mondays and thursdays at 6pm", "03-27 18:00", "every Monday and Thursday"),
        ("every other tuesday", "04-01 09:00", "every 2 weeks, on Tuesday"),
        ("on the 31st of every month", "03-31 09:00", "every month"),
        ("every year on 17 August", "08-17 09:00", "every year"),
        ("every 2 hours", "03-26 16:10", "every 2 hours"),
    ],
)
def test_a_time_is_read(words, at, repeat):
    found = read_schedule(words, NOW)
    assert (f"{found.at:%m-%d %H:%M}", found.repeat and in_words(found.repeat, found.at)) == (at, repeat)


_PIECES = "at in on every other the 0 7 24 31st 99 999 5pm 23:59 hour days month year fri noon half past march today"


@given(st.lists(st.sampled_from(_PIECES.split()), max_size=6).map(" ".join))
def test_any_words_give_a_time_or_none_and_a_repeat_comes_round(words):
    found = read_schedule(words, NOW)
    assert found is None or found.at.tzinfo is LISBON
    assert not (found and found.repeat) or next_time(found.repeat, found.at, found.at) > found.at > NOW


@pytest.mark.parametrize(
    ("said", "task", "when"),
    [
        ("Remind me on Friday to call the vet", "call the vet", "Friday, 28 March 2031 at 09:00"),
        ("dont let me forget to move the van tmrw 6pm", "move the van", "Thursday, 27 March 2031 at 18:00"),
        (
            "remind me tomorrow to order flowers for Sunday",
            "order flowers for Sunday",
            "27 March 2031 at 09:00",
        ),
        ("can u remind me every monday to do the rota", "do the rota", "at 09:00, then every Monday"),
    ],
)
def test_the_chat_makes_a_reminder_with_a_receipt_in_the_users_zone(alex, ollama, said, task, when):
    alex.reminders.set_zone("Europe/Lisbon")
    reply = alex.chat(said, at=NOW.astimezone(ZoneInfo("Asia/Tokyo")))
    assert f"{when} (Europe/Lisbon time)" in reply.text and "while it is open" in reply.text
    assert alex.conversations.regenerate(reply.conversation).text == reply.text
    assert [reminder.text for reminder in alex.reminders.all()] == [task] and not replies(ollama)


@pytest.mark.parametrize(
    "said",
    [
        "remind me what my shoe size is",
        "That reminds me, I saw Ana on Friday.",
        "Write a reminder to my tenant.",
    ],
)
def test_the_word_alone_makes_none(alex, said):
    assert "remind you" not in alex.chat(said).text and not alex.reminders.all()


def test_taking_something_else_back_cancels_no_reminder(alex):
    chat = say(alex, "remind me tomorrow to oil the gate", "My sister is called Zorvanna.").conversation
    assert "Zorvanna" in alex.chat("forget that", conversation=chat).text and alex.reminders.all()


def test_it_asks_when_and_lists_and_cancels(alex):
    chat = say(alex, "remind me to oil the gate", "saturday at 10").conversation
    assert "oil the gate”: Saturday" in alex.chat("what reminders have i got?", conversation=chat).text
    assert alex.chat("cancel the gate reminder", conversation=chat).text.startswith("Cancelled")
    assert "off the record" in alex.chat("remind me at 5 to oil the gate", off_record=True).text
    assert not alex.reminders.all()


def test_a_due_reminder_shows_once_across_restarts_until_done_or_snoozed(ollama):
    with Kairo.open() as kairo:
        reminders = kairo.user("alex").reminders
        reminders.set_zone("Europe/Lisbon")
        once, daily = (reminders.add("x", when, at=NOW) for when in ("friday", "every day at 8"))
        with pytest.raises(KairoError, match="has passed"):
            reminders.add("x", NOW - timedelta(days=1), at=NOW)
    later = NOW + timedelta(days=9)
    with Kairo.open() as kairo:
        reminders = kairo.user("alex").reminders
        assert reminders.due(NOW) == [] and reminders.due(later) == [daily, once]
        reminders.done(once.id, later)
        reminders.snooze(daily.id, now=later)
        assert reminders.due(later) == [] and len(reminders.due(later + timedelta(hours=1))) == 1
        assert reminders.done(daily.id, later).due_at == datetime(2031, 4, 5, 8, tzinfo=LISBON)


def test_the_calendar_has_reminders_and_plans_and_their_text_stays_text(alex):
    alex.reminders.set_zone("Europe/Lisbon")
    alex.reminders.add("pay; END:VEVENT, now", "every monday at 8")
    alex.memory.retain("I'm flying to Oslo next Friday.")
    calendar = icalendar.Calendar.from_ical(CliRunner().invoke(main, ["reminders", "calendar"]).stdout_bytes)
    reminder, plan = calendar.events
    assert (reminder["summary"], reminder["rrule"]["BYDAY"]) == ("pay; END:VEVENT, now", ["MO"])
    assert (reminder.start.hour, reminder.start.tzinfo) == (8, LISBON) and calendar.timezones
    assert "Oslo" in plan["summary"] and plan.start.weekday() == 4


def test_forgetting_reaches_reminders_and_projects(alex, home):
    [memory] = alex.memory.retain("My sister is called Zorvanna.")
    alex.reminders.add("phone my sister Zorvanna", "tomorrow")
    alex.projects.create("Party", "My sister is called Zorvanna.")
    alex.memory.forget(memory.id)
    assert not files_holding(home, "Zorvanna") and alex.reminders.all() and alex.projects.all()
