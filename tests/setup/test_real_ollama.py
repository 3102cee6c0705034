"""The whole of set-up with nothing scripted. The first run downloads about 300 MB into KAIRO's cache."""

import pytest

from kairo import Kairo
from kairo.models.doctor import diagnose
from kairo.models.ollama import Ollama
from kairo.models.ollama.keeper import is_held
from kairo.settings import Settings
from tests.setup.helpers import is_listening

MODEL = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"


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
