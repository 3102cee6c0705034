"""What people really type, with the real reader and scorer."""

from datetime import date, datetime, timedelta

import pytest

from kairo import Kind
from kairo.inputs import moment
from kairo.memory.recall.profile import profile
from tests.helpers import converse, files_holding, last_system, replies, restate_with, say, stored

WEEKS_AGO = moment() - timedelta(days=30)


def knows(user, *texts):
    for text in texts:
        assert user.memory.retain(text, at=WEEKS_AGO)


def in_profile(user):
    return " ".join(memory.text for memory in profile(user.memories)).lower()


@pytest.mark.parametrize(("message", "name"), [("I'm Ragnhild.", "ragnhild"), ("hey im dana, 34", "dana")])
def test_a_name_is_learned_however_it_is_given(alex, message, name):
    assert (name, "name") in [(m.slot.value, m.slot.attribute) for m in alex.memory.retain(message)]
    assert name in in_profile(alex)


@pytest.mark.parametrize(
    ("answer", "text"),
    [
        ("I am allergic to shellfish.", "I am allergic to shellfish."),
        ("", "Yes, shellfish. (Asked: “Any allergies?”)"),
    ],
)
def test_a_short_answer_is_joined_to_its_question(alex, ollama, answer, text):
    restate_with(ollama, answer)
    converse(alex, "> Any allergies?", "Yes, shellfish.")
    assert stored(alex) == [text] and "shellfish" in in_profile(alex)


@pytest.mark.parametrize("message", ["Peanuts give me anaphylaxis.", "Ich bin allergisch gegen Erdnüsse."])
def test_an_allergy_reaches_the_profile_however_it_is_worded(alex, message):
    alex.memory.retain(message)
    assert in_profile(alex) == message.lower()


def test_a_pasted_letter_says_nothing_about_the_user(alex, ollama):
    knows(alex, "My name is Dana.", "I work at Brightwell.")
    letter = "Hi Dana, My name is Rachel and I just joined Octopus. I moved to London.\nBest, Rachel"
    say(alex, f"Can you write a reply to this?\n{letter}")
    assert (stored(alex), alex.conflicts.all()) == (["My name is Dana.", "I work at Brightwell."], [])
    say(alex, "What's my name?")
    assert "Dana" in last_system(ollama) and "Rachel" not in str(replies(ollama)[-1]["messages"])


@pytest.mark.parametrize(
    "message",
    [
        "draft a note to the gp as my mum: I am 71 and I take metformin",
        "help w a school story, pov of a dragon. I am Ember",
        "im allergic to mondays",
        "I just LOVE meetings",
        "why does this fail?\nuser = {'name': 'Jo', 'city': 'Bern'}\n# I live in Bern\nprint(user['age'])",
        "what does this mean\n2024-03-01 12:00:01 ERROR my-service: I/O timeout after 30s\nWARN retry 2 of 5",
        "I have 3 boxes. My sister has twice as many as I do, and I give her one. How many do I have left?",
    ],
)
def test_drafts_stories_jokes_and_material_teach_nothing(alex, message):
    assert alex.memory.retain(message) == []


def test_what_is_said_in_a_role_play_counts_only_after_it_ends(alex):
    knows(alex, "I live in Ghent.")
    play = say(alex, "Let's role-play, I'm a tenant.", "I moved to York.")
    assert (stored(alex), alex.conflicts.all()) == (["I live in Ghent."], [])
    for text in ("ok let's stop the role-play", "I moved to Leeds."):
        alex.chat(text, conversation=play.conversation).wait()
    alex.run_jobs()
    assert stored(alex) == ["I moved to Leeds."]


def test_a_mention_of_role_play_starts_none(alex):
    alex.memory.retain("My daughter loves to role-play. She is allergic to nuts.")
    assert any("daughter" in text and "allergic to nuts" in text for text in stored(alex))
    assert "nuts" not in in_profile(alex)


def test_someone_elses_allergy_stays_theirs(alex):
    [memory] = alex.memory.retain("toms allergic to penicillin")
    assert memory.slot.subject.startswith("tom") and in_profile(alex) == ""


def test_a_rule_for_one_task_stays_with_it(alex, ollama):
    say(alex, "Rewrite my cover letter. Always use bullet points.")
    say(alex, "Write a haiku about rain")
    assert stored(alex) == [] and "bullet" not in last_system(ollama)


def test_a_standing_instruction_needs_no_tidy_wording(alex):
    assert {m.kind for m in alex.memory.retain("pls always use metric and british spelling")} == {
        Kind.PROCEDURAL
    }
    assert "metric" in in_profile(alex) and "british spelling" in in_profile(alex)


@pytest.mark.parametrize(
    ("turns", "word"),
    [
        (("> Do you like olives?", "I hate them."), "olives"),
        (("> When does your course start?", "Feb 1st."), "course"),
        (("What is Lisbon like in spring?", "> Mild and sunny.", "I'm planning a trip there."), "Lisbon"),
    ],
)
def test_every_memory_makes_sense_alone(alex, turns, word):
    converse(alex, *turns)
    [text] = stored(alex)
    assert word in text


def test_a_claim_that_nothing_explains_is_not_stored(alex):
    assert alex.memory.retain("I hate them.") == []


def test_a_short_month_does_not_end_the_sentence(alex):
    alex.memory.retain("My wedding is on Sept. 14 in Porto.")
    assert stored(alex) == ["My wedding is on Sept. 14 in Porto."]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("My new laptop cost $900.", "My new laptop cost €900."),
        ("I keep my freezer at 18 degrees.", "I keep my freezer at -18 degrees."),
        ("I write C at work.", "I write C++ at work."),
    ],
)
def test_signs_and_symbols_tell_values_apart(alex, first, second):
    [one], others = alex.memory.retain(first), alex.memory.retain(second)
    assert second in [memory.text for memory in others] and len(alex.memory.get(one.id).sources) == 1


def test_a_bare_amount_in_another_currency_is_no_repeat(alex):
    converse(alex, "I bought a laptop yesterday.", "That was $900.", "That was €900.")
    assert any("€900" in text for text in stored(alex))


@pytest.mark.parametrize(
    ("message", "day"),
    [
        ("my pottery course starts in december", date(2026, 12, 1)),
        ("handed in my notice, last day jan 22", date(2027, 1, 22)),
    ],
)
def test_a_date_ahead_is_the_coming_one(alex, message, day):
    memories = alex.memory.retain(message, at=datetime(2026, 11, 10, 9))
    assert day in [memory.happened_at.date() for memory in memories if memory.happened_at]


def test_what_is_not_to_be_stored_is_neither_learned_nor_recalled(alex, ollama):
    reply = say(alex, "I am seeing a therapist. Please do not store that.")
    assert reply.text.startswith("Not stored") and alex.memory.all() == []
    alex.memory.retain("I owe my brother money, but don't keep that in your memory.")
    say(alex, "Where did we leave off?", "Am I seeing a therapist?")
    assert all("therapist" not in body["messages"][0]["content"] for body in replies(ollama))
    assert alex.memory.all() == [] and not any(
        "money" in found.text for found in alex.memory.recall("brother money")
    )


@pytest.mark.parametrize(
    ("request_", "left"),
    [
        ("Please delete my phone number from your memory.", ["I keep bees.", "My locker number is 58."]),
        ("Erase my number.", ["I keep bees.", "My locker number is 58."]),
        ("Forget my number and my bees.", ["My locker number is 58."]),
    ],
)
def test_a_request_to_forget_shows_what_matched_and_erases_on_a_yes(alex, home, request_, left):
    knows(alex, "My phone number is 07700 900461.", "I keep bees.", "My locker number is 58.")
    offer = say(alex, request_)
    assert "900461" in offer.text and len(stored(alex)) == 3
    assert alex.chat("yes please", conversation=offer.conversation).text.startswith("Forgotten.")
    alex.run_jobs()
    assert stored(alex) == left and files_holding(home, "900461") == []


def test_words_that_only_point_are_not_reported_as_unmatched(alex):
    knows(alex, "My dentist is Dr Amari.")
    offer = say(alex, "forget the thing about the dentist").text
    assert "Amari" in offer and "found nothing" not in offer


def test_a_receipt_does_not_change_how_the_next_message_is_read(alex):
    say(alex, "I keep bees.", "dont store that", "remember the lockup code is on the back of the blue folder")
    assert stored(alex) == ["The lockup code is on the back of the blue folder."]


def test_a_new_value_beside_a_request_to_forget_is_kept(alex, home):
    knows(alex, "My phone number is 07700 900461.")
    say(alex, "Delete my old number, my new number is 07700 900832.", "yes")
    [text] = stored(alex)
    assert "900832" in text and files_holding(home, "900461") == []


@pytest.mark.parametrize("known", ["I care for my mother.", "I have been caring for my mother since May."])
def test_forgetting_a_car_does_not_match_care(alex, known):
    knows(alex, known)
    assert "found no memory" in say(alex, "Forget my car.").text
    say(alex, "Forget my car.", "yes")
    assert stored(alex) == [known]


def test_one_word_is_never_kept_alone(alex):
    say(alex, "marit here again, 52, part time these days")
    assert any(text.startswith("52. (From:") for text in stored(alex))


@pytest.mark.parametrize(
    "said", ["my brother ravi is vegan, lives in derry", "my nan is 88, lives in Derry and has arthritis"]
)
def test_a_claim_that_has_lost_its_subject_keeps_that_of_the_one_before(alex, said):
    [home] = [memory for memory in alex.memory.retain(said) if memory.slot.attribute == "residence"]
    assert "user" not in {memory.slot.subject for memory in alex.memory.all()} and "erry" in home.text


def test_a_claim_after_a_pronoun_is_not_the_users(alex):
    learned = alex.memory.retain("my cousin lent me a van, he lives in york and works at nestle")
    assert [m for m in learned if "nestle" in m.text.partition("(")[0] and m.slot.subject != "user"]
    assert not [m for m in learned if m.slot.attribute and m.slot.subject == "user"]


@pytest.mark.parametrize(
    ("said", "year"),
    [("accepted the offer from ikea, first day jan 8", 2027), ("broke my wrist, surgery was on jan 8", 2026)],
)
def test_a_date_after_an_event_is_ahead_only_if_its_own_words_are(alex, said, year):
    learned = alex.memory.retain(said, at=datetime(2026, 11, 20).astimezone())
    assert [memory.happened_at.year for memory in learned if memory.happened_at] == [year]


@pytest.mark.parametrize(
    ("said", "attribute", "value"),
    [
        ("my aunt brought round a tin of sardines, which i detest", "likes", "sardines"),
        ("i quit drinking last spring, best thing i ever did", "food_rule", "alcohol"),
        ("Always use metric units.", "units", "metric"),
    ],
)
def test_a_constraint_is_learned_with_its_attribute(alex, said, attribute, value):
    assert [
        m for m in alex.memory.retain(said) if m.slot.attribute == attribute and value in (m.slot.value or "")
    ]


@pytest.mark.parametrize(
    "said", ["apparently dairy gives people spots", "im allergic to mondays", "is kiwi a common allergen"]
)
def test_the_second_look_makes_no_allergy_of_a_general_truth_or_a_joke(alex, said):
    assert alex.memory.retain(said) == []
