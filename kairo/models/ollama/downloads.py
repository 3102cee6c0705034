"""The folder in which a repository's files wait to be imported."""

import hashlib
import json
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kairo.models.ollama.cache import Cache, require_space
from kairo.models.ollama.hub import HubFile, Repo
from kairo.models.ollama.progress import Advance


@dataclass(frozen=True)
class Downloads:
    """Whatever an earlier attempt, or another program, has downloaded is not fetched again."""

    repo: Repo
    cache: Cache

    @property
    def folder(self) -> Path:
        return self.cache.folder / "downloads" / self.repo.name.replace("/", "--").lower()

    def place(self, *files: HubFile) -> Path:
        """Where a file, or what is made from several, belongs."""
        # Named for the version, so that half of an old file is never continued with the rest of a new one.
        versions = " ".join(f"{file.name} {file.version}" for file in files)
        return self.folder / hashlib.sha256(versions.encode()).hexdigest()[:24]

    def fetch(self, files: Sequence[HubFile], room: float, advance: Advance) -> dict[str, Path]:
        """The files by name. `room` is the disk that the rest of the import needs beside them."""
        size = sum(file.size for file in files)
        paths = {file.name: copy for file in files if (copy := self._copy_of(file))}
        missing = [file for file in files if file.name not in paths]
        begun = sum(path.stat().st_size for path in map(self.place, missing) if path.exists())
        require_space(self.folder, sum(file.size for file in missing) - begun + room, self.repo.name)
        arrived = size - sum(file.size for file in missing)
        advance(arrived, size)
        for file in missing:
            paths[file.name] = self._get(file, continuing(arrived, size, advance))
            arrived += file.size
        return paths

    def read(self, file: HubFile) -> bytes:
        return self._get(file, lambda _: None).read_bytes()

    def fields(self, file: HubFile | None) -> dict[str, Any]:
        """A JSON file's fields. One that is missing or broken has none."""
        try:
            return dict(json.loads(self.read(file))) if file else {}
        except (ValueError, TypeError):
            return {}

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _get(self, file: HubFile, report: Callable[[int], None]) -> Path:
        self.folder.mkdir(parents=True, exist_ok=True)
        self.repo.download(file, self.place(file), report)
        return self.place(file)

    def _copy_of(self, file: HubFile) -> Path | None:
        """Both Hugging Face's cache and Ollama's store name a whole file for its SHA-256."""
        copies = (self.repo.cached(file), self.cache.store / "blobs" / f"sha256-{file.sha256}")
        return next((path for path in copies if path.is_file() and path.stat().st_size == file.size), None)


def continuing(start: int, total: int, advance: Advance) -> Callable[[int], None]:
    """One file's progress, as part of several."""
    return lambda done: advance(start + done, total)
