"""Run the reader: a small encoder that gives each word of a message its chances of each label."""

import re
import threading
from dataclasses import dataclass
from enum import Enum
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kairo.errors import ModelUnavailableError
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
# After the heads come the columns of cues and marks, which the weights name in their metadata. A mark has a second
# column, for the first word of a run. A cue is read at a window's first token.
BEGINS = ".begins"

Chances = NDArray[np.float32]
# A place within a word, "don't" and "3.5" included. Each token of Chinese or Japanese is a word.
_LETTER = r"[^\W\u3040-\u9fff]"
_INSIDE = re.compile(
    rf"(?<={_LETTER})['’-]?{_LETTER}|(?<={_LETTER}['’-]){_LETTER}|(?<=\d)[.,:/]\d|(?<=\d[.,:/])\d"
)
_loading = threading.Lock()


@dataclass(frozen=True)
class Reading:
    """A row of each head for each word. A punctuation mark counts as a word."""

    offsets: list[tuple[int, int]]
    heads: dict[str, Chances]
    flags: dict[Flag, float]
    columns: dict[str, Chances]  # a mark's chance for each word, and a cue's for each window


def column_name(label: Enum) -> str:
    """Such as "support.Mark.TRIED"."""
    return f"{label.__module__.rpartition('.')[2]}.{label}"


@lru_cache(maxsize=64)
def read(text: str, before: str = "", playing: bool = False) -> Reading:
    """`before` is the assistant's turn before it, and `playing` whether a role-play is going on."""
    message = tokenise(text)
    if not message.ids:
        return Reading([], split_heads(np.zeros((0, sum(HEADS.values())), np.float32)), {}, {})
    with _loading:
        session = _session()
    judged, opening = [], []
    for window in windows(message, before, playing):
        [[logits]] = session.run(None, {"ids": np.array([window.ids])})
        judged.append(logits[window.first : window.first + len(window.judged)])
        opening.append(logits[0])

    firsts, offsets = _words(text, message.offsets)
    ends = np.array([*firsts[1:], len(message.ids)])
    logits = np.concatenate(judged)
    mean, first = np.add.reduceat(logits, firsts) / (ends - firsts)[:, None], logits[firsts]
    heads = {}
    for name in HEADS:
        chosen = split_heads({"begins": first, "ends": logits[ends - 1]}.get(name, mean))[name]
        heads[name] = _softmax(chosen) if name in CHOICES else _sigmoid(chosen)
    cues, inside, begins = _sigmoid(np.array(opening)), _sigmoid(mean), _sigmoid(first)
    names = session.get_modelmeta().custom_metadata_map.get("columns", "").split()
    columns = {
        name: (cues if ".Cue." in name else begins if name.endswith(BEGINS) else inside)[:, place]
        for place, name in enumerate(names, sum(HEADS.values()))
    }
    flags = _sigmoid(split_heads(np.array([logits.mean(0) for logits in judged]))["flags"]).max(0)
    return Reading(offsets, heads, dict(zip(Flag, flags.tolist(), strict=True)), columns)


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


def _sigmoid(logits: Chances) -> Chances:
    chances: Chances = (1 + np.tanh(logits / 2)) / 2
    return chances


@cache
def _session() -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # Idle threads that spin would take a core from the chat model.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        return onnxruntime.InferenceSession(WEIGHTS, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors have no base class of their own.
        raise ModelUnavailableError(
            f"The reader's weights at {WEIGHTS} are missing or damaged. Install KAIRO again."
        ) from error
