"""Text to unit vectors, with an ONNX model in this process or with a model in Ollama."""

import contextlib
import functools
import threading
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from kairo.connection import Connection
from kairo.errors import ModelUnavailableError
from kairo.inference import session_for
from kairo.models.ollama import Ollama
from kairo.models.ollama.client import Client
from kairo.settings import DEFAULT_EMBEDDER, Settings

Vectors = NDArray[np.float32]
_Encode = Callable[[list[str]], Iterable[Any]]  # a row of any length for each text

OLLAMA_PREFIX = "ollama:"
# Small batches of texts of like length waste least on padding, which is most of the cost on a CPU.
BATCH = 16
KEPT = 512  # vectors of single texts
ONNX_FILES = (
    "onnx/model.onnx",
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
)

_DEFAULT_MODEL_TOKENS = 512
_UNRELATED = (
    "The ferry leaves the harbour at dawn.",
    "How do I reset a forgotten password?",
    "My aunt grows tomatoes on her balcony.",
    "Interest rates rose again this quarter.",
    "I sprained my ankle playing squash.",
    "What a wonderful film that was!",
)
_loading = threading.Lock()
_Cosine = TypeVar("_Cosine", float, Vectors)


class Embedder:
    """Loads its model on first use."""

    def __init__(self, settings: Settings, ollama: Ollama) -> None:
        self.name = settings.embedder
        self._settings = settings
        self._ollama = ollama
        self._pulled = False
        # For one text that may come again: several parts of a turn compare the question, and each turn the rules.
        self.vector: Callable[[str], Vectors] = functools.lru_cache(KEPT)(lambda text: self.embed([text])[0])

    def likeness(self, cosine: _Cosine) -> _Cosine:
        """On a scale that all embedders share: about 0 for unrelated texts, and 1 for the same."""
        return (cosine - self.baseline) / (1 - self.baseline)

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One row for each text, of length 1, so that a dot product is a cosine."""
        if not texts:
            return np.zeros((0, 0), dtype=np.float32)
        order = np.argsort([len(text) for text in texts])
        batches = [[texts[i] for i in order[start : start + BATCH]] for start in range(0, len(texts), BATCH)]
        if self.name.startswith(OLLAMA_PREFIX):
            rows = self._embed_in_ollama(batches)
        else:
            with _loading:
                encode = _load(self.name, self._settings.cache)
            rows = [row for batch in batches for row in encode(batch)]
        return normalised(np.asarray(rows, dtype=np.float32)[np.argsort(order)])

    def preload(self) -> None:
        """Load a model that is on disk in another thread, while the caller gets on with the reader."""

        def load() -> None:
            with contextlib.suppress(ModelUnavailableError):  # Its first use says so.
                _ = self.baseline

        on_disk = not self.name.startswith(OLLAMA_PREFIX) and is_downloaded(self._settings)
        if on_disk and "baseline" not in vars(self):
            threading.Thread(target=load, name="kairo-embedder").start()

    @functools.cached_property
    def baseline(self) -> float:
        """The cosine of unrelated texts: near 0 for some models and 0.7 for others."""
        vectors = self.embed(_UNRELATED)
        return float(np.clip(np.mean((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]), 0, 0.95))

    def _embed_in_ollama(self, batches: Iterable[list[str]]) -> list[Any]:
        model = self.name.removeprefix(OLLAMA_PREFIX)
        connection = Connection(self._ollama.server_url(), self._settings.ollama_key)
        if not self._pulled:
            self._ollama.ensure_model(model)
            self._pulled = True
        client, seconds = Client(connection), self._settings.timeout
        try:
            return [row for batch in batches for row in client.embed(model, batch, seconds)]
        except ModelUnavailableError as error:
            self._pulled = False
            raise ModelUnavailableError(
                f"Ollama at {connection.address} could not embed with {model}. Check that it runs and that"
                " this is an embedding model."
            ) from error


def normalised(vectors: Vectors) -> Vectors:
    """Each of length 1, but for those of zeros."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9))


def is_downloaded(settings: Settings) -> bool:
    folder = _folder(settings.embedder, settings.cache)
    return settings.embedder.startswith(OLLAMA_PREFIX) or (folder / ".complete").exists()


def _folder(name: str, cache: Path) -> Path:
    return cache / "embedders" / name.replace("/", "--")


@functools.cache
def _load(name: str, cache: Path) -> _Encode:
    folder = _folder(name, cache)
    try:
        encode = _default_model(folder) if name == DEFAULT_EMBEDDER else _other_model(name, folder)
    except Exception as error:
        raise ModelUnavailableError(
            f"The embedder {name} could not be loaded ({type(error).__name__}). It is downloaded from "
            "Hugging Face once and must have ONNX weights: check the connection and KAIRO_EMBEDDER."
        ) from error
    (folder / ".complete").touch()
    return encode


def _default_model(folder: Path) -> _Encode:
    """fastembed gives the same vectors, but importing it takes a quarter of a cold `kairo recall`."""
    from tokenizers import Tokenizer

    _download(DEFAULT_EMBEDDER, folder)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.enable_truncation(_DEFAULT_MODEL_TOKENS)
    tokenizer.enable_padding()
    session = session_for(folder / ONNX_FILES[0])

    def encode(texts: list[str]) -> Any:
        rows = [(text.ids, text.attention_mask, text.type_ids) for text in tokenizer.encode_batch(texts)]
        ids, mask, types = np.array(rows, dtype=np.int64).swapaxes(0, 1)
        states = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": types})[0]
        return states.sum(axis=1, where=mask[..., None] == 1)

    return encode


def _other_model(name: str, folder: Path) -> _Encode:
    import onnxruntime
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    onnxruntime.disable_telemetry_events()
    if any(model["model"].lower() == name.lower() for model in _fastembed_models()):
        return TextEmbedding(name, str(folder), local_files_only=(folder / ".complete").exists()).embed
    _download(name, folder)
    if not any(model["model"] == name for model in TextEmbedding.list_supported_models()):
        # The width is only a label here: vectors have the width that the model gives them.
        TextEmbedding.add_custom_model(name, PoolingType.MEAN, True, ModelSource(hf=name), dim=384)
    return TextEmbedding(name, str(folder), specific_model_path=str(folder)).embed


def _download(name: str, folder: Path) -> None:
    if not (folder / ".complete").exists():
        from huggingface_hub import snapshot_download
        from huggingface_hub.utils.tqdm import disable_progress_bars

        disable_progress_bars()
        snapshot_download(name, local_dir=folder, allow_patterns=list(ONNX_FILES))


@functools.cache
def _fastembed_models() -> list[dict[str, Any]]:
    """The models that fastembed knows by itself, read before any is added."""
    from fastembed import TextEmbedding

    return TextEmbedding.list_supported_models()
