import hashlib
import json
import shutil
import threading
from types import SimpleNamespace

import pytest
from gguf import GGUFWriter

from kairo.errors import ModelUnavailableError
from kairo.models.ollama.cache import Cache
from tests.fake_ollama import Script
from tests.setup.fake_hub import CHATML, WEIGHTS, model_files
from tests.setup.helpers import eventually

NAME = "hf:Org/Tiny"
OTHER_FAMILY = model_files(architectures=["GemmaForCausalLM"])


@pytest.fixture(autouse=True)
def files(hub):
    hub.repos["Org/Tiny"] = model_files()
    return hub.repos["Org/Tiny"]


def imported(server):
    return {name: server.blobs[digest] for name, digest in server.creates[-1]["files"].items()}


def is_whole(server):
    """Whether Ollama was given the model's last weights, which stay 32-bit."""
    return WEIGHTS[-256:] in imported(server)["model.gguf"]


def downloads(settings):
    return [path for path in (settings.cache / "ollama" / "downloads").rglob("*") if path.is_file()]


@pytest.mark.every_mode
def test_import_sends_one_gguf_file_and_frees_the_download(make, server, hub, base, files):
    ollama = make(model=NAME)
    assert server.has(ollama.ensure().model)
    needed = {"config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"}
    assert list(imported(server)) == ["model.gguf"] and is_whole(server)
    assert sorted(name for name, _ in hub.served) == sorted(needed)
    recipe = server.creates[0]
    assert "quantize" not in recipe and "<|im_end|>" in recipe["parameters"]["stop"]
    steps = {step.label.split()[0]: step.done_bytes for step in ollama.state().steps}
    assert list(steps) == ["Downloading", "Converting", "Copying", "Installing"]
    assert steps["Downloading"] == len(WEIGHTS) > steps["Copying"] > steps["Converting"] > 0
    assert downloads(base) == []
    assert NAME in ollama.models()


@pytest.mark.every_mode
def test_another_family_goes_to_the_converter_of_a_server_that_has_one(make, server, hub, mode):
    hub.repos["Org/Tiny"] = OTHER_FAMILY
    if mode == "0.30":
        with pytest.raises(ModelUnavailableError, match=r"GemmaForCausalLM.*0.30.0 has no converter.*GGUF"):
            make(model=NAME).ensure()
        assert hub.weight_requests() == []
    else:
        make(model=NAME).ensure()
        needed = {"config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"}
        assert imported(server) == {name: OTHER_FAMILY[name] for name in needed}
        assert server.creates[0]["quantize"] == "q8_0"


@pytest.mark.every_mode
@pytest.mark.parametrize(
    ("offered", "taken"),
    [
        (["tiny-f16.gguf", "Tiny-Q8_0.gguf", "tiny-q4_k_m.gguf", "mmproj-q8_0.gguf"], "Tiny-Q8_0.gguf"),
        (["tiny-q2_k.gguf", "tiny-q4_k_m.gguf", "tiny-q8_0-00001-of-00002.gguf"], "tiny-q4_k_m.gguf"),
    ],
)
def test_a_repositorys_own_gguf_file_is_used(make, server, hub, offered, taken):
    hub.repos["Org/Tiny"] = OTHER_FAMILY | {name: b"GGUF" + name.encode() for name in offered}
    make(model=NAME).ensure()
    assert imported(server) == {"model.gguf": b"GGUF" + taken.encode()}
    assert [name for name, _ in hub.served] == ["tokenizer_config.json", taken]


@pytest.mark.parametrize(("jinja", "known"), [(CHATML, True), ("### Human:", False)])
def test_a_lone_gguf_file_brings_its_own_chat_format(make, server, hub, tmp_path, jinja, known):
    writer = GGUFWriter(tmp_path / "tiny.gguf", "llama")
    writer.add_chat_template(jinja)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()
    hub.repos["Org/Tiny"] = {"tiny.gguf": (tmp_path / "tiny.gguf").read_bytes()}
    make(model=NAME).ensure()
    assert ("<|im_start|>" in server.creates[0].get("template", "")) == known


@pytest.mark.parametrize("place", ["hub/models--Org--Tiny/blobs/{}", "cache/ollama/models/blobs/sha256-{}"])
def test_weights_that_are_in_a_cache_are_not_downloaded_or_deleted(
    make, server, hub, tmp_path, monkeypatch, place
):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    copy = tmp_path / place.format(hashlib.sha256(WEIGHTS).hexdigest())
    copy.parent.mkdir(parents=True)
    copy.write_bytes(WEIGHTS)
    make(model=NAME).ensure()
    assert is_whole(server) and hub.weight_requests() == [] and copy.exists()


@pytest.mark.parametrize(
    "broken", [{"model.safetensors": b"\x02" + bytes(7) + b"{!"}, {"tokenizer.json": b"{}"}]
)
def test_files_that_make_no_model_are_named(make, server, files, broken):
    files |= broken
    with pytest.raises(ModelUnavailableError, match="Org/Tiny could not be converted"):
        make(model=NAME).ensure()
    assert server.creates == []


def test_a_conversion_that_is_stopped_starts_again_from_the_download(make, server, hub):
    ollama = make(model=NAME)
    ollama.on_progress = lambda state: state.steps[1:] and ollama.close()
    with pytest.raises(ModelUnavailableError, match="closed"):
        ollama.ensure()
    make(model=NAME).ensure()
    assert is_whole(server) and hub.weight_requests() == [0]


def test_an_imported_model_works_offline(make, monkeypatch, vacant_url):
    endpoint = make(model=NAME).ensure()
    monkeypatch.setenv("HF_ENDPOINT", vacant_url)
    assert make(model=NAME.lower()).ensure().model == endpoint.model.lower()


def test_dropped_connections_are_ridden_out(make, server, hub):
    hub.cuts.extend([1000] * 5)
    make(model=NAME).ensure()
    assert hub.weight_requests() == [0, 1000, 2000, 3000, 4000, 5000]
    assert is_whole(server)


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
    assert is_whole(server)


def test_half_of_an_old_version_is_not_continued(make, server, hub, files):
    interrupt(make, hub)
    files["model.safetensors"] = WEIGHTS[:-4] + b"\0\0\0\0"
    make(model=NAME).ensure()
    assert hub.weight_requests()[-1] == 0 and not is_whole(server)


@pytest.mark.every_mode
@pytest.mark.parametrize("server_forgets", [False, True])
def test_an_interrupted_installation_downloads_nothing_again(make, server, hub, server_forgets):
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
    assert len(server.creates) == 1 and is_whole(server)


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
        ({"tiny-00001-of-00002.gguf": b"GGUF"}, "no whole GGUF file"),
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
