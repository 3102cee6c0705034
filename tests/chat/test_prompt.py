from datetime import timedelta
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from kairo import Message, Role
from kairo.chat.budget import fit, tokens
from kairo.chat.prompt import Prompt, within
from kairo.inputs import moment
from tests.helpers import eventually, is_learning, last_prompt, last_system, replies, reply_with


def converse(kairo, user, ollama, *texts, conversation=None):
    systems = []
    for text in texts:
        conversation = user.chat(text, conversation=conversation).conversation
        kairo.wait_until_idle()
        systems.append(last_system(ollama))
    return conversation, systems


def test_a_later_turns_notes_follow_the_history_and_leave_all_before_them_as_it_was(kairo, alex, ollama):
    for text in ("My name is Noor.", "I keep bees on my roof.", "My van is green."):
        alex.memory.add(text)
    texts = ("Hello", "I am allergic to sesame.", "Where are my bees?", "Thanks!", "What colour is my van?")
    conversation, systems = converse(kairo, alex, ollama, *texts)
    assert len(set(systems)) == 1 and "Noor" in systems[0] and "bees" not in systems[0]
    sent = [body["messages"] for body in replies(ollama)]
    assert all(later[: len(earlier)] == earlier for earlier, later in pairwise(sent))
    assert "My van is green." in sent[-1][-1]["content"] and len(sent[-1]) == 10

    alex.chat("Thanks!", "technical", conversation).wait()  # Another persona rebuilds the prompt.
    system, *rest = (message["content"] for message in replies(ollama)[-1]["messages"])
    assert "bees on my roof" in system and "van is green" in system and tuple(rest[:-1:2]) == texts


def test_an_edited_or_forgotten_memory_leaves_the_prompt_at_once(kairo, alex, ollama):
    van, bees = alex.memory.add("My van is green."), alex.memory.add("I keep bees on my roof.")
    conversation, _ = converse(
        kairo, alex, ollama, "What colour is my van?", "Do I keep any insects on the roof?"
    )
    assert "green" in last_prompt(ollama) and "bees" in last_prompt(ollama)
    alex.memory.edit(van.id, "My van is purple.")
    alex.memory.forget(bees.id)
    _, [system] = converse(kairo, alex, ollama, "Thanks!", conversation=conversation)
    assert "purple" in system and "green" not in last_prompt(ollama) and "bees" not in last_prompt(ollama)


def test_the_prefix_is_warmed_after_learning_and_only_then(kairo, alex, ollama):
    conversation, _ = converse(kairo, alex, ollama, "I keep bees on my roof.")
    assert len(ollama.chats) == 1  # The model was not needed for that, and still holds the prompt.
    alex.memory.retain("My name is Noor.")
    kairo.wait_until_idle()
    warm = ollama.chats[-1]
    assert warm["options"]["num_predict"] == 1
    assert [m["content"] for m in warm["messages"][1:3]] == ["I keep bees on my roof.", "Noted."]
    calls = len(ollama.chats)
    _, [system] = converse(kairo, alex, ollama, "What is two plus two?", conversation=conversation)
    assert warm["messages"][0]["content"] == system
    assert len(ollama.chats) == calls + 1
    assert len({body["options"]["num_ctx"] for body in ollama.chats}) == 1


def test_a_slow_model_reads_the_opening_of_the_next_turn_once(kairo, alex, ollama):
    ollama.speed = 50
    converse(kairo, alex, ollama, "What is two plus two?")
    kairo.wait_until_idle()
    reply, warm = ollama.chats
    assert warm["options"]["num_predict"] == 1
    assert [m["content"] for m in warm["messages"][:3]] == [
        *(m["content"] for m in reply["messages"]),
        "Noted.",
    ]


def test_what_is_read_ahead_is_how_a_question_about_the_user_begins(kairo, alex, ollama):
    ollama.speed = 50
    alex.memory.add("My van is green.")
    conversation, _ = converse(kairo, alex, ollama, "What is two plus two?")
    read_ahead = ollama.chats[-1]["messages"][-1]["content"]
    converse(kairo, alex, ollama, "What colour is my van?", conversation=conversation)
    assert replies(ollama)[-1]["messages"][-1]["content"].startswith(f"{read_ahead}My van")


def test_a_remark_is_given_only_the_notes_that_are_near_it(alex, ollama):
    for text in ("Bram helped me move a wardrobe.", "I'm saving up for a trip to Japan."):
        alex.memory.add(text)
    alex.chat("i practised scales for an hour").wait()
    assert "wardrobe" not in last_prompt(ollama)
    alex.chat("just booked flights to tokyo").wait()
    assert "Japan" in last_prompt(ollama)


def test_a_long_chat_with_many_memories_fits_the_window(alex, ollama):
    with alex.bank.db.transaction():
        for n in range(300):
            alex.memories.set_pinned(
                alex.memories.add(f"I planted row {n} of the garden with beans.").id, True
            )
    alex.memory.ingest(
        Message(
            f"Turn {n} is about the garden. " + "Beans climb. " * 20,
            conversation="c",
            role=(Role.USER, Role.ASSISTANT)[n % 2],
        )
        for n in range(160)
    )
    alex.chat("What is in my garden?", persona="funny", conversation="c").wait()
    body = replies(ollama)[-1]
    assert body["options"]["num_ctx"] == 8192
    assert sum(tokens(m["content"]) + 5 for m in body["messages"]) + 768 <= 4096
    assert "comedian" in last_system(ollama) and "Earlier in this chat" in last_system(ollama)
    assert [m["role"] for m in body["messages"][:2]] == ["system", "user"]
    assert body["messages"][-1]["content"].endswith("What is in my garden?")


def test_history_is_trimmed_in_blocks(kairo, alex, ollama):
    reply_with(ollama, "Here is a thought. " * 25)
    converse(kairo, alex, ollama, *(f"What is {n} squared?" for n in range(16)))
    starts = [body["messages"][1]["content"] for body in replies(ollama)]
    assert 2 <= len(set(starts)) <= 4


def test_everything_known_is_available_to_what_do_you_know_about_me(alex, ollama):
    facts = [
        "I keep bees.",
        "My van is green.",
        "I play the oboe.",
        "I own a kayak.",
        "I collect stamps.",
        "I hate leeks.",
    ]
    for fact in facts:
        alex.memory.add(fact)
    alex.chat("What do you know about me?").wait()
    assert all(fact in last_system(ollama) for fact in facts)


def test_earlier_questions_and_replies_are_not_given_as_facts(kairo, alex, ollama):
    turns = {Role.USER: "What is my sister called?", Role.ASSISTANT: "Your sister is called Invented."}
    alex.memory.ingest(Message(text, conversation="c", role=role) for role, text in turns.items())
    assert alex.chat("What is my sister called?").recalled == []
    assert any(
        "Invented" in found.text for found in alex.chat("What did you say my sister is called?").recalled
    )


@given(
    st.text(min_size=1),
    st.integers(1, 400),
    st.lists(st.tuples(st.sampled_from(["user", "assistant"]), st.text())),
)
def test_no_prompt_overflows_the_window(unit, repeats, history):
    turns = tuple((role, text * repeats) for role, text in history)
    prompt = within(Prompt(unit * repeats, turns, unit * repeats, 2048), 1280)
    texts = [prompt.system, prompt.message, *(text for _, text in prompt.history)]
    assert sum(tokens(text) + 5 for text in texts) <= 1280
    assert not prompt.history or prompt.history[0][0] == "user"


@given(st.text(), st.integers(10, 50))
def test_fitting_keeps_what_fits_and_meets_the_budget(text, budget):
    assert tokens(fit(text, budget)) <= budget
    assert tokens(text) > budget or fit(text, budget) == text


def test_on_a_slow_machine_learning_leaves_the_model_to_the_chat_until_it_pauses(
    kairo, alex, ollama, monkeypatch
):
    ollama.speed = 50
    kairo.start_worker()
    alex.chat("My sister rang today. She keeps bees on her roof.").wait()
    eventually(alex.memory.all)
    assert not any(map(is_learning, ollama.chats))
    monkeypatch.setattr("kairo.worker.BACKLOG_QUIET_SECONDS", 0)
    eventually(lambda: any(map(is_learning, ollama.chats)))


def test_a_question_is_pointed_at_the_latest_telling_and_never_at_an_edited_one(kairo, alex, ollama):
    kairo.scorer.enabled = False  # It would ask which count holds, and neither would be given meanwhile.
    alex.memory.retain("I have read four novels this year.", at=moment() - timedelta(days=30))
    [newer] = alex.memory.retain("I have read nine novels this year. Any tips for a tenth?")

    def pointer():
        assert alex.chat("How many novels have I read?").text
        return replies(ollama)[-1]["messages"][-1]["content"].splitlines()[1]

    assert pointer() == '- The user said: "I have read nine novels this year."'
    alex.memory.edit(newer.id, "I have read eight novels this year.")
    assert pointer() == '- The user said: "I have read eight novels this year."'
