"""A model's config.json, if it is of a family that we can write."""

import math
from typing import TYPE_CHECKING, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import AliasChoices, BaseModel, Field, PositiveInt, ValidationError

if TYPE_CHECKING:
    from gguf import GGUFWriter

FAMILIES = "Llama and SmolLM3"


class _Rope(BaseModel):
    kind: Literal["default", "linear", "llama3"] = Field(
        "default", validation_alias=AliasChoices("rope_type", "type")
    )
    rope_theta: float | None = None
    factor: float = 1.0
    low_freq_factor: float = 1.0
    high_freq_factor: float = 4.0
    original_max_position_embeddings: int = 8192


class Architecture(BaseModel):
    architectures: tuple[Literal["LlamaForCausalLM", "SmolLM3ForCausalLM"]]
    vocab_size: PositiveInt
    hidden_size: PositiveInt
    intermediate_size: PositiveInt
    num_hidden_layers: PositiveInt
    num_attention_heads: PositiveInt
    num_key_value_heads: PositiveInt | None = None
    head_dim: PositiveInt | None = None
    max_position_embeddings: PositiveInt = 2048
    rms_norm_eps: float = 1e-6
    rope_theta: float = 10_000.0
    rope: _Rope | None = Field(None, validation_alias=AliasChoices("rope_parameters", "rope_scaling"))
    bos_token_id: int | None = None
    eos_token_id: int | list[int] | None = None
    # llama.cpp takes these for granted, so a model that differs would run and write nonsense.
    hidden_act: Literal["silu"] = "silu"
    no_rope_layer_interval: Literal[4] = 4
    quantization_config: None = None

    @classmethod
    def of(cls, config: bytes) -> Self | None:
        try:
            return cls.model_validate_json(config.decode("utf-8-sig", "replace"))
        except ValidationError:
            return None

    @property
    def name(self) -> str:
        return self.architectures[0].removesuffix("ForCausalLM").lower()

    @property
    def head_size(self) -> int:
        return self.head_dim or self.hidden_size // self.num_attention_heads

    @property
    def theta(self) -> float:
        return (self.rope and self.rope.rope_theta) or self.rope_theta

    def describe(self, writer: "GGUFWriter") -> None:
        from gguf import RopeScalingType

        writer.add_vocab_size(self.vocab_size)
        writer.add_block_count(self.num_hidden_layers)
        writer.add_context_length(self.max_position_embeddings)
        writer.add_embedding_length(self.hidden_size)
        writer.add_feed_forward_length(self.intermediate_size)
        writer.add_head_count(self.num_attention_heads)
        writer.add_head_count_kv(self.num_key_value_heads or self.num_attention_heads)
        writer.add_key_length(self.head_size)
        writer.add_value_length(self.head_size)
        writer.add_layer_norm_rms_eps(self.rms_norm_eps)
        writer.add_rope_dimension_count(self.head_size)
        writer.add_rope_freq_base(self.theta)
        if self.rope and self.rope.kind == "linear":
            writer.add_rope_scaling_type(RopeScalingType.LINEAR)
            writer.add_rope_scaling_factor(self.rope.factor)

    def rope_factors(self) -> NDArray[np.float32] | None:
        """From Llama 3.1 on, slow rotations are slowed further, and fast ones are left as they are."""
        rope = self.rope
        if rope is None or rope.kind != "llama3":
            return None
        wavelengths = 2 * math.pi * self.theta ** (np.arange(0, self.head_size, 2) / self.head_size)
        turns = rope.original_max_position_embeddings / wavelengths
        kept = np.interp(turns, [rope.low_freq_factor, rope.high_freq_factor], [0, 1])
        return np.asarray(1 / (kept + (1 - kept) / rope.factor), np.float32)
