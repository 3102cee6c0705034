"""Imports a Hugging Face model over Ollama's HTTP interface, so the server may be on another machine."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from kairo.errors import ModelUnavailableError
from kairo.models.ollama import templates
from kairo.models.ollama.cache import Cache, require_space
from kairo.models.ollama.client import Client, RefusedError
from kairo.models.ollama.hub import HubFile, Repo
from kairo.models.ollama.names import ModelName
from kairo.models.ollama.progress import Advance, Task
from kairo.models.ollama.server import Server

_TEMPLATE_FILES = ("chat_template.jinja", "chat_template.json", "tokenizer_config.json")
# What Ollama's converter reads besides the weights.
_SUPPORT_FILES = {
    "added_tokens.json",
    "config.json",
    "generation_config.json",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer.model",
    "tokenizer_config.json",
}
# At its peak the store holds the weights and their converted copies: 3.07 times for the 135M model.
_PEAK_TIMES_WEIGHTS = 3.2
_CHUNK_BYTES = 1 << 20


def import_model(model: ModelName, repo: Repo, server: Server, cache: Cache, task: Task) -> None:
    """Call during the cache's turn. Whatever an earlier attempt downloaded or sent is not fetched again."""
    client, title = server.client, repo.name.partition("/")[2]
    folder = cache.folder / "downloads" / repo.name.replace("/", "--").lower()
    folder.mkdir(parents=True, exist_ok=True)

    def clear_up() -> None:
        shutil.rmtree(folder, ignore_errors=True)
        if server.uses_our_store:
            cache.sweep()

    with task.step(f"Downloading {title}") as advance:
        listed = repo.files()
        files = _needed(repo, listed)
        # Before the gigabytes, so that a model that cannot be used is refused at once.
        chat_format = _chat_format(repo, listed, folder)
        digests = _download(repo, files, folder, server, advance)
    try:
        with task.step(f"Copying {title} into Ollama") as advance:
            _send(client, {digests[file.name]: _place(folder, file) for file in files}, advance)
        if server.uses_our_store:
            # Makes room for the conversion. Another server would lose its copy if it restarted.
            shutil.rmtree(folder)
        with task.step(f"Converting {title}") as advance:
            for event in client.create(model.in_ollama, digests, chat_format):
                task.check()
                if event.get("total"):
                    advance(event.get("completed", 0), event["total"])
    except RefusedError as error:
        if "no space" in error.reason:
            fix = "Free some disk space and try again"
        else:
            fix = "Update Ollama, or choose another model"
            clear_up()
        raise ModelUnavailableError(
            f"Ollama could not import {repo.name} ({error.reason}). {fix}."
        ) from error
    clear_up()


def _download(
    repo: Repo, files: list[HubFile], folder: Path, server: Server, advance: Advance
) -> dict[str, str]:
    """Fetch the files that the server lacks, and return the SHA-256 of each by name."""
    digests = {
        file.name: file.sha256 for file in files if file.sha256 and server.client.has_blob(file.sha256)
    }
    missing = [file for file in files if file.name not in digests]
    size = sum(file.size for file in files)
    arrived = size - sum(file.size for file in missing)
    in_hand = arrived + sum(path.stat().st_size for path in folder.iterdir())
    require_space(folder, size * (_PEAK_TIMES_WEIGHTS if server.uses_our_store else 1) - in_hand, repo.name)
    advance(arrived, size)
    for file in missing:
        digests[file.name] = repo.download(file, _place(folder, file), _from(arrived, size, advance))
        arrived += file.size
    return digests


def _needed(repo: Repo, listed: list[HubFile]) -> list[HubFile]:
    # Repositories often hold the same weights again, as ONNX, PyTorch or "consolidated" files.
    weights = [
        file for file in listed if file.name.startswith("model") and file.name.endswith(".safetensors")
    ]
    if weights and any(file.name == "config.json" for file in listed):
        return [file for file in listed if file.name in _SUPPORT_FILES] + weights
    if any(file.name.endswith(".gguf") for file in listed):
        raise ModelUnavailableError(
            f"{repo.name} holds GGUF files, which Ollama pulls itself. Name the model hf.co/{repo.name}."
        )
    raise ModelUnavailableError(f"{repo.name} holds no safetensors model to import. Choose another model.")


def _chat_format(repo: Repo, listed: list[HubFile], folder: Path) -> templates.ChatFormat:
    by_name = {file.name: file for file in listed}
    for file in (by_name[name] for name in _TEMPLATE_FILES if name in by_name):
        repo.download(file, _place(folder, file), lambda _: None)
        if jinja := _jinja(file.name, _place(folder, file).read_bytes()):
            if chat_format := templates.format_of(jinja):
                return chat_format
            raise ModelUnavailableError(
                f"{repo.name} has a chat format that KAIRO does not know (it knows {templates.KNOWN}). "
                "Use the model's Ollama name instead."
            )
    raise ModelUnavailableError(f"{repo.name} is not a chat model. Choose its Instruct or Chat version.")


def _jinja(name: str, data: bytes) -> str:
    if name.endswith(".jinja"):
        return data.decode(errors="replace")
    try:
        # It is one template or a list of named ones; either way its markers show in the text.
        return str(json.loads(data)["chat_template"] or "")
    except (ValueError, LookupError, TypeError):
        return ""


def _place(folder: Path, file: HubFile) -> Path:
    # Named for the version, so that half of an old file is never continued with the rest of a new one.
    return folder / hashlib.sha256(f"{file.name} {file.version}".encode()).hexdigest()[:24]


def _from(start: int, total: int, advance: Advance) -> Callable[[int], None]:
    return lambda done: advance(start + done, total)


def _send(client: Client, files: dict[str, Path], advance: Advance) -> None:
    sizes = {sha256: path.stat().st_size for sha256, path in files.items() if not client.has_blob(sha256)}
    sent = 0
    for sha256, size in sizes.items():
        client.send_blob(sha256, size, _chunks(files[sha256], _from(sent, sum(sizes.values()), advance)))
        sent += size


def _chunks(path: Path, report: Callable[[int], None]) -> Iterator[bytes]:
    with path.open("rb") as stream:
        for chunk in iter(partial(stream.read, _CHUNK_BYTES), b""):
            yield chunk
            report(stream.tell())
