"""Safetensors to q8_0, a few rows at a time, so that memory does not grow with the model."""

import math
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from kairo.models.conversion.architecture import Architecture
from kairo.models.conversion.vocabulary import Vocabulary

if TYPE_CHECKING:
    from gguf import GGMLQuantizationType
    from gguf.utility import LocalTensor

_BLOCK = 32  # values that share a scale in q8_0
_VALUES_AT_ONCE = 1 << 20
_ROTATED = ("attn_q", "attn_k")


def write_gguf(
    target: Path,
    name: str,
    architecture: Architecture,
    vocabulary: Vocabulary,
    shards: Sequence[Path],
    advance: Callable[[int, int], None],
) -> None:
    """`advance` is told the bytes written and their total. Files that make no model raise ValueError."""
    import gguf

    with closing(gguf.GGUFWriter(target, architecture.name)) as writer:
        try:
            writer.add_name(name)
            writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
            writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
            architecture.describe(writer)
            vocabulary.describe(writer, architecture)
            tensors = _tensors(architecture, shards)
        except (LookupError, TypeError, AttributeError) as error:
            raise ValueError(f"its files are not as expected: {error!r}") from error

        for tensor in tensors:
            writer.add_tensor_info(
                tensor.name, tensor.source.shape, np.dtype(np.float32), tensor.size, tensor.kind
            )
        if (factors := architecture.rope_factors()) is not None:
            writer.add_tensor_info("rope_freqs.weight", factors.shape, factors.dtype, factors.nbytes)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()

        done, total = 0, sum(tensor.size for tensor in tensors)
        for tensor in tensors:
            advance(done, total)
            writer.write_tensor_data(tensor.converted())
            done += tensor.size
        if factors is not None:
            writer.write_tensor_data(factors)


@dataclass(frozen=True)
class _Tensor:
    name: str
    source: "LocalTensor"
    head_size: int

    @property
    def kind(self) -> "GGMLQuantizationType":
        from gguf import GGMLQuantizationType as Kind

        shape = self.source.shape
        return Kind.F32 if len(shape) == 1 else Kind.F16 if shape[-1] % _BLOCK else Kind.Q8_0

    @property
    def size(self) -> int:
        from gguf import quant_shape_to_byte_shape

        return math.prod(quant_shape_to_byte_shape(self.source.shape, self.kind))

    def converted(self) -> NDArray[np.uint8]:
        import gguf

        shape, place = self.source.shape, self.source.data_range
        result = np.empty((shape[0], self.size // shape[0]), np.uint8)
        row_bytes, step = place.size // shape[0], max(1, _VALUES_AT_ONCE // math.prod(shape[1:]))
        # Read, not mapped: mapped pages would count as this process's memory.
        with place.filename.open("rb") as stream:
            stream.seek(place.offset)
            for start in range(0, shape[0], step):
                rows = result[start : start + step]
                stored = np.fromfile(stream, np.uint8, len(rows) * row_bytes).reshape(len(rows), row_bytes)
                values = gguf.dequantize(stored, gguf.GGMLQuantizationType[self.source.dtype])
                rows[:] = gguf.quantize(values, self.kind).view(np.uint8)
        return _interleaved(result, self.head_size) if self.name.split(".")[-2] in _ROTATED else result


def _interleaved(rows: NDArray[Any], head_size: int) -> NDArray[Any]:
    """Transformers rotates a head's first half against its second, and llama.cpp rotates neighbours."""
    return rows.reshape(-1, 2, head_size // 2, rows.shape[1]).swapaxes(1, 2).reshape(rows.shape)


def _tensors(architecture: Architecture, shards: Sequence[Path]) -> list[_Tensor]:
    import gguf
    from gguf.utility import SafetensorsLocal

    names = gguf.get_tensor_name_map(
        gguf.MODEL_ARCH[architecture.name.upper()], architecture.num_hidden_layers
    )
    tensors = []
    for shard in shards:
        for theirs, source in SafetensorsLocal(shard).tensors.items():
            if theirs.endswith("inv_freq"):  # llama.cpp computes it.
                continue
            name = names.get_name(theirs, try_suffixes=(".weight", ".bias"))
            if name is None or source.dtype not in ("BF16", "F16", "F32"):
                raise ValueError(f"its tensor {theirs} ({source.dtype}) is of an unknown kind")
            tensors.append(_Tensor(name, source, architecture.head_size))
    return tensors
