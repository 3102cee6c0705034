"""Run the reader: a small encoder that gives each word of a message its chances of each label."""

import re
import threading
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kairo.errors import ModelUnavailableError
from kairo.inference import session_for
from kairo.language.labels import ATTRIBUTES, Act, Flag, Trait
from kairo.language.windows import FOLDER, tokenise, windows

WEIGHTS = FOLDER / "reader.onnx"
# The model's output for a token, head after head. The first choice of `act`, `part` and `attribute` is "none".
HEADS = {
    "act": 1 + len(Act),
    "begins": 1,
    "ends": 1,
    "part": 3,  # none, the value, whom it is about
    "traits": len(Trait),
    "attribute": 1 + len(ATTRIBUTES),
    "flags": len(Flag),  # averaged over the message
}
CHOICES = ("act", "part", "attribute")
ADAPTER_SHAPE = (8, 3456)  # layers, and the inputs (or outputs) of a layer's matrices; then comes the rank

Chances = NDArray[np.float32]
# A place within a word, "don't" and "3.5" included. Each token of Chinese or Japanese is a word.
_LETTER = r"[^\W\u3040-\u9fff]"
_INSIDE = re.compile(
    rf"(?<={_LETTER})['’-]?{_LETTER}|(?<={_LETTER}['’-]){_LETTER}|(?<=\d)[.,:/]\d|(?<=\d[.,:/])\d"
)
_loading = threading.Lock()


@dataclass(frozen=True)
class Encoded:
    """The model's output for a message. A punctuation mark counts as a word."""

    offsets: list[tuple[int, int]]  # of each word
    mean: Chances  # a row for each word: the mean of its tokens, its first and its last
    first: Chances
    last: Chances
    opening: Chances  # a row for each window: its first token, and the mean of those that it judges
    whole: Chances


@dataclass(frozen=True)
class Reading:
    """A row of each head for each word."""

    offsets: list[tuple[int, int]]
    heads: dict[str, Chances]
    flags: dict[Flag, float]


def read(text: str, before: str = "", playing: bool = False) -> Reading:
    """`before` is the assistant's turn before it, and `playing` whether a role-play is going on."""
    found = encode(text, before, playing, "logits", np.zeros((2, *ADAPTER_SHAPE, 1), np.float32))
    if found is None:
        return Reading([], split_heads(np.zeros((0, sum(HEADS.values())), np.float32)), {})
    heads = {}
    for name in HEADS:
        logits = split_heads({"begins": found.first, "ends": found.last}.get(name, found.mean))[name]
        heads[name] = _softmax(logits) if name in CHOICES else sigmoid(logits)
    flags = sigmoid(split_heads(found.whole)["flags"]).max(0)
    return Reading(found.offsets, heads, dict(zip(Flag, flags.tolist(), strict=True)))


def encode(text: str, before: str, playing: bool, output: str, adapter: Chances) -> Encoded | None:
    """`output` is the heads' "logits" or the last layer's "states". None for a text without tokens."""
    message = tokenise(text)
    if not message.ids:
        return None
    with _loading:
        session = _session()
    judged, opening = [], []
    for window in windows(message, before, playing):
        [[rows]] = session.run(
            [output], {"ids": np.array([window.ids]), "down": adapter[0], "up": adapter[1]}
        )
        judged.append(rows[window.first : window.first + len(window.judged)])
        opening.append(rows[0])
    firsts, offsets = _words(text, message.offsets)
    rows, ends = np.concatenate(judged), np.array([*firsts[1:], len(message.ids)])
    mean = np.add.reduceat(rows, firsts) / (ends - firsts)[:, None]
    whole = np.array([each.mean(0) for each in judged])
    return Encoded(offsets, mean, rows[firsts], rows[ends - 1], np.array(opening), whole)


def _words(text: str, tokens: list[tuple[int, int]]) -> tuple[list[int], list[tuple[int, int]]]:
    """Each word's first token, and its place in the text."""
    firsts: list[int] = []
    offsets: list[tuple[int, int]] = []
    for number, (start, end) in enumerate(tokens):
        start = end - len(text[start:end].lstrip())
        if offsets and (
            offsets[-1][0] == offsets[-1][1] or start < offsets[-1][1] or _INSIDE.match(text, start)
        ):
            offsets[-1] = (start if offsets[-1][0] == offsets[-1][1] else offsets[-1][0], end)
        else:
            firsts.append(number)
            offsets.append((start, end))
    return firsts, offsets


def split_heads(logits: Any) -> dict[str, Any]:
    """Each head's columns, of a NumPy array or of a PyTorch tensor."""
    ends = np.cumsum(list(HEADS.values())).tolist()
    return {name: logits[..., end - HEADS[name] : end] for name, end in zip(HEADS, ends, strict=True)}


def _softmax(logits: Chances) -> Chances:
    raised: Chances = np.exp(logits - logits.max(-1, keepdims=True))
    raised /= raised.sum(-1, keepdims=True)
    return raised


def sigmoid(logits: Chances) -> Chances:
    chances: Chances = (1 + np.tanh(logits / 2)) / 2
    return chances


@cache
def _session() -> Any:
    try:
        return session_for(WEIGHTS)
    except Exception as error:  # onnxruntime's errors have no base class of their own.
        raise ModelUnavailableError(
            f"The reader's weights at {WEIGHTS} are missing or damaged. Install KAIRO again."
        ) from error
