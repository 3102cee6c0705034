"""Prompts are sized by the model's window and by how fast it reads."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kairo import Kairo
from kairo.chat.budget import Budget, tokens
from tests.helpers import last_system, replies, reply_with

PLANTS = "beans peas leeks kale chard onions garlic beets carrots turnips radishes squash".split()  # noqa: SIM905
QUESTION = "Any tips for what I grow in my garden?"
SLOW, FAST = 50, 3000


@pytest.fixture
def gardener(alex):
    for plant in PLANTS:
        alex.memory.add(f"I grow {plant} in my garden.")
    return alex


def notes_given(user, conversation=None):
    reply = user.chat(QUESTION, conversation=conversation)
    reply.wait()
    return len(reply.recalled)


@pytest.mark.parametrize(
    ("speed", "window", "notes"), [(SLOW, 32_768, 5), (FAST, 32_768, 12), (FAST, 4096, 9), (FAST, 2048, 5)]
)
def test_more_is_recalled_only_when_both_window_and_speed_allow(gardener, ollama, speed, window, notes):
    ollama.speed = speed
    ollama.load("scripted", {"num_ctx": window})
    for persona in ("friendly", "technical"):
        gardener.chat("Hello", persona).wait()
    assert notes_given(gardener) == notes


def test_a_cached_prompt_does_not_pass_for_a_fast_machine(kairo, gardener, ollama, home):
    ollama.speed = SLOW
    for _ in range(3):
        gardener.chat("Hello").wait()
    assert kairo.model.capacity.speed == pytest.approx(SLOW, rel=0.1)
    (home / "pace.json").write_text('{"speeds": ["damaged"]}')
    with Kairo.open() as other:
        other.user("alex").chat("Hello").wait()
        assert other.model.capacity.speed == 0


def test_a_new_budget_waits_until_the_prompt_is_rebuilt(gardener, ollama):
    ollama.speed = FAST
    first = gardener.chat(QUESTION)
    first.wait()
    before = last_system(ollama)
    assert notes_given(gardener, first.conversation) == 5 and last_system(ollama) == before
    gardener.personas.choose("technical")
    assert notes_given(gardener, first.conversation) == 12


def test_the_next_process_starts_with_what_was_measured_for_that_model(gardener, ollama, monkeypatch):
    ollama.speed = FAST
    gardener.chat("Hello").wait()
    with Kairo.open() as other:
        assert notes_given(other.user("alex")) == 12
    ollama.models.append("larger")
    ollama.speed = SLOW
    monkeypatch.setenv("KAIRO_MODEL", "larger")
    with Kairo.open() as other:
        other.user("alex").chat("Hello").wait()
        assert notes_given(other.user("alex")) == 5


@pytest.mark.parametrize(
    ("speed", "chosen", "whole"),
    [(SLOW, "", False), (FAST, "", True), (SLOW, "8192", True), (FAST, "2048", False)],
)
def test_history_follows_the_model_unless_the_window_is_set(ollama, monkeypatch, speed, chosen, whole):
    ollama.speed = speed
    monkeypatch.setenv("KAIRO_CONTEXT_TOKENS", chosen)
    reply_with(ollama, "word " * 400)
    with Kairo.open() as kairo:
        conversation = None
        for number in range(5):
            reply = kairo.user("alex").chat(f"What is {number} squared?", conversation=conversation)
            reply.wait()
            conversation = reply.conversation
    assert (len(replies(ollama)[-1]["messages"]) == 10) == whole


def test_a_window_that_has_shrunk_is_never_overflowed(alex, ollama):
    reply_with(ollama, "word " * 500)
    first = alex.chat("word " * 400)
    first.wait()
    ollama.load("scripted", {"num_ctx": 2048})
    alex.chat("word " * 600, conversation=first.conversation).wait()
    body = replies(ollama)[-1]
    assert sum(tokens(m["content"]) + 5 for m in body["messages"]) + body["options"]["num_predict"] <= 2048


@given(st.integers(4096, 262_144), st.floats(0, 100_000))
def test_the_parts_leave_room_for_the_rest_and_never_shrink(window, speed):
    budget, slow = Budget.of(window, speed), Budget()
    assert budget.notes_tokens + budget.profile_tokens + budget.history_tokens <= 0.6 * window
    assert budget.notes >= slow.notes and budget.history_tokens >= slow.history_tokens
    assert speed > 300 or budget == slow
