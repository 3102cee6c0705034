import pytest

from kairo import Message, Role
from kairo.chat.budget import PER_MESSAGE, tokens
from kairo.memory.learning.restating import MAX_OUTPUT, SYSTEM
from tests.fake_ollama import Script
from tests.helpers import converse, is_learning, restate_with, stored

TURNS = ("> I adore the cello. Do you play an instrument?", "yes, the oboe")
OWN_WORDS = "Yes, the oboe. (Asked: “Do you play an instrument?”)"


@pytest.mark.parametrize("answer", ["I play the oboe.", "Yes, I play the oboe.", "You play the oboe."])
@pytest.mark.every_mode
def test_a_restatement_that_the_turns_entail_is_stored(alex, ollama, answer):
    restate_with(ollama, answer)
    converse(alex, *TURNS)
    assert stored(alex) == ["I play the oboe."]
    [request] = filter(is_learning, ollama.chats)
    assert request["options"]["num_predict"] == MAX_OUTPUT + 3072 * bool(request["think"])
    assert sum(tokens(message["content"]) + PER_MESSAGE for message in request["messages"]) < 300


@pytest.mark.parametrize(
    "answer",
    [
        "",
        '{"facts": ["I play the ob',
        "I play the bassoon.",
        "I don't play the oboe.",
        "My sister plays the oboe.",
        "I play the oboe in Vienna.",
        "I adore the cello.",
        "Well, you play the oboe.",
        "Do I play the oboe?",
        SYSTEM,
        Script(thinking="I play the oboe."),
        Script(pieces=["I play the oboe "], endless=True),
    ],
)
def test_an_unusable_answer_keeps_the_users_own_words(alex, ollama, answer):
    restate_with(ollama, answer)
    converse(alex, *TURNS)
    assert (stored(alex), alex.memory.failures()) == ([OWN_WORDS], [])


def test_the_assistants_own_value_does_not_become_the_users(alex, ollama):
    restate_with(ollama, "I live in Rome and Paris.")
    converse(alex, "> I live in Rome. You?", "Paris")
    [text] = stored(alex)
    assert text.startswith("Paris. (Asked:")


def test_with_ollama_down_the_users_own_words_are_kept(alex, ollama):
    ollama.stop()
    converse(alex, *TURNS)
    assert stored(alex) == [OWN_WORDS]


def test_without_the_entailment_model_the_chat_model_is_not_asked(kairo, alex, ollama):
    kairo.scorer.enabled = False
    converse(alex, *TURNS)
    assert (stored(alex), ollama.chats) == ([OWN_WORDS], [])


def test_a_bare_answer_about_someone_else_is_not_the_users(alex):
    converse(alex, "> Does your son have any allergies?", "yeah, eggs")
    [memory] = alex.memory.all()
    assert (memory.slot.subject, memory.slot.attribute) == ("son", "allergy")


def learned_during_a_reply(kairo, alex, ollama):
    restate_with(ollama, "I play the oboe.")
    kairo.model.begin_reply()
    alex.memory.ingest(
        [
            Message(TURNS[0][2:], conversation="music", role=Role.ASSISTANT),
            Message(TURNS[1], conversation="music"),
        ],
        learn=True,
    )
    while alex.bank.jobs.run_next({"learn": alex.handlers()["learn"]}):
        pass
    kairo.model.end_reply()
    [memory] = alex.memory.all()
    return memory


def test_while_a_reply_has_the_model_a_claim_is_kept_and_restated_later(kairo, alex, ollama):
    memory = learned_during_a_reply(kairo, alex, ollama)
    assert memory.text == OWN_WORDS
    alex.run_jobs()
    assert [(each.id, each.text) for each in alex.memory.all()] == [(memory.id, "I play the oboe.")]


def test_a_late_restatement_leaves_a_memory_that_the_user_has_touched(kairo, alex, ollama):
    alex.memories.set_pinned(learned_during_a_reply(kairo, alex, ollama).id, True)
    alex.run_jobs()
    assert (stored(alex), ollama.chats) == ([OWN_WORDS], [])
