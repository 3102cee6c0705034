"""A verdict outlasts a change of stemmer.

Format 1 wrote fixtures/verdicts-1. In it, astronomy is confirmed, a thread about a passport is dismissed, and so is
each topic of DISMISSED. The messages behind the last five were then deleted, which leaves only a hash of each stem.
"""

import pytest

from kairo import Kairo, Message
from tests.durability.test_fixtures import FIXTURES, unpack

FOLDER = FIXTURES / "verdicts-1"
DISMISSED = (
    "cranberries",
    "chess",
    "subscription",
    "pottery",
    "meditation",
    "bicycle",
    "grill",
    "gooseberry",
)


def dwell_on(user, *subjects):
    frames = ("I like the {}.", "Tell me about the {}.", "We talked about the {} again.")
    user.memory.ingest(Message(frame.format(subject)) for subject in subjects for frame in frames)
    return {(reflection.text, reflection.status) for reflection in user.reflections.refresh()}


@pytest.mark.parametrize("source", ["bank", "export"])
def test_the_verdicts_of_format_1_hold(ollama, home, source):
    user_id = unpack(FOLDER, home)
    with Kairo.open() as kairo:
        user = kairo.user_by_id(user_id) if source == "bank" else kairo.user("new")
        if source == "export":
            user.transfer.import_file(FOLDER / "export.json")
        assert dwell_on(user, *DISMISSED, "astronomy", "chestnut") == {
            ("You keep coming back to “astronomy”.", "confirmed"),
            ("You keep coming back to “chestnut”.", "inferred"),
        }
        assert [each.kind for each in user.reflections.all(dismissed=True)].count("thread") == 1


def test_a_dismissal_outlasts_its_words_and_the_stemmer(alex, monkeypatch):
    dwell_on(alex, "cranberries")
    alex.reflections.dismiss(alex.reflections.all()[0].id)
    for conversation in alex.conversations.all():
        alex.delete_conversation(conversation.id)
    for module in ("mentions", "subjects"):
        monkeypatch.setattr(f"kairo.memory.reflections.{module}.stem", lambda word: word[:5].upper())
    assert dwell_on(alex, "cranberry", "quince") == {("You keep coming back to “quince”.", "inferred")}


def test_a_thread_stays_dismissed_when_an_earlier_opening_turns_up(alex):
    alex.memory.ingest(map(Message, ["I still need to insure the caravan.", "The caravan has a new awning."]))
    [thread] = alex.reflections.refresh()
    alex.reflections.dismiss(thread.id)
    earlier = Message("I haven't insured the caravan yet.", at=thread.formed_at.replace(year=2020))
    alex.memory.ingest([earlier])
    assert [each for each in alex.reflections.refresh() if each.kind == "thread"] == []
