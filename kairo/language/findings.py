"""What the reader finds in a message for recall and the desks: cues of the whole, and marked runs of words.

These come from the reader under small adapters, so that training one anew does not change the others' findings.
"""

import sys
import zipfile
from dataclasses import dataclass, replace
from enum import Enum
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from kairo.errors import ModelUnavailableError
from kairo.language.prose import Stretch, prose_of
from kairo.language.reader import Chances, encode, sigmoid
from kairo.language.windows import FOLDER

ADAPTER = FOLDER / "adapter.npz"  # for the desks and for mentions
QUESTIONS = FOLDER / "questions.npz"
ERRANDS = FOLDER / "errands.npz"
BEGINS = ".begins"  # a mark has a second column, for the first word of a run
LIKELY = 0.5  # the threshold of a label whose module lists no other in THRESHOLDS


@dataclass(frozen=True)
class Marked:
    mark: Enum
    start: int
    end: int
    text: str
    chance: float  # of its best word


@dataclass(frozen=True)
class Findings:
    """A label is a `Cue` or a `Mark` of one of the modules in `kairo.language.labels`."""

    text: str
    offsets: list[Stretch]
    columns: dict[str, Chances]  # a mark's chance for each word, and a cue's for each window

    def __contains__(self, label: Enum) -> bool:
        return self.chance(label) >= threshold(label)

    def chance(self, label: Enum) -> float:
        chances = self.columns.get(column_name(label))
        return 0.0 if chances is None else float(chances.max(initial=0))

    def marked_throughout(self, mark: Enum) -> "Findings":
        """For a caller that knows more than the reader."""
        name, count = column_name(mark), len(self.offsets)
        whole = {name: np.ones(count, np.float32), name + BEGINS: np.zeros(count, np.float32)}
        return replace(self, columns=self.columns | whole)

    def runs(self, mark: Enum, within: Marked | None = None) -> list[Marked]:
        """In order. `within` keeps those that overlap another run."""
        if mark not in self:
            return []
        inside, begins = (self.columns[column_name(mark) + part] for part in ("", BEGINS))
        found: list[Marked] = []
        for place in (inside >= threshold(mark)).nonzero()[0].tolist():
            (start, end), chance = self.offsets[place], float(inside[place])
            # One doubtful word does not end a run.
            if found and begins[place] < LIKELY and found[-1].end >= self.offsets[max(0, place - 2)][1]:
                start, chance = found[-1].start, max(chance, found.pop().chance)
            found.append(Marked(mark, start, end, self.text[start:end], chance))
        return [run for run in found if within is None or (run.start < within.end and within.start < run.end)]


def question_findings(text: str) -> Findings:
    """For the labels of `kairo.language.labels.questions`."""
    return findings(text, "", QUESTIONS)


def errand_findings(text: str) -> Findings:
    """For the labels of `kairo.language.labels.errands` and `constraints`."""
    return findings(text, "", ERRANDS)


@lru_cache(maxsize=512)
def findings(text: str, before: str = "", path: Path = ADAPTER) -> Findings:
    """`before` is the assistant's turn before it. It runs a model, so call it outside a transaction."""
    names, adapter, head = load_adapter(path)
    found = encode(prose_of(text), before, False, "states", adapter)
    if found is None:
        return Findings(text, [], {})
    cues, inside, begins = (
        sigmoid(rows @ head[:-1] + head[-1]) for rows in (found.opening, found.mean, found.first)
    )
    columns = {
        name: (cues if ".Cue." in name else begins if name.endswith(BEGINS) else inside)[:, place]
        for place, name in enumerate(names)
    }
    return Findings(text, found.offsets, columns)


def column_name(label: Enum) -> str:
    """Such as "support.Mark.TRIED"."""
    return f"{label.__module__.rpartition('.')[2]}.{label}"


def threshold(label: Enum) -> float:
    return float(getattr(sys.modules[label.__module__], "THRESHOLDS", {}).get(label, LIKELY))


@cache
def load_adapter(path: Path) -> tuple[list[str], Chances, Chances]:
    """The columns' names, the adapter, and the head with its bias as the last row."""
    try:
        with np.load(path) as stored:
            adapter, head = (stored[name] * stored[f"{name}.scale"] for name in ("adapter", "head"))
            return stored["names"].tolist(), adapter, head
    except (OSError, EOFError, ValueError, zipfile.BadZipFile) as error:
        raise ModelUnavailableError(
            f"The reader's weights at {path} are missing or damaged. Install KAIRO again."
        ) from error
