"""Lists and downloads the files of a Hugging Face model, carrying on where a download stopped."""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

from kairo.errors import KairoError, ModelUnavailableError
from kairo.models.ollama.progress import one_line

# The Hub's client reads this when it is imported; otherwise it reports which tools are running here.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

_SILENCE_SECONDS = 60
# Dropped connections in a row that brought no new byte.
_FRUITLESS_TRIES = 3


@dataclass(frozen=True)
class HubFile:
    name: str
    size: int
    version: str
    sha256: str | None  # the Hub gives one for large files only


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@dataclass(frozen=True)
class Repo:
    name: str

    def files(self) -> list[HubFile]:
        """The files at the top of the repository."""
        from huggingface_hub import HfApi
        from huggingface_hub.hf_api import RepoFile

        api = HfApi(endpoint=os.environ.get("HF_ENDPOINT"))
        with self._worded():
            # The listing has no timeout and retries for half a minute; this fails at once when offline.
            api.model_info(self.name, timeout=_SILENCE_SECONDS)
            return [
                HubFile(entry.path, entry.size, entry.blob_id, entry.lfs.sha256 if entry.lfs else None)
                for entry in api.list_repo_tree(self.name)
                if isinstance(entry, RepoFile)
            ]

    def cached(self, file: HubFile) -> Path:
        """Where the Hub's own client would have put the file."""
        from huggingface_hub import constants

        folder = Path(constants.HF_HUB_CACHE) / f"models--{self.name.replace('/', '--')}"
        return folder / "blobs" / (file.sha256 or file.version)

    def download(self, file: HubFile, target: Path, report: Callable[[int], None]) -> None:
        """Complete `target`, and check it.

        `hf_hub_download` would throw a partial file away, and these are gigabytes.
        """
        target.touch()
        fruitless = 0
        with self._worded():
            while (before := target.stat().st_size) < file.size:
                try:
                    self._append(file, target, report)
                    if target.stat().st_size <= before:
                        raise ConnectionError("the download stops short")
                except Exception as error:
                    fruitless = 0 if target.stat().st_size > before else fruitless + 1
                    if fruitless == _FRUITLESS_TRIES or isinstance(error, KairoError):
                        raise
        if target.stat().st_size != file.size or (file.sha256 and file.sha256 != sha256_of(target)):
            target.unlink()
            raise ModelUnavailableError(f"{file.name} of {self.name} arrived damaged. Try again.")

    def _append(self, file: HubFile, target: Path, report: Callable[[int], None]) -> None:
        from huggingface_hub import get_session, get_token, hf_hub_url

        url = hf_hub_url(self.name, file.name, endpoint=os.environ.get("HF_ENDPOINT"))
        headers = {"Accept-Encoding": "identity"}
        if token := get_token():
            headers["Authorization"] = f"Bearer {token}"
        if have := target.stat().st_size:
            headers["Range"] = f"bytes={have}-"
        with get_session().stream(
            "GET", url, headers=headers, timeout=_SILENCE_SECONDS, follow_redirects=True
        ) as response:
            response.raise_for_status()
            with target.open("ab" if response.status_code == HTTPStatus.PARTIAL_CONTENT else "wb") as stream:
                for chunk in response.iter_bytes():
                    stream.write(chunk)
                    report(stream.tell())

    @contextmanager
    def _worded(self) -> Iterator[None]:
        try:
            yield
        except KairoError:
            raise
        # The Hub's client has changed its HTTP library, and so its errors, between versions.
        except Exception as error:
            status = getattr(getattr(error, "response", None), "status_code", None)
            if status in {HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND}:
                raise ModelUnavailableError(
                    f"Hugging Face has no open model named {self.name}. Check the name; "
                    "for a private or gated model, accept its terms and set HF_TOKEN."
                ) from error
            raise ModelUnavailableError(
                f"{self.name} could not be downloaded from Hugging Face ({one_line(error, 120)}). "
                "Check the internet connection and try again; the download will carry on."
            ) from error
