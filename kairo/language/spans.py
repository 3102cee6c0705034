"""From each word's chances to the likeliest runs of words, with their labels."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from kairo.language.labels import ATTRIBUTES, BORROWED, CLAIMS, REQUESTS, Act, Flag, Trait
from kairo.language.reader import Chances, Reading

# Acts that may share a run: whether a claim is a fact or a plan is decided for the whole of it.
_GROUPS = (CLAIMS, (*BORROWED, Act.JOKE, Act.ONCE), *((request,) for request in REQUESTS))
_COLUMNS = [[1 + list(Act).index(act) for act in group] for group in _GROUPS]
_BORROWED = [1 + list(Act).index(act) for act in BORROWED]
# Runs are drawn generously, and judged by their chance afterwards: half a claim could say the opposite.
_GENEROSITY = np.log(4.0)
# How much it counts that a run begins and ends where one can. Both are chosen on the validation split.
_EDGE = 1.5
_ATTRIBUTE = 0.4  # the least chance for an attribute, chosen there too
_UNASKED = 0.3  # the odds of pasted text in a message that asks nothing, against one that does
_TINY = 1e-6


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    act: Act
    chance: float
    traits: frozenset[Trait] = frozenset()
    attribute: str | None = None
    values: tuple[str, ...] = ()
    who: str = ""  # the words for whom it is about; none for the user


def find_spans(text: str, reading: Reading) -> list[Span]:
    acts = reading.heads["act"].copy()
    acts[:, 1 + list(Act).index(Act.PASTED)] *= max(_UNASKED, reading.flags.get(Flag.ASK, 0))
    acts /= acts.sum(1, keepdims=True)
    grouped = np.stack([acts[:, columns].sum(1) for columns in _COLUMNS], 1)
    found = []
    for group, first, end in _runs(
        acts[:, 0], grouped, *(reading.heads[edge][:, 0] for edge in ("begins", "ends"))
    ):
        mean = {name: head[first:end].mean(0) for name, head in reading.heads.items()}
        chance = grouped[first:end, group].mean()
        if _GROUPS[group] is CLAIMS:
            # Someone else's words come with a task, and do more harm than chatter: that doubt counts twice.
            chance -= reading.flags[Flag.ASK] * mean["act"][_BORROWED].sum()
        attribute = int(mean["attribute"].argmax()) if mean["attribute"].max() >= _ATTRIBUTE else 0
        found.append(
            Span(
                reading.offsets[first][0],
                reading.offsets[end - 1][1],
                _GROUPS[group][int(mean["act"][_COLUMNS[group]].argmax())],
                float(chance),
                frozenset(trait for trait, chance in zip(Trait, mean["traits"], strict=True) if chance > 0.5),
                ATTRIBUTES[attribute - 1] if attribute else None,
                _marked(text, reading, range(first, end), 1),
                next(iter(_marked(text, reading, range(first, end), 2)), ""),
            )
        )
    return found


def _runs(outside: Chances, inside: Chances, begins: Chances, ends: Chances) -> list[tuple[int, int, int]]:
    """Viterbi over the words. Each run is its group, its first word and the word after its last."""
    idle, within = np.log(outside + _TINY), np.log(inside + _TINY) + _GENEROSITY
    opens, closes = (_EDGE * np.log(chances + _TINY) for chances in (begins, ends))
    stays = np.log(1 - begins + _TINY) / 2 + np.log(1 - np.roll(ends, 1) + _TINY) / 2
    groups = inside.shape[1]
    # The best score with the last word in a run that is still open, and with every run closed.
    open_, closed = np.full(groups, -np.inf), 0.0
    firsts = np.zeros(groups, int)
    finished: list[
        tuple[int, int] | None
    ] = []  # for each word, the group and first word of a run that it ends
    for word in range(len(outside)):
        opened, continued = closed + opens[word], open_ + stays[word]
        firsts = np.where(opened >= continued, word, firsts)
        open_ = np.maximum(opened, continued) + within[word]
        best = int(open_.argmax())
        ending, skipping = open_[best] + closes[word], closed + idle[word]
        finished.append((best, int(firsts[best])) if ending > skipping else None)
        closed = max(ending, skipping)

    runs, end = [], len(finished)
    while end:
        if run := finished[end - 1]:
            runs.append((*run, end))
        end = run[1] if run else end - 1
    return runs[::-1]


def _marked(text: str, reading: Reading, words: range, part: int) -> tuple[str, ...]:
    chosen = reading.heads["part"].argmax(1) == part
    runs = (list(run) for is_part, run in groupby(words, lambda word: bool(chosen[word])) if is_part)
    phrases = (text[reading.offsets[run[0]][0] : reading.offsets[run[-1]][1]] for run in runs)
    return tuple(phrase for phrase in phrases if any(map(str.isalnum, phrase)))
