"""Train the conflict scorer's adapter, and write data/conflict-adapter.npz. It needs the `train` extra.

    python -m training.conflicts.train

The lower layers stay as they are, so they run once. The upper ones get a low-rank adapter and a new head.
"""

import random
import tomllib
from itertools import chain
from pathlib import Path

import numpy as np
import torch

from benchmarks.common import print_table, scratch_kairo
from benchmarks.conflicts import Case, read_cases
from kairo.models.deberta import LAYERS, Deberta, layer, pooled
from kairo.models.scorer import CONTRADICTION, ENTAILMENT, KINDS, NEUTRAL, save_adapter

CASES = Path(__file__).parent
FROZEN, RANK, EPOCHS, BATCH, RATE = 6, 8, 2, 16, 1.5e-3
UNRELATED, NEIGHBOURS, HELD_PEOPLE, FILLINGS = 200, 2, 2, 5
THRESHOLDS = (0.2, 0.5, 0.7, 0.8, 0.9, 0.95)


def unrelated(cases, embedder):
    """Most pairs in a real bank have little to do with each other. These are halves of different cases."""
    draw, found = random.Random(0), []
    while len(found) < UNRELATED:
        texts = draw.choice(cases).earlier, draw.choice(cases).later
        old, new = embedder.embed(texts)
        if 0.1 < old @ new < 0.25:
            found.append(Case(*texts, "unrelated", False))
    return found


def framed():
    draw, frames = random.Random(0), tomllib.loads((CASES / "frames.toml").read_text(encoding="utf-8"))
    values = frames.pop("values")
    for kind, by_list in frames.items():
        for name, listed in by_list.items():
            for frame in listed * FILLINGS:
                both = frame if " | " in frame else f"{frame} | {frame}"
                yield Case(
                    *both.format(*draw.sample(values[name].split(), 2)).split(" | "), kind, kind in KINDS
                )


def neighbours(embedder):
    """For each invented person, the pairs that detection would look at: the closest, which are the hardest."""
    draw, people = random.Random(0), []
    for block in (CASES / "people.txt").read_text(encoding="utf-8").split("\n[")[1:]:
        said = [text for line in block.splitlines()[1:] if line for text in line.split(" | ")]
        vectors = embedder.embed(said)
        nearest = np.argsort(-vectors @ vectors.T)[:, 1 : 1 + NEIGHBOURS]
        pairs = sorted({tuple(sorted((one, other))) for one, row in enumerate(nearest) for other in row})
        people.append([Case(*(said[i] for i in draw.sample(pair, 2)), "follow-up", False) for pair in pairs])
    return people


def batches(model, cases, kinds):
    """Pairs of a like length go together, each batch with its states after the frozen layers."""
    draw = random.Random(0)
    cases = sorted(cases, key=lambda case: (len(f"{case.earlier} {case.later}".split()), draw.random()))
    for start in range(0, len(cases), BATCH):
        some = cases[start : start + BATCH]
        states, bias = model.encode([(case.earlier, case.later) for case in some], {}, FROZEN)
        yield (
            torch.tensor(states),
            torch.tensor(bias),
            torch.tensor([kinds.index(case.kind) for case in some]),
        )


def tensors(weights):
    return {name: torch.tensor(value) for name, value in weights.items()}


class Tuned:
    def __init__(self, model, kinds):
        self.positions, self.pooler = torch.tensor(model.positions), tensors(model.weights("pooler."))
        self.layers = {number: tensors(model.layer_weights(number, {})) for number in range(FROZEN, LAYERS)}
        head = tensors(model.weights("classifier."))
        rows = [CONTRADICTION if k in KINDS else ENTAILMENT if k == "refinement" else NEUTRAL for k in kinds]
        self.adapter = {"head": head["weight"][rows] / 2, "head_bias": torch.zeros(len(rows))}
        for number, weights in self.layers.items():
            for name, matrix in [(n.removesuffix("weight"), w) for n, w in weights.items() if w.ndim == 2]:
                outputs, inputs = matrix.shape
                own = {"down": torch.randn(inputs, RANK) / inputs**0.5, "up": torch.zeros(RANK, outputs)}
                for part, value in own.items():
                    weights[name + part] = self.adapter[f"{number}.{name}{part}"] = value
        for value in self.adapter.values():
            value.requires_grad_()

    def __call__(self, states, bias):
        """The logits of the kinds, and that of a conflict of any kind."""
        for weights in self.layers.values():
            states = layer(states, bias, self.positions, weights, torch.special)
        logits = (
            pooled(states, self.pooler, torch.special) @ self.adapter["head"].T + self.adapter["head_bias"]
        )
        return logits, logits[:, : len(KINDS)].logsumexp(1) - logits[:, len(KINDS) :].logsumexp(1)


def report(tuned, held, harmless):
    with torch.no_grad():
        chances, within = (
            torch.cat([tuned(*batch[:2])[1].sigmoid() for batch in some]) for some in (held, harmless)
        )
    clash = torch.cat([labels < len(KINDS) for *_, labels in held])
    groups = chances[clash], chances[~clash], within
    rows = [
        [str(least), *(f"{int((some >= least).sum())} of {len(some)}" for some in groups)]
        for least in THRESHOLDS
    ]
    print_table(
        ["Threshold", "Validation pairs caught", "False alarms", "False alarms within one person"], rows
    )


def _read(*patterns):
    return [case for pattern in patterns for path in sorted(CASES.glob(pattern)) for case in read_cases(path)]


def main():
    torch.manual_seed(0)
    with scratch_kairo() as kairo:
        (scorer := kairo.scorer).fetch()
        cases = _read("training.txt", "typed-[0-9].txt")
        people = neighbours(kairo.embedder)
        cases += [*unrelated(cases, kairo.embedder), *framed(), *chain(*people[:-HELD_PEOPLE])]
    model, kinds = Deberta(scorer.folder), list(dict.fromkeys([*KINDS, *(case.kind for case in cases)]))
    sets = cases, _read("validation.txt", "typed-validation.txt"), chain(*people[-HELD_PEOPLE:])
    training, held, harmless = (list(batches(model, some, kinds)) for some in sets)
    tuned = Tuned(model, kinds)
    optimiser = torch.optim.AdamW(tuned.adapter.values(), RATE)
    steps, draw = EPOCHS * len(training), random.Random(0)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 30, 1 - step / steps)
    )
    for epoch in range(1, EPOCHS + 1):
        for states, bias, labels in draw.sample(training, len(training)):
            logits, clash = tuned(torch.nn.functional.dropout(states, 0.05), bias)
            loss = torch.nn.functional.binary_cross_entropy_with_logits(clash, (labels < len(KINDS)).float())
            (loss + torch.nn.functional.cross_entropy(logits, labels, label_smoothing=0.05) / 2).backward()
            torch.nn.utils.clip_grad_norm_(tuned.adapter.values(), 1)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
        print(f"Epoch {epoch} of {EPOCHS} is done.", flush=True)
    save_adapter({name: value.detach().numpy() for name, value in tuned.adapter.items()})
    report(tuned, held, harmless)


if __name__ == "__main__":
    main()
