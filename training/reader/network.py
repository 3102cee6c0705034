"""The reader in PyTorch, and its export to ONNX with 8-bit weights."""

import io
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch.nn import functional
from transformers import AutoModel, DebertaV2Config
from transformers.models.deberta_v2.modeling_deberta_v2 import DebertaV2Layer

from kairo.language.reader import ADAPTER_SHAPE, HEADS
from training.reader.vocabulary import BASE, SIZE, PackedTable

# The base's top three layers serve its entailment task, and would cost a third more time and 5 MB.
LAYERS, FROZEN = 9, 1
WIDTH, COUNT = 384, 6  # of a token's vector, and of attention heads
# The rows of an adapter that serve each matrix of a layer, in the order in which they are applied.
_INPUTS, _OUTPUTS = ([WIDTH * times for times in sizes] for sizes in ((1, 1, 1, 1, 1, 4), (1, 1, 1, 1, 4, 1)))
REACH = 127  # tokens further apart than this count as this far apart
_CENTRE = 256  # the row of the position table for a distance of 0


class Network(torch.nn.Module):
    """It has no useful weights until `start_from_base` or `load`."""

    def __init__(self):
        super().__init__()
        config = DebertaV2Config(hidden_size=WIDTH, num_attention_heads=COUNT, intermediate_size=4 * WIDTH)
        self.table = PackedTable(torch.randn(SIZE, WIDTH))
        self.norm = torch.nn.LayerNorm(WIDTH, config.layer_norm_eps).requires_grad_(False)
        self.layers = torch.nn.ModuleList(DebertaV2Layer(config) for _ in range(LAYERS))
        self.layers[:FROZEN].requires_grad_(False)
        self.register_buffer("places", torch.zeros(2 * REACH + 1, WIDTH))
        self.dropout = torch.nn.Dropout(0.1)
        self.heads = torch.nn.Sequential(
            torch.nn.Linear(WIDTH, WIDTH), torch.nn.GELU(), torch.nn.Linear(WIDTH, sum(HEADS.values()))
        )

    def start_from_base(self, pieces):
        """`pieces` are the base model's ids of the vocabulary."""
        base = AutoModel.from_pretrained(BASE).requires_grad_(False)
        self.table = PackedTable(base.embeddings.word_embeddings.weight[pieces])
        self.norm.load_state_dict(base.embeddings.LayerNorm.state_dict())
        self.layers.load_state_dict(base.encoder.layer[:LAYERS].state_dict())
        self.places = base.encoder.get_rel_embedding()[_CENTRE - REACH : _CENTRE + REACH + 1]
        return self

    def load(self, path):
        """The reverse of `export`."""
        found = {t.name: torch.tensor(numpy_helper.to_array(t)) for t in onnx.load(path).graph.initializer}
        self.load_state_dict(
            {n: found[n] if n in found else found[f"{n}.8"] * found[f"{n}.scale"] for n in self.state_dict()}
        )
        return self

    def forward(self, ids, down=None, up=None, padding=None):
        """The heads' logits, and the vectors that they are read from. `down` and `up` are a low-rank adapter.

        These are DeBERTa's own steps, without the dropout inside layers, which costs a CPU a fifth of its time.
        """
        states = self.dropout(self.norm(self.table(ids)))
        order = torch.arange(ids.shape[1], device=ids.device)
        distance = (order[:, None] - order[None]).clamp(-REACH, REACH)
        near = torch.arange(distance.min(), distance.max() + 1, device=ids.device) + REACH
        distance = distance - distance.min()
        for number, layer in enumerate(self.layers):
            adapter = (
                None if down is None or number < FROZEN else (down[number - FROZEN], up[number - FROZEN])
            )
            states = self._layer(layer, adapter, states, near, distance, padding)
        return self.heads(self.dropout(states)), states

    def _layer(self, layer, adapter, states, near, distance, padding):
        pairs = iter(
            zip(adapter[0].split(_INPUTS), adapter[1].split(_OUTPUTS), strict=True) if adapter else ()
        )

        def apply(project, vectors):
            down, up = next(pairs, (None, None))
            return project(vectors) if down is None else project(vectors) + vectors @ down @ up.T

        def split(vectors):
            return vectors.reshape(*vectors.shape[:2], COUNT, -1).transpose(1, 2)

        def places(project):
            # Exported, the whole table is projected once, when the model is loaded.
            return split((project(self.places[near]) if self.training else project(self.places)[near])[None])

        own = layer.attention.self
        query, key, value = (
            split(apply(project, states)) for project in (own.query_proj, own.key_proj, own.value_proj)
        )
        scores = query @ key.transpose(2, 3)
        scores = scores + (query @ places(own.key_proj).transpose(2, 3)).gather(3, distance.expand_as(scores))
        to_place = (key @ places(own.query_proj).transpose(2, 3)).gather(3, distance.T.expand_as(scores))
        scores = (scores + to_place.transpose(2, 3)) * (3 * WIDTH / COUNT) ** -0.5
        mixed = (scores if padding is None else scores + padding).softmax(-1) @ value
        attended = layer.attention.output
        states = attended.LayerNorm(states + apply(attended.dense, mixed.transpose(1, 2).flatten(2)))
        inner = functional.gelu(apply(layer.intermediate.dense, states))
        return layer.output.LayerNorm(states + apply(layer.output.dense, inner))


def export(network: Network, path: Path) -> None:
    """Only the file is 8-bit. Arithmetic stays in floats, so that every processor reads a message alike."""
    ids, buffer = torch.ones((1, 9), dtype=torch.long), io.BytesIO()
    torch.onnx.export(
        *(network.eval(), (ids, *torch.zeros(2, *ADAPTER_SHAPE, 2)), buffer),
        input_names=["ids", "down", "up"],
        output_names=["logits", "states"],
        dynamic_axes={name: {1: "tokens"} for name in ("ids", "logits", "states")}
        | {name: {2: "rank"} for name in ("down", "up")},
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
