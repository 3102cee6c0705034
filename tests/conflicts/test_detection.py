import pytest
from hypothesis import given
from hypothesis import strategies as st

from kairo import Message
from kairo.conflicts.corrections import corrected
from kairo.conflicts.pairs import Note
from kairo.language.analysis import read_statement
from tests.helpers import MONTH_AGO, tell


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("I live in Ghent.", "I moved to Porto."),
        ("I enjoy jogging.", "I can't stand jogging now."),
        ("I have a scooter.", "I gave the scooter away."),
        ("Rent is 700.", "Rent went up to 760."),
        ("My dentist appointment is on the 12th.", "Sorry, I meant my dentist appointment is on the 21st."),
    ],
)
def test_a_plain_update_settles_itself_and_keeps_the_old_memory(alex, earlier, later):
    [conflict] = tell(alex, earlier, later)
    assert (conflict.status, conflict.resolution.automatic) == ("settled", True)
    assert [memory.status for memory in alex.memory.all()] == ["superseded", "active"]


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("I live in Ghent.", "I live in Porto."),
        ("I'm vegetarian.", "I had a ribeye steak last night."),
        ("I'm allergic to peanuts.", "I had a peanut butter sandwich for lunch."),
        ("I take sertraline every morning.", "I don't take any medication."),
    ],
)
def test_an_unclear_change_waits_and_hides_neither_memory(alex, earlier, later):
    [conflict] = tell(alex, earlier, later)
    assert conflict.status == "open"
    assert [memory.status for memory in alex.memory.all()] == ["active", "active"]
    assert alex.conflicts.waiting() == 1


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("I have a dog called Rex.", "I have a cat called Mog."),
        ("I live in Ghent.", "My sister lives in Porto."),
        ("I live in Ghent.", "I'm in Porto this week for a conference."),
        ("I live in Portugal.", "I live in Porto."),
        ("I always lock the shed.", "I never paint the shed in winter."),
        ("I'm allergic to peanuts.", "I'm allergic to penicillin."),
        ("I use Windows at work.", "I use Linux at home."),
        ("I live in Ghent.", "I used to live in Porto."),
        ("Flat 21 has a leak.", "Flat 22 has mice."),
    ],
)
def test_a_lookalike_is_no_conflict(alex, earlier, later):
    assert tell(alex, earlier, later) == []


def test_two_people_who_disagree_have_no_memory_conflict(alex):
    alex.memory.retain("I live in Ghent.", speaker="Ines")
    alex.memory.retain("I moved to Porto.", speaker="Tomas")
    assert alex.conflicts.all() == []


def test_an_old_message_learned_late_does_not_replace_a_newer_fact(alex):
    alex.memory.retain("I live in Porto.")
    alex.memory.retain("I moved to Ghent.", at=MONTH_AGO)
    [conflict] = alex.conflicts.all()
    assert "Ghent" in conflict.older.text
    assert conflict.newer.status == "active"


def test_a_pinned_memory_is_never_replaced_unasked(alex):
    alex.memory.add("I live in Ghent.", pinned=True, at=MONTH_AGO)
    alex.memory.retain("I moved to Porto.")
    assert [conflict.status for conflict in alex.conflicts.all()] == ["open"]


def test_a_rival_is_found_among_many_closer_memories(alex):
    alex.memory.add("I'm vegetarian.", at=MONTH_AGO)
    for (
        place
    ) in "Rome Oslo Lima Riga Bern Kyiv Doha Baku Apia Suva Nice Pisa Cork Graz Lyon Linz Bonn Faro".split():  # noqa: SIM905
        alex.memories.add(f"My brother had a steak in {place}.")
    alex.memory.retain("I had a ribeye steak last night.")
    assert [conflict.older.text for conflict in alex.conflicts.all()] == ["I'm vegetarian."]


def test_an_edit_opens_and_closes_a_conflict(alex):
    alex.memory.add("I live in Ghent.", at=MONTH_AGO)
    other = alex.memory.add("My sister lives in Porto.")
    alex.memory.edit(other.id, "I live in Porto.")
    assert alex.conflicts.waiting() == 1
    alex.memory.edit(other.id, "I was born in Porto.")
    assert alex.conflicts.all() == []


def test_a_scan_finds_what_was_never_checked_and_nothing_twice(alex):
    alex.memories.add("I live in Ghent.", said_at=MONTH_AGO)
    alex.memories.add("I live in Porto.")
    assert len(alex.conflicts.scan()) == 1
    assert alex.conflicts.scan() == []


def test_imported_history_is_checked_in_the_background(kairo, alex):
    alex.memory.ingest([Message("I live in Ghent.", at=MONTH_AGO), Message("I moved to Porto.")], learn=True)
    kairo.wait_until_idle()
    assert [conflict.status for conflict in alex.conflicts.all()] == ["settled"]


@pytest.mark.parametrize(
    ("older", "correction", "result"),
    [
        ("Lunch with Bo is on Friday at 1pm.", "I meant tuesday.", "Lunch with Bo is on Tuesday at 1pm."),
        ("The van cost £4,200 with tax.", "Sorry, 4,500.", "The van cost £4,500 with tax."),
        (
            "I fly on the 3rd and return on the 9th.",
            "The 10th, not the 9th.",
            "I fly on the 3rd and return on the 10th.",
        ),
        ("I fly on the 3rd and return on the 9th.", "Sorry, the 10th.", None),
    ],
)
def test_a_corrected_value_takes_the_place_of_the_one_of_its_form(alex, older, correction, result):
    assert corrected(Note.of(alex.memories.add(older)), read_statement(correction)) == result


@given(st.text(max_size=300))
def test_any_text_can_be_read(text):
    claim = read_statement(text)
    assert claim.text == text and claim.who in text
