"""Train the reader's adapter for an area, and write it to data/reader/. It needs the `train` extra.

python -m training.reader.adapt DATA_FOLDER AREA [--epochs N] [--rate R] [--resume] [--focus FILE...] [--blend] [--bf16]

Questions have an adapter of their own, and the other areas share one. Both learn from the examples of all.
Errands and constraints share a far smaller one, which learns from theirs alone.
It starts from the shipped reader, which it does not change, and uses a GPU if there is one.
With --resume it goes on from the shipped adapter, and a few epochs at half the rate are enough.
--focus shortens such an epoch to the examples of these files, twice, and a third of the others.
--blend writes the mean of the resumed and the trained weights, which loses less of what was read well.
--bf16 saves a third of the time on a processor that has instructions for it.
"""

import argparse
import random
import time
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from kairo.language.findings import BEGINS, column_name, load_adapter
from kairo.language.reader import ADAPTER_SHAPE, WEIGHTS
from kairo.language.windows import tokenise, windows
from training.reader import small, validate_cued
from training.reader.corpus import is_held, read_corpus
from training.reader.cued import AREAS, adapter_of, cued_examples, labels_of
from training.reader.network import WIDTH, Network
from training.reader.variation import CHAT, PROMPTS, varied_cued

# The rank is as high as the limit of 25 MB for all weights allows.
SEED, RANK, EPOCHS, RATE, BATCH_TOKENS = 0, 16, 16, 2.5e-3, 800
SMALL_RANK = 2
LEVELS = {"adapter": 23, "head": 127}  # on either side of zero, in the file
RARE = 1.5  # the weight of a yes
# Texts from outside an area teach, with this weight, that the labels named below do not hold.
WEAK, OUTSIDE = 0.3, 0.25  # and there are so many of them for each example
NEVER = ("household.Mark.DANGER", "household.Mark.DISPUTE", "household.Mark.AGREED", "support.Cue.PERSON")
NOT_IN_CHAT = ("support.Mark.", "questions.Cue.ABOUT_", "questions.Cue.LEFT_OFF")
NOT_IN_PROMPTS = ("questions.Cue.QUIZ", "questions.Cue.ABOUT_", "questions.Cue.LEFT_OFF")

NAMES = [
    column_name(label) + part
    for labels in map(labels_of, AREAS)
    for label in (*labels.Cue, *labels.Mark)
    for part in (("", BEGINS) if label in labels.Mark else ("",))
]
COLUMN = {name: place for place, name in enumerate(NAMES)}
IS_CUE, IS_BEGINS = (np.array([part in name for name in NAMES]) for part in (".Cue.", BEGINS))


def taught_by(example):
    """The weight of each column."""
    absent = NEVER if example.area != "household" else ()
    if example.area in small.AREAS:
        absent = ("errands.", "constraints.Mark.")
    elif example.source in CHAT:
        absent += NOT_IN_CHAT
    elif example.source in ("oasst1", "arena_hard"):
        absent += NOT_IN_PROMPTS
    weights = np.array(
        [1 if n.startswith(f"{example.area}.") else WEAK * n.startswith(absent) for n in NAMES]
    )
    return weights * ~IS_CUE if example.cues is None else weights


def rows(examples):
    """For each window: its ids, and each token's targets and weights. A window's first token has the cues."""
    taught = {}
    for example in examples:
        kind = example.area, example.source, example.cues is None
        if kind not in taught:
            taught[kind] = taught_by(example)
        message = tokenise(example.text)
        starts, ends = np.array(message.offsets).reshape(-1, 2).T
        ends = ends + np.array([token == "▁" for token in message.tokens], int)
        marks = np.zeros((len(starts), len(NAMES)), bool)
        counted = np.tile(~IS_CUE & ~IS_BEGINS, (len(starts), 1))
        for run in example.runs:
            inside, column = (
                np.flatnonzero((ends > run.start) & (starts < run.end)),
                COLUMN[column_name(run.mark)],
            )
            marks[inside, column] = marks[inside[:1], column + 1] = counted[inside, column + 1] = True
        for window in windows(message, example.prev, False):
            targets, weights = np.zeros((2, len(window.ids), len(NAMES)), np.float16)
            own = slice(window.first, window.first + len(window.judged))
            targets[own] = marks[window.judged]
            # Between counting tokens and counting messages, as in the reader's own training.
            weights[own] = counted[window.judged] * taught[kind] * 1.5 / (len(window.judged) + 2) ** 0.6
            targets[0, [COLUMN[column_name(cue)] for cue in example.cues or ()]] = 1
            weights[0] = IS_CUE * taught[kind]
            yield np.array(window.ids), targets, weights


def batches(examples, draw, device):
    """Windows of a like length go together."""
    grouped = [[]]
    for row in sorted(rows(examples), key=lambda row: len(row[0]) + 6 * draw.random()):
        if len(row[0]) * len(grouped[-1]) > BATCH_TOKENS:
            grouped.append([])
        grouped[-1].append(row)
    draw.shuffle(grouped)
    for step, batch in enumerate(grouped):
        columns = ([torch.from_numpy(part) for part in column] for column in zip(*batch, strict=True))
        yield step / len(grouped), *(torch.nn.utils.rnn.pad_sequence(c, True).to(device) for c in columns)


def train(examples, outside, path, epochs, rate, resume, focus, blend, bf16, rank=RANK):
    torch.manual_seed(SEED)
    draw, device = random.Random(SEED), "cuda" if torch.cuda.is_available() else "cpu"
    network = Network().load(WEIGHTS).requires_grad_(False).to(device).train()
    down = (torch.randn(*ADAPTER_SHAPE, rank) / WIDTH**0.5).to(device).requires_grad_()
    up, head = torch.zeros_like(down, requires_grad=True), torch.nn.Linear(WIDTH, len(NAMES), device=device)
    torch.nn.init.constant_(head.bias, -4)
    if resume:
        _resume(down, up, head, path)

    def tensors():
        return {"adapter": torch.stack([down, up]), "head": torch.cat([head.weight.T, head.bias[None]])}

    start = tensors()
    learnt, rare = [down, up, *head.parameters()], torch.tensor(RARE, device=device)
    optimiser = torch.optim.AdamW(learnt, betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    focused = [e for path in focus for e in cued_examples(path.resolve()) if not is_held(e)]
    for epoch in range(epochs):
        began, losses = time.monotonic(), []
        chosen = 2 * focused + draw.sample(examples, len(examples) // 3) if focused else examples
        some = varied_cued(chosen + draw.sample(outside, int(OUTSIDE * len(chosen))), outside, draw)
        for share, ids, targets, weights in batches(some, draw, device):
            done = (epoch + share) / epochs
            optimiser.param_groups[0]["lr"] = rate * min(done / 0.05, (1 - done) / 0.95)
            with torch.autocast(device, torch.bfloat16, enabled=bf16):
                _, states = network(ids, down, up, (ids == 0)[:, None, None, :] * -1e4)
            logits = head(network.dropout(states.float()))
            loss = functional.binary_cross_entropy_with_logits(
                logits, targets.float(), weights.float(), reduction="sum", pos_weight=rare
            )
            (loss / 64).backward()
            torch.nn.utils.clip_grad_norm_(learnt, 2)
            optimiser.step()
            optimiser.zero_grad()
            losses.append(loss.detach())
        print(
            f"Epoch {epoch + 1}: loss {sum(losses) / len(some):.3f} in {time.monotonic() - began:.0f} s",
            flush=True,
        )
    return {name: (end + start[name]) / 2 if resume and blend else end for name, end in tensors().items()}


@torch.no_grad()
def _resume(down, up, head, path):
    names, adapter, columns = load_adapter(path)
    rank = adapter.shape[-1]  # It may grow.
    down[..., :rank], up[..., :rank] = torch.from_numpy(adapter)
    for name, column in zip(names, torch.from_numpy(columns).T, strict=True):
        if name in COLUMN:
            head.weight[COLUMN[name]], head.bias[COLUMN[name]] = column[:-1], column[-1]


def save(tensors, path):
    """With the columns of the areas that it serves."""
    kept = [place for place, name in enumerate(NAMES) if adapter_of(name.partition(".")[0]) == path]
    arrays, tensors = {}, tensors | {"head": tensors["head"][:, kept]}
    for name, tensor in tensors.items():
        values = tensor.detach().cpu().numpy()
        scale = np.abs(values).max(-1 if name == "head" else -2, keepdims=True) / LEVELS[name]
        arrays |= {name: np.round(values / scale).astype(np.int8), f"{name}.scale": scale}
    np.savez_compressed(path, names=[NAMES[place] for place in kept], **arrays)


def main(data, area, **how):
    torch.set_flush_denormal(True)
    torch.set_float32_matmul_precision("high")
    found, path = cued_examples(), adapter_of(area)
    outside = [e for e in read_corpus(data) if len(e.text) < (400 if e.source in PROMPTS else 250)]
    taught = [example for example in found if not is_held(example)]
    if area in small.AREAS:
        tensors = train(*small.small_examples(taught, outside), path, rank=SMALL_RANK, **how)
    else:
        tensors = train([e for e in taught if e.area not in small.AREAS], outside, path, **how)
    save(tensors, path)
    load_adapter.cache_clear()  # Resuming has loaded the old one.
    validate_cued.report(
        [example for example in found if is_held(example) and adapter_of(example.area) == path]
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("area", choices=AREAS)
    parser.add_argument("--epochs", type=int, default=EPOCHS)
    parser.add_argument("--rate", type=float, default=RATE)
    parser.add_argument("--resume", action="store_true")
    parser.add_argument("--focus", type=Path, nargs="+", default=[], metavar="FILE")
    parser.add_argument("--blend", action="store_true")
    parser.add_argument("--bf16", action="store_true")
    main(**vars(parser.parse_args()))
