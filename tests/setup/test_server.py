import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from kairo.errors import ModelUnavailableError
from kairo.models.ollama import Step, conda
from kairo.models.ollama.chatting import OllamaBackend
from tests.setup.helpers import eventually, is_listening

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the stand-in for ollama is a script")

ANOTHER_KAIRO = """
import sys
from pathlib import Path
from kairo.models.ollama import Ollama
from kairo.settings import Settings

ollama = Ollama(Settings(Path(sys.argv[1]), Path(sys.argv[2]), model="scripted"), default_url=sys.argv[3])
print(ollama.ensure().url, flush=True)
sys.stdin.read()
"""


@pytest.fixture
def installer(tmp_path, monkeypatch):
    """Puts a script in the place of the conda-forge installer."""
    script = tmp_path / "installer.py"
    script.write_text("raise SystemExit('no route to the channel')")
    monkeypatch.setattr(conda, "__file__", str(script))
    return script


def test_ollama_host_is_never_replaced_by_a_server_of_ours(make, programs, vacant_url):
    programs.write()
    with pytest.raises(ModelUnavailableError, match="not answering"):
        make(ollama_host=vacant_url).ensure()
    assert programs.starts == []


def test_a_running_ollama_is_used_and_left_running(make, programs, server, monkeypatch):
    programs.write()
    monkeypatch.setattr("kairo.models.ollama.address.DEFAULT_URL", server.url)
    ollama = make(ollama_host=None)
    assert ollama.ensure().url == server.url
    ollama.close()
    assert is_listening(server.url) and programs.starts == []


def test_the_ollama_on_the_path_is_started_with_its_own_models_and_stopped(make, programs, base):
    programs.write()
    programs.write_installed(base.cache)
    ollama = make(ollama_host=None)
    url = ollama.ensure().url
    [start] = programs.starts
    assert (start["args"], start["OLLAMA_NO_CLOUD"]) == (["serve"], "1")
    assert start["OLLAMA_HOST"].startswith("127.0.0.1:") and start["LLAMA_ARG_CACHE_RAM"] == "1024"
    assert OllamaBackend(base, ollama).served().options["runner"]["num_batch"] == 128
    assert start["OLLAMA_MODELS"] == os.environ["OLLAMA_MODELS"] and "OLLAMA_NOPRUNE" not in start
    ollama.close()
    assert not is_listening(url)
    with pytest.raises(ModelUnavailableError, match="closed"):
        ollama.ensure()


def test_starting_keeps_an_interrupted_pull(make, programs, tmp_path):
    programs.write()
    (tmp_path / "their-models" / "blobs").mkdir(parents=True)
    (tmp_path / "their-models" / "blobs" / "sha256-aa-partial").touch()
    make(ollama_host=None).server_url()
    assert programs.starts[0]["OLLAMA_NOPRUNE"] == "1"


def test_with_no_ollama_one_is_installed_once_with_progress(make, programs, base, installer, tmp_path):
    staged = programs.write_installed(tmp_path / "staged").parents[1]
    installer.write_text(
        f"import shutil, sys; print(5, 10); shutil.copytree({str(staged)!r}, sys.argv[1] + '/program')"
    )
    first = make(ollama_host=None)
    first.ensure()
    assert first.state().steps == (
        Step("Installing Ollama", 10, 10, True),
        Step("Starting Ollama", 0, 0, True),
    )
    assert programs.starts[0]["OLLAMA_MODELS"] == str(base.cache / "ollama" / "models")
    first.close()
    installer.unlink()
    assert make(ollama_host=None, home=tmp_path / "new home").ensure().model == "scripted"


@pytest.mark.usefixtures("installer")
def test_a_half_installed_ollama_is_not_run_and_a_failed_install_says_why(make, programs, base):
    programs.write(base.cache / "ollama" / "program" / "bin")
    ollama = make(ollama_host=None)
    with pytest.raises(ModelUnavailableError, match=r"could not be installed \(no route to the channel\)"):
        ollama.ensure()
    assert programs.starts == [] and ollama.state().steps == ()


@pytest.mark.usefixtures("installer")
def test_looking_and_a_mistyped_model_install_nothing(make, base):
    ollama = make(ollama_host=None, model="hf:nonsense")
    assert "not running" in ollama.health() and ollama.models() == []
    with pytest.raises(ModelUnavailableError, match="not a model name"):
        ollama.ensure()
    assert not base.cache.exists()


def test_an_ollama_that_will_not_start_is_quoted(make, programs):
    programs.write(text="#!/bin/sh\necho 'Error: libggml is missing' >&2\nexit 1\n")
    ollama = make(ollama_host=None)
    with pytest.raises(ModelUnavailableError, match=r"did not start \(Error: libggml is missing\)"):
        ollama.ensure()
    programs.write()
    assert is_listening(ollama.ensure().url)


def test_our_server_is_restarted_after_it_dies(make, programs):
    programs.write()
    ollama = make(ollama_host=None)
    url = ollama.ensure().url
    os.kill(programs.starts[0]["pid"], signal.SIGKILL)
    eventually(lambda: not is_listening(url))
    ollama.invalidate()
    assert is_listening(ollama.ensure().url)
    assert len(programs.starts) == 2


def test_kairos_that_start_together_share_one_server_until_the_last_closes(make, programs):
    programs.write()
    kairos = [make(ollama_host=None) for _ in range(3)]
    with ThreadPoolExecutor(3) as pool:
        [url] = set(pool.map(lambda ollama: ollama.ensure().url, kairos))
    assert len(programs.starts) == 1
    for ollama in kairos:
        assert is_listening(url)
        ollama.close()
    assert not is_listening(url)


@pytest.mark.parametrize("shared", [True, False])
def test_a_killed_kairo_leaves_its_server_only_to_those_using_it(make, programs, base, vacant_url, shared):
    programs.write()
    command = [sys.executable, "-c", ANOTHER_KAIRO, base.home, base.cache, vacant_url]
    ours = make(ollama_host=None)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as starter:
        url = starter.stdout.readline().strip()
        assert is_listening(url)
        if shared:
            assert ours.ensure().url == url
        starter.kill()
    if shared:
        assert ours.health() is None
        ours.close()
    eventually(lambda: not is_listening(url))
    assert len(programs.starts) == 1
