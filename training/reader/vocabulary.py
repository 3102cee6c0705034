"""Cut the base model's 128,000 word pieces down to those that fit beside its layers, at four bits a number."""

import json
from collections import Counter
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from kairo.language.windows import SPECIAL, VOCABULARY

BASE = "cross-encoder/nli-deberta-v3-xsmall"
SIZE = 32_000
# The sixteen values that stand in best for a normal distribution (Max, 1960).
_HALF = (0.128, 0.388, 0.657, 0.942, 1.256, 1.618, 2.069, 2.733)
LEVELS = torch.tensor([-level for level in reversed(_HALF)] + list(_HALF))


def write_vocabulary(examples) -> list[int]:
    """Return the base model's ids of the kept pieces: those that the examples repeat, then the commonest.

    A piece that occurs once is not kept for that, so training also meets words that have to be spelt out.
    """
    path = hf_hub_download(BASE, "tokenizer.json")
    pieces = json.loads(Path(path).read_text(encoding="utf-8"))["model"]["vocab"]
    ids = {piece: number for number, (piece, _) in enumerate(pieces)}
    encoded = Tokenizer.from_file(path).encode_batch(
        [f"{example.prev} {example.text}" for example in examples]
    )
    counts = Counter(number for each in encoded for number in set(each.ids))
    wanted = [ids[piece] for piece in SPECIAL]
    wanted += [
        number
        for number, (piece, _) in enumerate(pieces)
        if len(piece) == 1 and (piece < "ӿ" or counts[number])
    ]
    wanted += sorted(number for number, count in counts.items() if count > 1)
    wanted += [number for number, (piece, _) in enumerate(pieces) if not piece.startswith("<0x")]
    kept = [number for number in dict.fromkeys(wanted) if pieces[number][0].isprintable()][:SIZE]
    VOCABULARY.parent.mkdir(exist_ok=True)
    VOCABULARY.write_text("".join(f"{pieces[n][0]}\t{pieces[n][1]:.2f}\n" for n in kept), encoding="utf-8")
    return kept


class PackedTable(torch.nn.Module):
    """An embedding table that is never trained, with two numbers to a byte."""

    def __init__(self, table):
        super().__init__()
        mean, columns = table.mean(0), table.std(0)
        scaled = (table - mean) / columns
        rows = scaled.square().mean(1, keepdim=True).sqrt()
        codes = torch.bucketize(scaled / rows, (LEVELS[1:] + LEVELS[:-1]) / 2)
        self.register_buffer("packed", (16 * codes[:, ::2] + codes[:, 1::2]).to(torch.uint8))
        self.register_buffer("pairs", torch.cartesian_prod(LEVELS, LEVELS))
        for name, value in (("mean", mean), ("columns", columns), ("rows", rows)):
            self.register_buffer(name, value)

    def forward(self, ids):
        return self.pairs[self.packed[ids].long()].flatten(2) * self.rows[ids] * self.columns + self.mean
