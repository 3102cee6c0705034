"""Train the reader, and write data/reader/. It needs the `train` extra.

python -m training.reader.train DATA_FOLDER [--checkpoint FILE]

The first pass learns from all broad examples. The second dwells on short messages, on the close examples, and on
whose attribute a claim gives. The last is short, and adds long accounts of oneself.
FILE keeps the first pass, which is skipped if it exists. The adapter has to be trained again afterwards.
"""

import argparse
import random
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from kairo.language.labels import ATTRIBUTES, CLAIMS, Act, Flag, Trait
from kairo.language.reader import CHOICES, WEIGHTS, split_heads
from kairo.language.windows import tokenise, windows
from training.reader import validate
from training.reader.corpus import broad_examples, close_examples, is_held, last_examples
from training.reader.network import Network, export
from training.reader.variation import PROMPTS, introduced, listed, renamed, varied
from training.reader.vocabulary import write_vocabulary

SEED, RATE, HEAD_RATE, BATCH_TOKENS = 0, 1.5e-4, 1e-3, 600
BLEND = 0.4  # the share of the weights before the last pass in the result, which steadies close calls
SHORT = 70  # characters
RARE = 1.5  # the weight of a yes, since most traits and flags seldom hold
SKIP = -100  # a target that teaches nothing
# The columns of a token's targets.
ACT, BEGINS, ENDS, PART, ATTRIBUTE, TRAITS = range(6)


@dataclass(frozen=True)
class Pass:
    epochs: int
    pace: float  # its share of the learning rates
    part: float  # the weights of two heads in the loss
    attribute: float


FIRST, SECOND, LAST = Pass(5, 1.0, 0.7, 0.5), Pass(3, 0.7, 1.2, 1.0), Pass(1, 0.3, 1.2, 1.0)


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


def loss_of(network, batch, weights):
    def padded(column, value):
        tensors = [torch.tensor(row[column]).long() for row in batch]
        return torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True, padding_value=value)

    ids, targets = padded(0, 0), padded(1, SKIP)
    heads = split_heads(network(ids, padding=(ids == 0)[:, None, None, :] * -1e4)[0])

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
        + weights.part * total(*choice("part", PART))
        + weights.attribute * total(*choice("attribute", ATTRIBUTE))
        + total(*yes_or_no(heads["traits"], targets[..., TRAITS:]))
        + flags.sum()
    )
    return loss / 16


def new_network(examples):
    """It also writes the vocabulary."""
    torch.manual_seed(SEED)
    network = Network().start_from_base(write_vocabulary(examples))
    # The labels are rare, so each head starts from a no, and not from an even chance.
    with torch.no_grad():
        for name, bias in split_heads(network.heads[-1].bias).items():
            bias[1 if name in CHOICES else 0 :] -= 2.5
    return network


def train(network, examples, plan):
    draw = random.Random(SEED)
    groups = [{"params": network.layers.parameters(), "lr": RATE}, {"params": network.heads.parameters()}]
    optimiser = torch.optim.AdamW(groups, HEAD_RATE, weight_decay=0.02, fused=True)
    planned = [batches(varied(examples, draw), draw) for _ in range(plan.epochs)]
    steps = sum(map(len, planned))
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: plan.pace * min((step + 1) / 150, 1 - step / steps)
    )
    network.train()
    for epoch, some in enumerate(planned, 1):
        began, losses = time.monotonic(), []
        for batch in some:
            loss = loss_of(network, batch, plan)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 3)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
            losses.append(loss.item())
        print(f"Epoch {epoch}: loss {np.mean(losses):.3f} in {time.monotonic() - began:.0f} s", flush=True)


def _more_of(examples):
    draw = random.Random(SEED)
    short = [e for e in examples if e.flags is not None and e.spans and len(e.text) < SHORT]
    bare = [e for e in short if len(e.text) < 20 and e.spans[0].attribute == "name"]
    return short[::3] + renamed(short + 4 * bare, draw) + listed(examples, draw, 50)


def finish(network, earlier, last):
    """A sample of the earlier examples goes along, so that they are not unlearnt."""
    draw = random.Random(SEED)
    torch.manual_seed(SEED)
    openings = [example.text for example in last if not example.spans and not example.flags]
    accounts = introduced(earlier, 4 * openings, draw) + listed(earlier, draw, 30)
    sample = [e for e in earlier if draw.random() < (1 if e.source in PROMPTS and e.spans else 0.5)]
    before = [parameter.detach().clone() for parameter in network.parameters()]
    train(network, sample + 4 * last + accounts, LAST)
    with torch.no_grad():
        for parameter, old in zip(network.parameters(), before, strict=True):
            parameter.lerp_(old, BLEND)


def main(data, checkpoint):
    torch.set_flush_denormal(True)
    found = broad_examples(data), close_examples(), last_examples()
    broad, close, last = ([example for example in some if not is_held(example)] for some in found)
    network = new_network(broad)
    if checkpoint and checkpoint.exists():
        network.load_state_dict(torch.load(checkpoint))
    else:
        train(network, broad, FIRST)
        if checkpoint:
            torch.save(network.state_dict(), checkpoint)
    torch.manual_seed(SEED)
    train(network, broad + 2 * close + _more_of(broad + close), SECOND)
    finish(network, broad + close, last)
    export(network, WEIGHTS)
    validate.report([example for some in found for example in some if is_held(example)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--checkpoint", type=Path, metavar="FILE")
    main(**vars(parser.parse_args()))
