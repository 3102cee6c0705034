"""An Ollama that other apps use too, or that asks who is calling."""

import logging

import pytest
from click.testing import CliRunner

from kairo import Kairo, KairoError, Settings
from kairo.cli import main
from kairo.errors import InvalidInputError


def ask(kairo):
    return kairo.model.complete([("user", "Hello")], max_tokens=9).text


@pytest.mark.parametrize("window", [2048, 4096, 32_768])
def test_a_model_that_another_app_has_loaded_is_not_reloaded(kairo, alex, ollama, window):
    ollama.load("scripted", {"num_ctx": window})
    alex.chat("My sister rang today. She keeps bees. " + "word " * 1500).wait()
    kairo.wait_until_idle()
    assert ollama.loads == 1 and kairo.model.capacity.window == window
    ollama.load("scripted", {"num_ctx": 16_384})
    ask(kairo)
    assert ollama.loads == 2


@pytest.mark.parametrize(
    ("loaded", "longest", "chosen", "sent"),
    [
        (None, 262_144, "", 8192),
        (None, 4096, "", 4096),
        (512, 262_144, "", 8192),
        (4096, 262_144, "16384", 16_384),
    ],
)
def test_a_window_is_asked_for_when_it_is_needed_or_set(ollama, monkeypatch, loaded, longest, chosen, sent):
    ollama.details["scripted"] = {"model_info": {"llama.context_length": longest}}
    if loaded:
        ollama.load("scripted", {"num_ctx": loaded})
    monkeypatch.setenv("KAIRO_CONTEXT_TOKENS", chosen)
    with Kairo.open() as kairo:
        ask(kairo)
    assert ollama.chats[0]["options"]["num_ctx"] == sent


def test_the_key_goes_with_every_call(ollama, monkeypatch):
    monkeypatch.setenv("OLLAMA_API_KEY", "k3y\n")
    monkeypatch.setenv("KAIRO_EMBEDDER", "ollama:embed")
    ollama.authorization, ollama.library = "Bearer k3y", ["embed"]
    with Kairo.open() as kairo:
        assert ask(kairo) == "Noted." and len(kairo.embedder.embed(["Hello"])) == 1
    assert {headers.get("Authorization", headers.get("authorization")) for headers in ollama.headers} == {
        "Bearer k3y"
    }


@pytest.mark.parametrize("password", ["hunter2", "hunter/2#?", "12/hunter@2", "hunter%402"])
def test_a_password_is_sent_and_reaches_no_error_log_or_report(ollama, monkeypatch, caplog, password):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("OLLAMA_HOST", ollama.url.replace("//", f"//me:{password}@"))
    monkeypatch.setenv("KAIRO_CHROMA_URL", ollama.url.replace("//", f"//me:{password}@"))
    shown = []
    with Kairo.open() as kairo:
        assert ask(kairo) == "Noted."
        [sent] = {headers.get("Authorization", headers.get("authorization")) for headers in ollama.headers}
        shown += [kairo.settings, kairo.ollama.ensure(), kairo.user("alex").chat("I keep bees.").text]
        ollama.authorization = "Another"
        for fault in (lambda: None, lambda: None, ollama.stop):
            fault()
            with pytest.raises(KairoError) as raised:
                ask(kairo)
            shown += [raised.value, raised.value.__cause__, CliRunner().invoke(main, ["doctor"]).output]
    everything = f"{shown}{caplog.text}"
    assert sent.startswith("Basic ") and "OLLAMA_API_KEY" in everything
    assert "hunter" not in everything and sent.removeprefix("Basic ") not in everything


def test_a_key_that_no_header_can_hold_is_refused_unshown():
    with pytest.raises(InvalidInputError, match="OLLAMA_API_KEY") as raised:
        Settings.from_env({"OLLAMA_API_KEY": "hunter…2"})
    assert "hunter" not in str(raised.value)


@pytest.mark.parametrize(
    ("host", "elsewhere"), [("", None), ("0.0.0.0", None), ("me:pw@box.example", "box.example")]
)
def test_an_ollama_on_another_computer_is_known_as_such(monkeypatch, host, elsewhere):
    monkeypatch.setenv("OLLAMA_HOST", host)
    with Kairo.open() as kairo:
        assert kairo.server.elsewhere == elsewhere
