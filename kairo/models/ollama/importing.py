"""Imports a Hugging Face model over Ollama's HTTP interface, so the server may be on another machine."""

import mmap
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from kairo.errors import ModelUnavailableError
from kairo.models.conversion import FAMILIES, Architecture, Vocabulary, write_gguf
from kairo.models.ollama import templates
from kairo.models.ollama.cache import Cache
from kairo.models.ollama.client import RefusedError
from kairo.models.ollama.downloads import Downloads, continuing
from kairo.models.ollama.hub import HubFile, Repo, sha256_of
from kairo.models.ollama.names import ModelName
from kairo.models.ollama.progress import Task, one_line
from kairo.models.ollama.server import Server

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
# Of a repository's GGUF files, the first of these that it has.
_QUANTIZATIONS = ("q8_0", "q4_k_m", "q5_k_m", "q6_k", "q4", "q5", "")
_NOT_A_WHOLE_MODEL = re.compile(r"mmproj|imatrix|-\d{5}-of-\d{5}")
_GGUF = "model.gguf"
# Disk beside the download, in times its size. q8_0 takes 0.53 of 16-bit weights, and is for a moment in our
# folder and twice in the store. Ollama's converter peaked at 3.07 in all for the 135M model.
_ROOM_FOR_OURS = 0.65
_ROOM_FOR_OLLAMAS = 2.2
_CHUNK_BYTES = 1 << 20


def import_model(model: ModelName, repo: Repo, server: Server, cache: Cache, task: Task) -> None:
    """Call during the cache's turn."""
    downloads = Downloads(repo, cache)

    def clear_up() -> None:
        downloads.clear()
        if server.uses_our_store:
            cache.sweep()

    try:
        _Import(model, downloads, server, task).run()
    except RefusedError as error:
        if "no space" in error.reason:
            fix = "Free some disk space and try again"
        elif error.is_about_access:
            raise
        else:
            fix = "Update Ollama, or choose another model"
            clear_up()
        raise ModelUnavailableError(
            f"Ollama could not import {repo.name} ({error.reason}). {fix}."
        ) from error
    clear_up()


@dataclass(frozen=True)
class _Import:
    model: ModelName
    downloads: Downloads
    server: Server
    task: Task

    @property
    def _repo(self) -> str:
        return self.downloads.repo.name

    @property
    def _title(self) -> str:
        return self._repo.partition("/")[2]

    def run(self) -> None:
        with self.task.step(f"Downloading {self._title}") as advance:
            # A model that cannot be used is refused before the gigabytes.
            listed = {file.name: file for file in self.downloads.repo.files()}
            jinja, ready_made = self._jinja(listed), _best_gguf(listed)
            convert = None
            if ready_made:
                wanted, room = [ready_made], float(self.server.uses_our_store)
            else:
                wanted = self._weights(listed)
                self._require_known(jinja)
                if architecture := self._architecture(listed):
                    made = self.downloads.place(listed["config.json"], *wanted).with_suffix(".gguf")
                    convert = partial(self._convert, made, architecture, self._vocabulary(listed, jinja))
                    wanted, room = [] if made.exists() else wanted, _ROOM_FOR_OURS
                else:
                    self._require_converter(listed)
                    wanted += [file for name, file in listed.items() if name in _SUPPORT_FILES]
                    room = _ROOM_FOR_OLLAMAS * self.server.uses_our_store
            paths = self.downloads.fetch(wanted, room * sum(file.size for file in wanted), advance)
        if ready_made:
            paths = {_GGUF: paths[ready_made.name]}
            jinja = jinja or _template_within(paths[_GGUF])
        elif convert:
            paths = {_GGUF: convert(list(paths.values()))}
        self._create(paths, templates.format_of(jinja))

    def _weights(self, listed: dict[str, HubFile]) -> list[HubFile]:
        # Repositories often hold the same weights again, as ONNX, PyTorch or "consolidated" files.
        weights = [file for name, file in listed.items() if re.fullmatch(r"model.*\.safetensors", name)]
        if weights and "config.json" in listed:
            return weights
        raise ModelUnavailableError(
            f"{self._repo} holds no safetensors model and no whole GGUF file to import. Choose another model."
        )

    def _jinja(self, listed: dict[str, HubFile]) -> str:
        if file := listed.get("chat_template.jinja"):
            return self.downloads.read(file).decode(errors="replace")
        for name in ("chat_template.json", "tokenizer_config.json"):
            match self.downloads.fields(listed.get(name)).get("chat_template"):
                case str(template) | [{"template": str(template)}, *_]:
                    return template
        return ""

    def _require_known(self, jinja: str) -> None:
        if not jinja:
            raise ModelUnavailableError(
                f"{self._repo} is not a chat model. Choose its Instruct or Chat version."
            )
        if not templates.format_of(jinja):
            raise ModelUnavailableError(
                f"{self._repo} has a chat format that KAIRO does not know (it knows {templates.KNOWN}). "
                "Use the model's Ollama name instead."
            )

    def _architecture(self, listed: dict[str, HubFile]) -> Architecture | None:
        config = self.downloads.read(listed["config.json"])
        return Architecture.of(config) if "tokenizer.json" in listed else None

    def _vocabulary(self, listed: dict[str, HubFile], jinja: str) -> Vocabulary:
        files = listed["tokenizer.json"], listed.get("tokenizer_config.json")
        tokenizer, settings = map(self.downloads.fields, files)
        return Vocabulary(tokenizer, settings, jinja)

    def _require_converter(self, listed: dict[str, HubFile]) -> None:
        if not self.server.client.converts():
            kind = one_line(self.downloads.fields(listed["config.json"]).get("architectures"), 60).strip(
                "[]'"
            )
            raise ModelUnavailableError(
                f"{self._repo} ({kind}) cannot be imported: KAIRO converts only plain {FAMILIES} models, and "
                f"Ollama {self.server.client.version()} has no converter. "
                "Use the model's Ollama name, or a repository that has it as a GGUF file."
            )

    def _convert(
        self, made: Path, architecture: Architecture, vocabulary: Vocabulary, shards: list[Path]
    ) -> Path:
        if made.exists():
            return made
        draft = made.with_suffix(".draft")
        with self.task.step(f"Converting {self._title}") as advance:
            try:
                write_gguf(draft, self._title, architecture, vocabulary, shards, advance)
                draft.replace(made)
            except ValueError as error:
                raise ModelUnavailableError(
                    f"{self._repo} could not be converted ({one_line(error)}). Choose another model."
                ) from error
            finally:
                draft.unlink(missing_ok=True)
        for shard in shards:
            if shard.parent == self.downloads.folder:
                shard.unlink()
        return made

    def _create(self, paths: dict[str, Path], chat_format: templates.ChatFormat | None) -> None:
        client = self.server.client
        with self.task.step(f"Copying {self._title} into Ollama") as advance:
            digests = {name: sha256_of(path) for name, path in paths.items()}
            unsent = {
                digests[name]: path for name, path in paths.items() if not client.has_blob(digests[name])
            }
            sent, total = 0, sum(path.stat().st_size for path in unsent.values())
            for sha256, path in unsent.items():
                size = path.stat().st_size
                client.send_blob(sha256, size, _chunks(path, continuing(sent, total, advance)))
                sent += size
        as_it_is = _GGUF in paths
        if self.server.uses_our_store and not as_it_is:
            self.downloads.clear()  # Makes room for the conversion. The store has the weights for another try.
        with self.task.step(f"{'Installing' if as_it_is else 'Converting'} {self._title}") as advance:
            for event in client.create(self.model.in_ollama, digests, chat_format, quantize=not as_it_is):
                self.task.check()
                if event.get("total"):
                    advance(event.get("completed", 0), event["total"])


def _best_gguf(listed: dict[str, HubFile]) -> HubFile | None:
    whole = {
        name.lower(): file
        for name, file in sorted(listed.items(), key=lambda named: named[1].size)
        if name.lower().endswith(".gguf") and not _NOT_A_WHOLE_MODEL.search(name.lower())
    }
    return next((file for kind in _QUANTIZATIONS for name, file in whole.items() if kind in name), None)


def _template_within(gguf: Path) -> str:
    """GGUFReader would first make an array of each token, which takes a gigabyte for a large vocabulary."""
    key = b"tokenizer.chat_template\x08\x00\x00\x00"  # and the type "string", which its length follows
    with gguf.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        if (found := data.find(key, 0, 64 * _CHUNK_BYTES)) < 0:
            return ""
        data.seek(found + len(key))
        return data.read(min(int.from_bytes(data.read(8), "little"), _CHUNK_BYTES)).decode(errors="replace")


def _chunks(path: Path, report: Callable[[int], None]) -> Iterator[bytes]:
    with path.open("rb") as stream:
        for chunk in iter(partial(stream.read, _CHUNK_BYTES), b""):
            yield chunk
            report(stream.tell())
