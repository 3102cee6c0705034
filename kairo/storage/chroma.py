"""Chroma, in a folder or on a server. It is given item numbers and vectors, never text."""

import contextlib
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol
from urllib.parse import urlsplit

import numpy as np
from numpy.typing import NDArray

from kairo.connection import Connection, without_login
from kairo.errors import InvalidInputError, StorageError, VectorsUnavailableError
from kairo.storage.removing import remove

if TYPE_CHECKING:
    import httpx

# A question must not wait long for a server that hangs. Writing a batch may take a slow one a while.
READ_SECONDS = 5
WRITE_SECONDS = 60

# Chroma keeps its clients in a process-wide table that it does not guard.
_CLIENTS = threading.Lock()

# A wider search than Chroma's default, since recall asks for up to a few hundred neighbours.
_CONFIGURATION: Any = {"hnsw": {"space": "cosine", "ef_search": 120}}
# Until its first thousand vectors Chroma does not write this file, and writes the graph's others at each open.
_SAVED = "index_metadata.pickle"


class ServerDownError(VectorsUnavailableError):
    """The server cannot be reached or will not serve us, so building the index again would not help."""


class Collection(Protocol):
    """One generation of one bank's vectors."""

    def upsert(self, items: Sequence[int], vectors: NDArray[np.float32]) -> None: ...

    def delete(self, items: Sequence[int]) -> None: ...

    def nearest(self, vector: NDArray[np.float32], count: int) -> dict[int, float]:
        """Items and their cosine similarity."""

    def count(self) -> int: ...

    def close(self) -> None: ...


class Folder:
    """Each generation is a Chroma folder of its own, because Chroma's delete() leaves vectors on disk."""

    name = "local"

    def __init__(self, path: Path) -> None:
        self._path = path

    def open(self, generation: str, *, create: bool) -> Collection:
        if create:
            self._path.mkdir(exist_ok=True)
        elif not (self._path / generation).is_dir():
            raise FileNotFoundError(f"{self._path / generation} is missing")
        return _LocalCollection(self._path / generation, create)

    def drop(self) -> None:
        """A generation that another process holds may stay. It is not in the way of the next one."""
        for path in self._contents():
            with contextlib.suppress(StorageError):
                remove(path)

    def erase(self) -> None:
        """`drop`, after which nothing may stay."""
        for path in self._contents():
            remove(path)

    def _contents(self) -> list[Path]:
        return [self._path] if self._path.is_file() else list(self._path.glob("*"))

    def stamp(self, generation: str) -> str:
        """The sizes and times of the graph's files. Chroma reads them unchecked, and crashes on bad ones."""
        saved = (self._path / generation).glob(f"*/{_SAVED}")
        files = sorted(file for metadata in saved for file in metadata.parent.iterdir())
        return " ".join(f"{status.st_size}:{status.st_mtime_ns}" for status in map(Path.stat, files))


class Server:
    """Spoken to over Chroma's REST API: its Python client has no timeout, and obeys HTTP_PROXY."""

    def __init__(self, url: str, prefix: str) -> None:
        self._connection = Connection(url.rstrip("/"))
        self.name = self._connection.address
        self._base = f"{self.name}/api/v2/tenants/default_tenant/databases/default_database"
        self._prefix = prefix
        self._client: httpx.Client | None = None

    def open(self, generation: str, *, create: bool) -> Collection:
        if create:
            found = self.call("POST", "", {"name": generation, "configuration": _CONFIGURATION})
        else:
            found = self.call("GET", f"/{generation}")
        return _ServerCollection(self, found["id"])

    def drop(self) -> None:
        try:
            for collection in self.call("GET", ""):
                if collection["name"].startswith(self._prefix):
                    self.call("DELETE", f"/{collection['name']}")
        finally:
            self.close()

    def stamp(self, generation: str) -> str:
        return ""

    def call(self, method: str, path: str, body: object = None, seconds: float = READ_SECONDS) -> Any:
        import httpx

        self._client = self._client or httpx.Client(**self._connection.options(READ_SECONDS, READ_SECONDS))
        try:
            response = self._client.request(
                method,
                f"{self._base}/collections{path}",
                json=body,
                timeout=httpx.Timeout(seconds, connect=READ_SECONDS),
            )
        except httpx.HTTPError as error:
            raise ServerDownError(f"The Chroma server at {self.name} does not answer.") from error
        if response.status_code in (401, 403, 429, 502, 503, 504):
            raise ServerDownError(f"The Chroma server at {self.name} answers {response.reason_phrase}.")
        if not response.is_success:
            raise LookupError(f"{self.name} answers {response.reason_phrase}")
        return response.json()

    def close(self) -> None:
        if self._client:
            self._client.close()
        self._client = None


def check_url(url: str) -> None:
    try:
        parts = urlsplit(without_login(url))
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        shown = without_login(url)
        raise InvalidInputError(f"KAIRO_CHROMA_URL must look like http://host:8000, not {shown!r}.")


class _LocalCollection:
    def __init__(self, path: Path, create: bool) -> None:
        import chromadb
        from chromadb.config import Settings

        self._path = path
        self._wiped = False
        with _CLIENTS:
            self._client: Any = chromadb.PersistentClient(path, Settings(anonymized_telemetry=False))
        try:
            if create:
                self._collection = self._client.create_collection(
                    path.name, configuration=_CONFIGURATION, embedding_function=None
                )
            else:
                self._collection = self._client.get_collection(path.name, embedding_function=None)
                self.count()  # This loads the graph.
                self._wipe()
        except BaseException:
            self.close()
            raise

    def upsert(self, items: Sequence[int], vectors: NDArray[np.float32]) -> None:
        self._collection.upsert(ids=_ids(items), embeddings=vectors)
        self._wipe()

    def delete(self, items: Sequence[int]) -> None:
        self._collection.delete(ids=_ids(items))

    def nearest(self, vector: NDArray[np.float32], count: int) -> dict[int, float]:
        return _similarities(
            self._collection.query(query_embeddings=vector[None], n_results=count, include=["distances"])
        )

    def count(self) -> int:
        return int(self._collection.count())

    def close(self) -> None:
        with _CLIENTS, contextlib.suppress(Exception):
            self._client.close()

    def _wipe(self) -> None:
        """Zero the room that Chroma sets aside for a new graph, at each open until it first saves one.

        It writes that room from memory that it never cleared, so it holds whatever this process has freed:
        forgotten words, another user's, or a passphrase. Chroma reads none of it back.
        """
        if self._wiped:
            return
        for graph in self._path.glob("*/data_level0.bin"):
            self._wiped = True
            if not graph.with_name(_SAVED).exists():
                for file in (graph, graph.with_name("length.bin")):
                    with file.open("r+b") as room:
                        room.write(bytes(file.stat().st_size))


class _ServerCollection:
    def __init__(self, server: Server, collection: str) -> None:
        self._server = server
        self._path = f"/{collection}"

    def upsert(self, items: Sequence[int], vectors: NDArray[np.float32]) -> None:
        body = {"ids": _ids(items), "embeddings": vectors.tolist()}
        self._server.call(
            "POST", f"{self._path}/upsert", body, WRITE_SECONDS if len(items) > 100 else READ_SECONDS
        )

    def delete(self, items: Sequence[int]) -> None:
        self._server.call("POST", f"{self._path}/delete", {"ids": _ids(items)})

    def nearest(self, vector: NDArray[np.float32], count: int) -> dict[int, float]:
        body = {"query_embeddings": [vector.tolist()], "n_results": count, "include": ["distances"]}
        return _similarities(self._server.call("POST", f"{self._path}/query", body))

    def count(self) -> int:
        return int(self._server.call("GET", f"{self._path}/count"))

    def close(self) -> None:
        self._server.close()


def _ids(items: Sequence[int]) -> list[str]:
    return [str(item) for item in items]


def _similarities(found: Any) -> dict[int, float]:
    return {
        int(item): 1 - distance for item, distance in zip(found["ids"][0], found["distances"][0], strict=True)
    }
