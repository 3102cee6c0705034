from datetime import date, datetime

import pytest

from kairo import Kairo, KairoError, Kind, Message, Role
from kairo.chat.budget import PER_MESSAGE, tokens
from kairo.memory.learning.language import english
from kairo.memory.learning.rewrite import MAX_OUTPUT, PROMPT, prompt
from kairo.storage.jobs import MAX_FAILURES
from tests.fake_ollama import Script
from tests.helpers import files_holding, is_learning, reply_with


def stored(user):
    return [memory.text for memory in user.memory.all()]


def learn_with(ollama, answer):
    ollama.respond = lambda body: answer if is_learning(body) else "Noted."


@pytest.mark.parametrize(
    "answer", ["", '{"facts": ["I keep be', '{"van": 3}', Script(thinking="- I keep bees on my roof.")]
)
def test_an_unusable_answer_is_retried_then_shown_and_the_message_stays_searchable(
    kairo, alex, ollama, answer
):
    learn_with(ollama, answer)
    assert alex.memory.retain("I keep bees on my roof.") == []
    kairo.wait_until_idle()
    assert len(ollama.chats) == MAX_FAILURES
    [(message, reason)] = alex.memory.failures()
    assert message.text == "I keep bees on my roof." and "nothing was learned" in reason
    assert alex.memory.recall("bees")[0].source == "message"

    learn_with(ollama, "- I keep bees on my roof.")
    alex.memory.retry_failures()
    kairo.wait_until_idle()
    assert (stored(alex), alex.memory.failures()) == (["I keep bees on my roof."], [])


@pytest.mark.parametrize(
    "answer",
    [
        'Sure! Here you go:\n```json\n{"facts": ["I play the oboe."]}\n```\nAnything else?',
        "Hello!\n- I play the oboe.\nHope that helps.",
        '<think>{"maybe": "bassoon"}</think>- I play the oboe.',
        "- <fact>\n- I play the oboe.\n- The user plays the oboe.\n- I play oboe.\n- Playing the"
        " oboe is what I do.",
        "- I play the bassoon.",
        "- I don't play the oboe.",
        english().example["facts"],
        PROMPT[0][1],
    ],
)
def test_whatever_the_model_adds_only_the_message_is_learned(alex, ollama, answer):
    learn_with(ollama, answer)
    alex.memory.retain("I play the oboe.")
    assert stored(alex) == ["I play the oboe."]


@pytest.mark.parametrize("message", ["mm, right.", "Morning!", "How do tides work?"])
def test_a_message_without_a_claim_costs_no_model_call(alex, ollama, message):
    assert alex.memory.retain(message) == [] and ollama.chats == []


def test_a_faithful_split_is_accepted(alex, ollama):
    learn_with(ollama, "- My uncle Raf keeps goats.\n- My uncle Raf lives in Crete.")
    alex.memory.retain("My uncle Raf, who keeps goats, lives in Crete.")
    assert stored(alex) == ["My uncle Raf keeps goats.", "My uncle Raf lives in Crete."]


def test_another_persons_fact_does_not_become_the_users(alex, ollama):
    learn_with(ollama, "- I live in Crete.")
    [memory] = alex.memory.retain("My uncle lives in Crete.")
    assert (memory.text, memory.slot.subject) == ("My uncle lives in Crete.", "uncle")


def test_a_model_that_runs_on_is_capped(alex, ollama):
    learn_with(ollama, Script(pieces=["- I own a kayak.\n"], endless=True))
    alex.memory.retain("I own a kayak.")
    assert stored(alex) == ["I own a kayak."] and ollama.chats[0]["options"]["num_predict"] <= MAX_OUTPUT
    assert alex.chat("Hello").text == "Noted."


def test_the_assistants_words_teach_nothing(kairo, alex, ollama):
    reply_with(ollama, "I love pottery. You would love pottery.")
    alex.chat("Suggest a hobby.").wait()
    alex.memory.ingest([Message("I live in a data centre.", role=Role.ASSISTANT)], learn=True)
    kairo.wait_until_idle()
    assert stored(alex) == []


def test_asking_again_and_again_changes_no_memory(kairo, alex, ollama):
    [before] = alex.memory.retain("I drink rooibos.")
    alex.personas.save("Pirate", "You are a pirate.")
    reply_with(ollama, "Arr, I be a pirate, and ye drink rooibos.")
    for _ in range(20):
        alex.chat("What do I drink?", "pirate").wait()
    kairo.wait_until_idle()
    [after] = alex.memory.all()
    assert (after.text, after.sources, after.confidence) == (before.text, before.sources, before.confidence)


def test_the_end_of_a_long_message_is_the_users(alex):
    [memory] = alex.memory.retain("What else is there to say about rain? " * 158 + "I sold my cello.")
    assert (memory.text, memory.speaker) == ("I sold my cello.", None)


def test_a_fact_stays_in_its_language(alex, ollama):
    learn_with(ollama, "- I grow tomatoes on the balcony.")
    alex.memory.retain("Ich züchte Tomaten auf dem Balkon.")
    assert stored(alex) == ["Ich züchte Tomaten auf dem Balkon."]


def test_a_repeat_strengthens_and_a_lookalike_does_not(alex):
    [first] = alex.memory.retain("I love hiking.")
    [again] = alex.memory.retain("I really enjoy hiking!")
    assert again.id == first.id and again.confidence > first.confidence and len(again.sources) == 2
    alex.memory.retain("I love biking.")
    assert len(stored(alex)) == 2


def test_kinds_and_dates_come_from_when_the_message_was_written(alex):
    at = datetime(2026, 3, 11, 9)
    said = (
        "I adopted a greyhound yesterday. I am a nurse. From now on use metric units. I fly to Oslo next"
        " Friday."
    )
    event, fact, wish, plan = alex.memory.retain(said, at=at)
    assert [m.kind for m in (event, fact, wish, plan)] == [
        Kind.EPISODIC,
        Kind.SEMANTIC,
        Kind.PROCEDURAL,
        Kind.EPISODIC,
    ]
    assert (event.happened_at.date(), fact.happened_at) == (date(2026, 3, 10), None)
    assert plan.happened_at > at.astimezone() and plan.happened_at.weekday() == 4 and "Oslo" in plan.entities


def test_a_secret_reaches_neither_the_disk_nor_the_model(kairo, alex, ollama, home):
    alex.chat("My wifi password is hunter2blue and I live on the third floor.").wait()
    kairo.wait_until_idle()
    assert stored(alex) == ["I live on the third floor."]
    assert files_holding(home, "hunter2blue") == [] and "hunter2blue" not in str(ollama.chats)


def test_learning_waits_for_ollama_and_resumes_in_another_process(alex, ollama):
    ollama.stop()
    with pytest.raises(KairoError, match="will be learned from later"):
        alex.memory.retain("I own a kayak.")
    ollama.start()
    with Kairo.open() as later:
        user = later.user("alex")
        later.wait_until_idle()
        assert stored(user) == ["I own a kayak."]


def test_the_prompt_is_short():
    assert sum(tokens(text) + PER_MESSAGE for _, text in prompt(english())) < 400
