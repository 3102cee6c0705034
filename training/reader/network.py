"""The reader in PyTorch, and its export to ONNX with 8-bit weights."""

import io
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from transformers import AutoModel

from kairo.language.reader import HEADS
from training.reader.vocabulary import BASE, PackedTable

# The base's top three layers serve its entailment task, and would cost a third more time and 5 MB.
LAYERS, FROZEN = 9, 1
REACH = 127  # tokens further apart than this count as this far apart
_CENTRE = 256  # the row of the position table for a distance of 0


class Network(torch.nn.Module):
    def __init__(self, pieces):
        """`pieces` are the base model's ids of the vocabulary."""
        super().__init__()
        base = AutoModel.from_pretrained(BASE).requires_grad_(False)
        self.table = PackedTable(base.embeddings.word_embeddings.weight[pieces])
        self.norm, self.layers = base.embeddings.LayerNorm, base.encoder.layer[:LAYERS]
        self.layers[FROZEN:].requires_grad_()
        self.register_buffer(
            "places", base.encoder.get_rel_embedding()[_CENTRE - REACH : _CENTRE + REACH + 1]
        )
        width, self.count = base.config.hidden_size, base.config.num_attention_heads
        self.scale = (3 * width / self.count) ** -0.5
        self.dropout = torch.nn.Dropout(0.1)
        self.heads = torch.nn.Sequential(
            torch.nn.Linear(width, width), torch.nn.GELU(), torch.nn.Linear(width, sum(HEADS.values()))
        )

    def forward(self, ids, padding=None):
        """DeBERTa's own steps, without the dropout inside layers, which costs a CPU a fifth of its time."""
        states = self.dropout(self.norm(self.table(ids)))
        order = torch.arange(ids.shape[1])
        distance = (order[:, None] - order[None]).clamp(-REACH, REACH)
        near = torch.arange(distance.min(), distance.max() + 1) + REACH
        for layer in self.layers:
            states = self._layer(layer, states, near, distance - distance.min(), padding)
        return self.heads(self.dropout(states))

    def _layer(self, layer, states, near, distance, padding):
        def split(vectors):
            return vectors.reshape(*vectors.shape[:2], self.count, -1).transpose(1, 2)

        def places(project):
            # Exported, the whole table is projected once, when the model is loaded.
            return split((project(self.places[near]) if self.training else project(self.places)[near])[None])

        own = layer.attention.self
        query, key, value = (
            split(project(states)) for project in (own.query_proj, own.key_proj, own.value_proj)
        )
        scores = query @ key.transpose(2, 3)
        scores = scores + (query @ places(own.key_proj).transpose(2, 3)).gather(3, distance.expand_as(scores))
        to_place = (key @ places(own.query_proj).transpose(2, 3)).gather(3, distance.T.expand_as(scores))
        scores = (scores + to_place.transpose(2, 3)) * self.scale
        mixed = (scores if padding is None else scores + padding).softmax(-1) @ value
        attended = layer.attention.output
        states = attended.LayerNorm(states + attended.dense(mixed.transpose(1, 2).flatten(2)))
        return layer.output.LayerNorm(states + layer.output.dense(layer.intermediate(states)))


def export(network: Network, path: Path) -> None:
    """Only the file is 8-bit. Arithmetic stays in floats, so that every processor reads a message alike."""
    ids, buffer = torch.ones((1, 9), dtype=torch.long), io.BytesIO()
    torch.onnx.export(
        *(network.eval(), (ids,), buffer),
        input_names=["ids"],
        output_names=["logits"],
        dynamic_axes={name: {1: "tokens"} for name in ("ids", "logits")},
        opset_version=17,
        do_constant_folding=False,
        dynamo=False,
    )
    model = onnx.load_from_string(buffer.getvalue())
    graph, unpacking = model.graph, []
    for tensor in list(graph.initializer):
        weights, name = numpy_helper.to_array(tensor), tensor.name
        if weights.size < 40_000 or weights.dtype != np.float32:
            continue
        scale = np.abs(weights).max(1, keepdims=True) / 127
        graph.initializer.remove(tensor)
        graph.initializer.append(
            numpy_helper.from_array(np.round(weights / scale).astype(np.int8), f"{name}.8")
        )
        graph.initializer.append(numpy_helper.from_array(scale, f"{name}.scale"))
        unpacking.append(helper.make_node("Cast", [f"{name}.8"], [f"{name}.32"], to=TensorProto.FLOAT))
        unpacking.append(helper.make_node("Mul", [f"{name}.32", f"{name}.scale"], [name]))
    nodes = [*unpacking, *graph.node]
    del graph.node[:]
    graph.node.extend(nodes)
    for node in graph.node:
        node.ClearField("name")
    onnx.save(model, path)
