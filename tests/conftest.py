import os
import socket
import sys

import pytest
from hypothesis import settings as hypothesis_settings

from kairo import Kairo
from tests.browser import app, page  # noqa: F401 (fixtures)
from tests.fake_ollama import MODES, FakeOllama
from tests.helpers import respond

hypothesis_settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
hypothesis_settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--mode", choices=MODES, help="run every test with the scripted Ollama in this mode")


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("every_mode") and not metafunc.config.getoption("mode"):
        metafunc.parametrize("mode", MODES)


@pytest.fixture
def mode(request):
    return request.config.getoption("mode") or MODES[0]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, closed_url):
    """Every test has a home of its own. The cache of downloads is shared."""
    for name in list(os.environ):
        if name.startswith("KAIRO_") and name != "KAIRO_CACHE":
            monkeypatch.delenv(name)
    monkeypatch.delenv("OLLAMA_HOST", raising=False)
    monkeypatch.delenv("OLLAMA_API_KEY", raising=False)
    # No test may reach the developer's own Ollama.
    monkeypatch.setattr("kairo.models.ollama.address.DEFAULT_URL", closed_url)
    # Streamlit's AppTest leaves its script as __main__, which multiprocessing would then run in each child.
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    monkeypatch.setenv("KAIRO_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def ollama(monkeypatch, mode):
    """A scripted Ollama that says "Noted." in chat, and restates nothing."""
    with FakeOllama(mode=mode) as server:
        server.respond = respond
        monkeypatch.setenv("OLLAMA_HOST", server.url)
        monkeypatch.setenv("KAIRO_MODEL", "scripted")
        yield server


@pytest.fixture
def kairo(ollama):
    with Kairo.open() as opened:
        yield opened


@pytest.fixture
def alex(kairo):
    return kairo.user("alex")


@pytest.fixture(scope="session")
def closed_url():
    """A loopback port of our own on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"
