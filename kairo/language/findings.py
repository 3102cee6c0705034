"""What the reader finds in a message for recall and the desks: cues of the whole, and marked runs of words."""

import sys
from dataclasses import dataclass
from enum import Enum

from kairo.language.prose import prose_of
from kairo.language.reader import BEGINS, Reading, column_name, read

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
    reading: Reading

    def __contains__(self, label: Enum) -> bool:
        return self.chance(label) >= threshold(label)

    def chance(self, label: Enum) -> float:
        chances = self.reading.columns.get(column_name(label))
        return 0.0 if chances is None else float(chances.max(initial=0))

    def runs(self, mark: Enum, within: Marked | None = None) -> list[Marked]:
        """In order. `within` keeps those that overlap another run."""
        if mark not in self:
            return []
        inside, begins = (self.reading.columns[column_name(mark) + part] for part in ("", BEGINS))
        found: list[Marked] = []
        for place in (inside >= threshold(mark)).nonzero()[0]:
            (start, end), chance = self.reading.offsets[place], float(inside[place])
            # One doubtful word does not end a run.
            if (
                found
                and begins[place] < LIKELY
                and found[-1].end >= self.reading.offsets[max(0, place - 2)][1]
            ):
                start, chance = found[-1].start, max(chance, found.pop().chance)
            found.append(Marked(mark, start, end, self.text[start:end], chance))
        return [run for run in found if within is None or (run.start < within.end and within.start < run.end)]


def findings(text: str, before: str = "") -> Findings:
    """`before` is the assistant's turn before it. It runs a model, so call it outside a transaction."""
    return Findings(text, read(prose_of(text), before, False))


def threshold(label: Enum) -> float:
    return float(getattr(sys.modules[label.__module__], "THRESHOLDS", {}).get(label, LIKELY))
