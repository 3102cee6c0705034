"""The vector index is only a copy: whatever happens to it, it is built again."""

import ctypes
import platform
import shutil
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import httpx
import numpy as np
import pytest

from kairo import Kairo, Message
from kairo.errors import InvalidInputError
from kairo.storage import chroma, vectors
from tests.browser import free_port
from tests.helpers import eventually, files_holding

FACTS = ["I keep bees.", "I play the oboe.", "My van is green.", "I am learning Welsh.", "I own a kayak."]


def by_vector(user, query):
    return [found.text for found in user.memory.recall(query) if "vector" in found.found_by]


def overwrite(pattern, content):
    def damage(folder):
        files = list(folder.rglob(pattern))
        assert files
        for file in files:
            file.write_bytes(content(file.read_bytes()))

    return damage


DAMAGE = {
    "deleted": shutil.rmtree,
    "replaced by a file": lambda folder: (shutil.rmtree(folder), folder.touch()),
    "database emptied": overwrite("chroma.sqlite3", lambda old: b""),
    "database garbled": overwrite("chroma.sqlite3", lambda old: old[::-1]),
    "graph cut off": overwrite("*.bin", lambda old: old[: len(old) // 2]),
    "graph garbled": overwrite("*.bin", lambda old: b"\xfe" * len(old)),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_index_rebuilds_itself(alex, damage):
    alex.memory.ingest(map(Message, FACTS))
    alex.bank.release()
    DAMAGE[damage](alex.bank.folder / "vectors")
    assert by_vector(alex, "honey and hives")[:1] == ["I keep bees."]


@pytest.fixture
def dirty_heap():
    """Memory that is handed out uncleared is never zero, as in a process that has run for a while."""
    if platform.libc_ver()[0] != "glibc":
        pytest.skip("needs glibc's M_PERTURB")
    mallopt, perturb = ctypes.CDLL(None).mallopt, -6
    mallopt(perturb, 0x55)
    yield
    mallopt(perturb, 0)


def test_nothing_that_the_process_has_freed_reaches_the_index(alex, dirty_heap):
    """Chroma writes the room for a graph from uncleared memory, when it makes one and when it opens one."""

    def room():
        folder = alex.bank.folder / "vectors"
        return b"".join(next(folder.rglob(name)).read_bytes() for name in ("data_level0.bin", "length.bin"))

    alex.memory.ingest(map(Message, FACTS))
    alex.index.sync()
    assert set(room()) == {0}
    alex.bank.release()
    assert by_vector(alex, "honey and hives")[:1] == ["I keep bees."]
    assert set(room()) == {0}


def test_wiping_harms_no_graph_that_is_saved_later(tmp_path):
    points = np.random.default_rng(0).normal(size=(1200, 384)).astype(np.float32)
    folder = chroma.Folder(tmp_path / "vectors")
    for start in range(0, 1200, 300):
        with closing(folder.open("graph", create=not start)) as collection:
            collection.upsert(range(start, start + 300), points[start : start + 300])
    assert folder.stamp("graph")
    with closing(folder.open("graph", create=False)) as collection:
        for item in range(0, 1200, 25):
            assert collection.nearest(points[item], 1) == {item: pytest.approx(1, abs=1e-4)}


def test_damaged_index_that_chroma_has_saved_in_full_rebuilds_itself(alex, monkeypatch):
    chance = np.random.default_rng(0)
    with monkeypatch.context() as patch:
        patch.setattr(alex.index.embedder, "embed", lambda texts: chance.normal(0, 0.05, (len(texts), 384)))
        alex.memory.ingest(Message(f"Note {n}.") for n in range(1100))
    alex.memory.ingest(map(Message, FACTS))
    alex.bank.release()
    DAMAGE["graph garbled"](alex.bank.folder / "vectors")
    assert by_vector(alex, "honey and hives")[:1] == ["I keep bees."]


def test_index_deleted_while_it_is_open_loses_nothing(alex):
    alex.memory.ingest(map(Message, FACTS[:1]))
    shutil.rmtree(alex.bank.folder / "vectors")
    alex.memory.ingest(map(Message, FACTS[1:]))
    assert by_vector(alex, "honey and hives")[:1] + by_vector(alex, "a woodwind instrument")[:1] == FACTS[:2]


def test_each_change_of_embedder_is_noticed_even_at_the_same_width(kairo, alex, ollama):
    ollama.models += ["wide", "other"]
    for fact in FACTS:
        alex.memory.retain(fact)
    alex.index.sync()
    for embedder in ("ollama:wide", "ollama:other"):
        with Kairo.open(replace(kairo.settings, embedder=embedder)) as changed:
            assert [by_vector(changed.user("alex"), fact)[0] for fact in FACTS] == FACTS
            assert changed.user("alex").memory.retain(f"My cat is called {embedder[7:].title()}.")


class ChromaServer:
    def __init__(self, folder):
        self.folder, self.port, self._process = folder, free_port(), None
        self.url = f"http://127.0.0.1:{self.port}"

    def start(self):
        command = [Path(sys.executable).with_name("chroma"), "run", "--path", self.folder]
        command += ["--host", "127.0.0.1", "--port", str(self.port)]
        self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=self.folder.parent)
        eventually(lambda: self.collections() is not None)

    def stop(self):
        self._process.kill()
        self._process.wait()

    def collections(self):
        path = "api/v2/tenants/default_tenant/databases/default_database/collections"
        try:
            return [found["name"] for found in httpx.get(f"{self.url}/{path}", trust_env=False).json()]
        except httpx.HTTPError:
            return None


@pytest.fixture
def server(tmp_path):
    started = ChromaServer(tmp_path / "chroma")
    try:
        started.start()
        yield started
    finally:
        started.stop()


def test_vectors_move_to_a_server_and_outlast_its_outage(kairo, alex, server, monkeypatch):
    monkeypatch.setattr(vectors, "RETRY_SECONDS", 0)
    alex.memory.ingest([Message("I keep bees."), Message("My nickname is quillfrog77.")])
    alex.bank.release()
    with Kairo.open(replace(kairo.settings, chroma_url=server.url)) as remote:
        alex, sam = remote.user("alex"), remote.user("sam")
        sam.memory.ingest([Message("I sell honey.")])
        assert by_vector(alex, "honey and hives") == ["I keep bees."]
        assert len(server.collections()) == 2
        assert not list((alex.bank.folder / "vectors").glob("*"))
        assert not files_holding(server.folder, "quillfrog77")

        server.stop()
        alex.memory.retain("I play the oboe.")
        outage = alex.memory.search("oboe")
        assert outage.found[0].text == "I play the oboe."
        assert "does not answer" in outage.warning and "keywords" in outage.warning
        reply = alex.chat("Do I still play the oboe?")
        assert (reply.text, reply.warning) == ("Noted.", outage.warning)

        server.start()
        assert "I play the oboe." in by_vector(alex, "a woodwind instrument")
        remote.erase("alex")
        assert [sam.id in name for name in server.collections()] == [True]

        httpx.delete(
            f"{server.url}/api/v2/tenants/default_tenant/databases/default_database/collections/"
            + server.collections()[0],
            trust_env=False,
        ).raise_for_status()
        assert by_vector(sam, "bees and hives") == ["I sell honey."]


def test_user_can_be_erased_while_the_server_is_down(ollama, closed_url, monkeypatch, caplog):
    monkeypatch.setenv("KAIRO_CHROMA_URL", closed_url)
    with Kairo.open() as kairo:
        folder = kairo.user("alex").bank.folder
        kairo.erase("alex")
    assert not folder.exists()
    assert "must be deleted there" in caplog.text


def test_server_address_is_checked_and_its_password_never_shown(ollama, monkeypatch):
    monkeypatch.setenv("KAIRO_CHROMA_URL", "me:hunter2@nas:8000")
    with pytest.raises(InvalidInputError, match="must look like http://host:8000, not 'nas:8000'"):
        Kairo.open()


def test_a_first_search_without_chroma_finds_what_chroma_does(kairo, alex):
    alex.memory.ingest(map(Message, FACTS))
    [question] = kairo.embedder.embed(["honey and hives"])
    in_chroma = alex.bank.vectors.nearest(question, 3)
    alex.bank.release()
    shutil.rmtree(alex.bank.folder / "vectors")
    cold = vectors.VectorIndex(alex.bank.db, alex.bank.folder, None)
    assert cold.nearest(question, 3) == pytest.approx(in_chroma, abs=1e-5)
    assert not (alex.bank.folder / "vectors").exists()
