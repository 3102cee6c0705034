"""Chroma, in a folder or on a server. It is given item numbers and vectors, never text."""

import contextlib
import shutil
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np
from numpy.typing import NDArray

from kairo.errors import InvalidInputError

# Chroma keeps its clients in a process-wide table that it does not guard.
_CLIENTS = threading.Lock()

# A wider search than Chroma's default, since recall asks for up to a few hundred neighbours.
_CONFIGURATION: Any = {"hnsw": {"space": "cosine", "ef_search": 120}}


class Collection:
    """One generation of one bank's vectors."""

    def __init__(self, folder: Path, url: str | None, name: str, *, create: bool) -> None:
        if not (url or create or (folder / name).is_dir()):
            raise FileNotFoundError(folder / name)
        self._client = _connect(folder / name, url)
        try:
            if create:
                self._collection = self._client.get_or_create_collection(
                    name, configuration=_CONFIGURATION, embedding_function=None
                )
            else:
                self._collection = self._client.get_collection(name, embedding_function=None)
        except BaseException:
            self.close()
            raise

    def upsert(self, items: Sequence[int], vectors: NDArray[np.float32]) -> None:
        self._collection.upsert(ids=[str(item) for item in items], embeddings=vectors)

    def delete(self, items: Sequence[int]) -> None:
        if items:
            self._collection.delete(ids=[str(item) for item in items])

    def nearest(self, vector: NDArray[np.float32], count: int) -> dict[int, float]:
        """Items and their cosine similarity."""
        found = self._collection.query(query_embeddings=vector[None], n_results=count, include=["distances"])
        return {int(i): 1 - d for i, d in zip(found["ids"][0], found["distances"][0], strict=True)}

    def close(self) -> None:
        with _CLIENTS, contextlib.suppress(Exception):
            self._client.close()


def drop(folder: Path, url: str | None, prefix: str, keep: str | None = None) -> None:
    """Remove a bank's generations. Chroma's own delete() leaves vectors on disk."""
    for generation in folder.glob("*"):
        if generation.name != keep:
            shutil.rmtree(generation, ignore_errors=True)
    if url:
        client = _connect(folder, url)
        try:
            for collection in client.list_collections():
                if collection.name.startswith(prefix) and collection.name != keep:
                    client.delete_collection(collection.name)
        finally:
            with _CLIENTS:
                client.close()


def is_reachable(url: str) -> bool:
    import httpx

    try:
        return httpx.get(f"{url.rstrip('/')}/api/v2/heartbeat", timeout=3, trust_env=False).is_success
    except httpx.HTTPError:
        return False


def check_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise InvalidInputError(f"KAIRO_CHROMA_URL must look like http://host:8000, not {url!r}.")


def _connect(path: Path, url: str | None) -> Any:
    import chromadb

    settings = chromadb.Settings(anonymized_telemetry=False)
    with _CLIENTS:
        if url is None:
            return chromadb.PersistentClient(path, settings=settings)
        parts = urlsplit(url)
        secure = parts.scheme == "https"
        port = parts.port or (443 if secure else 80)
        return chromadb.HttpClient(parts.hostname or "", port, ssl=secure, settings=settings)
