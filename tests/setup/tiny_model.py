"""A Llama of one layer with seeded weights, in the files that Hugging Face would hold."""

import json

import numpy as np

CONFIG = {
    "architectures": ["LlamaForCausalLM"],
    "vocab_size": 8,
    "hidden_size": 64,
    "intermediate_size": 200,
    "num_hidden_layers": 1,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "eos_token_id": 4,
}
TOKENIZER = {
    "model": {"vocab": {"a": 0, "b": 1, "ab": 2}, "merges": [["a", "b"]]},
    "added_tokens": [
        {"id": 3, "content": "<think>", "special": False},
        {"id": 4, "content": "<|im_end|>", "special": True},
    ],
}
_SHAPES = {
    "embed_tokens": (8, 64),
    "layers.0.input_layernorm": (64,),
    "layers.0.mlp.down_proj": (64, 200),
    "layers.0.mlp.gate_proj": (200, 64),
    "layers.0.mlp.up_proj": (200, 64),
    "layers.0.post_attention_layernorm": (64,),
    "layers.0.self_attn.k_proj": (32, 64),
    "layers.0.self_attn.o_proj": (64, 64),
    "layers.0.self_attn.q_proj": (64, 64),
    "layers.0.self_attn.v_proj": (32, 64),
    "norm": (64,),
}
_random = np.random.default_rng(0)
TENSORS = {
    f"model.{name}.weight": _random.standard_normal(shape, np.float32) for name, shape in _SHAPES.items()
}


def safetensors(tensors, dtype="F32"):
    header, data = {}, b""
    for name, values in tensors.items():
        stored = {
            "F32": values,
            "F16": values.astype(np.float16),
            "BF16": (values.view(np.uint32) >> 16).astype(np.uint16),
        }[dtype].tobytes()
        header[name] = {
            "dtype": dtype,
            "shape": values.shape,
            "data_offsets": [len(data), len(data + stored)],
        }
        data += stored
    text = json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text + data
