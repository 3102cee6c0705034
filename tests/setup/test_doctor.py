import shutil
from dataclasses import replace
from types import SimpleNamespace

import pytest

from kairo.models import doctor
from kairo.models.ollama.names import DEFAULT_MODEL, FALLBACK_MODEL, Choice, ModelName, remember


@pytest.fixture
def look(base):
    def checks(**changes):
        return {check.name: check for check in doctor.diagnose(replace(base, **{"port": 0} | changes))}

    return checks


def faults(checks):
    """Leaves out the small models, which these tests never download."""
    return {name for name, check in checks.items() if not check.ok} - {
        "Embedder",
        "Conflict scorer",
        "Answer finders",
    }


def test_a_working_ollama_passes_and_nothing_is_changed(look, server, base):
    checks = look()
    assert faults(checks) == set()
    assert server.url in checks["Ollama"].detail and "Chroma" not in checks
    assert not base.home.exists() and not base.cache.exists()


def test_on_a_new_machine_every_fault_has_a_fix(look, base):
    checks = look(ollama_host=None, model=None)
    assert {name for name, check in checks.items() if not check.ok} == {
        "Ollama",
        "Chat model",
        "Embedder",
        "Conflict scorer",
        "Answer finders",
    }
    assert all("`kairo`" in check.fix for check in checks.values() if not check.ok)
    assert not base.cache.exists()


def test_a_stopped_server_is_told_apart_from_a_missing_model(look, server):
    server.models.clear()
    checks = look()
    assert faults(checks) == {"Chat model"} and server.pulls == []
    assert checks["Chat model"].detail == "The model scripted is not installed."
    assert "ollama pull scripted" in checks["Chat model"].fix
    server.stop()
    assert "ollama serve" in look()["Ollama"].fix


def test_between_runs_the_model_is_found_without_starting_a_server(look, programs, base):
    programs.write_installed(base.cache)
    remember(base.home, Choice(FALLBACK_MODEL, fallback=True))
    place = ModelName.parse(FALLBACK_MODEL).in_ollama.replace(":", "/")
    manifest = base.cache / "ollama/models/manifests/registry.ollama.ai" / place
    manifest.parent.mkdir(parents=True)
    manifest.write_text("{}")
    checks = look(ollama_host=None, model=None)
    assert faults(checks) == set() and programs.starts == []
    assert f"in place of {DEFAULT_MODEL}" in checks["Chat model"].detail


def test_a_home_that_others_can_read_is_reported_not_changed(look, base):
    base.home.mkdir()
    base.home.chmod(0o755)
    assert "chmod 700" in look()["Data folder"].fix
    assert base.home.stat().st_mode & 0o777 == 0o755


def test_a_file_in_the_place_of_a_folder_is_reported(look, base):
    base.home.touch()
    assert faults(look(cache=base.home / "cache")) == {"Data folder", "Cache folder"}


def test_room_for_a_model_is_needed_only_until_there_is_one(look, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=1_000_000_000))
    assert look()["Disk space"].ok
    assert "KAIRO_CACHE" in look(ollama_host=None)["Disk space"].fix


def test_a_taken_port_and_a_silent_chroma_are_reported(look, server, vacant_url):
    checks = look(port=server.port, chroma_url=vacant_url)
    assert faults(checks) == {"Port", "Chroma"}
    assert "KAIRO_PORT" in checks["Port"].fix and "KAIRO_CHROMA_URL" in checks["Chroma"].fix
