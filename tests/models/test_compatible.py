"""The chat model on an OpenAI-compatible server."""

import logging
import threading

import pytest
from click.testing import CliRunner

from kairo import Kairo, KairoError, Settings
from kairo.chat.budget import tokens
from kairo.cli import main
from kairo.errors import InvalidInputError, ModelUnavailableError
from kairo.models.compatible.client import Client
from tests.fake_ollama import Script
from tests.fake_openai import FakeOpenAI
from tests.helpers import eventually, files_holding, respond


@pytest.fixture
def ollama(monkeypatch):
    with FakeOpenAI() as server:
        server.respond = respond
        monkeypatch.setenv("KAIRO_OPENAI_URL", server.url)
        yield server


def checks():
    return {check.name: check for check in Kairo.diagnose()}


def test_a_reply_streams_with_its_memories_and_ollama_is_left_alone(kairo, alex, ollama):
    alex.memory.add("My van is green.")
    ollama.queue(Script(pieces=["It is ", "green."]))
    reply = alex.chat("What colour is my van?")
    assert list(reply) == ["It is ", "green."] and reply.complete
    [body] = ollama.chats
    assert (body["model"], body["max_tokens"], body["temperature"]) == ("scripted", 768, 0)
    assert "My van is green." in body["messages"][0]["content"]
    assert kairo.server.state().ready and not kairo.ollama.state().ready


def test_stop_reaches_the_server_while_it_reads_or_writes(alex, ollama):
    for stopped, pieces in enumerate([[], ["Monday: "]], 1):
        ollama.queue(Script(pieces=pieces, hold=threading.Event()))
        reply = alex.chat("Plan my week")
        eventually(lambda: len(ollama.chats) == stopped and reply.so_far == "".join(pieces))  # noqa: B023
        reply.stop()
        eventually(lambda: ollama.disconnects == stopped)  # noqa: B023
        assert reply.error is None and not reply.complete


def test_a_schema_is_sent_and_a_cut_off_answer_is_known_as_such(kairo, ollama):
    ollama.queue('{"a": 1}', Script(pieces=['{"a": "pea'], done_reason="length"))
    schema = {"type": "object"}
    answers = [kairo.model.complete([("user", "Go")], max_tokens=9, schema=schema) for _ in range(2)]
    assert [(answer.text, answer.finished) for answer in answers] == [
        ('{"a": 1}', True),
        ('{"a": "pea', False),
    ]
    assert ollama.chats[0]["response_format"]["json_schema"]["schema"] == schema


@pytest.mark.parametrize(
    ("script", "words"),
    [
        (Script(pieces=["Half"], die=True), "stopped before"),
        (Script(pieces=["Half"], done_reason=None), "stopped before"),
        (Script(pieces=["Half"], error="out of memory"), "failed: out of memory"),
        (
            Script(status=400, error="too long for the context"),
            "refused the request: too long for the context.$",
        ),
        (Script(status=401), "KAIRO_OPENAI_KEY"),
        (Script(status=404), "no model scripted"),
        (Script(status=429), "busy"),
        (Script(status=500, error="broken"), "failed: broken"),
    ],
)
def test_a_fault_is_one_plain_line_and_is_not_retried(alex, ollama, script, words):
    ollama.queue(script)
    with pytest.raises(KairoError, match=words) as raised:
        list(alex.chat("Hello", off_record=True))
    assert str(raised.value).startswith("The model server") and len(ollama.chats) == 1


def test_a_server_that_is_down_or_slow_is_named_and_used_again_when_it_is_back(ollama, monkeypatch):
    monkeypatch.setenv("KAIRO_TIMEOUT", "1")
    with Kairo.open() as kairo:
        alex = kairo.user("alex")
        ollama.queue(Script(pieces=["Half"], hold=threading.Event()))
        with pytest.raises(ModelUnavailableError, match="KAIRO_TIMEOUT"):
            list(alex.chat("Hello", off_record=True))
        ollama.stop()
        for _ in range(2):
            with pytest.raises(ModelUnavailableError, match=f"{ollama.url}/v1.*KAIRO_OPENAI_URL"):
                list(alex.chat("Hello", off_record=True))
        assert not kairo.server.state().ready and not checks()["Model server"].ok
        ollama.start()
        assert alex.chat("Hello", off_record=True).text == "Noted."


@pytest.mark.parametrize("field", ["reasoning_content", "reasoning", None])
def test_reasoning_is_set_aside_however_the_server_sends_it(alex, ollama, home, field):
    ollama.mode, ollama.reasoning_field = "qwen3", field
    reply = alex.chat("Hello")
    assert reply.text == "Noted." and "musingzz" in reply.reasoning
    assert list(alex.chat("And?", conversation=reply.conversation)) == ["Noted."]
    assert "musingzz" not in str(ollama.chats) and files_holding(home, "musingzz") == []


@pytest.mark.parametrize(
    ("owner", "window", "switches"),
    [
        ("llamacpp", 2048, True),
        ("vllm", 2048, True),
        ("organization_owner", 2048, False),
        ("other", 4096, False),
    ],
)
def test_the_prompt_fits_the_window_that_each_kind_of_server_has(
    kairo, alex, ollama, owner, window, switches
):
    ollama.owner, ollama.window, ollama.speed = owner, 2048, 1000
    alex.chat("word " * 1600, off_record=True).wait()
    [body] = ollama.chats
    assert sum(tokens(message["content"]) for message in body["messages"]) + body["max_tokens"] <= window
    assert (kairo.model.capacity.window, kairo.model.capacity.speed) == (window, 1000)
    assert ("chat_template_kwargs" in body) == switches


def test_the_models_are_listed_and_a_choice_is_remembered(kairo, ollama):
    ollama.models, ollama.owner = ["text-embedding-nomic", "zeta", "/models/My Model.gguf"], "vllm"
    assert kairo.server.models() == ["/models/My Model.gguf", "zeta"]
    assert kairo.server.ensure().model == "zeta"
    kairo.server.choose("/models/My Model.gguf")
    with pytest.raises(InvalidInputError, match=r"no model other.*zeta"):
        kairo.server.choose("other")
    with Kairo.open() as again:
        assert again.server.ensure().model == "/models/My Model.gguf"


def test_a_named_model_is_replaced_only_by_the_one_that_llama_server_has(ollama, monkeypatch):
    monkeypatch.setenv("KAIRO_MODEL", "another")
    with Kairo.open() as kairo:
        assert kairo.server.health() is None and "only scripted" in kairo.server.state().notice
        ollama.owner = "vllm"
        assert "no model another. Choose one of: scripted" in kairo.server.health()


def test_only_our_own_variables_say_where_messages_go_and_with_which_key(ollama, monkeypatch, closed_url):
    for name in ("OPENAI_BASE_URL", "OPENAI_API_BASE", "OPENAI_PROXY", "HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, closed_url)
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OLLAMA_API_KEY"):
        monkeypatch.setenv(name, "meant-for-another")
    for key in ("", "ours"):
        monkeypatch.setenv("KAIRO_OPENAI_KEY", key)
        ollama.authorization = f"Bearer {key}" if key else None
        with Kairo.open() as kairo:
            assert kairo.model.complete([("user", "Hello")], max_tokens=9).text == "Noted."
    assert "meant-for-another" not in str(ollama.headers)


def test_a_password_in_the_address_is_sent_and_never_shown(ollama, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("KAIRO_OPENAI_URL", ollama.url.replace("//", "//me:hunter/2@"))
    ollama.authorization = "Basic bWU6aHVudGVyLzI="
    with Kairo.open() as kairo:
        assert kairo.model.complete([("user", "Hello")], max_tokens=9).text == "Noted."
        ollama.authorization = "Another"
        shown = [kairo.server.health(), repr(kairo.settings), CliRunner().invoke(main, ["doctor"]).output]
    assert "did not let KAIRO in" in shown[0] and "hunter" not in f"{shown}{caplog.text}"


def test_doctor_checks_the_server_in_place_of_ollama(ollama):
    found = checks()
    assert "Ollama" not in found and found["Model server"].ok
    assert found["Chat model"].detail == "scripted is served, with a window of 8,192 tokens."
    ollama.window = 512
    assert "2,048" in checks()["Chat model"].fix
    ollama.models = []
    assert "no chat model" in checks()["Chat model"].detail


@pytest.mark.parametrize(
    ("typed", "address", "elsewhere"),
    [
        ("localhost:1234", "http://localhost:1234/v1", None),
        ("http://[::1]:8080/v1/", "http://[::1]:8080/v1", None),
        ('"http://0.0.0.0:8080/v1/chat/completions"', "http://0.0.0.0:8080/v1", None),
        ("https://me:pw@box.example/llm/v1", "https://box.example/llm/v1", "box.example"),
        ("localhost.example", "http://localhost.example/v1", "localhost.example"),
    ],
)
def test_an_address_is_read_as_people_paste_it(typed, address, elsewhere):
    connection = Client.of(Settings(None, None, openai_url=typed)).connection
    assert (connection.address, connection.elsewhere) == (address, elsewhere)


@pytest.mark.parametrize("typed", ["ftp://me:hunter2@box", "http://", "me:hunter2@box:port", "http://[box"])
def test_what_is_no_address_is_refused_by_name(typed):
    with pytest.raises(ModelUnavailableError, match="KAIRO_OPENAI_URL is not an address") as raised:
        Client.of(Settings(None, None, openai_url=typed))
    assert "hunter2" not in str(raised.value)
