"""Conflicts in what people really type, with the real reader and scorer."""

from datetime import timedelta

import pytest

from kairo.memory.text import moment
from tests.helpers import converse, last_system, replies, say, stored

WEEKS_AGO = moment() - timedelta(days=30)


@pytest.mark.parametrize(
    ("known", "message"),
    [
        ("I live in Manchester.", "Fly.io was too dear, so we moved to Hetzner."),
        ("I work as a backend developer at Brightwell.", "I moved to Manchester ten years ago."),
        ("My name is Sam.", "My name is spelled wrong on my passport."),
    ],
)
def test_an_attributes_words_about_something_else_are_no_conflict(alex, known, message):
    alex.memory.retain(known, at=WEEKS_AGO)
    alex.memory.retain(message)
    assert alex.conflicts.all() == [] and known in stored(alex)


def test_the_value_that_a_correction_rejects_is_not_put_back(alex):
    say(alex, "got physio starting oct 20", "physio starts oct 13 not the 20th")
    assert stored(alex) and all("13" in text for text in stored(alex))


def test_a_corrected_day_is_the_one_beside_its_month(alex):
    say(alex, "tash's 30th is on feb 12th, doing a surprise thing at the climbing wall", "sorry the 13th")
    assert stored(alex) == ["Tash's 30th is on feb 13th, doing a surprise thing at the climbing wall."]


def test_a_pronoun_may_mean_a_pet(alex):
    converse(
        alex, "tashs coeliac btw", "we have a greyhound called Biscuit", "hes 7 and scared of everything"
    )
    [text] = [text for text in stored(alex) if "scared" in text]
    assert "Biscuit" in text


def test_a_pronoun_finds_its_person_some_messages_back(alex):
    converse(alex, "my husband Callum cooks on sundays", "I'm allergic to sesame.", "he hates mushrooms")
    [text] = [text for text in stored(alex) if "mushrooms" in text]
    assert "Callum" in text and "sesame" not in text


def test_a_correction_keeps_the_details_that_it_did_not_touch(alex):
    say(alex, "Mia's birthday is January 14th, dinosaur party", "sorry, the 16th")
    assert stored(alex) == ["Mia's birthday is January 16th, dinosaur party."]
    [conflict] = alex.conflicts.all()
    alex.conflicts.undo(conflict.id)
    assert "Mia's birthday is January 14th, dinosaur party." in stored(alex)


def test_a_doubt_is_told_only_where_it_bears_and_steers_nothing(alex, ollama):
    alex.memory.retain("I live in Ghent.", at=WEEKS_AGO)
    alex.memory.retain("I live in Porto.")
    alex.memory.retain("I play the oboe.")
    say(alex, "Where do I live?")
    assert "not known which holds" in last_system(ollama)
    assert replies(ollama)[-1]["messages"][-1]["content"] == "Where do I live?"
    say(alex, "Which instrument do I play?")
    assert "disagree" not in last_system(ollama)


def test_after_undo_the_old_value_holds(alex, ollama):
    alex.memory.retain("I live in Ghent.", at=WEEKS_AGO)
    alex.memory.retain("I moved to Porto.")
    [conflict] = alex.conflicts.all()
    assert alex.conflicts.undo(conflict.id).older_holds
    say(alex, "Where do I live?")
    prompt = str(replies(ollama)[-1]["messages"])
    assert "Ghent" in prompt and "Porto" not in prompt

    alex.conflicts.resolve(conflict.id, "newer")
    say(alex, "Where do I live?")
    assert "Porto" in last_system(ollama) and "Ghent" not in last_system(ollama)


def test_over_weeks_of_chats_plain_updates_settle_and_only_real_doubts_wait(alex):
    for message in (
        "twisted my ankle on sunday, cant run at the moment",
        "had an interview at kestrel on monday",
        "im vegetarian",
        "second interview today, this one at larkfield",
        "booked the flights to seoul, 640 each",
        "booked a hotel in seoul for 90 a night",
        "my son is 6 and my daughter is 9",
        "ankle is fine, back running",
        "had a massive steak last night",
    ):
        converse(alex, message)
    settled, waiting = alex.conflicts.all()
    assert (settled.status, waiting.status) == ("settled", "open")
    assert "ankle" in settled.older.text and "vegetarian" in waiting.older.text
