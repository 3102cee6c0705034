import json
import shutil
import threading
from types import SimpleNamespace

import pytest

from kairo.errors import ModelUnavailableError
from kairo.models.ollama.cache import Cache
from tests.fake_ollama import Script
from tests.setup.fake_hub import CHATML, WEIGHTS, model_files
from tests.setup.helpers import eventually

NAME = "hf:Org/Tiny"


@pytest.fixture(autouse=True)
def files(hub):
    hub.repos["Org/Tiny"] = model_files()
    return hub.repos["Org/Tiny"]


def imported(server):
    return {name: server.blobs[digest] for name, digest in server.creates[-1]["files"].items()}


def downloads(settings):
    return [path for path in (settings.cache / "ollama" / "downloads").rglob("*") if path.is_file()]


def test_import_sends_only_what_ollama_needs_and_frees_the_download(make, server, hub, base, files):
    ollama = make(model=NAME)
    assert server.has(ollama.ensure().model)
    needed = {"config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"}
    assert imported(server) == {name: files[name] for name in needed}
    assert sorted(name for name, _ in hub.served) == sorted(needed)
    recipe = server.creates[0]
    assert recipe["quantize"] == "q8_0" and "<|im_end|>" in recipe["parameters"]["stop"]
    assert [step.label.split()[0] for step in ollama.state().steps] == [
        "Downloading",
        "Copying",
        "Converting",
    ]
    assert ollama.state().steps[0].done_bytes == sum(len(files[name]) for name in needed)
    assert downloads(base) == []
    assert NAME in ollama.models()


def test_an_imported_model_works_offline(make, monkeypatch, vacant_url):
    endpoint = make(model=NAME).ensure()
    monkeypatch.setenv("HF_ENDPOINT", vacant_url)
    assert make(model=NAME.lower()).ensure().model == endpoint.model.lower()


def test_dropped_connections_are_ridden_out(make, server, hub):
    hub.cuts.extend([1000] * 5)
    make(model=NAME).ensure()
    assert hub.weight_requests() == [0, 1000, 2000, 3000, 4000, 5000]
    assert imported(server)["model.safetensors"] == WEIGHTS


def interrupt(make, hub):
    hub.cuts.extend([70_000, 0, 0, 0])
    with pytest.raises(ModelUnavailableError, match="will carry on"):
        make(model=NAME).ensure()


@pytest.mark.parametrize(("ranges", "start"), [(True, 70_000), (False, 0)])
def test_an_interrupted_download_carries_on_at_the_next_start(make, server, hub, ranges, start):
    interrupt(make, hub)
    hub.honours_ranges = ranges
    make(model=NAME).ensure()
    assert hub.weight_requests()[-1] == start
    assert imported(server)["model.safetensors"] == WEIGHTS


def test_half_of_an_old_version_is_not_continued(make, server, hub, files):
    interrupt(make, hub)
    files["model.safetensors"] = WEIGHTS[::-1]
    make(model=NAME).ensure()
    assert imported(server)["model.safetensors"] == WEIGHTS[::-1]


@pytest.mark.parametrize("server_forgets", [False, True])
def test_an_interrupted_conversion_downloads_nothing_again(make, server, hub, server_forgets):
    server.create_scripts.append(Script(die=True))
    with pytest.raises(ModelUnavailableError):
        make(model=NAME).ensure()
    if server_forgets:
        server.blobs.clear()
    make(model=NAME).ensure()
    assert hub.weight_requests() == [0]


def test_a_damaged_download_is_not_imported(make, server, hub):
    hub.garbles = True
    ollama = make(model=NAME)
    with pytest.raises(ModelUnavailableError, match="damaged"):
        ollama.ensure()
    hub.garbles = False
    ollama.ensure()
    assert len(server.creates) == 1 and imported(server)["model.safetensors"] == WEIGHTS


def test_a_second_kairo_waits_for_the_first_import(make, server, hub):
    release = threading.Event()
    server.create_scripts.append(Script(hold=release))
    first, second = make(model=NAME), make(model=NAME)
    first.start()
    eventually(lambda: server.creates)
    second.start()
    assert "Waiting for another KAIRO" in eventually(lambda: second.state().steps)[0].label
    release.set()
    assert first.ensure() == second.ensure()
    assert len(server.creates) == len(hub.weight_requests()) == 1


def test_closing_stops_a_download_and_keeps_what_arrived(make, server, base):
    ollama = make(model=NAME)
    ollama.on_progress = lambda state: state.steps and ollama.close()
    with pytest.raises(ModelUnavailableError, match="closed"):
        ollama.ensure()
    assert server.creates == [] and downloads(base)


@pytest.mark.parametrize(
    ("repo", "line"),
    [
        (model_files(template=None), "not a chat model"),
        (model_files(template="### Human:"), "chat format that KAIRO does not know"),
        ({"tiny.Q4.gguf": b"GGUF"}, "Name the model hf.co/Org/Tiny"),
        ({"README.md": b"empty"}, "no safetensors"),
        (None, "no open model named Org/Tiny"),
    ],
)
def test_an_unusable_repository_is_refused_before_its_weights(make, hub, repo, line):
    hub.repos["Org/Tiny"] = repo
    with pytest.raises(ModelUnavailableError, match=line):
        make(model=NAME).ensure()
    assert hub.weight_requests() == []


@pytest.mark.parametrize(
    "extra",
    [
        {"chat_template.jinja": CHATML.encode()},
        {"tokenizer_config.json": json.dumps({"chat_template": [{"template": CHATML}]}).encode("utf-8-sig")},
    ],
)
def test_the_chat_template_is_found_wherever_it_is_kept(make, server, hub, extra):
    hub.repos["Org/Tiny"] = model_files(template=None) | extra
    make(model=NAME).ensure()
    assert "<|im_start|>" in server.creates[0]["template"]


def test_a_model_that_ollama_rejects_leaves_no_download(make, server, base):
    server.create_scripts.append(Script(error='unsupported architecture "Novel"'))
    with pytest.raises(ModelUnavailableError, match=r"unsupported architecture.*choose another model"):
        make(model=NAME).ensure()
    assert downloads(base) == []


def test_a_full_disk_is_reported_before_the_download(make, hub, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=1000))
    with pytest.raises(ModelUnavailableError, match=r"disk space.*KAIRO_CACHE"):
        make(model=NAME).ensure()
    assert hub.weight_requests() == []


def test_a_cache_that_cannot_be_written_is_named(make, base):
    base.cache.write_text("a file in the way")
    with pytest.raises(ModelUnavailableError, match="KAIRO_CACHE"):
        make(model=NAME).ensure()


def test_a_sweep_keeps_models_and_unfinished_pulls(tmp_path):
    cache = Cache(tmp_path)
    for folder in ("blobs", "manifests/host/space/model"):
        (cache.store / folder).mkdir(parents=True)
    (cache.store / "manifests/host/space/model/tag").write_text('{"layers": [{"digest": "sha256:aa"}]}')
    for name in ("sha256-aa", "sha256-bb", "sha256-cc-partial-0"):
        (cache.store / "blobs" / name).touch()
    cache.sweep()
    assert sorted(path.name for path in (cache.store / "blobs").iterdir()) == [
        "sha256-aa",
        "sha256-cc-partial-0",
    ]
