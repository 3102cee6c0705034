"""A BERT or RoBERTa model from Hugging Face as an 8-bit ONNX graph, so that running it needs no PyTorch."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

_CONTRIB = "com.microsoft"
# Seven bits of the eight, since processors without VNNI overflow on the products of all eight.
_LEVELS = 63


def write_onnx(folder: Path, target: Path) -> None:
    """The graph takes one text's `ids` and `types`. It gives a score, or a start and an end for each token."""
    import onnx
    from safetensors.numpy import load_file

    config = json.loads((folder / "config.json").read_bytes())
    family = config["model_type"]
    weights = {
        name.removeprefix(f"{family}."): w for name, w in load_file(folder / "model.safetensors").items()
    }
    graph = _Graph(weights, config["layer_norm_eps"])
    states = graph.embedded(config["pad_token_id"] + 1 if family == "roberta" else 0)
    for number in range(config["num_hidden_layers"]):
        states = graph.layer(states, f"encoder.layer.{number}", config["num_attention_heads"])
    if "qa_outputs.weight" in weights:
        result = graph.linear(states, "qa_outputs", exact=True)
    else:
        first = graph.add("Gather", states, np.array(0), axis=1)
        result = graph.linear(
            graph.add("Tanh", graph.linear(first, "pooler.dense", exact=True)), "classifier", exact=True
        )

    helper, types = onnx.helper, onnx.TensorProto
    inputs = [helper.make_tensor_value_info(name, types.INT64, [1, "length"]) for name in ("ids", "types")]
    output = helper.make_tensor_value_info(result, types.FLOAT, None)
    model = helper.make_model(
        helper.make_graph(graph.nodes, family, inputs, [output], graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)],
        ir_version=8,
    )
    target.write_bytes(model.SerializeToString())


class _Graph:
    def __init__(self, weights: dict[str, NDArray[Any]], epsilon: float) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self._weights = weights
        self._epsilon = epsilon

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Returns the name of the result. An array among the inputs becomes a constant."""
        from onnx import helper, numpy_helper

        result = f"n{len(self.nodes)}"
        names = [
            given if isinstance(given, str) else f"{result}.{place}" for place, given in enumerate(inputs)
        ]
        self.constants += [
            numpy_helper.from_array(given, name)
            for name, given in zip(names, inputs, strict=True)
            if not isinstance(given, str)
        ]
        self.nodes.append(helper.make_node(operator, names, [result], **attributes))
        return result

    def embedded(self, first_position: int) -> str:
        words, kinds, places = (
            self._get(f"embeddings.{kind}_embeddings.weight") for kind in ("word", "token_type", "position")
        )
        states = self.add("Cast", self.add("Gather", words.astype(np.float16), "ids"), to=1)
        length = self.add("Shape", "ids", start=1)
        states = self.add("Add", states, self.add("Slice", places[first_position:], np.array([0]), length))
        return self._normalised(states, self.add("Gather", kinds, "types"), "embeddings")

    def layer(self, states: str, name: str, heads: int) -> str:
        projected = [
            self.linear(states, f"{name}.attention.self.{part}") for part in ("query", "key", "value")
        ]
        mixed = self.add("MultiHeadAttention", *projected, num_heads=heads, domain=_CONTRIB)
        attended = self.linear(mixed, f"{name}.attention.output.dense")
        states = self._normalised(states, attended, f"{name}.attention.output")
        inner = self.add("Gelu", self.linear(states, f"{name}.intermediate.dense"), domain=_CONTRIB)
        return self._normalised(states, self.linear(inner, f"{name}.output.dense"), f"{name}.output")

    def linear(self, vectors: str, name: str, *, exact: bool = False) -> str:
        weight, bias = self._get(f"{name}.weight").T, self._get(f"{name}.bias")
        if exact:
            return self.add("Add", self.add("MatMul", vectors, weight), bias)
        scale = np.maximum(np.abs(weight).max(axis=0), 1e-9) / _LEVELS
        levels = np.round(weight / scale).astype(np.int8)
        return self.add("DynamicQuantizeMatMul", vectors, levels, scale, "", bias, domain=_CONTRIB)

    def _normalised(self, states: str, added: str, name: str) -> str:
        scale, bias = (self._get(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return self.add(
            "LayerNormalization", self.add("Add", states, added), scale, bias, epsilon=self._epsilon
        )

    def _get(self, name: str) -> NDArray[np.float32]:
        return self._weights[name].astype(np.float32)
