"""Conflicts in what people really type, with the real reader and scorer."""

import pytest

from kairo.errors import CancelledError
from kairo.storage.jobs import Priority
from tests.helpers import MONTH_AGO, converse, last_system, replies, say, stored, tell


@pytest.mark.parametrize(
    ("known", "message"),
    [
        ("I live in Manchester.", "Fly.io was too dear, so we moved to Hetzner."),
        ("I work as a backend developer at Brightwell.", "I moved to Manchester ten years ago."),
        ("My name is Sam.", "My name is spelled wrong on my passport."),
    ],
)
def test_an_attributes_words_about_something_else_are_no_conflict(alex, known, message):
    alex.memory.retain(known, at=MONTH_AGO)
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


def test_a_doubt_is_told_only_where_it_bears_and_gives_both_sides(alex, ollama):
    alex.memory.retain("I live in Ghent.", at=MONTH_AGO)
    alex.memory.retain("I live in Porto.")
    alex.memory.retain("I play the oboe.")
    say(alex, "Where do I live?")
    assert "not known which holds" in last_system(ollama)
    assert all(town in replies(ollama)[-1]["messages"][-1]["content"] for town in ("Ghent", "Porto"))
    say(alex, "Which instrument do I play?")
    assert "disagree" not in last_system(ollama)


def test_after_undo_the_old_value_holds(alex, ollama):
    alex.memory.retain("I live in Ghent.", at=MONTH_AGO)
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


@pytest.mark.parametrize(
    ("known", "message"),
    [("I'm 41 years old.", "I'm 42 years old."), ("My rent is £950 a month.", "my rent is £1,020 a month")],
)
def test_a_figure_that_drifts_needs_no_announcement(alex, known, message):
    [conflict] = tell(alex, known, message)
    assert conflict.resolution.automatic and known not in stored(alex)


def test_a_figure_that_cannot_drift_is_asked_about(alex):
    [conflict] = tell(alex, "I was born in 1984.", "I was born in 1986.")
    assert conflict.status == "open"


def test_a_new_figure_goes_into_the_memory_that_says_more(alex):
    tell(
        alex,
        "we're saving for a campervan to tour norway in, the fund is at 4k so far",
        "van fund is up to 6k now",
    )
    [text] = stored(alex)
    assert "norway" in text and "6k" in text and "4k" not in text


def test_a_move_does_not_take_the_partner_with_it(alex):
    tell(alex, "I live in Derby with my girlfriend Ines.", "I moved to Hull last week.")
    assert any("Ines" in text for text in stored(alex))


@pytest.mark.parametrize(
    ("known", "message"),
    [("I take sertraline.", "came off the sertraline last month"), ("I drive a Corsa.", "sold the corsa")],
)
def test_an_ending_that_names_the_value_settles(alex, known, message):
    [conflict] = tell(alex, known, message)
    assert conflict.resolution.automatic and known not in stored(alex)


@pytest.mark.parametrize(
    ("known", "message"),
    [
        ("I take sertraline.", "might come off the sertraline next year"),
        ("I'm allergic to peanuts.", "had peanuts yesterday and was fine"),
    ],
)
def test_a_hope_or_one_lucky_meal_ends_nothing(alex, known, message):
    tell(alex, known, message)
    assert known in stored(alex)


def test_chatter_does_not_break_a_standing_instruction(alex):
    converse(alex, "stop using emojis with me, like ever", "hahaha love it", "ok off to bed now byeee")
    assert len(stored(alex)) == 1 and alex.conflicts.all() == []


def test_the_same_words_with_another_count_update_the_memory(alex):
    tell(alex, "I keep 12 hens behind the barn.", "how much feed do i need for my 15 hens")
    assert stored(alex) == ["I keep 15 hens behind the barn."]


def test_another_dose_is_asked_about(alex):
    [conflict] = tell(alex, "I take 50 mg of sertraline.", "I take 100 mg of sertraline.")
    assert conflict.status == "open"


def test_denying_every_allergy_is_asked_about(alex):
    [conflict] = tell(alex, "I'm allergic to eggs.", "I have no allergies.")
    assert conflict.status == "open"


def test_ending_one_medicine_leaves_the_other(alex):
    alex.memory.retain("I take ramipril every morning.", at=MONTH_AGO)
    tell(alex, "I take omeprazole every morning.", "doctor took me off the omeprazole, done with it")
    assert "I take ramipril every morning." in stored(alex)
    assert "I take omeprazole every morning." not in stored(alex)


def test_a_debate_that_a_reply_interrupts_waits_for_the_chat_to_end(kairo, alex):
    [conflict] = tell(alex, "I live in Ghent.", "I live in Porto.")
    assert alex.bank.jobs.get("debate", conflict.id).priority == Priority.SOON
    kairo.model.begin_reply()
    with pytest.raises(CancelledError):
        alex.bank.jobs.run_next({"debate": alex.handlers()["debate"]})
    kairo.model.end_reply()
    assert alex.bank.jobs.get("debate", conflict.id).priority == Priority.IDLE
