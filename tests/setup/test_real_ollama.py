"""Set-up and chat with nothing scripted. The first run downloads about 500 MB into KAIRO's cache."""

import json

import httpx
import pytest
from langchain_core.prompts import ChatPromptTemplate

from kairo import Kairo
from kairo.errors import ModelError, ModelUnavailableError
from kairo.models.doctor import diagnose
from kairo.models.ollama import Ollama
from kairo.models.ollama.keeper import is_held
from kairo.settings import Settings
from tests.llama_server import llama_server
from tests.setup.helpers import eventually, is_listening

MODEL = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"
# Weights or tokens in the wrong order still give text, but not the right text.
CAPITAL = [("user", "What is the capital of France?")]


@pytest.mark.real_ollama
def test_a_machine_without_ollama_installs_it_imports_a_model_and_chats(monkeypatch, tmp_path):
    monkeypatch.delenv("OLLAMA_HOST", raising=False)
    monkeypatch.setenv("KAIRO_HOME", str(tmp_path / "real home"))
    monkeypatch.setenv("KAIRO_MODEL", MODEL)
    monkeypatch.setenv("KAIRO_REPLY_TOKENS", "24")
    settings = Settings.from_env()

    with Kairo.open() as kairo:
        reply = kairo.user("alex").chat("Say hello.")
        pieces = list(reply)
        assert "Paris" in kairo.model.complete(CAPITAL, max_tokens=12).text
        second = Ollama(settings)
        url = second.ensure().url
        assert MODEL in second.models()
        second.close()
        assert is_listening(url)

    assert len(pieces) > 1 and reply.text.strip()
    assert "<|im_" not in reply.text
    checks = {check.name: check for check in diagnose(settings)}
    assert checks["Ollama"].ok and checks["Chat model"].ok
    # The cache is the user's own, so a KAIRO that they have open may rightly be holding the server.
    leases = (settings.cache / "ollama" / "run" / "leases").glob("*.lock")
    assert not is_listening(url) or any(map(is_held, leases))


@pytest.mark.real_ollama
def test_the_same_file_answers_on_llama_server(monkeypatch):
    monkeypatch.setenv("KAIRO_MODEL", MODEL)
    monkeypatch.setenv("KAIRO_REPLY_TOKENS", "24")
    with Kairo.open() as kairo:
        kairo.ollama.ensure()
    with llama_server(kairo.settings.cache, MODEL, "-c", "2048", "-t", "1", "--api-key", "k3y") as url:
        monkeypatch.setenv("KAIRO_OPENAI_URL", url)
        with Kairo.open() as kairo, pytest.raises(ModelUnavailableError, match="KAIRO_OPENAI_KEY"):
            kairo.model.complete(CAPITAL, max_tokens=12)
        monkeypatch.setenv("KAIRO_OPENAI_KEY", "k3y")
        with Kairo.open() as kairo:
            assert kairo.server.models() == [MODEL]
            assert "Paris" in kairo.model.complete(CAPITAL, max_tokens=12).text
            assert len(list(kairo.user("alex").chat("Say hello."))) > 1
            assert kairo.model.capacity.window == 2048 and kairo.model.capacity.speed > 0

            schema = {"type": "object", "properties": {"n": {"enum": [7]}}, "required": ["n"]}
            answer = kairo.model.complete(
                CAPITAL, max_tokens=30, schema=schema | {"additionalProperties": False}
            )
            assert json.loads(answer.text) == {"n": 7}
            with pytest.raises(ModelError, match=r"refused the request: .*context"):
                kairo.model.complete([("user", "1 " * 3000)], max_tokens=5)

            endless = {"type": "array", "items": {"const": "on"}, "minItems": 400}
            pieces = iter(
                kairo.model.stream(ChatPromptTemplate(CAPITAL), {}, max_tokens=1000, schema=endless)
            )
            next(pieces)
            pieces.close()
            eventually(lambda: not any(slot["is_processing"] for slot in slots(url)))
            assert all(
                token["n_decoded"] < 900 for slot in slots(url) for token in slot.get("next_token", [])
            )
        checks = {check.name: check for check in diagnose(kairo.settings)}
        assert checks["Model server"].ok and "2,048" in checks["Chat model"].detail


def slots(url):
    return httpx.get(f"{url}/slots", headers={"Authorization": "Bearer k3y"}, trust_env=False).json()
