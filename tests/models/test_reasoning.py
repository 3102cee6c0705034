"""Models that reason whatever they are told."""

import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kairo import Kairo
from kairo.errors import UnusableOutputError
from kairo.models.thinking import ThinkingFilter
from tests.fake_ollama import Script
from tests.helpers import files_holding, replies, reply_with, tell


@pytest.fixture(params=["qwen3", "gpt-oss"])
def mode(request):
    return request.param


def test_reasoning_can_be_read_and_is_never_stored_or_sent_again(kairo, alex, ollama, home, mode):
    first = alex.chat("I keep bees on my roof.")
    assert list(first) == ["Noted."]
    alex.chat("My sister rang today. She keeps goats.", conversation=first.conversation).wait()
    kairo.wait_until_idle()
    assert first.reasoning == alex.conversations.reasoning(first.id) and "musingzz" in first.reasoning
    assert "musingzz" not in json.dumps(ollama.chats) and files_holding(home, "musingzz") == []
    assert {body["think"] for body in ollama.chats} == {"low" if mode == "gpt-oss" else True}


def test_reasoning_goes_with_anything_that_is_forgotten(kairo, alex):
    bees = alex.memory.add("I keep bees.")
    reply = alex.chat("Hello")
    reply.wait()
    cached = dict(alex.bank.cache)
    alex.memory.forget(bees.id)
    alex.bank.cache.update(cached)  # as it would be in another process
    assert alex.conversations.reasoning(reply.id) == ""


def test_reasoning_and_answer_each_have_their_own_budget(ollama, monkeypatch):
    monkeypatch.setenv("KAIRO_REPLY_TOKENS", "5")
    reply_with(ollama, Script(pieces=["word "], endless=True))
    with Kairo.open() as kairo:
        reply = kairo.user("alex").chat("Hello")
        assert (reply.text, reply.complete) == ("word " * 5, False)
    monkeypatch.setenv("KAIRO_REASONING_TOKENS", "64")
    with Kairo.open() as kairo, pytest.raises(UnusableOutputError, match="KAIRO_REASONING_TOKENS"):
        list(kairo.user("alex").chat("Hello"))


def test_reading_ahead_sets_off_no_reasoning(kairo, alex, ollama):
    alex.conversations.focus(None)
    kairo.wait_until_idle()
    assert [body["options"]["num_predict"] for body in ollama.chats] == [1]


def test_a_clients_title_is_the_answer_alone_and_its_folded_reasoning_is_dropped(alex, ollama):
    reply_with(ollama, "Bees")
    chore = "### Task:\nGenerate a concise, 3-5 word title summarizing the chat history.\nUSER: bees?"
    assert alex.clients.answer([("user", chore)], None).text == "Bees"
    for folded in ("<think>musingzz</think>", '<details type="reasoning" done="true">musingzz</details>'):
        alex.clients.answer(
            [("user", "Hi"), ("assistant", f"{folded}\nHello."), ("user", "And?")], None
        ).wait()
        assert replies(ollama)[-1]["messages"][2]["content"] == "Hello."


def test_a_debate_reaches_its_verdict(alex, ollama):
    [conflict] = tell(alex, "I live in Ghent.", "I live in Porto.")
    ollama.queue("It came first.", "It came last.", '```json\n{"verdict": "keep", "note": 1}\n```')
    debated = alex.conflicts.debate(conflict.id)
    assert debated.proposal.choice == "newer" and debated.transcript[0].text == "It came first."


@pytest.mark.parametrize("capabilities", [["completion"], ["completion", "thinking"]])
def test_a_model_that_does_not_say_that_it_reasons_is_found_out(kairo, alex, ollama, home, capabilities):
    ollama.details["scripted"] = {"capabilities": capabilities, "details": {}, "template": "{{ .Think }}"}
    first = alex.chat("Hello")
    assert first.text == "Noted." and files_holding(home, "musingzz") == []
    assert [said.text for said in alex.conversations.messages(first.conversation)] == ["Hello", "Noted."]
    assert kairo.model.complete([("user", "Hello")], max_tokens=9).text == "Noted."
    assert list(alex.chat("Hello")) == ["Noted."]


@pytest.mark.parametrize("mode", ["0.24"])
class TestOtherModels:
    @pytest.mark.parametrize(
        "shown",
        [
            {"template": "{{ if and $.IsThinkSet (not $.Think) }}"},
            {"modelfile": "FROM x\nRENDERER qwen3.5\n"},
        ],
    )
    def test_one_that_can_be_told_not_to_reason_is_told(self, alex, ollama, shown):
        ollama.details["scripted"] = {"capabilities": ["completion", "thinking"], **shown}
        assert alex.chat("Hello").text == "Noted."
        assert (ollama.chats[0]["think"], ollama.chats[0]["options"]["num_predict"]) == (False, 768)

    @pytest.mark.parametrize(
        ("asked", "answer"),
        [("What does </think> do?", "A lone </think> ends it."), ("Which tag?", "It is `</think>`.")],
    )
    def test_an_answer_about_the_tag_stays_whole(self, alex, ollama, asked, answer):
        reply_with(ollama, answer)
        assert alex.chat(asked).text == answer and len(ollama.chats) == 1

    @given(
        st.lists(st.integers(0, 40)), st.sampled_from([(" <think>", False), ("<think>", True), ("", True)])
    )
    def test_reasoning_is_set_aside_wherever_the_stream_is_cut(self, mode, cuts, start):
        text = f"{start[0]}a <b> c</think>\n\n<3 Use <think> tags."
        thinking, edges = ThinkingFilter(begun=start[1]), [0, *sorted(cuts), len(text)]
        shown = "".join(thinking.feed(text[a:b]) for a, b in pairwise(edges)) + thinking.finish()
        assert (thinking.reasoning, shown) == ("a <b> c", "<3 Use <think> tags.")

    def test_one_that_only_sounds_as_if_it_reasons_still_answers(self, ollama, monkeypatch):
        ollama.models.append("reasonable")
        monkeypatch.setenv("KAIRO_MODEL", "reasonable")
        with Kairo.open() as kairo:
            reply = kairo.user("alex").chat("Hello")
            assert (reply.text, reply.reasoning) == ("Noted.", "")
