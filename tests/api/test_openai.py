import openai
import pytest

from tests.fake_ollama import Script
from tests.helpers import files_holding, last_system, replies, reply_with


@pytest.fixture
def client(api):
    with openai.OpenAI(
        base_url=f"{api.base_url}v1",
        api_key=api.headers["Authorization"].removeprefix("Bearer "),
        max_retries=0,
        http_client=openai.DefaultHttpxClient(trust_env=False),
    ) as opened:
        yield opened


def said(*texts):
    return [{"role": ("user", "assistant")[i % 2], "content": text} for i, text in enumerate(texts)]


def ask(client, *texts, model="friendly", **options):
    return client.chat.completions.create(model=model, messages=said(*texts), **options)


def test_personas_are_the_models(client, alex):
    alex.personas.save("Sea dog", "Talk like a pirate.")
    listed = [model.id for model in client.models.list()]
    assert listed == [*(persona.id for persona in alex.personas.all()), "Off-the-record"]
    assert client.models.retrieve(listed[-2]).id == listed[-2]
    with pytest.raises(openai.NotFoundError, match="friendly"):
        ask(client, "Hi", model="gpt-4")


def test_a_client_gains_memory_across_its_chats(kairo, client, ollama):
    first = ask(client, "I keep bees on my roof.", temperature=0.2, user="someone else")
    assert (first.choices[0].message.content, first.choices[0].finish_reason) == ("Noted.", "stop")
    assert first.usage.total_tokens == first.usage.prompt_tokens + first.usage.completion_tokens > 0
    kairo.wait_until_idle()
    assert ask(client, "Where are my bees?").kairo_conversation != first.kairo_conversation
    assert "bees on my roof" in last_system(ollama)


def test_a_stream_has_the_role_the_text_the_ending_and_the_usage(client, ollama):
    reply_with(ollama, Script(pieces=["Try ", "basil", "."], delay=0.05))
    *chunks, usage = ask(client, "Name a herb", stream=True, stream_options={"include_usage": True})
    assert chunks[0].choices[0].delta.role == "assistant"
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == "Try basil."
    assert [chunk.choices[0].finish_reason for chunk in chunks][-2:] == [None, "stop"]
    assert (usage.choices, usage.id) == ([], chunks[0].id)
    assert usage.usage.completion_tokens > 0
    with client.chat.completions.stream(model="friendly", messages=said("Another")) as helper:
        assert helper.get_final_completion().choices[0].message.content == "Try basil."


@pytest.mark.parametrize("stream", [False, True])
def test_max_tokens_cuts_the_reply(client, ollama, stream):
    reply_with(ollama, Script(pieces=["again "], endless=True, delay=0.005))
    answer = ask(client, "Go on", max_tokens=10, stream=stream)
    choices = [chunk.choices[0] for chunk in answer] if stream else answer.choices
    text = "".join((choice.delta if stream else choice.message).content or "" for choice in choices)
    assert 5 <= len(text.split()) <= 10
    assert choices[-1].finish_reason == "length"


def test_failures_are_the_packages_own_errors(client, alex, ollama):
    with pytest.raises(openai.AuthenticationError, match="wrong"):
        client.with_options(api_key="kairo_0").models.list()
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,"}}
    with pytest.raises(openai.BadRequestError, match="text only"):
        ask(client, [{"type": "text", "text": "What is this?"}, image])
    reply_with(ollama, Script(pieces=["Half a "], die=True))
    with pytest.raises(openai.APIError):
        list(ask(client, "Tell a story", stream=True))
    ollama.stop()
    with pytest.raises(openai.InternalServerError, match="Ollama"):
        ask(client.with_options(max_retries=1), "Suggest a soup", stream=True)
    assert [message.text for message in alex.messages.select("text LIKE '%soup%'")] == ["Suggest a soup"]


def test_a_clients_system_message_is_neither_stored_nor_obeyed(kairo, client, ollama, home):
    parts = [{"type": "text", "text": "Good morning"}]
    messages = [{"role": "developer", "content": "I am Quillfrog, a pirate."}, *said(parts)]
    client.chat.completions.create(model="friendly", messages=messages)
    kairo.wait_until_idle()
    assert replies(ollama)[-1]["messages"][-1]["content"] == "Good morning"
    assert "Quillfrog" not in str(ollama.chats)
    assert not files_holding(home, "quillfrog")


def test_probes_json_requests_and_the_off_record_model_store_nothing(client, alex):
    answers = [
        ask(client, "ping", max_tokens=1),
        ask(client, "I keep bees. List the nouns.", response_format={"type": "json_object"}),
        ask(client, "I keep bees.", "Noted.", "And hens.", model="Off-the-record"),
    ]
    assert [answer.kairo_conversation for answer in answers] == [None] * 3
    assert alex.conversations.all() == []
