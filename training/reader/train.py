"""Train the reader, and write data/reader/. It needs the `train` extra.

python -m training.reader.train DATA_FOLDER
"""

import argparse
import random
import time
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from kairo.language.labels import ATTRIBUTES, CLAIMS, Act, Flag, Trait
from kairo.language.reader import CHOICES, WEIGHTS, split_heads
from kairo.language.windows import tokenise, windows
from training.reader import validate
from training.reader.corpus import is_held, read_corpus
from training.reader.network import Network, export
from training.reader.variation import varied
from training.reader.vocabulary import write_vocabulary

SEED, EPOCHS, RATE, HEAD_RATE, BATCH_TOKENS = 0, 6, 1.5e-4, 1e-3, 600
RARE = 1.5  # the weight of a yes, since most traits and flags seldom hold
SKIP = -100  # a target that teaches nothing
# The columns of a token's targets.
ACT, BEGINS, ENDS, PART, ATTRIBUTE, TRAITS = range(6)


def token_targets(example, message):
    targets = np.full((len(message.ids), TRAITS + len(Trait)), SKIP)
    targets[:, ACT] = 0
    starts, ends = np.array(message.offsets).reshape(-1, 2).T
    # A bare space belongs to the word after it.
    ends = ends + np.array([token == "▁" for token in message.tokens], int)
    for span in example.spans:
        inside = np.flatnonzero((ends > span.start) & (starts < span.end))
        targets[inside, ACT] = 1 + list(Act).index(span.act)
        targets[inside, BEGINS], targets[inside, ENDS] = inside == inside[:1], inside == inside[-1:]
        if span.act in (*CLAIMS, Act.FORGET):
            targets[inside, PART] = 0
            for part, ranges in enumerate((span.values, span.who), 1):
                for start, end in ranges:
                    targets[(ends > start) & (starts < end), PART] = part
        if span.act in CLAIMS:
            targets[inside, ATTRIBUTE] = 1 + ATTRIBUTES.index(span.attribute) if span.attribute else 0
            targets[inside, TRAITS:] = [trait in span.traits for trait in Trait]
    return targets


def rows(examples):
    """For each window: its ids, their targets and the message's flags."""
    for example in examples:
        message = tokenise(example.text)
        targets = token_targets(example, message)
        # A public text has no flags, but none of them answers a request for leave or ends a play.
        unlabelled = [
            SKIP if flag in (Flag.ASK, Flag.PLAY) and not _is_chat(example, flag) else 0 for flag in Flag
        ]
        flags = unlabelled if example.flags is None else [flag in example.flags for flag in Flag]
        for window in windows(message, example.prev, example.playing):
            own = np.full((len(window.ids), targets.shape[1]), SKIP)
            own[window.first : window.first + len(window.judged)] = targets[window.judged]
            yield np.array(window.ids), own, flags


def _is_chat(example, flag):
    return flag is Flag.PLAY and example.source not in ("oasst1", "arena_hard")


def batches(examples, draw):
    """Windows of a like length go together."""
    grouped = [[]]
    for row in sorted(rows(examples), key=lambda row: len(row[0]) + 3 * draw.random()):
        if len(row[0]) * len(grouped[-1]) > BATCH_TOKENS and len(grouped[-1]) >= 6:
            grouped.append([])
        grouped[-1].append(row)
    draw.shuffle(grouped)
    return grouped


def loss_of(network, batch):
    def padded(column, value):
        tensors = [torch.tensor(row[column]).long() for row in batch]
        return torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True, padding_value=value)

    ids, targets = padded(0, 0), padded(1, SKIP)
    heads = split_heads(network(ids, (ids == 0)[:, None, None, :] * -1e4))

    def choice(name, column):
        wanted = targets[..., column]
        losses = functional.cross_entropy(
            heads[name].transpose(1, 2), wanted, reduction="none", label_smoothing=0.01
        )
        return losses, wanted != SKIP

    def yes_or_no(logits, wanted):
        losses = functional.binary_cross_entropy_with_logits(
            logits, wanted.clamp(0).float(), reduction="none", pos_weight=torch.tensor(RARE)
        )
        return (losses * (wanted != SKIP)).sum(-1), wanted[..., 0] != SKIP

    def total(losses, counted):
        # Between counting tokens and counting messages: "yes, two" must not drown among long prompts.
        return (losses.sum(1) / (counted.sum(1) + 2) ** 0.75).sum()

    judged = targets[..., ACT, None] != SKIP
    pooled = (heads["flags"] * judged).sum(1) / judged.sum(1)
    flags, _ = yes_or_no(pooled, torch.tensor([row[2] for row in batch]).long())
    loss = (
        2.5 * total(*choice("act", ACT))
        + total(*yes_or_no(heads["begins"], targets[..., BEGINS, None]))
        + total(*yes_or_no(heads["ends"], targets[..., ENDS, None]))
        + 0.7 * total(*choice("part", PART))
        + 0.5 * total(*choice("attribute", ATTRIBUTE))
        + total(*yes_or_no(heads["traits"], targets[..., TRAITS:]))
        + flags.sum()
    )
    return loss / 16


def train(examples, epochs):
    """Write the vocabulary, and the weights after each epoch."""
    torch.manual_seed(SEED)
    draw, network = random.Random(SEED), Network(write_vocabulary(examples))
    groups = [{"params": network.layers.parameters(), "lr": RATE}, {"params": network.heads.parameters()}]
    optimiser = torch.optim.AdamW(groups, HEAD_RATE, weight_decay=0.02, fused=True)
    # The labels are rare, so each head starts from a no, and not from an even chance.
    with torch.no_grad():
        for name, bias in split_heads(network.heads[-1].bias).items():
            bias[1 if name in CHOICES else 0 :] -= 2.5
    planned = [batches(varied(examples, draw), draw) for _ in range(epochs)]
    steps = sum(map(len, planned))
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 150, 1 - step / steps)
    )
    for epoch, some in enumerate(planned, 1):
        began, losses = time.monotonic(), []
        network.train()
        for batch in some:
            loss = loss_of(network, batch)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 3)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
            losses.append(loss.item())
        print(f"Epoch {epoch}: loss {np.mean(losses):.3f} in {time.monotonic() - began:.0f} s", flush=True)
        export(network, WEIGHTS)


def main(data, epochs):
    examples = read_corpus(data)
    train([example for example in examples if not is_held(example)], epochs)
    validate.report([example for example in examples if is_held(example)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--epochs", type=int, default=EPOCHS)
    main(**vars(parser.parse_args()))
