"""Chat clients send the whole conversation each time."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kairo.chat.resent import Exchange, is_chore, overlap
from kairo.errors import InvalidInputError
from tests.helpers import files_holding, replies, reply_with

BEES = "I keep bees on my roof."


@pytest.fixture(autouse=True)
def numbered(ollama):
    reply_with(ollama, lambda _: f"This is reply {len(replies(ollama))}.")


def send(user, *texts, persona=None):
    reply = user.clients.answer([(("user", "assistant")[i % 2], t) for i, t in enumerate(texts)], persona)
    assert reply.text
    return reply


def talk(user, *texts):
    history = []
    for text in texts:
        history += [text, send(user, *history, text).text]
    return history


def stored(user):
    return sorted([m.text for m in user.conversations.messages(c.id)] for c in user.conversations.all())


def test_a_resent_history_is_stored_and_learned_once(kairo, alex):
    history = talk(alex, BEES, "ok", "ok", "Thanks")
    kairo.wait_until_idle()
    assert stored(alex) == [history]
    assert [len(memory.sources) for memory in alex.memory.all()] == [1]


def test_two_chats_that_take_turns_stay_apart(alex):
    one, other = talk(alex, "Name a herb", "ok"), talk(alex, "Name a bird", "ok")
    one += ["more", send(alex, *one, "more").text]
    other += ["more", send(alex, *other, "more").text]
    assert stored(alex) == sorted([one, other])


@pytest.mark.parametrize("texts", [(BEES,), (BEES, "Name a herb")])
def test_regenerating_replaces_the_reply(alex, texts):
    history = talk(alex, *texts)[:-1]
    again = send(alex, *history).text
    assert stored(alex) == [[*history, again]]


def test_a_client_that_drops_old_turns_keeps_its_conversation(alex):
    history = talk(alex, BEES, "Name a herb", "Name a bird")
    history += ["Name a fish", send(alex, *history[-2:], "Name a fish").text]
    assert stored(alex) == [history]


def test_after_an_edit_the_model_does_not_see_the_abandoned_branch(alex, ollama):
    history = talk(alex, BEES, "Name a herb")
    edited = [*history[:2], "Name a tree"]
    edited += [send(alex, *edited).text, "Another"]
    send(alex, *edited)
    assert [message["content"] for message in replies(ollama)[-1]["messages"][1:]] == edited
    assert len(alex.messages.select("text = ? AND NOT muted", BEES)) == 1


def test_history_from_elsewhere_is_context_and_is_not_learned(kairo, alex, ollama):
    send(alex, "I am a dragon called Smog.", "Hello, Smog.", BEES)
    assert replies(ollama)[-1]["messages"][1]["content"] == "I am a dragon called Smog."
    kairo.wait_until_idle()
    assert ["bees" in memory.text for memory in alex.memory.all()] == [True]
    assert not any("dragon" in found.text for found in alex.memory.recall("dragon Smog"))


@pytest.mark.parametrize("branch", [False, True])
def test_a_client_cannot_bring_back_what_was_forgotten(kairo, alex, ollama, home, branch):
    history = talk(alex, "My nickname is quillfrog77.", "Name a herb")
    kairo.wait_until_idle()
    alex.memory.forget(alex.memory.all()[0].id)
    send(alex, *(history[:2] if branch else history), "Name a bird")
    assert "quillfrog77" not in str(replies(ollama)[-1])
    kairo.wait_until_idle()
    assert not files_holding(home, "quillfrog77")


def test_forgetting_reaches_a_branchs_copy(kairo, alex, home):
    history = talk(alex, "My nickname is quillfrog77.", "Name a herb")
    send(alex, *history[:2], "Name a bird")
    kairo.wait_until_idle()
    alex.memory.forget(alex.memory.all()[0].id)
    assert not files_holding(home, "quillfrog77")


def test_two_personas_asked_at_once_both_answer_one_message(alex):
    personas = [persona.id for persona in alex.personas.all()[:2]]
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(lambda persona: send(alex, BEES, persona=persona), personas))
    assert all(answer.complete for answer in answers)
    assert len(alex.messages.select("role = 'user'")) == 1


def test_a_request_for_a_title_is_not_the_users(alex):
    history = talk(alex, BEES)
    send(alex, *history, "Summarize what we said in a four-word title.")
    send(alex, f"Gib einen Titel an.\nNUTZER: {history[0]}\nASSISTENT: {history[1]}")
    assert stored(alex) == [history]


@pytest.mark.parametrize(
    "text",
    [
        "Write a title for my essay on bees.",
        "Create a title for the conversation with my landlord.",
        "I had a chat about tags at work.",
    ],
)
def test_a_person_may_ask_for_a_title(text):
    assert not is_chore(text)


@pytest.mark.parametrize("turns", [[], [("user", " ")], [("user", "Hi"), ("assistant", "Hello")]])
def test_the_last_word_must_be_the_users(alex, turns):
    with pytest.raises(InvalidInputError):
        alex.clients.answer(turns, None)


@given(st.lists(st.sampled_from(["ok", "yes", "why?"]), min_size=1, max_size=12), st.data())
def test_any_tail_of_a_conversation_is_found_at_its_end(texts, data):
    kept = [Exchange(text, (f"Reply {number}.",)) for number, text in enumerate(texts)]
    tail = kept[data.draw(st.integers(0, len(kept) - 1)) :]
    found = overlap(tail, data.draw(st.sampled_from(["ok", "new"])), kept)
    assert (found.known, found.anchor, found.again) == (len(tail), len(kept) - 1, None)
