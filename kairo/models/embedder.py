"""Text to unit vectors, with an ONNX model in this process or with a model in Ollama."""

import functools
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kairo.errors import ModelUnavailableError
from kairo.models.ollama import Ollama
from kairo.settings import Settings

Vectors = NDArray[np.float32]

OLLAMA_PREFIX = "ollama:"
# Small batches of texts of like length waste least on padding, which is most of the cost on a CPU.
BATCH = 16
ONNX_FILES = (
    "onnx/model.onnx",
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
)

_UNRELATED = (
    "The ferry leaves the harbour at dawn.",
    "How do I reset a forgotten password?",
    "My aunt grows tomatoes on her balcony.",
    "Interest rates rose again this quarter.",
    "I sprained my ankle playing squash.",
    "What a wonderful film that was!",
)
_loading = threading.Lock()


class Embedder:
    """Loads its model on first use."""

    def __init__(self, settings: Settings, ollama: Ollama) -> None:
        self.name = settings.embedder
        self._settings = settings
        self._ollama = ollama
        self._pulled = False

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One row for each text, of length 1, so that a dot product is a cosine."""
        if not texts:
            return np.zeros((0, 0), dtype=np.float32)
        order = np.argsort([len(text) for text in texts])
        ordered = [texts[i] for i in order]
        if self.name.startswith(OLLAMA_PREFIX):
            rows = self._embed_in_ollama(ordered)
        else:
            with _loading:
                model = _load(self.name, self._settings.cache)
            rows = list(model.embed(ordered, batch_size=BATCH))
        vectors = np.asarray(rows, dtype=np.float32)[np.argsort(order)]
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
        return vectors

    @functools.cached_property
    def baseline(self) -> float:
        """The cosine of unrelated texts: near 0 for some models and 0.7 for others."""
        vectors = self.embed(_UNRELATED)
        return float(np.clip(np.mean((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]), 0, 0.95))

    def _embed_in_ollama(self, texts: Sequence[str]) -> list[Any]:
        import httpx

        model = self.name.removeprefix(OLLAMA_PREFIX)
        url = self._ollama.server_url()
        if not self._pulled:
            self._ollama.ensure_model(model)
            self._pulled = True
        rows = []
        try:
            with httpx.Client(base_url=url, timeout=self._settings.timeout, trust_env=False) as client:
                for start in range(0, len(texts), BATCH):
                    body = {"model": model, "input": texts[start : start + BATCH], "truncate": True}
                    rows += client.post("/api/embed", json=body).raise_for_status().json()["embeddings"]
        except (httpx.HTTPError, KeyError, ValueError) as error:
            self._pulled = False
            raise ModelUnavailableError(
                f"Ollama at {url} could not embed with {model}. Check that it runs and that this is"
                " an embedding model."
            ) from error
        return rows


def is_downloaded(settings: Settings) -> bool:
    folder = _folder(settings.embedder, settings.cache)
    return settings.embedder.startswith(OLLAMA_PREFIX) or (folder / ".complete").exists()


def _folder(name: str, cache: Path) -> Path:
    return cache / "embedders" / name.replace("/", "--")


@functools.cache
def _load(name: str, cache: Path) -> Any:
    import onnxruntime
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    onnxruntime.disable_telemetry_events()
    folder = _folder(name, cache)
    downloaded = (folder / ".complete").exists()
    try:
        if any(model["model"].lower() == name.lower() for model in _fastembed_models()):
            model = TextEmbedding(name, cache_dir=str(folder), local_files_only=downloaded)
        else:
            if not downloaded:
                from huggingface_hub import snapshot_download
                from huggingface_hub.utils.tqdm import disable_progress_bars

                disable_progress_bars()
                snapshot_download(name, local_dir=folder, allow_patterns=list(ONNX_FILES))
            if not any(model["model"] == name for model in TextEmbedding.list_supported_models()):
                # The width is only a label here: vectors have the width that the model gives them.
                TextEmbedding.add_custom_model(name, PoolingType.MEAN, True, ModelSource(hf=name), dim=384)
            model = TextEmbedding(name, cache_dir=str(folder), specific_model_path=str(folder))
    except Exception as error:
        raise ModelUnavailableError(
            f"The embedder {name} could not be loaded ({type(error).__name__}). It is downloaded from "
            "Hugging Face once and must have ONNX weights: check the connection and KAIRO_EMBEDDER."
        ) from error
    (folder / ".complete").touch()
    return model


@functools.cache
def _fastembed_models() -> list[dict[str, Any]]:
    """The models that fastembed knows by itself, read before any is added."""
    from fastembed import TextEmbedding

    return TextEmbedding.list_supported_models()
