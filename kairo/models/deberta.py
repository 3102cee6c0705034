"""DeBERTa-v3's forward pass on plain arrays, since PyTorch would triple the size of an install.

Weights are mapped from their file one layer at a time, so a pass holds about 30 MB of them. `layer` and
`pooled` also run on PyTorch's tensors, which is how the adapter is trained.
"""

import json
import mmap
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

LAYERS = 12
HEADS = 12
# Up to here each distance between two tokens has a position vector of its own, which keeps the pass simple.
MAX_TOKENS = 128
_CENTRE = 256  # the row of the position table for a distance of 0

Array = Any  # of NumPy or of PyTorch
Weights = Mapping[str, Array]


class Deberta:
    def __init__(self, folder: Path) -> None:
        from tokenizers import Tokenizer

        self._file = folder / "model.safetensors"
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._tokenizer.enable_padding()
        with self._file.open("rb") as file:
            length = int.from_bytes(file.read(8), "little")
            self._tensors = json.loads(file.read(length))
        self._start = 8 + length

    def weights(self, prefix: str) -> dict[str, Array]:
        """The tensors whose names begin so. They leave memory with the last reference to them."""
        with self._file.open("rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        return {
            name.removeprefix(prefix): np.ndarray(
                tensor["shape"], "<f4", mapped, self._start + tensor["data_offsets"][0]
            )
            for name, tensor in self._tensors.items()
            if name.startswith(prefix) and tensor["dtype"] == "F32"
        }

    def layer_weights(self, number: int, adapter: Weights) -> dict[str, Array]:
        own = {
            name.partition(".")[2]: value for name, value in adapter.items() if name.startswith(f"{number}.")
        }
        return self.weights(f"deberta.encoder.layer.{number}.") | own

    @cached_property
    def positions(self) -> Array:
        table = self.weights("deberta.encoder.rel_embeddings.")["weight"]
        return _norm(table, self.weights("deberta.encoder.LayerNorm."), "")

    def encode(
        self, pairs: Sequence[tuple[str, str]], adapter: Weights, layers: int = LAYERS
    ) -> tuple[Array, Array]:
        """Each token's vector after so many layers, and the attention bias that hides the padding."""
        from scipy import special

        encoded = self._tokenizer.encode_batch(list(pairs))
        bias = (np.array([each.attention_mask for each in encoded], np.float32)[:, None, None, :] - 1) * 1e9
        table = self.weights("deberta.embeddings.")
        states = _norm(
            table["word_embeddings.weight"][[each.ids for each in encoded], :], table, "LayerNorm."
        )
        for number in range(layers):
            states = layer(states, bias, self.positions, self.layer_weights(number, adapter), special)
        return states, bias


def layer(states: Array, bias: Array, positions: Array, weights: Weights, special: Any) -> Array:
    """`special` is `scipy.special` or `torch.special`."""
    length, width = states.shape[1:]
    near = positions[None, _CENTRE - length + 1 : _CENTRE + length]
    row, column = np.indices((length, length))
    distance = row - column + length - 1

    def heads(vectors: Array, name: str) -> Array:
        projected = _linear(vectors, weights, f"attention.self.{name}_proj.")
        return projected.reshape(*vectors.shape[:2], HEADS, -1).swapaxes(1, 2)

    query, key = heads(states, "query"), heads(states, "key")
    scores = (
        query @ key.swapaxes(2, 3)
        + (query @ heads(near, "key").swapaxes(2, 3))[:, :, row, distance]
        + (key @ heads(near, "query").swapaxes(2, 3))[:, :, column, distance]
    )
    attention = special.softmax(scores / (3 * width / HEADS) ** 0.5 + bias, -1)
    mixed = (attention @ heads(states, "value")).swapaxes(1, 2).reshape(states.shape)
    states = _norm(
        states + _linear(mixed, weights, "attention.output.dense."), weights, "attention.output.LayerNorm."
    )
    inner = _gelu(_linear(states, weights, "intermediate.dense."), special)
    return _norm(states + _linear(inner, weights, "output.dense."), weights, "output.LayerNorm.")


def pooled(states: Array, pooler: Weights, special: Any) -> Array:
    return _gelu(_linear(states[:, 0], pooler, "dense."), special)


def _linear(vectors: Array, weights: Weights, name: str) -> Array:
    flat = vectors.reshape(-1, vectors.shape[-1])
    result = flat @ weights[f"{name}weight"].T + weights[f"{name}bias"]
    if f"{name}down" in weights:  # a low-rank adapter
        result = result + flat @ weights[f"{name}down"] @ weights[f"{name}up"]
    return result.reshape(*vectors.shape[:-1], -1)


def _norm(vectors: Array, weights: Weights, name: str) -> Array:
    centred = vectors - vectors.mean(-1)[..., None]
    spread = ((centred * centred).mean(-1)[..., None] + 1e-7) ** 0.5
    return centred / spread * weights[f"{name}weight"] + weights[f"{name}bias"]


def _gelu(vectors: Array, special: Any) -> Array:
    return vectors * 0.5 * (1 + special.erf(vectors * 0.5**0.5))
