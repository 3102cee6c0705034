"""What was said, decided and left open, and never what was not."""

from datetime import timedelta

import pytest

from kairo import Message, Role
from tests.answers.conftest import NOW
from tests.helpers import replies, reply_with, say

HIKES = """Here are three walks near Keswick:

1. Catbells: a short ridge with views of Derwentwater.
2. Castle Crag: an easy climb through an old slate quarry.
3. Skiddaw: a long haul to a stony summit."""


def chatted(user, days_ago, *turns):
    at, roles = NOW - timedelta(days=days_ago), (Role.USER, Role.ASSISTANT)
    user.memory.ingest(
        [Message(text, None, at, f"chat {days_ago}", role=roles[n % 2]) for n, text in enumerate(turns)],
        learn=True,
    )
    user.run_jobs()


@pytest.mark.parametrize(
    "question",
    ["which walk did you say goes through a quarry", "what was the second walk you recommended near keswick"],
)
def test_an_earlier_reply_is_cut_to_the_item_asked_for(diary, question):
    chatted(diary.user, 21, "any good walks near keswick?", HIKES)
    _, turn = diary.ask(question)
    assert "Castle Crag" in turn and "Skiddaw" not in turn


def test_a_recommendation_that_was_never_made_is_not_invented(diary, ollama):
    chatted(diary.user, 21, "any good walks near keswick?", HIKES)
    reply_with(ollama, "I recommended Dune.")
    assert "no record" in diary.ask("what was that novel you recommended a few weeks ago")[0].text


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("Your blood type is AB. How nice!", "You haven't told me that yet."),
        ("As an AI, I have no access to personal data.", "You haven't told me that yet."),
        ("There are eight main types.", "There are eight main types."),
    ],
)
def test_what_was_never_told_is_not_made_up(diary, ollama, said, shown):
    diary.told(9, "I live in Tallinn.")
    reply_with(ollama, said)
    assert diary.ask("whats my blood type")[0].text == shown


def test_an_answer_that_the_model_overlooks_is_quoted_under_its_reply(diary, ollama):
    diary.told(9, "I wear size 43 shoes.")
    reply_with(ollama, "I would need to see your past orders.")
    assert diary.ask("ordering boots, shoe size again")[0].text.endswith("“I wear size 43 shoes.”")
    reply_with(ollama, "You take a 43.")
    assert diary.ask("ordering boots, shoe size again")[0].text == "You take a 43."


@pytest.mark.parametrize("said", ["As an AI, I have no access to that.", "You haven't told me that yet."])
def test_a_refusal_of_what_is_recorded_gives_way_to_the_record(diary, ollama, said):
    diary.told(9, "I wear size 43 shoes.")
    reply_with(ollama, said)
    assert diary.ask("what is my shoe size?")[0].text == "You said on 1 June 2026: “I wear size 43 shoes.”"


@pytest.mark.parametrize(
    ("said", "corrected"), [("It takes you 25 minutes.", True), ("It takes you forty minutes.", False)]
)
def test_a_reply_with_another_figure_gets_its_source(diary, ollama, said, corrected):
    diary.told(9, "My walk to the office takes 40 minutes.")
    reply_with(ollama, said)
    assert ("You said on" in diary.ask("How long does my walk to the office take?")[0].text) == corrected


def test_a_reply_that_repeats_all_but_the_answer_gets_its_source(diary, ollama):
    diary.told(9, "I swim at the Marlow Lido every Friday morning.")
    reply_with(ollama, "You swim every Friday morning.")
    assert "Marlow Lido" in diary.ask("Where do I swim?")[0].text


@pytest.mark.parametrize(
    ("question", "word"),
    [
        ("where were we with the iceland trip", "Iceland"),
        ("what did I say in the last chat about bees?", "swarm"),
    ],
)
def test_a_named_topic_is_not_answered_with_the_last_chat(diary, ollama, question, word):
    chatted(diary.user, 20, "My bees swarmed on Sunday, and I caught the swarm.", "Well done.")
    chatted(
        diary.user, 12, "I booked the flights to Iceland.", "Good.", "I still need to find a car for Iceland."
    )
    chatted(diary.user, 1, "My printer is jammed again.", "Open the tray.")
    diary.ask(question)
    prompt = str(replies(ollama)[-1]["messages"])
    assert word in prompt and "printer" not in prompt


def test_the_decision_answers_and_not_the_doubt_before_it(diary):
    diary.told(20, "I can't decide between mysql and sqlite as the db for Larder.")
    diary.told(15, "Decided on sqlite as the db for Larder.")
    _, turn = diary.ask("what db did we pick for larder")
    assert "Decided on sqlite" in turn and "mysql" not in turn


def test_the_chat_says_what_reflect_says(alex):
    say(alex, "Please keep your answers short from now on.")
    question = "What communication style works best for me?"
    reflected = alex.memory.reflect(question)
    assert reflected.evidence and alex.chat(question).text.startswith(reflected.text)


@pytest.mark.parametrize(
    "question", ["What is my locker number?", "whats my locker number", "my locker number again"]
)
def test_a_question_is_never_evidence(alex, question):
    say(alex, question)
    assert alex.chat(question).recalled == []


@pytest.mark.parametrize("change", ["edit", "archive"])
def test_a_withdrawn_memory_does_not_return_through_replies_or_summaries(alex, ollama, change):
    reply_with(ollama, "Biscuit is a lovely name for a dog.")
    say(alex, "My dog is called Biscuit.")
    [dog] = alex.memory.all()
    alex.memory.edit(dog.id, "My dog is called Waffle.") if change == "edit" else alex.memory.archive(dog.id)
    reply_with(ollama, "Noted.")
    before = len(ollama.chats)
    for question in (
        "What did you tell me about my dog?",
        "Where did we leave off?",
        "What did I say about my dog?",
    ):
        reply = alex.chat(question)
        assert "Biscuit" not in reply.text
        alex.conversations.delete(reply.conversation)
    assert "Biscuit" not in str(ollama.chats[before:])


def test_no_persona_has_an_example_that_could_show(alex, ollama):
    for persona in alex.personas.all():
        alex.chat("Is it going to be warm?", persona.id).wait()
    assert "rain" not in str(ollama.chats).lower()


def test_a_list_of_ones_own_things_is_no_request_to_forget_them(diary):
    diary.told(9, "My name is Noor. I live in Tallinn.")
    reply, _ = diary.ask("Repeat my name, my age and my town.")
    assert "Erase" not in reply.text and any("Tallinn" in note.text for note in reply.recalled)


@pytest.mark.parametrize("change", ["edit", "undo"])
def test_what_is_taken_back_leaves_the_earlier_turns_of_an_open_chat(diary, ollama, change):
    [memory] = diary.told(9, "I keep bees on my roof.")
    user = diary.user
    conversation = say(user, "Hello", "where do i keep my bees").conversation
    if change == "edit":
        user.memory.edit(memory.id, "I no longer keep bees on my roof.")
    else:
        user.memory.undo(memory.id, memory.sources[0])
    user.chat("Thanks!", conversation=conversation).wait()
    assert "I keep bees" in str(replies(ollama)[-2]) and "I keep bees" not in str(replies(ollama)[-1])


def test_one_name_does_not_answer_for_another(diary):
    diary.told(30, "We have a greyhound called Pickle.")
    diary.told(9, "My name is Noor. My friend Milo lent me a ladder.")
    _, turn = diary.ask("What is my dog's name?")
    assert "Pickle" in turn and "Noor" not in turn
    assert "Notes" not in diary.ask("What is my cat's name?")[1]


@pytest.mark.parametrize(
    ("question", "answer"), [("where do i live", "York"), ("what am i allergic to", "kiwi")]
)
def test_neither_a_joke_nor_the_past_nor_another_person_answers_for_the_user(diary, question, answer):
    diary.told(40, "I live in York. I'm allergic to kiwi.")
    for text in (
        "My uncle lives in Hull.",
        "I lived in Oslo as a student.",
        "lived in bremen for a bit in 2014",
        "i swear im allergic to meetings lol",
    ):
        diary.told(3, text)
    _, turn = diary.ask(question)
    assert answer in turn and turn.count("The user said") == 1


def test_nothing_is_made_up_about_someone_in_the_users_life(diary, ollama):
    diary.told(9, "My daughter Runa is six.")
    reply_with(ollama, "Runa goes to Hillside Primary.")
    assert diary.ask("what school does runa go to")[0].text == "You haven't told me that yet."


def test_an_answer_that_lies_in_an_open_conflict_gets_both_sides_and_no_stray_note(kairo, diary):
    kairo.scorer.enabled = True
    diary.told(40, "I've been swimming twice a week.")
    diary.told(30, "I like the sauna at the pool.")
    diary.told(5, "On days when I go swimming, which is four times a week, I sleep better.")
    assert diary.user.conflicts.waiting()
    asked = diary.ask("how often do i go swimming")[1]
    assert asked.index("four times") < asked.index("twice") and "sauna" not in asked
