import json
import socket
import sys
from dataclasses import replace
from pathlib import Path

import huggingface_hub.constants  # noqa: F401 (it keeps the HF_ENDPOINT of its first import, which tests change)
import pytest

from kairo.models.ollama import Ollama
from kairo.settings import Settings
from tests.fake_ollama import FakeOllama
from tests.setup.fake_hub import FakeHub

_PROGRAM = """#!{python}
import json, os, sys, time
sys.path.insert(0, {root!r})
from tests.fake_ollama import FakeOllama

with open({starts!r}, "a") as starts:
    settings = {{name: value for name, value in os.environ.items() if "LLAMA_" in name}}
    print(json.dumps({{"pid": os.getpid(), "args": sys.argv[1:], **settings}}), file=starts)
server = FakeOllama()
server.port = int(os.environ["OLLAMA_HOST"].rpartition(":")[2])
server.start()
time.sleep(300)
"""


@pytest.fixture(autouse=True)
def vacant_url(monkeypatch, tmp_path):
    """A machine with no Ollama: nothing on the PATH, and a default address that refuses connections."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{reserved.getsockname()[1]}"
        monkeypatch.setattr("kairo.models.ollama.address.DEFAULT_URL", url)
        monkeypatch.setenv("PATH", str(tmp_path / "bin"))
        monkeypatch.setenv("OLLAMA_MODELS", str(tmp_path / "their-models"))
        yield url


@pytest.fixture
def server(mode):
    with FakeOllama(mode=mode) as fake:
        yield fake


@pytest.fixture
def hub(monkeypatch):
    with FakeHub() as fake:
        monkeypatch.setenv("HF_ENDPOINT", fake.url)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield fake


@pytest.fixture
def base(tmp_path, server):
    return Settings(tmp_path / "data", tmp_path / "cache", model="scripted", ollama_host=server.url)


@pytest.fixture
def make(base, hub):
    """Builds an Ollama from `base` with some settings changed, and closes it afterwards."""
    made = []

    def build(**changes):
        made.append(Ollama(replace(base, **changes)))
        return made[-1]

    yield build
    for ollama in made:
        ollama.close()


class Programs:
    """Writes `ollama` commands that serve the scripted server, and reads how they were started."""

    def __init__(self, folder):
        self._folder, self._starts = folder, folder / "starts.jsonl"
        self._starts.touch()

    def write(self, folder=None, text=None):
        path = (folder or self._folder / "bin") / "ollama"
        path.parent.mkdir(parents=True, exist_ok=True)
        root = str(Path(__file__).parents[2])
        path.write_text(text or _PROGRAM.format(python=sys.executable, root=root, starts=str(self._starts)))
        path.chmod(0o755)
        return path

    def write_installed(self, cache):
        prefix = cache / "ollama" / "program"
        path = self.write(prefix / "bin")
        (prefix / "kairo-complete").touch()
        return path

    @property
    def starts(self):
        return [json.loads(line) for line in self._starts.read_text().splitlines()]


@pytest.fixture
def programs(tmp_path):
    return Programs(tmp_path)
