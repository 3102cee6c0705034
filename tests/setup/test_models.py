import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from langchain_core.prompts import ChatPromptTemplate

from kairo.errors import CancelledError, InvalidInputError, ModelUnavailableError
from kairo.models.chat import ChatModel
from kairo.models.embedder import Embedder
from kairo.models.ollama import Endpoint, Step
from kairo.models.ollama.chatting import OllamaBackend
from kairo.models.ollama.names import DEFAULT_MODEL, FALLBACK_MODEL
from tests.fake_ollama import LAYER_BYTES, FakeOllama, Script
from tests.setup.fake_hub import model_files
from tests.setup.helpers import eventually


@pytest.fixture
def fallback_on_hub(hub):
    hub.repos[FALLBACK_MODEL.removeprefix("hf:")] = model_files()


def held_pull(server, name):
    server.library.append(name)
    server.pull_scripts.append(Script(hold=threading.Event()))
    return server.pull_scripts[-1].hold


def is_downloading(ollama):
    return any(step.total_bytes and not step.finished for step in ollama.state().steps)


def test_an_installed_model_is_ready_with_no_steps_and_no_files(make, server, base):
    ollama = make()
    assert server.requests == []
    assert ollama.ensure() == Endpoint(server.url, "scripted")
    assert (ollama.state().ready, ollama.state().steps) == (True, ())
    assert not base.cache.exists() and not base.home.exists()


def test_a_ready_model_is_not_checked_again_until_invalidated(make, server):
    ollama = make()
    ollama.ensure()
    server.stop()
    assert ollama.ensure().model == "scripted"
    ollama.invalidate()
    with pytest.raises(ModelUnavailableError, match=r"not answering at .*`ollama serve`"):
        ollama.ensure()
    assert not ollama.state().ready
    server.start()
    ollama.ensure()
    assert (ollama.state().ready, ollama.state().error) == (True, None)


def test_the_default_is_pulled_with_its_size_and_progress(make, server):
    release = held_pull(server, DEFAULT_MODEL)
    ollama, seen = make(model=None), []
    ollama.on_progress = seen.append
    ollama.start()
    ollama.start()
    half = Step(f"Downloading {DEFAULT_MODEL}", LAYER_BYTES // 2, LAYER_BYTES)
    eventually(lambda: ollama.state().steps == (half,))
    assert ollama.state().running and not ollama.state().ready
    release.set()
    assert ollama.ensure().model == DEFAULT_MODEL
    assert server.pulls == [DEFAULT_MODEL]
    assert seen[-1].ready and seen[-1].steps == (Step(half.label, LAYER_BYTES, LAYER_BYTES, True),)


def test_many_threads_cause_one_pull(make, server):
    server.library.append("wanted")
    ollama = make(model="wanted")
    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(lambda _: ollama.ensure(), range(6)))) == 1
    assert server.pulls == ["wanted"]


def test_a_pull_that_breaks_off_carries_on(make, server):
    server.library.append(DEFAULT_MODEL)
    server.pull_scripts.append(Script(die=True))
    assert make(model=None).ensure().model == DEFAULT_MODEL


@pytest.mark.usefixtures("fallback_on_hub")
def test_a_failed_default_falls_back_says_so_and_is_remembered(make, server, hub):
    first = make(model=None)
    endpoint = first.ensure()
    assert first.state().model == FALLBACK_MODEL
    assert DEFAULT_MODEL in first.state().notice and FALLBACK_MODEL in first.state().notice
    assert all(step.finished for step in first.state().steps)
    hub.repos.clear()
    assert make(model=None).ensure() == endpoint
    assert server.pulls == [DEFAULT_MODEL]


@pytest.mark.usefixtures("fallback_on_hub")
def test_the_fallback_gives_way_once_the_default_is_installed(make, server):
    make(model=None).ensure()
    server.models.append(DEFAULT_MODEL)
    assert make(model=None).ensure().model == DEFAULT_MODEL


def test_a_first_start_offline_does_not_give_up_on_the_default(make, server, hub, monkeypatch, vacant_url):
    monkeypatch.setenv("HF_ENDPOINT", vacant_url)
    ollama = make(model=None)
    ollama.start()
    assert "internet connection" in eventually(lambda: ollama.state().error)
    assert (ollama.state().running, ollama.state().notice) == (False, None)
    server.library.append(DEFAULT_MODEL)
    ollama.start()
    eventually(lambda: ollama.state().ready)
    assert ollama.state().model == DEFAULT_MODEL


@pytest.mark.usefixtures("fallback_on_hub")
def test_a_server_that_dies_in_a_pull_is_no_reason_to_fall_back(make, server, hub):
    held_pull(server, DEFAULT_MODEL)
    ollama = make(model=None)
    ollama.start()
    eventually(lambda: is_downloading(ollama))
    server.stop()
    assert "not answering" in eventually(lambda: ollama.state().error)
    assert hub.served == []


@pytest.mark.usefixtures("fallback_on_hub")
def test_a_named_model_never_falls_back(make, hub):
    with pytest.raises(ModelUnavailableError, match="ollama pull typo"):
        make(model="typo").ensure()
    assert hub.served == []


def test_a_choice_is_remembered_but_kairo_model_wins(make, server):
    server.models.append("other")
    ollama = make()
    ollama.ensure()
    ollama.choose("other")
    assert ollama.ensure().model == "other"
    assert make(model=None).ensure().model == "other"
    assert make().ensure().model == "scripted"


def test_choosing_during_a_download_moves_on_to_the_new_model(make, server):
    release = held_pull(server, "huge")
    ollama = make(model="huge")
    ollama.start()
    eventually(lambda: is_downloading(ollama))
    ollama.choose("scripted")
    release.set()
    eventually(lambda: ollama.state().ready)
    assert ollama.state().model == ollama.ensure().model == "scripted"


@pytest.mark.parametrize("text", ["", "[]", '{"model": 3}', '{"model": "two words"}', '{"mod'])
def test_a_damaged_choice_counts_as_none(make, base, text):
    base.home.mkdir()
    (base.home / "model.json").write_text(text)
    assert make(model=None).state().model == DEFAULT_MODEL


def test_only_local_chat_models_are_offered(make, server):
    server.models += ["nomic-embed-text", "alias", "kairo/Org--Tiny:q8_0", "llama3:8b"]
    server.details["alias"] = {"remote_host": "https://cloud.invalid"}
    assert make().models() == ["hf:Org/Tiny", "llama3:8b", "scripted"]
    assert "alias" in make(allow_cloud=True).models()


@pytest.mark.parametrize("name", ["big:cloud", "alias"])
def test_a_cloud_model_needs_the_opt_in(make, server, name):
    server.models.append(name)
    server.details["alias"] = {"remote_host": "https://cloud.invalid"}
    ollama = make(model=name)
    for call in (ollama.ensure, lambda: ollama.ensure_model(name)):
        with pytest.raises(ModelUnavailableError, match="KAIRO_ALLOW_CLOUD"):
            call()
    assert make(model=name, allow_cloud=True).ensure().model == name


def test_a_refused_choice_changes_nothing(make):
    ollama = make()
    with pytest.raises(InvalidInputError, match="KAIRO_ALLOW_CLOUD"):
        ollama.choose("big:cloud")
    assert ollama.ensure().model == "scripted"


def test_an_embedder_can_be_pulled_but_not_chatted_with(make, server):
    server.library.append("nomic-embed-text")
    make().ensure_model("nomic-embed-text")
    assert server.has("nomic-embed-text")
    with pytest.raises(ModelUnavailableError, match="cannot chat"):
        make(model="nomic-embed-text").ensure()


def test_health_names_each_fault_and_pulls_nothing(make, server):
    ollama = make()
    assert ollama.health() is None
    server.models.clear()
    assert "ollama pull scripted" in ollama.health()
    assert server.pulls == []
    server.stop()
    assert "not answering" in ollama.health()


def test_a_proxy_does_not_capture_calls_to_ollama(make, monkeypatch):
    with FakeOllama() as proxy:
        monkeypatch.delenv("NO_PROXY")
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        make().ensure()
    assert proxy.requests == []


def test_a_server_that_is_not_ollama_is_named(make, hub):
    with pytest.raises(ModelUnavailableError, match="OLLAMA_HOST"):
        make(ollama_host=hub.url).ensure()


def test_a_password_in_ollama_host_is_not_shown(make, vacant_url):
    problem = make(ollama_host=vacant_url.replace("//", "//me:hunter2@")).health()
    assert vacant_url in problem and "hunter2" not in problem


def test_a_server_that_goes_away_is_named_without_its_password(make, server, base):
    settings = replace(
        base, ollama_host=server.url.replace("//", "//me:hunter2@"), embedder="ollama:scripted"
    )
    ollama = make(ollama_host=settings.ollama_host)
    model, embedder = ChatModel(settings, OllamaBackend(settings, ollama)), Embedder(settings, ollama)
    calls = (lambda: embedder.embed(["Hi"]), lambda: model.complete([("user", "Hi")], max_tokens=5))
    for call in calls:
        call()
    server.stop()
    for call in calls:
        with pytest.raises(ModelUnavailableError, match=server.url) as raised:
            call()
        assert "hunter2" not in str(raised.value)
    model.close()


def test_closing_the_chat_model_stops_a_reply_that_nobody_holds(make, server, base):
    server.queue(Script(pieces=["Monday"], hold=threading.Event()))
    model = ChatModel(base, OllamaBackend(base, make()))
    pieces = iter(model.stream(ChatPromptTemplate([("user", "Hi")]), {}, max_tokens=5))
    assert next(pieces) == "Monday"
    model.close()
    with pytest.raises(CancelledError):
        next(pieces)
    eventually(lambda: server.disconnects == 1)


def test_a_failing_listener_does_not_stop_set_up(make, server):
    server.library.append("wanted")
    ollama = make(model="wanted")
    ollama.on_progress = lambda state: 1 / 0
    assert ollama.ensure().model == "wanted"
